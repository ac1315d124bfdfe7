/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a TARGET into an experiment, with the loops and layouts that the settings choose. */
#ifndef SOURCE_TARGET_H
#define SOURCE_TARGET_H

#include "study/experiment.h"

extern const struct source builtin_source, btf_source, c_source, dwarf_source;

/* The source that takes @target, or NULL. */
const struct source *target_source(const char *target);

/* Adds an experiment to @study. Each loop, field and layout of @settings that is wrong is reported. */
int target_load(struct study *study, const struct settings *settings, const char *target,
		struct experiment **experiment);
/* The same from a @source that no name leads to, which finds @priv in the experiment. */
int target_load_from(struct study *study, const struct settings *settings,
		     const struct source *source, void *priv, const char *target,
		     struct experiment **experiment);

/* Adds the stock layouts that are a default for one of the @walks, as bits; or @all of them. */
int target_add_stock_layouts(struct experiment *experiment, u32 walks, bool all);

#endif
