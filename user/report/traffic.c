// SPDX-License-Identifier: GPL-2.0
/* What the model predicts. */
#include "core/bounds.h"
#include "report/sections.h"

struct cell cell_used(struct page *page, const json_t *row, const char *path)
{
	double useful = number_at(row, "model.useful_bytes");
	double fetched = number_at(row, "model.lines") * LL_LINE_BYTES;

	return (struct cell){ .text = as_percent(useful / fetched),
			      .exact = phrase("%s of %s bytes", as_count(useful),
					      as_count(fetched)) };
}

static struct cell marked_if_estimated(struct cell cell, const json_t *row, const char *path)
{
	if (*cell.text && has_text(tree_at(row, "model.estimated"), path + strlen("model.")))
		cell.text = phrase("~%s", cell.text);
	return cell;
}

static struct cell cell_modelled_count(struct page *page, const json_t *row, const char *path)
{
	return marked_if_estimated(cell_count(page, row, path), row, path);
}

struct cell cell_modelled(struct page *page, const json_t *row, const char *path)
{
	return marked_if_estimated(cell_per_record(page, row, path), row, path);
}

/* For each eligible layout, { "layout", "total" }: the figure at @path, weighted and summed over loops. */
static json_t *totals_new(const json_t *result, const char *path)
{
	json_auto_t *layouts = items_by(tree_at(result, "results"), "layout");
	json_auto_t *loops = items_by(tree_at(result, "loops"), "name");
	json_auto_t *totals = json_array();
	const json_t *rows, *row;
	const char *name;

	json_object_foreach(layouts, name, rows) {
		double total = 0;

		if (tree_at(item_with(tree_at(result, "layouts"), "name", name), "ineligible"))
			continue;
		for_each_item(row, rows) {
			const json_t *loop = json_object_get(loops, text_at(row, "loop"));
			double weight = number_at(json_array_get(loop, 0), "weight");

			total += number_at(row, path) * (isnan(weight) ? 1 : weight);
		}
		json_array_append_new(totals, json_pack("{sssf}", "layout", name, "total", total));
	}
	return items_sorted(totals, "total");
}

static double total_of(const json_t *totals, const char *layout)
{
	return number_at(item_with(totals, "layout", layout), "total");
}

/* In a random order, layouts that touch the same lines can fetch them very differently often. */
static void say_fewest_misses(struct page *page, const char *leader)
{
	json_auto_t *totals = totals_new(page->result, "model.l1_misses");
	const json_t *best = json_array_get(totals, 0);
	double least = number_at(best, "total");

	if (least * 1.1 < total_of(totals, leader))
		say(page, ROLE_DETAIL, "But %s has the fewest L1 misses: %s against %s in %s.",
		    layout_label(page, text_at(best, "layout")), as_count(least),
		    as_count(total_of(totals, leader)), layout_label(page, leader));
}

void say_prediction(struct page *page)
{
	json_auto_t *totals = totals_new(page->result, "model.lines");
	const json_t *best = json_array_get(totals, 0);
	double least = number_at(best, "total"), baseline = total_of(totals, "aos");
	const char *name = least < baseline ? text_at(best, "layout") : "aos";

	if (tree_at(page->result, "withheld")) {
		say(page, ROLE_VERDICT, "%s",
		    with_reason(phrase("No prediction for %s", subject_phrase(page->result)),
				text_at(page->result, "withheld")));
		say(page, ROLE_DETAIL, "The figures below hold for those values only.");
		return;
	}
	if (least < baseline) {
		say(page, ROLE_VERDICT, "%s touches the fewest lines for %s: %s against %s in aos.",
		    layout_label(page, name), subject_phrase(page->result), as_count(least),
		    as_count(baseline));
		say_layout_option(page, name);
	} else {
		say(page, ROLE_VERDICT, "aos touches %s for %s%s.", as_plural(baseline, "line"),
		    subject_phrase(page->result),
		    json_array_size(totals) > 1 ?
			    phrase(", and no other %s fewer", rivals_noun(page->result)) :
			    "");
	}
	say_fewest_misses(page, name);
	say_ineligible(page);
	say(page, ROLE_DETAIL, "This is a model: nothing was timed. layoutlab run measures.");
}

static void say_line_sizes(struct page *page)
{
	const json_t *cache;

	for_each_item(cache, tree_at(page->result, "model.caches")) {
		if (size_at(cache, "line") > LL_LINE_BYTES)
			say(page, ROLE_DETAIL,
			    "The lines counted are of %d bytes, but L%llu misses are of %llu bytes.",
			    LL_LINE_BYTES, size_at(cache, "level"), size_at(cache, "line"));
	}
}

void say_traffic(struct page *page)
{
	static const struct column columns[] = {
		{ "layout", COLUMN_TEXT, cell_layout, "layout" },
		{ "lines", COLUMN_NUMBER, cell_modelled_count, "model.lines" },
		{ "used", COLUMN_NUMBER, cell_used },
		{ "pages", COLUMN_NUMBER, cell_modelled_count, "model.pages" },
		{ "straddles", COLUMN_NUMBER, cell_modelled_count, "model.straddles" },
		{ "fits", COLUMN_TEXT, cell_fits },
		{ "L1", COLUMN_NUMBER, cell_modelled, "model.l1_misses" },
		{ "L2", COLUMN_NUMBER, cell_modelled, "model.l2_misses" },
		{ "TLB", COLUMN_NUMBER, cell_modelled, "model.tlb_walks" },
		{},
	};
	json_auto_t *modelled = items_with(tree_at(page->result, "results"), "model");
	json_auto_t *loops = items_by(modelled, "loop");
	const json_t *rows;
	const char *loop;

	json_object_foreach(loops, loop, rows) {
		json_auto_t *sorted = items_sorted(rows, "model.lines");

		say(page, ROLE_HEADING, "Modelled: %s", loop_heading(json_array_get(rows, 0)));
		say_table(page, columns, sorted, NULL);
	}
	if (!json_array_size(modelled))
		return;
	say(page, ROLE_TEXT,
	    "Lines, pages and straddles are those of a pass. L1, L2 and TLB are misses for each record, in a repeated pass.%s",
	    any_has(modelled, "model.estimated.0") ? " ~ is extrapolated from a part of the pass." :
						     "");
	if (flag_at(page->result, "model.stated"))
		say(page, ROLE_DETAIL, "The model's caches and TLBs are as stated: %s.",
		    caches_phrase(tree_at(page->result, "model.caches")));
	say_line_sizes(page);
}
