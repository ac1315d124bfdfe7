// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Appends text to a header. */
#include "gen/address.h"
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

const char *writer_address(struct writer *writer, const char *groups, u32 field, const char *slot)
{
	const struct ll_place *place = &writer->layout->places[field];
	const struct gen_slot parts = gen_slot(writer->layout, slot);
	const struct gen_address address = gen_address(writer->layout, field, &parts);

	return phrase("%s[%u]%s%s%s", groups, place->group, address.to_block, address.to_lane,
		      place->offset ? phrase(" + %llu", place->offset) : "");
}
