// SPDX-License-Identifier: GPL-2.0
/*
 * A site starts where an expression first names a record or a member of one. From there it climbs the
 * syntax tree for as long as the expression stays inside that record: through further members and
 * subscripts, and through an address that is at once followed again, as macros write it. What stands
 * above the top of that climb tells whether the bytes are read, written or handed on.
 */
#include "source/facts/sites.h"

struct finder {
	const struct facts *facts;
	struct facts_file *file;
	struct definition *function;
	/* The nodes that a climb has passed: those that are in a record, and pointers into one. */
	GHashTable *inside, *pointers;
};

static struct facts_record *record_of(const struct finder *finder, CXType type)
{
	return type_kind(type) == CXType_Record ?
		       facts_record_of(finder->facts, finder->file, type) :
		       NULL;
}

static void add(struct finder *finder, struct site *site)
{
	struct facts_file *file = finder->file;

	site->function = finder->function;
	site->loop = sites_loop_of(site->node);
	site->path = intern(site->path);
	list_add(&file->pool, file->sites, pool_copy(&file->pool, *site));
}

static enum site_base kind_of_object(struct node *object)
{
	object = node_inner(object);
	if (object->kind == CXCursor_MemberRefExpr && object->first)
		return type_has_target(object->first->type) ? BASE_OBJECT :
							      kind_of_object(object->first);
	if (object->kind == CXCursor_DeclRefExpr)
		return node_is_local(object) ? BASE_LOCAL : BASE_OBJECT;
	return object->kind == CXCursor_ArraySubscriptExpr || node_is_operator(object, "*") ?
		       BASE_OBJECT :
		       BASE_LOCAL;
}

/* Says what is done with site->node, which is not an array and whose address is not taken. */
static void classify_object(struct site *site)
{
	struct node *whole = node_wrapped(site->node), *user = whole->parent;

	site->how = LL_READ;
	if (node_is_assignment(user) && user->first == whole) {
		site->how = node_is_operator(user, "=") ? LL_WRITE : LL_READ | LL_WRITE;
		site->atomic = site->how != LL_WRITE &&
			       type_kind(site->node->type) == CXType_Atomic;
		site->value = user;
	} else if (user->kind == CXCursor_GCCAsmStmt) {
		site->how = LL_READ | LL_WRITE;
	} else if (node_is_implicit_cast(user) ||
		   (user->kind != CXCursor_GenericSelectionExpr &&
		    !g_str_has_prefix(user->text + user->start, "__builtin_va_") &&
		    user->kind != CXCursor_UnexposedExpr)) {
		site->value = site->node;
	}
}

static void classify_pointer(struct site *site, struct node *pointer)
{
	struct pointer_use use = sites_pointer_use(node_outer(pointer));

	site->how = use.how ?: SITE_PASSED;
	site->atomic = use.atomic;
	site->value = pointer;
	if (site->in_array || use.opaque)
		site->overrun = OVERRUN_NONE;
	else if (use.length)
		site->overrun = OVERRUN_ANY;
	else
		site->overrun = use.is_unknown && type_kind(site->node->type) != CXType_Record ?
					OVERRUN_ALIKE :
					OVERRUN_NONE;
	if (!use.length && !site->element && use.unit_bytes > type_size(site->node->type))
		site->bytes = MIN(use.unit_bytes, U32_MAX);
}

static bool is_pointer_cast(const struct node *node)
{
	return node->kind == CXCursor_CStyleCastExpr && type_has_target(node->type);
}

/* The expression that follows *@pointer back into @object, or NULL. *@pointer moves up to it. */
static struct node *follow(struct finder *finder, struct node *object, struct node **pointer)
{
	bool array = *pointer == object, cast = false;
	struct node *user;

