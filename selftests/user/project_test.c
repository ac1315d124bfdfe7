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

static const char *text_in(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return phrase_take(text) ?: "(missing)";
}

static const char *output_of(struct project *project, struct version *version)
{
	struct outcome outcome;

	if (project_run(project, version, &(struct launch){}, &outcome) ||
	    project_check_ran(project, &outcome))
		return "(failed)";
	return outcome.status ? project_describe_end(&outcome) : text_in(outcome.out);
}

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
	return output_of(project, version);
}

/* value() calls a function that only the further link arguments have. */
static const char *output_substituted(struct project *project)
{
	const char **files = pool_array(pool_scratch(), const char *, project->compilations.nr);
	struct run made __run = shell("cc -fPIC -c -o %s %s", scratch_path("extra.o"),
				      scratch_file("extra.c", "int extra(void) { return 3; }"));
	struct version *version;

	for (u32 i = 0; i < project->compilations.nr; i++)
		if (!strcmp(project->compilations.at[i]->path, "value.c"))
			files[i] = scratch_file(
				"other.i",
				"int extra(void); int value(void) { int unused; return extra(); }\n");
	if (project_build_substituted(
		    project, &(struct substitution){ files, names_of(scratch_path("extra.o")) },
		    &version))
		return "(not built)";
	return output_of(project, version);
}

static const char *paths_of(const struct project *project)
{
	return names_join(list_names(project->compilations, path), " ");
}

static const char *state_of_tree(void)
{
	struct run run __run = shell("find . -printf '%%p %%s %%C@\\n' | sort | cksum");

	return phrase("%s", run.out);
}

static bool succeeds(const char *command)
{
	struct run run __run = shell("%s", command);

	if (run.status)
		fprintf(stderr, "# %s: %s%s\n", command, run.out, run.err);
	return !run.status;
}

/* What every build of SOURCES must do. */
static struct project *check_versions(struct __test_metadata *_metadata, const char *build,
				      const char *command)
{
	const char *before = state_of_tree();
	struct project *project = program_open(build, command);

	EXPECT_STREQ("main.c value.c", paths_of(project));
	EXPECT_STREQ("1", output_of(project, project->original));
	EXPECT_STREQ("2", output_with_header(project, "#define VALUE 2\nint value(void);\n"));
	EXPECT_STREQ("3", output_substituted(project));
	EXPECT_STREQ("1", output_of(project, project->original));
	EXPECT_STREQ(before, state_of_tree());
	return project;
}

TEST(a_tree_that_make_has_built)
{
	struct project *project;

	program_write(SOURCES, "Makefile", MAKEFILE);
	ASSERT_TRUE(succeeds("make"));
	project = check_versions(_metadata, NULL, "./sim");
	EXPECT_EQ(0, project->foreign.nr);
	EXPECT_STREQ("value.c value.h", names_join(project->compilations.at[1]->reads, " "));
	EXPECT_TRUE(succeeds(phrase("grep -q debug_line %s/sim", project->tree)));
}

TEST_HARNESS_MAIN
