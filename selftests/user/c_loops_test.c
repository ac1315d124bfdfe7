// SPDX-License-Identifier: GPL-2.0
/*
 * Users' C files, from their text to a measurement. A run that succeeds has passed the check against
 * the unchanged functions, and the last tests here show that this check can fail.
 */
#include "kselftest_harness.h"
#include "support/cli.h"

#define DATA "selftests/user/data/c/"
#define EXAMPLES "docs/examples/"
#define QUICK "--time 0.01 --backend user"
#define SCALAR QUICK " --variant scalar -n 100 --layout soa"

static const char *c_file(const char *text)
{
	return scratch_file("a.c", text);
}

/* Whether each row has a time, and the checksum of its loop's row for aos. */
static bool all_measured(const json_t *result, size_t nr_rows)
{
	const json_t *row;
	size_t i;

	json_array_foreach(tree_at(result, "results"), i, row)
		if (number_at(row, "ns_per_record.median") <= 0 ||
		    json_is_true(tree_at(row, "described")) ||
		    !json_equal(tree_at(row, "checksum"),
				tree_at(row_of(result, string_at(row, "loop"), "aos"), "checksum")))
			return false;
	return i == nr_rows;
}

static bool has_note(const json_t *result, const char *words)
{
	const json_t *note;
	size_t i;

	json_array_foreach(tree_at(result, "notes"), i, note)
		if (strstr(json_string_value(note), words))
			return true;
	return false;
}

TEST(the_examples_run_in_the_default_layouts)
{
	json_t *result = cli_json("run " EXAMPLES "bodies.c -n 999 " QUICK
				  " --loop integrate --loop collide,weight=9,order=random");

	EXPECT_TRUE(all_measured(result, 2 * json_array_size(tree_at(result, "layouts"))));
	EXPECT_STREQ("velocity", string_at(result, "loops.1.writes.0"));
	result = cli_json("run " EXAMPLES "particles.c " SCALAR);
	EXPECT_TRUE(all_measured(result, 4));
	result = cli_json("run " EXAMPLES "orders.c -n 999 --layout aosoa8 " QUICK);
	EXPECT_TRUE(all_measured(result, 2));
	EXPECT_TRUE(has_note(result, "each update of sum waits"));
}

TEST(the_model_counts_only_the_reads_that_happen)
{
	json_t *result = cli_json("model " EXAMPLES "orders.c -n 100000 --layout soa");

	/* Were every guarded read counted, these would be 200,000 and 25,000. */
	EXPECT_EQ(103, (int)number_at(row_of(result, "refunds", "aos"), "model.lines") / 1000);
	EXPECT_EQ(103, (int)number_at(row_of(result, "refunds", "soa"), "model.lines") / 100);
}

TEST(the_model_counts_only_the_elements_that_are_read)
{
	const char *path = c_file("struct s { int k; int v[64]; };\n"
				  "int f(struct s *s) { return s->v[16]; }\n");
	json_t *result = cli_json("model %s -n 64 --layout soa --add 12", path);

	EXPECT_EQ(256, (int)number_at(row_of(result, "f", "aos"), "model.useful_bytes"));
	EXPECT_EQ(64, (int)number_at(row_of(result, "f", "soa"), "model.lines"));
}

TEST(gcc_and_clang_agree_on_every_kind_of_member)
{
	static const char *const compilers[] = { "gcc", "clang" };
	json_t *results[ARRAY_SIZE(compilers)];

	for (size_t i = 0; i < ARRAY_SIZE(compilers); i++) {
		results[i] = cli_json("run " DATA "members.c " SCALAR
				      " --layout aosoa3 --cc %s --arg dt=0.5 --arg only=ICE",
				      compilers[i]);
		EXPECT_TRUE(all_measured(results[i], 12));
		EXPECT_NE(NULL, strstr(string_at(results[i], "machine.compiler"), compilers[i]));
		EXPECT_TRUE(has_note(results[i], "Loop save is left out"));
	}
	for (const char *const *loop = (const char *[]){ "numbers", "bits", "meet", NULL }; *loop;
	     loop++)
		EXPECT_STREQ(string_at(row_of(results[0], *loop, "soa"), "checksum"),
			     string_at(row_of(results[1], *loop, "soa"), "checksum"));
}

