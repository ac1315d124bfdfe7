// SPDX-License-Identifier: GPL-2.0
/* What is read from a user's C file: its record, its loops, and why a loop is refused. */
#include "kselftest_harness.h"
#include "support/cli.h"

#define DATA "selftests/user/data/c/"

/* The compiler's own view of the record that the tests parse. */
#include "data/c/members.h"

#define AT(member) offsetof(thing_t, member), sizeof(((thing_t *)0)->member)

static const struct loop *source_loop(const struct experiment *experiment, const char *name)
{
	return list_with(experiment->source_loops, core.name, name);
}

static int field_number(const struct experiment *experiment, const char *name)
{
	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		if (!strcmp(experiment->record.fields[f].name, name))
			return f;
	return -1;
}

TEST(fields_lie_where_the_compiler_puts_them)
{
	static const struct {
		const char *name;
		size_t offset, size, align;
	} expected[] = {
		{ "tag", AT(tag), 1 },
		{ "level", 1, 3, 1 },
		/* A loop uses pos and stamp whole, and box by its leaves alone. */
		{ "pos", AT(pos), 4 },
		{ "stamp", AT(stamp), 8 },
		{ "box.high.y", AT(box.high.y), 4 },
		{ "grid", AT(grid), 2 },
		{ "rgba", AT(rgba), 4 },
		{ "pun", AT(pun), 4 },
		{ "wire.odd", AT(wire.odd), 1 },
		{ "own_line", AT(own_line), 64 },
		{ "corners", AT(corners), 4 },
	};
	struct experiment *experiment __experiment = experiment_of(DATA "members.c");

	EXPECT_STREQ("thing", experiment->record.name);
	EXPECT_EQ(sizeof(thing_t), experiment->record.size);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		int f = field_number(experiment, expected[i].name);

		ASSERT_GE(f, 0) TH_LOG("%s", expected[i].name);
		EXPECT_EQ(expected[i].offset, experiment->record.fields[f].offset);
		EXPECT_EQ(expected[i].size, ll_field_unit(&experiment->record.fields[f]).size);
		EXPECT_EQ(expected[i].align, experiment->record.fields[f].align);
		EXPECT_EQ(expected[i].align == 64, experiment->members[f].starts_line);
	}
}

TEST(reads_and_writes_are_followed_through_pointers)
{
	static const struct {
		const char *loop, *field;
		u8 access;
	} expected[] = {
		{ "numbers", "pos", LL_READ | LL_WRITE },
		{ "numbers", "box.low.y", LL_READ },
		{ "numbers", "box.high.z", LL_WRITE },
		{ "numbers", "name", 0 },
		{ "bits", "grid", LL_READ },
		{ "bits", "label", LL_WRITE },
		{ "bits", "name", LL_READ | LL_WRITE },
		{ "meet", "box.low.x", LL_READ },
	};
	struct experiment *experiment __experiment = experiment_of(DATA "members.c");

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const u8 *access = source_loop(experiment, expected[i].loop)->core.access;

		EXPECT_EQ(expected[i].access, access[field_number(experiment, expected[i].field)])
		TH_LOG("%s", expected[i].field);
	}
	EXPECT_TRUE(source_loop(experiment, "meet")->core.pair);
	EXPECT_EQ(NULL, source_loop(experiment, "nearer"));
}

/* Marks the line at which a loop is refused, and gives words of the reason. */
#define MARKER "/\\* (\\w+): (.*) \\*/"

/* A line of a data file that names a function, and why it is to be refused there. */
struct marker {
	u32 line;
	const char *function, *reason;
};

static GArray *markers_in(const char *path)
{
	GArray *markers = g_array_new(false, false, sizeof(struct marker));
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	lines = g_strsplit(text, "\n", 0);
	for (u32 i = 2; lines[i]; i++) {
		g_auto(GStrv) words = g_regex_split_simple(MARKER, lines[i], 0, 0);
		struct marker marker = { i + 1 };

		if (!words[0] || !words[1])
			continue;
		marker.function = g_intern_string(words[1]);
		marker.reason = g_intern_string(words[2]);
		g_array_append_val(markers, marker);
	}
	return markers;
}

static const struct diagnostic *first_obstacle(struct experiment *experiment, const char *name)
{
	return source_loop(experiment, name)->obstacles->entries.at[0];
}

TEST(each_refusal_has_its_line_and_a_way_forward)
{
	struct experiment *experiment __experiment = experiment_of(DATA "refused.c");
	g_autoptr(GArray) markers = markers_in(DATA "refused.c");

	for (u32 i = 0; i < markers->len; i++) {
		struct marker marker = g_array_index(markers, struct marker, i);
		const struct diagnostic *first = first_obstacle(experiment, marker.function);

		EXPECT_STREQ(phrase(DATA "refused.c:%u", marker.line), first->place);
		EXPECT_NE(NULL, first->remedy);
		EXPECT_NE(NULL, strstr(phrase("%s %s", first->cause, first->remedy), marker.reason))
		TH_LOG("%s: %s", marker.function, first->cause);
	}
	EXPECT_EQ(markers->len + 1, experiment->source_loops.nr);
	ASSERT_EQ(1, experiment->nr_loops);
	EXPECT_STREQ("sound", experiment->loops[0].core.name);
}

