// SPDX-License-Identifier: GPL-2.0
#include "profile/regions.h"
#include "source/facts/sites.h"

/* An accessor that is further down than this is taken to be a function in its own right. */
#define MAX_ACCESSOR_DEPTH 8

/* Static functions of one name may be in several files, and a header's function in many. */
struct named_function {
	struct facts_file *file;
	struct definition *definition;
	struct named_function *next;
	struct function_regions read;
	bool has_touches;
};

struct regions {
	struct pool *pool;
	struct facts *facts;
	GHashTable *by_name;
	/* Those with OpenMP constructs. */
	LIST_OF(struct named_function) parallel;
};

struct region_reader {
	struct regions *regions;
	struct named_function *function;
	/* How many calls away from a sampled function it is. */
	u32 depth;
};

static void add_function(struct regions *regions, struct facts_file *file,
			 struct definition *definition)
{
	const struct node *body = definition->body;
	struct named_function *function =
		pool_object(regions->pool, struct named_function, file, definition,
			    g_hash_table_lookup(regions->by_name, definition->name));

	g_hash_table_insert(regions->by_name, (void *)definition->name, function);
	if (g_strstr_len(body->text + body->start, body->end - body->start, "#pragma omp"))
		list_add(regions->pool, regions->parallel, function);
}

struct regions *regions_new(struct pool *pool, struct facts *facts)
{
	struct regions *regions = pool_object(pool, struct regions, pool, facts,
					      pool_table(pool, g_str_hash, g_str_equal));

	for_each(file, facts->files)
		for_each(definition, file->unit.definitions)
			if (definition->body)
				add_function(regions, file, definition);
	return regions;
}

static struct facts_place place_of(const struct region_reader *reader, u32 offset)
{
	return facts_place(reader->regions->facts, reader->function->file, offset);
}

static void add_region(const struct region_reader *reader, const struct node *node, bool repeats)
{
	struct facts_place start = place_of(reader, node->start);

	list_add_new(reader->regions->pool, reader->function->read.regions, start.path, start.line,
		     place_of(reader, node->end).line, repeats, node);
}

static void add_touch(const struct region_reader *reader, const struct facts_record *record,
		      enum touch_kind kind, const struct node *node)
{
	struct function_regions *read = &reader->function->read;
	const struct region *region;
	const struct node *loop;
	struct facts_place start;

	if (!record)
		return;
	loop = sites_loop_of(node);
	region = list_find(each, read->regions, each->node == loop) ?: read->regions.at[0];
	start = place_of(reader, node->start);
	list_add_new(reader->regions->pool, read->touches, record, kind, region, start.path,
		     start.line, place_of(reader, node->end).line);
}

static bool is_conversion(const struct node *node)
{
	return node->kind == CXCursor_CStyleCastExpr || node_is_implicit_cast(node) ||
	       node_is_wrapper(node);
}

/* What takes the pointer @node, after any conversions and arithmetic. */
static struct node *receiver_of(struct node *node)
{
	while (is_conversion(node->parent) || node_is_operator(node->parent, "+", "-"))
		node = node->parent;
	return node->parent;
}

static void add_pointer_use(const struct region_reader *reader, const struct facts_record *record,
			    struct node *node)
{
	struct node *receiver = receiver_of(node);

	add_touch(reader, record, TOUCH_POINTER, node);
	if (receiver->kind == CXCursor_CallExpr)
		add_touch(reader, record, TOUCH_LENT_MEMBER, receiver);
}

/* The address of a member is followed into one variable, as in "double *p = body->position". */
static void add_member_address(const struct region_reader *reader, const struct site *site)
{
	struct node *address = site->value ?: site->node, *receiver = receiver_of(address);
	struct node *variable = node_is_operator(receiver, "=") ? node_inner(receiver->first) :
								  receiver;
	CXCursor declaration;

	if (receiver->kind == CXCursor_CallExpr)
		add_touch(reader, site->record, TOUCH_LENT_MEMBER, receiver);
	if (variable->kind != CXCursor_VarDecl && variable->kind != CXCursor_DeclRefExpr)
		return;
	declaration = node_declaration(variable);
	for_each_node(node, site->function->body)
		if (node != variable && node->kind == CXCursor_DeclRefExpr &&
		    node_refers_to(node, declaration))
			add_pointer_use(reader, site->record, node);
}

static const struct facts_record *record_of(const struct region_reader *reader, CXType type)
{
	return facts_record_of(reader->regions->facts, reader->function->file,
			       clang.getCanonicalType(type));
}

