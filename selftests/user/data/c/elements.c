// SPDX-License-Identifier: GPL-2.0
/* Arrays that are indexed by constants only, and some that only seem to be. */
#include <stddef.h>
#include <string.h>

enum axis { X, Y, Z };

typedef struct {
	float x, y;
} vec2;

struct flags {
	unsigned int on : 1, level : 7;
};

struct robot {
	int tag;
	float pos[3];
	double m[3][2];
	struct {
		short id;
		int k[2];
	} in;
	vec2 v[2];
	struct flags f[2];
	union {
		int u[2];
		double d;
	};
	int bins[8];
	float walked[4], flat[2][2], cleared[2], stepped[2], unused[2];
};

static float square(const vec2 *a)
{
	return a->x * a->x + a->y * a->y;
}

static float sum(const float *p, int n)
{
	float total = 0;

	while (n--)
		total += *p++;
	return total;
}

float mix(struct robot *r)
{
	int k = 0;

	r->pos[Z] += (r->pos)[X] * r->m[1][1];
	r->m[2][r->tag & 1] += r->in.k[3 - 2];
	r->v[0].y += square(&r->v[1]);
	r->f[1].level += r->u[1];
	r->bins[0] += r->bins[r->tag];
	memset(&r->cleared[0], 0, sizeof(float));
	r->stepped[k++, 1] += 1;
	return sum(&r->walked[1], 3) + sum(r->flat[0], 2) + k;
}

void rise(struct robot *robots, size_t n)
{
	for (size_t i = 0; i < n; i++)
		robots[i].pos[Y] += robots[i].bins[2];
}
