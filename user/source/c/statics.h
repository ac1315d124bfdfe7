/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the user's definitions an emitted header has its own copy of. */
#ifndef C_STATICS_H
#define C_STATICS_H

#include "source/c/program.h"

/*
 * What takes a record must be copied. So are the file's own helpers and constant tables,
 * where a copy is as good as the original: a header that holds the loop may be used without the file.
 */
bool statics_needs_copy(struct program *program, const struct body *body,
			struct definition *definition);

#endif
