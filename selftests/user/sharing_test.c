// SPDX-License-Identifier: GPL-2.0
/* The model's shared lines, against playing every visit of every thread. */
#include "core/team.h"
#include "kselftest_harness.h"
#include "model/model.h"
#include "support/saved.h"

#define CASES 400

/* Of a line or a value: a bit for each thread, and for each loop. */
struct usage {
	u32 threads, loops, truly;
	bool written;
};

static struct usage *usage_at(GHashTable *table, u64 key)
{
	void *place = (void *)(uintptr_t)key;

	if (!g_hash_table_contains(table, place))
		g_hash_table_insert(table, place, g_new0(struct usage, 1));
	return g_hash_table_lookup(table, place);
}

static bool is_shared(const struct usage *usage)
{
	return usage->written && usage->threads & (usage->threads - 1);
}

struct play {
	const struct experiment *experiment;
	const struct ll_layout *layout;
	u64 count;
	/* By a byte's address and by a line's, each with the group in its high bits. */
	GHashTable *values, *lines;
};

static void add_visit(const struct play *play, u32 l, u32 thread, u64 slot, bool to_lines)
{
	const struct ll_record *record = &play->experiment->record;

	for (u32 f = 0; f < record->nr_fields; f++) {
		u8 access = play->experiment->loops[l].core.access[f];
		u64 at = (u64)play->layout->places[f].group << 40 |
			 ll_layout_offset(play->layout, f, slot);
		u64 last = to_lines ? (at + record->fields[f].size - 1) / LL_LINE_BYTES :
				      at / LL_LINE_BYTES;

		for (u64 line = at / LL_LINE_BYTES; access && line <= last; line++) {
			struct usage *value = usage_at(play->values, at);
			struct usage *usage = to_lines ? usage_at(play->lines, line) : value;

			usage->threads |= 1U << thread;
			usage->loops |= 1U << l;
			usage->written |= access & LL_WRITE;
			usage->truly |= (u32)is_shared(value) << l;
		}
	}
}

static void play_loop(const struct play *play, u32 l, bool to_lines)
{
	const struct loop *loop = &play->experiment->loops[l];
	const struct ll_trial_spec spec = experiment_spec(play->experiment, loop, NULL, 0,
							  play->count);
	struct ll_permutation shuffle, slots;
	u32 thread = loop->thread;

	ll_permutation_init(&shuffle, play->count, 1);
	ll_layout_slots(&slots, play->count, 1);
	for (u64 k = 0; k < ll_order_entries(&loop->order, play->count, loop->core.pair); k++) {
		u64 slot = ll_order_at(&loop->order, &shuffle, k);

		while (!spec.threads.concurrent &&
		       k >= ll_team_part_start(&spec, play->layout, thread + 1))
			thread++;
		if (play->layout->pointers == LL_POINTERS_SHUFFLED)
			slot = ll_permute(&slots, slot);
		add_visit(play, l, thread, slot, to_lines);
	}
}

/* Whether the model has the same figures. @totals counts the loops with false sharing, and with true. */
static bool agrees(const struct experiment *experiment, u64 count, u64 *totals)
{
	g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) lines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct play play = { experiment, experiment->layouts[experiment->nr_layouts - 1],
				   count, values, lines };
	bool same = true;

	for (u32 i = 0; i < 2 * experiment->nr_loops; i++)
		play_loop(&play, i % experiment->nr_loops, i >= experiment->nr_loops);
	for (u32 l = 0; l < experiment->nr_loops; l++) {
		const struct row *row = result_row(&experiment->result,
						   experiment->loops[l].core.name,
						   play.layout->name, count);
		u64 found[2] = {};
		GHashTableIter each;
		struct usage *line;

		for (g_hash_table_iter_init(&each, lines);
		     g_hash_table_iter_next(&each, NULL, (void **)&line);)
			found[line->truly >> l & 1] += is_shared(line) && line->loops >> l & 1;
		same &= row->model.figures[MODEL_FALSELY_SHARED_LINES] == found[0] &&
			row->model.figures[MODEL_TRULY_SHARED_LINES] == found[1] &&
			row->model.figures[MODEL_SHARED_LINES] == found[0] + found[1] &&
			!row_is_estimate(row, MODEL_SHARED_LINES);
		totals[0] += !!found[0];
		totals[1] += !!found[1];
	}
	return same;
}

