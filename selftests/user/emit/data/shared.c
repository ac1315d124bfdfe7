// SPDX-License-Identifier: GPL-2.0
/* Loops whose copies must share an address or a variable with them, or may be pointed at the records. */
#include <string.h>

struct unit {
	const char *name;
	const int *kind;
	float *leader;
	float x, y;
	int id;
};

static const char UNNAMED[] = "unnamed";
static const int KINDS[3] = { 1, 2, 3 };
static int last_id;
const float *wind;
float *gauge;
void nudge(void);

static const char *nobody(void)
{
	return "nobody";
}

static const int *rare(void)
{
	static const int kind = 9;

	return &kind;
}

static int next_id(void)
{
	static int id;

	return ++id;
}

int named(const struct unit *u)
{
	return u->name != UNNAMED && u->name != nobody();
}

long kind_number(const struct unit *u)
{
	return u->kind == rare() ? 100 : u->kind - KINDS;
}

void enrol(struct unit *u)
{
	u->id = next_id() + 100 * ++last_id;
}

int name_length(const struct unit *u)
{
	return (int)strlen(__func__) + !u->name;
}

void shift(struct unit *u, const float *origin)
{
	u->x -= *origin;
}

void total(struct unit *units, int n, float *sum, const float *scale)
{
	for (int i = 0; i < n; i++)
		*sum += units[i].x * *scale;
}

void blow(struct unit *u)
{
	u->x += *wind;
}

void follow(struct unit *u)
{
	u->x += 1;
	*u->leader *= 2;
	u->y = u->x;
}

void call_out(struct unit *u)
{
	u->x += 1;
	nudge();
	u->y = u->x;
}
