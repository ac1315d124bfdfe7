// SPDX-License-Identifier: GPL-2.0
/* An index file is refused, or gives indices that are all below the count. */
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "cmd/options.h"
#include "source/indices.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("indices", 0), err;
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree u32 *indices = NULL;
	u64 nr;

	silence_messages();
	require(write(fd, data, size) == (ssize_t)size);
	options.count = size % 2 ? 1000 : 0;
	err = indices_read(path, &indices, &nr);
	close(fd);
	require(err ? err == -EINVAL : nr && nr <= size / 2 + 1);
	for (u64 k = 0; !err && options.count && k < nr; k++)
		require(indices[k] < options.count);
	return 0;
}
