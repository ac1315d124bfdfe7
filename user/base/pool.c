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
	void *object;
	void (*release)(void *object);
};

void *pool_adopt(struct pool *pool, void *object, void (*release)(void *object))
{
	struct adopted adopted = { object, release };

	if (!pool->objects)
		pool->objects = g_array_new(false, false, sizeof(adopted));
	g_array_prepend_val(pool->objects, adopted);
	return object;
}

void pool_clear(struct pool *pool)
{
	for (u32 i = 0; pool->objects && i < pool->objects->len; i++) {
		const struct adopted *adopted = &g_array_index(pool->objects, struct adopted, i);

		adopted->release(adopted->object);
	}
	g_clear_pointer(&pool->objects, g_array_unref);
	g_clear_pointer(&pool->blocks, g_ptr_array_unref);
}

struct pool *pool_scratch(void)
{
	static _Thread_local struct pool scratch;

	return &scratch;
}
