/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the JSON that the CLI prints, as a script would. */
#ifndef SUPPORT_TREE_H
#define SUPPORT_TREE_H

#include <jansson.h>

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

/* The first of @items whose text at @path is @text, or NULL. */
json_t *item_with(const json_t *items, const char *path, const char *text);

#define for_each_item(item, items)                                                    \
	for (size_t item##_index = 0; ((item) = json_array_get(items, item##_index)); \
	     item##_index++)

#endif
