// SPDX-License-Identifier: GPL-2.0
#include "rewrite/text/replace.h"

#include "rewrite/text/token.h"

struct renderer {
	GString *out;
	const char *text;
	struct replacements all;
	const char *(*filter)(void *context, const char *text);
	void *context;
};

/* An insertion comes before what starts at its place, and an outer replacement before an inner one. */
static int compare(const void *left, const void *right)
{
	const struct replacement *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end == a->start || (b->end != b->start && a->end > b->end) ? -1 : 1;
	return (a->number > b->number) - (a->number < b->number);
}

/* Whether @inner is for the same text as @outer, which does not keep that text. */
static bool is_lost(const struct replacement *outer, const struct replacement *inner)
{
	return outer->start == inner->start && outer->end == inner->end &&
	       outer->start < outer->end &&
	       !list_find(piece, outer->pieces,
			  !piece->text && piece->start == outer->start && piece->end == outer->end);
}

const struct replacement *replace_sort(struct replacements *replacements)
{
	g_autofree u32 *ends = g_new(u32, replacements->nr + 1);
	size_t depth = 0;

	if (replacements->nr)
		qsort(replacements->at, replacements->nr, sizeof(void *), compare);
	for_each(each, *replacements) {
		while (depth && ends[depth - 1] <= each->start)
			depth--;
		if (depth && (ends[depth - 1] < each->end || is_lost(each_at[-1], each)))
			return each;
		ends[depth++] = each->end;
	}
	return NULL;
}

static bool would_join(char a, char b)
{
	return (token_is_word_character(a) && token_is_word_character(b)) ||
	       (a == '/' && b == '*') || (a == b && strchr("+-&/", a));
}

static void append(GString *out, const char *text, size_t len)
{
	if (len && out->len && would_join(out->str[out->len - 1], *text))
		g_string_append_c(out, ' ');
	g_string_append_len(out, text, len);
}

static size_t first_from(struct replacements all, size_t low, u32 start)
{
	for (size_t high = all.nr; low < high;) {
		size_t middle = (low + high) / 2;

		if (all.at[middle]->start < start)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The text from @start up to @end, with those of the replacements from number @next that lie in it. */
static void render(const struct renderer *renderer, u32 start, u32 end, size_t next)
{
	struct replacements all = renderer->all;
	bool whole = !next;

	while ((next = first_from(all, next, start)) < all.nr &&
	       (all.at[next]->start < end || whole)) {
		const struct replacement *each = all.at[next++];

		if (each->end > end)
			continue;
		append(renderer->out, renderer->text + start, each->start - start);
		for_each(piece, each->pieces) {
			const char *text = piece->text;

			if (text && renderer->filter)
				text = renderer->filter(renderer->context, text);
			if (text)
				append(renderer->out, text, strlen(text));
			else
				render(renderer, piece->start, piece->end, next);
		}
		start = each->end;
	}
	append(renderer->out, renderer->text + start, end - start);
}

char *replace_apply(const char *text, struct replacements replacements,
		    const char *(*filter)(void *context, const char *text), void *context)
{
	struct renderer renderer = { g_string_new(NULL), text, replacements, filter, context };

	render(&renderer, 0, strlen(text), 0);
	return g_string_free(renderer.out, false);
}
