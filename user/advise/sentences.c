// SPDX-License-Identifier: GPL-2.0
/* The answer comes first, then what each experiment showed. */
#include "advise/judge.h"
#include "advise/sentences.h"
#include "measure/contest.h"
#include "report/sections.h"
#include "study/result.h"

#define tell(result, ...) \
	json_array_append_new(tree_at(result, "explanation"), json_text(phrase(__VA_ARGS__)))

static const char *times(struct interval ratio)
{
	return phrase("%s%s", as_ratio(ratio.median), as_bounds(ratio));
}

static const char *against(const json_t *result, struct interval ratio)
{
	return phrase("%s takes %s the time of %s", text_at(result, "gap.slower"), times(ratio),
		      text_at(result, "gap.faster"));
}

static const json_t *row_of(const json_t *result, const char *side)
{
	return item_with(tree_at(result, "results"), "layout", text_at(result, side));
}

static const json_t *cause_of(const json_t *result, const char *name)
{
	return item_with(tree_at(result, "causes"), "name", name);
}

static const char *subject_of(const json_t *result, const char *name)
{
	return text_at(cause_of(result, name), "subject");
}

static bool found(const json_t *cause, const char *finding)
{
	return !strcmp(text_at(cause, "finding"), finding);
}

/* Adds the subjects with that finding to @shares, each with its largest, unless @but has them. */
static void collect(json_t *shares, const json_t *result, const char *finding, const json_t *but)
{
	json_auto_t *rising = items_sorted(tree_at(result, "causes"), "share");

	for (size_t i = json_array_size(rising); i--;) {
		const json_t *cause = json_array_get(rising, i);
		const char *subject = text_at(cause, "subject");

		if (found(cause, finding) && !json_object_get(shares, subject) &&
		    !json_object_get(but, subject))
			json_object_set(shares, subject, tree_at(cause, "share"));
	}
}

static double lines_per_visit(const json_t *result, const char *side)
{
	const json_t *row = row_of(result, side);

	return number_at(row, "model.l1_misses") / number_at(row, "visits");
}

static bool same_volume(const json_t *result)
{
	double slower = lines_per_visit(result, "gap.slower");
	double faster = lines_per_visit(result, "gap.faster");

	return slower < faster * WIN_RATIO && faster < slower * WIN_RATIO;
}

/* A test that does not tell has not ruled its cause out. */
static const char *no_answer(const json_t *result, const json_t *parts)
{
	json_auto_t *open = json_object();
	json_auto_t *subjects = NULL;

	collect(open, result, "unclear", parts);
	subjects = keys_of(open);
	if (json_array_size(subjects))
		return phrase("No cause was shown%s: the tests of %s do not tell either way.",
			      json_object_size(parts) ? " for the whole gap" : "",
			      as_list(subjects));
	return json_object_size(parts) ? "No cause accounts for the whole gap." :
					 "No cause that was tested accounts for the gap.";
}

static const char *whole_answer(const json_t *result, const json_t *shares, const json_t *parts)
{
	const json_t *both = cause_of(result, "line_traffic_scalar");
	json_auto_t *subjects = keys_of(shares);

	if (json_array_size(subjects) > 1)
		return phrase("The gap needs %s: it closes without any one of them.",
			      as_list(subjects));
	if (json_object_get(shares, subject_of(result, "line_traffic")) && same_volume(result))
		return "The cause lies in memory, though both fetch as many lines.";
	if (json_array_size(subjects))
		return phrase("The cause is %s.", as_list(subjects));
	if (gap_closes(interval_at(result, "gap.ratio"), interval_at(both, "ratio")))
		return "No single cause accounts for the gap; vector code and line traffic together do.";
	return no_answer(result, parts);
}

static const char *partial_answer(json_t *shares)
{
	json_auto_t *words = json_array();
	const char *subject;
	json_t *share;

	json_object_foreach(shares, subject, share)
		json_array_append_new(words, json_string(phrase("%s (%s)", subject,
								as_percent(number_of(share)))));
	if (!json_array_size(words))
		return "";
	return phrase(" Part of the gap goes with %s%s.", as_list(words),
		      json_array_size(words) > 1 ? "; the parts may overlap" : "");
}

static const char *answer(const json_t *result)
{
	json_auto_t *whole = json_object();
	json_auto_t *parts = json_object();

	collect(whole, result, "accounts", NULL);
	collect(parts, result, "part", whole);
	/* Line traffic takes in the other causes in memory, so one of those is the better answer. */
	if (json_object_size(whole) > 1 &&
	    !json_object_get(whole, subject_of(result, "vector_code")))
		json_object_del(whole, subject_of(result, "line_traffic"));
	return phrase("%s%s", whole_answer(result, whole, parts), partial_answer(parts));
}

