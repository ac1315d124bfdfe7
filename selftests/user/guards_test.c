// SPDX-License-Identifier: GPL-2.0
/* Branches that made-up values decide, and what each command may conclude in spite of them. */
#include "source/c/pattern.h"
#include "study/guard.h"
#include "kselftest_harness.h"
#include "measure/verdict.h"
#include "study/result.h"
#include "support/cli.h"

#define GUARDS "selftests/user/data/c/guards.c"
#define WORK "selftests/user/data/c/work.c"
#define QUICK "--time 0.01 --backend user --variant scalar -n 100 --layout soa"
#define RECORD "struct u { int kind; float x, y, z, vx, vy, vz; int hp; };\n"
#define HIT \
	"int hit(const struct u *p) { return p->kind == 0 && p->x < p->vx && p->y < p->vy && p->z < p->vz && p->hp; }\n"
#define INIT(body) "void layoutlab_init(struct u *p, unsigned long i) { " body " }\n"

/* " at FILE:LINE," for the line that has a comment with just @name; or NULL. */
static char *marked_place(const char *path, const char *name)
{
	g_autofree char *text = NULL, *mark = g_strdup_printf("/* %s */", name);
	g_auto(GStrv) lines = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	lines = g_strsplit(text, "\n", 0);
	for (int i = 0; lines[i]; i++)
		if (strstr(lines[i], mark))
			return g_strdup_printf(" at %s:%d,", path, i + 1);
	return NULL;
}

TEST(each_guard_is_found_at_its_line_and_no_other_branch)
{
	struct experiment *experiment __experiment = experiment_of(GUARDS ":unit");

	EXPECT_EQ(30, experiment->nr_loops);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const char *name = experiment->loops[i].core.name;
		g_autofree char *place = marked_place(GUARDS, name);
		struct guard guard;

		ASSERT_EQ(0, guard_of_loop(&guard, experiment, &experiment->loops[i], 40000));
		EXPECT_TRUE(place ? guard.finding && strstr(guard.finding, place) : !guard.finding)
		TH_LOG("%s: %s", name, guard.finding ?: "no guard");
		EXPECT_EQ(!strcmp(name, "guarded_work") || !strcmp(name, "guarded_count") ||
				  !strcmp(name, "guarded_search") || !strcmp(name, "guarded_turns"),
			  guard.costly);
	}
}

TEST(made_up_values_may_decide_work_or_pass_through_a_jump)
{
	struct experiment *experiment __experiment = experiment_of(WORK ":unit");

	EXPECT_EQ(23, experiment->nr_loops);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const char *name = experiment->loops[i].core.name;
		g_autofree char *place = marked_place(WORK, name);
		struct guard guard;

		ASSERT_EQ(0, guard_of_loop(&guard, experiment, &experiment->loops[i], 40000));
		EXPECT_TRUE(place ? guard.finding && strstr(guard.finding, place) : !guard.finding)
		TH_LOG("%s: %s", name, guard.finding ?: "no guard");
		EXPECT_EQ(g_str_has_prefix(name, "costly"), guard.costly) TH_LOG("%s", name);
	}
}

/* Whether made-up values decide a look-up in a large table, after an init with @statement. */
static bool is_table_doubted(const char *statement)
{
	g_autofree char *code = g_strdup_printf(
		RECORD INIT("%s") "float table[1 << 20];\n"
				  "void f(struct u *p) { p->x = table[p->kind]; }\n",
		statement);
	struct experiment *experiment __experiment = experiment_of("%s", scratch_file("a.c", code));
	struct guard guard;

	if (guard_of_loop(&guard, experiment, experiment->loops, 40000))
		abort();
	return guard.finding;
}

TEST(an_index_that_the_init_forgets_is_made_up)
{
	EXPECT_TRUE(is_table_doubted("p->x = i;"));
	EXPECT_FALSE(is_table_doubted("p->kind = i;"));
}

/* Why the model of @code makes no prediction, or "". */
static const char *withheld(const char *code, const char *arguments)
{
	return text_at(cli_json("model %s -n 100 --layout soa %s", scratch_file("a.c", code),
				arguments),
		       "withheld");
}

