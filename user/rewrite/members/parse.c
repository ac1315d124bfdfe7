// SPDX-License-Identifier: GPL-2.0
#include "rewrite/members/work.h"

#define OPENS_BLOCK "if ifdef ifndef"

struct parser {
	struct members *members;
	const struct members_oracle *oracle;
};

static int refuse_at(const struct members *members, const struct token *token, const char *reason)
{
	return bad_input(members->obstacles, reason, .place = original_place(token));
}

/* The #endif that matches the #if at @hash, or @end. */
static const struct token *find_endif(const struct token *hash, const struct token *end)
{
	int depth = 0;

	for (const struct token *token = hash; token < end; token++) {
		depth += original_is_directive(token, OPENS_BLOCK) -
			 original_is_directive(token, "endif");
		if (!depth)
			return token;
	}
	return end;
}

static const char *ends_with(const struct parser *parser, const struct token *token)
{
	return parser->oracle ? parser->oracle->ends_with(parser->oracle->context, token) : NULL;
}

/* The last token of a macro's use at @first that stands for whole members, or NULL. */
static const struct token *find_bare_macro(const struct parser *parser, const struct token *first,
					   const struct token *end)
{
	const struct token *last = token_is(first + 1, "(") ? token_closing(first + 1, end) : first;
	const char *name = token_text(first), *seen;

	if (!token_is_word(first) || last == end || token_is(last + 1, ";"))
		return NULL;
	seen = ends_with(parser, last);
	if (seen)
		return !strcmp(seen, ";") ? last : NULL;
	if (last + 1 == end || last[1].opens_directive)
		return last;
	/* A type on a line of its own is followed by just a declarator. */
	if (last[1].line == last->line || !token_is_word(last + 1) ||
	    token_among(last + 2, "; , [ :") || !strpbrk(name, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") ||
	    g_regex_match_simple("(?i)align|attribute|extension|atomic|deprecated", name,
				 G_REGEX_RAW, 0))
		return NULL;
	return last;
}

static struct movable *add(struct parser *parser, struct movables *list, int kind,
			   const struct token *first, const struct token *last)
{
	return list_add_new(parser->members->pool, *list, first, last, .kind = kind);
}

/* The first token of the first declarator, if each declarator can be declared by itself. */
static const struct token *find_split(const struct parser *parser, const struct token *first,
				      const struct token *last)
{
	const struct token *start;

	if (members_find_outside(first, last, ",") == last ||
	    members_find_outside(first, last, ":") < last || first->run != last->run)
		return NULL;
	start = members_find_declarator(first, last);
	/* A macro may hide a star, which belongs to the first declarator alone. */
	return start && !g_strcmp0(ends_with(parser, start - 1), "*") ? NULL : start;
}

static void add_declaration(struct parser *parser, struct movables *list, const struct token *first,
			    const struct token *last)
{
	const struct token *start = find_split(parser, first, last), *from = first;
	struct pool *pool = parser->members->pool;
	struct movable *movable;

	if (!start) {
		movable = add(parser, list, MOVABLE_DECLARATION, first, last);
		movable->tie = "share a declaration";
		members_guess(pool, movable, first, last);
	}
	for (const struct token *each = start; each && each < last; each = from) {
		movable = add(parser, list, MOVABLE_DECLARATION, first, last);
		movable->specifiers_end = start;
		movable->declarator = each;
		movable->declarator_end = members_find_outside(each, last, ",");
		members_guess(pool, movable, from, movable->declarator_end);
		from = movable->declarator_end + 1;
	}
}

/* Makes @next a part of @movable. */
static void absorb(struct pool *pool, struct movable *movable, const struct movable *next)
{
	bool declares = next->kind != MOVABLE_DIRECTIVE;

	if (movable->kind == MOVABLE_DIRECTIVE && declares) {
		movable->starts_with_bits = next->starts_with_bits;
		movable->starts_with_struct = next->starts_with_struct;
	}
	if (declares) {
		movable->kind = MOVABLE_SEVERAL;
		movable->ends_with_bits = next->ends_with_bits;
		movable->ends_with_struct = next->ends_with_struct;
		movable->open_ended = next->open_ended;
	} else if (movable->kind != MOVABLE_DIRECTIVE) {
		movable->kind = MOVABLE_SEVERAL;
	}
	movable->last = MAX(movable->last, next->last);
	movable->declarator = NULL;
	for_each(name, next->names)
		list_add(pool, movable->names, name);
	for_each(name, next->inner_names)
		list_add(pool, movable->inner_names, name);
}

static int parse_range(struct parser *parser, struct movables *list, const struct token *token,
		       const struct token *end, bool in_block);

static int add_block(struct parser *parser, struct movables *list, const struct token *hash,
		     const struct token *end)
{
	const struct token *endif = find_endif(hash, end);
	struct movables inside = {};
	struct movable *block;
	int err;

	if (endif == end)
		return refuse_at(parser->members, hash, "this #if does not end inside the struct");
	err = parse_range(parser, &inside, hash, endif, true);
	block = add(parser, list, MOVABLE_DIRECTIVE, hash, original_run_end(endif) - 1);
	block->tie = "share an #if block";
	for_each(each, inside)
		absorb(parser->members->pool, block, each);
	return err;
}

/* The semicolon of the declaration at @first; or @end if an #if block has only a part of it. */
static const struct token *find_semicolon(const struct token *first, const struct token *end)
{
	const struct token *last = members_find_outside(first, end, ";");
	int depth = 0;

	for (const struct token *token = first; token < last && depth >= 0; token++) {
		depth += original_is_directive(token, OPENS_BLOCK) -
			 original_is_directive(token, "endif");
		if (!depth && original_is_directive(token, "else elif elifdef elifndef"))
			return end;
	}
	return depth ? end : last;
}

static int add_member(struct parser *parser, struct movables *list, const struct token *first,
		      const struct token *end)
{
	const struct token *last = find_bare_macro(parser, first, end);

	if (last) {
		struct movable *macro = add(parser, list, MOVABLE_MACRO, first, last);

		macro->tie = "come from one macro";
		list_add(parser->members->pool, macro->names, intern(token_text(first)));
		return 0;
	}
	last = find_semicolon(first, end);
	if (last == end)
		return refuse_at(parser->members, first,
				 "this member does not end where its #if block or the struct does");
	add_declaration(parser, list, first, last);
	return 0;
}

/* Inside a block the other blocks need no reading of their own, since all move together. */
static int parse_range(struct parser *parser, struct movables *list, const struct token *token,
		       const struct token *end, bool in_block)
{
	for (; token < end; token = list->at[list->nr - 1]->last + 1) {
		if (!in_block && original_is_directive(token, OPENS_BLOCK)) {
			if (add_block(parser, list, token, end))
				return -EINVAL;
		} else if (!in_block && original_is_directive(token, "else elif endif")) {
			return refuse_at(parser->members, token,
					 "this belongs to an #if that starts outside the struct");
		} else if (token->opens_directive) {
			add(parser, list, MOVABLE_DIRECTIVE, token, original_run_end(token) - 1);
		} else if (add_member(parser, list, token, end)) {
			return -EINVAL;
		}
	}
	return 0;
}

int members_parse(struct members *members, const struct members_oracle *oracle)
{
	struct parser parser = { members, oracle };

	for (const struct token *token = members->open; token < members->close; token++)
		if (original_is_directive(token, OPENS_BLOCK) &&
		    original_run_end(token) == members->close)
			members->ending = token;
	return parse_range(&parser, &members->all, members->open + 1,
			   members->ending ?: members->close, false);
}

/* Whether @last closes what @first opens: __cacheline_group_begin(x), or x_start[0] and x_end[0]. */
static bool closes(const struct movable *first, const struct movable *last)
{
	const char *name = list_first(first->names), *other = list_first(last->names);

	if (g_str_has_prefix(first->first->text, "__cacheline_group_begin"))
		return g_str_has_prefix(last->first->text, "__cacheline_group_end") &&
		       token_equals(first->first + 2, last->first + 2);
	if (!name || !other || !last->open_ended || !g_str_has_suffix(other, "end"))
		return false;
	other = phrase("%.*s", (int)(strlen(other) - strlen("end")), other);
	return !strcmp(name, phrase("%sstart", other)) || !strcmp(name, phrase("%sbegin", other));
}

/* Sets @last to the number of the last that must stay with number @n, and returns why; or NULL. */
static const char *find_tie(struct movables all, size_t n, size_t *last)
{
	const struct movable *movable = all.at[n];

	if (movable->open_ended ||
	    g_str_has_prefix(movable->first->text, "__cacheline_group_begin"))
		for (*last = n + 1; *last < all.nr; ++*last)
			if (closes(movable, all.at[*last]))
				return "lie between the markers of one group";
	for (*last = n + 1; *last < all.nr && all.at[*last]->kind == MOVABLE_DIRECTIVE;)
		++*last;
	if (*last == all.nr)
		return NULL;
	if (movable->ends_with_bits && all.at[*last]->starts_with_bits)
		return "are one run of bit-fields";
	if (movable->open_ended && !g_str_has_suffix(list_first(movable->names) ?: "", "end"))
		return "share an address";
	return NULL;
}

void members_join(struct members *members)
{
	struct movables all = members->all;
	/* For each, why it stays with the one before. */
	g_autofree const char **ties = g_new0(const char *, all.nr + 1);
	struct movable *open = NULL;

	for (size_t n = 0, first, last; n < all.nr; n++) {
		const char *tie = find_tie(all, n, &last);

		if (!tie)
			continue;
		/* A declaration that is tied to something is not split. */
		for (first = n; first && all.at[first - 1]->first == all.at[n]->first;)
			first--;
		while (last + 1 < all.nr && all.at[last + 1]->first == all.at[last]->first)
			last++;
		while (++first <= last)
			ties[first] = ties[first] ?: tie;
	}
	members->all = (struct movables){};
	for (size_t n = 0; n < all.nr; n++) {
		if (open && ties[n]) {
			absorb(members->pool, open, all.at[n]);
			open->tie = ties[n];
		} else {
			open = list_add(members->pool, members->all, all.at[n]);
			open->number = members->all.nr - 1;
		}
	}
}
