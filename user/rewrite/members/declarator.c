// SPDX-License-Identifier: GPL-2.0
/* Reads declarations before preprocessing, where any word may be a type, a name or a macro. */
#include "rewrite/members/work.h"

#define QUALIFIERS "const volatile restrict __restrict __restrict__"
/* Words that follow a name in Linux and elsewhere, and take no arguments. */
#define ATTRIBUTES                                                                            \
	"^(____|__(packed|rcu|user|percpu|iomem|private|nonstring|deprecated|read_mostly|"    \
	"(maybe|always)_unused|aligned_largest|cacheline_aligned\\w*|(no_)?randomize_layout|" \
	"module_layout_align)$)"

static bool opens_declarator(const struct token *token)
{
	return token_is(token, "(") && token_is(token + 1, "*");
}

static bool may_be_name(const struct token *token)
{
	return token_is_word(token) && !token_among(token - 1, "struct union enum") &&
	       !token_among(token, "struct union enum " QUALIFIERS) &&
	       (*token->text != '_' ||
		!g_regex_match_simple(ATTRIBUTES, token_text(token), G_REGEX_RAW, 0));
}

/* The last word outside brackets that takes no arguments; NULL if only a type stands there. */
static const struct token *find_name(const struct token *first, const struct token *end, bool typed)
{
	const struct token *name = NULL;

	for (const struct token *token = first; token < end && !token_is(token, ":"); token++) {
		if (token->in_directive != first->in_directive)
			continue;
		if (opens_declarator(token)) {
			end = token_closing(token, end);
		} else if (token_nesting(token) > 0) {
			name = token_is(token, "{") ? NULL : name;
			token = token_closing(token, end);
		} else if (may_be_name(token) && !token_is(token + 1, "(") &&
			   (!typed || token > first)) {
			name = token;
		}
	}
	return name && token_among(name, "char short int long unsigned") ? NULL : name;
}

const struct token *members_find_outside(const struct token *first, const struct token *end,
					 const char *words)
{
	for (const struct token *token = first; token < end; token++) {
		if (token->in_directive != first->in_directive)
			continue;
		if (token_among(token, words))
			return token;
		if (token_nesting(token) > 0)
			token = token_closing(token, end);
	}
	return end;
}

const struct token *members_find_declarator(const struct token *first, const struct token *end)
{
	const struct token *start = find_name(first, members_find_outside(first, end, ","), true);

	if (!start)
		return NULL;
	while (start > first && token_among(start - 1, "* ( " QUALIFIERS))
		start--;
	while (token_among(start, QUALIFIERS))
		start++;
	return start > first && members_find_outside(first, start, "* {") == start ? start : NULL;
}

static void add_name(struct pool *pool, struct names *names, const struct token *token)
{
	list_add(pool, *names, intern(token_text(token)));
}

/* Members of a nested struct, and the arguments of a macro such as DECLARE_BITMAP(name, bits). */
static void guess_inner(struct pool *pool, struct movable *movable, const struct token *first,
			const struct token *end)
{
	for (const struct token *token = first; token < end; token++) {
		if (token_is(token, "["))
			token = token_closing(token, end);
		else if (token->in_directive == first->in_directive && may_be_name(token) &&
			 (token_among(token + 1, "; , : [ )") ||
			  (token_is_word(token + 1) && !strncmp(token[1].text, "__", 2))))
			add_name(pool, &movable->inner_names, token);
	}
}

static bool has_no_size(const struct token *name)
{
	return name && token_is(name + 1, "[") &&
	       (token_is(name + 2, "]") || (token_is(name + 2, "0") && token_is(name + 3, "]")));
}

void members_guess(struct pool *pool, struct movable *movable, const struct token *first,
		   const struct token *end)
{
	bool aggregate = members_find_outside(movable->first, end, "struct union") < end;

	for (const struct token *start = first, *comma; start < end; start = comma + 1) {
		const struct token *name;

		comma = members_find_outside(start, end, ",");
		name = find_name(start, comma, start == movable->first);
		if (name)
			add_name(pool, &movable->names, name);
		if (!name || members_find_outside(start, comma, "{") < comma)
			guess_inner(pool, movable, start, comma);
		movable->ends_with_bits = members_find_outside(start, comma, ":") < comma;
		movable->ends_with_struct = aggregate &&
					    members_find_outside(start, comma, "*") == comma &&
					    !(name && token_is(name - 1, "*"));
		movable->open_ended = has_no_size(name) ||
				      token_among(start, "DECLARE_FLEX_ARRAY __DECLARE_FLEX_ARRAY");
		if (start == first) {
			movable->starts_with_bits = movable->ends_with_bits;
			movable->starts_with_struct = movable->ends_with_struct;
		}
	}
}
