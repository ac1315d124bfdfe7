// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Appends text to a header, and keeps the strings from which it is made. */
#include "emit/writer.h"

static void expand(const struct writer *writer, GString *out, const char *text)
{
	for (; *text; text++) {
		if (text[0] == '@' && text[1] == 'T') {
			g_string_append(out, writer->type);
			text++;
		} else if (*text == '@' || *text == '$') {
			g_string_append(out, *text == '@' ? writer->name : writer->upper_name);
		} else {
			g_string_append_c(out, *text);
		}
	}
}

void writer_puts(struct writer *writer, const char *text)
{
	expand(writer, writer->out, text);
}

void writer_printf(struct writer *writer, const char *format, ...)
{
	g_autoptr(GString) expanded = g_string_new(NULL);
	va_list arguments;

	/* Before the arguments go in, since they may hold the user's text. */
	expand(writer, expanded, format);
	va_start(arguments, format);
	g_string_append_vprintf(writer->out, expanded->str, arguments);
	va_end(arguments);
}

const char *writer_keep(struct writer *writer, char *text)
{
	g_ptr_array_add(writer->kept, text);
	return text;
}

const char *writer_address(struct writer *writer, const char *groups, u32 field, const char *slot)
{
	const struct ll_layout *layout = writer->layout;
	const struct ll_place *place = &layout->places[field];
	u64 block_bytes = layout->groups[place->group].block_bytes;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s[%u] + %s", groups, place->group, slot);
	if (layout->lanes > 1)
		g_string_append_printf(text, " / %u * %llu + %s %% %u * %u", layout->lanes,
				       block_bytes, slot, layout->lanes, place->step);
	else
		g_string_append_printf(text, " * %llu", block_bytes);
	if (place->offset)
		g_string_append_printf(text, " + %llu", place->offset);
	return writer_keep(writer, g_string_free(text, false));
}
