// SPDX-License-Identifier: GPL-2.0
/* Reads statements and declarations. */
#include "rewrite/uses/reader.h"

static struct variable *new_variable(struct reader *reader, CXCursor cursor, struct shape *shape)
{
	struct graph *graph = reader->graph;

	return pool_object(graph->pool, struct variable, cursor_name(cursor), .shape = shape,
			   .cell = graph_cell(graph, !cursor_is_local(cursor)));
}

/* The programs of one build may each have their own variable of a name. */
static struct variable *external_variable(struct reader *reader, CXCursor cursor,
					  struct shape *shape)
{
	GHashTable *variables = reader->graph->variables;
	struct variable *first = g_hash_table_lookup(variables, cursor_name(cursor)), *variable;

	for (variable = first; variable; variable = variable->namesake)
		if (variable->shape->kind == shape->kind &&
		    shape_element(variable->shape) == shape_element(shape))
			return variable;
	variable = new_variable(reader, cursor, shape);
	variable->namesake = first;
	g_hash_table_insert(variables, (void *)variable->name, variable);
	return variable;
}

struct variable *reader_variable(struct reader *reader, CXCursor declaration)
{
	struct graph *graph = reader->graph;
	GHashTable *known = graph->files[reader->file->number].variables;
	void *key = (void *)clang.getCanonicalCursor(declaration).data[0];
	struct variable *variable = g_hash_table_lookup(known, key);
	struct shape *shape;

	if (variable)
		return variable;
	shape = shape_of(graph, reader->file, clang.getCursorType(declaration));
	if (declaration.kind == CXCursor_ParmDecl)
		shape = shape_decayed(graph, shape);
	if (clang.getCursorLinkage(declaration) == CXLinkage_External)
		variable = external_variable(reader, declaration, shape);
	else
		variable = new_variable(reader, declaration, shape);
	g_hash_table_insert(known, key, variable);
	return variable;
}

void reader_type(struct reader *reader, struct node *node, const struct node *except)
{
	bool unevaluated = reader->unevaluated;

	reader->unevaluated = true;
	for_each_child(child, node) {
		if (child == except)
			continue;
		if (clang.isExpression(child->kind))
			graph_observe(reader->graph, reader_spot(reader, node),
				      reader_value(reader, child));
		else
			reader_statement(reader, child);
	}
	reader->unevaluated = unevaluated;
}

static void add_label(struct reader *reader, struct node *node, struct shape *shape)
{
	struct label label = { cursor_name(node->cursor), node->kind == CXCursor_TypedefDecl };

	if (reader->function)
		label.scope = reader->function->spot;
	if (reader->function || node->kind != CXCursor_ParmDecl)
		graph_label(reader->graph, shape, label);
}

/* libclang does not tell which function __attribute__((cleanup)) names. */
static void read_cleanup(struct reader *reader, struct node *node, struct variable *variable)
{
	struct graph *graph = reader->graph;

	for_each_child(child, node) {
		const char *name = child->text + child->start;
		struct call *call;

		if (!clang.isAttribute(child->kind) ||
		    !g_str_has_prefix(name + strspn(name, "_"), "cleanup"))
			continue;
		name += strcspn(name, "(");
		name += strspn(name, "( \t\n");
		call = call_new(graph, reader_spot(reader, node),
				intern_take(g_strndup(name, strcspn(name, ") \t\n"))), 1,
				graph->nothing);
		call->arguments[0] = (struct value){ reader_variable_address(reader, variable),
						     shape_pointer(graph, variable->shape) };
		call->indirect = true;
		graph_site(graph, shape_element(variable->shape), SITE_ADDRESS, call->spot);
		call_by_name(graph, call, false);
	}
}

static void read_variable(struct reader *reader, struct node *node)
{
	struct variable *variable = reader_variable(reader, node->cursor);
	struct node *value = node_initialiser(node) ? node->last : NULL;
	struct shape *element;

	/* libclang gives typeof(parameter) as the array that the parameter was declared as. */
	if (value && variable->shape->kind == SHAPE_ARRAY &&
	    node_inner(value)->kind != CXCursor_InitListExpr &&
	    reader_shape(reader, node_inner(value))->kind == SHAPE_POINTER)
		variable->shape = shape_decayed(reader->graph, variable->shape);
	element = shape_element(variable->shape);
	element->instantiated = true;
	element->in_arrays |= element != variable->shape;
	if (!variable->defined)
		variable->spot = reader_spot(reader, node);
	variable->defined |= value || clang.Cursor_getStorageClass(node->cursor) != CX_SC_Extern;
	graph_site(reader->graph, element, SITE_VARIABLE, reader_spot(reader, node));
	add_label(reader, node, variable->shape);
	reader_type(reader, node, value);
	read_cleanup(reader, node, variable);
	if (!value)
		return;
	variable->filled |= value->kind != CXCursor_InitListExpr ||
			    node_find_child(child, value, !node_is_null(child));
	reader_initialise(reader, value, variable->shape,
			  (struct value){ variable->cell, element });
}

static void read_assembly(struct reader *reader, struct node *node)
{
	struct operation use = { OPERATION_UNKNOWN, reader_spot(reader, node), "inline assembly",
				 .bytes = UNKNOWN_BYTES };

	for_each_child(operand, node)
		if (clang.isExpression(operand->kind))
			unknown_take(reader->graph, use, reader_value(reader, operand));
}

static void read_return(struct reader *reader, struct node *node)
{
	struct spot spot = reader_spot(reader, node);
	struct value value;

	if (!node->first || !reader->function)
		return;
	value = reader_value(reader, node->first);
	graph_assign(reader->graph, spot, reader->function->result, value);
}

static void read_child(struct reader *reader, struct node *parent, struct node *child)
{
	if (!clang.isExpression(child->kind)) {
		reader_statement(reader, child);
		return;
	}
	switch (parent->kind) {
	case CXCursor_IfStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
	case CXCursor_ForStmt:
		reader_test(reader, child);
		return;
	case CXCursor_SwitchStmt:
	case CXCursor_CaseStmt:
		if (child != parent->last) {
			graph_observe(reader->graph, reader_spot(reader, child),
				      reader_value(reader, child));
			return;
		}
		break;
	default:
		break;
	}
	reader_value(reader, child);
}

void reader_statement(struct reader *reader, struct node *node)
{
	switch (node->kind) {
	case CXCursor_VarDecl:
	case CXCursor_ParmDecl:
		read_variable(reader, node);
		break;
	case CXCursor_TypedefDecl:
		add_label(reader, node, shape_of(reader->graph, reader->file, node->type));
		reader_type(reader, node, NULL);
		break;
	case CXCursor_StructDecl:
	case CXCursor_UnionDecl:
		/* A struct that nothing uses still embeds others. */
		shape_of(reader->graph, reader->file, node->type);
		reader_type(reader, node, NULL);
		break;
	case CXCursor_FunctionDecl:
	case CXCursor_FieldDecl:
	case CXCursor_EnumConstantDecl:
	case CXCursor_StaticAssert:
		reader_type(reader, node, NULL);
		break;
	case CXCursor_GCCAsmStmt:
		read_assembly(reader, node);
		break;
	case CXCursor_ReturnStmt:
		read_return(reader, node);
		break;
	default:
		for_each_child(child, node)
			read_child(reader, node, child);
	}
}
