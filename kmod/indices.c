// SPDX-License-Identifier: GPL-2.0
#include <linux/sizes.h>

#include "abi.h"
#include "core/store.h"
#include "indices.h"

#define MAX_BYTES ((u64)LL_MAX_INDICES * sizeof(u32))

/* Moves the first @kept bytes to a buffer of @bytes. */
static int reallocate(struct ll_indices *indices, u64 kept, u64 bytes, struct ll_error *error)
{
	struct ll_buffer new = {};
	int ret = ll_map(NULL, (struct ll_thread_range){}, &new, bytes, false, error);

	for (u64 at = 0; at < kept && !ret; at += SZ_1M) {
		memcpy(new.memory + at, indices->buffer.memory + at, ll_min(kept - at, SZ_1M));
		ret = ll_host_yield(NULL, error);
	}
	if (!ret)
		swap(new, indices->buffer);
	ll_host_unmap(&new);
	return ret;
}

int ll_indices_write(struct ll_indices *indices, const char *bytes, u64 offset, size_t len,
		     struct ll_error *error)
{
	if (offset && offset != indices->bytes)
		return ll_fail(error, -EINVAL, "write from the start, or on from byte %llu",
			       indices->bytes);
	if (offset + len > MAX_BYTES)
		return ll_fail(error, -EINVAL, "a logged order has at most %u entries",
			       LL_MAX_INDICES);

	if (!offset || offset + len > indices->buffer.bytes) {
		int ret = reallocate(indices, offset, ll_min(2 * (offset + len), MAX_BYTES), error);

		if (ret)
			return ret;
	}
	memcpy(indices->buffer.memory + offset, bytes, len);
	indices->bytes = offset + len;
	return 0;
}

int ll_indices_lend(const struct ll_indices *indices, struct ll_order *order,
		    struct ll_error *error)
{
	if (order->kind != LL_FILE)
		return 0;
	if (!indices->bytes || indices->bytes % sizeof(u32))
		return ll_fail(
			error, -EINVAL,
			"order 'file' needs 32-bit binary entries in indices, which holds %llu bytes",
			indices->bytes);
	order->logged = (const u32 *)indices->buffer.memory;
	order->nr_logged = indices->bytes / sizeof(u32);
	return 0;
}

void ll_indices_release(struct ll_indices *indices)
{
	ll_host_unmap(&indices->buffer);
	indices->bytes = 0;
}
