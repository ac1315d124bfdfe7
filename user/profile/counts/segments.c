// SPDX-License-Identifier: GPL-2.0
/*
 * A segment is code that runs as a whole or not at all, so one counter serves all its sites. It ends at
 * a jump, a label or a call that may not return, and goes on past a branch or a loop that has none of
 * those. Each distinct base in a segment, such as p or a[i], has a counter that samples its address.
 * The first of them is also the segment's own, so a mere counter is left only where there is no base.
 */
#include "profile/counts/plan.h"

/* How many bases of a segment are remembered. */
#define OPEN_BASES 8
/* A huge function samples the pointers that it never changes at so many places at the most. */
#define HUGE_BYTES 4000
#define MAX_FIXED_BASES 16

struct segment {
	struct counter *counter;
	/* Steps that counter, until a base takes it over. */
	struct wrap *step;
	struct open_base {
		struct counter *counter;
		u32 nr_assignments;
	} bases[OPEN_BASES];
	u32 nr_bases;
};

void segments_cut(struct walk *walk)
{
	walk->segment = NULL;
	walk->nr_cuts++;
}

void segments_forget_bases(struct walk *walk)
{
	if (walk->segment)
		walk->segment->nr_bases = 0;
}

struct branch segments_enter(struct walk *walk)
{
	return (struct branch){ g_steal_pointer(&walk->segment), walk->nr_cuts };
}

void segments_leave(struct walk *walk, struct branch branch)
{
	walk->segment = walk->nr_cuts == branch.nr_cuts ? branch.segment : NULL;
}

static struct segment *own_segment(struct walk *walk)
{
	if (!walk->segment)
		walk->segment = pool_array(walk->wraps->pool, struct segment, 1);
	return walk->segment;
}

/* Steps @counter ahead of a stretch. @marks are what opens, parts and closes the two, as in "(,)". */
static struct wrap *add_step(struct walk *walk, const struct counter *counter, u32 start, u32 end,
			     const char *marks)
{
	return wraps_add(walk->wraps, start, end,
			 plan_text(walk, "%c--%s[%u]%c", marks[0], walk->counters, counter->number,
				   marks[1]),
			 marks + 2,
			 counter->doubled ? plan_text(walk, "%c++__ll_n[%u]%c", marks[0],
						      counter->local, marks[1]) :
					    NULL,
			 marks + 2);
}

static struct counter *segment_counter(struct walk *walk, u32 start, u32 end, const char *marks)
{
	struct segment *segment = own_segment(walk);

	if (!segment->counter) {
		segment->counter = plan_add_counter(walk);
		segment->step = add_step(walk, segment->counter, start, end, marks);
	}
	return segment->counter;
}

struct counter *segments_counter(struct walk *walk, u32 start, u32 end)
{
	return segment_counter(walk, start, end, "{;}");
}

static bool is_name(const struct node *node)
{
	return node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr;
}

/* Whether evaluating it again changes nothing and gives the same. */
static bool is_pure(struct node *expression)
{
	return !node_find(
		node, expression,
		node->kind == CXCursor_CallExpr || node->kind == CXCursor_StmtExpr ||
			node->kind == CXCursor_CompoundLiteralExpr || node_is_assignment(node) ||
			(node->kind == CXCursor_UnexposedExpr && !node_is_implicit_cast(node)));
}

static bool is_same_base(const struct site *a, const struct site *b)
{
	const struct node *x = node_inner(a->base), *y = node_inner(b->base);

	return a->record == b->record && x->end - x->start == y->end - y->start &&
	       !memcmp(x->text + x->start, y->text + y->start, x->end - x->start);
}

static struct counter *find_base(struct walk *walk, const struct site *site)
{
	struct segment *segment = own_segment(walk);

	for (u32 i = 0; i < MIN(segment->nr_bases, OPEN_BASES); i++) {
		const struct open_base *open = &segment->bases[i];

		if (is_same_base(open->counter->sampled, site) && is_pure(site->base) &&
		    !node_find(node, site->base,
			       is_name(node) && GPOINTER_TO_UINT(g_hash_table_lookup(
							walk->assigned, node_name(node))) >
							open->nr_assignments))
			return open->counter;
	}
	return NULL;
}

static struct counter *sampling_counter(struct walk *walk, const struct site *site)
{
	struct segment *segment = own_segment(walk);
	struct counter *counter = segment->step ? segment->counter : plan_add_counter(walk);

	if (segment->step)
		*segment->step = (struct wrap){ segment->step->start, segment->step->end,
						.sequence = segment->step->sequence };
	segment->step = NULL;
	counter->sampled = site;
	segment->counter = segment->counter ?: counter;
	counter->loop = walk->loop;
	list_add(walk->plan->pool, walk->plan->records[site->record->number].sampling, counter);
	return counter;
}

