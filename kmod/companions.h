/* SPDX-License-Identifier: GPL-2.0 */
/* The loops that were typed into `companions`, for the other threads to run. */
#ifndef LL_COMPANIONS_H
#define LL_COMPANIONS_H

#include "experiments/builtin.h"

struct ll_companions {
	u32 nr;
	/* They have no code yet. */
	struct ll_companion *each;
	/* What those point to. */
	struct ll_loop *loops;
	u8 *access;
};

/*
 * Cuts up @text, for the record and the threads of @spec. @builtin is NULL for the custom record. The
 * caller releases the zeroed @companions, even if this fails.
 */
int ll_companions_parse(struct ll_companions *companions, char *text,
			const struct ll_trial_spec *spec, const struct ll_builtin *builtin,
			struct ll_error *error);
void ll_companions_release(struct ll_companions *companions);

#endif
