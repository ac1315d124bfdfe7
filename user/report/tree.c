// SPDX-License-Identifier: GPL-2.0
#include "report/tree.h"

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

json_t *items_with(const json_t *items, const char *path)
{
	json_t *chosen = json_array(), *item;

	for_each_item(item, items) {
		const json_t *value = tree_at(item, path);

		if (value && !json_is_null(value) && !json_is_false(value))
			json_array_append(chosen, item);
	}
	return chosen;
}

bool any_has(const json_t *items, const char *path)
{
	json_auto_t *chosen = items_with(items, path);

	return json_array_size(chosen);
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

json_t *items_by(const json_t *items, const char *path)
{
	json_t *groups = json_object(), *item;

	for_each_item(item, items) {
		const json_t *value = tree_at(item, path);
		const char *key = text_of(value);
		char number[32];

		if (json_is_number(value)) {
			snprintf(number, sizeof(number), "%.15g", number_of(value));
			key = number;
		}
		if (!json_object_get(groups, key))
			json_object_set_new(groups, key, json_array());
		json_array_append(json_object_get(groups, key), item);
	}
	return groups;
}

static int compare_items(const void *a, const void *b, void *path)
{
	double x = fmin(number_at(*(json_t *const *)a, path), INFINITY);
	double y = fmin(number_at(*(json_t *const *)b, path), INFINITY);

	return (x > y) - (x < y);
}

json_t *items_sorted(const json_t *items, const char *path)
{
	g_autoptr(GPtrArray) order = g_ptr_array_new();
	json_t *sorted = json_array(), *item;

	for_each_item(item, items)
		g_ptr_array_add(order, item);
	g_ptr_array_sort_with_data(order, compare_items, (void *)path);
	for (guint i = 0; i < order->len; i++)
		json_array_append(sorted, order->pdata[i]);
	return sorted;
}

bool has_text(const json_t *texts, const char *text)
{
	const json_t *item;

	for_each_item(item, texts) {
		if (!strcmp(text_of(item), text))
			return true;
	}
	return false;
}

json_t *keys_of(const json_t *object)
{
	json_t *keys = json_array();
	const json_t *value;
	const char *key;

	json_object_foreach((json_t *)object, key, value)
		json_array_append_new(keys, json_string(key));
	return keys;
}

const char *kind_of(const json_t *result)
{
	/* A script that filters a result may keep only the keys that it knows. */
	static const char *const marks[][2] = {
		{ "crossovers", "sweep" }, { "causes", "explain" }, { "break_even", "ops" },
		{ "verdict", "run" },	   { "results", "model" },
	};

	if (tree_at(result, "kind"))
		return text_at(result, "kind");
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (tree_at(result, marks[i][0]))
			return marks[i][1];
	}
	return "show";
}
