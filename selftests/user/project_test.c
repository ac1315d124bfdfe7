// SPDX-License-Identifier: GPL-2.0
/* The private copy of a user's tree: its builds, under each build system. */
#include "kselftest_harness.h"
#include "support/program.h"

#define HEADER "#define VALUE 1\nint value(void);\n"
#define LIBRARY "#include \"value.h\"\nint value(void) { return VALUE; }\n"
#define MAIN \
	"#include <stdio.h>\n#include \"value.h\"\nint main(void) { printf(\"%d\", value()); return 0; }\n"
#define SOURCES "value.h", HEADER, "value.c", LIBRARY, "main.c", MAIN
/* It misses the dependencies on the header. */
#define MAKEFILE "sim: main.o value.o\n\t$(CC) -s -o $@ $^\n"

static struct new_files change(const char *path, const char *text)
{
	struct new_files changes = {};

	list_add_new(pool_scratch(), changes, path, text, strlen(text));
	return changes;
}

static const char *output_with_header(struct project *project, const char *text)
{
	struct version *version;

	if (project_build_changed(project, change("value.h", text), &version))
		return "(not built)";
	return program_output(project, version);
}

/* value() calls a function that only the further link arguments have. */
static const char *output_substituted(struct project *project)
{
	const char **files = pool_array(pool_scratch(), const char *, project->compilations.nr);
	struct run made __run = shell("cc -fPIC -c -o %s %s", scratch_path("extra.o"),
				      scratch_file("extra.c", "int extra(void) { return 3; }"));
	struct version *version;

	if (made.status)
		return "(extra.c does not compile)";
	for (u32 i = 0; i < project->compilations.nr; i++)
		if (!strcmp(project->compilations.at[i]->path, "value.c"))
			files[i] = scratch_file(
				"other.i",
				"int extra(void); int value(void) { int unused; return extra(); }\n");
	if (project_build_substituted(
		    project, &(struct substitution){ files, names_of(scratch_path("extra.o")) },
		    &version))
		return "(not built)";
	return program_output(project, version);
}

static const char *paths_of(const struct project *project)
{
	return names_join(list_names(project->compilations, path), " ");
}

/* What every build of SOURCES must do. */
static struct project *check_versions(struct __test_metadata *_metadata, const char *build,
				      const char *command)
{
	const char *before = program_state();
	struct project *project = program_open(build, command);

	EXPECT_STREQ("main.c value.c", paths_of(project));
	EXPECT_STREQ("1", program_output(project, project->original));
	EXPECT_STREQ("2", output_with_header(project, "#define VALUE 2\nint value(void);\n"));
	EXPECT_STREQ("3", output_substituted(project));
	EXPECT_STREQ("1", program_output(project, project->original));
	EXPECT_STREQ(before, program_state());
	return project;
}

TEST(a_tree_that_make_has_built)
{
	struct project *project;

	program_write(SOURCES, "Makefile", MAKEFILE);
	ASSERT_TRUE(program_shell("make"));
	project = check_versions(_metadata, NULL, "./sim");
	EXPECT_EQ(0, project->foreign.nr);
	EXPECT_STREQ("value.c value.h", names_join(project->compilations.at[1]->reads, " "));
	EXPECT_TRUE(program_shell(phrase("grep -q debug_line %s/sim", project->tree)));
}

static const char *why_refused(const char *build)
{
	struct study *study = program_study(build, NULL);
	struct project *project;

	study->diagnostics.notify = NULL;
	if (project_open(study, &project) != -EINVAL)
		return "(not refused)";
	return study->diagnostics.entries.at[study->diagnostics.entries.nr - 1]->cause;
}

TEST(clang_with_a_static_library_and_warnings_as_errors)
{
	program_write(SOURCES, "Makefile",
		      "CC = clang\nCFLAGS = -Wall -Werror -I. -include value.h -MD\n"
		      "sim: main.o libv.a\n\t$(CC) -o $@ main.o -L. -lv\n\tstrip $@\n"
		      "libv.a: value.o\n\tar rc $@ $<\n-include *.d\n");
	EXPECT_TRUE(program_shell(phrase("grep -q debug_line %s/sim",
					 check_versions(_metadata, NULL, "./sim")->tree)));
}

