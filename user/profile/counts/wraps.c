// SPDX-License-Identifier: GPL-2.0
#include "profile/counts/wraps.h"

struct writer {
	const char *text;
	GString *out;
	/* The first wrap that has not been written. */
	struct wrap **next;
};

static int compare_wraps(const void *left, const void *right)
{
	const struct wrap *a = *(struct wrap *const *)left, *b = *(struct wrap *const *)right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end > b->end ? -1 : 1;
	return a->sequence < b->sequence ? -1 : 1;
}

static void write_stretch(struct writer *writer, u32 start, u32 end, bool plain);

static void write_wrap(struct writer *writer, const struct wrap *wrap, bool plain)
{
	/* A pragma must start its line. */
	const char *newline = writer->text[wrap->start] == '#' ? "\n" : "";
	bool other = plain && wrap->plain_before;
	struct wrap **inner = writer->next;

	g_string_append(writer->out, (other ? wrap->plain_before : wrap->before) ?: "");
	g_string_append(writer->out, newline);
	if (!wrap->replaces)
		write_stretch(writer, wrap->start, wrap->end, plain);
	if (wrap->between) {
		g_string_append(writer->out, wrap->between);
		g_string_append(writer->out, newline);
		writer->next = inner;
		write_stretch(writer, wrap->start, wrap->end, true);
	}
	g_string_append(writer->out, (other ? wrap->plain_after : wrap->after) ?: "");
}

static void write_stretch(struct writer *writer, u32 start, u32 end, bool plain)
{
	while (writer->next && *writer->next && (*writer->next)->start < end) {
		const struct wrap *wrap = *writer->next++;

		g_string_append_len(writer->out, writer->text + start, wrap->start - start);
		write_wrap(writer, wrap, plain);
		start = wrap->end;
	}
	if (start < end)
		g_string_append_len(writer->out, writer->text + start, end - start);
}

void wraps_write(struct wraps *wraps, GString *out, u32 start, u32 end, bool plain)
{
	if (wraps->all.nr)
		qsort(wraps->all.at, wraps->all.nr, sizeof(*wraps->all.at), compare_wraps);
	write_stretch(&(struct writer){ wraps->text, out, wraps->all.at }, start, end, plain);
}
