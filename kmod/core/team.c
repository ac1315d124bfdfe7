// SPDX-License-Identifier: GPL-2.0
/*
 * A trial times one loop, however many threads it has. Either they divide each of its passes, or one
 * of them makes whole passes while the others run companions, which are timed in trials of their
 * own. Both ways come down to tasks: a thread's own copy of a pass, with a route for its entries.
 */
#include "check.h"
#include "described.h"
#include "team_tasks.h"

/* A part of fewer entries may hold no block of the stock layouts, taken in pairs. */
#define FEWEST_BLOCKED_ENTRIES 32
/* Parts of this many entries start on a line in any layout, which unbalances them by under 2%. */
#define ALIGNED_PART_ENTRIES (32 * LL_LINE_BYTES)
/* The visits of a lone record that one call makes. */
#define REPEATED_ENTRIES 4096
/*
 * A step that was sized while the other threads paused may be a hundred times slower once they go on.
 * So it waits at most so many times for a line that they want too, or fetches so many different ones.
 */
#define CONTENDED_STEP_LINES 2048
#define DISTINCT_STEP_LINES 16384

struct ll_order ll_team_order(const struct ll_threads *threads, struct ll_order order, u64 count)
{
	bool lone = threads->concurrent && count == 1 && order.kind != LL_FILE;
	bool few = !threads->concurrent && threads->nr > 1 && order.kind == LL_SEQUENTIAL &&
		   count < (u64)threads->nr * FEWEST_BLOCKED_ENTRIES;

	return lone || few ? (struct ll_order){ LL_STRIDE, 1 } : order;
}

bool ll_team_repeats(const struct ll_threads *threads, const struct ll_loop *loop,
		     const struct ll_order *order, u64 count)
{
	return threads->concurrent && count == 1 && order->kind == LL_STRIDE && !loop->indivisible;
}

u64 ll_team_part_start(const struct ll_trial_spec *spec, const struct ll_layout *layout, u32 part)
{
	u64 entries = ll_order_entries(&spec->order, spec->contents.count, spec->loop->pair);
	u64 unit = spec->loop->pair ? 2 : 1, nr = spec->threads.nr;

	if (spec->order.kind == LL_SEQUENTIAL)
		unit *= layout->lanes;
	if (entries / nr >= ALIGNED_PART_ENTRIES && LL_LINE_BYTES % unit == 0)
		unit = LL_LINE_BYTES;
	return part == nr ? entries :
			    ll_min((entries * part / nr + unit / 2) / unit * unit, entries);
}

static u32 nr_timed(const struct ll_threads *threads)
{
	return threads->concurrent ? 1 : threads->nr;
}

u64 ll_team_bytes(const struct ll_trial_spec *spec)
{
	const struct ll_threads *threads = &spec->threads;
	u64 copy = 0, bytes;

	for (u32 i = 0; threads->apart && i < spec->nr_layouts; i++)
		copy = ll_max(copy, ll_store_bytes(&spec->contents, spec->layouts[i],
						   ll_spec_held(spec)));
	bytes = ll_size_mul(copy, nr_timed(threads) + threads->nr_companions - 1);
	for (u32 i = 0; i < threads->nr_companions; i++)
		bytes = ll_size_add(bytes, ll_route_bytes(&threads->companions[i].order,
							  spec->contents.count,
							  threads->companions[i].loop->pair));
	return bytes;
}

static int check_companion(const struct ll_trial_spec *spec, const struct ll_companion *companion,
			   struct ll_error *error)
{
	const struct ll_loop *loop = companion->loop;

	if (companion->thread >= spec->threads.nr || companion->thread == spec->threads.own)
		return ll_fail(error, -EINVAL, "%.64s has no thread apart from that of %.64s",
			       loop->name, spec->loop->name);
	return ll_order_check(&companion->order, spec->contents.count, loop->pair, error) ?:
		       ll_check_atomics(spec, loop, error);
}

static int check_parts(const struct ll_trial_spec *spec, const struct ll_layout *layout,
		       struct ll_error *error)
{
	for (u32 part = 0; part < spec->threads.nr; part++)
		if (ll_team_part_start(spec, layout, part) ==
		    ll_team_part_start(spec, layout, part + 1))
			return ll_fail(
				error, -EINVAL,
				"%llu records in %.64s leave one of %u threads nothing to do: raise the count, or take fewer threads",
				spec->contents.count, layout->name, spec->threads.nr);
	return 0;
}