TEST(whole_arrays_variables_and_an_impure_init)
{
	/* That the result parses shows that what the file prints was kept out of it. */
	json_t *result = cli_json("run " DATA "arrays.c " SCALAR " --layout aosoa8");

	EXPECT_TRUE(all_measured(result, 9));
	EXPECT_TRUE(has_note(result, "--arg scale=VALUE"));
	result = cli_json(
		"run " DATA "arrays.c " SCALAR
		" --layout pointers-shuffled --add 24 --loop spread,order=chase --loop cool,order=stride:3");
	EXPECT_TRUE(all_measured(result, 6));
}

TEST(a_pair_may_be_one_record_twice)
{
	const char *path = c_file("struct s { int k; char pad[9]; };\n"
				  "int f(struct s *a, struct s *b)\n"
				  "{ if (a != b) a->k += b->k; return b->k++; }\n");
	const char *order = scratch_file("order", "3\n3\n1\n2\n2\n2\n");

	EXPECT_TRUE(all_measured(cli_json("run %s " SCALAR " --order file:%s", path, order), 2));
}

TEST(arguments_reach_the_loop)
{
	const char *path = c_file("struct s { int k; };\n"
				  "int f(struct s *s, int by) { return s->k * by * BY; }\n");
	json_t *passed = cli_json("run %s " SCALAR " -D BY=1 --arg by=-6", path);
	json_t *defined = cli_json("run %s " SCALAR " -D BY=-6", path);

	EXPECT_STREQ(string_at(passed, "results.0.checksum"),
		     string_at(defined, "results.0.checksum"));
	EXPECT_TRUE(cli_refuses(2, "Did you mean by?", "model %s -D BY=1 --arg bx=1", path));
	EXPECT_TRUE(cli_refuses(2, "`int by`", "model %s -D BY=1 --arg by=3000000000", path));
	EXPECT_TRUE(cli_refuses(2, "`int by`", "model %s -D BY=1 --arg 'by=1;'", path));
}

TEST(contexts_are_supplied_and_checked)
{
	json_t *result = cli_json("run " DATA "rays.c " SCALAR " --layout aosoa4");

	EXPECT_TRUE(all_measured(result, 9));
	EXPECT_TRUE(has_note(result, "closest() is given small random numbers for ray"));
	result = cli_json("model %s -n 9",
			  c_file("struct s { int k; };\n"
				 "void f(struct s *s, int *out) { *out = s->k; }\n"));
	EXPECT_FALSE(has_note(result, "numbers for out"));
}

TEST(a_loop_may_find_its_records_elsewhere)
{
	json_t *row,
		*result = cli_json(
			"run " DATA "tables.c " SCALAR
			" --arg bonus=3 --arg w_bonus_=3 --loop plain --loop global --loop whole_table --loop pooled --loop held --loop aliased --loop range --loop count_first --loop record_last");
	size_t i;

	EXPECT_TRUE(all_measured(result, 18));
	json_array_foreach(tree_at(result, "results"), i, row)
		EXPECT_STREQ(string_at(result, "results.0.checksum"), string_at(row, "checksum"));
	EXPECT_TRUE(has_note(
		result,
		"global() is measured as if it took (struct unit *units, int nr_units, int bonus)"));
	EXPECT_TRUE(has_note(result, "pool.all holds at most 8 records"));
	EXPECT_TRUE(all_measured(cli_json("run " DATA "tables.c " SCALAR " --loop tally"), 2));
	EXPECT_TRUE(cli_refuses(2, "tables.c:103: w->count-- changes",
				"run " DATA "tables.c --loop shrink"));
}

