// SPDX-License-Identifier: GPL-2.0
/* The user backend: the core's trials, in this process. */
#include <fenv.h>

#include "build/cflags.h"
#include "build/supervise.h"
#include "measure/backend.h"
#include "measure/description.h"
#include "measure/host.h"
#include "measure/rehearsal.h"
#include "measure/workers.h"
#include "study/threads.h"

struct user_trial {
	struct experiment *experiment;
	const char *loop;
	struct ll_trial *trial;
	/* Holds the code, and the companions. */
	struct pool pool;
	/* The loop is the user's own code. */
	bool untrusted;
	struct rehearsal *rehearsal;
	/* Where the loop changes its own next pass, if it does. */
	const char *changes_at;
	struct ll_host host;
	struct ll_timing timing;
	/* The reason for the last failure of the core. */
	struct ll_error error;
};

static int core_status(const struct user_trial *user, int code)
{
	return diagnostics_core(user->experiment->diagnostics, code, &user->error);
}

/* A failed check of the user's own loop is their input's fault, and gets its likeliest cause. */
static int check_status(const struct user_trial *user, int code)
{
	bool users_fault = code == -EDOM && user->untrusted;

	if (users_fault && fetestexcept(FE_INVALID))
		return bad_input(
			user->experiment->diagnostics, user->error.text,
			"It makes NaNs, whose bits vary. Give it valid records in layoutlab_init(T *r, size_t i).");
	if (users_fault && user->changes_at)
		return bad_input(
			user->experiment->diagnostics, user->error.text,
			"It changes its own next pass, perhaps through state that cannot be put back.\n  Keep that state in the record, or in a plain variable of this file.",
			.place = user->changes_at);
	if (users_fault && user->host.workers && !user->experiment->concurrent)
		return bad_input(
			user->experiment->diagnostics, user->error.text,
			"For threads to divide a pass, a visit must depend on its own record alone: not on its\n  position or address, or on other visits.");
	if (users_fault)
		return bad_input(
			user->experiment->diagnostics, user->error.text,
			"A loop must depend on its records alone: not on their addresses, earlier calls,\n  or uninitialised memory.");
	return core_status(user, code);
}

static void user_release(void *trial)
{
	struct user_trial *user = trial;

	ll_trial_release(user->trial);
	rehearsal_delete(user->rehearsal);
	workers_delete(user->host.workers);
	pool_clear(&user->pool);
	g_free(user);
}

/* Preparing makes only first passes, so any subnormals in it are the program's own and not drift. */
static int prepare_trial(struct user_trial *user, const struct ll_trial_spec *spec)
{
	int err;

	feclearexcept(FE_ALL_EXCEPT);
	err = check_status(user, ll_trial_prepare(&user->trial, spec, &user->error));
	if (err || !user->untrusted || user->host.subnormals != SUBNORMALS_FLUSH_RESULTS ||
	    !fetestexcept(FE_UNDERFLOW))
		return err;
	g_clear_pointer(&user->trial, ll_trial_release);
	user->host.subnormals = SUBNORMALS_KEEP;
	return prepare_trial(user, spec);
}

static int compile(struct user_trial *user, const struct loop *loop, struct ll_trial_spec *spec)
{
	struct experiment *experiment = user->experiment;
	struct ll_code *code;

	if (spec->loop->described &&
	    description_obstacle(experiment->settings, spec->contents.record, spec->loop))
		return 0;
	code = pool_array(&user->pool, struct ll_code, spec->nr_layouts);
	spec->code = code;
	return spec->loop->described ? description_compile(experiment, spec, code) :
				       experiment->source->compile(experiment, loop, spec, code);
}

static int compile_companions(struct user_trial *user, struct ll_trial_spec *spec)
{
	struct ll_companion *companions = pool_array(&user->pool, struct ll_companion,
						     spec->threads.nr_companions);
	int err = 0;

	for (u32 i = 0; i < spec->threads.nr_companions && !err; i++) {
		struct ll_trial_spec own = *spec;

		companions[i] = spec->threads.companions[i];
		own.loop = companions[i].loop;
		own.order = companions[i].order;
		own.threads.nr_companions = 0;
		err = compile(user, (const struct loop *)own.loop, &own);
		companions[i].code = own.code;
	}
	spec->threads.companions = companions;
	return err;
}

static int user_prepare(void **trial, struct experiment *experiment, const struct loop *loop,
			const struct ll_trial_spec *given)
{
	struct user_trial *user = g_new0(struct user_trial, 1);
	struct ll_trial_spec spec = *given;
	int err;

	user->experiment = experiment;
	user->loop = spec.loop->name;
	user->untrusted = !spec.loop->described && experiment->source->untrusted;
	if (user->untrusted &&
	    cflags_have(experiment->settings, "^-(Ofast|ffast-math|funsafe-math-optimizations)$"))
		user->host.subnormals = SUBNORMALS_FLUSH_ALL;
	spec.contents.host = &user->host;
	err = compile_companions(user, &spec) ?: compile(user, loop, &spec);
	/* They start after the user's init, so as to inherit the rounding mode that it may set. */
	if (!err && spec.threads.nr)
		err = workers_new(&user->host.workers, experiment->diagnostics,
				  &threads_cpus(experiment)->numbers, spec.threads.nr);
	if (!err && spec.contents.lasting.changes) {
		user->changes_at = spec.contents.lasting.place;
		err = rehearsal_new(&user->rehearsal, experiment, loop, &spec.contents);
	}
	supervise_name(user->loop);
	err = err ?: prepare_trial(user, &spec);
	if (err)
		user_release(user);
	else
		*trial = user;
	return err;
}

static int user_warm(void *trial, u32 layout, struct ll_outcome *outcome)
{
	struct user_trial *user = trial;

	supervise_name(user->loop);
	feclearexcept(FE_ALL_EXCEPT);
	return check_status(user, ll_trial_warm(user->trial, layout, outcome, &user->error));
}

static int user_sample(void *trial, u32 layout, u64 passes)
{
	struct user_trial *user = trial;

	return core_status(user, ll_trial_sample(user->trial, layout, passes, &user->timing,
						 &user->error));
}

static int user_timing(void *trial, struct ll_timing *timing)
{
	*timing = ((struct user_trial *)trial)->timing;
	return 0;
}

static int user_idle(void *trial, u64 slices)
{
	struct user_trial *user = trial;

	return core_status(user, ll_trial_idle(user->trial, slices, &user->error));
}

static int user_renew(void *trial)
{
	struct user_trial *user = trial;

	return core_status(user, ll_trial_renew(user->trial, &user->error));
}

static pid_t user_thread_id(void *trial, u32 thread)
{
	return workers_id(((struct user_trial *)trial)->host.workers, thread);
}

struct ll_trial *user_backend_trial(void *trial)
{
	return ((struct user_trial *)trial)->trial;
}

const struct backend user_backend = {
	.name = "user",
	.memory_limit = ll_host_memory_limit,
	.prepare = user_prepare,
	.warm = user_warm,
	.sample = user_sample,
	.timing = user_timing,
	.idle = user_idle,
	.renew = user_renew,
	.release = user_release,
	.thread_id = user_thread_id,
};
