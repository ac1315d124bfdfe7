/* SPDX-License-Identifier: GPL-2.0 */
/* Which functions of a C file are its loops. */
#ifndef C_LOOPS_H
#define C_LOOPS_H

#include "source/c/program.h"

/* What --loop asks of @function, or NULL if it does not name it. */
const struct loop_request *loops_request(const struct settings *settings,
					 const struct definition *function);
/* A static function is a helper, unless --loop names it. */
bool loops_may_be(const struct settings *settings, const struct definition *function);
/* Makes the bodies, and checks their signatures. */
int loops_find(struct program *program, const char *wanted);
/* Gives the experiment, as refused loops, the functions that --loop could name as well. */
void loops_offer_others(struct program *program);

#endif
