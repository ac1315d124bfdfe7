// SPDX-License-Identifier: GPL-2.0
/*
 * In add(&b->pos, &b->vel), or after `double *v = b->vel`, the accesses go through a pointer that no
 * longer names the record. They cannot be counted where they are, since the next call may be given
 * something else. But an access that runs once whenever the pointer is set can be counted where it is
 * set, so each becomes a site there. If the pointer has any other use, the field stays passed as well.
 */
#include "source/c/for.h"
#include "source/facts/sites.h"

#define MAX_DEPTH 3
/* Of a loop that is taken apart; and the sites that one address may become. */
#define MAX_ITERATIONS 16
#define MAX_SITES 64
/* A longer function is not searched, so that the time does not grow with its calls times its length. */
#define MAX_SCOPE_BYTES 4000

struct follower {
	const struct facts *facts;
	struct pool *pool;
	const struct site *origin;
	struct sites found;
	/* Some use of the pointer is not among them. */
	bool lost;
};

/* A parameter or a local that holds the address, and the block that may use it. */
struct holder {
	struct facts_file *file;
	struct node *variable, *scope;
};

static struct holder parameter_for(const struct facts *facts, struct facts_file *file,
				   struct node *argument)
{
	CXCursor declaration = node_declaration(argument->parent);
	struct definition *callee = unit_callee(&file->unit, argument->parent);
	int position = node_argument_number(argument);

	if (position < 0 || declaration.kind != CXCursor_FunctionDecl ||
	    cursor_in_system_header(declaration))
		return (struct holder){};
	for (size_t i = 0; !callee && i < facts->files.nr; i++) {
		file = facts->files.at[i];
		callee = unit_find(&file->unit, cursor_name(declaration));
		if (callee &&
		    (!callee->body || clang.getCursorLinkage(callee->cursor) == CXLinkage_Internal))
			callee = NULL;
	}
	if (!callee || callee->abandoned)
		return (struct holder){};
	return (struct holder){ file, node_parameter(callee->root, position), callee->body };
}

static struct holder holder_of(const struct facts *facts, struct facts_file *file,
			       struct node *pointer)
{
	struct node *user = node_user(pointer);

	if (user->kind == CXCursor_ConditionalOperator && node_outer(pointer) != user->first)
		return holder_of(facts, file, user);
	if (user->kind == CXCursor_CallExpr)
		return parameter_for(facts, file, node_outer(pointer));
	if (user->kind == CXCursor_VarDecl && node_is_local(user) &&
	    user->parent->parent->kind == CXCursor_CompoundStmt)
		return (struct holder){ file, user, user->parent->parent };
	return (struct holder){};
}

static bool names_variable(struct node *node, const struct node *variable)
{
	return node->kind == CXCursor_DeclRefExpr && node_refers_to(node, variable->cursor);
}

static bool is_jump(const struct node *node)
{
	return node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_GotoStmt ||
	       node->kind == CXCursor_IndirectGotoStmt || node->kind == CXCursor_BreakStmt ||
	       node->kind == CXCursor_ContinueStmt || node->kind == CXCursor_LabelStmt ||
	       node->kind == CXCursor_CaseStmt || node->kind == CXCursor_DefaultStmt;
}

/* 0 unless it is a constant. */
static u32 iterations_of(struct node *loop)
{
	struct for_header header;
	long long start, limit;

	if (!for_header_read(&header, loop) || !node_is_constant(header.start, &start) ||
	    !node_is_constant(header.limit, &limit) || start < 0 || limit <= start ||
	    limit - start > MAX_ITERATIONS)
		return 0;
	return node_find(node, loop->last,
			 is_jump(node) || (node->kind == CXCursor_DeclRefExpr &&
					   node_names_same(node, header.counter) &&
					   sites_is_changed(node))) ?
		       0 :
		       limit - start;
}

