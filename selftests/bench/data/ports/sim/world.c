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
	world->motions = calloc(count, sizeof(struct motion));
	if (!world->bodies || !world->motions) {
		world_destroy(world);
		return -1;
	}
	world->count = count;
	for (size_t i = 0; i < count; i++) {
		struct motion *m = &world->motions[i];
		struct body *b = &world->bodies[i];

		b->id = i;
		strcpy(b->name, i % 4 ? "hailstone" : "pebble");
		m->pos = random_vec(0, 100);
		m->vel = random_vec(-5, 5);
		b->origin = m->pos;
		b->radius = uniform(0.01f, 0.05f);
		b->mass = 4000 * b->radius * b->radius * b->radius;
	}
	return 0;
}

void world_destroy(struct world *world)
{
	free(world->motions);
	free(world->bodies);
}

void world_report(const struct world *world)
{
	size_t top = 0;
	double energy = 0;

	for (size_t i = 0; i < world->count; i++) {
		const struct motion *m = &world->motions[i];

		energy += world->bodies[i].mass / 2 *
			  (m->vel.x * m->vel.x + m->vel.y * m->vel.y + m->vel.z * m->vel.z);
		if (m->pos.z > world->motions[top].pos.z)
			top = i;
	}
	printf("%zu bodies have %.0f J of kinetic energy.\n", world->count, energy);
	printf("The highest is %s %lu, at %.2f m. It started at %.2f m.\n",
	       world->bodies[top].name, world->bodies[top].id,
	       world->motions[top].pos.z, world->bodies[top].origin.z);
}
