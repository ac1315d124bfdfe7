// SPDX-License-Identifier: GPL-2.0
/* Described loops against a byte-by-byte oracle, on random records, layouts, walks and cuts. */
#include "core/described.h"
#include "core/store.h"
#include "base/list.h"

#include <kselftest_harness.h>

#define MAX_FIELDS 24
#define MAX_COUNT 700
#define CASES 1500

struct scene {
	GRand *rand;
	struct ll_field fields[MAX_FIELDS];
	u8 access[MAX_FIELDS];
	struct ll_record record;
	struct ll_loop loop;
	struct ll_layout *layout;
	u64 count;
	/* As beside another thread's loop: the other fields hold values too, and some may be atomic. */
	bool exact;
	enum ll_walk walk;
	u32 index[MAX_COUNT];
	/* All but the base and the plan. */
	struct ll_span span;
};

static u32 below(struct scene *scene, u64 limit)
{
	return g_rand_int_range(scene->rand, 0, (int)limit);
}

static void make_record(struct scene *scene)
{
	static const char *const names[MAX_FIELDS] = { "a", "b", "c", "d", "e", "f", "g", "h",
						       "i", "j", "k", "l", "m", "n", "o", "p",
						       "q", "r", "s", "t", "u", "v", "w", "x" };
	u32 unit = 1U << below(scene, 4), touched = 1 + below(scene, 4), written = below(scene, 4),
	    end = 0;
	bool packed = !below(scene, 4);
	struct ll_record *record = &scene->record;

	*record = (struct ll_record){ "r", 0, 1, 1 + below(scene, MAX_FIELDS), scene->fields };
	for (u32 f = 0; f < record->nr_fields; f++) {
		u32 size = unit * (below(scene, 8) ? 1U << below(scene, 3) : 1 + below(scene, 40));
		u32 align = packed ? 1 : below(scene, 16) ? MIN(size & -size, 16) : 64;

		scene->fields[f] = (struct ll_field){ .name = names[f],
						      .offset = ll_round_up(end, align),
						      .size = size,
						      .align = align,
						      .hot = !f || below(scene, 2) };
		scene->access[f] = below(scene, 4) >= touched ? 0 :
				   below(scene, 3) < written  ? LL_WRITE :
								LL_READ;
		record->align = MAX(record->align, align);
		end = scene->fields[f].offset + size;
	}
	record->size = ll_round_up(end, record->align);
	scene->loop = (struct ll_loop){ .name = "l",
					.access = scene->access,
					.described = true,
					.first_field = below(scene, record->nr_fields),
					.pair = !below(scene, 3) };
	scene->access[scene->loop.first_field] |= LL_READ;
}

static void make_atomic(struct scene *scene)
{
	for (u32 f = 0; f < scene->record.nr_fields; f++) {
		const struct ll_field *field = &scene->fields[f];

		if (ll_field_is_word(field) && field->align >= field->size && !below(scene, 4))
			scene->access[f] = LL_READ | LL_WRITE | LL_ATOMIC;
	}
}

static void make_walk(struct scene *scene)
{
	struct ll_span *span = &scene->span;
	u64 entries;

	scene->count = 1 + below(scene, below(scene, 2) ? 40 : MAX_COUNT);
	scene->walk = below(scene, 3) ? below(scene, LL_NR_WALKS) : LL_WALK_RANGE;
	*span = (struct ll_span){ .stride = 1, .passes = below(scene, 4) ? 1 : 3 };
	if (scene->walk == LL_WALK_STRIDE)
		span->stride = 2 + below(scene, 9);
	if (scene->walk == LL_WALK_INDEX || scene->walk == LL_WALK_CHASE)
		span->index = scene->index;
	/* With repeats, as a logged order has. */
	for (u64 k = 0; k < scene->count; k++)
		scene->index[k] = below(scene, scene->count);
	entries = ll_div_up(scene->count, span->stride);
	span->last = entries & ~(u64)scene->loop.pair;
}

static struct ll_store *new_store(const struct scene *scene, const struct ll_layout *layout)
{
	const struct ll_contents contents = { .record = &scene->record,
					      .count = scene->count,
					      .seed = 1 };
	struct ll_store *store;
	struct ll_error error;

	g_assert_cmpint(ll_store_new(&store, &contents, layout, NULL, &error), ==, 0);
	for (u64 i = 0; i < scene->count; i++) {
		for (u32 f = 0; f < scene->record.nr_fields; f++) {
			char *at = ll_store_at(store, f, i);

			for (u32 b = 0;
			     (scene->access[f] || scene->exact) && b < scene->fields[f].size; b++)
				at[b] = (char)ll_mix(i << 32 | f << 16 | b);
		}
	}
	return store;
}

