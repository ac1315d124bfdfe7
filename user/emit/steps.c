// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The statements that convert a step of records between an array and the layout. */
#include "emit/writer.h"

/* Fewer at a time would only make the code longer. */
#define MIN_PUMP_LINES 4

/* The writing of one function that converts a step of records. */
struct step {
	struct writer *writer;
	bool packing, hot_only;
	/* Lines: those that the step has in the array or in the layout, and those pumped so far. */
	u32 lines, pumped;
};

/* Where the byte at @offset of record k of the step lies in the array. */
static const char *in_array(const struct step *step, u32 offset)
{
	return keep_printf(step->writer, "%s + k * %u + %u", step->packing ? "from" : "to",
			   step->writer->record->size, offset);
}

/* Where @run of that record lies in the layout. Where it can, this keeps k out of any division. */
static const char *in_step(const struct step *step, const struct run *run)
{
	struct writer *writer = step->writer;
	const struct ll_place *place = &writer->layout->places[run->first_field];
	u64 block_bytes = writer->layout->groups[place->group].block_bytes;
	const char *first = address(writer, "group", run->first_field, "i");
	u32 lanes = writer->layout->lanes;

	if (lanes == 1 || lanes % writer->plan.step == 0)
		return keep_printf(writer, "%s + k * %llu", first,
				   lanes == 1 ? block_bytes : place->step);
	if (writer->plan.step % lanes == 0)
		return keep_printf(writer,
				   "group[0] + i / %u * %llu + k / %u * %llu + k %% %u * %u + %llu",
				   lanes, block_bytes, lanes, block_bytes, lanes, place->step,
				   place->offset);
	return address(writer, "group", run->first_field, "(i + k)");
}

static bool takes(const struct step *step, const struct run *run)
{
	return run && (run->hot || !step->hot_only);
}

/* What is copied for @run outside the windows. */
static u32 plain_bytes(const struct step *step, const struct run *run)
{
	if (!takes(step, run))
		return 0;
	return step->packing ? run->packed_bytes : run->unpacked_bytes;
}

/* The next @lines; in a loop, so many for each record k. */
static void put_pump(struct step *step, u32 lines, bool in_loop)
{
	struct writer *writer = step->writer;
	const char *indent = in_loop ? "\t\t" : "\t";

	if (!lines)
		return;
	put(writer, "%sif (f)\n%s\t", indent, indent);
	if (step->packing)
		put(writer, "@_pump_in_(f, from + %u%s, %u, %d);\n", step->pumped * LL_LINE_BYTES,
		    in_loop ? keep_printf(writer, " + k * %u", lines * LL_LINE_BYTES) : "", lines,
		    !step->hot_only);
	else
		put(writer, "@_pump_out_(f, %u);\n", lines);
	step->pumped += in_loop ? lines * writer->plan.step : lines;
}

/* Over the step, @nr records at a time. If it spans blocks, only unrolling removes the division. */
static void open_loop(struct writer *writer, u32 nr)
{
	u32 lanes = writer->layout->lanes;

	if (lanes > 1 && lanes < writer->plan.step && writer->plan.step % lanes == 0)
		put(writer, "\tLL_FLAT\n");
	put(writer, "\tfor (size_t k = 0; k < $_STEP_; k += %u) {\n", nr);
}

/* The runs that no window takes. */
static void put_plain_runs(struct step *step)
{
	struct writer *writer = step->writer;

	open_loop(writer, 1);
	for (u32 r = 0; r < writer->plan.runs->len; r++) {
		const struct run *run = run_at(&writer->plan, r);
		const char *slot = in_step(step, run);
		const char *array = in_array(step, run->offset);

		if (!plain_bytes(step, run))
			continue;
		put(writer, "\t\tmemcpy(%s, %s, %u); /* %s */\n", step->packing ? slot : array,
		    step->packing ? array : slot, plain_bytes(step, run), run_label(writer, run));
	}
	put_pump(step, (step->lines - step->pumped) / writer->plan.step, true);
	put(writer, "\t}\n");
}

static bool holds_column(const struct step *step, const struct window *window, u32 at, u32 size)
{
	while (size--)
		if (takes(step, window->at[at + size]))
			return true;
	return false;
}

