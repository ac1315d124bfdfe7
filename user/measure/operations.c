// SPDX-License-Identifier: GPL-2.0
/* Times each operation of the emitted containers, once for each set of equal layouts. */
#include "build/toolchain.h"
#include "emit/header.h"
#include "measure/containers.h"
#include "measure/operations.h"
#include "study/result.h"

/* The records that one call moves. */
enum extent {
	ALL_RECORDS,
	ONE_RECORD,
	FROM_MIDDLE,
	AFTER_MIDDLE
};

static const struct operation {
	const char *name;
	enum extent extent;
	/* It is also timed into a new container, by the function of this name. */
	const char *fresh;
	/* It leaves the cold groups out. Without any it equals from_aos, which it must follow. */
	bool projects;
} operations[] = {
	{ "push", ALL_RECORDS },
	{ "insert", FROM_MIDDLE },
	{ "remove", AFTER_MIDDLE },
	{ "swap_remove", ONE_RECORD },
	{ "get", ONE_RECORD },
	{ "to_aos", ALL_RECORDS },
	{ "from_aos", ALL_RECORDS, "fresh_from_aos" },
	{ "project", ALL_RECORDS, "fresh_project", true },
};

/* By layout: into a container whose pages are present, and into a new one. */
struct timings {
	struct call_time touched[LL_MAX_LAYOUTS], fresh[LL_MAX_LAYOUTS];
};

struct traffic {
	/* For each record. */
	double bytes;
	u32 streams;
};

static struct traffic traffic(const struct operation *operation, const struct ll_record *record,
			      const struct ll_layout *layout)
{
	const bool *hot = header_projected_groups(record, layout);
	struct traffic traffic = {};

	for (u32 g = 0; g < layout->nr_groups; g++) {
		if (operation->projects && !hot[g])
			continue;
		traffic.streams++;
		if (layout->lanes == 1)
			traffic.bytes += layout->groups[g].block_bytes;
	}
	/* Blocks are moved field by field, without their padding. */
	for (u32 f = 0; layout->lanes > 1 && f < record->nr_fields; f++)
		traffic.bytes += record->fields[f].size;
	return traffic;
}

static struct interval unit_time(const struct operation *operation, struct interval ns, u64 count)
{
	double units = operation->extent == ALL_RECORDS ? count : 1;

	return (struct interval){ ns.median / units, ns.low / units, ns.high / units };
}

static struct row *add_row(const struct operation *operation, const struct containers *containers,
			   u32 l, const struct timings *timings)
{
	struct experiment *experiment = containers->experiment;
	u64 count = containers->work.count, middle = containers->work.middle;
	struct traffic moved = traffic(operation, &experiment->record, experiment->layouts[l]);
	struct row *row =
		result_add_row(&experiment->result, operation->name, experiment->layouts[l]->name,
			       operation->extent == ONE_RECORD ? "random" : "sequential", count);

	row->per = operation->extent == ALL_RECORDS ? PER_RECORD : PER_CALL;
	row->ns_per_record = unit_time(operation, timings->touched[l].ns, count);
	row->speedup = timings->touched[l].speedup;
	row->samples = timings->touched[l].samples;
	row->bytes_moved = moved.bytes;
	row->streams = moved.streams;
	if (operation->fresh)
		row->fresh_ns_per_record = unit_time(operation, timings->fresh[l].ns, count);
	if (operation->extent == FROM_MIDDLE || operation->extent == AFTER_MIDDLE) {
		row->index = (double)middle;
		row->bytes_moved *= (double)(count - middle - (operation->extent == AFTER_MIDDLE));
	}
	return row;
}

/* The first layout that equals number @l for a loop over every field, as an operation is one. */
static u32 first_equal(const struct experiment *experiment, u32 l)
{
	const struct ll_record *record = &experiment->record;
	g_autofree u8 *access = g_malloc(record->nr_fields);
	const struct ll_loop all = { .access = memset(access, LL_READ, record->nr_fields) };
	u64 key = ll_layout_access_key(record, experiment->layouts[l], &all);
	u32 first = 0;

	while (ll_layout_access_key(record, experiment->layouts[first], &all) != key)
		first++;
	return first;
}

/* The layouts in which @operation runs code that has not been timed yet, after aos. */
static u32 choose_candidates(const struct operation *operation, const struct experiment *experiment,
			     u32 *candidates)
{
	u32 nr = 0;

	for (u32 l = 0; l < experiment->nr_layouts; l++) {
		const struct ll_layout *layout = experiment->layouts[l];
		bool whole = traffic(operation, &experiment->record, layout).streams ==
			     layout->nr_groups;

		if (!l || (first_equal(experiment, l) == l && !(operation->projects && whole)))
			candidates[nr++] = l;
	}
	return nr;
}

/* Layouts that are not timed keep in @timings the figures of the previous operation. */
static int time_operation(struct containers *containers, const struct operation *operation,
			  double seconds, struct timings *timings)
{
	u32 candidates[LL_MAX_LAYOUTS],
		nr = choose_candidates(operation, containers->experiment, candidates);
	const struct call_time touched = timings->touched[0], fresh = timings->fresh[0];
	int err = containers_time(containers, operation->name, candidates, nr, seconds,
				  timings->touched);

	if (!err && operation->fresh)
		err = containers_time(containers, operation->fresh, candidates, nr, seconds,
				      timings->fresh);
	/* In aos this is from_aos, timed again only as the baseline, so its first time stands. */
	if (operation->projects) {
		timings->touched[0] = touched;
		timings->fresh[0] = fresh;
	}
	return err;
}

int operations_measure(struct experiment *experiment, u64 count, double seconds)
{
	struct timings timings = {};
	u32 samplings = 0;
	struct containers containers;
	int err = containers_init(&containers, experiment, count);

	if (!err)
		toolchain_describe(experiment->compiler, &experiment->result);
	for (size_t o = 0; o < ARRAY_SIZE(operations); o++)
		samplings += operations[o].fresh ? 2 : 1;

	for (size_t o = 0; o < ARRAY_SIZE(operations) && !err; o++) {
		study_keep(experiment->study, &experiment->result, "while timing %s",
			   operations[o].name);
		err = time_operation(&containers, &operations[o], seconds / samplings, &timings);
		for (u32 l = 0; l < experiment->nr_layouts && !err; l++) {
			u32 first = first_equal(experiment, l);

			timings.touched[l] = timings.touched[first];
			timings.fresh[l] = timings.fresh[first];
			add_row(&operations[o], &containers, l, &timings)->same_as =
				first == l ? NULL : experiment->layouts[first]->name;
		}
	}
	containers_clear(&containers);
	return err;
}
