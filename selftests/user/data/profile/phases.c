// SPDX-License-Identifier: GPL-2.0
/* Five phases of equal CPU time, so that each record's share is known. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT 20000

struct scanned {
	long key, cold[7];
};

/* Holds the others, and is read in their loops. */
struct world {
	struct scanned *volatile scanned;
};

struct settings {
	long seed;
};

struct copied {
	long key, rest[7];
};

struct lent {
	double values[16];
	int id;
};

static volatile long sink;
static volatile size_t nr_copied = COUNT;
static long phase_ns;

static long cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

#define during_a_phase for (long end = cpu_ns() + phase_ns; cpu_ns() < end;)

static inline __attribute__((always_inline)) long key_of(const struct scanned *item)
{
	return item->key;
}

static __attribute__((noinline)) void scan(struct world *world)
{
	for (int pass = 0; pass < 8; pass++)
		for (int i = 0; i < COUNT; i++)
			sink = key_of(&world->scanned[i]);
}

static __attribute__((noinline)) void compute(const struct settings *settings)
{
	long value = settings->seed;

	for (int i = 0; i < 200000; i++)
		sink = value = value * 3 + 1;
}

static __attribute__((noinline)) void copy_bytes(void *to, const void *from, size_t bytes)
{
	memmove(to, from, bytes);
	sink = 0;
}

static __attribute__((noinline)) void scale(volatile double *values)
{
	for (int i = 0; i < 64; i++)
		values[i % 16] = i;
}

static __attribute__((noinline)) void clear_text(char *text, const struct scanned *item)
{
	sink = item->key;
	memset(text, 0, nr_copied * 64);
	sink = text[sink];
}

int main(int argc, char **argv)
{
	struct world *world = calloc(1, sizeof(*world));
	struct settings *settings = calloc(1, sizeof(*settings));
	struct copied *copied = calloc(2 * COUNT, sizeof(*copied));
	struct lent *lent = calloc(COUNT, sizeof(*lent));
	char *text = malloc(COUNT * 64);

	phase_ns = atol(argv[1]) * 1000000;
	world->scanned = calloc(COUNT, sizeof(struct scanned));
	for (int i = 0; i < COUNT; i++)
		copied[i].key = lent[i].id = i;
	during_a_phase
		scan(world);
	during_a_phase
		compute(settings);
	during_a_phase
		copy_bytes(copied + COUNT, copied, nr_copied * sizeof(*copied));
	during_a_phase
		for (int i = 0; i < COUNT; i++)
			scale(lent[i].values);
	during_a_phase
		clear_text(text, world->scanned);
	return 0;
}
