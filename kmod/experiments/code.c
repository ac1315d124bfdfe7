// SPDX-License-Identifier: GPL-2.0
/* Finds a built-in loop in the tables that the generator wrote. */
#include "builtin.h"

#define DECLARE(variant) extern const struct ll_generated ll_generated_##variant[];
#define TABLE(variant) [LL_VARIANT_##variant] = ll_generated_##variant,

LL_NATIVE_VARIANTS(DECLARE)
static const struct ll_generated *const tables[LL_NR_VARIANTS] = { LL_NATIVE_VARIANTS(TABLE) };

static ll_loop_fn *find(const struct ll_generated *row, const struct ll_builtin *builtin,
			const struct ll_loop *loop, u64 key, enum ll_walk walk)
{
	for (; row && row->loop; row++)
		if (row->key == key && !strcmp(row->record, builtin->record.name) &&
		    !strcmp(row->loop, loop->name))
			return row->walks[walk];
	return NULL;
}

bool ll_builtin_code(struct ll_code *code, const struct ll_builtin *builtin,
		     const struct ll_loop *loop, const struct ll_layout *layout, enum ll_walk walk)
{
	u64 key = ll_layout_code_key(&builtin->record, layout, loop);
	ll_loop_fn *widest = NULL;

	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
		widest = find(tables[variant], builtin, loop, key, walk) ?: widest;
		code->variants[variant] = tables[variant] ? widest : NULL;
	}
	return code->variants[LL_VARIANT_scalar];
}

/* The generator writes every walk of a layout, or none. */
bool ll_builtin_has_code(const struct ll_builtin *builtin, const struct ll_loop *loop,
			 const struct ll_layout *const *layouts, u32 nr)
{
	struct ll_code code;

	for (u32 i = 0; i < nr; i++)
		if (!ll_builtin_code(&code, builtin, loop, layouts[i], LL_WALK_RANGE))
			return false;
	return true;
}

ll_loop_fn *ll_builtin_reference(const struct ll_builtin *builtin, const struct ll_loop *loop)
{
	return find(tables[LL_VARIANT_scalar], builtin, loop, 0, LL_WALK_RANGE);
}
