// SPDX-License-Identifier: GPL-2.0
#include "tree.h"

static json_t *child_of(const json_t *tree, const char *key, size_t len)
{
	if (json_is_array(tree))
		return g_ascii_isdigit(*key) ? json_array_get(tree, strtoul(key, NULL, 10)) : NULL;
	return json_object_getn(tree, key, len);
}

json_t *tree_at(const json_t *tree, const char *path)
{
	const char *dot;

	for (; (dot = strchr(path, '.')); path = dot + 1)
		tree = child_of(tree, path, dot - path);
	return child_of(tree, path, strlen(path));
}

const char *text_of(const json_t *value)
{
	return json_string_value(value) ?: "";
}

const char *text_at(const json_t *tree, const char *path)
{
	return text_of(tree_at(tree, path));
}

double number_of(const json_t *value)
{
	return json_is_number(value) ? json_number_value(value) : NAN;
}

double number_at(const json_t *tree, const char *path)
{
	return number_of(tree_at(tree, path));
}

u64 size_at(const json_t *tree, const char *path)
{
	double value = number_at(tree, path);

	return value > 0 ? (u64)fmin(value, 0x1p44) : 0;
}

bool flag_at(const json_t *tree, const char *path)
{
	return json_is_true(tree_at(tree, path));
}

struct interval interval_at(const json_t *tree, const char *path)
{
	const json_t *value = tree_at(tree, path);

	return (struct interval){ number_at(value, "median"), number_at(value, "low"),
				  number_at(value, "high") };
}

json_t *item_with(const json_t *items, const char *path, const char *text)
{
	json_t *item;

	for_each_item(item, items) {
		if (!strcmp(text_at(item, path), text))
			return item;
	}
	return NULL;
}
