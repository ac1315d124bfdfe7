// SPDX-License-Identifier: GPL-2.0
/*
 * Reads initialisers. libclang shows them as they are written, so this finds the object that each
 * value goes to: a stack holds the aggregates that were entered by a designator, or whose braces
 * were left out.
 */
#include "rewrite/uses/reader.h"

struct level {
	struct shape *shape;
	/* For the elements of an array. */
	struct value cell;
	u64 index;
};

struct list {
	struct reader *reader;
	struct record_site *site;
	GArray *levels;
	/* It is { 0 }. */
	bool empty;
};

static struct level *top(const struct list *list)
{
	return &g_array_index(list->levels, struct level, list->levels->len - 1);
}

static bool is_aggregate(const struct shape *shape)
{
	return shape_has_members(shape) || shape->kind == SHAPE_ARRAY;
}

static bool is_full(const struct level *level)
{
	const struct shape *shape = level->shape;

	if (shape->kind == SHAPE_ARRAY)
		return shape->size && level->index * shape->target->size >= shape->size;
	return shape_has_members(shape) && level->index >= shape->members.nr;
}

static void advance(struct level *level)
{
	level->index = level->shape->kind == SHAPE_UNION ? level->shape->members.nr :
							   level->index + 1;
}

/* The object that the next value goes to. */
static struct level current(const struct list *list)
{
	struct graph *graph = list->reader->graph;
	const struct level *level = top(list);
	struct shape_member *member;

	if (!shape_has_members(level->shape))
		return (struct level){ level->shape->kind == SHAPE_ARRAY ? level->shape->target :
									   level->shape,
				       level->cell };
	if (is_full(level))
		return (struct level){ graph->nothing, { NULL, graph->nothing } };
	member = level->shape->members.at[level->index];
	member->accessed |= !list->empty;
	return (struct level){ member->shape, graph_member(graph, member) };
}

static void enter(struct list *list)
{
	struct level level = current(list);

	g_array_append_val(list->levels, level);
}

static void add_flaw(const struct list *list, struct shape *shape, struct node *value,
		     const char *reason)
{
	if (!list->empty && shape->record)
		graph_flaw(list->reader->graph, shape,
			   (struct flaw){ reader_spot(list->reader, value), "initialiser",
					  phrase(reason, shape->name), CHANGE_GROUPS });
}

static void select_member(struct list *list, const char *name)
{
	for (;;) {
		struct level *level = top(list);
		struct shape_member *member = shape_member(level->shape, name);

		level->index = 0;
		while (!is_full(level) && shape_has_members(level->shape) &&
		       level->shape->members.at[level->index] != member)
			level->index++;
		if (!member || *member->name)
			return;
		enter(list);
	}
}

static bool starts_range(const struct node *node)
{
	const char *after = node->text + node->end;

	return g_str_has_prefix(after + strspn(after, " \t\n\f"), "...");
}

static void designate(struct list *list, struct node *item)
{
	bool first = true;

	g_array_set_size(list->levels, 1);
	for (struct node *each = item->first; each != item->last; each = each->next) {
		bool is_member = each->kind == CXCursor_MemberRef;
		long long index;

		if (is_member ? !*cursor_name(each->cursor) : starts_range(each))
			continue;
		if (!first) {
			enter(list);
			add_flaw(list, top(list)->shape, item,
				 "a designator reaches into a %s from outside its braces");
		}
		first = false;
		if (is_member) {
			select_member(list, cursor_name(each->cursor));
			continue;
		}
		graph_observe(list->reader->graph, reader_spot(list->reader, each),
			      reader_value(list->reader, each));
		if (node_is_constant(each, &index))
			top(list)->index = index;
	}
}

static bool is_designated(const struct node *item)
{
	return item->kind == CXCursor_UnexposedExpr && item->type.kind == CXType_Void &&
	       item->first != item->last;
}

static bool initialises_whole(struct list *list, struct node *value, const struct shape *shape)
{
	struct node *inner = node_inner(value);

	if (inner->kind == CXCursor_InitListExpr || !is_aggregate(shape))
		return true;
	if (shape->kind == SHAPE_ARRAY)
		return inner->kind == CXCursor_StringLiteral && shape_is_integer(shape->target);
	return !shape->members.nr || reader_shape(list->reader, inner) == shape;
}

/* The levels from @from on choose by position where @value goes, without braces of their own. */
static void note_missing_braces(struct list *list, struct node *value, u32 from)
{
	for (u32 i = from; i < list->levels->len; i++)
		add_flaw(list, g_array_index(list->levels, struct level, i).shape, value,
			 "a %s is initialised by position, without braces of its own");
}

static void initialise(struct reader *reader, struct node *value, struct level object);

static void read_item(struct list *list, struct node *item)
{
	struct node *value = is_designated(item) ? item->last : item;
	u32 by_position = 1;

	if (value != item) {
		designate(list, item);
		by_position = list->levels->len;
	} else {
		while (list->levels->len > 1 && is_full(top(list))) {
			g_array_set_size(list->levels, list->levels->len - 1);
			advance(top(list));
		}
		if (list->site && !list->empty)
			list->site->positional = true;
	}
	while (!initialises_whole(list, value, current(list).shape))
		enter(list);
	note_missing_braces(list, value, by_position);
	initialise(list->reader, value, current(list));
	advance(top(list));
}

static void initialise(struct reader *reader, struct node *value, struct level object)
{
	struct spot spot = reader_spot(reader, value);
	g_autoptr(GArray) levels = NULL;
	struct list list;

	if (node_inner(value)->kind != CXCursor_InitListExpr) {
		struct value read = reader_value(reader, value);

		if (object.shape->kind != SHAPE_ARRAY)
			graph_assign(reader->graph, spot, object.cell, read);
		return;
	}
	spot.node = node_inner(value);
	levels = g_array_new(false, false, sizeof(object));
	g_array_append_val(levels, object);
	list = (struct list){ reader,
			      graph_site(reader->graph, object.shape, SITE_INITIALISER, spot),
			      levels,
			      spot.node->first && spot.node->first == spot.node->last &&
				      node_is_null(spot.node->first) };
	for_each_child(item, spot.node)
		read_item(&list, item);
}

void reader_initialise(struct reader *reader, struct node *value, struct shape *shape,
		       struct value cell)
{
	struct shape *element = shape_element(shape);

	if (value->kind == CXCursor_InitListExpr && shape_has_members(element))
		list_add_new(reader->graph->pool, element->lists, reader->file, value);
	initialise(reader, value, (struct level){ shape, cell });
}
