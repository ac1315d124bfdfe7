// SPDX-License-Identifier: GPL-2.0
/*
 * What declares no member in this build has no place in a layout. A #define goes with the member that
 * it touches, the rest stays among its neighbours, and a macro is never defined after its use.
 */
#include "rewrite/members/work.h"

struct ranked {
	struct movable *movable;
	double rank;
};

/* Whether no blank line lies between @a and the next, @b. */
static bool touches(const struct movable *a, const struct movable *b)
{
	const struct original *original = a->first->original;

	return !original_has_blank_line(original, original_trail(a->last), original_lead(b->first));
}

/* Whether @directive has the name of @member in it, as TSO_MAX_SIZE has tso_max_size. */
static bool is_named_after(const struct movable *directive, const struct movable *member)
{
	const char *text = phrase("%.*s", (int)(directive->last->text - directive->first->text),
				  directive->first->text);

	return list_find(name, member->names, *name && strcasestr(text, name));
}

/* The member that the directive number @n is about, or NULL. */
static const struct movable *find_owner(struct movables all, u32 n)
{
	const struct movable *above = NULL, *below = NULL;
	bool named_below = false;
	u32 first = n, last = n;

	if (all.at[n]->kind != MOVABLE_DIRECTIVE ||
	    original_is_directive(all.at[n]->first, "pragma"))
		return NULL;
	for (; first && !above && touches(all.at[first - 1], all.at[first]); first--)
		if (all.at[first - 1]->kind != MOVABLE_DIRECTIVE)
			above = all.at[first - 1];
	for (; last + 1 < all.nr && !below && touches(all.at[last], all.at[last + 1]); last++)
		if (all.at[last + 1]->kind != MOVABLE_DIRECTIVE)
			below = all.at[last + 1];
	for (u32 i = first + 1; above && below && i < last; i++)
		named_below |= is_named_after(all.at[i], below) &&
			       !is_named_after(all.at[i], above);
	return above && !named_below ? above : below;
}

/* Enters @movable under the name of each macro, tag and enumerator that it defines. */
static void add_definitions(GHashTable *definers, struct movable *movable)
{
	const struct token *enumerators = NULL;

	for (const struct token *token = movable->first; token < movable->last; token++) {
		const struct token *name = NULL;

		if (original_is_directive(token, "define"))
			name = token + 2;
		else if (token_among(token, "struct union enum") && token_is(token + 2, "{"))
			name = token + 1;
		else if (enumerators && token < enumerators && token_among(token, "{ ,"))
			name = token + 1;
		if (token_is(token, "enum") && (token_is(token + 1, "{") || name))
			enumerators = token_closing(token + 1 + !!name, movable->last);
		if (name && token_is_word(name) &&
		    !g_hash_table_contains(definers, token_text(name)))
			g_hash_table_insert(definers, (void *)token_text(name), movable);
	}
}

/* A macro's body needs nothing before the macro is used, and a pointer needs no definition. */
static bool may_use(const struct members *members, const struct token *token)
{
	if (token->run != members->open->run &&
	    original_is_directive(token->original->tokens + token->run, "define"))
		return false;
	return !token_among(token - 1, "struct union") || !token_is(token + 1, "*");
}

/* Moves directives before their users. A type's definition cannot move without its member. */
static int keep_definitions_first(struct members *members, struct ranked *ranks)
{
	g_autoptr(GHashTable) definers = g_hash_table_new(g_str_hash, g_str_equal);
	int err = 0;

	for_each(user, members->all) {
		const struct ranked *own = &ranks[user->number];

		for (const struct token *token = user->first;
		     token <= user->last && own->movable && g_hash_table_size(definers); token++) {
			const struct movable *definer = g_hash_table_lookup(definers,
									    token_text(token));
			struct ranked *other = definer ? &ranks[definer->number] : NULL;

			if (!other || definer->first == user->first ||
			    (other->movable && other->rank < own->rank) || !may_use(members, token))
				continue;
			if (!definer->names.nr)
				other->rank = own->rank - 0.5;
			else
				err = bad_input(
					members->obstacles,
					phrase("this uses %s, which is defined with the member %s, so it must come after that",
					       token_text(token), definer->names.at[0]),
					.place = original_place(token));
		}
		add_definitions(definers, user);
	}
	return err;
}

static void rank_unnamed(struct movables all, struct ranked *ranks, bool *stays)
{
	const struct movable *first = list_find(each, all, each->names.nr);
	double next = INFINITY;

	for (u32 n = all.nr; n--;) {
		const struct movable *owner = all.at[n]->names.nr ? NULL : find_owner(all, n);

		if (all.at[n]->names.nr) {
			next = stays[n] ? ranks[n].rank : next;
		} else if (owner && owner->names.nr && ranks[owner->number].movable) {
			ranks[n] = (struct ranked){ all.at[n],
						    ranks[owner->number].rank +
							    (owner->number < n ? 0.1 : -0.1) };
			stays[n] = stays[owner->number];
		} else {
			ranks[n] = (struct ranked){ all.at[n],
						    first && n < first->number ? -1 : next - 0.2 };
			stays[n] = true;
		}
	}
}

int members_add_unnamed(struct members *members, struct movables *order, bool *stays)
{
	g_autofree struct ranked *ranks = g_new0(struct ranked, members->all.nr);
	struct {
		LIST_OF(struct ranked);
	} sorted = {};
	int err;

	for (size_t i = 0; i < order->nr; i++)
		ranks[order->at[i]->number] = (struct ranked){ order->at[i], (double)i };
	rank_unnamed(members->all, ranks, stays);
	err = keep_definitions_first(members, ranks);
	for (size_t n = 0; n < members->all.nr; n++)
		if (ranks[n].movable)
			list_add(pool_scratch(), sorted, &ranks[n]);
	*order = (struct movables){};
	for_each(each, list_sort(sorted, rank))
		list_add(pool_scratch(), *order, each->movable);
	return err;
}
