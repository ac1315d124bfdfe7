// SPDX-License-Identifier: GPL-2.0
/* What the hardware counted, beside what the model predicted. */
#include "report/sections.h"

#define MAX_COUNTERS 64

/* An event's name may hold dots, so @key is not a path. */
static struct cell cell_counter(struct page *page, const json_t *row, const char *key)
{
	double count = number_of(json_object_get(tree_at(row, "counters"), key));

	return per_record(row, count);
}

static const struct column beside_model[] = {
	{ "layout", COLUMN_TEXT, cell_layout, "layout" },
	{ "L1 fills", COLUMN_NUMBER, cell_counter, "l1_fills" },
	{ "model", COLUMN_NUMBER, cell_modelled, "model.l1_misses" },
	{ "L2 fills", COLUMN_NUMBER, cell_counter, "l2_fills" },
	{ "model", COLUMN_NUMBER, cell_modelled, "model.l2_misses" },
	{ "TLB walks", COLUMN_NUMBER, cell_counter, "tlb_walks" },
	{ "model", COLUMN_NUMBER, cell_modelled, "model.tlb_walks" },
	{ "prefetched", COLUMN_NUMBER, cell_percent, "prefetch_share" },
	{},
};

static bool is_modelled(const char *key)
{
	for (const struct column *column = beside_model; column->heading; column++) {
		if (!strcmp(column->path, key))
			return true;
	}
	return false;
}

/* The names of the counters that have a figure in any of @rows, as keys. */
static json_t *counted_in(const json_t *rows)
{
	json_t *counted = json_object();
	const json_t *row, *count;
	const char *key;

	for_each_item(row, rows) {
		json_object_foreach(tree_at(row, "counters"), key, count) {
			if (json_is_number(count) && json_object_size(counted) < MAX_COUNTERS)
				json_object_set(counted, key, json_true());
		}
	}
	return counted;
}

static void say_loop_counts(struct page *page, const json_t *rows)
{
	struct column others[MAX_COUNTERS + 2] = { beside_model[0] };
	json_auto_t *sorted = items_sorted(rows, "ns_per_record.median");
	json_auto_t *counted = counted_in(rows);
	const json_t *value;
	const char *key;
	size_t nr = 0;

	json_object_foreach(counted, key, value) {
		if (!is_modelled(key))
			others[++nr] = (struct column){ key, COLUMN_NUMBER, cell_counter, key };
	}
	if (json_object_size(counted))
		say(page, ROLE_HEADING, "Counted, for each record: %s",
		    loop_heading(json_array_get(rows, 0)));
	if (nr < json_object_size(counted))
		say_table(page, beside_model, sorted, NULL);
	if (nr)
		say_table(page, others, sorted, NULL);
}

static void say_tracking(struct page *page, const json_t *track)
{
	const char *counter = text_at(track, "counter");
	double r = number_of(json_object_get(tree_at(track, "correlations"), counter));

	if (*counter)
		say(page, ROLE_DETAIL, "Across layouts, the time of %s follows %s (r = %s).",
		    text_at(track, "loop"), counter, as_figure(r));
	else
		say(page, ROLE_DETAIL, "Across layouts, no one count follows the time of %s.",
		    text_at(track, "loop"));
}

void say_counted(struct page *page)
{
	const json_t *result = page->result, *item;
	json_auto_t *loops = items_by(tree_at(result, "results"), "loop");
	const char *key;

	json_object_foreach(loops, key, item)
		say_loop_counts(page, item);
	for_each_item(item, tree_at(result, "tracks_time"))
		say_tracking(page, item);
	if (any_has(tree_at(result, "results"), "prefetch_share"))
		say(page, ROLE_DETAIL, "Prefetched is the share of %s that the prefetcher brought.",
		    text_at(result, "counting.prefetch_level"));
	json_object_foreach(tree_at(result, "counting.figures"), key, item) {
		if (flag_at(item, "omits_prefetches"))
			say(page, ROLE_DETAIL, "%s leaves out prefetched lines.", key);
		if (*text_at(item, "caveat"))
			say(page, ROLE_DETAIL, "%s", with_reason(key, text_at(item, "caveat")));
	}
}
