// SPDX-License-Identifier: GPL-2.0
#include "ps.h"
#include "qs.h"
#include "ps.h"

static struct ps columns;
static struct qs blocks;

int main(void)
{
	struct particle8 r = { 1, 2, 3, 4, 5, 6, 7, 8 }, array[21];
	size_t visits = 0;

	for (int i = 0; i < 21; i++) {
		r.x = (float)i;
		assert(!ps_push(&columns, &r));
	}
	ps_to_aos(&columns, array);
	assert(!qs_from_aos(&blocks, array, columns.len));
	assert(ps_x(&columns, 0)[20] == 20 && *qs_x(&blocks, 20) == 20);

	qs_for_each(&blocks, a) {
		if (a.index % 2)
			continue;
		ps_for_each(&columns, b)
			visits += *a.x == *b.x;
		*a.charge += *a.x;
	}
	assert(visits == 11 && qs_get(&blocks, 20).charge == 28);
	ps_free(&columns);
	qs_free(&blocks);
	return 0;
}
