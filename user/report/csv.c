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
static const char *const context[][3] = {
	{ "record", "record", "name" },	       { "backend", "backend" },
	{ "cpu", "machine", "cpu" },	       { "kernel", "machine", "kernel" },
	{ "emulated", "machine", "emulated" }, { "cut_short", "cut_short" },
};

/* @inner may be NULL. */
static json_t *member(const json_t *document, const char *outer, const char *inner)
{
	json_t *value = json_object_get(document, outer);

	return inner ? json_object_get(value, inner) : value;
}

/* An interval's median takes its name: ns_per_record, ns_per_record_low, model_lines. */
static void flatten(json_t *flat, const char *name, json_t *value, int depth)
{
	const char *key;
	json_t *part;

	if (!json_is_object(value)) {
		json_object_set(flat, name, value);
		return;
	}
	json_object_foreach(value, key, part) {
		if (!strcmp(key, "median"))
			json_object_set(flat, name, part);
		else if (depth)
			flatten(flat, *name ? phrase("%s_%s", name, key) : key, part, depth - 1);
	}
}

static json_t *flat_rows(const json_t *document)
{
	/* A record alone has no measurements, and gives its fields. */
	const json_t *items = member(document, "results", NULL)		?:
				      member(document, "changes", NULL) ?:
				      member(document, "record", "fields");
	json_t *rows = json_array(), *item;
	size_t n;

	json_array_foreach(items, n, item) {
		json_t *row = json_object();

		flatten(row, "", item, 3);
		for (size_t i = 0; i < ARRAY_SIZE(context); i++)
			json_object_set(row, context[i][0],
					member(document, context[i][1], context[i][2]));
		json_array_append_new(rows, row);
	}
	return rows;
}

/* A profile gives the fields of all its records. */
static json_t *profile_rows(const json_t *document)
{
	static const char *const of_record[][2] = { { "record", "name" },
						    { "record_size", "size" },
						    { "time_share", "time_share" },
						    { "live", "live" },
						    { "placement", "placement" } };
	static const char *const of_field[] = { "name",	  "offset", "size",	"reads",
						"writes", "passed", "untouched" };
	json_t *rows = json_array(), *record, *field;
	size_t r, f;

	json_array_foreach(member(document, "records", NULL), r, record) {
		json_array_foreach(member(record, "fields", NULL), f, field) {
			json_t *row = json_object();

			for (size_t i = 0; i < ARRAY_SIZE(of_record); i++)
				json_object_set(row, of_record[i][0],
						member(record, of_record[i][1], NULL));
			for (size_t i = 0; i < ARRAY_SIZE(of_field); i++)
				json_object_set(row, of_field[i], member(field, of_field[i], NULL));
			json_object_set(row, "cut_short", member(document, "cut_short", NULL));
			json_array_append_new(rows, row);
		}
	}
	return rows;
}

/* A candidate that changes several records has a row for each, with its own figures on all. */
static json_t *candidate_rows(const json_t *document)
{
	static const char *const figures[] = { "runs", "confirmed", "vectorised", "reason" };
	json_t *rows = json_array(), *candidate, *change;
	size_t c, n;

	json_array_foreach(member(document, "candidates", NULL), c, candidate) {
		json_array_foreach(member(candidate, "changes", NULL), n, change) {
			json_t *row = json_pack("{sI}", "candidate", (json_int_t)c + 1);

			flatten(row, "", change, 1);
			flatten(row, "speedup", member(candidate, "speedup", NULL), 1);
			for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
				json_object_set(row, figures[i],
						member(candidate, figures[i], NULL));
			json_object_set(row, "cut_short", member(document, "cut_short", NULL));
			json_array_append_new(rows, row);
		}
	}
	return rows;
}

static void write_text(GString *out, const char *text)
{
	bool formula, quoted;

	text = phrase_printable(text);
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
	size_t i;

	if (json_is_integer(value)) {
		g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	} else if (json_is_real(value)) {
		g_string_append(out, phrase_exact(json_real_value(value)));
	} else if (json_is_boolean(value)) {
		g_string_append(out, json_is_true(value) ? "true" : "false");
	} else {
		words = g_string_new(json_string_value(value));
		json_array_foreach(value, i, item)
			g_string_append_printf(words, "%s%s", i ? " " : "",
					       json_string_value(item) ?: "");
		write_text(out, words->str);
	}
}

static struct names columns_of(const json_t *rows)
{
	struct names columns = {};
	const json_t *value;
	const char *key;
	json_t *row;
	size_t n;

	for (size_t i = 0; i < ARRAY_SIZE(leading); i++)
		json_array_foreach(rows, n, row) {
			value = json_object_get(row, leading[i]);
			if (value && !json_is_null(value) && !names_have(columns, leading[i]))
				names_add(&columns, leading[i]);
		}
	json_array_foreach(rows, n, row)
		json_object_foreach(row, key, value)
			if (columns.nr < MAX_COLUMNS && !names_have(columns, key))
				names_add(&columns, key);
	return columns;
}

void report_csv(GString *out, const json_t *document)
{
	json_auto_t *rows = member(document, "candidates", NULL) ? candidate_rows(document) :
			    member(document, "records", NULL)	 ? profile_rows(document) :
								   flat_rows(document);
	struct names columns = columns_of(rows);
	const json_t *row;
	size_t n;

	for_each(column, columns) {
		write_text(out, column);
		g_string_append(out, column_at[1] ? "," : "");
	}
	g_string_append_c(out, '\n');
	json_array_foreach(rows, n, row) {
		for_each(column, columns) {
			write_value(out, json_object_get(row, column));
			g_string_append(out, column_at[1] ? "," : "");
		}
		g_string_append_c(out, '\n');
	}
}
