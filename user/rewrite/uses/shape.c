// SPDX-License-Identifier: GPL-2.0
#include "rewrite/uses/graph.h"

static struct shape *shape_keyed(struct graph *graph, const char *key, struct shape model)
{
	struct shape *shape = g_hash_table_lookup(graph->shapes, key);

	if (!shape) {
		shape = pool_copy(graph->pool, model);
		g_hash_table_insert(graph->shapes, pool_printf(graph->pool, "%s", key), shape);
	}
	return shape;
}

struct shape *shape_basic(struct graph *graph, enum shape_kind kind, const char *name, u64 size)
{
	return shape_keyed(graph, phrase("%d %s %llu", kind, name, size),
			   (struct shape){ kind, size, .name = name });
}

struct shape *shape_pointer(struct graph *graph, struct shape *target)
{
	if (!target->pointer)
		target->pointer = pool_object(graph->pool, struct shape, SHAPE_POINTER,
					      graph->pointer_bytes, target);
	return target->pointer;
}

struct shape *shape_decayed(struct graph *graph, struct shape *shape)
{
	if (shape->kind == SHAPE_ARRAY)
		return shape_pointer(graph, shape->target);
	return shape->kind == SHAPE_FUNCTION ? shape_pointer(graph, shape) : shape;
}

static struct spot spot_of(struct graph *graph, struct facts_file *file, CXCursor cursor)
{
	u32 at = location_offset(clang.getCursorLocation(cursor));

	return (struct spot){ file, pool_object(graph->pool, struct node, cursor, cursor.kind,
						.text = file->unit.plain, .start = at, .end = at) };
}

static void add_member(struct graph *graph, struct facts_file *file, struct shape *owner,
		       CXCursor field)
{
	struct shape *shape = shape_of(graph, file, clang.getCursorType(field));
	struct shape *element = shape_element(shape);
	int width = clang.getFieldDeclBitWidth(field);
	long long bit = clang.Cursor_getOffsetOfField(field);
	struct shape_member *member;

	if (width >= 0 && !*cursor_name(field))
		return;
	member = list_add_new(graph->pool, owner->members, intern(cursor_name(field)), owner, shape,
			      MAX(bit, 0), width >= 0 ? width : shape->size * 8,
			      spot_of(graph, file, field));
	graph_label(graph, shape, (struct label){ member->name, .is_member = true });
	if (shape_has_members(element)) {
		list_add(graph->pool, element->embeddings, member);
		element->instantiated = true;
		element->in_arrays |= element != shape;
	}
}

/* Macros may give one definition different members in different files. Those are different shapes. */
static struct shape *defined_shape(struct graph *graph, struct facts_file *file, CXType type)
{
	const struct facts_record *record = facts_record_of(graph->facts, file, type);
	CXCursor cursor = clang.getTypeDeclaration(type);
	struct spot spot = spot_of(graph, file, cursor);
	struct facts_place place = facts_place(graph->facts, file, spot.node->start);
	g_autoptr(GString) key = g_string_new(NULL);
	struct cursors fields = type_fields(type);
	struct shape *shape;

	g_string_printf(key, "%s:%u %d %llu", place.path, place.line,
			record ? (int)record->number : -1, type_size(type));
	for_each(field, fields)
		g_string_append_printf(key, " %s@%lld", cursor_name(*field),
				       clang.Cursor_getOffsetOfField(*field));
	shape = g_hash_table_lookup(graph->shapes, key->str);
	if (shape)
		return shape;
	shape = shape_keyed(
		graph, key->str,
		(struct shape){ type_is_struct(type) ? SHAPE_STRUCT : SHAPE_UNION, type_size(type),
				.name = cursor_name(cursor), .record = record, .spot = spot,
				.instantiated = place.outside, .outside = place.outside });
	if (record)
		shape->name = record->name;
	list_add(graph->pool, graph->structs, shape);
	g_hash_table_insert(graph->files[file->number].shapes, type.data[0], shape);
	for_each(field, fields)
		add_member(graph, file, shape, *field);
	return shape;
}

static struct shape *record_shape(struct graph *graph, struct facts_file *file, CXType type)
{
	CXCursor cursor = clang.getTypeDeclaration(type);
	const struct facts_record *record;

	if (g_str_has_prefix(cursor_name(cursor), "__va_list"))
		return shape_basic(graph, SHAPE_VA_LIST, cursor_name(cursor), 0);
	if (clang.isCursorDefinition(cursor))
		return defined_shape(graph, file, type);
	record = facts_record_of(graph->facts, file, type);
	if (record)
		return shape_of(graph, record->definitions.at[0]->file,
				record->definitions.at[0]->type);
	return shape_basic(graph, SHAPE_OPAQUE, cursor_name(cursor), 0);
}

static struct shape *derived_shape(struct graph *graph, struct facts_file *file, CXType type)
{
	struct shape *target = shape_of(graph, file, type_target(type));

	/* On x86-64 a va_list is an array of one of these, and decays to a pointer. */
	if (target->kind == SHAPE_VA_LIST && !strcmp(target->name, "__va_list_tag"))
		return shape_basic(graph, SHAPE_VA_LIST, "va_list", 0);
	if (type.kind == CXType_Pointer)
		return shape_pointer(graph, target);
	return shape_keyed(graph, phrase("%p[%llu]", target, type_size(type)),
			   (struct shape){ SHAPE_ARRAY, type_size(type), target });
}

static struct shape *new_shape(struct graph *graph, struct facts_file *file, CXType type)
{
	struct shape *value;

