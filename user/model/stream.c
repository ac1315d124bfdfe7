// SPDX-License-Identifier: GPL-2.0
/*
 * Each group of the layout gets a buffer in a made-up address space. The pieces that a visit
 * accesses are placed in those buffers, and neighbours are merged into runs, once for each shape.
 * Playing the stream then only adds each record's offset to its runs, and reports the lines that
 * they span.
 */
#include "model/stream.h"

#define POINTER_BYTES 8
#define SAMPLED_VISITS 256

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

static int by_address(const void *a, const void *b)
{
	const struct byte_run *left = a, *right = b;

	return (left->base > right->base) - (left->base < right->base);
}

static bool extend_run(struct byte_run *run, const struct byte_run *next,
		       const struct ll_layout *layout)
{
	u64 distance = next->base - run->base;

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
		const struct ll_place *place = &layout->places[piece.field];

		runs[nr++] = (struct byte_run){
			.base = bases[place->group] + place->offset + piece.offset,
			.block_bytes = layout->groups[place->group].block_bytes,
			.step = place->step,
			.size = piece.size,
			.field = piece.field,
		};
	}
	qsort(runs, nr, sizeof(*runs), by_address);
	for (u32 i = 0; i < nr; i++)
		if (!merged || !extend_run(&runs[merged - 1], &runs[i], layout))
			runs[merged++] = runs[i];
	stream->starts[shape + 1] = stream->starts[shape] + merged;
}

struct stream stream_of(const struct pass *pass, const struct ll_layout *layout, u64 page_size)
{
	g_autofree u64 *bases = g_new(u64, layout->nr_groups);
	struct stream stream = { *pass, layout, page_size };
	u64 end = 0;

	ll_layout_slots(&stream.slots, pass->count, pass->seed);
	for (u32 g = 0; g < layout->nr_groups; g++) {
		u64 start = layout->groups[g].start;
		u64 bytes = start + ll_group_bytes(layout, g, pass->count);

		bases[g] = reserve(&end, bytes, page_size) + start;
	}
	stream.pointer = (struct byte_run){ end, POINTER_BYTES, .size = POINTER_BYTES };

	stream.runs = g_new(struct byte_run, pass->shapes.pieces->len + 1);
	stream.starts = g_new0(u32, shapes_count(&pass->shapes) + 1);
	for (u32 shape = 0; shape < shapes_count(&pass->shapes); shape++)
		add_runs(&stream, shape, bases);
	return stream;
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

struct line_batch {
	lines_fn *report;
	void *context;
	u64 *lines;
	size_t nr;
	struct stream_traffic traffic;
};

static inline void flush(struct line_batch *batch)
{
	batch->report(batch->context, batch->lines, batch->nr);
	batch->traffic.touches += batch->nr;
	batch->nr = 0;
}

static inline void add_line(struct line_batch *batch, u64 line)
{
	batch->lines[batch->nr++] = line;
	if (batch->nr == STREAM_BATCH_LINES)
		flush(batch);
}

static inline void touch(struct line_batch *batch, u64 address, u64 size)
{
	u64 line = address / LL_LINE_BYTES, last = (address + size - 1) / LL_LINE_BYTES;

	add_line(batch, line);
	if (line == last)
		return;
	batch->traffic.straddles++;
	while (line < last)
		add_line(batch, ++line);
}

static inline void visit(struct line_batch *batch, const struct stream *stream, u64 lanes, u64 k)
{
	const struct pass *pass = &stream->pass;
	u64 record = ll_order_at(&pass->order, &pass->shuffle, k),
	    slot = stream_slot(stream, record);
	const u32 *starts = stream->starts + pass_shape(pass, record);
	const struct byte_run *run = stream->runs + starts[0], *end = stream->runs + starts[1];

	batch->traffic.runs += starts[1] - starts[0];
	if (stream->layout->pointers) {
		batch->traffic.runs++;
		add_line(batch, run_address(&stream->pointer, 1, record) / LL_LINE_BYTES);
	}
	for (; run < end; run++)
		touch(batch, run_address(run, lanes, slot), run->size);
}

__attribute__((flatten)) struct stream_traffic stream_play(const struct stream *stream, u64 first,
							   u64 last, lines_fn *report,
							   void *context)
{
	/* A copy, which the compiler knows that no store to the batch can change. */
	const struct stream own = *stream;
	const u64 lanes = stream->layout->lanes;
	u64 lines[STREAM_BATCH_LINES];
	struct line_batch batch = { report, context, lines };

	/* The same twice over, so that the compiler drops the division by one lane. */
	if (lanes == 1)
		for (u64 k = first; k < last; k++)
			visit(&batch, &own, 1, k);
	else
		for (u64 k = first; k < last; k++)
			visit(&batch, &own, lanes, k);
	flush(&batch);
	return batch.traffic;
}
