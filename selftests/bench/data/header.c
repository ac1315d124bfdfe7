// SPDX-License-Identifier: GPL-2.0
/*
 * A user's program: fills the container `ps` of a RECORD, and times PASS on it. Takes a count, and
 * prints the median time in ns for each record.
 */
#include <stdio.h>

#include "ps.h"
#include "timing.h"

#define ROUNDS 21
#define SAMPLE_RECORDS 4000000
#define leave_zeroed(record, i) ((void)0)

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
	printf("%g\n", median(times, ROUNDS));
	ps_free(&v);
	return EXIT_SUCCESS;
}
