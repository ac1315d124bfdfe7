// SPDX-License-Identifier: GPL-2.0
/* Puts the figures of `explain` into words: first the answer, then what each test showed. */
#include "advise/causes.h"
#include "advise/explain.h"
#include "advise/gap.h"
#include "base/phrase.h"
#include "measure/sampling.h"
#include "study/wording.h"

#define add_sentence(result, ...)                                  \
	list_add(&(result)->pool, (result)->explanation.sentences, \
		 pool_printf(&(result)->pool, __VA_ARGS__))

#define add_remark(result, ...) \
	list_add(&(result)->pool, (result)->explanation.remarks, add_sentence(result, __VA_ARGS__))

struct tested_causes {
	LIST_OF(struct tested_cause);
};

static const char *against(const struct gap *gap, struct interval ratio)
{
	return phrase("%s takes %s the time of %s%s", gap->slower, phrase_ratio(ratio.median),
		      gap->faster, phrase_interval(ratio));
}

static const struct tested_cause *cause_named(const struct result *result, const char *name)
{
	return list_with(result->explanation.causes, name, name);
}

/* Whether one of @causes has the subject of the cause called @name. */
static bool has_subject(struct tested_causes causes, const struct result *result, const char *name)
{
	const struct tested_cause *cause = cause_named(result, name);

	return cause && list_with(causes, subject, cause->subject);
}

/* The test with the largest share for each subject that has @finding, except those in @but. */
static struct tested_causes collect(const struct result *result, enum cause_finding finding,
				    struct tested_causes but)
{
	struct tested_causes rising = { .any = list_sorted(result->explanation.causes, share).any };
	struct tested_causes found = {};

	for (size_t i = rising.nr; i--;) {
		const struct tested_cause *cause = rising.at[i];

		if (cause->finding == finding && !list_with(found, subject, cause->subject) &&
		    !list_with(but, subject, cause->subject))
			list_add(pool_scratch(), found, cause);
	}
	return found;
}

static const struct row *row_of(const struct result *result, const char *layout)
{
	const char *loop = result->explanation.gap.loop;

	return list_find(row, result->rows,
			 !g_strcmp0(row->layout, layout) &&
				 (result->loops.nr < 2 || !g_strcmp0(row->loop, loop)));
}

static double lines_per_visit(const struct result *result, const char *layout)
{
	const struct row *row = row_of(result, layout);

	return row ? row_per_record(row, row->model.figures[MODEL_L1_MISSES]) : NAN;
}

static bool same_volume(const struct result *result)
{
	double slower = lines_per_visit(result, result->explanation.gap.slower);
	double faster = lines_per_visit(result, result->explanation.gap.faster);

	return slower < faster * WIN_RATIO && faster < slower * WIN_RATIO;
}

/* A test that does not tell has not ruled its cause out. */
static const char *partial_answer(const struct result *result, struct tested_causes parts)
{
	struct tested_causes open = collect(result, CAUSE_UNCLEAR, parts);
	const char *untold = phrase("the tests of %s do not tell either way",
				    phrase_list(list_names(open, subject)));
	struct names words = {};

	for_each(cause, parts)
		names_add(&words, phrase("%s (%s)", cause->subject, phrase_percent(cause->share)));
	if (!parts.nr)
		return open.nr ? phrase("but no cause was shown: %s", untold) :
				 "but no cause that was tested accounts for the gap";
	return phrase("in part because of %s%s; %s", phrase_list(words),
		      parts.nr > 1 ? ", which may overlap" : "",
		      open.nr ? untold : "no cause accounts for the whole gap");
}

static const char *because_of(const struct tested_cause *tested)
{
	for (const struct cause *cause = causes_table; cause->name; cause++)
		if (!strcmp(cause->name, tested->name))
			return phrase("because %s", cause->because);
	return phrase("because of %s", tested->subject);
}

static const char *whole_answer(const struct result *result, struct tested_causes whole,
				struct tested_causes parts)
{
	const struct tested_cause *both = cause_named(result, "line_traffic_scalar");
	const struct gap *gap = &result->explanation.gap;
	bool lines = has_subject(whole, result, "line_traffic");

	if (whole.nr > 1)
		return phrase("because of %s: the gap closes without any one of them",
			      phrase_list(list_names(whole, subject)));
	if (lines && same_volume(result))
		return "for a cause that lies in memory, though both fetch as many lines";
	if (lines && lines_per_visit(result, gap->faster) > lines_per_visit(result, gap->slower))
		return "for a cause that lies in memory, though it fetches more lines";
	if (whole.nr)
		return because_of(whole.at[0]);
	if (both && gap_closes(gap->ratio, both->ratio))
		return "because of vector code and line traffic together";
	return partial_answer(result, parts);
}

