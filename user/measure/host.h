/* SPDX-License-Identifier: GPL-2.0 */
/* The CLI as the core's host. */
#ifndef HOST_H
#define HOST_H

#include "core/host.h"
#include "build/subnormals.h"

struct ll_host {
	enum subnormals subnormals;
};

/* As ll_host_map(), but every page is present and has memory of its own. */
int host_map_written(struct ll_buffer *buffer, u64 bytes, bool huge);

#endif
