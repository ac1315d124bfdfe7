// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Every expression that is a record, or an array of them, is carried into the groups or refused. */
#include "rewrite/groups/split.h"

/* The pointer or array in a[i], i[a] or *a; else NULL. */
static struct node *pointer_in(struct node *node)
{
	if (node->kind == CXCursor_ArraySubscriptExpr)
		return type_has_target(node->first->type) ? node->first : node->last;
	return split_is_unary(node, "*") ? node->first : NULL;
}

/* There a variable that moves is named by its old declaration, which has its size. */
static bool is_only_measured(struct node *node)
{
	struct node *up = node;

	while (up->parent && up->kind != CXCursor_UnaryExpr) {
		if (up->kind == CXCursor_MemberRefExpr || up->kind == CXCursor_CallExpr)
			return false;
		up = up->parent;
	}
	return up->kind == CXCursor_UnaryExpr;
}

/* libclang gives a parameter that is written as an array, and sums with it, the type of an array. */
static bool is_in_range(const struct split *split, struct node *node)
{
	node = node_inner(node);
	if (pointer_in(node))
		return !type_is_array(node_inner(pointer_in(node))->type) ||
		       is_in_range(split, pointer_in(node));
	switch (node->kind) {
	case CXCursor_DeclRefExpr:
		if (type_is_array(node->type) && node_declaration(node).kind == CXCursor_ParmDecl)
			return true;
		return split_moved(split, node) && !is_only_measured(node);
	case CXCursor_MemberRefExpr:
	case CXCursor_CompoundLiteralExpr:
		return false;
	default:
		return type_is_array(node->type);
	}
}

static void wrap(struct split *split, struct node *node, const char *name)
{
	split_edit(split, split_stretch(split, node), phrase("%s(@0)", name));
}

/* Whether the user wrote all of @stretch in one place, and not a part of it in a macro. */
static bool is_written(const struct split *split, struct stretch stretch)
{
	return split->edits && edits_can_replace(split->edits, &stretch, 1);
}

/* From the record in @access up to and with the dot. */
static struct stretch dot_of(const struct split *split, const struct node *access)
{
	return (struct stretch){ split->file, access->start,
				 split_skip_space(split, access->first->end) + 1 };
}

static void rewrite_access(struct split *split, struct node *access)
{
	struct node *base = node_inner(access->first), *pointer = access->first;
	const struct split_member *member = split_member_named(split, node_name(access));
	const char *group;

	if (split_is_record(split, access->first->type)) {
		if (!is_in_range(split, base))
			return;
		pointer = pointer_in(base);
	}
	if (!member) {
		split_refuse(split, access->start, "the member in %s is unknown",
			     node_text(access));
		return;
	}
	group = member->group ? member->group->name : NULL;
	if (!group)
		return;
	split_use_state(split);
	if (split_is_volatile(base->type) || type_target_is_volatile(base->type))
		split_refuse(split, access->start, "%s is volatile, and would not stay so",
			     node_text(access));
	if (!pointer && base == access->first && is_written(split, dot_of(split, access)))
		wrap(split, base, group);
	else if (!pointer)
		split_edit(split, split_stretch(split, base), phrase("%s(&@0)[0]", group));
	else if (split->keeps_null && member == split->members.at[0] &&
		 split_may_be_null(split, access))
		split_edit(split, split_stretch(split, pointer),
			   phrase("%s(@0, %s)", split_want(split, "address"), group));
	else
		wrap(split, pointer, group);
}

/* Whether @node has a comma that would part the arguments of a macro. */
static bool has_bare_comma(const struct node *node)
{
	int depth = 0;

	for (u32 at = node->start; at < node->end; at++) {
		depth += (node->text[at] == '(') - (node->text[at] == ')');
		if (node->text[at] == ',' && depth <= 0)
			return true;
	}
	return false;
}

