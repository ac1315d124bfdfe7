// SPDX-License-Identifier: GPL-2.0
/*
 * The output of -E -dD has every definition of a macro in its place, and says from which line each
 * token comes. Between two directives the macros do not change, so each such run of lines that
 * yields tokens is expanded again, and the result is laid beside the compiler's. Where they differ,
 * only the tokens before the first difference and after the last are traced.
 */
#include "rewrite/text/trace.h"

struct definition_line {
	/* At the name, in the output. */
	const char *text;
	const struct original *original;
	u32 line;
	/* Read at the first use. */
	struct macro macro;
};

struct inclusion {
	const char *name;
	const struct original *original;
	u32 frame;
};

struct tracer {
	struct originals *originals;
	struct trace *trace;
	struct pool pool;
	struct expander expander;
	/* Of struct definition_line, by name. */
	GHashTable *macros;
	GString *key;
	GArray *inclusions;
	u32 nr_inclusions;

	/* NULL after a #line that names another file. Its line is that of the output plus `shift`. */
	const struct original *original;
	u32 shift;
	/* The run of lines from which the tokens since `first` come, and the line of the latest. */
	const struct token *run;
	u32 first, line;
};

struct names trace_flags(void)
{
	return names_of("-E", "-w", "-D__LINE__=0", "-D__DATE__=\"\"", "-D__TIME__=\"\"",
			"-D__TIMESTAMP__=\"\"");
}

bool trace_read_marker(const char *hash, struct marker *marker)
{
	const char *end = strchrnul(hash, '\n'), *open = memchr(hash, '"', end - hash), *close;

	if (hash[1] != ' ' || !g_ascii_isdigit(hash[2]) || !open)
		return false;
	close = memrchr(open, '"', end - open);
	if (close == open)
		return false;
	*marker = (struct marker){ phrase_take(g_strcompress(
					   phrase("%.*s", (int)(close - open - 1), open + 1))),
				   strtoul(hash + 2, NULL, 10), memchr(close, '1', end - close),
				   memchr(close, '2', end - close) };
	return true;
}

static const struct token *find_definition(struct tracer *tracer,
					   const struct definition_line *line,
					   const struct token *name)
{
	const struct original *original = line->original;

	if (original) {
		const struct token *hash = original->tokens +
					   original_token_on(original, line->line)->run;

		if (original_is_directive(hash, "define") && token_equals(hash + 2, name))
			return hash + 2;
	}
	return original_new(&tracer->pool, NULL,
			    pool_printf(&tracer->pool, "#%.*s", (int)strcspn(line->text, "\n"),
					line->text))
		       ->tokens +
	       1;
}

static const char *key_of(struct tracer *tracer, const struct token *name)
{
	return g_string_append_len(g_string_truncate(tracer->key, 0), name->text, name->len)->str;
}

static struct macro *find_macro(void *context, const struct token *name)
{
	struct tracer *tracer = context;
	struct definition_line *line = g_hash_table_lookup(tracer->macros, key_of(tracer, name));

	if (line && !line->macro.name)
		line->macro = expand_read_macro(find_definition(tracer, line, name));
	return line ? &line->macro : NULL;
}

struct token trace_token(const struct trace *trace, u32 n)
{
	const u32 *starts = (void *)trace->starts->data;

	return (struct token){ trace->flat->str + starts[n], starts[n + 1] - starts[n] - 1 };
}

/* What #, ## and macros such as __FILE__ make is not worked out here, nor are \u escapes. */
static bool may_be(const struct token *ours, struct token theirs)
{
	return token_equals(ours, &theirs) || !ours->original ||
	       (!strncmp(ours->text, "__", 2) && !token_is_word(&theirs)) ||
	       (*ours->text == *theirs.text && memchr(ours->text, '\\', ours->len)) ||
	       (token_is_word(ours) && memchr(theirs.text, '\\', theirs.len));
}

static bool can_change(const struct token *token)
{
	return token->original && token->original->path;
}

static void add_edge(struct trace *trace, const struct expanded *item, u32 gap, bool after)
{
	struct edge edge = { item->token, item->frame, gap, after };

	if (!can_change(item->token))
		return;
	((struct token *)item->token)->uses[after]++;
	g_array_append_val(trace->edges, edge);
}

