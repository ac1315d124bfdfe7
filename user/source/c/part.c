// SPDX-License-Identifier: GPL-2.0
#include "source/c/part.h"

#define MAX_PARTS (16 * LL_MAX_FIELDS)
/*
 * libclang goes through all members to place one. Further members get their natural places, which the
 * compiler then corrects: see probe.c.
 */
#define MAX_PLACED_BY_LIBCLANG 256

struct builder {
	struct pool *pool;
	const char *record;
	u32 nr_parts;
	bool too_large;
};

static enum type_kind kind_of(CXType type)
{
	if (type.kind == CXType_Record)
		return clang.getTypeDeclaration(type).kind == CXCursor_UnionDecl ? TYPE_UNION :
										   TYPE_STRUCT;
	if (type.kind == CXType_Bool)
		return TYPE_BOOL;
	if (type_is_integer(type))
		return type_is_signed(type) ? TYPE_SIGNED : TYPE_UNSIGNED;
	if (type_is_float(type))
		return TYPE_FLOAT;
	if (type.kind == CXType_Pointer)
		return TYPE_POINTER;
	return clang.getElementType(type).kind == CXType_Invalid ? TYPE_OTHER : TYPE_ARRAY;
}

/* A name for the type that holds in C and in C++, where a tag may be scoped or missing. */
static const char *portable_name(const struct builder *builder, const struct part *part)
{
	CXType type = clang.getCanonicalType(part->declared);

	if (part_width(part)) {
		if (type.kind == CXType_Enum)
			type = clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type));
		return type_name(clang.getCanonicalType(type));
	}
	if (!g_regex_match_simple("\\(|\\b(struct|union|enum|_Bool|bool|restrict|_Complex)\\b",
				  part->type.spelling, G_REGEX_RAW, 0))
		return part->type.spelling;
	if (!part->member || !part->member->name || !builder->record)
		return NULL;
	return pool_printf(builder->pool, "__typeof__(((%s *)0)->%s)", builder->record, part->path);
}

/* An unnamed type is spelt with its place in the file, which is of no use in a table. */
static const char *readable_name(CXType type)
{
	const char *spelling = type_name(type);
	const char *place = strstr(spelling, "(unnamed") ?: strstr(spelling, "(anonymous");
	const char *keyword_end = place ? memrchr(spelling, ' ', place - spelling) : NULL;

	return keyword_end ? intern_take(g_strndup(spelling, keyword_end - spelling)) : spelling;
}

static void describe(struct builder *builder, struct part *part, u32 depth);

static void add_member(struct builder *builder, struct part *parent, CXCursor cursor, u32 depth)
{
	struct type_member *member = &parent->type.members[parent->type.nr_members++];
	struct part *part = pool_array(builder->pool, struct part, 1);
	const char *name = cursor_name(cursor);

	member->name = *name ? name : NULL;
	member->type = &part->type;
	member->bit_width = MAX(clang.getFieldDeclBitWidth(cursor), 0);
	if (builder->record && !depth && parent->type.nr_members > MAX_PLACED_BY_LIBCLANG &&
	    member->name && !member->bit_width)
		member->bit_offset = ll_round_up(
			member_end_bit(member - 1),
			8ULL * MAX(clang.Type_getAlignOf(clang.getCursorType(cursor)), 1));
	else
		member->bit_offset = clang.Cursor_getOffsetOfField(cursor);
	part->member = member;
	part->cursor = cursor;
	part->declared = clang.getCursorType(cursor);
	part->bit = parent->bit + member->bit_offset;
	part->path = parent->path;
	if (member->name)
		part->path = pool_printf(builder->pool, "%s%s%s", parent->path,
					 *parent->path ? "." : "", name);
	describe(builder, part, depth + 1);

	/* The leaves of a volatile struct would not be volatile. */
	member->whole = part->type.kind == TYPE_UNION || type_is_volatile(part->declared);
	member->align = MIN(part->type.align, parent->type.align);
	member->starts_line = member->align >= LL_LINE_BYTES;
}

static void add_members(struct builder *builder, struct part *part, CXType type, u32 depth)
{
	struct cursors fields = type_fields(type);

	builder->too_large |= fields.nr > LL_MAX_FIELDS;
	part->type.members = pool_array(builder->pool, struct type_member, fields.nr + 1);
	for (u32 i = 0; i < fields.nr && !builder->too_large; i++) {
		CXType own = clang.getCursorType(*fields.at[i]);

		part->type.open_ended = type_is_array(own) && !type_size(own);
		if (clang.getFieldDeclBitWidth(*fields.at[i]) && type_size(own))
			add_member(builder, part, *fields.at[i], depth);
	}
}

