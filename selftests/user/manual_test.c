// SPDX-License-Identifier: GPL-2.0
/* The manual's commands run, and its links lead somewhere. */
#include <glob.h>

#include "kselftest_harness.h"
#include "support/cli.h"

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

/* Each page starts from a fresh copy of the examples. */
static bool block_runs(const char *page, const char *block)
{
	g_autofree char *name = g_path_get_basename(page);
	g_auto(GStrv) lines = g_strsplit(block, "\n", 0);
	const char *folder = scratch_path(name);
	bool good = true;

	for (char **line = lines; *line; line++) {
		struct run run __run = {};

		if (!g_str_has_prefix(*line, "$ "))
			continue;
		run = shell("{ [ -d %s ] || cp -r docs/examples %s; } && cd %s && {\n%s\n}", folder,
			    folder, folder, *line + 2);
		if (run.status)
			fprintf(stderr, "# %s: %s: status %d: %s\n", page, *line, run.status,
				run.err);
		good &= !run.status;
	}
	return good;
}

static bool link_leads_somewhere(const char *page, const char *link)
{
	g_autofree char *folder = g_path_get_dirname(page);
	g_autofree char *path = g_build_filename(folder, link, NULL);

	if (g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	fprintf(stderr, "# %s links to %s\n", page, link);
	return false;
}

FIXTURE(manual)
{
	u32 failures;
};

FIXTURE_SETUP(manual)
{
}

FIXTURE_TEARDOWN(manual)
{
}

TEST_F_TIMEOUT(manual, commands_run, 900)
{
	EXPECT_GE(for_matches("^```console$(.*?)^```", block_runs, &self->failures), 10);
	EXPECT_EQ(0, self->failures);
}

TEST_F(manual, links_lead_somewhere)
{
	EXPECT_GE(for_matches("\\]\\((?!https:)([\\w./-]+)(#[\\w-]+)?\\)", link_leads_somewhere,
			      &self->failures),
		  20);
	EXPECT_EQ(0, self->failures);
}

TEST_HARNESS_MAIN
