/* SPDX-License-Identifier: GPL-2.0 */
/* Admits one writer at a time to the module's state, and cleans up after one that falls silent. */
#ifndef LL_CONTROL_H
#define LL_CONTROL_H

#include "job.h"

/* Each takes one write. It fails with -EBUSY during another, and keeps the reason for a failure. */
int ll_control_set(enum ll_setting id, const char *bytes, size_t len);
int ll_control_command(const char *bytes, size_t len);
int ll_control_indices(const char *bytes, u64 offset, size_t len);

/* These work during a write too. @page is a sysfs buffer. */
ssize_t ll_control_show(enum ll_setting id, char *page);
ssize_t ll_control_show_pids(char *page);
void ll_control_reason(struct ll_error *reason);

/* Call it once nobody can write any more. */
void ll_control_exit(void);

#endif
