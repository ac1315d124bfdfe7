// SPDX-License-Identifier: GPL-2.0
/* Where the fields lie: in the record as declared, and in each layout. */
#include "report/map.h"
#include "report/sections.h"

/* Beyond this many, a picture of each would bury the record on a terminal. */
#define MAX_PICTURED_LAYOUTS 4
#define MAX_MAPPED_LOOPS 8

static struct cell cell_line(struct page *page, const json_t *field, const char *path)
{
	u64 offset = size_at(field, "offset"), size = ll_max(size_at(field, "size"), 1);
	u64 first = offset / LL_LINE_BYTES, last = (offset + size - 1) / LL_LINE_BYTES;

	return (struct cell){ .text = first == last ? phrase("%llu", first) :
						      phrase("%llu-%llu", first, last) };
}

/* Without commas, as in a debugger. */
static struct cell cell_bytes(struct page *page, const json_t *field, const char *path)
{
	return (struct cell){ .text = phrase("%llu", size_at(field, path)) };
}

static struct cell cell_remarks(struct page *page, const json_t *field, const char *path)
{
	u64 size = size_at(field, "size");
	bool straddles = !flag_at(field, "hole") && size <= LL_LINE_BYTES &&
			 size_at(field, "offset") % LL_LINE_BYTES + size > LL_LINE_BYTES;
	bool hot = flag_at(field, "hot");

	return (struct cell){ .text = phrase("%s%s%s", hot ? "hot" : "",
					     hot && straddles ? ", " : "",
					     straddles ? "straddles" : "") };
}

static void add_hole(json_t *rows, const char *name, u64 from, u64 to)
{
	if (to > from)
		json_array_append_new(rows,
				      json_pack("{sssbsIsI}", "name", name, "hole", true, "offset",
						(json_int_t)from, "size", (json_int_t)(to - from)));
}

static json_t *fields_and_holes(const json_t *record)
{
	json_t *rows = json_array(), *field;
	u64 end = 0;

	for_each_item(field, tree_at(record, "fields")) {
		add_hole(rows, "(hole)", end, size_at(field, "offset"));
		json_array_append(rows, field);
		end = ll_max(end, size_at(field, "offset") + size_at(field, "size"));
	}
	add_hole(rows, "(padding)", end, size_at(record, "size"));
	return rows;
}

static void say_straddling(struct page *page, const json_t *record)
{
	double share = number_at(record, "straddling_share");
	u64 size = size_at(record, "size");

	if (size > LL_LINE_BYTES)
		say(page, ROLE_DETAIL, "A record takes at least %s of %d bytes.",
		    as_plural(ll_div_up(size, LL_LINE_BYTES), "line"), LL_LINE_BYTES);
	else if (share > 0)
		say(page, ROLE_DETAIL, "In an array, %s of the records straddle two lines.",
		    as_percent(share));
	else if (share == 0)
		say(page, ROLE_DETAIL, "In an array, no record straddles two lines.");
}

static void say_record_pictures(struct page *page)
{
	const json_t *layouts = tree_at(page->result, "layouts");
	json_auto_t *first = json_array();

	json_array_append(first, json_array_get(layouts, 0));
	if (!page->medium->roomy && json_array_size(layouts) > MAX_PICTURED_LAYOUTS)
		layouts = first;
	say_record_maps(page, layouts);
}

void say_record(struct page *page)
{
	static const struct column columns[] = {
		{ "offset", COLUMN_NUMBER, cell_bytes, "offset" },
		{ "size", COLUMN_NUMBER, cell_bytes, "size" },
		{ "line", COLUMN_NUMBER, cell_line },
		{ "field", COLUMN_TEXT, cell_text, "name" },
		{ "type", COLUMN_ASIDE, cell_text, "type" },
		{ "", COLUMN_TEXT, cell_remarks },
		{},
	};
	const json_t *record = tree_at(page->result, "record");
	json_auto_t *rows = fields_and_holes(record);
	double padding = number_at(record, "padding");

	say(page, ROLE_VERDICT, "%s: %s in %s, aligned to %llu, with %s padding.",
	    text_at(record, "name"), as_plural(json_array_size(tree_at(record, "fields")), "field"),
	    as_plural(size_at(record, "size"), "byte"), size_at(record, "align"),
	    padding > 0 ? phrase("%s (%s) of", as_plural(padding, "byte"),
				 as_percent(padding / number_at(record, "size"))) :
			  "no");
	say_straddling(page, record);
	say_table(page, columns, rows, NULL);
	say_record_pictures(page);
}

static struct cell cell_length(struct page *page, const json_t *item, const char *path)
{
	return (struct cell){ .text = as_count(json_array_size(tree_at(item, path))) };
}

static struct cell cell_starts(struct page *page, const json_t *layout, const char *path)
{
	return (struct cell){ .text = group_starts(layout, 4),
			      .exact = group_starts(layout, LL_MAX_FIELDS) };
}

static struct cell cell_bytes_per_record(struct page *page, const json_t *layout, const char *path)
{
	double bytes = number_at(layout, path);

	return (struct cell){ .text = bytes == round(bytes) ? as_count(bytes) : as_figure(bytes) };
}

const char *group_starts(const json_t *layout, size_t most)
{
	json_auto_t *starts = json_array();
	const json_t *group;

	for_each_item(group, tree_at(layout, "groups")) {
		if (group_index == most) {
			json_array_append_new(starts, json_string("so on"));
			break;
		}
		json_array_append_new(starts, json_sprintf("%llu", size_at(group, "start")));
	}
	return as_list(starts);
}

void say_layouts(struct page *page)
{
	static const struct column columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "name" },
		{ "bytes/record", COLUMN_NUMBER, cell_bytes_per_record, "bytes_per_record" },
		{ "lanes", COLUMN_NUMBER, cell_count, "lanes" },
		{ "groups", COLUMN_NUMBER, cell_length, "groups" },
		{ "start in their pages", COLUMN_TEXT, cell_starts },
		{},
	};
	const json_t *layouts = tree_at(page->result, "layouts");

	if (json_array_size(layouts) < 2 ||
	    (!page->medium->roomy && tree_at(page->result, "results")))
		return;
	say(page, ROLE_HEADING, "Layouts");
	say_table(page, columns, layouts, NULL);
}

void say_lines_fetched(struct page *page)
{
	const json_t *loop;

	for_each_item(loop, tree_at(page->result, "loops")) {
		if (!page->medium->roomy || loop_index == MAX_MAPPED_LOOPS)
			break;
		say(page, ROLE_HEADING, "The cache lines that %s fetches", text_at(loop, "name"));
		say(page, ROLE_DETAIL,
		    "A row is one line of %d bytes, labelled with its group and offset. A field counts as used if any visit may access it.",
		    LL_LINE_BYTES);
		say_loop_maps(page, loop);
	}
}
