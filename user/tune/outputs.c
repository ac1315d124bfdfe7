// SPDX-License-Identifier: GPL-2.0
/*
 * Two texts are read side by side. Where both have a number, with any spaces that pad it, the two
 * numbers are taken whole; all else must be equal byte for byte. A mask belongs to one place in the
 * first run's text, so a timing that varies hides no other number, even on its own line. The spaces
 * on either side of a number that differs may differ too. Binary data has no numbers.
 */
#include "base/file.h"
#include "tune/outputs.h"

/* A larger file is mapped. It is removed before the next run, and never written over. */
#define MAX_READ_BYTES (1 << 20)
#define MAX_COPIED_BYTES (64 << 20)
#define MAX_QUOTED_BYTES 60

enum reading {
	/* Only the numbers that are masked may differ. */
	READING_STRICT,
	READING_LENIENT,
	/* As lenient, and masks the numbers that differ. */
	READING_LEARNING,
};

struct text {
	const char *start, *at, *end;
};

static GBytes *contents_of(const char *path)
{
	g_autoptr(GMappedFile) mapped = NULL;
	struct stat status;
	char *bytes;
	size_t len;

	if (lstat(path, &status))
		return NULL;
	if (!S_ISREG(status.st_mode)) {
		bytes = g_file_read_link(path, NULL) ?: g_strdup("");
		return g_bytes_new_take(bytes, strlen(bytes));
	}
	if (status.st_size <= MAX_READ_BYTES)
		return g_file_get_contents(path, &bytes, &len, NULL) ?
			       g_bytes_new_take(bytes, len) :
			       NULL;
	mapped = g_mapped_file_new(path, false, NULL);
	return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

static void release(void *bytes)
{
	g_bytes_unref(bytes);
}

struct output *outputs_add(struct outputs *outputs, const char *name, GBytes *bytes)
{
	return list_add_new(&outputs->pool, outputs->all, pool_printf(&outputs->pool, "%s", name),
			    pool_adopt(&outputs->pool, bytes, release));
}

void outputs_take(struct outputs *outputs, const struct project *project,
		  const struct outcome *outcome)
{
	outputs_add(outputs, "standard output", contents_of(outcome->out));
	outputs_add(outputs, "standard error", contents_of(outcome->err));
	/* libtool's script may link the program itself when it is first run. */
	for_each(path, list_select(each, outcome->written, !strstr(each, ".libs/lt-")))
		outputs_add(outputs, path, contents_of(phrase("%s/%s", project->tree, path)));
}

/* The next run writes over it, so it is copied; or if it is large, its checksum stands for it. */
void outputs_take_outside(struct outputs *outputs, const char *path)
{
	g_autoptr(GBytes) bytes = contents_of(path);
	size_t len = 0;
	const void *data = bytes ? g_bytes_get_data(bytes, &len) : NULL;

	if (len > MAX_COPIED_BYTES) {
		data = phrase_take(g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes));
		/* With its NUL, it is binary data. */
		len = strlen(data) + 1;
	}
	outputs_add(outputs, path, bytes ? g_bytes_new(data, len) : NULL)->outside = true;
}

bool outputs_are_empty(const struct outputs *outputs)
{
	return !list_find(each, outputs->all,
			  !each->left_out && (!each->bytes || g_bytes_get_size(each->bytes)));
}

static struct text text_of(GBytes *bytes)
{
	size_t len;
	const char *start = g_bytes_get_data(bytes, &len) ?: "";

	return (struct text){ start, start, start + len };
}

static const char *skip(const char *at, const char *end, const char *characters)
{
	while (at < end && strchr(characters, *at))
		at++;
	return at;
}

/* Past one of @marks, a sign if @signed_digits, and at least one digit; else @at. */
static const char *skip_part(const char *at, const char *end, const char *marks, bool signed_digits)
{
	const char *digits = at + 1, *past;

	if (at == end || !strchr(marks, *at))
		return at;
	digits += signed_digits && digits < end && strchr("+-", *digits);
	past = skip(digits, end, G_CSET_DIGITS);
	return past > digits ? past : at;
}

/* The end of the number at @text's position, or NULL if there is none. */
static const char *number_end(const struct text *text)
{
	const char *end = text->end, *at = skip(text->at, end, " ");

	at += at < end && *at == '-';
	if (at == end || !g_ascii_isdigit(*at))
		return NULL;
	if (end - at > 2 && !memcmp(at, "0x", 2))
		return skip(at + 2, end, G_CSET_DIGITS "abcdefABCDEF");
	at = skip_part(skip(at, end, G_CSET_DIGITS), end, ".", false);
	return skip_part(at, end, "eE", true);
}

