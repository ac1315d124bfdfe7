// SPDX-License-Identifier: GPL-2.0
/* Decides which struct of a file is the record, and which functions are its loops. */
#include "options.h"
#include "source/c/program.h"

#define SIGNATURES "Start with (T *r), (T *a, T *b) or (T *records, size_t n)"

static bool is_struct(CXType type)
{
	return clang.getTypeDeclaration(clang.getCanonicalType(type)).kind == CXCursor_StructDecl;
}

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

static bool is_asked_for(const struct definition *function)
{
	size_t len = strlen(function->name);

	for (char **loop = options.loops; loop && *loop; loop++)
		if (!strncmp(*loop, function->name, len) && strcspn(*loop, ",") == len)
			return true;
	return false;
}

/* A static function is a helper, unless --loop names it. */
static bool may_be_loop(const struct definition *function)
{
	return function->body && strcmp(function->name, INIT_NAME) &&
	       (clang.getCursorLinkage(function->cursor) == CXLinkage_External ||
		is_asked_for(function));
}

static void add_candidate(GArray *candidates, CXType type)
{
	if (!is_struct(type) || !type_size(type))
		return;
	for (u32 i = 0; i < candidates->len; i++)
		if (type_is_same_record(g_array_index(candidates, CXType, i), type))
			return;
	g_array_append_val(candidates, type);
}

static void add_taken(GArray *candidates, const struct definition *function)
{
	const struct node *first = node_parameter(function->root, 0);

	if (first && !clang.Location_isInSystemHeader(clang.getCursorLocation(
			     clang.getTypeDeclaration(type_target(first->type)))))
		add_candidate(candidates, type_target(first->type));
}

/* The evidence, from the strongest down. */
static void list_candidates(const struct program *program, GArray *candidates)
{
	const struct unit *unit = &program->unit;

	if (program->init)
		add_taken(candidates, program->init);
	for (int asked = 1; asked >= 0 && !candidates->len; asked--)
		for (u32 i = 0; i < unit->definitions->len; i++)
			if (may_be_loop(unit->definitions->pdata[i]) &&
			    is_asked_for(unit->definitions->pdata[i]) == asked)
				add_taken(candidates, unit->definitions->pdata[i]);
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

static int infer_record(struct program *program)
{
	g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(CXType));
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GArray) all = NULL;

	list_candidates(program, candidates);
	all = g_array_copy(candidates);
	for (u32 i = 0; i < all->len; i++)
		clang.Type_visitFields(clang.getCanonicalType(g_array_index(all, CXType, i)),
				       drop_member, candidates);
	if (!candidates->len)
		return bad_input("%s defines no struct, and has no function that takes one\n"
				 "  Name a struct from one of its headers: %s:STRUCT",
				 program->unit.path, program->unit.path);
	program->record_type = g_array_index(candidates, CXType, 0);
	if (candidates->len == 1)
		return 0;
	for (u32 i = 0; i < candidates->len; i++) {
		g_autofree char *name = short_name(g_array_index(candidates, CXType, i));

		g_string_append_printf(names, "%s%s", i ? ", " : "", name);
	}
	return bad_input("%s: more than one struct could be the record: %s\n  Name one: %s:%.*s",
			 program->unit.path, names->str, program->unit.path,
			 (int)strcspn(names->str, ","), names->str);
}

static int find_named_record(struct program *program, const char *wanted)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	const struct unit *unit = &program->unit;
	g_autofree char *near = NULL;

	if (g_str_has_prefix(wanted, "struct "))
		wanted += strlen("struct ");
	for (u32 i = 0; i < unit->types->len; i++) {
		CXCursor cursor = g_array_index(unit->types, CXCursor, i);

		program->record_type = clang.getCursorType(cursor);
		if (!is_struct(program->record_type))
			continue;
		g_ptr_array_add(names, cursor_name(cursor));
		if (*wanted && !strcmp(names->pdata[names->len - 1], wanted))
			return 0;
	}
	g_ptr_array_add(names, NULL);
	near = near_matches(wanted, (const char *const *)names->pdata);
	return bad_input(
		"%s has no struct called '%s'.%s\n  Give a struct's tag, or a typedef of it.",
		unit->path, wanted, near);
}

