// SPDX-License-Identifier: GPL-2.0
/* After how many passes of a loop converting an array of structs has paid for itself. */
#include <math.h>

#include "emit/header.h"
#include "measure/contest.h"
#include "measure/measure.h"
#include "measure/operations.h"
#include "report/tree.h"
#include "study/result.h"

/* A count of passes whose bounds are further apart than this factor says nothing. */
#define WIDEST_BOUNDS 3

/* What a pass saves against aos, in ns for each record that it visits; or why that is not known. */
struct gain {
	struct interval ns;
	double visits;
	const char *reason;
};

static struct gain gain_of(const struct experiment *experiment, const struct loop *loop,
			   const struct ll_layout *layout, u64 count, json_t *passes)
{
	const json_t *aos = result_row(passes, loop, experiment->layouts[0], count);
	const json_t *row = result_row(passes, loop, layout, count);
	/* The ratio is paired by round, so it is far steadier than a difference of two times. */
	struct interval speedup = interval_at(row, "speedup");
	double ns = number_at(aos, "ns_per_record.median");

	if (flag_at(passes, "machine.emulated"))
		return (struct gain){ .reason = "times under an emulator mean nothing" };
	if (measure_removal(passes))
		return (struct gain){ .reason = measure_removal(passes) };
	if (tree_at(passes, "withheld"))
		return (struct gain){ .reason = text_at(passes, "withheld") };
	if (tree_at(passes, "distorted"))
		return (struct gain){ .reason = text_at(passes, "distorted") };
	if (speedup.high < WIN_RATIO)
		return (struct gain){ .reason = "never: the loop is no faster in this layout" };
	if (!(speedup.median >= WIN_RATIO && speedup.low > 1))
		return (struct gain){ .reason = "any gain is within the noise; allow more --time" };
	return (struct gain){
		{ ns - ns / speedup.median, ns - ns / speedup.low, ns - ns / speedup.high },
		number_at(row, "visits"),
	};
}

static bool projection_serves(const struct ll_record *record, const struct ll_layout *layout,
			      const struct loop *loop)
{
	g_autofree bool *hot = projected_groups(record, layout);

	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->core.access[f] && !hot[layout->places[f].group])
			return false;
	return true;
}

/* A way to get from the array to the layout, and its keys in an entry. */
struct route {
	const char *operation;
	const char *passes, *bounds, *reason;
};

static const struct route converting = { "from_aos", "passes", "bounds", "reason" };
static const struct route projecting = { "project", "project_passes", "project_bounds",
					 "project_reason" };

static void set_passes(json_t *entry, const struct route *route, struct gain gain, json_t *result,
		       const struct ll_layout *layout, u64 count)
{
	const struct loop operation = { .core.name = route->operation, .order_name = "sequential" };
	struct interval cost = interval_at(result_row(result, &operation, layout, count),
					   "fresh_ns_per_record");
	struct interval passes = interval_divide(cost, gain.ns);
	double scale = (double)count / gain.visits;

	if (!gain.reason && !(passes.high <= WIDEST_BOUNDS * passes.low))
		gain.reason = "it pays, but the noise hides when; allow more --time";
	json_object_update_new(
		entry, gain.reason ?
			       json_pack("{sn sn ss}", route->passes, route->bounds, route->reason,
					 gain.reason) :
			       json_pack("{sI s[II] sn}", route->passes,
					 (json_int_t)ceil(passes.median * scale), route->bounds,
					 (json_int_t)ceil(passes.low * scale),
					 (json_int_t)ceil(passes.high * scale), route->reason));
}

static json_t *entry_json(const struct experiment *experiment, const struct loop *loop,
			  const struct ll_layout *layout, u64 count, json_t *passes, json_t *result)
{
	struct gain gain = gain_of(experiment, loop, layout, count, passes);
	json_t *entry = json_pack("{so so sb so}", "loop", json_text(loop->core.name), "layout",
				  json_text(layout->name), "described", loop->core.described,
				  "gain_ns_per_record",
				  gain.reason ? json_null() : json_real(gain.ns.median));

	set_passes(entry, &converting, gain, result, layout, count);
	if (!projection_serves(&experiment->record, layout, loop))
		gain.reason = "never: the loop needs fields that a projection leaves out";
	set_passes(entry, &projecting, gain, result, layout, count);
	return entry;
}

void break_even_fill(const struct experiment *experiment, u64 count, json_t *passes, json_t *result)
{
	json_t *entries = json_array();

	for (u32 i = 0; i < experiment->nr_loops; i++)
		for (u32 l = 1; l < experiment->nr_layouts; l++)
			json_array_append_new(entries, entry_json(experiment, &experiment->loops[i],
								  experiment->layouts[l], count,
								  passes, result));
	json_object_set_new(result, "break_even", entries);
}