static const char *as_argument(const struct node *node, int n)
{
	return phrase(has_bare_comma(node) ? "(@%d)" : "@%d", n);
}

/* The header's store() is a block, at the end of which such a literal would be gone. */
static bool has_lasting_literal(const struct split *split, struct node *assignment)
{
	return node_find(node, assignment,
			 node->kind == CXCursor_CompoundLiteralExpr &&
				 !split_is_record(split, node->type));
}

static void rewrite_store(struct split *split, struct node *assignment)
{
	struct node *target = assignment->first, *value = assignment->last;
	bool lasting = has_lasting_literal(split, assignment);

	/* gcc and clang both find the target before they make the call that gives the value. */
	if (split_order_matters(split, target, value, lasting ? NULL : node_inner(value)))
		split_refuse(split, assignment->start,
			     "it matters which side of this assignment is evaluated first");
	split_edit(split, split_stretch(split, assignment),
		   lasting ? phrase("%s(&@1, @2)", split_want(split, "scatter")) :
			     phrase("%s(%s, %s)", split_want(split, "store"),
				    as_argument(target, 1), as_argument(value, 2)),
		   split_stretch(split, target), split_stretch(split, value));
}

static void rewrite_load(struct split *split, struct node *record)
{
	struct node *user = node_user(record);

	for_each_argument(other, user)
		if (user->kind == CXCursor_CallExpr && !node_within(record, other) &&
		    split_order_matters(split, record, other, NULL))
			split_refuse(split, record->start,
				     "it matters which argument of this call is evaluated first");
	split_edit(split, split_stretch(split, record),
		   phrase("%s(%s)", split_want(split, "load"), as_argument(record, 0)));
}

static bool is_read(struct node *record)
{
	struct node *user = node_user(record);

	if (user->kind == CXCursor_GenericSelectionExpr)
		return false;
	return node_is_implicit_cast(node_wrapped(record)->parent) ||
	       user->kind == CXCursor_InitListExpr ||
	       (user->parent && user->parent->kind == CXCursor_InitListExpr &&
		user->kind == CXCursor_UnexposedExpr);
}

/* The operand of typeof in a declarator. */
static bool is_in_typeof(struct node *node)
{
	const struct node *outer = node_outer(node), *user = outer->parent;
	const char *before = phrase("%.*s", (int)MIN(outer->start, 16),
				    outer->text + outer->start - MIN(outer->start, 16));

	return split_is_declarator(user) &&
	       g_regex_match_simple("typeof(__|_unqual(__)?)?\\s*$", before, G_REGEX_RAW, 0);
}

static void rewrite_record(struct split *split, struct node *record)
{
	struct node *user = node_user(record);

	if (user->kind == CXCursor_MemberRefExpr || split_is_unary(user, "&"))
		return;
	if (split_is_volatile(record->type))
		split_refuse(split, record->start, "%s is volatile, and would not stay so",
			     node_text(record));
	else if (node_is_operator(user, "=") && node_within(record, user->first))
		rewrite_store(split, user);
	else if (is_read(record))
		rewrite_load(split, record);
	else if (!is_in_typeof(record))
		split_refuse(split, record->start, "the record %s is used in an unknown way",
			     node_text(record));
	else if (split_declares_value(split, user))
		wrap(split, record, split_want(split, "load"));
}

static void check_value(struct split *split, struct node *value)
{
	struct node *user = node_user(value);

	if (is_in_typeof(value) ? !split_declares_value(split, user) :
				  user->kind == CXCursor_GenericSelectionExpr)
		split_refuse(split, value->start, "the type of %s would change", node_text(value));
	else if (!node_in_sizeof(value) && !is_in_typeof(value) &&
		 split_is_addressed(split, value) &&
		 !(value->kind == CXCursor_CompoundLiteralExpr && split_move_literal(split, value)))
		split_refuse(split, value->start,
			     "the address of %s is used, and it is not a variable of its own",
			     node_text(value));
}

