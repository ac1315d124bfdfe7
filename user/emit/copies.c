// SPDX-License-Identifier: GPL-2.0
/* The statements that copy records, as the plan has them. */
#include "writer.h"

#define run_at(plan, r) (&g_array_index((plan)->runs, struct run, r))
#define window_at(plan, w) (&g_array_index((plan)->windows, struct window, w))

/* Streams that share the memory's attention still need this much of a lead. */
#define MIN_AHEAD_BYTES 256
/* Fewer at a time would only make the code longer. */
#define MIN_PUMP_LINES 2

static const char *label(struct writer *writer, const struct run *run)
{
	const struct ll_field *fields = writer->record->fields;
	const char *first = keep(writer, identifier(fields[run->first_field].name));

	if (run->last_field == run->first_field)
		return first;
	return keep_printf(writer, "%s to %s", first,
			   keep(writer, identifier(fields[run->last_field].name)));
}

static const char *in_layout(struct writer *writer, const struct run *run, const char *slot)
{
	return address(writer, "group", run->first_field, slot);
}

static void put_memcpy(struct writer *writer, const char *lead, const struct run *run,
		       const char *to, const char *from)
{
	put(writer, "%smemcpy(%s, %s, %u); /* %s */\n", lead, to, from, run->size,
	    label(writer, run));
}

void write_read(struct writer *writer)
{
	for (u32 r = 0; r < writer->plan.runs->len; r++) {
		const struct run *run = run_at(&writer->plan, r);

		put_memcpy(writer, "\t", run, keep_printf(writer, "to + %u", run->offset),
			   in_layout(writer, run, "i"));
	}
}

void write_write(struct writer *writer)
{
	for (u32 r = 0; r < writer->plan.runs->len; r++) {
		const struct run *run = run_at(&writer->plan, r);

		put_memcpy(writer, "\t", run, in_layout(writer, run, "i"),
			   keep_printf(writer, "from + %u", run->offset));
	}
}

void write_copy(struct writer *writer)
{
	const struct ll_layout *layout = writer->layout;

	for (u32 g = 0; layout->lanes == 1 && g < layout->nr_groups; g++) {
		u64 size = layout->groups[g].block_bytes;

		put(writer, "\tmemcpy(group[%u] + i * %llu, group[%u] + from * %llu, %llu);\n", g,
		    size, g, size, size);
	}
	for (u32 r = 0; layout->lanes > 1 && r < writer->plan.runs->len; r++) {
		const struct run *run = run_at(&writer->plan, r);

		put_memcpy(writer, "\t", run, in_layout(writer, run, "i"),
			   in_layout(writer, run, "from"));
	}
}

void write_lanes(struct writer *writer)
{
	put(writer, "#define $_FIELDS_(X)");
	for (u32 f = 0; f < writer->record->nr_fields; f++) {
		const struct ll_place *place = &writer->layout->places[f];

		put(writer, "%sX(%llu, %u, %u)", f % 4 ? " " : " \\\n\t", place->offset,
		    place->step, writer->record->fields[f].size);
	}
	put(writer, "\n");
}

/* Where the byte at @offset of record k of the step lies, in the array at @array. */
static const char *in_array(struct writer *writer, const char *array, u32 offset)
{
	return keep_printf(writer, "%s + k * %u + %u", array, writer->record->size, offset);
}

static const char *guard(const struct run *run, bool packing)
{
	return packing && !run->hot ? "\t\tif (all)\n\t\t\t" : "\t\t";
}

/* The lines that a step has, in the array or in the layout. */
static u32 step_lines(const struct writer *writer)
{
	u64 bytes = ll_max(writer->record->size, writer->plan.block_bytes / writer->layout->lanes);

	return ll_div_up(writer->plan.step * bytes, LL_LINE_BYTES);
}

/* The runs that no window takes. For each record, pumps @lines of the step's from @first on. */
static void put_plain_runs(struct writer *writer, bool packing, u32 first, u32 lines)
{
	bool any = false;

	for (u32 r = 0; r < writer->plan.runs->len; r++) {
		const struct run *run = run_at(&writer->plan, r);
		const char *slot = in_layout(writer, run, "(i + k)");
		const char *array = in_array(writer, packing ? "from" : "to", run->offset);

		if (run->in_window)
			continue;
		if (!any)
			put(writer, "\tfor (size_t k = 0; k < $_STEP_; k++) {\n");
		any = true;
		put_memcpy(writer, guard(run, packing), run, packing ? slot : array,
			   packing ? array : slot);
	}
	if (lines)
		put(writer, "\t\t@_pump_(d, from + %u + k * %u, %u, all);\n", first * LL_LINE_BYTES,
		    lines * LL_LINE_BYTES, lines);
	if (any)
		put(writer, "\t}\n");
}

