// SPDX-License-Identifier: GPL-2.0
/* The kernel backend: tells the module of a trial through sysfs, and sends its commands singly. */
#include <unistd.h>

#include "abi.h"
#include "base/interrupt.h"
#include "experiments/builtin.h"
#include "measure/backend.h"
#include "measure/sysfs.h"
#include "source/target.h"
#include "study/describe.h"
#include "study/threads.h"

#define USE_USER "Use --backend user."

struct kernel_trial {
	struct diagnostics *diagnostics;
	int command_fd;
	/* As in the spec. A trial without any also runs on a module that lacks their files. */
	u32 threads;
	/* What ll_spec_layout_key() must give in the module, for each layout. */
	u64 keys[LL_MAX_LAYOUTS];
};

/* The module holds one trial, and a second would wait for this process's own lock. */
static bool in_use;

int kernel_backend_check(struct diagnostics *diagnostics)
{
	g_autofree char *version = sysfs_text("version");

	if (!version)
		return fail(diagnostics, "the module is not loaded",
			    "Load it: sudo modprobe layoutlab");
	if (strcmp(version, G_STRINGIFY(LL_ABI_VERSION)))
		return fail(diagnostics, "the loaded module is from another version of layoutlab",
			    "Reload it: sudo rmmod layoutlab && sudo modprobe layoutlab");
	if (access(LL_SYSFS_DIR "/command", W_OK))
		return fail(diagnostics,
			    phrase("cannot write to " LL_SYSFS_DIR ": %s", g_strerror(errno)),
			    "Only root may drive the module: use sudo.");
	return 0;
}

/* The built-in that the record is, unless --add or --hot has changed it. */
static const struct ll_builtin *builtin_of(const struct experiment *experiment)
{
	const struct ll_record *record = &experiment->record;
	const struct ll_builtin *builtin = ll_builtin_find(record->name);

	if (!builtin || !experiment->source->built_in ||
	    record->nr_fields != builtin->record.nr_fields)
		return NULL;
	for (u32 f = 0; f < record->nr_fields; f++)
		if (record->fields[f].hot != builtin->record.fields[f].hot)
			return NULL;
	return builtin;
}

static bool has_code(const struct experiment *experiment, const struct ll_loop *loop,
		     const struct ll_layout *const *layouts, u32 nr)
{
	const struct ll_builtin *builtin = builtin_of(experiment);

	return builtin && ll_builtin_has_code(builtin, loop, layouts, nr);
}

static bool within_limits(const struct ll_record *record, const struct ll_order *order)
{
	return record->nr_fields <= LL_MAX_CUSTOM_FIELDS && record->size <= LL_MAX_CUSTOM_BYTES &&
	       order->nr_logged <= LL_MAX_INDICES;
}

bool kernel_backend_runs(const struct experiment *experiment)
{
	for (u32 l = 0; l < experiment->nr_loops; l++) {
		const struct loop *loop = &experiment->loops[l];

		if (!within_limits(&experiment->record, &loop->order) ||
		    (experiment->concurrent && loop->order.kind == LL_FILE))
			return false;
		if (!loop->core.described &&
		    !has_code(experiment, &loop->core, experiment->layouts, experiment->nr_layouts))
			return false;
	}
	return true;
}

static char *field_word(const struct ll_field *field)
{
	static const char *const kinds[] = {
		[LL_BYTES] = "", [LL_INTEGER] = "i", [LL_FLOAT] = "f"
	};
	const struct ll_nested *nested = &field->nested;
	GString *word = g_string_new(NULL);

	g_string_printf(word, "%u%s:%u@%u", field->size, kinds[field->kind], field->align,
			field->offset);
	if (field->unit.size)
		g_string_append_printf(word, "[%u:%u]", field->unit.size, field->unit.align);
	if (nested->size)
		g_string_append_printf(word, "(%u:%u@%u)", nested->size, nested->align,
				       nested->offset);
	g_string_append_printf(word, "%s%s", field->pinned ? "!" : "",
			       field->starts_zone ? "|" : "");
	return g_string_free(word, FALSE);
}

/* The fields that @loop accesses in the way @how or, without a loop, the hot ones. */
static const char *field_list(const struct ll_record *record, const struct ll_loop *loop, u8 how)
{
	GString *list = g_string_new(NULL);

	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop ? loop->access[f] & how : record->fields[f].hot)
			g_string_append_printf(list, "%u ", f);
	return phrase_take(g_string_free(list, FALSE));
}

