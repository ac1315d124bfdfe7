#include "world.h"

#define GRAVITY 9.81f
#define BOUNCE 0.8f

void move_bodies(struct world *world, float dt)
{
	for (size_t i = 0; i < world->count; i++) {
		struct body *b = &world->bodies[i];

		b->vel.z -= GRAVITY * dt;
		b->pos.x += b->vel.x * dt;
		b->pos.y += b->vel.y * dt;
		b->pos.z += b->vel.z * dt;
		if (b->pos.z < 0) {
			b->pos.z = 0;
			b->vel.z *= -BOUNCE;
		}
	}
}
