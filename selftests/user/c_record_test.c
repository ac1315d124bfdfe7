// SPDX-License-Identifier: GPL-2.0
/* A C file's record is what the user's compiler makes of it, or is refused with the line. */
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "support/cli.h"

#define C23_FILE "selftests/user/data/c/c23.c"
#define QUICK "-n 100 --variant scalar --time 0.05"

/* Such as "8/4: c@0+1/1 i@4+4/4", which is offset, size and alignment; for g_free(). */
static char *layout_of(const char *text, const char *arguments)
{
	json_auto_t *result = cli_json("show %s:r %s", scratch_file("r.c", text), arguments);
	GString *out = g_string_new(NULL);
	json_t *field;
	size_t i;

	g_string_printf(out, "%g/%g:", number_at(result, "record.size"),
			number_at(result, "record.align"));
	json_array_foreach(tree_at(result, "record.fields"), i, field)
		g_string_append_printf(out, " %s@%g+%g/%g", string_at(field, "name"),
				       number_at(field, "offset"), number_at(field, "size"),
				       number_at(field, "align"));
	return g_string_free(out, false);
}

#define MIXED "struct r { char c; double d; long l; enum { A } e; };"
#define ODD_ATOMIC "struct r { char c; _Atomic struct { char t[3]; } a; char z; };"
#define ARM64 "--cc aarch64-linux-gnu-gcc"

TEST(sizes_and_offsets_are_the_compilers)
{
	static const struct {
		const char *text, *arguments, *layout;
	} cases[] = {
		{ "struct r { char c; _Decimal64 d; int i; };", "--cc gcc",
		  "24/8: c@0+1/1 d@8+8/8 i@16+4/4" },
		{ "struct r { char c; _Float16 h; _Float128 q; __int128 i; };", "--cc gcc",
		  "48/16: c@0+1/1 h@2+2/2 q@16+16/16 i@32+16/16" },
		{ "struct r { char c; _BitInt(40) b; };", "--cc clang", "16/8: c@0+1/1 b@8+8/8" },
		{ "#include <arm_neon.h>\nstruct r { char c; float32x4_t v; uint8x8x2_t t; };",
		  ARM64, "48/16: c@0+1/1 v@16+16/16 t@32+16/8" },
		{ MIXED, "--cflags -m32", "20/4: c@0+1/1 d@4+8/4 l@12+4/4 e@16+4/4" },
		{ MIXED, "--cflags '-m32 -malign-double'",
		  "24/8: c@0+1/1 d@8+8/8 l@16+4/4 e@20+4/4" },
		{ MIXED, "--cflags '-fpack-struct -fshort-enums -flto'",
		  "18/1: c@0+1/1 d@1+8/1 l@9+8/1 e@17+1/1" },
		/* libclang is not given the flags that are a part of --cc. */
		{ "struct r { char c; int a : 30, b : 4; char z; };", "--cc 'gcc -fpack-struct'",
		  "7/1: c@0+1/1 a@1+5/1 z@6+1/1" },
		{ "struct s { int i; } __attribute__((aligned(32)));\n"
		  "struct r { int i; } __attribute__((copy((struct s *)0)));",
		  "--cc gcc", "32/32: i@0+4/4" },
		{ "struct s { __typeof__(1.0DD) d; };\nstruct r { struct s *p; };", "--cc gcc",
		  "8/8: p@0+8/8" },
		{ MIXED, "--cc clang --cflags '-std=c89 -pedantic-errors -Wall -Werror' -I .",
		  "32/8: c@0+1/1 d@8+8/8 l@16+8/8 e@24+4/4" },
		{ "struct r { char c; _Atomic struct { int i, j; } a; };", "--cc gcc",
		  "16/8: c@0+1/1 a@8+8/8" },
		{ ODD_ATOMIC, "--cc gcc", "5/1: c@0+1/1 a@1+3/1 z@4+1/1" },
		{ ODD_ATOMIC, "--cc clang", "12/4: c@0+1/1 a@4+4/4 z@8+1/1" },
		/* Before C23, these are names like any other. */
		{ "typedef int bool;\nstruct r { bool true; };", "--cflags -std=gnu17",
		  "4/4: true@0+4/4" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *layout = layout_of(cases[i].text, cases[i].arguments);

		EXPECT_STREQ(cases[i].layout, layout) TH_LOG("%s", cases[i].text);
	}
}

TEST(what_cannot_be_read_is_refused_with_its_line)
{
	static const char *const texts[] = {
		"struct r { int i;\n__typeof__(1.0DD) d; };",
		"\ntypedef __typeof__(1.0DF) money;\nstruct in { money m[2]; };\nstruct r { struct in in; };",
		"\nenum { N = sizeof(1.0DL) };\nstruct r { int i; char c[N]; };",
		"\nenum e { BIG = sizeof(1.0DL) << 40 };\nstruct r { enum e e; };",
		"struct t { char c[3]; };\nstruct r { char pad[sizeof(_Atomic struct t)]; };",
		"struct t { char c[3]; };\nstruct r { int bits : sizeof(_Atomic struct t); };",
		"struct in { int i, j; };\nstruct r { int a; struct in; };",
		"\nstruct r { int i; } __attribute__((scalar_storage_order(\"big-endian\")));",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		EXPECT_TRUE(cli_refuses(2,
					"r.c:2:", "show %s:r --cc gcc --cflags -fplan9-extensions",
					scratch_file("r.c", texts[i])))
		TH_LOG("%s", texts[i]);
	}
}

TEST(an_atomic_struct_is_one_field_in_dwarf_too)
{
	static const struct {
		const char *compiler;
		u32 odd_size, odd_align;
	} cases[] = { { "gcc", 3, 1 }, { "clang", 4, 4 } };
	const char *path = scratch_file(
		"r.c",
		"struct r { char c; _Atomic struct { int i, j; } two; _Atomic struct { char a, b, c; } odd; } r;");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct run run __run = shell("%s -gdwarf-5 -c %s -o %s.o", cases[i].compiler, path,
					     path);

		ASSERT_EQ(0, run.status);

		json_auto_t *result = cli_json("show %s.o:r", path);
		const json_t *fields = tree_at(result, "record.fields");

		ASSERT_EQ(3, json_array_size(fields));
		EXPECT_EQ(8, number_at(json_array_get(fields, 1), "align"));
		EXPECT_EQ(cases[i].odd_size, number_at(json_array_get(fields, 2), "size"));
		EXPECT_EQ(cases[i].odd_align, number_at(json_array_get(fields, 2), "align"));
	}
}