TEST(one_command_with_a_response_file_in_a_folder_with_spaces)
{
	program_write("my program/value.h", HEADER, "my program/value.c", LIBRARY,
		      "my program/main.c", MAIN, "my program/list", "main.c 'value.c' -o sim");
	ASSERT_EQ(0, chdir("my program"));
	check_versions(_metadata, phrase("cd '%s' && cc @list", phrase_take(getcwd(NULL, 0))),
		       "./sim");
}

TEST(a_makefile_that_is_not_safe_in_parallel)
{
	program_write(SOURCES, "Makefile",
		      "all: libv.a link\nlink: main.o\n\tcc -o sim main.o libv.a\n"
		      "libv.a: value.c\n\tsleep 0.3; cc -c value.c; ar rc $@ value.o\n");
	check_versions(_metadata, NULL, "./sim");
}

TEST(a_build_that_works_only_once)
{
	program_write(SOURCES);
	check_versions(_metadata, "mkdir out && cd out && cc ../main.c ../value.c", "out/a.out");
}

TEST(a_build_that_goes_by_a_stamp_leaves_no_stale_code)
{
	program_write(SOURCES, "Makefile", "done:\n\tcc -o sim main.c value.c\n\ttouch $@\n");
	check_versions(_metadata, NULL, "./sim");
	ASSERT_TRUE(program_shell("make"));
	EXPECT_TRUE(strstr(why_refused(NULL), "compiled no C file"));
}

TEST(a_tree_that_cmake_has_configured_and_built)
{
	struct project *project;

	program_write(
		SOURCES, "CMakeLists.txt",
		"cmake_minimum_required(VERSION 3.13)\nproject(sim C)\n"
		"add_library(value SHARED value.c)\nadd_executable(sim main.c)\n"
		"target_link_libraries(sim value)\ninstall(FILES value.h DESTINATION include)\n");
	ASSERT_TRUE(program_shell("cmake -B b && make -C b"));
	project = check_versions(_metadata, "cmake --build b", "b/sim");
	EXPECT_TRUE(project_installs(project, "value.h"));
	EXPECT_FALSE(project_installs(project, "value.c"));
	EXPECT_TRUE(list_with(project->links, output, "b/libvalue.so")->shared);
}

TEST(a_tree_that_meson_has_configured_and_built)
{
	struct project *project;

	program_write(
		SOURCES, "meson.build",
		"project('sim', 'c')\ninstall_headers('value.h')\n"
		"custom_target('note', output: 'note', command: ['sh', '-c', 'echo 1 >$0.2; echo',\n"
		"  meson.current_build_dir() / 'note'], env: {'A': 'a\\nb'}, capture: true,\n"
		"  build_by_default: true, build_always_stale: true)\n"
		"executable('sim', 'main.c', link_with: shared_library('value', 'value.c'))\n");
	ASSERT_TRUE(program_shell("meson setup b && ninja -C b"));
	project = check_versions(_metadata, "ninja -C b", "b/sim");
	EXPECT_TRUE(project_installs(project, "value.h"));
}

TEST(a_tree_that_autotools_and_libtool_have_built)
{
	struct project *project;

	program_write(
		SOURCES, "configure.ac",
		"AC_INIT([sim],[1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\n"
		"AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
		"Makefile.am",
		"lib_LTLIBRARIES = libv.la\nlibv_la_SOURCES = value.c\ninclude_HEADERS = value.h\n"
		"bin_PROGRAMS = sim\nsim_SOURCES = main.c\nsim_LDADD = libv.la\n");
	ASSERT_TRUE(program_shell("autoreconf -i && ./configure && make"));
	project = check_versions(_metadata, NULL, "./sim");
	EXPECT_TRUE(project_installs(project, "value.h"));
}

TEST(tests_of_the_compiler_are_no_part_of_the_program)
{
	program_write(
		SOURCES, "Makefile", MAKEFILE, "configure",
		"#!/bin/sh\nfor name in conftest try; do\n"
		"  echo 'int main(void) { return 0; }' >$name.c && cc -o $name $name.c && ./$name\n"
		"  echo nonsense >$name.c; cc -c $name.c; rm $name.c $name\ndone\n");
	check_versions(_metadata, "./configure && make", "./sim");
}

