// SPDX-License-Identifier: GPL-2.0
#include "source/c/paths.h"

#define entry_at(paths, access) (&g_array_index((paths)->entries, struct paths_entry, access))

struct paths paths_new(void)
{
	return (struct paths){ g_array_new(false, true, sizeof(struct paths_entry)) };
}

struct paths paths_copy(const struct paths *paths)
{
	struct paths copy = *paths;

	if (paths->entries)
		copy.entries = g_array_append_vals(paths_new().entries, paths->entries->data,
						   paths->entries->len);
	return copy;
}

void paths_clear(struct paths *paths)
{
	g_clear_pointer(&paths->entries, g_array_unref);
	*paths = (struct paths){};
}

struct paths_entry paths_get(const struct paths *paths, u32 access)
{
	if (!paths->entries || access >= paths->entries->len)
		return (struct paths_entry){};
	return *entry_at(paths, access);
}

void paths_add(struct paths *paths, u32 access)
{
	if (!paths->entries)
		return;
	for (u32 i = 0; paths->idle && i < paths->entries->len; i++)
		if (entry_at(paths, i)->certainty != ACCESS_NEVER)
			*entry_at(paths, i) = (struct paths_entry){ ACCESS_GUARDED, paths->idle };
	paths->idle = NULL;
	g_array_set_size(paths->entries, MAX(paths->entries->len, access + 1));
	*entry_at(paths, access) = (struct paths_entry){ ACCESS_ALWAYS };
}

static struct paths_entry join_entries(struct paths_entry a, struct paths_entry b,
				       struct node *test)
{
	if (a.certainty == b.certainty)
		return a;
	if (test)
		return (struct paths_entry){ ACCESS_GUARDED, test };
	if (a.certainty == ACCESS_GUARDED || b.certainty == ACCESS_GUARDED)
		return a.certainty == ACCESS_GUARDED ? a : b;
	return (struct paths_entry){ ACCESS_SOMETIMES };
}

/* Makes @paths the one of the two that has got further, if the other has done nothing. */
static void keep_busier(struct paths *paths, struct paths *other)
{
	if (!paths->entries || (other->entries && !paths->entries->len)) {
		struct paths busier = *other;

		*other = *paths;
		*paths = busier;
	}
}

void paths_join(struct paths *paths, struct paths other, struct node *test)
{
	keep_busier(paths, &other);
	if (!other.entries)
		return;
	if (test && !other.entries->len) {
		paths->idle = test;
	} else {
		paths->idle = paths->idle ?: other.idle;
		g_array_set_size(paths->entries, MAX(paths->entries->len, other.entries->len));
		for (u32 i = 0; i < paths->entries->len; i++)
			*entry_at(paths, i) = join_entries(*entry_at(paths, i),
							   paths_get(&other, i), test);
	}
	paths_clear(&other);
}
