// SPDX-License-Identifier: GPL-2.0
/* The built-in records and what their loops access. bodies.h has the loops themselves. */
#include "builtin.h"

#define HOT true
#define COLD false
#define R LL_READ
#define RW (LL_READ | LL_WRITE)

/* A record is a list of X(record, type, name, dimensions, kind, heat). */
#define MEMBER(record, type, name, dimensions, kind, heat) type name dimensions;
#define TYPE(record, type, name, dimensions, kind, heat) #type #dimensions,
#define FIELD(record, type, name, dimensions, kind, heat)                                         \
	{ #name, NULL, offsetof(struct record, name), sizeof(type dimensions), __alignof__(type), \
	  kind,	 heat },

#define RECORD(record)                                                                  \
	struct record {                                                                 \
		record##_members(MEMBER, record)                                        \
	};                                                                              \
	static const char *const record##_types[] = { record##_members(TYPE, record) }; \
	static const struct ll_field record##_fields[] = { record##_members(FIELD, record) }

/* The accesses go field by field, from the first; the rest are none. */
#define LOOP(record, name, result, pairs, first, ...)                                            \
	{                                                                                        \
		{ #name, (const u8[ARRAY_SIZE(record##_fields)]){ __VA_ARGS__ }, first, pairs }, \
			result                                                                   \
	}

#define BUILTIN(record, summary)                                                            \
	{                                                                                   \
		{ #record, sizeof(struct record), __alignof__(struct record),               \
		  ARRAY_SIZE(record##_fields), record##_fields },                           \
			summary, record##_types, ARRAY_SIZE(record##_loops), record##_loops \
	}

/* clang-format off */
#define point_members(X, r)				\
	X(r, double, x, , LL_FLOAT, HOT)		\
	X(r, double, y, , LL_FLOAT, HOT)		\
	X(r, double, z, , LL_FLOAT, HOT)		\
	X(r, int, id, , LL_INTEGER, COLD)
RECORD(point);

static const struct ll_builtin_loop point_loops[] = {
	LOOP(point, sum_one, "double", false, 0, R),
	LOOP(point, read_all, "double", false, 0, R, R, R, R),
	LOOP(point, dot_pair, "double", true, 0, R, R, R),
};

#define particle8_members(X, r)				\
	X(r, float, x, , LL_FLOAT, HOT)			\
	X(r, float, y, , LL_FLOAT, HOT)			\
	X(r, float, z, , LL_FLOAT, HOT)			\
	X(r, float, vx, , LL_FLOAT, HOT)		\
	X(r, float, vy, , LL_FLOAT, HOT)		\
	X(r, float, vz, , LL_FLOAT, HOT)		\
	X(r, float, mass, , LL_FLOAT, COLD)		\
	X(r, float, charge, , LL_FLOAT, COLD)
RECORD(particle8);

static const struct ll_builtin_loop particle8_loops[] = {
	LOOP(particle8, sum_one, "float", false, 0, R),
	LOOP(particle8, move, NULL, false, 0, RW, RW, RW, R, R, R),
	LOOP(particle8, read_all, "float", false, 0, R, R, R, R, R, R, R, R),
};

#define particle6_members(X, r)				\
	X(r, double, x, , LL_FLOAT, HOT)		\
	X(r, double, y, , LL_FLOAT, HOT)		\
	X(r, double, vx, , LL_FLOAT, HOT)		\
	X(r, double, vy, , LL_FLOAT, HOT)		\
	X(r, double, mass, , LL_FLOAT, COLD)		\
	X(r, double, health, , LL_FLOAT, COLD)
RECORD(particle6);

static const struct ll_builtin_loop particle6_loops[] = {
	LOOP(particle6, update_xy, NULL, false, 0, RW, RW, R, R),
	LOOP(particle6, sum_one, "double", false, 0, R),
	LOOP(particle6, read_all, "double", false, 0, R, R, R, R, R, R),
};

#define counters_members(X, r)					\
	X(r, unsigned int, a, , LL_INTEGER, HOT)		\
	X(r, unsigned int, b, , LL_INTEGER, COLD)		\
	X(r, unsigned int, c, , LL_INTEGER, COLD)		\
	X(r, unsigned long long, total, , LL_INTEGER, COLD)
RECORD(counters);

static const struct ll_builtin_loop counters_loops[] = {
	LOOP(counters, bump, NULL, false, 0, RW),
	LOOP(counters, read_all, "unsigned long long", false, 0, R, R, R, R),
};

#define order_members(X, r)					\
	X(r, unsigned char, gift, , LL_INTEGER, COLD)		\
	X(r, unsigned long long, id, , LL_INTEGER, COLD)	\
	X(r, unsigned int, status, , LL_INTEGER, HOT)		\
	X(r, char, address, [72], LL_BYTES, COLD)		\
	X(r, double, total, , LL_FLOAT, HOT)			\
	X(r, unsigned short, region, , LL_INTEGER, COLD)
RECORD(order);

static const struct ll_builtin_loop order_loops[] = {
	LOOP(order, sum_if, "double", false, 2, 0, 0, R, 0, R),
	LOOP(order, read_all, "unsigned long long", false, 0, R, R, R, R, R, R),
};
/* clang-format on */

const struct ll_builtin ll_builtins[] = {
	BUILTIN(point, "three doubles and an id, with padding at the end"),
	BUILTIN(particle8, "eight floats: position, velocity, mass and charge"),
	BUILTIN(particle6, "six doubles: position, velocity, mass and health"),
	BUILTIN(counters, "three 32-bit counters and a total; straddles lines"),
	BUILTIN(order, "a business record with two hot fields among cold ones"),
	{},
};

const struct ll_builtin *ll_builtin_find(const char *name)
{
	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++)
		if (!strcmp(builtin->record.name, name))
			return builtin;
	return NULL;
}
