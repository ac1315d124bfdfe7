/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the HTML medium. A page has no script and fetches nothing. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "report/page.h"

/* Safe as an element's text and inside a quoted attribute. */
const char *html_escaped(const char *text);

#define html_add(page, ...) g_string_append_printf((page)->out, __VA_ARGS__)

void html_table(struct page *page, const struct table *table);
void html_chart(struct page *page, const struct chart *chart);
void html_maps(struct page *page, const struct map *maps, size_t nr);

#endif
