// SPDX-License-Identifier: GPL-2.0
/*
 * The edits are made twice: in the preprocessed tokens, where they were asked for, and in the user's
 * text. Each file that includes a changed one is then preprocessed, and must give just those tokens.
 * That shows a macro, a string or another #include that changed by accident. New text may use macros
 * of its own, so for this comparison each new word that the program does not have gets a prefix,
 * and the added lines are left out. The real text is then compiled.
 */
#include "rewrite/text/work.h"

#define MASK "ll_new_"

struct verifier {
	struct edits *edits;
	/* For each of the facts' files. */
	struct replacements *intended;
	/* Of the files whose compilation had something to say. */
	struct facts_files noisy;
	const char **messages;
	int err;
};

/* Like an added line, an #include in new text is left out. */
static const char *without_include(const char *text)
{
	const char *line = strstr(text, "\n#include ");

	return line ? phrase("%.*s%s", (int)(line - text), text, strchrnul(line + 1, '\n')) : text;
}

static const char *mask(void *originals, const char *given)
{
	const char *text = without_include(given);
	struct lexer lexer = { text, .in_line = true };
	GString *out = g_string_new(NULL);
	struct token token;

	while (token_next(&lexer, &token)) {
		g_string_append_len(out, text, token.text - text);
		if (token_is_word(&token) && !originals_have_word(originals, token_text(&token)))
			g_string_append(out, MASK);
		text = token.text;
	}
	return phrase_take(g_string_free(g_string_append(out, text), false));
}

static const char *mask_apart(void *originals, const char *text)
{
	return phrase(" %s ", mask(originals, text));
}

static u32 flat_offset(const struct trace *trace, u32 gap)
{
	return g_array_index(trace->starts, u32, MIN(gap, trace->starts->len - 1));
}

static void intend_request(struct verifier *verifier, const struct request *request)
{
	struct edits *edits = verifier->edits;
	const struct trace *trace = edits->originals->traces[request->file->number];
	g_autofree u32(*offsets)[2] = g_malloc(request->nr_parts * sizeof(*offsets));

	for (u32 i = 0; i < 2 * request->nr_parts; i++)
		offsets[i / 2][i % 2] = flat_offset(trace, request->parts[i / 2][i % 2]);
	list_add_new(edits->pool, verifier->intended[request->file->number], offsets[0][0],
		     offsets[0][1], edits_pieces(edits, request, offsets), request->number);
}

static void intend_in_frame(struct verifier *verifier, const struct replacement *model,
			    const struct facts_file *file, struct frame_edges edges)
{
	struct edits *edits = verifier->edits;
	const struct trace *trace = edits->originals->traces[file->number];
	struct replacement *replacement =
		list_add_new(edits->pool, verifier->intended[file->number],
			     flat_offset(trace, trace_frame_gap(edges, model->start)),
			     flat_offset(trace, trace_frame_gap(edges, model->end)),
			     .number = model->number);

	for_each(piece, model->pieces)
		list_add_new(edits->pool, replacement->pieces, piece->text,
			     flat_offset(trace, trace_frame_gap(edges, piece->start)),
			     flat_offset(trace, trace_frame_gap(edges, piece->end)));
}

static void intend_text_edit(struct verifier *verifier, const struct text_edit *edit,
			     const struct trace *trace)
{
	const struct original *original = originals_get(verifier->edits->current, edit->path);
	const struct token *open = original_token_at(original, edit->open);
	const struct token *close = original_token_at(original, edit->close);

	for (const struct edge *edge = trace_edges(trace, 0);
	     open->uses[0] && edge < trace_end(trace); edge++)
		if (edge->token == open && !edge->after && edge->frame != NO_FRAME)
			intend_in_frame(verifier, &edit->replacement, trace->file,
					trace_frame(trace, edge, close));
}

static bool next_code(struct lexer *lexer, struct token *token, struct marker *marker, u32 *shift)
{
	while (token_next(lexer, token)) {
		if (!token->opens_directive)
			return true;
		if (trace_read_marker(token->text, marker))
			*shift = marker->line - token->line - 1;
		lexer->at = strchrnul(lexer->at, '\n');
	}
	return false;
}

static const char *place_in(const struct edits *edits, const struct facts_file *file,
			    const char *name, u32 line)
{
	const struct project *project = edits->originals->facts->project;

	return phrase("%s:%u", project_path(project, file->compilation->directory, name) ?: name,
		      line);
}

static int refuse_overlap(struct edits *edits, const struct facts_file *file, u32 flat)
{
	const struct trace *trace = edits->originals->traces[file->number];
	u32 gap = 0;

	while (gap + 1 < trace->offsets->len && flat_offset(trace, gap) < flat)
		gap++;
	return edits_refuse(edits, file, g_array_index(trace->offsets, u32, gap), OVERLAP);
}

static int compare(void *context, const struct facts_file *file, const struct compiler_run *run)
{
	struct verifier *verifier = context;
	struct edits *edits = verifier->edits;
	struct replacements *intended = &verifier->intended[file->number];
	struct marker marker = { file->compilation->path };
	struct token want = {}, got = { "", .line = 1 };
	g_autofree char *text = NULL;
	struct lexer ours, theirs = { run->out ?: "" };
	u32 shift = 0, since_assert = 3;
	bool more;

	if (replace_sort(intended))
		return refuse_overlap(edits, file, replace_sort(intended)->start);
	text = replace_apply(edits->originals->traces[file->number]->flat->str, *intended,
			     mask_apart, edits->originals);
	ours = (struct lexer){ text };
	do {
		more = token_next(&ours, &want);
		if (more != next_code(&theirs, &got, &marker, &shift))
			break;
		if (!more)
			return 0;
		since_assert = token_is(&got, "__assert_fail") ? 0 : since_assert + 1;
	} while (token_equals(&want, &got) || (since_assert == 2 && *got.text == '"'));
	verifier->err =
		bad_input(edits->obstacles,
			  *got.text == '"' ?
				  "the change would alter a string that a macro makes of the code" :
				  "a macro here would not expand as the change needs",
			  .place = place_in(edits, file, marker.name, got.line + shift));
	return 0;
}

