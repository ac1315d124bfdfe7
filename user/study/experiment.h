/* SPDX-License-Identifier: GPL-2.0 */
/* An experiment: a record, its loops and its candidate layouts. */
#ifndef STUDY_EXPERIMENT_H
#define STUDY_EXPERIMENT_H

#include "core/trial.h"
#include "study/study.h"

struct bit_field {
	const char *name;
	const char *type;
	/* Counted from the least significant bit of the field's first byte. */
	u32 offset;
	u32 width;
	bool is_signed;
};

/* What the source says of a field, beyond struct ll_field. */
struct member {
	/*
	 * A C type name, such as "float" or "char[72]", that __typeof__ takes: after the user's own
	 * declarations for a C file, and with no declarations at all for other sources. NULL where
	 * only the size and alignment can be given.
	 */
	const char *type;
	/* The type as the source spells it, for people; NULL if that is the same. */
	const char *spelling;
	/* Of a union or a run of bit-fields. */
	struct field_members members;
	/* Of the record's own member that starts with this field, for people; or NULL. */
	const char *declaration;
	/* An alignment attribute makes it start a line: the author keeps it from the fields before. */
	bool starts_line;
	bool is_array, holds_floats;
	/* Some code in the C file names it, so it is no filler. */
	bool mentioned;
	/* Of an element: the field that its array is when it is not split (see elements.h). */
	const struct ll_field *whole;
	/* Appended by --add. */
	bool added;
	u32 nr_bit_fields;
	const struct bit_field *bit_fields;
};

struct loop {
	struct ll_loop core;
	/* How many of its passes the mix of loops has. */
	double weight;
	struct ll_order order;
	const char *order_name;
	/* If the loops are concurrent: its thread, counted without gaps; and as thread= has it. */
	u32 thread, named_thread;
	/* The source's handle on the body; NULL for a loop that the command line describes. */
	const void *body;
	/* The most records that the table which it goes through can hold; 0 if there is no telling. */
	u64 capacity;
	/* Its trace counts the whole of an array of which it may touch only a part. */
	bool overcounted;
	/* Each reason why the source cannot run this loop; NULL if it can. */
	const struct diagnostics *obstacles;
};

/* One load or store that a pass really made. */
struct access {
	u32 record;
	u32 field;
	/* From the start of the field. */
	u32 offset;
	u32 size;
	bool write;
};

/* What an average record adds to a cached pass, and how long it took to fill all the records. */
struct cost {
	double record_ns, init_ns;
};

struct compiler;
struct guard;

/* A kind of TARGET. */
struct source {
	bool (*claims)(const char *target);
	/* Its loops are the user's own code, so the command runs in a supervised child process. */
	bool untrusted;
	/* Its records are those that the module knows by name, and no thread shares them. */
	bool built_in;
	/* Sets the record's name, size and alignment, and calls experiment_add_field() and _loop(). */
	int (*load)(struct experiment *experiment, const char *target);
	/*
	 * Gives a spec of a compiled loop its reference and its contents' init, and @code the code
	 * for each of its layouts, in its order's walk. It compiles only what it has not yet.
	 */
	int (*compile)(struct experiment *experiment, const struct loop *loop,
		       struct ll_trial_spec *spec, struct ll_code *code);
	/*
	 * Optional. Reports, in batches and in sequence, what one pass of a compiled loop over
	 * @count freshly filled records accesses. Without it, a visit accesses all that it may.
	 */
	int (*trace)(struct experiment *experiment, const struct loop *loop, u64 count,
		     void (*report)(void *context, const struct access *accesses, size_t nr),
		     void *context);
	/* Optional. Runs a compiled loop on some of @count records. Without it, a loop is cheap. */
	int (*cost)(struct experiment *experiment, const struct loop *loop, u64 count,
		    struct cost *cost);
	/* Optional. Fills in @guard if @loop has one, in a pass over @count records. */
	int (*guard)(struct experiment *experiment, const struct loop *loop, u64 count,
		     struct guard *guard);
	/* Optional. The record and its loops are C text, which an emitted header can build on. */
	const struct rewriter *rewriter;
};

