/* SPDX-License-Identifier: GPL-2.0 */
/* Gets compiled code into this process. */
#ifndef BUILD_LOADER_H
#define BUILD_LOADER_H

#include "base/diagnostics.h"
#include "study/settings.h"

/* The folders in which --cflags names libraries, as absolute paths. */
struct names loader_library_folders(const struct settings *settings);

/* Refuses a link that failed with @messages, and lists the undefined symbols if there are any. */
int loader_refuse(struct diagnostics *diagnostics, char *messages);

/* Sets @handle to the shared object at @path, for good. The file may then be removed. */
int loader_open(struct diagnostics *diagnostics, const char *path, void **handle);

#endif