static const char *answer(const struct result *result)
{
	struct tested_causes whole = collect(result, CAUSE_ACCOUNTS, (struct tested_causes){});
	struct tested_causes parts = collect(result, CAUSE_PART, whole);
	const struct tested_cause *lines = cause_named(result, "line_traffic");

	/* Line traffic takes in the other causes in memory, so one of those is the better answer. */
	if (lines && whole.nr > 1 && !has_subject(whole, result, "vector_code"))
		whole = list_select(cause, whole, strcmp(cause->subject, lines->subject));
	return whole_answer(result, whole, parts);
}

static void describe_gap(struct result *result, const struct gap *gap)
{
	const char *subject = result->loops.nr > 1 ?
				      phrase("%s %s", gap->loop, wording_extent(result)) :
				      wording_subject(result);
	const char *job = phrase("for %s%s", subject, wording_described(result));

	if (gap_kind(gap->ratio) == GAP_CLEAR)
		add_sentence(result, "%s is %s faster than %s%s %s, %s.", gap->faster,
			     phrase_ratio(gap->ratio.median), gap->slower,
			     phrase_interval(gap->ratio), job, answer(result));
	else if (gap_kind(gap->ratio) == GAP_NONE)
		add_sentence(result, "There is no gap to explain: %s, %s.", job,
			     against(gap, gap->ratio));
	else
		add_sentence(result, "The machine is too noisy to show a gap: %s, %s.", job,
			     against(gap, gap->ratio));
}

static const char *conclusion(const struct gap *gap, const struct tested_cause *cause)
{
	switch (cause->finding) {
	case CAUSE_ACCOUNTS:
		return phrase("%s accounts for it", cause->subject);
	case CAUSE_PART:
		return phrase("%s accounts for about %s of it", cause->subject,
			      phrase_percent(cause->share));
	case CAUSE_NONE:
		return phrase("%s accounts for little or none of %s", cause->subject,
			      cause->control.high < gap->ratio.low ?
				      "the gap that this control has left" :
				      "it");
	case CAUSE_WIDENS:
		return phrase("that widens it, so %s is not its cause", cause->subject);
	case CAUSE_MASKED:
		return "the code is then the limit, and has a gap of its own";
	default:
		return "that does not tell either way";
	}
}

static void describe_cause(struct result *result, const struct gap *gap,
			   const struct tested_cause *cause)
{
	if (cause->finding)
		add_sentence(result, "With %s the gap is %s, against %s %s: %s.", cause->test,
			     phrase_bounded_ratio(cause->ratio),
			     phrase_bounded_ratio(cause->control),
			     cause->control_test ?: "otherwise", conclusion(gap, cause));
	else if (gap_kind(cause->ratio) == GAP_CLEAR && gap_kind(cause->control) != GAP_CLEAR)
		add_remark(result, "With %s a gap shows: %s.", cause->test,
			   against(gap, cause->ratio));
}

/* Records that fit in L1 lose all of memory's costs at once. This tells whether volume is one. */
static void describe_lines(struct result *result, const struct gap *gap)
{
	double slower = lines_per_visit(result, gap->slower);
	double faster = lines_per_visit(result, gap->faster);

	if (!(slower + faster > 0))
		return;
	if (same_volume(result))
		add_remark(
			result,
			"Both fetch %s lines a record into L1 (modelled): the volume of their traffic is the same.",
			phrase_figure(slower));
	else
		add_remark(result, "%s fetches %s lines a record into L1, and %s %s (modelled).",
			   gap->slower, phrase_figure(slower), gap->faster, phrase_figure(faster));
}

/* It may help both layouts, and so be worth having though the gap stays. */
static void describe_software_prefetch(struct result *result, const struct gap *gap)
{
	const struct tested_cause *cause = cause_named(result, "software_prefetch");

	if (cause && (gap_kind(cause->slower_change) == GAP_CLEAR ||
		      gap_kind(cause->faster_change) == GAP_CLEAR))
		add_remark(result, "Software prefetch makes %s take %s its time, and %s %s.",
			   gap->slower, phrase_bounded_ratio(cause->slower_change), gap->faster,
			   phrase_bounded_ratio(cause->faster_change));
}

void explain_in_words(struct result *result)
{
	const struct gap *gap = &result->explanation.gap;
	u64 most = MAX(gap->slower_streams, gap->faster_streams);

	result->explanation.sentences = result->explanation.remarks = (struct names){};
	if (isnan(gap->ratio.median)) {
		add_sentence(result, "There is no explanation: %s.", result_reason(result, "gap"));
		return;
	}
	describe_gap(result, gap);
	describe_lines(result, gap);
	for_each(cause, result->explanation.causes)
		describe_cause(result, gap, cause);
	describe_software_prefetch(result, gap);
	for_each(speed, result->explanation.streams)
		if (most > 1 && speed->streams == most)
			add_sentence(result,
				     "A plain loop reads %s streams at %s the speed of one.",
				     phrase_count(most), phrase_bounded_ratio(speed->speedup));
}
