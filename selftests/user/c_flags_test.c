// SPDX-License-Identifier: GPL-2.0
/* What is timed must be what the user's own flags make of the emitted header. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define QUICK "--time 0.01 --backend user -n 1000 --layout soa"
#define SCALAR QUICK " --variant scalar"
#define RECORD "#include <math.h>\n#include <stddef.h>\nstruct e { float x, y, z, w; };\n"
#define ROOT RECORD "void f(struct e *e) { e->x = sqrtf(e->y); }\n"
#define SUM                                                            \
	RECORD "float f(const struct e *a, size_t n) { float s = 0;\n" \
	       "for (size_t i = 0; i < n; i++) s += a[i].x;\nreturn s; }\n"

#ifdef __x86_64__
#define VARIANT "sse2"
#define VECTOR_ROOT "sqrtps"
#define VECTOR_SUM "addps"
#define FUSING "-mfma"
#define FUSED "vfmadd"
#else
#define VARIANT "neon"
#define VECTOR_ROOT "fsqrt\\sv"
#define VECTOR_SUM "fadd\\sv"
#define FUSING "-ffp-contract=fast"
#define FUSED "fmla"
#endif

static const char *const compilers[] = { "gcc", "clang" };

static bool mentions(const json_t *json, const char *path, const char *words)
{
	char *text = json_dumps(tree_at(json, path), JSON_ENCODE_ANY);
	bool found = strstr(text, words);

	free(text);
	return found;
}

/* Whether the header for a.c has @instruction when it is built with -O2 and @flags. */
static bool header_has(const char *compiler, const char *flags, const char *instruction)
{
	struct run run __run = shell(
		"cd '%s' && layoutlab emit a.c --layout soa --name es --variant " VARIANT
		" --cc %s --cflags '%s' >es.h && %s -O2 %s -S -o - use.c | sed -n '/^ll_es_f_baseline/,/\\.size/p'",
		scratch_path(""), compiler, flags, compiler, flags);

	if (!*run.out)
		g_error("%s", run.err);
	return g_regex_match_simple(instruction, run.out, 0, 0);
}

/* The same for the code that is timed. The wrapper keeps the assembly of each build with @flags. */
static bool timed_has(const char *compiler, const char *flags, const char *instruction)
{
	struct run run __run = shell(
		"cd '%s' && rm -f ./*.s && layoutlab run a.c " QUICK " --variant " VARIANT
		" --cc 'sh keep.sh %s' --cflags '%s' >/dev/null && cat \"$(ls -tr ./*.s | head -1)\"",
		scratch_path(""), compiler, flags);

	if (run.status)
		g_error("%s", run.err);
	return g_regex_match_simple(instruction, run.out, 0, 0);
}

static void write_files(const char *text)
{
	scratch_file("a.c", text);
	scratch_file("use.c", "#include \"a.c\"\n#include \"es.h\"\n"
			      "void (*use)(void) = (void (*)(void))es_f;\n");
	scratch_file("keep.sh", "case \"$*\" in *-DLL_VECTOR_BYTES=16*)\n"
				"\t$(echo \"$*\" | sed 's/-o [^ ]*//') -S -o $$.s\nesac\n"
				"exec \"$@\"\n");
}

TEST(the_timed_code_is_the_headers)
{
	static const struct {
		const char *text, *flags, *instruction;
		bool present;
	} cases[] = {
		{ ROOT, "", VECTOR_ROOT, false },    { ROOT, "-fno-math-errno", VECTOR_ROOT, true },
		{ SUM, "", VECTOR_SUM, false },	     { SUM, "-ffast-math", VECTOR_SUM, true },
		{ SUM, "-Ofast", VECTOR_SUM, true },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
		const char *compiler = compilers[i % 2];
		const typeof(*cases) *one = &cases[i / 2];

		write_files(one->text);
		EXPECT_EQ(one->present, timed_has(compiler, one->flags, one->instruction))
		TH_LOG("%s %s", compiler, one->flags);
		EXPECT_EQ(one->present, header_has(compiler, one->flags, one->instruction))
		TH_LOG("%s %s", compiler, one->flags);
	}
}

/* Nothing is run, so the CPU need not have the instruction. */
TEST(the_header_fuses_where_the_users_build_does)
{
	write_files(RECORD "void f(struct e *e) { e->x = e->y * e->z + e->w; }\n");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++)
		EXPECT_TRUE(header_has(compilers[i], FUSING, FUSED));
}

