// SPDX-License-Identifier: GPL-2.0
#include "rewrite/uses/scan.h"

void scan_add_name(GHashTable *names, const char *name, u32 bits)
{
	bits |= GPOINTER_TO_UINT(g_hash_table_lookup(names, intern(name)));
	g_hash_table_insert(names, (void *)intern(name), GUINT_TO_POINTER(bits));
}

const struct word *scan_before(const struct scan *scan, const struct word *token)
{
	static const struct word nothing[2] = { { ";" } };

	return token != nothing && token > scan->first ? token - 1 : nothing;
}

static bool covers(const struct scan *scan, struct spot spot, u32 line)
{
	struct facts_place start = facts_place(scan->inquiry->graph->facts, spot.file,
					       spot.node->start);

	return start.path == scan->path && start.line <= line &&
	       line <= facts_place(scan->inquiry->graph->facts, spot.file, spot.node->end - 1).line;
}

u32 scan_meaning(const struct scan *scan, const struct word *token)
{
	const struct word *previous = scan_before(scan, token);
	u32 bits = scan_bits(scan->names, token->text) | scan_bits(scan->in_file, token->text) |
		   scan_bits(scan->locals, token->text);
	GPtrArray *scopes = g_hash_table_lookup(scan->scopes, token->text);

	if (word_is(previous, "->") || word_is(previous, "."))
		return bits & (NAME_LINK | NAME_MEMBER);
	if (word_is(previous, "struct") || word_is(previous, "union"))
		return bits & NAME_TAG;
	for (u32 i = 0; scopes && i < scopes->len && !(bits & NAME_OBJECT); i++)
		if (scan->strict || covers(scan, ((struct label *)scopes->pdata[i])->scope,
					   (scan->use ?: token)->line))
			bits |= NAME_OBJECT;
	return bits & (NAME_TYPE | NAME_POINTER_TYPE | NAME_OBJECT | (scan->strict ? NAME_TAG : 0));
}

u32 scan_storage_of(const struct scan *scan, const struct label *label)
{
	if (label->is_pointer || !list_find(each, scan->inquiry->record->labels, each == label))
		return 0;
	return label->is_array ? NAME_ARRAY : NAME_VALUE;
}

u32 scan_storage(const struct scan *scan, const struct word *token)
{
	GPtrArray *scopes = g_hash_table_lookup(scan->scopes, token->text);

	for (u32 i = 0; scopes && i < scopes->len; i++)
		if (covers(scan, ((struct label *)scopes->pdata[i])->scope,
			   (scan->use ?: token)->line))
			return scan_storage_of(scan, scopes->pdata[i]);
	return scan_bits(scan->names, token->text) & (NAME_VALUE | NAME_ARRAY);
}

void scan_report(struct scan *scan, const struct word *token, struct record_obstacle obstacle,
		 const char *what)
{
	obstacle.place = (struct facts_place){ scan->path, (scan->use ?: token)->line };
	obstacle.cause = scan->cause;
	obstacle.reason = phrase("'%s' %s %s%s", token->text, what,
				 scan->use ? phrase("by the macro %s, ", scan->use->text) : "",
				 scan->where);
	inquiry_refuse_at(scan->inquiry, obstacle);
}

void scan_refuse(struct scan *scan, const struct word *token, u32 blocks, const char *what)
{
	scan_report(scan, token, (struct record_obstacle){ .blocks = blocks }, what);
}

const struct word *scan_call_around(const struct scan *scan, const struct word *token,
				    u32 *argument)
{
	int depth = 0;

	for (*argument = 0; token > scan->first && !strchr(";{}", *(--token)->text);) {
		depth += !!strchr(")]", *token->text) - !!strchr("([", *token->text);
		*argument += !depth && word_is(token, ",");
		if (depth < 0 && word_is(token, "(") && word_is_name(scan_before(scan, token)))
			return token;
		if (depth < 0)
			depth = *argument = 0;
	}
	return NULL;
}

const struct word *scan_argument(const struct word *open, u32 n, const struct word **end)
{
	const struct word *close = word_closing(open), *start = open + 1;

	for (*end = start; *end <= close; (*end)++) {
		if (*end == close || word_is(*end, ",")) {
			if (!n--)
				return start;
			start = *end + 1;
		} else if (strchr("([{", *(*end)->text)) {
			*end = word_closing(*end);
		}
	}
	return NULL;
}

bool scan_brackets_have(const struct word *open, const char *text)
{
	for (const struct word *close = word_closing(open); open < close; open++)
		if (word_is(open, text))
			return true;
	return false;
}

/* What the argument from @start up to @end is, as a whole. */
static u32 meaning_of_argument(const struct scan *scan, const struct word *start,
			       const struct word *end)
{
	u32 meaning = 0;

	for (const struct word *word = start; word < end; word++) {
		if (word_is(word, "sizeof") && !meaning && !word_is(word + 1, "("))
			return 0;
		if (word_is(word, "[") ||
		    (word_is(word, "(") && word > start && word_is_name(word - 1)))
			word = word_closing(word);
		else if (word_is_name(word) && !word_is(word, "const") &&
			 (!meaning || word_among(word - 1, "-> . )")))
			meaning = scan_meaning(scan, word);
	}
	if (meaning & (NAME_TAG | NAME_TYPE))
		return word_is(end - 1, "*") ? NAME_POINTER_TYPE : NAME_TYPE;
	return meaning & (NAME_OBJECT | NAME_LINK) ? NAME_OBJECT : meaning & NAME_POINTER_TYPE;
}

/* Judges the body of a macro, in which each parameter means what its argument does. */
void scan_macro(const struct scan *scan, const struct word *use, const struct mention *macro)
{
	const struct word *body = macro->name + 1, *start, *end;
	g_autoptr(GHashTable) locals = NULL;
	struct scan inner = *scan;

	if (use == macro->name || (scan->use && scan->first->text == use->text))
		return;
	locals = g_hash_table_new(NULL, NULL);
	if (word_is(body, "(") && word_is(use + 1, "(")) {
		for (u32 i = 0; (start = scan_argument(use + 1, i, &end)); i++) {
			const struct word *unused, *parameter = scan_argument(body, i, &unused);

			scan_add_name(locals,
				      parameter && word_is_name(parameter) ? parameter->text :
									     "__VA_ARGS__",
				      meaning_of_argument(scan, start, end));
		}
		body = word_closing(body) + 1;
	}
	inner.locals = locals;
	inner.first = macro->name;
	inner.use = scan->use ?: use;
	inner.depth++;
	inner.braces = 1;
	for (; body->text && body->in_directive && !body->starts; body++)
		if (inner.compiled)
			scan_variants(&inner, body);
		else
			scan_token(&inner, body);
}

void scan_token(struct scan *scan, const struct word *token)
{
	u32 meaning = word_is_name(token) ? scan_meaning(scan, token) : 0;

	if (meaning && scan->strict) {
		scan_refuse(scan, token, meaning == NAME_MEMBER ? CHANGE_GROUPS : BLOCKS_ALL,
			    "is named");
		return;
	}
	if (word_is_name(token) && scan->depth < MAX_MACRO_DEPTH)
		for (const struct mention *macro =
			     g_hash_table_lookup(scan->unseen->macros, token->text);
		     macro; macro = macro->next)
			scan_macro(scan, token, macro);
	if (meaning & NAME_MEMBER)
		scan_member(scan, token);
	if (meaning & (NAME_TAG | NAME_TYPE | NAME_POINTER_TYPE))
		scan_type(scan, token, meaning);
	else if (meaning & (NAME_OBJECT | NAME_LINK))
		scan_object(scan, token);
}
