// SPDX-License-Identifier: GPL-2.0
#include "build/subnormals.h"

#ifdef __x86_64__

#include <xmmintrin.h>

#define FLUSH_RESULTS _MM_FLUSH_ZERO_ON
#define FLUSH_OPERANDS 0x40

static u64 read_control(void)
{
	return _mm_getcsr();
}

static void write_control(u64 control)
{
	_mm_setcsr((u32)control);
}

#else

/* One bit of FPCR does both. */
#define FLUSH_RESULTS (1ULL << 24)
#define FLUSH_OPERANDS 0

static u64 read_control(void)
{
	u64 control;

	asm volatile("mrs %0, fpcr" : "=r"(control));
	return control;
}

static void write_control(u64 control)
{
	asm volatile("msr fpcr, %0" : : "r"(control));
}

#endif

u64 subnormals_enter(enum subnormals treatment)
{
	static const u64 bits[] = {
		[SUBNORMALS_FLUSH_RESULTS] = FLUSH_RESULTS,
		[SUBNORMALS_KEEP] = 0,
		[SUBNORMALS_FLUSH_ALL] = FLUSH_RESULTS | FLUSH_OPERANDS,
	};
	u64 control = read_control();

	write_control(control | bits[treatment]);
	return bits[treatment] & ~control;
}

void subnormals_leave(u64 added_bits)
{
	write_control(read_control() & ~added_bits);
}
