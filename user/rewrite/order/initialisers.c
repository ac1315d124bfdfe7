// SPDX-License-Identifier: GPL-2.0
/*
 * Each pair of braces whose type has the record in it is read as the compiler reads it, to find which
 * values go to which member. Braces that were left out around a record are put in.
 */
#include "rewrite/order/initialisers.h"

bool order_type_holds(const struct reordering *reordering, const struct facts_file *file,
		      CXType type)
{
	type = clang.getCanonicalType(type_element(type));
	if (type.kind == CXType_Atomic)
		type = clang.getCanonicalType(clang.Type_getValueType(type));
	if (type.kind != CXType_Record)
		return false;
	return facts_record_of(reordering->facts, file, type) == reordering->uses->record ||
	       list_find(field, type_fields(type),
			 order_type_holds(reordering, file, clang.getCursorType(*field)));
}

static bool fills_alone(struct node *value, CXType type)
{
	struct node *inner = node_inner(value);

	if (value->kind == CXCursor_InitListExpr || !is_aggregate(type))
		return true;
	if (type_is_array(type))
		return inner->kind == CXCursor_StringLiteral && type_is_integer(type_target(type));
	return type_kind(type) == CXType_Vector ? type_kind(inner->type) == CXType_Vector :
						  type_is_same_record(inner->type, type);
}

static bool goes_on(const struct reader *reader, const struct node *first)
{
	return reader->item && (reader->item == first || !count_designators(reader->item));
}

static struct node *read_object(struct reader *reader, CXType type, bool braced);

/* Reads what @type takes where it has no braces of its own. Returns the last item. */
static struct node *read_member(struct reader *reader, CXType type)
{
	struct node *first = reader->item;

	if (!fills_alone(value_of(first), type))
		return read_object(reader, type, false);
	reader->item = first->next;
	return first;
}

struct bound_fields order_fields_of(const struct reader *reader, CXType type)
{
	const struct facts_record *record = reader->reordering->uses->record;

	for (size_t i = 0; i < record->definitions.nr; i++)
		if (record->definitions.at[i]->file == reader->file &&
		    type_is_same_record(record->definitions.at[i]->type, type))
			return reader->reordering->members->fields[i];
	return (struct bound_fields){};
}

static bool has_member(CXCursor field, CXCursor wanted)
{
	return clang.equalCursors(field, wanted) ||
	       (!*members_name(field) &&
		list_find(each, type_fields(clang.getCanonicalType(clang.getCursorType(field))),
			  has_member(*each, wanted)));
}

/* What the designators of @item lead to, where the first leads to @type. */
static CXType designated_type(const struct node *item, CXType type)
{
	for (const struct node *each = item->first; each != item->last; each = each->next)
		if (each->kind == CXCursor_MemberRef)
			type = clang.getCursorType(node_declaration(each));
		else if (each != item->first && type_is_array(type))
			type = type_target(type);
	return type;
}

/* After .a.b = 1, a value without a designator goes on inside a. */
static struct node *skip_deep(struct reader *reader, CXType type)
{
	struct node *item = reader->item;

	reader->item = item->next;
	if (goes_on(reader, NULL))
		refuse_item(
			reader, reader->item,
			"this value follows a designator of several steps, and needs one of its own");
	else if (!order_type_holds(reader->reordering, reader->file, type))
		return item;
	else if (order_value_has_effects(item->last))
		refuse_item(reader, item,
			    "this value has side effects, and could be evaluated in another order");
	else if (!fills_alone(item->last, designated_type(item, type)))
		refuse_item(reader, item, "the value after this designator needs braces");
	return item;
}

static struct node *read_record(struct reader *reader, CXType type, bool braced)
{
	struct cursors cursors = type_fields(type);
	struct bound_fields fields = order_fields_of(reader, type);
	bool is_union = clang.getTypeDeclaration(type).kind == CXCursor_UnionDecl;
	struct node *first = reader->item, *last = NULL;
	struct values values = {};

