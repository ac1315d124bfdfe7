/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables of the other files that --cflags links in. Each image has its own copy of them, and
 * no syntax tree tells which the init sets, so they are found in the images' symbol tables.
 */
#ifndef C_LINKED_H
#define C_LINKED_H

#include "base/list.h"
#include "study/settings.h"

/* The writable data of a shared object, static variables inside functions included. */
struct segment {
	char *data;
	size_t size;
	/* A copy to go back to, or NULL. */
	char *saved;
};

struct segments {
	LIST_OF(struct segment);
};

/* Those of the user's own shared libraries that @handle was the first to load. */
struct segments linked_libraries(struct pool *pool, const struct settings *settings, void *handle);

struct linked {
	struct pool *pool;
	/* From "file/name" to its symbol. */
	GHashTable *symbols;
	struct segment segment;
};

/* Lists the variables of the image at @handle, as they are now. */
struct linked *linked_new(struct pool *pool, const struct settings *settings, void *handle);

/* Copies each variable of @from that has changed since it was listed to its namesake in @to. */
void linked_copy(struct linked *from, const struct linked *to);

#endif
