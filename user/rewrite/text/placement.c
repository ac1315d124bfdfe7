// SPDX-License-Identifier: GPL-2.0
/*
 * A request can be made in any frame that has an edge at each of its ends. It is right there only if
 * every occurrence of that text, in every file, asks for the same change. So each request starts with
 * its best placement, those whose number falls short of the occurrences move on to their next, and
 * this repeats until none moves. Text that only wraps something is best outside any macro. Other text
 * is best where the tokens are spelt, so that the use of a macro is not lost.
 */
#include "rewrite/text/work.h"

static void find_gaps(const struct trace *trace, struct request *request)
{
	for (u32 i = 0; i < request->nr_parts && !request->traced; i++)
		for (u32 end = 0; end < 2; end++)
			request->parts[i][end] = trace_gap(trace, request->parts[i][end]);
	request->traced = true;
}

/* A comma outside parentheses could part a macro's argument in two. */
static bool has_bare_comma(const char *text)
{
	for (int depth = 0; *text; text++) {
		depth += (*text == '(') - (*text == ')');
		if (*text == ',' && !depth)
			return true;
	}
	return false;
}

static bool is_best_outside(const struct request *request)
{
	return (request->nr_parts == 1 && list_find(term, request->terms, !term->text)) ||
	       has_bare_comma(request->text);
}

/* In a macro's body, a parameter would take the place of a new word with its name. */
static bool names_parameter(const struct request *request, const struct token *token)
{
	const struct token *hash = token->original->tokens + token->run;
	struct lexer lexer = { request->text };
	struct macro macro;
	struct token word;

	if (!token->in_directive)
		return false;
	macro = expand_read_macro(hash + 2);
	while (token_next(&lexer, &word))
		if (expand_parameter(&macro, &word) >= 0)
			return true;
	return false;
}

static void style(struct edits *edits, struct edit_placement *placement)
{
	const struct original *original = placement->first->original;
	struct replacement *replacement = &placement->replacement;
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%p %u %u", original, replacement->start, replacement->end);
	for_each(piece, replacement->pieces) {
		if (piece->text && strchr(piece->text, '\n'))
			piece->text = pool_printf(
				edits->pool, "%s",
				original_styled(original, piece->text,
						original_indentation(original, replacement->start),
						placement->first->in_directive));
		if (piece->text)
			g_string_append_printf(key, "@%s", piece->text);
		else
			g_string_append_printf(key, "@%u-%u", piece->start, piece->end);
	}
	placement->key = pool_keep(edits->pool, g_string_free(key, false));
}

static void try_frame(struct edits *edits, const struct trace *trace, struct request *request,
		      const struct edge *start)
{
	g_autofree u32(*offsets)[2] = g_malloc(request->nr_parts * sizeof(*offsets));
	const struct token *last = NULL;

	for (u32 i = 0; i < request->nr_parts; i++) {
		const struct edge *from = trace_edge(trace, request->parts[i][0], start->frame,
						     false);
		const struct edge *to = trace_edge(trace, request->parts[i][1], start->frame, true);

		if (!from || !to || from->token->original != start->token->original ||
		    to->token->original != start->token->original || to->token < from->token)
			return;
		offsets[i][0] = original_start(from->token);
		offsets[i][1] = original_end(to->token);
		last = last ?: to->token;
	}
	if (!names_parameter(request, start->token))
		style(edits,
		      list_add_new(edits->pool, request->placements, start->token, last,
				   { offsets[0][0], offsets[0][1],
				     edits_pieces(edits, request, offsets), request->number }));
}

void placement_find(struct edits *edits, struct request *request)
{
	const struct trace *trace = edits->current->traces[request->file->number];
	struct edit_placement **all;
	u32 nr;

	find_gaps(trace, request);
	request->placements.any = (struct any_list){};
	request->chosen = 0;
	for_each_edge(edge, trace, request->parts[0][0])
		if (edge == trace_edge(trace, edge->gap, edge->frame, false))
			try_frame(edits, trace, request, edge);
	all = request->placements.at;
	nr = is_best_outside(request) ? 0 : request->placements.nr;
	for (u32 i = 0; i < nr / 2; i++) {
		struct edit_placement *outer = all[i];

		all[i] = all[nr - 1 - i];
		all[nr - 1 - i] = outer;
	}
}

