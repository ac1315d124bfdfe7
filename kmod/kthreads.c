// SPDX-License-Identifier: GPL-2.0
/*
 * The writer hands all the threads one piece of work, and sleeps until the last has finished it. Each
 * runs its slices as the writer otherwise would, and yields between them. There it learns that another
 * has failed, or that the writer has a signal, so no work outlasts either by more than a slice. The
 * threads are bound but not per-CPU ones, so hotplug moves them away and need not wait for them.
 */
#include <linux/completion.h>
#include <linux/kthread.h>
#include <linux/overflow.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/sysfs.h>
#include <linux/wait.h>

#include "job.h"
#include "kthreads.h"

struct thread {
	struct ll_kthreads *all;
	struct task_struct *task;
	struct ll_host host;
};

struct ll_kthreads {
	wait_queue_head_t given;
	struct completion finished;
	/* The latest piece of work, and its number. */
	unsigned long serial;
	ll_work_fn *work;
	void *context;
	/* How many are still at it. */
	atomic_t busy;
	/* The first failure. Whoever sets it gives the reason. */
	int failure;
	struct ll_error error;

	u32 nr;
	struct thread threads[];
};

bool ll_cpu_exists(u64 cpu)
{
	return cpu < nr_cpu_ids && cpu_possible(cpu);
}

static void fail(struct ll_kthreads *all, int code, const struct ll_error *error)
{
	if (!cmpxchg(&all->failure, 0, code))
		all->error = *error;
}

static bool is_given(const struct ll_kthreads *all, unsigned long serial)
{
	/* Pairs with the release in ll_host_run_threads(), after which the work is complete. */
	return smp_load_acquire(&all->serial) == serial;
}

static int thread_main(void *data)
{
	struct thread *thread = data;
	struct ll_kthreads *all = thread->all;

	for (unsigned long serial = 1;; serial++) {
		struct ll_error error;
		int ret;

		wait_event_idle(all->given, is_given(all, serial) || kthread_should_stop());
		if (kthread_should_stop())
			return 0;
		ret = all->work(all->context, thread - all->threads, &thread->host, &error);
		if (ret)
			fail(all, ret, &error);
		if (atomic_dec_and_test(&all->busy))
			complete(&all->finished);
	}
}

int ll_host_run_threads(struct ll_host *host, ll_work_fn *work, void *context,
			struct ll_error *error)
{
	struct ll_kthreads *all = host->kthreads;

	all->work = work;
	all->context = context;
	all->failure = 0;
	atomic_set(&all->busy, all->nr);
	/* Pairs with is_given(). */
	smp_store_release(&all->serial, all->serial + 1);
	wake_up_all(&all->given);

	if (wait_for_completion_interruptible(&all->finished)) {
		fail(all, -EINTR, &(struct ll_error){ "interrupted by a signal" });
		wait_for_completion(&all->finished);
	}
	if (all->failure)
		*error = all->error;
	return all->failure ?: ll_host_yield(host, error);
}

void ll_host_relax(struct ll_host *own)
{
	cpu_relax();
}

/* Nothing preempts a slice. */
u64 ll_host_absence_ns(void)
{
	return 0;
}

static int add_thread(struct ll_kthreads *all, unsigned int cpu, struct ll_error *error)
{
	struct thread *thread = &all->threads[all->nr];
	struct task_struct *task;

	/* Should it go offline later, the thread finds itself on another. */
	if (!cpu_online(cpu))
		return ll_fail(error, -ENODEV, "CPU %u is offline", cpu);
	thread->all = all;
	thread->host.cpu = cpu;
	thread->host.failure = &all->failure;
	task = kthread_create_on_cpu(thread_main, thread, cpu, KBUILD_MODNAME "/%u");
	if (IS_ERR(task))
		return ll_fail(error, (int)PTR_ERR(task), "cannot start a thread for CPU %u", cpu);
	thread->task = task;
	all->nr++;
	wake_up_process(task);
	return 0;
}

int ll_kthreads_new(struct ll_kthreads **kthreads, const u32 *cpus, u32 nr, struct ll_error *error)
{
	struct ll_kthreads *all = ll_calloc(1, struct_size(all, threads, nr));
	int ret = 0;

	if (!all)
		return ll_no_memory(error);
	init_waitqueue_head(&all->given);
	init_completion(&all->finished);
	while (all->nr < nr && !ret)
		ret = add_thread(all, cpus[all->nr], error);
	if (ret)
		ll_kthreads_delete(all);
	else
		*kthreads = all;
	return ret;
}

void ll_kthreads_delete(struct ll_kthreads *kthreads)
{
	for (u32 i = 0; kthreads && i < kthreads->nr; i++)
		kthread_stop(kthreads->threads[i].task);
	ll_free(kthreads);
}

unsigned int ll_kthreads_cpu(const struct ll_kthreads *kthreads, u32 thread)
{
	return kthreads->threads[thread].host.cpu;
}

ssize_t ll_kthreads_show_pids(const struct ll_kthreads *kthreads, char *page)
{
	int len = 0;

	for (u32 i = 0; kthreads && i < kthreads->nr; i++)
		len += sysfs_emit_at(page, len, "%s%d", i ? " " : "",
				     task_pid_vnr(kthreads->threads[i].task));
	return len + sysfs_emit_at(page, len, "\n");
}
