#include <stdio.h>
#include <stdlib.h>

#include "accounts.h"

#define BUCKETS 16381

static struct account *buckets[BUCKETS];

struct account *account_open(unsigned int number, const char *holder, long balance)
{
	struct account *a = calloc(1, sizeof(*a));

	if (!a)
		return NULL;
	a->number = number;
	snprintf(a->holder, sizeof(a->holder), "%s", holder);
	a->year_opened = 1990 + number % 35;
	a->balance = balance;
	a->next = buckets[number % BUCKETS];
	buckets[number % BUCKETS] = a;
	return a;
}

struct account *account_find(unsigned int number)
{
	struct account *a = buckets[number % BUCKETS];

	while (a && a->number != number)
		a = a->next;
	return a;
}

void accounts_report(void)
{
	const struct account *richest = NULL;

	for (int i = 0; i < BUCKETS; i++)
		for (const struct account *a = buckets[i]; a; a = a->next)
			if (!richest || a->balance > richest->balance)
				richest = a;
	if (richest)
		printf("The richest is %s, here since %d, with %ld cents.\n", richest->holder,
		       richest->year_opened, richest->balance);
}

void accounts_close(void)
{
	for (int i = 0; i < BUCKETS; i++) {
		while (buckets[i]) {
			struct account *a = buckets[i];

			buckets[i] = a->next;
			free(a);
		}
	}
}