static int send_custom(struct diagnostics *diagnostics, const struct ll_record *record,
		       const struct ll_loop *loop)
{
	g_auto(GStrv) fields = g_new0(char *, record->nr_fields + 1);
	const struct sysfs_setting settings[] = {
		{ "record_size", phrase("%u:%u", record->size, record->align) },
		{ "reads", field_list(record, loop, LL_READ) },
		{ "writes", field_list(record, loop, LL_WRITE) },
		{ "hot", field_list(record, NULL, 0) },
		{ "first_field", phrase("%u", loop->first_field) },
		{ "pair", loop->pair ? "1" : "0" },
		{},
	};
	const struct sysfs_setting atomics[] = { { "atomics", field_list(record, loop, LL_ATOMIC) },
						 {} };
	int err;

	for (u32 f = 0; f < record->nr_fields; f++)
		fields[f] = field_word(&record->fields[f]);
	err = sysfs_set_list(diagnostics, "fields", fields);
	if (!err && *atomics->text)
		err = sysfs_set(diagnostics, atomics);
	return err ?: sysfs_set(diagnostics, settings);
}

/* What stands before @field, which follows the field at @before unless that is NULL. */
static const char *separator(const struct ll_layout *layout, bool one_struct, const u32 *before,
			     u32 field)
{
	const struct ll_place *place = &layout->places[field];
	/* A bar changes nothing for a group that is aligned to a line without one. */
	const char *bars = ll_bars(one_struct ? place->line_bytes :
						layout->groups[place->group].align);

	if (!before)
		return bars;
	if (place->group != layout->places[*before].group)
		return phrase("/%s", bars);
	return *bars && one_struct ? bars : ",";
}

/* A custom record's fields have no names in the module, so a grouping is spelt anew, by index. */
static char *grouping_by_index(const struct ll_layout *layout, u32 nr_fields)
{
	bool one_struct = g_str_has_prefix(layout->name, "struct:");
	GString *text = g_string_new(one_struct ? "struct:" : "");
	g_autofree u32 *fields = g_new(u32, nr_fields);

	for (u32 f = 0; f < nr_fields; f++)
		fields[f] = f;
	qsort_r(fields, nr_fields, sizeof(*fields), describe_compare_places, layout->places);
	for (u32 i = 0; i < nr_fields; i++)
		g_string_append_printf(text, "%s%u",
				       separator(layout, one_struct, i ? &fields[i - 1] : NULL,
						 fields[i]),
				       fields[i]);
	/* No field is left for the star, but it makes a grouping even of a single field. */
	g_string_append(text, ",*");
	return g_string_free(text, FALSE);
}

static int send_layouts(struct diagnostics *diagnostics, const struct ll_trial_spec *spec)
{
	g_auto(GStrv) names = g_new0(char *, spec->nr_layouts + 1);

	for (u32 i = 0; i < spec->nr_layouts; i++) {
		const struct ll_layout *layout = spec->layouts[i];

		names[i] = layout->custom && spec->loop->described ?
				   grouping_by_index(layout, spec->contents.record->nr_fields) :
				   g_strdup(layout->name);
	}
	return sysfs_set_list(diagnostics, "layouts", names);
}

static const char *order_text(const struct ll_order *order)
{
	return order->kind == LL_STRIDE ? phrase("stride:%llu", order->stride) :
					  ll_order_name(order);
}

static const char *key_of(u8 access)
{
	return access & LL_ATOMIC ? "atomic" : access & LL_WRITE ? "write" : "read";
}

/* A described one names its fields by index, and first the one that a chase waits for. */
static char *companion_word(const struct ll_companion *companion, u32 nr_fields)
{
	const struct ll_loop *loop = companion->loop;
	const char *key = key_of(loop->access[loop->first_field]);
	GString *word = g_string_new(loop->described ? LL_CUSTOM_NAME : loop->name);

	g_string_append_printf(word, ",thread=%u,order=%s", companion->thread,
			       order_text(&companion->order));
	if (!loop->described)
		return g_string_free(word, FALSE);
	g_string_append_printf(word, ",pair=%d,%s=%u", loop->pair, key, loop->first_field);
	for_each(way, names_of("read", "write", "atomic")) {
		const char *before = phrase(",%s=", way);

		for (u32 f = 0; f < nr_fields; f++) {
			if (!loop->access[f] || strcmp(key_of(loop->access[f]), way))
				continue;
			g_string_append_printf(word, "%s%u", before, f);
			before = "+";
		}
	}
	return g_string_free(word, FALSE);
}

