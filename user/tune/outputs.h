/* SPDX-License-Identifier: GPL-2.0 */
/* All that a run printed and wrote, and how it differs from another run's. */
#ifndef TUNE_OUTPUTS_H
#define TUNE_OUTPUTS_H

#include "build/project.h"

struct output {
	/* For a message: "standard output", or a path in the tree. */
	const char *name;
	/* NULL for a file that the run removed. */
	GBytes *bytes;
	/* NULL, or a bit for each byte, which is set where a number starts that is masked. */
	u8 *mask;
	/* It is not put back before a run, so it may grow. If it varies in words, it is left out. */
	bool outside, left_out;
};

/* Empty when zeroed. */
struct outputs {
	struct pool pool;
	LIST_OF(struct output) all;
	u64 nr_masked;
	/* The line of the first number that was masked. */
	const char *example;
};

void outputs_take(struct outputs *outputs, const struct project *project,
		  const struct outcome *outcome);
/* Adds a file that is not in the tree. */
void outputs_take_outside(struct outputs *outputs, const char *path);
/* Takes over @bytes. */
struct output *outputs_add(struct outputs *outputs, const char *name, GBytes *bytes);

/* Whether anything is compared at all. */
bool outputs_are_empty(const struct outputs *outputs);
/* The first difference that is not masked, in words; or NULL. */
const char *outputs_compare(const struct outputs *reference, const struct outputs *other);
/* Masks the numbers that differ in @other. If more than numbers do, it masks none, and says what. */
const char *outputs_learn(struct outputs *reference, const struct outputs *other);

static inline void outputs_clear(struct outputs *outputs)
{
	pool_clear(&outputs->pool);
}

#define __outputs __attribute__((cleanup(outputs_clear)))

#endif
