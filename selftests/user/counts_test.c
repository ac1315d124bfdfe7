// SPDX-License-Identifier: GPL-2.0
/* The accesses of programs whose counts, orders and sharing are known. */
#include "kselftest_harness.h"
#include "support/counted.h"

/* Only a test with a fixture can have a longer time-out. */
FIXTURE(counts){};

FIXTURE_SETUP(counts)
{
}

FIXTURE_TEARDOWN(counts)
{
}

/* A field's name ends with its counts, as in x_r2w1, or with "never". Returns how many do. */
static int check_named_counts(struct __test_metadata *_metadata, const struct profile *profile)
{
	int nr = 0;

	for_each(record, profile->records) {
		for_each(field, record->fields) {
			const char *counts = strrchr(field->core.name, '_');
			bool never = !strcmp(counts, "_never");

			EXPECT_STREQ(never ? "_r0w0" : counts,
				     phrase("_r%.0fw%.0f", field->reads, field->writes))
			TH_LOG("%s.%s", record->name, field->core.name);
			EXPECT_EQ(never, field->untouched)
			TH_LOG("%s.%s", record->name, field->core.name);
			nr++;
		}
	}
	return nr;
}

static void check_program(struct __test_metadata *_metadata, const char *build, int nr_fields)
{
	struct profile *profile = counted_profile(build, "./a.out");

	for_each(each, profile->not_profiled)
		EXPECT_STREQ("", each->reason);
	EXPECT_EQ(ENDING_EXITED, profile->counted.ending);
	EXPECT_EQ(0, profile->counted.status);
	EXPECT_EQ(nr_fields, check_named_counts(_metadata, profile));
}

TEST_F_TIMEOUT(counts, every_form_of_access_counts, 300)
{
	program_write("forms.c", counted_source("forms.c"));
	check_program(_metadata, "gcc -O2 -flto forms.c", 42);
	check_program(_metadata, "clang -O2 forms.c", 42);
	check_program(_metadata, "gcc -static forms.c", 42);
}

TEST_F_TIMEOUT(counts, a_pointer_to_a_member_is_followed, 300)
{
	program_write("pointers.c", counted_source("pointers.c"), "other.c",
		      "void bump(int *n) { ++*n; }\n");
	check_program(_metadata, "gcc -O2 pointers.c other.c", 31);
}

/* Past the first few places, its pointer is counted without samples. */
TEST_F_TIMEOUT(counts, a_huge_function_counts, 300)
{
	program_write(
		"a.c",
		"struct s { int a_r200w100, b_r100w100; } global;\n"
		"#define TEN(x) x x x x x x x x x x\n"
		"int main(void) { struct s *s = &global;\n"
		"TEN(TEN(if (s->a_r200w100 >= 0) { s->a_r200w100++; global.b_r100w100++; })) }\n");
	check_program(_metadata, "gcc a.c", 2);
}

TEST_F_TIMEOUT(counts, records_without_an_allocation_of_their_own_are_counted, 300)
{
	struct profile *profile;

	program_write("unallocated.c", counted_source("unallocated.c"));
	profile = counted_profile("cc -O2 unallocated.c", "./a.out");
	EXPECT_EQ(20000, counted_record(profile, "link")->live);
	EXPECT_EQ(20000, counted_record(profile, "pushed")->live);
	EXPECT_EQ(5, counted_record(profile, "few")->live);
	EXPECT_STREQ("chase",
		     list_with(counted_record(profile, "link")->loops, function, "walk")->order);
}

TEST_F_TIMEOUT(counts, strict_c89_counts, 300)
{
	program_write(
		"a.c",
		"struct s { int a_r9w9; } all[9];\n"
		"int main(void) { int i; for (i = 0; i < 9; i++) all[i].a_r9w9++; return 0; }\n");
	check_program(_metadata, "gcc -std=c89 -pedantic-errors -Wall -Werror a.c", 1);
	check_program(_metadata, "clang -std=c89 -pedantic-errors -Wall -Werror a.c", 1);
}