/* An array that is declared as one keeps the name that its elements have there. */
static CXType element_type(CXType declared, CXType canonical)
{
	if (canonical.kind == CXType_Record)
		return canonical;
	return clang.getElementType(declared.kind == CXType_ConstantArray ? declared : canonical);
}

static void describe(struct builder *builder, struct part *part, u32 depth)
{
	CXType type = clang.getCanonicalType(part->declared);
	bool atomic = type.kind == CXType_Atomic;

	if (atomic)
		type = clang.getCanonicalType(clang.Type_getValueType(type));
	/* An atomic struct has no members that a program may name, so it counts as an array of one. */
	part->type.kind = atomic && type.kind == CXType_Record ? TYPE_ARRAY : kind_of(type);
	part->type.size = type_size(part->declared);
	part->type.align = MAX(clang.Type_getAlignOf(part->declared), 1);
	part->type.spelling = readable_name(part->declared);
	part->type.plain = portable_name(builder, part);
	part->type.contents = type_is_integer(type) ? LL_INTEGER : LL_BYTES;
	part->type.holds_floats = part->type.kind == TYPE_FLOAT;
	if (type.kind == CXType_Float || type.kind == CXType_Double)
		part->type.contents = LL_FLOAT;

	builder->too_large |= ++builder->nr_parts > MAX_PARTS || depth > MAX_NESTING;
	if (builder->too_large)
		return;
	if (part->type.kind == TYPE_ARRAY) {
		part->element = pool_array(builder->pool, struct part, 1);
		part->element->declared = element_type(part->declared, type);
		part->element->cursor = part->cursor;
		part->element->path = "";
		describe(builder, part->element, depth + 1);
		part->type.holds_floats = part->element->type.holds_floats;
		part->type.single = type_is_array(type) &&
				    part->element->type.size == part->type.size;
		/* clang pads an atomic struct to a power of two. */
		if (type.kind == CXType_Record)
			part->element->type.size = part->type.size;
	} else if (type.kind == CXType_Record) {
		add_members(builder, part, type, depth);
	}
}

struct reading {
	const struct unit *unit;
	/* The offsets of the declarations that have been looked at. */
	GHashTable *seen;
	int err;
};

static enum CXChildVisitResult check_mention(CXCursor cursor, CXCursor parent, CXClientData data);

static void check_declaration(struct reading *reading, CXCursor cursor)
{
	CXSourceLocation location = clang.getCursorLocation(cursor);
	const struct parse_error *error;

	if (reading->err ||
	    !g_hash_table_add(reading->seen, GUINT_TO_POINTER(location_offset(location))))
		return;
	error = unit_error_in(reading->unit, cursor);
	if (!error)
		clang.visitChildren(cursor, check_mention, reading);
	if (reading->err || (!error && !clang.isInvalidDeclaration(cursor)))
		return;
	reading->err =
		bad_input(reading->unit->compiler->diagnostics,
			  phrase("libclang cannot read this part of the record: %s",
				 error ? error->message : "its declaration is not valid for clang"),
			  PART_REMEDY, .place = error ? error->place : location_place(location));
}

/* What a pointer leads to has no bearing on the layout. */
static enum CXChildVisitResult check_mention(CXCursor cursor, CXCursor parent, CXClientData data)
{
	CXCursor named = clang.getCursorReferenced(cursor);
	CXType type = type_element(clang.getCursorType(parent));
	/* An enumerator's value depends on those before it. */
	if (named.kind == CXCursor_EnumConstantDecl)
		named = clang.getCursorSemanticParent(named);
	if (cursor.kind == CXCursor_DeclRefExpr ||
	    (cursor.kind == CXCursor_TypeRef && !type_has_target(type)))
		check_declaration(data, named);
	return CXChildVisit_Recurse;
}

int part_check_read(const struct unit *unit, CXType type)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct reading reading = { unit, seen };

	if (unit->errors.nr)
		check_declaration(&reading, clang.getTypeDeclaration(type));
	return reading.err;
}

