/* SPDX-License-Identifier: GPL-2.0 */
/* What tune finds: which layouts it tried in a whole program, and which patch it offers. */
#ifndef STUDY_TUNING_H
#define STUDY_TUNING_H

#include "study/row.h"

/* The verdict's layout if no candidate wins. */
#define TUNING_ORIGINAL "original"

struct tuned_record {
	const char *record, *layout;
};

/* A version of the program. Its own record and layout are those of its costliest change. */
struct tuning_candidate {
	const char *record, *layout;
	LIST_OF(struct tuned_record) changes;
	/* The functions that it has the compiler vectorise. */
	struct names vectorised;
	/* In wall time. It has no bounds after few runs, and where there is none, `reason` says why. */
	struct interval speedup;
	u64 runs;
	const char *reason;
	/* Its figure is from fresh runs of the patch as written, in a clean copy. */
	bool confirmed;
	/* It does not build, or does not do what the original does. */
	bool faulty;
};

/* Why the program should stay as it is. */
enum keeping {
	KEEPING_NONE,
	KEEPING_LITTLE_TIME,
	KEEPING_OBSTACLES,
	KEEPING_NO_GAIN,
	KEEPING_NOISE,
	KEEPING_OUT_OF_TIME,
};

/* A figure of the original, and the same of the winner. */
struct tuning_effect {
	const char *name;
	/* A modelled figure is for one visit to this record; any other, for a whole run. */
	const char *record;
	bool modelled;
	double before, after;
};

struct tuning {
	LIST_OF(struct tuning_candidate) candidates;
	/* Its layout is NULL if the work was cut short before anything was known. */
	struct tuning_candidate verdict;
	enum keeping keeping;

	struct tuning_patch {
		/* The folder is for patch -d, and is NULL if that is not needed. */
		const char *file, *folder, *text;
	} patch;
	/* With vector code: the gain of the original under the same attribute, and the rest. */
	struct interval compiler_part, layout_part;
	LIST_OF(struct tuning_effect) effects;

	/* What decided in place of comparing outputs, or NULL. */
	const char *check;
	/* The numbers of the output that vary from run to run, and so were not compared. */
	u64 masked;
	u64 runs;
};

#endif
