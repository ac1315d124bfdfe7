/* SPDX-License-Identifier: GPL-2.0 */
/* A team: the threads of a trial, and what each of them runs. */
#ifndef LL_TEAM_H
#define LL_TEAM_H

#include "pass.h"

/*
 * The order that @threads take for @order, whose visits it has. Its code must be for this one's
 * walk. A lone record, or fewer than the threads can divide by blocks, is visited by its number.
 */
struct ll_order ll_team_order(const struct ll_threads *threads, struct ll_order order, u64 count);

/* Whether a pass of @loop is one more visit of a lone record, without a call of its own. */
bool ll_team_repeats(const struct ll_threads *threads, const struct ll_loop *loop,
		     const struct ll_order *order, u64 count);

/* The first entry of part number @part, where the threads of @spec divide a pass over @layout. */
u64 ll_team_part_start(const struct ll_trial_spec *spec, const struct ll_layout *layout, u32 part);

/* These two take a spec without threads too. The memory is that beyond the trial's own. */
u64 ll_team_bytes(const struct ll_trial_spec *spec);
int ll_team_check_spec(const struct ll_trial_spec *spec, struct ll_error *error);

/* @spec must outlive the team. The caller deletes it, even if this fails. */
int ll_team_new(struct ll_team **team, const struct ll_trial_spec *spec, struct ll_error *error);
/* These two take NULL too. The first comes before any store is freed that the team has run over. */
void ll_team_unbind(struct ll_team *team);
void ll_team_delete(struct ll_team *team);

/* The spec's contents, to be first touched by the threads that use them. */
struct ll_contents ll_team_contents(const struct ll_team *team);

/* Has the team of @pass make @passes passes. The time is that of its slowest timed thread. */
int ll_team_run(struct ll_pass *pass, u64 passes, struct ll_timing *timing, struct ll_error *error);

/* The store and the sink of @pass are as one pass over fresh records left them. -EDOM on a fault. */
int ll_team_check(struct ll_pass *pass, struct ll_error *error);

#endif
