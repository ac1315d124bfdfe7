/* SPDX-License-Identifier: GPL-2.0 */
/* A rough time for a pass, good for ranking layouts before they are measured and for no more. */
#ifndef MODEL_COST_H
#define MODEL_COST_H

#include "model/geometry.h"
#include "model/pass.h"

/* A short pass that stands for a loop's whole one. */
struct cost_probe {
	struct pass pass;
	const struct loop *loop;
	u64 page_size;
	/* The records that the whole pass reaches, and its weighted visits, for each one of the probe's. */
	double record_scale, mix_scale;
};

int cost_probe_init(struct cost_probe *probe, struct pool *pool, struct experiment *experiment,
		    const struct loop *loop, u64 count);

/* For each field, the share of the visits that access it. The caller frees it. */
double *cost_field_shares(const struct cost_probe *probe);

/* Of the loop's part in the mix, weight included. */
double cost_of_layout(const struct cost_probe *probe, const struct ll_layout *layout,
		      const struct geometry *geometry);

/* Whether the visits jump about, so that each pays for its own lines. */
bool cost_is_scattered(const struct cost_probe *probe);
/* What one more line for each visit would add to cost_of_layout(), with the records in memory. */
double cost_of_line(const struct cost_probe *probe);

#endif
