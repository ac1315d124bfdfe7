// SPDX-License-Identifier: GPL-2.0
#include "bodies.c"
#include "orders.c"
#include "particles.c"

#include "bs.h"
#include "os.h"
#include "ps.h"

#define N 1003

static void particles(void)
{
	static struct particle plain[N], back[N];
	static struct ps v;
	float mass = 0;

	for (int i = 0; i < N; i++) {
		plain[i].pos.y = (float)i / 7;
		plain[i].vel.y = (float)i / 3;
		plain[i].mass = (float)i;
	}
	assert(ps_total_mass(&v) == 0 && !ps_from_aos(&v, plain, N));
	for (int i = 0; i < N; i++) {
		drift(&plain[i]);
		mass += total_mass(&plain[i]);
	}
	ps_drift(&v);
	ps_to_aos(&v, back);
	assert(!memcmp(plain, back, sizeof(back)) && ps_total_mass(&v) == mass);
	assert(*ps_pos_y(&v, 5) == plain[5].pos.y);
	ps_free(&v);
}

static void bodies(void)
{
	static const uint32_t pairs[] = { 7, 900, 900, 3, 5, 5, 1 };
	static struct body plain[N], back[N];
	static struct bs v;

	for (int i = 0; i < N; i++) {
		plain[i].velocity.x = (float)i / 3;
		plain[i].spin = plain[i].inverse_mass = (float)i / 9;
	}
	assert(!bs_from_aos(&v, plain, N));
	for (int i = 0; i < N; i++)
		integrate(&plain[i]);
	for (int i = 0; i + 1 < N; i += 2)
		collide(&plain[i], &plain[i + 1]);
	for (int i = 0; i < 6; i += 2)
		collide(&plain[pairs[i]], &plain[pairs[i + 1]]);
	bs_integrate(&v);
	bs_collide(&v);
	bs_collide_indexed(&v, pairs, 7);
	bs_to_aos(&v, back);
	assert(!memcmp(plain, back, sizeof(back)));
	bs_free(&v);
}

static void orders(void)
{
	static order_t plain[N];
	static struct os v;

	for (size_t i = 0; i < N; i++) {
		layoutlab_init(&plain[i], i);
		plain[i].total /= 7;
	}
	assert(!os_project(&v, plain, N));
	assert(os_refunds(&v) > 0 && os_refunds(&v) == refunds(plain, N));
	os_free(&v);
}

int main(void)
{
	particles();
	bodies();
	orders();
	return 0;
}