static const char *quote_line(const struct text *text)
{
	const char *start = text->at, *end = text->at;

	while (start > text->start && start[-1] != '\n' && text->at - start < MAX_QUOTED_BYTES / 2)
		start--;
	while (end < text->end && *end != '\n' && end - start < MAX_QUOTED_BYTES)
		end++;
	return phrase("\"%s\"", phrase_printable(phrase("%.*s", (int)(end - start), start)));
}

static const char *describe(const char *name, const struct text *old, const struct text *new)
{
	size_t line = 1;

	for (const char *at = old->start; at < old->at; at++)
		line += *at == '\n';
	return phrase("line %zu of %s is %s and not %s", line, name, quote_line(new),
		      quote_line(old));
}

/* Whether the number at @old's position may differ. */
static bool may_differ(struct outputs *reference, struct output *output, const struct text *old,
		       enum reading reading)
{
	size_t place = skip(old->at, old->end, " ") - old->start;

	if (output->mask && output->mask[place / 8] >> place % 8 & 1)
		return true;
	if (reading != READING_LEARNING)
		return reading == READING_LENIENT;
	if (!output->mask)
		output->mask = pool_array(&reference->pool, u8, (old->end - old->start) / 8 + 1);
	output->mask[place / 8] |= 1 << place % 8;
	if (!reference->nr_masked++)
		reference->example = pool_printf(&reference->pool, "%s", quote_line(old));
	return true;
}

static const char *compare_texts(struct outputs *reference, struct output *output, struct text old,
				 struct text new, enum reading reading)
{
	while (old.at < old.end && new.at < new.end) {
		const char *old_end = number_end(&old), *new_end = number_end(&new);
		bool numbers = old_end && new_end, equal;

		if (!numbers) {
			old_end = MAX(skip(old.at, old.end, " "), old.at + 1);
			new_end = MAX(skip(new.at, new.end, " "), new.at + 1);
		}
		equal = old_end - old.at == new_end - new.at &&
			!memcmp(old.at, new.at, old_end - old.at);
		if (!equal && !(numbers && may_differ(reference, output, &old, reading)))
			return describe(output->name, &old, &new);
		old.at = equal ? old_end : skip(old_end, old.end, " ");
		new.at = equal ? new_end : skip(new_end, new.end, " ");
	}
	return old.at < old.end || new.at < new.end ? describe(output->name, &old, &new) : NULL;
}

static bool is_binary(struct text text)
{
	return memchr(text.start, 0, text.end - text.start);
}

static const char *compare_one(struct outputs *reference, struct output *old,
			       const struct output *new, enum reading reading)
{
	if (old->left_out)
		return NULL;
	if (!old->bytes || !new->bytes)
		return old->bytes == new->bytes ?
			       NULL :
			       phrase("%s is removed in only one run", old->name);
	if (g_bytes_equal(old->bytes, new->bytes))
		return NULL;
	if (is_binary(text_of(old->bytes)) || is_binary(text_of(new->bytes)))
		return phrase("%s has other bytes", old->name);
	return compare_texts(reference, old, text_of(old->bytes), text_of(new->bytes), reading);
}

/* Both lists are in the order of one walk through the tree. */
static const char *compare_all(struct outputs *reference, const struct outputs *other,
			       enum reading reading)
{
	const char *difference = NULL;

	for (size_t i = 0; !difference && i < MAX(reference->all.nr, other->all.nr); i++) {
		struct output *old = reference->all.at[i], *new = other->all.at[i];

		if (old && new && !strcmp(old->name, new->name))
			difference = compare_one(reference, old, new, reading);
		else
			difference = phrase("%s is written in only one run",
					    !old || (new &&list_with(other->all, name, old->name)) ?
						    new->name :
						    old->name);
	}
	return difference;
}

const char *outputs_compare(const struct outputs *reference, const struct outputs *other)
{
	return compare_all((struct outputs *)reference, other, READING_STRICT);
}

const char *outputs_learn(struct outputs *reference, const struct outputs *other)
{
	for_each(old, list_select(each, reference->all, each->outside))
		old->left_out |= !!compare_one(reference, old,
					       list_with(other->all, name, old->name),
					       READING_LENIENT);
	return compare_all(reference, other, READING_LENIENT) ?:
		       compare_all(reference, other, READING_LEARNING);
}