static const struct facts_record *pointee_of(const struct region_reader *reader,
					     const struct node *node)
{
	CXType type = clang.getCanonicalType(node->type);

	return type.kind == CXType_Pointer ? record_of(reader, clang.getPointeeType(type)) : NULL;
}

static void add_call(const struct region_reader *reader, struct node *call)
{
	for (struct node *node = call; node == call || is_conversion(node); node = node->parent)
		add_touch(reader, pointee_of(reader, node), TOUCH_LENT_RECORD, call);
	for_each_argument(argument, call) {
		for (struct node *node = argument; node;
		     node = is_conversion(node) ? node->last : NULL)
			add_touch(reader, pointee_of(reader, node), TOUCH_LENT_RECORD, call);
		for_each_node(node, argument)
			if (node->kind == CXCursor_UnaryExpr && node->first)
				add_touch(reader, record_of(reader, node->first->type),
					  TOUCH_LENT_RECORD, call);
	}
}

/* A macro's do ... while (0) repeats nothing, so it is none. */
static bool is_loop(const struct node *node)
{
	return (node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
		node->kind == CXCursor_DoStmt) &&
	       node->last && sites_loop_of(node->last) == node;
}

static void read_touches(const struct region_reader *reader);

static void start_reading(const struct region_reader *reader)
{
	if (!reader->function->read.regions.nr)
		add_region(reader, reader->function->definition->root, false);
}

/* An accessor is part of its caller's loop, and most often inlined there. */
static void add_callee(const struct region_reader *reader, struct node *call)
{
	struct definition *definition = unit_callee(&reader->function->file->unit, call);
	struct region_reader callee = { reader->regions, NULL, reader->depth + 1 };
	LIST_OF(struct touch) taken = {};

	if (!definition || callee.depth > MAX_ACCESSOR_DEPTH)
		return;
	callee.function = g_hash_table_lookup(reader->regions->by_name, definition->name);
	while (callee.function && callee.function->definition != definition)
		callee.function = callee.function->next;
	if (!callee.function)
		return;
	start_reading(&callee);
	read_touches(&callee);
	for_each(touch, callee.function->read.touches)
		if (touch->kind == TOUCH_ACCESS && !touch->region->is_loop &&
		    !list_find(each, taken, each->record == touch->record))
			list_add(pool_scratch(), taken, touch);
	for_each(touch, taken)
		add_touch(reader, touch->record, TOUCH_ACCESS, call);
}

static void read_touches(const struct region_reader *reader)
{
	struct named_function *function = reader->function;

	if (function->has_touches)
		return;
	function->has_touches = true;
	for_each_node(node, function->definition->body)
		if (is_loop(node))
			add_region(reader, node, true);
	for_each(site, sites_of(reader->regions->facts, function->file)) {
		if (site->function != function->definition)
			continue;
		if (site->how & (LL_READ | LL_WRITE))
			add_touch(reader, site->record, TOUCH_ACCESS, site->node);
		if (site->how & SITE_PASSED)
			add_member_address(reader, site);
	}
	for_each_node(node, function->definition->body) {
		if (node->kind == CXCursor_CallExpr && node->first) {
			add_call(reader, node);
			add_callee(reader, node);
		}
	}
}

/* A compiler moves a parallel construct to a function such as main._omp_fn.0 or .omp_outlined. */
static const struct function_regions *regions_of_outlined(struct regions *regions,
							  const struct frame *frame)
{
	for_each(function, regions->parallel) {
		struct region_reader reader = { regions, function };

		start_reading(&reader);
		if (frame_is_within(frame, function->read.regions.at[0])) {
			read_touches(&reader);
			return &function->read;
		}
	}
	return NULL;
}

const struct function_regions *regions_of(struct regions *regions, const struct frame *frame)
{
	struct region_reader reader = { regions };

	if (!frame->function || !frame->path)
		return NULL;
	for (reader.function = g_hash_table_lookup(regions->by_name, frame->function);
	     reader.function; reader.function = reader.function->next) {
		const struct function_regions *read = &reader.function->read;

		start_reading(&reader);
		/* Part of a body may come from a file of its own, as an interpreter's cases do. */
		if (!reader.function->next || !strcmp(read->regions.at[0]->path, frame->path)) {
			read_touches(&reader);
			return read;
		}
	}
	return regions_of_outlined(regions, frame);
}

const struct region *regions_at(const struct function_regions *function, const struct frame *frame)
{
	const struct region *innermost = NULL;
	const struct touch *touch;

	for_each(region, function->regions)
		if (frame_is_within(frame, region))
			innermost = region;
	if (innermost)
		return innermost;
	touch = list_find(each, function->touches, !g_strcmp0(each->path, frame->path));
	return touch ? touch->region : function->regions.at[0];
}
