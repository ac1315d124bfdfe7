/* ledger [ACCOUNTS [TRANSFERS]]: move money between accounts kept in a hash table. */
#include <stdio.h>
#include <stdlib.h>

#include "accounts.h"

static unsigned int random_below(unsigned int limit)
{
	static unsigned long long state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 33) % limit;
}

static unsigned int number_of(unsigned int customer)
{
	return customer * 2654435761u;
}

static int transfer(unsigned int from, unsigned int to, long amount)
{
	struct account *payer = account_find(from);
	struct account *payee = account_find(to);

	if (!payer || !payee || payer->balance < amount)
		return 0;
	payer->balance -= amount;
	payee->balance += amount;
	return 1;
}

int main(int argc, char **argv)
{
	long customers = argc > 1 ? atol(argv[1]) : 100000;
	long transfers = argc > 2 ? atol(argv[2]) : 3000000;
	long paid = 0;

	if (customers < 1) {
		fprintf(stderr, "ledger: there must be an account\n");
		return 1;
	}
	for (long i = 0; i < customers; i++) {
		char holder[32];

		snprintf(holder, sizeof(holder), "customer %ld", i);
		if (!account_open(number_of(i), holder, 100000)) {
			perror("ledger");
			return 1;
		}
	}
	for (long i = 0; i < transfers; i++) {
		unsigned int from = number_of(random_below(customers));
		unsigned int to = number_of(random_below(customers));

		paid += transfer(from, to, random_below(10000));
	}
	printf("%ld of %ld transfers were paid.\n", paid, transfers);
	accounts_report();
	accounts_close();
	return 0;
}
