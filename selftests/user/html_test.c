// SPDX-License-Identifier: GPL-2.0
/* Reports as a browser lays them out. */
#include "kselftest_harness.h"
#include "support/saved.h"

#define CHROMIUM                                                                          \
	"chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync " \
	"--disable-background-networking --disable-component-update $([ $(id -u) = 0 ] && echo --no-sandbox)"

#define HOSTILE \
	"\"\\\"'><img src=x id=planted>a_name_that_is_far_too_long_for_the_screen_of_any_phone_to_hold\""

/* Writes a line for each frame: what is wrong with it, or "fine". */
static const char inspector[] =
	"<script>onload = () => document.body.textContent = [...frames_()].map(inspect).join(' ');\n"
	"const frames_ = () => document.querySelectorAll('iframe');\n"
	"function inspect(frame) {\n"
	"  const page = frame.contentDocument, one = s => page.querySelector(s);\n"
	"  const box = e => e.getBoundingClientRect(), all = s => [...page.querySelectorAll(s)];\n"
	"  const red = key => parseInt(getComputedStyle(page.body)[key].slice(4));\n"
	"  const faults = {\n"
	"    overflows: page.documentElement.scrollWidth > frame.clientWidth,\n"
	"    planted: one('#planted'),\n"
	"    fetches: one('script, link, [src], [href]'),\n"
	"    answer_not_first: one('header + h1') === null,\n"
	"    wrong_scheme: red('backgroundColor') < 128 != (frame.style.colorScheme == 'dark'),\n"
	"    faint: Math.abs(red('backgroundColor') - red('color')) < 180,\n"
	"    no_chart: /run|sweep|explain/.test(frame.title) && !one('.series title'),\n"
	"    stray_point: all('.series path').some(p => box(p).width < 5 ||\n"
	"      box(p).left < box(p.closest('.plot')).left || box(p).right > box(p.closest('.plot')).right),\n"
	"    no_map: !/ops|compare/.test(frame.title) && !one('.maps .used[title]'),\n"
	"  };\n"
	"  return `[${frame.title}:${Object.keys(faults).filter(k => faults[k]).join() || 'fine'}]`;\n"
	"}</script>\n";

static void add_frame(GString *page, const char *kind, const json_t *result, const char *style)
{
	g_autofree char *html = drawn(&html_medium, result);
	g_autofree char *escaped = g_markup_escape_text(html, -1);

	g_string_append_printf(page, "<iframe title=%s style='%s' srcdoc=\"%s\"></iframe>\n", kind,
			       style, escaped);
}

TEST(every_kind_works_on_a_phone_and_in_the_dark)
{
	g_auto(GStrv) kinds = g_strsplit(SAVED_KINDS, " ", 0);
	g_autoptr(GString) page = g_string_new("<!DOCTYPE html><meta charset=utf-8>");
	struct run run __run = {};

	g_string_append(page, inspector);
	for (char **kind = kinds; *kind; kind++) {
		json_auto_t *plain = saved_result(*kind);
		json_auto_t *hostile = saved_result_with(
			*kind, strcmp(*kind, "show") ? "\"soa\"" : "\"total\"", HOSTILE);

		add_frame(page, *kind, plain, "width: 1000px; color-scheme: dark");
		add_frame(page, *kind, hostile, "width: 360px; color-scheme: light");
	}
	run = shell(CHROMIUM " --user-data-dir='%s' --dump-dom 'file://%s'",
		    scratch_path("profile"), scratch_file("frames.html", page->str));
	ASSERT_NE(NULL, strstr(run.out, "<body>"))
	TH_LOG("%s", run.err);
	for (char **kind = kinds; *kind; kind++) {
		g_autofree char *fine = g_strdup_printf("[%s:fine] [%s:fine]", *kind, *kind);

		EXPECT_TRUE(says(strstr(run.out, "<body>"), fine));
	}
}

TEST_HARNESS_MAIN
