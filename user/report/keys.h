/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns structs into JSON and back. A table has a row for each key of an object, which says where
 * its member lies; the member's own type says how it is written. So a key is spelt once, and
 * saving and loading cannot disagree. A value is missing if it is NAN, NULL, 0, false or empty.
 */
#ifndef REPORT_KEYS_H
#define REPORT_KEYS_H

#include <jansson.h>

#include "base/list.h"
#include "base/stats.h"

enum key_type {
	KEY_BOOL,
	KEY_U32,
	KEY_U64,
	KEY_FIGURE,
	KEY_TEXT,
	KEY_INTERVAL,
	KEY_PAIR,
	KEY_NAMES,
	KEY_OBJECT,
	/* A list of structs, as an array. */
	KEY_LIST,
	/* The same as an object, in which each item's first member is its key. */
	KEY_MAP,
};

enum key_flag {
	/* A missing value is left out, or written as null. A text without either loads as "". */
	OPTIONAL = 1,
	NULLABLE = 2,
	/* It is left out if the key before it is. */
	FOLLOWS = 4,
	/* A figure that is written as an integer. */
	WHOLE = 8,
	/* An integer that is loaded as it is, however large. */
	EXACT = 16,
	/* A u32 with a bit for each of the words, which is written as an array of them. */
	BITS = 32,
};

/* A table ends with a row that has no name. A name of "" stands for the item's whole value. */
struct key {
	const char *name;
	size_t offset;
	enum key_type type;
	u32 flags;
	/* A bit for each kind of document that has the key; 0 for all. */
	u32 kinds;
	/* For an enum or BITS: the words for its values, then NULL. "" is for a missing one. */
	const char *const *words;
	/* For an object, or the items of a list or a map. */
	const struct key *keys;
	size_t item_size;
};

/* clang-format off */
#define KEY_TYPE(value) _Generic(value, bool: KEY_BOOL, u32: KEY_U32, u64: KEY_U64,	\
	const char *: KEY_TEXT, double: KEY_FIGURE, struct interval: KEY_INTERVAL,	\
	double *: KEY_PAIR, struct names: KEY_NAMES)

/* @tag is that of the struct which has the member. Flags and further members of a key may follow. */
#define KEY_MEMBER(tag, member) (((struct tag *)0)->member)
#define KEY_AS(name, tag, member, ...) \
	{ name, offsetof(struct tag, member), KEY_TYPE(KEY_MEMBER(tag, member)), __VA_ARGS__ }
#define KEY(tag, member, ...) KEY_AS(#member, tag, member, __VA_ARGS__)
#define OBJECT(name, tag, member, table, ...) \
	{ name, offsetof(struct tag, member), KEY_OBJECT, .keys = table, __VA_ARGS__ }
#define ITEMS(type, name, tag, member, table, ...)			\
	{ name, offsetof(struct tag, member), type, .keys = table,	\
	  .item_size = sizeof(list_item(KEY_MEMBER(tag, member))), __VA_ARGS__ }
#define LIST(...) ITEMS(KEY_LIST, __VA_ARGS__)
#define MAP(...) ITEMS(KEY_MAP, __VA_ARGS__)
/* clang-format on */

/* A new value with the keys that documents of @kind have. */
json_t *keys_save(const struct key *keys, const void *object, u32 kind);

/* NAN unless @value is a number. */
double keys_figure(const json_t *value);

/* Sets each member, whatever @value holds. Strings are borrowed from @value. */
void keys_load(const struct key *keys, void *object, const json_t *value, struct pool *pool);

#endif
