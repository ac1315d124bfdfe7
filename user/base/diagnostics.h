/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one way to fail. A function that fails adds the reason to a list, once, where it is known, and
 * returns a negative errno: -EINVAL for bad usage or input (exit status 2), -EINTR without a reason
 * for a signal, and anything else for a failure (exit status 1). Its caller may go on, to find further
 * reasons. Only cmd/ prints them.
 */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/phrase.h"

enum diagnostic_kind {
	DIAGNOSTIC_BAD_INPUT,
	DIAGNOSTIC_FAILURE,
	/* The work goes on after these two. A remark says what is happening, and warns of nothing. */
	DIAGNOSTIC_WARNING,
	DIAGNOSTIC_REMARK,
};

struct diagnostic {
	enum diagnostic_kind kind;
	/* Names the input, unless `place` does. */
	const char *cause;
	/* The way out, in whole sentences; or NULL. */
	const char *remedy;
	/* Such as "sim.c:41"; or NULL. */
	const char *place;
};

/* Empty when zeroed. */
struct diagnostics {
	struct pool pool;

	LIST_OF(struct diagnostic) entries;
	/* Optional. Sees each entry as it is added, so that no long wait or crash keeps it back. */
	void (*notify)(void *context, const struct diagnostic *entry);
	void *context;
};

/* An empty list that goes with @pool. */
struct diagnostics *diagnostics_new(struct pool *pool);
/* Appends a copy of @entry and its texts, unless there is an equal one. Returns its kind's errno. */
int diagnostics_add(struct diagnostics *diagnostics, const struct diagnostic *entry);
/* The same for each entry of @from. Returns the first errno. */
int diagnostics_add_all(struct diagnostics *diagnostics, const struct diagnostics *from);
/* Passes on a return value of the core, and adds its reason if it is a failure. */
int diagnostics_core(struct diagnostics *diagnostics, int code, const struct ll_error *error);
/* Frees the entries, and keeps `notify`. */
void diagnostics_clear(struct diagnostics *diagnostics);

#define __diagnostics __attribute__((cleanup(diagnostics_clear)))

/* The cause follows the list, and then the remedy and the place if there are any. See phrase(). */
#define bad_input(list, ...) (diagnose(list, DIAGNOSTIC_BAD_INPUT, __VA_ARGS__), -EINVAL)
#define fail(list, ...) (diagnose(list, DIAGNOSTIC_FAILURE, __VA_ARGS__), -EIO)
#define warn(list, ...) diagnose(list, DIAGNOSTIC_WARNING, __VA_ARGS__)
#define remark(list, ...) diagnose(list, DIAGNOSTIC_REMARK, __VA_ARGS__)
#define diagnose(list, ...) diagnostics_add(list, &(struct diagnostic){ __VA_ARGS__ })

/* For checks that go on after a failure: unlike with ?:, @next is evaluated either way. */
static inline int diagnostics_first(int err, int next)
{
	return err ?: next;
}

#endif
