/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The loops of the built-in experiments, each written once, against a view: a struct with one
 * pointer for each field. The generator declares the views from table.c, and includes this file.
 */

#define LL_DT 0.016f
#define LL_WANTED_STATUS 2

LL_INLINE double point_sum_one(struct point_view p)
{
	return *p.x;
}

LL_INLINE double point_read_all(struct point_view p)
{
	return (*p.x + *p.y) + (*p.z + *p.id);
}

LL_INLINE double point_dot_pair(struct point_view a, struct point_view b)
{
	return *a.x * *b.x + *a.y * *b.y + *a.z * *b.z;
}

LL_INLINE float particle8_sum_one(struct particle8_view p)
{
	return *p.x;
}

LL_INLINE void particle8_move(struct particle8_view p)
{
	*p.x += *p.vx * LL_DT;
	*p.y += *p.vy * LL_DT;
	*p.z += *p.vz * LL_DT;
}

LL_INLINE float particle8_read_all(struct particle8_view p)
{
	return ((*p.x + *p.y) + (*p.z + *p.vx)) + ((*p.vy + *p.vz) + (*p.mass + *p.charge));
}

LL_INLINE void particle6_update_xy(struct particle6_view p)
{
	*p.x += *p.vx * (double)LL_DT;
	*p.y += *p.vy * (double)LL_DT;
}

LL_INLINE double particle6_sum_one(struct particle6_view p)
{
	return *p.x;
}

LL_INLINE double particle6_read_all(struct particle6_view p)
{
	return (*p.x + *p.y) + (*p.vx + *p.vy) + (*p.mass + *p.health);
}

LL_INLINE void counters_bump(struct counters_view p)
{
	*p.a += 1;
}

LL_INLINE unsigned long long counters_read_all(struct counters_view p)
{
	return *p.total + (*p.a + *p.b + *p.c);
}

/* One order in four matches. A branch would time the predictor, so this masks the total instead. */
LL_INLINE double order_sum_if(struct order_view p)
{
	long long matches = -((*p.status & 3) == LL_WANTED_STATUS);
	unsigned long long bits = LL_BITS(double, *p.total) & matches;
	double total;

	__builtin_memcpy(&total, &bits, sizeof(total));
	return total;
}

/* Written out, since the vectoriser gives up on a loop inside a visit. */
LL_INLINE unsigned long long order_address_word(struct order_view p, int word)
{
	unsigned long long value;

	__builtin_memcpy(&value, *p.address + word * sizeof(value), sizeof(value));
	return value;
}

LL_INLINE unsigned long long order_read_all(struct order_view p)
{
	return *p.gift + *p.id + *p.status + order_address_word(p, 0) + order_address_word(p, 1) +
	       order_address_word(p, 2) + order_address_word(p, 3) + order_address_word(p, 4) +
	       order_address_word(p, 5) + order_address_word(p, 6) + order_address_word(p, 7) +
	       order_address_word(p, 8) + LL_BITS(double, *p.total) + *p.region;
}