TEST(what_the_user_gives_is_not_made_up)
{
	const char *number = RECORD INIT("p->x = i;") "void f(struct u *p, int limit)\n"
						      "{ if (p->x > limit) p->y++; }\n";

	EXPECT_NE(NULL, strstr(withheld(RECORD HIT, ""), "Set kind in layoutlab_init("));
	EXPECT_STREQ("", withheld(RECORD HIT INIT("p->vx = p->vy = p->vz = 1; p->hp = 1;"), ""));
	EXPECT_STREQ("", withheld(RECORD HIT INIT("p->kind = 1;"), ""));
	EXPECT_NE(NULL, strstr(withheld(number, ""), "--arg limit=VALUE"));
	EXPECT_STREQ("", withheld(number, "--arg limit=50"));
	EXPECT_STREQ("",
		     withheld(RECORD "int on;\n" INIT("on = 0;") "void f(struct u *p)\n"
								 "{ p->x++; if (on) p->y++; }\n",
			      ""));
}

TEST(a_field_that_the_init_forgets_must_not_hide_others)
{
	const char *code = RECORD INIT("p->x = i;") "void f(struct u *p) { if (p->hp) p->x++; }\n";

	EXPECT_NE(NULL, strstr(withheld(code, ""), "Set hp in layoutlab_init("));
}

TEST(a_guard_that_is_never_reached_does_not_count)
{
	const char *code = RECORD "void f(struct u *p, int all)\n"
				  "{ p->x++; if (all) { if (p->hp) p->y++; } }\n";

	EXPECT_STREQ("", withheld(code, "--arg all=0"));
	EXPECT_NE(NULL, strstr(withheld(code, "--arg all=1"), "`p->hp`"));
}

/* Whether a loop whose guard holds where @condition does is too short for the branch predictor. */
static bool is_learnt(const char *condition, u64 count)
{
	g_autofree char *code = g_strdup_printf(
		"#include <stdlib.h>\n" RECORD INIT(
			"p->hp = %s;") "void f(struct u *p) { if (p->hp) p->x++; }\n",
		condition);
	struct experiment *experiment __experiment = experiment_of("%s", scratch_file("a.c", code));
	struct guard guard;

	if (guard_of_loop(&guard, experiment, experiment->loops, count))
		abort();
	return guard.costly && !guard.decides_fields && strstr(guard.finding, "`p->hp` at ");
}

TEST(a_short_pass_cannot_time_a_random_branch)
{
	EXPECT_TRUE(is_learnt("rand() % 2", 2000));
	EXPECT_FALSE(is_learnt("rand() % 2", 40000));
	EXPECT_FALSE(is_learnt("rand() % 32 == 0", 2000));
	EXPECT_FALSE(is_learnt("i % 3", 2000));
}

TEST(a_made_up_pattern_is_an_ordinary_guard_in_a_short_pass)
{
	const char *path = scratch_file("a.c",
					"struct u { int alive; float x; };\n"
					"void f(struct u *p) { if (p->alive > 3) p->x++; }\n");
	struct experiment *experiment __experiment = experiment_of("%s", path);
	struct guard guard;

	ASSERT_EQ(0, guard_of_loop(&guard, experiment, experiment->loops, 1000));
	EXPECT_TRUE(guard.decides_fields);
	EXPECT_FALSE(guard.costly);
}

TEST(a_made_up_flag_is_predictable)
{
	const char *path = scratch_file("a.c", "struct u { _Bool alive; float x; };\n"
					       "void f(struct u *p) { if (p->alive) p->x++; }\n");
	struct experiment *experiment __experiment = experiment_of("%s", path);
	bool irregular;

	ASSERT_EQ(0, pattern_is_irregular(&irregular, experiment, experiment->loops, 1000));
	EXPECT_FALSE(irregular);
}

/* A backend with no clock: soa is twice as fast as aos, unless the loop touches too many fields. */
static u32 nr_touched, most_for_soa;

static int fake_prepare(void **trial, struct experiment *experiment, const struct loop *loop,
			const struct ll_trial_spec *spec)
{
	nr_touched = 0;
	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		nr_touched += !!spec->loop->access[f];
	*trial = g_new0(u32, 1);
	return 0;
}

static int fake_warm(void *trial, u32 layout, struct ll_outcome *outcome)
{
	*outcome = (struct ll_outcome){ .pass_ns = 1000000, .page_size = 4096 };
	return 0;
}

static int fake_sample(void *trial, u32 layout, u64 passes)
{
	*(u32 *)trial = layout;
	return 0;
}

static int fake_timing(void *trial, struct ll_timing *timing)
{
	u64 soa_ns = nr_touched <= most_for_soa ? 1000000 : 4000000;

	*timing = (struct ll_timing){ .ns = *(u32 *)trial ? soa_ns : 2000000, .records = 1000 };
	return 0;
}

static int fake_renew(void *trial)
{
	return 0;
}