TEST(members_of_one_name_stay_apart)
{
	const char *path = c_file(
		"struct s { int k; };\n"
		"struct w { struct { struct s *all; int n; } live; int n; };\n"
		"void f(struct w *w) { for (int i = 0; i < w->live.n; i++) w->live.all[i].k += w->n; }\n");

	EXPECT_TRUE(has_note(cli_json("model %s:s -n 9 --loop f", path), "int w_live_n, int w_n)"));
}

TEST(a_volatile_struct_stays_volatile)
{
	const char *path = c_file("struct s { int k; volatile struct { int a, b; } io; };\n"
				  "int f(struct s *s) { s->io.a; s->io.a; return s->io.b; }\n");
	json_t *result = cli_json("run %s " SCALAR, path);

	EXPECT_TRUE(all_measured(result, 2));
	EXPECT_STREQ("volatile struct", string_at(result, "record.fields.1.type"));
}

TEST(default_contents_are_valid)
{
	const char *path = c_file(
		"#include <assert.h>\n#include <string.h>\n"
		"enum e { A = 3, B = 70, E_COUNT };\n"
		"struct s { _Bool b; enum e e; int i[2]; char t[11]; void *p; float f; unsigned u : 2; };\n"
		"int f(struct s *s) {\n"
		"	assert(*(unsigned char *)&s->b < 2 && (s->e == A || s->e == B) && !s->p && s->u);\n"
		"	assert(s->i[1] >= 1 && s->i[1] <= 7 && s->f >= 1 && s->f <= 16);\n"
		"	assert(strlen(s->t) == 10);\n"
		"	return s->b ? s->i[0] : 0;\n}\n");
	double useful = number_at(cli_json("model %s -n 1000", path),
				  "results.0.model.useful_bytes");

	/* Each visit reads 36 bytes, and all but about one in 32 four more. */
	EXPECT_GT(useful, 39750);
	EXPECT_LT(useful, 39960);
}

TEST(other_files_and_weak_flags)
{
	const char *other = scratch_file("other.c", "float twice(float x) { return 2 * x; }\n");
	const char *path = c_file("struct s { float x; };\nfloat twice(float);\n"
				  "void f(struct s *s) { s->x = twice(s->x); }\n");
	struct run run __run = shell("layoutlab run %s " SCALAR " --cflags '-O0 -ffast-math %s'",
				     path, other);

	EXPECT_EQ(0, run.status);
	EXPECT_NE(NULL, strstr(run.err, "warning: With -O0"));
	EXPECT_EQ(NULL, strstr(run.err, "-ffast-math"));
	EXPECT_TRUE(cli_refuses(2, "undefined symbol: twice", "run %s " SCALAR, path));
}

/* The rewriter cannot see where these indices lead, so it falls to the check. */
TEST(the_check_stops_a_loop_that_leaves_its_field)
{
	static const char *const bodies[] = {
		"int f(struct s *s) { int *v = s->v; return v[s->k % 2 + 1] + s->after; }",
		"void f(struct s *s) { int *v = s->v; v[s->k % 2 + 1] = 9; }",
		"void f(struct s *s, long *sum) { int *v = s->v; *sum += v[s->k % 2 + 1]; }",
		"int sum; void f(struct s *s) { int *v = s->v; sum ^= v[s->k % 2 + 1] * 77 + sum * 3; }",
	};

	for (size_t i = 0; i < ARRAY_SIZE(bodies); i++) {
		g_autofree char *text = g_strconcat("struct s { int v[2], after, k; };\n",
						    bodies[i], NULL);

		EXPECT_TRUE(cli_refuses(2, "does not give the plain loop's result",
					"run %s " SCALAR, c_file(text)));
	}
}

TEST(a_pointer_into_the_records_is_refused)
{
	const char *path = c_file(
		"struct s { char *at, text[8]; };\n"
		"void layoutlab_init(struct s *s, unsigned long i) { s->at = s->text; }\n"
		"char f(struct s *s) { return *s->at; }\n");

	EXPECT_TRUE(cli_refuses(2, "points at into the records", "run %s " SCALAR, path));
}

