// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the functions that allocate or free for their callers, so that each call of one counts on its
 * own. Otherwise all the pointers of a program would meet in xmalloc(). A wrapper returns only what an
 * allocator gave it, and does nothing with that block but test it and clear it.
 */
#include "rewrite/uses/wrapper.h"

bool wrapper_name_has(const char *name, const char *words)
{
	for (size_t len; *words; words += len + !!words[len]) {
		len = strcspn(words, " ");
		for (const char *at = name; *at; at++)
			if (!g_ascii_strncasecmp(at, words, len))
				return true;
	}
	return false;
}

static const char *callee_name(struct node *call)
{
	return cursor_name(node_inner(call->first)->cursor);
}

struct function *wrapper_callee(struct examination *exam, struct node *call)
{
	struct function *callee = NULL;

	if (node_declaration(node_inner(call->first)).kind == CXCursor_FunctionDecl)
		callee = call_definition(exam->graph, exam->reader.file, callee_name(call));
	if (callee)
		wrapper_examine(exam->graph, callee);
	return callee;
}

const struct allocator *wrapper_allocator(struct examination *exam, struct node *call)
{
	struct function *callee;

	if (call->kind != CXCursor_CallExpr ||
	    node_declaration(node_inner(call->first)).kind != CXCursor_FunctionDecl)
		return NULL;
	callee = wrapper_callee(exam, call);
	return callee ? callee->allocator : library_allocator(callee_name(call));
}

struct node *wrapper_argument(struct node *call, int n)
{
	return n < 0 ? NULL : node_find_child(child, call, child != call->first && !n--);
}

static struct variable *local_of(struct examination *exam, struct node *node)
{
	node = reader_uncast(node);
	if ((node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_VarDecl) ||
	    !node_is_local(node))
		return NULL;
	return reader_variable(&exam->reader, node_declaration(node));
}

int wrapper_parameter(struct examination *exam, struct node *node)
{
	struct variable *variable = node ? local_of(exam, node) : NULL;

	for (size_t i = 0; i < exam->function->parameters.nr; i++)
		if (exam->function->parameters.at[i] == variable)
			return (int)i;
	return -1;
}

bool wrapper_holds_block(struct examination *exam, struct node *node)
{
	struct variable *variable = local_of(exam, node);

	return list_find(holder, exam->holders, holder == variable);
}

static void add_source(struct examination *exam, struct node *node);

static void add_call(struct examination *exam, struct node *call)
{
	const struct allocator *allocator = wrapper_allocator(exam, call);
	struct function *callee = wrapper_callee(exam, call);

	if (allocator && allocator->size >= 0) {
		list_add(pool_scratch(), exam->calls, call);
	} else if (callee && wrapper_argument(call, callee->returned)) {
		exam->checked |= callee->checks;
		exam->busy |= !callee->checks_plainly;
		add_source(exam, wrapper_argument(call, callee->returned));
	} else if (node_is_named(call, "memset") && wrapper_argument(call, 0)) {
		add_source(exam, wrapper_argument(call, 0));
	} else if (callee ? callee->allocates :
			    wrapper_name_has(callee_name(call), ALLOCATING_WORDS)) {
		exam->own = true;
		exam->function->resizes |= callee ? callee->resizes :
						    wrapper_name_has(callee_name(call),
								     RESIZING_WORDS);
	} else {
		exam->other = true;
	}
}

