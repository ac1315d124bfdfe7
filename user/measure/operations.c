// SPDX-License-Identifier: GPL-2.0
#include "emit/header.h"
#include "build/toolchain.h"
#include "measure/operations.h"
#include "study/result.h"
#include "measure/rig.h"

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
	/* It leaves the cold groups out. It comes right after from_aos, which it is without any. */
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

struct timings {
	struct figure touched[LL_MAX_LAYOUTS], fresh[LL_MAX_LAYOUTS];
};

struct traffic {
	/* For each record. */
	double bytes;
	u32 streams;
};

static struct traffic traffic(const struct operation *operation, const struct ll_record *record,
			      const struct ll_layout *layout)
{
	g_autofree bool *hot = header_projected_groups(record, layout);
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

static u64 records_moved(const struct operation *operation, u64 count)
{
	if (operation->extent == FROM_MIDDLE || operation->extent == AFTER_MIDDLE)
		return count - rig_middle(count) - (operation->extent == AFTER_MIDDLE);
	return 1;
}

static struct interval unit_time(const struct operation *operation, struct interval ns, u64 count)
{
	double units = operation->extent == ALL_RECORDS ? count : 1;

	return (struct interval){ ns.median / units, ns.low / units, ns.high / units };
}

static struct row *add_row(const struct operation *operation, struct experiment *experiment, u32 l,
			   u64 count, const struct timings *timings)
{
	const struct figure *figure = &timings->touched[l];
	struct traffic moved = traffic(operation, &experiment->record, experiment->layouts[l]);
	struct row *row =
		result_add_row(&experiment->result, operation->name, experiment->layouts[l]->name,
			       operation->extent == ONE_RECORD ? "random" : "sequential", count);

	row->per = operation->extent == ALL_RECORDS ? PER_RECORD : PER_CALL;
	row->ns_per_record = unit_time(operation, figure->ns, count);
	row->speedup = figure->speedup;
	row->samples = figure->samples;
	row->bytes_moved = moved.bytes * (double)records_moved(operation, count);
	row->streams = moved.streams;
	if (operation->fresh)
		row->fresh_ns_per_record = unit_time(operation, timings->fresh[l].ns, count);
	if (operation->extent == FROM_MIDDLE || operation->extent == AFTER_MIDDLE)
		row->index = (double)rig_middle(count);
	return row;
}

/* An operation moves whole records, so to it layouts are equal as to a loop over every field. */
static u64 layout_key(const struct experiment *experiment, u32 l)
{
	g_autofree u8 *access = g_malloc(experiment->record.nr_fields);
	const struct ll_loop all = { .access = access };

	memset(access, LL_READ, experiment->record.nr_fields);
	return ll_layout_access_key(&experiment->record, experiment->layouts[l], &all);
}

/* The first layout that is the same as number @l. */
static u32 first_equal(const struct experiment *experiment, u32 l)
{
	u64 key = layout_key(experiment, l);
	u32 first = 0;

	while (layout_key(experiment, first) != key)
		first++;
	return first;
}

/* The layouts in which @operation runs code that has not been timed yet, after aos. */
static u32 choose_entrants(const struct operation *operation, const struct experiment *experiment,
			   u32 *entrants)
{
	u32 nr = 0;

	for (u32 l = 0; l < experiment->nr_layouts; l++) {
		const struct ll_layout *layout = experiment->layouts[l];
		bool whole = traffic(operation, &experiment->record, layout).streams ==
			     layout->nr_groups;

		if (!l || (first_equal(experiment, l) == l && !(operation->projects && whole)))
			entrants[nr++] = l;
	}
	return nr;
}

/* What it does not time stays in @timings as the operation before left it. */
static int time_operation(struct rig *rig, const struct operation *operation,
			  const struct experiment *experiment, double seconds,
			  struct timings *timings)
{
	u32 entrants[LL_MAX_LAYOUTS], nr = choose_entrants(operation, experiment, entrants);
	const struct figure touched = timings->touched[0], fresh = timings->fresh[0];
	int err = rig_time(rig, operation->name, entrants, nr, seconds, timings->touched);

	if (!err && operation->fresh)
		err = rig_time(rig, operation->fresh, entrants, nr, seconds, timings->fresh);
	/* There aos was only the yardstick: one piece of code gets one time. */
	if (operation->projects) {
		timings->touched[0] = touched;
		timings->fresh[0] = fresh;
	}
	return err;
}

int operations_measure(struct experiment *experiment, u64 count, double seconds)
{
	struct timings timings = {};
	u32 contests = 0;
	struct rig *rig;
	int err = rig_new(&rig, experiment, count);

	if (err)
		return err;
	toolchain_describe(experiment->compiler, &experiment->result);
	for (size_t o = 0; o < ARRAY_SIZE(operations); o++)
		contests += operations[o].fresh ? 2 : 1;

	for (size_t o = 0; o < ARRAY_SIZE(operations) && !err; o++) {
		study_keep(experiment->study, &experiment->result, "while timing %s",
			   operations[o].name);
		err = time_operation(rig, &operations[o], experiment, seconds / contests, &timings);
		for (u32 l = 0; l < experiment->nr_layouts && !err; l++) {
			u32 first = first_equal(experiment, l);

			timings.touched[l] = timings.touched[first];
			timings.fresh[l] = timings.fresh[first];
			add_row(&operations[o], experiment, l, count, &timings)->same_as =
				first == l ? NULL : experiment->layouts[first]->name;
		}
	}
	rig_delete(rig);
	return err;
}
