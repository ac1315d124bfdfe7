/* SPDX-License-Identifier: GPL-2.0 */
/* The accesses of a program in the working folder. A failure here aborts the test. */
#ifndef SUPPORT_COUNTED_H
#define SUPPORT_COUNTED_H

#include "program.h"

/* The text of a file in selftests/user/data/counts. */
const char *counted_source(const char *name);
/* The result is not freed. */
struct profile *counted_profile(const char *build, const char *command);
/* It must be there. */
struct profile_record *counted_record(const struct profile *profile, const char *name);

#endif
