// SPDX-License-Identifier: GPL-2.0
/*
 * A field order with no compiler: the struct is found and read in the text of one file. Each member
 * becomes a field of one byte, so that the layout's name is read as everywhere else.
 */
#include "base/file.h"
#include "base/suggest.h"
#include "build/inputs.h"
#include "core/layout.h"
#include "rewrite/members/work.h"
#include "rewrite/rewrite.h"
#include "rewrite/text/diff.h"

struct header {
	struct members members;
	struct patch *patch;
	const struct original *original;
	const char *name, *layout;
	/* The words of the layout. */
	GHashTable *listed;
	/* The fields, and the movable of each. */
	GArray *fields;
	struct movables owners;
};

/* The brace after "struct", its attributes and its tag; or NULL. */
static const struct token *find_body(const struct token *keyword, const char **tag)
{
	const struct token *token = keyword + 1;

	for (*tag = NULL; token_is_word(token); token++) {
		if (token_is(token + 1, "(") && !strncmp(token->text, "__", 2))
			token = token_closing(token + 1, token->original->end - 1);
		else if (!*tag || g_str_has_prefix(*tag, "__") || g_ascii_isupper(**tag))
			*tag = token_text(token);
	}
	return token_is(token, "{") ? token : NULL;
}

static bool is_typedef_of(const struct token *keyword, const struct token *close, const char *name)
{
	const struct token *end = members_find_outside(close + 1, close->original->end, ";");

	return keyword > keyword->original->tokens && token_is(keyword - 1, "typedef") &&
	       members_find_outside(close + 1, end, name) < end;
}

static int find_struct(struct header *header)
{
	const struct original *original = header->original;
	struct members *members = &header->members;
	struct names tags = {};

	for (const struct token *token = original->tokens; token->len; token++) {
		const char *tag;
		const struct token *open = token_is(token, "struct") ? find_body(token, &tag) :
								       NULL;
		const struct token *close = open ? token_closing(open, original->end) :
						   original->end;

		if (close == original->end || close == open + 1)
			continue;
		if (tag)
			names_add(&tags, tag);
		if (g_strcmp0(tag, header->name) && !is_typedef_of(token, close, header->name))
			continue;
		if (members->open)
			return bad_input(
				members->obstacles,
				phrase("%s is defined here, and on line %u too", header->name,
				       members->open->line),
				"Leave out --header, so that the build tells which counts.",
				original_place(token));
		members->open = open;
		members->close = close;
	}
	if (members->open)
		return 0;
	return bad_input(members->obstacles,
			 phrase("%s defines no struct called '%s'.%s", original->path, header->name,
				suggest(header->name, tags)),
			 "Give a struct's tag, or a typedef that is declared with it.");
}

static void add_field(struct header *header, GHashTable *taken, struct movable *movable,
		      const char *name)
{
	struct ll_field field = { name, .offset = header->fields->len, .size = 1, .align = 1 };

	if (!g_hash_table_add(taken, (void *)name))
		return;
	g_array_append_val(header->fields, field);
	list_add(pool_scratch(), header->owners, movable);
}

/* A name inside a member counts only where no member has it. */
static void add_fields(struct header *header)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) outer = g_hash_table_new(g_str_hash, g_str_equal);

	for_each(movable, header->members.all)
		for_each(name, movable->names)
			g_hash_table_add(outer, (void *)name);
	for_each(movable, header->members.all) {
		if (movable->kind == MOVABLE_DIRECTIVE)
			continue;
		for_each(name, movable->names)
			add_field(header, taken, movable, name);
		for_each(name, list_select(each, movable->inner_names,
					   !g_hash_table_contains(outer, each)))
			add_field(header, taken, movable, name);
		if (!movable->names.nr)
			movable->names = movable->inner_names.nr ? movable->inner_names :
								   names_of("");
	}
}

static bool is_listed(const struct header *header, const char *name)
{
	return g_hash_table_contains(header->listed, name);
}

static bool has_listed(const struct header *header, const struct movable *movable)
{
	return list_find(name, movable->names, is_listed(header, name)) ||
	       list_find(name, movable->inner_names, is_listed(header, name));
}

