// SPDX-License-Identifier: GPL-2.0
/*
 * A user's program: fills the container `ps` of a RECORD, and times PASS on it. Takes a count, and
 * prints the median time in ns for each record.
 */
#include <stdio.h>
#include <time.h>

#include "ps.h"

#define ROUNDS 21
#define SAMPLE_RECORDS 4000000
#define leave_zeroed(record, i) ((void)0)

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	size_t count = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	double times[ROUNDS];
	struct ps v = { 0 };

	if (!count || ps_reserve(&v, count))
		return EXIT_FAILURE;
	for (size_t i = 0; i < count; i++) {
		RECORD record = { 0 };

		INIT(&record, i);
		ps_push(&v, &record);
	}
	for (int round = 0; round < ROUNDS; round++) {
		size_t passes = SAMPLE_RECORDS / count + 1;
		double start = now_ns();

		for (size_t pass = 0; pass < passes; pass++) {
			PASS;
			__asm__ __volatile__("" : : : "memory");
		}
		times[round] = (now_ns() - start) / passes / count;
	}
	qsort(times, ROUNDS, sizeof(*times), by_value);
	printf("%g\n", times[ROUNDS / 2]);
	ps_free(&v);
	return EXIT_SUCCESS;
}