static void dereference(struct split *split, struct node *name)
{
	struct node *user = name->parent;

	if (user->kind == CXCursor_MemberRefExpr && is_written(split, dot_of(split, user)))
		split_edit(split, dot_of(split, user), "@1->", split_stretch(split, name));
	else if (split_is_unary(user, "&") && is_written(split, split_stretch(split, user)))
		split_edit(split, split_stretch(split, user), "@1", split_stretch(split, name));
	else
		split_edit(split, split_stretch(split, name),
			   user->kind == CXCursor_MemberRefExpr ? "(*@0)" : "*@0");
}

static void rewrite_variable(struct split *split, struct node *name,
			     const struct split_variable *variable)
{
	struct node *user = node_user(name);

	if (is_only_measured(name))
		split_edit(split, split_stretch(split, name), variable->initial);
	else if (!type_is_array(name->type))
		dereference(split, name);
	else if (split_is_unary(user, "&") &&
		 type_kind(type_target(node_outer(user)->type)) == CXType_Void)
		split_edit(split, split_stretch(split, user), "@1", split_stretch(split, name));
	else if (split_is_unary(user, "&") || is_in_typeof(name) ||
		 !node_is_implicit_cast(node_wrapped(name)->parent))
		split_refuse(split, name->start,
			     "%s is used as a whole array, and would be a pointer",
			     node_name(name));
}

/* Returns whether it replaced all of @size, a sizeof or _Alignof. */
static bool rewrite_size(struct split *split, struct node *size)
{
	struct node *operand = size->last ? node_inner(size->last) : NULL;
	bool aligns = !g_str_has_prefix(node_text(size), "sizeof");
	const char *value = phrase("struct %s", split->value_tag);

	if (!operand || !clang.isExpression(operand->kind) ||
	    !split_holds_records(split, operand->type) || !pointer_in(operand) ||
	    !is_in_range(split, operand))
		return false;
	if (size->last->end != size->end || !type_size(operand->type)) {
		split_refuse(split, size->start, "the value of %s would change", node_text(size));
		return true;
	}
	if (aligns || !type_is_array(operand->type))
		split_edit(split, split_stretch(split, size),
			   phrase("%s(%s)", aligns ? "__alignof__" : "sizeof", value));
	else
		split_edit(split, split_stretch(split, size),
			   phrase("(@0 / sizeof(%s) * sizeof(%s))", split->type, value));
	return true;
}

/* The size that bsearch() is given has its new text already. */
static bool is_replaced(const struct split *split, const struct node *node)
{
	return node->parent && node->parent->kind == CXCursor_CallExpr &&
	       node_argument_number(node) == 3 &&
	       list_find(site, split->uses->sites,
			 site->kind == SITE_SEARCH && site->node == node->parent);
}

/* Of two edits with the same stretch the first is the outer one, so this goes from the top down. */
static void rewrite_below(struct split *split, struct node *node)
{
	if (is_replaced(split, node) ||
	    (node->kind == CXCursor_UnaryExpr && rewrite_size(split, node)))
		return;
	if (node->kind == CXCursor_MemberRefExpr && node->first &&
	    (split_is_record(split, node->first->type) ||
	     split_is_record(split, type_target(node->first->type))))
		rewrite_access(split, node);
	if (clang.isExpression(node->kind) && node->kind != CXCursor_InitListExpr &&
	    node == node_inner(node) && split_holds_records(split, node->type)) {
		if (!is_in_range(split, node))
			check_value(split, node);
		else if (!type_is_array(node->type))
			rewrite_record(split, node);
		if (split_moved(split, node))
			rewrite_variable(split, node, split_moved(split, node));
	}
	for_each_child(child, node)
		rewrite_below(split, child);
}

void split_expressions(struct split *split)
{
	for_each(root, split->roots[split->file->number])
		rewrite_below(split, root);
}
