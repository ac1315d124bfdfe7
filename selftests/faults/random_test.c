// SPDX-License-Identifier: GPL-2.0
/* Ten thousand seeded writes, valid and not, from several processes, with readers alongside. */
#include "fixture.h"

#include <ftw.h>
#include <sys/param.h>
#include <sys/time.h>

#define WRITERS 4
#define READERS 2
#define WRITES (10000 / thinning(10))

static const struct target {
	const char *file;
	/* Between bars. */
	const char *values;
} targets[] = {
	{ "experiment", "point|particle8|particle6|counters|order|custom|custom" },
	{ "loop", "all|sum_one|read_all|dot_pair|move|update_xy|bump|sum_if|custom" },
	{ "layouts",
	  "aos|soa|aos|soa split|pointers-shuffled|aosoa8-padded|aosoa3|aosoa65536|*|0/*|x/*|struct:1,*|+hybrid|+aos aos" },
	{ "count", "1|2|3|7|9|15|17|64|100|1000|4294967296|274877906944" },
	{ "order", "sequential|sequential|random|stride:3|stride:274877906944|random|chase|file" },
	{ "pages", "base|base|base|huge" },
	{ "irqs", "on|off" },
	{ "variant", "auto|scalar|sse2|avx2|avx512|neon" },
	{ "samples", "1|1|1|2|1000" },
	{ "seed", "0|1|18446744073709551615" },
	{ "fields", "8 8 4 72:1|1 1 1|4f 8f@9 3i|1:4096 2|65536|16:16 7 64:64|+8|+1:1" },
	{ "record_size", "auto|128|4096:4096|65536:1" },
	{ "reads", "0|0|0-1|1,2|0-1023" },
	{ "writes", "0|1|2| " },
	{ "atomics", "0|1| | " },
	{ "cpus", "0|0-1|1,0| | " },
	{ "thread", "all|0|1" },
	{ "companions",
	  " |l,thread=1,write=0|l,thread=0,atomic=0,order=chase,pair=1|+read_all,thread=1" },
	{ "hot", "auto|0|1-2| " },
	{ "first_field", "auto|0|1" },
	{ "pair", "0|1" },
	{ "timeout_seconds", "1|30|86400" },
	{ "on_timeout", "release|reset" },
	{ "indices", "abcd|abcde" },
	{ "command",
	  "run|prepare|prepare|release|warm|warm 0|warm 0|warm 1|sample|sample 0 1|sample 0 0|sample 1 3|sample 0 4294967295|idle 2|renew|warm 63|sample 7" },
};

struct tally {
	int accepted, refused, busy, commands, strange, results_read;
	bool done;
};

static struct tally *tally;
/* Some commands would take days, so a timer interrupts whatever lasts. */
static struct timeval patience;

#define COUNT(member) __atomic_fetch_add(&tally->member, 1, __ATOMIC_RELAXED)

static size_t pick_value(char *value, const char *values)
{
	size_t len = 0;

	for (int seen = 1; *values; seen++) {
		size_t word = strcspn(values, "|");

		if (random() % seen == 0)
			memcpy(value, values, len = word);
		values += word + !!values[word];
	}
	return len;
}

static size_t spoil(char *value, size_t len, size_t size)
{
	static const char marks[] = "0123456789 ,/*:@+-if\n";

	switch (random() % 4) {
	case 0:
		value[random() % len] = random();
		return len;
	case 1:
		value[random() % len] = marks[random() % strlen(marks)];
		return len;
	case 2:
		return 1 + random() % len;
	default:
		size = 1 + random() % size;
		for (size_t i = len; i < size; i++)
			value[i] = value[i - len];
		return size;
	}
}

static void write_one(void)
{
	/* The last target, the command, gets four shares. */
	size_t pick = random() % (ARRAY_SIZE(targets) + 3);
	const struct target *target = &targets[MIN(pick, ARRAY_SIZE(targets) - 1)];
	char value[5000];
	size_t len = pick_value(value, target->values);
	int err, pause_us = 1000 * thinning(20);

	if (!strcmp(target->file, "indices") && random() % 2)
		memset(value, 0, len = 4 * (1 + random() % 1200));
	else if (random() % 3 == 0)
		len = spoil(value, len, sizeof(value));

	/* A write that is turned away unread does not count. Prepared indices are busy for good. */
	while ((err = put_bytes(target->file, value, len)) == EBUSY &&
	       strcmp(target->file, "indices")) {
		COUNT(busy);
		usleep(pause_us);
		pause_us = MIN(2 * pause_us, 1000000);
	}
	if (!err && !strcmp(target->file, "command") && memcmp(value, "release", 7))
		COUNT(commands);
	if (!err) {
		COUNT(accepted);
	} else if (err == EINVAL || err == ENOMEM || err == EOPNOTSUPP || err == EINTR ||
		   err == EBUSY) {
		COUNT(refused);
	} else {
		ksft_print_msg("%s=%.*s: %s\n", target->file, (int)len, value, get("error"));
		COUNT(strange);
	}
}

static void writer(int seed)
{
	const struct itimerval timer = { patience, patience };

	srandom(seed);
	interrupt_on(SIGALRM);
	setitimer(ITIMER_REAL, &timer, NULL);
	for (int left = WRITES / WRITERS; left; left--)
		write_one();
	fflush(stdout);
}

static int read_one(const char *path, const struct stat *stat, int type)
{
	if (type == FTW_F && get_number("%s", path) && strstr(path, "/results/"))
		COUNT(results_read);
	return 0;
}

static void reader(int seed)
{
	while (!__atomic_load_n(&tally->done, __ATOMIC_RELAXED)) {
		double start = seconds();

		ftw(SYSFS, read_one, 4);
		/* The writers get most of the time, however slow the machine. */
		usleep(8e6 * (seconds() - start));
	}
}

MODULE_TEST(random_writes_with_readers_alongside)
{
	pid_t children[WRITERS + READERS];
	double took = seconds();

	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	ASSERT_TRUE(module_works());
	took = 2 * (seconds() - took);
	patience = (struct timeval){ took, (took - (long)took) * 1e6 };
	for (int i = 0; i < WRITERS + READERS; i++) {
		children[i] = fork();
		if (!children[i]) {
			(i < WRITERS ? writer : reader)(i + 1);
			_exit(0);
		}
	}
	for (int i = 0; i < WRITERS + READERS; i++) {
		__atomic_store_n(&tally->done, i >= WRITERS, __ATOMIC_RELAXED);
		EXPECT_EQ(0, finish(children[i]));
	}

	TH_LOG("%d accepted, %d of them work on buffers; %d refused; %d retried; %d results read",
	       tally->accepted, tally->commands, tally->refused, tally->busy, tally->results_read);
	EXPECT_EQ(WRITES, tally->accepted + tally->refused);
	EXPECT_GT(tally->accepted, WRITES / 4);
	EXPECT_GT(tally->refused, WRITES / 8);
	EXPECT_GT(tally->commands, 0);
	EXPECT_GT(tally->results_read, 0);
}

TEST_HARNESS_MAIN