TEST(generated_sources_and_other_languages)
{
	struct project *project;

	program_write(
		"main.c",
		"#include \"part.c\"\nint made(void); int other(void);\n"
		"int main(void) { return made() + other() + PART; }\n",
		"part.c", "#define PART 1\n", "tool.c",
		"#include <stdio.h>\nint main(void) { return !puts(\"int made(void) { return 2; }\"); }\n",
		"other.cc", "extern \"C\" int other(void) { return 4; }\n", "empty.S", "",
		"Makefile",
		"sim: main.o made.o other.o empty.o\n\tclang -o $@ $^\n\trm made.c\n"
		"made.c: tool\n\t./tool >$@\nother.o: other.cc\n\tclang -c $<\n");
	project = program_open(NULL, "./sim");
	EXPECT_STREQ("made.c main.c tool.c", paths_of(project));
	EXPECT_STREQ("other.cc empty.S", names_join(project->foreign, " "));
	EXPECT_STREQ("main.c part.c", names_join(project->compilations.at[1]->reads, " "));
	EXPECT_TRUE(project_generates(project, "made.c"));
	EXPECT_FALSE(project_generates(project, "part.c"));
	EXPECT_STREQ("ended with status 7", program_output(project, project->original));
}

TEST(only_what_depends_on_a_change_is_compiled_again)
{
	struct project *project;
	struct version *version;

	program_write(SOURCES, "Makefile", MAKEFILE "%.o: %.c\n\tcc -c $<\n\techo $< >>$(LOG)\n");
	project = program_open(phrase("make LOG=%s", scratch_path("log")), "./sim");
	ASSERT_EQ(0,
		  project_build_changed(project, change("value.c", "int value(void) { return 5; }"),
					&version));
	EXPECT_STREQ("5", program_output(project, version));
	EXPECT_STREQ("main.c\nvalue.c\nvalue.c\n", program_read(scratch_path("log")));
}

TEST(a_precompiled_header_is_not_stale)
{
	program_write(SOURCES, "Makefile", MAKEFILE);
	check_versions(_metadata, "test -e made || gcc value.h; touch made; make CC=gcc", "./sim");
}

TEST(a_substitute_that_does_not_compile_gives_way_to_the_source)
{
	const char *files[2] = { NULL, scratch_file("bad.i", "nonsense") };
	bool fell_back[2] = {};
	struct project *project;
	struct version *version;

	program_write(SOURCES, "Makefile", MAKEFILE);
	project = program_open(NULL, "./sim");
	ASSERT_EQ(0,
		  project_build_substituted(project,
					    &(struct substitution){ files, .fell_back = fell_back },
					    &version));
	EXPECT_TRUE(!fell_back[0] && fell_back[1]);
	EXPECT_STREQ("1", program_output(project, version));
}

TEST(a_patch_is_built_in_a_clean_copy_and_flags_reach_every_file)
{
	static const char diff[] = "--- a/value.h\n+++ b/value.h\n@@ -1,2 +1,2 @@\n"
				   "-#define VALUE 1\n+#define VALUE 6\n int value(void);\n";
	struct project *project;
	struct version *version;

	program_write(SOURCES, "Makefile", MAKEFILE);
	ASSERT_TRUE(program_shell("make"));
	project = program_open(NULL, "./sim");
	ASSERT_EQ(0, project_build_patched(project, diff, strlen(diff), NULL, &version));
	EXPECT_STREQ("6", program_output(project, version));
	ASSERT_EQ(0, project_build_with_flags(project, change("value.h", "int value(void);"),
					      names_of("-DVALUE=7"), &version));
	EXPECT_STREQ("7", program_output(project, version));
}

TEST(a_failed_build_shows_the_end_of_its_log)
{
	program_write("main.c", "#error the reason\n");
	EXPECT_TRUE(strstr(why_refused("seq 1000; cc main.c"), "the reason"));
	EXPECT_FALSE(strstr(why_refused("seq 1000; cc main.c"), "\n900\n"));
}

TEST(a_wider_tree)
{
	struct study *study;
	struct project *project;

	program_write("value.h", HEADER, "value.c", LIBRARY, "sim/main.c", MAIN);
	ASSERT_EQ(0, chdir("sim"));
	EXPECT_TRUE(strstr(why_refused("cc -I.. main.c ../value.c"), "value.c"));
	study = program_study("cc -I.. main.c ../value.c", "./a.out");
	((struct settings *)study->settings)->root = "..";
	ASSERT_EQ(0, project_open(study, &project));
	EXPECT_STREQ("sim/main.c value.c", paths_of(project));
	EXPECT_STREQ("1", program_output(project, project->original));
}

