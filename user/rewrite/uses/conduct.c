// SPDX-License-Identifier: GPL-2.0
/* What a wrapper does besides allocating, when memory runs out and when it does not. */
#include "rewrite/uses/wrapper.h"

static bool never_returns(struct examination *exam, struct node *node, u32 depth)
{
	struct examination inner = *exam;
	struct function *callee;

	while (node->kind == CXCursor_CompoundStmt && node->last) {
		if (node_find(each, node, each->kind == CXCursor_ReturnStmt))
			return node_find_child(each, node, never_returns(exam, each, depth)) &&
			       node_find(each, node, each->kind == CXCursor_ReturnStmt) ==
				       node->last;
		node = node->last;
	}
	if (node->kind != CXCursor_CallExpr)
		return false;
	if (node_is_named(node, "_?exit|_Exit|abort|errx?|_?(sig)?longjmp|trap") ||
	    strstr(type_name(node_inner(node->first)->type), "noreturn"))
		return true;
	callee = wrapper_callee(exam, node);
	inner.reader.file = callee ? callee->spot.file : NULL;
	return callee && depth && never_returns(&inner, callee->definition->body, depth - 1);
}

/* Whether @condition, when it is @truth, means that the block is NULL. */
static bool means_failure(struct examination *exam, struct node *condition, bool truth)
{
	struct node *node = reader_uncast(condition);

	if (node->kind == CXCursor_CallExpr && node_is_named(node, "expect"))
		return means_failure(exam, wrapper_argument(node, 0), truth);
	if (node_is_operator(node, "!"))
		return means_failure(exam, node->first, !truth);
	if (node_is_operator(node, truth ? "&&" : "||"))
		return means_failure(exam, node->first, truth) ||
		       means_failure(exam, node->last, truth);
	if (node_is_operator(node, "==", "!=") &&
	    (node_is_null(node->first) || node_is_null(node->last)))
		return means_failure(exam, node_is_null(node->first) ? node->last : node->first,
				     truth == node_is_operator(node, "!="));
	if (node_is_operator(node, "=") && wrapper_is_source(exam, reader_uncast(node->last)))
		node = reader_uncast(node->last);
	/* posix_memalign() returns an error's number. */
	return wrapper_is_block(exam, node) &&
	       truth == (node->kind == CXCursor_CallExpr && type_is_integer(node->type));
}

static bool tests_for_failure(struct reader *reader, struct node *choice)
{
	struct examination exam = { reader->graph, reader->function, *reader, .returned = -1 };
	struct node *branch = choice->first->next;

	for_each_node(node, choice->first)
		if (node->kind == CXCursor_CallExpr && node_is_named(node, "malloc|calloc"))
			list_add(pool_scratch(), exam.calls, node);
	return means_failure(&exam, choice->first, true) &&
	       !node_find(node, branch,
			  node->kind == CXCursor_LabelStmt || node->kind == CXCursor_CaseStmt ||
				  node->kind == CXCursor_DefaultStmt);
}

bool conduct_reports_failure(struct reader *reader, struct node *value)
{
	struct node *call = node_user(value);

	if (!call || call->kind != CXCursor_CallExpr || !node_is_named(call, "fprintf"))
		return false;
	for (struct node *up = call; up->parent; up = up->parent)
		if (up->parent->kind == CXCursor_IfStmt && up == up->parent->first->next &&
		    tests_for_failure(reader, up->parent))
			return true;
	return false;
}

/* As in n > SIZE_MAX / size. */
static bool means_overflow(struct node *condition)
{
	long long limit;

	return node_find(node, condition,
			 node_is_named(node, "\\w*mul\\w*_overflow") ||
				 (node_is_operator(node, "/") &&
				  node_is_constant(node->first, &limit) &&
				  (u64)limit >= LLONG_MAX));
}

/* Whether @condition, when it is @truth, means that a parameter is 0. A patch still makes such calls. */
static bool means_zero(struct examination *exam, struct node *condition, bool truth)
{
	struct node *node = reader_uncast(condition);

	if (node_is_operator(node, "!"))
		return means_zero(exam, node->first, !truth);
	if (node_is_operator(node, "==", "!=", ">") && node_is_null(node->last))
		return !(node_is_operator(node, ">") && type_is_signed(node->first->type)) &&
		       means_zero(exam, node->first, truth != node_is_operator(node, "=="));
	return !truth && type_is_integer(node->type) && wrapper_parameter(exam, node) >= 0;
}

