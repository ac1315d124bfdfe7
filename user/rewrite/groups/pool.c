// SPDX-License-Identifier: GPL-2.0
/*
 * A pool takes over the allocations of single records that it can, and leaves the others alone. Its
 * free() tests the address, so it may stand wherever a record of the pool might arrive.
 */
#include "rewrite/groups/split.h"

#define MAX_WRAPPER_DEPTH 8
#define BUILTIN "__builtin_"

struct pooling {
	struct split *split;
	/* The first edit. The header lies beside the file that it is in. */
	struct stretch first;
	const char *folder;
};

static const char *path_at(const struct split *split, u32 offset)
{
	return facts_place(split->facts, split->file, offset).path;
}

/* The way from the file at @path to the header. */
static const char *way_to_header(const struct pooling *pooling, const char *path)
{
	const char *folder = pooling->folder, *way = "";
	size_t common = 0;

	for (size_t i = 0; path[i] && path[i] == folder[i]; i++)
		if (path[i] == '/')
			common = i + 1;
	for (path += common; *path; path++)
		if (*path == '/')
			way = phrase("%s../", way);
	return phrase("%s%s%s.h", way, folder + common, pooling->split->prefix);
}

static void include_header(struct pooling *pooling, const struct node *node)
{
	struct split *split = pooling->split;
	const char *path = path_at(split, node->start), *slash = strrchr(path, '/');
	struct node *top = list_find(root, split->roots[split->file->number],
				     path_at(split, root->start) == path);

	if (!pooling->folder) {
		pooling->first = split_stretch(split, node);
		pooling->folder = phrase("%.*s", slash ? (int)(slash + 1 - path) : 0, path);
	}
	if (split->edits)
		edits_add_before(split->edits, split_stretch(split, top ?: node),
				 phrase("#include \"%s\"\n", way_to_header(pooling, path)));
}

static bool has_side_effects(struct node *call)
{
	return node_find(node, call,
			 node != call && !node_in_sizeof(node) &&
				 (node->kind == CXCursor_CallExpr || node_is_assignment(node)));
}

/* Why an allocation stays as it is; or NULL. */
static const char *why_not_pooled(const struct split *split, const struct record_site *site)
{
	const struct allocator *allocator = site->allocator;
	struct facts_place place = facts_place(split->facts, site->file, site->node->start);

	if (!site->single || !site->unit || allocator->block >= 0)
		return "this does not allocate just one record";
	if (allocator->alignment >= 0 || allocator->result >= 0 ||
	    !names_have(names_of("malloc", "calloc", "realloc", "reallocarray"), allocator->base))
		return "this allocation asks for an alignment";
	if (allocator->definition && !allocator->plain)
		return phrase("%s() does more than allocate", allocator->name);
	if (has_side_effects(site->node))
		return "the arguments of this allocation have side effects";
	if (place.outside || project_generates(split->facts->project, place.path))
		return "this allocation is in a file that cannot be patched";
	return NULL;
}

/* With the casts around it, which a macro such as NEW(type) has too. */
static struct node *whole_allocation(struct node *call)
{
	for (struct node *up = call->parent;
	     node_is_wrapper(up) || node_is_implicit_cast(up) ||
	     (up->kind == CXCursor_CStyleCastExpr && type_kind(up->type) == CXType_Pointer);
	     up = up->parent)
		call = up;
	return call;
}

static bool take_allocations(struct pooling *pooling)
{
	struct split *split = pooling->split;
	struct record_sites sites = uses_sites(split->uses, SITE_ALLOCATION);

	for_each(site, list_select(each, sites, !why_not_pooled(split, each))) {
		split->file = site->file;
		split->has_singles = true;
		include_header(pooling, site->node);
		split_edit(split, split_stretch(split, whole_allocation(site->node)),
			   phrase("%s(@0)",
				  split_want(split, site->allocator->zeroes ? "zeroed_or" : "or")));
	}
	if (split->has_singles)
		return true;
	for_each(site, sites) {
		split->file = site->file;
		split_refuse(split, site->node->start, "%s", why_not_pooled(split, site));
	}
	if (!sites.nr)
		split_refuse_record(split, "the program never allocates one by itself");
	return false;
}

static struct definition *find_function(struct split *split, struct node *name)
{
	struct definition *found = unit_referenced(&split->file->unit, name);

	if (found)
		return found->in_system_header ? NULL : found;
	for_each(file, split->facts->files) {
		found = unit_find(&file->unit, node_name(name));
		if (found && found->body && !found->in_system_header &&
		    clang.getCursorLinkage(found->cursor) == CXLinkage_External) {
			split->file = file;
			return found;
		}
	}
	return NULL;
}

static void pass_others(struct pooling *pooling, struct node *argument)
{
	struct split *split = pooling->split;

	include_header(pooling, argument);
	split_edit(split, split_stretch(split, argument),
		   phrase("%s(@0)", split_want(split, "other")));
}

static bool takes_block(struct node *call)
{
	return call->kind == CXCursor_CallExpr && split_callee(call) &&
	       node_find_child(argument, call,
			       argument != call->first &&
				       type_kind(argument->type) == CXType_Pointer &&
				       type_kind(type_target(argument->type)) == CXType_Void);
}

/*
 * Makes the function that @name names, or those that it calls, able to take a record of the pool. A
 * call of free() that is @shared stays, since another record's edit may need it.
 */
static bool redirect(struct pooling *pooling, struct node *name, bool shared, u32 depth)
{
	struct split *split = pooling->split;
	struct facts_file *caller = split->file;
	struct definition *wrapper;
	bool done = false;

	if (shared && node_is_named(name, "free") && node_is_called(name)) {
		pass_others(pooling, split_argument(node_user(name), 0));
		return true;
	}
	if (node_is_named(name, "free|realloc|reallocarray")) {
		const char *part = node_name(name);

		part += g_str_has_prefix(part, BUILTIN) ? strlen(BUILTIN) : 0;
		include_header(pooling, name);
		split_edit(split, split_stretch(split, name), split_want(split, part));
		return true;
	}
	wrapper = depth < MAX_WRAPPER_DEPTH ? find_function(split, name) : NULL;
	for_each_node(node, wrapper ? wrapper->body : NULL)
		if (takes_block(node) ||
		    (node->kind == CXCursor_CallExpr && node_is_named(node, "free|realloc")))
			done |= redirect(pooling, split_callee(node), true, depth + 1);
	split->file = caller;
	return done;
}

static void take_release(struct pooling *pooling, const struct record_site *site)
{
	struct split *split = pooling->split;
	struct node *call = site->node, *name = split_callee(call);

	split->file = site->file;
	if (name && redirect(pooling, name, site->shared, 0))
		return;
	if (site->kind == SITE_FREE && call->kind == CXCursor_CallExpr && site->pointer &&
	    !site->allocator->definition)
		pass_others(pooling, site->pointer);
	else
		split_refuse(split, call->start, "%s() cannot be given a record of the pool",
			     site->allocator->name);
}

void split_pool(struct split *split)
{
	struct pooling pooling = { split };

	split_name_header(split, "pool");
	split_refuse_blocking(split,
			      uses_blocking(split->uses, &(struct layout_change){ CHANGE_POOL }));
	if (!take_allocations(&pooling))
		return;
	for_each(site, split->uses->sites)
		if (site->kind == SITE_FREE ||
		    (site->kind == SITE_ALLOCATION && site->allocator->block >= 0))
			take_release(&pooling, site);
	if (split->edits && !split->refused)
		split_add_header(split, pooling.first, (struct names){});
}
