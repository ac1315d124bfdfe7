// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>

#include "command.h"
#include "kthreads.h"
#include "results.h"
#include "words.h"

#define MAX_COMMAND_BYTES 64
#define MAX_ARGUMENTS 2

static void replace_kthreads(struct ll_state *state, struct ll_kthreads *kthreads)
{
	mutex_lock(&state->settings_lock);
	swap(state->host.kthreads, kthreads);
	mutex_unlock(&state->settings_lock);
	ll_kthreads_delete(kthreads);
}

void ll_release(struct ll_state *state)
{
	ll_runner_delete(state->runner);
	state->runner = NULL;
	replace_kthreads(state, NULL);
}

void ll_reset(struct ll_state *state)
{
	ll_release(state);
	ll_results_clear();
	ll_indices_release(&state->indices);
	mutex_lock(&state->settings_lock);
	ll_settings_reset(&state->settings);
	mutex_unlock(&state->settings_lock);
}

static int new_runner(struct ll_state *state, struct ll_error *error)
{
	struct ll_kthreads *kthreads = NULL;
	enum ll_setting culprit;
	struct ll_job *job;
	int ret;

	ret = ll_job_new(&job, state->settings.texts, LL_NR_SETTINGS, &culprit, error);
	if (ret)
		return ret;
	ret = ll_indices_lend(&state->indices, &job->spec.order, error);
	if (!ret && job->spec.threads.nr)
		ret = ll_kthreads_new(&kthreads, job->cpus, job->spec.threads.nr, error);
	if (ret) {
		ll_job_delete(job);
		return ret;
	}
	replace_kthreads(state, kthreads);
	job->spec.contents.host = &state->host;
	return ll_runner_new(&state->runner, job, state->host.cpu, error);
}

static int do_run(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	int ret = new_runner(state, error) ?: ll_runner_run(state->runner, error);

	ll_release(state);
	return ret;
}

static int do_prepare(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return new_runner(state, error) ?: ll_runner_prepare(state->runner, error);
}

static int do_warm_all(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	int ret = 0;

	for (u32 i = 0; i < ll_runner_nr_cells(state->runner) && !ret; i++)
		ret = ll_runner_warm(state->runner, i, error);
	return ret;
}

static int do_warm(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return ll_runner_warm(state->runner, args[0], error);
}

static int do_sample_all(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return ll_runner_measure(state->runner, error);
}

static int do_sample(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return ll_runner_sample(state->runner, args[0], args[1], error);
}

static int do_idle(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return ll_runner_idle(state->runner, args[0], error);
}

static int do_renew(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	return ll_runner_renew(state->runner, error);
}

static int do_release(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	ll_release(state);
	return 0;
}

static int do_reset(struct ll_state *state, const u64 *args, struct ll_error *error)
{
	ll_reset(state);
	return 0;
}

enum stage {
	STARTS,
	CONTINUES,
	ENDS
};
enum argument {
	NONE,
	CELL,
	AMOUNT
};

static const struct command {
	const char *name;
	enum stage stage;
	int (*act)(struct ll_state *state, const u64 *args, struct ll_error *error);
	enum argument arguments[MAX_ARGUMENTS];
} commands[] = {
	{ "run", STARTS, do_run },
	{ "prepare", STARTS, do_prepare },
	{ "warm", CONTINUES, do_warm_all },
	{ "warm", CONTINUES, do_warm, { CELL } },
	{ "sample", CONTINUES, do_sample_all },
	{ "sample", CONTINUES, do_sample, { CELL, AMOUNT } },
	{ "idle", CONTINUES, do_idle, { AMOUNT } },
	{ "renew", CONTINUES, do_renew },
	{ "release", ENDS, do_release },
	{ "reset", ENDS, do_reset },
};

/* Cuts @text into @words, and gives the command that has that name and that many arguments. */
static const struct command *find_command(char *text, const char **words)
{
	const char *name = ll_next_word(&text);

	for (u32 i = 0; i < MAX_ARGUMENTS; i++)
		words[i] = ll_next_word(&text);
	if (!name || *text)
		return NULL;

	for (u32 c = 0; c < ARRAY_SIZE(commands); c++) {
		bool matches = !strcmp(name, commands[c].name);

		for (u32 i = 0; i < MAX_ARGUMENTS; i++)
			matches &= !words[i] == (commands[c].arguments[i] == NONE);
		if (matches)
			return &commands[c];
	}
	return NULL;
}

static int parse_arguments(const struct ll_state *state, const struct command *command,
			   const char **words, u64 *args, struct ll_error *error)
{
	int ret = 0;

	for (u32 i = 0; i < MAX_ARGUMENTS && !ret; i++) {
		if (command->arguments[i] == CELL)
			ret = ll_parse_number(words[i], 0, ll_runner_nr_cells(state->runner) - 1,
					      &args[i], error);
		else if (command->arguments[i] == AMOUNT)
			ret = ll_parse_number(words[i], 0, U32_MAX, &args[i], error);
	}
	return ret;
}

static int execute(struct ll_state *state, const struct command *command, const u64 *args,
		   struct ll_error *error)
{
	int ret;

	if (command->stage == ENDS)
		return command->act(state, args, error);
	if (command->stage == STARTS) {
		ll_release(state);
		state->host.cpu = raw_smp_processor_id();
	}

	/* What one command leaves in the caches, the next must find there. */
	ret = ll_pin(&state->host, error);
	if (!ret) {
		ret = ll_host_yield(&state->host, error) ?: command->act(state, args, error);
		ll_unpin(&state->host);
	}
	/* Work that was cut short leaves half-written records, and perhaps nobody to release them. */
	if (ret && (ret != -EINVAL || command->stage == STARTS))
		ll_release(state);
	return ret;
}

int ll_command(struct ll_state *state, const char *bytes, size_t len, struct ll_error *error)
{
	const struct command *command = NULL;
	const char *words[MAX_ARGUMENTS];
	char text[MAX_COMMAND_BYTES];
	u64 args[MAX_ARGUMENTS];
	int ret;

	if (len < sizeof(text) && !ll_words_copy(text, bytes, len, error))
		command = find_command(text, words);
	if (!command)
		return ll_fail(
			error, -EINVAL,
			"not one of: run, prepare, warm [N], sample [N PASSES], idle SLICES, renew, release, reset");
	if (command->stage == CONTINUES && !state->runner)
		return ll_fail(
			error, -EINVAL,
			"nothing is prepared; a failed command releases the buffers, and so do timeout_seconds without a write");

	ret = parse_arguments(state, command, words, args, error);
	return ret ?: execute(state, command, args, error);
}
