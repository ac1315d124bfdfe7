// SPDX-License-Identifier: GPL-2.0
/* What the model predicts. */
#include "core/bounds.h"
#include "report/sections.h"

/* A layout must have this much fewer misses to be named beside the one with the fewest lines. */
#define NOTABLE_RATIO 1.1
#define ESTIMATE_LEGEND \
	"~ is extrapolated from a part of the pass, or an upper bound where a note says so."

/* One figure of the model for a layout, weighted and summed over the loops. */
struct total {
	const char *layout;
	double value;
};

struct totals {
	LIST_OF(struct total);
};

struct cell cell_used(const struct row *row)
{
	double useful = row->model.figures[MODEL_USEFUL_BYTES];
	double fetched = row->model.figures[MODEL_LINES] * LL_LINE_BYTES;

	return (struct cell){ COLUMN_NUMBER, phrase_percent(useful / fetched),
			      phrase("%s of %s bytes", phrase_count(useful),
				     phrase_count(fetched)) };
}

struct cell cell_fits(const struct row *row)
{
	enum memory_level level = row->model.fits_in;

	return (struct cell){
		COLUMN_TEXT, level == LEVEL_MEMORY ? "DRAM" : result_level_names[level],
		phrase("a pass touches %s", phrase_bytes(row->model.figures[MODEL_TOUCHED_BYTES]))
	};
}

struct cell cell_per_record(const struct row *row, double per_pass)
{
	return (struct cell){ COLUMN_NUMBER, phrase_figure(row_per_record(row, per_pass)),
			      phrase("%s in a pass", phrase_count(per_pass)) };
}

/* Misses are given for each record, and the other figures for a pass. */
struct cell cell_modelled(const struct row *row, enum modelled figure)
{
	double value = row->model.figures[figure];
	struct cell cell = figure >= MODEL_L1_MISSES ? cell_per_record(row, value) :
						       cell_count(value);

	if (*cell.text && row_is_estimate(row, figure))
		cell.text = phrase("~%s", cell.text);
	return cell;
}

/* For each eligible layout that has no more false sharing than aos, from the lowest up. */
static struct totals totals_of(const struct result *result, enum modelled figure)
{
	struct totals totals = {};

	for_each_group(rows, result->rows, layout) {
		const char *name = rows->at[0]->layout;
		const struct result_layout *layout = list_with(result->layouts, name, name);
		double sum = 0;

		for_each(row, *rows)
			sum += row->model.figures[figure] * result_weight(result, row->loop);
		if (!isnan(sum) && !(layout && layout->ineligible) &&
		    !result_shares_less(result, "aos", name))
			list_add_new(pool_scratch(), totals, name, sum);
	}
	return list_sorted(totals, value);
}

static double total_for(struct totals totals, const char *layout)
{
	const struct total *total = list_with(totals, layout, layout);

	return total ? total->value : NAN;
}

/* In a random order, layouts that touch the same lines can fetch them very differently often. */
static void say_fewest_misses(struct page *page, const char *leader)
{
	struct totals totals = totals_of(page->result, MODEL_L1_MISSES);
	const struct total *best = list_first(totals);

	if (best && best->value * NOTABLE_RATIO < total_for(totals, leader))
		page_say(page, ROLE_DETAIL, "But %s has the fewest L1 misses: %s against %s in %s.",
			 page_layout(page, best->layout), phrase_count(best->value),
			 phrase_count(total_for(totals, leader)), page_layout(page, leader));
}

/* For objects that are allocated singly, the headline has all that is not about arrays. */
static bool is_about_objects(const struct result *result)
{
	return !result->withheld && list_find(row, result->rows, row->model.object_lines);
}

static bool is_one_struct(const char *layout)
{
	return g_str_has_prefix(layout, "struct:");
}

/* On a tie, one struct is the least change. */
static const char *least_shared(const struct result *result)
{
	const char *best = "aos";

	for_each(total, totals_of(result, MODEL_LINES))
		if (result_shares_less(result, total->layout, best) ||
		    (is_one_struct(total->layout) && !is_one_struct(best) &&
		     !result_shares_less(result, best, total->layout)))
			best = total->layout;
	return best;
}

/* Says nothing unless some layout has less false sharing than aos. */
static bool say_fewest_shared(struct page *page)
{
	const struct result *result = page->result;
	const char *best = is_about_objects(result) ? result_best_order(result) :
						      least_shared(result);

	if (!result_shares_less(result, best, "aos"))
		return false;
	page_say(page, ROLE_VERDICT, "%s has the least false sharing for %s.",
		 page_layout(page, best), wording_subject(result));
	section_plain_layouts(page, names_of(best));
	page_layout_option(page, best);
	return true;
}

