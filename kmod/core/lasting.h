/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Timed passes of a loop that may use up its own work. Its contents last for so many passes, and are
 * then restored, outside the timing.
 */
#ifndef LL_LASTING_H
#define LL_LASTING_H

#include "pass.h"

/*
 * Lowers *@passes to as many as the contents can last for, and restores them unless they still will.
 * That many passes then run without a break.
 */
int ll_lasting_reserve(const struct ll_pass *pass, u64 *passes, struct ll_error *error);

/* As ll_pass_run(), but it may visit fewer records, since each restoring takes time. */
int ll_lasting_run(struct ll_pass *pass, u64 records, struct ll_timing *timing,
		   struct ll_error *error);

/* Whether the passes between two restorings, at @pass_ns each, are too short for the clock. */
bool ll_lasting_is_brief(const struct ll_pass *pass, u64 pass_ns);

#endif