static struct edit_placement *chosen(const struct request *request)
{
	return request->chosen < request->placements.nr ? request->placements.at[request->chosen] :
							  NULL;
}

/* The occurrences are all counted once every file that includes the text is traced. */
static int trace_users(struct edits *edits)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);

	for_each(request, edits->requests)
		if (chosen(request))
			g_hash_table_add(wanted, (void *)chosen(request)->first->original->path);
	return originals_trace(edits->current, originals_users(edits->current, wanted));
}

static void ask_at(struct edits *edits, const struct request *model, const struct trace *trace,
		   u32 gap)
{
	struct request *request = edits_new_request(edits, model->text, 1, trace->file);

	request->parts[0][0] = gap;
	request->parts[0][1] = gap + 1;
	request->traced = true;
	request->number = model->number;
	placement_find(edits, list_add(edits->pool, edits->requests, request));
}

/* Repeats each request that is for everywhere at the other occurrences of its token. */
static void spread(struct edits *edits)
{
	g_autoptr(GHashTable) models = g_hash_table_new(NULL, NULL);

	for_each(request, edits->requests) {
		const struct edit_placement *placement = chosen(request);

		if (request->everywhere && placement && placement->first->in_directive)
			g_hash_table_insert(models, (void *)placement->first, request);
		request->everywhere = false;
	}
	for (u32 f = 0; f < edits->current->facts->files.nr && g_hash_table_size(models); f++) {
		const struct trace *trace = edits->current->traces[f];

		for (u32 i = 0; trace && i < trace->edges->len; i++) {
			const struct edge *edge = &g_array_index(trace->edges, struct edge, i);
			const struct request *model = g_hash_table_lookup(models, edge->token);

			if (model && !edge->after && edge->frame != NO_FRAME)
				ask_at(edits, model, trace, edge->gap);
		}
	}
}

static const char *key_of(const struct request *request)
{
	GString *key = g_string_new(NULL);

	for (u32 i = 0; i < request->nr_parts; i++)
		g_string_append_printf(key, "%u %u ", request->parts[i][0], request->parts[i][1]);
	g_string_append_printf(key, "@%u %s", request->file->number, request->text);
	return phrase_take(g_string_free(key, false));
}

static void drop_repeats(struct edits *edits)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct requests all = edits->requests;

	edits->requests = (struct requests){};
	for_each(request, all)
		if (g_hash_table_add(seen, (void *)key_of(request)))
			list_add(edits->pool, edits->requests, request);
}

/* Returns whether any request has moved on. */
static bool move_on(struct edits *edits)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	struct requests placed = list_select(request, edits->requests, chosen(request));
	bool moved = false;

	for_each(request, placed) {
		void *key = (void *)chosen(request)->key;

		g_hash_table_insert(
			counts, key,
			GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1));
	}
	for_each(request, placed) {
		const struct edit_placement *placement = chosen(request);
		u32 count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, placement->key));

		if (count != placement->first->uses[0] || count != placement->last->uses[1]) {
			request->chosen++;
			moved = true;
		}
	}
	return moved;
}

int placement_choose(struct edits *edits, struct requests *unplaced)
{
	struct facts_files files = {};
	int err;

	for_each(request, edits->requests)
		list_add(pool_scratch(), files, request->file);
	err = originals_trace(edits->current, files);
	if (err)
		return err;
	for_each(request, edits->requests)
		placement_find(edits, request);
	err = trace_users(edits);
	if (err)
		return err;
	spread(edits);
	drop_repeats(edits);
	while (!err && move_on(edits))
		err = trace_users(edits);
	*unplaced = list_select(request, edits->requests, !chosen(request));
	return err;
}
