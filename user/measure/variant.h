/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the variant in which a header should hold a loop. The widest is often not the fastest. */
#ifndef EMIT_VARIANT_H
#define EMIT_VARIANT_H

#include "study/experiment.h"

/* Has the core choose and check the variant of @loop in @layout, as for `run` and at its count. */
int fastest_variant(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, enum ll_variant *variant);

#endif
