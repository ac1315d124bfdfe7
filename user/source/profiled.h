/* SPDX-License-Identifier: GPL-2.0 */
/* A record of a profile as a target. Whoever has the profile hands it over, so no JSON is read here. */
#ifndef SOURCE_PROFILED_H
#define SOURCE_PROFILED_H

#include "study/experiment.h"

/*
 * As target_load(), for @record, which must outlive @study. The experiment has its costly loops as
 * described ones, with their orders and weights, and its live count.
 */
int profiled_load(struct study *study, const struct settings *settings, const char *target,
		  const struct profile_record *record, struct experiment **experiment);

/* The record of @profile that is called @name; the costliest if that is NULL. */
int profiled_find(struct diagnostics *diagnostics, const struct profile *profile, const char *path,
		  const char *name, const struct profile_record **record);

#endif
