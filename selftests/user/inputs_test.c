// SPDX-License-Identifier: GPL-2.0
/* -o replaces no file that the command reads, whoever reads it and by whatever name. */
#include "support/cli.h"

#include <kselftest_harness.h>

#define RUN "run sim.c -n 10 --layout soa --variant scalar --time 0.01 "

struct refusal {
	const char *command, *output;
};

static bool make(const char *commands)
{
	struct run run __run = shell("cd '%s' && %s", scratch_path(""), commands);

	fputs(run.err, stderr);
	return !run.status;
}

static bool spares(const struct refusal *refusal)
{
	struct run run __run = shell(
		"cd '%s' && cp '%s' before && { layoutlab %s -o '%s'; [ $? = 2 ]; } && cmp before '%s'",
		scratch_path(""), refusal->output, refusal->command, refusal->output,
		refusal->output);

	if (!run.status && strstr(run.err, "would overwrite the input"))
		return true;
	fprintf(stderr, "# %s -o %s: %s\n", refusal->command, refusal->output, run.err);
	return false;
}

static void write_program(void)
{
	scratch_file("sim.c", "#include \"sim.h\"\nint f(struct s *s) { return s->a; }\n");
	scratch_file("sim.h", "#include \"a $#b.h\"\nstruct s { int a, b; };\n");
	scratch_file("a $#b.h", "#pragma once\n");
	scratch_file("more.c", "#include <more.h>\nint more;\n");
	scratch_file("more.h", "/* more */\n");
}

TEST(what_the_compiler_and_the_linker_read)
{
	static const struct refusal refusals[] = {
		{ "emit sim.c --layout soa", "sim.h" },
		{ "show sim.c", "a $#b.h" },
		{ "model sim.c", "soft" },
		{ "ops sim.c", "hard" },
		{ "show sim.c --cflags '-include more.h'", "more.h" },
		{ "show sim.c --cflags -Wp,-MD,sim.d", "a $#b.h" },
		{ "show sim.c --cflags '-imacros more.h'", "./more.h" },
		{ RUN "-I . --cflags more.c", "more.c" },
		{ RUN "-I . --cflags more.c", "more.h" },
		{ RUN "--cflags more.o", "more.o" },
		{ RUN "--cflags '-Llib -lmore'", "lib/libmore.a" },
		{ RUN "--cc clang --cflags '-L lib -l:libmore.a'", "lib/libmore.a" },
		{ RUN "--cflags @outer", "outer" },
		{ RUN "--cflags @outer", "inner" },
		{ RUN "--cflags @outer", "more.h" },
		{ RUN "--cflags -Wl,--version-script=versions", "versions" },
		{ "ops point --cflags '-include more.h'", "more.h" },
	};

	write_program();
	ASSERT_TRUE(make("ln -s sim.h soft && ln sim.h hard && gcc -I. -fPIC -c more.c &&\n"
			 "mkdir lib && ar rc lib/libmore.a more.o && echo '{ *; };' >versions &&\n"
			 "echo @inner >outer && echo -includemore.h >inner"));
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		EXPECT_TRUE(spares(&refusals[i]));
}

TEST(separate_debug_files)
{
	static const struct refusal refusals[] = {
		{ "show stripped:s", "stripped.debug" },
		{ "show split.o:s", "split.dwo" },
	};

	write_program();
	ASSERT_TRUE(make("gcc -g -gsplit-dwarf -c sim.c -o split.o &&\n"
			 "gcc -g -shared sim.c -o stripped &&\n"
			 "objcopy --only-keep-debug stripped stripped.debug &&\n"
			 "objcopy -g --add-gnu-debuglink=stripped.debug stripped"));
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		EXPECT_TRUE(spares(&refusals[i]));
}

TEST(data_that_the_init_loads)
{
	scratch_file("data.txt", "5\n");
	scratch_file(
		"sim.c",
		"#include <stdio.h>\nstruct s { int a, b; };\nint f(struct s *s) { return s->a; }\n"
		"void layoutlab_init(struct s *s, int i) { s->a = getc(fopen(\"data.txt\", \"r\")); }\n");
	EXPECT_TRUE(spares(&(struct refusal){ RUN, "data.txt" }));
}

TEST(another_file_is_replaced)
{
	write_program();
	scratch_file("old.json", "old\n");
	EXPECT_TRUE(make("layoutlab " RUN "-I . --cflags 'more.c -DOUT=old.json' -o old.json &&\n"
			 "grep -q ns_per_record old.json"));
}

TEST_HARNESS_MAIN
