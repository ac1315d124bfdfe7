// SPDX-License-Identifier: GPL-2.0
/* The manual's commands run and print what it shows, and its links lead somewhere. */
#include <glob.h>

#include "kselftest_harness.h"
#include "support/cli.h"

/* One test runs every command of the manual. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 900

/* Calls @check with the first group of each match of @pattern in each page. Returns how many. */
static u32 for_matches(const char *pattern, bool (*check)(const char *page, const char *match),
		       u32 *failures)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
	u32 nr = 0;
	glob_t pages;

	glob("{README.md,docs/*.md}", GLOB_BRACE, NULL, &pages);
	for (size_t i = 0; i < pages.gl_pathc; i++) {
		g_autoptr(GMatchInfo) info = NULL;
		g_autofree char *text = NULL;

		g_file_get_contents(pages.gl_pathv[i], &text, NULL, NULL);
		for (g_regex_match(regex, text, 0, &info); g_match_info_matches(info);
		     g_match_info_next(info, NULL)) {
			g_autofree char *match = g_match_info_fetch(info, 1);

			*failures += !check(pages.gl_pathv[i], match);
			nr++;
		}
	}
	globfree(&pages);
	return nr;
}

/* Each page starts from a fresh copy of the examples. A line of "..." stands for any output. */
static bool block_runs(const char *page, const char *block)
{
	g_autofree char *name = g_path_get_basename(page);
	g_auto(GStrv) lines = g_strsplit(block, "\n", 0);
	const char *folder = scratch_path(name);
	struct run run __run = {};
	bool good = true;

	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, "$ ")) {
			run_clear(&run);
			run = shell("{ [ -d %s ] || cp -r docs/examples %s; } && cd %s && {\n%s\n}",
				    folder, folder, folder, *line + 2);
			if (run.status)
				fprintf(stderr, "# %s: %s: status %d: %s\n", page, *line,
					run.status, run.err);
			good &= !run.status;
		} else if (**line && strcmp(*line, "...") && !strstr(run.out ?: "", *line)) {
			fprintf(stderr, "# %s shows '%s', which is not in: %s\n", page, *line,
				run.out ?: "");
			good = false;
		}
	}
	return good;
}

/* An anchor is a heading in lower case, with dashes for its spaces and no other punctuation. */
static bool has_heading(const char *text, const char *anchor)
{
	g_autoptr(GString) pattern = g_string_new("^#+ \\W*");

	for (; *anchor; anchor++)
		g_string_append_printf(pattern, *anchor == '-' ? "[ %c]" : "[^\\w\\s]*%c[^\\w\\s]*",
				       *anchor);
	g_string_append_c(pattern, '$');
	return g_regex_match_simple(pattern->str, text, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static bool link_leads_somewhere(const char *page, const char *link)
{
	g_auto(GStrv) parts = g_strsplit(link, "#", 2);
	g_autofree char *folder = g_path_get_dirname(page);
	g_autofree char *path = *parts[0] ? g_build_filename(folder, parts[0], NULL) :
					    g_strdup(page);
	g_autofree char *text = NULL;

	if (parts[1] ? g_file_get_contents(path, &text, NULL, NULL) && has_heading(text, parts[1]) :
		       g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	fprintf(stderr, "# %s links to %s\n", page, link);
	return false;
}

TEST(commands_run)
{
	u32 failures = 0;

	EXPECT_GE(for_matches("^```console$(.*?)^```", block_runs, &failures), 10);
	EXPECT_EQ(0, failures);
}

TEST(links_lead_somewhere)
{
	u32 failures = 0;

	EXPECT_GE(for_matches("\\]\\(([\\w./#-]+)\\)", link_leads_somewhere, &failures), 20);
	EXPECT_EQ(0, failures);
}

TEST_HARNESS_MAIN
