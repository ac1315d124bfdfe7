// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the syntax tree in the sequence in which it runs, and into each helper at each call. A branch
 * copies the paths so far, walks each way, and joins them. A jump sets its paths aside until the walk
 * comes to its target. An access that only some of the joined paths have made is guarded, if made-up
 * values chose between them. Work of unknown cost, such as a library call, counts as one more access.
 * Plain arithmetic is added up instead, so that a guard may skip a little of it.
 */
#include "source/c/visit.h"

#include "source/c/array.h"
#include "source/c/branch.h"
#include "source/c/for.h"

/* Helpers that call helpers multiply the nodes to walk. */
#define MAX_STEPS (1 << 20)
#define MAX_DEPTH 8192
#define MAX_ACCESSES 16384
/* A loop of up to this many turns is taken for a few plain statements. */
#define SHORT_LOOP_TURNS 8

/* A guard before more arithmetic than this, in additions, decides more than a cache miss costs. */
#define MAX_GUARDED_COST 32
/* A table of up to this size stays in any first-level cache, whichever entries are used. */
#define SMALL_TABLE_BYTES (32 << 10)

#define FATAL_FUNCTIONS "unreachable|trap|__assert_fail|abort|_?exit"

struct jump {
	/* As branch_target() gives it. */
	const struct node *target;
	struct paths ways;
	struct node *test;
};

/* What a pointer stands for: a record, or a field of one. */
struct pointee {
	const struct use *use;
	bool second;
	/* Or else a table that may not be small. */
	bool large;
};

/* What holds while the walk is inside one call. */
struct frame {
	const struct definition *function;
	struct frame *caller;
	/* The innermost test of made-up values that the walk is under. */
	struct node *test;
	/* For the innermost `switch`: the paths that come to its cases, and its test if made up. */
	struct paths *cases;
	struct node *cases_test;
	bool has_default;
	u32 first_jump;
};

struct walk {
	struct program *program;
	const struct made_up *made_up;
	struct frame *frame;
	struct paths ways;
	GArray *jumps;
	struct visit_accesses accesses;
	/* From a text that identifies an access to its number, plus one. */
	GHashTable *numbers;
	/* From a pointer's declaration to a struct pointee. */
	GHashTable *pointees;
	/* How many of the loops around the walk are in their second turn. */
	u32 turn;
	/* How many of a short loop's turns each walked one stands for. */
	u64 repeats;
	u32 steps, depth;
	/* The first test of made-up values, and the last that made the guarded cost too high. */
	struct node *first_test, *costly_test;
	/* The same, where one of its paths had done nothing. It counts if that path goes on. */
	struct node *idle_test;
	bool exhausted;
};

#define KEY(name) GUINT_TO_POINTER(node_declared_at(name))
#define known_as(walk, name) \
	((const struct pointee *)g_hash_table_lookup((walk)->pointees, KEY(name)))

static void walk_node(struct walk *walk, struct node *node);

/* Returns its number. It is guarded on any path if @cause is not NULL. */
static u32 list_access(struct walk *walk, u32 field, struct node *cause)
{
	list_add_new(walk->program->pool, walk->accesses, field, { ACCESS_GUARDED, cause });
	return walk->accesses.nr - 1;
}

static void add_access(struct walk *walk, u32 field, bool second, const char *element)
{
	char *key = g_strdup_printf("%u %d %s", field, second, element);
	u32 number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->numbers, key)) ?:
			     list_access(walk, field, NULL) + 1;

	g_hash_table_insert(walk->numbers, key, GUINT_TO_POINTER(number));
	paths_add(&walk->ways, number - 1);
}

/* No two pieces of such work are taken to cost the same. */
static void add_work(struct walk *walk)
{
	paths_add(&walk->ways, list_access(walk, VISIT_WORK, NULL));
}

static void add_decided_work(struct walk *walk, struct node *cause)
{
	if (cause)
		list_access(walk, VISIT_WORK, cause);
}

/* Adds @other to the walk's paths, and frees it. @test is as for paths_join(). */
static void join(struct walk *walk, struct paths other, struct node *test)
{
	struct paths *ways = &walk->ways;
	u64 spared = MAX(ways->guarded_cost, other.guarded_cost),
	    cost = MAX(ways->cost, other.cost);
	u64 least = MIN(ways->cost - ways->guarded_cost, other.cost - other.guarded_cost);
	bool chosen = test && ways->entries && other.entries;
	/* A path that has done nothing decides no more than whether there is a pass to measure. */
	bool idle = chosen && (!ways->entries->len || !other.entries->len);

	paths_join(ways, other, test);
	ways->cost = cost;
	ways->guarded_cost = chosen && !idle ? cost - least : spared;
	if (chosen && cost - least > MAX_GUARDED_COST && spared <= MAX_GUARDED_COST) {
		walk->costly_test = idle ? walk->costly_test : test;
		walk->idle_test = idle ? test : walk->idle_test;
	}
}

