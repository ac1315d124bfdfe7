// SPDX-License-Identifier: GPL-2.0
/*
 * The passes that pay for a conversion are its time into fresh memory, divided by what one pass
 * saves against aos.
 */
#include <math.h>

#include "advise/break_even.h"
#include "emit/header.h"
#include "measure/sampling.h"
#include "study/result.h"

/* A count of passes whose bounds are further apart than this factor says nothing. */
#define WIDEST_BOUNDS 3

/* What a pass saves against aos, in ns for each record that it visits; or why that is not known. */
struct gain {
	struct interval ns;
	double visits;
	const char *reason;
	bool never;
};

static struct gain gain_of(const struct result *passes, bool emulated, const char *loop,
			   const char *layout, u64 count)
{
	const struct row *row = result_row(passes, loop, layout, count);
	double ns = result_row(passes, loop, "aos", count)->ns_per_record.median;
	/* The ratio is paired by round, so it is far steadier than a difference of two times. */
	struct interval speedup = row->speedup;

	if (emulated)
		return (struct gain){ .reason = "times under an emulator mean nothing" };
	if (passes->loop_removed || passes->withheld || passes->distorted)
		return (struct gain){ .reason = result_reason(passes, "verdict") };
	if (speedup.high < WIN_RATIO)
		return (struct gain){ .reason = "never: the loop is no faster in this layout",
				      .never = true };
	if (!(speedup.median >= WIN_RATIO && speedup.low > 1))
		return (struct gain){ .reason = "any gain is within the noise; allow more --time" };
	return (struct gain){
		{ ns - ns / speedup.median, ns - ns / speedup.low, ns - ns / speedup.high },
		(double)row->visits,
	};
}

static bool projection_serves(const struct ll_record *record, const struct ll_layout *layout,
			      const struct loop *loop)
{
	const bool *hot = header_projected_groups(record, layout);

	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->core.access[f] && !hot[layout->places[f].group])
			return false;
	return true;
}

/* When the operation of @row, which makes the layout from an array of structs, has paid. */
static struct payback payback_of(struct result *result, const struct row *row, struct gain gain)
{
	struct interval passes = interval_divide(row->fresh_ns_per_record, gain.ns);
	double scale = (double)row->count / gain.visits;

	if (!gain.reason && !(passes.high <= WIDEST_BOUNDS * passes.low))
		gain.reason = "it pays, but the noise hides when; allow more --time";
	if (gain.reason)
		return (struct payback){
			NAN, { NAN, NAN }, pool_printf(&result->pool, "%s", gain.reason), gain.never
		};
	return (struct payback){ ceil(passes.median * scale),
				 { ceil(passes.low * scale), ceil(passes.high * scale) } };
}

static void add_entry(struct experiment *experiment, const struct loop *loop,
		      const struct ll_layout *layout, u64 count, const struct result *passes)
{
	struct result *result = &experiment->result;
	struct gain gain = gain_of(passes, result->machine.emulated, loop->core.name, layout->name,
				   count);
	struct break_even *entry = list_add_new(&result->pool, result->break_even, loop->core.name,
						layout->name, loop->core.described,
						gain.reason ? NAN : gain.ns.median);

	entry->converting = payback_of(result, result_row(result, "from_aos", layout->name, count),
				       gain);
	if (!projection_serves(&experiment->record, layout, loop))
		gain = (struct gain){
			.reason = "never: the loop needs fields that a projection leaves out",
			.never = true
		};
	entry->projecting = payback_of(result, result_row(result, "project", layout->name, count),
				       gain);
}

void break_even_fill(struct experiment *experiment, u64 count, const struct result *passes)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		for (u32 l = 1; l < experiment->nr_layouts; l++)
			add_entry(experiment, &experiment->loops[i], experiment->layouts[l], count,
				  passes);
}
