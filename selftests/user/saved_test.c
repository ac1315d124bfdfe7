// SPDX-License-Identifier: GPL-2.0
/* Saving results, reading them back, and the schema. */
#include "kselftest_harness.h"
#include "support/saved.h"

#define QUICK "--backend user --time 0.01 --layout soa"
#define SHOW "layoutlab show point"

/* In the scratch folder. */
#define in_scratch(line) shell("cd '%s' && %s", scratch_path(""), line)

/* Makes a key that the schema does not describe a failure. */
static void close_objects(json_t *rule)
{
	const char *key;
	json_t *member;

	json_object_foreach(rule, key, member)
		close_objects(member);
	if (tree_at(rule, "properties") && tree_at(rule, "type"))
		json_object_set(rule, "additionalProperties", json_false());
}

TEST(every_command_follows_the_schema)
{
	static const char *const commands[] = {
		"show order --cflags ''",
		"show btf:list_head",
		"model docs/examples/orders.c -n 1000",
		"run point -n 1000 --loop l,read=x,order=random " QUICK,
		"sweep point --loop sum_one --from 500 -n 1000 " QUICK,
		"explain point --loop sum_one -n 1000 " QUICK,
		"ops point --loop sum_one -n 1000 --time 0.01 --layout soa",
		"compare " SAVED "run.json " SAVED "run.json",
	};
	static const char *const never_redrawn[] = { "list", "doctor" };
	json_auto_t *schema = json_load_file("docs/result.schema.json", 0, NULL);
	g_autoptr(GString) files = g_string_new(NULL);
	struct run valid __run = {}, invalid __run = {};
	const char *strict;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		json_auto_t *result = cli_json("%s", commands[i]);
		g_autofree char *name = g_strdup_printf("%zu.json", i);
		const char *path = scratch_result(name, result);
		json_auto_t *again = cli_json("report '%s'", path);

		EXPECT_TRUE(json_equal(result, again));
		g_string_append_printf(files, " -i '%s'", path);
	}
	for (size_t i = 0; i < ARRAY_SIZE(never_redrawn); i++) {
		json_auto_t *output = cli_json("%s", never_redrawn[i]);

		g_string_append_printf(files, " -i '%s'", scratch_result(never_redrawn[i], output));
	}
	close_objects(schema);
	strict = scratch_result("schema.json", schema);
	valid = shell("/usr/bin/jsonschema %s $(printf ' -i %%s' " SAVED "*) '%s'", files->str,
		      strict);
	EXPECT_EQ(0, valid.status)
	TH_LOG("%s", valid.err);
	invalid = shell("sed s/straddling_share/unheard_of/ " SAVED
			"show.json | /usr/bin/jsonschema '%s'",
			strict);
	EXPECT_TRUE(says(invalid.err, "'unheard_of' was unexpected"));
}

/* Whether @whole has each value of @part, in the same place. */
static bool holds(const json_t *whole, json_t *part)
{
	bool all = json_array_size(whole) == json_array_size(part);
	const char *key;
	json_t *item;
	size_t i;

	if (json_is_number(part))
		return number_of(whole) == number_of(part);
	if (!whole || !(json_is_object(part) || json_is_array(part)))
		return json_equal(whole, part);
	json_object_foreach(part, key, item)
		all &= holds(json_object_get(whole, key), item);
	json_array_foreach(part, i, item)
		all &= holds(json_array_get(whole, i), item);
	return all;
}

/* What is drawn comes from the structs, so they must have a member for every key. */
TEST(format_1_loads_whole)
{
	g_auto(GStrv) kinds = g_strsplit(SAVED_KINDS, " ", 0);

	for (char **kind = kinds; *kind; kind++) {
		json_auto_t *document = saved_result(*kind), *again = NULL;
		struct result result __cleared = {};

		format_load(&result, document);
		again = format_save(&result);
		EXPECT_TRUE(holds(again, document)) TH_LOG("%s", *kind);
	}
}

TEST(a_key_of_a_later_version_is_saved_again)
{
	json_auto_t *later = saved_result_with("run", "\"samples\"", "\"unheard_of\"");
	json_auto_t *again = cli_json("report '%s'", scratch_result("later.json", later));

	EXPECT_TRUE(json_equal(later, again));
}

