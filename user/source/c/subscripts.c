// SPDX-License-Identifier: GPL-2.0
/*
 * Splits the arrays that the chosen loops index by constants only, as elements.h describes. An array
 * that is reached through a pointer, a helper's parameter or a counter stays whole. If a loop yet uses
 * just a few of its elements, the layout that would suit it is not among the candidates. So the
 * values that each index may take are followed through such variables, to say so in place of a verdict.
 */
#include "study/elements.h"
#include "source/c/branch.h"
#include "source/c/flow.h"
#include "source/c/for.h"
#include "source/c/loops.h"
#include "source/c/reach.h"
#include "source/c/subscripts.h"

/* More columns than this are no way to write a program, and take long to compile. */
#define MAX_ADDED_FIELDS 256
/* A set of indices has a bit for each. The last stands for all the higher ones too. */
#define LAST_INDEX 63
#define ANY_INDEX (~0ULL)
#define MAX_INDEX_DEPTH 5

struct splitter {
	struct program *program;
	/* The chosen loops, and their uses of fields. */
	LIST_OF(struct body) bodies;
	LIST_OF(struct use) uses;
	u32 nr_added;
	/* Why the first array that stays whole does so, as "file:line: cause"; or NULL. */
	const char *obstacle;
};

/* libclang also folds `(i++, 2)`, but the rewriter drops the text of the index. */
static bool is_plain_constant(struct node *index, long long *value)
{
	for_each_node(node, index)
		if (node_is_assignment(node) || node->kind == CXCursor_CallExpr ||
		    node->kind == CXCursor_MemberRefExpr)
			return false;
	return node_is_constant(index, value);
}

struct node *subscript_of(struct node *array, u32 *index)
{
	struct node *decay = node_wrapped(array)->parent, *subscript = decay->parent;
	long long value;

	if (!node_is_implicit_cast(decay) || subscript->kind != CXCursor_ArraySubscriptExpr ||
	    subscript->first != decay || !is_plain_constant(subscript->last, &value) ||
	    (u64)value >= (u64)clang.getNumElements(clang.getCanonicalType(array->type)))
		return NULL;
	*index = value;
	return subscript;
}

/* Whether no pointer leads from the element at @node to its neighbours. */
static bool stays_inside(struct unit *unit, struct node *node)
{
	struct flow flow;

	if (node_wrapped(node)->parent->kind == CXCursor_MemberRefExpr)
		return true;
	/* A pointer into one row of a matrix is often walked through the next ones. */
	if (type_is_array(node->type))
		node = flow_of(unit, node).extent;
	flow = flow_of(unit, node);
	return !type_is_array(node->type) && !flow.escape && !flow.opaque;
}

static u64 indices_of(struct unit *unit, const struct body *body, struct node *index, u32 depth);

static u64 indices_below(u64 end)
{
	return end < LAST_INDEX ? (1ULL << end) - 1 : ANY_INDEX;
}

/* The values of the local @name: those that it is given, or that it counts through. */
static u64 indices_of_local(struct unit *unit, const struct body *body, struct node *name,
			    u32 depth)
{
	CXCursor variable = node_declaration(name);
	struct for_header header;
	u64 set = 0, first;

	for (struct node *loop = branch_loop_around(name); loop; loop = branch_loop_around(loop)) {
		if (!for_header_read(&header, loop) ||
		    !node_refers_to(name, node_declaration(header.counter)))
			continue;
		set = indices_below(g_bit_nth_msf(indices_of(unit, body, header.limit, depth), -1));
		first = g_bit_nth_lsf(indices_of(unit, body, header.start, depth), -1);
		return set == ANY_INDEX ? set : set & ~indices_below(first);
	}
	for_each_node_of(node, body->reach) {
		struct node *given = unit_parameter_for(unit, node);

		if (given && node_refers_to(name, given->cursor))
			set |= indices_of(unit, body, node, depth);
		else if (node_initialiser(node) && node_refers_to(name, node->cursor))
			set |= indices_of(unit, body, node_initialiser(node), depth);
		else if (node_refers_to(node, variable) && flow_of(unit, node).access & LL_WRITE)
			return ANY_INDEX;
	}
	return set ?: ANY_INDEX;
}

