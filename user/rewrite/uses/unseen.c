// SPDX-License-Identifier: GPL-2.0
/*
 * Judges the text that has no syntax tree, by its names alone: skipped branches of #if, arguments that
 * a macro drops, files that the build does not compile as C, and what libclang could not read. Only
 * files that can see the record's definition count. An access to a member, and a pointer that stays
 * typed, do not depend on the order. Whatever else mentions a record is an obstacle.
 */
#include "rewrite/uses/inquiry.h"
#include "rewrite/uses/reader.h"
#include "rewrite/uses/text.h"

struct unseen {
	struct text_files files;
};

enum {
	NAME_TAG = 1 << 0,
	NAME_TYPE = 1 << 1,
	NAME_POINTER_TYPE = 1 << 2,
	NAME_OBJECT = 1 << 3,
	/* A member of another struct that leads to a record; and a member of the record. */
	NAME_LINK = 1 << 4,
	NAME_MEMBER = 1 << 5,
	/* It has a parameter of the record's type. */
	NAME_FUNCTION = 1 << 6,
};

struct scan {
	struct unseen *unseen;
	struct inquiry *inquiry;
	struct text_file *file;
	const char *path, *cause, *where;
	/* From a name to its NAME_ bits, for the whole program and for this file. */
	GHashTable *names, *locals;
	/* From the name of a local variable to the spots of the functions that have it. */
	GHashTable *scopes;
	const struct word *first;
	/* The text is compiled, but not as C that can be read, so any mention is an obstacle. */
	bool strict;
};

static void add_name(GHashTable *names, const char *name, u32 bits)
{
	bits |= GPOINTER_TO_UINT(g_hash_table_lookup(names, intern(name)));
	g_hash_table_insert(names, (void *)intern(name), GUINT_TO_POINTER(bits));
}

static const struct word *before(const struct scan *scan, const struct word *token)
{
	static const struct word nothing[2] = { { ";" } };

	return token > scan->first ? token - 1 : nothing;
}

static struct facts_place place_at(const struct scan *scan, struct spot spot, u32 offset)
{
	return facts_place(scan->inquiry->graph->facts, spot.file, offset);
}

static bool covers(const struct scan *scan, struct spot spot, u32 line)
{
	struct facts_place start = place_at(scan, spot, spot.node->start);

	return start.path == scan->path && start.line <= line &&
	       line <= place_at(scan, spot, spot.node->end - 1).line;
}

static u32 meaning_of(const struct scan *scan, const struct word *token)
{
	const struct word *previous = before(scan, token);
	u32 bits = GPOINTER_TO_UINT(g_hash_table_lookup(scan->names, token->text)) |
		   GPOINTER_TO_UINT(g_hash_table_lookup(scan->locals, token->text));
	GPtrArray *scopes = g_hash_table_lookup(scan->scopes, token->text);

	if (word_is(previous, "->") || word_is(previous, "."))
		return bits & (NAME_LINK | NAME_MEMBER);
	if (word_is(previous, "struct") || word_is(previous, "union"))
		return bits & NAME_TAG;
	for (u32 i = 0; scopes && i < scopes->len && !(bits & NAME_OBJECT); i++)
		if (scan->strict || covers(scan, *(struct spot *)scopes->pdata[i], token->line))
			bits |= NAME_OBJECT;
	return bits & (NAME_TYPE | NAME_POINTER_TYPE | NAME_OBJECT | (scan->strict ? NAME_TAG : 0));
}

static void report(struct scan *scan, const struct word *token, struct record_obstacle obstacle,
		   const char *what)
{
	obstacle.place = (struct facts_place){ scan->path, token->line };
	obstacle.cause = scan->cause;
	obstacle.reason = phrase("'%s' %s %s", token->text, what, scan->where);
	inquiry_refuse_at(scan->inquiry, obstacle);
}

