/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts that the search and the model propose for the costly records of a profile. */
#ifndef ADVISE_PROPOSALS_H
#define ADVISE_PROPOSALS_H

#include "source/facts/facts.h"

/* Fills the empty @result with a complete profile: profile_gather(), and then the proposals. */
int proposals_profile(struct facts *facts, struct result *result);

/*
 * An experiment of @study with @record's fields, its costly loops as described ones, their orders
 * and weights, and its live count. It has the layout aos, and any that @settings name.
 */
int proposals_experiment(struct study *study, const struct settings *settings,
			 const struct profile_record *record, struct experiment **experiment);

#endif
