// SPDX-License-Identifier: GPL-2.0
/*
 * made_up.c says which values are made up, and visit.c which accesses and what work they decide. The
 * first of those whose test the pass really reaches is the loop's guard. The search is made for the
 * inputs that layoutlab supplies, then for the fields that the init forgets, and last for branches
 * on real values that so short a pass lets the processor learn.
 */
#include "source/c/compile.h"

#include "source/c/pattern.h"
#include "source/c/reach.h"
#include "source/c/record.h"
#include "source/c/visit.h"

/* A longer pass is traced over this many records. */
#define MAX_TRACED_COUNT (1 << 20)

struct search {
	struct program *program;
	const struct loop *loop;
	u64 count;
	/* For each field, whether the trace has an access to it; NULL until it is needed. */
	bool *touched;
};

static void mark_touched(void *touched, const struct access *accesses, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		((bool *)touched)[accesses[i].field] = true;
}

static int trace_fields(struct search *search)
{
	struct experiment *experiment = search->program->experiment;
	const struct loop *loop = search->loop;
	u64 count = MIN(search->count, MAX_TRACED_COUNT);
	struct ll_error error;

	if (search->touched)
		return 0;
	if (ll_order_check(&loop->order, count, loop->core.pair, &error))
		count = search->count;
	search->touched = pool_array(pool_scratch(), bool, experiment->record.nr_fields);
	return compile_trace(experiment, loop, count, mark_touched, search->touched);
}

/* Whether the pass may have read a made-up value in @test. The trace tells that of fields alone. */
static bool was_reached(const struct search *search, const struct made_up *made_up,
			struct node *test)
{
	u32 first, end;

	if (!made_up_remedy(made_up, test))
		return false;
	if (test->use) {
		end = part_fields(test->use->part, &search->program->record, &first);
		return memchr(search->touched + first, true, end - first);
	}
	return !test->first || node_find_child(child, test, was_reached(search, made_up, child));
}

static const char *test_phrase(const struct node *test)
{
	return phrase("`%s` at %s", node_text(test), node_place(test));
}

static void describe(struct guard *guard, const struct search *search,
		     struct visit_accesses accesses, const struct visit_access *guarded)
{
	struct experiment *experiment = search->program->experiment;
	const struct ll_loop *loop = &search->loop->core;
	u8 *least = pool_array(&experiment->study->pool, u8, experiment->record.nr_fields);
	const struct ll_loop lean = { .access = least };

	for_each(access, accesses)
		if (access->field != VISIT_WORK && access->entry.certainty == ACCESS_ALWAYS)
			least[access->field] = loop->access[access->field];
	if (!ll_loop_accesses(&experiment->record, &lean, LL_READ | LL_WRITE))
		least[loop->first_field] = loop->access[loop->first_field];
	guard->least = least;
	guard->decides_fields = true;
	guard->finding = program_printf(search->program,
					"made-up values decide %s, and so whether %s() touches %s",
					test_phrase(guarded->entry.test), loop->name,
					experiment->record.fields[guarded->field].name);
}

/*
 * @fields says whose contents count as made up. With @if_untouched, a guard before a field counts
 * only where it keeps the whole pass from that field.
 */
static int search_guard(struct guard *guard, struct search *search, const bool *fields,
			bool if_untouched)
{
	struct pool pool __pool = {};
	struct made_up *made_up = made_up_new(&pool, search->program, search->loop->body, fields);
	struct visit_accesses accesses = visit_accesses(search->program, search->loop->body,
							made_up);
	int err = 0;

	for_each(access, accesses) {
		struct node *test = access->entry.test;
		bool work = access->field == VISIT_WORK;

		if (access->entry.certainty != ACCESS_GUARDED ||
		    (work ? guard->costly : guard->decides_fields))
			continue;
		err = trace_fields(search);
		if (err)
			break;
		if (!was_reached(search, made_up, test) ||
		    (!work && if_untouched && search->touched[access->field]))
			continue;
		guard->costly |= work;
		if (guard->decides_fields)
			continue;
		guard->remedy = intern(made_up_remedy(made_up, test));
		if (work)
			guard->finding = program_printf(
				search->program,
				"made-up values decide %s, and so how much work %s() does",
				test_phrase(test), search->loop->core.name);
		else
			describe(guard, search, accesses, access);
	}
	return err;
}

/* Whether the init may set @field: by its name, or through the record as a whole. */
static bool init_sets(struct program *program, struct definitions reach,
		      const struct ll_field *field)
{
	for_each_node_of(node, reach) {
		if (node->kind == CXCursor_MemberRefExpr &&
		    ll_field_matches(field, node_name(node), strlen(node_name(node))))
			return true;
		if (node->kind == CXCursor_DeclRefExpr && record_is_pointer(program, node->type) &&
		    node_user(node)->kind != CXCursor_MemberRefExpr &&
		    !unit_callee(&program->unit, node_user(node)))
			return true;
	}
	return false;
}

/* A zero that the init leaves may be meant. It is doubted where it hides fields, or decides work. */
static int search_unset(struct guard *guard, struct search *search, bool *fields)
{
	struct program *program = search->program;
	struct definitions reach = reach_of(&program->unit, program->init);

	for (u32 f = 0; f < program->record.nr_fields; f++)
		fields[f] = search->loop->core.access[f] &&
			    !init_sets(program, reach, &program->record.fields[f]);
	return search_guard(guard, search, fields, true);
}

/* The first test at which the contents of the records decide which fields are touched, or NULL. */
static const struct node *test_of_contents(const struct search *search, bool *fields)
{
	struct pool pool __pool = {};
	const struct made_up *made_up;

	memset(fields, true, search->program->record.nr_fields);
	made_up = made_up_new(&pool, search->program, search->loop->body, fields);
	for_each(access, visit_accesses(search->program, search->loop->body, made_up))
		if (access->entry.certainty == ACCESS_GUARDED && access->field != VISIT_WORK)
			return access->entry.test;
	return NULL;
}

static int search_learnt(struct guard *guard, const struct search *search, bool *fields)
{
	const struct loop *loop = search->loop;
	u64 visits = ll_order_entries(&loop->order, search->count, loop->core.pair);
	const struct node *test;
	bool irregular;
	int err;

	/* Without an init the pattern is made up too, and the verdict must hold whatever it is. */
	if (visits > PATTERN_LEARNABLE_VISITS || loop->core.described || !search->program->init)
		return 0;
	test = test_of_contents(search, fields);
	if (!test)
		return 0;
	err = pattern_is_irregular(&irregular, search->program->experiment, loop, search->count);
	if (err || !irregular)
		return err;
	guard->costly = true;
	if (guard->finding)
		return 0;
	guard->finding = program_printf(
		search->program,
		"%s goes either way with no pattern, but the same %s visits in every pass let the branch predictor learn it, as it could not in a program",
		test_phrase(test), phrase_count(visits));
	guard->remedy = program_printf(search->program, "Measure more than %s visits, with -n",
				       phrase_count(PATTERN_LEARNABLE_VISITS));
	return 0;
}

int guards_find(struct experiment *experiment, const struct loop *loop, u64 count,
		struct guard *guard)
{
	struct program *program = experiment->priv;
	g_autofree bool *fields = g_new(bool, program->record.nr_fields);
	struct search search = { program, loop, count };
	int err;

	guard->whole_array = ((const struct body *)loop->body)->whole_array;
	memset(fields, !program->init, program->record.nr_fields);
	err = search_guard(guard, &search, fields, false);
	if (!err && !guard->finding && program->init)
		err = search_unset(guard, &search, fields);
	return err ?: search_learnt(guard, &search, fields);
}
