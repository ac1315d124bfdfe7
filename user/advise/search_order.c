// SPDX-License-Identifier: GPL-2.0
/*
 * Candidate orders for the members of one struct, in which each loop's lie together. The user must be
 * able to declare them, so a nested struct moves whole, and nothing passes a pinned member or leaves
 * its zone.
 */
#include "advise/search_usage.h"

/* Orders are tried that heed the costliest loop, the two costliest, and so on up to this many. */
#define MAX_HEEDED_LOOPS 6

struct ordering {
	/* How many loops it heeds. */
	u32 nr_loops;
	/* Alignment falls and rises by turns from one set of loops to the next. */
	bool zigzag;
	/* What follows the pinned members starts a line, so that it need not straddle two. */
	bool fresh_line;
};

struct ranked_member {
	struct ll_member member;
	/* The stretch that it may not leave, its loops, its used end, its alignment, its place. */
	u64 keys[5];
};

static int by_keys(gconstpointer a, gconstpointer b)
{
	const struct ranked_member *left = a, *right = b;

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

/* How the loops use a member, and how many of its bytes lie before and after those in use. */
struct member_use {
	u32 ever, often;
	u32 head_bytes, tail_bytes;
};

static struct member_use use_of(const struct usage *usage, const struct ll_member *member)
{
	struct member_use use = {};

	for (u32 f = member->first; f < member->end; f++) {
		const struct ll_field *field = &usage->record->fields[f];
		const struct field_class *class = &usage->classes[usage->class_of[f]];

		if (!class->ever)
			continue;
		if (!use.ever)
			use.head_bytes = field->offset - member->offset;
		use.tail_bytes = member->offset + member->size - field->offset - field->size;
		use.ever |= class->ever;
		use.often |= class->often;
	}
	return use;
}

/* Sets the keys by which it goes among the members that it may pass. */
static void rank_member(const struct usage *usage, const struct ordering *ordering,
			struct ranked_member *ranked)
{
	const struct ll_member *member = &ranked->member;
	struct member_use use = use_of(usage, member);
	u32 rank = gray_rank(use.often, ordering->nr_loops);
	/* A struct that is used in part turns that part towards the others. */
	long side = (long)use.tail_bytes - use.head_bytes;

	ranked->keys[1] = use.ever ? 1 + rank : U64_MAX;
	ranked->keys[2] = LL_MAX_RECORD_BYTES + side;
	/* Small fields on both sides of a border leave less of a hole there. */
	if (use.ever)
		ranked->keys[3] = ordering->zigzag && rank % 2 ? member->align :
								 LL_MAX_ALIGN - member->align;
	ranked->keys[4] = member->first;
}

static GArray *order_members(const struct usage *usage, const struct ordering *ordering)
{
	GArray *members = g_array_new(false, false, sizeof(struct ranked_member));
	const struct ll_record *record = usage->record;

	for (u32 f = 0, stretch = 0; f < record->nr_fields;) {
		const struct ll_field *field = &record->fields[f];
		struct ranked_member ranked = { ll_record_member(record, f) };
		bool stays = search_member_stays(record, &ranked.member);

		stretch += stays || field->starts_zone;
		ranked.keys[0] = stretch;
		if (!stays)
			rank_member(usage, ordering, &ranked);
		g_array_append_val(members, ranked);
		f = ranked.member.end;
	}
	g_array_sort(members, by_keys);
	return members;
}

static const char *name_order(const struct usage *usage, const struct ordering *ordering)
{
	const struct ll_record *record = usage->record;
	g_autoptr(GArray) members = order_members(usage, ordering);
	g_autofree u32 *fields = g_new0(u32, record->nr_fields);
	g_autofree u8 *bars = g_new0(u8, record->nr_fields);
	g_autofree bool *used = g_new0(bool, record->nr_fields);
	bool leading = true;

	if (record->fields->starts_zone && record->align < LL_LINE_BYTES)
		bars[0] = LL_LINE_BYTES;
	for (u32 i = 0, nr = 0; i < members->len; i++) {
		const struct ll_member *member =
			&g_array_index(members, struct ranked_member, i).member;
		bool pinned = record->fields[member->first].pinned;

		if (nr && (usage->zone_of[member->first] != usage->zone_of[fields[nr - 1]] ||
			   (ordering->fresh_line && leading && !pinned)))
			bars[nr] = LL_LINE_BYTES;
		leading &= pinned;
		for (u32 f = member->first; f < member->end; f++) {
			used[f] = usage->classes[usage->class_of[f]].ever;
			fields[nr++] = f;
		}
	}
	return search_name_struct(record, fields, bars, used);
}

struct names search_orders(const struct usage *usage)
{
	struct names names = {};

	for (u32 nr_loops = 0; nr_loops <= ll_min(usage->nr_probes, MAX_HEEDED_LOOPS); nr_loops++) {
		for (u32 choices = 0; choices < 4; choices++) {
			struct ordering ordering = { nr_loops, choices & 1, choices & 2 };

			search_add_name(&names, name_order(usage, &ordering));
		}
	}
	return names;
}
