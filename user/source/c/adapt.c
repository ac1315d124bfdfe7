// SPDX-License-Identifier: GPL-2.0
/*
 * Most loops in real programs find their records in a global table or in a container, or take them
 * in some other place than the first. Such a function is written out again with a loop's parameters,
 * and from then on that copy is the user's function. Nothing later compares it with the original,
 * so whatever could make the two differ is refused here.
 */
#include "source/c/adapt.h"
#include "source/c/flow.h"
#include "source/c/for.h"
#include "source/c/reach.h"
#include "source/c/record.h"

#define PASS_COUNT "Take the count as a parameter, and leave it as it is"
#define PASS_VALUE "If it does not, take that value as a parameter"

/* A value that becomes a parameter. A place is a parameter or a global, or a member of one. */
struct operand {
	struct node *place;
	/* A local that is declared alone, as that place, and gives way to the parameter. */
	struct node *alias;
	const char *name;
};

struct adapter {
	struct definition *function;
	struct operand table, count;
	/* The loop's counter, and what bounds it in the header: a number, or the table's end. */
	struct node *counter, *bound;

	/* The parameter that the table is a member of, or NULL. */
	struct node *holder;
	/* The declarations of the parameters that stand for its other members. */
	GString *members;
};

/* The name that @node starts from, if it is a place; else NULL. */
static struct node *place_root(struct node *node)
{
	while (node->kind == CXCursor_MemberRefExpr && node->first)
		node = node_inner(node->first);
	if (node->kind != CXCursor_DeclRefExpr)
		return NULL;
	if (node_declaration(node).kind == CXCursor_VarDecl)
		return clang.getCursorLinkage(node_declaration(node)) > CXLinkage_NoLinkage ? node :
											      NULL;
	return node_declaration(node).kind == CXCursor_ParmDecl ? node : NULL;
}

static bool is_same_place(struct node *node, struct node *place)
{
	if (!place || node->kind != place->kind ||
	    !clang.equalCursors(node_declaration(node), node_declaration(place)))
		return false;
	return node->kind == CXCursor_DeclRefExpr ||
	       is_same_place(node_inner(node->first), node_inner(place->first));
}

/* The parameter of @function, or its local that is not in a block. */
static struct node *declaration_of(const struct definition *function, struct node *name)
{
	for_each_child(parameter, function->root)
		if (node_refers_to(name, parameter->cursor))
			return parameter;
	for_each_child(statement, function->body)
		for_each_child(variable, statement)
			if (variable->kind == CXCursor_VarDecl &&
			    node_refers_to(name, variable->cursor))
				return variable;
	return NULL;
}

static struct node *value_of(const struct definition *function, struct node *node)
{
	struct node *declaration = declaration_of(function, node);

	return (declaration ? node_initialiser(declaration) : NULL) ?: node;
}

static struct operand operand_of(const struct definition *function, struct node *node)
{
	struct node *value = value_of(function, node), *local = declaration_of(function, node);
	bool alone = value != node && local->parent->first == local->parent->last;

	return place_root(value) ? (struct operand){ value, alone ? local : NULL } :
				   (struct operand){};
}

bool adapt_takes_table(const struct definition *function, struct node *name)
{
	return operand_of(function, name).place;
}

static bool take_table(struct adapter *adapter, struct node *node, const CXType *record)
{
	CXType element = type_target(node->type);

	adapter->table = operand_of(adapter->function, node);
	return adapter->table.place &&
	       (record ? type_is_same_record(element, *record) : type_is_struct(element));
}

static bool walks_by_index(struct adapter *adapter, const struct for_header *header,
			   struct node *body, const CXType *record)
{
	adapter->bound = header->limit;
	if (!node_is_constant_of(header->start, 0))
		return false;
	return node_find(
		node, body,
		(node->kind == CXCursor_ArraySubscriptExpr || node_is_operator(node, "+")) &&
			node_refers_to(node_inner(node->last), node_declaration(header->counter)) &&
			take_table(adapter, node_inner(node->first), record));
}