static void refuse_token(struct scan *scan, const struct word *token, u32 blocks, const char *what)
{
	report(scan, token, (struct record_obstacle){ .blocks = blocks }, what);
}

/* The "(" of the call that @token is in, and which argument it is in; or NULL. */
static const struct word *call_around(const struct scan *scan, const struct word *token,
				      u32 *argument)
{
	int depth = 0;

	for (*argument = 0; token > scan->first && !strchr(";{}", *(--token)->text);) {
		depth += !!strchr(")]", *token->text) - !!strchr("([", *token->text);
		*argument += !depth && word_is(token, ",");
		if (depth < 0 && word_is(token, "(") && word_is_name(before(scan, token)))
			return token;
		if (depth < 0)
			depth = *argument = 0;
	}
	return NULL;
}

static bool is_among(const struct word *token, const char *pattern)
{
	return g_regex_match_simple(phrase("^(%s)$", pattern), token->text, G_REGEX_RAW, 0);
}

static bool has_token(const struct word *open, const char *text)
{
	for (const struct word *close = word_closing(open); open < close; open++)
		if (word_is(open, text))
			return true;
	return false;
}

static void judge_size(struct scan *scan, const struct word *token, const struct word *open)
{
	u32 argument;
	const struct word *call = call_around(scan, open, &argument);

	if (call && wrapper_name_has(call[-1].text, "read write send recv cmp hash"))
		refuse_token(scan, token, BLOCKS_BYTES, "is measured for its bytes");
	else if (call && wrapper_name_has(call[-1].text, ALLOCATING_WORDS " new"))
		refuse_token(scan, token, BLOCKS_MEMORY, "is allocated");
	else if (call && is_among(call - 1, "mem(set|cpy|move)|bzero|qsort|bsearch"))
		refuse_token(scan, token, CHANGE_GROUPS, "is copied");
	else
		refuse_token(scan, token, BLOCKS_SIZE, "is measured");
}

static bool is_positional(const struct word *open)
{
	const struct word *close = word_closing(open);

	for (const struct word *token = open; token < close; token++)
		if ((word_is(token, "{") || word_is(token, ",")) && !token[1].in_directive &&
		    !strchr(".[{}", *token[1].text) &&
		    !(word_is(token, "{") && word_is(token + 1, "0") && word_is(token + 2, "}")))
			return true;
	return false;
}

/* Reads the declarators after a type's name, and learns the names that they declare. */
static void judge_declaration(struct scan *scan, const struct word *type, bool is_pointer_type)
{
	bool pointer = is_pointer_type, is_typedef = false;
	u32 argument;
	bool is_parameter = call_around(scan, type, &argument);

	for (const struct word *token = type; token > scan->first && word_is_name(token); token--)
		is_typedef |= word_is(token - 1, "typedef");
	for (const struct word *token = type + 1; token->text && !strchr(";){", *token->text);
	     token++) {
		pointer |= word_is(token, "*");
		if (word_is(token, ",") && is_parameter)
			return;
		if (word_is(token, ","))
			pointer = is_pointer_type;
		if (word_is_name(token) && !is_among(token, "const|volatile|restrict")) {
			add_name(scan->locals, token->text,
				 !is_typedef ? NAME_OBJECT | NAME_LINK :
				 pointer     ? NAME_POINTER_TYPE :
					       NAME_TYPE);
			if (!pointer && !is_typedef)
				refuse_token(scan, token, CHANGE_GROUPS, "is a record by value");
		}
		if (word_is(token, "=") && word_is(token + 1, "{") && !pointer &&
		    is_positional(token + 1))
			refuse_token(scan, type, BLOCKS_BYTES, "is initialised by position");
		if (word_is(token, "="))
			while (token[1].text && !strchr(",;", *token[1].text))
				token = strchr("([{", *token[1].text) ? word_closing(token + 1) :
									token + 1;
		else if (strchr("([", *token->text))
			token = word_closing(token);
	}
}