TEST(the_flag_that_would_help_is_named)
{
	const char *path = scratch_file("a.c", ROOT);
	json_t *result = cli_json("run %s " SCALAR, path);

	EXPECT_FALSE(mentions(result, "machine.cflags", "math-errno"));
	EXPECT_TRUE(mentions(result, "notes", "a.c:4: sqrtf() may set errno"));
	result = cli_json("run %s " SCALAR " --cflags -fno-math-errno", path);
	EXPECT_TRUE(mentions(result, "machine.cflags", "-fno-math-errno"));
	EXPECT_FALSE(mentions(result, "notes", "errno"));
}

TEST(what_the_flag_gains_follows_the_verdict)
{
	json_t *result = cli_json("run %s " SCALAR, scratch_file("a.c", ROOT));
	const char *saved = scratch_path("result.json");
	struct run run __run = {};

	json_object_set_new(result, "with_flag",
			    json_pack("{ss ss s{sf sf sf}}", "flag", "-fno-math-errno", "layout",
				      "soa", "speedup", "median", 6.0, "low", 5.0, "high", 7.0));
	ASSERT_EQ(0, json_dump_file(result, saved, 0));
	run = shell("layoutlab report %s", saved);
	EXPECT_NE(NULL, strstr(run.out, "with -fno-math-errno, soa is 6.0x faster"));
}

TEST(the_header_sets_errno_as_the_function_does)
{
	scratch_file("a.c", ROOT);
	scratch_file("use.c", "#include \"a.c\"\n#include \"es.h\"\n"
			      "int main(void) { struct es v = { 0 }; struct e r = { 0, -1 };\n"
			      "for (int i = 0; i < 64; i++) es_push(&v, &r);\n"
			      "errno = 0; es_f(&v); return errno != EDOM; }\n");
	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++) {
		struct run run __run = shell(
			"cd '%s' && layoutlab emit a.c --layout soa --name es --variant " VARIANT
			" >es.h && %s -O2 use.c -lm && ./a.out",
			scratch_path(""), compilers[i]);

		EXPECT_EQ(0, run.status);
	}
}

TEST(inexact_flags_are_timed_and_exact_ones_are_checked)
{
	const char *path = scratch_file("a.c", SUM);
	json_t *exact = cli_json("run %s " QUICK, path);
	json_t *fast = cli_json("run %s " QUICK " --cflags -ffast-math", path);

	EXPECT_TRUE(mentions(exact, "notes", "chain"));
	EXPECT_FALSE(mentions(fast, "notes", "chain"));
	EXPECT_TRUE(mentions(fast, "machine.cflags", "-ffast-math"));
	EXPECT_STREQ(string_at(row_of(exact, "f", "soa"), "checksum"),
		     string_at(row_of(fast, "f", "soa"), "checksum"));

	scratch_file("a.c", "struct s { int v[2], after, k; };\n"
			    "void f(struct s *s) { int *v = s->v; v[s->k % 2 + 1] = 9; }\n");
	EXPECT_TRUE(cli_refuses(2, "does not give the plain loop's result",
				"run %s " SCALAR " --cflags -ffast-math", path));
}

TEST(a_complex_product_passes_the_check_in_every_variant)
{
	const char *path = scratch_file("a.c", "struct c { double a, b, c, d, re, im; };\n"
					       "void f(struct c *p) {\n"
					       "p->re = p->a * p->c - p->b * p->d;\n"
					       "p->im = p->a * p->d + p->b * p->c; }\n");

	EXPECT_GT(number_at(cli_json("run %s " QUICK, path), "results.0.ns_per_record.median"), 0);
	EXPECT_GT(number_at(cli_json("run %s " QUICK " --cflags -march=native", path),
			    "results.0.ns_per_record.median"),
		  0);
}

TEST(a_built_in_says_which_flags_it_was_timed_with)
{
	EXPECT_FALSE(mentions(cli_json("run particle8 --loop move " SCALAR " --cflags -ffast-math"),
			      "machine.cflags", "-ffast-math"));
}

/* A destructor runs outside the timing, so it sees the mode that loading left behind. */
TEST(loading_fast_code_leaves_subnormals_alone)
{
	const char *path =
		scratch_file("a.c",
			     SUM "#include <stdlib.h>\n#include <string.h>\n"
				 "static volatile float tiny = 0x1p-126f;\n"
				 "__attribute__((destructor)) static void check(void) {\n"
				 "float half = tiny / 2; int bits; memcpy(&bits, &half, 4);\n"
				 "if (!bits) _Exit(9); }\n");
	struct run run __run = shell("layoutlab run %s " SCALAR " --cflags -Ofast", path);

	EXPECT_EQ(0, run.status);
}

TEST_HARNESS_MAIN
