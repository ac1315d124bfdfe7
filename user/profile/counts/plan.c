// SPDX-License-Identifier: GPL-2.0
#include "profile/counts/plan.h"

/*
 * The run-time library, as the program sees it. Three of its functions are not pure, but they change
 * nothing that the program reads. So the compiler may keep the program's values in registers.
 */
static const char prelude[] =
	"#pragma GCC visibility push(hidden)\n"
	"extern __thread long long *__ll_counters __attribute__((__tls_model__(\"initial-exec\")));\n"
	"extern long long *__ll_attach(void)\n"
	"	__attribute__((__pure__, __nothrow__, __cold__, __returns_nonnull__));\n"
	"extern long long __ll_sample(unsigned int, const volatile void *, unsigned long)\n"
	"	__attribute__((__pure__, __nothrow__, __cold__));\n"
	"extern long long __ll_pace(unsigned int, unsigned int, unsigned int)\n"
	"	__attribute__((__pure__, __nothrow__));\n"
	"extern void __ll_allocated(unsigned int, const volatile void *, unsigned long);\n"
	"extern void __ll_freed(const volatile void *);\n"
	"#pragma GCC visibility pop\n";

bool plan_has_text(const struct node *node, const char *text)
{
	return memmem(node->text + node->start, node->end - node->start, text, strlen(text));
}

static bool starts_threads(const struct definition *function)
{
	const struct node *body = function->body;

	return body &&
	       (plan_has_text(body, "thread_create") || plan_has_text(body, "thrd_create") ||
		plan_has_text(body, "thread_new") || plan_has_text(body, "#pragma omp"));
}

static GPtrArray *new_table(struct pool *pool, u32 reserved)
{
	GPtrArray *table = pool_adopt(pool, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);

	g_ptr_array_set_size(table, reserved);
	return table;
}

struct plan *plan_new(struct facts *facts, struct pool *pool)
{
	return pool_object(pool, struct plan, facts, pool,
			   !!list_find(file, facts->files,
				       list_find(function, file->unit.definitions,
						 starts_threads(function))),
			   new_table(pool, COUNTER_HEAP(facts->records.nr)), new_table(pool, 1),
			   pool_array(pool, struct planned_record, facts->records.nr + 1),
			   pool_array(pool, struct definitions, facts->files.nr + 1),
			   pool_table(pool, NULL, NULL));
}

struct counter *plan_add_counter(struct walk *walk)
{
	struct plan *plan = walk->plan;
	struct counter *counter = pool_object(plan->pool, struct counter, plan->counters->len,
					      !!walk->tight);

	g_ptr_array_add(plan->counters, counter);
	if (walk->tight) {
		counter->local = walk->tight->counters.nr;
		list_add(walk->wraps->pool, walk->tight->counters, counter);
		g_ptr_array_add(plan->counters, NULL);
	}
	return counter;
}

static void index_sites(struct walk *walk, struct pool *pool)
{
	struct plan *plan = walk->plan;

	for_each(site, sites_of(plan->facts, walk->file)) {
		struct sites *here = g_hash_table_lookup(walk->sites, site->node);

		if (site->how == SITE_EXPOSED) {
			list_add(plan->pool, plan->records[site->record->number].uncounted, site);
			continue;
		}
		if (!here) {
			here = pool_array(pool, struct sites, 1);
			g_hash_table_insert(walk->sites, site->node, here);
		}
		for_each(each, sites_followed(plan->facts, walk->file, site))
			list_add(pool, *here, each);
	}
}

static GHashTable *changed_names(struct pool *pool, const struct definition *function)
{
	GHashTable *names = pool_table(pool, NULL, NULL);

	for_each_node(node, function->body)
		if ((node->kind == CXCursor_DeclRefExpr && sites_is_changed(node)) ||
		    (node->kind == CXCursor_VarDecl && sites_loop_of(node)))
			g_hash_table_add(names, (void *)node_name(node));
	return names;
}

static void plan_function(struct walk walk, struct definition *function)
{
	size_t nr_before = walk.wraps->all.nr;
	struct wrap *body;

	walk.function = function;
	walk.caller = function;
	walk.changed = changed_names(walk.wraps->pool, function);
	walk.has_pragmas = plan_has_text(function->body, "#pragma");
	statements_prepare(&walk);
	body = wraps_add(walk.wraps, function->body->start, function->body->end);
	segments_cut(&walk);
	segments_walk(&walk, function->body);
	if (walk.wraps->all.nr == nr_before + 1)
		return;
	body->before =
		pool_printf(walk.wraps->pool, "{long long *const __ll_c=" THREAD_COUNTERS ";%s",
			    walk.marks_loops ? "const unsigned long long __ll_outer=*__ll_c;" : "");
	body->after = "}";
}

char *plan_file(struct plan *plan, struct facts_file *file)
{
	struct pool pool __pool = {};
	const char *text = file->unit.text;
	struct wraps wraps = { &pool, text };
	struct walk walk = { plan,
			     file,
			     pool_table(&pool, NULL, NULL),
			     &wraps,
			     &wraps,
			     .counters = "__ll_c",
			     .outer_loops = "__ll_outer",
			     .assigned = pool_table(&pool, NULL, NULL),
			     .jumps = pool_table(&pool, NULL, NULL) };
	/* The first line names the source. */
	size_t first_line = text[0] == '#' ? strcspn(text, "\n") : 0;
	GString *out;

	index_sites(&walk, &pool);
	for_each(function, file->unit.definitions) {
		if (function->body && function->abandoned)
			list_add(plan->pool, plan->unread[file->number], function);
		else if (function->body && function->body->kind == CXCursor_CompoundStmt)
			plan_function(walk, function);
	}
	if (!list_find(wrap, wraps.all, wrap->before))
		return NULL;
	out = g_string_new_len(text, first_line);
	g_string_append_printf(out, "%s%s", first_line ? "\n" : "", prelude);
	wraps_write(&wraps, out, first_line, strlen(text), false);
	return g_string_free(out, false);
}
