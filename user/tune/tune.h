/* SPDX-License-Identifier: GPL-2.0 */
/* Tries layouts in a whole program, and finds the patch that makes it fastest. */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "rewrite/rewrite.h"

struct tune_request {
	/* The records to try; with none, the costly ones. */
	struct names records;
	/* Optional. A shell command that decides whether a run was right. */
	const char *check;
};

/*
 * Fills the empty @result, and sets @patch to the winner's, or to NULL. After a signal it returns 0
 * if there is something to report, and the result is then `cut_short`.
 */
int tune_program(struct project *project, const struct tune_request *request, struct result *result,
		 const struct patch **patch);

#endif