static void add_holder(struct examination *exam, struct node *name)
{
	struct variable *variable = list_add(pool_scratch(), exam->holders, local_of(exam, name));

	for_each_node(node, exam->function->definition->body) {
		struct node *user;

		if ((node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_VarDecl) ||
		    local_of(exam, node) != variable)
			continue;
		user = node_user(node);
		if (node->kind == CXCursor_VarDecl && node_initialiser(node))
			add_source(exam, node->last);
		if (node->kind == CXCursor_VarDecl)
			continue;
		if (node_is_operator(user, "=") && node_within(node, user->first)) {
			add_source(exam, user->last);
		} else if (node_is_operator(user, "&")) {
			while (user->parent && user->kind != CXCursor_CallExpr)
				user = user->parent;
			if (wrapper_allocator(exam, user) &&
			    wrapper_allocator(exam, user)->result >= 0)
				add_call(exam, user);
			else
				exam->other = true;
		} else if (node_is_assignment(user) && node_within(node, user->first)) {
			exam->other = true;
		}
	}
}

/* The function may return @node. */
static void add_source(struct examination *exam, struct node *node)
{
	int parameter;

	node = reader_uncast(node);
	parameter = wrapper_parameter(exam, node);
	if (node_is_null(node) || wrapper_holds_block(exam, node))
		return;
	if (node->kind == CXCursor_ConditionalOperator) {
		add_source(exam, node->first->next);
		add_source(exam, node->last);
	} else if (node_is_operator(node, "=") && local_of(exam, node->first)) {
		add_source(exam, node->first);
	} else if (node->kind == CXCursor_CallExpr) {
		add_call(exam, node);
	} else if (local_of(exam, node) && local_of(exam, node)->shape->kind == SHAPE_POINTER) {
		exam->other |= parameter >= 0 && exam->returned >= 0;
		exam->returned = MAX(exam->returned, parameter);
		add_holder(exam, node);
	} else {
		exam->other = true;
	}
}

bool wrapper_is_source(struct examination *exam, struct node *node)
{
	return list_find(call, exam->calls, call == node);
}

bool wrapper_is_block(struct examination *exam, struct node *node)
{
	node = reader_uncast(node);
	return wrapper_holds_block(exam, node_is_operator(node, "=") ? node->first : node) ||
	       wrapper_is_source(exam, node);
}

bool wrapper_is_clearing(struct examination *exam, struct node *node)
{
	return node->kind == CXCursor_CallExpr && node_is_named(node, "memset") &&
	       wrapper_argument(node, 2) && wrapper_is_block(exam, wrapper_argument(node, 0)) &&
	       node_is_null(wrapper_argument(node, 1));
}

static bool is_harmless_use(struct examination *exam, struct node *node)
{
	const struct allocator *allocator;
	struct function *callee;
	struct node *user;

	for (node = node_outer(node); node->parent->kind == CXCursor_CStyleCastExpr;)
		node = node_outer(node->parent);
	user = node->parent;
	if (user->kind == CXCursor_ReturnStmt || node_is_only_tested(node) ||
	    node_is_operator(user, "&"))
		return true;
	if (user->kind == CXCursor_VarDecl)
		return wrapper_holds_block(exam, user);
	if (user->kind == CXCursor_ConditionalOperator)
		return is_harmless_use(exam, user);
	if (node_is_operator(user, "="))
		return wrapper_holds_block(exam, user->first) && is_harmless_use(exam, user);
	if (user->kind != CXCursor_CallExpr)
		return false;
	allocator = wrapper_allocator(exam, user);
	callee = wrapper_callee(exam, user);
	if (allocator)
		return allocator->block == node_argument_number(node);
	return wrapper_is_clearing(exam, user) ||
	       (callee && callee->checks_plainly && callee->returned == node_argument_number(node));
}

/* The parameter that @node is, also as n ? n : 1. */
static int size_parameter(struct examination *exam, struct node *node)
{
	node = node ? reader_uncast(node) : NULL;
	if (node && node->kind == CXCursor_ConditionalOperator &&
	    node_is_constant_of(node->last, 1))
		node = node->first->next;
	return wrapper_parameter(exam, node);
}

/* What @node was initialised with, if it is a local variable that never changes; else @node. */
static struct node *value_of(struct examination *exam, struct node *node)
{
	struct node *body = exam->function->definition->body, *declaration;
	struct variable *variable = local_of(exam, node);

