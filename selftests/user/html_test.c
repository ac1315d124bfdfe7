// SPDX-License-Identifier: GPL-2.0
/* Reports as a browser lays them out. */
#include "kselftest_harness.h"
#include "support/saved.h"

#define CHROMIUM                                                                          \
	"chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync " \
	"--disable-background-networking --disable-component-update $([ $(id -u) = 0 ] && echo --no-sandbox)"

#define HOSTILE \
	"\"\\\"'><img src=x id=planted>a_name_that_is_far_too_long_for_the_screen_of_any_phone_to_hold\""

/* Writes what is wrong with each frame, or "fine". */
#define INSPECTOR "selftests/user/data/inspect.js"

static void add_frame(GString *page, const char *kind, const json_t *result, int width,
		      const char *scheme)
{
	g_autofree char *html = drawn_verbosely(&html_medium, result);
	g_autofree char *escaped = g_markup_escape_text(html, -1);

	g_string_append_printf(
		page,
		"<iframe title=%s style='width: %dpx; height: 700px; color-scheme: %s' srcdoc=\"%s\"></iframe>\n",
		kind, width, scheme, escaped);
}

TEST(every_kind_works_on_a_phone_and_a_desktop_and_in_the_dark)
{
	g_auto(GStrv) kinds = g_strsplit(SAVED_KINDS, " ", 0);
	g_autoptr(GString) page = g_string_new("<!DOCTYPE html><meta charset=utf-8>");
	g_autofree char *inspector = NULL;
	struct run run __run = {};

	ASSERT_TRUE(g_file_get_contents(INSPECTOR, &inspector, NULL, NULL));
	g_string_append_printf(page, "<script>%s</script>\n", inspector);
	for (char **kind = kinds; *kind; kind++) {
		json_auto_t *plain = saved_result(*kind);
		json_auto_t *hostile = saved_result_with(
			*kind, strcmp(*kind, "show") ? "\"soa\"" : "\"total\"", HOSTILE);

		add_frame(page, *kind, plain, 1280, "light");
		add_frame(page, *kind, plain, 390, "dark");
		add_frame(page, *kind, hostile, 1280, "dark");
		add_frame(page, *kind, hostile, 390, "light");
	}
	run = shell(CHROMIUM " --user-data-dir='%s' --dump-dom 'file://%s'",
		    scratch_path("profile"), scratch_file("frames.html", page->str));
	ASSERT_NE(NULL, strstr(run.out, "<body>"))
	TH_LOG("%s", run.err);
	for (char **kind = kinds; *kind; kind++) {
		g_autofree char *fine = g_strdup_printf("[%s:fine] [%s:fine] [%s:fine] [%s:fine]",
							*kind, *kind, *kind, *kind);

		EXPECT_TRUE(says(strstr(run.out, "<body>"), fine));
	}
}

TEST(the_evidence_is_folded_unless_it_is_asked_for)
{
	json_auto_t *run = saved_result("run");
	g_autofree char *brief = drawn(&html_medium, run);
	g_autofree char *verbose = drawn_verbosely(&html_medium, run);
	char *fold = strstr(brief, "<details><summary>All the evidence");

	ASSERT_NE(NULL, fold);
	EXPECT_TRUE(says(fold, "Modelled: move"));
	EXPECT_TRUE(says(verbose, "<details open><summary>All the evidence"));
	*fold = '\0';
	EXPECT_TRUE(says(brief, "no hardware counters"));
	EXPECT_EQ(g_strrstr(brief, "<table>"), strstr(brief, "<table>"));
}

TEST(a_sweep_marks_where_the_winner_changes)
{
	json_auto_t *sweep = saved_result("sweep");
	g_autofree char *html = drawn(&html_medium, sweep);

	EXPECT_TRUE(says(html, "changes to soa at 250 records and to aos at 2,000 records."));
	EXPECT_TRUE(g_regex_match_simple("class=\"count\"[^>]*>2,000<", html, 0, 0));
}

TEST(tune_shows_the_record_its_loops_and_the_patch)
{
	static const char *const passages[] = { "<i class=\"written\"", "data-label=\"loop\"",
						"struct body, before and after",
						"<span class=\"added\">+" };
	json_auto_t *tune = saved_result("tune");
	g_autofree char *html = drawn(&html_medium, tune);

	for (size_t i = 0; i < ARRAY_SIZE(passages); i++)
		EXPECT_TRUE(says(html, passages[i]));
}

TEST_HARNESS_MAIN
