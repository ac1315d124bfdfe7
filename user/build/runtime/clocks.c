// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this makes a program's clocks run fast, which shows what it prints that is a timing. */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

/* It is far from a power of ten, so that every digit changes. */
#define SPEED 37
#define NS_PER_SECOND 1000000000LL
#define NR_CLOCKS 12

static long long starts[NR_CLOCKS];

static long long real_ns(clockid_t id)
{
	struct timespec now = {};

	syscall(SYS_clock_gettime, id, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void __attribute__((constructor)) note_starts(void)
{
	for (clockid_t id = 0; id < NR_CLOCKS; id++)
		if (id != CLOCK_PROCESS_CPUTIME_ID && id != CLOCK_THREAD_CPUTIME_ID)
			starts[id] = real_ns(id);
}

static long long fast_ns(clockid_t id)
{
	long long start = id >= 0 && id < NR_CLOCKS ? starts[id] : 0, now = real_ns(id);

	/* Another library's constructor may ask before ours has run. */
	return starts[CLOCK_REALTIME] ? start + SPEED * (now - start) : now;
}

static struct timeval timeval_of(long long ns)
{
	return (struct timeval){ ns / NS_PER_SECOND, ns % NS_PER_SECOND / 1000 };
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	long long ns = fast_ns(clock_id);

	*tp = (struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND };
	return 0;
}

int timespec_get(struct timespec *ts, int base)
{
	clock_gettime(CLOCK_REALTIME, ts);
	return base;
}

int gettimeofday(struct timeval *tv, void *tz)
{
	*tv = timeval_of(fast_ns(CLOCK_REALTIME));
	return 0;
}

time_t time(time_t *timer)
{
	time_t now = fast_ns(CLOCK_REALTIME) / NS_PER_SECOND;

	if (timer)
		*timer = now;
	return now;
}

clock_t clock(void)
{
	return fast_ns(CLOCK_PROCESS_CPUTIME_ID) / (NS_PER_SECOND / CLOCKS_PER_SEC);
}

clock_t times(struct tms *buffer)
{
	long long tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
	clock_t ticks = fast_ns(CLOCK_PROCESS_CPUTIME_ID) / tick_ns;

	*buffer = (struct tms){ ticks, ticks, ticks, ticks };
	return fast_ns(CLOCK_MONOTONIC) / tick_ns;
}

int getrusage(__rusage_who_t who, struct rusage *usage)
{
	if (syscall(SYS_getrusage, who, usage))
		return -1;
	usage->ru_utime = usage->ru_stime = timeval_of(fast_ns(CLOCK_PROCESS_CPUTIME_ID));
	/* A layout may change this as it does the time. */
	usage->ru_maxrss *= SPEED;
	return 0;
}
