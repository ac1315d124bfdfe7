/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files, as the kernel backend uses them. */
#ifndef MEASURE_SYSFS_H
#define MEASURE_SYSFS_H

#include "base/diagnostics.h"

/* Opens `command` and waits until no other CLI holds it. Closing it lets the next one in. */
int sysfs_lock(struct diagnostics *diagnostics);
int sysfs_command(struct diagnostics *diagnostics, int command_fd, const char *format, ...)
	__printf(3, 4);

/* A table of these, or of figures, ends with a row that has no file. */
struct sysfs_setting {
	const char *file, *text;
};

int sysfs_set(struct diagnostics *diagnostics, const struct sysfs_setting *settings);
/* For a list, which may take several writes. @words ends with NULL. */
int sysfs_set_list(struct diagnostics *diagnostics, const char *file, char *const *words);
int sysfs_set_indices(struct diagnostics *diagnostics, const u32 *indices, u64 nr);

/* The text without its newline, which the caller frees; or, silently, NULL. */
char *sysfs_text(const char *file);

struct sysfs_figure {
	const char *file;
	u64 *value;
	bool hex;
};

int sysfs_get(struct diagnostics *diagnostics, const struct sysfs_figure *figures);

#endif