static bool walks_by_pointer(struct adapter *adapter, const struct for_header *header,
			     const CXType *record)
{
	struct node *offset,
		*base = for_address_parts(value_of(adapter->function, header->limit), &offset);

	adapter->bound = base ? offset : header->limit;
	return take_table(adapter, header->start, record) &&
	       (base ? is_same_place(value_of(adapter->function, base), adapter->table.place) :
		       !!place_root(header->limit));
}

/* Finds a loop over a table of @record, or of any struct if that is NULL. */
static bool find_table(struct adapter *adapter, const CXType *record)
{
	for_each_child(statement, adapter->function->body) {
		struct for_header header;

		if (!for_header_read(&header, statement))
			continue;
		adapter->counter = header.counter;
		if (type_is_integer(header.counter->type) ?
			    walks_by_index(adapter, &header, statement->last, record) :
			    walks_by_pointer(adapter, &header, record)) {
			adapter->count = operand_of(adapter->function, adapter->bound);
			return true;
		}
	}
	*adapter = (struct adapter){ adapter->function };
	return false;
}

struct node *adapt_table(struct definition *function)
{
	struct adapter adapter = { function };

	return find_table(&adapter, NULL) ? adapter.table.place : NULL;
}

static bool is_parameter(const struct adapter *adapter, struct node *place, int n)
{
	const struct node *parameter = node_parameter(adapter->function->root, n);

	return place && parameter && node_refers_to(place, parameter->cursor);
}

static bool plan(struct adapter *adapter, const struct program *program)
{
	const struct node *root = adapter->function->root, *first = node_parameter(root, 0);
	long long constant;

	if (!find_table(adapter, &program->record_type)) {
		const struct node *taken =
			node_find_child(child, root,
					child->kind == CXCursor_ParmDecl &&
						record_is_pointer(program, child->type));

		return taken && taken != first;
	}
	if (!is_parameter(adapter, adapter->table.place, 0))
		return !first || !record_is_pointer(program, first->type);
	/* The rest are loops as they stand, or go through part of an array, which array.c refuses. */
	if (is_parameter(adapter, adapter->count.place, 1))
		return adapter->table.alias || !type_is_integer(adapter->bound->type);
	return adapter->count.place || node_is_constant(adapter->bound, &constant);
}

bool adapt_is_needed(const struct program *program, struct definition *function)
{
	return plan(&(struct adapter){ function }, program);
}

/* The first mention of @place in @definition that may change it, or NULL. */
static struct node *change_of(struct unit *unit, const struct definition *definition,
			      struct node *place)
{
	for_each_node(node, definition->root) {
		struct flow flow = is_same_place(node, place) ? flow_of(unit, node) :
								(struct flow){};

		if (flow.addressed || flow.access & LL_WRITE)
			return node;
	}
	return NULL;
}

/* The length of @table; 0 for a pointer, which a parameter always is, or for a part of one object. */
static u64 table_length(const struct program *program, struct node *table)
{
	if (!type_is_array(table->type) || node_declaration(table).kind == CXCursor_ParmDecl ||
	    (node_declaration(place_root(table)).kind == CXCursor_ParmDecl &&
	     type_size(table->type) <= MAX_PART_BYTES))
		return 0;
	return type_size(table->type) / (type_size(program->record_type) ?: 1);
}

/* In `sum / 3` after a loop to 3, the number would stay while the loop's count changes. */
static void check_length_is_unused(const struct adapter *adapter, long long length)
{
	struct node *value = value_of(adapter->function, adapter->bound);

	for_each_node(node, adapter->function->body) {
		bool same = node->kind == CXCursor_FloatingLiteral ?
				    g_ascii_strtod(node->text + node->start, NULL) == length :
				    clang.isExpression(node->kind) && node == node_inner(node) &&
					    node_is_constant_of(node, length);

		if (same && !node_within(node, adapter->bound) && !node_within(node, value) &&
		    !node_within(adapter->bound, node))
			refuse_node(adapter->function, node, PASS_COUNT,
				    "may be the number of records, which layoutlab sets");
	}
}