/* The statement that steps @counter, and takes a sample if one is due. */
static const char *sampling_text(struct walk *walk, const struct counter *counter,
				 const char *address, const char *offset)
{
	const struct counted_loop *top = walk->loop;

	while (top && top->parent)
		top = top->parent;
	return plan_text(walk, "if(__builtin_expect(--%s[%u]<0,0))%s[%u]=__ll_sample(%u,%s,%s);",
			 walk->counters, counter->number, walk->counters, counter->number,
			 counter->number | (top && top->number ? COUNTER_IN_LOOP : 0), address,
			 offset);
}

static const char *source_of(struct walk *walk, const struct node *node)
{
	return plan_text(walk, "(%.*s)", node->end - node->start, walk->wraps->text + node->start);
}

static const char *address_of(struct walk *walk, const struct site *site)
{
	return plan_text(walk, "%s%s", site->base_kind == BASE_OBJECT ? "&" : "",
			 source_of(walk, site->base));
}

static struct node *index_of(const struct site *site)
{
	struct node *first = site->element->first;

	return type_has_target(first->type) ? site->element->last : first;
}

static void wrap_base(struct walk *walk, const struct site *site, const struct counter *counter)
{
	const char *name = plan_text(walk, "__ll_p%u", counter->number);
	bool object = site->base_kind == BASE_OBJECT;

	wraps_add(walk->wraps, site->base->start, site->base->end,
		  plan_text(walk, "(%s({__auto_type %s=%s(", object ? "*" : "", name,
			    object ? "&" : "&*"),
		  plan_text(walk, ");%s%s;}))", sampling_text(walk, counter, name, "0"), name),
		  counter->doubled ? plan_text(walk, "(%s(++__ll_n[%u],%s(", object ? "*" : "",
					       counter->local, object ? "&" : "") :
				     NULL,
		  ")))");
}

/* Threads that use different elements of one array share its line, but not its bytes. */
static void wrap_index(struct walk *walk, const struct site *site, struct counter *counter)
{
	const char *name = plan_text(walk, "__ll_i%u", counter->number);
	const char *offset = plan_text(walk, "%s*%lluUL", name, type_size(site->element->type));
	const struct node *index = index_of(site);

	counter->indexed = true;
	wraps_add(walk->wraps, index->start, index->end, plan_text(walk, "({long %s=(", name),
		  plan_text(walk, ");%s%s;})",
			    sampling_text(walk, counter, address_of(walk, site), offset), name),
		  counter->doubled ? plan_text(walk, "(++__ll_n[%u],", counter->local) : NULL, ")");
}

static struct counted_site *add_site(struct walk *walk, const struct site *site,
				     struct counter *counter, bool sampled)
{
	struct plan *plan = walk->plan;
	struct counted_site *counted = list_add_new(plan->pool,
						    plan->records[site->record->number].counted,
						    site, walk->file, counter);

	return sampled ? list_add(plan->pool, counter->sites, counted) : counted;
}

/* The counter of a call such as memset(a, 0, n * sizeof(*a)) counts records. */
static void count_many(struct walk *walk, const struct site *site)
{
	u64 size = type_size(type_element(type_target(site->base->type)));
	struct counter *counter = plan_add_counter(walk);
	const struct node *at = site->length ?: site->base;
	const char *name = plan_text(walk, "__ll_l%u", counter->number);
	struct counted_loop *call = pool_object(walk->plan->pool, struct counted_loop, 0,
						site->node, walk->file, site->function);
	const char *step = plan_text(walk, "%s[%u]-=(%s*%lluULL+%llu)/%llu", walk->counters,
				     counter->number, site->length ? name : "1", site->unit_bytes,
				     size - 1, size);

	call->passes = segment_counter(walk, at->start, at->end, "(,)");
	if (site->length)
		wraps_add(walk->wraps, at->start, at->end,
			  plan_text(walk, "({unsigned long %s=(", name),
			  plan_text(walk, ");%s;%s;})", step, name));
	else
		wraps_add(walk->wraps, at->start, at->end, plan_text(walk, "(%s,", step), ")");
	add_site(walk, site, counter, false)->call = call;
}

/*
 * The branch at each sample makes a huge function several times slower to compile, and such a function
 * mostly works on what one pointer leads to. Only a search for sharing needs each of those addresses.
 */
static bool needs_samples(struct walk *walk, const struct site *site)
{
	struct node *base = node_inner(site->base);

	return walk->plan->threaded || walk->tight ||
	       walk->function->body->end - walk->function->body->start < HUGE_BYTES ||
	       base->kind != CXCursor_DeclRefExpr ||
	       (site->base_kind == BASE_POINTER &&
		(!node_is_local(base) || g_hash_table_contains(walk->changed, node_name(base)))) ||
	       walk->nr_fixed_bases++ < MAX_FIXED_BASES;
}

