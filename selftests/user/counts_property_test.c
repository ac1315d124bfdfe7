// SPDX-License-Identifier: GPL-2.0
/*
 * Random programs. Each access in them is a macro, which with -DORACLE also counts itself. The profile
 * of the program without that must have the same counts, and the program the same checksum.
 */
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

#define NR_FIELDS 6
#define NR_FUNCTIONS 24

static const char head[] =
	"#include <setjmp.h>\n#include <stdio.h>\n"
	"struct s { unsigned f0, f1, f2, f3, f4, f5; } all[16], one;\n"
	"unsigned long reads[6], writes[6];\nunsigned state = 1, sum;\njmp_buf out;\n"
	"#ifdef ORACLE\n"
	"#define COUNT(f, r, w) (reads[f] += r, writes[f] += w),\n"
	"#else\n#define COUNT(f, r, w)\n#endif\n"
	"#define GET(base, n) (COUNT(n, 1, 0) base f##n)\n"
	"#define SET(base, n, v) (COUNT(n, 0, 1) base f##n = v)\n"
	"#define ADD(base, n, v) (COUNT(n, 1, 1) base f##n += v)\n"
	"#define COIN(n) (((state = state * 1103515245 + 12345) >> 16) % n == 0)\n"
	"static void leave(void) { if (COIN(300)) longjmp(out, 1); }\n";

struct maker {
	GRand *random;
	GString *out;
	int function;
};

static int below(struct maker *maker, int n)
{
	return g_rand_int_range(maker->random, 0, n);
}

static const char *member(struct maker *maker)
{
	static const char *const bases[] = {
		"p->", "p->", "(*q).", "all[sum & 15].", "one.", "v."
	};
	const char *base = bases[below(maker, ARRAY_SIZE(bases))];

	return phrase("%s, %d", base, below(maker, NR_FIELDS));
}

/* Its operands are in sequence, so the oracle's counts cannot collide. */
static const char *expression(struct maker *maker, int depth)
{
	const char *a, *b;

	if (!depth || !below(maker, 3))
		return below(maker, 2) ? phrase("GET(%s) %% 3", member(maker)) : "COIN(2)";
	a = expression(maker, depth - 1);
	b = expression(maker, depth - 1);
	switch (below(maker, 5)) {
	case 0:
		return phrase("(%s && %s)", a, b);
	case 1:
		return phrase("(%s || %s)", a, b);
	case 2:
		return phrase("(COIN(2) ? %s : %s)", a, b);
	case 3:
		return phrase("(%s ?: %s)", a, b);
	default:
		return phrase("({ unsigned t = %s; t + %s; })", a, b);
	}
}

#define emit(maker, ...) g_string_append_printf((maker)->out, __VA_ARGS__)

static void statement(struct maker *maker, int depth, bool in_loop);

static void block(struct maker *maker, int depth, bool in_loop)
{
	int nr = 1 + below(maker, 3);
	bool braces = nr > 1 || below(maker, 2);

	emit(maker, "%s", braces ? "{\n" : "\n");
	while (nr--)
		statement(maker, depth, in_loop);
	emit(maker, "%s", braces ? "}\n" : "");
}

static void simple_statement(struct maker *maker, bool in_loop)
{
	static const char *const jumps[] = { "return sum", "goto end", "break", "continue" };
	const char *value = expression(maker, 2), *target = member(maker);
	int callee = below(maker, maker->function + 1), kind = below(maker, 16);

	if (kind == 0)
		emit(maker, "p = &all[%s];\n", value);
	else if (kind == 1 && maker->function % 2)
		emit(maker, "leave();\n");
	else if (kind < 4 && callee < MIN(maker->function, 8))
		emit(maker, "t = f%d(q, p), sum += t;\n", callee);
	else if (kind < 6)
		emit(maker, "{ if (COIN(9)) %s; }\n", jumps[below(maker, in_loop ? 4 : 2)]);
	else if (kind == 6)
		emit(maker, "{ if (COIN(9)) return GET(%s); }\n", target);
	else
		emit(maker, "t = %s, sum += t, %s(%s, sum);\n", value, kind % 2 ? "SET" : "ADD",
		     target);
}