int verify_tokens(struct edits *edits, struct facts_files users)
{
	struct verifier verifier = { edits, pool_array(edits->pool, struct replacements,
						       edits->originals->facts->files.nr) };
	struct new_files masked = {};
	int err = originals_trace(edits->originals, users);

	if (!err && edits->text_edits.nr)
		err = originals_trace(edits->current, users);
	if (err)
		return err;
	for_each(request, edits->requests)
		intend_request(&verifier, request);
	for_each(edit, edits->text_edits)
		for_each(file, users)
			intend_text_edit(&verifier, edit, edits->current->traces[file->number]);
	for_each(file, edits->changed) {
		const char *text = phrase_take(replace_apply(file->original->text, file->verified,
							     mask, edits->originals));

		list_add_new(pool_scratch(), masked, file->original->path, text, strlen(text));
	}
	return originals_compile(edits->originals, users, masked, trace_flags(), compare, &verifier) ?:
		       verifier.err;
}

struct complaint {
	const char *place, *message;
	/* The option that turns it on, else the message. */
	const char *kind;
	bool fatal, old;
};

struct complaints {
	LIST_OF(struct complaint);
};

static struct complaints read_complaints(const struct edits *edits, const struct facts_file *file,
					 const char *messages)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^(.+?):(\\d+):(?:\\d+:)? (?:fatal )?(warning|error): (.*?(\\[-W.*)?)$",
			    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	struct complaints all = {};

	for (g_regex_match(regex, messages, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_auto(GStrv) parts = g_match_info_fetch_all(match);

		list_add_new(pool_scratch(), all,
			     place_in(edits, file, parts[1], strtoul(parts[2], NULL, 10)),
			     phrase("%s", parts[4]), phrase("%s", parts[5] ?: parts[4]),
			     *parts[3] == 'e');
	}
	return all;
}

static int note_messages(void *context, const struct facts_file *file,
			 const struct compiler_run *run)
{
	struct verifier *verifier = context;
	struct edits *edits = verifier->edits;
	struct complaints all = read_complaints(edits, file, run->err ?: "");
	const struct complaint *error = list_find(each, all, each->fatal);

	if (run->failed)
		verifier->err = bad_input(edits->obstacles,
					  phrase("the patched file would not compile: %s",
						 error ? error->message : run->err),
					  .place = error ? error->place :
							   phrase("%s:1", file->compilation->path));
	else if (all.nr)
		verifier->messages[list_add(pool_scratch(), verifier->noisy, file)->number] =
			phrase("%s", run->err);
	return 0;
}

static void strike_out(struct complaints now, struct complaints before, bool exactly)
{
	for_each(earlier, list_select(each, before, !each->old)) {
		struct complaint *same =
			list_find(each, now,
				  !each->old && !strcmp(each->kind, earlier->kind) &&
					  (!exactly || !strcmp(each->message, earlier->message)));

		if (same)
			same->old = earlier->old = true;
	}
}

/* Lines move, and a message may quote the code, so a warning is new if its kind has become commoner. */
static int compare_messages(void *context, const struct facts_file *file,
			    const struct compiler_run *run)
{
	struct verifier *verifier = context;
	struct edits *edits = verifier->edits;
	struct complaints now = read_complaints(edits, file, verifier->messages[file->number]);
	struct complaints before = read_complaints(edits, file, run->err ?: "");

	strike_out(now, before, true);
	strike_out(now, before, false);
	for_each(warning, list_select(each, now, !each->old))
		verifier->err = bad_input(edits->obstacles,
					  phrase("the patched file would have a new warning: %s",
						 warning->message),
					  .place = warning->place);
	return 0;
}

/* A check holds for one compilation, so it is left out of a file that has several. */
static struct new_files with_checks(struct edits *edits, struct new_files files)
{
	struct originals *originals = edits->originals;

	files.any = list_copy(files.any);
	for_each(check, edits->checks) {
		const struct original *source =
			originals_get(originals, check->inside.file->compilation->path);
		const struct new_file *old = source ? list_with(files, path, source->path) : NULL;
		const char *text;

		if (!source || originals_users_of(originals, source->path).nr != 1)
			continue;
		text = phrase("%s\n%s", old ? old->text : source->text, check->lines);
		files = list_select(each, files, each != old);
		list_add_new(pool_scratch(), files, source->path, text, strlen(text));
	}
	return files;
}

int verify_compiles(struct edits *edits, struct facts_files users, struct new_files files)
{
	struct verifier verifier = { edits,
				     .messages = pool_array(edits->pool, const char *,
							    edits->originals->facts->files.nr) };
	struct names flags = names_of("-fsyntax-only", "-fdiagnostics-color=never",
				      "-Wno-unused-command-line-argument");

	return originals_compile(edits->originals, users, with_checks(edits, files), flags, note_messages, &verifier) ?:
		       verifier.err ?:
		       originals_compile(edits->originals, verifier.noisy, (struct new_files){}, flags, compare_messages, &verifier) ?:
		       verifier.err;
}