/* Moves @nr vectors, from a[@first] on, to or from @run's column. They may span short blocks. */
static void put_column(const struct step *step, const struct run *run, u32 first, u32 nr)
{
	struct writer *writer = step->writer;
	const struct ll_layout *layout = writer->layout;
	const char *verb = step->packing ? "store" : "load", *at = in_step(step, run);
	u32 each = layout->lanes > 1 ? ll_min(layout->lanes * run->size / 16, nr) : nr;
	u64 block_bytes = layout->groups[0].block_bytes;

	if (!each)
		put(writer, "\t\tll_%s_halves(a + %u, %u, %s, %llu); /* %s */\n", verb, first, nr,
		    at, block_bytes, run_label(writer, run));
	for (u32 block = 0; each && block < nr / each; block++)
		put(writer, "\t\tll_%s(a + %u, %u, %s%s, 16); /* %s */\n", verb,
		    first + block * each, each, at,
		    block ? keep_printf(writer, " + %llu", block * block_bytes) : "",
		    run_label(writer, run));
}

/*
 * The @size bytes from @at, of all the window's records, fill the vectors from a[at / unit] on. They
 * are a column, or nothing of use, or two halves that are zipped.
 */
static void put_part(const struct step *step, const struct window *window, u32 at, u32 size)
{
	struct writer *writer = step->writer;
	const struct run *run = window->at[at];
	u32 first = at / window->unit, nr = size / window->unit;

	if (takes(step, run) && run->size == size) {
		put_column(step, run, first, nr);
	} else if (holds_column(step, window, at, size)) {
		if (step->packing)
			put(writer, "\t\tll_unzip%u(a + %u, %u);\n", size / 2, first, nr / 2);
		put_part(step, window, at, size / 2);
		put_part(step, window, at + size / 2, size / 2);
		if (!step->packing)
			put(writer, "\t\tll_zip%u(a + %u, %u);\n", size / 2, first, nr / 2);
	} else if (!step->packing) {
		put(writer, "\t\tll_clear(a + %u, %u);\n", first, nr);
	}
}

static void put_window(const struct step *step, const struct window *window)
{
	struct writer *writer = step->writer;
	/* So many vectors at once would not fit in the registers. */
	u32 nr = 16 / window->unit, part = window->unit < 4 ? 8 : 16;

	for (u32 at = 0; step->packing && at < 16; at += part) {
		if (!holds_column(step, window, at, part))
			continue;
		put(writer, "\t\tll_load%s(a + %u, %u, %s, %u);\n", part < 16 ? "_halves" : "",
		    at / window->unit, part / window->unit, in_array(step, window->offset + at),
		    writer->record->size);
		put_part(step, window, at, part);
	}
	if (!step->packing) {
		put_part(step, window, 0, 16);
		put(writer, "\t\tll_store(a, %u, %s, %u);\n", nr, in_array(step, window->offset),
		    writer->record->size);
	}
}

static void put_triples(const struct step *step, const struct window *window)
{
	if (step->packing)
		put(step->writer, "\t\tll_unzip_triples(a, %s);\n", in_array(step, 0));
	for (u32 at = 0; at < 12; at += 4)
		put_part(step, window, at, 4);
	if (!step->packing)
		put(step->writer, "\t\tll_zip_triples(a, %s);\n", in_array(step, 0));
}

/* Spreads the step's lines evenly over its work. */
static void put_step(struct writer *writer, bool packing, bool hot_only)
{
	const struct copy_plan *plan = &writer->plan;
	u64 bytes = ll_max(writer->record->size, plan->block_bytes / writer->layout->lanes);
	struct step step = { writer, packing, hot_only,
			     ll_div_up(plan->step * bytes, LL_LINE_BYTES) };
	u32 nr = plan->windows->len, plain = 0;

	for (u32 r = 0; r < plan->runs->len; r++)
		plain += plain_bytes(&step, run_at(plan, r));
	for (u32 w = 0; w < nr; w++) {
		/* The last window may reach into the start of the next record, so it is written first. */
		const struct window *window = window_at(plan, packing ? w : nr - 1 - w);
		u32 due = (u64)step.lines * (w + 1) * 16 / (nr * 16 + plain);

		if (!holds_column(&step, window, 0, 16) || (window->sparse && !packing))
			continue;
		open_loop(writer, 16 / window->unit);
		put(writer, "\t\tll_vector a[%u];\n\n", 16 / window->unit);
		if (plan->triples)
			put_triples(&step, window);
		else
			put_window(&step, window);
		put(writer, "\t}\n");
		if (due >= step.pumped + MIN_PUMP_LINES)
			put_pump(&step, due - step.pumped, false);
	}
	if (plain)
		put_plain_runs(&step);
	put_pump(&step, step.lines - step.pumped, false);
}

void write_pack(struct writer *writer)
{
	put_step(writer, true, false);
}

void write_pack_hot(struct writer *writer)
{
	if (writer->plan.hot_bytes == writer->plan.block_bytes)
		put(writer, "\t@_pack_(group, i, from, f);\n");
	else
		put_step(writer, true, true);
}

void write_unpack(struct writer *writer)
{
	put_step(writer, false, false);
}
