// SPDX-License-Identifier: GPL-2.0
#include "awkward.h"

static const int weights[2] = { 3, 5 };

static int weigh(int value)
{
	return value * weights[value & 1];
}

void scale(struct awkward *r, float by, int shift)
{
	r->pos.x = r->pos.x * by + (float)shift;
	r->low = -2;
}

int push(const struct awkward *r)
{
	return weigh(r->len);
}
