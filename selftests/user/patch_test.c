// SPDX-License-Identifier: GPL-2.0
/* layoutlab patch with field orders: each patch is applied, built and run. */
#include "support/program.h"

#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define BUILD "cc -O1 m.c -o m"
#define MAIN(body) "#include <stdio.h>\n#include <stdlib.h>\n" body

/* Patches the working folder, and returns what the command said. */
static const char *patched(const char *arguments)
{
	struct run run __run = shell(
		"layoutlab patch %s -o ../p.patch && git apply --check ../p.patch && patch -sp1 <../p.patch",
		arguments);

	if (run.status) {
		fprintf(stderr, "patch %s: %s%s", arguments, run.out, run.err);
		abort();
	}
	return phrase("%s", run.err);
}

static const char *output_of(const char *command)
{
	struct run run __run = shell("%s", command);

	return phrase("%s%s%d", run.out, run.err, run.status);
}

static const char *contents(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return phrase_take(text);
}

/* What m.c prints, and any warning, from both compilers. */
static const char *behaviour(const char *flags)
{
	return output_of(phrase(
		"for cc in gcc clang; do $cc -Wall -Wextra %s m.c -o m && ./m; done", flags));
}

#define QUIET "-Wno-missing-braces -Wno-missing-field-initializers"

static const char initialisers[] = MAIN(
	"#define POINT(x, y) { x, y }\n"
	"struct pt { char x; double y; int v[2]; };\n"
	"struct outer { int id; struct pt p[2]; union { struct pt q; int n; } u; };\n"
	"struct pt a = { 'a', 1.5, { 1, 2 } }, z = { 0 }, part = { 'p' }, d = { .y = 1 };\n"
	"struct pt mix = { .y = 2.5, 3, 4, .x = 'm' };\n"
	"struct pt row[] = { { 'b', 2 }, POINT('c', 3), [3] = { 'd', 4 }, 'e', 5, 6, 7, 'f' };\n"
	"struct outer o = { 1, 'f', 6, 1, 2, 'g', 7, 3, 4, 'h', 8 };\n"
	"struct outer o2 = { .p[1].x = 'i', .u = { { 'j', 9 } } };\n"
	"static void show(struct pt p) { printf(\"%d %g %d %d\\n\", p.x, p.y, p.v[0], p.v[1]); }\n"
	"int main(int argc, char **argv)\n{\n"
	"\tstruct pt local = { argc, atof(\"3\"), { !argv } };\n"
	"\tshow(a); show(z); show(part); show(mix); show(d); show(local);\n"
	"\tshow((struct pt){ 'k', 10, { 5 } });\n"
	"\tfor (int i = 0; i < 6; i++)\n\t\tshow(row[i]);\n"
	"\tshow(o.p[0]); show(o.p[1]); show(o.u.q); show(o2.p[1]); show(o2.u.q);\n}\n");

TEST(every_value_of_an_initialiser_stays_with_its_member)
{
	for_each(layout, names_of("sorted", "struct:v,x,y", "struct:y|x,v")) {
		const char *before;

		program_write("m.c", initialisers);
		before = behaviour(QUIET);
		patched(phrase("pt --layout '%s' --build '" BUILD "'", layout));
		EXPECT_STREQ(before, behaviour(QUIET));
		EXPECT_TRUE(strstr(contents("m.c"), "z = { 0 }"));
		EXPECT_TRUE(strstr(contents("m.c"), "{ .x = 'a', .y = 1.5, .v = { 1, 2 } }"));
	}
}

TEST(skipped_rows_of_a_table_are_carried)
{
	program_write(
		"m.c",
		"struct r { char a; long b; };\n"
		"struct r rows[] = {\n#ifdef MORE\n\t{ 1, (2) }, { 3, 4, },\n#endif\n\t{ 5, 6 }\n};\n"
		"int main(void) { return rows[0].a * 10 + rows[0].b; }\n");
	patched("r --layout sorted --build '" BUILD "'");
	EXPECT_STREQ("56", output_of(BUILD " && ./m"));
	EXPECT_STREQ("12", output_of(BUILD " -DMORE && ./m"));
}

TEST(c89_has_its_values_moved)
{
	program_write("m.c", "struct r { char a; long b; char c; };\n"
			     "struct r x = { 1, 2, 3 }, y = { 4, 5 };\n"
			     "int main(void) { return x.a + y.b != 6; }\n");
	patched("r --layout struct:c,b,a --build 'cc -ansi -pedantic-errors m.c -o m'");
	EXPECT_TRUE(strstr(contents("m.c"), "x = { 3, 2, 1 }, y = { 0, 5, 4 };"));
}

