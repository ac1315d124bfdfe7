// SPDX-License-Identifier: GPL-2.0
#include "base/suggest.h"
#include "source/c/adapt.h"
#include "source/c/loops.h"
#include "source/c/record.h"
#include "base/phrase.h"

static CXType declared_type(CXType type)
{
	return clang.getCursorType(clang.getTypeDeclaration(clang.getCanonicalType(type)));
}

/* "body" or "order_t". */
static char *short_name(CXType type)
{
	g_autofree char *spelling = clang_take(clang.getTypeSpelling(declared_type(type)));

	return g_strdup(spelling + (g_str_has_prefix(spelling, "struct ") ? strlen("struct ") : 0));
}

static void add_candidate(GArray *candidates, CXType type)
{
	if (!type_is_struct(type) || !type_size(type))
		return;
	for (u32 i = 0; i < candidates->len; i++)
		if (type_is_same_record(g_array_index(candidates, CXType, i), type))
			return;
	g_array_append_val(candidates, type);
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
		return loops_is_asked_for(settings, function) ? type_target(table->type) : taken;
	if (table->kind == CXCursor_MemberRefExpr &&
	    node_refers_to(node_inner(table->first), first->cursor) &&
	    (!type_is_array(table->type) || type_size(table->type) > MAX_PART_BYTES))
		return type_target(table->type);
	return taken;
}

static void add_taken(GArray *candidates, CXType type)
{
	if (!clang.Location_isInSystemHeader(
		    clang.getCursorLocation(clang.getTypeDeclaration(type))))
		add_candidate(candidates, type);
}

/* The evidence, from the strongest down. */
static void list_candidates(const struct program *program, GArray *candidates)
{
	const struct unit *unit = &program->unit;

	if (program->init && node_parameter(program->init->root, 0))
		add_taken(candidates, type_target(node_parameter(program->init->root, 0)->type));
	for (int asked = 1; asked >= 0 && !candidates->len; asked--)
		for (u32 i = 0; i < unit->definitions->len; i++)
			if (loops_may_be(program->experiment->settings,
					 unit->definitions->pdata[i]) &&
			    loops_is_asked_for(program->experiment->settings,
					       unit->definitions->pdata[i]) == asked)
				add_taken(candidates, taken_type(program->experiment->settings,
								 unit->definitions->pdata[i]));
	if (candidates->len)
		return;
	for (u32 i = 0; i < unit->types->len; i++) {
		CXCursor cursor = g_array_index(unit->types, CXCursor, i);

		if (unit_in_main_file(unit, cursor))
			add_candidate(candidates, clang.getCursorType(cursor));
	}
}

/* A struct that is a member of another, as a vector is, is a part of the record. */
static enum CXVisitorResult drop_member(CXCursor cursor, CXClientData data)
{
	GArray *candidates = data;

	for (u32 i = 0; i < candidates->len; i++)
		if (type_is_same_record(g_array_index(candidates, CXType, i),
					clang.getCursorType(cursor)))
			g_array_remove_index(candidates, i);
	return CXVisit_Continue;
}

/* Of a container and what it holds, the second is more likely to be meant. */
static CXType likeliest(const struct unit *unit, const GArray *candidates)
{
	for_each_definition(function, unit->definitions) {
		const struct node *table = loops_may_be(unit->compiler->settings, function) ?
						   adapt_table(function) :
						   NULL;

		if (table)
			return type_target(table->type);
	}
	return g_array_index(candidates, CXType, 0);
}

static int infer_record(struct program *program)
{
	g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(CXType));
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GArray) all = NULL;
	g_autofree char *example = NULL;

	list_candidates(program, candidates);
	all = g_array_copy(candidates);
	for (u32 i = 0; i < all->len; i++)
		clang.Type_visitFields(clang.getCanonicalType(g_array_index(all, CXType, i)),
				       drop_member, candidates);
	if (!candidates->len)
		return bad_input(program->experiment->diagnostics,
				 phrase("%s defines no struct, and has no function that takes one",
					program->unit.path),
				 phrase("Name a struct from one of its headers: %s:STRUCT",
					program->unit.path));
	program->record_type = g_array_index(candidates, CXType, 0);
	if (candidates->len == 1)
		return 0;
	for (u32 i = 0; i < candidates->len; i++) {
		g_autofree char *name = short_name(g_array_index(candidates, CXType, i));

		g_string_append_printf(names, "%s%s", i ? ", " : "", name);
	}
	example = short_name(likeliest(&program->unit, candidates));
	return bad_input(program->experiment->diagnostics,
			 phrase("more than one struct could be the record: %s", names->str),
			 phrase("Name one: %s:%s", program->unit.path, example),
			 .place = program->unit.path);
}

/* The place of a struct called @wanted that is declared in a function, for g_free(); or NULL. */
static char *local_struct(const struct unit *unit, const char *wanted)
{
	for_each_node_of(node, unit->definitions)
		if ((node->kind == CXCursor_StructDecl || node->kind == CXCursor_TypedefDecl) &&
		    !strcmp(phrase_take(node_name(node)), wanted))
			return node_place(node);
	return NULL;
}

static int find_named_record(struct program *program, const char *wanted)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const struct unit *unit = &program->unit;
	g_autofree char *place = NULL;
	const char *near;
	CXCursor other = {};

	if (g_str_has_prefix(wanted, "struct "))
		wanted += strlen("struct ");
	for (u32 i = 0; i < unit->types->len; i++) {
		CXCursor cursor = g_array_index(unit->types, CXCursor, i);

		program->record_type = clang.getCursorType(cursor);
		if (!type_is_struct(program->record_type)) {
			if (!strcmp(phrase_take(cursor_name(cursor)), wanted))
				other = cursor;
			continue;
		}
		g_ptr_array_add(names, cursor_name(cursor));
		if (*wanted && !strcmp(names->pdata[names->len - 1], wanted))
			return 0;
	}
	if (other.kind)
		return bad_input(
			program->experiment->diagnostics,
			phrase("%s: %s is %s",
			       phrase_take(location_place(clang.getCursorLocation(other))), wanted,
			       clang.getCanonicalType(clang.getCursorType(other)).kind ==
					       CXType_Record ?
				       "a union" :
				       "no struct"),
			"Name a struct. For a union, compile with -g and name the object.");
	place = local_struct(unit, wanted);
	if (place)
		return bad_input(program->experiment->diagnostics,
				 phrase("%s: %s is declared in a function", place, wanted),
				 "Move it to file scope, or compile with -g and name the object.");
	g_ptr_array_add(names, NULL);
	near = suggest(wanted, names_from((void *)names->pdata));
	return bad_input(program->experiment->diagnostics,
			 phrase("%s has no struct called '%s'.%s", unit->path, wanted, near),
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
	g_autofree char *place = node_place(root);

	if (number && !node_parameter(root, 2) && record_is_pointer(program, record->type) &&
	    type_is_integer(number->type))
		return 0;
	return bad_input(program->experiment->diagnostics, INIT_NAME " does not fit the record",
			 phrase("Declare it as: void " INIT_NAME "(%s *r, size_t i)",
				program->record_spelling),
			 .place = place);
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
	program->record_spelling = experiment_keep(experiment, clang_take(clang.getTypeSpelling(
								       program->record_type)));
	experiment->record.name = experiment_keep(experiment, short_name(program->record_type));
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