static void say_fewest_lines(struct page *page)
{
	const struct result *result = page->result;
	struct totals totals = totals_of(result, MODEL_LINES);
	const struct total *best = list_first(totals);
	double baseline = total_for(totals, "aos");
	const char *proviso = section_sharing_proviso(result);

	if (best && best->value < baseline) {
		page_say(page, ROLE_VERDICT,
			 "%s touches the fewest lines%s for %s: %s against %s in aos.",
			 page_layout(page, best->layout), proviso, wording_subject(result),
			 phrase_count(best->value), phrase_count(baseline));
		section_plain_layouts(page, names_of(best->layout));
		page_layout_option(page, best->layout);
		say_fewest_misses(page, best->layout);
	} else {
		page_say(page, ROLE_VERDICT, "aos touches %s for %s%s.",
			 phrase_plural(baseline, "line"), wording_subject(result),
			 totals.nr > 1 ? phrase(", and no other %s fewer%s", section_rivals(result),
						proviso) :
					 "");
		section_plain_layouts(page, (struct names){});
		say_fewest_misses(page, "aos");
	}
}

void section_prediction(struct page *page)
{
	const struct result *result = page->result;

	if (result->withheld) {
		page_say_why(page, ROLE_VERDICT, result->withheld, "No prediction for %s",
			     wording_subject(result));
		page_say(page, ROLE_DETAIL, "The figures below hold for those values only.");
		return;
	}
	/* A shared line costs far more than one that is merely fetched. */
	if (!say_fewest_shared(page) && !section_object_lines(page))
		say_fewest_lines(page);
	section_ineligible(page);
	page_say(page, ROLE_DETAIL, "This is a model: nothing was timed. layoutlab run measures.");
}

static void say_loop_traffic(struct page *page, struct rows rows)
{
	page_say(page, ROLE_HEADING, "Modelled: %s", times_row_heading(rows.at[0]));
	for_each(row, list_sorted(rows, model.figures[MODEL_LINES])) {
		table_layout_row(page, row->layout);
		table_add(page, "lines", cell_modelled(row, MODEL_LINES));
		table_add(page, "used", cell_used(row));
		table_add(page, "pages", cell_modelled(row, MODEL_PAGES));
		table_add(page, "straddles", cell_modelled(row, MODEL_STRADDLES));
		table_add(page, "shared", cell_shared(row));
		table_add(page, "fits", cell_fits(row));
		table_add(page, "L1", cell_modelled(row, MODEL_L1_MISSES));
		table_add(page, "L2", cell_modelled(row, MODEL_L2_MISSES));
		table_add(page, "TLB", cell_modelled(row, MODEL_TLB_WALKS));
	}
	table_end(page);
}

static void say_model(struct page *page)
{
	const struct modelled_machine *model = &page->result->model;

	if (model->stated)
		page_say(page, ROLE_DETAIL, "The model's caches and TLBs are as stated: %s.",
			 wording_caches(model->caches));
	for_each(cache, model->caches)
		if (cache->line > LL_LINE_BYTES)
			page_say(
				page, ROLE_DETAIL,
				"The lines counted are of %d bytes, but L%u misses are of %u bytes.",
				LL_LINE_BYTES, cache->level, cache->line);
}

void section_traffic(struct page *page)
{
	struct rows modelled = list_select(row, page->result->rows, row_is_modelled(row));

	if (!modelled.nr)
		return;
	for_each_group(rows, modelled, loop)
		say_loop_traffic(page, *rows);
	page_say(
		page, ROLE_TEXT,
		"Lines, pages and straddles are those of a pass. L1, L2 and TLB are misses for each record, in a repeated pass.%s",
		list_find(row, modelled, row->model.estimated) ? " " ESTIMATE_LEGEND : "");
	if (list_find(row, modelled, row->threads > 1))
		page_say(
			page, ROLE_DETAIL,
			"Shared lines are those of a pass too. The misses are those of one thread that runs alone.");
	say_model(page);
}

static struct cell cell_lines(const struct row *row)
{
	return cell_modelled(row, MODEL_LINES);
}

static double lines_of(const struct row *row)
{
	return row->model.figures[MODEL_LINES];
}

void section_traffic_summary(struct page *page)
{
	static const struct summary summary = { "Modelled: the cache lines that a pass touches",
						cell_lines, lines_of, cell_lines, "aos" };
	struct rows modelled = list_select(row, page->result->rows, row_is_modelled(row));
	const struct total *fewest = list_first(totals_of(page->result, MODEL_LINES));

	if (is_about_objects(page->result))
		return;
	if (summary_is_of_one_loop(modelled)) {
		section_traffic(page);
		return;
	}
	summary_draw(page, modelled, &summary, fewest ? fewest->layout : NULL);
	if (list_find(row, modelled, row_is_estimate(row, MODEL_LINES)))
		page_say(page, ROLE_DETAIL, "%s", ESTIMATE_LEGEND);
	say_model(page);
}

void section_traffic_details(struct page *page)
{
	if (is_about_objects(page->result) || !summary_is_of_one_loop(page->result->rows))
		section_traffic(page);
}
