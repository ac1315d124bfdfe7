// SPDX-License-Identifier: GPL-2.0
/* A row for each measurement, and a column for each of its keys, so that no figure is left out. */
#include "base/phrase.h"
#include "report/report.h"

/* Rows times columns could otherwise grow with the square of a saved file. */
#define MAX_COLUMNS 256

/* What names a row comes first, then its time. */
static const char *const leading[] = { "loop",
				       "layout",
				       "order",
				       "count",
				       "ns_per_record",
				       "ns_per_record_low",
				       "ns_per_record_high" };

/* These are on every row, so that files can be concatenated. */
static const char *const context[][2] = {
	{ "record", "record.name" },	    { "backend", "backend" },
	{ "cpu", "machine.cpu" },	    { "kernel", "machine.kernel" },
	{ "emulated", "machine.emulated" }, { "cut_short", "cut_short" },
};

/* An interval's median takes its name: ns_per_record, ns_per_record_low, model_lines. */
static void flatten(json_t *flat, const char *name, json_t *value, int depth)
{
	const char *key;
	json_t *member;

	if (!json_is_object(value)) {
		json_object_set(flat, name, value);
		return;
	}
	json_object_foreach(value, key, member) {
		if (!strcmp(key, "median"))
			json_object_set(flat, name, member);
		else if (depth)
			flatten(flat, *name ? phrase("%s_%s", name, key) : key, member, depth - 1);
	}
}

static void add_rows(json_t *rows, const json_t *result, const json_t *items)
{
	json_t *item;

	for_each_item(item, items) {
		json_t *row = json_object();

		flatten(row, "", item, 3);
		for (size_t i = 0; i < ARRAY_SIZE(context); i++)
			json_object_set(row, context[i][0], tree_at(result, context[i][1]));
		json_array_append_new(rows, row);
	}
}

static void write_text(GString *out, const char *text)
{
	bool formula, quoted;

	text = printable(text);
	/* A spreadsheet would run it, quoted or not. It may split at semicolons, too. */
	formula = strspn(text + strspn(text, " "), "=+-@");
	quoted = formula || strpbrk(text, "\",;");
	g_string_append(out, formula ? "\"'" : quoted ? "\"" : "");
	for (; *text; text++) {
		if (*text == '"')
			g_string_append_c(out, '"');
		g_string_append_c(out, *text);
	}
	g_string_append(out, quoted ? "\"" : "");
}

static void write_value(GString *out, const json_t *value)
{
	g_autoptr(GString) words = NULL;
	const json_t *item;

	if (json_is_integer(value)) {
		g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	} else if (json_is_real(value)) {
		g_string_append(out, as_exact(json_real_value(value)));
	} else if (json_is_boolean(value)) {
		g_string_append(out, json_is_true(value) ? "true" : "false");
	} else {
		words = g_string_new(text_of(value));
		for_each_item(item, value)
			g_string_append_printf(words, "%s%s", item_index ? " " : "", text_of(item));
		write_text(out, words->str);
	}
}

static json_t *columns_of(const json_t *rows)
{
	json_auto_t *seen = json_object();
	const json_t *value;
	const char *key;
	json_t *row;

	for (size_t i = 0; i < ARRAY_SIZE(leading); i++) {
		if (any_has(rows, leading[i]))
			json_object_set(seen, leading[i], json_true());
	}
	for_each_item(row, rows) {
		json_object_foreach(row, key, value) {
			if (json_object_size(seen) < MAX_COLUMNS)
				json_object_set(seen, key, json_true());
		}
	}
	return keys_of(seen);
}

void report_csv(GString *out, const json_t *result, bool colour)
{
	const json_t *items = tree_at(result, "results") ?: tree_at(result, "changes");
	json_auto_t *rows = json_array();
	json_auto_t *columns = NULL;
	const json_t *row, *column;

	/* A record alone has no measurements, and gives its fields. */
	add_rows(rows, result, items ?: tree_at(result, "record.fields"));
	columns = columns_of(rows);
	for_each_item(column, columns) {
		g_string_append(out, column_index ? "," : "");
		write_text(out, text_of(column));
	}
	g_string_append_c(out, '\n');
	for_each_item(row, rows) {
		for_each_item(column, columns) {
			g_string_append(out, column_index ? "," : "");
			write_value(out, json_object_get(row, text_of(column)));
		}
		g_string_append_c(out, '\n');
	}
	phrases_release();
}
