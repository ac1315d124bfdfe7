// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fenv.h>
#include <sys/mman.h>

#include "base/file.h"
#include "build/cflags.h"
#include "build/loader.h"
#include "build/supervise.h"

/* As GNU ld, gold, lld and mold say it. */
#define UNDEFINED "undefined (?:reference to [`']|(?:hidden )?symbol: )([^'\\s]+)"

struct names loader_library_folders(const struct settings *settings)
{
	struct names flags = cflags_words(settings->cflags), folders = {};

	for_each(flag, flags) {
		const char *folder = NULL;

		if (!strncmp(flag, "-L", 2))
			folder = flag[2] ? flag + 2 : flag_at[1];
		else if (cflags_is_input(flags, flag_at - flags.at) && strstr(flag, ".so"))
			folder = phrase_take(g_path_get_dirname(flag));
		if (folder)
			names_add(&folders, phrase_take(g_canonicalize_filename(folder, NULL)));
	}
	return folders;
}

int loader_refuse(struct diagnostics *diagnostics, char *messages)
{
	g_autoptr(GRegex) regex = g_regex_new(UNDEFINED, G_REGEX_RAW, 0, NULL);
	struct names names = {};
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, messages, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		const char *name = phrase_take(g_match_info_fetch(match, 1));

		if (!names_have(names, name))
			names_add(&names, name);
	}
	if (!names.nr)
		return bad_input(diagnostics,
				 phrase("the compiler failed:\n%s", g_strchomp(messages)));
	return bad_input(
		diagnostics,
		phrase("cannot link the loops: undefined symbol%s: %s", names.nr > 1 ? "s" : "",
		       names_join(names, ", ")),
		"Name the libraries or the files that they need: --cflags '-lfoo other.c'");
}

int loader_open(struct diagnostics *diagnostics, const char *path, void **handle)
{
	g_autofree char *bytes = NULL;
	fenv_t mode;
	size_t size;
	int fd, err = file_read(diagnostics, path, &bytes, &size);

	if (err)
		return err;
	/*
	 * The temporary folder may be mounted noexec. The copy is never closed, since dlopen() would
	 * take another file with the same descriptor for this one.
	 */
	fd = memfd_create("layoutlab-loops", MFD_CLOEXEC);
	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		return fail(diagnostics, phrase("cannot copy the compiled loops to memory: %s",
						g_strerror(errno)));
	/* OpenMP threads in the user's code would spin against each other on the one CPU. */
	setenv("OMP_THREAD_LIMIT", "1", 1);
	/* The code may have constructors. That of -ffast-math would flush our subnormals to zero. */
	fegetenv(&mode);
	supervise_enter();
	*handle = dlopen(phrase("/proc/self/fd/%d", fd), RTLD_NOW | RTLD_LOCAL);
	supervise_leave();
	fesetenv(&mode);
	if (!*handle)
		return bad_input(diagnostics,
				 phrase("cannot load the compiled loops: %s", dlerror()),
				 "If a library is missing, give its folder: --cflags '-L DIR'");
	return 0;
}