/* An index that varies gives another element in each turn of a loop. */
static void add_use(struct walk *walk, struct pointee pointee, struct node *name)
{
	u32 first, end = part_fields(pointee.use->part, &walk->program->record, &first);
	g_autoptr(GString) element = g_string_new(NULL);
	long long index;

	for (name = node_outer(name);
	     name->parent->kind == CXCursor_ArraySubscriptExpr && name == name->parent->first;
	     name = node_outer(name->parent)) {
		if (node_is_constant(name->next, &index))
			g_string_append_printf(element, "[%lld]", index);
		else
			g_string_append_printf(element, "[%s in %u]", node_text(name->next),
					       walk->turn);
	}
	for (u32 f = first; f < end; f++)
		add_access(walk, f, pointee.second, element->str);
}

static struct pointee pointee_of(const struct walk *walk, struct node *pointer)
{
	struct pointee pointee = {};

	pointer = node_inner(pointer);
	if (node_is_operator(pointer, "&"))
		pointer = node_inner(pointer->first);
	for (struct node *node = pointer; node; node = node->first) {
		const struct pointee *known = node->kind == CXCursor_DeclRefExpr ?
						      known_as(walk, node) :
						      NULL;

		if (node->use && node->use->last == pointer && node->use->addressed)
			pointee.use = node->use;
		if (known)
			return node == pointer ? *known :
						 (struct pointee){ pointee.use, known->second };
	}
	return pointee;
}

/* Whether @table, an array or a pointer, may lead to more than a small table. */
static bool is_large(const struct walk *walk, struct node *table)
{
	struct node *offset;

	table = node_inner(table);
	if (node_is_local(table) &&
	    !(type_is_array(table->type) && node_declaration(table).kind == CXCursor_VarDecl))
		return known_as(walk, table) && known_as(walk, table)->large;
	if (type_is_array(table->type))
		return !type_size(table->type) || type_size(table->type) > SMALL_TABLE_BYTES;
	if (table->kind == CXCursor_CStyleCastExpr)
		return is_large(walk, table->last);
	if (node_is_operator(table, "&", "+"))
		return for_address_parts(table, &offset) &&
		       is_large(walk, for_address_parts(table, &offset));
	return type_has_target(table->type);
}

/* To pass on a field's address is no access. Those are made wherever @variable is used. */
static void walk_value(struct walk *walk, struct node *value, const struct node *variable)
{
	struct pointee pointee = {};

	if (variable && type_has_target(variable->type)) {
		pointee = pointee_of(walk, value);
		pointee.large = is_large(walk, value);
		g_hash_table_insert(walk->pointees, KEY(variable),
				    g_memdup2(&pointee, sizeof(pointee)));
	}
	if (!pointee.use)
		walk_node(walk, value);
}

static struct node *made_up_test(struct walk *walk, struct node *test)
{
	if (!made_up_remedy(walk->made_up, test))
		return NULL;
	walk->first_test = walk->first_test ?: test;
	return test;
}

static void jump_to(struct walk *walk, const struct node *target)
{
	struct node *test = walk->frame->test;

	/* A jump that is still to land decided too whether the walk came here. */
	for (u32 i = walk->frame->first_jump; i < walk->jumps->len && !test; i++)
		test = g_array_index(walk->jumps, struct jump, i).test;
	g_array_append_vals(walk->jumps, &(struct jump){ target, walk->ways, test }, 1);
	walk->ways = (struct paths){};
}

/* The last jump parted from these paths last, so it joins them first. NULL is the end of the call. */
static void land(struct walk *walk, const struct node *target)
{
	for (u32 i = walk->jumps->len; i-- > walk->frame->first_jump;) {
		const struct jump *jump = &g_array_index(walk->jumps, struct jump, i);

		if (target && jump->target != target)
			continue;
		join(walk, jump->ways, jump->test);
		g_array_remove_index(walk->jumps, i);
	}
}