static bool takes_record(const struct program *program, const struct definition *function)
{
	for_each_child(child, function->root)
		if (child->kind == CXCursor_ParmDecl &&
		    (is_record(program, child->type) || is_record_pointer(program, child->type)))
			return true;
	return false;
}

static void check_signature(struct program *program, struct body *body)
{
	struct definition *function = body->function;
	struct node *parameter = node_parameter(function->root, 0);
	struct node *second = node_parameter(function->root, 1);
	CXType result = clang.getResultType(function->root->type);

	body->first_scalar = is_record_pointer(program, parameter->type);
	body->loop.pair = body->first_scalar && second && is_record_pointer(program, second->type);
	if (body->first_scalar && !body->loop.pair)
		check_array_loop(program, function);
	body->first_scalar += body->loop.pair || function->array;

	for (int n = body->first_scalar; (parameter = node_parameter(function->root, n)); n++) {
		if (involves_record(program, parameter->type))
			refuse(function, parameter, SIGNATURES, "%s() has no loop's parameters",
			       function->name);
		else if (!type_is_number(parameter->type))
			add_context(program, body, parameter);
	}
	if (is_record(program, result) || is_record_pointer(program, result))
		refuse(function, function->root, "Return one of its fields",
		       "%s() returns a record, or its address", function->name);
	if (clang.Cursor_isVariadic(function->cursor) &&
	    function->root->type.kind == CXType_FunctionProto)
		refuse(function, function->root, SIGNATURES, "%s() is variadic", function->name);
}

static int check_init(const struct program *program)
{
	const struct node *root = program->init->root;
	const struct node *record = node_parameter(root, 0), *number = node_parameter(root, 1);
	g_autofree char *place = node_place(root);

	if (number && !node_parameter(root, 2) && is_record_pointer(program, record->type) &&
	    type_is_integer(number->type))
		return 0;
	return bad_input("%s: " INIT_NAME " does not fit the record\n"
			 "  Declare it as: void " INIT_NAME "(%s *r, size_t i)",
			 place, program->record_spelling);
}

/* In a file with several records, the init belongs to one of them. */
static bool init_is_for_another(const struct program *program)
{
	const struct node *first = node_parameter(program->init->root, 0);

	return first && is_struct(type_target(first->type)) &&
	       !is_record_pointer(program, first->type);
}

int find_target(struct program *program, const char *wanted)
{
	struct experiment *experiment = program->experiment;
	struct unit *unit = &program->unit;
	int err;

	program->init = unit_find(unit, INIT_NAME);
	err = wanted ? find_named_record(program, wanted) : infer_record(program);
	if (err)
		return err;
	program->record_type = declared_type(program->record_type);
	program->record_spelling = experiment_keep(experiment, clang_take(clang.getTypeSpelling(
								       program->record_type)));
	experiment->record.name = experiment_keep(experiment, short_name(program->record_type));
	if (program->init && init_is_for_another(program))
		program->init = NULL;

	for (u32 i = 0; i < unit->definitions->len; i++) {
		struct body body = { unit->definitions->pdata[i] };

		if (!may_be_loop(body.function) || !takes_record(program, body.function))
			continue;
		body.contexts = g_array_new(false, false, sizeof(struct context));
		check_signature(program, &body);
		body.reach = reach_of(unit, body.function);
		g_ptr_array_add(program->bodies, g_memdup2(&body, sizeof(body)));
	}
	return (program->init ? check_init(program) : 0) ?:
		       part_new(&program->top, experiment, unit, program->record_type,
				program->record_spelling);
}