static void judge_type(struct scan *scan, const struct word *token, u32 meaning)
{
	const struct word *open = before(scan, token), *close = token + 1;
	bool pointer = meaning & NAME_POINTER_TYPE;

	if (word_is(token + 1, "{"))
		return;
	while (is_among(open, "struct|union|const|volatile"))
		open = before(scan, open);
	for (; close->text && is_among(close, "\\*|const"); close++)
		pointer |= word_is(close, "*");
	if (word_is(close, "["))
		close = word_closing(close) + 1;
	if (!strchr("(,", *open->text) || !close->text || !strchr("),", *close->text)) {
		judge_declaration(scan, token, meaning & NAME_POINTER_TYPE);
	} else if (word_is(open, "(") && word_is(before(scan, open), "sizeof")) {
		if (!pointer)
			judge_size(scan, token, open - 1);
	} else if (word_is(open, ",") || word_is(close, ",") ||
		   (word_is_name(before(scan, open)) && !word_is(open - 1, "return"))) {
		u32 argument;

		open = call_around(scan, token, &argument);
		if (!pointer)
			refuse_token(scan, token,
				     open && wrapper_name_has(open[-1].text,
							      ALLOCATING_WORDS " new") ?
					     BLOCKS_MEMORY :
					     BLOCKS_ALL,
				     "is given to a macro");
	} else if (word_is(close + 1, "{")) {
		refuse_token(scan, token, is_positional(close + 1) ? BLOCKS_BYTES : CHANGE_GROUPS,
			     "is initialised");
	} else if (close[1].text && wrapper_name_has(close[1].text, ALLOCATING_WORDS)) {
		refuse_token(scan, token, BLOCKS_MEMORY, "is allocated");
	} else if (close[1].text && !is_among(close + 1, "0|NULL") &&
		   !meaning_of(scan, close + 1)) {
		refuse_token(scan, token, BLOCKS_ALL, "is cast to");
	}
}

/* Whether the function's parameter keeps the type, or is one that compiled code passes records to. */
static bool takes_safely(const struct scan *scan, const char *name, u32 argument)
{
	struct graph *graph = scan->inquiry->graph;
	bool found = false;

	for_each(function, graph->defined) {
		const struct variable *parameter;

		if (function->name != name)
			continue;
		parameter = argument < function->parameters.nr ? function->parameters.at[argument] :
								 NULL;
		if (parameter && shape_is_untyped(parameter->shape) &&
		    !vertices_have(&scan->inquiry->reached, parameter->cell))
			return false;
		found = true;
	}
	return found || GPOINTER_TO_UINT(g_hash_table_lookup(scan->locals, name)) & NAME_FUNCTION;
}

static void judge_argument(struct scan *scan, const struct word *token, const struct word *open,
			   u32 argument)
{
	const struct word *callee = open - 1;

	if (word_is(callee, "sizeof"))
		judge_size(scan, token, callee);
	else if (wrapper_name_has(callee->text, FREEING_WORDS " realloc") &&
		 !takes_safely(scan, callee->text, argument))
		refuse_token(scan, token, CHANGE_POOL | CHANGE_GROUPS, "is freed");
	else if (is_among(callee, "mem(set|cpy|move)|bzero|qsort|bsearch") &&
		 has_token(open, "sizeof"))
		refuse_token(scan, token, CHANGE_GROUPS, "is copied");
	else if (!is_among(callee,
			   "if|while|for|switch|return|\\w*(?i:assert|printf|likely)\\w*") &&
		 !takes_safely(scan, callee->text, argument))
		refuse_token(scan, token, BLOCKS_ALL, phrase("is passed to %s()", callee->text));
}

