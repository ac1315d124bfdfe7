/*
 * Uses the header that this writes:
 *   layoutlab emit particles.c --layout soa --name ps -o ps.h
 */
#include <stdio.h>

#include "particles.c"
#include "ps.h"

int main(void)
{
	struct ps v = { 0 };

	for (unsigned long id = 0; id < 1000; id++) {
		struct particle p = { .vel = { 1, 0, 0 }, .mass = 2, .id = id };

		if (ps_push(&v, &p)) {
			ps_free(&v);
			return 1;
		}
	}
	for (int step = 0; step < 100; step++)
		ps_drift(&v);
	printf("%zu particles, mass %g, the first at x = %g\n", v.len, ps_total_mass(&v),
	       *ps_pos_x(&v, 0));
	ps_free(&v);
	return 0;
}
