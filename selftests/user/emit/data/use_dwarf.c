// SPDX-License-Identifier: GPL-2.0
/* The header's declaration must put every member where the original has it. */
#define awkward original
#include "awkward.h"
#undef awkward

#include "ds.h"

int main(void)
{
	static struct original theirs;
	static struct ds v;
	struct awkward ours;

	theirs.len = 1;
	theirs.low = -3;
	theirs.wide = 1ULL << 49 | 5;
	theirs.on = true;
	theirs.scale = 6;
	assert(sizeof(ours) == sizeof(theirs));
	memcpy(&ours, &theirs, sizeof(ours));
	assert(ours.len == 1 && ours.low == -3 && ours.wide == theirs.wide && ours.on);
	assert(ours.scale == 6 && !ds_push(&v, &ours) && !ds_push(&v, &ours));

	assert(ds_get_low(&v, 1) == -3 && ds_get_wide(&v, 1) == theirs.wide);
	ds_set_on(&v, 1, false);
	*ds_len(&v, 1) = 2;
	ours = ds_get(&v, 1);
	assert(!ours.on && ours.wide == theirs.wide && ours.len == 2);
	ds_free(&v);
	return 0;
}