TEST_F_TIMEOUT(counts, openmp_keeps_its_forms, 300)
{
	program_write("openmp.c", counted_source("openmp.c"));
	setenv("OMP_WAIT_POLICY", "passive", 1);
	check_program(_metadata, "gcc -O2 -fopenmp openmp.c", 9);
}

TEST_F_TIMEOUT(counts, threads_processes_and_libraries_add_up, 300)
{
	struct profile *profile;

	program_write(
		"processes.c", counted_source("processes.c"), "record.h",
		counted_source("record.h"), "library.c",
		"#include \"record.h\"\nvoid library(struct record *r) { r->library_r0w2 = 1; }\n",
		"plugin.c",
		"#include \"record.h\"\nvoid plugin(struct record *r) { r->plugin_r0w2 = 1; }\n",
		"exports", "{ global: plugin; local: *; };\n");
	profile = counted_profile(
		"cc -O2 -shared -fPIC -fvisibility=hidden -Wl,--no-undefined -o libl.so library.c\n"
		"cc -shared -fPIC -Wl,--version-script=exports -o plugin.so plugin.c\n"
		"cc -O2 -pthread processes.c ./libl.so -ldl && ./a.out",
		"./a.out && exec ./a.out crash");
	EXPECT_EQ(ENDING_KILLED, profile->counted.ending);
	EXPECT_EQ(6, check_named_counts(_metadata, profile));
	EXPECT_LE(2001, profile->threads);
}

TEST_F_TIMEOUT(counts, what_cannot_be_counted_is_named, 300)
{
	struct profile *profile;

	program_write("s.h", "struct s { int a_r0w1, nested_r0w0, clash_r0w0, c_never; };\n", "a.c",
		      "#include \"s.h\"\nstruct s s;\n"
		      "void outer(void) { void inner(void) { s.nested_r0w0 = 1; } inner(); }\n"
		      "void other(struct s *);\n"
		      "int main(void) { s.a_r0w1 = 1; outer(); other(&s); return 0; }\n",
		      "b.c",
		      "#include \"s.h\"\nstatic int __ll_freed;\n"
		      "void other(struct s *s) { s->clash_r0w0 = __ll_freed; }\n");
	profile = counted_profile("gcc a.c b.c", "./a.out");
	EXPECT_EQ(4, check_named_counts(_metadata, profile));
	ASSERT_STREQ("a.c b.c", names_join(list_names(profile->not_profiled, file), " "));
	EXPECT_NE(NULL, strstr(profile->not_profiled.at[0]->reason, "outer"));
}

static const char *loop_in(const struct profile *profile, const char *record, const char *function)
{
	const struct profile_loop *loop = list_with(counted_record(profile, record)->loops,
						    function, function);

	return loop ? phrase("%u %s %s", loop->line, loop->order, names_join(loop->fields, "+")) :
		      "";
}

TEST_F_TIMEOUT(counts, loops_have_their_orders_and_fields, 300)
{
	const struct profile_record *item, *node;
	const struct profile_loop *loop;
	struct profile *profile;

	program_write("orders.c", counted_source("orders.c"));
	profile = counted_profile("cc -O2 orders.c", "./a.out");
	EXPECT_STREQ("19 sequential x+y", loop_in(profile, "item", "sequential"));
	EXPECT_STREQ("25 stride:4 z", loop_in(profile, "item", "stride"));
	EXPECT_STREQ("31 random y", loop_in(profile, "item", "scattered"));
	EXPECT_STREQ("37 sequential pos", loop_in(profile, "item", "nested"));
	EXPECT_STREQ("46 sequential y+z", loop_in(profile, "item", "inlined"));
	EXPECT_STREQ("54 sequential x+pos", loop_in(profile, "item", "calls_in_sequence"));
	EXPECT_STREQ("60 random x+pos", loop_in(profile, "item", "calls_at_random"));
	EXPECT_STREQ("", loop_in(profile, "item", "late_step"));
	EXPECT_STREQ("73 chase next+value", loop_in(profile, "node", "chase"));
	EXPECT_STREQ("79 chase left+right", loop_in(profile, "tree", "descend"));

	item = counted_record(profile, "item");
	for_each(function, names_of("sequential", "nested", "inlined", "calls_at_random")) {
		loop = list_with(item->loops, function, function);
		ASSERT_NE(NULL, loop);
		EXPECT_EQ(50, loop->passes);
		EXPECT_GT(0.1, fabs(loop->visits / 1e6 - 1))
		TH_LOG("%s: %g", function, loop->visits);
	}
	EXPECT_EQ(PLACEMENT_ARRAYS, item->placement);
	EXPECT_EQ(20000, item->live);
	EXPECT_EQ(20000, counted_record(profile, "tree")->live);
	EXPECT_EQ(20000, counted_record(profile, "growing")->live);
	EXPECT_EQ(20000, counted_record(profile, "fixed")->live);
	EXPECT_EQ(PLACEMENT_ARRAYS, counted_record(profile, "fixed")->placement);
	node = counted_record(profile, "node");
	EXPECT_EQ(PLACEMENT_SINGLY, node->placement);
	EXPECT_GT(0.15, fabs(node->live / 20000 - 1))
	TH_LOG("%g", node->live);
}

