// SPDX-License-Identifier: GPL-2.0
#include "base/suggest.h"
#include "source/c/adapt.h"
#include "source/c/loops.h"
#include "source/c/record.h"

static CXType declared_type(CXType type)
{
	return clang.getCursorType(clang.getTypeDeclaration(clang.getCanonicalType(type)));
}

struct candidates {
	LIST_OF(CXType);
};

/* "body" or "order_t". */
static const char *short_name(CXType type)
{
	const char *spelling = type_name(declared_type(type));

	return spelling + (g_str_has_prefix(spelling, "struct ") ? strlen("struct ") : 0);
}

static bool is_listed(struct candidates candidates, CXType type)
{
	return list_find(known, candidates, type_is_same_record(*known, type));
}

static void add_candidate(struct candidates *candidates, CXType type)
{
	if (type_is_struct(type) && type_size(type) && !is_listed(*candidates, type))
		list_add(pool_scratch(), *candidates, pool_copy(pool_scratch(), type));
}

/* The struct that @function takes first or, if that only holds a table, the table's. */
static CXType taken_type(const struct settings *settings, struct definition *function)
{
	const struct node *first = node_parameter(function->root, 0),
			  *table = adapt_table(function);
	CXType taken = first ? type_target(first->type) : (CXType){ CXType_Invalid };

	if (!table)
		return taken;
	if (!first || !type_is_struct(taken))
		return loops_request(settings, function) ? type_target(table->type) : taken;
	if (table->kind == CXCursor_MemberRefExpr &&
	    node_refers_to(node_inner(table->first), first->cursor) &&
	    (!type_is_array(table->type) || type_size(table->type) > MAX_PART_BYTES))
		return type_target(table->type);
	return taken;
}

static void add_taken(struct candidates *candidates, CXType type)
{
	if (!cursor_in_system_header(clang.getTypeDeclaration(type)))
		add_candidate(candidates, type);
}

/* The evidence, from the strongest down. */
static void list_candidates(const struct program *program, struct candidates *candidates)
{
	const struct settings *settings = program->settings;

	if (program->init && node_parameter(program->init->root, 0))
		add_taken(candidates, type_target(node_parameter(program->init->root, 0)->type));
	for (int asked = 1; asked >= 0 && !candidates->nr; asked--)
		for_each(function, program->unit.definitions)
			if (loops_may_be(settings, function) &&
			    !!loops_request(settings, function) == asked)
				add_taken(candidates, taken_type(settings, function));
	if (candidates->nr)
		return;
	for_each(cursor, program->unit.types)
		if (unit_in_main_file(&program->unit, *cursor))
			add_candidate(candidates, clang.getCursorType(*cursor));
}

/* Of a container and what it holds, the second is more likely to be meant. */
static CXType likeliest(const struct unit *unit, CXType first)
{
	for_each(function, unit->definitions) {
		const struct node *table = loops_may_be(unit->compiler->settings, function) ?
						   adapt_table(function) :
						   NULL;

		if (table)
			return type_target(table->type);
	}
	return first;
}

static int infer_record(struct program *program)
{
	struct candidates all = {}, members = {}, candidates;
	struct names names = {};

	list_candidates(program, &all);
	/* A struct that is a member of another, as a vector is, is a part of the record. */
	for_each(type, all)
		for_each(field, type_fields(*type))
			add_candidate(&members, clang.getCursorType(*field));
	candidates = list_select(type, all, !is_listed(members, *type));
	if (!candidates.nr)
		return bad_input(program->diagnostics,
				 phrase("%s defines no struct, and has no function that takes one",
					program->unit.path),
				 phrase("Name a struct from one of its headers: %s:STRUCT",
					program->unit.path));
	program->record_type = *candidates.at[0];
	if (candidates.nr == 1)
		return 0;
	for_each(type, candidates)
		names_add(&names, short_name(*type));
	return bad_input(program->diagnostics,
			 phrase("more than one struct could be the record: %s",
				names_join(names, ", ")),
			 phrase("Name one: %s:%s", program->unit.path,
				short_name(likeliest(&program->unit, program->record_type))),
			 .place = program->unit.path);
}

