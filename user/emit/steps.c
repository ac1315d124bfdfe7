// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * Writes the bodies of the functions that pack a tile of records into the layout, and unpack a batch
 * from it. Each is a series of steps: a loop over the records for each window, and then one for the
 * remaining runs. Memory must not stand idle while a wide record is taken apart, so its traffic is
 * spread over the steps. Each step takes a share of the array's bytes, which it prefetches or streams
 * out; and a group is streamed out, or prefetched, after the last step that touches it.
 */
#include "emit/writer.h"

struct conversion {
	struct writer *writer;
	bool packing, hot_only;
	/* For each group, how many of its runs are still to be copied. */
	u32 *runs_left;
	/* The calls for the groups that the current step completes. */
	struct names completed;
	/* Bytes of one record: those that the steps copy, and those that the steps so far have. */
	u64 bytes, bytes_done;
};

/* Where the byte at @offset of record k lies in the array. */
static const char *in_array(const struct conversion *conversion, u32 offset)
{
	return phrase("array + k * %u + %u", conversion->writer->record->size, offset);
}

/* Where @run of record k + @next lies in the layout. */
static const char *in_layout(struct writer *writer, const struct run *run, u32 next)
{
	return writer_address(writer, "group", run->first_field,
			      next ? phrase("(i + k + %u)", next) : "(i + k)");
}

static bool takes(const struct conversion *conversion, const struct run *run)
{
	return run && (conversion->writer->plan.hot[run->group] || !conversion->hot_only);
}

static void count_run(struct conversion *conversion, const struct run *run)
{
	struct writer *writer = conversion->writer;

	conversion->bytes_done += run->size;
	if (--conversion->runs_left[run->group])
		return;
	if (conversion->packing)
		names_add(&conversion->completed, phrase("\t%s_stream_group_(out, group, %u);\n",
							 writer->name, run->group));
	else if (writer->layout->nr_groups > 1)
		names_add(&conversion->completed,
			  phrase("\t%s_fetch_group_(out, group, i, %u, 0, %u);\n", writer->name,
				 run->group, writer->record->size));
}

/* Returns how many of a record's bytes were the share of earlier steps. */
static u64 shared_out(const struct conversion *conversion)
{
	return conversion->bytes_done * conversion->writer->record->size / conversion->bytes;
}

static void open_step(const struct conversion *conversion, u32 nr)
{
	writer_printf(conversion->writer, "\tfor (size_t k = 0; k < $_%s_; k += %u) {\n",
		      conversion->packing ? "TILE" : "BATCH", nr);
}

/* The step takes @nr records a turn, and its share of each record's bytes begins at @start. */
static void close_step(struct conversion *conversion, u32 nr, u64 start)
{
	struct writer *writer = conversion->writer;
	u64 share = shared_out(conversion) - start;

	/* Of a wide record, `project` leaves most lines alone. */
	if (conversion->packing &&
	    (!conversion->hot_only || writer->record->size <= 2 * LL_LINE_BYTES))
		writer_printf(writer, "\t\t@_fetch_share_(array, %llu + k * %llu, %llu);\n",
			      start * writer->plan.tile, share, nr * share);
	/* Only a step that is long for each record needs to pause within its loop. */
	if (!conversion->packing && share > LL_LINE_BYTES)
		writer_printf(writer, "\t\t@_drain_share_(out, %llu);\n", nr * share);
	writer_printf(writer, "\t}\n");
	if (!conversion->packing && share <= LL_LINE_BYTES)
		writer_printf(writer, "\t@_drain_share_(out, $_BATCH_ * %llu);\n", share);
	/* A lone group is as wide as the record, so it is shared out like the array. */
	if (!conversion->packing && writer->layout->nr_groups == 1)
		writer_printf(writer, "\t@_fetch_group_(out, group, i, 0, %llu, %llu);\n", start,
			      share);
	writer_printf(writer, "%s", names_join(conversion->completed, ""));
	conversion->completed = (struct names){};
}

/* The runs that no window takes. */
static void put_plain_step(struct conversion *conversion)
{
	struct writer *writer = conversion->writer;
	bool packing = conversion->packing;
	u64 start = shared_out(conversion);

	open_step(conversion, 1);
	for_each(run, writer->plan.runs) {
		const char *slot = in_layout(writer, run, 0);
		const char *array = in_array(conversion, run->offset);

		if (!takes(conversion, run) || !run->packed_bytes)
			continue;
		writer_printf(writer, "\t\tmemcpy(%s, %s, %u); /* %s */\n", packing ? slot : array,
			      packing ? array : slot,
			      packing ? run->packed_bytes : run->unpacked_bytes,
			      copies_label(writer, run));
		count_run(conversion, run);
	}
	close_step(conversion, 1, start);
}