int ll_team_check_spec(const struct ll_trial_spec *spec, struct ll_error *error)
{
	int err = 0;

	for (u32 i = 0; i < spec->threads.nr_companions && !err; i++)
		err = check_companion(spec, &spec->threads.companions[i], error);
	for (u32 i = 0; !spec->threads.concurrent && i < spec->nr_layouts && !err; i++)
		err = check_parts(spec, spec->layouts[i], error);
	return err;
}

/* Additions come out the same in any sequence. So does any write where no two tasks meet. */
static void classify_field(struct ll_team *team, u32 f)
{
	const struct ll_trial_spec *spec = team->spec;
	bool meet = spec->threads.concurrent || spec->order.kind == LL_FILE;
	bool written = false, racy = false;
	u32 user = LL_MAX_THREADS;

	for (u32 i = team->nr_timed - 1; i < team->nr_tasks; i++) {
		u8 access = team->tasks[i].spec.loop->access[f];

		written |= access & LL_WRITE;
		racy |= meet && access & LL_WRITE && !(access & LL_ATOMIC);
		if (access)
			user = ll_min(user, team->tasks[i].thread);
	}
	team->settled[f] = written && !racy ? LL_WRITE : 0;
	team->first_users[f] = user == LL_MAX_THREADS ? 0 : user;
}

static int init_task(struct ll_team *team, u32 i, struct ll_error *error)
{
	const struct ll_threads *threads = &team->spec->threads;
	struct ll_task *task = &team->tasks[i];
	struct ll_trial_spec *spec = &task->spec;
	const struct ll_companion *companion;

	*spec = *team->spec;
	task->thread = threads->concurrent ? threads->own : i;
	if (i >= team->nr_timed) {
		companion = &threads->companions[i - team->nr_timed];
		task->thread = companion->thread;
		spec->loop = companion->loop;
		spec->order = companion->order;
		spec->code = companion->code;
	}
	spec->contents.users = (struct ll_thread_range){ task->thread, 1 };
	return i < team->nr_timed ? 0 :
				    ll_route_init(&task->whole, &spec->order, &spec->contents,
						  spec->loop->pair, error);
}

int ll_team_new(struct ll_team **team, const struct ll_trial_spec *spec, struct ll_error *error)
{
	u32 nr_fields = spec->contents.record->nr_fields;
	u32 nr_tasks = nr_timed(&spec->threads) + spec->threads.nr_companions;
	struct ll_team *made = ll_calloc(1, sizeof(*made));
	int err = 0;

	*team = made;
	if (!made)
		return ll_no_memory(error);
	*made = (struct ll_team){
		.spec = spec,
		.first_users = ll_calloc(nr_fields, sizeof(u8)),
		.settled = ll_calloc(nr_fields, sizeof(u8)),
		.attendance = ll_calloc(spec->threads.nr, sizeof(*made->attendance)),
		.nr_timed = nr_timed(&spec->threads),
		.tasks = ll_calloc(nr_tasks, sizeof(*made->tasks)),
	};
	if (!made->first_users || !made->settled || !made->attendance || !made->tasks)
		return ll_no_memory(error);
	while (made->nr_tasks < nr_tasks && !err)
		err = init_task(made, made->nr_tasks++, error);
	for (u32 f = 0; f < nr_fields && !err; f++)
		classify_field(made, f);
	return err;
}

static bool has_copy(const struct ll_team *team, u32 i)
{
	return i && team->spec->threads.apart;
}

void ll_team_unbind(struct ll_team *team)
{
	if (!team)
		return;
	for (u32 i = 0; i < team->nr_tasks; i++) {
		struct ll_pass *pass = &team->tasks[i].pass;

		if (has_copy(team, i))
			ll_pass_free(pass);
		else if (i >= team->nr_timed)
			ll_plan_delete(pass->plan);
		*pass = (struct ll_pass){};
	}
	team->bound = NULL;
}

void ll_team_delete(struct ll_team *team)
{
	if (!team)
		return;
	ll_team_unbind(team);
	for (u32 i = 0; i < team->nr_tasks; i++)
		ll_route_release(&team->tasks[i].whole);
	ll_free(team->first_users);
	ll_free(team->settled);
	ll_free(team->attendance);
	ll_free(team->tasks);
	ll_free(team);
}

struct ll_contents ll_team_contents(const struct ll_team *team)
{
	struct ll_contents contents = team->spec->contents;