/* Where the chain of names and subscripts that ends with @token starts. */
static const struct word *start_of(const struct scan *scan, const struct word *token)
{
	for (;;) {
		const struct word *previous = before(scan, token);
		int depth = 0;

		if (!word_is(previous, "->") && !word_is(previous, "."))
			break;
		token = previous;
		do {
			token = before(scan, token);
			depth += !!strchr(")]", *token->text) - !!strchr("([", *token->text);
		} while (token > scan->first && (depth > 0 || word_is(token, "[")));
	}
	while (word_is(before(scan, token), "&") || word_is(before(scan, token), "*"))
		token--;
	return token;
}

static bool follows_cast(const struct scan *scan, const struct word *start)
{
	const struct word *token = before(scan, start);

	if (word_is(token, "("))
		token = before(scan, token);
	if (!word_is(token, ")"))
		return false;
	token = before(scan, token);
	if (!word_is(token, "*"))
		return is_among(token, "u?intptr_t|size_t|long");
	return !meaning_of(scan, before(scan, token));
}

static void judge_object(struct scan *scan, const struct word *token)
{
	const struct word *after = token + 1, *start = start_of(scan, token), *open, *previous;
	u32 argument;

	while (after->text && strchr("([", *after->text))
		after = word_closing(after) + 1;
	if (word_is(after, "->") || word_is(after, ".") ||
	    (word_is(after, ")") && (word_is(after + 1, "->") || word_is(after + 1, "."))))
		return;
	previous = before(scan, start);
	/* It is being declared. */
	if (word_is_name(previous) && !is_among(previous, "return|else|do|sizeof"))
		return;
	open = call_around(scan, start, &argument);
	if (follows_cast(scan, start))
		refuse_token(scan, token, BLOCKS_ALL, "is cast");
	else if (word_is(previous, "sizeof"))
		judge_size(scan, token, previous);
	else if (open && strchr("(,", *previous->text) && after->text &&
		 strchr("),+", *after->text))
		judge_argument(scan, token, open, argument);
	else if (word_is(previous, "=") && word_is_name(before(scan, previous)) &&
		 !meaning_of(scan, previous - 1) && after->text && strchr(";,", *after->text))
		refuse_token(scan, token, BLOCKS_ALL, "is assigned to another type");
	else if (word_is(after, "=") && after[1].text &&
		 wrapper_name_has(after[1].text, ALLOCATING_WORDS))
		refuse_token(scan, token, BLOCKS_MEMORY, "is allocated");
	else if (word_is(start, "*") || word_is(start, "&") || word_is(token + 1, "["))
		refuse_token(scan, token, CHANGE_GROUPS, "may be used as a whole");
}

static void judge_member(struct scan *scan, const struct word *token)
{
	const struct shape *record = scan->inquiry->record;
	const struct shape_member *member = shape_member(record, token->text);
	const struct word *start = start_of(scan, token), *open;
	u32 index = 0, argument;

	while (record->members.at[index] != member)
		index++;
	report(scan, token, inquiry_tied(scan->inquiry, TIE_STAY, index, index), "is accessed");
	open = word_is(start, "&") ? call_around(scan, start, &argument) : NULL;
	if (open && is_among(open - 1, "mem\\w+|bzero|f?read|f?write") &&
	    !(has_token(open, "sizeof") && !has_token(open, "-") && !has_token(open, "+")))
		refuse_token(scan, token, BLOCKS_BYTES, "is the start of some bytes");
}

static void judge_token(struct scan *scan, const struct word *token)
{
	u32 meaning = word_is_name(token) ? meaning_of(scan, token) : 0;

	if (meaning && scan->strict) {
		refuse_token(scan, token, meaning == NAME_MEMBER ? CHANGE_GROUPS : BLOCKS_ALL,
			     "is named");
		return;
	}
	if (meaning & NAME_MEMBER)
		judge_member(scan, token);
	if (meaning & (NAME_TAG | NAME_TYPE | NAME_POINTER_TYPE))
		judge_type(scan, token, meaning);
	else if (meaning & (NAME_OBJECT | NAME_LINK))
		judge_object(scan, token);
}