TEST(a_whole_array_loop_must_be_able_to_make_its_pass)
{
	const char *path = c_file("struct s { int k; };\n"
				  "void f(struct s *s, signed char n)\n"
				  "{ for (int i = 0; i < n; i++) s[i].k += i; }\n");

	EXPECT_TRUE(cli_refuses(2, "can count only 127 records", "run %s -n 128", path));
	EXPECT_TRUE(cli_refuses(2, "repeats some", "run %s --order file:%s", path,
				scratch_file("order", "1\n1\n")));
}

TEST(a_loop_that_touches_nothing_is_not_timed)
{
	static const char *const commands[] = { "run", "model", "ops", "sweep", "explain" };
	const char *path = c_file(
		"struct s { int k, x; };\n"
		"void f(struct s *s, int a, int b) { if (a < b) s->k++; }\n"
		"void g(struct s *s, long n) { for (long i = 0; i < n; i++) if (i > 4500) s[i].k++; }\n");

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		EXPECT_TRUE(cli_refuses(2, "f() touched no field",
					"%s %s --loop f -n 5000 --layout soa", commands[i], path));
	EXPECT_TRUE(all_measured(cli_json("run %s " SCALAR " -n 5000 --arg b=2", path), 4));
}

TEST(a_loop_that_the_compiler_removed_gets_no_verdict)
{
	const char *path = c_file(
		"struct s { int k, rest[15]; };\n"
		"int f(struct s *s, long n)\n"
		"{ int last = 0; for (long i = 0; i < n; i++) last = s[i].k; return last; }\n");
	json_t *result = cli_json("run %s " SCALAR " -n 100000", path);

	EXPECT_TRUE(json_is_null(tree_at(result, "verdict")));
	if (json_is_true(tree_at(result, "machine.emulated")))
		return;
	EXPECT_TRUE(cli_refuses(2, "removed the loop", "explain %s " SCALAR " -n 100000", path));
	EXPECT_TRUE(cli_refuses(
		2, "removed the loop",
		"sweep %s --layout soa --variant scalar --backend user --from 100000 -n 100000",
		path));
	EXPECT_NE(NULL, strstr(string_at(result, "unavailable.verdict"), "removed the loop"));
}

TEST(a_store_need_not_be_an_assignment)
{
	const char *path = c_file("#include <stdatomic.h>\n"
				  "struct s { atomic_int k; int x; };\n"
				  "void add(struct s *s) { atomic_fetch_add(&s->k, 1); }\n"
				  "void set(struct s *s) { atomic_store(&s->k, 1); }\n");

	EXPECT_TRUE(all_measured(cli_json("run %s: " SCALAR " --cc clang", path), 4));
}

TEST(the_bound_must_be_the_whole_count)
{
	const char *path = c_file(
		"struct s { int k, x; };\n"
		"void f(struct s *s, long n) { const long m = n; for (long i = 0; i < m; i++) s[i].k++; }\n"
		"void g(struct s *s, long n) { struct s *e = s + n; for (struct s *p = s; p != e; p++) p->k++; }\n"
		"void less(struct s *s, long n) { long m = n; m--; for (long i = 0; i < m; i++) s[i].k++; }\n"
		"void narrow(struct s *s, long n) { char m = n; for (long i = 0; i < m; i++) s[i].k++; }\n"
		"void cast(struct s *s, long n) { for (long i = 0; i < (char)n; i++) s[i].k++; }\n"
		"void half(struct s *s, long n) { struct s *e = s + n / 2; for (struct s *p = s; p < e; p++) p->k++; }\n");

	EXPECT_TRUE(all_measured(cli_json("run %s " SCALAR, path), 4));
	for (const char *const *loop = (const char *[]){ "less", "narrow", "cast", "half", NULL };
	     *loop; loop++)
		EXPECT_TRUE(cli_refuses(2, "may not be the number of records", "run %s --loop %s",
					path, *loop));
}