static void note(struct header *header, const char *text)
{
	struct pool *pool = header->members.pool;

	list_add(pool, header->patch->notes, pool_printf(pool, "%s", text));
}

static void start_line(struct header *header, struct movable *movable, u32 bytes)
{
	bool is_linux = strstr(header->original->text, "<linux/");
	const char *attribute = !is_linux ? phrase("__attribute__((aligned(%u)))", bytes) :
				bytes == LL_LINE_BYTES ? "____cacheline_aligned" :
							 phrase("__aligned(%u)", bytes);

	if (movable->kind == MOVABLE_DECLARATION && !movable->starts_with_bits &&
	    !movable->inner_names.nr && movable->names.nr == 1)
		movable->suffix = phrase(" %s", attribute);
	else
		movable->lines = phrase("char %s_line[0] %s;", movable->names.at[0], attribute);
}

/* A movable goes where the first of its members does that the layout names. */
static void find_positions(struct header *header, const struct ll_layout *layout)
{
	const struct ll_field *fields = (void *)header->fields->data;

	for_each(movable, header->members.all)
		movable->position = U64_MAX;
	for (u32 pass = 0; pass < 2; pass++)
		for (u32 f = 0; f < header->fields->len; f++) {
			struct movable *movable = header->owners.at[f];

			if (pass ? !has_listed(header, movable) : is_listed(header, fields[f].name))
				movable->position = MIN(movable->position,
							1 + layout->places[f].offset);
		}
	for (u32 f = 0; f < header->fields->len; f++)
		if (layout->places[f].line_bytes)
			start_line(header, header->owners.at[f], layout->places[f].line_bytes);
}

/* Code casts to and from a first struct, and a last one may run on past the end. */
static void pin_ends(struct header *header, struct movables named)
{
	struct movable *first = named.at[0], *last = named.at[named.nr - 1];
	u64 previous = 1;

	for_each(movable, named)
		previous = movable->position = movable->position == U64_MAX ? previous :
									      movable->position;
	if ((first->starts_with_struct || first->kind == MOVABLE_MACRO) &&
	    !has_listed(header, first) &&
	    list_find(each, named, each->position < first->position)) {
		first->position = 0;
		note(header,
		     phrase("%s stays first, since code may rely on that. Name it in the layout to move it.",
			    first->names.at[0]));
	}
	if (last->open_ended) {
		last->position = U64_MAX;
	} else if (last->ends_with_struct && !has_listed(header, last) &&
		   list_find(each, named, each->position > last->position)) {
		last->position = U64_MAX;
		note(header,
		     phrase("%s stays last, since code may rely on that. Name it in the layout to move it.",
			    last->names.at[0]));
	}
}

static void note_companions(struct header *header, struct movables order)
{
	for_each(movable, order) {
		struct names listed = list_select(name, movable->names, is_listed(header, name));

		if (listed.nr && listed.nr < movable->names.nr && movable->kind != MOVABLE_MACRO &&
		    movable->names.at != movable->inner_names.at)
			note(header, phrase("%s moves with %s, since they %s.", listed.at[0],
					    phrase_plural(movable->names.nr - 1, "other member"),
					    movable->tie));
	}
}

/* BTF does not show such an attribute where the member starts a line anyway. */
static void note_alignments(struct header *header, struct movables order)
{
	for_each(movable, list_select(each, order, has_listed(header, each) && !each->suffix))
		for (const struct token *token = movable->first; token <= movable->last; token++)
			if (strstr(token_text(token), "cacheline_aligned") ||
			    token_is(token, "__aligned") || token_is(token, "aligned") ||
			    token_is(token, "_Alignas"))
				note(header,
				     phrase("%s keeps its %s, which may leave a hole before it that the layout does not have.",
					    movable->names.at[0], token_text(token)));
}

