// SPDX-License-Identifier: GPL-2.0
/*
 * A layout gives each field an offset, and the members are declared in that order as far as their text
 * allows. The offsets that this gives are worked out, so that the obstacles are those of the real
 * layout and the user hears where it differs from the one asked for. The compiler confirms them.
 */
#include "rewrite/order/order.h"

/* A member of the first definition. */
struct placed {
	struct bound_field *field;
	/* NULL for one that takes no room. */
	const struct part *part;
	/* Where the layout wants it, in bytes; and where it will be, in bits. */
	u64 wanted, bit;
	u64 position;
};

struct placed_list {
	LIST_OF(struct placed);
};

static const char *name_of(const struct placed *placed)
{
	return members_name(placed->field->cursor);
}

static int find_wanted(struct reordering *reordering, struct placed *placed)
{
	const struct ll_place *places = reordering->layout->places;
	const struct ll_field *fields = reordering->record->fields;
	const struct movable *movable = placed->field->movable;
	u32 first, end = part_fields(placed->part, reordering->record, &first);
	u32 *line_bytes = &reordering->line_bytes[movable->number];

	if (first == end)
		return 0;
	placed->wanted = places[first].offset;
	if (places[first].line_bytes > placed->part->member->align)
		*line_bytes = MAX(*line_bytes, places[first].line_bytes);
	reordering->alignment = MAX(reordering->alignment, *line_bytes);
	for (u32 f = first + 1; f < end && !part_width(placed->part); f++)
		if (places[f].line_bytes ||
		    places[f].offset - placed->wanted != fields[f].offset - fields[first].offset)
			return bad_input(
				reordering->obstacles,
				phrase("the layout parts %s from %s, but a nested struct can only move whole",
				       fields[f].name, fields[first].name),
				.place = original_place(movable->first));
	return 0;
}

static int list_members(struct reordering *reordering, struct placed_list *all)
{
	const struct part *top = reordering->top;
	u32 next = 0;
	int err = 0;

	for_each(field, reordering->members->fields[0]) {
		struct placed *placed = list_add_new(pool_scratch(), *all, field,
						     .wanted = U64_MAX);

		if (next < top->type.nr_members &&
		    clang.equalCursors(part_child(top, next)->cursor, field->cursor)) {
			placed->part = part_child(top, next++);
			err = diagnostics_first(err, find_wanted(reordering, placed));
		}
	}
	return err;
}

/* One that the layout does not know follows its neighbour, and a flexible array comes last. */
static void choose_order(struct reordering *reordering, struct placed_list all)
{
	struct movables named = list_select(each, reordering->members->all, each->names.nr);
	u64 previous = 0;

	for_each(movable, named)
		movable->position = U64_MAX;
	for_each(placed, all)
		placed->field->movable->position = MIN(placed->field->movable->position,
						       placed->wanted);
	for_each(movable, named) {
		if (movable->open_ended && !movable_at[1])
			movable->position = U64_MAX;
		else if (movable->position == U64_MAX)
			movable->position = previous;
		previous = movable->position;
	}
	reordering->order = list_sort(named, position);
	for_each(movable, named)
		movable->position = 1 + movable_at - named.at;
}

static u64 place_member(struct placed *placed, u64 bit)
{
	CXType type = clang.getCursorType(placed->field->cursor);
	int width = clang.getFieldDeclBitWidth(placed->field->cursor);
	u64 natural = 8 * MAX(clang.Type_getAlignOf(type_element(type)), 1);
	u64 align = placed->part ? 8ULL * placed->part->member->align : natural;

	if (width <= 0 || (align >= natural && bit % natural + width > 8 * type_size(type)))
		bit = ll_round_up(bit, align);
	placed->bit = bit;
	return bit + (width >= 0 ? width : placed->part ? 8ULL * placed->part->type.size : 0);
}

/* Returns the size. */
static u64 place_members(const struct reordering *reordering, struct placed_list all)
{
	u32 align = MAX(reordering->record->align, reordering->padded ? 0 : reordering->alignment);
	const struct movable *previous = NULL;
	u64 bit = 0;

	for_each(placed, all) {
		const struct movable *movable = placed->field->movable;
		u64 line = movable == previous ? 0 : 8 * reordering->line_bytes[movable->number];

		if (previous && movable != previous &&
		    (line || members_parts_bits(reordering->members, previous, movable)))
			bit = reordering->padded || !line ? ll_round_up(bit, 8) + line :
							    ll_round_up(bit, line);
		bit = place_member(placed, bit);
		previous = movable;
	}
	if (reordering->padded && previous && !previous->open_ended)
		bit = ll_round_up(bit, 8) + 8 * reordering->alignment;
	return ll_round_up(ll_div_up(bit, 8), align ?: 1);
}

