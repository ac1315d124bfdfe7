/* SPDX-License-Identifier: GPL-2.0 */
/* The loads and stores of described loops, in the widths of the variant that is being compiled. */
#ifndef LL_DESCRIBED_TOUCH_H
#define LL_DESCRIBED_TOUCH_H

#include "described_plan.h"

#define HOT static inline __attribute__((__always_inline__))

/* Hides a value from the optimiser, which would otherwise reorder, vectorise or clone, and spill. */
#define opaque(variable) asm("" : "+r"(variable))
#ifdef __x86_64__
#define opaque_vector(variable) asm("" : "+v"(variable))
#else
#define opaque_vector(variable) asm("" : "+w"(variable))
#endif

/* X(bytes) for each width of vector that this variant has. */
#if LL_VECTOR_BYTES == 64
#define VECTOR_WIDTHS(X) X(64) X(32) X(16)
#elif LL_VECTOR_BYTES == 32
#define VECTOR_WIDTHS(X) X(32) X(16)
#elif LL_VECTOR_BYTES == 16
#define VECTOR_WIDTHS(X) X(16)
#else
#define VECTOR_WIDTHS(X)
#endif
#define VECTOR(bytes) u64 __attribute__((__vector_size__(bytes)))

/* The XOR of all that was loaded, with a register for each width. */
struct sum {
#define SUM_MEMBER(n) VECTOR(n) of##n;
	VECTOR_WIDTHS(SUM_MEMBER)
	u64 of8;
	u32 of4;
};

HOT u64 total(const struct sum *sum)
{
	u64 bits = sum->of8 ^ sum->of4;

#define ADD_LANES(n)                                         \
	for (u32 lane = 0; lane < (n) / sizeof(u64); lane++) \
		bits ^= sum->of##n[lane];
	VECTOR_WIDTHS(ADD_LANES);
	return bits;
}

/* Visits the bytes of @width that loads of @type can. A field may be anywhere, and of any type. */
#define TOUCH_WITH(type, member, hide)                                             \
	for (; width >= sizeof(type); width -= sizeof(type), at += sizeof(type)) { \
		struct __attribute__((__packed__, __may_alias__)) {                \
			type bits;                                                 \
		} *place = (void *)at;                                             \
		type value = place->bits;                                          \
		if (write)                                                         \
			hide(value);                                               \
		sum->member ^= value;                                              \
		hide(sum->member);                                                 \
		if (write)                                                         \
			place->bits = value ^ flip;                                \
	}
#define TOUCH_WITH_VECTOR(n) TOUCH_WITH(VECTOR(n), of##n, opaque_vector)

/* @width is a constant power of two. */
HOT void touch(struct sum *sum, char *at, u32 width, bool write, u64 flip)
{
	VECTOR_WIDTHS(TOUCH_WITH_VECTOR);
	TOUCH_WITH(u64, of8, opaque);
	TOUCH_WITH(u32, of4, opaque);
	TOUCH_WITH(u16, of4, opaque);
	TOUCH_WITH(u8, of4, opaque);
}

HOT char *touch_bit(struct sum *sum, char *at, u64 size, u32 width, bool write, u64 flip)
{
	if (!(size & width))
		return at;
	touch(sum, at, width, write, flip);
	return at + width;
}

/* @size is a multiple of LL_BULK_BYTES, and not 0. */
HOT char *touch_bulk(struct sum *sum, char *at, u64 size, bool write, u64 flip)
{
	const char *end = at + size;

	/* A prefetcher that goes by the instruction sees no stride in one that takes both lines. */
	do {
		opaque(at);
		touch(sum, at, LL_BULK_BYTES, write, flip);
		at += LL_BULK_BYTES;
		if (at == end)
			break;
		touch(sum, at, LL_BULK_BYTES, write, flip);
		at += LL_BULK_BYTES;
	} while (at != end);
	return at;
}

HOT void touch_bytes(struct sum *sum, char *at, u64 size, bool write, u64 flip)
{
	if (size >= LL_BULK_BYTES)
		at = touch_bulk(sum, at, size - size % LL_BULK_BYTES, write, flip);
	if (size & 48) {
		at = touch_bit(sum, at, size, 32, write, flip);
		at = touch_bit(sum, at, size, 16, write, flip);
	}
	if (size & 15) {
		at = touch_bit(sum, at, size, 8, write, flip);
		at = touch_bit(sum, at, size, 4, write, flip);
		at = touch_bit(sum, at, size, 2, write, flip);
		touch_bit(sum, at, size, 1, write, flip);
	}
}

/* Fully ordered, as C11's atomics are by default. @at is aligned to @size. */
#ifdef __KERNEL__
/* The kernel has atomic types of 4 and 8 bytes only, but can exchange narrower words too. */
HOT bool try_increment(void *at, u64 size)
{
	u16 old = size == sizeof(u8) ? READ_ONCE(*(u8 *)at) : READ_ONCE(*(u16 *)at);

	if (size == sizeof(u8))
		return cmpxchg((u8 *)at, (u8)old, (u8)(old + 1)) == old;
	return cmpxchg((u16 *)at, old, (u16)(old + 1)) == old;
}

HOT void touch_atomically(void *at, u64 size)
{
	if (size == sizeof(u64))
		atomic64_inc_return(at);
	else if (size == sizeof(u32))
		atomic_inc_return(at);
	else
		while (!try_increment(at, size))
			continue;
}
#else
HOT void touch_atomically(void *at, u64 size)
{
	if (size == sizeof(u64))
		__atomic_add_fetch((u64 *)at, 1, __ATOMIC_SEQ_CST);
	else if (size == sizeof(u32))
		__atomic_add_fetch((u32 *)at, 1, __ATOMIC_SEQ_CST);
	else if (size == sizeof(u16))
		__atomic_add_fetch((u16 *)at, 1, __ATOMIC_SEQ_CST);
	else
		__atomic_add_fetch((u8 *)at, 1, __ATOMIC_SEQ_CST);
}
#endif

HOT void touch_run(struct sum *sum, char *at, u64 size, u64 flip)
{
	if (flip)
		touch_bytes(sum, at, size, true, flip);
	else
		touch_bytes(sum, at, size, false, 0);
}

#endif
