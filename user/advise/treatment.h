/* SPDX-License-Identifier: GPL-2.0 */
/* Times a pair of layouts under a control and a treatment. */
#ifndef ADVISE_TREATMENT_H
#define ADVISE_TREATMENT_H

#include "advise/causes.h"

/* The pair under the user's own conditions. */
struct baseline {
	struct condition condition;
	/* The layouts' times, and the slower one's over the faster one's. */
	struct interval ns[NR_SIDES], gap;
	/* What it takes to time both layouts once. */
	double round_seconds;
};

/* The user's conditions, not yet prepared. */
struct condition condition_of(const struct layout_pair *pair);
void condition_release(struct condition *condition);
/* Overwrites the index list of a prepared @condition with as many @entries. */
void condition_visit(const struct condition *condition, const u32 *entries);

/* A treatment that changes nothing yet, for @cause to arrange. */
struct treatment treatment_of(const struct layout_pair *pair, const struct cause *cause);
void treatment_release(struct treatment *treatment);

/* Prepares and times the baseline. Swaps the sides of @pair if they are the other way round. */
int treatment_run_baseline(struct baseline *baseline, struct layout_pair *pair, double seconds);

/* Sets the figures of treatment->tested, or its reason. Preparing counts against @seconds. */
int treatment_run(struct treatment *treatment, struct baseline *baseline, double seconds);

#endif
