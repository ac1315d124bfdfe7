// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "core/base.h"

/* A signal is sent to the whole process, and its handler takes no context. */
static volatile sig_atomic_t got_interrupt;
static double deadline;

static void on_interrupt(int number)
{
	got_interrupt = 1;
}

void interrupt_catch(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], on_interrupt) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

bool interrupt_pending(void)
{
	return got_interrupt || (deadline && clock_seconds() > deadline);
}

void interrupt_at(double seconds)
{
	deadline = seconds;
}

bool interrupt_signalled(void)
{
	return got_interrupt;
}

void interrupt_set_pending(bool pending)
{
	got_interrupt = pending;
}
