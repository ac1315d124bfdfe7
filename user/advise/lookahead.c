// SPDX-License-Identifier: GPL-2.0
/*
 * To add software prefetch to a loop without changing it, the pass is cut into short steps, and the
 * lines that each step touches are listed beforehand. Before each step runs, those of a later step
 * are prefetched.
 */
#include <stdint.h>

#include "advise/lookahead.h"
#include "base/machine.h"

/* A step is about as many lines as a core can wait for at once. */
#define STEP_LINES 16
#define STEPS_AHEAD 2
/* Fewer records in a row than this would miss the vector loop. */
#define VECTOR_RECORDS 64
#define RECENT_LINES 1024

struct step {
	/* Its first entry, and the place of its first line in the list. */
	u64 entry, line;
};

struct lookahead {
	const struct ll_pass *pass;
	/* The addresses of the lines, as the pass first touches them. */
	GPtrArray *lines;
	/* After the last step come STEPS_AHEAD + 1 empty ones. */
	GArray *steps;
	char *recent[RECENT_LINES];
};

static void add_bytes(struct lookahead *lookahead, char *start, u64 size)
{
	for (char *line = start - (uintptr_t)start % LL_LINE_BYTES; line < start + size;
	     line += LL_LINE_BYTES) {
		char **slot = &lookahead->recent[ll_mix((uintptr_t)line) % RECENT_LINES];

		if (*slot != line)
			g_ptr_array_add(lookahead->lines, line);
		*slot = line;
	}
}

static void add_entry(struct lookahead *lookahead, const GArray *fields, u64 entry)
{
	const struct ll_pass *pass = lookahead->pass;
	const u32 *index = (const u32 *)pass->route->index.memory;
	u64 record = index ? index[entry] : entry * pass->route->order.stride;

	for (u32 i = 0; i < fields->len; i++) {
		u32 field = g_array_index(fields, u32, i);

		add_bytes(lookahead, ll_store_at(pass->store, field, record),
			  pass->spec->contents.record->fields[field].size);
	}
}

/* A step starts at a multiple of this. */
static u64 step_unit(const struct ll_pass *pass)
{
	u64 visit = pass->spec->loop->pair ? 2 : 1, block = visit * pass->store->layout->lanes;

	if (pass->route->order.kind != LL_SEQUENTIAL)
		return visit;
	return ll_round_up(VECTOR_RECORDS, block);
}

static void add_step(struct lookahead *lookahead, u64 entry)
{
	struct step step = { entry, lookahead->lines->len };

	g_array_append_val(lookahead->steps, step);
}

struct lookahead *lookahead_new(const struct ll_pass *pass)
{
	/* An array may take twice what it holds, and there is one for each layout. */
	u64 most = ll_min(machine_free_bytes() / 8 / sizeof(void *), G_MAXINT), step_end = 0;
	g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(u32));
	struct lookahead *lookahead = g_new0(struct lookahead, 1);
	u64 unit = step_unit(pass);

	lookahead->pass = pass;
	lookahead->lines = g_ptr_array_new();
	lookahead->steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	for (u32 field = 0; field < pass->spec->contents.record->nr_fields; field++)
		if (pass->spec->loop->access[field])
			g_array_append_val(fields, field);

	for (u64 first = 0; first < pass->route->entries; first += unit) {
		if (lookahead->lines->len > most) {
			lookahead_delete(lookahead);
			return NULL;
		}
		if (lookahead->lines->len >= step_end) {
			add_step(lookahead, first);
			step_end = lookahead->lines->len + STEP_LINES;
		}
		for (u64 entry = first; entry < ll_min(first + unit, pass->route->entries); entry++)
			add_entry(lookahead, fields, entry);
	}
	for (u32 i = 0; i < STEPS_AHEAD + 1; i++)
		add_step(lookahead, pass->route->entries);
	return lookahead;
}

void lookahead_delete(struct lookahead *lookahead)
{
	g_ptr_array_unref(lookahead->lines);
	g_array_unref(lookahead->steps);
	g_free(lookahead);
}

/* The control's mask turns each address into that of the first line, which stays in L1. */
static void run_pass(const struct lookahead *lookahead, struct ll_span *span, uintptr_t mask)
{
	const struct step *step = (const struct step *)lookahead->steps->data;
	char *const *lines = (char *const *)lookahead->lines->pdata;
	uintptr_t fixed = (uintptr_t)lines[0] & ~mask;

	for (; step->entry < lookahead->pass->route->entries; step++) {
		for (u64 i = step[STEPS_AHEAD].line; i < step[STEPS_AHEAD + 1].line; i++)
			__builtin_prefetch((void *)(((uintptr_t)lines[i] & mask) | fixed));
		span->first = step[0].entry;
		span->last = step[1].entry;
		lookahead->pass->code(span, 0);
	}
}

double lookahead_time(const struct lookahead *lookahead, u64 passes, bool prefetch)
{
	struct ll_span span = ll_pass_span(lookahead->pass);
	u64 saved, ns;

	span.passes = 1;
	saved = ll_pass_slice_begin(lookahead->pass);
	ns = ll_host_clock_ns();
	for (u64 i = 0; i < passes; i++)
		run_pass(lookahead, &span, prefetch ? UINTPTR_MAX : 0);
	ns = ll_host_clock_ns() - ns;
	ll_host_slice_end(saved);
	return (double)ns / (double)(passes * lookahead->pass->route->entries);
}