static void tell_gap(json_t *result)
{
	struct interval ratio = interval_at(result, "gap.ratio");
	const char *job = phrase("for %s%s", subject_phrase(result),
				 described_phrase(tree_at(result, "results")));

	if (gap_kind(ratio) == GAP_CLEAR)
		tell(result, "%s is %s faster than %s%s %s. %s", text_at(result, "gap.faster"),
		     as_ratio(ratio.median), text_at(result, "gap.slower"), as_bounds(ratio), job,
		     answer(result));
	else if (gap_kind(ratio) == GAP_NONE)
		tell(result, "There is no gap to explain: %s, %s.", job, against(result, ratio));
	else
		tell(result, "The machine is too noisy to show a gap: %s, %s.", job,
		     against(result, ratio));
}

static const char *conclusion(const json_t *result, const json_t *cause)
{
	bool narrowed = number_at(cause, "control.high") < number_at(result, "gap.ratio.low");
	const char *subject = text_at(cause, "subject");

	if (found(cause, "accounts"))
		return phrase("%s accounts for it", subject);
	if (found(cause, "part"))
		return phrase("%s accounts for about %s of it", subject,
			      as_percent(number_at(cause, "share")));
	if (found(cause, "none"))
		return phrase("%s accounts for little or none of %s", subject,
			      narrowed ? "the gap that this control has left" : "it");
	if (found(cause, "widens"))
		return phrase("that widens it, so %s is not its cause", subject);
	if (found(cause, "masked"))
		return "the code is then the limit, and has a gap of its own";
	return "that does not tell either way";
}

static void tell_cause(json_t *result, const json_t *cause)
{
	struct interval ratio = interval_at(cause, "ratio");
	const char *control = text_at(cause, "control_test");

	if (*text_at(cause, "finding"))
		tell(result, "With %s the gap is %s, against %s %s: %s.", text_at(cause, "test"),
		     times(ratio), times(interval_at(cause, "control")),
		     *control ? control : "otherwise", conclusion(result, cause));
	else if (gap_kind(ratio) == GAP_CLEAR &&
		 gap_kind(interval_at(cause, "control")) != GAP_CLEAR)
		tell(result, "With %s a gap shows: %s.", text_at(cause, "test"),
		     against(result, ratio));
}

/* Records that fit in L1 lose all of memory's costs at once. This tells whether volume is one. */
static void tell_lines(json_t *result)
{
	double slower = lines_per_visit(result, "gap.slower");
	double faster = lines_per_visit(result, "gap.faster");

	if (!(slower + faster > 0))
		return;
	if (same_volume(result))
		tell(result,
		     "Both fetch %s lines a record into L1 (modelled): the volume of their traffic is the same.",
		     as_figure(slower));
	else
		tell(result, "%s fetches %s lines a record into L1, and %s %s (modelled).",
		     text_at(result, "gap.slower"), as_figure(slower),
		     text_at(result, "gap.faster"), as_figure(faster));
}

/* It may help both layouts, and so be worth having though the gap stays. */
static void tell_software_prefetch(json_t *result)
{
	const json_t *cause = cause_of(result, "software_prefetch");
	struct interval slower = interval_at(cause, "slower_change");
	struct interval faster = interval_at(cause, "faster_change");

	if (gap_kind(slower) == GAP_CLEAR || gap_kind(faster) == GAP_CLEAR)
		tell(result, "Software prefetch makes %s take %s its time, and %s %s.",
		     text_at(result, "gap.slower"), times(slower), text_at(result, "gap.faster"),
		     times(faster));
}

static void tell_streams(json_t *result)
{
	double most = fmax(number_at(result, "gap.slower_streams"),
			   number_at(result, "gap.faster_streams"));
	const json_t *row;

	for_each_item(row, tree_at(result, "streams")) {
		if (most > 1 && number_at(row, "streams") == most)
			tell(result, "A plain loop reads %s streams at %s the speed of one.",
			     as_count(most), times(interval_at(row, "speedup")));
	}
}

void sentences_add(json_t *result)
{
	const json_t *cause;

	json_object_set_new(result, "explanation", json_array());
	if (isnan(number_at(result, "gap.ratio.median"))) {
		tell(result, "There is no explanation: %s.", text_at(result, "unavailable.gap"));
	} else {
		tell_gap(result);
		tell_lines(result);
		for_each_item(cause, tree_at(result, "causes"))
			tell_cause(result, cause);
		tell_software_prefetch(result);
		tell_streams(result);
	}
	phrases_release();
}