	switch (type.kind) {
	case CXType_Invalid:
	case CXType_Void:
	case CXType_Dependent:
		return graph->nothing;
	case CXType_Char_S:
	case CXType_Char_U:
		return graph->character;
	case CXType_SChar:
	case CXType_UChar:
		return graph->byte;
	case CXType_Pointer:
	case CXType_ConstantArray:
	case CXType_IncompleteArray:
	case CXType_VariableArray:
		return derived_shape(graph, file, type);
	case CXType_Record:
		return record_shape(graph, file, type);
	case CXType_FunctionProto:
	case CXType_FunctionNoProto:
		return shape_basic(graph, SHAPE_FUNCTION, "", 0);
	case CXType_Atomic:
		value = shape_of(graph, file, clang.Type_getValueType(type));
		value->atomic = true;
		return value;
	default:
		if (type_is_integer(type))
			return shape_basic(graph, SHAPE_INTEGER, "", type_size(type));
		/* libclang crashes when it is asked for the size of a built-in function. */
		if (type.kind == CXType_Unexposed)
			return graph->nothing;
		return shape_basic(graph, SHAPE_FLOAT, "", type_size(type));
	}
}

struct shape *shape_of(struct graph *graph, struct facts_file *file, CXType type)
{
	GHashTable *known = graph->files[file->number].shapes;
	struct shape *shape;

	type = clang.getCanonicalType(type);
	shape = g_hash_table_lookup(known, type.data[0]);
	if (!shape) {
		shape = new_shape(graph, file, type);
		g_hash_table_insert(known, type.data[0], shape);
	}
	return shape;
}

struct shape_member *shape_member(const struct shape *shape, const char *name)
{
	return list_find(member, shape->members,
			 *member->name ? member->name == name :
					 !!shape_member(member->shape, name));
}

bool shape_has_at(const struct shape *shape, u64 bit, const struct shape *part)
{
	if (shape == part)
		return !bit;
	if (shape->kind == SHAPE_ARRAY)
		return shape->target->size &&
		       shape_has_at(shape->target, bit % (shape->target->size * 8), part);
	return list_find(member, shape->members,
			 member->bit <= bit && bit < member->bit + MAX(member->bits, 1) &&
				 shape_has_at(member->shape, bit - member->bit, part));
}

const struct shape *shape_first(const struct shape *shape)
{
	while (shape->kind == SHAPE_STRUCT && shape->members.nr)
		shape = shape->members.at[0]->shape;
	return shape;
}

bool shape_ends_with_array(const struct shape *shape, u64 most)
{
	if (shape->kind == SHAPE_ARRAY)
		return shape->size / MAX(shape->target->size, 1) <= most;
	if (shape->kind == SHAPE_UNION)
		return list_find(member, shape->members,
				 shape_ends_with_array(member->shape, most));
	return shape->members.nr && shape_ends_with_array(shape_last(shape)->shape, most);
}

/* The first scalar, array or union of @shape that starts at @bit or later. */
static bool leaf_from(const struct shape *shape, u64 bit, struct shape_member *leaf)
{
	if (shape->kind != SHAPE_STRUCT) {
		*leaf = (struct shape_member){ .shape = (struct shape *)shape,
					       .bits = shape->size * 8 };
		return !bit;
	}
	for_each(member, shape->members) {
		if (member->bit + member->bits <= bit ||
		    !leaf_from(member->shape, bit - MIN(bit, member->bit), leaf))
			continue;
		if (member->shape->kind != SHAPE_STRUCT)
			*leaf = *member;
		else
			leaf->bit += member->bit;
		return true;
	}
	return false;
}

/* Generic lists link their nodes through void *, or through a pointer to a type of their own. */
static bool is_link(const struct shape_member *leaf)
{
	const struct shape *target = shape_pointee(leaf->shape);

	return target && (target->kind == SHAPE_VOID || target == leaf->owner);
}

static bool are_alike(const struct shape_member *a, const struct shape_member *b, bool loosely)
{
	const struct shape *first = shape_element(a->shape), *second = shape_element(b->shape);

	if (first == second || (loosely && first->size == second->size))
		return true;
	if (first->kind == SHAPE_POINTER && second->kind == SHAPE_POINTER)
		return a->name == b->name || (is_link(a) && is_link(b)) ||
		       shape_points_to(first, SHAPE_VOID) || shape_points_to(second, SHAPE_VOID);
	return shape_is_integer(first) && shape_is_integer(second) && first->size == second->size;
}

static u64 common_with_union(const struct shape *choice, const struct shape *other, bool loosely)
{
	u64 most = 0;

	for_each(member, choice->members) {
		u64 bits = shape_common_bits(member->shape, other, loosely);

		most = MAX(most, bits);
	}
	return most;
}

u64 shape_common_bits(const struct shape *a, const struct shape *b, bool loosely)
{
	struct shape_member first, second;
	u64 end = 0;

	while (leaf_from(a, end, &first) && leaf_from(b, end, &second) && first.bit == second.bit) {
		if (!are_alike(&first, &second, loosely)) {
			if (!end && first.shape->kind == SHAPE_UNION)
				return common_with_union(first.shape, b, loosely);
			if (!end && second.shape->kind == SHAPE_UNION)
				return common_with_union(second.shape, a, loosely);
			break;
		}
		end = first.bit + MIN(first.bits, second.bits);
		if (first.bits != second.bits || !first.bits)
			break;
	}
	return end;
}
