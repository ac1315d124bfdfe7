// SPDX-License-Identifier: GPL-2.0
#include "source/indices.h"

#include "core/bounds.h"
#include "options.h"

#define MAX_INDICES (1U << 28)
#define MAX_LINE_BYTES 65536
#define BLOCK_BYTES 16384
/* No number of this many digits is above the limit. */
#define SAFE_DIGITS 9
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ADVICE "\n  Give one record number a line, counted from 0; # starts a comment."

struct reader {
	const char *path;
	FILE *file;
	u64 line_number;
	GArray *indices;
	/* What is left of the block. A NUL follows it. */
	char *at, *end;
	char block[BLOCK_BYTES + 1];
	char line[MAX_LINE_BYTES + 1];
};

static int next_byte(struct reader *reader)
{
	if (reader->at == reader->end) {
		reader->at = reader->block;
		reader->end = reader->at + fread(reader->block, 1, BLOCK_BYTES, reader->file);
		*reader->end = '\0';
	}
	return reader->at == reader->end ? EOF : (u8)*reader->at++;
}

/* Returns 1 for a line, which LF, CRLF or CR may end, and 0 at the end of the file. */
static int next_line(struct reader *reader)
{
	size_t len = 0;
	int c;

	reader->line_number++;
	while ((c = next_byte(reader)) != EOF && c != '\n' && c != '\r') {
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
		int next = next_byte(reader);

		reader->at -= next != '\n' && next != EOF;
	}
	if (c == EOF && ferror(reader->file))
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
	const char *text = content_of(reader->line);
	u32 entry;
	u64 index;

	if (!*text)
		return 0;
	if (!parse_index(text, &index)) {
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

/* Nearly every line is a bare number. This takes those that come next in the block. */
static void take_bare_numbers(struct reader *reader)
{
	u32 numbers[BLOCK_BYTES / 2], nr = 0, room = MAX_INDICES - reader->indices->len;

	for (char *at = reader->at; nr < room; reader->at = ++at) {
		u32 number = 0;

		for (; *at >= '0' && *at <= '9'; at++)
			number = number * 10 + *at - '0';
		if (at == reader->at || at - reader->at > SAFE_DIGITS ||
		    (options.count && number >= options.count))
			break;
		at += *at == '\r';
		if (*at != '\n')
			break;
		numbers[nr++] = number;
	}
	reader->line_number += nr;
	g_array_append_vals(reader->indices, numbers, nr);
}

static int take_lines(struct reader *reader)
{
	int err;

	while ((err = next_line(reader)) > 0) {
		err = take_line(reader);
		if (err)
			return err;
		take_bare_numbers(reader);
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
