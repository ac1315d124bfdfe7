// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the user's loops and runs them. The first image has the init and, for each loop, the user's
 * own function as a reference and a copy that reports its accesses. That is enough to trace a loop and
 * to see what it costs. The code that is timed is built on demand, for all loops and layouts at once,
 * as one further image for each variant. state.c keeps the variables of all images equal.
 */
#include <dlfcn.h>

#include "build/code_cache.h"
#include "build/supervise.h"
#include "build/toolchain.h"
#include "base/bitset.h"
#include "core/team.h"
#include "source/c/array.h"
#include "source/c/compile.h"
#include "source/c/notes.h"
#include "source/c/contents.h"
#include "source/c/watch.h"

#define TRACE_BATCH 4096
/* The cost of a loop is that of so many records, which stay in a small cache. */
#define COST_RECORDS 1024
#define COST_TRIES 3

struct runtime {
	/* The image with the init, the references and the traced loops. */
	void *reference;
	struct state *state;
	struct contents *contents;
	/* By code_key(): what is timed, and its exact form if that differs. */
	GHashTable *codes, *exact_codes;
};

struct tracer {
	const struct ll_record *record;
	const char *records;
	void (*report)(void *context, const struct access *accesses, size_t nr);
	void *context;
	/* The last two records at which a batch ended. */
	u32 recent[2];
	size_t nr;
	struct access batch[TRACE_BATCH];
};

static int start_runtime(struct program *program)
{
	const struct experiment *experiment = program->experiment;
	struct pool *pool = program->pool;
	struct state *state;
	void *reference;
	int err;

	if (program->runtime)
		return 0;
	err = toolchain_build_checked(experiment->compiler, phrase_take(driver_reference(program)),
				      "", &reference);
	if (err)
		return err;
	state = state_new(program);
	state_add_image(state, reference);
	program->runtime =
		pool_object(pool, struct runtime, reference, state,
			    contents_new(program, state, (init_fn *)dlsym(reference, "ll_init")),
			    pool_keep_table(pool, code_cache_new()),
			    pool_keep_table(pool, code_cache_new()));
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].body)
			notes_on_inputs(program, experiment->loops[i].body);
	return 0;
}

static bool repeats_a_record(const struct ll_order *order)
{
	__attribute__((cleanup(bitset_clear))) struct bitset seen = {};

	for (u64 k = 0; k < order->nr_logged; k++)
		if (!bitset_add(&seen, order->logged[k]))
			return true;
	return false;
}

static u64 largest_value(CXType type)
{
	return U64_MAX >> (64 - 8 * MIN(type_size(type), sizeof(u64)) + type_is_signed(type));
}

/* The most records that the function of @body can count. */
static u64 countable_records(const struct body *body)
{
	const struct array_loop *array = body->function->array;

	if (!array)
		return U64_MAX;
	if (array->walks_pointer)
		return largest_value(array->count->type);
	return MIN(largest_value(array->count->type),
		   largest_value(clang.getCursorType(array->counter)));
}

/* A whole-array function must be able to make the pass by itself, to be its reference. */
static int check_array_pass(const struct experiment *experiment, const struct loop *loop,
			    const struct ll_order *order, u64 count)
{
	const struct definition *function = ((const struct body *)loop->body)->function;
	const struct array_loop *array = function->array;
	const char *place = node_place(function->root);
	u64 most = countable_records(loop->body);

	if (!array)
		return 0;
	if (ll_order_entries(order, count, false) > most)
		return bad_input(experiment->diagnostics,
				 phrase("%s() can count only %llu records", function->name, most),
				 "Lower --count, or count with size_t.", .place = place);
	if (order->kind == LL_FILE && !array->independent &&
	    ll_loop_accesses(&experiment->record, &loop->core, LL_WRITE) && repeats_a_record(order))
		return bad_input(experiment->diagnostics,
				 phrase("%s() changes each record once, but %s repeats some",
					function->name, loop->order_name),
				 "Write the loop as a function of one record.", .place = place);
	return 0;
}

static int prepare(struct experiment *experiment, const struct loop *loop,
		   struct ll_trial_spec *spec)
{
	struct program *program = experiment->priv;
	const struct body *body = loop->body;
	int err = check_array_pass(experiment, loop, &spec->order, spec->contents.count) ?:
			  start_runtime(program);

	if (err)
		return err;
	spec->reference = driver_find_loop(program->runtime->reference, "reference",
					   body->loop.name);
	err = contents_prepare(program->runtime->contents, loop, &spec->contents);
	/* What the loop changes on the heap must be known before any other pass changes it. */
	if (!err && body->effects.writes_elsewhere)
		err = repeat_find(program, program->runtime->state, loop, spec);
	return err;
}