	contents.users = (struct ll_thread_range){ team->tasks->thread, team->nr_timed };
	if (team->spec->threads.concurrent)
		contents.first_users = team->first_users;
	return contents;
}

static void set_route(struct ll_task *task, const struct ll_route *whole,
		      const struct ll_layout *layout)
{
	const struct ll_trial_spec *spec = &task->spec;
	struct ll_pass *pass = &task->pass;

	task->route = *whole;
	pass->route = &task->route;
	if (!spec->threads.concurrent) {
		pass->share.first = ll_team_part_start(spec, layout, task->thread);
		task->route.entries = ll_team_part_start(spec, layout, task->thread + 1) -
				      pass->share.first;
	} else if (ll_team_repeats(&spec->threads, spec->loop, &spec->order,
				   spec->contents.count)) {
		task->route.order.stride = 0;
		task->route.entries = REPEATED_ENTRIES;
	}
}

static u64 longest_step(const struct ll_team *team, const struct ll_pass *pass)
{
	const struct ll_loop all = { .access = ll_spec_held(team->spec) };
	const struct ll_order *order = &pass->route->order;
	u64 entries = pass->route->entries;
	u64 distinct = order->stride && order->kind != LL_FILE ? entries : 0;

	if (team->nr_tasks == 1 || !ll_loop_accesses(team->spec->contents.record, &all, LL_WRITE))
		return U32_MAX;
	/* Threads that divide a scan meet only at the ends of their parts. */
	if (team->nr_timed > 1 && ll_order_walk(order) < LL_WALK_INDEX &&
	    entries >= ll_pass_entries_within(pass, CONTENDED_STEP_LINES))
		return U32_MAX;
	return ll_max(ll_pass_entries_within(pass, CONTENDED_STEP_LINES / (team->nr_tasks - 1)),
		      ll_min(distinct, ll_pass_entries_within(pass, DISTINCT_STEP_LINES)));
}

/* A companion is not timed, so it takes the widest variant without a trial of the others. */
static ll_loop_fn *companion_code(const struct ll_trial_spec *spec, const struct ll_layout *layout)
{
	ll_loop_fn *code = NULL;
	u32 i = 0;

	while (spec->layouts[i] != layout)
		i++;
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		code = ll_spec_code(spec, i, variant) ?: code;
	return code;
}

static int give_store(struct ll_team *team, u32 i, const struct ll_pass *timed,
		      struct ll_error *error)
{
	struct ll_task *task = &team->tasks[i];
	struct ll_pass *pass = &task->pass;

	if (has_copy(team, i))
		return ll_pass_allocate(pass, &task->spec.contents, timed->store->layout,
					timed->store->held, error) ?:
			       ll_store_fill(pass->store, LL_READ | LL_WRITE, error);
	pass->store = timed->store;
	if (i < team->nr_timed)
		pass->plan = timed->plan;
	else if (task->spec.loop->described)
		pass->plan = ll_plan_new(pass->store, task->spec.loop, true);
	return task->spec.loop->described && !pass->plan ? ll_no_memory(error) : 0;
}

static int bind_task(struct ll_team *team, u32 i, const struct ll_pass *timed,
		     struct ll_error *error)
{
	const struct ll_layout *layout = timed->store->layout;
	struct ll_task *task = &team->tasks[i];
	struct ll_pass *pass = &task->pass;

	pass->spec = &task->spec;
	set_route(task, i < team->nr_timed ? timed->route : &task->whole, layout);
	pass->share.longest = longest_step(team, pass);
	pass->code = i < team->nr_timed ? timed->code : companion_code(&task->spec, layout);
	if (!pass->code)
		return ll_fail(error, -EOPNOTSUPP, "there is no code for %.64s in %.64s",
			       task->spec.loop->name, layout->name);
	return give_store(team, i, timed, error);
}

int ll_team_bind(struct ll_team *team, const struct ll_pass *pass, struct ll_error *error)
{
	int err = 0;

	if (team->bound != pass->store) {
		ll_team_unbind(team);
		for (u32 i = 0; i < team->nr_tasks && !err; i++)
			err = bind_task(team, i, pass, error);
		if (err)
			return err;
		team->bound = pass->store;
	}
	for (u32 i = 0; i < team->nr_timed; i++) {
		team->tasks[i].pass.code = pass->code;
		team->tasks[i].pass.cursor = 0;
		team->tasks[i].pass.sink = 0;
	}
	return 0;
}
