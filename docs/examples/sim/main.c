/* sim [BODIES [STEPS]]: bodies fall, and bounce off the ground. */
#include <stdio.h>
#include <stdlib.h>

#include "world.h"

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 500000;
	long steps = argc > 2 ? atol(argv[2]) : 200;
	struct world world;

	if (count < 1 || world_create(&world, count)) {
		fprintf(stderr, "sim: cannot make %ld bodies\n", count);
		return 1;
	}
	for (long step = 0; step < steps; step++)
		move_bodies(&world, 0.002f);
	world_report(&world);
	world_destroy(&world);
	return 0;
}
