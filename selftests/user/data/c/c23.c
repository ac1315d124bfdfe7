// SPDX-License-Identifier: GPL-2.0
/* A record and its loops in C23, with what libclang 14 lacks. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <math.h>
#include <assert.h>
#include <stdbool.h>
#include <stdatomic.h>

typedef unsigned int count_t;

constexpr int LANES = 4;
constexpr count_t ALIGN = 16;
constexpr float LIMIT = 1'000.5f;
enum mood : unsigned char { CALM, CROSS };
thread_local int calls;

struct [[nodiscard]] unit {
	bool alive;
	enum mood mood;
	alignas(ALIGN) float x;
	typeof_unqual(const double) mass;
	float lane[LANES];
	[[maybe_unused]] char pad[alignof(long long)];
	struct unit *next;
	bool flag : 1;
	static_assert(LANES == 4);
};

static int one() { return 1; }

void layoutlab_init(struct unit *u, size_t i) { *u = (struct unit){}; u->alive = i % 2; u->x = i; u->mood = i % 3 == 0; }

[[nodiscard]] double weigh(const struct unit *u, bool twice)
{
	auto self = u;
	typeof_unqual(u->mass) mass = self->mass;
	constexpr int extra = 0b11;

	mass += u->lane[LANES - 1] + extra + one();
	switch (u->mood + 3) {
	case LANES:
		mass++;
		[[fallthrough]];
	default:
		break;
	}
	return u->next == nullptr && u->alive == true && u->x < LIMIT ? mass * (1 + twice) : false;
}

bool flip(struct unit *u, int)
{
	u->mass = 0;
	u->flag = true;
	return u->alive = !u->alive;
}
