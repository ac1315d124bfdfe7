// SPDX-License-Identifier: GPL-2.0
/* layoutlab doctor --check: tries what the tests cannot try without real hardware. */
#include "advise/evidence.h"
#include "cmd/doctor.h"
#include "experiments/builtin.h"
#include "source/target.h"

#define REPORT "please report this, with the whole output of this command"
/* Neither a whole number of vectors nor of blocks, so that each loop's tail runs too. */
#define CHECKED_COUNT 1003
/* The model leaves out page walks' own lines, and what a prefetcher fetches in vain. */
#define LOWEST_OVER_MODEL 0.5
#define HIGHEST_OVER_MODEL 3.0

static void add_wrong(struct checks *checks, const char *name, const char *detail)
{
	doctor_add(checks, name, detail, REPORT)->wrong = true;
}

static const char *first_line_of(const char *path)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ?
		       phrase_take(g_strdelimit(text, "\n", '\0')) :
		       "unknown";
}

int doctor_identify(struct study *study, struct checks *checks)
{
	const struct machine *machine = study_machine(study);
	const struct cpu_id *id = &machine->id;
	struct pmu pmu;
	bool found = pmu_find(&pmu, PMU_DIRECTORY, machine->cpu_number);
	const struct cpu_events *table = events_for(id, &pmu);
	struct names codes = {};

	for (const struct event *event = table->events; event->name; event++)
		names_add(&codes, phrase("%s=%#llx", event->name, event->config));
	doctor_add(checks, "layoutlab", LL_VERSION ", built by " __VERSION__, NULL);
	doctor_add(checks, "cpu_id",
		   phrase("%s, family %#x, model %#x", id->vendor, id->family, id->model), NULL);
	doctor_add(checks, "unit",
		   found ? phrase("%s, type %u%s", pmu.name, pmu.type,
				  pmu.hybrid ? ", hybrid" : "") :
			   "none",
		   NULL);
	doctor_add(checks, "events", phrase("%s: %s", table->name, names_join(codes, " ")), NULL);
	doctor_add(checks, "paranoid", first_line_of("/proc/sys/kernel/perf_event_paranoid"), NULL);
	doctor_add(checks, "nmi_watchdog", first_line_of("/proc/sys/kernel/nmi_watchdog"), NULL);
	return 0;
}

static void clear_study(void *study)
{
	study_clear(study);
}

/* A study whose diagnostics become findings, and so are not printed. */
static struct study *quiet_study(struct pool *pool, const struct settings *settings)
{
	return pool_adopt(pool, pool_object(pool, struct study, settings), clear_study);
}

static const char *last_cause(const struct study *study)
{
	size_t nr = study->diagnostics.entries.nr;

	return nr ? study->diagnostics.entries.at[nr - 1]->cause : "it failed";
}

/* The module where it can be used, and the user backend. */
static u32 list_backends(const struct backend *backends[2])
{
	struct diagnostics obstacles __diagnostics = {};

	backends[0] = &user_backend;
	backends[1] = &kernel_backend;
	return kernel_backend_check(&obstacles) ? 1 : 2;
}

/* Preparing a trial runs each layout's code, and compares what it did with the reference. */
static int run_builtin(struct study *study, const char *name, const struct backend *backend,
		       u32 *nr_cells)
{
	struct experiment *experiment;
	int err = target_load(study, study->settings, name, &experiment);

	for (u32 l = 0; !err && l < experiment->nr_loops; l++) {
		const struct loop *loop = &experiment->loops[l];
		struct ll_trial_spec spec = experiment_spec(experiment, loop, experiment->layouts,
							    experiment->nr_layouts, CHECKED_COUNT);
		struct ll_outcome outcome;
		void *trial;

		err = backend->prepare(&trial, experiment, loop, &spec);
		if (err)
			break;
		for (u32 i = 0; !err && i < experiment->nr_layouts; i++, ++*nr_cells)
			err = backend->warm(trial, i, &outcome);
		backend->release(trial);
	}
	return err;
}