/* What becomes of a verdict for @winner on hit(), which touches from one field to all eight. */
static json_t *reviewed(struct experiment *experiment, const char *winner, u32 most)
{
	struct backend backend = user_backend;
	struct measurement measurement = { experiment, &backend, .count = 1000, .seconds = 0.1 };
	struct result result __cleared = { .kind = RESULT_RUN, .verdict.layout = winner };

	backend.prepare = fake_prepare;
	backend.warm = fake_warm;
	backend.sample = fake_sample;
	backend.timing = fake_timing;
	backend.renew = fake_renew;
	backend.release = g_free;
	most_for_soa = most;
	if (verdict_check_guards(&measurement, &result))
		abort();
	return format_save(&result);
}

TEST(a_verdict_stands_only_if_it_holds_both_ways)
{
	struct experiment *experiment __experiment = experiment_of("%s --layout soa",
								   scratch_file("a.c", RECORD HIT));
	json_auto_t *few = reviewed(experiment, "soa", 7), *all = reviewed(experiment, "soa", 8);
	json_auto_t *one = reviewed(experiment, "aos", 1), *none = reviewed(experiment, "aos", 0);

	EXPECT_TRUE(json_is_null(tree_at(few, "verdict")));
	EXPECT_NE(NULL, strstr(text_at(few, "withheld"), "with every guarded access made"));
	EXPECT_TRUE(json_is_null(tree_at(one, "verdict")));
	if (study_machine(test_study())->emulated)
		return;
	EXPECT_NE(NULL, strstr(text_at(few, "unavailable.verdict"), "a.c:2"));
	EXPECT_NE(NULL, strstr(text_at(one, "withheld"), "not with no guarded access made"));
	EXPECT_STREQ("soa", text_at(all, "verdict.layout"));
	EXPECT_EQ(20, lround(10 * number_at(all, "verdict.guard.all.median")));
	EXPECT_STREQ("aos", text_at(none, "verdict.layout"));
}

TEST(aos_is_not_called_best_where_a_split_array_might_be)
{
	const char *path = scratch_file("a.c", "struct b { float s[8]; };\n"
					       "static void up(float *v) { v[2] += 1; }\n"
					       "void f(struct b *b) { up(b->s); }\n");
	struct experiment *experiment __experiment = experiment_of("%s", path);
	json_auto_t *aos = reviewed(experiment, "aos", 0), *soa = reviewed(experiment, "soa", 0);

	EXPECT_TRUE(json_is_null(tree_at(aos, "verdict")));
	EXPECT_NE(NULL, strstr(text_at(aos, "withheld"), "a.c:3: b->s is not indexed"));
	EXPECT_STREQ("", text_at(soa, "withheld"));
}

TEST(the_default_count_is_not_made_up_for_a_table_of_known_length)
{
	const char *path =
		scratch_file("a.c", RECORD
			     "struct u units[300];\nint nr;\n"
			     "void f(void) { for (int i = 0; i < nr; i++) units[i].hp++; }\n");

	EXPECT_EQ(300,
		  size_at(cli_json("model %s --loop f --layout soa", path), "results.0.count"));
}

TEST(no_command_concludes_from_what_is_withheld)
{
	const char *loop = GUARDS ":unit --loop guarded_work", *saved = scratch_path("run.json");
	struct run run __run = shell("layoutlab run %s " QUICK " -o %s && layoutlab report %s",
				     loop, saved, saved);
	struct run model __run = shell("layoutlab model %s -n 100", loop);
	json_t *sweep = cli_json("sweep %s " QUICK " --from 100", loop);
	json_t *ops = cli_json("ops %s " QUICK, loop);

	EXPECT_NE(NULL, strstr(run.out, "No verdict"));
	EXPECT_NE(NULL, strstr(model.out, "No prediction"));
	EXPECT_EQ(NULL, strstr(model.out, "fewest"));
	EXPECT_EQ(0, json_array_size(tree_at(sweep, "ranges")));
	EXPECT_NE(NULL, strstr(string_at(sweep, "points.0.withheld"), "`!u->kind`"));
	EXPECT_TRUE(json_is_null(tree_at(ops, "break_even.0.passes")));
	EXPECT_TRUE(flag_at(ops, "machine.emulated") ||
		    strstr(string_at(ops, "break_even.0.reason"), "`!u->kind`"));
	EXPECT_TRUE(cli_refuses(2, "`!u->kind`", "explain %s " QUICK, loop));
	EXPECT_TRUE(cli_refuses(2, "`!u->kind`", "compare %s %s", saved, saved));
}

TEST_HARNESS_MAIN
