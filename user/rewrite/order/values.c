// SPDX-License-Identifier: GPL-2.0
/*
 * Values that go by position get a designator, which keeps every comment and macro where it is.
 * Where there can be none, as in C89 or for an anonymous member, the values change places.
 */
#include "rewrite/order/initialisers.h"

/* The slots of an initialiser in the new order. NULL stands for a member of padding. */
static GPtrArray *list_slots(const struct reader *reader, struct bound_fields fields)
{
	const struct movable *previous = NULL;
	GPtrArray *slots = g_ptr_array_new();

	for_each(field, fields)
		field->position = field->movable->position;
	for_each(field, list_sorted(fields, position)) {
		if (field->movable != previous && previous && reader->reordering->padded &&
		    reader->reordering->line_bytes[field->movable->number])
			g_ptr_array_add(slots, NULL);
		if (!is_padding(field->cursor))
			g_ptr_array_add(slots, field);
		previous = field->movable;
	}
	if (reader->reordering->last_lines)
		g_ptr_array_add(slots, NULL);
	return slots;
}

static void check_effects(struct reader *reader, struct values values)
{
	for_each(a, list_select(each, values,
				order_value_has_effects(value_of(each->first)) || each->elided))
		for_each(b, values) {
			bool was_before = a->field->movable->number < b->field->movable->number;

			if (a->field->movable == b->field->movable ||
			    was_before ==
				    (a->field->movable->position < b->field->movable->position))
				continue;
			for (struct node *x = a->first; x != a->last->next; x = x->next)
				for (struct node *y = b->first; y != b->last->next; y = y->next)
					if (order_values_interact(value_of(x), value_of(y)))
						refuse_item(
							reader, values.at[0]->first,
							"this initialiser has side effects, and its values would be evaluated in another order");
		}
}

static const char *zero_for(const struct bound_field *field)
{
	return !field || is_aggregate(clang.getCursorType(field->cursor)) ? "{ 0 }" : "0";
}

/* Returns false if the values are not written so that they could change places. */
static bool permute(struct reader *reader, struct values values, GPtrArray *slots, bool complete)
{
	g_autofree struct stretch *parts = g_new(struct stretch, values.nr + 1);
	g_autoptr(GString) text = g_string_new(NULL);
	size_t left = values.nr;

	if (list_find(each, values, each->designated))
		return false;
	parts[0] = stretch_between(reader, values.at[0]->first, values.at[values.nr - 1]->last);
	for (size_t i = 0; i < values.nr; i++)
		parts[i + 1] = stretch_between(reader, values.at[i]->first, values.at[i]->last);
	if (!edits_can_replace(reader->reordering->edits, parts, values.nr + 1))
		return false;
	for (size_t slot = 0; slot < slots->len && (left || complete); slot++) {
		size_t n = 0;

		while (n < values.nr && values.at[n]->field != slots->pdata[slot])
			n++;
		if (slot)
			g_string_append(text, slot < values.nr ? phrase("@-%zu@.", slot) : ", ");
		if (n == values.nr)
			g_string_append(text, zero_for(slots->pdata[slot]));
		else
			g_string_append_printf(text, values.at[n]->elided ? "{ @%zu }" : "@%zu",
					       n + 1);
		left -= n < values.nr;
	}
	edits_replace_parts(reader->reordering->edits, text->str, parts);
	return true;
}

static void designate(struct reader *reader, struct values values)
{
	for_each(value, list_select(each, values, !each->designated)) {
		if (!*members_name(value->field->cursor))
			refuse_item(
				reader, value->first,
				"this value is for an anonymous member, and can neither be named nor moved");
		else
			edits_replace(reader->reordering->edits,
				      stretch_between(reader, value->first, value->last),
				      phrase(value->elided ? ".%s = { @0 }" : ".%s = @0",
					     members_name(value->field->cursor)));
	}
}

static bool is_unchanged(struct values values, GPtrArray *slots)
{
	u32 slot = 0;

	for_each(value, values) {
		if (value->designated)
			g_ptr_array_find(slots, value->field, &slot);
		if (slot >= slots->len || slots->pdata[slot++] != value->field)
			return false;
	}
	return true;
}

/* In a macro such as POINT(x, y), a parameter would replace the name in a designator. */
static bool can_designate(const struct reader *reader, struct values values)
{
	return compiler_value(reader->file->unit.compiler, "__STDC_VERSION__") &&
	       !list_find(each, values, !each->designated && !*members_name(each->field->cursor)) &&
	       !edits_is_in_macro(reader->reordering->edits,
				  stretch_of(reader->file, values.at[0]->first->parent));
}

void order_rewrite_values(struct reader *reader, struct values values, struct bound_fields fields)
{
	g_autoptr(GPtrArray) slots = list_slots(reader, fields);
	bool complete = values.nr == list_select(each, fields, !is_padding(each->cursor)).nr;

	check_effects(reader, values);
	/* Compilers warn of a member without a value, unless there are designators. */
	if (is_unchanged(values, slots) && !(complete && reader->reordering->last_lines))
		return;
	if (can_designate(reader, values) || !permute(reader, values, slots, complete))
		designate(reader, values);
}