/* A struct called @wanted that is declared in a function; or NULL. */
static const struct node *local_struct(const struct unit *unit, const char *wanted)
{
	return node_find_in(node, unit->definitions,
			    (node->kind == CXCursor_StructDecl ||
			     node->kind == CXCursor_TypedefDecl) &&
				    !strcmp(node_name(node), wanted));
}

static int find_named_record(struct program *program, const char *wanted)
{
	const struct unit *unit = &program->unit;
	struct names names = {};
	const struct node *local;
	CXCursor other = {};

	if (g_str_has_prefix(wanted, "struct "))
		wanted += strlen("struct ");
	for_each(cursor, unit->types) {
		const char *name = cursor_name(*cursor);

		program->record_type = clang.getCursorType(*cursor);
		if (!type_is_struct(program->record_type)) {
			if (!strcmp(name, wanted))
				other = *cursor;
			continue;
		}
		names_add(&names, name);
		if (*wanted && !strcmp(name, wanted))
			return 0;
	}
	if (other.kind)
		return bad_input(
			program->diagnostics,
			phrase("%s: %s is %s", cursor_place(other), wanted,
			       type_kind(clang.getCursorType(other)) == CXType_Record ?
				       "a union" :
				       "no struct"),
			"Name a struct. For a union, compile with -g and name the object.");
	local = local_struct(unit, wanted);
	if (local)
		return bad_input(program->diagnostics,
				 phrase("%s: %s is declared in a function", node_place(local),
					wanted),
				 "Move it to file scope, or compile with -g and name the object.");
	return bad_input(program->diagnostics,
			 phrase("%s has no struct called '%s'.%s", unit->path, wanted,
				suggest(wanted, names)),
			 "Give a struct's tag, or a typedef of it.");
}

/* In a file with several records, the init belongs to one of them. */
static bool init_is_for_another(const struct program *program)
{
	const struct node *first = node_parameter(program->init->root, 0);

	return first && type_is_struct(type_target(first->type)) &&
	       !record_is_pointer(program, first->type);
}

static int check_init(const struct program *program)
{
	const struct node *root = program->init->root;
	const struct node *record = node_parameter(root, 0), *number = node_parameter(root, 1);

	if (number && !node_parameter(root, 2) && record_is_pointer(program, record->type) &&
	    type_is_integer(number->type))
		return 0;
	return bad_input(program->diagnostics, INIT_NAME " does not fit the record",
			 phrase("Declare it as: void " INIT_NAME "(%s *r, size_t i)",
				program->record_spelling),
			 .place = node_place(root));
}

int record_find(struct program *program, const char *wanted)
{
	struct experiment *experiment = program->experiment;
	int err;

	program->init = unit_find(&program->unit, INIT_NAME);
	err = wanted ? find_named_record(program, wanted) : infer_record(program);
	if (err)
		return err;
	program->record_type = declared_type(program->record_type);
	err = part_check_read(&program->unit, program->record_type);
	if (err)
		return err;
	program->record_spelling = type_name(program->record_type);
	experiment->record.name = short_name(program->record_type);
	if (program->init && init_is_for_another(program))
		program->init = NULL;
	return program->init ? check_init(program) : 0;
}

bool record_is_type(const struct program *program, CXType type)
{
	return type_is_same_record(type, program->record_type);
}

/* libclang gives a parameter such as `T records[]` the type that it was declared with. */
bool record_is_pointer(const struct program *program, CXType type)
{
	return record_is_type(program, type_target(type));
}

bool record_is_involved(const struct program *program, CXType type)
{
	while (type.kind != CXType_Invalid && !record_is_type(program, type))
		type = type_target(type);
	return type.kind != CXType_Invalid;
}
