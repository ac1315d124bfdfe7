/* SPDX-License-Identifier: GPL-2.0 */
/* Turns vector code on for some functions, whatever the build's flags, with the same results. */
#ifndef REWRITE_VECTORISE_H
#define REWRITE_VECTORISE_H

#include "rewrite/edits.h"

/* Marks those of the functions with these @names that have a loop. It refuses if that is none. */
int vectorise_functions(struct edits *edits, const struct facts *facts, struct names names,
			struct diagnostics *obstacles, struct names *notes);

#endif
