// SPDX-License-Identifier: GPL-2.0
/*
 * A mix: one pass of integrate to nine of collide, on random pairs. A hot/cold split should beat AoS and SoA.
 *   layoutlab run bodies.c -n 200000 --loop integrate --loop collide,weight=9,order=random
 */
typedef struct {
	float x, y;
} vec2;

struct body {
	vec2 position;
	char label[40];
	vec2 velocity;
	void *owner;
	vec2 force;
	double created_at, touched_at;
	float spin;
	int island, shape_count;
	float extent[4];
	float inverse_mass;
};

static inline vec2 mix(vec2 a, vec2 b, float t)
{
	return (vec2){ a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t };
}

static void push(struct body *b, vec2 toward, float spin)
{
	b->velocity = mix(b->velocity, toward, 0.25f);
	b->spin += (spin - b->spin) * 0.25f;
}

void integrate(struct body *b)
{
	b->position.x += b->velocity.x * 0.01f;
	b->position.y += b->velocity.y * 0.01f;
}

void collide(struct body *a, struct body *b)
{
	vec2 before = a->velocity;
	float spin = a->spin + (a->position.x - b->position.x) * a->inverse_mass * b->inverse_mass * 1e-6f;

	push(a, b->velocity, b->spin);
	push(b, before, spin);
}
