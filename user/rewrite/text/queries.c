// SPDX-License-Identifier: GPL-2.0
/* What a rewriter may ask about the user's text before it chooses an edit. */
#include "rewrite/text/work.h"

/* NULL if the compiler could not be run, which edits_apply() will find too. */
static const struct trace *trace_of(struct edits *edits, const struct facts_file *file)
{
	struct facts_files files = {};

	if (edits->originals->traces[file->number])
		return edits->originals->traces[file->number];
	list_add(pool_scratch(), files, file);
	originals_trace(edits->originals, files);
	return edits->originals->traces[file->number];
}

bool edits_is_in_macro(struct edits *edits, struct stretch stretch)
{
	const struct trace *trace = trace_of(edits, stretch.file);
	const struct edge *innermost = NULL;
	u32 gap;

	if (!trace)
		return false;
	gap = trace_gap(trace, stretch.start);
	for_each_edge(edge, trace, gap)
		innermost = edge;
	return innermost && innermost->token->in_directive;
}

bool edits_is_conditional(struct edits *edits, struct stretch stretch)
{
	const struct trace *trace = trace_of(edits, stretch.file);
	const struct edge *edge = trace ? trace_edges(trace, trace_gap(trace, stretch.start) + 1) :
					  NULL;
	int depth = 0;

	while (edge && edge < trace_end(trace) && !(edge->frame & 1))
		edge++;
	if (!edge || edge == trace_end(trace))
		return true;
	for (const struct token *token = edge->token->original->tokens; token < edge->token;
	     token++)
		depth += original_is_directive(token, "if ifdef ifndef") -
			 original_is_directive(token, "endif");
	return depth;
}

static void add_skipped(struct token_list *skipped, const struct token *token,
			const struct token *end)
{
	for (; token < end; token++)
		if (!token->in_directive && !token->uses[0] &&
		    token == token->original->tokens + token->run)
			list_add(pool_scratch(), *skipped, token);
}

struct token_list edits_skipped(struct edits *edits, struct stretch stretch)
{
	const struct trace *trace = trace_of(edits, stretch.file);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const struct edge *first = NULL, *last = NULL;
	struct token_list skipped = {};
	u32 end = trace ? trace_gap(trace, stretch.end) : 0;

	if (!trace)
		return skipped;
	for (const struct edge *edge = trace_edges(trace, trace_gap(trace, stretch.start) + 1);
	     edge < trace_end(trace) && edge->gap < end; edge++) {
		const struct original *original = edge->token->original;

		if (edge->token->in_directive)
			continue;
		first = first ?: edge;
		if (original == first->token->original)
			last = !last || edge->token > last->token ? edge : last;
		else if (g_hash_table_add(seen, (void *)original))
			add_skipped(&skipped, original->tokens, original->end);
	}
	if (first)
		add_skipped(&skipped, first->token, last->token);
	return skipped;
}

bool edits_can_replace(struct edits *edits, const struct stretch *parts, u32 nr)
{
	struct request *request = edits_request_for(edits, "", parts, nr);

	if (trace_of(edits, parts->file))
		placement_find(edits, request);
	return request->placements.nr;
}

static bool has_word(const struct original *original, const char *word)
{
	if (!original || !token_occurs(original->text, word))
		return false;
	for (const struct token *token = original->tokens; token->len; token++)
		if (token_is(token, word))
			return true;
	return false;
}

bool edits_name_is_taken(struct edits *edits, const char *name)
{
	struct originals *originals = edits->originals;
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for_each(file, originals->facts->files)
		for_each(path, file->compilation->reads)
			if (g_hash_table_add(seen, (void *)path) &&
			    has_word(originals_get(originals, path), name))
				return true;
	return originals_have_word(originals, name);
}
