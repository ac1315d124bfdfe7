// SPDX-License-Identifier: GPL-2.0
/*
 * Walks the syntax tree in the sequence in which it runs, and into each helper at each call. A branch
 * copies the paths so far, walks each way, and joins them. A jump sets its paths aside until the walk
 * comes to its target.
 */
#include "source/c/visit.h"

#include "source/c/branch.h"
#include "source/c/for.h"

/* Helpers that call helpers multiply the nodes to walk. */
#define MAX_STEPS (1 << 20)
#define MAX_DEPTH 8192
/* A loop of up to this many turns is taken for a few plain statements. */
#define SHORT_LOOP_TURNS 8

/* These take an instruction or two, or never return. */
#define CHEAP_FUNCTIONS                                                                        \
	"^(__builtin_)?(l*abs|f(abs|min|max)f?|sqrtf?|copysignf?|floorf?|ceilf?|expect|mem.*|" \
	"(popcount|c[lt]z)l*|unreachable|trap|__assert_fail|abort|exit)$"

struct jump {
	/* A statement or a function's body to leave, a loop's body to skip, or a `goto`. */
	const struct node *target;
	struct paths paths;
	struct node *test;
};

/* What a pointer stands for: a record, or a field of one. */
struct referent {
	const struct use *use;
	bool second;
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
	struct paths paths;
	GArray *jumps, *accesses;
	/* From a text that identifies an access to its number, plus one. */
	GHashTable *numbers;
	/* From a pointer's declaration to a struct referent. */
	GHashTable *referents;
	/* How many of the loops around the walk are in their second turn. */
	u32 turn;
	u32 steps, depth;
	/* The first test of made-up values, and whether the walk gave up. */
	struct node *first_test;
	bool exhausted;
};

static void walk_node(struct walk *walk, struct node *node);

static void *key_of(const struct node *name)
{
	return GUINT_TO_POINTER(location_offset(clang.getCursorLocation(node_declaration(name))));
}

static void add_access(struct walk *walk, u32 field, bool second, const char *element)
{
	char *key = g_strdup_printf("%u %d %s", field, second, element);
	u32 number = GPOINTER_TO_UINT(g_hash_table_lookup(walk->numbers, key));

	if (!number) {
		struct visit_access access = { field };

		number = g_array_append_val(walk->accesses, access)->len;
	}
	g_hash_table_insert(walk->numbers, key, GUINT_TO_POINTER(number));
	paths_add(&walk->paths, number - 1);
}

static void add_work(struct walk *walk, const struct node *node)
{
	g_autofree char *place = g_strdup_printf("%u in %u", node->start, walk->turn);

	add_access(walk, VISIT_WORK, false, place);
}

/* An index that varies gives another element in each turn of a loop. */
static void add_use(struct walk *walk, struct referent referent, struct node *name)
{
	u32 first, end = part_fields(referent.use->part, &walk->program->record, &first);
	g_autoptr(GString) element = g_string_new(NULL);
	long long index;

	for (name = node_outer(name);
	     name->parent->kind == CXCursor_ArraySubscriptExpr && name == name->parent->first;
	     name = node_outer(name->parent)) {
		g_autofree char *text = node_text(name->next);

		if (node_is_constant(name->next, &index))
			g_string_append_printf(element, "[%lld]", index);
		else
			g_string_append_printf(element, "[%s in %u]", text, walk->turn);
	}
	for (u32 f = first; f < end; f++)
		add_access(walk, f, referent.second, element->str);
}

static struct referent referent_of(const struct walk *walk, struct node *pointer)
{
	struct referent referent = {};

	pointer = node_inner(pointer);
	if (node_is_operator(pointer, "&"))
		pointer = node_inner(pointer->first);
	for (struct node *node = pointer; node; node = node->first) {
		const struct referent *known = node->kind == CXCursor_DeclRefExpr ?
						       g_hash_table_lookup(walk->referents,
									   key_of(node)) :
						       NULL;

		if (node->use && node->use->last == pointer && node->use->addressed)
			referent.use = node->use;
		if (known)
			return node == pointer ? *known :
						 (struct referent){ referent.use, known->second };
	}
	return referent;
}

/* To pass on a field's address is no access. Those are made wherever @variable is used. */
static void walk_value(struct walk *walk, struct node *value, const struct node *variable)
{
	struct referent referent = {};

	if (variable && type_has_target(variable->type)) {
		referent = referent_of(walk, value);
		g_hash_table_insert(walk->referents, key_of(variable),
				    g_memdup2(&referent, sizeof(referent)));
	}
	if (!referent.use)
		walk_node(walk, value);
}

