// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/list.h"

void *list_push(struct pool *pool, struct any_list *list, const void *item)
{
	/* The room doubles whenever the length reaches a power of two. */
	if (!(list->nr & (list->nr - 1))) {
		void **larger = pool_array(pool, void *, 2 * list->nr + 2);

		if (list->nr)
			memcpy(larger, list->at, list->nr * sizeof(*larger));
		list->at = larger;
	}
	list->at[list->nr] = (void *)item;
	return list->at[list->nr++];
}

struct any_list list_copy(struct any_list list)
{
	struct any_list copy = {};

	for_each(item, list)
		list_push(pool_scratch(), &copy, item);
	return copy;
}

struct sort_key {
	size_t offset;
	bool whole;
};

static double key_of(const void *slot, const struct sort_key *key)
{
	const void *member = *(void *const *)slot + key->offset;

	return key->whole ? (double)*(const u64 *)member : fmin(*(const double *)member, INFINITY);
}

static int by_key(const void *a, const void *b, void *key)
{
	return (key_of(a, key) > key_of(b, key)) - (key_of(a, key) < key_of(b, key));
}

struct any_list list_sort_at(struct any_list list, size_t offset, bool whole)
{
	g_qsort_with_data(list.at, (int)list.nr, sizeof(*list.at), by_key,
			  &(struct sort_key){ offset, whole });
	return list;
}

struct any_list list_group(struct any_list list, size_t offset)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	struct pool *pool = pool_scratch();
	struct any_list groups = {};

	for_each(item, list) {
		char *key = G_STRUCT_MEMBER(char *, item, offset) ?: "";
		struct any_list *group = g_hash_table_lookup(known, key);

		if (!group) {
			group = list_push(pool, &groups, pool_array(pool, struct any_list, 1));
			g_hash_table_insert(known, key, group);
		}
		list_push(pool, group, item);
	}
	return groups;
}

struct names names_from(const char *const *strings)
{
	struct names names = {};

	while (strings && *strings)
		names_add(&names, *strings++);
	return names;
}

struct names names_split(const char *text, const char *separators)
{
	return names_from(pool_adopt(pool_scratch(), g_strsplit_set(text, separators, 0),
				     (GDestroyNotify)g_strfreev));
}

void names_append(struct names *names, struct names more)
{
	for_each(name, more)
		names_add(names, name);
}

const char *names_join(struct names names, const char *separator)
{
	return names.nr ? pool_keep(pool_scratch(), g_strjoinv(separator, (char **)names.at)) : "";
}
