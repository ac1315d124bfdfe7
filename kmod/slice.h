/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU on which slices run. */
#ifndef LL_SLICE_H
#define LL_SLICE_H

#include "core/base.h"

/*
 * Keeps the calling task on @cpu until ll_unpin(). Should it be moved all the same, as when the CPU
 * goes offline, ll_host_yield() fails with -ENODEV; without a clock that can end a slice, with
 * -ETIME. One task at a time.
 */
int ll_pin(unsigned int cpu, struct ll_error *error);
void ll_unpin(void);

#endif
