/* SPDX-License-Identifier: GPL-2.0 */
/* A progress bar on standard error, where that is a terminal. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

/* @done is from 0 to 1. Cheap enough to call often. */
void progress_show(const char *label, double done);
void progress_clear(void);
/* Clears the bar that another process may have left. */
void progress_erase(void);

#endif
