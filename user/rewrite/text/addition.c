// SPDX-License-Identifier: GPL-2.0
/* New lines between the declarations of a file, and new files. */
#include <sys/stat.h>

#include "rewrite/text/work.h"

/* All the declarations at file scope that have @inside in them, such as a struct and its typedef. */
static struct stretch find_declaration(struct stretch inside)
{
	struct stretch found = inside;

	for_each(cursor,
		 cursor_children(clang.getTranslationUnitCursor(inside.file->unit.parsed))) {
		struct stretch each = stretch_of_cursor(inside.file, *cursor);

		if (each.start <= inside.start && inside.start < each.end &&
		    !g_str_has_prefix(cursor_place(*cursor), DIALECT_PRELUDE)) {
			found.start = MIN(found.start, each.start);
			found.end = MAX(found.end, each.end);
		}
	}
	return found;
}

static bool is_one_of(const struct trace *trace, u32 n, const char *words)
{
	struct token token = trace_token(trace, n);

	return token_among(&token, words);
}

/* Macros that are empty in this build, such as EXPORT, may be a part of the declaration. */
static const struct token *first_token(const struct trace *trace, u32 gap)
{
	const struct token *found = NULL;

	for_each_edge(edge, trace, gap) {
		const struct token *token = edge->token;

		if (edge->after || !(edge->frame & 1))
			continue;
		if (!found || found->original != token->original || found->run != token->run ||
		    original_has_blank_line(token->original, original_end(token - 1),
					    original_start(token)))
			found = token;
	}
	return found;
}

static const struct token *last_token(const struct trace *trace, u32 gap)
{
	for_each_edge(edge, trace, gap)
		if (edge->after && edge->frame & 1)
			return edge->token;
	return NULL;
}

static bool is_function(struct stretch whole)
{
	return list_find(each, whole.file->unit.definitions,
			 each->body && each->root->end == whole.end);
}

/* The token of a file, and not of a macro, with which the declaration starts or ends. */
static const struct token *find_end(const struct trace *trace, struct stretch inside, bool after)
{
	struct stretch whole = find_declaration(inside);
	u32 gap = trace_gap(trace, after ? whole.end : whole.start), nr = trace->offsets->len - 1;
	const struct token *token = NULL;

	if (!nr)
		return NULL;
	if (after) {
		while (!is_function(whole) && gap < nr && !is_one_of(trace, gap - 1, ";"))
			gap++;
		while (gap <= nr && !(token = last_token(trace, gap)))
			gap++;
		return token;
	}
	while (gap && !is_one_of(trace, gap - 1, "; }"))
		gap--;
	while (!(token = first_token(trace, gap)) && gap)
		gap--;
	return token;
}

static int add_file(struct edits *edits, const struct original *beside,
		    const struct addition *addition)
{
	const char *slash = strrchr(beside->path, '/');
	const char *path = intern(phrase("%.*s%s", slash ? (int)(slash + 1 - beside->path) : 0,
					 beside->path, addition->name));
	const char *text = pool_printf(edits->pool, "%s",
				       original_styled(beside, addition->lines, "", false));
	const struct new_file *same = list_with(edits->added, path, path);
	struct stat unused;

	if (same ? strcmp(same->text, text) :
		   !lstat(phrase("%s/%s", edits->originals->facts->project->root, path), &unused))
		return bad_input(edits->obstacles, "the patch would add this file, but it exists",
				 .place = phrase("%s:1", path));
	if (!same)
		list_add_new(edits->pool, edits->added, path, text, strlen(text));
	return 0;
}

static void insert(struct edits *edits, const struct original *original, u32 offset,
		   const char *text)
{
	struct changed_file *file = edits_changed(edits, original);
	struct replacement *replacement;

	if (list_find(each, file->replacements,
		      each->start == offset && each->end == offset &&
			      !strcmp(each->pieces.at[0]->text, text)))
		return;
	replacement = list_add_new(edits->pool, file->replacements, offset, offset,
				   .number = ++edits->nr_numbers);
	list_add_new(edits->pool, replacement->pieces, pool_printf(edits->pool, "%s", text));
}

static void add_lines(struct edits *edits, const struct token *token, const char *given, bool after)
{
	const struct original *original = token->original;
	const char *lines = phrase_take(g_strchomp(g_strdup(given)));
	u32 offset = after ? original_trail(token) : original_lead(token);
	bool at_start = !after && original_starts_line(original, offset);

	if (after)
		lines = phrase("\n\n%s%s", lines, token[1].line == token->line ? "\n" : "");
	else
		lines = phrase("%s%s\n\n", at_start ? "" : "\n", lines);
	insert(edits, original, at_start ? original_line_start(original, offset) : offset,
	       original_styled(original, lines, "", false));
}

int addition_place(struct edits *edits, const struct addition *addition)
{
	struct stretch inside = addition->inside;
	struct facts_place place = facts_place(edits->current->facts, inside.file, inside.start);
	const struct token *token = NULL;

	if (!place.outside && originals_get(edits->current, place.path))
		token = find_end(edits->current->traces[inside.file->number], inside,
				 addition->after);
	if (!token)
		return edits_refuse(edits, inside.file, inside.start,
				    "this declaration cannot be traced to its source");
	if (addition->name)
		return add_file(edits, token->original, addition);
	add_lines(edits, token, addition->lines, addition->after);
	return 0;
}
