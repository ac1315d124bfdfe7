/* SPDX-License-Identifier: GPL-2.0 */
/* A result's advice: what run, explain, sweep, ops and compare conclude from its rows. */
#ifndef STUDY_FINDINGS_H
#define STUDY_FINDINGS_H

#include "study/row.h"

struct verdict {
	/* NULL in the verdict on the whole mix. */
	const char *loop;
	/* NULL where there is no verdict. */
	const char *layout;
	struct interval speedup;
	struct names ties;
	LIST_OF(struct verdict) loops;
	/* For a sweep: the count that it is about, and the threads if those vary. */
	u64 count, threads;
	/* Why this loop's figures allow no conclusion, or NULL. */
	const char *withheld;
	/* Where made-up values decide which fields are touched, and the verdict holds either way. */
	struct guarded_verdict {
		const char *finding, *remedy;
		struct interval all, none;
	} guard;
};

static inline void verdict_withhold(struct verdict *verdict, const char *reason)
{
	*verdict = (struct verdict){ verdict->loop, NULL, NO_INTERVAL, .withheld = reason };
}

/* The verdict of a shorter measurement with one more compiler flag, where that gains more. */
struct flag_verdict {
	const char *flag, *layout;
	struct interval speedup;
};

enum cause_finding {
	CAUSE_NOT_JUDGED,
	CAUSE_ACCOUNTS,
	CAUSE_PART,
	CAUSE_NONE,
	CAUSE_WIDENS,
	CAUSE_MASKED,
	CAUSE_UNCLEAR,
};

/* The gap between two layouts, measured again with one cause removed. */
struct tested_cause {
	const char *name, *subject, *test;
	/* Each may be NULL. The reason says why there are no figures. */
	const char *control_test, *reason;
	struct interval ratio, control, slower_change, faster_change;
	enum cause_finding finding;
	double share;
};

struct stream_speed {
	u64 streams;
	struct interval ns_per_line, speedup;
};

struct explanation {
	struct gap {
		const char *loop, *slower, *faster;
		u64 slower_streams, faster_streams;
		struct interval ratio;
	} gap;
	LIST_OF(struct tested_cause) causes;
	LIST_OF(struct stream_speed) streams;
	/* The answer comes first. The remarks are those of the rest that no table gives. */
	struct names sentences, remarks;
};

struct sweep_point {
	u64 count;
	struct verdict verdict;
	/* Why there is no verdict, and why the figures allow no conclusion at all; or NULL. */
	const char *reason, *withheld;
	/* 0 unless it is the threads that vary, here and below. */
	u64 threads;
};

/* The counts at each of which one layout wins or ties. */
struct range {
	/* NULL for the mix. */
	const char *loop;
	const char *layout;
	u64 first_count, last_count;
	double least_speedup, most_speedup;
	bool tied;
	u64 first_threads, last_threads;
};

struct ranges {
	LIST_OF(struct range);
};

struct crossover {
	u64 count;
	const char *from, *to;
	u64 threads;
};

struct sweep_findings {
	LIST_OF(struct sweep_point) points;
	struct ranges ranges, loop_ranges;
	LIST_OF(struct crossover) crossovers;
};

/* After how many passes a conversion has paid. */
struct payback {
	double passes, bounds[2];
	/* Why there is no figure, or NULL. */
	const char *reason;
	/* There is none because it never pays, and not because that could not be told. */
	bool never;
};

struct break_even {
	const char *loop, *layout;
	bool described;
	double gain_ns_per_record;
	struct payback converting, projecting;
};

enum changed_figure {
	CHANGED_SIZE,
	CHANGED_LINES,
	CHANGED_TIME,
	CHANGED_YARDSTICK,
};

enum change_finding {
	CHANGE_SAME,
	CHANGE_BETTER,
	CHANGE_UNCLEAR,
	CHANGE_WORSE,
};

/* Their names in a result. The table ends with NULL. */
extern const char *const result_change_findings[];

struct change {
	enum changed_figure figure;
	/* Those of the rows that were compared, if it is about rows. */
	const char *loop, *layout, *order;
	u64 count;
	bool described;
	enum unit_of_time per;
	double old, new, limit;
	enum change_finding finding;
	/* Those of the rows, if they have several. */
	u64 threads;
};

struct changes {
	LIST_OF(struct change);
};

struct comparison_findings {
	double threshold;
	u64 matched;
	bool regression;
	struct changes changes;
};

#endif
