// SPDX-License-Identifier: GPL-2.0
/* Loops in which a branch goes another way in a later pass. */
#include <math.h>

struct ball {
	float x, speed, pos[3], vel[3], life, energy;
	int alive, dirty;
};

static float damping;

void layoutlab_init(struct ball *p, unsigned long i)
{
	float x = i * 37 % 100, speed = 1 + i % 7;

	*p = (struct ball){ x,		 speed,		 { x, x, x }, { speed, -speed, 1 },
			    .energy = 9, .alive = i % 50 };
	p->life = i >= 300000 && i % 2 ? 12 : 0;
	p->dirty = i >= 399990;
	damping = 1;
}

/* These go on touching the same fields, and do about as much. */
void bounce(struct ball *p)
{
	p->x += p->speed;
	if (fabsf(p->x - 50) > 50)
		p->speed *= -damping;
}

void bounce_in_space(struct ball *p)
{
	for (int k = 0; k < 3; k++) {
		p->pos[k] += p->vel[k];
		if (p->pos[k] < 0 || p->pos[k] > 100)
			p->vel[k] = -p->vel[k];
	}
}

void wrap(struct ball *p)
{
	p->x += p->speed;
	if (p->x > 100)
		p->x -= 100;
}

void clamp_if_alive(struct ball *p)
{
	if (!p->alive)
		return;
	p->x += p->speed;
	if (p->x > 100)
		p->x = 100;
}

/* These do not. Only the odd records from 300,000 on have a life. */
void age(struct ball *p)
{
	if (p->life <= 0)
		return;
	p->life--;
	p->x += p->speed;
}

/* Only ten records are dirty, from 399,990 on. */
void rebuild(struct ball *p)
{
	for (int k = 0; k < 100000 * p->dirty; k++)
		p->x += p->speed;
	p->dirty = 0;
}

#define STEP(e) e = (e + 2 / e) / 2

void relax(struct ball *p)
{
	float e = p->energy;

	if (e > 2) {
		STEP(e);
		STEP(e);
		STEP(e);
		STEP(e);
		STEP(e);
	}
	p->energy = e;
}
