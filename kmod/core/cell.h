/* SPDX-License-Identifier: GPL-2.0 */
/* One layout of a trial: choosing its variant, checking it, and warming it. */
#ifndef LL_CELL_H
#define LL_CELL_H

#include "pass.h"

struct ll_cell {
	/* Its number in the spec. */
	u32 layout;
	struct ll_pass pass;
	struct ll_outcome outcome;
	bool checked;
	/* Of a warm pass, in 1/1024 ns: the last and the best ever. */
	u64 last_time, best_time;
};

/* The cell has no store yet. -EOPNOTSUPP if the spec leaves it no code. */
int ll_cell_init(struct ll_cell *cell, const struct ll_trial_spec *spec, u32 layout,
		 const struct ll_route *route, struct ll_error *error);

/* As ll_trial_warm(). @checksum is the reference's, and @team is NULL without threads. */
int ll_cell_warm(struct ll_cell *cell, u64 checksum, struct ll_team *team, struct ll_error *error);

int ll_cell_run(struct ll_cell *cell, u64 passes, struct ll_timing *timing, struct ll_error *error);

#endif
