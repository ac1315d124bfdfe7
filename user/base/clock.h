/* SPDX-License-Identifier: GPL-2.0 */
/* The clock for deadlines. Samples are timed by the core. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <glib.h>

static inline double clock_seconds(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

#endif
