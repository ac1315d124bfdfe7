// SPDX-License-Identifier: GPL-2.0
/*
 * The threads wait for each other, outside any slice, and then start together. A timed thread makes
 * its passes, and a companion goes on until that is done. Nobody waits again, so a thread that loses
 * its CPU holds no other up. Instead each notes how long it was away, by starting late, between its
 * slices or inside them, and the caller drops a sample from which any was missing for long.
 */
#include "team_tasks.h"

/* Each loop makes this many visits, or more, to show whether any update gets lost. */
#define CHECKED_VISITS 65536

static int await_others(struct ll_team *team, u32 thread, struct ll_host *host,
			struct ll_error *error)
{
	/* This also finds a CPU that has gone since the last run. */
	int err = ll_host_yield(host, error);

	ll_write_once(team->attendance[thread].ready, true);
	for (u32 other = 0; other < team->spec->threads.nr && !err;) {
		if (ll_read_once(team->attendance[other].ready)) {
			other++;
		} else {
			ll_host_relax(host);
			err = ll_host_yield(host, error);
		}
	}
	return err;
}

/* Links the passes of @thread, and returns the first of its tasks; or NULL. */
static struct ll_task *link_tasks(struct ll_team *team, u32 thread, struct ll_host *host)
{
	struct ll_task *first = NULL;

	for (u32 i = team->nr_tasks; i--;) {
		struct ll_task *task = &team->tasks[i];

		if (task->thread != thread)
			continue;
		task->pass.share.host = host;
		task->pass.share.stop = i < team->nr_timed ? NULL : &team->done;
		task->pass.share.next = first ? &first->pass : NULL;
		first = task;
	}
	return first;
}

/* A pass over a lone record is one visit, though its route has many. */
static u64 visits_of(const struct ll_task *task, u64 passes)
{
	return ll_size_mul(passes, task->route.order.stride ? task->route.entries : 1);
}

static int sample_on_thread(void *context, u32 thread, struct ll_host *host, struct ll_error *error)
{
	struct ll_team *team = context;
	struct ll_attendance *attendance = &team->attendance[thread];
	struct ll_task *task = link_tasks(team, thread, host);
	u64 absence = ll_host_absence_ns(), start, end;
	int err = await_others(team, thread, host, error);
	struct ll_timing timing;
	bool timed;

	if (err || !task)
		return err;
	timed = !task->pass.share.stop;
	start = ll_host_clock_ns();
	err = ll_pass_run(&task->pass, timed ? visits_of(task, team->passes) : U64_MAX, &timing,
			  error);
	end = ll_host_clock_ns();
	if (timed)
		ll_write_once(team->done, true);
	/* That clock is a difference of two, so it may also go back a little. */
	timing.absent_ns += ll_max(ll_host_absence_ns(), absence) - absence;
	attendance->start_ns = start;
	attendance->end_ns = end;
	attendance->timing = timing;
	return err;
}

static u64 absent_ns(const struct ll_team *team, u32 i, u64 origin_ns)
{
	const struct ll_attendance *own = &team->attendance[team->tasks[i].thread];
	u64 late = ll_max(own->start_ns, origin_ns) - origin_ns;
	u64 between = own->end_ns - own->start_ns - own->timing.ns;

	/* While the only timed thread is between slices, nothing is being timed. */
	return own->timing.absent_ns + late + (i || team->nr_timed > 1 ? between : 0);
}

static struct ll_timing team_timing(const struct ll_team *team)
{
	struct ll_timing all = {};
	u64 origin_ns = U64_MAX;

	for (u32 i = 0; i < team->nr_timed; i++) {
		const struct ll_attendance *own = &team->attendance[team->tasks[i].thread];

		origin_ns = ll_min(origin_ns, own->start_ns);
		all.ns = ll_max(all.ns, own->timing.ns);
		all.records += own->timing.records;
		all.slices += own->timing.slices;
	}
	for (u32 i = 0; i < team->nr_tasks; i++) {
		all.absent_ns = ll_max(all.absent_ns, absent_ns(team, i, origin_ns));
		all.max_slice_ns = ll_max(all.max_slice_ns, team->tasks[i].pass.max_slice_ns);
	}
	return all;
}

