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

	/* The field that starts a line stays first, so that its zone still starts one. */
	if (f && usage->zone_of[f - 1] != kin->zone)
		return ranked;
	ranked.keys[1] = kin->ever ? 1 + rank : U64_MAX;
	/* Small fields on both sides of a border leave less of a hole there. */
	if (kin->ever)
		ranked.keys[2] = zigzag && rank % 2 ? align : LL_MAX_ALIGN - align;
	ranked.keys[3] = f;
	return ranked;
}

static char *name_order(const struct usage *usage, u32 nr_loops, bool zigzag)
{
	u32 nr_fields = usage->record->nr_fields, nr_listed = 0;
	g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(struct ranked_field));
	g_autofree u32 *fields = g_new(u32, nr_fields);
	GString *name = g_string_new("struct:");

	for (u32 f = 0; f < nr_fields; f++) {
		struct ranked_field field = rank_field(usage, f, nr_loops, zigzag);

		g_array_append_val(ranked, field);
	}
	g_array_sort(ranked, by_keys);
	for (u32 i = 0; i < nr_fields; i++) {
		u32 f = g_array_index(ranked, struct ranked_field, i).field;

		fields[i] = f;
		if (usage->kins[usage->kin_of[f]].ever ||
		    (i && usage->zone_of[f] != usage->zone_of[fields[i - 1]]))
			nr_listed = i + 1;
	}
	name_fields(name, usage->record, fields, nr_listed);
	if (nr_listed < nr_fields)
		g_string_append(name, ",*");
	return g_string_free(name, false);
}

void candidate_orders(const struct usage *usage, GPtrArray *names)
{
	for (u32 nr_loops = 0; nr_loops <= ll_min(usage->nr_probes, MAX_HEEDED_LOOPS); nr_loops++) {
		g_ptr_array_add(names, name_order(usage, nr_loops, false));
		g_ptr_array_add(names, name_order(usage, nr_loops, true));
	}
}
