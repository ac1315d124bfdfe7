/* SPDX-License-Identifier: GPL-2.0 */
/* A program's source with some of its records in other layouts. */
#ifndef REWRITE_REWRITE_H
#define REWRITE_REWRITE_H

#include "source/facts/facts.h"

/* What is known of a program, for any number of patches. */
struct rewriting;

/* The study of @facts frees it. */
int rewrite_open(struct facts *facts, struct rewriting **result);

enum rewrite_kind {
	/* "sorted" and "struct:..." */
	REWRITE_ORDER,
	REWRITE_POOL,
	/* "soa" and groupings */
	REWRITE_GROUPS,
	NR_REWRITE_KINDS
};

/* NR_REWRITE_KINDS for a layout that no patch can give, which the second function refuses. */
enum rewrite_kind rewrite_kind_of(const char *layout);
int rewrite_check_layout(struct diagnostics *diagnostics, const char *layout);

/*
 * What stands in the way of every layout of this @kind. It compiles nothing. Where the list is empty,
 * rewrite_patch() may still find obstacles to one layout.
 */
const struct diagnostics *rewrite_obstacles(struct rewriting *rewriting,
					    const struct facts_record *record,
					    enum rewrite_kind kind);

struct rewrite_change {
	const struct facts_record *record;
	const char *layout;
};

struct rewrite_request {
	LIST_OF(struct rewrite_change) changes;
	/* Functions to vectorise, by name. They need no change of layout to go with them. */
	struct names vectorised;
};

/* It lasts as long as the study. */
struct patch {
	/* None, and an empty diff, if the program has these layouts already. */
	struct new_files files;
	/* For patch -p1 in the user's working folder, or after `patch -d` with `folder` if that is set. */
	const char *diff, *folder;
	size_t diff_len;
	/* What the user should know before applying it, in whole sentences. */
	struct names notes;
	/* Each reason why there is no patch; most have a place. */
	struct diagnostics *obstacles;
};

/*
 * Returns -EINVAL for a refusal or a bad layout, whose reasons are in the patch's obstacles and not in
 * the study's diagnostics. Other failures are in the study's. Not for several threads at once.
 */
int rewrite_patch(struct rewriting *rewriting, const struct rewrite_request *request,
		  struct patch *patch);

/* A field order for the struct @name in the file at @path, with no build and no look at its uses. */
int rewrite_header(struct study *study, const char *path, const char *name, const char *layout,
		   struct patch *patch);

#endif
