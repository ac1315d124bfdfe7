// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <malloc.h>

#include "base/embed.h"
#include "emit/header.h"
#include "base/machine.h"
#include "measure/contest.h"
#include "base/progress.h"
#include "build/toolchain.h"
#include "measure/rig.h"
#include "emit/work.h"

EMBED_FILE(work_text, "user/emit/work.h");
EMBED_FILE(timed_template, "user/emit/templates/timed.in");

/* Beyond this, compiling the containers takes longer than anybody waits. */
#define MAX_FIELDS 256
/* A record that `get` returns lies on the stack. */
#define MAX_RECORD_BYTES (1 << 20)
/* Long enough to time, and for calls at random to have touched all of a container that is cached. */
#define SAMPLE_SECONDS 1e-3
/* What takes longer than this touches more than any cache holds, so warming it changes nothing. */
#define UNCACHED_SECONDS 20e-3
/* glibc's default, which it would otherwise raise until freed pages are reused without faults. */
#define MMAP_THRESHOLD (128 << 10)

/* What a compiler targets when it is given no -march, as users' programs mostly are. */
#ifdef __x86_64__
#define BASELINE LL_VARIANT_sse2
#else
#define BASELINE LL_VARIANT_neon
#endif

struct rig {
	struct experiment *experiment;
	void *library;
	struct work work;
};

struct entrant {
	work_fn *function;
	u64 repeats;
	/* Of its last run. */
	double seconds;
};

struct heat {
	struct diagnostics *diagnostics;
	struct work *work;
	struct entrant entrants[LL_MAX_LAYOUTS];
};

static work_fn *find(const struct rig *rig, u32 layout, const char *function)
{
	g_autofree char *symbol = g_strdup_printf("container%u_timed_%s", layout, function);

	return (work_fn *)dlsym(rig->library, symbol);
}

static int call(struct diagnostics *diagnostics, work_fn *function, struct work *work, u64 repeats)
{
	work->repeats = repeats;
	if (function(work))
		return fail(diagnostics,
			    phrase("out of memory for a container of %lu records", work->count),
			    "Give a lower --count.");
	return 0;
}

static int compile(struct rig *rig)
{
	g_autoptr(GString) source = g_string_new(work_text);
	void *handles[LL_NR_VARIANTS] = {};
	int err;

	for (u32 l = 0; l < rig->experiment->nr_layouts; l++) {
		g_autofree char *name = g_strdup_printf("container%u", l);
		const struct header_spec spec = {
			.experiment = rig->experiment,
			.layout = rig->experiment->layouts[l],
			.name = name,
			.standalone = true,
			.appendix = timed_template,
		};

		header_write(source, &spec);
	}
	progress_show("compiling", 0);
	err = toolchain_build_header(rig->experiment->compiler, source->str, 1U << BASELINE,
				     handles);
	rig->library = handles[BASELINE];
	return err;
}

static int check_limits(const struct experiment *experiment, u64 count)
{
	const struct ll_record *record = &experiment->record;
	u64 bytes = ll_size_mul(2 * count, record->size), largest = 0;

	if (record->nr_fields > MAX_FIELDS || record->size > MAX_RECORD_BYTES)
		return bad_input(
			experiment->diagnostics,
			phrase("%s has %u fields and %u bytes; ops takes at most %u and %u",
			       record->name, record->nr_fields, record->size, MAX_FIELDS,
			       MAX_RECORD_BYTES),
			"Time a smaller record, with the fields that the loops use.");
	for (u32 l = 0; l < experiment->nr_layouts; l++) {
		bytes = ll_size_add(bytes, ll_layout_bytes(experiment->layouts[l], count));
		largest = ll_max(largest, ll_layout_bytes(experiment->layouts[l], count));
	}
	/* One more container is being built at any time, with up to twice the room that it needs. */
	bytes = ll_size_add(bytes, ll_size_mul(largest, 2));
	if (bytes > machine_free_bytes())
		return fail(
			experiment->diagnostics,
			phrase("%llu records in %u layouts need %llu MiB, and %llu MiB are free",
			       count, experiment->nr_layouts, bytes >> 20,
			       machine_free_bytes() >> 20),
			"Give a lower --count, or fewer layouts.");
	return 0;
}

static int make_arrays(const struct experiment *experiment, struct work *work)
{
	const struct ll_record *record = &experiment->record;
	u64 bytes = ll_round_up(work->count * record->size, LL_PAGE_BYTES);
	u64 *words = aligned_alloc(LL_PAGE_BYTES, bytes);

	work->records = words;
	work->copies = aligned_alloc(LL_PAGE_BYTES, bytes);
	if (!words || !work->copies)
		return fail(experiment->diagnostics,
			    phrase("out of memory for %lu records", work->count),
			    "Give a lower --count.");
	for (u64 w = 0; w < bytes / sizeof(*words); w++)
		words[w] = ll_mix(w + experiment->settings->seed);
	return 0;
}

