// SPDX-License-Identifier: GPL-2.0
/*
 * Times the container `ps` of a RECORD against memcpy() and memmove() on the same bytes, in turns.
 * Takes a count; prints for each operation its name, and its time over its peer's.
 */
#include <stdio.h>

#include "ps.h"
#include "timing.h"

#define ROUNDS 9
#define SAMPLE_BYTES (8 << 20)

static struct ps v;
static RECORD *records, *copies;
static size_t count, moved_bytes;

static void copy(void)
{
	memcpy(copies, records, count * sizeof(*records));
}

static void from_aos(void)
{
	ps_from_aos(&v, records, count);
}

static void to_aos(void)
{
	ps_to_aos(&v, copies);
}

static void move_up(void)
{
	memmove(copies + count / 2 + 1, copies + count / 2, moved_bytes);
}

static void insert(void)
{
	ps_insert(&v, count / 2, records);
	v.len--;
}

static void move_down(void)
{
	memmove(copies + count / 2, copies + count / 2 + 1, moved_bytes);
}

static void take_out(void)
{
	ps_remove(&v, count / 2);
	v.len++;
}

static const struct race {
	const char *name;
	void (*ours)(void), (*peer)(void);
} races[] = {
	{ "from_aos", from_aos, copy },
	{ "to_aos", to_aos, copy },
	{ "insert", insert, move_up },
	{ "remove", take_out, move_down },
};

static double sample(void (*volatile function)(void))
{
	size_t repeats = SAMPLE_BYTES / (count * sizeof(*records)) + 1;
	double start;

	/* The other side has left its own data in the caches. */
	function();
	start = now_ns();
	for (size_t r = 0; r < repeats; r++)
		function();
	return now_ns() - start;
}

int main(int argc, char **argv)
{
	count = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
	records = malloc((count + 1) * sizeof(*records));
	copies = malloc((count + 1) * sizeof(*records));
	if (!count || !records || !copies || ps_reserve(&v, count + 1))
		return EXIT_FAILURE;
	memset(records, 1, count * sizeof(*records));
	copy();
	from_aos();
	moved_bytes = (count - count / 2) * PS_BLOCK_BYTES_ / PS_LANES_;
	if (moved_bytes > (count - count / 2) * sizeof(*records))
		moved_bytes = (count - count / 2) * sizeof(*records);

	for (size_t r = 0; r < sizeof(races) / sizeof(races[0]); r++) {
		double ratios[ROUNDS];

		for (int round = 0; round < ROUNDS; round++)
			ratios[round] = sample(races[r].ours) / sample(races[r].peer);
		printf("%s %g\n", races[r].name, median(ratios, ROUNDS));
	}
	return EXIT_SUCCESS;
}
