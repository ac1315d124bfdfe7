// SPDX-License-Identifier: GPL-2.0
/*
 * Is preloaded into the user's program where perf_event_open() is forbidden. Each thread gets a timer
 * on its own CPU time, since older kernels send a whole process's signals to its first thread. The
 * signal is SIGURG, which does no harm to a program that resets its handlers.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "profile/runtime/timer.h"

struct thread_start {
	void *(*function)(void *argument);
	void *argument;
};

static struct timer_ring *ring;
static pthread_key_t ending;
static __thread __attribute__((tls_model("initial-exec"))) struct {
	timer_t timer;
	uintptr_t stack_start, stack_end;
} self;

static struct timer_slot *take_slot(uint64_t periods)
{
	uint64_t number = __atomic_fetch_add(&ring->nr_taken, 1, __ATOMIC_RELAXED);
	struct timer_slot *slot = &ring->slots[number % TIMER_SLOTS];
	uint32_t state = TIMER_FREE;

	if (!__atomic_compare_exchange_n(&slot->state, &state, TIMER_WRITING, 0, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED)) {
		__atomic_fetch_add(&ring->nr_lost, 1, __ATOMIC_RELAXED);
		return NULL;
	}
	slot->pid = getpid();
	slot->periods = periods;
	return slot;
}

static void copy_registers(struct timer_slot *slot, const mcontext_t *registers)
{
#ifdef __aarch64__
	slot->pc = registers->pc;
	slot->stack_pointer = registers->sp;
	slot->frame_pointer = registers->regs[29];
	slot->link_register = registers->regs[30];
#else
	slot->pc = registers->gregs[REG_RIP];
	slot->stack_pointer = registers->gregs[REG_RSP];
	slot->frame_pointer = registers->gregs[REG_RBP];
#endif
}

/* Not by memcpy(), in which a sanitiser would object. A coroutine's stack has no known end. */
static void copy_stack(struct timer_slot *slot)
{
	const volatile char *from = (const char *)slot->stack_pointer;
	uint64_t i = 0;

	if (slot->stack_pointer >= self.stack_start)
		for (; i < TIMER_STACK_BYTES && slot->stack_pointer + i < self.stack_end; i++)
			slot->stack[i] = from[i];
	slot->stack_bytes = i;
}

static void on_timer(int number, siginfo_t *info, void *context)
{
	struct timer_slot *slot = info->si_code == SI_TIMER ? take_slot(1 + info->si_overrun) :
							      NULL;

	if (!slot)
		return;
	copy_registers(slot, &((ucontext_t *)context)->uc_mcontext);
	copy_stack(slot);
	__atomic_store_n(&slot->state, TIMER_FULL, __ATOMIC_RELEASE);
}

static void start_timer(void)
{
	const struct itimerspec period = { { 0, TIMER_PERIOD_NS }, { 0, TIMER_PERIOD_NS } };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGURG };
	sigset_t signals;

	event._sigev_un._tid = syscall(SYS_gettid);
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.timer)) {
		pthread_setspecific(ending, NULL);
		return;
	}
	pthread_setspecific(ending, &self);
	timer_settime(self.timer, 0, &period, NULL);
	/* Workers are often started with every signal blocked. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGURG);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static void end_timer(void *unused)
{
	timer_delete(self.timer);
}

static void find_stack(void)
{
	pthread_attr_t attributes;
	size_t bytes;
	void *start;

	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	if (!pthread_attr_getstack(&attributes, &start, &bytes)) {
		self.stack_start = (uintptr_t)start;
		self.stack_end = self.stack_start + bytes;
	}
	pthread_attr_destroy(&attributes);
}

static void *start_thread(void *argument)
{
	struct thread_start start = *(struct thread_start *)argument;

	free(argument);
	if (ring) {
		find_stack();
		start_timer();
	}
	return start.function(start.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
		   void *argument)
{
	__typeof__(&pthread_create) create = dlsym(RTLD_NEXT, "pthread_create");
	struct thread_start *start = malloc(sizeof(*start));
	int err;

	if (!start)
		return create(thread, attributes, function, argument);
	*start = (struct thread_start){ function, argument };
	err = create(thread, attributes, start_thread, start);
	if (err)
		free(start);
	return err;
}

static void start_process(void)
{
	struct timer_slot *slot = take_slot(0);

	if (slot)
		__atomic_store_n(&slot->state, TIMER_FULL, __ATOMIC_RELEASE);
	start_timer();
}

static void __attribute__((constructor)) load(void)
{
	struct sigaction action = { .sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART };
	int saved_errno = errno, fd = open(getenv(TIMER_VARIABLE) ?: "", O_RDWR);
	void *mapped = mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	close(fd);
	if (mapped != MAP_FAILED && !pthread_key_create(&ending, end_timer)) {
		ring = mapped;
		sigaction(SIGURG, &action, NULL);
		pthread_atfork(NULL, NULL, start_process);
		find_stack();
		start_process();
	}
	errno = saved_errno;
}
