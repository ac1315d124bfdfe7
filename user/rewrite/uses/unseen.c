// SPDX-License-Identifier: GPL-2.0
/*
 * Judges the text that has no syntax tree, by its names alone: skipped branches of #if, arguments that
 * a macro drops, files that the build does not compile as C, and what libclang could not read. Only
 * files that can see the record's definition count. An access to a member, and a pointer that stays
 * typed, do not depend on the order. Whatever else mentions a record is an obstacle.
 */
#include "rewrite/uses/scan.h"

/* What a macro seems to drop from a line that is compiled, as in ROW(1), is judged by its names. */
static bool is_in_skipped_line(const struct scan *scan, const struct word *token)
{
	return token->skipped && !token->in_directive &&
	       !g_hash_table_contains(scan->file->lines, GUINT_TO_POINTER(token->line));
}

static void judge_lists(struct scan *scan)
{
	for_each(holder, scan->inquiry->holders) {
		for_each(list, holder->lists) {
			struct facts_place start = facts_place(scan->inquiry->graph->facts,
							       list->file, list->node->start);
			const struct word *token = scan->first;
			u32 end;

			if (start.path != scan->path)
				continue;
			end = facts_place(scan->inquiry->graph->facts, list->file,
					  list->node->end - 1)
				      .line;
			while (token->text && token->line < end &&
			       (token->line <= start.line || !is_in_skipped_line(scan, token)))
				token++;
			if (token->text && token->line < end && !word_is(token, "."))
				scan_refuse(scan, token, CHANGE_GROUPS,
					    "is part of an initialiser");
		}
	}
}

static const char *base_of(const char *path)
{
	return intern_take(g_path_get_basename(path));
}

/* The files that include the definition, and the headers that those include. */
static GHashTable *find_seeing(const struct unseen *unseen, const struct facts_record *record)
{
	GHashTable *seeing = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
	u32 known = 0;

	g_hash_table_add(bases, (void *)base_of(record->path));
	for_each(file, unseen->files)
		if (!strcmp(file->path, record->path) ||
		    list_find(each, record->definitions,
			      !strcmp(each->file->compilation->path, file->path)))
			g_hash_table_add(seeing, file);
	while (known != g_hash_table_size(bases)) {
		known = g_hash_table_size(bases);
		for_each(file, unseen->files) {
			if (list_find(name, file->includes, g_hash_table_contains(bases, name))) {
				g_hash_table_add(seeing, file);
				g_hash_table_add(bases, (void *)base_of(file->path));
			}
		}
	}
	for_each(file, list_select(each, unseen->files, g_hash_table_contains(seeing, each)))
		for_each(name, file->includes)
			g_hash_table_add(bases, (void *)name);
	for_each(file, unseen->files)
		if (!g_str_has_suffix(file->path, ".c") &&
		    g_hash_table_contains(bases, base_of(file->path)))
			g_hash_table_add(seeing, file);
	return seeing;
}

static void learn_label(struct scan *scan, struct label *label)
{
	GHashTable *scoped = scan->scopes;

	if (label->is_type) {
		scan_add_name(scan->names, label->name,
			      label->is_pointer ? NAME_POINTER_TYPE : NAME_TYPE);
	} else if (!label->scope.node) {
		scan_add_name(scan->names, label->name,
			      (label->is_member ? NAME_LINK : NAME_OBJECT) |
				      scan_storage_of(scan, label));
	} else {
		if (!g_hash_table_contains(scoped, label->name))
			g_hash_table_insert(scoped, (void *)label->name, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(scoped, label->name), label);
	}
}

/* A local void * or char * that is given a record stands for one too. */
static void learn_alias(struct scan *scan, const struct edge *conversion)
{
	struct node *user = conversion->spot.node ? node_user(conversion->spot.node) : NULL;
	struct node *name = user && node_is_operator(user, "=") ? node_inner(user->first) : user;
	struct spot scope = { conversion->spot.file, name };

	if (!name || shape_has_members(conversion->after) || !node_is_local(name))
		return;
	while (scope.node->parent)
		scope.node = scope.node->parent;
	learn_label(scan, pool_object(pool_scratch(), struct label, intern(node_name(name)),
				      .is_pointer = true, .scope = scope));
}