/* Runs the loops of @path, and compiles its header. */
static bool is_usable(const char *path, const char *compiler)
{
	const char *header = scratch_path("soa.h");
	struct run run __run =
		shell("layoutlab run %s --cc '%s' --layout soa " QUICK " &&\n"
		      "layoutlab emit %s --cc '%s' --layout soa --variant scalar -o %s &&\n"
		      "%s -Wall -Werror -fsyntax-only -include %s -include %s -xc /dev/null",
		      path, compiler, path, compiler, header, compiler, path, header);

	if (run.status)
		fputs(run.err, stderr);
	return !run.status;
}

TEST(an_atomic_struct_is_measured_and_emitted_as_one_field)
{
	const char *path = scratch_file(
		"slot.c",
		"#include <stdatomic.h>\n"
		"struct two { int index, generation; };\n"
		"struct slot { char k; _Atomic struct two head; _Atomic struct { char t[3]; } odd; };\n"
		"int peek(struct slot *s) { struct two t = s->head; return t.index + s->k; }\n");

	EXPECT_TRUE(is_usable(path, "gcc"));
	EXPECT_TRUE(is_usable(path, "clang"));
}

/* As with gcc 15, no flag that layoutlab sees says that the language is C23. */
TEST(c23_is_read_where_it_is_the_compilers_default)
{
	const char *compiler = scratch_file("cc23", "#!/bin/sh\nexec clang-19 -std=gnu23 \"$@\"\n");
	json_auto_t *result = NULL;

	ASSERT_EQ(0, chmod(compiler, 0700));
	result = cli_json("model " C23_FILE " --cc %s -n 100 --layout soa", compiler);
	EXPECT_EQ(80, number_at(result, "record.size"));
	EXPECT_EQ(8, json_array_size(tree_at(result, "record.fields")));
	EXPECT_NE(NULL, row_of(result, "weigh", "soa"));
	EXPECT_NE(NULL, row_of(result, "flip", "soa"));
	EXPECT_TRUE(is_usable(C23_FILE, compiler));
}

TEST(c23_is_read_where_a_flag_asks_for_it)
{
	json_auto_t *result = cli_json("show " C23_FILE " --cc clang-19 --cflags -std=c23");

	EXPECT_EQ(80, number_at(result, "record.size"));
}

TEST(a_name_that_is_no_record_is_told_apart_from_a_missing_one)
{
	const char *path = scratch_file("r.c", "typedef union u { int i; } node;\n"
					       "void f(void) { struct local { int i; } l; }\n");

	EXPECT_TRUE(cli_refuses(2, "r.c:1: node is a union", "show %s:node", path));
	EXPECT_TRUE(cli_refuses(2, "r.c:1: u is a union", "show %s:u", path));
	EXPECT_TRUE(
		cli_refuses(2, "r.c:2: local is declared in a function", "show %s:local", path));
}

TEST_HARNESS_MAIN
