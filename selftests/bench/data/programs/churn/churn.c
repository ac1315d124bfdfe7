/* churn THREADS: each replaces records at random among a thousand, so only the allocator counts. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define LIVE 1024

struct message {
	long number;
	long sender;
	char text[24];
};

static void *churn(void *result)
{
	struct message *live[LIVE] = { NULL };
	unsigned int state = 1;
	long sum = 0;

	for (long i = 0; i < 30000000; i++) {
		unsigned int slot = (state = state * 1664525 + 1013904223) >> 22;

		if (live[slot])
			sum += live[slot]->number;
		free(live[slot]);
		live[slot] = malloc(sizeof(struct message));
		if (!live[slot])
			exit(1);
		live[slot]->number = i;
	}
	for (int slot = 0; slot < LIVE; slot++)
		free(live[slot]);
	*(long *)result = sum;
	return NULL;
}

int main(int argc, char **argv)
{
	long mine = 0, other = 0;
	int two = argc > 1 && atoi(argv[1]) == 2;
	pthread_t thread;

	if (two && pthread_create(&thread, NULL, churn, &other))
		return 1;
	churn(&mine);
	if (two)
		pthread_join(thread, NULL);
	printf("%ld %ld\n", mine, other);
	return 0;
}
