#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

static float uniform(float low, float high)
{
	static unsigned int state = 1;

	state = state * 1664525 + 1013904223;
	return low + (high - low) * (state >> 8) / (1 << 24);
}

static struct vec random_vec(float low, float high)
{
	struct vec v;

	v.x = uniform(low, high);
	v.y = uniform(low, high);
	v.z = uniform(low, high);
	return v;
}

int world_create(struct world *world, size_t count)
{
	world->bodies = calloc(count, sizeof(struct body));
	if (!world->bodies)
		return -1;
	world->count = count;
	for (size_t i = 0; i < count; i++) {
		struct body *b = &world->bodies[i];

		b->id = i;
		strcpy(b->name, i % 4 ? "hailstone" : "pebble");
		b->pos = random_vec(0, 100);
		b->vel = random_vec(-5, 5);
		b->origin = b->pos;
		b->radius = uniform(0.01f, 0.05f);
		b->mass = 4000 * b->radius * b->radius * b->radius;
	}
	return 0;
}

void world_destroy(struct world *world)
{
	free(world->bodies);
}

void world_report(const struct world *world)
{
	const struct body *highest = &world->bodies[0];
	double energy = 0;

	for (size_t i = 0; i < world->count; i++) {
		const struct body *b = &world->bodies[i];

		energy += b->mass / 2 *
			  (b->vel.x * b->vel.x + b->vel.y * b->vel.y + b->vel.z * b->vel.z);
		if (b->pos.z > highest->pos.z)
			highest = b;
	}
	printf("%zu bodies have %.0f J of kinetic energy.\n", world->count, energy);
	printf("The highest is %s %lu, at %.2f m. It started at %.2f m.\n", highest->name,
	       highest->id, highest->pos.z, highest->origin.z);
}
