// SPDX-License-Identifier: GPL-2.0
/* Judges where text without a syntax tree names a record, a pointer to one, or a member. */
#include "rewrite/uses/scan.h"

/* What could follow if a record were put in @cell, a parameter that compiled code gives none. */
static u32 risk_of(const struct scan *scan, struct vertex *cell)
{
	struct search search __search = {};
	struct step step;
	u32 blocks = 0;

	search_start(&search, cell);
	while (search_next(&search, &step)) {
		if (vertices_have(&scan->inquiry->reached, step.vertex))
			continue;
		for_each(operation, step.vertex->operations) {
			if (operation->kind == OPERATION_FREE)
				blocks |= CHANGE_POOL | CHANGE_GROUPS;
			else if (operation->kind < OPERATION_FREE ||
				 operation->kind == OPERATION_ALLOCATE)
				return BLOCKS_ALL;
		}
		for_each_out(edge, step.vertex) {
			if (edge->kind != EDGE_CONVERT || !shape_has_members(edge->after))
				search_start(&search, edge->to);
			else if (edge->after != scan->inquiry->record &&
				 shape_common_bits(edge->after, scan->inquiry->record, false))
				return BLOCKS_ALL;
		}
	}
	return blocks;
}

/* A parameter of another struct's type means that the argument is no record after all. */
static bool keeps_type(const struct scan *scan, const struct mention *prototype, u32 argument)
{
	const struct word *open = prototype->name + (word_is(prototype->name + 1, ")") ? 2 : 1);
	const struct word *end, *word = scan_argument(open, argument, &end);
	bool typed = false;

	if (!word || word == end || word_is(word, "."))
		return false;
	for (const struct word *each = word; each < end; each++) {
		if (word_among(each, "void char uint8_t"))
			return false;
		typed |= word_is(each, "*") || word_is(each, "[") ||
			 word_among(each, "struct int float double") ||
			 scan_bits(scan->names, each->text) & (NAME_TYPE | NAME_POINTER_TYPE);
	}
	return typed;
}

/* What passing a record as that argument stands in the way of. */
static u32 risk_of_call(const struct scan *scan, const char *name, u32 argument)
{
	const struct mention *prototype = g_hash_table_lookup(scan->unseen->prototypes, name);
	bool found = g_hash_table_contains(scan->unseen->macros, name);
	u32 blocks = 0;

	for_each(function, scan->inquiry->graph->defined) {
		if (function->name != name)
			continue;
		found = true;
		if (argument >= function->parameters.nr)
			blocks |= risk_of(scan, function->rest);
		else if (function->allocator)
			blocks |= CHANGE_POOL | CHANGE_GROUPS;
		else if (shape_is_untyped(function->parameters.at[argument]->shape))
			blocks |= risk_of(scan, function->parameters.at[argument]->cell);
	}
	if (found)
		return blocks;
	for (; prototype; prototype = prototype->next)
		if (keeps_type(scan, prototype, argument))
			return 0;
	return wrapper_name_has(name, FREEING_WORDS " realloc") ? CHANGE_POOL | CHANGE_GROUPS :
								  BLOCKS_ALL;
}

static void judge_argument(struct scan *scan, const struct word *token, const struct word *open,
			   u32 argument)
{
	const struct word *callee = open - 1;
	u32 blocks;

	if (word_is(callee, "sizeof")) {
		scan_size(scan, token, callee);
	} else if (word_among(callee, "memset memcpy memmove bzero qsort bsearch") &&
		   scan_brackets_have(open, "sizeof")) {
		scan_refuse(scan, token, CHANGE_GROUPS, "is copied");
	} else if (callee != scan->first &&
		   !word_among(callee, "if while for switch return typeof __typeof__") &&
		   !wrapper_name_has(callee->text, "assert printf likely")) {
		blocks = risk_of_call(scan, callee->text, argument);
		if (blocks)
			scan_refuse(scan, token, blocks, phrase("is passed to %s()", callee->text));
	}
}

static bool is_untyped(const struct scan *scan, const struct word *token)
{
	return scan_bits(scan->in_file, token->text) & NAME_UNTYPED ||
	       g_hash_table_contains(scan->unseen->untyped_names, token->text);
}

/* Where the chain of names and subscripts that ends with @token starts. */
static const struct word *start_of(const struct scan *scan, const struct word *token)
{
	for (;;) {
		const struct word *previous = scan_before(scan, token);
		int depth = 0;

		if (!word_is(previous, "->") && !word_is(previous, "."))
			break;
		token = previous;
		do {
			token = scan_before(scan, token);
			depth += !!strchr(")]", *token->text) - !!strchr("([", *token->text);
		} while (token > scan->first && (depth > 0 || word_is(token, "[")));
	}
	while (word_is(scan_before(scan, token), "&") || word_is(scan_before(scan, token), "*"))
		token--;
	return token;
}