static int check_uses(struct reordering *reordering, struct placed_list all, u64 size)
{
	g_autofree u32 *groups = g_new0(u32, all.nr);
	g_autofree u64 *bits = g_new0(u64, all.nr);
	struct layout_change change = { CHANGE_ORDER, .groups = groups, .bits = bits };
	int err = 0;

	if (size != reordering->record->size)
		change.changes |= CHANGE_SIZE;
	for_each(placed, all) {
		bits[change.members.nr] = placed->bit;
		names_add(&change.members, name_of(placed));
	}
	for_each(obstacle, uses_blocking(reordering->uses, &change))
		err = bad_input(reordering->obstacles, obstacle->reason,
				.place = phrase("%s:%u", obstacle->place.path,
						obstacle->place.line));
	return err;
}

static void ask_compiler(struct reordering *reordering, struct placed_list all, u64 size)
{
	const struct struct_definition *definition = reordering->uses->record->definitions.at[0];
	const char *type = facts_record_spelling(definition);
	struct names lines = {}, tests = {};

	if (!type)
		return;
	names_add(&tests, phrase("sizeof(%s) == %llu", type, size));
	for_each(placed,
		 list_select(each, all, *name_of(each) && each->part && !part_width(each->part))) {
		names_add(&lines, phrase("#undef %s\n", name_of(placed)));
		names_add(&tests, phrase("__builtin_offsetof(%s, %s) == %llu", type,
					 name_of(placed), placed->bit / 8));
	}
	names_add(&lines,
		  phrase("#line %u \"%s\"\n", reordering->uses->record->line,
			 phrase_take(g_strescape(phrase("%s/%s", reordering->facts->project->tree,
							reordering->uses->record->path),
						 NULL))));
	names_add(
		&lines,
		phrase("__extension__ _Static_assert(%s, \"the members are not where the layout has them\");\n",
		       names_join(tests, " && ")));
	edits_add_check(reordering->edits, definition->file, names_join(lines, ""));
}

static void note_differences(struct reordering *reordering, struct placed_list all, u64 size)
{
	struct placed_list wanted = list_sorted(list_select(each, all, each->wanted != U64_MAX),
						wanted);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const char *name = reordering->record->name;
	struct movables parted = {};

	for_each(placed, wanted) {
		struct movable *movable = placed->field->movable;

		if (!g_hash_table_add(seen, movable) &&
		    (placed_at[-1]->field->movable != movable ||
		     placed_at[-1]->position > placed->position) &&
		    !list_find(each, parted, each == movable))
			list_add(pool_scratch(), parted, movable);
	}
	for_each(movable, parted)
		names_add(reordering->notes,
			  phrase("In %s, %s %s, so they stay together and in their order.", name,
				 phrase_list(list_select(each, movable->names, *each)),
				 movable->tie));
	if (size != reordering->record->size)
		names_add(reordering->notes,
			  phrase("%s goes from %u to %s.", name, reordering->record->size,
				 phrase_plural(size, "byte")));
	if (!parted.nr && !reordering->padded &&
	    list_find(each, wanted, !part_width(each->part) && each->bit / 8 != each->wanted))
		names_add(
			reordering->notes,
			phrase("The members of %s have the order of the layout, but the compiler gives some of them other offsets.",
			       name));
}

static bool is_as_declared(const struct reordering *reordering)
{
	return !reordering->alignment &&
	       !list_find(each, reordering->order, each_at[1] && each_at[1]->number < each->number);
}

static int plan(struct reordering *reordering, struct placed_list *all)
{
	int err = members_read(reordering->edits, reordering->uses->record, &reordering->members);

	if (err)
		return err;
	reordering->line_bytes = pool_array(pool_scratch(), u32, reordering->members->all.nr);
	err = list_members(reordering, all);
	if (err)
		return err;
	choose_order(reordering, *all);
	for_each(placed, *all)
		placed->position = placed->field->movable->position << 32 | (placed_at - all->at);
	*all = list_sort(*all, position);
	return 0;
}

int order_rewrite(struct reordering *reordering)
{
	struct placed_list all = {};
	int err = plan(reordering, &all);
	u64 size;

	if (err)
		return err;
	if (is_as_declared(reordering)) {
		note_differences(reordering, all, reordering->record->size);
		names_add(reordering->notes,
			  phrase("%s has that layout already.", reordering->record->name));
		return 0;
	}
	order_choose_lines(reordering);
	size = place_members(reordering, all);
	err = check_uses(reordering, all, size);
	order_add_lines(reordering);
	err = diagnostics_first(err, order_initialisers(reordering));
	err = diagnostics_first(err, members_replace(reordering->members, reordering->order,
						     reordering->last_lines));
	note_differences(reordering, all, size);
	ask_compiler(reordering, all, size);
	return err;
}
