// SPDX-License-Identifier: GPL-2.0
/*
 * The trace of a pass is reduced to the set of fields that each visit touches. That sequence is then
 * compared with itself, shifted by each short period. It is irregular if no shift nearly matches.
 */
#include "source/c/pattern.h"

/* A pattern that repeats within this many visits is predicted in a program too. */
#define MAX_PERIOD 64
/* The share of the visits that must break every such pattern. A guard for 1 in 12 gives this. */
#define IRREGULAR_SHARE 0.15

struct visits {
	/* Of u64: for each visit, a bit for each field that it touches, modulo 64. */
	GArray *fields;
	bool pair;
	/* The records of the last visit: the same one twice until a pair's other has been seen. */
	u32 first, second;
};

static void add_accesses(void *context, const struct access *accesses, size_t nr)
{
	struct visits *visits = context;

	for (const struct access *access = accesses; access < accesses + nr; access++) {
		u64 bit = 1ULL << access->field % 64;

		if (visits->pair && visits->second == visits->first)
			visits->second = access->record;
		if (visits->fields->len &&
		    (access->record == visits->first || access->record == visits->second)) {
			g_array_index(visits->fields, u64, visits->fields->len - 1) |= bit;
		} else {
			g_array_append_val(visits->fields, bit);
			visits->first = access->record;
			visits->second = access->record;
		}
	}
}

static bool nearly_repeats(const GArray *fields, u32 period)
{
	u32 breaks = 0;

	for (u32 i = period; i < fields->len; i++)
		breaks += g_array_index(fields, u64, i) != g_array_index(fields, u64, i - period);
	return breaks < IRREGULAR_SHARE * (fields->len - period);
}

int pattern_is_irregular(bool *irregular, struct experiment *experiment, const struct loop *loop,
			 u64 count)
{
	g_autoptr(GArray) fields = g_array_new(false, false, sizeof(u64));
	struct visits visits = { fields, loop->core.pair };
	int err = experiment->source->trace(experiment, loop, count, add_accesses, &visits);

	*irregular = fields->len > 1;
	for (u32 period = 1; period <= MIN(MAX_PERIOD, fields->len / 2) && *irregular; period++)
		*irregular = !nearly_repeats(fields, period);
	return err;
}