static bool holds_column(const struct window *window, u32 at, u32 size)
{
	while (size--)
		if (window->at[at + size])
			return true;
	return false;
}

/*
 * The @size bytes from @at, of all the window's records, fill the vectors from a[at / unit] on. They
 * are a column, or nothing of use, or two halves that are zipped.
 */
static void put_part(struct writer *writer, const struct window *window, u32 at, u32 size,
		     bool packing)
{
	const struct run *run = window->at[at];
	u32 first = at / window->unit, nr = size / window->unit;

	if (run && run->size == size) {
		put(writer, "%sll_%s(a + %u, %u, %s, 16); /* %s */\n", guard(run, packing),
		    packing ? "store" : "load", first, nr, in_layout(writer, run, "(i + k)"),
		    label(writer, run));
	} else if (holds_column(window, at, size)) {
		if (packing)
			put(writer, "\t\tll_unzip(a + %u, %u, %u);\n", first, nr / 2, size / 2);
		put_part(writer, window, at, size / 2, packing);
		put_part(writer, window, at + size / 2, size / 2, packing);
		if (!packing)
			put(writer, "\t\tll_zip(a + %u, %u, %u);\n", first, nr / 2, size / 2);
	} else if (!packing) {
		put(writer, "\t\tll_clear(a + %u, %u);\n", first, nr);
	}
}

static void open_window(struct writer *writer, const struct window *window)
{
	u32 nr = 16 / window->unit;

	put(writer, "\tfor (size_t k = 0; k < $_STEP_; k += %u) {\n\t\tll_vector a[%u];\n\n", nr,
	    nr);
}

static void pack_window(struct writer *writer, const struct window *window)
{
	/* So many vectors at once would not fit in the registers. */
	u32 part = window->unit < 4 ? 8 : 16;

	open_window(writer, window);
	for (u32 at = 0; at < 16; at += part) {
		if (!holds_column(window, at, part))
			continue;
		put(writer, "\t\tll_load%s(a + %u, %u, %s, %u);\n", part < 16 ? "_halves" : "",
		    at / window->unit, part / window->unit,
		    in_array(writer, "from", window->offset + at), writer->record->size);
		put_part(writer, window, at, part, true);
	}
	put(writer, "\t}\n");
}

static u32 put_pump(struct writer *writer, u32 first, u32 last)
{
	put(writer, "\t@_pump_(d, from + %u, %u, all);\n", first * LL_LINE_BYTES, last - first);
	return last;
}

/* Spreads the step's lines evenly over its work. */
void write_pack(struct writer *writer)
{
	const struct copy_plan *plan = &writer->plan;
	u32 lines = step_lines(writer), pumped = 0, plain_bytes = 0, each;

	for (u32 r = 0; r < plan->runs->len; r++)
		plain_bytes += run_at(plan, r)->in_window ? 0 : run_at(plan, r)->size;
	for (u32 w = 0; w < plan->windows->len; w++) {
		u32 due = (u64)lines * (w + 1) * 16 / (plan->windows->len * 16 + plain_bytes);

		pack_window(writer, window_at(plan, w));
		if (due >= pumped + MIN_PUMP_LINES)
			pumped = put_pump(writer, pumped, due);
	}
	each = plain_bytes ? (lines - pumped) / plan->step : 0;
	put_plain_runs(writer, true, pumped, each);
	pumped += each * plan->step;
	if (pumped < lines)
		put_pump(writer, pumped, lines);
}

void write_unpack(struct writer *writer)
{
	/* Backwards, since the last window may reach into the start of the next record. */
	for (u32 w = writer->plan.windows->len; w--;) {
		const struct window *window = window_at(&writer->plan, w);

		open_window(writer, window);
		put_part(writer, window, 0, 16, false);
		put(writer, "\t\tll_store(a, %u, %s, %u);\n\t}\n", 16 / window->unit,
		    in_array(writer, "to", window->offset), writer->record->size);
	}
	put_plain_runs(writer, false, 0, 0);
}

void write_prefetch(struct writer *writer)
{
	const struct ll_layout *layout = writer->layout;
	const struct copy_plan *plan = &writer->plan;

	/* Within a block this large, each field is a stream that the hardware finds by itself. */
	if (!plan->tile || (layout->lanes > plan->batch && plan->block_bytes > LL_PAGE_BYTES))
		return;
	for (u32 g = 0; g < layout->nr_groups; g++) {
		u64 block_bytes = layout->groups[g].block_bytes;
		u64 ahead = ll_max(AHEAD_BYTES * block_bytes / plan->block_bytes, MIN_AHEAD_BYTES);
		u64 bytes = ll_div_up(plan->batch * block_bytes, layout->lanes);

		put(writer, "\t\tll_prefetch(group[%u], i * %llu / $_LANES_ + %llu, %llu);\n", g,
		    block_bytes, ll_max(ahead, block_bytes + bytes), bytes);
	}
}