static u64 indices_of(struct unit *unit, const struct body *body, struct node *index, u32 depth)
{
	long long value;
	u64 set;

	index = node_inner(index);
	if (node_is_constant(index, &value))
		return 1ULL << MIN((u64)value, LAST_INDEX);
	if (depth++ > MAX_INDEX_DEPTH)
		return ANY_INDEX;
	if (node_is_local(index))
		return indices_of_local(unit, body, index, depth);
	if (!node_is_operator(index, "+") || !node_is_constant(index->last, &value) ||
	    (u64)value > LAST_INDEX)
		return ANY_INDEX;
	set = indices_of(unit, body, index->first, depth);
	return set << value >> value == set ? set << value : ANY_INDEX;
}

/* The elements of @size bytes that a step from flow_list_steps() may come to. */
static u64 indices_of_step(struct unit *unit, const struct body *body, struct node *step, u64 size)
{
	u64 stride = type_size(type_target(step->first->type));
	long long bytes;

	if (step->kind == CXCursor_CallExpr)
		return node_is_named(step, "mem.*") && node_is_constant(step->last, &bytes) ?
			       indices_below(ll_div_up(bytes, size)) :
			       ANY_INDEX;
	if (step->kind == CXCursor_MemberRefExpr || node_is_operator(step, "*"))
		return node_is_operator(node_inner(step->first), "+") ?
			       0 :
			       indices_below(ll_div_up(stride, size));
	/* A smaller stride moves within an element. */
	if (stride < size && type_is_array(node_inner(step->first)->type))
		return 0;
	if (stride != size || node_is_assignment(step))
		return ANY_INDEX;
	return indices_of(unit, body, step->last, 0);
}

static bool uses_few_elements(struct unit *unit, const struct body *body, const struct part *array)
{
	struct pool pool __pool = {};
	struct nodes steps = {};
	u64 size = array->element->type.size, set = 0;

	for_each_node_of(node, body->reach)
		if (node->use && node->use->part == array)
			flow_list_steps(unit, node->use->last, &pool, &steps);
	for_each(step, steps)
		set |= indices_of_step(unit, body, step, size);
	return set && __builtin_popcountll(set) < MIN(array->type.size / size, LAST_INDEX + 1);
}

/* Leaves @array whole, because @node does @what. Returns false. */
static bool keep_whole(struct splitter *splitter, const struct part *array, struct node *node,
		       const char *what)
{
	struct program *program = splitter->program;
	const char *obstacle = program_printf(program, "%s: %s %s", node_place(node),
					      node_text(node), what);

	splitter->obstacle = splitter->obstacle ?: obstacle;
	for_each(body, splitter->bodies)
		if (!body->whole_array && uses_few_elements(&program->unit, body, array))
			body->whole_array = program_printf(
				program,
				"%s() uses only part of %s, which no layout here splits (%s). Index it by constants in the chosen loops, or make those elements members",
				body->function->name, array->path, obstacle);
	return false;
}

static u64 nr_leaves(const struct part *part)
{
	u64 nr = 0;

	for (u32 i = 0; i < part->type.nr_members; i++)
		nr += nr_leaves(part_child(part, i));
	return nr ?: 1;
}