static int send_threads(const struct experiment *experiment, const struct ll_trial_spec *spec)
{
	const struct ll_threads *threads = &spec->threads;
	g_auto(GStrv) words = g_new0(char *, threads->nr_companions + 1);
	const struct sysfs_setting settings[] = {
		{ "cpus", number_list_text(&threads_cpus(experiment)->numbers) },
		{ "thread", threads->concurrent ? phrase("%u", threads->own) : "all" },
		{},
	};
	int err = sysfs_set(experiment->diagnostics, settings);

	for (u32 i = 0; i < threads->nr_companions; i++)
		words[i] = companion_word(&threads->companions[i],
					  spec->contents.record->nr_fields);
	return err || !*words ? err : sysfs_set_list(experiment->diagnostics, "companions", words);
}

static int send_spec(struct diagnostics *diagnostics, const struct ll_trial_spec *spec)
{
	const struct ll_contents *contents = &spec->contents;
	const struct ll_order *order = &spec->order;
	bool custom = spec->loop->described;
	const struct sysfs_setting settings[] = {
		/* Should this process be killed, the module clears up by itself. */
		{ "on_timeout", "reset" },
		{ "experiment", custom ? LL_CUSTOM_NAME : contents->record->name },
		{ "loop", custom ? LL_CUSTOM_NAME : spec->loop->name },
		{ "count", phrase("%llu", contents->count) },
		{ "seed", phrase("%llu", contents->seed) },
		{ "order", order_text(order) },
		{ "pages", contents->huge ? "huge" : "base" },
		{ "irqs", spec->irqs_off ? "off" : "on" },
		{ "variant", ll_variant_name(spec->variant) },
		{},
	};
	int err = sysfs_set(diagnostics, settings);

	if (!err && custom)
		err = send_custom(diagnostics, contents->record, spec->loop);
	if (!err && order->kind == LL_FILE)
		err = sysfs_set_indices(diagnostics, order->logged, order->nr_logged);
	return err ?: send_layouts(diagnostics, spec);
}

static int check_spec(const struct experiment *experiment, const struct ll_trial_spec *spec)
{
	const struct ll_record *record = spec->contents.record;

	if (in_use)
		return fail(experiment->diagnostics, "the module holds one trial at a time",
			    USE_USER);
	if (!within_limits(record, &spec->order))
		return bad_input(
			experiment->diagnostics,
			phrase("%s is beyond the module's limits of %d fields, %d bytes a record and %u logged entries",
			       record->name, LL_MAX_CUSTOM_FIELDS, LL_MAX_CUSTOM_BYTES,
			       LL_MAX_INDICES),
			USE_USER);
	for (u32 i = 0; i < spec->threads.nr_companions; i++)
		if (spec->threads.companions[i].order.kind == LL_FILE)
			return bad_input(experiment->diagnostics,
					 "the module cannot run a logged order beside another loop",
					 USE_USER);
	if (!spec->loop->described &&
	    !has_code(experiment, spec->loop, spec->layouts, spec->nr_layouts))
		return bad_input(experiment->diagnostics,
				 phrase("the module has no code for %s in these layouts",
					spec->loop->name),
				 USE_USER);
	return 0;
}

static void kernel_release(void *handle)
{
	struct kernel_trial *trial = handle;

	if (!trial)
		return;
	sysfs_command(trial->diagnostics, trial->command_fd, "reset");
	close(trial->command_fd);
	g_free(trial);
	in_use = false;
}

