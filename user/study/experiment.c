// SPDX-License-Identifier: GPL-2.0
#include "study/count.h"
#include "study/elements.h"
#include "experiments/builtin.h"
#include "source/choice.h"
#include "measure/measure.h"
#include "cmd/options.h"

/* Enough to see nearly any loop touch a field. */
#define SHORT_TRACE_COUNT 4096

static const struct source *const sources[] = { &builtin_source, &btf_source, &c_source,
						&dwarf_source };

const struct source *source_for(const char *target)
{
	for (u32 i = 0; i < ARRAY_SIZE(sources); i++)
		if (sources[i]->claims(target))
			return sources[i];
	return NULL;
}

static int unknown_target(const char *target)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
	g_autofree char *hint = NULL;

	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++)
		g_ptr_array_add(names, (void *)builtin->record.name);
	hint = near_matches(target, (const char *const *)names->pdata);
	return bad_input(
		"unknown target '%s'.%s\n  Give a built-in (see layoutlab list), FILE.c[:STRUCT], ELF:TYPE or btf:TYPE.",
		target, hint);
}

void *experiment_keep(struct experiment *experiment, void *memory)
{
	g_ptr_array_add(experiment->kept, memory);
	return memory;
}

void experiment_note(struct experiment *experiment, const char *format, ...)
{
	g_autofree char *text = NULL;
	json_t *note, *earlier;
	va_list args;
	size_t i;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	note = json_text(text);
	json_array_foreach(experiment->notes, i, earlier) {
		if (json_equal(earlier, note)) {
			json_decref(note);
			return;
		}
	}
	json_array_append_new(experiment->notes, note);
}

void experiment_withhold(struct experiment *experiment, const char *format, ...)
{
	va_list args;

	if (experiment->withheld)
		return;
	va_start(args, format);
	experiment->withheld = experiment_keep(experiment, g_strdup_vprintf(format, args));
	va_end(args);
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
	u32 nr_fields = experiment->record.nr_fields;
	u8 *access = g_malloc0(nr_fields + (options.add ? g_strv_length(options.add) : 0));
	struct loop copy = *loop;

	if (loop->core.access)
		memcpy(access, loop->core.access, nr_fields);
	copy.core.access = experiment_keep(experiment, access);
	g_array_append_val(experiment->source_loops, copy);
}

/* As the compiler would append a number of that size, or an array of them. */
static int add_cold_field(struct experiment *experiment, const char *text)
{
	static const char *const types[] = { "unsigned char", "unsigned short", "unsigned int",
					     "unsigned long long" };
	struct ll_record *record = &experiment->record;
	const struct ll_field *last = &record->fields[record->nr_fields - 1];
	struct member member = { .added = true };
	struct ll_field field = {};
	u64 size;

	if (!parse_number(text, &size) || !size || size > LL_MAX_RECORD_BYTES)
		return bad_input("--add '%s': expected a size from 1 to %u bytes", text,
				 LL_MAX_RECORD_BYTES);
	field.name = experiment_keep(experiment,
				     g_strdup_printf("added%u",
						     record->nr_fields - experiment->nr_declared));
	field.size = size;
	field.align = MIN(size & -size, sizeof(u64));
	field.offset = ll_round_up(last->offset + last->size, field.align);
	member.type = types[__builtin_ctz(field.align)];
	if (size > field.align)
		member.type = experiment_keep(experiment, g_strdup_printf("%s[%llu]", member.type,
									  size / field.align));
	experiment_add_field(experiment, &field, &member);
	record->align = MAX(record->align, field.align);
	record->size = ll_round_up(MAX(record->size, field.offset + field.size), record->align);
	return 0;
}

static int load_record(struct experiment *experiment, const char *target)
{
	struct ll_record *record = &experiment->record;
	struct ll_error error;
	int err = experiment->source->load(experiment, target) ?:
			  core_status(ll_record_check(record, &error), &error);

	experiment->nr_declared = record->nr_fields;
	experiment->declared_size = record->size;
	for (char **size = options.add; size && *size && !err; size++)
		err = add_cold_field(experiment, *size) ?:
			      core_status(ll_record_check(record, &error), &error);
	return err;
}

static int choose_hot(struct experiment *experiment)
{
	struct ll_field *fields = (void *)experiment->field_array->data;
	u32 nr_fields = experiment->record.nr_fields;
	g_autofree u8 *hot = g_malloc0(nr_fields);
	int err = 0;

	if (options.hot) {
		err = mark_fields(&experiment->record, options.hot, ",+", 1, hot);
	} else {
		for (u32 f = 0; f < nr_fields; f++)
			if (fields[f].hot)
				return 0;
		/* A loop that touches every field says nothing about which are hot. */
		for (u32 i = 0; i < experiment->nr_loops; i++) {
			const u8 *access = experiment->loops[i].core.access;

			if (elements_cover_record(experiment, access))
				continue;
			for (u32 f = 0; f < nr_fields; f++)
				hot[f] |= access[f];
		}
	}
	for (u32 f = 0; f < nr_fields; f++)
		fields[f].hot = hot[f];
	return err;
}

