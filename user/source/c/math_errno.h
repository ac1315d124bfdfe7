/* SPDX-License-Identifier: GPL-2.0 */
/* Calls that would be one instruction, and so could be vectorised, if they need not set errno. */
#ifndef C_MATH_ERRNO_H
#define C_MATH_ERRNO_H

#include "study/experiment.h"

#define MATH_ERRNO_FLAG "-fno-math-errno"

/* Whether @loop has such a call. */
bool math_errno_hinders(const struct experiment *experiment, const struct loop *loop);
/* If a chosen loop has such a call, notes its line and the flag, and returns true. */
bool math_errno_note(struct experiment *experiment);

#endif
