// SPDX-License-Identifier: GPL-2.0
#include "study/describe.h"
#include "study/zones.h"

/* After a line's worth of records the offsets in a line come round again, whatever the size. */
static double straddling_share(u64 size)
{
	double straddling = 0;

	for (u64 i = 0; i < LL_LINE_BYTES; i++)
		straddling += i * size % LL_LINE_BYTES + size > LL_LINE_BYTES;
	return straddling / LL_LINE_BYTES;
}

static void describe_record(struct result *result, const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;

	result->record = (struct result_record){ record->name, record->size, record->align,
						 record->size, straddling_share(record->size) };
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];
		const struct member *member = &experiment->members[f];
		struct ll_unit unit = ll_field_unit(field);

		result->record.padding -= unit.size;
		list_add_new(&result->pool, result->record.fields, field->name, field->offset,
			     unit.size, unit.align, field->hot, member->spelling ?: member->type,
			     member->members, member->declaration);
	}
}

static void describe_layout(struct result *result, const struct ll_record *record,
			    const struct ll_layout *layout)
{
	struct pool *pool = &result->pool;
	struct result_layout *described =
		list_add_new(pool, result->layouts, layout->name, layout->lanes,
			     layout->pointers != LL_DIRECT,
			     (double)ll_layout_bytes(layout, layout->lanes) / layout->lanes,
			     .ineligible = pool_keep(pool, g_strdup(zones_breach(record, layout))));

	for (u32 g = 0; g < layout->nr_groups; g++)
		list_add_new(pool, described->groups, layout->groups[g].start,
			     layout->groups[g].block_bytes);
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_place *place = &layout->places[f];

		list_add_new(pool, described->groups.at[place->group]->fields,
			     record->fields[f].name, place->offset, place->step,
			     ll_min(ll_field_unit(&record->fields[f]).size, place->step));
	}
	for_each(group, described->groups)
		(void)list_sort(group->fields, offset);
}

static void describe_loop(struct experiment *experiment, const struct loop *loop)
{
	const struct ll_record *record = &experiment->record;
	struct result *result = &experiment->result;
	struct result_loop *described = list_add_new(&result->pool, result->loops, loop->core.name,
						     loop->weight, loop->order_name,
						     loop->core.pair, loop->core.described);

	described->thread = experiment->concurrent ? (double)loop->named_thread : NAN;
	for (u32 f = 0; f < record->nr_fields; f++) {
		if (loop->core.access[f] & LL_READ)
			list_add(&result->pool, described->reads, record->fields[f].name);
		if (loop->core.access[f] & LL_WRITE)
			list_add(&result->pool, described->writes, record->fields[f].name);
		if (loop->core.access[f] & LL_ATOMIC)
			list_add(&result->pool, described->atomics, record->fields[f].name);
	}
}

void describe_machine(struct study *study, struct result_machine *described, struct pool *pool)
{
	const struct machine *machine = study_machine(study);

	described->cpu = machine->cpu;
	described->kernel = machine->kernel;
	described->emulated = machine->emulated;
	for (u32 i = 0; i < machine->nr_caches; i++)
		list_add(pool, described->caches, &machine->caches[i]);
}

void describe_experiment(struct experiment *experiment, enum result_kind kind)
{
	struct result *result = &experiment->result;

	result->kind = kind;
	result->command = experiment->study->command;
	result->target = experiment->target;
	describe_record(result, experiment);
	for (u32 i = 0; i < experiment->nr_layouts; i++)
		describe_layout(result, &experiment->record, experiment->layouts[i]);
	if (kind == RESULT_SHOW)
		return;
	result->seed = experiment->settings->seed;
	describe_machine(experiment->study, &result->machine, &result->pool);
	for (u32 i = 0; i < experiment->nr_loops; i++)
		describe_loop(experiment, &experiment->loops[i]);
}

struct row *describe_row(struct result *result, const struct loop *loop,
			 const struct ll_layout *layout, u64 count)
{
	struct row *row = result_add_row(result, loop->core.name, layout->name, loop->order_name,
					 count);

	row->visits = ll_order_entries(&loop->order, count, loop->core.pair);
	row->described = loop->core.described;
	return row;
}

int describe_compare_places(const void *a, const void *b, void *places)
{
	const struct ll_place *x = (struct ll_place *)places + *(const u32 *)a;
	const struct ll_place *y = (struct ll_place *)places + *(const u32 *)b;

	if (x->group != y->group)
		return x->group < y->group ? -1 : 1;
	return x->offset < y->offset ? -1 : x->offset > y->offset;
}
