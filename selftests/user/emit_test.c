// SPDX-License-Identifier: GPL-2.0
/* `layoutlab emit` as users meet it: headers for their own files, in programs of their own. */
#include "support/cli.h"

#include "kselftest_harness.h"

#define DATA "selftests/user/emit/data"
#define GCC "gcc -std=c11 -O2"
#define GXX "g++ -x c++ -std=c++17 -O2"
#define CLANG "clang -std=c11 -O2"
#define CLANGXX "clang++ -x c++ -std=c++17 -O2"
#define SANITIZED "clang -std=c11 -fsanitize=address,undefined -fno-sanitize-recover=all"
#define ARM64 "aarch64-linux-gnu-gcc -static -std=c11 -O2"
#define TIMEOUT 300

static bool succeeded(struct run run)
{
	bool good = !run.status;

	if (!good)
		fprintf(stderr, "%.2000s%.2000s\n", run.out, run.err);
	run_clear(&run);
	return good;
}

/* Writes @name.h in the test's folder. */
static bool emitted(const char *name, const char *arguments)
{
	return succeeded(shell("layoutlab emit %s --name %s -o '%s/%s.h'", arguments, name,
			       scratch_path("."), name));
}

/* Each of the programs checks itself with assert(). */
static bool runs(const char *compiler, const char *program)
{
	const char *binary = scratch_path("program");

	return succeeded(shell("%s -Wall -Wextra -Werror -I'%s' -Idocs/examples " DATA
			       "/%s -o '%s' -lm && %s '%s'",
			       compiler, scratch_path("."), program, binary,
			       strstr(compiler, "aarch64") ? "qemu-aarch64" : "", binary));
}

FIXTURE(emit){};

FIXTURE_SETUP(emit)
{
}

FIXTURE_TEARDOWN(emit)
{
}

TEST_F_TIMEOUT(emit, two_headers_of_a_built_in_share_a_file, TIMEOUT)
{
	ASSERT_TRUE(emitted("ps", "particle8 --layout soa"));
	ASSERT_TRUE(emitted("qs", "particle8 --layout aosoa8"));
	EXPECT_TRUE(runs(GCC, "use_built_in.c"));
	EXPECT_TRUE(runs(CLANGXX, "use_built_in.c"));
}

TEST_F_TIMEOUT(emit, loops_match_the_users_own, TIMEOUT)
{
	ASSERT_TRUE(emitted("ps", "docs/examples/particles.c --layout aosoa16 --variant avx512"));
	ASSERT_TRUE(emitted("bs", "docs/examples/bodies.c --layout split --variant avx2"));
	ASSERT_TRUE(emitted("os", "docs/examples/orders.c --layout soa"));
	EXPECT_TRUE(runs(GCC, "use_examples.c"));
	EXPECT_TRUE(runs(GXX, "use_examples.c"));
	EXPECT_TRUE(runs(CLANG, "use_examples.c"));
	EXPECT_TRUE(runs(ARM64, "use_examples.c"));
}

TEST_F_TIMEOUT(emit, awkward_members_of_a_c_file_work, TIMEOUT)
{
	ASSERT_TRUE(emitted("as", DATA "/awkward.c --layout soa --variant sse2"));
	ASSERT_TRUE(emitted("bs", DATA "/awkward.c --layout aosoa3 --variant scalar"));
	EXPECT_TRUE(runs(SANITIZED, "use_awkward.c"));
	EXPECT_TRUE(runs(GXX, "use_awkward.c"));
}

TEST_F_TIMEOUT(emit, statics_are_shared_and_pointers_may_lead_into_the_container, TIMEOUT)
{
	ASSERT_TRUE(emitted("us", DATA "/shared.c --layout soa --variant avx2"));
	EXPECT_TRUE(runs(GCC, "use_shared.c"));
	EXPECT_TRUE(runs(CLANGXX, "use_shared.c"));
	ASSERT_TRUE(emitted("us", DATA "/shared.c --layout aosoa8 --variant sse2"));
	EXPECT_TRUE(runs(GCC, "use_shared.c"));
}

