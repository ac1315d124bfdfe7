/* SPDX-License-Identifier: GPL-2.0 */
/* A job: what the settings mean. It shares nothing with them, so they may change meanwhile. */
#ifndef LL_JOB_H
#define LL_JOB_H

#include "companions.h"
#include "custom.h"
#include "experiments/builtin.h"

/* The sysfs files, in the order in which they are read: each may depend on those before it. */
enum ll_setting {
	LL_SET_FIELDS,
	LL_SET_RECORD_SIZE,
	LL_SET_READS,
	LL_SET_WRITES,
	LL_SET_ATOMICS,
	LL_SET_HOT,
	LL_SET_FIRST_FIELD,
	LL_SET_PAIR,
	LL_SET_EXPERIMENT,
	LL_SET_LOOP,
	LL_SET_COUNT,
	LL_SET_ORDER,
	LL_SET_PAGES,
	LL_SET_IRQS,
	LL_SET_VARIANT,
	LL_SET_SAMPLES,
	LL_SET_SEED,
	LL_SET_TIMEOUT,
	LL_SET_ON_TIMEOUT,
	LL_SET_CPUS,
	LL_SET_THREAD,
	LL_SET_COMPANIONS,
	LL_SET_LAYOUTS,
	LL_NR_SETTINGS
};

/* What happens when a client falls silent. */
struct ll_timeout {
	u64 seconds;
	/* Reset everything, rather than only release the buffers. */
	bool resets;
};

struct ll_job {
	struct ll_custom custom;
	/* NULL for the custom record. */
	const struct ll_builtin *builtin;
	/* All of it but the loop, the layouts, the code, the companions and a logged order's entries. */
	struct ll_trial_spec spec;
	/* One for each of the spec's threads. */
	u32 cpus[LL_MAX_THREADS];
	struct ll_companions companions;
	u64 samples;
	struct ll_timeout timeout;
	u32 nr_loops;
	const struct ll_loop **loops;
	u32 nr_layouts;
	struct ll_layout *layouts[LL_MAX_LAYOUTS];
};

struct ll_setting_row {
	const char *name;
	const char *initial;
	/* One of these two takes the text, which it may cut up. */
	int (*job)(struct ll_job *job, char *text, struct ll_error *error);
	int (*custom)(struct ll_custom *custom, char *text, struct ll_error *error);
	/* A write that starts with '+' adds to it. */
	bool list;
};

extern const struct ll_setting_row ll_setting_rows[LL_NR_SETTINGS];

/* @texts has an entry for each setting; NULL stands for its initial value. */
static inline const char *ll_setting_text(char *const *texts, enum ll_setting id)
{
	return texts[id] ?: ll_setting_rows[id].initial;
}

/* Whether this machine can have that CPU, online or not. */
bool ll_cpu_exists(u64 cpu);

/* Reads the first @nr settings; a job that is to run needs all. On failure @culprit is at fault. */
int ll_job_new(struct ll_job **job, char *const *texts, u32 nr, enum ll_setting *culprit,
	       struct ll_error *error);
void ll_job_delete(struct ll_job *job);

#endif
