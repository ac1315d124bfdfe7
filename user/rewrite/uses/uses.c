// SPDX-License-Identifier: GPL-2.0
#include "base/interrupt.h"
#include "rewrite/uses/inquiry.h"

struct uses {
	struct graph *graph;
	struct unseen *unseen;
	/* By the record's number; NULL until it is asked for. */
	struct record_uses **answers;
};

int uses_read(struct facts *facts, struct uses **result)
{
	struct uses *uses = pool_object(facts->pool, struct uses, graph_read(facts));

	uses->answers = pool_array(facts->pool, struct record_uses *, facts->records.nr + 1);
	uses->unseen = unseen_read(uses->graph);
	*result = uses;
	return interrupt_pending() ? -EINTR : 0;
}

/* Bison's parsers lay their stacks one after another, and this union only gives their alignment. */
static bool is_parser_stack(const struct shape *shape)
{
	return shape->kind == SHAPE_UNION && !strcmp(shape->name, "yyalloc") &&
	       shape_member(shape, intern("yyss_alloc"));
}

static void add_holder(struct inquiry *inquiry, struct shape *shape)
{
	if (inquiry_contains(inquiry, shape))
		return;
	if (is_parser_stack(shape)) {
		inquiry_refuse(inquiry,
			       (struct finding){ shape->spot, "embedded",
						 "the parser keeps it on a stack of its own" },
			       CHANGE_ALIGNMENT | CHANGE_GROUPS);
		return;
	}
	list_add(pool_scratch(), inquiry->holders, shape);
	for_each(member, shape->embeddings)
		add_holder(inquiry, member->owner);
}

static bool is_pending(const struct search *search)
{
	return search->steps && search->next < search->steps->len;
}

/* A copy leads to further origins, and an origin to further uses. */
static void search_both_ways(struct trace *trace)
{
	do {
		trace_backward(trace);
		trace_forward(trace);
	} while (is_pending(&trace->backward));
}

static void trace_holder(struct inquiry *inquiry, struct shape *shape)
{
	g_autoptr(GHashTable) accounted = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);
	struct trace trace = { inquiry,
			       inquiry->graph,
			       shape,
			       .accounted = accounted,
			       .origins = origins,
			       .in_arrays = shape->in_arrays };

	trace_find_sizes(&trace);
	trace_start_backward(&trace);
	trace_backward(&trace);
	trace_start_forward(&trace);
	search_both_ways(&trace);
	for_each(member, shape->members) {
		if (member->offset)
			trace_offsets(&trace, member);
		if (member->address && shape->kind == SHAPE_STRUCT &&
		    !inquiry_contains(inquiry, member->shape))
			trace_member(&trace, member, (struct step){ member->address });
	}
	search_both_ways(&trace);
	trace_finish_forward(&trace);
	trace_judge_sizes(&trace);
	search_clear(&trace.forward);
	search_clear(&trace.backward);
	bitset_clear(&trace.held);
	g_hash_table_unref(trace.sizes);
}

static int compare_obstacles(const void *left, const void *right)
{
	const struct record_obstacle *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->place.path, b->place.path)	       ?:
		       (int)a->place.line - (int)b->place.line ?:
		       strcmp(a->reason, b->reason)	       ?:
								 (int)a->tie - (int)b->tie;
}

static void inquire(struct uses *uses, struct record_uses *answer)
{
	const struct struct_definition *definition = answer->record->definitions.at[0];
	g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       NULL);
	g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct inquiry inquiry = { uses->graph, answer,
				   shape_of(uses->graph, definition->file, definition->type),
				   .reported = reported, .listed = listed };

	add_holder(&inquiry, inquiry.record);
	for_each(site, inquiry.record->sites)
		inquiry_add_site(&inquiry, site);
	for_each(holder, inquiry.holders)
		trace_holder(&inquiry, holder);
	inquiry_check_definitions(&inquiry);
	unseen_check(uses->unseen, &inquiry);
	for_each(site, uses_sites(answer, SITE_FREE))
		site->shared |= inquiry.mixed;
	answer->indexed |= inquiry.record->indexed;
	if (answer->obstacles.nr)
		qsort(answer->obstacles.at, answer->obstacles.nr, sizeof(void *),
		      compare_obstacles);
	bitset_clear(&inquiry.reached);
}

const struct record_uses *uses_of(struct uses *uses, const struct facts_record *record)
{
	struct record_uses **answer = &uses->answers[record->number];

	if (!*answer) {
		*answer = pool_object(uses->graph->pool, struct record_uses, record);
		inquire(uses, *answer);
	}
	return *answer;
}
