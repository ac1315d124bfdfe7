// SPDX-License-Identifier: GPL-2.0
/* The search by writers parts what threads write, and pads no more than it must. */
#include "advise/search_writers.h"
#include "support/cli.h"

#include "kselftest_harness.h"

#define MAX_FIELDS 12

static const char *const field_names[MAX_FIELDS] = { "a", "b", "c", "d", "e", "f",
						     "g", "h", "i", "j", "k", "l" };

struct subject {
	struct ll_record record;
	struct ll_field fields[MAX_FIELDS];
	struct field_use uses[MAX_FIELDS];
};

static struct ll_field *add_field(struct subject *subject, u32 size, u64 readers, u64 writers)
{
	struct ll_record *record = &subject->record;
	u32 f = record->nr_fields++, align = MIN(ll_lowest_bit(size), 8);
	u32 end = f ? subject->fields[f - 1].offset + subject->fields[f - 1].size : 0;

	subject->fields[f] = (struct ll_field){ field_names[f], NULL, ll_round_up(end, align), size,
						align };
	subject->uses[f] = (struct field_use){ readers, writers };
	record->name = "r";
	record->fields = subject->fields;
	record->align = MAX(record->align, align);
	record->size = ll_round_up(subject->fields[f].offset + size, record->align);
	return &subject->fields[f];
}

static const char *proposals(const struct subject *subject, bool neighbours)
{
	return names_join(search_by_writers(&subject->record, subject->uses, neighbours), " ");
}

TEST(two_counters_get_a_line_each_or_a_pair)
{
	struct subject subject = {};

	add_field(&subject, 8, 0, 1);
	add_field(&subject, 8, 0, 2);
	EXPECT_STREQ("struct:a|b struct:a||b", proposals(&subject, false));
	EXPECT_STREQ("a/b/*", search_groups_by_writers(&subject.record, subject.uses));
}

TEST(what_is_only_read_stays_together)
{
	struct subject subject = {};

	add_field(&subject, 8, 1, 0);
	add_field(&subject, 8, 0, 1);
	add_field(&subject, 8, 0, 2);
	add_field(&subject, 8, 3, 0);
	EXPECT_STREQ("struct:a,d|b|c struct:a,d||b||c", proposals(&subject, false));
	/* Once each has one reader, it needs no line of its own. */
	subject.uses[3].readers = 2;
	EXPECT_STREQ("struct:a,b|c,d struct:a,b||c,d", proposals(&subject, false));
}

TEST(a_private_field_may_leave_a_published_one)
{
	struct subject subject = {};

	add_field(&subject, 8, 2, 1);
	add_field(&subject, 8, 1, 1);
	EXPECT_STREQ("struct:a|b struct:a||b", proposals(&subject, false));
}

TEST(true_sharing_gets_no_padding_unless_neighbours_need_it)
{
	struct subject subject = {};

	add_field(&subject, 8, 3, 3);
	add_field(&subject, 8, 3, 3);
	add_field(&subject, 8, 0, 0);
	EXPECT_STREQ("", proposals(&subject, false));
	EXPECT_EQ(NULL, search_groups_by_writers(&subject.record, subject.uses));
	EXPECT_STREQ("struct:|a,b,* struct:||a,b,*", proposals(&subject, true));
}

TEST(unused_fields_stand_in_for_padding)
{
	struct subject subject = {};

	add_field(&subject, 8, 0, 1);
	add_field(&subject, 8, 0, 2);
	add_field(&subject, 24, 0, 0);
	add_field(&subject, 56, 0, 0);
	EXPECT_STREQ("struct:a,d|b,* struct:a||b,*", proposals(&subject, false));
}

TEST(nothing_passes_a_pinned_member)
{
	struct subject subject = {};

	add_field(&subject, 8, 0, 2)->pinned = true;
	add_field(&subject, 8, 0, 1);
	add_field(&subject, 8, 0, 2);
	add_field(&subject, 8, 0, 0)->pinned = true;
	EXPECT_STREQ("struct:a,c|b,* struct:a,c||b,*", proposals(&subject, false));
}

/* Whether two fields that different threads write have a byte each in one unit of @bytes. */
static bool writers_meet(const struct subject *subject, const struct ll_layout *layout, u32 bytes)
{
	for (u32 f = 0; f < subject->record.nr_fields; f++) {
		u64 last = (layout->places[f].offset + subject->fields[f].size - 1) / bytes;

		for (u32 g = 0; g < subject->record.nr_fields; g++)
			if (subject->uses[f].writers && subject->uses[g].writers &&
			    subject->uses[f].writers != subject->uses[g].writers &&
			    layout->places[g].offset > layout->places[f].offset &&
			    layout->places[g].offset / bytes == last)
				return true;
	}
	return false;
}

TEST(no_proposal_for_a_random_record_lets_writers_meet)
{
	static const u32 sizes[] = { 1, 2, 4, 4, 8, 8, 8, 12, 24, 100 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	u32 checked = 0;

	for (u32 round = 0; round < 500; round++) {
		struct subject subject = {};

		for (u32 nr = g_rand_int_range(random, 1, MAX_FIELDS + 1); nr; nr--) {
			u32 bits = g_rand_int(random);
			struct ll_field *field =
				add_field(&subject, sizes[bits % ARRAY_SIZE(sizes)],
					  bits >> 8 & bits >> 12 & 7, bits >> 16 & bits >> 20 & 7);

			field->pinned = (bits >> 24) % 16 == 0;
			field->starts_zone = bits >> 28 == 0;
		}
		for_each(name, search_by_writers(&subject.record, subject.uses, false)) {
			u32 bytes = strstr(name, "||") ? LL_LINE_PAIR_BYTES : LL_LINE_BYTES;
			struct ll_layout *layout;
			struct ll_error error;

			ASSERT_EQ(0, ll_layout_new(&layout, &subject.record, name, &error))
			TH_LOG("%s", error.text);
			EXPECT_EQ(0, layout->groups->block_bytes % bytes);
			EXPECT_FALSE(writers_meet(&subject, layout, bytes))
			TH_LOG("%s", name);
			ll_layout_delete(layout);
			checked++;
		}
	}
	EXPECT_GT(checked, 500);
}

TEST_HARNESS_MAIN