TEST_F_TIMEOUT(emit, a_static_that_cannot_be_shared_is_refused, TIMEOUT)
{
	static const char *const cases[][2] = {
		{ "static int next; u->id = ++next;", "own.c:3: next is static" },
		{ "static const char none[] = \"\"; u->name = none;", "own.c:3: none is static" },
		{ "u->id = u->name == \"none\";", "own.c:3: \"none\" may be compared" },
		{ "u->id = u->name == __func__;", "own.c:3: __func__ may be compared" },
		{ "u->id = ++issued;", "own.h:1: issued is static in an included" },
		{ "u->id = u->call == idle;", "own.h:2: idle is static in an included" },
	};

	scratch_file("own.h", "static int issued;\nstatic inline void idle(void) {}\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *text = g_strdup_printf(
			"#include \"own.h\"\n"
			"struct unit { int id; const char *name; void (*call)(void); };\n"
			"void f(struct unit *u) { %s }\n",
			cases[i][0]);

		EXPECT_TRUE(cli_refuses(2, cases[i][1], "emit '%s' --layout soa --variant scalar",
					scratch_file("own.c", text)));
	}
}

TEST_F_TIMEOUT(emit, a_record_from_dwarf_is_declared_bit_for_bit, TIMEOUT)
{
	const char *object = scratch_path("awkward.o");
	g_autofree char *arguments = g_strdup_printf("'%s:awkward' --layout aosoa4", object);

	ASSERT_TRUE(succeeded(shell("gcc -g -c " DATA "/awkward.c -o '%s'", object)));
	ASSERT_TRUE(emitted("ds", arguments));
	EXPECT_TRUE(runs(SANITIZED, "use_dwarf.c"));
	EXPECT_TRUE(runs(GXX, "use_dwarf.c"));
}

TEST_F_TIMEOUT(emit, a_header_may_be_used_under_any_terms, TIMEOUT)
{
	struct run run __run =
		shell("layoutlab emit docs/examples/bodies.c --layout soa --variant scalar");

	EXPECT_NE(NULL, strstr(run.out, "may be used under any terms"));
	EXPECT_EQ(NULL, strstr(run.out, "GPL"));
}

TEST_F_TIMEOUT(emit, a_changed_record_does_not_compile, TIMEOUT)
{
	const char *source = scratch_file("changed.c",
					  "struct r { int b, a; };\n#include \"v.h\"\n");
	g_autofree char *arguments = g_strdup_printf(
		"'%s' --layout soa", scratch_file("r.h", "struct r { int a, b; };\n"));
	struct run run __run = {};

	ASSERT_TRUE(emitted("v", arguments));
	run = shell("gcc -fsyntax-only '%s'", source);
	EXPECT_NE(0, run.status);
	EXPECT_NE(NULL, strstr(run.err, "the record has changed"));
}

TEST_F_TIMEOUT(emit, bad_requests_are_refused_and_spare_the_file, TIMEOUT)
{
	const char *path = scratch_file("kept.h", "precious");
	g_autofree char *text = NULL;

	EXPECT_TRUE(cli_refuses(2, "one --layout", "emit point -o '%s'", path));
	EXPECT_TRUE(cli_refuses(2, "one --layout", "emit point --layout soa --layout split"));
	EXPECT_TRUE(cli_refuses(2, "one --layout", "emit point --layout all"));
	EXPECT_TRUE(cli_refuses(2, "no container", "emit point --layout pointers -o '%s'", path));
	EXPECT_TRUE(cli_refuses(2, "cannot name", "emit point --layout soa --name 'a;b%%s'"));
	EXPECT_TRUE(cli_refuses(2, "cannot name", "emit point --layout soa --name class"));
	EXPECT_TRUE(cli_refuses(2, "name of the record", "emit point --layout soa --name point"));
	EXPECT_TRUE(cli_refuses(2, "--add", "emit docs/examples/bodies.c --layout soa --add 8"));
	ASSERT_TRUE(g_file_get_contents(path, &text, NULL, NULL));
	EXPECT_STREQ("precious", text);
}

TEST_HARNESS_MAIN
