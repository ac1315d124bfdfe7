/* SPDX-License-Identifier: GPL-2.0 */
/* A study: the records that one command is about, each as an experiment with its result. */
#ifndef STUDY_STUDY_H
#define STUDY_STUDY_H

#include "study/result.h"

struct experiment;

struct study {
	struct pool pool;
	LIST_OF(struct experiment) experiments;
	/* The words that started it, which its results give so that they can be repeated. */
	struct names command;
	/* Optional. Keeps a copy of a result that is not finished, in case the work is cut short. */
	void (*keep)(void *context, const struct result *result, const char *stage);
	void *keep_context;
	/* From this time on, another copy takes a negligible share of the time. */
	double keep_due;
};

/* Frees the experiments too. */
void study_clear(struct study *study);

/* Offers @result to `keep`. The format says what comes next, as in "while modelling". */
void study_keep(struct study *study, const struct result *result, const char *format, ...)
	__printf(3, 4);

#endif