TEST(members_take_their_comments_along)
{
	program_write("m.c", "#define HEAD int refs; int kind;\n"
			     "typedef struct {\n"
			     "    HEAD\n"
			     "    char flag;  /* a flag */\n"
			     "\n"
			     "    /* Geometry */\n"
			     "\n"
			     "    /* Where it is. */\n"
			     "    double x,   /* across */\n"
			     "           y;   /* down */\n"
			     "    int a, *b, c; // three\n"
			     "    unsigned lo:3;\n"
			     "    unsigned hi:5;\n"
			     "#ifdef NEVER\n"
			     "    int trace;\n"
			     "#endif\n"
			     "#define N 2\n"
			     "    short mode;\n"
			     "    unsigned one:1;\n"
			     "    int v[N];\n"
			     "#if 1\n"
			     "    char in1;\n"
			     "    long in2;\n"
			     "#endif\n"
			     "    union { int u; float f; };\n"
			     "    char tail[];\n"
			     "} rec;\n"
			     "int main(void) { return 0; }\n");
	EXPECT_TRUE(strstr(patched("rec --layout struct:v,c,y,one,hi,in2,f,* --build '" BUILD "'"),
			   "in1 and in2 share an #if block"));
	EXPECT_STREQ("#define HEAD int refs; int kind;\n"
		     "typedef struct {\n"
		     "#define N 2\n"
		     "    int v[N];\n"
		     "    int c;\n"
		     "    double y;   /* down */\n"
		     "    unsigned one:1;\n"
		     "    unsigned char : 0;\n"
		     "    unsigned lo:3;\n"
		     "    unsigned hi:5;\n"
		     "#if 1\n"
		     "    char in1;\n"
		     "    long in2;\n"
		     "#endif\n"
		     "    union { int u; float f; };\n"
		     "    HEAD\n"
		     "    char flag;  /* a flag */\n"
		     "\n"
		     "    /* Geometry */\n"
		     "\n"
		     "    /* Where it is. */\n"
		     "    double x;   /* across */\n"
		     "    int a, *b; // three\n"
		     "#ifdef NEVER\n"
		     "    int trace;\n"
		     "#endif\n"
		     "    short mode;\n"
		     "    char tail[];\n"
		     "} rec;\n"
		     "int main(void) { return 0; }\n",
		     contents("m.c"));
}

#define COUNTERS(allocation)                                                         \
	MAIN("struct c {\n\tlong put, got;\n};\nint main(void)\n{\n"                 \
	     "\tfor (int i = 0; i < 20; i++) {\n\t\tstruct c *p = " allocation ";\n" \
	     "\t\tprintf(\"%p %p\\n\", (void *)&p->put, (void *)&p->got);\n\t}\n}\n")

static bool are_apart(u64 line_bytes)
{
	const char *text = output_of(BUILD " && ./m");
	u32 nr = 0;

	for (unsigned long long a, b; sscanf(text, "%llx %llx", &a, &b) == 2;
	     text = strchr(text, '\n') + 1)
		nr += a / line_bytes != b / line_bytes;
	return nr == 20;
}

TEST(a_bar_keeps_members_on_different_lines)
{
	program_write("m.c", COUNTERS("malloc(sizeof(*p))"));
	EXPECT_FALSE(are_apart(64));
	patched("c --layout 'struct:put||got' --build '" BUILD "'");
	EXPECT_TRUE(strstr(contents("m.c"), "\tlong put;\n\t_Alignas(128) long got;\n"));
	EXPECT_TRUE(strstr(contents("m.c"), "aligned_alloc(128, sizeof(*p))"));
	EXPECT_TRUE(are_apart(128));

	program_write("m.c", COUNTERS("calloc(1, sizeof(*p))"));
	EXPECT_TRUE(strstr(patched("c --layout 'struct:put|got' --build '" BUILD "'"),
			   "calloc() at m.c:9 would not align it"));
	EXPECT_TRUE(are_apart(64));
}

