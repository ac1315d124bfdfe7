// SPDX-License-Identifier: GPL-2.0
/* Why one layout beats another: the gap, measured again without each cause. */
#include "report/sections.h"

static struct cell cell_finding(const struct tested_cause *cause)
{
	static const char *const words[] = {
		[CAUSE_NOT_JUDGED] = "",       [CAUSE_ACCOUNTS] = "all of it",
		[CAUSE_PART] = "a part",       [CAUSE_NONE] = "none",
		[CAUSE_WIDENS] = "gap widens", [CAUSE_MASKED] = "cannot tell",
		[CAUSE_UNCLEAR] = "unclear",
	};
	bool measured = cause->finding || !isnan(cause->ratio.median);

	if (cause->finding == CAUSE_PART && isfinite(cause->share))
		return cell_text(phrase("about %s", phrase_percent(cause->share)));
	return (struct cell){ COLUMN_TEXT, measured ? words[cause->finding] : "not measured",
			      phrase_percent(cause->share) };
}

static const char *test_of(const struct tested_cause *cause)
{
	return *cause->test ? cause->test : cause->name;
}

static void say_streams(struct page *page, const struct explanation *explanation)
{
	if (explanation->streams.nr)
		page_say(page, ROLE_HEADING, "The same bytes, read as several streams");
	for_each(speed, explanation->streams) {
		table_row(page, false);
		table_add(page, "streams", cell_count(speed->streams));
		table_add_time(page, "ns/line", speed->ns_per_line);
		table_add_speedup(page, "vs one", speed->speedup);
	}
	table_end(page);
}

void section_explanation(struct page *page)
{
	const struct explanation *explanation = &page->result->explanation;

	if (!explanation->sentences.nr) {
		section_verdict(page);
		return;
	}
	page_say(page, ROLE_VERDICT, "%s", explanation->sentences.at[0]);
	section_plain_layouts(page, names_of(explanation->gap.faster, explanation->gap.slower));
	section_ineligible(page);
}

/* A control is the gap measured once more. It matters only where the test itself has moved it. */
static bool has_moved(const struct gap *gap, const struct tested_cause *cause)
{
	return cause->control.high < gap->ratio.low || cause->control.low > gap->ratio.high;
}

static void say_causes(struct page *page, const struct explanation *explanation)
{
	const struct gap *gap = &explanation->gap;

	page_say(page, ROLE_HEADING, "The gap with each cause removed");
	if (*gap->slower)
		page_say(page, ROLE_DETAIL, "A gap is the time of %s over that of %s.",
			 page_layout(page, gap->slower), page_layout(page, gap->faster));
	for_each(cause, explanation->causes) {
		table_row(page, false);
		table_add(page, "cause", cell_text(cause->subject));
		table_add(page, "removed by", cell_text(test_of(cause)));
		table_add(page, "gap", cell_ratio(cause->ratio));
		table_add(page, "explains", cell_finding(cause));
	}
	table_end(page);
	for_each(cause, explanation->causes)
		if (cause->control_test && has_moved(gap, cause))
			page_say(page, ROLE_DETAIL, "The test of %s starts from a gap of %s, %s.",
				 cause->subject, phrase_ratio(cause->control.median),
				 cause->control_test);
	for_each_group(alike, explanation->causes, reason)
		if (alike->at[0]->reason)
			page_say_why(page, ROLE_DETAIL, alike->at[0]->reason,
				     "Not measured with %s", phrase_list(list_names(*alike, test)));
}

void section_causes(struct page *page)
{
	const struct explanation *explanation = &page->result->explanation;

	if (explanation->causes.nr)
		say_causes(page, explanation);
	page_say(page, ROLE_DETAIL, "%s", names_join(explanation->remarks, " "));
	if (!explanation->sentences.nr)
		section_times_summary(page);
}

void section_cause_details(struct page *page)
{
	const struct explanation *explanation = &page->result->explanation;

	if (list_find(cause, explanation->causes, !isnan(cause->ratio.median))) {
		page_say(page, ROLE_HEADING, "Each test beside its control");
		page_say(
			page, ROLE_DETAIL,
			"A control still has the cause, and is measured afresh with its test. Brackets are 95%% intervals.");
	}
	for_each(cause, list_select(each, explanation->causes, !isnan(each->ratio.median))) {
		table_row(page, false);
		table_add(page, "test", cell_text(test_of(cause)));
		table_add(page, "gap", cell_bounded_ratio(cause->ratio));
		table_add(page, "control", cell_bounded_ratio(cause->control));
		table_add(page, "the control is", cell_text(cause->control_test));
	}
	table_end(page);
	say_streams(page, explanation);
	/* A result that sets no remarks apart may have some among its sentences. */
	for (size_t i = 1; !explanation->remarks.nr && i < explanation->sentences.nr; i++)
		page_say(page, ROLE_TEXT, "%s", explanation->sentences.at[i]);
}
