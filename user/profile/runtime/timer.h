/* SPDX-License-Identifier: GPL-2.0 */
/* The file through which timer.c hands its samples to layoutlab. Every process maps the same one. */
#ifndef PROFILE_RUNTIME_TIMER_H
#define PROFILE_RUNTIME_TIMER_H

#include <stdint.h>

#define TIMER_VARIABLE "LAYOUTLAB_SAMPLES"
/* The kernel looks at CPU timers only on its tick, so a sample often stands for several periods. */
#define TIMER_PERIOD_NS 1000000
#define TIMER_STACK_BYTES 4096
#define TIMER_SLOTS 1024

enum timer_state {
	TIMER_FREE,
	TIMER_WRITING,
	TIMER_FULL,
};

struct timer_slot {
	uint32_t state;
	int32_t pid;
	/* 0 if this is no sample, but says that the process has just started. */
	uint64_t periods;
	uint64_t pc, stack_pointer, frame_pointer, link_register;
	uint64_t stack_bytes;
	char stack[TIMER_STACK_BYTES];
};

struct timer_ring {
	/* How many slots have been asked for, and how many of them were not free. */
	uint64_t nr_taken, nr_lost;
	struct timer_slot slots[TIMER_SLOTS];
};

#endif