static int run_team(struct ll_pass *pass, ll_work_fn *work, struct ll_error *error)
{
	struct ll_team *team = pass->team;
	int err;

	for (u32 i = 0; i < team->nr_tasks; i++)
		team->tasks[i].pass.max_slice_ns = 0;
	memset(team->attendance, 0, team->spec->threads.nr * sizeof(*team->attendance));
	team->done = false;
	err = ll_host_run_threads(team->spec->contents.host, work, team, error);
	for (u32 i = 0; i < team->nr_tasks; i++)
		pass->max_slice_ns = ll_max(pass->max_slice_ns, team->tasks[i].pass.max_slice_ns);
	return err;
}

int ll_team_run(struct ll_pass *pass, u64 passes, struct ll_timing *timing, struct ll_error *error)
{
	struct ll_team *team = pass->team;
	int err = ll_team_bind(team, pass, error);

	team->passes = passes;
	if (!err)
		err = run_team(pass, sample_on_thread, error);
	if (!err)
		*timing = team_timing(team);
	return err;
}

/* Makes the passes of a check with the tasks of @thread or, without its @host, with them all. */
static int run_checked_tasks(struct ll_team *team, u32 thread, struct ll_host *host,
			     struct ll_error *error)
{
	int err = 0;

	for (u32 i = 0; i < team->nr_tasks && !err; i++) {
		struct ll_pass *pass = &team->tasks[i].pass;
		u64 entries = pass->route->entries;
		struct ll_timing timing;

		if (host && team->tasks[i].thread != thread)
			continue;
		pass->share = (struct ll_share){ host, pass->share.first, pass->share.longest };
		pass->cursor = 0;
		if (team->spec->threads.concurrent)
			entries = ll_round_up(CHECKED_VISITS, entries);
		err = ll_pass_run(pass, entries, &timing, error);
	}
	return err;
}

static int check_on_thread(void *context, u32 thread, struct ll_host *host, struct ll_error *error)
{
	return await_others(context, thread, host, error) ?:
		       run_checked_tasks(context, thread, host, error);
}

/* A sum of narrow results wraps at 32 bits, so only those are compared. */
static bool sinks_agree(const struct ll_team *team, const struct ll_pass *whole)
{
	const struct ll_trial_spec *spec = team->spec;
	const struct ll_loop *loop = spec->loop;
	u64 sink = 0;

	/* Such a loop returns one result for each part, and these may read what another has written. */
	if (loop->indivisible || spec->threads.concurrent ||
	    (spec->order.kind == LL_FILE &&
	     ll_loop_accesses(spec->contents.record, loop, LL_WRITE)))
		return true;
	for (u32 i = 0; i < team->nr_tasks; i++)
		sink = loop->described ? sink ^ team->tasks[i].pass.sink :
					 sink + team->tasks[i].pass.sink;
	return (u32)sink == (u32)whole->sink;
}

int ll_team_check(struct ll_pass *pass, struct ll_error *error)
{
	struct ll_team *team = pass->team;
	const struct ll_threads *threads = &team->spec->threads;
	const struct ll_loop settled = { .access = team->settled };
	struct ll_store *store = pass->store, compared = *store;
	u64 expected = 0, hash = 0;
	int err;

	if (threads->apart ||
	    (threads->concurrent && !ll_loop_accesses(store->contents.record, &settled, LL_WRITE)))
		return 0;
	compared.held = team->settled;
	err = ll_team_bind(team, pass, error);
	if (!err && threads->concurrent)
		err = ll_store_restore(store, LL_WRITE, error) ?:
			      run_checked_tasks(team, 0, NULL, error);
	if (!err)
		err = ll_store_hash(&compared, LL_WRITE, &expected, error);
	if (!err)
		err = ll_store_restore(store, LL_WRITE, error) ?:
			      run_team(pass, check_on_thread, error);
	if (!err)
		err = ll_store_hash(&compared, LL_WRITE, &hash, error);
	store->passes++;
	ll_contents_rewind(&store->contents);
	if (err || (hash == expected && sinks_agree(team, pass)))
		return err;
	return ll_fail(error, -EDOM,
		       "%.64s in %.64s does not give one thread's result on %u threads",
		       team->spec->loop->name, store->layout->name, threads->nr);
}
