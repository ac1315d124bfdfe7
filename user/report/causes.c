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
	struct names sentences = page->result->explanation.sentences;

	if (!sentences.nr) {
		section_verdict(page);
		return;
	}
	page_say(page, ROLE_VERDICT, "%s", sentences.at[0]);
	section_ineligible(page);
	for (size_t i = 1; i < sentences.nr; i++)
		page_say(page, ROLE_TEXT, "%s", sentences.at[i]);
}

void section_causes(struct page *page)
{
	const struct explanation *explanation = &page->result->explanation;
	const struct gap *gap = &explanation->gap;

	if (!explanation->causes.nr)
		return;
	page_say(page, ROLE_HEADING, "The gap with each cause removed");
	if (*gap->slower)
		page_say(
			page, ROLE_DETAIL,
			"A gap is the time of %s over that of %s. The control still has the cause.",
			page_layout(page, gap->slower), page_layout(page, gap->faster));
	for_each(cause, explanation->causes) {
		table_row(page, false);
		table_add(page, "test", cell_text(test_of(cause)));
		table_add(page, "control", cell_ratio(cause->control));
		table_add(page, "gap", cell_bounded_ratio(cause->ratio));
		table_add(page, "explains", cell_finding(cause));
	}
	table_end(page);
	for_each(cause, explanation->causes)
		if (cause->reason)
			page_say_why(page, ROLE_NOTE, cause->reason, "Not measured with %s",
				     test_of(cause));
	say_streams(page, explanation);
}
