#ifndef WORLD_H
#define WORLD_H

#include <stddef.h>

struct vec {
	float x, y, z;
};

struct motion {
	struct vec pos;		/* metres; the ground is at z = 0 */
	struct vec vel;		/* metres a second */
};

struct body {
	char name[32];
	struct vec origin;	/* where it started */
	double mass;		/* kilograms */
	double radius;
	float colour[4];
	unsigned long id;
};

struct world {
	struct motion *motions;
	struct body *bodies;
	size_t count;
};

int world_create(struct world *world, size_t count);
void world_destroy(struct world *world);
void world_report(const struct world *world);

void move_bodies(struct world *world, float dt);

#endif