struct experiment {
	struct study *study;
	/* Its own copy, which may differ from the study's; and the compiler that they name. */
	const struct settings *settings;
	struct compiler *compiler;
	/* The study's. */
	struct diagnostics *diagnostics;
	const char *target;
	const struct source *source;
	void *priv;

	struct ll_record record;
	/* One for each field. */
	struct member *members;
	/* How many fields, and how many bytes, the source declares: all but those of --add. */
	u32 nr_declared;
	u32 declared_size;

	/* How many records the source's program has; 0 if there is no telling. */
	u64 usual_count;

	/* The program allocates each record by itself, so only the order of its members can change. */
	bool singly;

	/* The chosen loops: those of --loop, else all that the source can run. There may be none. */
	u32 nr_loops;
	struct loop *loops;
	/* At least 1. They divide each pass, unless each runs loops of its own, all at one time. */
	u32 threads;
	bool concurrent;

	/* Starts with aos. */
	u32 nr_layouts;
	const struct ll_layout *layouts[LL_MAX_LAYOUTS];

	/* Why no conclusion may be drawn from the times, or NULL: see experiment_withhold(). */
	const char *withheld;
	struct result result;

	/* All that the source has, chosen or not. */
	LIST_OF(struct loop) source_loops;
	GArray *field_array, *member_array;
};

/* Adds an empty one to @study, which clears it in the end. The lists of @settings are not copied. */
struct experiment *experiment_new(struct study *study, const struct settings *settings,
				  const struct source *source, const char *target);
void experiment_clear(struct experiment *experiment);

/* For sources. These copy the structs, but not what they point to: see experiment_keep(). */
void experiment_add_field(struct experiment *experiment, const struct ll_field *field,
			  const struct member *member);
/* Comes after the last field. Its accesses are copied, and any weight and order_name are defaults. */
void experiment_add_loop(struct experiment *experiment, const struct loop *loop);

/* Returns @memory, which is freed with the study. */
static inline void *experiment_keep(struct experiment *experiment, void *memory)
{
	return pool_keep(&experiment->study->pool, memory);
}

static inline bool experiment_is_singly(const struct experiment *experiment)
{
	return experiment->singly || experiment->settings->singly ||
	       experiment->settings->count == 1;
}

static inline const struct machine *experiment_machine(const struct experiment *experiment)
{
	return study_machine(experiment->study);
}

#define experiment_note(experiment, ...) result_note(&(experiment)->result, __VA_ARGS__)
#define experiment_note_as(experiment, ...) result_note_as(&(experiment)->result, __VA_ARGS__)
/*
 * Says that the times may be of other work than the user's, so they are reported without a verdict.
 * The reason follows "No verdict: ", with no full stop, and names the line. The first one is kept.
 */
void experiment_withhold(struct experiment *experiment, const char *format, ...) __printf(2, 3);

/* Appends the layout called @name, unless it is there already. */
int experiment_add_layout(struct experiment *experiment, const char *name);

/* Refuses, with the way out, an experiment that has no loop. */
int experiment_need_loops(const struct experiment *experiment);

/* Refuses a loop that touches no field in a pass over @count records: there is nothing to time. */
int experiment_need_accesses(struct experiment *experiment, u64 count);

/* Whether some loop is described or, if not @described, compiled. */
bool experiment_has_loop(const struct experiment *experiment, bool described);
/* Replaces each compiled loop by its description, and notes the @reason if there was any. */
void experiment_describe_loops(struct experiment *experiment, const char *reason);

/* --time, or the default for so many loops. */
double experiment_seconds(const struct experiment *experiment);
/* --count, or a default that can be measured in @seconds; checked against each loop's order. */
int experiment_count(struct experiment *experiment, double seconds, u64 *count);
/* The trial that the settings ask for. @layouts must outlive it. */
struct ll_trial_spec experiment_spec(const struct experiment *experiment, const struct loop *loop,
				     const struct ll_layout *const *layouts, u32 nr_layouts,
				     u64 count);

#endif
