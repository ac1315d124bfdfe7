// SPDX-License-Identifier: GPL-2.0
/* soa-elements splits the arrays that are indexed by constants, and no other layout changes. */
#include "kselftest_harness.h"
#include "study/guard.h"
#include "support/cli.h"

#define ROBOT "selftests/user/data/c/elements.c:robot"

static const char body[] = "struct body { float s[8]; };\n"
			   "void lift(struct body *b) { b->s[2] += 1; }\n";

static char *field_names(const struct experiment *experiment)
{
	GString *names = g_string_new(NULL);

	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		g_string_append_printf(names, "%s%s", f ? " " : "",
				       experiment->record.fields[f].name);
	return g_string_free(names, false);
}

TEST(only_arrays_that_no_index_or_pointer_roams_are_split)
{
	struct experiment *experiment __experiment = experiment_of(ROBOT);
	g_autofree char *names = field_names(experiment);

	EXPECT_STREQ(
		"tag pos.0 pos.1 pos.2 m.0 m.1.0 m.1.1 m.2 in.id in.k.0 in.k.1 v.0.x v.0.y v.1 f.0 f.1 u bins walked flat cleared stepped unused",
		names);
}

TEST(a_loop_that_is_not_chosen_keeps_no_array_whole)
{
	struct experiment *experiment __experiment = experiment_of(ROBOT " --loop rise");
	g_autofree char *names = field_names(experiment);

	EXPECT_NE(NULL, strstr(names, " bins.2 "));
	EXPECT_NE(NULL, strstr(names, " m "));
}

TEST(other_layouts_put_every_byte_where_they_do_with_whole_arrays)
{
	static const char layouts[] =
		"--layout soa --layout sorted --layout split --layout hybrid --layout aosoa8 --layout pointers --layout pos,in/m/* --add 4";
	struct experiment *whole __experiment = experiment_of(ROBOT " %s", layouts);
	struct experiment *split __experiment = experiment_of(ROBOT " %s --layout soa-elements",
							      layouts);

	ASSERT_GT(split->record.nr_fields, whole->record.nr_fields);
	for (u32 l = 0; l < whole->nr_layouts; l++) {
		const struct ll_layout *a = whole->layouts[l], *b = split->layouts[l];

		ASSERT_EQ(a->nr_groups, b->nr_groups);
		for (u32 f = 0, w = 0; f < split->record.nr_fields; f++) {
			const struct ll_field *field = &split->record.fields[f];
			const struct ll_field *fields = whole->record.fields;

			w += field->offset >= fields[w].offset + fields[w].size;
			EXPECT_EQ(a->places[w].group, b->places[f].group);
			EXPECT_EQ(ll_layout_offset(a, w, 11) + field->offset - fields[w].offset,
				  ll_layout_offset(b, f, 11))
			TH_LOG("%s in %s", field->name, a->name);
		}
	}
}

TEST(the_default_candidates_touch_as_few_lines_as_named_members_would)
{
	json_auto_t *result = cli_json("model %s -n 16000", scratch_file("body.c", body));

	EXPECT_EQ(1000, number_at(row_of(result, "lift", "soa-elements"), "model.lines"));
	EXPECT_EQ(8000, number_at(row_of(result, "lift", "soa"), "model.lines"));
}

TEST(split_arrays_pass_the_check_against_the_users_function)
{
	json_auto_t *result = cli_json(
		"run " ROBOT
		" -n 100 --variant scalar --time 0.05 --layout aosoa8 --layout soa-elements --layout pos.1/*");

	EXPECT_GT(number_at(row_of(result, "mix", "soa-elements"), "ns_per_record.median"), 0);
	EXPECT_GT(number_at(row_of(result, "rise", "pos.1/*"), "ns_per_record.median"), 0);
}

TEST(the_header_has_a_column_for_each_element_and_soa_has_none)
{
	const char *path = scratch_file("body.c", body);
	const char *use = scratch_file(
		"use.c", "#include \"body.c\"\n#include \"apart.h\"\n#include \"whole.h\"\n"
			 "int main(void) {\n"
			 "	struct body in[2] = { { { 0, 1, 2, 3 } }, { { 4, 5, 6, 7 } } };\n"
			 "	struct apart a = { 0 };\n"
			 "	struct whole w = { 0 };\n"
			 "	apart_from_aos(&a, in, 2);\n"
			 "	whole_from_aos(&w, in, 2);\n"
			 "	apart_lift(&a);\n"
			 "	return apart_s_2(&a, 0)[1] != 7 || apart_get(&a, 0).s[2] != 3 ||\n"
			 "	       (*whole_s(&w, 1))[3] != 7;\n"
			 "}\n");
	struct run run __run = shell(
		"layoutlab emit %s --variant scalar --layout soa-elements --name apart -o %s &&\n"
		"layoutlab emit %s --variant scalar --layout soa --name whole -o %s &&\n"
		"cc -Wall -Werror %s -o %s.out && %s.out",
		path, scratch_path("apart.h"), path, scratch_path("whole.h"), use, use, use);

	EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
}

TEST(a_refusal_names_the_index_that_varies)
{
	g_autofree char *text = g_strconcat(
		body, "float pick(const struct body *b, int k) { return b->s[k]; }\n", NULL);
	const char *path = scratch_file("pick.c", text);

	EXPECT_TRUE(cli_refuses(2, "pick.c:3: b->s is not indexed by a constant",
				"show %s --layout soa-elements", path));
	EXPECT_TRUE(cli_refuses(2, "has no array that can be split",
				"show particle8 --layout soa-elements"));
}

/* Whether a loop with @statement is known to use few elements of an array that stays whole. */
static bool uses_few(const char *statement)
{
	g_autofree char *text = g_strdup_printf(
		"#include <string.h>\nstruct b { float s[8], many[300]; int n; };\n"
		"static void up(float *v) { v[2] += 1; }\n"
		"static void up_at(struct b *b, int k) { b->s[k] += 1; }\n"
		"static void up_to(float *v, int n) { for (int k = 0; k < n; k++) v[k] += 1; }\n"
		"void f(struct b *b) { %s }\n",
		statement);
	struct experiment *experiment __experiment = experiment_of("%s", scratch_file("a.c", text));
	struct guard guard;

	if (guard_of_loop(&guard, experiment, experiment->loops, 40000))
		abort();
	return guard.whole_array;
}

TEST(constant_indices_are_followed_where_the_array_stays_whole)
{
	static const char *const few[] = {
		"up(b->s);",
		"b->many[200] += 1;",
		"up_at(b, 2); up_at(b, 7);",
		"up_to(b->s, 3);",
		"float *s = b->s; s[2] += 1;",
		"*(b->s + 2) += 1;",
		"*b->s += 1;",
		"for (int k = 0; k < 2; k++) b->s[k + 1] += 1;",
		"memset(b->s, 0, 8);",
	};
	static const char *const others[] = {
		"b->s[2] += 1;",
		"up_to(b->s, 8);",
		"up_to(b->many, 300);",
		"up_at(b, b->n);",
		"memset(b->s, 0, sizeof(b->s));",
		"int k = 0; while (k < 8) b->s[k++] += 1;",
		"for (float *s = b->s; s < b->s + 8; s++) *s += 1;",
	};

	for (size_t i = 0; i < ARRAY_SIZE(few); i++) {
		bool found = uses_few(few[i]);

		EXPECT_TRUE(found) TH_LOG("%s", few[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		bool found = uses_few(others[i]);

		EXPECT_FALSE(found) TH_LOG("%s", others[i]);
	}
}

TEST_HARNESS_MAIN