/* Sets @record_ns to the best of a few passes, since the first binds symbols and faults pages in. */
static int time_reference(struct diagnostics *diagnostics, const struct ll_trial_spec *spec,
			  double *record_ns)
{
	struct ll_route route = { spec->order, ll_order_entries(&spec->order, spec->contents.count,
								spec->loop->pair) };
	struct ll_pass pass = { spec, &route, .code = spec->reference };
	struct ll_error error;
	int err = ll_pass_allocate(&pass, &spec->contents, spec->layouts[0], spec->loop->access,
				   &error);

	*record_ns = G_MAXDOUBLE;
	for (u32 i = 0; i < COST_TRIES && !err; i++) {
		struct ll_timing timing = {};

		err = ll_store_restore(pass.store, LL_READ | LL_WRITE, &error) ?:
			      ll_pass_run(&pass, route.entries, &timing, &error);
		*record_ns = MIN(*record_ns, (double)timing.ns / (double)spec->contents.count);
	}
	ll_pass_free(&pass);
	return diagnostics_core(diagnostics, err, &error);
}

int compile_cost(struct experiment *experiment, const struct loop *loop, u64 count,
		 struct cost *cost)
{
	struct ll_trial_spec spec = experiment_spec(experiment, loop, experiment->layouts, 1,
						    MIN(count, countable_records(loop->body)));
	const struct program *program = experiment->priv;
	int err;

	spec.order = (struct ll_order){ LL_SEQUENTIAL, 1 };
	err = prepare(experiment, loop, &spec);
	if (err)
		return err;
	cost->init_ns = (double)contents_init_ns(program->runtime->contents);
	spec = contents_excerpt(&spec, COST_RECORDS);
	return time_reference(experiment->diagnostics, &spec, &cost->record_ns);
}

static const char *code_key(const struct program *program, const struct loop *loop,
			    const struct ll_layout *layout, enum ll_walk walk)
{
	return phrase("%p %d %llx", loop->body, walk,
		      ll_layout_code_key(&program->experiment->record, layout, &loop->core));
}

/* What one run of the compilers is to build: the requests, and each one's key. */
struct batch {
	struct requests requests;
	GPtrArray *keys;
};

static void request_missing(const struct program *program, struct batch *batch,
			    const struct loop *loop, const struct ll_layout *const *layouts, u32 nr,
			    enum ll_walk walk)
{
	for (u32 i = 0; i < nr; i++)
		if (code_cache_request(program->runtime->codes, batch->keys,
				       code_key(program, loop, layouts[i], walk)))
			list_add_new(pool_scratch(), batch->requests, loop, layouts[i], walk);
}

/* In a trial with the count and the threads of @spec. */
static enum ll_walk walk_of(const struct loop *loop, const struct ll_trial_spec *spec)
{
	struct ll_order order = ll_team_order(&spec->threads, loop->order, spec->contents.count);

	return ll_order_walk(&order);
}

/* The other loops and layouts will be asked for next, and each run reads all of the headers. */
static void request_ahead(const struct program *program, struct batch *batch,
			  const struct loop *first, const struct ll_trial_spec *spec)
{
	const struct experiment *experiment = program->experiment;

	request_missing(program, batch, first, experiment->layouts, experiment->nr_layouts,
			walk_of(first, spec));
	for (const struct loop *loop = experiment->loops;
	     loop < experiment->loops + experiment->nr_loops; loop++)
		if (loop->body && loop->body != first->body)
			request_missing(program, batch, loop, experiment->layouts,
					experiment->nr_layouts, walk_of(loop, spec));
}

static int add_codes(struct program *program, GHashTable *codes, enum compiler_step step,
		     const char *source, const GPtrArray *keys)
{
	void *handles[LL_NR_VARIANTS] = {};
	int err = toolchain_build(program->experiment->compiler, step, source,
				  toolchain_variants(program->experiment), handles);

	if (err)
		return err;
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (handles[variant])
			state_add_image(program->runtime->state, handles[variant]);
	code_cache_add(codes, keys, handles);
	return 0;
}

static void find_codes(const struct program *program, GHashTable *codes, const struct loop *loop,
		       const struct ll_trial_spec *spec, struct ll_code *code)
{
	for (u32 i = 0; i < spec->nr_layouts; i++)
		code[i] = code_cache_get(codes, code_key(program, loop, spec->layouts[i],
							 ll_order_walk(&spec->order)));
}

static int build_missing(struct program *program, const struct loop *loop,
			 const struct ll_trial_spec *spec)
{
	g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
	struct batch batch = { .keys = keys };
	g_autofree char *source = NULL;
	int err;

	request_missing(program, &batch, loop, spec->layouts, spec->nr_layouts,
			ll_order_walk(&spec->order));
	if (!batch.requests.nr)
		return 0;
	request_ahead(program, &batch, loop, spec);
	source = driver_variants(program, batch.requests);
	err = add_codes(program, program->runtime->codes, STEP_TIMED, source, keys);
	if (err || !compiler_is_inexact(program->experiment->compiler))
		return err;
	return add_codes(program, program->runtime->exact_codes, STEP_EXACT, source, keys);
}

static int check_division(const struct experiment *experiment, const struct body *body,
			  const struct ll_threads *threads)
{
	if (threads->nr < 2 || threads->concurrent || !body->carries_state)
		return 0;
	return bad_input(
		experiment->diagnostics,
		phrase("%s() carries a value from one record to the next, so threads cannot divide its pass",
		       body->loop.name),
		"Return the value, or keep it in a local variable, as each thread would.",
		.place = node_place(body->function->root));
}

