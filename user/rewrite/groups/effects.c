// SPDX-License-Identifier: GPL-2.0
/*
 * C leaves it open which side of an assignment, or which argument, is evaluated first, and a program may
 * work only with its compiler's choice. So where a load or a store becomes a call, the operands must
 * not depend on each other. What they read and write is told apart by name and by type alone.
 */
#include "rewrite/groups/split.h"

/* Stands for the state of libc, and for that of a function called through a pointer. */
#define LIBRARY "libc"
#define PURE_FUNCTIONS                                                                         \
	"str(len|n?cmp|r?chr)|memcmp|l?l?abs|expect|(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|exp2?|" \
	"log(2|10)?|pow|fabs|floor|ceil|round|fmod|fmin|fmax|hypot)[fl]?"

struct effects {
	struct split *split;
	GHashTable *reads, *writes, *functions;
	bool unknown;
};

static void effects_init(struct effects *effects, struct split *split)
{
	*effects = (struct effects){ split, pool_table(&split->pool, NULL, NULL),
				     pool_table(&split->pool, NULL, NULL),
				     pool_table(&split->pool, NULL, NULL) };
}

static const char *through_pointer(CXType type)
{
	const char *name = type_name(clang.getCanonicalType(type));

	return intern(
		phrase("*%s", name + (g_str_has_prefix(name, "const ") ? strlen("const ") : 0)));
}

static bool has_address_taken(struct node *name)
{
	struct node *root = name;

	while (root->parent)
		root = root->parent;
	return node_find(node, root,
			 split_is_unary(node, "&") &&
				 node_names_same(node_inner(node->first), name));
}

static void add_members(GHashTable *set, CXType type)
{
	for_each(field, type_fields(type)) {
		CXType inner = type_element(clang.getCursorType(*field));

		g_hash_table_add(set, (void *)cursor_name(*field));
		if (type_kind(inner) == CXType_Record)
			add_members(set, inner);
	}
}

static bool is_in_local(struct node *node)
{
	while (node->kind == CXCursor_MemberRefExpr && node->first &&
	       type_kind(node->first->type) == CXType_Record)
		node = node_inner(node->first);
	return node->kind == CXCursor_DeclRefExpr && node_is_local(node);
}

static void add_object(struct effects *effects, struct node *node, bool inside)
{
	struct node *user = node_user(node);
	bool named = node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr;
	bool addressed = split_is_unary(user, "&");
	bool written = node_is_assignment(user) && node_within(node, user->first);
	GHashTable *set = written || (inside && addressed) ? effects->writes : effects->reads;

	if (type_is_array(node->type) || (inside && is_in_local(node)) ||
	    (node->kind == CXCursor_DeclRefExpr && node_is_local(node) && !has_address_taken(node)))
		return;
	if (type_kind(node->type) == CXType_Record) {
		/* The target of the assignment itself is written after all else. */
		if (user->kind != CXCursor_MemberRefExpr && !addressed && (inside || !written))
			add_members(set, node->type);
		return;
	}
	if (named)
		g_hash_table_add(set, (void *)node_name(node));
	if (!named || set == effects->reads)
		g_hash_table_add(set, (void *)through_pointer(node->type));
}

static void add_effects(struct effects *effects, struct facts_file *file, struct node *root,
			struct node *later, bool inside);

static void add_function(struct effects *effects, struct facts_file *file, struct node *name)
{
	struct definition *found = unit_referenced(&file->unit, name);

	for_each(other, effects->split->facts->files) {
		struct definition *candidate = found ? NULL :
						       unit_find(&other->unit, node_name(name));

		if (candidate && clang.getCursorLinkage(candidate->cursor) == CXLinkage_External) {
			found = candidate;
			file = other;
		}
	}
	if (found && found->body && !found->in_system_header) {
		if (g_hash_table_add(effects->functions, found->root))
			add_effects(effects, file, found->body, NULL, true);
	} else if (!node_is_named(name, PURE_FUNCTIONS)) {
		g_hash_table_add(effects->writes, (void *)intern(LIBRARY));
	}
}

