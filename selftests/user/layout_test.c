// SPDX-License-Identifier: GPL-2.0
/* The layout rule and the orders. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define ROUNDS 200

static const struct ll_layout *last_layout(const struct experiment *experiment)
{
	return experiment->layouts[experiment->nr_layouts - 1];
}

TEST(groups_follow_the_name)
{
	static const struct {
		const char *arguments;
		u32 nr_groups;
		u64 first_block_bytes;
	} cases[] = {
		{ "order --layout aos", 1, 112 },
		{ "order --layout sorted", 1, 96 },
		{ "order --layout soa", 6, 4 },
		{ "order --layout split", 2, 16 },
		{ "order --layout hybrid", 3, 4 },
		{ "order --layout split --hot gift,region", 2, 4 },
		{ "particle8 --layout aosoa8", 1, 256 },
		{ "particle8 --layout aosoa16-padded", 1, 576 },
		{ "point --layout aosoa3", 1, 88 },
		{ "particle8 --layout pointers", 1, 48 },
		{ "particle8 --layout 'x,y/vx,vy/*'", 3, 8 },
		{ "point --layout '*/x,y,z,id'", 1, 32 },
		{ "counters --layout 'struct:a,total,*'", 1, 24 },
		{ "counters --layout 'a,total/*'", 2, 16 },
		{ "point --add 4 --layout aos", 1, 32 },
		{ "particle8 --add 8 --add 8 --layout aos", 1, 48 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		struct experiment *experiment __experiment = experiment_of("%s",
									   cases[i].arguments);
		const struct ll_layout *layout = last_layout(experiment);

		EXPECT_EQ(cases[i].nr_groups, layout->nr_groups) TH_LOG("%s", cases[i].arguments);
		EXPECT_EQ(cases[i].first_block_bytes, layout->groups[0].block_bytes)
		TH_LOG("%s", cases[i].arguments);
	}
}

TEST(columns_are_staggered_unless_asked_not_to)
{
	struct experiment *experiment __experiment =
		experiment_of("particle8 --layout soa --layout soa-unstaggered");
	u64 sets = 0;

	for (u32 g = 0; g < 8; g++) {
		u32 start = experiment->layouts[1]->groups[g].start;

		EXPECT_EQ(0, start % LL_LINE_BYTES);
		sets |= 1ULL << start / LL_LINE_BYTES;
		EXPECT_EQ(0, experiment->layouts[2]->groups[g].start);
	}
	EXPECT_EQ(8, __builtin_popcountll(sets));
}

static struct ll_record random_record(GRand *rand, struct ll_field *fields, u32 max)
{
	struct ll_record record = { "random", 0, 1, g_rand_int_range(rand, 1, (int)max), fields };

	for (u32 f = 0; f < record.nr_fields; f++) {
		u32 align = 1U << g_rand_int_range(rand, 0, 8);

		fields[f] = (struct ll_field){ "f", .offset = ll_round_up(record.size, align),
					       .size = g_rand_int_range(rand, 1, 40),
					       .align = align, .hot = g_rand_boolean(rand) };
		record.size = fields[f].offset + fields[f].size;
		record.align = MAX(record.align, align);
	}
	record.size = ll_round_up(record.size, record.align);
	return record;
}

static bool is_sound(const struct ll_record *record, const struct ll_layout *layout, u64 count)
{
	for (u32 g = 0; g < layout->nr_groups; g++) {
		u64 bytes = ll_group_bytes(layout, g, count);
		g_autofree u8 *taken = g_malloc0(bytes);

		for (u64 k = 0; k < count * record->nr_fields; k++) {
			u32 f = k / count, size = record->fields[f].size;
			u64 offset = ll_layout_offset(layout, f, k % count);

			if (layout->places[f].group != g)
				continue;
			if ((layout->groups[g].start + offset) % record->fields[f].align ||
			    offset + size > bytes || memchr(taken + offset, 1, size))
				return false;
			memset(taken + offset, 1, size);
		}
	}
	return true;
}

