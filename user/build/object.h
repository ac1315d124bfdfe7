/* SPDX-License-Identifier: GPL-2.0 */
/* An object file that is read and never loaded, so it may be for another machine. */
#ifndef BUILD_OBJECT_H
#define BUILD_OBJECT_H

#include "build/compiler.h"

/* Compiles @text, which starts with the user's preprocessed file @path. @bytes is for g_free(). */
int object_compile(struct compiler *compiler, const char *path, const char *text, char **bytes,
		   size_t *len);

#endif
