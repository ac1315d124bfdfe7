/* SPDX-License-Identifier: GPL-2.0 */
/* The layouts that the search and the model propose for the costly records of a profile. */
#ifndef ADVISE_PROPOSALS_H
#define ADVISE_PROPOSALS_H

#include "study/study.h"

struct facts;

/* Fills the empty @result with a complete profile: profile_gather(), and then the proposals. */
int proposals_profile(struct facts *facts, struct result *result);

/* Gives each record of @result's profile its proposals, or the reason why it has none. */
void proposals_add(struct study *study, struct result *result);

/* Sets the modelled figures of @proposal, which names a layout of @record. False if it cannot. */
bool proposals_model(struct study *study, const struct profile_record *record,
		     struct proposal *proposal);

/* proposals_sharing.c: layouts of @declared, the fields of @record, without its false sharing. */
struct names proposals_against_sharing(const struct profile_record *record,
				       const struct ll_record *declared);

#endif
