/* SPDX-License-Identifier: GPL-2.0 */
/* A logged order, as it arrives through the binary file `indices`. */
#ifndef LL_INDICES_H
#define LL_INDICES_H

#include "core/host.h"
#include "core/order.h"

struct ll_indices {
	struct ll_buffer buffer;
	u64 bytes;
};

/* A write at offset 0 starts a new list; any other continues it. A failure changes nothing. */
int ll_indices_write(struct ll_indices *indices, const char *bytes, u64 offset, size_t len,
		     struct ll_error *error);
/* Lends the entries to @order, if it is a logged one, until the next write. */
int ll_indices_lend(const struct ll_indices *indices, struct ll_order *order,
		    struct ll_error *error);
void ll_indices_release(struct ll_indices *indices);

#endif
