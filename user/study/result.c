// SPDX-License-Identifier: GPL-2.0
#include "base/machine.h"
#include "build/toolchain.h"
#include "model/model.h"
#include "cmd/options.h"
#include "study/result.h"
#include "study/zones.h"

static json_t *record_json(const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;
	json_int_t padding = record->size;
	json_t *fields = json_array();

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];
		const struct member *member = &experiment->members[f];

		padding -= field->size;
		json_array_append_new(
			fields,
			json_pack("{so sI sI sI sb so}", "name", json_text(field->name), "offset",
				  (json_int_t)field->offset, "size", (json_int_t)field->size,
				  "align", (json_int_t)field->align, "hot", field->hot, "type",
				  json_text(member->spelling ?: member->type)));
	}
	return json_pack("{so sI sI sI sf so}", "name", json_text(record->name), "size",
			 (json_int_t)record->size, "align", (json_int_t)record->align, "padding",
			 padding, "straddling_share", model_straddling_share(record), "fields",
			 fields);
}

static int by_offset(const void *a, const void *b, void *context)
{
	const struct ll_place *places = context;
	u64 first = places[*(const u32 *)a].offset, second = places[*(const u32 *)b].offset;

	return (first > second) - (first < second);
}

static json_t *layout_json(const struct ll_record *record, const struct ll_layout *layout)
{
	g_autofree u32 *sequence = g_new(u32, record->nr_fields);
	g_autofree char *breach = zones_breach(record, layout);
	json_t *groups = json_array();

	for (u32 g = 0; g < layout->nr_groups; g++)
		json_array_append_new(
			groups, json_pack("{sI sI s[]}", "start",
					  (json_int_t)layout->groups[g].start, "block_bytes",
					  (json_int_t)layout->groups[g].block_bytes, "fields"));
	for (u32 f = 0; f < record->nr_fields; f++)
		sequence[f] = f;
	qsort_r(sequence, record->nr_fields, sizeof(*sequence), by_offset, layout->places);
	for (u32 i = 0; i < record->nr_fields; i++) {
		const struct ll_field *field = &record->fields[sequence[i]];
		const struct ll_place *place = &layout->places[sequence[i]];

		json_array_append_new(
			json_object_get(json_array_get(groups, place->group), "fields"),
			json_pack("{so sI sI sI}", "name", json_text(field->name), "offset",
				  (json_int_t)place->offset, "step", (json_int_t)place->step,
				  "size", (json_int_t)field->size));
	}
	return json_pack("{so sI sb sf so so*}", "name", json_text(layout->name), "lanes",
			 (json_int_t)layout->lanes, "pointers", layout->pointers != LL_DIRECT,
			 "bytes_per_record",
			 (double)ll_layout_bytes(layout, layout->lanes) / layout->lanes, "groups",
			 groups, "ineligible", breach ? json_text(breach) : NULL);
}

static json_t *accessed_json(const struct ll_record *record, const struct loop *loop, u8 how)
{
	json_t *names = json_array();

	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->core.access[f] & how)
			json_array_append_new(names, json_text(record->fields[f].name));
	return names;
}

static json_t *loops_json(const struct experiment *experiment)
{
	json_t *loops = json_array();

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];

		json_array_append_new(
			loops,
			json_pack("{so sf so sb sb so so}", "name", json_text(loop->core.name),
				  "weight", loop->weight, "order", json_text(loop->order_name),
				  "pair", loop->core.pair, "described", loop->core.described,
				  "reads", accessed_json(&experiment->record, loop, LL_READ),
				  "writes", accessed_json(&experiment->record, loop, LL_WRITE)));
	}
	return loops;
}

static void set_layouts(json_t *result, const struct experiment *experiment)
{
	json_t *layouts = json_array();

	for (u32 i = 0; i < experiment->nr_layouts; i++)
		json_array_append_new(layouts,
				      layout_json(&experiment->record, experiment->layouts[i]));
	json_object_set_new(result, "layouts", layouts);
}

json_t *result_command(void)
{
	json_t *words = json_pack("[s]", "layoutlab");

	for (u32 i = 1; options.argv && options.argv[i]; i++)
		json_array_append_new(words, json_text(options.argv[i]));
	return words;
}

json_t *result_new(const char *kind, const struct experiment *experiment)
{
	json_t *result = json_pack("{si ss so so so sO s{}}", "format", RESULT_FORMAT, "kind", kind,
				   "command", result_command(), "target",
				   json_text(experiment->target), "record", record_json(experiment),
				   "notes", experiment->notes, "unavailable");
	json_t *machine;

	set_layouts(result, experiment);
	if (!strcmp(kind, "show"))
		return result;
	machine = machine_json();
	toolchain_describe(machine);
	json_object_update_new(result, json_pack("{sI so so s[]}", "seed", (json_int_t)options.seed,
						 "machine", machine, "loops",
						 loops_json(experiment), "results"));
	return result;
}

static json_t *row_key(const struct loop *loop, const struct ll_layout *layout, u64 count)
{
	return json_pack("{so so so sI}", "loop", json_text(loop->core.name), "layout",
			 json_text(layout->name), "order", json_text(loop->order_name), "count",
			 (json_int_t)count);
}

json_t *result_add_row(json_t *result, const struct loop *loop, const struct ll_layout *layout,
		       u64 count)
{
	json_t *row = row_key(loop, layout, count);

	json_object_update_new(row, json_pack("{sI sb}", "visits",
					      (json_int_t)ll_order_entries(&loop->order, count,
									   loop->core.pair),
					      "described", loop->core.described));
	json_array_append_new(json_object_get(result, "results"), row);
	return row;
}

static bool has_key(const json_t *row, json_t *key)
{
	const char *name;
	json_t *value;

	json_object_foreach(key, name, value)
		if (!json_equal(json_object_get(row, name), value))
			return false;
	return true;
}

json_t *result_row(json_t *result, const struct loop *loop, const struct ll_layout *layout,
		   u64 count)
{
	json_auto_t *key = row_key(loop, layout, count);
	json_t *rows = json_object_get(result, "results");

	for (size_t i = json_array_size(rows); i--;)
		if (has_key(json_array_get(rows, i), key))
			return json_array_get(rows, i);
	return NULL;
}

void result_unavailable(json_t *result, const char *key, const char *format, ...)
{
	g_autofree char *reason = NULL;
	va_list args;

	va_start(args, format);
	reason = g_strdup_vprintf(format, args);
	va_end(args);
	json_object_set_new(json_object_get(result, "unavailable"), key, json_text(reason));
}
