/*
 * Allocates, grows and frees at random in several threads, which come and go and pass their records on.
 * It checks all contents, and that memory stays bounded.
 */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4
#define SLOTS 64

struct cell {
	float weight;
	char mark;
	long stamp;
	short part[3];
};

static struct {
	struct cell *cells;
	size_t n;
	long stamp;
} slots[THREADS][SLOTS];
static int turn;

static void fill(struct cell *cells, size_t from, size_t to, long stamp)
{
	for (size_t i = from; i < to; i++)
		cells[i] = (struct cell){ i & 1023, stamp & 127, stamp + i, { 1, 2, stamp & 255 } };
}

static void check(const struct cell *cells, size_t n, long stamp)
{
	for (const struct cell *p = cells; n--; p++)
		assert(p->weight == ((p - cells) & 1023) && p->mark == (stamp & 127) &&
		       p->stamp == stamp + (p - cells) && p->part[2] == (stamp & 255));
}

static void *work(void *argument)
{
	unsigned seed = *(int *)argument + 100 * turn;
	int row = (*(int *)argument + turn) % THREADS;

	for (int step = 0; step < 400; step++) {
		int at = rand_r(&seed) % SLOTS, how = rand_r(&seed) % 5;
		size_t n = 1 + rand_r(&seed) % (step % 50 ? step % 2 ? 40 : 200 : 5000);
		size_t old = slots[row][at].n;
		struct cell *cells = slots[row][at].cells;
		long stamp = slots[row][at].stamp;

		check(cells, old, stamp);
		if (how == 0) {
			cells = realloc(cells, n * sizeof *cells);
		} else {
			free(cells);
			old = 0;
			stamp = rand_r(&seed);
		}
		if (how == 1) {
			cells = calloc(n, sizeof *cells);
			for (size_t i = 0; i < n; i++)
				assert(!cells[i].stamp && !cells[i].weight && !cells[i].part[2]);
		} else if (how == 2) {
			cells = aligned_alloc(256, (n = (n + 31) / 32 * 32) * sizeof *cells);
		} else if (how > 2) {
			cells = malloc(sizeof *cells);
			n = 1;
		}
		fill(cells, old, n, stamp);
		slots[row][at].cells = cells;
		slots[row][at].n = n;
		slots[row][at].stamp = stamp;
	}
	return NULL;
}

static void *burst(void *unused)
{
	struct cell *cells[700];

	for (int i = 0; i < 700; i++)
		fill(cells[i] = malloc(sizeof(struct cell)), 0, 1, i);
	for (int i = 0; i < 700; i++) {
		check(cells[i], 1, i);
		free(cells[i]);
	}
	return unused;
}

static long resident_kib(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages = 0;

	assert(fscanf(file, "%*d %ld", &pages) == 1);
	fclose(file);
	return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

static void take_turn(void *(*function)(void *))
{
	pthread_t threads[THREADS];
	int numbers[THREADS], status;

	for (int i = 0; i < THREADS; i++) {
		numbers[i] = i;
		assert(!pthread_create(&threads[i], NULL, function, &numbers[i]));
	}
	if (getenv("FORK") && turn % 8 == 0) {
		if (!fork())
			_exit(burst(NULL) != NULL);
		assert(wait(&status) > 0 && !status);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	turn++;
}

/* A large array goes back to the system, even with another behind it. */
static void large(size_t n)
{
	struct cell *cells = malloc(n * sizeof *cells), *behind = calloc(n, sizeof *cells);
	long before = resident_kib();

	fill(cells, 0, n, 1);
	check(cells, n, 1);
	free(cells);
	printf("given back %d\n", resident_kib() < before + 4096);
	cells = calloc(n, sizeof *cells);
	assert(!cells[0].stamp && !cells[n / 2].mark && !cells[n - 1].stamp && !behind[n - 1].stamp);
	free(cells);
	free(behind);
}

int main(void)
{
	long before;

	while (turn < 12)
		take_turn(work);
	if (getenv("MEMORY")) {
		before = resident_kib();
		while (turn < 400)
			take_turn(turn % 8 ? burst : work);
		printf("bounded %d\n", resident_kib() < before + 6144);
		large(1500000);
	}
	if (getenv("LIMITED")) {
		struct cell *cells = malloc(100 * sizeof *cells), *more;

		fill(cells, 0, 100, 5);
		more = realloc(cells, 100000000 * sizeof *cells);
		printf("refused %d\n", !more);
		check(more ? more : cells, 100, 5);
	}
	for (int row = 0; row < THREADS; row++)
		for (int at = 0; at < SLOTS; at++)
			free(slots[row][at].cells);
	puts("done");
	return 0;
}
