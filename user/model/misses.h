/* SPDX-License-Identifier: GPL-2.0 */
/* The misses of a pass that is repeated, so that it finds the caches as it left them. */
#ifndef MODEL_MISSES_H
#define MODEL_MISSES_H

#include "model/footprint.h"

struct misses {
	/* The caller sets this. A level with no sets is passed over. */
	struct level level;
	/* The level holds most of what the pass touches. */
	bool holds;
	/* The count comes from part of the pass. */
	bool estimated;
	u64 count;
};

/* Each level sees every access. Unless @exact, a long pass is judged by parts of it. */
void misses_predict(struct misses *misses, u32 nr_levels, const struct footprint *footprint,
		    bool exact);

#endif
