/* SPDX-License-Identifier: GPL-2.0 */
/* The compilations of a loop. kmod/sources.mk has the flags of each. */
#ifndef LL_VARIANT_H
#define LL_VARIANT_H

#include "base.h"

/* X(name) for each variant that this architecture compiles. */
#if defined(__x86_64__)
#define LL_NATIVE_VARIANTS(X) X(scalar) X(sse2) X(avx2) X(avx512)
#elif defined(__aarch64__)
#define LL_NATIVE_VARIANTS(X) X(scalar) X(neon)
#else
#error "layoutlab runs on x86-64 and arm64"
#endif

#define LL_ALL_VARIANTS(X) X(scalar) X(sse2) X(avx2) X(avx512) X(neon)

#define LL_VARIANT_ID(name) LL_VARIANT_##name,
enum ll_variant {
	LL_ALL_VARIANTS(LL_VARIANT_ID) LL_NR_VARIANTS,
	/* Time those that the CPU has, and keep the fastest. */
	LL_VARIANT_auto = LL_NR_VARIANTS
};

/* An object that is compiled once for each variant gets -DLL_VARIANT=name. */
#define LL_PASTE_(a, b) a##_##b
#define LL_PASTE(a, b) LL_PASTE_(a, b)
#define LL_VARIANT_SYMBOL(name) LL_PASTE(name, LL_VARIANT)

const char *ll_variant_name(enum ll_variant variant);
/* Takes a variant's name or "auto". -EOPNOTSUPP for a variant that this CPU lacks. */
int ll_variant_parse(enum ll_variant *variant, const char *text, struct ll_error *error);

#endif
