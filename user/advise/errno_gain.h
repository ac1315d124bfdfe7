/* SPDX-License-Identifier: GPL-2.0 */
/* What a layout would gain in a build with -fno-math-errno. */
#ifndef ERRNO_GAIN_H
#define ERRNO_GAIN_H

#include "measure/measure.h"

/*
 * If errno may hold a loop of @done back, measures briefly with the flag. Sets with_flag in
 * its result if that gains clearly more than the verdict there.
 */
int errno_gain_measure(const struct measurement *done);

#endif
