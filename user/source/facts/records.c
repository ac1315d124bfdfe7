// SPDX-License-Identifier: GPL-2.0
/*
 * Two files see the same struct if they have its definition from the same line of the same file. A tag
 * is no identity, since each file may have a `struct node` of its own.
 */
#include "base/suggest.h"
#include "source/facts/facts.h"

struct finder {
	struct facts *facts;
	struct facts_file *file;
	/* By place and tag. */
	GHashTable *records;
};

static u32 offset_of(CXCursor cursor)
{
	return location_offset(clang.getCursorLocation(cursor));
}

static CXCursor declaration_of(CXType type)
{
	return clang.getTypeDeclaration(clang.getCanonicalType(type));
}

/* One line may define several structs without a tag, by a macro or nested. They go in sequence. */
static struct facts_record *record_at(struct finder *finder, CXCursor cursor, const char *tag)
{
	struct facts *facts = finder->facts;
	struct facts_place place = facts_place(facts, finder->file, offset_of(cursor));
	struct facts_record *record;
	const char *key;
	u32 nr = 0;

	do {
		key = phrase("%s:%u:%s:%u", place.path, place.line, tag, nr++);
		record = g_hash_table_lookup(finder->records, key);
	} while (record &&
		 record->definitions.at[record->definitions.nr - 1]->file == finder->file);
	if (record)
		return record;
	record = list_add_new(facts->pool, facts->records, facts->records.nr, .tag = tag,
			      .path = place.path, .line = place.line, .outside = place.outside);
	g_hash_table_insert(finder->records, (void *)key, record);
	if (*tag)
		g_hash_table_insert(facts->by_tag, (void *)tag,
				    g_hash_table_contains(facts->by_tag, tag) ? NULL : record);
	return record;
}

/* From version 16, libclang calls a struct that has no tag by its typedef. */
static const char *tag_of(CXCursor cursor)
{
	u32 keyword = location_offset(clang.getRangeStart(clang.getCursorExtent(cursor)));

	return offset_of(cursor) > keyword ? cursor_name(cursor) : "";
}

static void add_struct(struct finder *finder, CXCursor cursor)
{
	struct facts_file *file = finder->file;
	void *offset = GUINT_TO_POINTER(offset_of(cursor));
	struct struct_definition *definition;
	struct facts_record *record;

	if (g_hash_table_contains(file->by_offset, offset))
		return;
	record = record_at(finder, cursor, tag_of(cursor));
	definition = list_add_new(&file->pool, file->structs, record, file, cursor,
				  clang.getCursorType(cursor));
	list_add(finder->facts->pool, record->definitions, definition);
	g_hash_table_insert(file->by_offset, offset, definition);
}

static void add_typedef(struct finder *finder, CXCursor cursor)
{
	struct facts_record *record = facts_record_of(finder->facts, finder->file,
						      clang.getCursorType(cursor));

	if (record && !names_have(record->typedefs, cursor_name(cursor)))
		list_add(finder->facts->pool, record->typedefs, cursor_name(cursor));
}

static void look_at(struct finder *finder, CXCursor cursor)
{
	if (cursor.kind == CXCursor_StructDecl && clang.isCursorDefinition(cursor))
		add_struct(finder, cursor);
}

/* Structs nest in structs, in unions and in the declarations of members. */
static enum CXChildVisitResult visit_type(CXCursor cursor, CXCursor parent, CXClientData finder)
{
	look_at(finder, cursor);
	if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl)
		return CXChildVisit_Recurse;
	return CXChildVisit_Continue;
}