static void learn_names(struct scan *scan, struct shape *holder)
{
	if (holder->record ? *holder->record->tag : *holder->name)
		scan_add_name(scan->names, holder->record ? holder->record->tag : holder->name,
			      NAME_TAG);
	for_each(label, holder->labels)
		learn_label(scan, label);
	for_each(conversion, holder->leaving)
		learn_alias(scan, conversion);
}

static void learn_members(struct scan *scan, const struct shape *shape)
{
	for_each(member, shape->members) {
		if (*member->name)
			scan_add_name(scan->names, member->name, NAME_MEMBER);
		else
			learn_members(scan, member->shape);
	}
}

/* The name that is declared as a pointer to @token, if that is one of the @types. */
static const struct word *declared_as(const struct word *token, const char *types)
{
	if (!word_among(token, types) || !word_is(token + 1, "*"))
		return NULL;
	for (token++; word_among(token, "* const restrict");)
		token++;
	return word_is_name(token) ? token : NULL;
}

static void scan_file(struct scan *scan, struct text_file *file)
{
	bool any = false;

	scan->file = file;
	scan->path = file->path;
	scan->first = file->tokens;
	scan->strict = names_have(scan->inquiry->graph->facts->project->foreign, file->path);
	scan->cause = scan->strict ? "not C" : file->compiled ? "skipped text" : "unused file";
	scan->where = scan->strict   ? "in a file that is not C" :
		      file->compiled ? "in text that this build skips" :
				       "in a file that this build does not compile";
	g_hash_table_remove_all(scan->in_file);
	g_hash_table_remove_all(scan->locals);
	scan->braces = 0;
	for (const struct word *token = file->tokens; token->text; token++) {
		const struct word *untyped = declared_as(token, "void char");

		if (untyped)
			scan_add_name(scan->in_file, untyped->text, NAME_UNTYPED);
		if (!token->in_directive)
			scan->braces += word_is(token, "{") - word_is(token, "}");
		if (word_is(token, "}") && !token->in_directive && scan->braces <= 0) {
			g_hash_table_remove_all(scan->locals);
			scan->braces = 0;
		}
		if (token->skipped && !scan_was_expanded(scan, token))
			scan_token(scan, token);
		else if (!token->in_directive && !scan->strict)
			scan_variants(scan, token);
		any |= token->skipped;
	}
	if (any && file->compiled)
		judge_lists(scan);
}

/* libclang drops what it cannot read, so the whole definition around an error counts. */
static void scan_error(struct scan *scan, struct facts_file *file, const struct parse_error *error)
{
	const char *text = file->unit.plain;
	struct definition *around = list_find(each, file->unit.definitions,
					      each->root->start <= error->offset &&
						      error->offset < each->root->end);
	u32 start = error->offset, end = error->offset;
	struct facts_place place;

	while (start && !strchr(";}", text[start - 1]))
		start--;
	end += strcspn(text + end, ";");
	if (around) {
		start = around->root->start;
		end = around->root->end;
	}
	place = facts_place(scan->inquiry->graph->facts, file, error->offset);
	scan->path = place.path;
	scan->first = text_split(pool_scratch(), text + start, end - start);
	scan->strict = true;
	for (const struct word *token = scan->first; token->text; token++) {
		if (!word_is_name(token) || !scan_meaning(scan, token))
			continue;
		inquiry_refuse_at(scan->inquiry,
				  (struct record_obstacle){
					  place, "unreadable",
					  phrase("libclang cannot read code that names '%s': %s",
						 token->text, error->message),
					  BLOCKS_ALL });
		return;
	}
}

/* Whether a grouping would need to know all the members, to copy a record or to give its size. */
static bool is_used_whole(const struct inquiry *inquiry)
{
	return inquiry->holders.nr > 1 ||
	       list_find(each, inquiry->uses->obstacles, each->blocks == CHANGE_SIZE) ||
	       list_find(site, inquiry->uses->sites,
			 site->kind == SITE_VALUE || site->kind == SITE_VARIABLE ||
				 site->kind == SITE_LITERAL || site->kind == SITE_SORT);
}

