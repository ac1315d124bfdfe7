// SPDX-License-Identifier: GPL-2.0
/* The model against brute force, byte by byte, on seeded random records, layouts and orders. */
#include "model/misses.h"

#include "kselftest_harness.h"

#define MAX_FIELDS 7
#define MAX_COUNT 400
#define NR_CASES 600

static const struct settings settings = { SETTINGS_DEFAULTS };

struct example {
	struct ll_field fields[MAX_FIELDS];
	u8 access[MAX_FIELDS];
	u32 log[MAX_COUNT];
	struct experiment experiment;
	struct loop loop;
	struct ll_layout *layout;
	u64 count;
	/* With a trace: whether what a visit accesses depends on the record. */
	bool varies;
};

static u32 below(GRand *rand, u32 limit)
{
	return g_rand_int_range(rand, 0, limit);
}

static bool accesses_byte(const struct example *example, u64 record, u32 field, u32 byte)
{
	u64 hash = ll_mix((example->varies ? record % 5 : 0) * 1000003 + field * 1009 + byte / 48);

	if (!example->access[field])
		return false;
	return !example->loop.body || hash % 3 ||
	       (field == example->loop.core.first_field && !byte);
}

static u64 record_at(const struct example *example, u64 k)
{
	struct ll_permutation shuffle;

	ll_permutation_init(&shuffle, example->count, settings.seed);
	return ll_order_at(&example->loop.order, &shuffle, k);
}

static u64 nr_entries(const struct example *example)
{
	return ll_order_entries(&example->loop.order, example->count, example->loop.core.pair);
}

static int trace_example(struct experiment *experiment, const struct loop *loop, u64 count,
			 void (*report)(void *context, const struct access *accesses, size_t nr),
			 void *context)
{
	const struct example *example = loop->body;

	for (u64 k = 0; k < nr_entries(example); k++) {
		struct access access = { .record = record_at(example, k), .size = 1 };

		for (; access.field < experiment->record.nr_fields; access.field++)
			for (access.offset = 0; access.offset < example->fields[access.field].size;
			     access.offset++)
				if (accesses_byte(example, access.record, access.field,
						  access.offset))
					report(context, &access, 1);
	}
	return 0;
}

static void make_record(struct example *example, GRand *rand)
{
	static const char *const names[MAX_FIELDS] = { "a", "b", "c", "d", "e", "f", "g" };
	struct ll_record *record = &example->experiment.record;

	*record = (struct ll_record){ "random", 0, 1, 2 + below(rand, MAX_FIELDS - 1),
				      example->fields };
	for (u32 f = 0; f < record->nr_fields; f++) {
		struct ll_field *field = &example->fields[f];

		*field = (struct ll_field){ names[f], .align = 1 << below(rand, 4),
					    .hot = below(rand, 2) };
		field->size = field->align * (below(rand, 4) ? 1 : 1 + below(rand, 30));
		example->access[f] = below(rand, 2);
		/* Some gaps are to hold whole pages. */
		if (f && !example->access[f] && !below(rand, 6))
			field->size += 8 * below(rand, 1200);
		field->offset = ll_round_up(record->size, field->align);
		record->size = field->offset + field->size;
		record->align = ll_max(record->align, field->align);
	}
	record->size = ll_round_up(record->size, record->align);
	example->access[0] = LL_READ;
}

static void make_loop(struct example *example, GRand *rand)
{
	struct loop *loop = &example->loop;

	*loop = (struct loop){ { "loop", example->access, .pair = below(rand, 2) } };
	loop->order = (struct ll_order){ below(rand, LL_FILE + 1), 1 };
	example->count = 2 + below(rand, below(rand, 2) ? MAX_COUNT - 2 : 20);
	if (loop->order.kind == LL_STRIDE)
		loop->order.stride = 1 + below(rand, ll_min(example->count - 1, 24));
	if (loop->order.kind == LL_FILE) {
		loop->order.logged = example->log;
		loop->order.nr_logged = 2 + below(rand, MAX_COUNT - 2);
		for (u32 k = 0; k < loop->order.nr_logged; k++)
			example->log[k] = below(rand, example->count);
	}
	loop->body = below(rand, 3) ? NULL : example;
	example->varies = below(rand, 2);
}

