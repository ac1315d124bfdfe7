/* SPDX-License-Identifier: GPL-2.0 */
/* After how many passes of a loop converting an array of structs has paid for itself. */
#ifndef ADVISE_BREAK_EVEN_H
#define ADVISE_BREAK_EVEN_H

#include "study/experiment.h"

/* The experiment's result has the rows of the operations, and @passes those of its loops. */
void break_even_fill(struct experiment *experiment, u64 count, const struct result *passes);

#endif
