/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles described loops, whose fixed code spends time on bookkeeping that a real loop does not. */
#ifndef MEASURE_DESCRIPTION_H
#define MEASURE_DESCRIPTION_H

#include "core/trial.h"
#include "study/experiment.h"

/* Why the user backend runs the described @loop as fixed code, for a sentence; or NULL. */
const char *description_obstacle(const struct settings *settings, const struct ll_record *record,
				 const struct ll_loop *loop);

/* Sets @code for each layout of @spec. */
int description_compile(const struct experiment *experiment, const struct ll_trial_spec *spec,
			struct ll_code *code);

#endif
