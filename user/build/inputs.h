/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that compilers, libraries and the user's code read, so that -o replaces none. */
#ifndef INPUTS_H
#define INPUTS_H

#include "base/util.h"

/* What --cc and --cflags name, and the headers and libraries that those lead to. */
int inputs_spare_flags(void);
/* The C file @path and its headers. */
int inputs_spare_source(const char *path);
/* What this process has mapped at present: debug files that libdw found, and shared libraries. */
int inputs_spare_mapped(void);

/* These bracket the user's code that may load data. The first returns the handle for the second. */
int inputs_watch(void);
int inputs_spare_watched(int watch, const char *reader);

#endif
