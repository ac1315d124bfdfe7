// SPDX-License-Identifier: GPL-2.0
/*
 * A change that would be wrong for a macro's other uses is made in a copy of its body, which takes the
 * place of the one use. Only that macro is written out: those in its body and its arguments stay. The
 * tokens after preprocessing are the same, so the requests hold for the new text too.
 */
#include "rewrite/text/work.h"

/* A maintainer would rather write a second macro than read more than this. */
#define MAX_BODY_TOKENS 400

struct written {
	const struct macro_use *use;
	const char *text;
	u64 start;
};

struct written_list {
	LIST_OF(struct written);
};

static bool is_in_the_way(const struct macro_use *use, const struct request *request)
{
	u32 start = request->parts[0][0], end = request->parts[0][1];

	for (u32 i = 0; i < 2 * request->nr_parts; i++)
		if (use->start_gap < request->parts[i / 2][i % 2] &&
		    request->parts[i / 2][i % 2] < use->end_gap)
			return true;
	return use->start_gap == start && use->end_gap == end && use->first != use->last;
}

/* The smallest use that an end of @request is inside. */
static const struct macro_use *find_use(const struct trace *trace, const struct request *request)
{
	const struct macro_use *best = NULL;

	for (u32 i = 0; i < trace->macro_uses->len; i++) {
		const struct macro_use *use = &g_array_index(trace->macro_uses, struct macro_use,
							     i);

		if (is_in_the_way(use, request) &&
		    (!best || use->end_gap - use->start_gap < best->end_gap - best->start_gap))
			best = use;
	}
	return best;
}

static bool has_rival(const struct token *name)
{
	for (const struct token *token = name->original->tokens; token->len; token++)
		if (original_is_directive(token, "define") && token + 2 != name &&
		    token_equals(token + 2, name))
			return true;
	return false;
}

static const char *why_not(const struct macro_use *use)
{
	if (!use->definition)
		return "which is not defined in a file of the tree";
	if (original_run_end(use->definition) - use->definition > MAX_BODY_TOKENS)
		return "which has other uses, and is too long to write out here";
	if (has_rival(use->definition))
		return "which has other uses, and more than one definition";
	if (use->first->run != use->last->run)
		return "whose arguments have a directive among them";
	return NULL;
}

/* Sets @first to the first token of argument @n, and returns the token after its last. */
static const struct token *find_argument(const struct macro_use *use, const struct macro *macro,
					 int n, const struct token **first)
{
	bool rest = macro->variadic && n == macro->nr_parameters - 1;
	const struct token *token = use->first + 2;

	for (int depth = 0; token < use->last && n; token++) {
		depth += token_is(token, "(") - token_is(token, ")");
		n -= !depth && token_is(token, ",");
	}
	*first = token;
	for (int depth = 0; token < use->last && (depth || rest || !token_is(token, ",")); token++)
		depth += token_is(token, "(") - token_is(token, ")");
	return token;
}

static bool follows_space(const struct token *token)
{
	return token[-1].text + token[-1].len != token->text;
}

static void append_string(GString *out, const struct token *first, const struct token *end)
{
	g_string_append_c(out, '"');
	for (const struct token *token = first; token < end; token++) {
		g_string_append(out, token > first && follows_space(token) ? " " : "");
		for (const char *c = token->text; c < token->text + token->len; c++)
			g_string_append_printf(out, "%s%c", strchr("\"\\", *c) ? "\\" : "", *c);
	}
	g_string_append_c(out, '"');
}

/* A line of the body becomes a line, as far to the right of the first as it was. */
static void append_space(GString *out, const struct macro_use *use, const struct macro *macro,
			 const struct token *token)
{
	const struct original *here = use->first->original, *there = token->original;
	const char *first, *own;

	if (token->line == token[-1].line) {
		g_string_append(out, follows_space(token) ? " " : "");
		return;
	}
	first = original_indentation(there, original_start(macro->body));
	own = original_indentation(there, original_start(token));
	g_string_append_printf(out, "%s%s%s", here->newline,
			       original_indentation(here, original_start(use->first)),
			       own + (g_str_has_prefix(own, first) ? strlen(first) : 0));
}

