/* SPDX-License-Identifier: GPL-2.0 */
/* A report is written once, as sentences, tables and pictures. A medium gives them their form. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "base/phrase.h"
#include "report/table.h"
#include "study/wording.h"

/* A detail belongs to the text before it. */
enum text_role {
	ROLE_VERDICT,
	ROLE_HEADING,
	ROLE_TEXT,
	ROLE_DETAIL,
	ROLE_WARNING,
	ROLE_NOTE,
	NR_ROLES
};

struct chart;
struct map;

/* Every string that a medium is given is untrusted. */
struct medium {
	/* It has room for long lists and for every picture. */
	bool roomy;
	void (*begin)(struct page *page);
	void (*text)(struct page *page, enum text_role role, const char *text);
	/* The reader is to paste @words into a shell. */
	void (*command)(struct page *page, struct names words);
	/* Lines that are shown as they are. */
	void (*listing)(struct page *page, const char *text);
	/* Optional. The same for a diff. */
	void (*patch)(struct page *page, const char *text);
	/* Optional. Hides what follows behind @summary, until it is called with NULL. */
	void (*fold)(struct page *page, const char *summary);
	void (*table)(struct page *page, const struct table *table);
	void (*chart)(struct page *page, const struct chart *chart);
	void (*maps)(struct page *page, const struct map *maps, size_t nr);
	void (*end)(struct page *page);
};

extern const struct medium terminal_medium, html_medium;

/* The short name that a page gives to a layout whose own is too long. */
struct alias {
	const char *name, *label;
	/* The page advises it; the page has given its whole name. */
	bool advised, spelt;
};

struct page {
	const struct medium *medium;
	const struct result *result;
	GString *out;
	bool colour, verbose;
	LIST_OF(struct alias) aliases;
	struct table table;
};

/* Otherwise the page gives only what could change the reader's decision. */
static inline bool page_shows_all(const struct page *page)
{
	return page->verbose || page->medium->roomy;
}

/* How many of @nr things to list, where a short report has room for @most. */
static inline size_t page_room(const struct page *page, size_t nr, size_t most)
{
	return page_shows_all(page) ? nr : MIN(nr, most);
}

void page_say(struct page *page, enum text_role role, const char *format, ...) __printf(3, 4);
/* Follows the text with @reason, in the same sentence or, if it starts with a capital, in another. */
void page_say_why(struct page *page, enum text_role role, const char *reason, const char *format,
		  ...) __printf(4, 5);

/* What the page calls the layout @name. */
const char *page_layout(struct page *page, const char *name);
/* "a, b and c", from the names of layouts. */
const char *page_layouts(struct page *page, struct names names);
/* Shows the option that selects the layout @name. One that would bury the answer is left for later. */
void page_layout_option(struct page *page, const char *name);
/* Spells out the short names that have been used. Unless @all, a long one must have been advised. */
void page_aliases(struct page *page, bool all);

#endif