static bool is_zero_or_one(struct node *node)
{
	return node_is_null(node) || node_is_constant_of(node, 1);
}

/* A size may change only from 0 to 1. */
static bool is_quiet_assignment(struct examination *exam, struct node *node)
{
	struct node *branch = node->parent->kind == CXCursor_CompoundStmt ? node->parent->parent :
									    node->parent;

	if (wrapper_holds_block(exam, node->first))
		return true;
	return wrapper_parameter(exam, node->first) >= 0 && node_is_operator(node, "=") &&
	       node_is_constant_of(node->last, 1) && branch->kind == CXCursor_IfStmt;
}

static void watch_failure(struct examination *exam, struct node *branch, struct conduct *conduct)
{
	if (never_returns(exam, branch, 3))
		conduct->exits = true;
	else if (node_find(node, branch,
			   node->kind == CXCursor_CallExpr || node_is_assignment(node)))
		conduct->reacts = true;
}

static void watch_name(struct examination *exam, struct node *node, struct conduct *conduct)
{
	int parameter = node->kind == CXCursor_DeclRefExpr ? wrapper_parameter(exam, node) : -1;

	if (parameter >= 0 && node_user(node)->kind != CXCursor_CallExpr &&
	    !(node_user(node)->kind == CXCursor_CStyleCastExpr &&
	      type_kind(node_user(node)->type) == CXType_Void))
		conduct->consulted |= 1ULL << MIN(parameter, 63);
	conduct->busy |= node->kind == CXCursor_DeclRefExpr &&
			 node_declaration(node).kind == CXCursor_VarDecl && !node_is_local(node);
}

/* Returns whether @branch, which is taken if the condition of @choice is @truth, gives no block. */
static bool watch_way_out(struct examination *exam, struct node *choice, bool truth,
			  struct node *branch, struct conduct *conduct)
{
	struct node *condition = choice->first;

	if (!branch || node_find(each, branch, wrapper_is_source(exam, each)))
		return false;
	if (means_failure(exam, condition, truth)) {
		conduct_watch(exam, condition, conduct);
		watch_failure(exam, branch, conduct);
	} else if ((truth && means_overflow(condition)) ||
		   (means_zero(exam, condition, truth) && never_returns(exam, branch, 3))) {
		for_each_node(node, condition)
			watch_name(exam, node, conduct);
	} else {
		return false;
	}
	for (struct node *other = condition->next; other; other = other->next)
		if (other != branch)
			conduct_watch(exam, other, conduct);
	return true;
}

void conduct_watch(struct examination *exam, struct node *node, struct conduct *conduct)
{
	bool allocates = exam->calls.nr || exam->returned >= 0;

	if ((node->kind == CXCursor_IfStmt || node->kind == CXCursor_ConditionalOperator) &&
	    allocates &&
	    (watch_way_out(exam, node, true, node->first->next, conduct) ||
	     watch_way_out(exam, node, false, node->first->next->next, conduct)))
		return;
	if (wrapper_is_clearing(exam, node)) {
		conduct->zeroes = true;
	} else if (node->kind == CXCursor_CallExpr) {
		const struct allocator *allocator = wrapper_allocator(exam, node);
		struct function *callee = wrapper_callee(exam, node);

		conduct->busy |= allocator ? !allocator->plain :
				 callee	   ? !callee->checks_plainly :
					     !node_is_named(node, "expect");
	} else if (node_is_assignment(node) && !is_quiet_assignment(exam, node)) {
		conduct->busy = true;
		conduct->alters |= wrapper_parameter(exam, node->first) >= 0;
	} else if (node_is_operator(node, "<", ">", "<=", ">=", "==", "!=")) {
		conduct->busy |= !is_zero_or_one(node->first) && !is_zero_or_one(node->last);
	}
	conduct->busy |= node->kind == CXCursor_GCCAsmStmt || node->kind == CXCursor_SwitchStmt ||
			 (node->kind == CXCursor_BinaryOperator &&
			  node_is_operator(node, "%", "/", "&", ">>", "-"));
	watch_name(exam, node, conduct);
	for_each_child(child, node) {
		conduct_watch(exam, child, conduct);
		/* if (p) return p; */
		if (child->kind != CXCursor_IfStmt || !allocates || !child->next ||
		    child->first->next->kind != CXCursor_ReturnStmt ||
		    !means_failure(exam, child->first, false))
			continue;
		while ((child = child->next))
			watch_failure(exam, child, conduct);
		return;
	}
}
