/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known about one record: the evidence, the advice, and enough about the record and the
 * machine to draw them without either. Members have the names of their keys in a saved result, so
 * docs/result.schema.json describes them too. A figure that was not obtained is NAN.
 */
#ifndef STUDY_RESULT_H
#define STUDY_RESULT_H

#include "study/findings.h"
#include "study/profile.h"
#include "study/tuning.h"

enum result_kind {
	RESULT_SHOW,
	RESULT_MODEL,
	RESULT_RUN,
	RESULT_EXPLAIN,
	RESULT_SWEEP,
	RESULT_OPS,
	RESULT_COMPARE,
	RESULT_PROFILE,
	RESULT_TUNE,
};

/* Ends with NULL. */
extern const char *const result_kinds[];

/* One of the members that make up a union or a run of bit-fields. */
struct field_member {
	const char *name, *type;
};

struct field_members {
	LIST_OF(struct field_member);
};

struct result_field {
	const char *name;
	u64 offset, size, align;
	bool hot;
	/* NULL if it is not known. */
	const char *type;
	/* As in struct member. */
	struct field_members members;
	const char *declaration;
};

struct result_record {
	const char *name;
	u64 size, align, padding;
	double straddling_share;
	LIST_OF(struct result_field) fields;
};

struct result_place {
	const char *name;
	u64 offset, step, size;
};

struct result_group {
	u64 start, block_bytes;
	LIST_OF(struct result_place) fields;
};

struct result_layout {
	const char *name;
	u64 lanes;
	bool pointers;
	double bytes_per_record;
	LIST_OF(struct result_group) groups;
	/* Why no verdict may name it, or NULL. */
	const char *ineligible;
};

struct result_layouts {
	LIST_OF(struct result_layout);
};

struct result_loop {
	const char *name;
	double weight;
	const char *order;
	bool pair, described;
	struct names reads, writes, atomics;
	/* NAN unless the loops ran at the same time. */
	double thread;
};

struct result_machine {
	const char *cpu, *kernel, *compiler, *cflags;
	bool emulated;
	struct caches caches;
};

/* Where several threads ran. */
struct result_cpus {
	/* NULL with one thread. */
	const char *list;
	/* Whether the rest could be found. */
	bool known;
	bool share_core, share_node;
	u32 shared_cache;
};

/* The options that change times, by the names of their values. */
struct result_settings {
	const char *irqs, *variant;
};

/* Why the figures of that name are missing. */
struct reason {
	const char *name, *text;
};

/* Noise stands beside the verdict, and background cannot change a decision. The rest recur loop by loop. */
enum note_kind {
	NOTE_OTHER,
	NOTE_NOISE,
	NOTE_BACKGROUND,
	NOTE_LEFT_OUT,
	NOTE_ARGUMENT,
	NOTE_MADE_UP,
	NOTE_CHAIN,
	NOTE_ERRNO,
	NOTE_UPPER_BOUND,
	NOTE_UNWATCHED,
	NOTE_ORDER,
	NR_NOTE_KINDS
};

/* What is known of the note that has this text. A note with none of these is always shown. */
struct note {
	const char *text;
	enum note_kind kind;
	/* NULL if it is about no one loop. */
	const char *loop;
};

struct result {
	struct pool pool;
	enum result_kind kind;
	struct names command, notes;
	LIST_OF(struct note) note_kinds;
	const char *target, *backend;
	u64 seed;
	bool cut_short;
	LIST_OF(struct reason) unavailable;

	struct result_record record;
	struct result_layouts layouts;
	LIST_OF(struct result_loop) loops;
	struct result_machine machine;
	struct result_settings settings;
	struct result_cpus cpus;

	struct rows rows;
	struct modelled_machine model;
	struct counting counting;
	LIST_OF(struct tracking) tracks_time;
	struct verdict verdict;
	struct flag_verdict with_flag;
	/* Why the figures allow no conclusion, and what else than layout may have ranked them. */
	const char *withheld, *distorted;
	/* The compiler removed a loop, so its times are those of no work. This is not saved. */
	bool loop_removed;

	struct explanation explanation;
	struct sweep_findings sweep;
	LIST_OF(struct break_even) break_even;
	struct comparison_findings comparison;
	struct profile profile;
	struct tuning tuning;
};

/* Appends a row that has no figures yet. */
struct row *result_add_row(struct result *result, const char *loop, const char *layout,
			   const char *order, u64 count);
/* The last row for that loop, layout and count, or NULL. */
struct row *result_row(const struct result *result, const char *loop, const char *layout,
		       u64 count);

/* Adds a sentence for the reader, unless it is there already. */
void result_note_as(struct result *result, enum note_kind kind, const char *loop,
		    const char *format, ...) __printf(4, 5);
#define result_note(result, ...) result_note_as(result, NOTE_OTHER, NULL, __VA_ARGS__)

/* Gives the reason why the figures called @name are missing, in place of any earlier one. */
void result_unavailable(struct result *result, const char *name, const char *format, ...)
	__printf(3, 4);
/* Takes the verdict away, for that reason. */
void result_no_verdict(struct result *result, const char *reason);
/* Sets the verdict, and forgets any reason why there was none. */
void result_set_verdict(struct result *result, const struct verdict *verdict);
/* The reason for @name, or "". */
const char *result_reason(const struct result *result, const char *name);

/* The weight of the loop called @name in the mix; 1 if the result does not say. */
double result_weight(const struct result *result, const char *name);

/* The lines that @loop touches in one object of a struct that is allocated singly; else NAN. */
double result_object_lines(const struct result *result, const char *loop, const char *layout);
/* Whether the threads share enough lines in @layout to matter. */
bool result_shares_lines(const struct result *result, const char *layout);
/* Whether there is less false sharing that matters in @layout than in @other. */
bool result_shares_less(const struct result *result, const char *layout, const char *other);
/* The eligible order with the least false sharing, and then the fewest such lines; aos on a tie. */
const char *result_best_order(const struct result *result);

/* Whether the loops ran at the same time, each on its own thread. */
static inline bool result_is_concurrent(const struct result *result)
{
	return list_find(loop, result->loops, !isnan(loop->thread));
}

static inline void result_clear(struct result *result)
{
	pool_clear(&result->pool);
}

#define __cleared __attribute__((cleanup(result_clear)))

#endif