static int choose_order(struct header *header, struct movables *order)
{
	struct ll_record record = { header->name, header->fields->len, 1, header->fields->len,
				    (void *)header->fields->data };
	struct diagnostics *obstacles = header->members.obstacles;
	struct ll_layout *layout;
	struct ll_error error;
	int err;

	if (!record.nr_fields || record.nr_fields > LL_MAX_FIELDS)
		return bad_input(obstacles,
				 phrase("%s must have from 1 to %u members", header->name,
					LL_MAX_FIELDS),
				 .place = original_place(header->members.open));
	err = diagnostics_core(obstacles, ll_layout_new(&layout, &record, header->layout, &error),
			       &error);
	if (err)
		return err;
	find_positions(header, layout);
	ll_layout_delete(layout);
	*order = list_select(each, header->members.all, each->names.nr);
	pin_ends(header, *order);
	*order = list_sort(*order, position);
	note_companions(header, *order);
	note_alignments(header, *order);
	return 0;
}

static int reorder(struct header *header, const char **text)
{
	struct replacements replacements = {};
	struct movables order;
	int err = find_struct(header) ?: members_parse(&header->members, NULL);

	if (err)
		return err;
	members_join(&header->members);
	add_fields(header);
	err = choose_order(header, &order) ?:
					     members_write(&header->members, order, NULL,
							   list_add_new(pool_scratch(), replacements));
	if (!err)
		*text = pool_keep(header->members.pool,
				  replace_apply(header->original->text, replacements, NULL, NULL));
	return err;
}

/* The real file, from the working folder if it lies below that, and else from its own. */
static const char *find_root(const char *path, const char **relative, const char **folder)
{
	const char *real = phrase_take(realpath(path, NULL));
	const char *here = phrase_take(realpath(".", NULL));

	*relative = path;
	if (!real || !here)
		return ".";
	if (!g_str_has_prefix(real, phrase("%s/", here)))
		*folder = here = intern_take(g_path_get_dirname(real));
	*relative = intern(real + strlen(here) + (here[1] != 0));
	return here;
}

/* A nested struct moves whole, so in a layout's name a.b stands for a. */
static const char *outer_names(const char *layout)
{
	g_autoptr(GRegex) path = g_regex_new("(?<=\\w)(\\.\\w+)+", G_REGEX_RAW, 0, NULL);

	return phrase_take(g_regex_replace_literal(path, layout, -1, 0, "", 0, NULL));
}

int rewrite_header(struct study *study, const char *path, const char *name, const char *layout,
		   struct patch *patch)
{
	struct pool *pool = &study->pool;
	struct header header = { { pool, diagnostics_new(pool) },
				 patch,
				 .layout = outer_names(layout) };
	const char *root, *relative, *changed;
	char *text;
	size_t len;
	int err;

	*patch = (struct patch){ .diff = "", .obstacles = header.members.obstacles };
	if (!g_str_has_prefix(layout, "struct:"))
		return bad_input(patch->obstacles,
				 phrase("--header takes a field order, and '%s' is not one",
					layout),
				 "Give one such as struct:b,a,* or leave out --header.");
	err = inputs_spare(study, path) ?: file_read(&study->diagnostics, path, &text, &len);
	if (err)
		return err;
	pool_keep(pool, text);
	if (strlen(text) != len || len > MAX_ORIGINAL_BYTES)
		return bad_input(patch->obstacles, phrase("%s is not a text of at most %u MiB",
							  path, MAX_ORIGINAL_BYTES >> 20));
	root = find_root(path, &relative, &patch->folder);
	header.original = original_new(pool, path, text);
	header.name = name + (g_str_has_prefix(name, "struct ") ? strlen("struct ") : 0);
	header.fields = pool_keep_array(pool, g_array_new(false, false, sizeof(struct ll_field)));
	header.listed = pool_table(pool, g_str_hash, g_str_equal);
	for_each(word, names_split(strchr(header.layout, ':') + 1, ",|."))
		g_hash_table_add(header.listed, (void *)word);
	err = reorder(&header, &changed);
	if (err)
		return err;
	if (!strcmp(changed, text)) {
		note(&header, phrase("%s has that layout already.", header.name));
		return 0;
	}
	note(&header,
	     "The struct's uses were not checked. Initialisers without designators, casts, copies of a range of members and the alignment of allocations may depend on its layout.");
	list_add_new(pool, patch->files, relative, changed, strlen(changed));
	err = diff_make(study, root, patch->files, 0, &patch->diff);
	patch->diff_len = strlen(patch->diff);
	return err;
}
