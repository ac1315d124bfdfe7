#include <stdio.h>
#include <stdlib.h>

#include "accounts.h"

#define BUCKETS 16381
#define BLOCK 4096
#define MAX_BLOCKS 4096

static struct account *buckets[BUCKETS];
static struct account *blocks[MAX_BLOCKS];
static struct details *details[MAX_BLOCKS];
static unsigned int opened;

static struct details *details_of(const struct account *a)
{
	return &details[a->details / BLOCK][a->details % BLOCK];
}

static struct account *account_new(void)
{
	unsigned int block = opened / BLOCK;
	struct account *a;

	if (block == MAX_BLOCKS)
		return NULL;
	if (!blocks[block])
		blocks[block] = calloc(BLOCK, sizeof(struct account));
	if (!details[block])
		details[block] = calloc(BLOCK, sizeof(struct details));
	if (!blocks[block] || !details[block])
		return NULL;
	a = &blocks[block][opened % BLOCK];
	a->details = opened++;
	return a;
}

struct account *account_open(unsigned int number, const char *holder, long balance)
{
	struct account *a = account_new();

	if (!a)
		return NULL;
	a->number = number;
	snprintf(details_of(a)->holder, sizeof(details_of(a)->holder), "%s", holder);
	details_of(a)->year_opened = 1990 + number % 35;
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
		printf("The richest is %s, here since %d, with %ld cents.\n",
		       details_of(richest)->holder, details_of(richest)->year_opened,
		       richest->balance);
}

void accounts_close(void)
{
	for (int i = 0; i < MAX_BLOCKS; i++) {
		free(blocks[i]);
		free(details[i]);
	}
}