static void count_site(struct walk *walk, const struct site *site)
{
	struct plan *plan = walk->plan;
	struct counter *counter;

	if (site->unit_bytes &&
	    !allocations_hold_one(type_element(type_target(site->base->type)))) {
		count_many(walk, site);
		return;
	}
	/* A statement expression around a compound literal would end its life. */
	if (site->base_kind == BASE_LOCAL ||
	    node_find(node, site->base, node->kind == CXCursor_CompoundLiteralExpr)) {
		if (site->value)
			add_site(walk, site,
				 segment_counter(walk, site->value->start, site->value->end, "(,)"),
				 false);
		else
			list_add(plan->pool, plan->records[site->record->number].uncounted, site);
		return;
	}
	if (plan->threaded && site->element && is_pure(site->base)) {
		counter = sampling_counter(walk, site);
		wrap_index(walk, site, counter);
	} else {
		counter = find_base(walk, site);
	}
	if (!counter) {
		counter = sampling_counter(walk, site);
		counter->silent = !needs_samples(walk, site);
		if (!counter->silent)
			wrap_base(walk, site, counter);
		else if (site->base_kind == BASE_POINTER)
			add_step(walk, counter, site->base->start, site->base->end, "(,)");
		else
			wraps_add(walk->wraps, site->base->start, site->base->end,
				  plan_text(walk, "(*(--%s[%u],&", walk->counters, counter->number),
				  "))");
		walk->segment->bases[walk->segment->nr_bases++ % OPEN_BASES] =
			(struct open_base){ counter, walk->nr_assignments };
	}
	add_site(walk, site, counter, true);
}

static struct sites sites_at(struct walk *walk, struct node *node)
{
	const struct sites *sites = g_hash_table_lookup(walk->sites, node);

	return sites ? *sites : (struct sites){};
}

void segments_count_before(struct walk *walk, struct node *root, u32 start, u32 end)
{
	for_each_node(node, root) {
		for_each(site, sites_at(walk, node)) {
			const char *offset = "0";
			struct counter *counter;

			if (site->base_kind == BASE_LOCAL || !is_pure(site->node)) {
				add_site(walk, site, segments_counter(walk, start, end), false);
				continue;
			}
			counter = sampling_counter(walk, site);
			counter->indexed = site->element;
			if (site->element)
				offset = plan_text(walk, "%s*%lluUL",
						   source_of(walk, index_of(site)),
						   type_size(site->element->type));
			wraps_add(walk->wraps, start, end,
				  plan_text(walk, "{%s",
					    sampling_text(walk, counter, address_of(walk, site),
							  offset)),
				  "}");
			add_site(walk, site, counter, true);
		}
	}
}

/* Bases that mention the name of @target may now be others. For a[i] and *p, that is a and p. */
static void note_assignment(struct walk *walk, struct node *target)
{
	if (target->kind != CXCursor_VarDecl)
		target = node_find(node, target, is_name(node));
	if (target)
		g_hash_table_insert(walk->assigned, (void *)node_name(target),
				    GUINT_TO_POINTER(++walk->nr_assignments));
}

static void walk_children(struct walk *walk, struct node *node)
{
	bool choice = sites_is_choice(node);

	for_each_child(child, node) {
		struct branch branch;

		if (!sites_is_evaluated(child))
			continue;
		if (!choice || child == node->first) {
			segments_walk(walk, child);
			continue;
		}
		branch = segments_enter(walk);
		segments_walk(walk, child);
		segments_leave(walk, branch);
	}
}

static void finish_call(struct walk *walk, struct node *call)
{
	enum call_kind kind = tight_call_kind(walk->plan, call);

	if (kind == CALL_QUICK)
		return;
	if (walk->tight) {
		tight_copy_callee(walk, call);
		return;
	}
	allocations_hook(walk, call);
	if (kind == CALL_ANY)
		segments_cut(walk);
}

void segments_walk(struct walk *walk, struct node *node)
{
	if (!clang.isExpression(node->kind) || walk->has_pragmas)
		if (statements_walk(walk, node))
			return;
	segments_walk_inside(walk, node);
}

void segments_walk_inside(struct walk *walk, struct node *node)
{
	walk_children(walk, node);
	for_each(site, sites_at(walk, node))
		count_site(walk, site);
	if (node->kind == CXCursor_CallExpr)
		finish_call(walk, node);
	else if (node->kind == CXCursor_VarDecl)
		note_assignment(walk, node);
	else if (node_is_assignment(node))
		note_assignment(walk, node->first);
	else if (node->kind == CXCursor_GCCAsmStmt)
		segments_cut(walk);
	/* The names that a block declares may mean other variables after it. */
	if (node->kind == CXCursor_CompoundStmt &&
	    node_find_child(statement, node, statement->kind == CXCursor_DeclStmt))
		segments_forget_bases(walk);
}
