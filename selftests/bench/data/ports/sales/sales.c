/* Queries over a table of sales, which grows as its rows arrive. */
#include <stdio.h>
#include <stdlib.h>

static struct {
	long *order;
	long *customer;
	int *day;
	int *product;
	double *discount;
	int *cents;
	char (*note)[28];
} sales;
static size_t count, capacity;

static void *grown(void *column, size_t size)
{
	column = realloc(column, capacity * size);
	if (!column)
		exit(1);
	return column;
}

static void add(long order)
{
	if (count == capacity) {
		capacity = capacity ? 2 * capacity : 1024;
		sales.order = grown(sales.order, sizeof(*sales.order));
		sales.customer = grown(sales.customer, sizeof(*sales.customer));
		sales.day = grown(sales.day, sizeof(*sales.day));
		sales.product = grown(sales.product, sizeof(*sales.product));
		sales.discount = grown(sales.discount, sizeof(*sales.discount));
		sales.cents = grown(sales.cents, sizeof(*sales.cents));
		sales.note = grown(sales.note, sizeof(*sales.note));
	}
	sales.order[count] = order;
	sales.customer[count] = rand() % 50000;
	sales.day[count] = rand() % 365;
	sales.product[count] = rand() % 1000;
	sales.discount[count] = 0;
	sales.cents[count] = rand() % 10000;
	sales.note[count][0] = '\0';
	count++;
}

static long takings(int day)
{
	long sum = 0;

	for (size_t i = 0; i < count; i++)
		if (sales.day[i] == day)
			sum += sales.cents[i];
	return sum;
}

int main(void)
{
	for (long order = 0; order < 1000000; order++)
		add(order);
	for (int day = 0; day < 365; day += 2)
		printf("%d %ld\n", day, takings(day));
	printf("order %ld of customer %ld: product %d, %g off %s\n", sales.order[count - 1],
	       sales.customer[count - 1], sales.product[count - 1], sales.discount[count - 1],
	       sales.note[count - 1]);
	free(sales.order);
	free(sales.customer);
	free(sales.day);
	free(sales.product);
	free(sales.discount);
	free(sales.cents);
	free(sales.note);
	return 0;
}
