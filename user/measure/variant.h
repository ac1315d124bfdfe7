/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the variant in which a header should hold a loop. The widest is often not the fastest. */
#ifndef EMIT_VARIANT_H
#define EMIT_VARIANT_H

#include "study/experiment.h"

/* Times the variants of the compiled @loop in @layout, which also checks them. */
int fastest_variant(struct experiment *experiment, const struct loop *loop,
		    const struct ll_layout *layout, enum ll_variant *variant);

#endif
