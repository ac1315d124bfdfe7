// SPDX-License-Identifier: GPL-2.0
#include "source/indices.h"

#include "core/bounds.h"

#define MAX_INDICES (1U << 28)
#define MAX_LINE_BYTES 65536
#define BLOCK_BYTES 16384
/* No number of this many digits is above the limit. */
#define SAFE_DIGITS 9
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ADVICE "Give one record number a line, counted from 0; # starts a comment."

#define MAX_TITLES 10
/* The patterns would take minutes on a very long line. */
#define JUDGED_BYTES 256
/* Parts of patterns. Any byte beyond ASCII may belong to a letter. */
#define LETTER "[a-z_\\x80-\\xff]"
#define LAST_NUMBER "[\\s\"']*-?(0x[\\da-f]+|\\d+)\\W*$"

/* A line before the first index that has been skipped. */
struct title {
	u64 line_number;
	const char *text, *shape;
};

struct reader {
	struct diagnostics *diagnostics;
	const char *path;
	u64 count;
	FILE *file;
	u64 line_number;
	GArray *indices;
	LIST_OF(struct title) titles;
	/* What is left of the block. A NUL follows it. */
	char *at, *end;
	char block[BLOCK_BYTES + 1];
	char line[MAX_LINE_BYTES + 1];
};

static int refuse(const struct reader *reader, const char *cause, const char *remedy)
{
	return bad_input(reader->diagnostics, cause, remedy,
			 phrase("%s:%llu", reader->path, reader->line_number));
}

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
			return refuse(reader, "a NUL byte, as in binary or UTF-16 files",
				      "Save the indices as ASCII or UTF-8 text.");
		if (len == MAX_LINE_BYTES)
			return refuse(reader,
				      phrase("the line is longer than %d bytes", MAX_LINE_BYTES),
				      ADVICE);
		reader->line[len++] = (char)c;
	}
	reader->line[len] = '\0';
	if (c == '\r') {
		int next = next_byte(reader);

		reader->at -= next != '\n' && next != EOF;
	}
	if (c == EOF && ferror(reader->file))
		return bad_input(reader->diagnostics,
				 phrase("cannot read %s: %s", reader->path, g_strerror(errno)));
	return c != EOF || len;
}

/* What a spreadsheet or a printf() may leave around a value. */
static bool is_wrapping(char c)
{
	return g_ascii_isspace(c) || c == '"' || c == ',' || c == ';';
}

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static char *content_of(char *line)
{
	char *end;

	/* Logs that were joined with cat have a mark wherever one of them began. */
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	while (g_ascii_isspace(*line) || *line == '"')
		line++;
	/* These are a spreadsheet's errors in place of an index, and not comments. */
	if (*line == '#' && g_ascii_isupper(line[1]) &&
	    matches("^#(N/A|(REF|VALUE|NUM|NULL|DIV/0)!|NAME\\?)[\",;\\s]*$", line))
		return line;
	for (end = line; *end && *end != '#' && !(end[0] == '/' && end[1] == '/'); end++)
		;
	while (end > line && is_wrapping(end[-1]))
		end--;
	*end = '\0';
	return line;
}

/* Whether a line that is no index would be taken for one by a reader, even on its own. */
static bool is_spoilt_index(const char *text)
{
	/* -1, 12x and 1.5, but not "2026 trace". */
	return matches("^[-+.,]*\\d(?![-+.,\\d]* " LETTER ")", text) ||
	       /* [5], '5', a0 and ff have no word. */
	       matches("^[^a-z\\x80-\\xff]*(0x)?[\\da-f]+[^a-z\\x80-\\xff]*$", text) ||
	       /* "idx=5 t=1", "idx: 5" and "table[5]". */
	       matches("^[^\\s\\d]+\\s*(=\\s*-?\\d|[=:[(]" LAST_NUMBER ")", text) ||
	       /* What programs print for a value that they lack. */
	       matches("^(-?nan|n/?a|null|none|\\(nil\\))$", text);
}

