// SPDX-License-Identifier: GPL-2.0
/* Candidate orders for the fields of one struct, in which each loop's fields lie together. */
#include "advise/search_usage.h"

/* Orders are tried that heed the costliest loop, the two costliest, and so on up to this many. */
#define MAX_HEEDED_LOOPS 6

struct ranked_field {
	u32 field;
	/* Compared in turn. */
	u64 keys[4];
};

static int by_keys(gconstpointer a, gconstpointer b)
{
	const struct ranked_field *left = a, *right = b;

	for (u32 i = 0; i < ARRAY_SIZE(left->keys); i++)
		if (left->keys[i] != right->keys[i])
			return left->keys[i] < right->keys[i] ? -1 : 1;
	return 0;
}

/*
 * Neighbours in a Gray code differ in one loop. Going down it gives the first loop's own fields,
 * then those that it shares with the second, then the second's own.
 */
static u32 gray_rank(u32 loops, u32 nr_loops)
{
	u32 rank = 0;

	for (u32 i = 0; i < nr_loops; i++)
		rank = rank << 1 | ((rank ^ loops >> i) & 1);
	return (1U << nr_loops) - 1 - rank;
}

static struct ranked_field rank_field(const struct usage *usage, u32 f, u32 nr_loops, bool zigzag)
{
	const struct kin *kin = &usage->kins[usage->kin_of[f]];
	u32 align = usage->record->fields[f].align, rank = gray_rank(kin->often, nr_loops);
	struct ranked_field ranked = { f, { kin->zone } };

	/* Anywhere but first, a field that is aligned to a line would leave a hole. */
	if (align >= LL_LINE_BYTES && (!f || usage->zone_of[f - 1] != kin->zone))
		return ranked;
	ranked.keys[1] = kin->ever ? 1 + rank : U64_MAX;
	/* Small fields on both sides of a border leave less of a hole there. */
	if (kin->ever)
		ranked.keys[2] = zigzag && rank % 2 ? align : LL_MAX_ALIGN - align;
	ranked.keys[3] = f;
	return ranked;
}

/* @fields has all of them, by rising zone. */
static char *name_struct(const struct usage *usage, const u32 *fields)
{
	u32 nr_fields = usage->record->nr_fields, nr_listed = nr_fields, start = 0;
	g_autofree bool *named = g_new0(bool, nr_fields);
	GString *name = g_string_new("struct:");
	u32 last_zone = usage->zone_of[nr_fields - 1];

	while (nr_listed && usage->zone_of[fields[nr_listed - 1]] == last_zone &&
	       !usage->kins[usage->kin_of[fields[nr_listed - 1]]].ever)
		nr_listed--;
	for (u32 end = 1; end <= nr_listed; end++) {
		bool ends_zone = end < nr_fields &&
				 usage->zone_of[fields[end]] != usage->zone_of[fields[start]];

		if (!ends_zone && end < nr_listed)
			continue;
		name_fields(name, named, usage->record, fields + start, end - start);
		if (end < nr_fields)
			g_string_append_c(name, ends_zone ? '|' : ',');
		start = end;
	}
	if (nr_listed < nr_fields)
		g_string_append_c(name, '*');
	return g_string_free(name, false);
}

static char *name_order(const struct usage *usage, u32 nr_loops, bool zigzag)
{
	u32 nr_fields = usage->record->nr_fields;
	g_autofree struct ranked_field *ranked = g_new(struct ranked_field, nr_fields);
	g_autofree u32 *fields = g_new(u32, nr_fields);

	for (u32 f = 0; f < nr_fields; f++)
		ranked[f] = rank_field(usage, f, nr_loops, zigzag);
	qsort(ranked, nr_fields, sizeof(*ranked), by_keys);
	for (u32 i = 0; i < nr_fields; i++)
		fields[i] = ranked[i].field;
	return name_struct(usage, fields);
}

void candidate_orders(const struct usage *usage, GPtrArray *names)
{
	for (u32 nr_loops = 0; nr_loops <= ll_min(usage->nr_probes, MAX_HEEDED_LOOPS); nr_loops++) {
		g_ptr_array_add(names, name_order(usage, nr_loops, false));
		g_ptr_array_add(names, name_order(usage, nr_loops, true));
	}
}
