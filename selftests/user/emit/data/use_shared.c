// SPDX-License-Identifier: GPL-2.0
#include "shared.c"

#include "us.h"

#define N 70

static struct unit plain[N];
static struct us v;

void nudge(void)
{
	*gauge += 3;
}

static void fill(void)
{
	for (int i = 0; i < N; i++) {
		plain[i].name = i % 2 ? UNNAMED : nobody();
		plain[i].kind = i ? &KINDS[1] : rare();
		plain[i].x = plain[i].y = (float)(5 + 2 * i);
		plain[i].leader = &plain[i].x;
	}
	assert(!us_from_aos(&v, plain, N));
	for (int i = 0; i < N; i++)
		*us_leader(&v, i) = us_x(&v, i);
}

#define EACH(call)                  \
	for (int i = 0; i < N; i++) \
	call

static void compare(void)
{
	EACH(assert(plain[i].x == *us_x(&v, i) && plain[i].y == *us_y(&v, i)));
	fill();
}

int main(void)
{
	float outside = 2, sum = 1, wanted = 1;

	fill();
	assert(us_named(&v) == 0 && us_kind_number(&v) == 100 + N - 1);
	assert(us_name_length(&v) == N * name_length(plain));
	enrol(plain);
	us_enrol(&v);
	assert(plain[0].id == 101 && *us_id(&v, 0) == 202);

	EACH(shift(&plain[i], &outside));
	us_shift(&v, &outside);
	compare();
	for (int at = 0; at < N; at += N / 3) {
		EACH(shift(&plain[i], &plain[at].x));
		us_shift(&v, us_x(&v, at));
		compare();
	}
	total(plain, N, &plain[3].x, &outside);
	us_total(&v, us_x(&v, 3), &outside);
	compare();
	for (int i = 0; i < N; i++)
		plain[i].x = *us_x(&v, i) = (float)(i % 2);
	total(plain, N, &wanted, &wanted);
	us_total(&v, &sum, &sum);
	assert(sum == wanted);
	compare();

	wind = &plain[1].x;
	EACH(blow(&plain[i]));
	wind = us_x(&v, 1);
	us_blow(&v);
	compare();
	EACH(follow(&plain[i]));
	us_follow(&v);
	compare();
	gauge = &plain[2].x;
	EACH(call_out(&plain[i]));
	gauge = us_x(&v, 2);
	us_call_out(&v);
	compare();
	us_free(&v);
	return 0;
}
