/* Two threads work in rounds, so that they overlap however they are scheduled. */
#include <pthread.h>

#define ROUNDS 20
#define STEPS 5000
#define LINE __attribute__((aligned(64)))

static struct pair { long left, right; LINE long far; } pair;
static struct padded { long left; LINE long right; } padded;
static LINE struct slot { long count; } slots[2];
static struct bins { LINE long bins[2]; } bins;
static struct total { LINE long sum; } total;
static struct guarded { LINE pthread_mutex_t lock; long value; } guarded = { PTHREAD_MUTEX_INITIALIZER };
static struct setting { LINE long a, b; } setting;
static LINE struct cell { long value; } cells[2 * STEPS + 3];
static LINE struct lent { long mine, yours; } lent;
static LINE struct ring { _Atomic long head, tail; } ring;
static struct stacked { long count; } *stacked;
static pthread_barrier_t barrier;

static void increment(long *counter)
{
	++*counter;
}

static void *work(void *second)
{
	int id = !!second;

	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&barrier);
		for (int i = 0; i < STEPS; i++) {
			if (id)
				pair.right++, padded.right++;
			else
				pair.left++, pair.far++, padded.left++;
			if (id)
				increment(&lent.mine), ring.head = ring.tail;
			else
				increment(&lent.yours), ring.tail = ring.head;
			stacked[2 * id].count++;
			slots[id].count += setting.a + setting.b;
			bins.bins[id]++;
			cells[3 + id * STEPS + i].value++;
			__atomic_fetch_add(&total.sum, 1, __ATOMIC_RELAXED);
		}
		for (int i = 0; i < STEPS / 10; i++) {
			pthread_mutex_lock(&guarded.lock);
			guarded.value++;
			pthread_mutex_unlock(&guarded.lock);
		}
	}
	return NULL;
}

int main(void)
{
	/* The two that are used lie either side of the end of a line. */
	LINE struct stacked on_stack[10] = {};
	pthread_t threads[2];

	stacked = on_stack + 7;
	for (int i = 0; i < STEPS; i++)
		setting.a++;
	pthread_barrier_init(&barrier, NULL, 2);
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, work, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return setting.a != STEPS;
}
