// SPDX-License-Identifier: GPL-2.0
/* A command reports all that is wrong at once, each thing once, and nothing that only follows. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define RECORD "#include <string.h>\nstruct r { int a, b; }; void out(struct r *);\n"

static u32 occurrences(const char *text, const char *words)
{
	u32 nr = 0;

	for (; (text = strstr(text, words)); text++)
		nr++;
	return nr;
}

static u32 messages(const struct run *run)
{
	return occurrences(run->err, "layoutlab: ");
}

static struct run show_loop(const char *text)
{
	return shell("layoutlab show %s:r --loop f", scratch_file("a.c", text));
}

TEST(an_entry_has_its_parts_apart)
{
	const struct settings settings = { SETTINGS_DEFAULTS, .loops = ONE_LOOP("f") };
	struct study study __attribute__((cleanup(study_clear))) = { &settings };
	const char *path = scratch_file("a.c", RECORD "void f(struct r *r) { out(r); }\n");
	const struct diagnostic *entry;
	struct experiment *experiment;

	ASSERT_EQ(-EINVAL, target_load(&study, &settings, path, &experiment));
	ASSERT_EQ(1, study.diagnostics.entries.nr);
	entry = study.diagnostics.entries.at[0];
	EXPECT_EQ(DIAGNOSTIC_BAD_INPUT, entry->kind);
	EXPECT_STREQ(phrase("%s:3", path), entry->place);
	EXPECT_STREQ("out(r) passes a record to code that cannot be rewritten", entry->cause);
	EXPECT_STREQ(
		"Define the function in this file.\n  To try layouts in the whole program as it is: layoutlab tune -- ./PROGRAM",
		entry->remedy);
}

TEST(all_unknown_fields_loops_and_layouts_come_at_once)
{
	static const char *const wrong[] = {
		"field 'r1'", "field 'r2'", "field 'w1'", "field 'r3'", "loop 'l1'",
		"loop 'l2'",  "field 'h1'", "field 'h2'", "'bad1'",	"'bad2'",
	};
	struct run run __run = shell(
		"layoutlab run point --loop a,read=r1+x+r2,write=w1 --loop l1 --loop sum_one --loop b,read=r3+r1 --loop l2 --hot h1,x,h2 --layout bad1 --layout soa --layout bad2");

	EXPECT_EQ(2, run.status);
	EXPECT_STREQ("", run.out);
	EXPECT_EQ(ARRAY_SIZE(wrong), messages(&run)) TH_LOG("%s", run.err);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_EQ(1, occurrences(run.err, wrong[i]));
}

TEST(all_bad_weights_and_orders_come_at_once)
{
	static const char *const wrong[] = { "'w1'", "'o1'", "'l1'", "'w2'", "'o2'" };
	struct run run __run = shell(
		"layoutlab run point --loop sum_one,weight=w1,order=o1 --loop l1,weight=w2 --loop a,read=x,order=o2 --loop b,read=x,order=file:unread");

	EXPECT_EQ(2, run.status);
	EXPECT_EQ(ARRAY_SIZE(wrong), messages(&run)) TH_LOG("%s", run.err);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_EQ(1, occurrences(run.err, wrong[i])) TH_LOG("%s", run.err);
}

TEST(all_bad_arguments_come_at_once)
{
	static const char *const wrong[] = { "a=x:", "b=y:", "c=z:", "d=1:", "--arg e:" };
	struct run run __run =
		shell("layoutlab model %s --arg a=x --arg b=y --arg c=z --arg d=1 --arg e",
		      scratch_file("a.c", "struct r { int x, y; };\n"
					  "void f(struct r *r, int a, int b) { r->x += a * b; }\n"
					  "void g(struct r *r, int c) { r->y += c; }\n"));

	EXPECT_EQ(2, run.status);
	EXPECT_EQ(ARRAY_SIZE(wrong), messages(&run)) TH_LOG("%s", run.err);
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_EQ(1, occurrences(run.err, wrong[i])) TH_LOG("%s", run.err);
}

TEST(layouts_that_need_an_unknown_loop_are_not_blamed)
{
	struct run run __run = shell(
		"layoutlab show %s --loop g --layout soa-elements --layout split --layout hybrid",
		scratch_file("a.c", "struct r { int a[2], b; };\n"
				    "void f(struct r *r) { r->a[0]++; }\n"));

	EXPECT_EQ(2, run.status);
	EXPECT_EQ(1, messages(&run)) TH_LOG("%s", run.err);
}

TEST(a_refused_loop_lists_each_obstacle_with_its_line)
{
	struct run run __run = show_loop(RECORD
					 "static void clear(struct r *r) { memset(r, 0, 8); }\n"
					 "void f(struct r *r) {\n"
					 "r->a = sizeof(*r); out(r);\n"
					 "r->b = r[1].a;\n"
					 "clear(r); clear(r);\n"
					 "{\n*r = *r;\n}\n"
					 "}\n");

	EXPECT_EQ(2, run.status);
	EXPECT_EQ(5, messages(&run)) TH_LOG("%s", run.err);
	EXPECT_EQ(1, occurrences(run.err, "a.c:3: memset(r, 0, 8) "));
	EXPECT_EQ(1, occurrences(run.err, "a.c:5: sizeof(*r) "));
	EXPECT_EQ(1, occurrences(run.err, "a.c:5: out(r) "));
	EXPECT_EQ(1, occurrences(run.err, "a.c:6: r[1] "));
	EXPECT_EQ(1, occurrences(run.err, "a.c:9: *r = *r "));
}

TEST(what_follows_from_an_odd_loop_is_no_further_obstacle)
{
	struct run run __run = show_loop(RECORD "void f(struct r *r, size_t n) {\n"
						"for (size_t i = 1; i < n; i++) {\n"
						"r[i].a++;\n"
						"r[i].b = sizeof(struct r);\n"
						"} }\n");

	EXPECT_EQ(2, messages(&run)) TH_LOG("%s", run.err);
	EXPECT_EQ(1, occurrences(run.err, "a.c:4: "));
	EXPECT_EQ(1, occurrences(run.err, "a.c:6: sizeof(struct r) "));
}

TEST(ten_obstacles_are_listed_at_most)
{
	for (u32 nr = 10; nr <= 11; nr++) {
		g_autoptr(GString) text = g_string_new(RECORD "void f(struct r *r) {\n");
		struct run run __run = {};

		for (u32 i = 0; i < nr; i++)
			g_string_append(text, "out(r);\n");
		run = show_loop(g_string_append(text, "}\n")->str);
		EXPECT_EQ(2, run.status);
		EXPECT_EQ(10, occurrences(run.err, "out(r) passes"));
		EXPECT_EQ(nr > 10, occurrences(run.err, "only the first 10 are listed"));
	}
}

TEST(a_warning_outlives_a_crash)
{
	struct run run __run =
		shell("layoutlab run %s --cflags -O0 -n 100 --layout soa --variant scalar",
		      scratch_file("a.c", "struct r { int a, *p; };\n"
					  "void f(struct r *r) { r->a = *r->p; }\n"));

	EXPECT_EQ(1, run.status);
	EXPECT_TRUE(g_str_has_prefix(run.err, "layoutlab: warning: With -O0"));
	EXPECT_EQ(1, occurrences(run.err, "warning"));
	EXPECT_EQ(1, occurrences(run.err, "f() crashed"));
}

TEST_HARNESS_MAIN