	if (!variable || node_find(each, body,
				   (node_is_assignment(each) || node_is_operator(each, "&")) &&
					   local_of(exam, each->first) == variable))
		return node;
	declaration = node_find(each, body,
				each->kind == CXCursor_VarDecl && local_of(exam, each) == variable);
	return declaration && node_initialiser(declaration) ? declaration->last : node;
}

/* Says what @call allocates in terms of the parameters, if that can be said. */
static bool describe_call(struct examination *exam, struct node *call, struct allocator *wrapper)
{
	const struct allocator *inner = wrapper_allocator(exam, call);
	struct node *size = wrapper_argument(call, inner->size),
		    *count = wrapper_argument(call, inner->count);
	struct node *block = wrapper_argument(call, inner->block);

	if (!size)
		return false;
	if (count && node_is_constant_of(count, 1)) {
		count = NULL;
	} else if (count && node_is_constant_of(size, 1)) {
		size = count;
		count = NULL;
	}
	size = value_of(exam, size);
	if (!count && node_is_operator(reader_uncast(size), "*")) {
		count = reader_uncast(size)->first;
		size = reader_uncast(size)->last;
	}
	*wrapper = (struct allocator){ exam->function->name,
				       inner->base,
				       size_parameter(exam, size),
				       size_parameter(exam, count),
				       wrapper_parameter(exam,
							 wrapper_argument(call, inner->alignment)),
				       wrapper_parameter(exam, block),
				       -1,
				       inner->zeroes,
				       exam->reader.file,
				       exam->function->definition,
				       inner->never_fails,
				       inner->plain };
	/* A caller could not tell what alignment it relies on. */
	wrapper->plain &= inner->alignment < 0 || wrapper->alignment >= 0;
	return wrapper->size >= 0 && (!count || wrapper->count >= 0) &&
	       (!block || wrapper->block >= 0 || node_is_null(block));
}

static u64 bit_of(int parameter)
{
	return parameter < 0 || parameter >= 63 ? 0 : 1ULL << parameter;
}

static const struct allocator *describe(struct examination *exam, const struct conduct *conduct)
{
	struct allocator wrapper = {}, each;

	for_each(call, exam->calls) {
		if (!describe_call(exam, call, &each) ||
		    (wrapper.name && (each.size != wrapper.size || each.count != wrapper.count ||
				      each.zeroes != wrapper.zeroes)))
			return NULL;
		each.never_fails &= !wrapper.name || wrapper.never_fails;
		if (!wrapper.name || each.block >= 0)
			wrapper = each;
	}
	if (conduct->alters || (exam->returned >= 0 && exam->returned != wrapper.block))
		return NULL;
	wrapper.zeroes |= conduct->zeroes;
	wrapper.never_fails |= conduct->exits || exam->checked;
	/* Any other parameter may decide whether it allocates at all. */
	wrapper.plain &= !(conduct->consulted &
			   ~(bit_of(wrapper.size) | bit_of(wrapper.count) |
			     bit_of(wrapper.alignment) | bit_of(wrapper.block)));
	wrapper.plain &= !conduct->busy && !exam->busy &&
			 (wrapper.never_fails || !conduct->reacts) &&
			 !(conduct->zeroes && wrapper.block >= 0);
	return pool_copy(exam->graph->pool, wrapper);
}

static void find_uses(struct examination *exam)
{
	for_each_node(node, exam->function->definition->body)
		if ((node->kind == CXCursor_DeclRefExpr && wrapper_holds_block(exam, node)) ||
		    (wrapper_is_source(exam, node) && !type_is_integer(node->type)))
			exam->uses |= !is_harmless_use(exam, node);
}

