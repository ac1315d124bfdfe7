/* SPDX-License-Identifier: GPL-2.0 */
/* The built-in experiments, and the code that was generated for them. */
#ifndef LL_BUILTIN_H
#define LL_BUILTIN_H

#include "core/trial.h"

struct ll_builtin_loop {
	struct ll_loop loop;
	/* The type that its body returns, or NULL. The body is called RECORD_LOOP(). */
	const char *result;
};

struct ll_builtin {
	struct ll_record record;
	const char *summary;
	/* The C type of each field, such as "char[72]". */
	const char *const *types;
	u32 nr_loops;
	const struct ll_builtin_loop *loops;
};

/* Ends with a NULL record name. */
extern const struct ll_builtin ll_builtins[];

/* NULL if there is none of that name. */
const struct ll_builtin *ll_builtin_find(const char *name);

/* A row of the table that the generator writes for each variant. It ends with a NULL loop. */
struct ll_generated {
	const char *record;
	const char *loop;
	/* From ll_layout_code_key(), or 0 for the reference, which serves every walk. */
	u64 key;
	/* NULL where this variant would gain nothing over the next narrower one. */
	ll_loop_fn *walks[LL_NR_WALKS];
};

/* False if the code for that layout is not built in. */
bool ll_builtin_code(struct ll_code *code, const struct ll_builtin *builtin,
		     const struct ll_loop *loop, const struct ll_layout *layout, enum ll_walk walk);
/* Whether it is, for each of the @nr @layouts. */
bool ll_builtin_has_code(const struct ll_builtin *builtin, const struct ll_loop *loop,
			 const struct ll_layout *const *layouts, u32 nr);
ll_loop_fn *ll_builtin_reference(const struct ll_builtin *builtin, const struct ll_loop *loop);

#endif