static void find_in_file(struct finder *finder, struct facts_file *file)
{
	finder->file = file;
	file->by_offset = pool_table(&file->pool, NULL, NULL);
	for_each(type, list_select(each, file->unit.types, !cursor_in_system_header(*each))) {
		look_at(finder, *type);
		if (type->kind != CXCursor_TypedefDecl)
			clang.visitChildren(*type, visit_type, finder);
	}
	for_each_node_of(node, file->unit.definitions)
		look_at(finder, node->cursor);
	for_each(type, file->unit.types)
		if (type->kind == CXCursor_TypedefDecl && type_size(clang.getCursorType(*type)))
			add_typedef(finder, *type);
	for_each_node_of(node, file->unit.definitions)
		if (node->kind == CXCursor_TypedefDecl)
			add_typedef(finder, node->cursor);
}

static const char *short_name(const struct facts_record *record)
{
	return *record->tag ? record->tag : list_first(record->typedefs) ?: "anonymous";
}

static void name_records(struct facts *facts)
{
	g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);

	for_each(record, facts->records)
		g_hash_table_insert(shared, (void *)short_name(record),
				    GINT_TO_POINTER(
					    g_hash_table_contains(shared, short_name(record))));
	for_each(record, facts->records) {
		record->name = short_name(record);
		if (g_hash_table_lookup(shared, record->name))
			record->name = pool_printf(facts->pool, "%s@%s:%u", record->name,
						   record->path, record->line);
	}
}

void facts_find_records(struct facts *facts)
{
	g_autoptr(GHashTable) records = g_hash_table_new(g_str_hash, g_str_equal);
	struct finder finder = { facts, .records = records };

	facts->by_tag = pool_table(facts->pool, g_str_hash, g_str_equal);
	for_each(file, facts->files)
		find_in_file(&finder, file);
	name_records(facts);
}

struct facts_record *facts_record_of(const struct facts *facts, const struct facts_file *file,
				     CXType type)
{
	CXCursor cursor = declaration_of(type);
	const struct struct_definition *definition;

	if (cursor.kind != CXCursor_StructDecl)
		return NULL;
	if (!clang.isCursorDefinition(cursor))
		return g_hash_table_lookup(facts->by_tag, cursor_name(cursor));
	definition = g_hash_table_lookup(file->by_offset, GUINT_TO_POINTER(offset_of(cursor)));
	return definition ? definition->record : NULL;
}

int facts_record_named(const struct facts *facts, const char *name, struct facts_record **record)
{
	const char *word = name + (g_str_has_prefix(name, "struct ") ? strlen("struct ") : 0);
	struct facts_records found = list_select(each, facts->records, !strcmp(each->name, word));

	if (!found.nr)
		found = list_select(each, facts->records,
				    (*word && !strcmp(each->tag, word)) ||
					    names_have(each->typedefs, word));
	*record = list_first(found);
	if (found.nr > 1)
		return bad_input(facts->diagnostics,
				 phrase("the program has more than one struct called '%s'", word),
				 phrase("Name one: %s", names_join(list_names(found, name), ", ")));
	if (!found.nr)
		return bad_input(facts->diagnostics,
				 phrase("the program has no struct called '%s'.%s", word,
					suggest(word, list_names(facts->records, name))),
				 "Give a struct's tag, or a typedef of it.");
	return 0;
}

const char *facts_record_spelling(const struct struct_definition *definition)
{
	const struct facts_record *record = definition->record;

	if (clang.getCursorSemanticParent(definition->cursor).kind == CXCursor_FunctionDecl)
		return NULL;
	if (*record->tag)
		return intern(phrase("struct %s", record->tag));
	for_each(type, definition->file->unit.types)
		if (type->kind == CXCursor_TypedefDecl &&
		    type_is_same_record(clang.getCursorType(*type), definition->type))
			return cursor_name(*type);
	return NULL;
}

int facts_record_load(const struct facts_record *record, struct experiment *experiment,
		      struct part **top)
{
	const struct struct_definition *definition = record->definitions.at[0];
	const struct unit *unit = &definition->file->unit;

	experiment->record.name = record->name;
	return part_check_read(unit, definition->type) ?:
		       part_new(top, experiment, unit, definition->type, facts_record_spelling(definition)) ?:
		       type_flatten(experiment, &(*top)->type);
}
