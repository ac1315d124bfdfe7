/* SPDX-License-Identifier: GPL-2.0 */
/* The staged settings. They are kept as text, and always make a job. */
#ifndef LL_SETTINGS_H
#define LL_SETTINGS_H

#include "job.h"

/* Zeroed, these are the initial settings. */
struct ll_settings {
	char *texts[LL_NR_SETTINGS];
	/* Its seconds may be 0 while that setting has its initial value. */
	struct ll_timeout timeout;
};

/*
 * Takes the @len bytes of one write. A later setting that the new value makes invalid, such as a
 * loop that the new experiment lacks, returns to its initial value. A failure changes nothing.
 */
int ll_settings_set(struct ll_settings *settings, enum ll_setting id, const char *bytes, size_t len,
		    struct ll_error *error);
void ll_settings_reset(struct ll_settings *settings);

#endif
