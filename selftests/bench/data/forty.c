// SPDX-License-Identifier: GPL-2.0
/* Forty fields and six loops. */
#include <math.h>
#include <stddef.h>
struct e {
	float f0;
	long f1;
	float f2;
	float f3;
	float f4;
	unsigned char f5;
	unsigned char f6;
	unsigned char f7;
	int f8;
	float f9;
	float f10;
	unsigned char f11;
	float f12;
	int f13;
	int f14;
	long f15;
	float f16;
	unsigned char f17;
	float f18;
	float f19;
	long f20;
	float f21;
	double f22;
	float f23;
	float f24;
	float f25;
	short f26;
	float f27;
	int f28;
	float f29;
	int f30;
	float f31;
	short f32;
	float f33;
	unsigned char f34;
	unsigned char f35;
	short f36;
	float f37;
	double f38;
	float f39;
};
void u0(struct e *p, float dt)
{
	p->f14 += p->f29 * dt + p->f18;
	p->f1 += p->f26 * dt + p->f6;
}
void u1(struct e *p, float dt)
{
	p->f11 += p->f18 * dt + p->f7;
	p->f21 += p->f32 * dt + p->f27;
	p->f35 += p->f12 * dt + p->f19;
}
void u2(struct e *p, float dt)
{
	p->f18 += p->f37 * dt + p->f31;
	p->f32 += p->f25 * dt + p->f2;
	p->f30 += p->f15 * dt + p->f35;
	p->f13 += p->f21 * dt + p->f5;
}
double all(const struct e *p)
{
	return p->f0 + p->f1 + p->f2 + p->f3 + p->f4 + p->f5 + p->f6 + p->f7 + p->f8 + p->f9 +
	       p->f10 + p->f11 + p->f12 + p->f13 + p->f14 + p->f15 + p->f16 + p->f17 + p->f18 +
	       p->f19 + p->f20 + p->f21 + p->f22 + p->f23 + p->f24 + p->f25 + p->f26 + p->f27 +
	       p->f28 + p->f29 + p->f30 + p->f31 + p->f32 + p->f33 + p->f34 + p->f35 + p->f36 +
	       p->f37 + p->f38 + p->f39;
}
double w(const struct e *p, size_t n)
{
	double s = 0;
	for (size_t i = 0; i < n; i++)
		if (p[i].f23 > 3)
			s += sqrt(p[i].f35) * p[i].f5;
	return s;
}
void pr(struct e *a, struct e *b)
{
	a->f23 += b->f35;
	b->f5 = a->f28;
}
