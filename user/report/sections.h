/* SPDX-License-Identifier: GPL-2.0 */
/* What reports say. A section says nothing where the result has nothing for it. */
#ifndef REPORT_SECTIONS_H
#define REPORT_SECTIONS_H

#include "report/page.h"

/* record.c */
void section_record(struct page *page);
void section_layouts(struct page *page);
void section_lines_fetched(struct page *page);

/* objects.c */
/* Returns whether the struct is allocated singly, and so whether it said anything. */
bool section_object_lines(struct page *page);
/* The members as C declares them, where the answer is an order of them. */
void section_declarations(struct page *page);

/* plain.c */
/* "a struct of arrays, one for each field" */
const char *plain_layout(const struct result_layout *layout);
/* Says what the layouts of these @names are, and what aos is. */
void section_plain_layouts(struct page *page, struct names names);

/* summary.c */
/* A figure that the rows of several loops are summed up by. */
struct summary {
	/* What the cells are, for the heading above the table. */
	const char *title;
	struct cell (*cell)(const struct row *row);
	/* Of one pass. Lower is better. */
	double (*cost)(const struct row *row);
	/* What aos takes, and the heading for that. */
	struct cell (*baseline)(const struct row *row);
	const char *baseline_heading;
};

bool summary_is_of_one_loop(struct rows rows);
/* One table for all the loops of @rows, in which @chosen stands out. That may be NULL. */
void summary_draw(struct page *page, struct rows rows, const struct summary *summary,
		  const char *chosen);

/* verdict.c */
void section_verdict(struct page *page);
void section_loop_winners(struct page *page);
/* Says why @verdict passed over @fastest, unless the headline has. */
void section_tie(struct page *page, const struct verdict *verdict, const char *fastest);
struct cell cell_winner(struct page *page, const struct verdict *verdict, bool withheld);
/* What the result's verdict rests on, if made-up values decided a branch. */
void section_guard(struct page *page);
/* In place of a verdict, where there was nothing to compare. */
void section_only_aos(struct page *page, const char *subject);
/* Names the layouts that no verdict may name. */
void section_ineligible(struct page *page);
/* What the winner was chosen among: "layout", or "eligible layout" if some were not. */
const char *section_rivals(const struct result *result);
/* Adds a column for the winner, under @heading, and one for its gain. */
void table_add_verdict(struct page *page, const char *heading, const struct verdict *verdict,
		       bool withheld);

/* times.c */
void section_times_summary(struct page *page);
void section_times(struct page *page);
/* The heading above the rows of one loop. */
const char *times_heading(const char *loop, const char *order, bool described);
#define times_row_heading(row) times_heading((row)->loop, (row)->order, (row)->described)
/* What a time is for: a "record" or a "call". */
const char *times_unit(enum unit_of_time per);

/* traffic.c */
void section_prediction(struct page *page);
void section_traffic_summary(struct page *page);
/* What that leaves out. */
void section_traffic_details(struct page *page);
void section_traffic(struct page *page);
/* A count of a pass, for each record. */
struct cell cell_per_record(const struct row *row, double per_pass);
/* The same for a figure of the model, marked if it is an estimate. */
struct cell cell_modelled(const struct row *row, enum modelled figure);
struct cell cell_used(const struct row *row);
struct cell cell_fits(const struct row *row);

/* threads.c */
/* Which fields of the declared layout lie on shared lines. */
/* To follow "fewer lines", where some layout is left out for its false sharing; else "". */
const char *section_sharing_proviso(const struct result *result);
void section_sharing(struct page *page);
/* The notes on how the threads ran. */
void section_threads(struct page *page);
void section_thread_sweep(struct page *page);
/* Each thread's part of the counters called @counted. */
void section_thread_counters(struct page *page, struct rows rows, struct names counted);
struct cell cell_shared(const struct row *row);

/* counted.c */
void section_counted(struct page *page);

/* causes.c */
void section_explanation(struct page *page);
void section_causes(struct page *page);
void section_cause_details(struct page *page);

/* operations.c */
void section_break_even(struct page *page);
void section_operations_summary(struct page *page);
void section_paybacks(struct page *page);
void section_operations(struct page *page);

/* ranges.c */
void section_ranges(struct page *page);
void section_sweep_summary(struct page *page);
void section_sweep_details(struct page *page);

/* changes.c */
void section_regressions(struct page *page);
void section_changes_summary(struct page *page);
void section_changes(struct page *page);

/* profile.c */
void section_profile_answer(struct page *page);
void section_profile_records(struct page *page);
void section_profile_leader(struct page *page);
void section_profile_others(struct page *page);
void section_profile_notable_functions(struct page *page);
void section_profile_functions(struct page *page);
void section_profile_notes(struct page *page);

/* tuning.c */
void section_tuning_verdict(struct page *page);
void section_tuning_candidates(struct page *page);
void section_tuning_effects(struct page *page);
void section_tuning_reasons(struct page *page);
void section_tuning_record(struct page *page);
void section_tuning_patch(struct page *page);

/* caveats.c */
void section_noise(struct page *page);
void section_caveats(struct page *page);
/* The notes that those two leave out. */
void section_background(struct page *page);
void section_setup(struct page *page);

#endif
