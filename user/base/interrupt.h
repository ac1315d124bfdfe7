/* SPDX-License-Identifier: GPL-2.0 */
/* Puts off a request to end. */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include <stdbool.h>

/*
 * For work that must not end halfway. After interrupt_catch(), Ctrl-C, SIGTERM and SIGHUP only make
 * measuring end with a silent -EINTR.
 */
void interrupt_catch(void);
bool interrupt_pending(void);
/* Takes a request back for as long as what was gathered is worked out, and then makes it again. */
void interrupt_set_pending(bool pending);
/* From the time @seconds of clock_seconds() on, it is as if a signal had come. 0 takes that back. */
void interrupt_at(double seconds);
/* Whether a signal really has come. */
bool interrupt_signalled(void);

#endif