TEST(a_copy_that_would_differ_is_refused)
{
	g_autoptr(GArray) markers = markers_in(DATA "unadapted.c");

	for (u32 i = 0; i < markers->len; i++) {
		struct marker marker = g_array_index(markers, struct marker, i);
		g_autofree char *reason = g_strdup_printf("unadapted.c:%u: %s", marker.line,
							  marker.reason);

		EXPECT_TRUE(cli_refuses(2, reason,
					"model " DATA
					"unadapted.c:unit -n 9 --loop sound --loop %s",
					marker.function));
	}
	EXPECT_EQ(13, markers->len);
	EXPECT_NE(NULL, cli_json("model " DATA
				 "unadapted.c:unit -n 9 --loop sound --loop probe,read=hp"));
}

TEST(an_obstacle_is_named_and_no_other_pattern_is_suggested)
{
	g_autoptr(GArray) markers = markers_in(DATA "obstacles.c");

	for (u32 i = 0; i < markers->len; i++) {
		struct marker marker = g_array_index(markers, struct marker, i);
		g_autofree char *reason = g_strdup_printf("obstacles.c:%u: %s", marker.line,
							  marker.reason);
		struct run run __run = shell("layoutlab model " DATA "obstacles.c:unit --loop %s",
					     marker.function);

		EXPECT_TRUE(run.status == 2 && strstr(run.err, reason) && !strstr(run.err, "read="))
		TH_LOG("%s: %s", marker.function, run.err);
	}
	EXPECT_EQ(23, markers->len);
}

TEST(the_way_forward_works)
{
	EXPECT_TRUE(cli_refuses(2, "--loop size,read=key,order=random",
				"model " DATA "refused.c --loop size,order=random"));
	EXPECT_TRUE(cli_refuses(2, "--loop smooth,read=x,write=x",
				"model " DATA "refused.c --loop smooth"));
	EXPECT_TRUE(json_is_true(
		tree_at(cli_json("model " DATA "refused.c --loop smooth,read=x,write=x"),
			"loops.0.described")));
}

TEST(the_record_is_named_or_inferred)
{
	const char *two = scratch_file("two.c", "struct a { int x; };\n"
						"typedef struct { long y; } b_t;\n"
						"int f(struct a *a) { return a->x; }\n"
						"static long g(b_t *b) { return b->y; }\n"
						"long h(b_t *b) { return g(b); }\n");

	EXPECT_STREQ("thing", string_at(cli_json("show " DATA "members.h:thing_t"), "record.name"));
	EXPECT_STREQ("b_t", string_at(cli_json("model %s -n 9 --loop g", two), "record.name"));
	EXPECT_TRUE(cli_refuses(2, "could be the record: a, b_t", "show %s", two));
	EXPECT_TRUE(cli_refuses(2, "unadapted.c:unit", "show " DATA "unadapted.c"));
	EXPECT_TRUE(cli_refuses(2, "Did you mean b_t?", "show %s:bt", two));
	EXPECT_TRUE(cli_refuses(2, "defines no struct", "show %s", scratch_file("none.c", "")));
	EXPECT_TRUE(cli_refuses(2, "No such file", "show %s", scratch_path("missing.c")));
}

TEST(other_loops_are_offered)
{
	struct experiment *experiment __experiment = experiment_of(DATA "tables.c");
	const char *path = scratch_file("static.c", "struct s { int x; };\n"
						    "static int f(struct s *s) { return s->x; }\n");

	EXPECT_EQ(1, experiment->nr_loops);
	EXPECT_STREQ("unit", experiment->record.name);
	EXPECT_NE(NULL,
		  strstr(first_obstacle(experiment, "held")->cause, "only if --loop names it"));
	EXPECT_EQ(NULL, source_loop(experiment, "main"));
	EXPECT_TRUE(cli_refuses(2, "Choose from: --loop f", "run %s", path));
}

TEST(a_flexible_array_is_not_dropped_in_silence)
{
	const char *path = scratch_file("open.c", "struct s { int len; char data[]; };\n");

	EXPECT_NE(NULL, strstr(string_at(cli_json("show %s", path), "notes.0"), "flexible array"));
}

TEST(a_file_as_saved_on_another_system)
{
	const char *path =
		scratch_file("my \"odd\" file \303\251.h",
			     "\357\273\277#pragma once\r\n\r\nstruct v { float x, y; };\r\n"
			     "struct s {\r\n\tchar c;\r\n\tstruct v v;\r\n};");

	EXPECT_STREQ("v.y", string_at(cli_json("show '%s'", path), "record.fields.2.name"));
}

TEST(errors_are_the_compilers_own)
{
	const char *path = scratch_file("bad.c", "struct s { int x; };\n"
						 "int f(struct s *s) { return s->y; }\n");

	EXPECT_TRUE(cli_refuses(2, "bad.c:2:", "run %s", path));
	EXPECT_TRUE(cli_refuses(2, "absent.h", "show %s",
				scratch_file("a.c", "#include \"absent.h\"\n")));
	EXPECT_TRUE(cli_refuses(2, "--cc", "show %s --cc no-such-compiler", path));
}

TEST(limits)
{
	g_autoptr(GString) text = g_string_new("struct s { char big[1 << 20];\n");

	for (int i = 1; i < 4096; i++)
		g_string_append_printf(text, "int f%d;\n", i);
	g_string_append(text, "};\nint f(struct s *s) { return s->f4095; }\n");
	EXPECT_EQ(4096, json_array_size(tree_at(cli_json("model %s -n 10 --layout soa",
							 scratch_file("wide.c", text->str)),
						"record.fields")));
	EXPECT_TRUE(cli_refuses(2, "larger than 16 MiB", "show %s",
				scratch_file("huge.c", "struct s { char c[1L << 32]; };\n")));
}

TEST_HARNESS_MAIN
