// SPDX-License-Identifier: GPL-2.0
#include "core/team.h"
#include "study/elements.h"
#include "study/threads.h"

/* Enough to see nearly any loop touch a field. */
#define SHORT_TRACE_COUNT 4096
/* The most that sampling takes by default: for one loop, and for each further one. */
#define FIRST_LOOP_SECONDS 2.5
#define NEXT_LOOP_SECONDS 1.5
/* The same for each loop over one shared record, whose samples take no time to set up. */
#define SHARED_LOOP_SECONDS 0.4

struct experiment *experiment_new(struct study *study, const struct settings *settings,
				  const struct source *source, const char *target)
{
	return list_add_new(
		&study->pool, study->experiments, .study = study,
		.settings = pool_keep(&study->pool, g_memdup2(settings, sizeof(*settings))),
		.diagnostics = &study->diagnostics, .source = source, .target = target,
		.threads = 1,
		.field_array = pool_keep_array(&study->pool,
					       g_array_new(false, false, sizeof(struct ll_field))),
		.member_array = pool_keep_array(&study->pool,
						g_array_new(false, false, sizeof(struct member))));
}

void experiment_clear(struct experiment *experiment)
{
	for (u32 i = 0; i < experiment->nr_layouts; i++)
		ll_layout_delete((struct ll_layout *)experiment->layouts[i]);
	result_clear(&experiment->result);
}

void experiment_withhold(struct experiment *experiment, const char *format, ...)
{
	if (!experiment->withheld)
		experiment->withheld = experiment_keep(experiment, format_arguments(format));
}

void experiment_add_field(struct experiment *experiment, const struct ll_field *field,
			  const struct member *member)
{
	g_array_append_vals(experiment->field_array, field, 1);
	g_array_append_vals(experiment->member_array, member, 1);
	experiment->record.fields = (void *)experiment->field_array->data;
	experiment->record.nr_fields = experiment->field_array->len;
	experiment->members = (void *)experiment->member_array->data;
}

void experiment_add_loop(struct experiment *experiment, const struct loop *loop)
{
	struct pool *pool = &experiment->study->pool;
	struct loop *copy = pool_keep(pool, g_memdup2(loop, sizeof(*loop)));
	u32 nr_fields = experiment->record.nr_fields;
	u8 *access = pool_array(
		pool, u8, nr_fields + names_from((const char **)experiment->settings->add).nr);

	if (loop->core.access)
		memcpy(access, loop->core.access, nr_fields);
	list_add(pool, experiment->source_loops, copy)->core.access = access;
}

int experiment_add_layout(struct experiment *experiment, const char *name)
{
	struct ll_layout *layout;
	int err;

	for (u32 i = 0; i < experiment->nr_layouts; i++)
		if (!strcmp(experiment->layouts[i]->name, name))
			return 0;
	if (experiment->nr_layouts == LL_MAX_LAYOUTS)
		return bad_input(experiment->diagnostics,
				 phrase("there are more than %u layouts, which is the limit",
					LL_MAX_LAYOUTS));
	err = elements_layout_new(&layout, experiment, name);
	if (!err)
		experiment->layouts[experiment->nr_layouts++] = layout;
	return err;
}

bool experiment_has_loop(const struct experiment *experiment, bool described)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].core.described == described)
			return true;
	return false;
}

void experiment_describe_loops(struct experiment *experiment, const char *reason)
{
	if (experiment_has_loop(experiment, false))
		experiment_note(experiment, "%s, so every loop ran as its loads and stores alone.",
				reason);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		experiment->loops[i].core.described = true;
		experiment->loops[i].core.indivisible = false;
	}
}

struct ll_trial_spec experiment_spec(const struct experiment *experiment, const struct loop *loop,
				     const struct ll_layout *const *layouts, u32 nr_layouts,
				     u64 count)
{
	const struct ll_threads threads = threads_of_loop(experiment, loop, count);

	return (struct ll_trial_spec){
		.contents = { .record = &experiment->record,
			      .count = count,
			      .seed = experiment->settings->seed,
			      .huge = experiment->settings->huge_pages },
		.loop = &loop->core,
		.order = ll_team_order(&threads, loop->order, count),
		.variant = experiment->settings->variant,
		.irqs_off = experiment->settings->irqs_off,
		.nr_layouts = nr_layouts,
		.layouts = layouts,
		.threads = threads,
	};
}

int experiment_need_loops(const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;

	if (experiment->nr_loops)
		return 0;
	if (experiment->source_loops.nr)
		return diagnostics_add_all(experiment->diagnostics,
					   experiment->source_loops.at[0]->obstacles);
	return bad_input(
		experiment->diagnostics, phrase("%s comes with no loop", record->name),
		phrase("Describe one by its fields and the order of its visits: --loop scan,read=%s,order=ORDER",
		       record->fields[0].name));
}

static void notice_access(void *touched, const struct access *accesses, size_t nr)
{
	*(bool *)touched |= nr > 0;
}

static int need_access(struct experiment *experiment, const struct loop *loop, u64 count)
{
	struct ll_error error;
	bool touched = false;
	int err = 0;

	if (count > SHORT_TRACE_COUNT &&
	    !ll_order_check(&loop->order, SHORT_TRACE_COUNT, loop->core.pair, &error))
		err = experiment->source->trace(experiment, loop, SHORT_TRACE_COUNT, notice_access,
						&touched);
	/* A guard may hold for late records only, so it takes the whole pass to refuse. */
	if (!err && !touched)
		err = experiment->source->trace(experiment, loop, count, notice_access, &touched);
	if (err || touched)
		return err;
	return bad_input(
		experiment->diagnostics,
		phrase("%s() touched no field with these inputs", loop->core.name),
		"Set its numbers with --arg (each is 1), or the file's variables in layoutlab_init().");
}

int experiment_need_accesses(struct experiment *experiment, u64 count)
{
	int err = 0;

	for (u32 i = 0; experiment->source->trace && i < experiment->nr_loops && !err; i++)
		if (experiment->loops[i].body)
			err = need_access(experiment, &experiment->loops[i], count);
	return err;
}

double experiment_seconds(const struct experiment *experiment)
{
	if (experiment->concurrent && experiment->settings->count == 1)
		return experiment->settings->seconds ?: SHARED_LOOP_SECONDS * experiment->nr_loops;
	return experiment->settings->seconds ?:
		       FIRST_LOOP_SECONDS + NEXT_LOOP_SECONDS * (experiment->nr_loops - 1);
}
