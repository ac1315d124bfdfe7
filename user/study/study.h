/* SPDX-License-Identifier: GPL-2.0 */
/* A study: the records that one command is about, each as an experiment with its result. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "base/diagnostics.h"
#include "base/machine.h"
#include "study/result.h"
#include "study/settings.h"

struct experiment;

struct study {
	/* Whoever makes a study sets this, and may zero the rest. */
	const struct settings *settings;
	struct diagnostics diagnostics;
	struct pool pool;
	/* See study_machine(). */
	struct machine *machine;
	/* The last answer of threads_cpus(), and for how many threads it was. */
	struct cpus *cpus;
	u32 cpus_wanted;

	LIST_OF(struct experiment) experiments;
	/* The words that started it, which its results give so that they can be repeated. */
	struct names command;
	/* When the command started, by clock_seconds(). */
	double start;
	/* Optional. Keeps a copy of a result that is not finished, in case the work is cut short. */
	void (*keep)(void *context, const struct result *result, const char *stage);
	void *keep_context;
	/* From this time on, another copy takes a negligible share of the time. */
	double keep_due;
};

/* Frees the experiments and the diagnostics too. The study may then be used again. */
void study_clear(struct study *study);

/* The machine as the measuring CPU sees it. That takes a while to find, so the first call does. */
const struct machine *study_machine(struct study *study);
/* Pins this thread to the measuring CPU. */
int study_pin(struct study *study);

/* Offers @result to `keep`. The format says what comes next, as in "while modelling". */
void study_keep(struct study *study, const struct result *result, const char *format, ...)
	__printf(3, 4);

#endif
