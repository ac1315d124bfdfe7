/* SPDX-License-Identifier: GPL-2.0 */
/* What the sections of a profile say about one record. */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "report/page.h"

/* Its lines, fields, loops, sharing and proposals, under a heading. */
void profile_say_record(struct page *page, const struct profile_record *record);
/* The same without its fields and proposals, for a page that has other things to say of it. */
void profile_say_uses(struct page *page, const struct profile_record *record);
void profile_say_sharing(struct page *page, const struct profile_record *record);

/* "in arrays"; NULL if it is not known. */
const char *profile_placement_words(enum placement placement);
/* What kind of layout @name is, as in "an array for each field". */
const char *profile_layout_words(const char *name);

/* "12.3M", and "~12.3M". */
struct cell profile_cell_count(double count);
struct cell profile_cell_estimate(double count);

#endif