	for (;; *pointer = user) {
		g_hash_table_add(finder->pointers, *pointer);
		user = node_user(*pointer);
		cast |= is_pointer_cast(user);
		if (!is_pointer_cast(user) &&
		    !(array && node_is_operator(user, "+", "-") && type_has_target(user->type)))
			break;
	}
	if (user->kind == CXCursor_MemberRefExpr)
		return cast ? NULL : user;
	if (!node_is_operator(user, "*") && !(array && user->kind == CXCursor_ArraySubscriptExpr))
		return NULL;
	if (cast && (type_kind(user->type) == CXType_Record ||
		     (!array && type_size(user->type) > type_size(object->type))))
		return NULL;
	return user;
}

/* A member of @whole, a part of a complex number or an element of a vector; or NULL. */
static struct node *part_above(struct node *whole)
{
	struct node *user = whole->parent;

	if (user->kind == CXCursor_MemberRefExpr ||
	    node_is_operator(user, "__real__", "__imag__") ||
	    (user->kind == CXCursor_ArraySubscriptExpr && user->first == whole &&
	     type_kind(whole->type) == CXType_Vector))
		return type_has_target(whole->type) ? NULL : user;
	return NULL;
}

static void climb(struct finder *finder, struct site *site)
{
	for (struct node *at = site->node, *whole, *pointer; at;) {
		const char *name = at->kind == CXCursor_MemberRefExpr ? node_name(at) : "";

		site->node = at;
		g_hash_table_add(finder->inside, at);
		if (*name && !site->in_array)
			site->path = *site->path ? phrase("%s.%s", site->path, name) : name;
		if (sites_is_table(at->type) && record_of(finder, type_element(at->type))) {
			site->how = SITE_EXPOSED;
			break;
		}
		whole = node_wrapped(at);
		pointer = node_is_operator(whole->parent, "&") &&
					  whole->parent->kind == CXCursor_UnaryOperator ?
				  whole->parent :
			  type_is_array(at->type) ? at :
						    NULL;
		if (!pointer) {
			at = part_above(whole);
			if (!at)
				classify_object(site);
			continue;
		}
		site->in_array |= pointer == at;
		at = follow(finder, at, &pointer);
		if (!at)
			classify_pointer(site, pointer);
		else if (at->kind == CXCursor_ArraySubscriptExpr && !site->element)
			site->element = at;
	}
}

void sites_continue(const struct facts *facts, struct facts_file *file, struct site *site,
		    struct node *pointer)
{
	g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL);
	struct finder finder = { facts, file, NULL, passed, passed };
	struct node *user = node_user(pointer);

	site->overrun = OVERRUN_NONE;
	if (user->kind != CXCursor_ArraySubscriptExpr)
		user = follow(&finder, site->node, &pointer);
	if (!user) {
		classify_pointer(site, pointer);
		return;
	}
	site->node = user;
	climb(&finder, site);
}

static void look_at_member(struct finder *finder, struct node *member)
{
	struct node *base = member->first;
	bool arrow = type_has_target(base->type);
	struct site site = { record_of(finder, arrow ? type_target(base->type) : base->type), "",
			     .node = member, .base = base };

	/* With a null pointer it is offsetof(). */
	if (!site.record || (arrow && node_is_null(base)))
		return;
	site.base_kind = arrow ? BASE_POINTER : kind_of_object(base);
	climb(finder, &site);
	add(finder, &site);
}

static void look_at_object(struct finder *finder, struct node *object)
{
	struct node *whole = node_wrapped(object), *user = whole->parent;
	struct site site = { .path = "", .node = object, .base = object };

	if (!node_is_implicit_cast(user) && !(node_is_assignment(user) && user->first == whole))
		return;
	site.record = record_of(finder, object->type);
	if (!site.record)
		return;
	site.base_kind = kind_of_object(object);
	classify_object(&site);
	add(finder, &site);
}

static bool is_own_allocator(struct node *call)
{
	return strcasestr(node_name(call), "alloc") || strcasestr(node_name(call), "free");
}

/* A library's function that takes any pointer, or the program's own that takes a length too. */
static bool may_see_bytes(struct node *call)
{
	return call->kind == CXCursor_CallExpr &&
	       (cursor_is_library(node_declaration(call)) ||
		(!is_own_allocator(call) &&
		 node_find_child(each, call,
				 type_is_integer(each->type) &&
					 type_size(each->type) == sizeof(size_t))));
}

