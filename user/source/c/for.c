// SPDX-License-Identifier: GPL-2.0
#include "source/c/for.h"

struct node *for_address_parts(struct node *address, struct node **offset)
{
	struct node *sum = node_is_operator(address, "&") ? node_inner(address->first) : address;

	if (sum == address ? !node_is_operator(sum, "+") : sum->kind != CXCursor_ArraySubscriptExpr)
		return NULL;
	*offset = node_inner(sum->last);
	return node_inner(sum->first);
}

static bool is_counter(const struct for_header *header, struct node *node)
{
	return node_refers_to(node_inner(node), node_declaration(header->counter));
}

static bool read_start(struct for_header *header, struct node *start)
{
	if (start->kind == CXCursor_DeclStmt && start->first) {
		header->counter = start->first;
		header->start = node_initialiser(header->counter);
	} else if (node_is_operator(start, "=")) {
		header->counter = node_inner(start->first);
		header->start = node_inner(start->last);
	}
	return header->start && cursor_is_local(node_declaration(header->counter));
}

static bool read_test(struct for_header *header, struct node *test)
{
	bool unequal = node_is_operator(test, "!=");
	struct node *limit;

	if ((unequal || node_is_operator(test, "<")) && is_counter(header, test->first))
		limit = node_inner(test->last);
	else if ((unequal || node_is_operator(test, ">")) && is_counter(header, test->last))
		limit = node_inner(test->first);
	else
		return false;
	/* A narrower cast would change the count. */
	if (limit->kind == CXCursor_CStyleCastExpr && type_is_integer(limit->type) &&
	    type_size(limit->type) >= sizeof(int))
		limit = node_inner(limit->last);
	header->limit = limit;
	return true;
}

static bool steps_by_one(const struct for_header *header, struct node *step)
{
	struct node *sum;

	if (!node_is_assignment(step) || !is_counter(header, step->first))
		return false;
	if (!node_is_operator(step, "="))
		return node_is_operator(step, "++") ||
		       (node_is_operator(step, "+=") && node_is_constant_of(step->last, 1));
	sum = node_inner(step->last);
	return node_is_operator(sum, "+") && is_counter(header, sum->first) &&
	       node_is_constant_of(sum->last, 1);
}

static bool flawed(struct for_header *header, struct node *part, const char *flaw)
{
	header->flawed = part;
	header->flaw = flaw;
	return false;
}

bool for_header_read(struct for_header *header, struct node *statement)
{
	struct node *start = statement->first, *end;
	u32 nr_parts = 0;

	*header = (struct for_header){};
	/* libclang leaves out the parts that are empty. */
	for_each_child(part, statement)
		nr_parts++;
	if (statement->kind != CXCursor_ForStmt || nr_parts != 4)
		return flawed(header, statement, "lacks a start, a test or a step");
	if (!read_start(header, start))
		return flawed(header, start, "does not start just one local counter");
	if (!steps_by_one(header, node_inner(start->next->next)))
		return flawed(header, start->next->next,
			      "does not just step the counter up by one");
	if (!read_test(header, node_inner(start->next)))
		return flawed(header, start->next, "is another test than counter < count");
	end = start->kind == CXCursor_DeclStmt ? header->counter->next : NULL;
	if (!end)
		return true;
	if (end->next || !node_refers_to(header->limit, end->cursor) ||
	    node_mentions(statement->last, end->cursor) || !node_initialiser(end))
		return flawed(header, start, "declares more than the counter and its bound");
	header->limit = node_initialiser(end);
	return true;
}

bool for_is_start(const struct node *node)
{
	const struct node *statement = node->parent;

	return statement->kind == CXCursor_ForStmt && node == statement->first &&
	       !memchr(node->text + statement->start, ';', node->start - statement->start);
}