static bool holds_column(const struct conversion *conversion, const struct window *window, u32 at,
			 u32 size)
{
	while (size--)
		if (takes(conversion, window->at[at + size]))
			return true;
	return false;
}

/* Moves @nr vectors, from a[@first] on, to or from @run's column. They may lie in several blocks. */
static void put_column(struct conversion *conversion, const struct run *run, u32 first, u32 nr)
{
	struct writer *writer = conversion->writer;

	for (u32 v = 0; v < nr; v++)
		writer_printf(writer, "\t\tll_%s(a + %u, 1, %s, 0); /* %s */\n",
			      conversion->packing ? "store" : "load", first + v,
			      in_layout(writer, run, v * VECTOR_BYTES / run->size),
			      copies_label(writer, run));
	count_run(conversion, run);
}

/*
 * The @size bytes from @at, of all the window's records, fill the vectors from a[at / unit] on. They
 * are a column, or nothing of use, or two halves that are zipped.
 */
static void put_part(struct conversion *conversion, const struct window *window, u32 at, u32 size)
{
	struct writer *writer = conversion->writer;
	const struct run *run = window->at[at];
	u32 first = at / window->unit, nr = size / window->unit;

	if (takes(conversion, run) && run->size == size) {
		put_column(conversion, run, first, nr);
	} else if (holds_column(conversion, window, at, size)) {
		if (conversion->packing)
			writer_printf(writer, "\t\tll_unzip%u(a + %u, %u);\n", size / 2, first,
				      nr / 2);
		put_part(conversion, window, at, size / 2);
		put_part(conversion, window, at + size / 2, size / 2);
		if (!conversion->packing)
			writer_printf(writer, "\t\tll_zip%u(a + %u, %u);\n", size / 2, first,
				      nr / 2);
	} else if (!conversion->packing) {
		writer_printf(writer, "\t\tll_clear(a + %u, %u);\n", first, nr);
	}
}

static void put_window_step(struct conversion *conversion, const struct window *window)
{
	struct writer *writer = conversion->writer;
	const char *array = in_array(conversion, window->offset);
	u32 nr = VECTOR_BYTES / window->unit;
	u64 start = shared_out(conversion);

	open_step(conversion, nr);
	writer_printf(writer, "\t\tll_vector a[%u];\n\n", nr);
	if (conversion->packing)
		writer_printf(writer, "\t\tll_load(a, %u, %s, %u);\n", nr, array,
			      writer->record->size);
	put_part(conversion, window, 0, VECTOR_BYTES);
	if (!conversion->packing)
		writer_printf(writer, "\t\tll_store(a, %u, %s, %u);\n", nr, array,
			      writer->record->size);
	close_step(conversion, nr, start);
}

static void put_steps(struct writer *writer, bool packing, bool hot_only)
{
	const struct plan *plan = &writer->plan;
	g_autofree u32 *runs_left = g_new0(u32, writer->layout->nr_groups);
	struct conversion conversion = { writer, packing, hot_only, runs_left };
	u32 nr = plan->windows.nr;

	for_each(run, plan->runs) {
		runs_left[run->group]++;
		conversion.bytes += takes(&conversion, run) ? run->size : 0;
	}
	for (u32 w = 0; w < nr; w++) {
		/* The last window may reach into the start of the next record, so it is written first. */
		const struct window *window = plan->windows.at[packing ? w : nr - 1 - w];

		if (holds_column(&conversion, window, 0, VECTOR_BYTES))
			put_window_step(&conversion, window);
	}
	if (conversion.bytes_done < conversion.bytes)
		put_plain_step(&conversion);
}

void steps_pack(struct writer *writer)
{
	put_steps(writer, true, false);
}

void steps_pack_hot(struct writer *writer)
{
	if (writer->plan.hot_bytes == writer->plan.block_bytes)
		writer_printf(writer, "\t@_pack_(group, i, array, out);\n");
	else
		put_steps(writer, true, true);
}

void steps_unpack(struct writer *writer)
{
	put_steps(writer, false, false);
}
