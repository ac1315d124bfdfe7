// SPDX-License-Identifier: GPL-2.0
/* What reports say, and that a name stays text in every format. */
#include "kselftest_harness.h"
#include "support/saved.h"

/* As JSON spells it. */
#define HOSTILE "=<script>alert(1)</script>\\\"',;\\u001b[2J\\u009b\\u202e\\n$(id)"

static void update(json_t *tree, const char *json)
{
	json_auto_t *changes = json_loads(json, 0, NULL);

	json_object_update_recursive(tree, changes);
}

static bool fits_a_terminal(const char *text)
{
	size_t width = 0;

	for (const char *c = text; *c; c = g_utf8_next_char(c)) {
		gunichar u = g_utf8_get_char(c);

		width = u == '\n' ? 0 : width + 1 + g_unichar_iswide(u);
		if (width > 80 || (u != '\n' && !g_unichar_isprint(u))) {
			fprintf(stderr, "# too wide or not printable: %.100s\n",
				c - MIN(c - text, 80));
			return false;
		}
	}
	return true;
}

TEST(a_run_leads_with_its_verdict)
{
	static const char *const passages[] = {
		"the mix of sum_one and move over 20,000 records. soa is a struct of arrays, one for each field; aos is your array of structs. --layout soa",
		"It ties with hybrid;",
		"layout sum_one move soa 9.9x 3.9x hybrid",
		"best alone soa soa",
		"holds for one thread",
		"and prefetch_fills: this machine has no hardware counters",
	};
	static const char *const rest[] = { "in their pages: 0, 448, 896,", "sum_one 1 soa",
					    "0.062 100% L2 = soa", "Modelled, not measured" };
	json_auto_t *run = saved_result("run");
	g_autofree char *text = NULL;

	update(run,
	       "{\"verdict\": {\"layout\": \"soa\", \"ties\": [\"hybrid\"], \"speedup\": {\"median\": 3.9, \"low\": 3.7, \"high\": 4.1}}}");
	text = drawn(&terminal_medium, run);
	EXPECT_TRUE(g_str_has_prefix(
		text, "Use soa: 3.9x faster than aos (95% interval 3.7 to 4.1) for "));
	for (size_t i = 0; i < ARRAY_SIZE(passages); i++)
		EXPECT_TRUE(says(text, passages[i]));
	for (size_t i = 0; i < ARRAY_SIZE(rest); i++)
		EXPECT_TRUE(verbose_says(run, rest[i]));
	EXPECT_EQ(NULL, strstr(text, "memory cost only"));
	EXPECT_FALSE(g_regex_match_simple(" $", text, G_REGEX_MULTILINE, 0));
}

TEST(a_verdict_says_what_it_cannot)
{
	json_auto_t *run = saved_result_with("run", "\"described\":false", "\"described\":true");

	EXPECT_TRUE(table_says(run, "20,000 records (memory cost only)."));
	update(tree_at(run, "verdict.loops.0"), "{\"layout\": null, \"speedup\": null}");
	EXPECT_TRUE(table_says(run, "best alone (too noisy) soa"));
	EXPECT_TRUE(verbose_says(run, "sum_one 1 (too noisy)"));
	update(run, "{\"verdict\": {\"layout\": \"aos\"}}");
	EXPECT_TRUE(table_says(run, "Keep aos:"));
	while (json_array_size(tree_at(run, "layouts")) > 1)
		json_array_remove(tree_at(run, "layouts"), 1);
	EXPECT_TRUE(table_says(run, "Only aos was measured"));
	update(run,
	       "{\"verdict\": null, \"unavailable\": {\"verdict\": \"it is noisy\"}, \"machine\": {\"emulated\": true}}");
	EXPECT_TRUE(table_says(
		run,
		"No verdict for the mix of sum_one and move over 20,000 records: it is noisy."));
	EXPECT_TRUE(table_says(run, "emulated, so its times mean nothing"));
}

TEST(counts_stand_beside_the_model)
{
	json_auto_t *run = saved_result("run");

	update(row_of(run, "move", "aos"),
	       "{\"counters\": {\"l1_fills\": 10400, \"cycles\": 90000, \"a.b\": 20}, \"prefetch_share\": 0.9}");
	update(run,
	       "{\"tracks_time\": [{\"loop\": \"move\", \"counter\": \"l1_fills\", \"correlations\": {\"l1_fills\": 0.98}}],\"counting\": {\"figures\": {\"l1_fills\": {\"omits_prefetches\": true}}}}");
	EXPECT_TRUE(table_says(run, "--verbose gives the counters' figures"));
	EXPECT_TRUE(verbose_says(run, "layout L1 fills model"));
	EXPECT_TRUE(verbose_says(run, "aos 0.520 0.500"));
	EXPECT_TRUE(verbose_says(run, "90% layout cycles a.b soa - -"));
	EXPECT_TRUE(verbose_says(run, "aos 4.50 0.001"));
	EXPECT_TRUE(verbose_says(run, "the time of move follows l1_fills (r = 0.980)"));
	EXPECT_TRUE(verbose_says(run, "l1_fills leaves out prefetched lines"));
}

