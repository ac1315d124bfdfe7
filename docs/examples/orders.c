// SPDX-License-Identifier: GPL-2.0
/* Guarded reads, in the whole-array form that existing code has. One order in 32 is cancelled. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum status { OPEN, SHIPPED, CANCELLED };

typedef struct {
	bool gift;
	uint64_t id;
	enum status status;
	char address[72];
	double total;
	unsigned priority : 3, insured : 1;
	union {
		uint64_t card;
		char voucher[12];
	};
} order_t;

#define IS_CANCELLED(o) ((o)->status == CANCELLED)

void layoutlab_init(order_t *o, size_t i)
{
	uint64_t h = (i + 1) * 0x9e3779b97f4a7c15u;

	h = (h ^ (h >> 31)) * 0xd6e8feb86659fd93u;
	o->id = i;
	o->status = h >> 59 ? SHIPPED : CANCELLED;
	o->total = (double)(h >> 20 & 1023);
	o->insured = h >> 40 & 1;
}

double refunds(const order_t *orders, size_t n)
{
	double sum = 0;

	for (size_t i = 0; i < n; i++)
		if (IS_CANCELLED(&orders[i]) && orders[i].insured)
			sum += orders[i].total;
	return sum;
}
