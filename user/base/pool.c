// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"

void *pool_keep(struct pool *pool, void *memory)
{
	if (!pool->blocks)
		pool->blocks = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(pool->blocks, memory);
	return memory;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
	return pool_keep(pool, format_arguments(format));
}

struct adopted {
	struct adopted *earlier;
	void *object;
	void (*release)(void *object);
};

void *pool_adopt(struct pool *pool, void *object, void (*release)(void *object))
{
	pool->adopted = pool_object(pool, struct adopted, pool->adopted, object, release);
	return object;
}

static void release_table(void *table)
{
	g_hash_table_unref(table);
}

GHashTable *pool_keep_table(struct pool *pool, GHashTable *table)
{
	return pool_adopt(pool, table, release_table);
}

static void release_array(void *array)
{
	g_array_unref(array);
}

GArray *pool_keep_array(struct pool *pool, GArray *array)
{
	return pool_adopt(pool, array, release_array);
}

void pool_clear(struct pool *pool)
{
	for (; pool->adopted; pool->adopted = pool->adopted->earlier)
		pool->adopted->release(pool->adopted->object);
	g_clear_pointer(&pool->blocks, g_ptr_array_unref);
}

struct pool *pool_scratch(void)
{
	static _Thread_local struct pool scratch;

	return &scratch;
}