int experiment_add_layout(struct experiment *experiment, const char *name)
{
	struct ll_layout *layout;
	int err;

	for (u32 i = 0; i < experiment->nr_layouts; i++)
		if (!strcmp(experiment->layouts[i]->name, name))
			return 0;
	if (experiment->nr_layouts == LL_MAX_LAYOUTS)
		return bad_input("there are more than %u layouts, which is the limit",
				 LL_MAX_LAYOUTS);
	err = elements_layout_new(&layout, experiment, name);
	if (!err)
		experiment->layouts[experiment->nr_layouts++] = layout;
	return err;
}

/* Those that are a default for one of @walks, or all of them. */
static int add_stock_layouts(struct experiment *experiment, u32 walks, bool all)
{
	int err = 0;

	for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name && !err; stock++)
		if (all || stock->default_walks & walks)
			err = experiment_add_layout(experiment, stock->name);
	if (!err && elements_exist(experiment))
		err = experiment_add_layout(experiment, ELEMENTS_LAYOUT);
	return err;
}

static int choose_layouts(struct experiment *experiment)
{
	int err = experiment_add_layout(experiment, "aos");
	u32 walks = 0;

	for (char **name = options.layouts; name && *name && !err; name++)
		err = strcmp(*name, "all") ? experiment_add_layout(experiment, *name) :
					     add_stock_layouts(experiment, 0, true);
	if (err || options.layouts)
		return err;
	for (u32 i = 0; i < experiment->nr_loops; i++)
		walks |= 1U << ll_order_walk(&experiment->loops[i].order);
	return add_stock_layouts(experiment, walks, false);
}

int experiment_new(struct experiment **experiment, const char *target)
{
	const struct source *source = source_for(target);
	struct experiment *made;
	int err;

	if (!source)
		return unknown_target(target);
	if (options.args && source != &c_source)
		return bad_input(
			"--arg %s: only the loops of a C file take arguments, and %s is not one\n  Leave --arg out.",
			options.args[0], target);
	made = g_new0(struct experiment, 1);
	made->target = target;
	made->source = source;
	made->notes = json_array();
	made->kept = g_ptr_array_new_with_free_func(g_free);
	made->field_array = g_array_new(false, false, sizeof(struct ll_field));
	made->member_array = g_array_new(false, false, sizeof(struct member));
	made->source_loops = g_array_new(false, false, sizeof(struct loop));

	err = load_record(made, target) ?: loops_choose(made);
	if (!err)
		err = choose_hot(made) ?: choose_layouts(made);
	if (err)
		experiment_delete(made);
	else
		*experiment = made;
	return err;
}

void experiment_delete(struct experiment *experiment)
{
	if (!experiment)
		return;
	if (experiment->source->release)
		experiment->source->release(experiment);
	for (u32 i = 0; i < experiment->nr_layouts; i++)
		ll_layout_delete((struct ll_layout *)experiment->layouts[i]);
	json_decref(experiment->notes);
	g_ptr_array_unref(experiment->kept);
	g_array_unref(experiment->field_array);
	g_array_unref(experiment->member_array);
	g_array_unref(experiment->source_loops);
	g_free(experiment);
}

int experiment_need_loops(const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;

	if (experiment->nr_loops)
		return 0;
	if (experiment->source_loops->len)
		return bad_input("%s",
				 g_array_index(experiment->source_loops, struct loop, 0).refusal);
	return bad_input(
		"%s comes with no loop\n  Describe one by its fields and the order of its visits: --loop scan,read=%s,order=ORDER",
		record->name, record->fields[0].name);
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
		"%s() touched no field with these inputs\n"
		"  Set its numbers with --arg (each is 1), or the file's variables in layoutlab_init().",
		loop->core.name);
}

int experiment_need_accesses(struct experiment *experiment, u64 count)
{
	int err = 0;

	for (u32 i = 0; experiment->source->trace && i < experiment->nr_loops && !err; i++)
		if (experiment->loops[i].body)
			err = need_access(experiment, &experiment->loops[i], count);
	return err;
}

int experiment_count_within(struct experiment *experiment, double seconds, u64 *count)
{
	int err;

	*count = options.count;
	err = *count ? 0 : count_default(experiment, seconds, count);
	if (err)
		return err;
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		struct ll_error error;

		if (ll_order_check(&loop->order, *count, loop->core.pair, &error))
			return bad_input("loop %s: %s", loop->core.name, error.text);
	}
	return 0;
}

int experiment_count(struct experiment *experiment, u64 *count)
{
	return experiment_count_within(experiment, measure_seconds(experiment), count);
}