/* A function that the text itself declares with the record's type is judged where it is defined. */
static void learn_functions(struct scan *scan)
{
	for (const struct word *token = scan->first; token->text; token++) {
		const struct word *open;
		u32 argument;

		if (!word_is_name(token) ||
		    !(GPOINTER_TO_UINT(g_hash_table_lookup(scan->names, token->text)) &
		      (NAME_TAG | NAME_TYPE | NAME_POINTER_TYPE)) ||
		    !(word_is_name(token + 1) ||
		      (word_is(token + 1, "*") && word_is_name(token + 2))))
			continue;
		open = call_around(scan, token, &argument);
		if (open)
			add_name(scan->locals, open[-1].text, NAME_FUNCTION);
	}
}

static void judge_lists(struct scan *scan)
{
	for_each(holder, scan->inquiry->holders) {
		for_each(list, holder->lists) {
			struct facts_place start = place_at(scan, *list, list->node->start);
			const struct word *token = scan->first;
			u32 end;

			if (start.path != scan->path)
				continue;
			end = place_at(scan, *list, list->node->end - 1).line;
			while (token->text && token->line < end &&
			       (token->line <= start.line || !token->skipped ||
				token->in_directive))
				token++;
			if (token->text && token->line < end && !word_is(token, "."))
				refuse_token(scan, token, CHANGE_GROUPS,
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

static void learn_names(struct scan *scan, struct shape *holder)
{
	GHashTable *scoped = scan->scopes;

	if (holder->record ? *holder->record->tag : *holder->name)
		add_name(scan->names, holder->record ? holder->record->tag : holder->name,
			 NAME_TAG);
	for_each(label, holder->labels) {
		if (label->is_type) {
			add_name(scan->names, label->name,
				 label->is_pointer ? NAME_POINTER_TYPE : NAME_TYPE);
		} else if (!label->scope.node) {
			add_name(scan->names, label->name,
				 label->is_member ? NAME_LINK : NAME_OBJECT);
		} else {
			if (!g_hash_table_contains(scoped, label->name))
				g_hash_table_insert(scoped, (void *)label->name, g_ptr_array_new());
			g_ptr_array_add(g_hash_table_lookup(scoped, label->name), &label->scope);
		}
	}
}

static void learn_members(struct scan *scan, const struct shape *shape)
{
	for_each(member, shape->members) {
		if (*member->name)
			add_name(scan->names, member->name, NAME_MEMBER);
		else
			learn_members(scan, member->shape);
	}
}

static void scan_file(struct scan *scan, struct text_file *file)
{
	bool any = false;

	scan->path = file->path;
	scan->first = file->tokens;
	scan->strict = names_have(scan->inquiry->graph->facts->project->foreign, file->path);
	scan->cause = scan->strict ? "not C" : file->compiled ? "skipped text" : "unused file";
	scan->where = scan->strict   ? "in a file that is not C" :
		      file->compiled ? "in text that this build skips" :
				       "in a file that this build does not compile";
	g_hash_table_remove_all(scan->locals);
	learn_functions(scan);
	for (const struct word *token = file->tokens; token->text; token++) {
		if (token->skipped)
			judge_token(scan, token);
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
		if (!word_is_name(token) || !meaning_of(scan, token))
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

void unseen_check(struct unseen *unseen, struct inquiry *inquiry)
{
	const struct facts_record *record = inquiry->record->record;
	g_autoptr(GHashTable) seeing = find_seeing(unseen, record);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) scoped = g_hash_table_new_full(NULL, NULL, NULL,
							     (GDestroyNotify)g_ptr_array_unref);
	struct scan scan = { unseen, inquiry, .names = names, .locals = locals, .scopes = scoped };

	for_each(holder, inquiry->holders)
		learn_names(&scan, holder);
	learn_members(&scan, inquiry->record);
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

struct unseen *unseen_read(struct graph *graph)
{
	return pool_object(graph->pool, struct unseen, text_read(graph->facts));
}
