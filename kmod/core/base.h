/* SPDX-License-Identifier: GPL-2.0 */
/* The little that the core needs from the kernel or from libc, under the kernel's names. */
#ifndef LL_BASE_H
#define LL_BASE_H

#ifdef __KERNEL__

#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/types.h>

static inline void *ll_calloc(size_t nr, size_t size)
{
	return kvcalloc(nr, size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN | __GFP_NORETRY);
}

static inline void ll_free(void *memory)
{
	kvfree(memory);
}

#define ll_read_once(place) READ_ONCE(place)
#define ll_write_once(place, value) WRITE_ONCE(place, value)

#else

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define U32_MAX (~0U)
#define U64_MAX (~0ULL)
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif
#ifndef __printf
#define __printf(a, b) __attribute__((format(printf, a, b)))
#endif

static inline void *ll_calloc(size_t nr, size_t size)
{
	return calloc(nr, size);
}

static inline void ll_free(void *memory)
{
	free(memory);
}

#define ll_read_once(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define ll_write_once(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

#endif

static inline u64 ll_min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 ll_max(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u64 ll_div_up(u64 value, u64 unit)
{
	return value / unit + (value % unit != 0);
}

static inline u64 ll_round_up(u64 value, u64 unit)
{
	return ll_div_up(value, unit) * unit;
}

/* The largest power of two that divides @value. Every one divides 0, which gives U64_MAX. */
static inline u64 ll_lowest_bit(u64 value)
{
	return value ? value & -value : U64_MAX;
}

/* Sizes saturate, so that one that overflows is simply too large for any machine. */
static inline u64 ll_size_add(u64 a, u64 b)
{
	return __builtin_add_overflow(a, b, &a) ? U64_MAX : a;
}

static inline u64 ll_size_mul(u64 a, u64 b)
{
	return __builtin_mul_overflow(a, b, &a) ? U64_MAX : a;
}

/* A bijection in which each bit of the input reaches each bit of the output. */
static inline u64 ll_mix(u64 x)
{
	x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
	x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
	return x ^ (x >> 32);
}

/* The reason for a failure, in words. */
struct ll_error {
	char text[256];
};

/* Stores the reason and yields @code, a negative errno. */
#define ll_fail(error, code, ...) \
	(snprintf((error)->text, sizeof((error)->text), __VA_ARGS__), (code))
#define ll_no_memory(error) ll_fail(error, -ENOMEM, "out of memory")

#endif