	for (size_t n = 0; braced ? !!reader->item : goes_on(reader, first); n++) {
		struct node *item = reader->item;
		u32 steps = braced ? count_designators(item) : 0;
		CXType own;

		if (steps)
			for (n = 0; n < cursors.nr &&
				    !has_member(*cursors.at[n], node_declaration(item->first));)
				n++;
		while (n < cursors.nr && is_padding(*cursors.at[n]))
			n++;
		if (n >= cursors.nr || (is_union && last && !steps)) {
			if (!braced)
				break;
			refuse_item(reader, item, "this value is for no member");
			return item;
		}
		own = clang.getCursorType(*cursors.at[n]);
		if (steps > 1 ||
		    (steps && !clang.equalCursors(*cursors.at[n], node_declaration(item->first))))
			last = skip_deep(reader, own);
		else
			last = read_member(reader, own);
		if (fields.nr)
			list_add_new(pool_scratch(), values, fields.at[n], item, last, steps,
				     !steps && !fills_alone(item, own));
	}
	if (values.nr)
		order_rewrite_values(reader, values, fields);
	return last;
}

static struct node *read_array(struct reader *reader, CXType type, bool braced)
{
	long long nr = clang.getNumElements(type);
	CXType element = clang.getElementType(type);
	struct node *first = reader->item, *last = NULL;

	while (braced ? !!reader->item : goes_on(reader, first) && nr--) {
		struct node *item = reader->item;
		bool is_range = braced && count_designators(item) == 2 &&
				item->first->next->kind != CXCursor_MemberRef &&
				g_strstr_len(item->text + item->first->end,
					     item->first->next->start - item->first->end, "...");

		last = braced && count_designators(item) > 1 && !is_range ?
			       skip_deep(reader, element) :
			       read_member(reader, element);
		if (!last || reader->item == item)
			break;
	}
	return last;
}

static void flush_braces(struct reader *reader)
{
	const char *text = "@0";

	if (!reader->nr_braces)
		return;
	for (; reader->nr_braces; reader->nr_braces--)
		text = phrase("{ %s }", text);
	edits_enclose(reader->reordering->edits, reader->bare, text);
}

/* Several pairs around the same items are one edit, since a repeat would be dropped. */
static void add_braces(struct reader *reader, struct stretch bare)
{
	if (bare.start != reader->bare.start || bare.end != reader->bare.end)
		flush_braces(reader);
	reader->bare = bare;
	reader->nr_braces++;
}

static struct node *read_object(struct reader *reader, CXType type, bool braced)
{
	struct reordering *reordering = reader->reordering;
	struct node *first = reader->item, *last;
	bool needs_braces = !braced && order_type_holds(reordering, reader->file, type);

	type = clang.getCanonicalType(type);
	if (needs_braces && count_designators(first))
		refuse_item(reader, first, "the value after this designator needs braces");
	last = type.kind == CXType_Record ? read_record(reader, type, braced) :
					    read_array(reader, type, braced);
	if (!last) {
		refuse_item(reader, first, "this value is for a member that takes no room");
		reader->item = first->next;
		return first;
	}
	if (needs_braces)
		add_braces(reader, stretch_between(reader, first, last));
	return last;
}

static bool is_zero(struct node *list)
{
	return list->first == list->last && !strcmp(node_text(list->first), "0");
}

int order_initialisers(struct reordering *reordering)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct reader reader = { reordering };

	for_each(definition, reordering->uses->record->definitions) {
		if (!g_hash_table_add(seen, definition->file))
			continue;
		reader.file = definition->file;
		for_each_node_of(node, definition->file->unit.definitions) {
			if (node->kind != CXCursor_InitListExpr || !is_aggregate(node->type) ||
			    !order_type_holds(reordering, reader.file, node->type))
				continue;
			reader.item = node->first;
			order_carry_skipped(&reader, node);
			if (!node->first || is_zero(node))
				continue;
			read_object(&reader, node->type, true);
			flush_braces(&reader);
		}
	}
	return reader.err;
}
