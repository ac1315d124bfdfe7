/* SPDX-License-Identifier: GPL-2.0 */
/* The CLI as the core's host. */
#ifndef MEASURE_HOST_H
#define MEASURE_HOST_H

#include "build/subnormals.h"
#include "core/host.h"

struct ll_host {
	enum subnormals subnormals;
	/* For a trial that has threads. */
	struct workers *workers;
};

/* As ll_host_map(), but every page is present and has memory of its own. */
int host_map_written(struct ll_buffer *buffer, u64 bytes, bool huge);

#endif
