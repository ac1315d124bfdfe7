// SPDX-License-Identifier: GPL-2.0
#include "model/stream.h"

#include "options.h"

#define POINTER_BYTES 8
#define SAMPLED_VISITS 256

const struct ll_layout pointer_table = {
	.lanes = 1,
	.nr_groups = 1,
	.groups = &(struct ll_group){ .block_bytes = POINTER_BYTES },
	.places = &(struct ll_place){ .step = POINTER_BYTES },
};

/*
 * Buffers follow each other in the model's address space. Each takes an odd number of pages, so
 * that equal ones do not all start in one set of a large cache, as scattered pages would not.
 */
static u64 reserve(u64 *end, u64 bytes, u64 page_size)
{
	u64 start = *end;

	*end += (ll_div_up(bytes, page_size) | 1) * page_size;
	return start;
}

static int by_address(gconstpointer a, gconstpointer b, gpointer layout)
{
	u64 left = run_address(a, layout, 0), right = run_address(b, layout, 0);

	return (left > right) - (left < right);
}

static bool extend_run(struct byte_run *run, const struct byte_run *next,
		       const struct ll_layout *layout)
{
	u64 distance = run_address(next, layout, 0) - run_address(run, layout, 0);

	if (layout->places[run->field].group != layout->places[next->field].group)
		return false;
	if (layout->lanes > 1 && run->field != next->field)
		return false;
	if (distance - run->size >= LL_LINE_BYTES)
		return false;
	run->size = distance + next->size;
	return true;
}

static void add_runs(struct stream *stream, u32 shape, const u64 *bases)
{
	const struct shapes *shapes = &stream->pass.shapes;
	const struct ll_layout *layout = stream->layout;
	struct byte_run *runs = stream->runs + stream->starts[shape];
	u32 nr = 0, merged = 0;

	for (u32 p = shape_start(shapes, shape); p < shape_start(shapes, shape + 1); p++) {
		struct piece piece = g_array_index(shapes->pieces, struct piece, p);

		runs[nr++] =
			(struct byte_run){ bases[layout->places[piece.field].group] + piece.offset,
					   piece.field, piece.size };
	}
	g_qsort_with_data(runs, nr, sizeof(*runs), by_address, (void *)layout);
	for (u32 i = 0; i < nr; i++)
		if (!merged || !extend_run(&runs[merged - 1], &runs[i], layout))
			runs[merged++] = runs[i];
	stream->starts[shape + 1] = stream->starts[shape] + merged;
}

void stream_init(struct stream *stream, const struct pass *pass, const struct ll_layout *layout,
		 u64 page_size)
{
	g_autofree u64 *bases = g_new(u64, layout->nr_groups);
	u64 end = 0;

	*stream = (struct stream){ *pass, layout, page_size };
	ll_layout_slots(&stream->slots, pass->count, options.seed);
	for (u32 g = 0; g < layout->nr_groups; g++) {
		u64 start = layout->groups[g].start;
		u64 bytes = start + ll_group_bytes(layout, g, pass->count);

		bases[g] = reserve(&end, bytes, page_size) + start;
	}
	stream->pointer = (struct byte_run){ .base = end, .size = POINTER_BYTES };

	stream->runs = g_new(struct byte_run, pass->shapes.pieces->len + 1);
	stream->starts = g_new0(u32, shapes_count(&pass->shapes) + 1);
	for (u32 shape = 0; shape < shapes_count(&pass->shapes); shape++)
		add_runs(stream, shape, bases);
}

void stream_clear(struct stream *stream)
{
	g_free(stream->runs);
	g_free(stream->starts);
}

bool stream_ascends(const struct stream *stream)
{
	enum ll_order_kind kind = stream->pass.order.kind;

	return (kind == LL_SEQUENTIAL || kind == LL_STRIDE) &&
	       stream->layout->pointers != LL_POINTERS_SHUFFLED;
}

u64 stream_visit_lines(const struct stream *stream)
{
	const struct pass *pass = &stream->pass;
	u64 nr = pass->shapes.of_record ? SAMPLED_VISITS : 1, lines = 0;

	for (u64 i = 0; i < nr; i++) {
		u64 record = ll_order_at(&pass->order, &pass->shuffle, ll_mix(i) % pass->entries);
		u32 shape = pass_shape(pass, record);

		for (u32 r = stream->starts[shape]; r < stream->starts[shape + 1]; r++)
			lines += ll_div_up(stream->runs[r].size, LL_LINE_BYTES);
	}
	return ll_max(ll_div_up(lines, nr), 1) + (stream->layout->pointers != LL_DIRECT);
}

struct batch {
	lines_fn *report;
	void *context;
	u64 *lines;
	size_t nr;
	struct traffic traffic;
};

static inline void flush(struct batch *batch)
{
	batch->report(batch->context, batch->lines, batch->nr);
	batch->traffic.touches += batch->nr;
	batch->nr = 0;
}

static inline void touch(struct batch *batch, u64 address, u64 size)
{
	u64 line = address / LL_LINE_BYTES, last = (address + size - 1) / LL_LINE_BYTES;

	batch->traffic.runs++;
	batch->traffic.straddles += line != last;
	do {
		batch->lines[batch->nr++] = line;
		if (batch->nr == STREAM_BATCH_LINES)
			flush(batch);
	} while (line++ < last);
}

static inline void visit(struct batch *batch, const struct stream *stream,
			 const struct ll_layout *layout, u64 record)
{
	u32 shape = pass_shape(&stream->pass, record);
	u64 slot = stream_slot(stream, record);

	if (layout->pointers)
		touch(batch, run_address(&stream->pointer, &pointer_table, record), POINTER_BYTES);
	for (u32 r = stream->starts[shape]; r < stream->starts[shape + 1]; r++)
		touch(batch, run_address(&stream->runs[r], layout, slot), stream->runs[r].size);
}

__attribute__((flatten)) struct traffic stream_play(const struct stream *shared, u64 first,
						    u64 last, lines_fn *report, void *context)
{
	/* Copies, which the compiler knows that no store to the batch can change. */
	const struct stream stream = *shared;
	const struct ll_layout layout = *stream.layout;
	const struct pass *pass = &stream.pass;
	u64 lines[STREAM_BATCH_LINES];
	struct batch batch = { report, context, lines };

	/* The same twice over, so that the compiler drops the division by one lane. */
	if (layout.lanes == 1)
		for (u64 k = first; k < last; k++)
			visit(&batch, &stream, &layout,
			      ll_order_at(&pass->order, &pass->shuffle, k));
	else
		for (u64 k = first; k < last; k++)
			visit(&batch, &stream, &layout,
			      ll_order_at(&pass->order, &pass->shuffle, k));
	flush(&batch);
	return batch.traffic;
}
