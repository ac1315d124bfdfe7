// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * A variable whose records are reached through pointers moves into the range, and so does a large
 * array. Its declaration stays, under another name, to give the size and the initial values, and a
 * pointer with the old name follows it.
 */
#include "rewrite/groups/split.h"

/* A smaller local array gains nothing by moving. */
#define MIN_MOVED_BYTES 16384

static bool is_variable(const struct split *split, CXCursor cursor)
{
	CXType type = clang.getCursorType(cursor);

	return cursor.kind == CXCursor_VarDecl ?
		       split_holds_records(split, type) :
		       cursor.kind == CXCursor_ParmDecl && split_is_record(split, type);
}

/* A header's variable is edited once, so it must be the same for all files that include it. */
static const char *key_of(const struct split *split, CXCursor cursor)
{
	CXCursor first = clang.getCanonicalCursor(cursor);
	struct facts_place place;

	if (clang.getCursorLinkage(cursor) == CXLinkage_External)
		return cursor_name(cursor);
	place = facts_place(split->facts, split->file,
			    location_offset(clang.getCursorLocation(first)));
	return intern(phrase("%s:%u:%s", place.path, place.line, cursor_name(cursor)));
}

static struct split_variable *variable_of(const struct split *split, const struct node *node)
{
	if (node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_VarDecl &&
	    node->kind != CXCursor_ParmDecl)
		return NULL;
	if (!split_holds_records(split, node->type) || !is_variable(split, node_declaration(node)))
		return NULL;
	return g_hash_table_lookup(split->variables, key_of(split, node_declaration(node)));
}

struct split_variable *split_moved(const struct split *split, const struct node *node)
{
	struct split_variable *variable = variable_of(split, node);

	return variable && variable->moves ? variable : NULL;
}

/* From the address of such a member, code may find its way to the record. */
static bool is_tied(const struct split *split, const struct node *access)
{
	return list_find(each, split->uses->obstacles,
			 each->tie && (names_have(each->members, node_name(access)) ||
				       names_have(each->members, "")));
}

bool split_is_addressed(const struct split *split, struct node *node)
{
	for (struct node *user = node_user(node);; node = user, user = node_user(node)) {
		if (split_is_unary(user, "&"))
			return true;
		if (user->kind == CXCursor_MemberRefExpr &&
		    type_kind(node->type) == CXType_Record &&
		    (!split_is_record(split, node->type) || is_tied(split, user)))
			continue;
		if (!type_is_array(node->type) || user->kind == CXCursor_UnaryExpr)
			return false;
		if (user->kind != CXCursor_ArraySubscriptExpr && !split_is_unary(user, "*"))
			return true;
	}
}

static bool is_extern(const struct node *declaration)
{
	return clang.Cursor_getStorageClass(declaration->cursor) == CX_SC_Extern &&
	       !node_initialiser(declaration);
}

static bool is_within(const struct node *node, u32 start, u32 end)
{
	return node->start >= start && node->start < end;
}

/* Whether @jump enters a scope that begins at @start, or leaves it and stays in its @block. */
static bool passes(u32 start, const struct node *block, struct node *jump)
{
	u32 target;

	if (jump->kind == CXCursor_CaseStmt || jump->kind == CXCursor_DefaultStmt) {
		if (!is_within(jump, start, block->end))
			return false;
		while (jump->kind != CXCursor_SwitchStmt)
			jump = jump->parent;
		return jump->start < start;
	}
	if (jump->kind != CXCursor_GotoStmt)
		return jump->kind == CXCursor_IndirectGotoStmt;
	target = location_offset(clang.getCursorLocation(node_declaration(jump->first)));
	return target >= block->start && target < block->end &&
	       (target >= start) != is_within(jump, start, block->end);
}

static bool is_passed(struct node *declaration)
{
	return node_find(jump, split_root(declaration),
			 passes(declaration->end, declaration->parent->parent, jump));
}

/* Whether the pointer of a local variable can be declared at the start of its block. */
static bool can_hoist(struct split *split, struct node *declaration)
{
	struct node *block = declaration->parent->parent;

	return cursor_is_local(declaration->cursor) && type_size(declaration->type) &&
	       !type_is_array(type_target(declaration->type)) &&
	       !split_is_set_later(split, declaration) &&
	       !node_find(jump, split_root(block), passes(block->start + 1, block, jump)) &&
	       !node_find(name, block,
			  name->start < declaration->start &&
				  !strcmp(node_name(name), node_name(declaration)));
}