static void statement(struct maker *maker, int depth, bool in_loop)
{
	int kind = depth ? below(maker, 8) : -1, trips = below(maker, 2) ? 3 : 11;

	if (kind == 0 || kind == 1) {
		emit(maker, "if (%s)", expression(maker, 1));
		block(maker, depth - 1, in_loop);
	} else if (kind == 2) {
		emit(maker, "for (int i = 0; i < %d; i++)", trips);
		block(maker, depth - 1, true);
	} else if (kind == 3) {
		emit(maker, "for (t = GET(%s); %s, !COIN(4); ADD(p->, 0, 1))", member(maker),
		     expression(maker, 1));
		block(maker, depth - 1, true);
	} else if (kind == 4) {
		emit(maker, "do");
		block(maker, depth - 1, true);
		emit(maker, "while (%s);\n", below(maker, 2) ? "0" : "GET(q->, 1), COIN(2)");
	} else if (kind == 5) {
		emit(maker, "switch (%s) {\n", expression(maker, 1));
		for (int i = 0; i < 2; i++) {
			emit(maker, "case %d:", i);
			block(maker, depth - 1, in_loop);
		}
		emit(maker, "}\n");
	} else {
		simple_statement(maker, in_loop);
	}
}

/* The first functions are small enough to be copied into the loops that call them. */
static const char *program_of(u32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct maker maker = { random, g_string_new(head) };

	for (; maker.function < NR_FUNCTIONS; maker.function++) {
		size_t start = maker.out->len;

		emit(&maker, "static unsigned f%d(struct s *p, struct s *q)\n{\n", maker.function);
		emit(&maker, "struct s v = { 0 };\nunsigned t;\n");
		for (int i = 0; i < 2; i++)
			block(&maker, maker.function < 6 ? maker.function / 3 : 2, false);
		emit(&maker, "%sreturn sum;\n}\n",
		     strstr(maker.out->str + start, "goto") ? "end: ADD(p->, 2, 1);\n" : "");
	}
	emit(&maker, "int main(int argc, char **argv)\n{\nstatic int n;\n"
		     "FILE *file = fopen(argv[1], \"w\");\nsetjmp(out);\nwhile (n++ < 3000) {\n");
	for (int i = 0; i < NR_FUNCTIONS; i++)
		emit(&maker, "f%d(&all[n & 15], &one);\n", i);
	emit(&maker, "}\nfprintf(file, \"%%u\", sum);\nfor (n = 0; n < 6; n++)\n"
		     "printf(\"%%lu %%lu \", reads[n], writes[n]);\nreturn 0;\n}\n");
	return phrase_take(g_string_free(maker.out, false));
}

static void check_seed(struct __test_metadata *_metadata, u32 seed, const char *build)
{
	const char *expected = scratch_path("expected"), *got = scratch_path("got"), *counts = "";
	struct run oracle __run = {};
	struct profile *profile;

	program_write("a.c", program_of(seed));
	oracle = shell("cc -w -DORACLE -o %s a.c && %s %s", scratch_path("oracle"),
		       scratch_path("oracle"), expected);
	ASSERT_EQ(0, oracle.status)
	TH_LOG("%s", oracle.err);
	profile = counted_profile(build, phrase("./a.out %s", got));
	EXPECT_EQ(0, profile->not_profiled.nr);
	for_each(field, counted_record(profile, "s")->fields)
		counts = phrase("%s%.0f %.0f ", counts, field->reads, field->writes);
	EXPECT_STREQ(oracle.out, counts)
	TH_LOG("seed %u", seed);
	EXPECT_STREQ(program_read(expected), program_read(got));
}

TEST_F_TIMEOUT(counts, counts_are_exact, 300)
{
	check_seed(_metadata, 1, "gcc -O2 a.c");
	check_seed(_metadata, 2, "clang -O1 a.c");
	for (u32 seed = 3; seed <= 6; seed++)
		check_seed(_metadata, seed, "cc a.c");
}

TEST_HARNESS_MAIN
