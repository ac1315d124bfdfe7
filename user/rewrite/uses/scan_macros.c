// SPDX-License-Identifier: GPL-2.0
/*
 * An #if may choose between definitions of a macro, and every compiled use must be right with each.
 * The preprocessor does not say which it took. That one has the fewest names that its output lacks.
 */
#include "rewrite/uses/scan.h"

static bool is_in_definition(const struct word *word)
{
	return word->text && word->in_directive && !word->starts;
}

static bool are_alternatives(const struct mention *a, const struct mention *b)
{
	bool parted = false;

	if (a->file != b->file)
		return false;
	for (const struct word *word = MIN(a->name, b->name); word < MAX(a->name, b->name);
	     word++) {
		if (word->starts && word_is(word + 1, "undef") && word[2].text == a->name->text)
			return false;
		parted |= word->starts && word_among(word + 1, "else elif elifdef elifndef");
	}
	return parted;
}

static bool varies(const struct unseen *unseen, const struct mention *macro)
{
	for (; macro; macro = macro->next) {
		if (macro->next && are_alternatives(macro, macro->next))
			return true;
		for (const struct word *word = macro->name + 1; is_in_definition(word); word++)
			if (g_hash_table_contains(unseen->varying, word->text))
				return true;
	}
	return false;
}

void scan_find_varying(struct unseen *unseen)
{
	for (u32 depth = 0; depth < MAX_MACRO_DEPTH; depth++) {
		GHashTableIter iterator;
		void *name, *macro;

		g_hash_table_iter_init(&iterator, unseen->macros);
		while (g_hash_table_iter_next(&iterator, &name, &macro))
			if (!g_hash_table_contains(unseen->varying, name) && varies(unseen, macro))
				g_hash_table_add(unseen->varying, name);
	}
}

/* Lower is likelier: by the names that are missing, and then by those that are there. */
static long long doubt_of(const struct scan *scan, const struct word *use,
			  const struct mention *macro)
{
	const struct word *open = macro->name + 1;
	long long doubt = 0;

	for (const struct word *word = macro->name + 1; is_in_definition(word); word++) {
		if (!word_is_name(word) ||
		    g_hash_table_contains(scan->unseen->macros, word->text) ||
		    word_is(word, "__VA_ARGS__") ||
		    (word_is(open, "(") && scan_brackets_have(open, word->text)))
			continue;
		if (text_expands_to(scan->file, use, word->text))
			doubt--;
		else if (!word_among(word, "NULL assert offsetof errno") && *word->text != '_')
			doubt += INT_MAX;
	}
	return doubt;
}

bool scan_was_expanded(const struct scan *scan, const struct word *token)
{
	const struct mention *macro = g_hash_table_lookup(scan->unseen->macros, token->text);

	return macro && !macro->next && !scan->strict && doubt_of(scan, token, macro) < 0;
}

void scan_variants(const struct scan *scan, const struct word *token)
{
	const struct mention *first, *taken = NULL;
	long long least = LLONG_MAX;
	struct scan inner;

	if (scan->depth >= MAX_MACRO_DEPTH ||
	    !g_hash_table_contains(scan->unseen->varying, token->text))
		return;
	first = g_hash_table_lookup(scan->unseen->macros, token->text);
	for (const struct mention *macro = first; macro; macro = macro->next) {
		long long doubt = doubt_of(scan, scan->use ?: token, macro);

		if (macro->file->compiled && doubt < least) {
			least = doubt;
			taken = macro;
		}
	}
	inner = *scan;
	inner.where = "as another build defines it";
	for (const struct mention *macro = first; taken && macro; macro = macro->next) {
		inner.compiled = macro == taken;
		if (macro == taken || are_alternatives(macro, taken))
			scan_macro(&inner, token, macro);
	}
}
