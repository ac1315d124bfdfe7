/* SPDX-License-Identifier: GPL-2.0 */
/* Checks, outside the timing, that the code that is timed does what the plain reference does. */
#ifndef LL_CHECK_H
#define LL_CHECK_H

#include "pass.h"

/* The code of layout number @layout; NULL if the spec or the CPU rules @variant out. */
ll_loop_fn *ll_spec_code(const struct ll_trial_spec *spec, u32 layout, enum ll_variant variant);

/* Refuses a field that @loop cannot update atomically in each layout of @spec. */
int ll_check_atomics(const struct ll_trial_spec *spec, const struct ll_loop *loop,
		     struct ll_error *error);

/* Runs one pass over freshly filled records, and hashes what it returned and what it changed. */
int ll_checksum(struct ll_pass *pass, u64 *checksum, struct ll_error *error);

/* The same for the reference, on the store of @aos, which must be freshly filled too. */
int ll_reference_checksum(const struct ll_pass *aos, u64 *checksum, struct ll_error *error);

/* Sets the checksum of @pass from ll_checksum(), and compares it with @expected. */
int ll_check_pass(struct ll_pass *pass, enum ll_variant variant, u64 expected,
		  struct ll_error *error);

/* Follows ll_check_pass() at once: the pass's threads must leave what one thread would. */
int ll_check_together(struct ll_pass *pass, enum ll_variant variant, struct ll_error *error);

/* Checks every variant for one layout, at counts that end inside a block. */
int ll_check_edges(const struct ll_trial_spec *spec, u32 layout, const struct ll_layout *aos,
		   struct ll_error *error);

#endif