static bool copies_match(const struct work *work, const struct ll_record *record)
{
	const char *records = work->records, *copies = work->copies;

	/* Padding need not survive, so fields are compared wherever whole records differ. */
	for (u64 at = 0; at < work->count * record->size; at += record->size) {
		if (!memcmp(records + at, copies + at, record->size))
			continue;
		for (const struct ll_field *field = record->fields;
		     field < record->fields + record->nr_fields; field++)
			if (memcmp(records + at + field->offset, copies + at + field->offset,
				   field->size))
				return false;
	}
	return true;
}

static int prepare(struct rig *rig, u32 layout)
{
	const struct ll_record *record = &rig->experiment->record;
	struct work *work = &rig->work;
	int err;

	progress_show("filling", (double)layout / rig->experiment->nr_layouts);
	memset(work->copies, 0, work->count * record->size);
	err = call(rig->experiment->diagnostics, find(rig, layout, "prepare"), work, 1) ?:
		      call(rig->experiment->diagnostics, find(rig, layout, "to_aos"), work, 1);
	if (!err && !copies_match(work, record))
		return fail(rig->experiment->diagnostics,
			    phrase("the container for %s did not give back its records",
				   rig->experiment->layouts[layout]->name),
			    "This is a fault in layoutlab or in the compiler; try another --cc.");
	return err;
}

int rig_new(struct rig **made, struct experiment *experiment, u64 count)
{
	struct rig *rig = g_new0(struct rig, 1);
	int err;

	rig->experiment = experiment;
	rig->work.count = count;
	rig->work.middle = rig_middle(count);
	rig->work.random = experiment->settings->seed;
	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);

	err = check_limits(experiment, count) ?: compile(rig);
	err = err ?: make_arrays(experiment, &rig->work);
	for (u32 l = 0; l < experiment->nr_layouts && !err; l++)
		err = prepare(rig, l);
	progress_clear();
	if (err)
		rig_delete(rig);
	else
		*made = rig;
	return err;
}

void rig_delete(struct rig *rig)
{
	for (u32 l = 0; rig->library && l < rig->experiment->nr_layouts; l++)
		find(rig, l, "release")(&rig->work);
	free((void *)rig->work.records);
	free(rig->work.copies);
	g_free(rig);
}

static int run(struct diagnostics *diagnostics, struct entrant *entrant, struct work *work)
{
	u64 start = ll_host_clock_ns();
	int err = call(diagnostics, entrant->function, work, entrant->repeats);

	entrant->seconds = (double)(ll_host_clock_ns() - start) / 1e9;
	return err;
}

static int sample(void *context, u32 number, double *ns)
{
	struct heat *heat = context;
	struct entrant *entrant = &heat->entrants[number];
	int err = 0;

	if (entrant->seconds < UNCACHED_SECONDS)
		err = run(heat->diagnostics, entrant, heat->work);
	while (!err && entrant->seconds < SAMPLE_SECONDS) {
		entrant->repeats *= 2;
		err = run(heat->diagnostics, entrant, heat->work);
	}
	err = err ?: run(heat->diagnostics, entrant, heat->work);
	*ns = entrant->seconds * 1e9 / entrant->repeats;
	return err;
}

int rig_time(struct rig *rig, const char *function, const u32 *layouts, u32 nr, double seconds,
	     struct figure *figures)
{
	struct heat heat = { rig->experiment->diagnostics, &rig->work };
	const struct contest contest = {
		.label = function,
		.nr_entrants = nr,
		.sample = sample,
		.context = &heat,
		.seconds = seconds,
		.keep_losers = true,
		.precision = rig->experiment->settings->precision,
		.emulated = experiment_machine(rig->experiment)->emulated,
	};
	struct samples *samples = samples_new(nr);
	int err;

	for (u32 e = 0; e < nr; e++)
		heat.entrants[e] = (struct entrant){ find(rig, layouts[e], function), 1 };
	/* Pages that the heap has kept would spare a new container its faults. */
	malloc_trim(0);
	err = contest_run(&contest, samples);
	for (u32 e = 0; e < nr && !err; e++)
		figures[layouts[e]] = (struct figure){ samples_time(samples, e),
						       samples_ratio(samples, 0, e, ALPHA),
						       samples_count(samples, e) };
	if (!samples_tight(samples))
		experiment_note(
			rig->experiment,
			"Time ran out before every operation's interval was within %g%%. More --time tightens them.",
			rig->experiment->settings->precision);
	samples_delete(samples);
	return err;
}
