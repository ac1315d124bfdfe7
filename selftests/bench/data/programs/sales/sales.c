/* Queries over a table of sales, which grows as its rows arrive. */
#include <stdio.h>
#include <stdlib.h>

struct sale {
	long order;
	long customer;
	int day;
	int product;
	double discount;
	int cents;
	char note[28];
};

static struct sale *sales;
static size_t count, capacity;

static void add(long order)
{
	if (count == capacity) {
		capacity = capacity ? 2 * capacity : 1024;
		sales = realloc(sales, capacity * sizeof(*sales));
		if (!sales)
			exit(1);
	}
	sales[count].order = order;
	sales[count].customer = rand() % 50000;
	sales[count].day = rand() % 365;
	sales[count].product = rand() % 1000;
	sales[count].discount = 0;
	sales[count].cents = rand() % 10000;
	sales[count].note[0] = '\0';
	count++;
}

static long takings(int day)
{
	long sum = 0;

	for (size_t i = 0; i < count; i++)
		if (sales[i].day == day)
			sum += sales[i].cents;
	return sum;
}

int main(void)
{
	for (long order = 0; order < 1000000; order++)
		add(order);
	for (int day = 0; day < 365; day += 2)
		printf("%d %ld\n", day, takings(day));
	printf("order %ld of customer %ld: product %d, %g off %s\n", sales[count - 1].order,
	       sales[count - 1].customer, sales[count - 1].product, sales[count - 1].discount,
	       sales[count - 1].note);
	free(sales);
	return 0;
}
