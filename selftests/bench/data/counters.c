// SPDX-License-Identifier: GPL-2.0
/*
 * Two threads that each count in their own field. With -DMAIN it is the benchmark that one would write
 * by hand, and prints how many times as long they take on one line as on two.
 */
#include <stdatomic.h>

#ifdef ATOMIC
typedef _Atomic long counter;
#else
typedef volatile long counter;
#endif

struct counters {
	counter a, b;
};

void bump_a(struct counters *counters)
{
	counters->a++;
}

void bump_b(struct counters *counters)
{
	counters->b++;
}

#ifdef MAIN
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 15
#define LINE_COUNTERS (64 / sizeof(counter))
#define ROUND_COUNTERS (4096 / sizeof(counter))

static pthread_barrier_t barrier;
static long steps;

static void *count(void *argument)
{
	counter *own = argument;

	pthread_barrier_wait(&barrier);
	for (long i = steps; i; i--)
		(*own)++;
	return NULL;
}

static double seconds_with(counter *first, counter *second)
{
	struct timespec start, end;
	pthread_t threads[2];

	for (int cpu = 0; cpu < 2; cpu++) {
		pthread_attr_t attributes;
		cpu_set_t cpus;

		CPU_ZERO(&cpus);
		CPU_SET(cpu, &cpus);
		pthread_attr_init(&attributes);
		pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
		if (pthread_create(&threads[cpu], &attributes, count, (void *)(cpu ? second : first)))
			exit(1);
	}
	clock_gettime(CLOCK_MONOTONIC, &start);
	pthread_barrier_wait(&barrier);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
}

/* A line's place in the shared cache matters, so each round takes another page. */
int main(int argc, char **argv)
{
	static _Alignas(4096) counter pages[ROUNDS][ROUND_COUNTERS];

	steps = atol(argv[1]);
	pthread_barrier_init(&barrier, NULL, 3);
	for (int round = 0; round < ROUNDS; round++) {
		counter *page = pages[round];
		double shared = seconds_with(page, page + 1);
		double apart = seconds_with(page, page + LINE_COUNTERS);

		printf("%g %g %g\n", shared / apart, shared / steps * 1e9, apart / steps * 1e9);
	}
}
#endif
