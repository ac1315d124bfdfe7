/* SPDX-License-Identifier: GPL-2.0 */
/* A report is said once, as sentences, tables and pictures. A medium gives them their form. */
#ifndef PAGE_H
#define PAGE_H

#include "base/phrase.h"

/* A detail belongs to the text before it. */
enum role {
	ROLE_VERDICT,
	ROLE_HEADING,
	ROLE_TEXT,
	ROLE_DETAIL,
	ROLE_NOTE,
	NR_ROLES
};

struct page;
struct table;
struct chart;
struct map;

/* Every string that a medium is given is untrusted. */
struct medium {
	/* There is room for all the evidence, not only the most telling. */
	bool roomy;
	void (*begin)(struct page *page);
	void (*text)(struct page *page, enum role role, const char *text);
	/* @words is an array of strings, for the reader to paste into a shell. */
	void (*command)(struct page *page, const json_t *words);
	void (*table)(struct page *page, const struct table *table);
	void (*chart)(struct page *page, const struct chart *chart);
	void (*maps)(struct page *page, const struct map *maps, size_t nr);
	void (*end)(struct page *page);
};

extern const struct medium terminal_medium, html_medium;

struct page {
	const struct medium *medium;
	const json_t *result;
	GString *out;
	bool colour;
	/* The short names given so far to layouts whose own are too long, by those. */
	json_t *aliases;
};

void say(struct page *page, enum role role, const char *format, ...) __printf(3, 4);

/* What the page calls the layout @name. */
const char *layout_label(struct page *page, const char *name);
/* "a, b and c", from an array of layout names. */
const char *layout_list(struct page *page, const json_t *names);
/* Shows the option that selects the layout @name. */
void say_layout_option(struct page *page, const char *name);

#endif