TEST(show_draws_holes_and_lines)
{
	json_auto_t *show = saved_result("show");

	EXPECT_TRUE(table_says(show, "112 bytes, aligned to 8, with 17 bytes (15%) of padding"));
	EXPECT_TRUE(table_says(show, "1 7 0 (hole)"));
	EXPECT_TRUE(table_says(show, "20 72 0-1 address char[72]"));
	EXPECT_TRUE(table_says(show, "106 6 1 (padding)"));
	EXPECT_TRUE(table_says(show, "aos: 4 records in 7 lines"));
	EXPECT_TRUE(table_says(
		show, "64 |address--------------------....|total==|r......|.......|id-----"));
	update(tree_at(show, "record.fields.1"), "{\"offset\": 60}");
	EXPECT_TRUE(table_says(show, "60 8 0-1 id unsigned long long straddles"));
}

TEST(a_long_field_takes_few_rows)
{
	struct run run __run = shell("layoutlab show point --add 1000000 --layout aos");

	EXPECT_TRUE(says(run.out, "1 record in 15,626 lines"));
	EXPECT_TRUE(says(run.out, "(15,624 more lines) 1000000 |"));
}

/* The bytes of one use in the map of @layout. */
static int mapped_bytes(const char *html, const char *layout, const char *use)
{
	g_autofree char *caption = g_strdup_printf("<figcaption><b>%s</b>", layout);
	g_autofree char *span = g_strdup_printf("class=\"%s\" style=\"--bytes:", use);
	const char *map = strstr(html, caption), *end = strstr(map, "</figure>");
	int bytes = 0;

	while ((map = strstr(map + 1, span)) && map < end)
		bytes += (int)strtol(map + strlen(span), NULL, 10);
	return bytes;
}

TEST(maps_show_used_wasted_and_padding_bytes)
{
	struct run run __run = shell("layoutlab model point --loop sum_one -n 1000 --format html");

	EXPECT_EQ(16 * 8, mapped_bytes(run.out, "aos", "used"));
	EXPECT_EQ(16 * 20, mapped_bytes(run.out, "aos", "wasted"));
	EXPECT_EQ(16 * 4, mapped_bytes(run.out, "aos", "padding"));
	EXPECT_EQ(16 * 8, mapped_bytes(run.out, "soa", "used"));
	EXPECT_EQ(0, mapped_bytes(run.out, "soa", "wasted"));
}

TEST(csv_has_a_row_for_each_measurement)
{
	json_auto_t *sweep = saved_result("sweep");
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	g_auto(GStrv) names = NULL;
	g_auto(GStrv) values = NULL;
	json_auto_t *row = json_object();

	update(tree_at(sweep, "results.0"),
	       "{\"ns_per_record\": {\"median\": 1.25, \"low\": null}, \"loop\": \"one\"}");
	text = drawn(NULL, sweep);
	lines = g_strsplit(g_strchomp(text), "\n", 0);
	ASSERT_EQ(1 + json_array_size(tree_at(sweep, "results")), g_strv_length(lines));
	names = g_strsplit(lines[0], ",", 0);
	values = g_strsplit(lines[1], ",", 0);
	ASSERT_EQ(g_strv_length(names), g_strv_length(values));
	for (size_t i = 0; names[i]; i++)
		json_object_set_new(row, names[i], json_string(values[i]));
	EXPECT_STREQ("one", string_at(row, "loop"));
	EXPECT_STREQ("1.25", string_at(row, "ns_per_record"));
	EXPECT_STREQ("", string_at(row, "ns_per_record_low"));
	EXPECT_STREQ("50", string_at(row, "model_lines"));
	EXPECT_STREQ("particle8", string_at(row, "record"));
	EXPECT_STREQ("false", string_at(row, "emulated"));
}

TEST(hostile_names_stay_text)
{
	static const char *const names[] = { "\"soa\"",	    "\"move\"",	     "\"x\"",
					     "\"total\"",   "\"particle8\"", "\"order\",",
					     "\"read_all\"" };
	g_auto(GStrv) kinds = g_strsplit(SAVED_KINDS, " ", 0);
	json_auto_t *run = saved_result_with("run", "\"move\"", "\"" HOSTILE "\"");
	g_autofree char *csv = drawn(NULL, run);
	g_autofree char *escaped = drawn(&html_medium, run);

	EXPECT_TRUE(says(csv, "\"'=<script>alert(1)</script>\"\"',;\\x1b[2J\\xc2\\x9b"));
	EXPECT_TRUE(says(escaped, "=&lt;script&gt;alert(1)&lt;/script&gt;&quot;"));
	for (char **kind = kinds; *kind; kind++) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			json_auto_t *result = saved_result_with(*kind, names[i],
								strchr(names[i], ',') ?
									"\"" HOSTILE "\"," :
									"\"" HOSTILE "\"");
			g_autofree char *table = drawn(&terminal_medium, result);
			g_autofree char *html = drawn(&html_medium, result);
			g_autofree char *verbose = drawn_verbosely(&terminal_medium, result);

			ASSERT_NE(NULL, result);
			EXPECT_TRUE(fits_a_terminal(verbose));
			EXPECT_TRUE(fits_a_terminal(table));
			EXPECT_EQ(NULL, strstr(html, "<script"));
			EXPECT_EQ(NULL, strstr(html, "\"',"));
			EXPECT_EQ(NULL, strchr(html, '\033'));
		}
	}
}

