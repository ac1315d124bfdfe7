// SPDX-License-Identifier: GPL-2.0
/* Loops that take a context: by pointer, by value, and to write to. */
#include <math.h>
#include <stddef.h>

typedef struct {
	float x, y, z;
} vec3;

typedef struct {
	vec3 origin, direction;
} ray_t;

struct hit {
	char found;
	double distance;
};

struct sphere {
	vec3 centre;
	float radius;
	int material;
};

static float gap(const struct sphere *s, const ray_t *ray)
{
	return fabsf(s->centre.x - ray->origin.x) * ray->direction.x - s->radius;
}

void closest(const struct sphere *spheres, size_t n, const ray_t *ray, struct hit *hit)
{
	for (size_t i = 0; i < n; i++)
		if (gap(&spheres[i], ray) < hit->distance)
			*hit = (struct hit){ 1, gap(&spheres[i], ray) };
}

void shift(struct sphere *s, vec3 by, float dt, const float weights[8])
{
	s->centre.y += by.y * dt * weights[s->material];
}

void total(const struct sphere *s, double *sum)
{
	*sum += s->radius;
}
