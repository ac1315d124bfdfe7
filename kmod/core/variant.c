// SPDX-License-Identifier: GPL-2.0
#include "host.h"

#define NAME(name) [LL_VARIANT_##name] = #name,
static const char *const names[] = { LL_ALL_VARIANTS(NAME) NAME(auto) };

const char *ll_variant_name(enum ll_variant variant)
{
	return names[variant];
}

int ll_variant_parse(enum ll_variant *variant, const char *text, struct ll_error *error)
{
	for (u32 v = 0; v < ARRAY_SIZE(names); v++) {
		if (strcmp(names[v], text))
			continue;
		if (v != LL_VARIANT_auto && !ll_host_has_variant(v))
			return ll_fail(error, -EOPNOTSUPP, "this CPU lacks %s", text);
		*variant = v;
		return 0;
	}
	return ll_fail(
		error, -EINVAL,
		"unknown variant '%.64s'; there are auto, scalar, sse2, avx2, avx512 and neon",
		text);
}
