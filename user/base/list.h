/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lists of pointers that know the type of their items, so that the compiler checks each use. A list
 * is empty when zeroed, and its memory belongs to a pool. The lists that the queries return share
 * their items with the original, and last until the scratch pool is cleared.
 */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/pool.h"

struct any_list {
	/* NULL, or `nr` items and then NULL. */
	void **at;
	size_t nr;
};

#define LIST_OF(type)                \
	union {                      \
		struct any_list any; \
		struct {             \
			type **at;   \
			size_t nr;   \
		};                   \
	}

struct names {
	LIST_OF(const char);
};

void *list_push(struct pool *pool, struct any_list *list, const void *item);
struct any_list list_copy(struct any_list list);
struct any_list list_sort_at(struct any_list list, size_t offset, bool whole);
struct any_list list_group(struct any_list list, size_t offset);

#define list_item(list) typeof(**(list).at)
/* Both append an item and return it. list_add_new() makes it from the initialisers that follow. */
#define list_add(pool, list, item) \
	((list_item(list) *)list_push(pool, &(list).any, (const list_item(list) *){ item }))
#define list_add_new(pool, list, ...) \
	list_add(pool, list, pool_object(pool, list_item(list), __VA_ARGS__))

#define list_first(list) ((list).nr ? (list).at[0] : NULL)

/* Declares @item. The item after it, or NULL, is item_at[1]. */
#define for_each(item, list)                                                                    \
	for (typeof(*(list).at) *item##_at = (list).at, item; item##_at && (item = *item##_at); \
	     item##_at++)

/* The first item for which @condition holds, or NULL. */
#define list_find(item, list, condition)              \
	({                                            \
		list_item(list) *item##_found = NULL; \
		for_each(item, list) {                \
			if (condition) {              \
				item##_found = item;  \
				break;                \
			}                             \
		}                                     \
		item##_found;                         \
	})

/* The first item whose string @member is @text, or NULL. */
#define list_with(list, member, text) list_find(each_, list, !g_strcmp0(each_->member, text))

/* The items for which @condition holds. */
#define list_select(item, list, condition)                                       \
	({                                                                       \
		struct any_list item##_chosen = {};                              \
		for_each(item, list)                                             \
			if (condition)                                           \
				list_push(pool_scratch(), &item##_chosen, item); \
		(typeof(list)){ .any = item##_chosen };                          \
	})

#define list_offset(list, member, type) \
	_Generic((*(list).at)->member, type : offsetof(list_item(list), member))

/* Sorts by a rising double or u64, and yields the list. NAN comes last, and equals keep their order. */
#define list_sort(list, member)                                                    \
	((typeof(list)){                                                           \
		.any = list_sort_at((list).any, offsetof(list_item(list), member), \
				    _Generic((*(list).at)->member, double : 0, u64 : 1)) })
/* The same for a copy. */
#define list_sorted(list, member) list_sort((typeof(list)){ .any = list_copy((list).any) }, member)

/* Declares @group: the items that share a value of the string @member, for each value in turn. */
#define for_each_group(group, list, member)                                                      \
	for (typeof(list) **group##_at =                                                         \
		     (void *)list_group((list).any, list_offset(list, member, const char *)).at, \
			  *group;                                                                \
	     group##_at && (group = *group##_at); group##_at++)

/* The string @member of each item. */
#define list_names(list, member)                            \
	({                                                  \
		struct names names_ = {};                   \
		for_each(named_, list)                      \
			names_add(&names_, named_->member); \
		names_;                                     \
	})

static inline void names_add(struct names *names, const char *name)
{
	list_add(pool_scratch(), *names, name);
}

static inline bool names_have(struct names names, const char *text)
{
	return list_find(name, names, !strcmp(name, text));
}

/* The strings of an array that ends with NULL. The array itself may be NULL. */
struct names names_from(const char *const *strings);
#define names_of(...) names_from((const char *const[]){ __VA_ARGS__, NULL })
/* The parts of @text between any of the @separators. An empty text has none. */
struct names names_split(const char *text, const char *separators);
void names_append(struct names *names, struct names more);
const char *names_join(struct names names, const char *separator);

#endif
