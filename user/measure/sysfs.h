/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files, as the kernel backend uses them. Each function prints its own errors. */
#ifndef SYSFS_H
#define SYSFS_H

#include "base/util.h"

/* Opens `command` and waits until no other CLI holds it. Closing it lets the next one in. */
int sysfs_lock(void);
int sysfs_command(int command_fd, const char *format, ...) __printf(2, 3);

/* A table of these, or of figures, ends with a row that has no file. */
struct sysfs_setting {
	const char *file;
	/* NULL for the number. */
	const char *text;
	u64 number;
};

int sysfs_set(const struct sysfs_setting *settings);
/* For a list, which may take several writes. @words ends with NULL. */
int sysfs_set_list(const char *file, char *const *words);
int sysfs_set_indices(const u32 *indices, u64 nr);

/* The text without its newline, which the caller frees; or, silently, NULL. */
char *sysfs_text(const char *file);

struct sysfs_figure {
	const char *file;
	u64 *value;
	bool hex;
};

int sysfs_get(const struct sysfs_figure *figures);

#endif