static u64 run_oracle(const struct scene *scene, struct ll_store *store)
{
	const struct ll_span *span = &scene->span;
	u32 unit = 8;
	u64 sink = 0;

	for (u32 f = 0; f < scene->record.nr_fields; f++)
		while (scene->access[f] && (scene->fields[f].size | scene->fields[f].align) % unit)
			unit /= 2;
	for (u64 visit = 0; visit < span->passes * span->last; visit++) {
		u64 k = visit % span->last, i = span->index ? span->index[k] : k * span->stride;

		for (u32 f = 0; f < scene->record.nr_fields; f++) {
			u8 *at = (u8 *)ll_store_at(store, f, i);

			for (u32 b = 0; scene->access[f] && b < scene->fields[f].size; b++) {
				if (scene->access[f] & LL_ATOMIC && ++at[b])
					break;
				if (scene->access[f] & LL_ATOMIC)
					continue;
				sink ^= (u64)at[b] << ((b & (unit - 1)) * 8);
				if (scene->access[f] & LL_WRITE)
					at[b] = ~at[b];
			}
		}
	}
	return sink;
}

static u64 run_in_parts(struct scene *scene, struct ll_store *store, ll_loop_fn *code)
{
	struct ll_plan *plan = ll_plan_new(store, &scene->loop, scene->exact);
	struct ll_span span = scene->span;
	u64 sink = 0;

	span.base = store->base;
	span.plan = plan;
	for (; span.first < scene->span.last; span.first = span.last) {
		span.last = scene->span.last;
		if (below(scene, 2))
			span.last -= below(scene, span.last - span.first) & ~(u64)scene->loop.pair;
		sink = code(&span, sink);
	}
	ll_plan_delete(plan);
	return sink;
}

/* Padding and neighbours too: a store that is too wide shows here. */
static bool same_bytes(const struct ll_store *a, const struct ll_store *b)
{
	for (u32 group = 0; group < a->layout->nr_groups; group++)
		if (memcmp(a->buffers[group].memory, b->buffers[group].memory,
			   a->buffers[group].bytes) != 0)
			return false;
	return true;
}

static bool agrees_with_oracle(u32 seed, const char *layout, ll_loop_fn *code,
			       enum ll_variant variant)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	struct scene scene = { .rand = rand, .exact = seed % 3 == 0 };
	struct ll_store *expected, *got;
	struct ll_error error;
	bool agrees;

	make_record(&scene);
	if (seed % 6 == 0)
		make_atomic(&scene);
	make_walk(&scene);
	if (!code && ll_loop_accesses(&scene.record, &scene.loop, LL_ATOMIC))
		code = ll_described_atomic_code(variant, scene.walk);
	g_assert_cmpint(ll_layout_new(&scene.layout, &scene.record, layout, &error), ==, 0);
	expected = new_store(&scene, scene.layout);
	got = new_store(&scene, scene.layout);
	agrees = run_oracle(&scene, expected) ==
		 run_in_parts(&scene, got, code ?: ll_described_code(variant, scene.walk));
	agrees = agrees && same_bytes(expected, got);
	ll_store_delete(expected);
	ll_store_delete(got);
	ll_layout_delete(scene.layout);
	return agrees;
}

TEST(every_variant_in_every_layout)
{
	static const char *const layouts[] = {
		"aos",	    "sorted", "soa",	"aosoa3",   "aosoa8",		"aosoa16-padded",
		"aosoa100", "split",  "hybrid", "pointers", "pointers-shuffled"
	};

	for (u32 seed = 0; seed < CASES; seed++) {
		const char *layout = layouts[seed % ARRAY_SIZE(layouts)];
		enum ll_variant variant = seed % LL_NR_VARIANTS;

		while (!ll_host_has_variant(variant))
			variant--;
		ASSERT_TRUE(agrees_with_oracle(seed, layout, NULL, variant))
		TH_LOG("seed %u, %s, %s", seed, layout, ll_variant_name(variant));
	}
}

TEST(reference)
{
	for (u32 seed = 0; seed < CASES / 10; seed++) {
		ASSERT_TRUE(
			agrees_with_oracle(seed, "aos", ll_described_reference, LL_VARIANT_scalar))
		TH_LOG("seed %u", seed);
	}
}

TEST_HARNESS_MAIN