/* How often @use is sure to run, each time that the holder is set. */
static u32 sure_runs(struct follower *follower, const struct holder *holder, struct node *use)
{
	u32 runs = 1;

	for (struct node *node = use; node != holder->scope; node = node->parent) {
		struct node *parent = node->parent;

		if (parent->kind == CXCursor_ForStmt && node == parent->last)
			runs = MIN(runs * iterations_of(parent), MAX_SITES + 1);
		else if (!sites_is_loop(parent))
			runs *= node == parent->first || !sites_is_choice(parent);
		else if (parent->kind != CXCursor_ForStmt && node == parent->first)
			follower->lost = true;
		else
			runs = 0;
	}
	if (node_find(node, holder->scope,
		      is_jump(node) && node->start >= holder->variable->end &&
			      node->start < use->start &&
			      !(node->kind == CXCursor_ReturnStmt && node_within(use, node))))
		return 0;
	return runs;
}

static bool is_evaluated_in(const struct node *node, const struct node *scope)
{
	while (node != scope && sites_is_evaluated(node))
		node = node->parent;
	return node == scope;
}

/* Whether a subscript of the pointer @name surely stays in the member, on the same bytes each time. */
static bool has_known_index(const struct follower *follower, struct node *name, u32 runs)
{
	struct node *user = node_user(name);
	long long index;

	if (user->kind != CXCursor_ArraySubscriptExpr)
		return true;
	if (!type_is_array(follower->origin->node->type))
		return node_is_constant_of(user->last, 0);
	return runs > 1 || node_is_constant(user->last, &index);
}

static bool follow_pointer(struct follower *follower, struct facts_file *file, struct site site,
			   struct node *pointer, u32 runs, u32 depth);

static void follow_use(struct follower *follower, const struct holder *holder, struct site site,
		       struct node *name, u32 runs, u32 depth)
{
	runs *= sure_runs(follower, holder, name);
	if (!runs || follower->found.nr + runs > MAX_SITES ||
	    !has_known_index(follower, name, runs)) {
		follower->lost = true;
		return;
	}
	sites_continue(follower->facts, holder->file, &site, name);
	if (site.how == SITE_PASSED &&
	    follow_pointer(follower, holder->file, site, site.value, runs, depth + 1))
		return;
	follower->lost |= !(site.how & (LL_READ | LL_WRITE)) || site.overrun || site.bytes;
	while (site.how & (LL_READ | LL_WRITE) && runs--) {
		struct site *found = list_add(follower->pool, follower->found,
					      pool_copy(follower->pool, *follower->origin));

		found->path = intern(site.path);
		found->how = site.how;
		found->atomic = site.atomic;
		found->overrun = OVERRUN_NONE;
	}
}

/* Returns whether @pointer goes into a variable that can be followed. */
static bool follow_pointer(struct follower *follower, struct facts_file *file, struct site site,
			   struct node *pointer, u32 runs, u32 depth)
{
	struct holder holder = holder_of(follower->facts, file, pointer);

	if (!holder.variable || depth == MAX_DEPTH ||
	    holder.scope->end - holder.scope->start > MAX_SCOPE_BYTES ||
	    pointer->kind == CXCursor_CStyleCastExpr || !type_has_target(holder.variable->type) ||
	    type_kind(type_target(holder.variable->type)) == CXType_Void ||
	    node_find(node, holder.scope,
		      names_variable(node, holder.variable) && sites_is_changed(node)))
		return false;
	for_each_node(node, holder.scope)
		if (names_variable(node, holder.variable) && is_evaluated_in(node, holder.scope))
			follow_use(follower, &holder, site, node, runs, depth);
	return true;
}

struct sites sites_followed(const struct facts *facts, struct facts_file *file, struct site *site)
{
	struct follower follower = { facts, &file->pool, site };

	if (site->how != SITE_PASSED ||
	    !follow_pointer(&follower, file, *site, site->value, 1, 0) || follower.lost ||
	    !follower.found.nr)
		list_add(&file->pool, follower.found, site);
	return follower.found;
}