/* @open has the uses that have not ended yet. */
static void note_use(struct trace *trace, const struct expanded *item, u32 gap, GArray *open)
{
	struct macro_use use = { item->token, item->token, item->macro->name, gap, gap };

	if (!can_change(item->token) || item->token->in_directive || item->frame == NO_FRAME)
		return;
	if (item->kind == EXPANDED_BEFORE) {
		g_array_append_val(open, use);
		return;
	}
	for (u32 i = open->len; i--;) {
		use = g_array_index(open, struct macro_use, i);
		if (use.definition != item->macro->name)
			continue;
		use.last = item->token;
		use.end_gap = gap;
		use.definition = can_change(use.definition) ? use.definition : NULL;
		g_array_append_val(trace->macro_uses, use);
		g_array_set_size(open, i);
		return;
	}
}

/* Lists the tokens among @items. _Pragma() becomes a directive, so its four turn into marks. */
static GPtrArray *list_tokens(GArray *items)
{
	GPtrArray *tokens = g_ptr_array_new();
	u32 in_pragma = 0;

	for (u32 i = 0; i < items->len; i++) {
		struct expanded *item = &g_array_index(items, struct expanded, i);

		if (item->kind != EXPANDED_TOKEN)
			continue;
		if (token_is(item->token, "_Pragma"))
			in_pragma = 4;
		if (in_pragma)
			*item = (struct expanded){ --in_pragma ? EXPANDED_BEFORE : EXPANDED_AFTER,
						   NO_FRAME, item->token };
		else
			g_ptr_array_add(tokens, (void *)item->token);
	}
	return tokens;
}

static void align(struct trace *trace, GArray *items, u32 first)
{
	g_autoptr(GArray) open = g_array_new(false, false, sizeof(struct macro_use));
	g_autoptr(GPtrArray) tokens = list_tokens(items);
	u32 end = trace->starts->len - 1, nr = tokens->len, both = MIN(nr, end - first);
	u32 head = 0, tail = 0, n = 0;

	while (head < both && may_be(tokens->pdata[head], trace_token(trace, first + head)))
		head++;
	while (head + tail < both &&
	       may_be(tokens->pdata[nr - 1 - tail], trace_token(trace, end - 1 - tail)))
		tail++;
	for (u32 i = 0; i < items->len; i++) {
		struct expanded item = g_array_index(items, struct expanded, i);
		bool is_token = item.kind == EXPANDED_TOKEN, late = n + is_token > head;
		u32 gap = !late ? first + n : end - MIN(nr - n, tail);

		if (late && nr - n > tail)
			item.frame = NO_FRAME;
		if (item.kind != EXPANDED_AFTER)
			add_edge(trace, &item, gap, false);
		if (item.kind != EXPANDED_BEFORE)
			add_edge(trace, &item, gap + (is_token && (!late || nr - n <= tail)), true);
		if (item.macro)
			note_use(trace, &item, gap, open);
		n += is_token;
	}
}

static struct inclusion *current(const struct tracer *tracer)
{
	return &g_array_index(tracer->inclusions, struct inclusion, tracer->inclusions->len - 1);
}

static void end_run(struct tracer *tracer)
{
	const struct token *run = g_steal_pointer(&tracer->run);
	g_autoptr(GArray) items = NULL;

	tracer->line = 0;
	if (!run)
		return;
	items = expand_tokens(&tracer->expander, run, original_run_end(run),
			      current(tracer)->frame);
	align(tracer->trace, items, tracer->first);
}

static void follow_marker(struct tracer *tracer, const struct marker *marker, u32 output_line)
{
	const struct compilation *compilation = tracer->trace->file->compilation;
	struct originals *originals = tracer->originals;

	if (marker->enters || marker->leaves)
		end_run(tracer);
	if (marker->enters || !tracer->inclusions->len) {
		const char *path = project_path(originals->facts->project, compilation->directory,
						marker->name);
		struct inclusion inclusion = { marker->name, originals_get(originals, path),
					       2 * tracer->nr_inclusions++ + 1 };

		g_array_append_val(tracer->inclusions, inclusion);
	} else if (marker->leaves && tracer->inclusions->len > 1) {
		tracer->inclusions->len--;
	}
	tracer->original = strcmp(marker->name, current(tracer)->name) ? NULL :
									 current(tracer)->original;
	tracer->shift = marker->line - output_line - 1;
}

