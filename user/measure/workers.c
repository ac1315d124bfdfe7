// SPDX-License-Identifier: GPL-2.0
/* These are POSIX threads, since GLib's cannot start pinned, and ThreadSanitizer sees only these locks. */
#include <pthread.h>
#include <unistd.h>

#include "measure/workers.h"

struct worker {
	struct workers *all;
	pthread_t thread;
	pid_t id;
};

struct workers {
	pthread_mutex_t lock;
	pthread_cond_t given, finished;
	/* The latest piece of work, and its number. Without work, the threads end. */
	u64 serial;
	ll_work_fn *work;
	void *context;
	struct ll_host *host;
	/* How many are still at it, and the first failure. */
	u32 busy;
	int err;
	struct ll_error error;

	bool crowded;
	u32 nr;
	struct worker each[];
};

static _Thread_local bool is_worker;

bool workers_include_caller(void)
{
	return is_worker;
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	struct workers *all = worker->all;

	is_worker = true;
	pthread_mutex_lock(&all->lock);
	for (u64 serial = 1;; serial++) {
		struct ll_error error;
		int err;

		while (all->serial < serial)
			pthread_cond_wait(&all->given, &all->lock);
		if (!all->work)
			break;
		pthread_mutex_unlock(&all->lock);
		err = all->work(all->context, worker - all->each, all->host, &error);
		pthread_mutex_lock(&all->lock);
		if (err && !all->err) {
			all->err = err;
			all->error = error;
		}
		if (!--all->busy)
			pthread_cond_signal(&all->finished);
	}
	pthread_mutex_unlock(&all->lock);
	return NULL;
}

int workers_run(struct workers *workers, struct ll_host *host, ll_work_fn *work, void *context,
		struct ll_error *error)
{
	pthread_mutex_lock(&workers->lock);
	workers->serial++;
	workers->work = work;
	workers->context = context;
	workers->host = host;
	workers->busy = work ? workers->nr : 0;
	workers->err = 0;
	pthread_cond_broadcast(&workers->given);
	while (workers->busy)
		pthread_cond_wait(&workers->finished, &workers->lock);
	pthread_mutex_unlock(&workers->lock);
	if (workers->err)
		*error = workers->error;
	return workers->err;
}

static int start_worker(struct workers *workers, struct diagnostics *diagnostics, u32 cpu)
{
	struct worker *worker = &workers->each[workers->nr];
	pthread_attr_t attributes;
	cpu_set_t cpus;
	int code;

	worker->all = workers;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	pthread_attr_init(&attributes);
	code = pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus) ?:
		       pthread_create(&worker->thread, &attributes, worker_main, worker);
	pthread_attr_destroy(&attributes);
	if (code == EINVAL)
		return bad_input(diagnostics,
				 phrase("CPU %u is not online and open to this process", cpu),
				 "Leave --cpus out, or choose from those that `lscpu -e` lists.");
	if (code)
		return fail(diagnostics, phrase("cannot start a thread: %s", g_strerror(code)));
	workers->nr++;
	return 0;
}

static int note_id(void *context, u32 thread, struct ll_host *host, struct ll_error *error)
{
	((struct workers *)context)->each[thread].id = gettid();
	return 0;
}

int workers_new(struct workers **workers, struct diagnostics *diagnostics,
		const struct numbers *cpus, u32 nr)
{
	struct workers *made = g_malloc0(sizeof(*made) + nr * sizeof(made->each[0]));
	struct ll_error error;
	int err = 0;

	pthread_mutex_init(&made->lock, NULL);
	pthread_cond_init(&made->given, NULL);
	pthread_cond_init(&made->finished, NULL);
	made->crowded = cpus->nr < nr;
	while (made->nr < nr && !err)
		err = start_worker(made, diagnostics, cpus->at[made->nr % cpus->nr]);
	if (err) {
		workers_delete(made);
		return err;
	}
	*workers = made;
	return workers_run(made, NULL, note_id, made, &error);
}

void workers_delete(struct workers *workers)
{
	struct ll_error error;

	if (!workers)
		return;
	workers_run(workers, NULL, NULL, NULL, &error);
	for (u32 i = 0; i < workers->nr; i++)
		pthread_join(workers->each[i].thread, NULL);
	pthread_cond_destroy(&workers->finished);
	pthread_cond_destroy(&workers->given);
	pthread_mutex_destroy(&workers->lock);
	g_free(workers);
}

pid_t workers_id(const struct workers *workers, u32 thread)
{
	return workers->each[thread].id;
}

bool workers_are_crowded(const struct workers *workers)
{
	return workers->crowded;
}
