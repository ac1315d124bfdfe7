// SPDX-License-Identifier: GPL-2.0
#include "source/indices.h"

#include "core/bounds.h"
#include "options.h"

#define MAX_INDICES (1U << 28)
#define MAX_LINE_BYTES 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ADVICE "\n  Give one record number a line, counted from 0; # starts a comment."

struct reader {
	const char *path;
	FILE *file;
	u64 line_number;
	GArray *indices;
	char line[MAX_LINE_BYTES + 1];
};

/* Returns 1 for a line, which LF, CRLF or CR may end, and 0 at the end of the file. */
static int next_line(struct reader *reader)
{
	FILE *file = reader->file;
	size_t len = 0;
	int c;

	reader->line_number++;
	while ((c = getc_unlocked(file)) != EOF && c != '\n' && c != '\r') {
		if (!c)
			return bad_input("%s:%llu: a NUL byte, as in binary or UTF-16 files\n"
					 "  Save the indices as ASCII or UTF-8 text.",
					 reader->path, reader->line_number);
		if (len == MAX_LINE_BYTES)
			return bad_input("%s:%llu: the line is longer than %d bytes" ADVICE,
					 reader->path, reader->line_number, MAX_LINE_BYTES);
		reader->line[len++] = (char)c;
	}
	reader->line[len] = '\0';
	if (c == '\r') {
		int next = getc_unlocked(file);

		if (next != '\n')
			ungetc(next, file);
	}
	if (c == EOF && ferror(file))
		return bad_input("cannot read %s: %s", reader->path, g_strerror(errno));
	return c != EOF || len;
}

/* What a spreadsheet or a printf() may leave around a value. */
static bool is_wrapping(char c)
{
	return g_ascii_isspace(c) || c == '"' || c == ',' || c == ';';
}

static char *content_of(char *line)
{
	char *end;

	/* Logs that were joined with cat have a mark wherever one of them began. */
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	while (g_ascii_isspace(*line) || *line == '"')
		line++;
	for (end = line; *end && *end != '#' && !(end[0] == '/' && end[1] == '/'); end++)
		;
	while (end > line && is_wrapping(end[-1]))
		end--;
	*end = '\0';
	return line;
}

/* A title has words in it. "-1" and "12x" are indices gone wrong, and must not be skipped. */
static bool is_title(const char *text)
{
	const char *after = text + strspn(text, "+-.,0123456789");

	return !g_ascii_isdigit(text[strspn(text, "+-.,")]) ||
	       (*after == ' ' && g_ascii_isalpha(after[1]));
}

/* Decimal, or hexadecimal after 0x. One that is too large for 32 bits stays too large. */
static bool parse_index(const char *text, u64 *index)
{
	u32 base = text[0] == '0' && g_ascii_tolower(text[1]) == 'x' && text[2] ? 16 : 10;
	u64 value = 0;

	for (text += base == 16 ? 2 : 0; *text; text++) {
		u32 digit = *text >= '0' && *text <= '9' ? *text - '0' :
							   g_ascii_xdigit_value(*text);

		if (digit >= base)
			return false;
		value = ll_min(value * base + digit, LL_MAX_INDEXED_COUNT);
	}
	*index = value;
	return true;
}

static int take_line(struct reader *reader)
{
	u64 index;
	/* Nearly every line is a bare number. */
	bool bare = parse_index(reader->line, &index);
	const char *text = bare ? reader->line : content_of(reader->line);
	u32 entry;

	if (!*text)
		return 0;
	if (!bare && !parse_index(text, &index)) {
		if (!reader->indices->len && is_title(text))
			return 0;
		return bad_input("%s:%llu: '%.40s' is not an index" ADVICE, reader->path,
				 reader->line_number, text);
	}
	if (index >= LL_MAX_INDEXED_COUNT)
		return bad_input("%s:%llu: index %.40s is above the limit of %u" ADVICE,
				 reader->path, reader->line_number, text, U32_MAX);
	if (options.count && index >= options.count)
		return bad_input("%s:%llu: index %llu is not below the count of %llu records\n"
				 "  Indices start at 0. Raise --count, or leave it out.",
				 reader->path, reader->line_number, index, options.count);
	if (reader->indices->len == MAX_INDICES)
		return bad_input("%s:%llu: more than %u indices\n  Keep a part of the log.",
				 reader->path, reader->line_number, MAX_INDICES);
	entry = (u32)index;
	g_array_append_val(reader->indices, entry);
	return 0;
}

static int take_lines(struct reader *reader)
{
	int err;

	while ((err = next_line(reader)) > 0) {
		err = take_line(reader);
		if (err)
			return err;
	}
	if (!err && !reader->indices->len)
		return bad_input("%s holds no index" ADVICE, reader->path);
	return err;
}

int indices_read(const char *path, u32 **indices, u64 *nr)
{
	g_autofree struct reader *reader = g_new0(struct reader, 1);
	int err;

	reader->path = path;
	reader->file = fopen(path, "re");
	if (!reader->file)
		return bad_input("cannot open %s: %s", path, g_strerror(errno));
	reader->indices = g_array_new(false, false, sizeof(u32));
	err = take_lines(reader);
	fclose(reader->file);
	*nr = err ? 0 : reader->indices->len;
	*indices = (void *)g_array_free(reader->indices, err != 0);
	return err;
}