/* Compiled code casts to that struct too, and is judged for it. */
static bool is_known_cast(const struct scan *scan, const char *type)
{
	return list_find(edge, scan->inquiry->record->leaving,
			 edge->after->record && (!strcmp(edge->after->record->tag, type) ||
						 names_have(edge->after->record->typedefs, type)));
}

static bool follows_cast(const struct scan *scan, const struct word *start, const struct word *name)
{
	const struct word *token = scan_before(scan, start);

	if (word_is(token, "("))
		token = scan_before(scan, token);
	if (!word_is(token, ")"))
		return false;
	token = scan_before(scan, token);
	if (!word_is(token, "*"))
		return word_among(token, "uintptr_t intptr_t size_t long");
	token = scan_before(scan, token);
	if (scan_meaning(scan, token))
		return false;
	/* Another struct has a void * of this name, which is the one that needs a cast. */
	if (!word_among(token, "void char const uint8_t") && start != name &&
	    g_hash_table_contains(scan->unseen->void_names, name->text))
		return false;
	return !is_known_cast(scan, token->text);
}

/* A grouping gives a variable another type, or makes it a pointer, by what the compiled code does. */
static bool depends_on_storage(const struct scan *scan, const struct word *token,
			       const struct word *start, const struct word *after)
{
	u32 storage = scan_storage(scan, token);

	if (storage & NAME_ARRAY)
		return !word_is(after, ".") && !word_is(after, "->");
	if (word_among(scan_before(scan, token), ". ->"))
		return storage && word_is(start, "&") && !word_is(after, ".");
	return storage && !word_is(token + 1, "(");
}

/* @token ends an operand that runs from @start up to @after. */
static void judge_use(struct scan *scan, const struct word *token, const struct word *start,
		      const struct word *after)
{
	const struct word *open, *previous;
	u32 argument;

	if (word_is(after, "->") || word_is(after, "."))
		return;
	previous = scan_before(scan, start);
	/* It is being declared. */
	if (word_is_name(previous) && !word_among(previous, "return else do sizeof"))
		return;
	open = scan_call_around(scan, start, &argument);
	if (follows_cast(scan, start, token))
		scan_refuse(scan, token, BLOCKS_ALL, "is cast");
	else if (word_is(previous, "sizeof"))
		scan_size(scan, token, previous);
	else if (open && strchr("(,", *previous->text) && after->text &&
		 strchr("),+", *after->text))
		judge_argument(scan, token, open, argument);
	else if (word_is(previous, "=") && is_untyped(scan, scan_before(scan, previous)) &&
		 !scan_meaning(scan, previous - 1) && after->text && strchr(";,", *after->text))
		scan_refuse(scan, token, BLOCKS_ALL, "is assigned to another type");
	else if (word_is(after, "=") && after[1].text &&
		 wrapper_name_has(after[1].text, ALLOCATING_WORDS))
		scan_refuse(scan, token, BLOCKS_MEMORY, "is allocated");
	else if (word_is(start, "*") || (word_is(token + 1, "[") && !word_is(start, "&")))
		scan_refuse(scan, token, CHANGE_GROUPS, "may be used as a whole");
}

void scan_object(struct scan *scan, const struct word *token)
{
	const struct word *after = token + 1, *start = start_of(scan, token);

	while (after->text && strchr("([", *after->text))
		after = word_closing(after) + 1;
	/* Parentheses around it, as a macro has them, change nothing. */
	while (word_is(after, ")") && word_is(scan_before(scan, start), "(") &&
	       (!word_is_name(scan_before(scan, start - 1)) || word_is(start - 2, "return"))) {
		start--;
		for (after++; word_is(after, "[");)
			after = word_closing(after) + 1;
	}
	judge_use(scan, token, start, after);
	if (depends_on_storage(scan, token, start, after))
		scan_refuse(scan, token, CHANGE_GROUPS, "is a record by value");
}

void scan_member(struct scan *scan, const struct word *token)
{
	const struct shape *record = scan->inquiry->record;
	const struct shape_member *member = shape_member(record, token->text);
	const struct word *start = start_of(scan, token), *open;
	u32 index = 0, argument;

	while (record->members.at[index] != member)
		index++;
	scan_report(scan, token, inquiry_tied(scan->inquiry, TIE_STAY, index, index),
		    "is accessed");
	open = word_is(start, "&") ? scan_call_around(scan, start, &argument) : NULL;
	if (open &&
	    word_among(open - 1, "memset memcpy memmove memcmp bzero read write fread fwrite") &&
	    !(scan_brackets_have(open, "sizeof") && !scan_brackets_have(open, "-") &&
	      !scan_brackets_have(open, "+")))
		scan_refuse(scan, token, BLOCKS_BYTES, "is the start of some bytes");
}
