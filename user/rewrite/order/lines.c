// SPDX-License-Identifier: GPL-2.0
/*
 * A member starts a line if it is aligned to one, and if every record is too. That is so for variables,
 * and for a plain malloc(), which becomes aligned_alloc(). Where records come from anywhere else, a
 * whole line of padding keeps the members apart wherever the record lies.
 */
#include "rewrite/order/order.h"

#define C11 201112

static const char *site_place(const struct reordering *reordering, const struct record_site *site)
{
	struct facts_place place = facts_place(reordering->facts, site->file, site->node->start);

	return phrase("%s:%u", place.path, place.line);
}

static struct node *argument(struct node *call, int n)
{
	return node_find_child(each, call, node_argument_number(each) == n);
}

static bool is_aligned(const struct reordering *reordering, const struct record_site *site)
{
	struct node *given = site->allocator->alignment < 0 ?
				     NULL :
				     argument(site->node, site->allocator->alignment);
	long long bytes;

	return given && !site->allocator->definition && node_is_constant(given, &bytes) &&
	       bytes >= reordering->alignment;
}

/* aligned_alloc() wants a multiple of the alignment, and a declaration. */
static bool can_align(const struct reordering *reordering, const struct record_site *site)
{
	const struct stretch parts[] = { stretch_of(site->file, site->node),
					 stretch_of(site->file, site->size ?: site->node) };

	return !site->allocator->definition && node_is_named(site->node, "malloc") && site->unit &&
	       !site->shared && token_occurs(site->file->unit.plain, "aligned_alloc") &&
	       edits_can_replace(reordering->edits, parts, ARRAY_SIZE(parts));
}

static bool is_embedded_in(const struct reordering *reordering, const struct facts_file *file,
			   CXType type)
{
	return clang.getCanonicalType(type).kind == CXType_Record &&
	       facts_record_of(reordering->facts, file, type) != reordering->uses->record &&
	       order_type_holds(reordering, file, type);
}

static bool is_embedded(const struct reordering *reordering)
{
	for_each(definition, reordering->uses->record->definitions) {
		const struct facts_file *file = definition->file;

		if (list_find(each, file->unit.types,
			      is_embedded_in(reordering, file, clang.getCursorType(*each))) ||
		    list_find(each, file->structs, is_embedded_in(reordering, file, each->type)) ||
		    node_find_in(each, file->unit.definitions,
				 each->kind == CXCursor_UnionDecl &&
					 is_embedded_in(reordering, file, each->type)))
			return true;
	}
	return false;
}

static bool takes_alignment(const struct movable *movable)
{
	return movable->kind == MOVABLE_DECLARATION && !movable->starts_with_bits &&
	       (movable->declarator ||
		(movable->names.nr == 1 &&
		 members_find_outside(movable->first, movable->last, "{") == movable->last));
}

static const char *why_not_aligned(const struct reordering *reordering)
{
	const struct record_obstacle *obstacle = list_find(each, reordering->uses->obstacles,
							   each->blocks & CHANGE_ALIGNMENT);
	const struct movable *plain = list_find(each, reordering->order,
						reordering->line_bytes[each->number] &&
							!takes_alignment(each));

	if (obstacle)
		return phrase("of what %s:%u does with it", obstacle->place.path,
			      obstacle->place.line);
	if (plain)
		return phrase("the member at %s cannot be given an alignment",
			      original_place(plain->first));
	for_each(site, uses_sites(reordering->uses, SITE_ALLOCATION))
		if (!is_aligned(reordering, site) && !can_align(reordering, site))
			return phrase("%s() at %s would not align it", site->allocator->name,
				      site_place(reordering, site));
	return is_embedded(reordering) ? "it lies inside another struct" : NULL;
}

void order_choose_lines(struct reordering *reordering)
{
	const char *reason = reordering->alignment ? why_not_aligned(reordering) : NULL;

	reordering->padded = reason;
	if (reason)
		names_add(
			reordering->notes,
			phrase("%s gets padding and not a larger alignment, because %s. That keeps the members apart, but they may start anywhere in a line.",
			       reordering->record->name, reason));
}

/* C++ may read the header too. */
static const char *spell_alignment(const struct reordering *reordering, u32 bytes)
{
	if (reordering->facts->project->foreign.nr ||
	    list_find(each, reordering->uses->record->definitions,
		      compiler_value(each->file->unit.compiler, "__STDC_VERSION__") < C11))
		return phrase("__attribute__((aligned(%u))) ", bytes);
	return phrase("_Alignas(%u) ", bytes);
}

static const char *padding(const struct reordering *reordering, u32 bytes, u32 *nr)
{
	const char *name;

	do
		name = phrase("line_pad%u", ++*nr);
	while (edits_name_is_taken(reordering->edits, name));
	return phrase("char %s[%u]; /* against false sharing */", name, bytes);
}

void order_add_lines(struct reordering *reordering)
{
	struct movables order = reordering->order;
	u32 nr = 0;

	for_each(movable, order) {
		u32 bytes = reordering->line_bytes[movable->number];

		if (bytes && !reordering->padded)
			movable->prefix = spell_alignment(reordering, bytes);
		else if (bytes && movable != order.at[0])
			movable->lines = padding(reordering, bytes, &nr);
	}
	if (reordering->padded && !order.at[order.nr - 1]->open_ended)
		reordering->last_lines = padding(reordering, reordering->alignment, &nr);
	if (reordering->padded || !reordering->alignment)
		return;
	for_each(site, uses_sites(reordering->uses, SITE_ALLOCATION))
		if (!is_aligned(reordering, site))
			edits_replace(reordering->edits, stretch_of(site->file, site->node),
				      phrase("aligned_alloc(%u, @1)",
					     MAX(reordering->alignment, reordering->record->align)),
				      stretch_of(site->file, site->size));
}