/* What lines from one printf() have in common; NULL if @text holds no number. */
static char *shape_of(const char *text)
{
	g_autoptr(GRegex) words = g_regex_new(LETTER "+( " LETTER "+)*+",
					      G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GRegex) numbers = g_regex_new("\\s*(0x[\\da-fA-F]+|\\d+)", G_REGEX_RAW, 0, NULL);
	g_autofree char *numbered = NULL;

	if (!matches("\\d", text))
		return NULL;
	if (matches("(^|[\\s=[(,;]|\\D:)" LAST_NUMBER, text))
		return g_strdup("a number at the end");
	numbered = g_regex_replace_literal(numbers, text, -1, 0, "0", 0, NULL);
	return g_regex_replace_literal(words, numbered, -1, 0, "a", 0, NULL);
}

static int not_an_index(const struct reader *reader, u64 line_number, const char *text)
{
	return bad_input(reader->diagnostics, phrase("'%.40s' is not an index", text), ADVICE,
			 .place = phrase("%s:%llu", reader->path, line_number));
}

/* Two lines with numbers in the same shape, or very many lines, are data in some other form. */
static int take_title(struct reader *reader, const char *line)
{
	const char *text = phrase("%.*s", JUDGED_BYTES, line), *shape = phrase_take(shape_of(text));

	for_each(title, reader->titles)
		if ((shape && !g_strcmp0(title->shape, shape)) || reader->titles.nr == MAX_TITLES)
			return not_an_index(reader, title->line_number, title->text);
	if (is_spoilt_index(text))
		return not_an_index(reader, reader->line_number, text);
	list_add_new(pool_scratch(), reader->titles, reader->line_number, text, shape);
	return 0;
}

/* Decimal, or hexadecimal after 0x. One that is too large for 32 bits stays too large. */
static bool parse_index(const char *text, u64 *index)
{
	bool hex = text[0] == '0' && g_ascii_tolower(text[1]) == 'x';
	char *end;

	*index = strtoull(text, &end, hex ? 16 : 10);
	return g_ascii_isdigit(*text) && !*end;
}

static int take_line(struct reader *reader)
{
	const char *text = content_of(reader->line);
	u32 entry;
	u64 index;

	if (!*text)
		return 0;
	if (!parse_index(text, &index))
		return reader->indices->len ? not_an_index(reader, reader->line_number, text) :
					      take_title(reader, text);
	if (index >= LL_MAX_INDEXED_COUNT)
		return refuse(reader, phrase("index %.40s is above the limit of %u", text, U32_MAX),
			      ADVICE);
	if (reader->count && index >= reader->count)
		return refuse(reader,
			      phrase("index %llu is not below the count of %llu records", index,
				     reader->count),
			      "Indices start at 0. Raise --count, or leave it out.");
	if (reader->indices->len == MAX_INDICES)
		return refuse(reader, phrase("more than %u indices", MAX_INDICES),
			      "Keep a part of the log.");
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
		    (reader->count && number >= reader->count))
			break;
		at += *at == '\r';
		if (*at != '\n')
			break;
		numbers[nr++] = number;
	}
	reader->line_number += nr;
	g_array_append_vals(reader->indices, numbers, nr);
}

int indices_read(struct diagnostics *diagnostics, const char *path, u64 count, u32 **indices,
		 u64 *nr)
{
	g_autofree struct reader *reader = g_new0(struct reader, 1);
	int err;

	reader->diagnostics = diagnostics;
	reader->path = path;
	reader->count = count;
	reader->file = fopen(path, "re");
	if (!reader->file)
		return bad_input(diagnostics,
				 phrase("cannot open %s: %s", path, g_strerror(errno)));
	reader->indices = g_array_new(false, false, sizeof(u32));
	while ((err = next_line(reader)) > 0) {
		err = take_line(reader);
		if (err)
			break;
		take_bare_numbers(reader);
	}
	if (!err && !reader->indices->len)
		err = bad_input(diagnostics, phrase("%s holds no index", path), ADVICE);
	fclose(reader->file);
	*nr = err ? 0 : reader->indices->len;
	*indices = (void *)g_array_free(reader->indices, err != 0);
	return err;
}
