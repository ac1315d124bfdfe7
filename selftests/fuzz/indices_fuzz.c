// SPDX-License-Identifier: GPL-2.0
/* An index file is refused, or gives indices that are all below the count. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "source/indices.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("indices", 0), err;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree u32 *indices = NULL;
	struct diagnostics diagnostics __diagnostics = {};
	u64 count = size % 2 ? 1000 : 0, nr;

	require(write(fd, data, size) == (ssize_t)size);
	err = indices_read(&diagnostics, path, count, &indices, &nr);
	close(fd);
	pool_clear(pool_scratch());
	require(err ? err == -EINVAL : nr && nr <= size / 2 + 1);
	for (u64 k = 0; !err && count && k < nr; k++)
		require(indices[k] < count);
	return 0;
}