int part_new(struct part **top, struct experiment *experiment, const struct unit *unit, CXType type,
	     const char *spelling)
{
	struct builder builder = { &experiment->study->pool, spelling };
	struct part *part = pool_array(builder.pool, struct part, 1);
	const char *name = readable_name(type);

	if (!type_size(type) || type_size(type) > LL_MAX_RECORD_BYTES)
		return bad_input(experiment->diagnostics,
				 phrase("%s is empty, incomplete or larger than %u MiB", name,
					LL_MAX_RECORD_BYTES >> 20),
				 "Name another struct, or include the header that defines it.",
				 .place = unit->path);
	part->declared = type;
	part->cursor = clang.getTypeDeclaration(type);
	part->path = "";
	describe(&builder, part, 0);
	if (builder.too_large)
		return bad_input(experiment->diagnostics,
				 phrase("%s has more than %d fields, or nests more than %d deep",
					name, LL_MAX_FIELDS, MAX_NESTING),
				 "Name the type of one of its parts.", .place = unit->path);
	*top = part;
	return spelling ? probe_record(part, unit, spelling) : 0;
}

/* Copies @model, a part of an array's element, as the @member of @parent at @path. */
static void copy_part(struct builder *builder, const struct part *model, const struct part *parent,
		      struct type_member *member, const char *path)
{
	struct part *part = pool_keep(builder->pool, g_memdup2(model, sizeof(*model)));

	member->type = &part->type;
	part->member = member;
	part->path = path;
	part->bit = parent->bit + member->bit_offset;
	part->type.plain = portable_name(builder, part);
	part->type.members =
		pool_keep(builder->pool,
			  g_memdup2(model->type.members, model->type.nr_members * sizeof(*member)));
	for (u32 i = 0; i < part->type.nr_members; i++) {
		struct type_member *inner = &part->type.members[i];
		const char *below = inner->name ?
					    pool_printf(builder->pool, "%s.%s", path, inner->name) :
					    path;

		/* Such members would have the same names in every element. */
		member->whole |= !inner->name || inner->bit_width;
		copy_part(builder, part_child(model, i), part, inner, below);
	}
}

void part_split(struct part *array, struct experiment *experiment, const char *spelling)
{
	struct builder builder = { &experiment->study->pool, spelling };
	const struct part *element = g_steal_pointer(&array->element);
	struct type *type = &array->type;

	type->kind = TYPE_STRUCT;
	type->nr_members = type->size / element->type.size;
	type->members = pool_array(&experiment->study->pool, struct type_member, type->nr_members);
	array->member->whole = false;
	for (u32 i = 0; i < type->nr_members; i++) {
		char *path = pool_printf(builder.pool, "%s[%u]", array->path, i);

		type->members[i] = (struct type_member){
			.name = pool_printf(builder.pool, "%u", i),
			.bit_offset = 8ULL * i * element->type.size,
			.align = MIN(element->type.align, array->member->align),
			.whole = element->type.kind == TYPE_UNION,
		};
		copy_part(&builder, element, array, &type->members[i], path);
	}
}

struct part *part_find(const struct part *part, const char *name)
{
	struct part *found = NULL;

	for (u32 i = 0; i < part->type.nr_members && !found; i++) {
		const char *own = part->type.members[i].name;

		if (!own)
			found = part_find(part_child(part, i), name);
		else if (!strcmp(own, name))
			found = part_child(part, i);
	}
	return found;
}

static u64 end_byte(const struct part *part)
{
	return ll_div_up(part->bit + (part_width(part) ?: 8ULL * part->type.size), 8);
}

u32 part_fields(const struct part *part, const struct ll_record *record, u32 *first)
{
	const struct ll_field *fields = record->fields;
	u32 low = 0, high = record->nr_fields;

	while (low < high) {
		u32 middle = (low + high) / 2;

		if (fields[middle].offset + fields[middle].size <= part->bit / 8)
			low = middle + 1;
		else
			high = middle;
	}
	*first = low;
	while (high < record->nr_fields && fields[high].offset < end_byte(part))
		high++;
	return high;
}

bool part_is_slot(const struct part *part, const struct ll_record *record)
{
	const struct ll_field *field;
	u32 first;

	if (!part->member || !part->member->name || part_fields(part, record, &first) != first + 1)
		return false;
	field = &record->fields[first];
	return field->offset <= part->bit / 8 && end_byte(part) <= field->offset + field->size;
}