static void make_example(struct example *example, u32 seed)
{
	static const struct source source = { .trace = trace_example };
	static const char *const layouts[] = {
		"aos",
		"sorted",
		"soa",
		"soa-unstaggered",
		"split",
		"hybrid",
		"aosoa3",
		"aosoa8",
		"aosoa16-padded",
		"aosoa100",
		"pointers",
		"pointers-shuffled",
		"b,a/*",
		"struct:b,*",
	};
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct ll_error error;

	example->experiment = (struct experiment){ .source = &source };
	make_record(example, rand);
	make_loop(example, rand);
	if (ll_layout_new(&example->layout, &example->experiment.record,
			  layouts[seed % ARRAY_SIZE(layouts)], &error))
		g_error("%s", error.text);
}

/* An address here is a buffer's number, then an offset in it. */
#define BUFFER_SHIFT 40

struct byte {
	u64 address;
	u32 field;
};

static int by_address(gconstpointer a, gconstpointer b)
{
	const struct byte *left = a, *right = b;

	return (left->address > right->address) - (left->address < right->address);
}

static GArray *visit_bytes(const struct example *example, u64 record)
{
	const struct ll_layout *layout = example->layout;
	GArray *bytes = g_array_new(false, false, sizeof(struct byte));
	struct ll_permutation slots;
	u64 slot = record;

	ll_layout_slots(&slots, example->count, settings.seed);
	if (layout->pointers == LL_POINTERS_SHUFFLED)
		slot = ll_permute(&slots, record);
	for (u32 f = 0; f < example->experiment.record.nr_fields; f++) {
		u64 group = layout->places[f].group;
		struct byte byte = { ((group + 1) << BUFFER_SHIFT) + layout->groups[group].start +
					     ll_layout_offset(layout, f, slot),
				     f };

		for (u32 i = 0; example->access[f] && i < example->fields[f].size;
		     i++, byte.address++)
			if (accesses_byte(example, record, f, i))
				g_array_append_val(bytes, byte);
	}
	g_array_sort(bytes, by_address);
	return bytes;
}

struct truth {
	/* Of all visits in turn. */
	GArray *lines;
	u64 useful_bytes, straddles;
};

static u64 count_straddles(const GArray *array, bool lanes)
{
	const struct byte *bytes = (const struct byte *)array->data;
	u64 straddles = 0;

	for (u32 first = 0, last; first < array->len; first = last + 1) {
		for (last = first; last + 1 < array->len; last++)
			if (bytes[last + 1].address - bytes[last].address > 64 ||
			    (lanes && bytes[last + 1].field != bytes[last].field))
				break;
		straddles += bytes[first].address / 64 != bytes[last].address / 64;
	}
	return straddles;
}

static struct truth brute_force(const struct example *example)
{
	struct truth truth = { g_array_new(false, false, sizeof(u64)) };
	bool seen[MAX_COUNT] = {};

	for (u64 k = 0; k < nr_entries(example); k++) {
		u64 record = record_at(example, k), line = record * sizeof(void *) / 64;
		g_autoptr(GArray) bytes = visit_bytes(example, record);

		if (example->layout->pointers)
			g_array_append_val(truth.lines, line);
		for (u32 i = 0; i < bytes->len; i++) {
			if (line == g_array_index(bytes, struct byte, i).address / 64)
				continue;
			line = g_array_index(bytes, struct byte, i).address / 64;
			g_array_append_val(truth.lines, line);
		}
		if (seen[record])
			continue;
		seen[record] = true;
		truth.useful_bytes += bytes->len;
		truth.straddles += count_straddles(bytes, example->layout->lanes > 1);
	}
	return truth;
}

