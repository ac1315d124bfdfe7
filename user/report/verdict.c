// SPDX-License-Identifier: GPL-2.0
/* The answer of a run. */
#include "report/sections.h"

#define MAX_NAMED_LOOPS 4

const char *with_reason(const char *lead, const char *reason)
{
	if (!*reason)
		return phrase("%s.", lead);
	return phrase("%s%s %s%s", lead, g_ascii_isupper(*reason) ? "." : ":", reason,
		      g_str_has_suffix(reason, ".") ? "" : ".");
}

const char *loops_phrase(const json_t *result)
{
	json_auto_t *loops = items_by(tree_at(result, "results"), "loop");
	json_auto_t *names = keys_of(loops);
	size_t nr = json_array_size(names);

	if (nr > MAX_NAMED_LOOPS)
		return phrase("the mix of %zu loops", nr);
	return phrase("%s%s", nr > 1 ? "the mix of " : "", as_list(names));
}

const char *subject_phrase(const json_t *result)
{
	const json_t *row = json_array_get(tree_at(result, "results"), 0);

	return phrase("%s over %s", loops_phrase(result),
		      as_plural(size_at(row, "count"), "record"));
}

const char *described_phrase(const json_t *rows)
{
	return any_has(rows, "described") ? " (memory cost only)" : "";
}

const char *rivals_noun(const json_t *result)
{
	return any_has(tree_at(result, "layouts"), "ineligible") ? "eligible layout" : "layout";
}

void say_ineligible(struct page *page)
{
	json_auto_t *layouts = items_with(tree_at(page->result, "layouts"), "ineligible");
	json_auto_t *by_name = items_by(layouts, "name");
	json_auto_t *names = keys_of(by_name);

	if (json_array_size(names))
		say(page, ROLE_DETAIL, "Not eligible, for the risk of false sharing: %s.",
		    layout_list(page, names));
}

static void say_winner(struct page *page, const json_t *verdict, const char *subject)
{
	const char *name = text_at(verdict, "layout");
	struct interval speedup = interval_at(verdict, "speedup");

	say(page, ROLE_VERDICT, "Use %s: %s faster than aos%s for %s.", layout_label(page, name),
	    as_ratio(speedup.median), as_bounds(speedup), subject);
	say_layout_option(page, name);
}

void say_only_aos(struct page *page, const char *subject)
{
	say(page, ROLE_VERDICT,
	    "Only aos was measured for %s. Name another --layout to compare it with.", subject);
}

struct cell cell_winner(struct page *page, const json_t *item, const char *path)
{
	if (tree_at(item, "withheld"))
		return (struct cell){ .text = "(no verdict)" };
	if (!*text_at(item, path))
		return (struct cell){ .text = "(too noisy)" };
	return cell_layout(page, item, path);
}

struct cell cell_gain(struct page *page, const json_t *item, const char *path)
{
	if (!strcmp(text_at(item, "layout"), "aos"))
		return (struct cell){};
	return cell_bounded_ratio(page, item, path);
}

static void say_loop_winners(struct page *page, const json_t *winners)
{
	static const struct column columns[] = {
		{ "loop", COLUMN_TEXT, cell_text, "loop" },
		{ "weight", COLUMN_NUMBER, cell_exact, "weight" },
		{ "best alone", COLUMN_TEXT, cell_winner, "layout" },
		{ "vs aos", COLUMN_TEXT, cell_gain, "speedup" },
		{},
	};
	json_auto_t *loops = items_by(tree_at(page->result, "loops"), "name");
	json_auto_t *rows = json_deep_copy(winners);
	json_t *row;

	for_each_item(row, rows) {
		const json_t *loop = json_array_get(json_object_get(loops, text_at(row, "loop")),
						    0);

		json_object_set(row, "weight", tree_at(loop, "weight"));
	}
	say_table(page, columns, rows, NULL);
}

static void say_flag(struct page *page, const json_t *with_flag)
{
	struct interval speedup = interval_at(with_flag, "speedup");

	say(page, ROLE_DETAIL, "In a build with %s, %s is %s faster than aos%s.",
	    text_at(with_flag, "flag"), text_at(with_flag, "layout"), as_ratio(speedup.median),
	    as_bounds(speedup));
}

void say_guard(struct page *page, const json_t *verdict)
{
	const json_t *guard = tree_at(verdict, "guard");
	const char *gains = phrase(": %s with every guarded access made, and %s with none",
				   as_ratio(number_at(guard, "all.median")),
				   as_ratio(number_at(guard, "none.median")));

	if (guard)
		say(page, ROLE_TEXT,
		    "Here %s. The verdict holds either way, by memory cost alone%s. %s, for your own figure.",
		    text_at(guard, "finding"),
		    strcmp(text_at(verdict, "layout"), "aos") ? gains : "",
		    text_at(guard, "remedy"));
}

void say_verdict(struct page *page)
{
	const json_t *verdict = tree_at(page->result, "verdict");
	const json_t *ties = tree_at(verdict, "ties"), *loops = tree_at(verdict, "loops");
	const char *subject = phrase("%s%s", subject_phrase(page->result),
				     described_phrase(tree_at(page->result, "results")));

	if (!json_is_object(verdict))
		say(page, ROLE_VERDICT, "%s",
		    with_reason(phrase("No verdict for %s", subject_phrase(page->result)),
				text_at(page->result, "unavailable.verdict")));
	else if (json_array_size(tree_at(page->result, "layouts")) == 1)
		say_only_aos(page, subject);
	else if (!strcmp(text_at(verdict, "layout"), "aos"))
		say(page, ROLE_VERDICT, "Keep aos: no other %s was clearly faster for %s.",
		    rivals_noun(page->result), subject);
	else
		say_winner(page, verdict, subject);
	say_guard(page, verdict);
	if (json_array_size(ties))
		say(page, ROLE_DETAIL, "It ties with %s; on a tie the simpler layout wins.",
		    layout_list(page, ties));
	say_ineligible(page);
	if (json_is_object(tree_at(page->result, "with_flag")))
		say_flag(page, tree_at(page->result, "with_flag"));
	if (json_array_size(loops) > 1)
		say_loop_winners(page, loops);
}