static bool claim_fields(struct splitter *splitter, const struct part *array)
{
	u64 added = array->type.size / array->element->type.size * nr_leaves(array->element) - 1;
	struct node *used = NULL;

	for_each(use, splitter->uses) {
		struct node *element;
		u32 index;

		if (use->part != array)
			continue;
		used = use->last;
		element = subscript_of(used, &index);
		if (!element)
			return keep_whole(splitter, array, used, "is not indexed by a constant");
		if (!stays_inside(&splitter->program->unit, element))
			return keep_whole(splitter, array, element,
					  "gives a pointer that may reach the other elements");
	}
	if (!used)
		return false;
	if (type_is_volatile(array->declared))
		return keep_whole(splitter, array, used, "is volatile");
	if (splitter->nr_added + added > MAX_ADDED_FIELDS ||
	    splitter->program->experiment->record.nr_fields > LL_MAX_FIELDS - MAX_ADDED_FIELDS)
		return keep_whole(splitter, array, used,
				  "would make more than " G_STRINGIFY(
					  MAX_ADDED_FIELDS) " further columns");
	splitter->nr_added += added;
	return true;
}

/* Takes a use of an array on to its element, and to the members that are named after that. */
static void follow_subscript(struct use *use)
{
	u32 index = 0;

	use->last = subscript_of(use->last, &index);
	use->part = part_child(use->part, index);
	for (struct node *node = node_wrapped(use->last)->parent;
	     node->kind == CXCursor_MemberRefExpr && !use->part->member->whole;
	     node = node_wrapped(node)->parent) {
		struct part *member = part_find(use->part, node_name(node));

		if (!member)
			break;
		use->last = node;
		use->part = member;
	}
	use->part->member->whole = true;
}

static void split_arrays(struct splitter *splitter, struct part *part)
{
	struct program *program = splitter->program;

	if (part->element && type_is_array(part->declared) &&
	    part->type.size > part->element->type.size && claim_fields(splitter, part)) {
		part_split(part, program->experiment, program->record_spelling);
		for_each(use, splitter->uses)
			if (use->part == part)
				follow_subscript(use);
	}
	for (u32 i = 0; (!part->member || !part->member->whole) && i < part->type.nr_members; i++)
		split_arrays(splitter, part_child(part, i));
}

/* Lists none if a loop is described, since then none is compiled. */
static void list_uses(struct splitter *splitter)
{
	const struct settings *settings = splitter->program->settings;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	if (list_find(request, settings->loops, loop_request_describes(request)))
		return;
	for_each(body, splitter->program->bodies) {
		if (reach_obstacle(body) ||
		    (settings->loops.nr && !loops_request(settings, body->function)))
			continue;
		list_add(pool_scratch(), splitter->bodies, body);
		for_each(definition, body->reach)
			if (g_hash_table_add(seen, definition))
				for_each(use, definition->uses)
					list_add(pool_scratch(), splitter->uses, use);
	}
}

/* Makes the fields again. An element is to be no more a base or the start of a line than its array is. */
static int flatten_again(struct program *program)
{
	struct experiment *experiment = program->experiment;
	const struct ll_field *whole =
		experiment_keep(experiment, g_array_steal(experiment->field_array, NULL));
	g_autofree struct member *members = g_array_steal(experiment->member_array, NULL);
	int err = type_flatten(experiment, &program->top->type);

	for (u32 f = 0, w = 0; f < experiment->field_array->len && !err; f++) {
		struct ll_field *field = &g_array_index(experiment->field_array, struct ll_field,
							f);
		bool first;

		w += field->offset >= whole[w].offset + whole[w].size;
		first = field->offset == whole[w].offset;
		field->aliases = whole[w].aliases;
		field->pinned = first && whole[w].pinned;
		experiment->members[f].starts_line = first && members[w].starts_line;
		if (field->size != whole[w].size)
			experiment->members[f].whole = &whole[w];
	}
	return err;
}

int subscripts_split(struct program *program)
{
	struct splitter splitter = { program };

	if (!elements_are_wanted(program->settings))
		return 0;
	list_uses(&splitter);
	split_arrays(&splitter, program->top);
	if (splitter.nr_added)
		return flatten_again(program);
	for (char **name = program->settings->layouts; splitter.obstacle && name && *name; name++)
		if (elements_are_parted(*name))
			return bad_input(
				program->diagnostics,
				phrase("%s, so layout '%s' cannot split the array",
				       splitter.obstacle, *name),
				"Choose the other loops with --loop, or take --layout soa.");
	return 0;
}