static struct node *made_up_test(struct walk *walk, struct node *test)
{
	if (!made_up_remedy(walk->made_up, test))
		return NULL;
	walk->first_test = walk->first_test ?: test;
	return test;
}

static void set_aside(struct walk *walk, const struct node *target, struct paths paths,
		      struct node *test)
{
	struct jump jump = { target, paths, test };

	g_array_append_val(walk->jumps, jump);
}

static void jump_to(struct walk *walk, const struct node *target)
{
	struct node *test = walk->frame->test;

	/* A jump that is still to land decided too whether the walk came here. */
	for (u32 i = walk->frame->first_jump; i < walk->jumps->len && !test; i++)
		test = g_array_index(walk->jumps, struct jump, i).test;
	set_aside(walk, target, walk->paths, test);
	walk->paths = (struct paths){};
}

static bool lands_at(const struct walk *walk, const struct jump *jump, const struct node *target)
{
	/* A jump backwards makes no access that the walk has not seen, so it ends with the call. */
	if (!target)
		return true;
	if (jump->target && jump->target->kind == CXCursor_LabelRef)
		return target->kind == CXCursor_LabelStmt && key_of(jump->target) == key_of(target);
	return jump->target == target;
}

/* The last jump parted from these paths last, so it joins them first. NULL is the end of the call. */
static void land(struct walk *walk, const struct node *target)
{
	for (u32 i = walk->jumps->len; i-- > walk->frame->first_jump;) {
		const struct jump *jump = &g_array_index(walk->jumps, struct jump, i);

		if (!lands_at(walk, jump, target))
			continue;
		paths_join(&walk->paths, jump->paths, jump->test);
		g_array_remove_index(walk->jumps, i);
	}
}

/* Either of the two ways may be NULL. */
static void walk_choice(struct walk *walk, struct node *test, struct node *one, struct node *other)
{
	struct node *outer = walk->frame->test, *made_up = made_up_test(walk, test);
	struct paths start, first;

	walk_node(walk, test);
	start = paths_copy(&walk->paths);
	walk->frame->test = made_up ?: outer;
	walk_node(walk, one);
	first = walk->paths;
	walk->paths = start;
	walk_node(walk, other);
	walk->frame->test = outer;
	paths_join(&walk->paths, first, made_up);
}

static void walk_switch(struct walk *walk, struct node *statement)
{
	struct frame *frame = walk->frame, outer = *frame;
	struct paths cases;

	walk_node(walk, statement->first);
	cases = walk->paths;
	walk->paths = (struct paths){};
	frame->cases = &cases;
	frame->cases_test = made_up_test(walk, statement->first);
	frame->test = frame->cases_test ?: frame->test;
	frame->has_default = false;
	walk_node(walk, statement->last);
	land(walk, statement);
	if (frame->has_default)
		paths_clear(&cases);
	paths_join(&walk->paths, cases, frame->cases_test);
	*frame = outer;
}

static void walk_case(struct walk *walk, struct node *label)
{
	struct frame *frame = walk->frame;

	frame->has_default |= label->kind == CXCursor_DefaultStmt;
	/* The `switch` may be around the loop over the records. */
	if (frame->cases)
		paths_join(&walk->paths, paths_copy(frame->cases), frame->cases_test);
	walk_node(walk, label->last);
}

static bool is_short_loop(struct node *loop)
{
	struct for_header header;
	long long turns;

	if (loop->kind == CXCursor_DoStmt)
		return node_is_constant_of(loop->last, 0);
	return for_header_read(&header, loop) && node_is_constant(header.limit, &turns) &&
	       turns <= SHORT_LOOP_TURNS;
}

static void walk_test(struct walk *walk, struct node *loop, struct node *test)
{
	walk_node(walk, test);
	if (made_up_test(walk, test))
		set_aside(walk, loop, paths_copy(&walk->paths), test);
}

