/* SPDX-License-Identifier: GPL-2.0 */
/* The distinct lines and pages that a pass touches. */
#ifndef MODEL_FOOTPRINT_H
#define MODEL_FOOTPRINT_H

#include "base/bitset.h"
#include "model/geometry.h"
#include "model/stream.h"

struct footprint {
	struct stream stream;
	struct stream_traffic traffic;
	/* Where there is no closed form: the lines of the first nr_listed records' pass. */
	struct bitset lines;
	u64 nr_listed;
};

/* Unless @exact, a long pass with no closed form is judged by a shorter one. */
struct footprint footprint_of(const struct pass *pass, const struct ll_layout *layout,
			      u64 page_size, bool exact);
void footprint_clear(struct footprint *footprint);

#define __footprint __attribute__((cleanup(footprint_clear)))

bool footprint_is_estimate(const struct footprint *footprint);

/* How many units of 1 << @shift bytes it touches. */
u64 footprint_units(const struct footprint *footprint, u32 shift);

/* How many of its units fall in sets of @level that get more of them than they have ways. */
u64 footprint_crowded(const struct footprint *footprint, const struct level *level);

#endif