static bool has_keyword(const struct node *declaration, const char *pattern)
{
	const struct node *first = declaration->parent ?: declaration;
	u32 name = location_offset(clang.getCursorLocation(declaration->cursor));

	if (first->kind != CXCursor_DeclStmt)
		first = declaration;
	return name > first->start &&
	       g_regex_match_simple(phrase("\\b(%s)\\b", pattern),
				    phrase("%.*s", (int)(name - first->start),
					   first->text + first->start),
				    G_REGEX_RAW, 0);
}

const char *split_why_not_set(struct split *split, struct node *declaration)
{
	struct node *function = split_root(declaration);

	if (has_keyword(declaration, "__thread|_Thread_local|thread_local"))
		return "each thread has its own";
	if (split_is_volatile(declaration->type))
		return "it is volatile";
	if (node_has_attribute(declaration))
		return "it has an attribute";
	if (function == declaration || is_extern(declaration))
		return NULL;
	if (cursor_is_local(declaration->cursor) && split_runs_in_handler(split, function))
		return "a signal's handler may call its function";
	if (declaration->kind == CXCursor_ParmDecl)
		return NULL;
	if (declaration->parent->parent->kind != CXCursor_CompoundStmt)
		return "it is declared in the head of a statement";
	if (is_passed(declaration) && !can_hoist(split, declaration))
		return "a jump passes its declaration";
	return NULL;
}

static bool is_worth_moving(struct split *split, struct node *declaration)
{
	u64 size = type_size(declaration->type);

	if (!type_is_array(declaration->type) || type_is_const(declaration->type) ||
	    is_extern(declaration))
		return false;
	return (!declaration->parent || !size || size >= MIN_MOVED_BYTES) &&
	       !split_why_not_set(split, declaration);
}

static void find_variable(struct split *split, struct node *node)
{
	struct split_variable *variable = variable_of(split, node);

	if (node->kind == CXCursor_DeclRefExpr) {
		if (variable && !node_in_sizeof(node))
			variable->moves |= split_is_addressed(split, node);
		return;
	}
	if (!is_variable(split, node->cursor))
		return;
	if (!variable) {
		variable = pool_object(&split->pool, struct split_variable,
				       .initial = split_free_name(split, phrase("%s_initial",
										node_name(node))));
		g_hash_table_insert(split->variables, (void *)key_of(split, node->cursor),
				    variable);
	}
	variable->initialised |= !!node_initialiser(node);
	variable->moves |= is_worth_moving(split, node);
}

void split_find_variables(struct split *split)
{
	split->variables = pool_table(&split->pool, NULL, NULL);
	for_each(file, split->facts->files) {
		split->file = file;
		for_each(root, split->roots[file->number])
			for_each_node(node, root)
				find_variable(split, node);
	}
}

static bool is_all_zero(struct node *initialiser)
{
	return !node_find(node, initialiser,
			  node->kind != CXCursor_InitListExpr && !node_is_implicit_cast(node) &&
				  !(node->kind == CXCursor_IntegerLiteral && node_is_null(node)));
}

/* The call that gives the variable its records. */
static const char *making(struct split *split, struct node *declaration, const char *initial)
{
	struct node *initialiser = node_initialiser(declaration);

	if (type_is_array(declaration->type))
		split->has_arrays = true;
	else
		split->has_singles = true;
	if (initialiser ? is_all_zero(initialiser) || split_is_set_later(split, declaration) :
			  !cursor_is_local(declaration->cursor))
		return phrase("%s(&%s, sizeof %s)", split_want(split, "zeroed"), initial, initial);
	return phrase("%s(%s, sizeof %s)", split_want(split, "place"),
		      initialiser || declaration->kind == CXCursor_ParmDecl ?
			      phrase("&%s", initial) :
			      "0",
		      initial);
}

/* A pointer to what the variable is an array of, or to the variable itself. */
static const char *pointer_text(const struct split *split, const struct node *declaration,
				const char *initial)
{
	const char *rows = "", *row = phrase("%s[0]", initial);

	for (CXType type = declaration->type;
	     type_is_array(type) && type_is_array(type_target(type)); type = type_target(type)) {
		rows = phrase("%s[sizeof %s / sizeof %s[0]]", rows, row, row);
		row = phrase("%s[0]", row);
	}
	return phrase(*rows ? "%s%s (*%s)%s" : "%s%s *%s%s",
		      type_is_const(declaration->type) ? "const " : "", split->type,
		      node_name(declaration), rows);
}

