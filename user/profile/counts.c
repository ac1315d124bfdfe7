// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "profile/counts.h"
#include "profile/counts/tally.h"
#include "profile/profile.h"

EMBED_FILE(counters_source, "user/profile/runtime/counters.c");
EMBED_FILE(counters_header, "user/profile/runtime/counters.h");

struct gathering {
	struct project *project;
	struct diagnostics *diagnostics;
	struct result *result;
	struct plan *plan;
	struct pool pool;
	/* The file that the program counts in, and the compiled run-time library. */
	const char *counts, *library;
	/* By the file's number. */
	const char **instrumented;
	bool *fell_back;
};

static const char *in_scratch(struct gathering *gathering, const char *name)
{
	return pool_printf(&gathering->pool, "%s/%s", gathering->project->scratch, name);
}

static int write_files(struct gathering *gathering)
{
	for_each(file, gathering->plan->facts->files) {
		g_autofree char *text = plan_file(gathering->plan, file);
		const char *path = in_scratch(gathering, phrase("counted-%u.i", file->number));
		int err = text ? file_write(gathering->diagnostics, path, text, -1) : 0;

		if (err || interrupt_pending())
			return err ?: -EINTR;
		gathering->instrumented[file->number] = text ? path : NULL;
	}
	return 0;
}

static int build_library(struct gathering *gathering)
{
	const struct plan *plan = gathering->plan;
	const struct compilation *first = gathering->project->compilations.at[0];
	const char *source = in_scratch(gathering, "counters.c"), *messages = NULL;
	struct names command = names_of(first->compiler, "-O2", "-std=gnu11", "-D_GNU_SOURCE",
					"-D_FILE_OFFSET_BITS=64", "-fPIC", "-w", "-c", "-o",
					gathering->library, source,
					phrase("-DNR_COUNTERS=%u", plan->counters->len),
					phrase("-DNR_RECORDS=%zu", plan->facts->records.nr),
					phrase("-DCOUNTERS_PATH=\"%s\"",
					       phrase_take(g_strescape(gathering->counts, NULL))));
	g_autoptr(GString) text = g_string_new(counters_source);
	int err;

	g_string_replace(text, "#include \"profile/runtime/counters.h\"", counters_header, 1);
	err = file_write(gathering->diagnostics, source, text->str, -1);
	names_append(&command, list_select(flag, first->flags,
					   !strcmp(flag, "-m32") || !strcmp(flag, "-mx32")));
	if (err || (compiler_run(command, NULL, &messages, NULL) && !messages))
		return err;
	return interrupt_pending() ?
		       -EINTR :
		       fail(gathering->diagnostics,
			    phrase("cannot compile the library that counts accesses: %s",
				   messages ?: "the compiler does not start"));
}

static void name_unprofiled(struct result *result, const char *file, const char *reason)
{
	struct profile *profile = &result->profile;

	if (!list_find(each, profile->not_profiled,
		       !strcmp(each->file, file) && !strcmp(each->reason, reason)))
		list_add_new(&result->pool, profile->not_profiled,
			     pool_printf(&result->pool, "%s", file),
			     pool_printf(&result->pool, "%s", reason));
}

static void list_unprofiled(struct gathering *gathering)
{
	struct plan *plan = gathering->plan;

	for_each(path, gathering->project->foreign)
		name_unprofiled(gathering->result, path, "it is not C");
	for_each(file, plan->facts->files) {
		struct definitions *unread = &plan->unread[file->number];

		for_each(function, *unread)
			name_unprofiled(gathering->result,
					facts_place(plan->facts, file, function->root->start).path,
					function->obstacles->entries.at[0]->cause);
		if (!gathering->fell_back[file->number])
			continue;
		name_unprofiled(gathering->result, file->compilation->path,
				"its compiler command fails once the counters are added");
		for_each(function, file->unit.definitions)
			if (function->body)
				list_add(plan->pool, *unread, function);
	}
}

static int run(struct gathering *gathering, struct version *version)
{
	struct result *result = gathering->result;
	struct outcome outcome;
	struct tally tally;
	int err = tally_create(gathering->plan, gathering->counts)				 ?:
			  project_run(gathering->project, version, &(struct launch){}, &outcome) ?:
			  tally_read(&tally, gathering->plan, gathering->counts);

	unlink(gathering->counts);
	if (err)
		return err;
	result->profile.counted = profile_run_of(&outcome);
	result->profile.threads = MAX(tally.nr_threads, 1);
	if (tally.nr_lost_threads)
		result_note(
			result,
			"The accesses of %s are not counted: more than %d ran at once, or the program could not open the file of counts.",
			phrase_plural(tally.nr_lost_threads, "thread"), MAX_SLABS);
	if (!outcome.interrupted || !interrupt_signalled())
		return records_add(&tally, result);
	/* The compiler must still place the records' fields. A second Ctrl-C ends that too. */
	interrupt_set_pending(false);
	err = records_add(&tally, result);
	interrupt_set_pending(true);
	return err;
}

int counts_gather(struct facts *facts, struct result *result)
{
	struct gathering gathering = { facts->project, facts->diagnostics, result };
	struct pool *pool = &gathering.pool;
	struct substitution substitution = {};
	struct version *version;
	int err;

	gathering.plan = plan_new(facts, pool);
	gathering.counts = in_scratch(&gathering, "counts");
	gathering.library = in_scratch(&gathering, "counters.o");
	substitution.files = gathering.instrumented = pool_array(pool, const char *,
								 facts->files.nr);
	substitution.fell_back = gathering.fell_back = pool_array(pool, bool, facts->files.nr);
	list_add(pool, substitution.link, gathering.library);
	list_add(pool, substitution.link, "-lpthread");
	err = write_files(&gathering) ?: build_library(&gathering);
	err = err ?: project_build_substituted(facts->project, &substitution, &version);
	if (!err) {
		list_unprofiled(&gathering);
		err = run(&gathering, version);
		project_drop(facts->project, version);
	}
	pool_clear(pool);
	return err;
}