/* Whether it may test what another thread writes, and only then do its own work, as on a ring. */
static bool may_wait(const struct body *body, const struct ll_trial_spec *spec)
{
	const struct ll_record *record = spec->contents.record;

	if (!body->effects.branches || !ll_loop_accesses(record, spec->loop, LL_WRITE))
		return false;
	for (u32 i = 0; i < spec->threads.nr_companions; i++)
		for (u32 f = 0; f < record->nr_fields; f++)
			if (spec->threads.companions[i].loop->access[f] & LL_WRITE &&
			    spec->loop->access[f] & LL_READ)
				return true;
	return false;
}

/* Records that other threads are changing cannot be restored in the middle of a sample. */
static void forgo_restoring(struct experiment *experiment, const struct body *body,
			    struct ll_trial_spec *spec)
{
	bool changes = spec->contents.lasting.changes;

	if (may_wait(body, spec) || (changes && !body->effects.hides_work))
		experiment_withhold(
			experiment,
			"%s: %s() can run out of work, so beside other threads its time would depend on how often it finds none; describe it by its fields, with read=, write= and atomic=",
			node_place(body->function->root), body->loop.name);
	else if (changes)
		experiment_note_as(
			experiment, NOTE_UNWATCHED, body->loop.name,
			"%s() calls code that cannot be watched, so it is taken to do the same work in every pass.",
			body->loop.name);
	spec->contents.lasting = (struct ll_lasting){};
}

int compile_loop(struct experiment *experiment, const struct loop *loop, struct ll_trial_spec *spec,
		 struct ll_code *code)
{
	struct program *program = experiment->priv;
	struct body *body = (struct body *)loop->body;
	int err = check_division(experiment, body, &spec->threads) ?:
			  prepare(experiment, loop, spec)	   ?:
			  build_missing(program, loop, spec);

	if (!err && body->effects.may_change)
		err = repeat_find(program, program->runtime->state, loop, spec);
	spec->contents.lasting = body->effects.may_change ? body->repeat.lasting :
							    (struct ll_lasting){};
	if (err)
		return err;
	if (spec->threads.concurrent)
		forgo_restoring(experiment, body, spec);
	find_codes(program, program->runtime->codes, loop, spec, code);
	if (compiler_is_inexact(experiment->compiler)) {
		struct ll_code *exact = g_new(struct ll_code, spec->nr_layouts);

		find_codes(program, program->runtime->exact_codes, loop, spec, exact);
		spec->exact_code = experiment_keep(experiment, exact);
	}
	if (!body->noted)
		notes_on_times(program, body);
	body->noted = true;
	supervise_name(body->loop.name);
	return 0;
}

/* A visit has at most two records, so only a third shows the supervisor that visits still end. */
static void flush_trace(struct tracer *tracer)
{
	u32 record = tracer->batch[tracer->nr - 1].record;

	tracer->report(tracer->context, tracer->batch, tracer->nr);
	tracer->nr = 0;
	if (record == tracer->recent[0] || record == tracer->recent[1])
		return;
	tracer->recent[1] = tracer->recent[0];
	tracer->recent[0] = record;
	supervise_leave();
	supervise_enter();
}

static void trace_access(void *context, const volatile void *address, unsigned long size, u32 field,
			 u32 access)
{
	struct tracer *tracer = context;
	const struct ll_record *record = tracer->record;
	u64 at = (uintptr_t)address - (uintptr_t)tracer->records - record->fields[field].offset;

	tracer->batch[tracer->nr++] = (struct access){ at / record->size, field, at % record->size,
						       size, access & LL_WRITE };
	if (tracer->nr == TRACE_BATCH)
		flush_trace(tracer);
}

int compile_trace(struct experiment *experiment, const struct loop *loop, u64 count,
		  void (*report)(void *context, const struct access *accesses, size_t nr),
		  void *context)
{
	struct ll_trial_spec spec = experiment_spec(experiment, loop, experiment->layouts, 1,
						    count);
	__attribute__((cleanup(driver_pass_clear))) struct driver_pass pass = {};
	g_autofree struct tracer *tracer = g_new0(struct tracer, 1);
	const struct program *program = experiment->priv;
	const struct body *body = loop->body;
	int err = prepare(experiment, loop, &spec) ?:
			  driver_pass_init(&pass, experiment->diagnostics, &spec);
	void *image;

	if (err)
		return err;
	image = program->runtime->reference;
	*tracer = (struct tracer){ &experiment->record, pass.store->base[0], report, context };
	*(void **)dlsym(image, "ll_tracer") = tracer;
	*(trace_fn **)dlsym(image, "ll_trace") = trace_access;
	supervise_enter();
	driver_find_loop(image, "traced", body->loop.name)(&pass.span, 0);
	supervise_leave();
	report(context, tracer->batch, tracer->nr);
	return 0;
}
