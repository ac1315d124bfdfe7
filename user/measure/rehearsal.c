// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>

#include "core/pass.h"
#include "base/machine.h"
#include "model/pass.h"
#include "measure/rehearsal.h"

/* A last-level cache that can hold the lines takes this many passes to keep nearly all of them. */
#define CACHED_ROUNDS 3
/* So few bytes are within any L2 cache, which keeps what it is given at once. */
#define SMALL_BYTES (128 << 10)

struct rehearsal {
	struct pool pool;
	struct pass traced;
	/* The shapes of the records in a byte each, if they fit, so as to evict less; or NULL. */
	u8 *shapes;
	u32 rounds;
	/* The fields that are read and written, in columns. */
	u8 *updated;
	struct ll_layout *columns;
	struct ll_store *fresh;
};

/* Bytes that a visit touches, side by side in one layout. */
struct byte_range {
	u32 field, offset, size;
	bool write;
	/* Where they are in record 0, and how far on in each next one; 0 if that varies. */
	char *start;
	u64 step;
};

static struct byte_range range_of(const struct ll_store *store, const struct piece *piece,
				  bool write)
{
	const struct ll_layout *layout = store->layout;
	bool even = layout->lanes == 1 && !layout->pointers;

	return (struct byte_range){
		.field = piece->field,
		.offset = piece->offset,
		.size = piece->size,
		.write = write,
		.start = ll_store_at(store, piece->field, 0) + piece->offset,
		.step = even ? layout->groups[layout->places[piece->field].group].block_bytes : 0,
	};
}

static char *range_at(const struct ll_store *store, const struct byte_range *range, u64 record)
{
	return range->step ? range->start + record * range->step :
			     ll_store_at(store, range->field, record) + range->offset;
}

static void put_back(const struct ll_store *store, const struct ll_store *fresh, u32 field)
{
	const struct piece whole = { field, 0, store->contents.record->fields[field].size };
	const struct byte_range to = range_of(store, &whole, true),
				from = range_of(fresh, &whole, false);

	for (u64 i = 0; i < store->contents.count; i++)
		memcpy(range_at(store, &to, i), range_at(fresh, &from, i), whole.size);
}

/* Appends the ranges of @shape. Neighbours are joined, since a slow rehearsal loses lines to time. */
static void add_ranges(GArray *ranges, const struct ll_pass *pass, const struct shapes *shapes,
		       u32 shape)
{
	u32 first = ranges->len;

	for (u32 p = shape_start(shapes, shape); p < shape_start(shapes, shape + 1); p++) {
		const struct piece *piece = &g_array_index(shapes->pieces, struct piece, p);
		struct byte_range next = range_of(
			pass->store, piece, pass->spec->loop->access[piece->field] & LL_WRITE);
		struct byte_range *last = ranges->len > first ?
						  &g_array_index(ranges, struct byte_range,
								 ranges->len - 1) :
						  NULL;

		if (last && next.step && next.write == last->write &&
		    next.start == last->start + last->size)
			last->size += next.size;
		else
			g_array_append_val(ranges, next);
	}
}

/* A line that was written must be written back, which is part of the next pass's time. */
static void touch(volatile char *at, u32 size, bool write)
{
	for (volatile char *end = at + size; at < end;
	     at += LL_LINE_BYTES - (uintptr_t)at % LL_LINE_BYTES) {
		char value = *at;

		if (write)
			*at = value;
	}
}

/* The ranges of shape s are those from @starts[s] up to @starts[s + 1]. */
static void run_round(const struct ll_pass *pass, const struct rehearsal *rehearsal,
		      const struct byte_range *ranges, const u32 *starts)
{
	const u32 *index = (const u32 *)pass->route->index.memory;

	for (u64 k = 0; k < pass->route->entries; k++) {
		u64 record = index ? index[k] : k * pass->route->order.stride;
		u32 shape = rehearsal->shapes ? rehearsal->shapes[record] :
						pass_shape(&rehearsal->traced, record);

		for (const struct byte_range *range = ranges + starts[shape];
		     range < ranges + starts[shape + 1]; range++)
			touch(range_at(pass->store, range, record), range->size, range->write);
	}
}

static void restore(const struct ll_pass *pass, const void *context)
{
	const struct rehearsal *rehearsal = context;
	const struct shapes *shapes = &rehearsal->traced.shapes;
	g_autoptr(GArray) ranges = g_array_sized_new(false, false, sizeof(struct byte_range), 1);
	g_autofree u32 *starts = g_new0(u32, shapes_count(shapes) + 1);

	for (u32 f = 0; f < pass->store->contents.record->nr_fields; f++)
		if (rehearsal->updated[f])
			put_back(pass->store, rehearsal->fresh, f);
	for (u32 shape = 0; shape < shapes_count(shapes); shape++) {
		add_ranges(ranges, pass, shapes, shape);
		starts[shape + 1] = ranges->len;
	}
	for (u32 round = 0; round < rehearsal->rounds; round++)
		run_round(pass, rehearsal, (const struct byte_range *)ranges->data, starts);
}

static int keep_fresh(struct diagnostics *diagnostics, struct rehearsal *rehearsal,
		      const struct loop *loop, struct ll_contents contents)
{
	const struct ll_record *record = contents.record;
	struct ll_error error;

	rehearsal->updated = g_malloc0(record->nr_fields);
	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->core.access[f] == (LL_READ | LL_WRITE))
			rehearsal->updated[f] = LL_WRITE;
	contents.huge = false;
	return diagnostics_core(
		diagnostics,
		ll_layout_new(&rehearsal->columns, record, "soa", &error) ?:
			ll_store_new(&rehearsal->fresh, &contents, rehearsal->columns, rehearsal->updated, &error) ?:
			ll_store_fill(rehearsal->fresh, LL_WRITE, &error),
		&error);
}

int rehearsal_new(struct rehearsal **rehearsal, struct experiment *experiment,
		  const struct loop *loop, struct ll_contents *contents)
{
	struct rehearsal *made = g_new0(struct rehearsal, 1);
	u64 count = contents->count;
	int err = pass_init(&made->traced, &made->pool, experiment, loop, count, false);

	if (err) {
		pool_clear(&made->pool);
		g_free(made);
		return err;
	}
	*rehearsal = made;
	if (made->traced.shapes.of_record && shapes_count(&made->traced.shapes) <= G_MAXUINT8) {
		made->shapes = pool_array(&made->pool, u8, count);
		for (u64 i = 0; i < count; i++)
			made->shapes[i] = pass_shape(&made->traced, i);
	}
	made->rounds = 1;
	if (made->traced.useful_bytes < experiment_machine(experiment)->last_cache_bytes &&
	    count * contents->record->size > SMALL_BYTES)
		made->rounds = CACHED_ROUNDS;
	contents->lasting.restore = restore;
	contents->lasting.context = made;
	return keep_fresh(experiment->diagnostics, made, loop, *contents);
}

void rehearsal_delete(struct rehearsal *rehearsal)
{
	if (!rehearsal)
		return;
	ll_store_delete(rehearsal->fresh);
	ll_layout_delete(rehearsal->columns);
	pool_clear(&rehearsal->pool);
	g_free(rehearsal->updated);
	g_free(rehearsal);
}
