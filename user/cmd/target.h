/* SPDX-License-Identifier: GPL-2.0 */
/* The TARGET of a command line. Only a saved profile is read here, since only cmd/ may read JSON. */
#ifndef CMD_TARGET_H
#define CMD_TARGET_H

#include "study/experiment.h"

/* As target_load(), which does not take PROFILE.json[:RECORD]. */
int target_open(struct study *study, const struct settings *settings, const char *target,
		struct experiment **experiment);

#endif