static int kernel_prepare(void **handle, struct experiment *experiment, const struct loop *loop,
			  const struct ll_trial_spec *spec)
{
	int err, fd = check_spec(experiment, spec) ?: sysfs_lock(experiment->diagnostics);
	struct kernel_trial *trial;

	if (fd < 0)
		return fd;
	/* The module keeps the memory of a trial until it is told to release it. */
	interrupt_catch();
	err = sysfs_command(experiment->diagnostics, fd, "reset");
	if (err) {
		close(fd);
		return err;
	}
	in_use = true;
	trial = g_new0(struct kernel_trial, 1);
	*trial = (struct kernel_trial){ experiment->diagnostics, fd, spec->threads.nr };
	for (u32 i = 0; i < spec->nr_layouts; i++)
		trial->keys[i] = ll_spec_layout_key(spec, spec->layouts[i]);
	err = send_spec(experiment->diagnostics, spec);
	if (!err && spec->threads.nr)
		err = send_threads(experiment, spec);
	err = err ?: sysfs_command(experiment->diagnostics, fd, "prepare");
	if (err)
		kernel_release(trial);
	else
		*handle = trial;
	return err;
}

static int read_variant(struct diagnostics *diagnostics, enum ll_variant *variant)
{
	g_autofree char *name = sysfs_text("last/variant");
	struct ll_error error;

	if (!name || ll_variant_parse(variant, name, &error))
		return fail(diagnostics, "the module names no variant that this CPU has");
	return 0;
}

static int kernel_warm(void *handle, u32 layout, struct ll_outcome *outcome)
{
	const struct kernel_trial *trial = handle;
	u64 key = 0;
	const struct sysfs_figure figures[] = {
		{ "last/layout_key", &key, .hex = true },
		{ "last/checksum", &outcome->checksum, .hex = true },
		{ "last/page_size", &outcome->page_size },
		{ "last/pass_ns", &outcome->pass_ns },
		{ "last/max_slice_ns", &outcome->max_slice_ns },
		{},
	};
	int err = sysfs_command(trial->diagnostics, trial->command_fd, "warm %u", layout);

	outcome->threads = MAX(trial->threads, 1);
	if (!err)
		err = sysfs_get(trial->diagnostics, figures) ?:
			      read_variant(trial->diagnostics, &outcome->variant);
	if (!err && key != trial->keys[layout])
		return fail(
			trial->diagnostics,
			"the module did not lay the records out as it was asked to",
			"Build it from the same source as this program, and let nothing else write to it.");
	return err;
}

static int kernel_sample(void *handle, u32 layout, u64 passes)
{
	const struct kernel_trial *trial = handle;

	return sysfs_command(trial->diagnostics, trial->command_fd, "sample %u %llu", layout,
			     passes);
}

static int kernel_timing(void *handle, struct ll_timing *timing)
{
	const struct kernel_trial *trial = handle;
	const struct sysfs_figure figures[] = {
		{ "last/sample_ns", &timing->ns },
		{ "last/sample_records", &timing->records },
		{ "last/sample_slices", &timing->slices },
		{ "last/sample_max_slice_ns", &timing->max_slice_ns },
		{ trial->threads ? "last/sample_absent_ns" : NULL, &timing->absent_ns },
		{},
	};

	timing->absent_ns = 0;
	return sysfs_get(trial->diagnostics, figures);
}

static int kernel_idle(void *handle, u64 slices)
{
	const struct kernel_trial *trial = handle;

	return sysfs_command(trial->diagnostics, trial->command_fd, "idle %llu", slices);
}

static int kernel_renew(void *handle)
{
	const struct kernel_trial *trial = handle;

	return sysfs_command(trial->diagnostics, trial->command_fd, "renew");
}

static pid_t kernel_thread_id(void *handle, u32 thread)
{
	g_autofree char *text = sysfs_text("pids");
	struct names pids = names_split(text ?: "", " ");

	return thread < pids.nr ? (pid_t)g_ascii_strtoll(pids.at[thread], NULL, 10) ?: -1 : -1;
}

/* The module knows the machine's memory, and this process its cgroup, which is charged. */
static u64 kernel_memory_limit(void)
{
	/* If the module has gone, preparing the trial says so. */
	struct diagnostics ignored __diagnostics = {};
	u64 limit = 0;
	const struct sysfs_figure figures[] = { { "memory_limit", &limit }, {} };

	sysfs_get(&ignored, figures);
	return MIN(limit, ll_host_memory_limit());
}

const struct backend kernel_backend = {
	.name = "kernel",
	.in_kernel = true,
	.memory_limit = kernel_memory_limit,
	.prepare = kernel_prepare,
	.warm = kernel_warm,
	.sample = kernel_sample,
	.timing = kernel_timing,
	.idle = kernel_idle,
	.renew = kernel_renew,
	.release = kernel_release,
	.thread_id = kernel_thread_id,
};