TEST(a_fixed_or_partial_bound_is_not_all_records)
{
	const char *path = c_file(
		"struct s { int k, x; }; struct tri { struct s v[3]; };\n"
		"static int corners = 3, used = 3; int sides = 4; void add(void) { used++; }\n"
		"void part(struct tri *t) { for (int i = 0; i < 3; i++) t->v[i].k++; }\n"
		"void own(struct s *s) { for (int i = 0; i < corners; i++) s[i].k++; }\n"
		"void shared(struct s *s) { for (int i = 0; i < sides; i++) s[i].k++; }\n"
		"void some(struct s *s, long n, long k) { for (long i = 0; i < k; i++) s[i].k++; }\n"
		"void each(struct s *s) { for (int i = 0; i < used; i++) s[i].k++; }\n"
		"struct body { int v; void *data; }; struct w { struct body *b; struct s *s; int n; };\n"
		"void held(struct w *w)\n{ for (int i = 0; i < w->n; i++) w->b->v += w->s[i].k; }\n");
	static const char *const loops[] = { "part", "own", "shared", "some" };
	json_auto_t *result = cli_json("model %s:s -n 800 --layout soa --loop each", path);

	EXPECT_EQ(50, number_at(row_of(result, "each", "soa"), "model.lines"));
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++)
		EXPECT_TRUE(cli_refuses(2, "may not be the number of records",
					"show %s:s --loop %s", path, loops[i]));
	EXPECT_TRUE(cli_refuses(2, "a.c:10: there is no value to pass for w->b",
				"show %s:s --loop held", path));
}

TEST(an_array_behind_a_pointer_gives_upper_bounds)
{
	json_auto_t *result =
		cli_json("model %s -n 1000 --layout soa",
			 c_file("struct s { int k, a[64]; };\n"
				"static int head(const int *a) { return *a; }\n"
				"int passed(struct s *s) { return head(s->a); }\n"
				"int indexed(struct s *s) { return s->a[s->k & 1]; }\n"));
	g_autofree char *notes = json_dumps(tree_at(result, "notes"), 0);

	EXPECT_GT(json_array_size(tree_at(row_of(result, "passed", "soa"), "model.estimated")), 0);
	EXPECT_EQ(0, json_array_size(tree_at(row_of(result, "indexed", "soa"), "model.estimated")));
	EXPECT_NE(NULL, strstr(notes, "a.c:3: s->a is used through a pointer"));
}

TEST(a_header_computes_what_the_function_does)
{
	const char *path = c_file(
		"struct v2 { float a, b; }; struct pt { struct v2 pos; float m; };\n"
		"static float scale = 2;\n"
		"void shift(struct pt *p, const struct v2 *o) { p->pos.a -= o->a; p->pos.b -= o->b; }\n"
		"void grow(struct pt *p) { p->m *= scale; }\n"
		"#define scale (scale * 3)\n");
	const char *program = scratch_file(
		"main.c",
		"#include \"a.c\"\n#include \"ps.h\"\n"
		"int main(void) { struct ps v = { 0 }; struct pt a[40];\n"
		"for (int i = 0; i < 40; i++) a[i] = (struct pt){ { 5 + 2 * i, 1 }, 5 };\n"
		"ps_from_aos(&v, a, 40); ps_shift(&v, (struct v2 *)ps_pos_a(&v, 0)); ps_grow(&v);\n"
		"return (*ps_pos_a(&v, 2) != 9) + 2 * (*ps_m(&v, 2) != 10) + 4 * (scale != 6); }\n");
	struct run run __run = shell(
		"layoutlab emit %s --layout aos --name ps --variant scalar -o %s && gcc -O2 %s -o %s && %s",
		path, scratch_path("ps.h"), program, scratch_path("main"), scratch_path("main"));

	EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
}

TEST_HARNESS_MAIN