/* Whether the count is a variable that keeps its initial @value, and so is a constant in all but name. */
static bool is_never_set(struct unit *unit, const struct adapter *adapter, long long *value)
{
	struct node *count = adapter->count.place;
	const struct definition *variable = count ? unit_referenced(unit, count) : NULL;
	const struct node *initial = variable ? node_initialiser(variable->root) : NULL;

	/* Another file may set the count of a global table. */
	if (!initial || !node_is_constant(initial, value) || !*value ||
	    (clang.getCursorLinkage(variable->cursor) == CXLinkage_External &&
	     node_declaration(place_root(adapter->table.place)).kind != CXCursor_ParmDecl))
		return false;
	return !list_find(definition, unit->definitions, change_of(unit, definition, count));
}

/* An integer right after the records is their count, so any other parameter bounds only a part. */
static bool has_other_count(const struct adapter *adapter)
{
	const struct node *second = node_parameter(adapter->function->root, 1);

	return is_parameter(adapter, adapter->table.place, 0) && second &&
	       type_is_integer(second->type) &&
	       node_declaration(adapter->count.place).kind == CXCursor_ParmDecl &&
	       !is_parameter(adapter, adapter->count.place, 1);
}

/* The copy goes through all the records, so the original must: not to `count - 1`, nor to 4 of 100. */
static void check_bound(struct program *program, const struct adapter *adapter)
{
	struct node *change = change_of(&program->unit, adapter->function, adapter->count.place);
	long long constant;
	bool fixed = node_is_constant(value_of(adapter->function, adapter->bound), &constant) ||
		     is_never_set(&program->unit, adapter, &constant);

	if (adapter->bound->kind == CXCursor_DeclRefExpr)
		change = change ?: change_of(&program->unit, adapter->function, adapter->bound);
	if (change)
		refuse_node(adapter->function, change->parent, PASS_COUNT,
			    "changes the loop's course");
	else if (fixed ? !constant || constant != table_length(program, adapter->table.place) :
			 !adapter->count.place || has_other_count(adapter))
		refuse_node(adapter->function, adapter->bound, PASS_COUNT,
			    "may not be the number of records in the table");
	else if (fixed)
		check_length_is_unused(adapter, constant);
}

/* A helper, or another pointer, would use the count that the copy no longer does. */
static void check_count_is_private(struct unit *unit, const struct adapter *adapter)
{
	struct node *count = adapter->count.place;

	if (!count || type_is_const(clang.getCursorType(node_declaration(count))))
		return;
	for_each(definition, reach_of(unit, adapter->function))
		for_each_node(node, definition->root)
			if (node_names_same(node, count) &&
			    (definition != adapter->function || !is_same_place(node, count)))
				refuse_node(
					adapter->function, node,
					"Pass the count to what reads it, and change it in the caller",
					"may be the loop's count, which layoutlab sets");
}

/* The copy is given the value of @place once, where the original reads it again at each use. */
static void check_holds_still(struct unit *unit, const struct adapter *adapter, struct node *place)
{
	struct definitions reach = reach_of(unit, adapter->function);
	struct node *changer;

	if (!place || node_declaration(place).kind == CXCursor_ParmDecl ||
	    type_is_array(place->type) ||
	    type_is_const(clang.getCursorType(node_declaration(place))))
		return;
	if (type_is_volatile(place->type) || type_kind(place->type) == CXType_Atomic)
		refuse_node(adapter->function, place, PASS_VALUE, "may change during the loop");
	changer = reach_unseen_call(unit, reach) ?:
			  node_find_in(node, reach, flow_may_store(unit, node, place));
	if (changer)
		refuse_node(adapter->function, changer, PASS_VALUE,
			    phrase("may change %s during the loop", node_text(place)));
}