/* The size of what has @type, by the header's name for it. */
static const char *size_text(const struct split *split, CXType type)
{
	u64 nr = type_size(type) / type_size(split->definition->type);

	return phrase("%ssizeof(struct %s)", nr == 1 ? "" : phrase("%llu * ", nr),
		      split->value_tag);
}

/* Declares @pointer at the start of @block, with records for an object of @type. */
static void hoist(struct split *split, struct node *block, const char *pointer, CXType type)
{
	*(type_is_array(type) ? &split->has_arrays : &split->has_singles) = true;
	split_start_block(split, block,
			  phrase("%s %s = %s(0, %s);", pointer, split_want(split, "LOCAL"),
				 split_want(split, "place"), size_text(split, type)));
}

/* No jump may pass a variable that is cleaned up, so only its value is set where it was declared. */
static const char *hoisted_lines(struct split *split, struct node *declaration, const char *pointer,
				 const char *initial)
{
	const char *name = node_name(declaration);

	hoist(split, declaration->parent->parent, pointer, declaration->type);
	return phrase("%s(%s, %s);", split_want(split, "NOW"), name,
		      node_initialiser(declaration) ?
			      phrase("%s(%s, &%s, sizeof %s)", split_want(split, "set"), name,
				     initial, initial) :
			      phrase("(void)sizeof %s", initial));
}

static size_t literals_before(struct node *function, const struct node *literal)
{
	size_t nr = 0;

	for_each_node(node, function)
		nr += node->kind == CXCursor_CompoundLiteralExpr && node->start < literal->start;
	return nr;
}

/* It is one object however often it is evaluated, and now lasts until its function returns. */
bool split_move_literal(struct split *split, struct node *literal)
{
	struct node *function = split_root(literal), *user = node_user(literal);
	bool array = type_is_array(literal->type);
	const char *name;

	if (function->kind != CXCursor_FunctionDecl || !node_within(literal, function->last) ||
	    split_runs_in_handler(split, function) || split_is_volatile(literal->type) ||
	    array == split_is_unary(user, "&") || user->kind == CXCursor_ArraySubscriptExpr ||
	    split_is_unary(user, "*") || type_is_array(type_target(literal->type)) ||
	    (!array && user->kind != CXCursor_UnaryOperator))
		return false;
	name = split_free_name(split, phrase("%s_literal%zu", split->name,
					     literals_before(function, literal) + 1));
	hoist(split, function->last, phrase("%s *%s", split->type, name), literal->type);
	split_edit(split, split_stretch(split, array ? literal : user),
		   phrase("%s(%s, @0, %s)", split_want(split, "set"), name,
			  size_text(split, literal->type)));
	return true;
}

const char *split_pointer_lines(struct split *split, struct node *declaration)
{
	const struct split_variable *variable = split_moved(split, declaration);
	const char *pointer = pointer_text(split, declaration, variable->initial);
	const char *why = split_why_not_set(split, declaration);

	if (why)
		split_refuse(
			split, declaration->start,
			"the address of %s is used, and it cannot move among the other records: %s",
			node_name(declaration), why);
	if (is_extern(declaration))
		return phrase("extern %s;", pointer);
	if (!why && declaration->kind == CXCursor_VarDecl && declaration->parent &&
	    is_passed(declaration))
		return hoisted_lines(split, declaration, pointer, variable->initial);
	if (cursor_is_local(declaration->cursor))
		return phrase("%s %s = %s;", pointer, split_want(split, "LOCAL"),
			      making(split, declaration, variable->initial));
	if (declaration->parent)
		return phrase("static %s;\n%s(%s, %s = %s);", pointer, split_want(split, "ONCE"),
			      node_name(declaration), node_name(declaration),
			      making(split, declaration, variable->initial));
	if (clang.getCursorLinkage(declaration->cursor) != CXLinkage_External)
		pointer = phrase("static %s", pointer);
	if (variable->initialised && !node_initialiser(declaration))
		return phrase("%s;", pointer);
	return phrase("%s;\n%s(%s, %s);", pointer, split_want(split, "AT_START"),
		      node_name(declaration), making(split, declaration, variable->initial));
}
