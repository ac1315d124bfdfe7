/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a study is asked to do. A member has the name of the option that sets it. A list ends with
 * NULL, and a list or a text that was not given is NULL. Once a study has its settings they do not
 * change: work that needs others makes a copy.
 */
#ifndef STUDY_SETTINGS_H
#define STUDY_SETTINGS_H

#include "base/list.h"
#include "base/machine.h"
#include "base/number.h"
#include "core/bounds.h"
#include "core/variant.h"

enum backend_choice {
	BACKEND_AUTO,
	BACKEND_KERNEL,
	BACKEND_USER
};

/* A loop that is asked for. With fields to read or write it is a described one. */
struct loop_request {
	char *name;
	const char *weight, *order;
	/* Fields, joined by "+". */
	const char *reads, *writes, *atomics;
	const char *thread;
	/* The file that it is from, or NULL. A table may be of another version of the record. */
	const char *file;
	bool from_table;
};

struct loop_requests {
	LIST_OF(struct loop_request);
};

static inline bool loop_request_describes(const struct loop_request *request)
{
	return request->reads || request->writes || request->atomics;
}

struct settings {
	/* The record, and the compiler. */
	char **add;
	bool no_zones, singly;
	const char *cc;
	const char *cflags;
	char **includes;
	char **defines;

	/* The loops and the layouts. No loop means all of them. */
	struct loop_requests loops;
	char **layouts;
	const char *hot;
	char **args;
	bool search, no_search;
	/* An array is split into its elements only for a layout that is named. No option sets it. */
	bool whole_arrays;

	/* A pass. A count of 0 leaves it to the command. */
	u64 count;
	const char *order;
	u64 seed;
	int huge_pages;
	/* 0 leaves it to the loops, and then to `cpus`. */
	u32 threads;

	/* Measuring. */
	int backend;
	enum ll_variant variant;
	int irqs_off;
	/* For sampling; 0 leaves it to the command. */
	double seconds;
	/* The half-width of an interval at which sampling stops, in percent. */
	double precision;
	char **events;

	/* The model. */
	char **caches;
	const char *tlb;
	bool exact;

	/* These hold for a whole study, so an experiment's own are not read. */
	/* A whole program: how it is built, its tree, and what follows "--". */
	const char *build;
	const char *root;
	char **command;
	/* -1 for the one that the thread is on. */
	int cpu;
	/* One for each thread; NULL leaves them to hwloc. */
	const struct numbers *cpus;
	/* How long one call of the user's code, or one run of their program, may take; in seconds. */
	double timeout;
	const char *format;
	const char *output;
	bool verbose;
};

static inline u64 settings_page_size(const struct settings *settings)
{
	return machine_page_bytes(settings->huge_pages);
}

/* The timeout of a command that works on a whole program. */
#define SETTINGS_PROGRAM_TIMEOUT 600

/* Initialisers, which others may follow. */
#define SETTINGS_DEFAULTS \
	.seed = 1, .variant = LL_VARIANT_auto, .precision = 3, .cpu = -1, .timeout = 10

#endif
