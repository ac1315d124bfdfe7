// SPDX-License-Identifier: GPL-2.0
/* A span has a label for a narrow line and one for a wide line, and style.css shows one of them. */
#include "report/html.h"
#include "report/map.h"

/* A map repeats a name thousands of times. */
#define MAX_NAME_BYTES 128
/* The characters that a byte has room for. style.css sizes the font to match. */
#define NARROW_ROOM 0.75
#define WIDE_ROOM 2.0
/* Fewer characters of the end of a name would not tell it from the others. */
#define MIN_END_WIDTH 4

static const char *const use_classes[NR_USES] = { "used", "written", "seldom", "wasted",
						  "padding" };

/* @name, or its end after a mark, or nothing. */
static const char *label_within(const char *name, double characters)
{
	size_t room = (size_t)(characters - 0.2), width = phrase_width(name);
	const char *end = strrchr(name, '.');

	if (width <= room)
		return name;
	if (end && phrase_width(end) <= room)
		return end;
	if (room <= MIN_END_WIDTH)
		return "";
	end = phrase_fit(name, width - room + 1);
	return phrase("\u2026%s", phrase_width(end) < room ? end : g_utf8_next_char(end));
}

static void draw_span(struct page *page, const struct map *map, const struct map_span *span)
{
	const char *whole = span->name ?: "";
	size_t skipped = strlen(whole) - ll_min(strlen(whole), MAX_NAME_BYTES);
	const char *name = phrase_printable(phrase("%s%s", skipped ? "..." : "", whole + skipped));
	const char *narrow = label_within(name, span->bytes * NARROW_ROOM);
	const char *wide = label_within(name, span->bytes * WIDE_ROOM);
	const char *owner = span->name ? phrase("%s of record %llu, ", name, span->record) : "";

	html_add(page, "<i class=\"%s\" style=\"--bytes:%u\" title=\"%s%s: %s\">",
		 use_classes[span->use], span->bytes, html_escaped(owner),
		 phrase_plural(span->bytes, "byte"), map->legend[span->use]);
	if (strcmp(narrow, wide))
		html_add(page, "<b class=\"narrow\">%s</b><b class=\"wide\">%s</b></i>",
			 html_escaped(narrow), html_escaped(wide));
	else
		html_add(page, "<b>%s</b></i>", html_escaped(wide));
}

static void draw_map(struct page *page, const struct map *map)
{
	html_add(page, "<figure>\n");
	if (map->title)
		html_add(page, "<figcaption><b>%s</b> %s</figcaption>\n", html_escaped(map->title),
			 map->caption);
	for_each(line, map->lines) {
		if (line->skipped)
			html_add(page, "<small>%s not drawn</small>\n",
				 phrase_plural(line->skipped, "line"));
		html_add(page, "<div><span>%s</span><div>", line->label);
		for (u32 j = 0; j < line->nr_spans; j++)
			draw_span(page, map, &line->spans[j]);
		html_add(page, "</div></div>\n");
	}
	html_add(page, "%s</figure>\n", map->cut ? "<small>and so on</small>\n" : "");
}

void html_maps(struct page *page, const struct map *maps, size_t nr)
{
	html_add(page, "<div class=\"legend\">");
	for (int use = 0; use < NR_USES; use++) {
		if (maps->legend[use])
			html_add(page, "<span><i class=\"%s\"></i>%s</span>\n", use_classes[use],
				 maps->legend[use]);
	}
	html_add(page, "</div>\n<div class=\"maps\">\n");
	for (size_t i = 0; i < nr; i++)
		draw_map(page, &maps[i]);
	html_add(page, "</div>\n");
}
