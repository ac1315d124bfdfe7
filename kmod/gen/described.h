/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the C of a described loop, with the result that core/described.h's fixed code has. */
#ifndef LL_GEN_DESCRIBED_H
#define LL_GEN_DESCRIBED_H

#include "gen.h"

/* gen_function() for a described loop. @unit is from ll_described_unit(). */
void gen_described_function(FILE *out, const char *name, const struct ll_record *record,
			    const struct ll_loop *loop, u32 unit, const struct ll_layout *layout,
			    enum ll_walk walk);

#endif
