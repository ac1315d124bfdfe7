// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The statements that copy one record, and the list of a block's fields. */
#include "emit/writer.h"

const char *copies_label(struct writer *writer, const struct run *run)
{
	const struct ll_field *fields = writer->record->fields;
	const char *first = names_identifier(fields[run->first_field].name);

	if (run->last_field == run->first_field)
		return first;
	return phrase("%s to %s", first, names_identifier(fields[run->last_field].name));
}

static void put_memcpy(struct writer *writer, const struct run *run, const char *to,
		       const char *from)
{
	writer_printf(writer, "\tmemcpy(%s, %s, %u); /* %s */\n", to, from, run->size,
		      copies_label(writer, run));
}

void copies_read(struct writer *writer)
{
	for_each(run, writer->plan.runs)
		put_memcpy(writer, run, phrase("to + %u", run->offset),
			   writer_address(writer, "group", run->first_field, "i"));
}

void copies_write(struct writer *writer)
{
	for_each(run, writer->plan.runs)
		put_memcpy(writer, run, writer_address(writer, "group", run->first_field, "i"),
			   phrase("from + %u", run->offset));
}

void copies_copy(struct writer *writer)
{
	const struct ll_layout *layout = writer->layout;

	for (u32 g = 0; layout->lanes == 1 && g < layout->nr_groups; g++) {
		u64 size = layout->groups[g].block_bytes;

		writer_printf(writer,
			      "\tmemcpy(group[%u] + i * %llu, group[%u] + from * %llu, %llu);\n", g,
			      size, g, size, size);
	}
	if (layout->lanes > 1)
		for_each(run, writer->plan.runs)
			put_memcpy(writer, run,
				   writer_address(writer, "group", run->first_field, "i"),
				   writer_address(writer, "group", run->first_field, "from"));
}

static void put_lanes(struct writer *writer, const char *macro, bool backwards)
{
	u32 nr = writer->record->nr_fields;

	writer_printf(writer, "#define $_%s_(X)", macro);
	for (u32 k = 0; k < nr; k++) {
		u32 f = backwards ? nr - 1 - k : k;
		const struct ll_place *place = &writer->layout->places[f];

		writer_printf(writer, "%sX(%llu, %u, %u)", k % 4 ? " " : " \\\n\t", place->offset,
			      place->step, writer->record->fields[f].size);
	}
	writer_printf(writer, "\n");
}

void copies_lanes(struct writer *writer)
{
	put_lanes(writer, "FIELDS", false);
	put_lanes(writer, "FIELDS_BACKWARDS", true);
}