/* The alias's name comes to stand for its place, all through the function. */
static void check_alias(const struct adapter *adapter, const struct operand *operand)
{
	for_each_node(node, operand->alias ? adapter->function->body : NULL)
		if ((node->kind == CXCursor_VarDecl || node->kind == CXCursor_DeclRefExpr) &&
		    !strcmp(node_name(node), operand->name) &&
		    !clang.equalCursors(node_declaration(node), operand->alias->cursor))
			refuse(adapter->function, node, "Rename one of them",
			       "two variables are called %s", operand->name);
}

/* @name, lengthened until the function's text does not hold it. */
static const char *unused_name(const struct adapter *adapter, const char *name)
{
	const struct node *root = adapter->function->root;

	while (g_strstr_len(root->text + root->start, root->end - root->start, name))
		name = phrase("%s_", name);
	return name;
}

/* "world_count" for world->count. */
static const char *place_name(const struct adapter *adapter, struct node *place)
{
	if (place->kind == CXCursor_DeclRefExpr)
		return node_name(place);
	return unused_name(adapter, phrase("%s_%s", place_name(adapter, node_inner(place->first)),
					   node_name(place)));
}

static const char *operand_name(const struct adapter *adapter, const struct operand *operand)
{
	return operand->alias ? node_name(operand->alias) : place_name(adapter, operand->place);
}

/* Not a bit-field, nor a member of a union. */
static bool has_own_bytes(struct node *member)
{
	CXCursor field = node_declaration(member);
	CXType outer = clang.getCursorType(clang.getCursorSemanticParent(field));
	CXType holder = member->first->type;

	return clang.getFieldDeclBitWidth(field) < 0 && type_is_struct(outer) &&
	       type_is_same_record(outer, type_has_target(holder) ? type_target(holder) : holder);
}

/* A member of the holder is passed by itself. */
static const char *lift_member(struct unit *unit, struct adapter *adapter, struct node *member)
{
	const char *type = type_name(member->type);
	const char *name = place_name(adapter, member);
	bool changed = change_of(unit, adapter->function, member);
	const char *declaration = phrase(", %s %s%s ", type, changed ? "*" : "", name);

	if (strpbrk(type, "([") || (changed && !has_own_bytes(member)))
		refuse_node(adapter->function, member, "Use a file-scope variable in its place",
			    "cannot be made a parameter");
	if (!changed)
		check_holds_still(unit, adapter, member);
	if (!strstr(adapter->members->str, declaration)) {
		cursor_mark_line(adapter->members, member->cursor);
		g_string_append(adapter->members, declaration);
	}
	return phrase(changed ? "(*%s)" : "%s", name);
}

static bool is_holder(const struct adapter *adapter, struct node *node)
{
	return adapter->holder && node_refers_to(node, adapter->holder->cursor);
}

/* What stands for @node in the copy; NULL if it stays. */
static const char *replacement(struct unit *unit, struct adapter *adapter, struct node *node)
{
	const struct operand *table = &adapter->table, *count = &adapter->count;

	if (node->kind == CXCursor_DeclStmt && node->first &&
	    (node->first == table->alias || node->first == count->alias))
		return "";
	if (node_is_function_name(node))
		return phrase("\"%s\"", adapter->function->name);
	if (node == adapter->bound || is_same_place(node, count->place))
		return type_is_integer(node->type) ? count->name :
						     phrase("(%s + %s)", table->name, count->name);
	/* Where the holder is only tested, any pointer that is not null will do. */
	if (is_same_place(node, table->place) ||
	    (is_holder(adapter, node) && node_is_only_tested(node)))
		return table->name;
	if (node->kind == CXCursor_MemberRefExpr && node->first &&
	    is_holder(adapter, node_inner(node->first)))
		return lift_member(unit, adapter, node);
	if (is_holder(adapter, node))
		refuse_node(adapter->function, node_user(node), "Use its members one by one",
			    "uses the whole container");
	return NULL;
}

