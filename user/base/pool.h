/* SPDX-License-Identifier: GPL-2.0 */
/* A pool owns blocks of memory, and frees them all at once. It is empty when zeroed. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <glib.h>

#include "core/base.h"

struct pool {
	GPtrArray *blocks;
	/* The latest of the objects that need more than g_free(). */
	struct adopted *adopted;
};

/* Takes over @memory, which is from g_malloc(), and returns it. */
void *pool_keep(struct pool *pool, void *memory);
/* The same for an @object that @release frees. Such objects go before the blocks, the latest first. */
void *pool_adopt(struct pool *pool, void *object, void (*release)(void *object));
GHashTable *pool_keep_table(struct pool *pool, GHashTable *table);
GArray *pool_keep_array(struct pool *pool, GArray *array);
char *pool_printf(struct pool *pool, const char *format, ...) __printf(2, 3);
void pool_clear(struct pool *pool);

#define __pool __attribute__((cleanup(pool_clear)))

#define pool_table(pool, hash, equal) pool_keep_table(pool, g_hash_table_new(hash, equal))
#define pool_copy(pool, object) pool_keep(pool, g_memdup2(&(object), sizeof(object)))
/* @nr zeroed objects. */
#define pool_array(pool, type, nr) ((type *)pool_keep(pool, g_new0(type, nr)))
/* One object, from the initialisers that follow. */
#define pool_object(pool, type, ...) \
	((type *)pool_keep(pool, g_memdup2(&(type){ __VA_ARGS__ }, sizeof(type))))

/* The text of the arguments that follow @format in a variadic function, for g_free(). */
#define format_arguments(format)                              \
	({                                                    \
		va_list arguments_;                           \
		char *text_;                                  \
		va_start(arguments_, format);                 \
		text_ = g_strdup_vprintf(format, arguments_); \
		va_end(arguments_);                           \
		text_;                                        \
	})

/* For values that are needed only while a sentence or a page is made. Each thread has its own. */
struct pool *pool_scratch(void);

#endif
