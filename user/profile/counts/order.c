// SPDX-License-Identifier: GPL-2.0
/*
 * The addresses tell a sequence, a stride and a random order apart. They cannot tell a chase from a
 * random order, so that is read from the source: a value that the loop reads in a record flows, through
 * a few assignments, into the expression by which it finds that record.
 */
#include "profile/counts/tally.h"

/* An order holds if this share of the steps follows it. Loops start again, and skip records. */
#define MAJORITY 0.6
#define ONE_WAY 0.9
/* A function may serve several sequences in turn, so a step may be from any of the latest records. */
#define REMEMBERED 4
/* Steps of uneven length make a stride if most are no longer than this. */
#define MAX_UNEVEN_STRIDE 16
/* What malloc() adds to a block at the most. */
#define HEAP_OVERHEAD 24
#define MAX_ASSIGNMENTS 3

/* Sums of weights. */
struct steps {
	u64 size, adjacent_bytes;
	double all, seen, pairs, changes, adjacent, even, rising;
	double by_length[MAX_UNEVEN_STRIDE + 1];
	/* The commonest even step, by a majority vote. */
	u64 candidate;
	double votes;
};

static u64 distance(u64 a, u64 b)
{
	return a > b ? a - b : b - a;
}

static void add_step(struct steps *steps, u64 from, u64 to, bool even, double weight)
{
	u64 bytes = distance(from, to), length = (bytes + steps->size / 2) / steps->size;

	steps->changes += weight;
	steps->adjacent += bytes <= steps->adjacent_bytes ? weight : 0;
	steps->rising += to > from ? weight : 0;
	if (length <= MAX_UNEVEN_STRIDE)
		steps->by_length[length] += weight;
	if (!even)
		return;
	steps->even += weight;
	steps->votes += length == steps->candidate ? weight : -weight;
	if (steps->votes < 0) {
		steps->candidate = length;
		steps->votes = -steps->votes;
	}
}

static void add_burst(struct steps *steps, const struct burst *burst, u32 caller)
{
	u64 latest[REMEMBERED] = {}, last_step = 0;
	double weight = tally_weight(burst);

	steps->all += burst->weight;
	for (u32 i = 0; i < burst->nr_samples; i++) {
		u64 to = burst->samples[i].address, from = latest[0];

		if (caller != ANY_CALLER && burst->samples[i].loop != caller)
			continue;
		steps->seen += weight;
		steps->pairs += from ? weight : 0;
		if (to == from)
			continue;
		for (u32 j = 1; j < REMEMBERED && distance(from, to) > steps->adjacent_bytes; j++)
			if (to != latest[j] && distance(latest[j], to) <= steps->adjacent_bytes)
				from = latest[j];
		if (from && to != latest[1]) {
			add_step(steps, from, to, to - from == last_step, weight);
			last_step = to - from;
		}
		memmove(latest + 1, latest, sizeof(latest) - sizeof(*latest));
		latest[0] = to;
	}
}

/* The usual step in records, or 0 if there is none. */
static u64 stride_of(const struct steps *steps)
{
	double so_far = 0;

	if (steps->adjacent >= MAJORITY * steps->changes)
		return 1;
	if (steps->even >= MAJORITY * steps->changes)
		return MAX(steps->candidate, 1);
	if (MAX(steps->rising, steps->changes - steps->rising) < ONE_WAY * steps->changes)
		return 0;
	for (u64 length = 0; length <= MAX_UNEVEN_STRIDE; length++) {
		so_far += steps->by_length[length];
		if (so_far >= steps->changes / 2)
			return length > 2 ? length : 1;
	}
	return 0;
}

struct movement order_observe(const struct tallied *tallied, const struct counter *counter,
			      u32 caller)
{
	const struct profile_record *record = tallied->record;
	struct steps steps = { record->size, record->size };
	u64 stride;

	if (record->placement == PLACEMENT_SINGLY)
		steps.adjacent_bytes += HEAP_OVERHEAD;
	for_each(burst, counter->bursts)
		add_burst(&steps, burst, caller);
	stride = stride_of(&steps);
	return (struct movement){ steps.all ? steps.seen / steps.all : 1,
				  steps.pairs ? steps.changes / steps.pairs : NAN,
				  stride > 1 ? LL_STRIDE :
				  stride     ? LL_SEQUENTIAL :
					       LL_RANDOM,
				  stride };
}

static bool has_name(struct node *node, const char *name)
{
	return (node->kind == CXCursor_DeclRefExpr || node->kind == CXCursor_MemberRefExpr) &&
	       node_name(node) == name;
}

/* A list's cursors may be in an array, as in list->current[level]. */
static const char *target_name(struct node *target)
{
	target = node_inner(target);
	if (target->kind == CXCursor_ArraySubscriptExpr && type_has_target(target->type))
		target = node_inner(target->first);
	return node_name(target);
}

/* The variable or member that takes the value of @node or one made from it; or NULL. */
static const char *receiver_of(struct node *node, const struct counted_loop *code)
{
	for (struct node *user; (user = node->parent); node = user) {
		if (user->kind == CXCursor_VarDecl)
			return node_name(user);
		if (!clang.isExpression(user->kind) ||
		    (user->kind == CXCursor_ConditionalOperator && node == user->first))
			break;
		if (node_is_assignment(user) && node != user->first)
			return target_name(user->first);
		if (user->kind == CXCursor_CallExpr && code->node == code->function->root &&
		    node_name(user) == code->function->symbol) {
			user = node_parameter(code->node, node_argument_number(node));
			return user ? node_name(user) : NULL;
		}
	}
	return NULL;
}

static bool flows_to_base(struct node *value, const struct site *site,
			  const struct counted_loop *code, GHashTable *seen, u32 assignments)
{
	const char *name = receiver_of(value, code);

	if (!name || !*name || !g_hash_table_add(seen, (void *)name))
		return false;
	if (node_find(node, site->base, has_name(node, name)))
		return true;
	return assignments > 1 &&
	       node_find(node, code->node,
			 node->kind == CXCursor_DeclRefExpr && has_name(node, name) &&
				 flows_to_base(node, site, code, seen, assignments - 1));
}

/* As in p = next_of(p). */
static bool is_step_by_call(const struct tallied *tallied, const struct counted_loop *code,
			    struct node *call)
{
	const char *name;

	if (call->kind != CXCursor_CallExpr ||
	    facts_record_of(tallied->tally->plan->facts, code->file, type_target(call->type)) !=
		    tallied->source)
		return false;
	name = receiver_of(call, code);
	return name && node_find(node, call, has_name(node, name));
}

bool order_is_chased(const struct tallied *tallied, const struct counted_loop *code)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for_each(counted, tallied->planned->counted) {
		const struct site *site = counted->site;

		if (site->function != code->function || !counted->counter->total ||
		    site->how & LL_WRITE || site->base_kind == BASE_LOCAL ||
		    site->loop != (code->node == code->function->root ? NULL : code->node))
			continue;
		g_hash_table_remove_all(seen);
		if (flows_to_base(site->node, site, code, seen, MAX_ASSIGNMENTS))
			return true;
	}
	return node_find(node, code->node, is_step_by_call(tallied, code, node));
}
