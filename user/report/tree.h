/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a result. A saved one may hold anything, so nothing here fails on what is missing. */
#ifndef TREE_H
#define TREE_H

#include <math.h>

#include "base/stats.h"

/* @path is keys and indices joined by dots, such as "results.0.model.lines". */
json_t *tree_at(const json_t *tree, const char *path);
/* "" if there is none. */
const char *text_at(const json_t *tree, const char *path);
const char *text_of(const json_t *value);
/* NAN if there is none. */
double number_at(const json_t *tree, const char *path);
double number_of(const json_t *value);
/* 0 if there is none, and at most 2^44, so that sums of them cannot overflow. */
u64 size_at(const json_t *tree, const char *path);
bool flag_at(const json_t *tree, const char *path);
struct interval interval_at(const json_t *tree, const char *path);

/* Whether any of @items has something other than null or false at @path. */
bool any_has(const json_t *items, const char *path);
/* A new array of those. */
json_t *items_with(const json_t *items, const char *path);
/* The first of @items whose text at @path is @text, or NULL. */
json_t *item_with(const json_t *items, const char *path, const char *text);
/* A new object of arrays: @items by their text or number at @path, in the order first seen. */
json_t *items_by(const json_t *items, const char *path);
/* A new array of @items by rising number at @path. Those without one come last. */
json_t *items_sorted(const json_t *items, const char *path);

/* Whether the array of strings @texts has @text. */
bool has_text(const json_t *texts, const char *text);

/* A new array of strings. */
json_t *keys_of(const json_t *object);

/* "run", "sweep" and so on. */
const char *kind_of(const json_t *result);

#define for_each_item(item, items)                                                    \
	for (size_t item##_index = 0; ((item) = json_array_get(items, item##_index)); \
	     item##_index++)

#endif