TEST(values_are_aligned_and_never_overlap)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);

	for (u32 round = 0; round < ROUNDS; round++) {
		struct ll_field fields[12];
		struct ll_record record = random_record(rand, fields, ARRAY_SIZE(fields));
		struct ll_error error;

		ASSERT_EQ(0, ll_record_check(&record, &error));
		for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name; stock++) {
			struct ll_layout *layout;

			ASSERT_EQ(0, ll_layout_new(&layout, &record, stock->name, &error));
			EXPECT_TRUE(is_sound(&record, layout, g_rand_int_range(rand, 1, 40)))
			TH_LOG("round %u, %s", round, stock->name);
			ll_layout_delete(layout);
		}
	}
}

/* Gives @record nested structs, pinned members and zones. */
static void constrain_at_random(GRand *rand, struct ll_record *record, struct ll_field *fields)
{
	for (u32 f = 0; f < record->nr_fields; f++) {
		fields[f].pinned = !g_rand_int_range(rand, 0, 8);
		fields[f].starts_zone = !g_rand_int_range(rand, 0, 8);
		if (f + 1 == record->nr_fields || fields[f].offset % fields[f + 1].align ||
		    g_rand_boolean(rand))
			continue;
		fields[f].nested = (struct ll_nested){ fields[f].offset,
						       fields[f + 1].offset + fields[f + 1].size -
							       fields[f].offset,
						       fields[f].align };
		f++;
	}
}

static bool can_be_declared(const struct ll_record *record, const struct ll_place *places)
{
	const struct ll_field *fields = record->fields;

	for (u32 f = 0; f < record->nr_fields; f++) {
		if (fields[f].nested.size && places[f + 1].offset - places[f].offset !=
						     fields[f + 1].offset - fields[f].offset)
			return false;
		for (u32 g = 0; fields[f].pinned && g < record->nr_fields; g++)
			if ((g < f) != (places[g].offset < places[f].offset))
				return false;
	}
	return true;
}

TEST(sorted_is_never_larger_than_as_declared)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	u32 nr_smaller = 0;

	for (u32 round = 0; round < 25 * ROUNDS; round++) {
		struct ll_field fields[12];
		struct ll_record record = random_record(rand, fields, ARRAY_SIZE(fields));
		struct ll_layout *layout;
		struct ll_error error;

		if (round % 2)
			constrain_at_random(rand, &record, fields);
		ASSERT_EQ(0, ll_record_check(&record, &error));
		ASSERT_EQ(0, ll_layout_new(&layout, &record, "sorted", &error));
		ASSERT_LE(layout->groups->block_bytes, record.size) TH_LOG("round %u", round);
		ASSERT_TRUE(is_sound(&record, layout, 3)) TH_LOG("round %u", round);
		ASSERT_TRUE(can_be_declared(&record, layout->places)) TH_LOG("round %u", round);
		nr_smaller += layout->groups->block_bytes < record.size;
		ll_layout_delete(layout);
	}
	EXPECT_GT(nr_smaller, 5 * ROUNDS);
}

TEST(a_random_order_visits_every_record_once_and_far_apart)
{
	static const u64 counts[] = { 1, 2, 3, 64, 65, 1000, 4097, 100000 };

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++) {
		g_autofree u8 *seen = g_malloc0(counts[i]);
		struct ll_permutation shuffle, other;
		u64 neighbours = 0, same = 0;

		ll_permutation_init(&shuffle, counts[i], 1);
		ll_permutation_init(&other, counts[i], 2);
		for (u64 k = 0; k < counts[i]; k++) {
			u64 record = ll_permute(&shuffle, k);

			ASSERT_LT(record, counts[i]);
			ASSERT_FALSE(seen[record]);
			seen[record] = 1;
			neighbours += k && ll_permute(&shuffle, k - 1) / 8 == record / 8;
			same += ll_permute(&other, k) == record;
		}
		/* Chance alone gives about seven, and one. */
		EXPECT_LT(neighbours, 30);
		EXPECT_LT(same, 10);
	}
}

TEST(a_pass_visits_what_the_order_says)
{
	struct ll_order order;
	struct ll_error error;

	ASSERT_EQ(0, ll_order_parse(&order, "stride:3", &error));
	EXPECT_EQ(4, ll_order_entries(&order, 10, false));
	EXPECT_EQ(2, ll_order_entries(&order, 9, true));
	EXPECT_EQ(9, ll_order_at(&order, NULL, 3));
	EXPECT_EQ(-EINVAL, ll_order_check(&order, 3, true, &error));
}

TEST_HARNESS_MAIN
