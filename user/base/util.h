/* SPDX-License-Identifier: GPL-2.0 */
/* Messages and small conveniences that all of the CLI shares. */
#ifndef UTIL_H
#define UTIL_H

#include <sys/stat.h>

#include "base/list.h"

/*
 * A function that fails prints the reason once, where it is known, and returns a negative errno.
 * -EINVAL means bad usage or input (exit status 2); anything else is a failure (exit status 1).
 * A message names the input and the cause. A second line, indented by two, gives the way out.
 */
void complain(const char *format, ...) __printf(1, 2);
#define fail(...) (complain(__VA_ARGS__), -EIO)
#define bad_input(...) (complain(__VA_ARGS__), -EINVAL)

/* Passes on a return value of the core, with its reason printed if it is a failure. */
int core_status(int code, const struct ll_error *error);

/* " Did you mean a or b?" from the NULL-terminated @names, or "" if none is near @word. */
char *near_matches(const char *word, const char *const *names);

/* Takes 2000000, 2M, 2e6 and 2_000_000; also 64Ki and the like, which are powers of two. */
bool parse_number(const char *text, u64 *value);

double now_seconds(void);

bool same_file(const struct stat *a, const struct stat *b);

/*
 * For work that must not end halfway. After catch_interrupt(), Ctrl-C, SIGTERM and SIGHUP only make
 * measuring end with a silent -EINTR.
 */
void catch_interrupt(void);
bool interrupted(void);

/* Declares the text of @path, relative to the top of the tree, as a string called @symbol. */
#define EMBED_FILE(symbol, path)                                                  \
	asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n" \
	    ".popsection");                                                       \
	extern const char symbol[] __attribute__((visibility("hidden")))

#endif
