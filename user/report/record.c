// SPDX-License-Identifier: GPL-2.0
/* Where the fields lie: in the record as declared, and in each layout. */
#include "core/bounds.h"
#include "report/map.h"
#include "report/sections.h"

/* Beyond this many, a picture of each would bury the record on a terminal. */
#define MAX_PICTURED_LAYOUTS 4
#define MAX_MAPPED_LOOPS 8
#define MAX_NAMED_STARTS 8

/* Offsets and sizes have no commas, as in a debugger. */
static void add_field(struct page *page, const struct result_field *field, bool hole)
{
	u64 first = field->offset / LL_LINE_BYTES;
	u64 last = (field->offset + ll_max(field->size, 1) - 1) / LL_LINE_BYTES;
	bool straddles = !hole && field->size <= LL_LINE_BYTES && first != last;

	table_row(page, false);
	table_add(page, "offset", cell_number(phrase("%llu", field->offset)));
	table_start_line(page, first);
	table_add(page, "size", cell_number(phrase("%llu", field->size)));
	table_add(page, "line",
		  cell_number(first == last ? phrase("%llu", first) :
					      phrase("%llu-%llu", first, last)));
	table_add(page, "field", cell_text(field->name));
	table_add(page, "type", (struct cell){ COLUMN_ASIDE, field->type });
	table_add(page, "",
		  cell_text(phrase("%s%s%s", field->hot ? "hot" : "",
				   field->hot && straddles ? ", " : "",
				   straddles ? "straddles" : "")));
}

static void add_members(struct page *page, const struct result_field *field)
{
	for_each(member, field->members) {
		table_row(page, false);
		table_add(page, "offset", cell_number(""));
		table_add(page, "size", cell_number(""));
		table_add(page, "line", cell_number(""));
		table_add(page, "field", cell_text(phrase("- %s", member->name)));
		table_add(page, "type", (struct cell){ COLUMN_ASIDE, member->type });
		table_add(page, "", cell_text(""));
	}
}

static void add_hole(struct page *page, const char *name, u64 from, u64 to)
{
	if (to > from)
		add_field(page, &(struct result_field){ name, from, to - from }, true);
}

static void say_straddling(struct page *page, const struct result_record *record)
{
	if (record->size > LL_LINE_BYTES)
		page_say(page, ROLE_DETAIL, "A record takes at least %s of %d bytes.",
			 phrase_plural(ll_div_up(record->size, LL_LINE_BYTES), "line"),
			 LL_LINE_BYTES);
	else if (record->straddling_share > 0)
		page_say(page, ROLE_DETAIL, "In an array, %s of the records straddle two lines.",
			 phrase_percent(record->straddling_share));
	else if (record->straddling_share == 0)
		page_say(page, ROLE_DETAIL, "In an array, no record straddles two lines.");
}

/* "0, 64 and 128": where up to @most of the groups start in their pages. */
static const char *group_starts(const struct result_layout *layout, size_t most)
{
	struct names starts = {};

	for (size_t i = 0; i < MIN(layout->groups.nr, most); i++)
		names_add(&starts, phrase("%llu", layout->groups.at[i]->start));
	if (layout->groups.nr > most)
		names_add(&starts, "so on");
	return phrase_list(starts);
}

/* Columns at one offset in their pages can be far slower, so whoever adopts a layout needs these. */
static void say_starts(struct page *page)
{
	const struct result *result = page->result;
	const struct result_layout *layout = list_with(result->layouts, name,
						       result->verdict.layout);

	if (layout && layout->groups.nr > 1 && result->kind != RESULT_SWEEP)
		page_say(page, ROLE_TEXT,
			 "The groups of %s start at these offsets in their pages: %s.",
			 page_layout(page, layout->name), group_starts(layout, MAX_NAMED_STARTS));
}

static void say_layouts(struct page *page)
{
	page_say(page, ROLE_HEADING, "Layouts");
	for_each(layout, page->result->layouts) {
		double bytes = layout->bytes_per_record;

		table_layout_row(page, layout->name);
		table_add(page, "bytes/record",
			  cell_number(bytes == round(bytes) ? phrase_count(bytes) :
							      phrase_figure(bytes)));
		table_add(page, "lanes", cell_count(layout->lanes ? (double)layout->lanes : NAN));
		table_add(page, "groups", cell_count(layout->groups.nr));
		table_add(page, "start in their pages",
			  (struct cell){ COLUMN_TEXT, group_starts(layout, 4),
					 group_starts(layout, LL_MAX_FIELDS) });
	}
	table_end(page);
}

void section_record(struct page *page)
{
	const struct result_record *record = &page->result->record;
	size_t pictured = page->result->layouts.nr;
	double padding = record->padding;
	u64 end = 0;

	page_say(page, ROLE_VERDICT, "%s: %s in %s, aligned to %llu, with %s padding.",
		 record->name, phrase_plural(record->fields.nr, "field"),
		 phrase_plural(record->size, "byte"), record->align,
		 padding ? phrase("%s (%s) of", phrase_plural(padding, "byte"),
				  phrase_percent(padding / (double)record->size)) :
			   "no");
	say_straddling(page, record);
	for_each(field, record->fields) {
		add_hole(page, "(hole)", end, field->offset);
		add_field(page, field, false);
		add_members(page, field);
		end = ll_max(end, field->offset + field->size);
	}
	add_hole(page, "(padding)", end, record->size);
	table_end(page);
	map_draw_record(page,
			page_shows_all(page) || pictured <= MAX_PICTURED_LAYOUTS ? pictured : 1);
	if (!page_shows_all(page) && pictured > MAX_PICTURED_LAYOUTS)
		say_layouts(page);
}

void section_layouts(struct page *page)
{
	if (page->result->layouts.nr < 2)
		return;
	say_layouts(page);
	for_each(layout, page->result->layouts)
		page_say(page, ROLE_DETAIL, "%s is %s.", page_layout(page, layout->name),
			 plain_layout(layout));
	say_starts(page);
}

void section_lines_fetched(struct page *page)
{
	for (size_t i = 0; page->medium->roomy && i < MIN(page->result->loops.nr, MAX_MAPPED_LOOPS);
	     i++) {
		const struct result_loop *loop = page->result->loops.at[i];

		page_say(page, ROLE_HEADING, "The cache lines that %s fetches", loop->name);
		page_say(
			page, ROLE_DETAIL,
			"A row is one line of %d bytes, labelled with its group and offset. A field counts as used if any visit may access it.",
			LL_LINE_BYTES);
		map_draw_loop(page, loop);
	}
}
