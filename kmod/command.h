/* SPDX-License-Identifier: GPL-2.0 */
/* The module's state, and the commands that act on it. The caller admits one task at a time. */
#ifndef LL_COMMAND_H
#define LL_COMMAND_H

#include <linux/mutex.h>

#include "indices.h"
#include "runner.h"
#include "settings.h"
#include "slice.h"

struct ll_state {
	/* Held to change the settings or the host's kthreads, and by other tasks to read them. */
	struct mutex settings_lock;
	struct ll_settings settings;
	struct ll_indices indices;
	/* From `prepare` to `release`. */
	struct ll_runner *runner;
	struct ll_host host;
};

/* Takes the @len bytes of one write to `command`. */
int ll_command(struct ll_state *state, const char *bytes, size_t len, struct ll_error *error);

void ll_release(struct ll_state *state);
/* Back to how a plain insmod leaves things. */
void ll_reset(struct ll_state *state);

#endif
