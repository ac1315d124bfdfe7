// SPDX-License-Identifier: GPL-2.0
/*
 * Loops whose data lies in the program's other files. A run that succeeds has passed the check
 * against the reference, which is the only compilation in which the init runs.
 */
#include "kselftest_harness.h"
#include "support/cli.h"

#define SCALAR "--time 0.01 --backend user --variant scalar -n 100 --layout soa"
#define RECORD "#include <stdlib.h>\nstruct p { float x, y; };\n"

static const char other_file[] =
	"#include <stdlib.h>\n"
	"float *side, out[100]; int next; static float *hidden; static unsigned seed = 1;\n"
	"void set_up(void) { hidden = malloc(4); *hidden = FIVE; }\n"
	"float look_up(void) { return *hidden; }\n"
	"unsigned draw(void) { return seed = seed * 69069 + 1; }\n";

/* How the other file is built, and how --cflags names it. */
FIXTURE(other){};
FIXTURE_VARIANT(other)
{
	const char *build, *cflags;
};

FIXTURE_VARIANT_ADD(other, source){ "true", "'my lib/other.c'" };
FIXTURE_VARIANT_ADD(other, whole_program){ "true", "-flto -s 'my lib/other.c'" };
FIXTURE_VARIANT_ADD(other, object){ "cc -DFIVE=5 -O2 -c other.c", "'my lib/other.o'" };
FIXTURE_VARIANT_ADD(other, archive){ "cc -DFIVE=5 -O2 -c other.c && ar rc libother.a other.o",
				     "-L 'my lib' -lother" };
FIXTURE_VARIANT_ADD(other, shared){ "cc -DFIVE=5 -O2 -shared -fPIC -o libother.so other.c",
				    "-L'my lib' -lother" };

FIXTURE_SETUP(other)
{
	struct run run __run =
		shell("cd '%s' && mkdir 'my lib' && mv '%s' 'my lib' && cd 'my lib' && %s",
		      scratch_path(""), scratch_file("other.c", other_file), variant->build);

	ASSERT_EQ(0, run.status);
}

FIXTURE_TEARDOWN(other)
{
}

static bool runs(const char *text, const char *cflags)
{
	struct run run __run = shell("cd '%s' && layoutlab run '%s' " SCALAR
				     " -D FIVE=5 --cflags \"%s\"",
				     scratch_path(""), scratch_file("a.c", text), cflags);

	if (run.status)
		fputs(run.err, stderr);
	return !run.status;
}

TEST_F(other, the_loops_see_what_the_init_wrote)
{
	EXPECT_TRUE(runs(RECORD "extern float *side; void set_up(void); float look_up(void);\n"
				"void layoutlab_init(struct p *r, size_t i) {\n"
				"	if (!side) { side = malloc(4); *side = 3; set_up(); }\n"
				"	r->x = i;\n}\n"
				"void step(struct p *r) { r->x += *side + look_up(); }\n",
			 variant->cflags));
}

/* Were the cursor not put back, the second pass would trap. */
TEST_F(other, each_pass_starts_from_the_first_values)
{
	EXPECT_TRUE(runs(RECORD "extern float out[100]; extern int next;\n"
				"void step(struct p *r) {\n"
				"	if (next == 100) __builtin_trap();\n"
				"	out[next++] = r->x; r->y = next;\n}\n",
			 variant->cflags));
}

TEST_F(other, a_generator_there_is_put_back_for_the_check)
{
	EXPECT_TRUE(runs(RECORD "unsigned draw(void);\n"
				"void step(struct p *r) { r->x = draw() >> 20; }\n",
			 variant->cflags));
}

TEST(another_file_may_call_back_and_set_the_files_variables)
{
	scratch_file("other.c", "extern float *table; float *make(void);\n"
				"void set_up(void) { table = make(); }\n");
	EXPECT_TRUE(runs(RECORD "float *table; void set_up(void);\n"
				"float *make(void) { return calloc(1, 4); }\n"
				"void layoutlab_init(struct p *r, size_t i) { if (!i) set_up(); }\n"
				"void step(struct p *r) { r->x += *table; }\n",
			 "other.c"));
}

TEST(an_upper_case_name_is_a_c_file_too)
{
	const char *path = scratch_file("SIM.C", RECORD "void step(struct p *new) { new->x++; }\n");

	EXPECT_STREQ("step", string_at(cli_json("run %s " SCALAR, path), "loops.0.name"));
	EXPECT_STREQ("p", string_at(cli_json("show %s:p", path), "record.name"));
}

TEST_HARNESS_MAIN
