// SPDX-License-Identifier: GPL-2.0
#include "abi.h"
#include "job.h"
#include "words.h"

#define QUOTED(token) #token
#define TEXT_OF(macro) QUOTED(macro)

static int take_experiment(struct ll_job *job, char *text, struct ll_error *error)
{
	int ret;

	job->builtin = ll_builtin_find(text);
	job->spec.contents.record = job->builtin ? &job->builtin->record : &job->custom.record;
	if (job->builtin || !strcmp(text, LL_CUSTOM_NAME))
		return 0;

	ret = ll_fail(error, -EINVAL, "'%.40s' is not one of: " LL_CUSTOM_NAME, text);
	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++)
		ll_error_append(error, builtin->record.name);
	return ret;
}

static const struct ll_loop *known_loop(const struct ll_job *job, u32 i)
{
	return job->builtin ? &job->builtin->loops[i].loop : &job->custom.loop;
}

static int take_loop(struct ll_job *job, char *text, struct ll_error *error)
{
	u32 nr_known = job->builtin ? job->builtin->nr_loops : 1;
	int ret;

	job->loops = ll_calloc(nr_known, sizeof(const struct ll_loop *));
	if (!job->loops)
		return ll_no_memory(error);
	for (u32 i = 0; i < nr_known; i++)
		if (!strcmp(text, "all") || !strcmp(text, known_loop(job, i)->name))
			job->loops[job->nr_loops++] = known_loop(job, i);
	if (job->nr_loops)
		return 0;

	ret = ll_fail(error, -EINVAL, "'%.40s' is not one of: all", text);
	for (u32 i = 0; i < nr_known; i++)
		ll_error_append(error, known_loop(job, i)->name);
	return ret;
}

static int take_count(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_number(text, 1, LL_MAX_COUNT, &job->spec.contents.count, error);
}

static int take_order(struct ll_job *job, char *text, struct ll_error *error)
{
	if (!strncmp(text, "file:", strlen("file:")))
		return ll_fail(
			error, -EINVAL,
			"the module opens no files: write 'file' here, and the entries to indices");
	return ll_order_parse(&job->spec.order, text, error);
}

static int take_pages(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_either(text, "base", "huge", &job->spec.contents.huge, error);
}

static int take_irqs(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_either(text, "on", "off", &job->spec.irqs_off, error);
}

static int take_variant(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_variant_parse(&job->spec.variant, text, error);
}

static int take_samples(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_number(text, 1, LL_MAX_SAMPLES, &job->samples, error);
}

static int take_seed(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_number(text, 0, U64_MAX, &job->spec.contents.seed, error);
}

static int take_timeout(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_number(text, 1, LL_MAX_TIMEOUT_SECONDS, &job->timeout.seconds, error);
}

static int take_on_timeout(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_parse_either(text, "release", "reset", &job->timeout.resets, error);
}

static int add_cpu(struct ll_job *job, u64 cpu, struct ll_error *error)
{
	struct ll_threads *threads = &job->spec.threads;

	if (!ll_cpu_exists(cpu))
		return ll_fail(error, -EINVAL, "there is no CPU %llu", cpu);
	if (threads->nr == LL_MAX_THREADS)
		return ll_fail(error, -EINVAL, "there may be at most %d", LL_MAX_THREADS);
	for (u32 i = 0; i < threads->nr; i++)
		if (job->cpus[i] == cpu)
			return ll_fail(error, -EINVAL, "CPU %llu is named twice", cpu);
	job->cpus[threads->nr++] = cpu;
	return 0;
}

static int take_cpus(struct ll_job *job, char *text, struct ll_error *error)
{
	const char *at = text;
	u64 first, last;
	int ret = 0;

	while (*at && !ret) {
		if (!ll_scan_range(&at, U32_MAX, &first, &last))
			return ll_fail(error, -EINVAL, "'%.40s' is not a list such as 0,2 or 0-3",
				       text);
		while (first <= last && !ret)
			ret = add_cpu(job, first++, error);
	}
	return ret;
}

static int take_thread(struct ll_job *job, char *text, struct ll_error *error)
{
	struct ll_threads *threads = &job->spec.threads;
	u64 own;

	if (!strcmp(text, "all"))
		return 0;
	if (!threads->nr || ll_parse_number(text, 0, threads->nr - 1, &own, error))
		return ll_fail(error, -EINVAL,
			       "'%.40s' is neither all nor a number below %u, that of the cpus",
			       text, threads->nr);
	threads->concurrent = true;
	threads->own = own;
	return 0;
}

static int take_companions(struct ll_job *job, char *text, struct ll_error *error)
{
	return ll_companions_parse(&job->companions, text, &job->spec, job->builtin, error);
}

