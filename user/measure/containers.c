// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles the header that `emit` would write for each layout, with a function to time each
 * operation.
 */
#include <dlfcn.h>
#include <malloc.h>

#include "base/embed.h"
#include "base/machine.h"
#include "base/progress.h"
#include "build/toolchain.h"
#include "emit/header.h"
#include "measure/containers.h"
#include "measure/sampling.h"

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

struct timed_call {
	struct containers *containers;
	work_fn *function;
	u64 repeats;
	/* Of its last run. */
	double seconds;
};

static work_fn *find(const struct containers *containers, u32 layout, const char *function)
{
	g_autofree char *symbol = g_strdup_printf("container%u_timed_%s", layout, function);

	return (work_fn *)dlsym(containers->library, symbol);
}

static int call(struct containers *containers, work_fn *function, u64 repeats)
{
	containers->work.repeats = repeats;
	if (function(&containers->work))
		return fail(containers->experiment->diagnostics,
			    phrase("out of memory for a container of %lu records",
				   containers->work.count),
			    "Give a lower --count.");
	return 0;
}

static int compile(struct containers *containers)
{
	g_autoptr(GString) source = g_string_new(work_text);
	void *handles[LL_NR_VARIANTS] = {};
	int err;

	for (u32 l = 0; l < containers->experiment->nr_layouts; l++) {
		g_autofree char *name = g_strdup_printf("container%u", l);
		const struct header_spec spec = {
			.experiment = containers->experiment,
			.layout = containers->experiment->layouts[l],
			.name = name,
			.standalone = true,
			.appendix = timed_template,
		};

		header_write(source, &spec);
	}
	progress_show("compiling", 0);
	err = toolchain_build(containers->experiment->compiler, STEP_SOURCE, source->str,
			      1U << BASELINE, handles);
	containers->library = handles[BASELINE];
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

static int prepare(struct containers *containers, u32 layout)
{
	const struct ll_record *record = &containers->experiment->record;
	struct work *work = &containers->work;
	int err;

	progress_show("filling", (double)layout / containers->experiment->nr_layouts);
	memset(work->copies, 0, work->count * record->size);
	err = call(containers, find(containers, layout, "prepare"), 1) ?:
		      call(containers, find(containers, layout, "to_aos"), 1);
	if (!err && !copies_match(work, record))
		return fail(containers->experiment->diagnostics,
			    phrase("the container for %s did not give back its records",
				   containers->experiment->layouts[layout]->name),
			    "This is a fault in layoutlab or in the compiler; try another --cc.");
	return err;
}

int containers_init(struct containers *containers, struct experiment *experiment, u64 count)
{
	struct work work = { .count = count,
			     .middle = count / 2,
			     .random = experiment->settings->seed };
	int err;

	*containers = (struct containers){ experiment, .work = work };
	mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
	err = check_limits(experiment, count) ?: compile(containers);
	err = err ?: make_arrays(experiment, &containers->work);
	for (u32 l = 0; l < experiment->nr_layouts && !err; l++)
		err = prepare(containers, l);
	progress_clear();
	return err;
}

void containers_clear(struct containers *containers)
{
	for (u32 l = 0; containers->library && l < containers->experiment->nr_layouts; l++)
		find(containers, l, "release")(&containers->work);
	free((void *)containers->work.records);
	free(containers->work.copies);
}

static int run(struct timed_call *timed)
{
	u64 start = ll_host_clock_ns();
	int err = call(timed->containers, timed->function, timed->repeats);

	timed->seconds = (double)(ll_host_clock_ns() - start) / 1e9;
	return err;
}

static int sample(void *calls, u32 number, double *ns)
{
	struct timed_call *timed = (struct timed_call *)calls + number;
	int err = timed->seconds < UNCACHED_SECONDS ? run(timed) : 0;

	while (!err && timed->seconds < SAMPLE_SECONDS) {
		timed->repeats *= 2;
		err = run(timed);
	}
	err = err ?: run(timed);
	*ns = timed->seconds * 1e9 / timed->repeats;
	return err;
}

int containers_time(struct containers *containers, const char *function, const u32 *layouts, u32 nr,
		    double seconds, struct call_time *times)
{
	struct timed_call calls[LL_MAX_LAYOUTS];
	struct sampling sampling = { function, nr, sample, .context = calls, .seconds = seconds };
	struct samples *samples;
	int err;

	for (u32 i = 0; i < nr; i++)
		calls[i] = (struct timed_call){ containers, find(containers, layouts[i], function),
						1 };
	/* Pages that the heap has kept would spare a new container its faults. */
	malloc_trim(0);
	err = sampling_run_all(containers->experiment, sampling, &samples);
	for (u32 i = 0; i < nr && !err; i++)
		times[layouts[i]] = (struct call_time){ samples_time(samples, i),
							samples_ratio(samples, 0, i, ALPHA),
							samples_count(samples, i) };
	if (samples->imprecise)
		experiment_note_as(
			containers->experiment, NOTE_NOISE, NULL,
			"Time ran out before every operation's interval was within %g%%. More --time tightens them.",
			containers->experiment->settings->precision);
	return err;
}