static void follow_directive(struct tracer *tracer, struct lexer *lexer, const struct token *hash)
{
	bool defines = g_str_has_prefix(hash->text, "#define ");
	struct marker marker;
	struct token name;

	if (trace_read_marker(hash->text, &marker)) {
		follow_marker(tracer, &marker, hash->line);
	} else if ((defines || g_str_has_prefix(hash->text, "#undef ")) &&
		   token_next(lexer, &name) && token_next(lexer, &name)) {
		end_run(tracer);
		g_hash_table_insert(tracer->macros, g_strndup(name.text, name.len),
				    !defines ? NULL :
					       pool_object(&tracer->pool, struct definition_line,
							   name.text, tracer->original,
							   hash->line + tracer->shift));
	}
	lexer->at = strchrnul(lexer->at, '\n');
}

static void follow_token(struct tracer *tracer, const struct token *token)
{
	const struct original *original = tracer->original;
	struct trace *trace = tracer->trace;
	u32 line = token->line + tracer->shift, end;

	if (!original) {
		end_run(tracer);
	} else if (line != tracer->line) {
		const struct token *run = original->tokens + original_token_on(original, line)->run;

		if (run != tracer->run) {
			end_run(tracer);
			tracer->run = run->in_directive ? NULL : run;
			tracer->first = trace->starts->len - 1;
		}
		tracer->line = line;
	}
	end = g_string_append_c(g_string_append_len(trace->flat, token->text, token->len), ' ')
		      ->len;
	g_array_append_val(trace->starts, end);
}

static void find_offsets(struct trace *trace)
{
	const char *text = trace->file->unit.text;
	struct lexer lexer = { text };
	struct token token;
	u32 offset;

	while (token_next(&lexer, &token)) {
		offset = token.text - text;
		if (token.opens_directive)
			lexer.at = strchrnul(lexer.at, '\n');
		else
			g_array_append_val(trace->offsets, offset);
	}
	offset = lexer.at - text;
	g_array_append_val(trace->offsets, offset);
}

static void free_text(void *text)
{
	g_string_free(text, true);
}

#define new_array(pool, type) pool_keep_array(pool, g_array_new(false, true, sizeof(type)))

struct trace *trace_new(struct originals *originals, const struct facts_file *file,
			const char *text)
{
	struct pool *pool = originals->pool;
	struct trace *trace = pool_object(pool, struct trace, file,
					  pool_adopt(pool, g_string_new(NULL), free_text),
					  new_array(pool, u32), new_array(pool, u32),
					  new_array(pool, struct edge),
					  new_array(pool, struct macro_use));
	struct tracer tracer = { originals, trace,
				 .expander = { find_macro, &tracer, &tracer.pool } };
	struct lexer lexer = { text };
	struct token token;

	tracer.macros = pool_keep_table(&tracer.pool, g_hash_table_new_full(g_str_hash, g_str_equal,
									    g_free, NULL));
	tracer.key = pool_adopt(&tracer.pool, g_string_new(NULL), free_text);
	tracer.inclusions = new_array(&tracer.pool, struct inclusion);
	g_array_set_size(trace->starts, 1);
	g_array_set_size(g_array_set_size(trace->edges, 1), 0);
	while (token_next(&lexer, &token)) {
		if (token.opens_directive)
			follow_directive(&tracer, &lexer, &token);
		else
			follow_token(&tracer, &token);
	}
	end_run(&tracer);
	pool_clear(&tracer.pool);
	find_offsets(trace);
	return trace;
}

u32 trace_gap(const struct trace *trace, u32 offset)
{
	u32 low = 0, high = trace->offsets->len - 1;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (g_array_index(trace->offsets, u32, middle) < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct edge *trace_edges(const struct trace *trace, u32 gap)
{
	const struct edge *low = (void *)trace->edges->data, *high = trace_end(trace);

	while (low < high) {
		const struct edge *middle = low + (high - low) / 2;

		if (middle->gap < gap)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct edge *trace_edge(const struct trace *trace, u32 gap, u32 frame, bool after)
{
	const struct edge *found = NULL;

	for_each_edge(edge, trace, gap)
		if (edge->frame == frame && frame != NO_FRAME && edge->after == after &&
		    !(after && found))
			found = edge;
	return found;
}

struct frame_edges trace_frame(const struct trace *trace, const struct edge *from,
			       const struct token *last)
{
	struct frame_edges edges = {};

	for (const struct edge *edge = from; edge < trace_end(trace); edge++) {
		if (edge->frame != from->frame || edge->after)
			continue;
		list_add(pool_scratch(), edges, edge);
		if (edge->token >= last)
			break;
	}
	return edges;
}

u32 trace_frame_gap(struct frame_edges edges, u32 offset)
{
	size_t low = 0, high = edges.nr - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (original_start(edges.at[middle]->token) < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return edges.at[low]->gap;
}