TEST(the_closing_brace_may_be_in_a_branch_of_an_if)
{
	program_write("m.c", MAIN("struct r {\n\tint a;\n\tint b;\n#ifdef __GNUC__\n"
				  "} __attribute__((aligned(8)));\n#else\n};\n#endif\n"
				  "struct r all[9];\nint main(void) { return all[1].a; }\n"));
	EXPECT_TRUE(cli_refuses(2, "does not end inside the struct",
				"patch r --layout a/b --build '" BUILD "'"));
	patched("r --layout struct:b,a --build '" BUILD "'");
	EXPECT_TRUE(strstr(contents("m.c"), "{\n\tint b;\n\tint a;\n#ifdef __GNUC__\n} __attr"));
}

TEST(a_refusal_lists_every_obstacle_and_writes_nothing)
{
	struct run run __run = {};

	program_write("m.c",
		      MAIN("struct r { char a; long b; };\n"
			   "struct r table[] = { { 1, 2 },\n#ifdef MORE\n{ 3 },\n#endif\n};\n"
			   "int main(void)\n{\n"
			   "\tstruct r x = { getchar(), getchar() };\n"
			   "\tfwrite(&x, sizeof(x), 1, stdout);\n}\n"));
	run = shell("layoutlab patch r --layout sorted --build '" BUILD "' -o p.patch");
	EXPECT_EQ(2, run.status);
	EXPECT_TRUE(strstr(run.err, "m.c:6: this build skips these values"));
	EXPECT_TRUE(strstr(run.err, "m.c:11: this initialiser has side effects"));
	EXPECT_TRUE(strstr(run.err, "m.c:12: "));
	EXPECT_FALSE(contents("p.patch"));
}

TEST(what_cannot_be_meant_is_refused)
{
	const char *text =
		"struct v { int x, y; };\nstruct r { long n; struct v at; };\n"
		"#define LIST(name) struct name { char a; long b; }\nLIST(p);\nLIST(q);\n"
		"int main(void) { return 0; }\n";
	struct run run __run = {};

	program_write("m.c", text);
#define REFUSED(words, arguments) \
	EXPECT_TRUE(cli_refuses(2, words, "patch " arguments " --build '" BUILD "'"))
	REFUSED("exactly one --layout", "r");
	REFUSED("cannot be patched to the layout 'aosoa8'", "r --layout aosoa8");
	REFUSED("has no field 'm'", "r --layout 'struct:m,*'");
	REFUSED("a nested struct can only move whole", "r --layout 'struct:at.y,*'");
	REFUSED("declares other structs too", "p --layout sorted");
	REFUSED("would overwrite", "r --layout struct:at,n -o m.c");
	EXPECT_STREQ(text, contents("m.c"));
	run = shell("layoutlab patch r --layout sorted --build '" BUILD "'");
	EXPECT_EQ(0, run.status);
	EXPECT_STREQ("", run.out);
	EXPECT_TRUE(strstr(run.err, "r has that layout already"));
}

TEST(odd_files_and_paths_are_patched)
{
	program_write("my src/real.h",
		      "\xef\xbb\xbfstruct r {\r\n\tchar a; // one\r\n\tlong b;\r\n};", "app/m.c",
		      "#include \"link.h\"\nstruct r x = { 1, 2 };\nint main(void) {}\n");
	EXPECT_STREQ("0", output_of("ln -s '../my src/real.h' app/link.h"));
	EXPECT_TRUE(strstr(
		output_of("cd app && layoutlab patch r --layout sorted --root .. --build '" BUILD
			  "' -o ../../root.patch"),
		"patch -p1 -d "));
	patched("r --layout sorted --build 'cd app && " BUILD "'");
	EXPECT_STREQ("\xef\xbb\xbfstruct r {\r\n\tlong b;\r\n\tchar a; // one\r\n};",
		     contents("app/link.h"));
	EXPECT_STREQ(contents("../p.patch"), contents("../root.patch"));
}

