/* SPDX-License-Identifier: GPL-2.0 */
/* What reports say. A section says nothing where the result has nothing for it. */
#ifndef SECTIONS_H
#define SECTIONS_H

#include "report/table.h"

/* record.c */
void say_record(struct page *page);
void say_layouts(struct page *page);
void say_lines_fetched(struct page *page);
/* "0, 64 and 128": where up to @most of the groups start in their pages. */
const char *group_starts(const json_t *layout, size_t most);

/* verdict.c */
void say_verdict(struct page *page);
/* In place of a verdict, where there was nothing to compare. */
/* What @verdict rests on, if made-up values decided a branch. */
void say_guard(struct page *page, const json_t *verdict);
void say_only_aos(struct page *page, const char *subject);
/* What the winner was chosen among: "layout", or "eligible layout" if some were not. */
const char *rivals_noun(const json_t *result);
void say_ineligible(struct page *page);
/* "drift", or "the mix of a and b". */
const char *loops_phrase(const json_t *result);
/* "drift over 2,000,000 records". */
const char *subject_phrase(const json_t *result);
/* " (memory cost only)", or "". */
const char *described_phrase(const json_t *rows);
struct cell cell_winner(struct page *page, const json_t *item, const char *path);
/* A speedup with its bounds; nothing for aos itself. */
struct cell cell_gain(struct page *page, const json_t *item, const char *path);
/* @lead and @reason as one sentence or as two, whichever way the reason is written. */
const char *with_reason(const char *lead, const char *reason);

/* times.c */
void say_times(struct page *page);
/* The heading above the rows of one loop. */
const char *loop_heading(const json_t *row);
/* What the time of @row is for: a "record" or a "call". */
const char *unit_of(const json_t *row);
struct cell cell_fits(struct page *page, const json_t *row, const char *path);

/* traffic.c */
void say_prediction(struct page *page);
void say_traffic(struct page *page);
/* A figure of the model for each record, marked if it is an estimate. */
struct cell cell_modelled(struct page *page, const json_t *row, const char *path);
struct cell cell_used(struct page *page, const json_t *row, const char *path);

/* counted.c */
void say_counted(struct page *page);

/* causes.c */
void say_explanation(struct page *page);
void say_causes(struct page *page);

/* operations.c */
void say_break_even(struct page *page);
void say_operations(struct page *page);

/* ranges.c */
void say_ranges(struct page *page);
void say_sweep_charts(struct page *page);
void say_points(struct page *page);

/* changes.c */
void say_regressions(struct page *page);
void say_changes(struct page *page);

/* caveats.c */
void say_caveats(struct page *page);
void say_setup(struct page *page);

#endif