/* The header of a grouping lists the members of this build. */
static void judge_definition(struct scan *scan)
{
	const struct facts_record *record = scan->inquiry->record->record;
	const struct struct_definition *definition = record->definitions.at[0];
	const struct text_file *file = list_with(scan->unseen->files, path, record->path);
	CXSourceRange range = clang.getCursorExtent(definition->cursor);
	u32 end = facts_place(scan->inquiry->graph->facts, definition->file,
			      location_offset(clang.getRangeEnd(range)) - 1)
			  .line;
	bool whole = is_used_whole(scan->inquiry);
	int depth = 0;

	for (const struct word *token = file ? file->tokens : NULL;
	     token && token->text && token->line < end; token++) {
		if (token->line <= record->line)
			continue;
		if (token->starts)
			depth += word_among(token + 1, "if ifdef ifndef") -
				 word_is(token + 1, "endif");
		if (depth > 0 && !token->in_directive && word_is_name(token) &&
		    (whole || !token->skipped)) {
			inquiry_refuse_at(
				scan->inquiry,
				(struct record_obstacle){
					{ record->path, token->line },
					"skipped text",
					"an #if gives the struct other members in other builds",
					CHANGE_GROUPS });
			return;
		}
	}
}

void unseen_check(struct unseen *unseen, struct inquiry *inquiry)
{
	const struct facts_record *record = inquiry->record->record;
	g_autoptr(GHashTable) seeing = find_seeing(unseen, record);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) in_file = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) scoped = g_hash_table_new_full(NULL, NULL, NULL,
							     (GDestroyNotify)g_ptr_array_unref);
	struct scan scan = { unseen,	       inquiry,		.names = names, .in_file = in_file,
			     .locals = locals, .scopes = scoped };

	for_each(holder, inquiry->holders)
		learn_names(&scan, holder);
	learn_members(&scan, inquiry->record);
	scan_allocators(&scan);
	judge_definition(&scan);
	for_each(definition, record->definitions)
		for_each(error, definition->file->unit.errors)
			if (!error->in_system_header)
				scan_error(&scan, definition->file, error);
	for_each(file, unseen->files)
		if (g_hash_table_contains(seeing, file) ||
		    (names_have(inquiry->graph->facts->project->foreign, file->path) &&
		     g_ascii_tolower(file->path[strlen(file->path) - 1]) == 's'))
			scan_file(&scan, file);
}

static void add_mention(struct pool *pool, GHashTable *table, const struct text_file *file,
			const struct word *name)
{
	g_hash_table_insert(table, (void *)name->text,
			    pool_object(pool, struct mention, name,
					g_hash_table_lookup(table, name->text), file));
}

/* A type comes before the name, and a type and a name, or a pointer, start the parameters. */
static bool starts_prototype(const struct word *name)
{
	const struct word *open = name + (word_is(name - 1, "*") && word_is(name + 1, ")") ? 2 : 1);

	return word_is_name(name) && word_is(open, "(") && word_is_name(open + 1) &&
	       (word_is_name(open + 2) || word_is(open + 2, "*") ||
		word_among(open + 1, "int long double")) &&
	       (word_is(name - 1, "*") ||
		(word_is_name(name - 1) && !word_among(name - 1, "return else")));
}

struct unseen *unseen_read(struct graph *graph)
{
	struct pool *pool = graph->pool;
	struct unseen *unseen =
		pool_object(pool, struct unseen, text_read(graph->facts),
			    pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL),
			    pool_table(pool, NULL, NULL), pool_table(pool, NULL, NULL),
			    pool_table(pool, NULL, NULL));

	for_each(file, unseen->files) {
		for (const struct word *word = file->tokens; word->text && word[1].text; word++) {
			const struct word *name = declared_as(word, "void char");

			if (name && word_is(word, "void"))
				g_hash_table_add(unseen->void_names, (void *)name->text);
			if (name && !g_str_has_suffix(file->path, ".c") &&
			    !word_among(name + 1, ", )"))
				g_hash_table_add(unseen->untyped_names, (void *)name->text);
			if (word->starts && word_is(word + 1, "define") && word_is_name(word + 2))
				add_mention(pool, unseen->macros, file, word + 2);
			else if (!word->in_directive && starts_prototype(word + 1))
				add_mention(pool, unseen->prototypes, file, word + 1);
		}
	}
	scan_find_varying(unseen);
	return unseen;
}
