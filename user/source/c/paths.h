/* SPDX-License-Identifier: GPL-2.0 */
/* What all the paths up to some point of a visit have done, over a set of numbered accesses. */
#ifndef C_PATHS_H
#define C_PATHS_H

#include "source/c/node.h"

enum certainty {
	ACCESS_NEVER,
	/* The user's own values decide whether it is made. */
	ACCESS_SOMETIMES,
	/* Made-up values do. */
	ACCESS_GUARDED,
	ACCESS_ALWAYS,
};

struct paths_entry {
	enum certainty certainty;
	/* For ACCESS_GUARDED: the outermost test that decides. */
	struct node *test;
};

struct paths {
	/* Of struct paths_entry; NULL where no path leads, as after a `return`. */
	GArray *entries;
	/*
	 * A test of made-up values after which one of the paths has done nothing yet. It decides no
	 * more than whether there is a pass to measure, unless that path goes on to make an access.
	 */
	struct node *idle;
	/* The most arithmetic on any path, and how much of that made-up values may spare. */
	u64 cost, guarded_cost;
};

struct paths paths_new(void);
struct paths paths_copy(const struct paths *paths);
void paths_clear(struct paths *paths);

struct paths_entry paths_get(const struct paths *paths, u32 access);
void paths_add(struct paths *paths, u32 access);
/* Adds @other, and frees it. @test chose between them if it is on made-up values; else it is NULL. */
void paths_join(struct paths *paths, struct paths other, struct node *test);

#endif
