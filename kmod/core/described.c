// SPDX-License-Identifier: GPL-2.0
/* Finds the timed code of a described loop, and holds the plain loop that it is checked against. */
#include "described_plan.h"

#define CODE_ROW(variant)                                       \
	[LL_VARIANT_##variant] = {                              \
		[LL_WALK_RANGE] = ll_described_range_##variant, \
		[LL_WALK_STRIDE] = ll_described_any_##variant,  \
		[LL_WALK_INDEX] = ll_described_any_##variant,   \
		[LL_WALK_CHASE] = ll_described_chase_##variant, \
	},

ll_loop_fn *ll_described_code(enum ll_variant variant, enum ll_walk walk)
{
	static ll_loop_fn *const code[LL_NR_VARIANTS][LL_NR_WALKS] = { LL_NATIVE_VARIANTS(
		CODE_ROW) };

	return code[variant][walk];
}

#define ATOMIC_ROW(variant) \
	[LL_VARIANT_##      \
		variant] = { ll_described_atomic_##variant, ll_described_atomic_chase_##variant },

ll_loop_fn *ll_described_atomic_code(enum ll_variant variant, enum ll_walk walk)
{
	static ll_loop_fn *const code[LL_NR_VARIANTS][2] = { LL_NATIVE_VARIANTS(ATOMIC_ROW) };

	return code[variant][walk == LL_WALK_CHASE];
}

static u64 add_plainly(char *at, u64 size)
{
	u64 word = 0;

	memcpy(&word, at, size);
	word++;
	memcpy(at, &word, size);
	return 0;
}

static u64 visit_plainly(char *at, u64 size, bool write)
{
	u64 bits = 0, word, i;

	for (i = 0; i + sizeof(word) <= size; i += sizeof(word)) {
		memcpy(&word, at + i, sizeof(word));
		bits ^= word;
		word = ~word;
		if (write)
			memcpy(at + i, &word, sizeof(word));
	}
	for (; i < size; i++) {
		bits ^= (u64)(u8)at[i] << (i % sizeof(word) * 8);
		if (write)
			at[i] = (char)~at[i];
	}
	return bits;
}

u64 ll_described_reference(const struct ll_span *span, u64 sink)
{
	const struct ll_runs *runs = &span->plan->fields;
	u64 bits = 0;

	for (u64 pass = 0; pass < span->passes; pass++) {
		for (u64 k = span->first; k < span->last; k++) {
			u64 i = span->index ? span->index[k] : k * span->stride;

			for (const struct ll_run *run = runs->first; run < runs->end; run++) {
				char *at = (char *)(run->origin + i * run->step);

				bits ^= run->atomic ? add_plainly(at, run->size) :
						      visit_plainly(at, run->size, run->flip);
			}
		}
	}
	return sink ^ ll_plan_fold(span->plan, bits);
}
