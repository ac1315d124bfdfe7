/* SPDX-License-Identifier: GPL-2.0 */
/* What generated loops need beside core/span.h. Like that header, it includes nothing. */
#ifndef LL_SUPPORT_H
#define LL_SUPPORT_H

#define LL_INLINE static inline __attribute__((__always_inline__, __unused__))

/*
 * The sink adds up the bits of the values that visits return. Unlike a floating-point sum, that is
 * exact in any sequence, so it vectorises, never bounds the time, and serves as a checksum.
 */
#define LL_SUM(type) __typeof__(__builtin_choose_expr(sizeof(type) <= 4, 0U, 0ULL))
#define LL_SMALL_BITS(type) \
	__builtin_choose_expr(sizeof(type) == 1, (unsigned char)0, (unsigned short)0)
#define LL_BITS(type, expression)                                                        \
	__extension__({                                                                  \
		type ll_value = (expression);                                            \
		__typeof__(__builtin_choose_expr(sizeof(type) <= 2, LL_SMALL_BITS(type), \
						 (LL_SUM(type))0)) ll_bits;              \
		__builtin_memcpy(&ll_bits, &ll_value, sizeof(ll_bits));                  \
		ll_bits;                                                                 \
	})

/* How many independent sums keep the load ports busy: four registers of them. */
#define LL_SUMS(type) (LL_VECTOR_BYTES ? 4 * LL_VECTOR_BYTES / sizeof(LL_SUM(type)) : 4)

/*
 * A loop over many fields needs fewer. With AVX-512 clang would load them all for every sum before
 * it adds any, and spill more than a kernel's stack frame may hold.
 */
#if defined(__clang__) && LL_VECTOR_BYTES == 64
#define LL_WIDE_SUMS(type) (LL_SUMS(type) / 4)
#else
#define LL_WIDE_SUMS(type) LL_SUMS(type)
#endif

/*
 * Clang unrolls vector loops by itself. For gcc this also keeps it from unrolling a short loop
 * whole before the vectoriser has seen it.
 */
#ifdef __clang__
#define LL_UNROLL
#else
#define LL_UNROLL _Pragma("GCC unroll 4")
#endif

/*
 * Clang 14 keeps an array of sums in scalar registers, but not a vector of them. Some loops, those
 * over pairs and some in SSE2, it vectorises only if told to leave them loops.
 */
#if defined(__clang__) && LL_VECTOR_BYTES
#pragma clang diagnostic ignored "-Wpass-failed"
#define LL_UNROLL_PAIR_SUMS _Pragma("clang loop vectorize(enable) unroll(disable)")
#elif LL_VECTOR_BYTES
/* A block of eight has only four pairs, which gcc would unroll whole too. */
#define LL_UNROLL_PAIR_SUMS _Pragma("GCC unroll (ll_tile > 4 ? 4 : 2)")
#else
#define LL_UNROLL_PAIR_SUMS LL_UNROLL
#endif

#if defined(__clang__) && LL_VECTOR_BYTES && (defined(__AVX2__) || !defined(__x86_64__))
#define LL_DECLARE_SUMS(type) \
	LL_SUM(type) ll_sums __attribute__((vector_size(ll_tile * sizeof(LL_SUM(type))))) = {}
#define LL_UNROLL_SUMS _Pragma("unroll")
#else
#define LL_DECLARE_SUMS(type) LL_SUM(type) ll_sums[ll_tile]
#define LL_UNROLL_SUMS LL_UNROLL_PAIR_SUMS
#endif

/* Scalar code does best with a block unrolled whole: each load then has a stride to prefetch by. */
#if LL_VECTOR_BYTES
#define LL_UNROLL_BLOCK LL_UNROLL
#else
#define LL_UNROLL_BLOCK
#endif

/* Keeps the vectoriser from a loop where it would add code and gain nothing. */
#define LL_ONE_BY_ONE() __asm__ __volatile__("")

/* Each pass must really be made. */
#define LL_END_PASS() __asm__ __volatile__("" : : : "memory")

#endif
