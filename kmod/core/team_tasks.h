/* SPDX-License-Identifier: GPL-2.0 */
/* What team.c sets up, and team_run.c runs. */
#ifndef LL_TEAM_TASKS_H
#define LL_TEAM_TASKS_H

#include "team.h"

/* One loop, or one part of a pass, on one thread. */
struct ll_task {
	u32 thread;
	/* The trial's, but for a companion's loop, order and code. */
	struct ll_trial_spec spec;
	/* A companion's whole route; and what one pass of this task visits. */
	struct ll_route whole, route;
	struct ll_pass pass;
	/* Only its own thread may write near the pass, which changes with each step. */
	char apart[LL_LINE_PAIR_BYTES];
};

/* What a thread did in the last run. */
struct ll_attendance {
	bool ready;
	u64 start_ns, end_ns;
	struct ll_timing timing;
};

struct ll_team {
	const struct ll_trial_spec *spec;
	/* The store for which the tasks are set up, or NULL. */
	const struct ll_store *bound;
	/* One for each field: as in struct ll_contents; and LL_WRITE if races cannot change its value. */
	u8 *first_users, *settled;

	/* For one run: how many passes the timed tasks make, and whether they are done. */
	u64 passes;
	bool done;
	/* One for each thread. */
	struct ll_attendance *attendance;

	/* The timed tasks come first, and then the companions. */
	u32 nr_timed, nr_tasks;
	struct ll_task *tasks;
};

/* Sets the tasks up for the store and the code of @pass, with each timed one at its start. */
int ll_team_bind(struct ll_team *team, const struct ll_pass *pass, struct ll_error *error);

#endif