static bool moves_bytes(struct node *call)
{
	if (!cursor_is_library(node_declaration(call)))
		return !is_own_allocator(call);
	return node_find_child(each, call,
			       each != call->first &&
				       type_kind(type_target(node_inner(each)->type)) !=
					       CXType_Record &&
				       sites_pointer_use(each).unit_bytes);
}

/* Such as vector_init(&v, sizeof(struct item)), which will copy records that it knows nothing of. */
static void look_at_call(struct finder *finder, struct node *call)
{
	for_each_argument(argument, call) {
		struct site site = { .path = "", .how = SITE_EXPOSED, .node = call, .base = call };

		if (type_is_integer(argument->type))
			site.record = sites_sized_record(finder->facts, finder->file, argument);
		if (site.record && moves_bytes(call))
			add(finder, &site);
	}
}

static void look_at_pointer(struct finder *finder, struct node *pointer)
{
	CXType target = type_element(type_target(pointer->type)), seen_as;
	struct site site = { .path = "", .node = pointer, .value = pointer, .base = pointer };
	struct node *top = node_outer(pointer);
	struct pointer_use use;

	if (type_kind(target) != CXType_Record)
		return;
	while (is_pointer_cast(top->parent))
		top = node_outer(top->parent);
	seen_as = type_element(type_target(top->type));
	if (type_is_same_record(target, seen_as) || seen_as.kind == CXType_Invalid)
		return;
	site.record = record_of(finder, target);
	use = sites_pointer_use(top);
	if (!site.record || use.opaque)
		return;
	site.how = use.unit_bytes || use.atomic ? use.how : 0;
	if (!site.how) {
		if (type_kind(seen_as) == CXType_Void && !may_see_bytes(top->parent))
			return;
		site.how = SITE_EXPOSED;
		site.bytes = type_is_struct(seen_as) ? type_size(seen_as) : 0;
	} else if (use.length || use.unit_bytes > type_size(target)) {
		site.length = use.length;
		site.unit_bytes = use.unit_bytes;
	} else {
		site.bytes = use.unit_bytes;
	}
	add(finder, &site);
}

static void look_at(struct finder *finder, struct node *node)
{
	for_each_child(child, node)
		if (sites_is_evaluated(child))
			look_at(finder, child);
	if (!clang.isExpression(node->kind) || node_is_wrapper(node) || node_is_implicit_cast(node))
		return;
	if (node->kind == CXCursor_MemberRefExpr && node->first &&
	    !g_hash_table_contains(finder->inside, node))
		look_at_member(finder, node);
	if (node->kind == CXCursor_CallExpr)
		look_at_call(finder, node);
	if (type_has_target(node->type)) {
		if (!g_hash_table_contains(finder->pointers, node))
			look_at_pointer(finder, node);
	} else if (!g_hash_table_contains(finder->inside, node) &&
		   (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr ||
		    node->kind == CXCursor_ArraySubscriptExpr || node_is_operator(node, "*"))) {
		look_at_object(finder, node);
	}
}

struct sites sites_of(const struct facts *facts, struct facts_file *file)
{
	g_autoptr(GHashTable) inside = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) pointers = g_hash_table_new(NULL, NULL);

	if (file->has_sites)
		return file->sites;
	file->has_sites = true;
	for_each(function, file->unit.definitions)
		if (function->body)
			look_at(&(struct finder){ facts, file, function, inside, pointers },
				function->body);
	return file->sites;
}

u32 site_fields(const struct site *site, const struct part *top, const struct ll_record *record,
		u32 *first)
{
	const struct part *part = top;
	u32 end;

	*first = 0;
	for_each(name, names_split(site->path, ".")) {
		const struct part *inner = part_find(part, name);

		/* A flexible array is no field. */
		if (!inner)
			return 0;
		part = inner;
	}
	end = part_fields(part, record, first);
	if (site->bytes)
		for (end = *first; end < record->nr_fields &&
				   record->fields[end].offset < part->bit / 8 + site->bytes;)
			end++;
	return end;
}