static void examine_allocator(struct examination *exam)
{
	struct function *function = exam->function;
	struct conduct conduct = {};
	bool wraps;

	for_each_node(node, function->definition->body)
		if (node->kind == CXCursor_ReturnStmt && node->first)
			add_source(exam, node->first);
	wraps = exam->calls.nr || exam->own;
	if (!exam->other) {
		find_uses(exam);
		conduct_watch(exam, function->definition->body, &conduct);
	}
	if (!exam->other && !wraps && exam->returned >= 0) {
		function->returned = exam->returned;
		function->checks = conduct.exits || exam->checked;
		function->checks_plainly = !conduct.busy && !conduct.zeroes && !exam->busy &&
					   !(conduct.consulted & ~bit_of(exam->returned)) &&
					   !exam->uses && (function->checks || !conduct.reacts);
		return;
	}
	wraps &= !exam->other && !exam->uses;
	if (wraps && !exam->own)
		function->allocator = describe(exam, &conduct);
	function->allocates = wraps ||
			      wrapper_name_has(function->name, ALLOCATING_WORDS " " RESIZING_WORDS);
	function->resizes |=
		exam->returned >= 0 || wrapper_name_has(function->name, RESIZING_WORDS) ||
		list_find(call, exam->calls, wrapper_allocator(exam, call)->block >= 0);
}

/* Any other function that frees is followed like the rest. */
static void examine_free(struct examination *exam)
{
	struct function *function = exam->function;
	struct node *body = function->definition->body;
	struct node *call = node_find(node, body, node->kind == CXCursor_CallExpr);
	const struct allocator *inner = call ? wrapper_allocator(exam, call) : NULL;
	struct conduct conduct = {};
	int block;

	if (!inner || inner->size >= 0)
		return;
	block = wrapper_parameter(exam, wrapper_argument(call, inner->block));
	if (block < 0 || !shape_is_untyped(function->parameters.at[block]->shape))
		return;
	list_add(pool_scratch(), exam->holders, function->parameters.at[block]);
	find_uses(exam);
	conduct_watch(exam, body, &conduct);
	if (exam->uses || conduct.busy ||
	    node_find(node, body,
		      (node->kind == CXCursor_CallExpr && node != call) ||
			      (node->kind == CXCursor_DeclRefExpr &&
			       node != node_inner(call->first) &&
			       !wrapper_holds_block(exam, node))))
		return;
	function->allocator = pool_object(exam->graph->pool, struct allocator, function->name,
					  inner->base, -1, -1, -1, block, -1,
					  .file = exam->reader.file,
					  .definition = function->definition, .plain = true);
}

static bool only_frees(struct examination *exam, struct node *name)
{
	struct node *value = node_outer(name), *user = value->parent;
	const struct allocator *allocator = wrapper_allocator(exam, user);

	if (allocator)
		return allocator->size < 0 && allocator->block == node_argument_number(value);
	if (user->kind == CXCursor_ReturnStmt)
		return exam->function->returned == wrapper_parameter(exam, name);
	if (node_is_operator(user, "="))
		return value == user->first && node_is_null(user->last);
	return node_is_only_tested(name);
}

static void examine_parameter(struct examination *exam, struct variable *parameter)
{
	parameter->only_freed = !node_find(name, exam->function->definition->body,
					   name->kind == CXCursor_DeclRefExpr &&
						   local_of(exam, name) == parameter &&
						   !only_frees(exam, name));
}

void wrapper_examine(struct graph *graph, struct function *function)
{
	struct examination exam = {
		graph, function, { graph, function->spot.file }, .returned = -1
	};

	if (function->examined || function->definition->abandoned)
		return;
	function->examined = true;
	if (shape_is_untyped(function->result.shape))
		examine_allocator(&exam);
	else if (function->result.shape->kind == SHAPE_VOID &&
		 list_find(each, function->parameters, shape_is_untyped(each->shape)))
		examine_free(&exam);
	for_each(parameter, function->parameters)
		if (shape_points_to(parameter->shape, SHAPE_VOID))
			examine_parameter(&exam, parameter);
}
