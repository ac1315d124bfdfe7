/* SPDX-License-Identifier: GPL-2.0 */
/* What the floating-point unit does with subnormal numbers while a loop runs. */
#ifndef BUILD_SUBNORMALS_H
#define BUILD_SUBNORMALS_H

#include "core/base.h"

enum subnormals {
	/* Thousands of passes of a damping loop end in subnormals, which are several times slower. */
	SUBNORMALS_FLUSH_RESULTS,
	/* For a loop that makes them in its first pass, and so pays for them in its program too. */
	SUBNORMALS_KEEP,
	/* Operands too, as in a program that is linked with -ffast-math. */
	SUBNORMALS_FLUSH_ALL,
};

/*
 * These bracket a slice. The first returns the control bits that it set, and the second clears only
 * those, so that any flushing that the user's code has turned on stays on.
 */
u64 subnormals_enter(enum subnormals treatment);
void subnormals_leave(u64 added_bits);

#endif
