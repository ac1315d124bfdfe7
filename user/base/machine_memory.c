// SPDX-License-Identifier: GPL-2.0
/* How much memory this process may still take. */
#include <sys/resource.h>
#include <unistd.h>

#include "base/machine.h"

bool machine_read_number(const char *path, const char *key, u64 *value)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return false;
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		char *number, *end;

		if (!g_str_has_prefix(*line, key))
			continue;
		number = *line + strlen(key);
		*value = g_ascii_strtoull(number, &end, 0);
		return end != number;
	}
	return false;
}

static u64 headroom(u64 limit, u64 used)
{
	return limit - ll_min(limit, used);
}

struct cgroup_version {
	/* What precedes the path in /proc/self/cgroup. */
	const char *marker;
	const char *mount;
	const char *limit, *usage;
	/* In memory.stat: page cache that counts as usage, but is given up on demand. */
	const char *reclaimable;
};

static const struct cgroup_version cgroup_versions[] = {
	{ "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file " },
	{ "0::", "/sys/fs/cgroup", "memory.high", "memory.current", "inactive_file " },
	{ ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
	  "total_inactive_file " },
};

static u64 cgroup_number(const char *directory, const char *file, const char *key, u64 otherwise)
{
	g_autofree char *path = g_build_filename(directory, file, NULL);
	u64 value;

	return machine_read_number(path, key, &value) ? value : otherwise;
}

/* The limit of every ancestor binds too. In a container only the topmost may be visible. */
static u64 cgroup_free_bytes(const struct cgroup_version *version, const char *memberships)
{
	const char *path = strstr(memberships, version->marker);
	g_autofree char *directory = NULL;
	u64 bytes = U64_MAX;

	if (!path)
		return bytes;
	path += strlen(version->marker);
	directory = g_strdup_printf("%s%.*s", version->mount, (int)strcspn(path, "\n"), path);
	for (; g_str_has_prefix(directory, version->mount); *strrchr(directory, '/') = '\0') {
		u64 limit = cgroup_number(directory, version->limit, "", U64_MAX);
		u64 used, cached;

		/* Version 1 writes "no limit" as a number near 2^63. */
		if (limit >= U64_MAX / 4)
			continue;
		used = cgroup_number(directory, version->usage, "", 0);
		cached = cgroup_number(directory, "memory.stat", version->reclaimable, 0);
		bytes = ll_min(bytes, headroom(limit, headroom(used, cached)));
	}
	return bytes;
}

static u64 rlimit_free_bytes(int resource, const char *status_key)
{
	struct rlimit limit;
	u64 used_kib = 0;

	if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return U64_MAX;
	machine_read_number("/proc/self/status", status_key, &used_kib);
	return headroom(limit.rlim_cur, used_kib << 10);
}

u64 machine_free_bytes(void)
{
	u64 bytes = (u64)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
	g_autofree char *memberships = NULL;
	u64 available_kib;

	if (machine_read_number("/proc/meminfo", "MemAvailable:", &available_kib))
		bytes = available_kib << 10;
	if (g_file_get_contents("/proc/self/cgroup", &memberships, NULL, NULL)) {
		for (size_t i = 0; i < ARRAY_SIZE(cgroup_versions); i++)
			bytes = ll_min(bytes, cgroup_free_bytes(&cgroup_versions[i], memberships));
	}
	bytes = ll_min(bytes, rlimit_free_bytes(RLIMIT_AS, "VmSize:"));
	return ll_min(bytes, rlimit_free_bytes(RLIMIT_DATA, "VmData:"));
}

/* A huge page stands in for a whole table of base pages, which is a page of 8-byte entries. */
u64 machine_page_bytes(bool huge)
{
	u64 base = sysconf(_SC_PAGESIZE);

	return huge ? base * (base / sizeof(u64)) : base;
}
