// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "build/code_cache.h"

GHashTable *code_cache_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

bool code_cache_request(GHashTable *cache, GPtrArray *batch, const char *key)
{
	if (g_hash_table_contains(cache, key) ||
	    g_ptr_array_find_with_equal_func(batch, key, g_str_equal, NULL))
		return false;
	g_ptr_array_add(batch, g_strdup(key));
	return true;
}

void code_cache_add(GHashTable *cache, const GPtrArray *batch, void *const handles[LL_NR_VARIANTS])
{
	for (u32 i = 0; i < batch->len; i++) {
		const char *symbol = phrase("ll_loop_%u", i);
		struct ll_code *code = g_new0(struct ll_code, 1);

		for (u32 v = 0; v < LL_NR_VARIANTS; v++)
			if (handles[v])
				code->variants[v] = *(ll_loop_fn **)dlsym(handles[v], symbol);
		g_hash_table_insert(cache, g_strdup(batch->pdata[i]), code);
	}
}

struct ll_code code_cache_get(GHashTable *cache, const char *key)
{
	return *(struct ll_code *)g_hash_table_lookup(cache, key);
}
