/* SPDX-License-Identifier: GPL-2.0 */
/* Gets compiled code into this process. */
#ifndef LOADER_H
#define LOADER_H

#include "util.h"

/* Lets the shared object that @command links find the libraries of --cflags when it is loaded. */
void loader_add_search_paths(GStrvBuilder *command);

/* Refuses a link that failed with @messages, and lists the undefined symbols if there are any. */
int loader_refuse(char *messages);

/* Sets @handle to the shared object at @path, for good. The file may then be removed. */
int loader_open(const char *path, void **handle);

#endif