static int add_layout(struct ll_job *job, const char *name, struct ll_error *error)
{
	int ret;

	if (job->nr_layouts == LL_MAX_LAYOUTS)
		return ll_fail(error, -EINVAL, "there may be at most %d", LL_MAX_LAYOUTS);
	/* A grouping of a thousand fields takes milliseconds to read. */
	ret = ll_host_yield(NULL, error);
	if (!ret)
		ret = ll_layout_new(&job->layouts[job->nr_layouts], job->spec.contents.record, name,
				    error);
	if (!ret)
		job->nr_layouts++;
	return ret;
}

static int add_default_layouts(struct ll_job *job, struct ll_error *error)
{
	enum ll_walk walk = ll_order_walk(&job->spec.order);
	int ret = 0;

	for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name && !ret; stock++)
		if (stock->default_walks & (1U << walk))
			ret = add_layout(job, stock->name, error);
	return ret;
}

static int take_layouts(struct ll_job *job, char *text, struct ll_error *error)
{
	const char *name;
	int ret = 0;

	if (!*text)
		return ll_fail(error, -EINVAL, "name at least one, or write 'default'");
	while (!ret && (name = ll_next_word(&text)))
		ret = strcmp(name, "default") ? add_layout(job, name, error) :
						add_default_layouts(job, error);
	return ret;
}

const struct ll_setting_row ll_setting_rows[LL_NR_SETTINGS] = {
	[LL_SET_FIELDS] = { "fields", "8", .custom = ll_custom_fields, .list = true },
	[LL_SET_RECORD_SIZE] = { "record_size", "auto", .custom = ll_custom_record_size },
	[LL_SET_READS] = { "reads", "", .custom = ll_custom_reads },
	[LL_SET_WRITES] = { "writes", "", .custom = ll_custom_writes },
	[LL_SET_ATOMICS] = { "atomics", "", .custom = ll_custom_atomics },
	[LL_SET_HOT] = { "hot", "auto", .custom = ll_custom_hot },
	[LL_SET_FIRST_FIELD] = { "first_field", "auto", .custom = ll_custom_first_field },
	[LL_SET_PAIR] = { "pair", "0", .custom = ll_custom_pair },
	[LL_SET_EXPERIMENT] = { "experiment", "particle8", take_experiment },
	[LL_SET_LOOP] = { "loop", "all", take_loop },
	[LL_SET_COUNT] = { "count", "500000", take_count },
	[LL_SET_ORDER] = { "order", "sequential", take_order },
	[LL_SET_PAGES] = { "pages", "base", take_pages },
	[LL_SET_IRQS] = { "irqs", "on", take_irqs },
	[LL_SET_VARIANT] = { "variant", "auto", take_variant },
	[LL_SET_SAMPLES] = { "samples", "5", take_samples },
	[LL_SET_SEED] = { "seed", "1", take_seed },
	[LL_SET_TIMEOUT] = { "timeout_seconds", TEXT_OF(LL_DEFAULT_TIMEOUT_SECONDS), take_timeout },
	[LL_SET_ON_TIMEOUT] = { "on_timeout", "release", take_on_timeout },
	[LL_SET_CPUS] = { "cpus", "", take_cpus },
	[LL_SET_THREAD] = { "thread", "all", take_thread },
	[LL_SET_COMPANIONS] = { "companions", "", take_companions, .list = true },
	[LL_SET_LAYOUTS] = { "layouts", "default", take_layouts, .list = true },
};

static int take_all(struct ll_job *job, char *const *texts, u32 nr, enum ll_setting *culprit,
		    struct ll_error *error)
{
	size_t size = 1;
	char *copy;
	int ret = 0;

	for (u32 id = 0; id < nr; id++)
		size = ll_max(size, strlen(ll_setting_text(texts, id)) + 1);
	copy = ll_calloc(size, 1);
	if (!copy)
		return ll_no_memory(error);

	for (u32 id = 0; id < nr && !ret; id++) {
		const struct ll_setting_row *row = &ll_setting_rows[id];
		const char *text = ll_setting_text(texts, id);

		memcpy(copy, text, strlen(text) + 1);
		ret = row->job ? row->job(job, copy, error) :
				 row->custom(&job->custom, copy, error);
		*culprit = id;
	}
	ll_free(copy);
	return ret;
}

int ll_job_new(struct ll_job **job, char *const *texts, u32 nr, enum ll_setting *culprit,
	       struct ll_error *error)
{
	struct ll_job *new = ll_calloc(1, sizeof(*new));
	int ret;

	*culprit = 0;
	if (!new)
		return ll_no_memory(error);
	ret = take_all(new, texts, nr, culprit, error);
	if (ret)
		ll_job_delete(new);
	else
		*job = new;
	return ret;
}

void ll_job_delete(struct ll_job *job)
{
	if (!job)
		return;
	for (u32 i = 0; i < job->nr_layouts; i++)
		ll_layout_delete(job->layouts[i]);
	ll_free(job->loops);
	ll_companions_release(&job->companions);
	ll_custom_release(&job->custom);
	ll_free(job);
}
