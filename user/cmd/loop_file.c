// SPDX-License-Identifier: GPL-2.0
/*
 * The argument of --loops. The file has a loop on each line, as --loop takes it; or it is a table as in
 * the kernel's Documentation/networking/net_cachelines, with a row for each member and a column for
 * each path.
 */
#include "base/file.h"
#include "cmd/options.h"

#define MAX_FILE_BYTES (16U << 20)
#define BOM "\xef\xbb\xbf"

#define TABLE_HEADING "^Type\\s+Name\\s+\\w+_access\\b"
#define PATH_HEADING "(?:fastpath_)?(\\w+?)_access\\b"
/* The member's name is the last before the first cell, less its dimensions or its width. */
#define TABLE_ROW "(\\w+)(?:\\[\\S*|:\\d+)?;?\\s+(?:-\\s+)*" TABLE_CELL
#define TABLE_CELL "(?<=\\s)(?:read_mostly|read_write|write_mostly|read_only|write_only)(?=\\s|$)"

struct table_column {
	const char *name;
	int start;
	struct names reads, writes;
};

struct table_columns {
	LIST_OF(struct table_column);
};

#define for_each_match(match, pattern, text)                           \
	for (g_autoptr(GMatchInfo) match = first_match(pattern, text); \
	     g_match_info_matches(match); g_match_info_next(match, NULL))

static GMatchInfo *first_match(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	GMatchInfo *match;

	g_regex_match(regex, text, 0, &match);
	return match;
}

static int start_of(const GMatchInfo *match)
{
	int start;

	g_match_info_fetch_pos(match, 0, &start, NULL);
	return start;
}

/* An empty cell may be blank, and a row out of line, so a cell goes to the nearest heading. */
static void read_row(struct table_columns columns, const char *line)
{
	g_autoptr(GMatchInfo) row = first_match(TABLE_ROW, line);
	const char *member = g_match_info_matches(row) ? phrase_take(g_match_info_fetch(row, 1)) :
							 NULL;

	for_each_match(cell, TABLE_CELL, member ? line : "") {
		const char *access = phrase_take(g_match_info_fetch(cell, 0));
		struct table_column *nearest = columns.at[0];

		for_each(column, columns)
			if (abs(column->start - start_of(cell)) <
			    abs(nearest->start - start_of(cell)))
				nearest = column;
		if (strstr(access, "read"))
			names_add(&nearest->reads, member);
		if (strstr(access, "write"))
			names_add(&nearest->writes, member);
	}
}

static const char *joined(struct pool *pool, struct names names)
{
	return names.nr ? pool_printf(pool, "%s", names_join(names, "+")) : NULL;
}

static void read_table(const struct option_use *use, const char *heading, struct names lines)
{
	struct loop_requests *requests = use->slot;
	struct table_columns columns = {};

	for_each_match(match, PATH_HEADING, heading)
		list_add_new(pool_scratch(), columns, phrase_take(g_match_info_fetch(match, 1)),
			     start_of(match));
	for_each(line, lines)
		read_row(columns, line);
	for_each(column, list_select(each, columns, each->reads.nr + each->writes.nr))
		list_add_new(use->pool, *requests, pool_printf(use->pool, "%s", column->name),
			     .reads = joined(use->pool, column->reads),
			     .writes = joined(use->pool, column->writes), .from_table = true);
}

/* A line that ends in a comma or a plus goes on in the next. */
static int read_list(const struct option_use *use, struct names lines)
{
	struct option_use one = *use;
	int err = 0;

	one.text = "";
	for_each(line, lines) {
		one.text = phrase("%s%s", one.text,
				  g_strstrip(g_strdelimit((char *)line, "#", '\0')));
		if (!*one.text || (line_at[1] && strchr(",+", one.text[strlen(one.text) - 1])))
			continue;
		err = diagnostics_first(err, option_loop(&one));
		one.text = "";
	}
	return err;
}

int option_loop_file(const struct option_use *use)
{
	struct loop_requests *requests = use->slot;
	size_t len, nr_before = requests->nr;
	g_autofree char *text = NULL;
	const char *heading;
	struct names lines;
	struct stat info;
	int err = 0;

	if (stat(use->text, &info) || info.st_size > MAX_FILE_BYTES || S_ISCHR(info.st_mode) ||
	    !g_file_get_contents(use->text, &text, &len, NULL) || strlen(text) < len)
		return bad_input(use->diagnostics,
				 phrase("--loops %s: not a readable text file of up to 16 MiB",
					use->text),
				 "Save it as UTF-8, with one loop on each line.");
	lines = names_split(text + (g_str_has_prefix(text, BOM) ? strlen(BOM) : 0), "\r\n");
	heading = list_find(line, lines, g_regex_match_simple(TABLE_HEADING, line, G_REGEX_RAW, 0));
	if (heading)
		read_table(use, heading, lines);
	else
		err = read_list(use, lines);
	for (size_t i = nr_before; i < requests->nr; i++)
		requests->at[i]->file = pool_printf(use->pool, "%s", use->text);
	if (!err && requests->nr == nr_before)
		return bad_input(use->diagnostics, phrase("--loops %s: it has no loop", use->text),
				 "Write one on each line, as in: rx,read=len+hash,write=refs");
	return err;
}
