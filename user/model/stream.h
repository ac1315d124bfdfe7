/* SPDX-License-Identifier: GPL-2.0 */
/* A pass in one layout: the addresses that it touches, in sequence. */
#ifndef MODEL_STREAM_H
#define MODEL_STREAM_H

#include "model/pass.h"

/*
 * Bytes that a visit accesses together: of one struct, or of one field where a block has several
 * lanes. The gaps in a run are shorter than a line, so it touches each line that it spans.
 */
struct byte_run {
	/* Its address in slot 0, and the layout's strides from block to block and lane to lane. */
	u64 base, block_bytes;
	u32 step;
	u32 size;
	u32 field;
};

struct stream {
	struct pass pass;
	const struct ll_layout *layout;
	u64 page_size;
	struct ll_permutation slots;
	/* The runs of one shape after another, each by rising address. */
	struct byte_run *runs;
	/* For each shape the position of its first run, and then their number. */
	u32 *starts;
	/* An entry of the table of pointers. */
	struct byte_run pointer;
};

/* Borrows from @pass. */
struct stream stream_of(const struct pass *pass, const struct ll_layout *layout, u64 page_size);
void stream_clear(struct stream *stream);

#define __stream __attribute__((cleanup(stream_clear)))

static inline u64 run_address(const struct byte_run *run, u64 lanes, u64 slot)
{
	return run->base + ll_slot_offset(slot, lanes, run->block_bytes, run->step);
}

static inline u64 stream_slot(const struct stream *stream, u64 record)
{
	if (stream->layout->pointers == LL_POINTERS_SHUFFLED)
		return ll_permute(&stream->slots, record);
	return record;
}

/* Whether the pass moves up through each buffer. */
bool stream_ascends(const struct stream *stream);
/* About how many lines a visit touches; at least 1. */
u64 stream_visit_lines(const struct stream *stream);

/* Over some visits: their runs, those on more than one line, and the lines that they span. */
struct stream_traffic {
	u64 runs, straddles, touches;
};

#define STREAM_BATCH_LINES 1024

typedef void lines_fn(void *context, const u64 *lines, size_t nr);

/* Reports in batches the numbers of the lines that the entries [first, last) touch. */
struct stream_traffic stream_play(const struct stream *stream, u64 first, u64 last,
				  lines_fn *report, void *context);

#endif