/* Either of the two ways may be NULL. */
static void walk_choice(struct walk *walk, struct node *test, struct node *one, struct node *other)
{
	struct node *outer = walk->frame->test, *made_up = made_up_test(walk, test);
	struct paths start, first;

	walk_node(walk, test);
	start = paths_copy(&walk->ways);
	walk->frame->test = made_up ?: outer;
	walk_node(walk, one);
	first = walk->ways;
	walk->ways = start;
	walk_node(walk, other);
	walk->frame->test = outer;
	join(walk, first, made_up);
}

static void walk_switch(struct walk *walk, struct node *statement)
{
	struct frame *frame = walk->frame, outer = *frame;
	struct paths cases;

	walk_node(walk, statement->first);
	cases = walk->ways;
	walk->ways = (struct paths){};
	frame->cases = &cases;
	frame->cases_test = made_up_test(walk, statement->first);
	frame->test = frame->cases_test ?: frame->test;
	frame->has_default = false;
	walk_node(walk, statement->last);
	land(walk, statement);
	if (frame->has_default)
		paths_clear(&cases);
	else
		join(walk, cases, frame->cases_test);
	*frame = outer;
}

static void walk_case(struct walk *walk, struct node *label)
{
	struct frame *frame = walk->frame;

	frame->has_default |= label->kind == CXCursor_DefaultStmt;
	/* The `switch` may be around the loop over the records. */
	if (frame->cases)
		join(walk, paths_copy(frame->cases), frame->cases_test);
	walk_node(walk, label->last);
}

static void walk_test(struct walk *walk, struct node *loop, struct node *test)
{
	walk_node(walk, test);
	if (made_up_test(walk, test))
		g_array_append_vals(walk->jumps,
				    &(struct jump){ loop, paths_copy(&walk->ways), test }, 1);
}

/* Two turns show whether a later one depends on made-up values. Any other loop is taken to run. */
static void walk_loop(struct walk *walk, struct node *loop)
{
	bool tests_last = loop->kind == CXCursor_DoStmt;
	struct node *test = branch_test(loop), *body = branch_loop_body(loop);
	u32 outer = walk->turn, most = branch_few_turns(loop, SHORT_LOOP_TURNS),
	    turns = most == 1 ? 1 : 2;
	u64 repeats = walk->repeats;

	for (struct node *part = loop->first; part != body && part != test; part = part->next)
		walk_node(walk, part);
	walk->repeats *= ll_div_up(most ?: SHORT_LOOP_TURNS, turns);
	for (u32 turn = 0; turn < turns; turn++) {
		walk->turn = outer + turn;
		if (!tests_last)
			walk_test(walk, loop, test);
		if (!most)
			add_work(walk);
		walk_node(walk, body);
		land(walk, body);
		if (tests_last)
			walk_test(walk, loop, test);
		else if (test && test->next != body)
			walk_node(walk, test->next);
	}
	walk->turn = outer;
	walk->repeats = repeats;
	land(walk, loop);
}

static void walk_function(struct walk *walk, const struct definition *function, struct node *body)
{
	struct frame frame = { function, walk->frame, .first_jump = walk->jumps->len };

	walk->frame = &frame;
	walk_node(walk, body);
	land(walk, NULL);
	walk->frame = frame.caller;
}

static void walk_call(struct walk *walk, struct node *call)
{
	struct definition *callee = unit_callee(&walk->program->unit, call);
	bool enters = callee;

	for (const struct frame *frame = walk->frame; frame; frame = frame->caller)
		enters &= frame->function != callee;
	walk_node(walk, call->first);
	for_each_argument(argument, call)
		walk_value(walk, argument,
			   enters ? unit_parameter_for(&walk->program->unit, argument) : NULL);
	if (node_declaration(node_inner(call->first)).kind != CXCursor_FunctionDecl)
		add_decided_work(walk, made_up_test(walk, call->first));
	else if (node_is_named(call, "mem.*") && made_up_test(walk, call->last))
		add_decided_work(walk, call);
	if (enters)
		walk_function(walk, callee, callee->body);
	else if (node_is_named(call, FATAL_FUNCTIONS))
		paths_clear(&walk->ways);
	else if (effects_cost(call))
		walk->ways.cost += walk->repeats * effects_cost(call);
	else
		add_work(walk);
}

/* What a pointer in a record leads to may be one more miss. */
static bool leads_elsewhere(struct node *member)
{
	return type_kind(member->type) == CXType_Pointer && node_is_implicit_cast(member->parent) &&
	       !node_is_only_tested(member);
}

