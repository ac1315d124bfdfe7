// SPDX-License-Identifier: GPL-2.0
/* A scan of a few fields: columns should win beyond the caches. */
#define DT 0.016f

struct vec3 {
	float x, y, z;
};

struct particle {
	struct vec3 pos, vel;
	float mass, charge;
	char name[24];
	unsigned long id;
};

void drift(struct particle *p)
{
	p->pos.x += p->vel.x * DT;
	p->pos.y += p->vel.y * DT;
	p->pos.z += p->vel.z * DT;
}

float total_mass(const struct particle *p)
{
	return p->mass;
}