/* Two turns show whether a later one depends on made-up values. Any other loop is taken to run. */
static void walk_loop(struct walk *walk, struct node *loop)
{
	bool tests_last = loop->kind == CXCursor_DoStmt;
	struct node *test = branch_test(loop), *body = tests_last ? loop->first : loop->last;
	u32 outer = walk->turn, turns = tests_last && is_short_loop(loop) ? 1 : 2;

	for (struct node *part = loop->first; part != body && part != test; part = part->next)
		walk_node(walk, part);
	for (u32 turn = 0; turn < turns; turn++) {
		walk->turn = outer + turn;
		if (!tests_last)
			walk_test(walk, loop, test);
		if (!is_short_loop(loop))
			add_work(walk, loop);
		walk_node(walk, body);
		land(walk, body);
		if (tests_last)
			walk_test(walk, loop, test);
		else if (test && test->next != body)
			walk_node(walk, test->next);
	}
	walk->turn = outer;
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

static bool can_enter(const struct walk *walk, const struct definition *callee)
{
	for (const struct frame *frame = walk->frame; frame; frame = frame->caller)
		if (frame->function == callee)
			return false;
	return callee && callee->body && !callee->in_system_header;
}

static void walk_call(struct walk *walk, struct node *call)
{
	struct definition *callee = unit_referenced(&walk->program->unit, node_inner(call->first));
	g_autofree char *name = node_name(node_inner(call->first));
	bool enters = can_enter(walk, callee);
	int n = 0;

	walk_node(walk, call->first);
	for (struct node *argument = call->first->next; argument; argument = argument->next)
		walk_value(walk, argument, enters ? node_parameter(callee->root, n++) : NULL);
	if (enters)
		walk_function(walk, callee, callee->body);
	else if (!g_regex_match_simple(CHEAP_FUNCTIONS, name, G_REGEX_RAW, 0))
		add_work(walk, call);
}

/* What a pointer in a record leads to may be one more miss. */
static bool leads_elsewhere(struct node *member)
{
	return clang.getCanonicalType(member->type).kind == CXType_Pointer &&
	       node_is_implicit_cast(member->parent) && !node_is_only_tested(member);
}

/* Whether @node gives a local a value that does not depend on the way that the walk has come. */
static bool sets_local(const struct walk *walk, struct node *node)
{
	return node_is_operator(node, "=") && !walk->frame->test &&
	       cursor_is_local(node_declaration(node_inner(node->first)));
}

static void walk_expression(struct walk *walk, struct node *node)
{
	struct referent referent = {};

	for_each_child(child, node)
		walk_node(walk, child);
	if (node->use && node->use->access) {
		referent = (struct referent){ node->use, referent_of(walk, node->first).second };
		add_use(walk, referent, node->use->last);
		if (leads_elsewhere(node->use->last))
			add_work(walk, node);
	} else if (node->kind == CXCursor_DeclRefExpr) {
		referent = referent_of(walk, node);
		if (referent.use)
			add_use(walk, referent, node);
	}
}

static void walk_kind(struct walk *walk, struct node *node)
{
	struct node *test = branch_test(node), *loop;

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
	case CXCursor_BreakStmt:
		return jump_to(walk, branch_target(node));
	case CXCursor_ContinueStmt:
		loop = branch_target(node);
		return jump_to(walk, loop->kind == CXCursor_DoStmt ? loop->first : loop->last);
	case CXCursor_GotoStmt:
		return jump_to(walk, node->first);
	case CXCursor_ReturnStmt:
		walk_node(walk, node->first);
		return jump_to(walk, NULL);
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
	walk->exhausted |= ++walk->steps > MAX_STEPS || walk->depth > MAX_DEPTH;
	if (!node || walk->exhausted)
		return;
	walk->depth++;
	walk_kind(walk, node);
	walk->depth--;
}

/* What the walk did not come to may depend on any test. */
static void assume_guarded(struct walk *walk, const struct body *body)
{
	struct visit_access access = { VISIT_WORK, .entry = { ACCESS_GUARDED, walk->first_test } };

	g_array_append_val(walk->accesses, access);
	access.field = body->loop.first_field;
	g_array_append_val(walk->accesses, access);
}

GArray *visit_accesses(struct program *program, const struct body *body,
		       const struct made_up *made_up)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	g_autoptr(GHashTable) referents = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(struct jump));
	const struct definition *function = body->function;
	struct walk walk = {
		.program = program,
		.made_up = made_up,
		.paths = paths_new(),
		.jumps = jumps,
		.accesses = g_array_new(false, false, sizeof(struct visit_access)),
		.numbers = numbers,
		.referents = referents,
	};
	struct referent second = { .second = true };

	if (body->loop.pair)
		g_hash_table_insert(referents, key_of(node_parameter(function->root, 1)),
				    g_memdup2(&second, sizeof(second)));
	walk_function(&walk, function, function->array ? function->array->body : function->body);
	for (u32 i = 0; i < walk.accesses->len; i++)
		g_array_index(walk.accesses, struct visit_access, i).entry = paths_get(&walk.paths,
										       i);
	if (walk.exhausted && walk.first_test)
		assume_guarded(&walk, body);
	paths_clear(&walk.paths);
	return walk.accesses;
}
