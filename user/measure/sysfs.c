// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "abi.h"
#include "base/interrupt.h"
#include "measure/sysfs.h"

#define LOCK_POLL_US 50000

static int open_file(const char *file, int flags)
{
	g_autofree char *path = g_build_filename(LL_SYSFS_DIR, file, NULL);

	return open(path, flags | O_CLOEXEC);
}

static int cannot_open(struct diagnostics *diagnostics, const char *file)
{
	return fail(diagnostics,
		    phrase("cannot open " LL_SYSFS_DIR "/%s: %s", file, g_strerror(errno)),
		    "Is the module still loaded?");
}

char *sysfs_text(const char *file)
{
	char text[LL_MAX_WRITE_BYTES];
	int fd = open_file(file, O_RDONLY);
	ssize_t len;

	if (fd < 0)
		return NULL;
	len = read(fd, text, sizeof(text));
	close(fd);
	return len > 0 ? g_strchomp(g_strndup(text, len)) : NULL;
}

int sysfs_get(struct diagnostics *diagnostics, const struct sysfs_figure *figures)
{
	for (; figures->file; figures++) {
		g_autofree char *text = sysfs_text(figures->file);
		guint64 number;

		if (!text || !g_ascii_string_to_unsigned(text, figures->hex ? 16 : 10, 0,
							 G_MAXUINT64, &number, NULL))
			return fail(diagnostics,
				    phrase("cannot read " LL_SYSFS_DIR "/%s", figures->file),
				    "Is something else using the module?");
		*figures->value = number;
	}
	return 0;
}

static int write_failed(struct diagnostics *diagnostics, const char *file, int code)
{
	g_autofree char *reason = sysfs_text("error");

	if (code == EINTR && interrupt_pending())
		return -EINTR;
	if (reason)
		diagnose(diagnostics, DIAGNOSTIC_FAILURE, phrase("the module refused %s", reason));
	else
		diagnose(diagnostics, DIAGNOSTIC_FAILURE,
			 phrase("cannot write to " LL_SYSFS_DIR "/%s: %s", file, g_strerror(code)));
	/* The CLI has checked its input, so EINVAL from the module is not the user's mistake. */
	return code == ENOMEM ? -ENOMEM : -EIO;
}

/* Any signal ends a command, so Ctrl-Z has to wait until it is done. */
static int write_bytes(struct diagnostics *diagnostics, int fd, const char *file, const void *bytes,
		       size_t len)
{
	sigset_t stop, mask;
	int code;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	sigprocmask(SIG_BLOCK, &stop, &mask);
	code = write(fd, bytes, len) < 0 ? errno : 0;
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return code ? write_failed(diagnostics, file, code) : 0;
}

/* It polls, since the handler of Ctrl-C would restart a blocking call. */
static int wait_for_lock(struct diagnostics *diagnostics, int fd)
{
	for (bool told = false; flock(fd, LOCK_EX | LOCK_NB); told = true) {
		if (errno != EWOULDBLOCK)
			return fail(diagnostics,
				    phrase("cannot lock the module: %s", g_strerror(errno)));
		if (interrupt_pending())
			return -EINTR;
		if (!told)
			remark(diagnostics,
			       "waiting for another process to finish with the module");
		g_usleep(LOCK_POLL_US);
	}
	return 0;
}

/* Only root can open `command`, so nobody else can hold the lock and keep root waiting. */
int sysfs_lock(struct diagnostics *diagnostics)
{
	int fd = open_file("command", O_WRONLY), err;

	if (fd < 0)
		return cannot_open(diagnostics, "command");
	err = wait_for_lock(diagnostics, fd);
	if (err)
		close(fd);
	return err ?: fd;
}

/* Counters bracket this, so it allocates nothing. */
int sysfs_command(struct diagnostics *diagnostics, int command_fd, const char *format, ...)
{
	char text[64];
	va_list args;

	va_start(args, format);
	g_vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return write_bytes(diagnostics, command_fd, "command", text, strlen(text));
}

static int write_text(struct diagnostics *diagnostics, const char *file, const char *text)
{
	int fd = open_file(file, O_WRONLY), err;

	if (fd < 0)
		return cannot_open(diagnostics, file);
	/* Sysfs drops a write of no bytes. */
	err = write_bytes(diagnostics, fd, file, *text ? text : "\n", MAX(strlen(text), 1));
	close(fd);
	return err;
}

int sysfs_set(struct diagnostics *diagnostics, const struct sysfs_setting *settings)
{
	int err = 0;

	for (; settings->file && !err; settings++)
		err = write_text(diagnostics, settings->file, settings->text);
	return err;
}

int sysfs_set_list(struct diagnostics *diagnostics, const char *file, char *const *words)
{
	g_autoptr(GString) text = g_string_new(*words++);
	int err = 0;

	for (; *words && !err; words++) {
		if (text->len + 1 + strlen(*words) > LL_MAX_WRITE_BYTES) {
			err = write_text(diagnostics, file, text->str);
			g_string_assign(text, "+");
		}
		g_string_append_printf(text, " %s", *words);
	}
	return err ?: write_text(diagnostics, file, text->str);
}

int sysfs_set_indices(struct diagnostics *diagnostics, const u32 *indices, u64 nr)
{
	const u64 per_write = LL_MAX_WRITE_BYTES / sizeof(*indices);
	int fd = open_file("indices", O_WRONLY), err = 0;

	if (fd < 0)
		return cannot_open(diagnostics, "indices");
	for (u64 k = 0; k < nr && !err; k += per_write)
		err = write_bytes(diagnostics, fd, "indices", indices + k,
				  MIN(nr - k, per_write) * sizeof(*indices));
	close(fd);
	return err;
}