static const char *write_use(const struct macro_use *use)
{
	struct macro macro = expand_read_macro(use->definition);
	GString *out = g_string_new(NULL);

	for (const struct token *token = macro.body; token < macro.end; token++) {
		bool quoted = token_is(token, "#") && expand_parameter(&macro, token + 1) >= 0;
		int n = expand_parameter(&macro, token + quoted);
		const struct token *first = token, *end = token + 1;

		if (token_is(token, "##"))
			continue;
		if (token > macro.body && !token_is(token - 1, "##"))
			append_space(out, use, &macro, token);
		if (n >= 0)
			end = find_argument(use, &macro, n, &first);
		if (quoted)
			append_string(out, first, end);
		else if (first < end)
			g_string_append_len(out, first->text,
					    end[-1].text + end[-1].len - first->text);
		else if (token_is(token - 1, "##") && token_is(token - 2, ","))
			g_string_truncate(out, out->len - 1);
		token += quoted;
	}
	return phrase_take(g_string_free(out, false));
}

static void shift(u32 *offset, u32 from, int by)
{
	if (*offset >= from)
		*offset += by;
}

static void shift_text_edits(struct edits *edits, const char *path, u32 from, int by)
{
	for_each(edit, list_select(each, edits->text_edits, !strcmp(each->path, path))) {
		shift(&edit->open, from, by);
		shift(&edit->close, from, by);
		shift(&edit->replacement.start, from, by);
		shift(&edit->replacement.end, from, by);
		for_each(piece, edit->replacement.pieces) {
			shift(&piece->start, from, by);
			shift(&piece->end, from, by);
		}
	}
}

/* A use inside another waits for the next round. */
static const char *write_file(struct edits *edits, const struct original *original,
			      struct written_list all)
{
	GString *out = g_string_new(NULL);
	u32 at = 0;

	for_each(written,
		 list_sort(list_select(each, all, each->use->first->original == original), start)) {
		u32 start = written->start, end = original_end(written->use->last);

		if (start < at)
			continue;
		g_string_append_len(out, original->text + at, start - at);
		shift_text_edits(edits, original->path, out->len + end - start,
				 (int)(strlen(written->text) - (end - start)));
		g_string_append(out, written->text);
		at = end;
	}
	return pool_keep(edits->pool,
			 g_string_free(g_string_append(out, original->text + at), false));
}

static void start_over(struct edits *edits, struct written_list all)
{
	struct new_files files = {};

	for_each(written, all) {
		const struct original *original = written->use->first->original;
		const char *name = intern(token_text(written->use->first)), *text;

		if (!names_have(edits->written_out, name))
			list_add(edits->pool, edits->written_out, name);
		if (list_with(files, path, original->path))
			continue;
		text = write_file(edits, original, all);
		list_add_new(edits->pool, files, original->path, text, strlen(text));
	}
	for_each(file, edits->current->changed)
		if (!list_with(files, path, file->path))
			list_add(edits->pool, files, file);
	edits->current = originals_new(edits->originals->facts, edits->pool, files);
}

static int refuse_request(struct edits *edits, const struct request *request,
			  const struct macro_use *use, const char *why)
{
	const struct trace *trace = edits->originals->traces[request->file->number];
	u32 gap = MIN(request->parts[0][0], trace->offsets->len - 1);
	const char *reason =
		request->placements.nr ?
			"this text is compiled in several ways, which need different changes" :
			"this would have to change, but cannot be traced to one piece of the source";

	if (use)
		reason = phrase("the change would have to be made inside the macro %s, %s",
				token_text(use->first), why ?: "where macros nest too deeply");
	return edits_refuse(edits, request->file, g_array_index(trace->offsets, u32, gap), reason);
}

int write_out_macros(struct edits *edits, struct requests unplaced, bool last_chance)
{
	struct written_list all = {};
	int err = 0;

	for_each(request, unplaced) {
		const struct macro_use *use =
			find_use(edits->current->traces[request->file->number], request);
		const char *why = use ? why_not(use) : NULL;

		if (!use || why || last_chance)
			err = refuse_request(edits, request, use, why);
		else
			list_add_new(pool_scratch(), all, use, write_use(use),
				     original_start(use->first));
	}
	if (!err)
		start_over(edits, all);
	return err;
}