TEST(a_tree_that_is_too_large_is_refused)
{
	program_write(SOURCES);
	ASSERT_TRUE(program_shell("truncate -s 5G data"));
	EXPECT_TRUE(strstr(why_refused(NULL), "too large"));
}

/* Opens the project as a command of its own would. Gives "built" or "kept", and then its output. */
static const char *reopen(void)
{
	struct project *project = program_open(phrase("touch %s; make", scratch_path("built")),
					       "./sim");
	const char *how = unlink(scratch_path("built")) ? "kept" : "built";

	how = phrase("%s %s %s", how, program_output(project, project->original),
		     output_with_header(project, "#define VALUE 9\nint value(void);\n"));
	unlink(scratch_path("built"));
	project_note_output(project, "fast.patch");
	study_clear(project->study);
	return how;
}

TEST(a_build_is_kept_until_what_it_depends_on_changes)
{
	const char *outside = scratch_file("outside.h", "#define VALUE 4\n");

	program_write(SOURCES, "Makefile", MAKEFILE);
	EXPECT_STREQ("built 1 9", reopen());
	program_add("fast.patch", "layoutlab's own");
	ASSERT_TRUE(program_shell("touch main.c"));
	EXPECT_STREQ("kept 1 9", reopen());
	program_add("value.h", phrase("#include \"%s\"\nint value(void);\n", outside));
	EXPECT_STREQ("built 4 9", reopen());
	scratch_file("outside.h", "#define VALUE 5\n");
	EXPECT_STREQ("built 5 9", reopen());
	setenv("CFLAGS", "-O1", 1);
	EXPECT_STREQ("built 5 9", reopen());
	ASSERT_TRUE(program_shell("truncate -s 100 $XDG_CACHE_HOME/layoutlab/builds/*/index"));
	EXPECT_STREQ("built 5 9", reopen());
	ASSERT_TRUE(program_shell("rm $XDG_CACHE_HOME/layoutlab/builds/*/preprocessed/0.i"));
	EXPECT_STREQ("built 5 9", reopen());
	EXPECT_STREQ("kept 5 9", reopen());
	EXPECT_TRUE(program_shell("! ls -d $XDG_CACHE_HOME/layoutlab/builds/*/copy"));
}

TEST(after_the_user_has_changed_a_file_only_that_is_compiled)
{
	const char *log = scratch_path("assembled");
	struct project *project;

	/* gcc finds its assembler through this variable, and starts it only if it really compiles. */
	program_write(SOURCES, "Makefile", "CC = gcc\nCFLAGS = -MD\n" MAKEFILE, "tools/as",
		      phrase("#!/bin/sh\necho \"$*\" | grep -o '[a-z]*\\.o' >>%s; exec as \"$@\"\n",
			     log));
	setenv("COMPILER_PATH", "tools", 1);
	study_clear(program_open(NULL, "./sim")->study);
	program_add("value.c", "int value(void) { return 8; }\n");
	project = program_open(NULL, "./sim");
	EXPECT_STREQ("8", program_output(project, project->original));
	EXPECT_STREQ("main.o\nvalue.o\nvalue.o\n", program_read(log));
	EXPECT_STREQ("main.c value.c", paths_of(project));
	EXPECT_TRUE(strstr(program_read(phrase("%s/main.d", project->tree)), "value.h"));
}

TEST(a_header_that_the_build_makes_from_a_changed_one_leaves_no_stale_code)
{
	program_write("value.h", HEADER, "value.c",
		      "#include \"made.h\"\nint value(void) { return VALUE; }\n", "main.c", MAIN,
		      "Makefile", MAKEFILE);
	check_versions(_metadata, "cp value.h made.h && make", "./sim");
}

TEST(two_commands_on_one_tree_keep_apart)
{
	struct project *first, *second;

	program_write(SOURCES, "Makefile", MAKEFILE);
	first = program_open(NULL, "./sim");
	second = program_open(NULL, "./sim");
	EXPECT_STRNE(first->tree, second->tree);
	EXPECT_STREQ("1", program_output(second, second->original));
	study_clear(second->study);
	EXPECT_STREQ("1", program_output(first, first->original));
}

TEST_HARNESS_MAIN
