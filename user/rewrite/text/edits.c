// SPDX-License-Identifier: GPL-2.0
#include "rewrite/text/work.h"

/* A use of a macro that is written out may show another that must be, so many times over. */
#define MAX_ROUNDS 4

struct stretch stretch_of_cursor(const struct facts_file *file, CXCursor cursor)
{
	CXSourceRange extent = clang.getCursorExtent(cursor);

	return (struct stretch){ file, location_offset(clang.getRangeStart(extent)),
				 location_offset(clang.getRangeEnd(extent)) };
}

struct edits *edits_new(struct originals *originals, struct pool *pool,
			struct diagnostics *obstacles)
{
	return pool_object(pool, struct edits, originals, originals, pool, obstacles);
}

static const char *keep(struct edits *edits, const char *text)
{
	return pool_keep(edits->pool, g_strdup(text));
}

static void read_terms(struct edits *edits, struct request *request)
{
	for (char *at = (char *)request->text; *at;) {
		struct term *term = list_add_new(edits->pool, request->terms);
		size_t len = strcspn(at, "@");

		term->between = !len && at[1] == '-';
		if (len || !g_ascii_isdigit(at[1 + term->between])) {
			term->text = pool_keep(edits->pool, g_strndup(at, len ?: at[1] != '.'));
			at += len ?: 1 + (at[1] == '@' || at[1] == '.');
			continue;
		}
		term->part = strtoul(at + 1 + term->between, &at, 10);
		request->nr_parts = MAX(request->nr_parts, term->part + 1 + term->between);
	}
}

struct request *edits_new_request(struct edits *edits, const char *text, u32 nr_parts,
				  const struct facts_file *file)
{
	struct request *request = pool_object(edits->pool, struct request, file, keep(edits, text),
					      .nr_parts = nr_parts, .number = ++edits->nr_numbers);

	read_terms(edits, request);
	request->parts = (void *)pool_array(edits->pool, u32, 2 * request->nr_parts);
	return request;
}

struct request *edits_request_for(struct edits *edits, const char *text,
				  const struct stretch *parts, u32 nr_parts)
{
	struct request *request = edits_new_request(edits, text, nr_parts, parts->file);

	for (u32 i = 0; i < request->nr_parts; i++) {
		request->parts[i][0] = parts[i].start;
		request->parts[i][1] = parts[i].end;
	}
	return request;
}

void edits_replace_parts(struct edits *edits, const char *text, const struct stretch *parts)
{
	list_add(edits->pool, edits->requests, edits_request_for(edits, text, parts, 1));
}

void edits_replace_everywhere(struct edits *edits, struct stretch token, const char *text)
{
	list_add(edits->pool, edits->requests, edits_request_for(edits, text, &token, 1))
		->everywhere = true;
}

void edits_enclose(struct edits *edits, struct stretch whole, const char *text)
{
	list_add(edits->pool, edits->requests, edits_request_for(edits, text, &whole, 1))->number *=
		-1;
}

void edits_insert_skipped(struct edits *edits, const struct token *token, const char *text)
{
	const char *path = token->original->path;
	u32 offset = original_start(token);
	struct text_edit *edit;

	if (list_find(each, edits->text_edits, each->open == offset && each->path == path))
		return;
	edit = list_add_new(edits->pool, edits->text_edits, path, offset, offset,
			    { offset, offset, .number = ++edits->nr_numbers });
	list_add_new(edits->pool, edit->replacement.pieces, keep(edits, text));
}

struct pieces edits_pieces(struct edits *edits, const struct request *request, u32 parts[][2])
{
	struct pieces pieces = {};

	for_each(term, request->terms)
		list_add_new(edits->pool, pieces, term->text, parts[term->part][term->between],
			     parts[term->part + term->between][!term->between]);
	return pieces;
}

void edits_add_before(struct edits *edits, struct stretch inside, const char *lines)
{
	list_add_new(edits->pool, edits->additions, inside, keep(edits, lines));
}

void edits_add_after(struct edits *edits, struct stretch inside, const char *lines)
{
	list_add_new(edits->pool, edits->additions, inside, keep(edits, lines), true);
}

void edits_add_file(struct edits *edits, struct stretch beside, const char *name, const char *text)
{
	list_add_new(edits->pool, edits->additions, beside, keep(edits, text),
		     .name = keep(edits, name));
}