TEST(format_1_is_still_drawn)
{
	static const char *const answers[][2] = {
		{ "show", "order: 6 fields in 112 bytes" },
		{ "model",
		  "soa touches the fewest lines for sum_one over 2,000,000 records: 125,000 against 1,000,000 in aos." },
		{ "run", "Use soa: " },
		{ "explain", "A gap is the time of aos over that of soa." },
		{ "sweep",
		  "soa wins from 250 to 1,700 records (L1 to L2): 1.04x to 1.10x faster than aos." },
		{ "ops", "For the loop move, converting 20,000 records to soa has paid after " },
		{ "compare", "Regression: particle8 grew from 32 to 40 bytes." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		struct run table __run = shell("layoutlab report " SAVED "%s.json", answers[i][0]);
		struct run html __run = shell("layoutlab report " SAVED "%s.json --format html",
					      answers[i][0]);

		EXPECT_TRUE(says(table.out, answers[i][1]));
		EXPECT_TRUE(says(html.out, answers[i][1]));
	}
}

TEST(a_report_is_identical_to_the_original)
{
	struct run run __run = in_scratch(
		"m='layoutlab model order -n 777'; $m -o saved.json && for f in table csv html; do $m --format $f >original && layoutlab report saved.json --format=$f | cmp - original && echo same; done; layoutlab report - <saved.json -o again.json && cmp saved.json again.json");

	EXPECT_EQ(0, run.status);
	EXPECT_STREQ("same\nsame\nsame\n", run.out);
}

TEST(a_result_survives_an_editor)
{
	struct run run __run = in_scratch(
		SHOW
		" -o a.json; (printf '\\357\\273\\277\\r\\n'; sed 's/$/\\r/' a.json; echo) >'b c.json'; layoutlab report a.json >a; layoutlab report 'b c.json' | cmp - a");

	EXPECT_EQ(0, run.status);
}

TEST(what_is_not_a_result_is_refused)
{
	static const char *const cases[][2] = {
		{ "", "is empty" },
		{ "{\"format\": 1, \"record\": {", "truncated" },
		{ "{\"format\": 1, \"record\": {\"na", "truncated" },
		{ "{\"format\": 1, \"record\": nu", "truncated" },
		{ "loop,layout\n", ":1: not valid JSON" },
		{ "[1, 2]", "not a layoutlab result" },
		{ "{\"benchmarks\": []}", "not a layoutlab result" },
		{ "{\"format\": 1, \"kind\": \"doctor\"}", "cannot be redrawn" },
		{ "{\"format\": 1, \"kind\": \"list\"}", "cannot be redrawn" },
		{ "{\"format\": 2}", "format 2, which is newer" },
		{ "{\"format\": 1}", "record is missing" },
		{ "{\"format\": 1, \"kind\": \"dance\"}", "kind has an unknown value" },
		{ "{\"format\": 1, \"results\": [{\"count\": \"9\"}]}",
		  "results[0].count has the wrong type" },
		{ "{\"format\": 1, \"record\": {\"size\": -1}}", "record.size is too small" },
	};
	g_autofree char *deep = g_strnfill(100000, '[');

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(cli_refuses(2, cases[i][1], "report '%s'",
					scratch_file("bad.json", cases[i][0])));
	EXPECT_TRUE(cli_refuses(2, "depth", "report '%s'", scratch_file("bad.json", deep)));
	EXPECT_TRUE(cli_refuses(2, "not valid JSON", "report /dev/zero"));
	EXPECT_TRUE(cli_refuses(2, "Is a directory", "report docs"));
	EXPECT_TRUE(cli_refuses(2, "No such file", "report nowhere.json"));
}

TEST(the_extension_chooses_the_format)
{
	struct run run __run = in_scratch("for f in a.json a.CSV a.htm a.txt a; do " SHOW
					  " -o $f; head -c 5 $f; done; " SHOW
					  " -o b.csv --format json; head -c 1 b.csv");

	EXPECT_STREQ("{\n  \"name,<!DOCpointpoint{", run.out);
	EXPECT_TRUE(cli_refuses(2, "table|json|csv|html", "show point --format xml"));
}

TEST(a_bad_path_is_found_before_any_work)
{
	/* The target is bad too, and is never reached. */
	EXPECT_TRUE(
		cli_refuses(2, "cannot write", "run nothing -o '%s'", scratch_path("no/a.json")));
	EXPECT_TRUE(cli_refuses(2, "Is a directory", "sweep nothing -o '%s'", scratch_path("")));
	EXPECT_TRUE(
		cli_refuses(2, "Not a directory", "run nothing -o '%s/a'", scratch_file("f", "")));
	EXPECT_TRUE(cli_refuses(1, "No space left", "show point -o /dev/full"));
}

TEST(a_file_is_replaced_only_by_a_complete_one)
{
	struct run run __run = in_scratch(
		"echo old >a.html; layoutlab show nothing -o a.html; (trap '' XFSZ; ulimit -f 1; " SHOW
		" -o a.html; echo $?); cat a.html; ls");

	EXPECT_STREQ("1\nold\na.html\n", run.out);
}

TEST(links_pipes_and_logs_are_written_through)
{
	struct run run __run = in_scratch(
		"mkdir d; ln -s new d/link; " SHOW " -o d/link; chmod 600 d/new; " SHOW
		" -o d/link; stat -c %a d/new; test -L d/link && head -c 5 d/new; mkfifo pipe; " SHOW
		" -o pipe & head -c 5 pipe; wait; echo first >log; " SHOW
		" -o /dev/stdout >>log; head -c 11 log; test -p pipe");

	EXPECT_EQ(0, run.status);
	EXPECT_STREQ("600\npointpointfirst\npoint", run.out);
}

TEST(an_input_is_never_overwritten)
{
	static const char *const commands[] = {
		"emit a.h --layout soa -o a.h",
		"run a.h:s --loop l,read=x -o link",
		"show a.o:s -o ./a.o",
		"model point --order file:order -o order",
		"report a.json --format table -o a.json",
		"report - -o a.json <a.json",
		"compare b.json a.json -o a.json",
	};
	struct run made __run = in_scratch(
		"echo 'struct s { int x; } v;' >a.h && ln -s a.h link && gcc -g -c -xc a.h -o a.o && echo 1 >order && " SHOW
		" -o a.json && cp a.json b.json");

	ASSERT_EQ(0, made.status);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		struct run run __run = shell("cd '%s' && layoutlab %s", scratch_path(""),
					     commands[i]);

		EXPECT_EQ(2, run.status);
		EXPECT_TRUE(says(run.err, "would overwrite the input"));
	}
}

TEST_HARNESS_MAIN