/* The distinct units of @level's size; with @crowded, only those in sets that overflow. */
static u64 count_units(const struct truth *truth, const struct level *level, bool crowded)
{
	g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
	g_autofree u64 *in_set = g_new0(u64, level->sets);
	u64 sum = 0;

	for (u32 i = 0; i < truth->lines->len; i++) {
		u64 unit = g_array_index(truth->lines, u64, i) * 64 >> level->shift;

		in_set[unit % level->sets] += g_hash_table_add(units, GSIZE_TO_POINTER(unit));
	}
	for (u32 set = 0; set < level->sets; set++)
		sum += !crowded || in_set[set] > level->ways ? in_set[set] : 0;
	return sum;
}

static u64 second_pass_misses(const struct truth *truth, const struct level *level)
{
	g_autofree struct {
		u64 unit, used;
	} *ways = g_malloc0_n(level_units(level), sizeof(*ways));
	u32 nr = truth->lines->len;
	u64 misses = 0;

	for (u32 now = 0; now < 2 * nr; now++) {
		u64 unit = g_array_index(truth->lines, u64, now % nr) * 64 >> level->shift;
		u32 first = unit % level->sets * level->ways, way = first;
		bool hit = false;

		for (u32 i = first; i < first + level->ways && !hit; i++) {
			hit = ways[i].used && ways[i].unit == unit;
			if (hit || ways[i].used < ways[way].used)
				way = i;
		}
		ways[way].unit = unit;
		ways[way].used = now + 1;
		misses += !hit && now >= nr;
	}
	return misses;
}

/* No way spans more than a page, so where the buffers lie makes no difference. */
static const struct level levels[] = {
	{ 64, 8, 6 }, { 16, 2, 6 }, { 4, 16, 7 }, { 32, 3, 7 }, { 1, 6, 12 },
};

static void check_example(struct __test_metadata *_metadata, const struct example *example,
			  const struct pass *pass)
{
	struct truth truth = brute_force(example);
	struct misses misses[ARRAY_SIZE(levels)];
	struct footprint footprint __footprint = footprint_of(pass, example->layout, LL_PAGE_BYTES,
							      false);

	EXPECT_EQ(truth.useful_bytes, pass->useful_bytes);
	EXPECT_EQ(truth.straddles, footprint.traffic.straddles);
	for (u32 i = 0; i < ARRAY_SIZE(levels); i++)
		misses[i] = (struct misses){ levels[i] };
	misses_predict(misses, ARRAY_SIZE(misses), &footprint, false);
	for (u32 i = 0; i < ARRAY_SIZE(levels); i++) {
		const struct level *level = &levels[i];
		u64 units = count_units(&truth, level, false);

		EXPECT_EQ(units, footprint_units(&footprint, level->shift));
		/* Far beyond the level's size the model does not look at the sets. */
		if (units <= 16 * level_units(level))
			EXPECT_EQ(count_units(&truth, level, true),
				  footprint_crowded(&footprint, level));
		EXPECT_FALSE(misses[i].estimated);
		EXPECT_EQ(second_pass_misses(&truth, level), misses[i].count);
	}
	g_array_unref(truth.lines);
}

TEST(agrees_with_brute_force)
{
	for (u32 seed = 0; seed < NR_CASES; seed++) {
		struct example example;
		struct pool pool __pool = {};
		struct pass pass;

		make_example(&example, seed);
		example.experiment.settings = &settings;
		ASSERT_EQ(0, pass_init(&pass, &pool, &example.experiment, &example.loop,
				       example.count, false));
		check_example(_metadata, &example, &pass);
		ll_layout_delete(example.layout);
		ASSERT_TRUE(__test_passed(_metadata))
		TH_LOG("seed %u", seed);
	}
}

TEST_HARNESS_MAIN
