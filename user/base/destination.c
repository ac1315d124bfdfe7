// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/destination.h"
#include "base/file.h"
#include "base/interrupt.h"

/* As many as the kernel follows. */
#define MAX_SYMLINKS 40

static bool is_open_as(const char *path, FILE *stream)
{
	struct stat named, opened;

	return !stat(path, &named) && !fstat(fileno(stream), &opened) &&
	       file_is_same(&named, &opened);
}

/* /dev/stdout may lead to a log that the shell appends to, which must not be replaced. */
static FILE *standard_stream(const char *path)
{
	if (!path || !strcmp(path, "-") || is_open_as(path, stdout))
		return stdout;
	return is_open_as(path, stderr) ? stderr : NULL;
}

/* realpath() would fail on a link to a file that does not exist yet. */
static const char *follow_links(const char *path)
{
	for (int i = 0; i < MAX_SYMLINKS; i++) {
		const char *link = phrase_take(g_file_read_link(path, NULL));
		const char *folder = phrase_take(g_path_get_dirname(path));

		if (!link)
			break;
		path = g_path_is_absolute(link) ? link : phrase("%s/%s", folder, link);
	}
	return path;
}

bool destination_is_terminal(const char *path)
{
	return standard_stream(path) == stdout && isatty(STDOUT_FILENO);
}

/* access() would pass root in /proc, and a name that leaves no room for a temporary's suffix. */
static int try_creating_beside(const char *path)
{
	g_autofree char *name = g_strconcat(follow_links(path), ".XXXXXX", NULL);
	int fd = g_mkstemp(name);

	if (fd < 0)
		return -errno;
	unlink(name);
	close(fd);
	return 0;
}

static int obstacle(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return errno == ENOENT && *path ? try_creating_beside(path) : -errno;
	if (S_ISDIR(status.st_mode))
		return -EISDIR;
	if (access(path, W_OK))
		return -errno;
	return S_ISREG(status.st_mode) ? try_creating_beside(path) : 0;
}

int destination_check(struct diagnostics *diagnostics, const char *path)
{
	int err = standard_stream(path) ? 0 : obstacle(path);

	if (!err)
		return 0;
	return bad_input(diagnostics, phrase("cannot write %s: %s", path, strerror(-err)),
			 "Give -o a file in a folder that you can write to.");
}

bool destination_replaces(const char *path, const char *input)
{
	struct stat written, source;

	return !standard_stream(path) && !stat(path, &written) && S_ISREG(written.st_mode) &&
	       !stat(input, &source) && file_is_same(&written, &source);
}

static int write_stream(struct diagnostics *diagnostics, FILE *stream, const char *name,
			const char *text, size_t len)
{
	if (!stream || fwrite(text, 1, len, stream) != len || fflush(stream))
		return fail(diagnostics, phrase("cannot write %s: %s", name, strerror(errno)));
	return 0;
}

static int write_device(struct diagnostics *diagnostics, const char *path, const char *text,
			size_t len)
{
	FILE *stream = fopen(path, "we");
	int err = write_stream(diagnostics, stream, path, text, len);

	if (stream)
		fclose(stream);
	return err;
}

static int replace_file(struct diagnostics *diagnostics, const char *path, mode_t mode,
			const char *text, size_t len)
{
	g_autoptr(GError) error = NULL;

	/* A signal would leave the temporary file behind. */
	interrupt_catch();
	if (!g_file_set_contents_full(follow_links(path), text, len, G_FILE_SET_CONTENTS_CONSISTENT,
				      mode, &error))
		return fail(diagnostics, phrase("cannot write %s: %s", path, error->message));
	return 0;
}

int destination_write(struct diagnostics *diagnostics, const char *path, const char *text,
		      size_t len)
{
	FILE *stream = standard_stream(path);
	struct stat status;

	if (stream)
		return write_stream(diagnostics, stream, path ?: "standard output", text, len);
	if (stat(path, &status))
		return replace_file(diagnostics, path, 0666, text, len);
	if (S_ISREG(status.st_mode))
		return replace_file(diagnostics, path, status.st_mode & 0777, text, len);
	return write_device(diagnostics, path, text, len);
}
