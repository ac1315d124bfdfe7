/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a profile finds: which records a whole program spends its time on, and how it uses them.
 * Counts are for the whole run. A figure that was not obtained is NAN, and a text NULL.
 */
#ifndef STUDY_PROFILE_H
#define STUDY_PROFILE_H

#include "core/record.h"
#include "study/row.h"

/* Threads are numbered from 0, in the order in which they were first seen. */
struct thread_use {
	u64 thread;
	double reads, writes;
};

struct thread_uses {
	LIST_OF(struct thread_use);
};

struct profile_field {
	struct ll_field core;
	/* As in struct member. */
	const char *type, *spelling;
	bool starts_line, is_array, holds_floats;

	double reads, writes;
	/* How often its address was taken and handed on. */
	double passed;
	/* Nothing read it, wrote it or could have reached it. No reads and no writes are not enough. */
	bool untouched;
	/* Empty unless several threads touch the record. */
	struct thread_uses threads;
};

/* A loop of the source that touches the record, or the part of a function that is in no loop. */
struct profile_loop {
	/* What --loop calls it. It is unique within the record. */
	const char *name;
	/* The path is from the top of the tree. */
	const char *file, *function;
	u32 line, last_line;
	/* It is no loop, so a visit is a call. */
	bool outside_loops;
	/* As --order takes it, but never a file. */
	const char *order;
	/* Those that it touches, by offset; and of them, those that it reads, writes and updates atomically. */
	struct names fields, reads, writes, atomics;
	/* Reads and writes of fields; records that it came to; and times that it was started. */
	double accesses, visits, passes;
	/* Empty unless several threads touch the record. */
	struct thread_uses threads;
	double time_share;
};

struct profile_loops {
	LIST_OF(struct profile_loop);
};

/* Fields on one line that one thread writes and another touches. */
struct sharing {
	/* All of them by offset, and those that are written. */
	struct names fields, written;
	/* They are fields of neighbouring records, and not of one. */
	bool neighbours;
	u64 threads;
	/* To such lines, in the whole run. */
	double accesses;
};

struct sharings {
	LIST_OF(struct sharing);
};

enum placement {
	PLACEMENT_UNKNOWN,
	PLACEMENT_ARRAYS,
	/* Each has an allocation of its own. */
	PLACEMENT_SINGLY,
	/* Inside other structs. */
	PLACEMENT_EMBEDDED,
	/* In variables of their own, local or static. */
	PLACEMENT_VARIABLES,
	PLACEMENT_MIXED,
};

/* A layout that the model expects to be better. Its figures are modelled, and none is measured. */
struct proposal {
	/* As patch takes it. */
	const char *layout;
	/* The lines that an average visit touches, as declared and in this layout. */
	double lines_before, lines_after;
	/* By how many times the modelled cost of the record's loops falls. */
	double gain;
	/* It is proposed to end false sharing, whose cost is not in the gain. */
	bool parts_writers;
};

struct proposals {
	LIST_OF(struct proposal);
};

struct profile_record {
	/* As in struct facts_record. */
	const char *name, *file;
	u32 line;
	u64 size, align;
	LIST_OF(struct profile_field) fields;

	/* Of the program's time, from 0 to 1: in code that touches the record or works for it. */
	double time_share;
	/* The part of that share which is in functions to which it is handed, such as free(). */
	double library_share;
	/* The sum of the fields' reads and writes. */
	double accesses;
	/* How many records are in use at once. */
	double live;
	enum placement placement;

	/* Costliest first. */
	struct profile_loops loops;
	/* In false sharing the threads use different bytes, and in true sharing the same. */
	struct sharings false_sharing, true_sharing;
	/* Best first. Where there is none, why not; it follows "No layout is proposed: ". */
	struct proposals proposals;
	const char *no_proposal;
};

struct profile_records {
	LIST_OF(struct profile_record);
};

struct profile_function {
	/* The name is NULL without a symbol. The file is a source of the tree, or a library's name. */
	const char *name, *file;
	double time_share;
	/* By the names of a row's counters. Empty without a PMU. */
	struct figures counters;
};

enum ending {
	ENDING_NOT_RUN,
	ENDING_EXITED,
	ENDING_KILLED,
	ENDING_TIMED_OUT,
	ENDING_INTERRUPTED,
};

/* One run of the command. */
struct profile_run {
	enum ending ending;
	/* The exit status, or the signal that killed it. */
	u32 status;
	double wall_seconds, cpu_seconds;
	u64 peak_bytes;
};

/* A file of the program whose accesses are not counted. */
struct unprofiled {
	const char *file, *reason;
};

/* Their names in a result. Each table ends with NULL. */
extern const char *const profile_placements[], *const profile_endings[];

struct profile {
	/* The user's command, and how it is built. */
	struct names program;
	const char *build;
	/* The unchanged program, whose time is sampled; and the one that counts accesses. */
	struct profile_run timed, counted;
	/* "cpu-clock" or "timer". */
	const char *sampler;
	u64 samples, threads;
	/* Of the program's time: in code that touches any record, in the kernel, and waiting. */
	double records_share, kernel_share, waiting_share;
	struct figures counters;

	/* Costliest first. */
	struct profile_records records;
	LIST_OF(struct profile_function) functions;
	LIST_OF(struct unprofiled) not_profiled;
};

struct experiment;
struct result;

/* Appends a record with the name and fields that @experiment has. Its fields' counts are 0. */
struct profile_record *profile_add_record(struct result *result,
					  const struct experiment *experiment, const char *file,
					  u32 line);
/* Appends a loop that has no figures yet, and names it. The texts are copied. */
struct profile_loop *profile_add_loop(struct result *result, struct profile_record *record,
				      const char *file, u32 line, const char *function);

#endif
