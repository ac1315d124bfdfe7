// SPDX-License-Identifier: GPL-2.0
/*
 * A described or built-in loop accesses the same fields in every record. A user's loop is run under
 * a trace, since its branches may depend on the values. A trace takes time and memory, so it may
 * cover only the first records, and the rest are then taken to repeat them.
 */
#include "base/bitset.h"
#include "base/machine.h"
#include "model/pass.h"
#include "model/trace.h"

#define QUICK_TRACE_BYTES (128U << 20)
#define QUICK_TRACE_RECORDS (4U << 20)
/* The records of a trace take at most this part of the free memory. */
#define TRACE_MEMORY_SHARE 4

struct pass pass_resized(const struct pass *pass, u64 count)
{
	struct pass resized = *pass;

	resized.count = count;
	resized.entries = ll_order_entries(&pass->order, count, pass->pair);
	ll_permutation_init(&resized.shuffle, count, pass->seed);
	return resized;
}

struct pass pass_without_repeats(const struct pass *pass)
{
	struct pass once = *pass;

	if (pass->distinct) {
		once.order.logged = (const u32 *)pass->distinct->data;
		once.order.nr_logged = pass->distinct->len;
		once.entries = pass->distinct->len;
	}
	return once;
}

/* In rising order, so that listing their lines is a scan. */
static GArray *distinct_records(const struct pass *pass)
{
	struct bitset seen = {};
	GArray *records = g_array_new(false, false, sizeof(u32));

	for (u64 k = 0; k < pass->entries; k++)
		bitset_add(&seen, pass->order.logged[k]);
	g_array_set_size(records, seen.nr_members);
	bitset_drain(&seen, (u32 *)records->data);
	return records;
}

static void declare_shape(struct shapes *shapes, const struct ll_record *record,
			  const struct ll_loop *loop)
{
	for (u32 f = 0; f < record->nr_fields; f++) {
		struct piece piece = { f, 0, record->fields[f].size };

		if (loop->access[f])
			g_array_append_val(shapes->pieces, piece);
	}
	g_array_append_val(shapes->starts, shapes->pieces->len);
}

/* Over how many records to trace the loop; 0 if it cannot be done. */
static u64 trace_count(const struct pass *pass, const struct experiment *experiment,
		       const struct loop *loop, bool exact)
{
	u64 pair_span = 2 * pass->order.stride, room, limit;

	if (!experiment->source->trace || !loop->body || loop->core.described)
		return 0;
	room = machine_free_bytes() / TRACE_MEMORY_SHARE;
	limit = ll_min(ll_min(room, QUICK_TRACE_BYTES) / pass->record->size, QUICK_TRACE_RECORDS);
	if (exact || pass->count <= limit)
		return pass->count;
	if (pass->order.kind == LL_FILE)
		return pass->count * pass->record->size <= room ? pass->count : 0;
	/* Whole pairs of strides, so that the records which repeat these are visited alike. */
	return limit / pair_span * pair_span;
}

static u64 count_useful_bytes(const struct pass *pass)
{
	const struct shapes *shapes = &pass->shapes;
	g_autofree u64 *bytes = g_new0(u64, shapes_count(shapes));
	u64 sum = 0;

	for (u32 s = 0; s < shapes_count(shapes); s++)
		for (u32 p = shape_start(shapes, s); p < shape_start(shapes, s + 1); p++) {
			const struct piece *piece = &g_array_index(shapes->pieces, struct piece, p);

			bytes[s] += pass->record->fields[piece->field].unit.size ?: piece->size;
		}
	if (!shapes->nr_traced || !shapes->of_record)
		return bytes[0] * pass_without_repeats(pass).entries;
	for (u64 i = 0; i < shapes->nr_traced; i++)
		sum += bytes[shapes->of_record[i]];
	return (__uint128_t)sum * pass->count / shapes->nr_traced;
}

int pass_init(struct pass *pass, struct experiment *experiment, const struct loop *loop, u64 count,
	      bool exact)
{
	struct pass whole = { &experiment->record, loop->order, loop->core.pair,
			      experiment->settings->seed };
	u32 start = 0;
	u64 nr_traced;

	*pass = pass_resized(&whole, count);
	pass->shapes.pieces = g_array_new(false, false, sizeof(struct piece));
	pass->shapes.starts = g_array_new(false, false, sizeof(u32));
	g_array_append_val(pass->shapes.starts, start);
	if (pass->order.kind == LL_FILE)
		pass->distinct = distinct_records(pass);

	nr_traced = trace_count(pass, experiment, loop, exact);
	if (nr_traced) {
		struct pass traced = pass_resized(pass, nr_traced);
		int err = trace_shapes(&pass->shapes, experiment, loop, nr_traced,
				       pass_without_repeats(&traced).entries);

		if (err) {
			pass_clear(pass);
			return err;
		}
	} else {
		declare_shape(&pass->shapes, pass->record, &loop->core);
	}
	pass->useful_bytes = count_useful_bytes(pass);
	return 0;
}

void pass_clear(struct pass *pass)
{
	g_array_unref(pass->shapes.pieces);
	g_array_unref(pass->shapes.starts);
	g_free(pass->shapes.of_record);
	if (pass->distinct)
		g_array_unref(pass->distinct);
}
