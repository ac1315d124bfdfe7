// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fenv.h>
#include <sys/mman.h>

#include "build/cflags.h"
#include "build/loader.h"
#include "build/supervise.h"

/* As GNU ld, gold, lld and mold say it. */
#define UNDEFINED "undefined (?:reference to [`']|(?:hidden )?symbol: )([^'\\s]+)"

char **loader_library_folders(const struct settings *settings)
{
	g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
	g_auto(GStrv) flags = NULL;

	g_shell_parse_argv(settings->cflags ?: "", NULL, &flags, NULL);
	for (u32 i = 0; flags && flags[i]; i++) {
		g_autofree char *folder = NULL, *whole = NULL;

		if (g_str_has_prefix(flags[i], "-L"))
			folder = g_strdup(flags[i][2] ? flags[i] + 2 : flags[i + 1]);
		else if (cflags_is_input(flags, i) && strstr(flags[i], ".so"))
			folder = g_path_get_dirname(flags[i]);
		if (!folder)
			continue;
		whole = g_canonicalize_filename(folder, NULL);
		g_strv_builder_add(folders, whole);
	}
	return g_strv_builder_end(folders);
}

int loader_refuse(struct diagnostics *diagnostics, char *messages)
{
	g_autoptr(GRegex) regex = g_regex_new(UNDEFINED, G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, messages, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *name = g_match_info_fetch(match, 1);

		if (g_hash_table_add(seen, g_strdup(name)))
			g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
	}
	if (!names->len)
		return bad_input(diagnostics,
				 phrase("the compiler failed:\n%s", g_strchomp(messages)));
	return bad_input(
		diagnostics,
		phrase("cannot link the loops: undefined symbol%s: %s",
		       g_hash_table_size(seen) > 1 ? "s" : "", names->str),
		"Name the libraries or the files that they need: --cflags '-lfoo other.c'");
}

/*
 * The temporary folder may be mounted noexec. The copy is never closed, since dlopen() would take
 * another file with the same descriptor for this one.
 */
static int copy_to_memory(struct diagnostics *diagnostics, const char *path)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *bytes = NULL;
	size_t size;
	int fd;

	if (!g_file_get_contents(path, &bytes, &size, &error))
		return fail(diagnostics, error->message);
	fd = memfd_create("layoutlab-loops", MFD_CLOEXEC);
	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		return fail(diagnostics, phrase("cannot copy the compiled loops to memory: %s",
						g_strerror(errno)));
	return fd;
}

int loader_open(struct diagnostics *diagnostics, const char *path, void **handle)
{
	int fd = copy_to_memory(diagnostics, path);
	g_autofree char *name = NULL;
	fenv_t mode;

	if (fd < 0)
		return fd;
	name = g_strdup_printf("/proc/self/fd/%d", fd);
	/* Threads of the init or of another file would spin against each other on the one CPU. */
	setenv("OMP_THREAD_LIMIT", "1", 1);
	/* The code may have constructors. That of -ffast-math would flush our subnormals to zero. */
	fegetenv(&mode);
	supervise_enter();
	*handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
	supervise_leave();
	fesetenv(&mode);
	if (!*handle)
		return bad_input(diagnostics,
				 phrase("cannot load the compiled loops: %s", dlerror()),
				 "If a library is missing, give its folder: --cflags '-L DIR'");
	return 0;
}