/* Whether @node gives a local a value that does not depend on the way that the walk has come. */
static bool sets_local(const struct walk *walk, struct node *node)
{
	return node_is_operator(node, "=") && !walk->frame->test && node_is_local(node->first);
}

/* Made-up values are few and small, so as indices they would keep any table in the cache. */
static bool indexes_large_table(struct walk *walk, struct node *node)
{
	return (node->kind == CXCursor_ArraySubscriptExpr || node_is_operator(node, "+")) &&
	       !node->role && is_large(walk, node->first) && made_up_test(walk, node->last);
}

static void walk_expression(struct walk *walk, struct node *node)
{
	for_each_child(child, node)
		walk_node(walk, child);
	walk->ways.cost += walk->repeats * effects_cost(node);
	if (indexes_large_table(walk, node))
		add_decided_work(walk, node);
	if (node->use && node->use->access) {
		add_use(walk, (struct pointee){ node->use, pointee_of(walk, node->first).second },
			node->use->last);
		if (leads_elsewhere(node->use->last))
			add_work(walk);
	} else if (node->kind == CXCursor_DeclRefExpr && pointee_of(walk, node).use) {
		add_use(walk, pointee_of(walk, node), node);
	}
}

static void walk_kind(struct walk *walk, struct node *node)
{
	struct node *test = branch_test(node);

	switch (node->kind) {
	case CXCursor_UnaryExpr:
		return;
	case CXCursor_IfStmt:
	case CXCursor_ConditionalOperator:
		return walk_choice(walk, test, test->next, test->next->next);
	case CXCursor_SwitchStmt:
		return walk_switch(walk, node);
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		return walk_case(walk, node);
	case CXCursor_ForStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
		return walk_loop(walk, node);
	case CXCursor_GotoStmt:
		/* A jump backwards is a loop. Its paths are set aside until the call ends. */
		if (branch_target(node)->start < node->start)
			add_work(walk);
		return jump_to(walk, branch_target(node));
	case CXCursor_BreakStmt:
	case CXCursor_ContinueStmt:
	case CXCursor_ReturnStmt:
		walk_node(walk, node->first);
		return jump_to(walk, branch_target(node));
	case CXCursor_LabelStmt:
		land(walk, node);
		return walk_node(walk, node->last);
	case CXCursor_CallExpr:
		return walk_call(walk, node);
	default:
		if (test)
			return walk_choice(walk, test, node->last, NULL);
		if (node_initialiser(node))
			return walk_value(walk, node->last, node);
		if (sets_local(walk, node))
			return walk_value(walk, node->last, node_inner(node->first));
		return walk_expression(walk, node);
	}
}

static void walk_node(struct walk *walk, struct node *node)
{
	walk->exhausted |= ++walk->steps > MAX_STEPS || walk->depth > MAX_DEPTH ||
			   walk->accesses.nr > MAX_ACCESSES;
	if (!node || walk->exhausted)
		return;
	walk->depth++;
	walk_kind(walk, node);
	walk->depth--;
}

struct visit_accesses visit_accesses(struct program *program, const struct body *body,
				     const struct made_up *made_up)
{
	struct pool pool __pool = {};
	const struct definition *function = body->function;
	struct walk walk = {
		.program = program,
		.made_up = made_up,
		.ways = paths_new(),
		.repeats = 1,
		.jumps = pool_keep_array(&pool, g_array_new(false, false, sizeof(struct jump))),
		.numbers = pool_keep_table(&pool, g_hash_table_new_full(g_str_hash, g_str_equal,
									g_free, NULL)),
		.pointees = pool_keep_table(&pool, g_hash_table_new_full(NULL, NULL, NULL, g_free)),
	};
	struct pointee second = { .second = true };

	if (body->loop.pair)
		g_hash_table_insert(walk.pointees, KEY(node_parameter(function->root, 1)),
				    g_memdup2(&second, sizeof(second)));
	walk_function(&walk, function, function->array ? function->array->body : function->body);
	for (u32 i = 0; i < walk.accesses.nr; i++)
		if (!walk.accesses.at[i]->entry.test)
			walk.accesses.at[i]->entry = paths_get(&walk.ways, i);
	add_decided_work(&walk, walk.costly_test);
	if (!walk.ways.idle)
		add_decided_work(&walk, walk.idle_test);
	/* What the walk did not come to may depend on any test. */
	if (walk.exhausted && walk.first_test) {
		add_decided_work(&walk, walk.first_test);
		list_access(&walk, body->loop.first_field, walk.first_test);
	}
	paths_clear(&walk.ways);
	return walk.accesses;
}