static const char *adapted_body(struct unit *unit, struct adapter *adapter)
{
	struct node *body = adapter->function->body;
	GString *out = g_string_new(NULL);
	u32 at = body->start;

	for_each_node(node, body) {
		const char *text = node->start < at ? NULL : replacement(unit, adapter, node);

		if (!text)
			continue;
		g_string_append(g_string_append_len(out, unit->text + at, node->start - at), text);
		at = node->end;
	}
	return phrase_take(
		g_string_free(g_string_append_len(out, unit->text + at, body->end - at), false));
}

static bool is_dropped(const struct adapter *adapter, const struct node *parameter)
{
	return parameter == adapter->holder ||
	       (adapter->table.place && node_refers_to(adapter->table.place, parameter->cursor)) ||
	       (adapter->count.place && node_refers_to(adapter->count.place, parameter->cursor));
}

/* Appends the original's own parameters: the pointers to records, or the others. */
static void append_parameters(GString *out, const struct program *program,
			      const struct adapter *adapter, bool records)
{
	for_each_child(child, adapter->function->root)
		if (child->kind == CXCursor_ParmDecl && !is_dropped(adapter, child) &&
		    record_is_pointer(program, child->type) == records)
			g_string_append_len(g_string_append(out, ", "),
					    program->unit.text + child->start,
					    child->end - child->start);
}

static void append_table(GString *out, const struct program *program, const struct adapter *adapter)
{
	const struct node *count = adapter->count.alias ?: adapter->count.place ?: adapter->counter;
	CXType table = adapter->table.place->type;

	g_string_append_printf(out, ", %s%s%s *%s, %s %s",
			       type_is_const(type_target(table)) ? "const " : "",
			       type_target_is_volatile(table) ? "volatile " : "",
			       program->record_spelling, adapter->table.name,
			       type_is_integer(count->type) ? type_name(count->type) :
							      "unsigned long",
			       adapter->count.name);
}

const char *adapt_text(struct program *program, struct definition *function)
{
	GString *out = g_string_new(NULL);
	g_autoptr(GString) members = g_string_new(NULL), parameters = g_string_new(NULL);
	const char *returns = type_name(clang.getResultType(function->root->type)), *body;
	struct adapter adapter = { function };

	plan(&adapter, program);
	adapter.members = members;
	if (adapter.table.place) {
		if (adapter.table.place->kind == CXCursor_MemberRefExpr)
			adapter.holder = declaration_of(function, place_root(adapter.table.place));
		adapter.table.name = operand_name(&adapter, &adapter.table);
		adapter.count.name = type_is_integer(adapter.bound->type) && adapter.count.place ?
					     operand_name(&adapter, &adapter.count) :
					     unused_name(&adapter, "nr_records");
		check_bound(program, &adapter);
		check_count_is_private(&program->unit, &adapter);
		check_holds_still(&program->unit, &adapter, adapter.count.place);
		check_holds_still(&program->unit, &adapter, adapter.table.place);
		check_alias(&adapter, &adapter.table);
		check_alias(&adapter, &adapter.count);
		append_table(parameters, program, &adapter);
	}
	body = adapted_body(&program->unit, &adapter);
	append_parameters(parameters, program, &adapter, true);
	append_parameters(parameters, program, &adapter, false);

	cursor_mark_line(out, function->root->cursor);
	g_string_append_printf(out, strchr(returns, '(') ? "__typeof__(%s)" : "%s", returns);
	g_string_append_printf(out, " " ADAPTER_PREFIX "%s(%s%s)", function->name,
			       parameters->str + strlen(", "), members->str);
	cursor_mark_line(out, function->body->cursor);
	g_string_append_printf(out, "%s\n", body);
	return phrase_take(g_string_free(out, is_refused(function)));
}
