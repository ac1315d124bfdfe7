/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the terminal medium. Its own characters are ASCII, and no line is wider than this. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "report/page.h"

#define TERMINAL_COLUMNS 80

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_BLUE "\033[1;34m"
#define STYLE_RED "\033[1;31m"
#define STYLE_CYAN "\033[36m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_RESET "\033[0m"

/* Leaves one blank line after whatever came before. */
void terminal_gap(struct page *page);
/* @style may be NULL. */
void terminal_styled(struct page *page, const char *style, const char *text, size_t len);
/* Wraps @text at spaces. Lines after the first are indented by @hang. */
void terminal_wrapped(struct page *page, const char *style, const char *text, int hang);

void terminal_table(struct page *page, const struct table *table);
void terminal_chart(struct page *page, const struct chart *chart);
void terminal_maps(struct page *page, const struct map *maps, size_t nr);

#endif
