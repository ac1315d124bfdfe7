// SPDX-License-Identifier: GPL-2.0
/* The loop of docs/examples/orders.c, written by hand for each layout. For aos it is that file's. */
struct flags {
	unsigned int priority : 3, insured : 1;
};

struct hot {
	double total;
	enum status status;
	struct flags flags;
};

struct block {
	bool gift[LANES];
	uint64_t id[LANES];
	enum status status[LANES];
	char address[LANES][72];
	double total[LANES];
	struct flags flags[LANES];
	uint64_t payment[LANES][2];
};

static double refunds_hot(const struct hot *p, unsigned long n)
{
	double sum = 0;

	for (unsigned long i = 0; i < n; i++)
		if (p[i].status == CANCELLED && p[i].flags.insured)
			sum += p[i].total;
	return sum;
}

static double refunds_columns(const enum status *status, const double *total,
			      const struct flags *flags, unsigned long n)
{
	double sum = 0;

	for (unsigned long i = 0; i < n; i++)
		if (status[i] == CANCELLED && flags[i].insured)
			sum += total[i];
	return sum;
}

static double refunds_blocks(const struct block *p, unsigned long n)
{
	double sum = 0;

	EACH_LANE(if (p[b].status[l] == CANCELLED && p[b].flags[l].insured) sum += p[b].total[l]);
	return sum;
}

KERNEL(refunds_aos, unsigned long long, sum += double_bits(refunds(AT(2), n)))
KERNEL(refunds_split, unsigned long long, sum += double_bits(refunds_hot(AT(2), n)))
KERNEL(refunds_soa, unsigned long long, sum += double_bits(refunds_columns(AT(2), AT(4), AT(5), n)))
KERNEL(refunds_aosoa16, unsigned long long, sum += double_bits(refunds_blocks(AT(2), n)))
