// SPDX-License-Identifier: GPL-2.0
#include "study/result.h"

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

/* Layouts that are not one struct have no such figure. */
const char *result_best_order(const struct result *result)
{
	const char *best = "aos";

	for_each(layout, result->layouts)
		if (!layout->ineligible &&
		    weighted_lines(result, layout->name) < weighted_lines(result, best))
			best = layout->name;
	return best;
}
