// SPDX-License-Identifier: GPL-2.0
/* The answer of a run. */
#include "report/sections.h"

const char *section_rivals(const struct result *result)
{
	return list_find(layout, result->layouts, layout->ineligible) ? "eligible layout" :
									"layout";
}

void section_ineligible(struct page *page)
{
	struct result_layouts layouts = list_select(layout, page->result->layouts,
						    layout->ineligible);

	if (layouts.nr)
		page_say(page, ROLE_DETAIL, "Not eligible, for the risk of false sharing: %s.",
			 page_layouts(page, list_names(layouts, name)));
}

void section_only_aos(struct page *page, const char *subject)
{
	page_say(page, ROLE_VERDICT,
		 "Only aos was measured for %s. Name another --layout to compare it with.",
		 subject);
}

struct cell cell_winner(struct page *page, const struct verdict *verdict, bool withheld)
{
	if (verdict->layout && !withheld)
		return cell_layout(page, verdict->layout);
	return cell_text(withheld ? "(no verdict)" : "(too noisy)");
}

void table_add_verdict(struct page *page, const char *heading, const struct verdict *verdict,
		       bool withheld)
{
	bool gains = verdict->layout && strcmp(verdict->layout, "aos");

	table_add(page, heading, cell_winner(page, verdict, withheld));
	table_add(page, "vs aos", cell_bounded_ratio(gains ? verdict->speedup : NO_INTERVAL));
}

void section_tie(struct page *page, const struct verdict *verdict, const char *fastest)
{
	const struct result *result = page->result;
	const struct result_layout *layout = list_with(result->layouts, name, fastest);

	if (!verdict || !verdict->layout || !strcmp(verdict->layout, fastest) ||
	    (verdict == &result->verdict && names_have(verdict->ties, fastest)))
		return;
	if (layout && layout->ineligible)
		page_say(page, ROLE_DETAIL, "%s is the fastest, but is not eligible.",
			 page_layout(page, fastest));
	else
		page_say(page, ROLE_DETAIL,
			 "%s is not clearly faster than %s; on a tie the simpler layout wins.",
			 page_layout(page, fastest), page_layout(page, verdict->layout));
}

void section_loop_winners(struct page *page)
{
	if (page->result->verdict.loops.nr < 2)
		return;
	page_say(page, ROLE_HEADING, "The best layout for each loop alone");
	for_each(verdict, page->result->verdict.loops) {
		double weight = result_weight(page->result, verdict->loop);

		table_row(page, false);
		table_add(page, "loop", cell_text(verdict->loop));
		table_add(page, "weight", cell_number(phrase_exact(weight)));
		table_add_verdict(page, "best alone", verdict, verdict->withheld);
	}
	table_end(page);
}

void section_guard(struct page *page)
{
	const struct verdict *verdict = &page->result->verdict;
	const struct guarded_verdict *guard = &verdict->guard;
	const char *gains = phrase(": %s with every guarded access made, and %s with none",
				   phrase_ratio(guard->all.median),
				   phrase_ratio(guard->none.median));

	if (guard->finding)
		page_say(
			page, ROLE_DETAIL,
			"Here %s. The verdict holds either way, by memory cost alone%s. %s, for your own figure.",
			guard->finding, g_strcmp0(verdict->layout, "aos") ? gains : "",
			guard->remedy);
}

static void say_answer(struct page *page)
{
	const struct result *result = page->result;
	const struct verdict *verdict = &result->verdict;
	const char *subject = phrase("%s%s", wording_subject(result), wording_described(result));

	if (!verdict->layout) {
		page_say_why(page, ROLE_VERDICT, result_reason(result, "verdict"),
			     "No verdict for %s", wording_subject(result));
	} else if (result->layouts.nr == 1) {
		section_only_aos(page, subject);
	} else if (!strcmp(verdict->layout, "aos")) {
		page_say(page, ROLE_VERDICT, "Keep aos: no other %s was clearly faster for %s.",
			 section_rivals(result), subject);
	} else {
		page_say(page, ROLE_VERDICT, "Use %s: %s faster than aos%s for %s.",
			 page_layout(page, verdict->layout), phrase_ratio(verdict->speedup.median),
			 phrase_interval(verdict->speedup), subject);
	}
	section_plain_layouts(page, names_of(verdict->layout));
	if (verdict->layout && strcmp(verdict->layout, "aos"))
		page_layout_option(page, verdict->layout);
}

void section_verdict(struct page *page)
{
	const struct verdict *verdict = &page->result->verdict;
	const struct flag_verdict *with_flag = &page->result->with_flag;

	say_answer(page);
	if (verdict->ties.nr)
		page_say(page, ROLE_DETAIL, "It ties with %s; on a tie the simpler layout wins.",
			 page_layouts(page, verdict->ties));
	section_guard(page);
	section_ineligible(page);
	if (with_flag->flag)
		page_say(page, ROLE_DETAIL, "In a build with %s, %s is %s faster than aos%s.",
			 with_flag->flag, with_flag->layout,
			 phrase_ratio(with_flag->speedup.median),
			 phrase_interval(with_flag->speedup));
}
