// SPDX-License-Identifier: GPL-2.0
/*
 * Loops, jumps, labels and pragmas. A loop has counters of its passes and its iterations. One that makes
 * calls also keeps its number in COUNTER_LOOPS while it runs, so that the samples of the functions which
 * it calls can name it. The number before is put back after the loop, at a return and at a label.
 */
#include "profile/counts/plan.h"
#include "source/c/for.h"

/* These bind to the loop that follows, so nothing may come between. */
#define LOOP_PRAGMA "\\b(for|simd|loop|taskloop|distribute|ivdep|(no)?unroll\\w*|novector)\\b"
/* Other threads may run the statement that follows these. */
#define PARALLEL_PRAGMA "\\bomp\\s+(parallel|task|taskloop|teams|master taskloop)\\b"

/* A statement with its semicolon, and with the pragmas before it. */
struct stretch {
	u32 start, end;
	/* Their text, or "". */
	const char *pragmas;
};

static bool matches(const char *pattern, const char *text)
{
	return *text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Moves *@at back to the start of the pragma that comes right before it, if there is one. */
static bool back_to_pragma(const char *text, u32 *at)
{
	u32 end = *at, start;

	while (end && g_ascii_isspace(text[end - 1]))
		end--;
	if (!memchr(text + end, '\n', *at - end))
		return false;
	for (start = end; start && text[start - 1] != '\n';)
		start--;
	start += strspn(text + start, " \t");
	if (!g_str_has_prefix(text + start, "#pragma"))
		return false;
	*at = start;
	return true;
}

/* It has only the pragmas that match @pattern, unless that is NULL. */
static struct stretch stretch_of(struct walk *walk, const struct node *node, const char *pattern)
{
	const char *text = node->text;
	struct stretch stretch;
	u32 next = node->end;

	/* clang makes a statement of its own of the pragmas that it knows. */
	if (node->kind == CXCursor_UnexposedStmt && node->last && walk->has_pragmas &&
	    memchr(text + node->start, '\n', node->last->start - node->start))
		return stretch_of(walk, node->last, pattern);
	while (g_ascii_isspace(text[next]))
		next++;
	stretch = (struct stretch){ node->start, text[next] == ';' ? next + 1 : node->end, "" };
	if (node->end > node->start && text[node->end - 1] == ';')
		stretch.end = node->end;
	for (u32 at = node->start; walk->has_pragmas && back_to_pragma(text, &at);) {
		const char *line = plan_text(walk, "%.*s", (int)strcspn(text + at, "\n"),
					     text + at);

		if (pattern && !matches(pattern, line))
			break;
		stretch.start = at;
		stretch.pragmas = plan_text(walk, "%s\n%s", line, stretch.pragmas);
	}
	return stretch;
}

static bool makes_calls(struct walk *walk, struct node *loop)
{
	return node_find(node, loop,
			 node->kind == CXCursor_CallExpr &&
				 tight_call_kind(walk->plan, node) == CALL_ANY);
}

/* Stands for the function where a goto is in no loop, and for several loops. */
static char no_loop, several_loops;

void statements_prepare(struct walk *walk)
{
	struct node *body = walk->function->body;

	walk->marks_loops = node_find(
		node, body, sites_is_loop(node) && !sites_loop_of(node) && makes_calls(walk, node));
	g_hash_table_remove_all(walk->jumps);
	for_each_node(node, body) {
		void *label, *loop, *others;

		if (node->kind != CXCursor_GotoStmt && node->kind != CXCursor_IndirectGotoStmt)
			continue;
		label = (void *)(node->kind == CXCursor_GotoStmt && node->first ?
					 node_name(node->first) :
					 intern(""));
		loop = (void *)sites_loop_of(node) ?: &no_loop;
		others = g_hash_table_lookup(walk->jumps, label) ?: loop;
		g_hash_table_insert(walk->jumps, label, others == loop ? loop : &several_loops);
	}
}

static bool is_reached_from_other_loop(struct walk *walk, const struct node *label)
{
	void *own = (void *)sites_loop_of(label) ?: &no_loop;

	return (g_hash_table_lookup(walk->jumps, node_name(label))   ?:
			g_hash_table_lookup(walk->jumps, intern("")) ?:
								       own) != own;
}

/* The statement that makes @loop the running one; for NULL, the caller's. */
static const char *mark_text(struct walk *walk, const struct counted_loop *loop)
{
	while (loop && !loop->number)
		loop = loop->parent;
	if (!loop)
		return plan_text(walk, "*%s=%s;", walk->counters, walk->outer_loops);
	return plan_text(walk, "*%s=%s<<32|%u;", walk->counters, walk->outer_loops, loop->number);
}

static struct node *body_of(const struct node *loop)
{
	return loop->kind == CXCursor_DoStmt ? loop->first : loop->last;
}

/* OpenMP takes a loop's header apart, and those of the loops that it collapses into that one. */
static struct node *count_headers(struct walk *walk, struct node *loop, struct stretch stretch)
{
	const char *clause = strstr(stretch.pragmas, "collapse");
	long depth = clause ? strtol(clause + strcspn(clause, "123456789"), NULL, 10) : 1;
	struct node *body;

	do {
		body = body_of(loop);
		for (struct node *part = loop->first; part != body; part = part->next)
			segments_count_before(walk, part, stretch.start, stretch.end);
		loop = node_find(node, body, node->kind == CXCursor_ForStmt);
	} while (--depth > 0 && loop);
	return body;
}

static void walk_header(struct walk *walk, struct node *loop)
{
	for_each_child(part, loop) {
		if (part == body_of(loop) || for_is_start(part))
			continue;
		walk->segment = NULL;
		segments_walk(walk, part);
	}
}

/* Numbers @loop, which is the stretch @whole. Under OpenMP other threads run its @body. */
static void mark_loop(struct walk *walk, struct counted_loop *loop, struct stretch whole,
		      const struct stretch *body)
{
	loop->number = walk->plan->loops->len;
	g_ptr_array_add(walk->plan->loops, loop);
	wraps_add(walk->wraps, whole.start, whole.end,
		  plan_text(walk, "{%s", mark_text(walk, loop)),
		  plan_text(walk, "%s}", mark_text(walk, loop->parent)));
	if (body)
		wraps_add(walk->wraps, body->start, body->end,
			  plan_text(walk, "{%s", mark_text(walk, loop)), "}");
}

static void walk_loop(struct walk *walk, struct node *node)
{
	struct stretch whole = stretch_of(walk, node, LOOP_PRAGMA);
	bool openmp = matches("\\b(omp|acc)\\b", whole.pragmas);
	bool simd = matches("^#pragma omp simd.*\n$", whole.pragmas);
	bool tight = !walk->tight && openmp == simd && tight_is_possible(walk, node);
	bool marked = !walk->tight && !tight && makes_calls(walk, node);
	bool counted = marked || tight ||
		       node_find(each, node, g_hash_table_contains(walk->sites, each));
	struct counted_loop *loop = pool_object(walk->plan->pool, struct counted_loop, 0, node,
						walk->file, walk->function, walk->loop);
	struct node *body = openmp ? count_headers(walk, node, whole) : body_of(node);
	struct stretch inside = stretch_of(walk, body, NULL);
	struct wrap *doubled = NULL, *simd_body = NULL;
	struct branch branch;
	u32 credit = 0;

	if (counted)
		loop->passes = segments_counter(walk, whole.start, whole.end);
	if (!openmp && for_is_start(node->first))
		segments_walk(walk, node->first);
	if (marked)
		mark_loop(walk, loop, whole, openmp ? &inside : NULL);
	if (tight) {
		doubled = wraps_add(walk->wraps, whole.start, whole.end);
		simd_body = simd ? wraps_add(walk->wraps, inside.start, inside.end) : NULL;
		credit = plan_add_counter(walk)->number;
		walk->tight = pool_array(walk->wraps->pool, struct tight_loop, 1);
	}
	branch = segments_enter(walk);
	walk->loop = loop;
	if (counted)
		loop->iterations = segments_counter(walk, inside.start, inside.end);
	segments_walk(walk, body);
	if (!openmp)
		walk_header(walk, node);
	if (tight) {
		tight_double(walk, doubled, simd_body, credit, loop->iterations);
		walk->tight = NULL;
	}
	walk->loop = loop->parent;
	segments_leave(walk, branch);
	/* The loop may have declared a name that hid another. */
	if (node->first->kind == CXCursor_DeclStmt)
		segments_forget_bases(walk);
}

static bool is_in_marked_loop(const struct walk *walk)
{
	for (const struct counted_loop *loop = walk->loop; loop; loop = loop->parent)
		if (loop->number)
			return true;
	return false;
}

/* The plain copy of a tight loop hands in its counts before the jump, so the operand is outside. */
static void walk_exit(struct walk *walk, struct node *node)
{
	struct tight_loop *tight = walk->tight;
	bool unmark = node->kind == CXCursor_ReturnStmt && is_in_marked_loop(walk);
	struct stretch stretch = stretch_of(walk, node, NULL);
	struct counted_loop *loop = walk->loop;

	if (tight) {
		list_add(walk->wraps->pool, tight->exits,
			 wraps_add(walk->wraps, stretch.start, stretch.end));
		walk->segment = NULL;
	}
	if (unmark)
		wraps_add(walk->wraps, stretch.start, stretch.end,
			  plan_text(walk, "{%s", mark_text(walk, NULL)), "}");
	walk->tight = NULL;
	walk->loop = unmark ? NULL : loop;
	segments_walk_inside(walk, node);
	walk->loop = loop;
	walk->tight = tight;
}

static void walk_label(struct walk *walk, struct node *label)
{
	struct node *next = label->last;

	segments_cut(walk);
	if (!next)
		return;
	if (label->kind == CXCursor_LabelStmt && walk->marks_loops &&
	    is_reached_from_other_loop(walk, label) && next->kind != CXCursor_DeclStmt &&
	    next->start >= label->start + 2 && next->text[next->start] != ':' &&
	    label->parent->parent->kind != CXCursor_StmtExpr) {
		struct stretch stretch = stretch_of(walk, next, NULL);

		wraps_add(walk->wraps, stretch.start, stretch.end,
			  plan_text(walk, "{%s", mark_text(walk, walk->loop)), "}");
	}
	segments_walk(walk, next);
}

static bool walk_control(struct walk *walk, struct node *node)
{
	switch (node->kind) {
	case CXCursor_ForStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
		if (!sites_is_loop(node))
			return false;
		walk_loop(walk, node);
		return true;
	case CXCursor_LabelStmt:
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		walk_label(walk, node);
		return true;
	case CXCursor_ReturnStmt:
	case CXCursor_GotoStmt:
	case CXCursor_IndirectGotoStmt:
		if (walk->function == walk->caller)
			walk_exit(walk, node);
		else
			segments_walk_inside(walk, node);
		segments_cut(walk);
		return true;
	case CXCursor_BreakStmt:
	case CXCursor_ContinueStmt:
		segments_cut(walk);
		return true;
	default:
		return false;
	}
}

/* How often the statement runs, and on which thread, is up to OpenMP. */
static void walk_construct(struct walk *walk, struct node *node, struct stretch stretch)
{
	const char *counters = walk->counters, *outer_loops = walk->outer_loops;
	bool parallel = matches(PARALLEL_PRAGMA, stretch.pragmas);

	if (parallel && walk->marks_loops)
		wraps_add(walk->wraps, stretch.start, stretch.end, "{",
			  plan_text(walk, "%s}", mark_text(walk, walk->loop)));
	if (parallel) {
		walk->counters = THREAD_COUNTERS;
		walk->outer_loops = "0ULL";
	}
	segments_cut(walk);
	if (matches("\\bomp\\s+atomic\\b", stretch.pragmas)) {
		stretch = stretch_of(walk, node, "\\batomic\\b");
		segments_count_before(walk, node, stretch.start, stretch.end);
	} else if (!walk_control(walk, node)) {
		segments_walk_inside(walk, node);
	}
	segments_cut(walk);
	walk->counters = counters;
	walk->outer_loops = outer_loops;
}

bool statements_walk(struct walk *walk, struct node *node)
{
	const struct node *parent = node->parent;

	if (walk->has_pragmas && parent->kind >= CXCursor_FirstStmt &&
	    parent->kind <= CXCursor_LastStmt && parent->kind != CXCursor_DeclStmt) {
		struct stretch stretch = stretch_of(walk, node, NULL);

		if (strstr(stretch.pragmas, " omp ")) {
			walk_construct(walk, node, stretch);
			return true;
		}
	}
	return walk_control(walk, node);
}