TEST_F_TIMEOUT(counts, a_loop_has_the_last_fields_of_a_huge_function, 300)
{
	program_write("a.c",
		      "struct s { int first_of_the_fields, last; } all[999];\n"
		      "#define TEN(x) x x x x x x x x x x\n"
		      "void step(struct s *s) {\n"
		      "TEN(TEN(if (s->first_of_the_fields >= 0) { s->first_of_the_fields++; }))\n"
		      "if (s) s->last++; }\n"
		      "int main(void) { for (int i = 0; i < 999; i++) step(all + i); }\n");
	EXPECT_STREQ("6 sequential first_of_the_fields+last",
		     loop_in(counted_profile("cc -fPIC a.c", "./a.out"), "s", "main"));
}

/* False sharing, and after a bar true sharing. A star marks neighbouring records. */
static const char *sharing_in(const struct profile *profile, const char *name)
{
	const struct profile_record *record = counted_record(profile, name);
	struct names words = {};

	for_each(each, record->false_sharing)
		names_add(&words, phrase("%s%s", names_join(each->fields, "+"),
					 each->neighbours ? "*" : ""));
	names_add(&words, "|");
	for_each(each, record->true_sharing)
		names_add(&words, names_join(each->fields, "+"));
	return names_join(words, " ");
}

TEST_F_TIMEOUT(counts, false_sharing_is_told_from_true, 300)
{
	const struct profile_field *left, *right;
	struct profile *profile;

	program_write("sharing.c", counted_source("sharing.c"));
	profile = counted_profile("cc -O2 -pthread sharing.c", "./a.out");
	EXPECT_EQ(3, profile->threads);
	EXPECT_STREQ("left+right |", sharing_in(profile, "pair"));
	EXPECT_STREQ("|", sharing_in(profile, "padded"));
	EXPECT_STREQ("count* |", sharing_in(profile, "slot"));
	EXPECT_STREQ("bins |", sharing_in(profile, "bins"));
	EXPECT_STREQ("| sum", sharing_in(profile, "total"));
	EXPECT_STREQ("| lock value", sharing_in(profile, "guarded"));
	EXPECT_STREQ("|", sharing_in(profile, "setting"));
	EXPECT_STREQ("|", sharing_in(profile, "cell"));
	EXPECT_STREQ("count* |", sharing_in(profile, "stacked"));
	EXPECT_STREQ("mine+yours |", sharing_in(profile, "lent"));
	EXPECT_STREQ("head+tail | head tail", sharing_in(profile, "ring"));

	left = counted_record(profile, "pair")->fields.at[0];
	right = counted_record(profile, "pair")->fields.at[1];
	ASSERT_EQ(1, left->threads.nr);
	ASSERT_EQ(1, right->threads.nr);
	EXPECT_NE(left->threads.at[0]->thread, right->threads.at[0]->thread);
	EXPECT_EQ(100000, left->threads.at[0]->writes);
}

TEST_HARNESS_MAIN