static int run_variant(const struct settings *given, enum ll_variant variant,
		       const struct backend *backend, struct checks *checks)
{
	const char *name = phrase("%s %s", backend->name, ll_variant_name(variant));
	struct settings settings = *given;
	struct pool pool __pool = {};
	struct study *study = quiet_study(&pool, &settings);
	u32 nr_cells = 0;
	int err = 0;

	settings.variant = variant;
	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name && !err;
	     builtin++)
		err = run_builtin(study, builtin->record.name, backend, &nr_cells);
	if (err == -EINTR)
		return err;
	if (err)
		add_wrong(checks, name, last_cause(study));
	else
		doctor_add(checks, name,
			   phrase("%u loops and layouts agree with the reference", nr_cells), NULL);
	return 0;
}

int doctor_run_variants(struct study *study, struct checks *checks)
{
#define NATIVE_VARIANT(name) LL_VARIANT_##name,
	static const enum ll_variant variants[] = { LL_NATIVE_VARIANTS(NATIVE_VARIANT) };
	const struct backend *backends[2];
	u32 nr_backends = list_backends(backends);
	int err = 0;

	for (u32 b = 0; b < nr_backends; b++)
		for (size_t v = 0; v < ARRAY_SIZE(variants) && !err; v++)
			if (ll_host_has_variant(variants[v]))
				err = run_variant(study->settings, variants[v], backends[b],
						  checks);
	return err;
}

int doctor_calibrate(struct study *study, struct checks *checks)
{
	struct result result __cleared = {};
	struct counters *counters;
	int err = counters_new(&counters, study, NULL, &user_backend, &result);

	for (enum quantity quantity = 0; quantity < NR_QUANTITIES && !err; quantity++) {
		const char *counted = counters_calibration(counters, quantity), *remedy;
		const char *obstacle = counters_obstacle(counters, quantity, &remedy);

		if (counted && obstacle)
			add_wrong(checks, quantity_keys[quantity], counted);
		else
			doctor_add(checks, quantity_keys[quantity], counted ?: obstacle, remedy);
	}
	return err;
}

static void compare_counter(const struct result *result, const struct modelled_count *pair,
			    struct checks *checks)
{
	const char *name = phrase("%s %s", result->backend, pair->counter), *detail;
	struct names ratios = {};
	bool wrong = false;

	for_each(row, result->rows) {
		double counted = figures_get(row->counters, pair->counter);
		double modelled = row->model.figures[pair->modelled];

		if (isnan(counted + modelled))
			continue;
		names_add(&ratios, phrase("%s: %s counted, %s modelled", row->layout,
					  phrase_count(counted), phrase_count(modelled)));
		/* What nearly fits a cache or a TLB misses as its replacement policy has it. */
		wrong |= modelled > (double)row->count / 2 &&
			 (counted < modelled * LOWEST_OVER_MODEL ||
			  counted > modelled * HIGHEST_OVER_MODEL);
	}
	detail = names_join(ratios, "; ");
	if (!ratios.nr)
		doctor_add(checks, name, "not both counted and modelled here",
			   "see Counters above");
	else if (wrong)
		add_wrong(checks, name, detail);
	else
		doctor_add(checks, name, detail, NULL);
}

/* In a random order no prefetcher helps, so each visit costs what the model says. */
static int compare_backend(const struct settings *given, const struct backend *backend,
			   struct checks *checks)
{
	struct loop_request loop = { "sum_one" };
	struct settings settings = *given;
	struct pool pool __pool = {};
	struct study *study = quiet_study(&pool, &settings);
	struct measurement measurement = { .seconds = 0.1 };
	int err;

	list_add(&pool, settings.loops, &loop);
	settings.layouts = (char *[]){ "soa", NULL };
	settings.order = "random";
	settings.count = study_machine(study)->emulated ? CHECKED_COUNT : 1000000;
	measurement.count = settings.count;
	err = target_load(study, &settings, "particle8", &measurement.experiment) ?:
		      evidence_prepare(&measurement, backend->in_kernel ? BACKEND_KERNEL : BACKEND_USER, RESULT_RUN) ?:
		      evidence_gather(&measurement);
	if (err && err != -EINTR)
		add_wrong(checks, backend->name, last_cause(study));
	for (const struct modelled_count *pair = result_modelled_counts; pair->counter && !err;
	     pair++)
		compare_counter(&measurement.experiment->result, pair, checks);
	return err == -EINTR ? err : 0;
}

int doctor_compare_with_model(struct study *study, struct checks *checks)
{
	const struct backend *backends[2];
	u32 nr_backends = list_backends(backends);
	int err = 0;

	for (u32 b = 0; b < nr_backends && !err; b++)
		err = compare_backend(study->settings, backends[b], checks);
	return err;
}