void edits_add_check(struct edits *edits, const struct facts_file *file, const char *lines)
{
	list_add_new(edits->pool, edits->checks, { file }, keep(edits, lines));
}

struct changed_file *edits_changed(struct edits *edits, const struct original *original)
{
	return list_find(file, edits->changed, file->original == original) ?:
		       list_add_new(edits->pool, edits->changed, original);
}

int edits_refuse(struct edits *edits, const struct facts_file *file, u32 offset, const char *reason)
{
	const struct facts *facts = edits->originals->facts;
	struct facts_place place = facts_place(facts, file, offset);

	if (!place.outside && project_generates(facts->project, place.path))
		reason = "this would have to change, but the build generates the file";
	else if (place.outside || !originals_get(edits->originals, place.path))
		reason = "this would have to change, but the file is outside the tree";
	return bad_input(edits->obstacles, reason,
			 .place = phrase("%s:%u", place.path, place.line));
}

static int check_copies(struct edits *edits)
{
	int err = 0;

	for_each(copy, edits->copies)
		if (list_find(each, edits->requests,
			      each->file == copy->stretch.file &&
				      each->parts[0][0] >= copy->stretch.start &&
				      each->parts[0][1] <= copy->stretch.end) ||
		    list_find(each, edits->text_edits,
			      each->path == copy->first->original->path &&
				      each->open >= original_start(copy->first) &&
				      each->open < original_end(copy->last)))
			err = bad_input(edits->obstacles,
					"this member would move to another struct, and change too",
					.place = original_place(copy->first));
	return err;
}

static int place_requests(struct edits *edits)
{
	for (u32 round = 0;; round++) {
		struct requests unplaced;
		int err = placement_choose(edits, &unplaced);

		if (err || !unplaced.nr)
			return err;
		err = write_out_macros(edits, unplaced, round == MAX_ROUNDS);
		if (err)
			return err;
	}
}

static void add_verified(struct edits *edits, const struct original *original,
			 struct replacement *replacement)
{
	struct changed_file *file = edits_changed(edits, original);

	list_add(edits->pool, file->replacements, replacement);
	list_add(edits->pool, file->verified, replacement);
}

static int gather(struct edits *edits)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct facts_files files = {};
	int err;

	for_each(request, edits->requests) {
		struct edit_placement *placement = request->placements.at[request->chosen];

		if (g_hash_table_add(seen, (void *)placement->key))
			add_verified(edits, placement->first->original, &placement->replacement);
	}
	for_each(edit, edits->text_edits)
		add_verified(edits, originals_get(edits->current, edit->path), &edit->replacement);
	for_each(file, edits->current->changed)
		edits_changed(edits, originals_get(edits->current, file->path));
	for_each(addition, edits->additions)
		list_add(pool_scratch(), files, addition->inside.file);
	err = originals_trace(edits->current, files);
	if (err)
		return err;
	for_each(addition, edits->additions)
		err = diagnostics_first(err, addition_place(edits, addition));
	return err;
}

static int make_file(struct edits *edits, struct changed_file *file, struct new_files *files)
{
	const struct original *original = file->original;
	const struct replacement *crossing = replace_sort(&file->replacements);
	char *text;

	if (crossing)
		return bad_input(edits->obstacles, OVERLAP,
				 .place = original_place(
					 original_token_at(original, crossing->start)));
	replace_sort(&file->verified);
	text = pool_keep(edits->pool,
			 replace_apply(original->text, file->replacements, NULL, NULL));
	if (strcmp(text, originals_get(edits->originals, original->path)->text))
		list_add_new(edits->pool, *files, original->path, text, strlen(text));
	return 0;
}

int edits_apply(struct edits *edits, struct new_files *files, struct names *notes)
{
	g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
	struct facts_files users;
	int err = check_copies(edits) ?: place_requests(edits) ?: gather(edits);

	*files = (struct new_files){};
	for_each(file, edits->changed) {
		err = err ?: make_file(edits, file, files);
		g_hash_table_add(changed, (void *)file->original->path);
	}
	for_each(file, edits->added)
		list_add(edits->pool, *files, file);
	if (err || !files->nr)
		return err;
	if (edits->written_out.nr)
		names_add(
			notes,
			phrase("Some uses of %s are written out, since the macro's other uses, or the text that it prints, must not change.",
			       phrase_list(edits->written_out)));
	users = originals_users(edits->originals, changed);
	return verify_tokens(edits, users) ?: verify_compiles(edits, users, *files);
}
