// SPDX-License-Identifier: GPL-2.0
/* Why one layout beats another: the gap, measured again without each cause. */
#include "report/sections.h"

static struct cell cell_test(struct page *page, const json_t *cause, const char *path)
{
	return cell_text(page, cause, *text_at(cause, "test") ? "test" : "name");
}

static struct cell cell_finding(struct page *page, const json_t *cause, const char *path)
{
	static const char *const words[][2] = {
		{ "accounts", "all of it" }, { "part", "a part" },	  { "none", "none" },
		{ "widens", "gap widens" },  { "masked", "cannot tell" }, { "", "not measured" },
	};
	struct cell cell = { text_at(cause, "finding"), as_percent(number_at(cause, "share")) };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcmp(text_at(cause, "finding"), words[i][0]))
			cell.text = words[i][1];
	}
	if (!*text_at(cause, "finding") && json_is_object(tree_at(cause, "ratio")))
		cell.text = "";
	return cell;
}

static void say_streams(struct page *page)
{
	static const struct column columns[] = {
		{ "streams", COLUMN_NUMBER, cell_count, "streams" },
		{ "ns/line", COLUMN_NUMBER, cell_median, "ns_per_line" },
		{ "+-", COLUMN_NUMBER, cell_spread, "ns_per_line" },
		{ "vs one", COLUMN_NUMBER, cell_ratio, "speedup" },
		{ "", COLUMN_BAR, cell_bar, "speedup" },
		{},
	};
	const json_t *streams = tree_at(page->result, "streams");

	if (json_array_size(streams))
		say(page, ROLE_HEADING, "The same bytes, read as several streams");
	say_table(page, columns, streams, NULL);
}

void say_explanation(struct page *page)
{
	const json_t *sentences = tree_at(page->result, "explanation"), *sentence;

	if (!json_array_size(sentences))
		say_verdict(page);
	for_each_item(sentence, sentences) {
		say(page, sentence_index ? ROLE_TEXT : ROLE_VERDICT, "%s", text_of(sentence));
		if (!sentence_index)
			say_ineligible(page);
	}
}

void say_causes(struct page *page)
{
	static const struct column columns[] = {
		{ "test", COLUMN_TEXT, cell_test },
		{ "control", COLUMN_NUMBER, cell_ratio, "control" },
		{ "gap", COLUMN_TEXT, cell_bounded_ratio, "ratio" },
		{ "explains", COLUMN_TEXT, cell_finding },
		{},
	};
	const json_t *result = page->result, *cause;

	if (!json_array_size(tree_at(result, "causes")))
		return;
	say(page, ROLE_HEADING, "The gap with each cause removed");
	if (tree_at(result, "gap"))
		say(page, ROLE_DETAIL,
		    "A gap is the time of %s over that of %s. The control still has the cause.",
		    layout_label(page, text_at(result, "gap.slower")),
		    layout_label(page, text_at(result, "gap.faster")));
	say_table(page, columns, tree_at(result, "causes"), NULL);
	for_each_item(cause, tree_at(result, "causes")) {
		if (*text_at(cause, "reason"))
			say(page, ROLE_NOTE, "%s",
			    with_reason(phrase("Not measured with %s",
					       cell_test(page, cause, NULL).text),
					text_at(cause, "reason")));
	}
	say_streams(page);
}
