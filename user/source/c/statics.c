// SPDX-License-Identifier: GPL-2.0
/*
 * A header holds copies of the user's functions, and the originals stay in the program beside them.
 * A copy of an object with static storage has another address, and a value of its own. So wherever
 * either matters, the header uses the original, and where it cannot, emit refuses the loop.
 */
#include "source/c/flow.h"
#include "source/c/reach.h"
#include "source/c/record.h"

static bool address_matters(struct unit *unit, struct node *mention)
{
	struct flow flow = flow_of(unit, mention);

	return flow.compared || flow.exposed || flow.escape;
}

static bool address_matters_in(struct unit *unit, const struct body *body,
			       const struct definition *variable)
{
	return node_find_in(node, body->reach,
			    unit_referenced(unit, node) == variable &&
				    (variable->body ? !node_is_called(node) :
						      address_matters(unit, node)));
}

/* Whether the file compares the address in a field or in a global with another string's. */
static bool compares_strings(struct program *program)
{
	for_each_node_of(node, program->unit.definitions) {
		bool field = node->kind == CXCursor_MemberRefExpr && node->first &&
			     record_is_involved(program, node->first->type);
		CXType target = clang.getCanonicalType(type_target(node->type));

		if ((field || unit_referenced(&program->unit, node)) &&
		    !type_is_array(node->type) &&
		    (type_is_integer(target) || target.kind == CXType_Void) &&
		    flow_from_value(&program->unit, node).compared)
			return true;
	}
	return false;
}

static bool is_own_object(struct program *program, struct node *function, struct node *node)
{
	struct unit *unit = &program->unit;

	if (node->kind == CXCursor_StringLiteral) {
		/* libclang puts __func__'s text below it. */
		node = node_is_function_name(node->parent) ? node->parent : node;
		return node_is_implicit_cast(node_wrapped(node)->parent) &&
		       (flow_of(unit, node).compared ||
			(address_matters(unit, node) && compares_strings(program)));
	}
	if (node->kind != CXCursor_VarDecl ||
	    clang.Cursor_getStorageClass(node->cursor) != CX_SC_Static)
		return false;
	return node_find(mention, function,
			 node_refers_to(mention, node->cursor) &&
				 (!type_is_const(node->type) || address_matters(unit, mention)));
}

/* The static variable or the string in @function that a copy of it must not have its own of. */
static struct node *own_object(struct program *program, const struct definition *function)
{
	return node_find(node, function->body, is_own_object(program, function->body, node));
}

static bool is_plain_table(struct definition *variable)
{
	for_each_node(node, variable->root)
		if (node->kind == CXCursor_DeclRefExpr &&
		    node_declaration(node).kind != CXCursor_EnumConstantDecl)
			return false;
	return type_is_const(variable->root->type) && clang.isCursorDefinition(variable->cursor) &&
	       type_is_number(type_element(variable->root->type)) &&
	       variable->root->last->end == variable->root->end;
}

bool statics_needs_copy(struct program *program, const struct body *body,
			struct definition *definition)
{
	if (definition->has_views || !definition->in_main_file)
		return definition->has_views;
	if (node_has_attribute(definition->root))
		return false;
	if (!definition->body)
		return definition->root->last && is_plain_table(definition) &&
		       !address_matters_in(&program->unit, body, definition);
	return !own_object(program, definition) && !reach_is_recursive(&program->unit, definition);
}

/* Each file that includes a static definition has its own, and the header may go in any of them. */
static struct node *object_of_each_file(struct program *program, const struct body *body,
					struct definition *definition)
{
	if (definition->in_main_file || !body->function->in_main_file ||
	    clang.getCursorLinkage(definition->cursor) == CXLinkage_External)
		return NULL;
	if (reach_variable(program, definition) ||
	    address_matters_in(&program->unit, body, definition))
		return definition->root;
	return definition->body ? own_object(program, definition) : NULL;
}

int c_check_statics(struct experiment *experiment, const struct loop *loop)
{
	struct program *program = experiment->priv;
	const struct body *body = loop->body;

	for_each(definition, body->reach) {
		struct node *own = definition->has_views ? own_object(program, definition) : NULL;
		struct node *object = own ?: object_of_each_file(program, body, definition);
		const char *why =
			"is static in an included file, so the header might use another than your function";
		const char *remedy = "Define it in one .c file, and declare it extern";
		bool string = object && object->kind == CXCursor_StringLiteral;

		if (own && string) {
			why = "may be compared by address, and the header's copy would have another";
			remedy = "Make it an array at file scope";
		} else if (own) {
			why = "is static in a function that the header copies, so there would be two";
			remedy = "Declare it at file scope";
		}
		if (object)
			return bad_input(experiment->diagnostics,
					 phrase("%s %s",
						string ? node_text(object) : node_name(object),
						why),
					 phrase("%s, or choose other loops than %s() with --loop.",
						remedy, body->function->name),
					 node_place(object));
	}
	return 0;
}