#define pick(random, array) (array)[g_rand_int_range(random, 0, ARRAY_SIZE(array))]

static const char *random_order(GRand *random, u64 count)
{
	static const char *const orders[] = { "sequential", "sequential", "stride:2",
					      "stride:7",   "random",	  NULL };
	const char *order = pick(random, orders);
	g_autoptr(GString) log = g_string_new(NULL);

	if (order)
		return order;
	for (u32 k = 0; k < 40; k++)
		g_string_append_printf(log, "%d\n", g_rand_int_range(random, 0, (int)count));
	return phrase("file:%s", scratch_file(phrase("%u.log", g_rand_int(random)), log->str));
}

static const char *random_loops(GRand *random, u64 count)
{
	static const char *const fields[] = { "gift",  "id",	 "status", "address",
					      "total", "region", "added0" };
	bool divided = g_rand_boolean(random);
	const char *text = divided ? phrase(" --threads %d", g_rand_int_range(random, 2, 6)) : "";

	for (u32 l = divided ? 1 : g_rand_int_range(random, 2, 4); l; l--) {
		text = phrase("%s --loop l%u,read=%s", text, l, pick(random, fields));
		if (g_rand_int_range(random, 0, 4))
			text = phrase("%s,write=%s", text, pick(random, fields));
		if (!divided)
			text = phrase("%s,thread=%d", text, g_rand_int_range(random, 0, 3));
		text = phrase("%s,order=%s", text, random_order(random, count));
	}
	return text;
}

TEST(random_loops_share_the_lines_that_the_model_says)
{
	static const char *const layouts[] = { "aos",
					       "sorted",
					       "soa",
					       "aosoa3",
					       "aosoa16-padded",
					       "pointers",
					       "pointers-shuffled",
					       "gift,id/total,status/*",
					       "struct:id||total|*" };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	u64 totals[2] = {};

	for (u32 i = 0; i < CASES; i++) {
		u64 count = g_rand_int_range(random, 1, i % 2 ? 20 : 2000);
		const char *loops = random_loops(random, count);
		const char *arguments = phrase("order --add 3 --cache 4K --layout '%s'%s",
					       pick(random, layouts), loops);
		struct experiment *experiment __experiment = experiment_of("%s", arguments);

		/* Half of the loops take pairs, as only compiled ones otherwise do. */
		for (u32 l = 0; l < experiment->nr_loops; l++)
			experiment->loops[l].core.pair = count > 14 && g_rand_boolean(random);
		describe_experiment(experiment, RESULT_MODEL);
		ASSERT_EQ(0, model_fill(experiment, count));
		ASSERT_TRUE(agrees(experiment, count, totals))
		TH_LOG("-n %llu %s", count, arguments);
	}
	EXPECT_GT(totals[0], CASES / 4);
	EXPECT_GT(totals[1], CASES / 20);
}

TEST(a_billion_records_are_counted_exactly)
{
	json_auto_t *result = cli_json(
		"model particle8 -n 1e9 --layout soa --loop a,write=x,thread=0 --loop b,read=x+y,thread=1,order=stride:4");
	const json_t *row = row_of(result, "a", "aos");

	/* Two records of 32 bytes make a line, and b comes to every other line. */
	EXPECT_EQ(250000000, number_at(row, "model.truly_shared_lines"));
	EXPECT_EQ(0, number_at(row, "model.falsely_shared_lines"));
	EXPECT_EQ(62500000, number_at(row_of(result, "b", "soa"), "model.shared_lines"));
	EXPECT_TRUE(table_says(
		result, "True sharing, which no layout ends (modelled): one thread writes x"));
}

TEST(a_few_records_for_each_thread_get_lines_of_their_own)
{
	json_auto_t *few = cli_json("model counters --loop l,atomic=a -n 2 --threads 2");
	json_auto_t *many = cli_json("model counters --loop l,atomic=a -n 1M --threads 2");

	EXPECT_EQ(1, number_at(row_of(few, "l", "aos"), "model.falsely_shared_lines"));
	EXPECT_EQ(0, number_at(row_of(few, "l", "struct:|a,*"), "model.shared_lines"));
	EXPECT_TRUE(table_says(few, "--layout 'struct:|a,*'"));
	EXPECT_EQ(NULL, item_with(tree_at(many, "layouts"), "name", "struct:|a,*"));
}

TEST_HARNESS_MAIN
