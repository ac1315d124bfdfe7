// SPDX-License-Identifier: GPL-2.0
#include "study/result.h"

/* Threads that divide a long scan meet on a line or two. Sharing counts from one line in so many. */
#define NOTABLE_SHARING 100

const char *const result_kinds[] = { "show", "model",	"run",	   "explain", "sweep",
				     "ops",  "compare", "profile", "tune",    NULL };
const char *const result_modelled_names[] = {
	"useful_bytes",
	"touched_bytes",
	"lines",
	"pages",
	"page_size",
	"straddles",
	"index_lines",
	"shared_lines",
	"falsely_shared_lines",
	"truly_shared_lines",
	"l1_misses",
	"l2_misses",
	"l3_misses",
	"tlb_walks",
	NULL,
};
const char *const result_level_names[] = { "", "L1", "L2", "L3", "memory", NULL };
const char *const result_change_findings[] = { "same", "better", "unclear", "worse", NULL };

const struct modelled_count result_modelled_counts[] = {
	{ "l1_fills", "L1 fills", MODEL_L1_MISSES },
	{ "l2_fills", "L2 fills", MODEL_L2_MISSES },
	{ "tlb_walks", "TLB walks", MODEL_TLB_WALKS },
	{},
};

double figures_get(struct figures figures, const char *name)
{
	const struct named_figure *figure = list_with(figures, name, name);

	return figure ? figure->value : NAN;
}

struct row *result_add_row(struct result *result, const char *loop, const char *layout,
			   const char *order, u64 count)
{
	struct row *row = list_add_new(&result->pool, result->rows, loop, layout, order, count);

	row->threads = 1;
	row->ns_per_record = row->speedup = row->fresh_ns_per_record = NO_INTERVAL;
	row->yardstick = (struct yardstick_times){ NAN, NAN };
	row->prefetch_share = row->bytes_moved = row->streams = row->index = NAN;
	for (enum modelled figure = 0; figure < NR_MODELLED; figure++)
		row->model.figures[figure] = NAN;
	return row;
}

struct row *result_row(const struct result *result, const char *loop, const char *layout, u64 count)
{
	for (size_t i = result->rows.nr; i--;) {
		struct row *row = result->rows.at[i];

		if (row->count == count && !strcmp(row->loop, loop) && !strcmp(row->layout, layout))
			return row;
	}
	return NULL;
}

void result_note_as(struct result *result, enum note_kind kind, const char *loop,
		    const char *format, ...)
{
	g_autofree char *text = format_arguments(format);
	struct pool *pool = &result->pool;
	const char *kept;

	if (names_have(result->notes, text))
		return;
	kept = list_add(pool, result->notes, pool_keep(pool, g_steal_pointer(&text)));
	if (kind)
		list_add_new(pool, result->note_kinds, kept, kind,
			     loop ? pool_keep(pool, g_strdup(loop)) : NULL);
}

void result_unavailable(struct result *result, const char *name, const char *format, ...)
{
	struct reason *reason = list_with(result->unavailable, name, name) ?:
					list_add_new(&result->pool, result->unavailable, name);

	reason->text = pool_keep(&result->pool, format_arguments(format));
}

void result_no_verdict(struct result *result, const char *reason)
{
	result->verdict = (struct verdict){};
	result_unavailable(result, "verdict", "%s", reason);
}

void result_set_verdict(struct result *result, const struct verdict *verdict)
{
	typeof(result->unavailable) others = {};

	for_each(reason, result->unavailable)
		if (strcmp(reason->name, "verdict"))
			list_add(&result->pool, others, reason);
	result->unavailable = others;
	result->verdict = *verdict;
}

const char *result_reason(const struct result *result, const char *name)
{
	const struct reason *reason = list_with(result->unavailable, name, name);

	return reason && reason->text ? reason->text : "";
}

double result_weight(const struct result *result, const char *name)
{
	const struct result_loop *loop = list_with(result->loops, name, name);

	return loop && !isnan(loop->weight) ? loop->weight : 1;
}

double result_object_lines(const struct result *result, const char *loop, const char *layout)
{
	const struct row *row = list_find(
		each, result->rows, !strcmp(each->loop, loop) && !strcmp(each->layout, layout));

	return row && row->model.object_lines ? (double)row->model.object_lines : NAN;
}

static double weighted_lines(const struct result *result, const char *layout)
{
	double sum = 0;

	for_each(loop, result->loops)
		sum += loop->weight * result_object_lines(result, loop->name, layout);
	return sum;
}

struct shared_lines {
	bool notable;
	double false_lines;
	/* These count too, since a line is called truly shared whatever else lies on it. */
	size_t false_fields;
};

static struct shared_lines sharing_of(const struct result *result, const char *layout)
{
	struct shared_lines sharing = {};

	for_each(row, result->rows) {
		const double *figures = row->model.figures;
		const struct row *aos;

		if (!(figures[MODEL_SHARED_LINES] > 0) || strcmp(row->layout, layout) != 0)
			continue;
		aos = list_find(each, result->rows,
				!strcmp(each->loop, row->loop) && !strcmp(each->layout, "aos"));
		if (figures[MODEL_SHARED_LINES] * NOTABLE_SHARING <
		    (aos ?: row)->model.figures[MODEL_LINES])
			continue;
		sharing.notable = true;
		sharing.false_lines += figures[MODEL_FALSELY_SHARED_LINES] *
				       result_weight(result, row->loop);
		sharing.false_fields += row->model.falsely_shared.nr;
	}
	return sharing;
}

bool result_shares_lines(const struct result *result, const char *layout)
{
	return sharing_of(result, layout).notable;
}

bool result_shares_less(const struct result *result, const char *layout, const char *other)
{
	struct shared_lines a = sharing_of(result, layout), b = sharing_of(result, other);

	return a.false_lines < b.false_lines ||
	       (a.false_lines == b.false_lines && a.false_fields < b.false_fields);
}

static bool is_better_order(const struct result *result, const char *layout, const char *best)
{
	double lines = weighted_lines(result, layout);

	/* Layouts that are not one struct have no such figure. */
	if (isnan(lines) || result_shares_less(result, best, layout))
		return false;
	if (result_shares_less(result, layout, best))
		return true;
	/* It may touch fewer lines only because it joins what different threads write. */
	if (result_shares_lines(result, layout) && !result_shares_less(result, layout, "aos"))
		return false;
	return lines < weighted_lines(result, best);
}

const char *result_best_order(const struct result *result)
{
	const char *best = "aos";

	for_each(layout, result->layouts)
		if (!layout->ineligible && is_better_order(result, layout->name, best))
			best = layout->name;
	return best;
}