static void add_effects(struct effects *effects, struct facts_file *file, struct node *root,
			struct node *later, bool inside)
{
	for_each_node(node, root) {
		if (later && (node == later || node_within(node, later->first)))
			continue;
		if (node->kind == CXCursor_CallExpr)
			effects->unknown |= !split_callee(node);
		else if (split_callee(node))
			add_function(effects, file, node);
		else if (node->kind == CXCursor_DeclRefExpr ||
			 node->kind == CXCursor_MemberRefExpr ||
			 node->kind == CXCursor_ArraySubscriptExpr || (split_is_unary(node, "*")))
			add_object(effects, node, inside);
	}
}

static bool disturbs(const struct effects *writer, const struct effects *other)
{
	GHashTableIter iterator;
	void *name;

	if (writer->unknown)
		return g_hash_table_size(other->reads) || g_hash_table_size(other->writes) ||
		       other->unknown;
	g_hash_table_iter_init(&iterator, writer->writes);
	while (g_hash_table_iter_next(&iterator, &name, NULL))
		if (g_hash_table_contains(other->reads, name) ||
		    g_hash_table_contains(other->writes, name))
			return true;
	return false;
}

bool split_order_matters(struct split *split, struct node *a, struct node *b, struct node *later)
{
	struct effects first, second;

	if (later && later->kind != CXCursor_CallExpr)
		later = NULL;
	/* Without a call, operands that depend on each other are undefined anyway. */
	if (!node_find(node, a, node->kind == CXCursor_CallExpr) &&
	    !node_find(node, b, node->kind == CXCursor_CallExpr && node != later))
		return false;
	effects_init(&first, split);
	effects_init(&second, split);
	add_effects(&first, split->file, a, NULL, false);
	add_effects(&second, split->file, b, later, false);
	return disturbs(&first, &second) || disturbs(&second, &first);
}

/* Whether @name is that of a function like a signal's handler, and is not being called. */
static bool may_be_handler(struct node *name)
{
	CXType type = clang.getCanonicalType(name->type);
	int nr = clang.getNumArgTypes(type);

	return name->kind == CXCursor_DeclRefExpr && split_callee(name) && !node_is_called(name) &&
	       (nr <= 0 || ((nr == 1 || nr == 3) && clang.getArgType(type, 0).kind == CXType_Int));
}

static bool installs_handler(struct node *root)
{
	return node_find(node, root,
			 node->kind == CXCursor_CallExpr && strstr(node_name(node), "sig") &&
				 node_is_named(node, ".*signal|sigaction|sigset"));
}

/* A handler may also be named in a table, or be passed to a function that installs it. */
static bool looks_like_handler(struct node *name)
{
	return may_be_handler(name) &&
	       clang.getNumArgTypes(clang.getCanonicalType(name->type)) > 0 &&
	       type_kind(clang.getResultType(clang.getCanonicalType(name->type))) == CXType_Void;
}

static GHashTable *find_in_handlers(struct split *split)
{
	struct effects effects;
	bool any = false;

	effects_init(&effects, split);
	for_each(file, split->facts->files)
		any |= !!list_find(root, split->roots[file->number], installs_handler(root));
	for_each(file, list_select(each, split->facts->files, any)) {
		for_each(root, split->roots[file->number]) {
			bool installs = installs_handler(root);

			for_each_node(node, root)
				if (node->kind == CXCursor_DeclRefExpr &&
				    (installs ? may_be_handler(node) : looks_like_handler(node)))
					add_function(&effects, file, node);
		}
	}
	return effects.functions;
}

bool split_runs_in_handler(struct split *split, const struct node *function)
{
	split->in_handlers = split->in_handlers ?: find_in_handlers(split);
	return g_hash_table_contains(split->in_handlers, function);
}