#ifdef __x86_64__
TEST(vector_code_gives_the_same_bits)
{
	const char *flags = "-O2 -fwrapv", *before;

	program_write(
		"m.c",
		MAIN("struct r { char a; long b; };\nfloat x[999], y[999];\n"
		     "static float twice(float f) { return f * 2.1f + 0.3f; }\n"
		     "#ifndef OTHER\nvoid clear(float *a) { while (*a) *a++ = 0; }\n#endif\n"
		     "static int step(float *a, const float *b, int n, int most)\n{\n"
		     "\tfor (int i = 0; i < n; i++)\n\t\ta[i] += twice(b[i]) * a[i];\n"
		     "\treturn most + 1 > most;\n}\n"
		     "int main(int argc, char **argv)\n{\n"
		     "\tfor (int i = 0; i < 999; i++)\n\t\tx[i] = y[i] = 1.0f / (i + !argv + 1);\n"
		     "\tprintf(\"%d\\n\", step(x, y, 998 + argc, 2147483646 + argc));\n"
		     "\tfor (int i = 0; i < 999; i++)\n\t\tprintf(\"%a\\n\", x[i]);\n}\n"));
	if (strtol(output_of("gcc -dumpversion"), NULL, 10) < 12)
		SKIP(return, "gcc is older than 12");
	before = behaviour(flags);
	EXPECT_TRUE(cli_refuses(2, "-ffast-math",
				"patch r --layout aos --vectorise step --build 'gcc -Ofast m.c'"));
	patched("r --layout aos --vectorise step --vectorise clear --build 'gcc -O2 m.c'");
	EXPECT_STREQ("0", output_of("gcc -O2 -DOTHER -static m.c && ./a.out >/dev/null"));
	EXPECT_STREQ(before, behaviour(flags));
	EXPECT_TRUE(strstr(output_of("gcc -O2 -S m.c -o - | grep 'vmulps.*ymm'"), "ymm"));
	EXPECT_STREQ("1", output_of("gcc -O2 -mfma -S m.c -o - | grep ymm"));
}
#endif

static const char kernel_header[] = "#include <linux/cache.h>\n"
				    "struct sock {\n"
				    "\tstruct common\tbase;\n"
				    "#define sk_node base.node\n"
				    "\tu32\tcold;\n"
				    "\t__cacheline_group_begin(rx);\n"
				    "\tu32\tin, out;\n"
				    "\t__cacheline_group_end(rx);\n"
				    "#ifdef CONFIG_X\n"
				    "\tstruct x __rcu *x;\n"
				    "#else\n"
				    "\tvoid (*call)(int cold);\n"
				    "#endif\n"
				    "\tstruct_group(all,\n"
				    "\t\tu8 a;\n"
				    "\t);\n"
				    "\t__u8\t__bits_offset[0];\n"
				    "\tu8\tone:1, two:1;\n"
				    "\tDECLARE_BITMAP(map, 9);\n"
				    "\tlong\thot ____cacheline_aligned;\n"
				    "\tint\tlast;\t/* the last\n"
				    "\t\t\t * one */\n"
				    "};\n";

TEST(a_header_alone_keeps_its_blocks_whole)
{
	const char *said;

	program_write("sock.h", kernel_header);
	EXPECT_TRUE(
		cli_refuses(2, "takes a field order", "patch --header sock.h sock --layout soa"));
	EXPECT_TRUE(
		cli_refuses(2, "Did you mean sock", "patch --header sock.h sok --layout struct:*"));
	EXPECT_TRUE(cli_refuses(2, "would overwrite",
				"patch --header sock.h sock --layout struct:* -o sock.h"));
	said = patched("--header sock.h sock --layout 'struct:hot,map,two,a,call,out|last,*'");
	EXPECT_TRUE(strstr(said, "uses were not checked"));
	EXPECT_TRUE(strstr(said, "base stays first"));
	EXPECT_STREQ("#include <linux/cache.h>\n"
		     "struct sock {\n"
		     "\tstruct common\tbase;\n"
		     "#define sk_node base.node\n"
		     "\tlong\thot ____cacheline_aligned;\n"
		     "\tDECLARE_BITMAP(map, 9);\n"
		     "\t__u8\t__bits_offset[0];\n"
		     "\tu8\tone:1, two:1;\n"
		     "\tstruct_group(all,\n"
		     "\t\tu8 a;\n"
		     "\t);\n"
		     "#ifdef CONFIG_X\n"
		     "\tstruct x __rcu *x;\n"
		     "#else\n"
		     "\tvoid (*call)(int cold);\n"
		     "#endif\n"
		     "\t__cacheline_group_begin(rx);\n"
		     "\tu32\tin, out;\n"
		     "\t__cacheline_group_end(rx);\n"
		     "\tint\tlast ____cacheline_aligned;\t/* the last\n"
		     "\t\t\t * one */\n"
		     "\tu32\tcold;\n"
		     "};\n",
		     contents("sock.h"));
}

TEST_HARNESS_MAIN