TEST(a_long_layout_is_folded_so_that_a_shell_reads_it_back)
{
	g_autoptr(GString) name = g_string_new("\"it's");
	json_auto_t *run = NULL;
	g_autofree char *text = NULL;
	struct run echo __run = {};
	char *option;

	for (int i = 0; i < 30; i++)
		g_string_append_printf(name, "%cfield_%d_\u5e45$x", i % 3 ? ',' : '/', i);
	g_string_append(name, "/*\"");
	run = saved_result_with("run", "\"soa\"", name->str);
	update(run, "{\"verdict\": {\"ties\": []}}");
	json_object_set(tree_at(run, "verdict"), "layout", tree_at(run, "layouts.1.name"));
	text = drawn(&terminal_medium, run);
	EXPECT_TRUE(fits_a_terminal(text));
	EXPECT_TRUE(says(text, "Use grouping-1: "));
	option = strstr(text, "--layout");
	*strstr(option, "\n\n") = '\0';
	echo = shell("printf '\"%%.0s%%s\"' %s", option);
	EXPECT_STREQ(name->str, echo.out);
}

/* A word that just misses the first line takes a second piece, however short. */
TEST(a_layout_of_any_length_is_spelt_once)
{
	for (int length = 70; length < 84; length++) {
		const char *name = phrase("%0*d", length, 7);
		json_auto_t *run = saved_result_with("run", "\"soa\"", phrase("\"%s\"", name));
		g_autofree char *text = drawn(&terminal_medium, run);
		char *option = strstr(text, "--layout");
		struct run echo __run = {};

		ASSERT_EQ(option, g_strrstr(text, "--layout"));
		*strstr(option, "\nIt ties") = '\0';
		echo = shell("printf '%%.0s%%s' %s", option);
		EXPECT_STREQ(name, echo.out);
	}
}

static void damage(json_t *tree, GRand *dice, const json_t *junk)
{
	const char *key;
	json_t *item;
	size_t i;

	json_array_foreach(tree, i, item)
		damage(item, dice, junk);
	json_object_foreach(tree, key, item) {
		if (g_rand_int_range(dice, 0, 12) || !strcmp(key, "kind"))
			damage(item, dice, junk);
		else
			json_object_set(tree, key,
					json_array_get(junk,
						       g_rand_int(dice) % json_array_size(junk)));
	}
}

TEST(any_tree_is_drawn_within_bounds)
{
	json_auto_t *junk = json_loads(
		"[null, 0, -1, 1, 63, 1e-300, 1e308, -1e308, 9223372036854775807, true, \"\", [], {}, [7],\"\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45\u5e45 a_name_that_goes_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_and_on_for_ever\"]",
		0, NULL);
	g_auto(GStrv) kinds = g_strsplit(SAVED_KINDS, " ", 0);
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);

	for (guint round = 0; round < 25 * g_strv_length(kinds); round++) {
		json_auto_t *result = saved_result(kinds[round % g_strv_length(kinds)]);
		g_autofree char *table = NULL;
		g_autofree char *html = NULL;

		damage(result, dice, junk);
		g_free(drawn(&terminal_medium, result));
		table = drawn_verbosely(&terminal_medium, result);
		html = drawn(&html_medium, result);
		g_free(drawn(NULL, result));
		ASSERT_TRUE(fits_a_terminal(table));
		ASSERT_EQ(NULL, strstr(html, "nan%"));
		ASSERT_EQ(NULL, strstr(html, "inf%"));
	}
}

TEST(colour_is_for_terminals_that_want_it)
{
	static const char draw[] = "layoutlab report " SAVED "run.json";
	struct run terminal __run =
		shell("TERM=xterm NO_COLOR= script -qec '%s' /dev/null </dev/null", draw);
	struct run plain __run =
		shell("TERM=xterm NO_COLOR=1 script -qec '%s' /dev/null </dev/null", draw);
	struct run piped __run = shell("TERM=xterm NO_COLOR= %s", draw);

	EXPECT_TRUE(g_str_has_prefix(terminal.out, "\033[1mUse "));
	EXPECT_TRUE(g_str_has_prefix(plain.out, "Use "));
	EXPECT_EQ(NULL, strchr(plain.out, '\033'));
	EXPECT_EQ(NULL, strchr(piped.out, '\033'));
}

TEST(the_legend_tells_two_sizes_of_line_apart)
{
	json_auto_t *wide = cli_json("model point -n 100 --cache 32K:8:128");

	EXPECT_TRUE(table_says(wide, "are of 64 bytes, but L1 misses are of 128 bytes."));
}

TEST_HARNESS_MAIN
