// SPDX-License-Identifier: GPL-2.0
/* The layouts that the search proposes, and those that it must not. */
#include "support/cli.h"

#include "kselftest_harness.h"

#define MACHINE "-n 4M --cache 32K:8 --cache 1M:16 --cache 8M:16 --tlb 1536:6"
#define TWO_PAIRS "particle8 --loop a,read=x+mass,order=random --loop b,read=y+charge,order=random"

static bool is_proposal(const json_t *layout)
{
	return strpbrk(string_at(layout, "name"), ",/:");
}

/* The proposals' names, between spaces. */
static char *proposals(const json_t *result)
{
	GString *names = g_string_new(NULL);
	json_t *layout;
	size_t i;

	json_array_foreach(tree_at(result, "layouts"), i, layout)
		if (is_proposal(layout))
			g_string_append_printf(names, "%s%s", names->len ? " " : "",
					       string_at(layout, "name"));
	return g_string_free(names, false);
}

/* An object that has the @declarations, and a variable of struct r, in its DWARF. */
static const char *object_of(const char *declarations)
{
	g_autofree char *text = g_strdup_printf("%s\nstruct r variable;\n", declarations);
	const char *object = scratch_path("r.o");
	struct run run __run = shell("gcc -g -c -o %s %s", object, scratch_file("r.c", text));

	if (run.status)
		g_error("%s", run.err);
	return object;
}

TEST(proposes_what_the_loops_call_for)
{
	static const char *const cases[][2] = {
		{ TWO_PAIRS, "x,mass/y,charge/*" },
		{ TWO_PAIRS " --no-search", "" },
		{ TWO_PAIRS " --layout soa", "" },
		{ TWO_PAIRS " --layout soa --search", "x,mass/y,charge/*" },
		/* Nothing beats columns for a scan, or split for one loop that jumps about. */
		{ "particle8 --loop a,read=x+y", "" },
		{ "particle8 --loop a,read=x+y,order=random --hot x,y", "" },
		/* The heavier loop decides whether y goes with x or with z. */
		{ "particle6 --add 16 --loop a,read=x+y,order=random,weight=99 --loop b,read=y+added0 --hot x",
		  "x,y/added0/*" },
		{ "order --loop sum_if,order=random --hot id", "" },
		{ "order --loop sum_if,order=random --hot id --search", "status,total/*" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases); i++) {
		json_auto_t *result = cli_json("model %s " MACHINE, cases[i][0]);
		g_autofree char *names = proposals(result);

		EXPECT_STREQ(cases[i][1], names)
		TH_LOG("%s gave '%s'", cases[i][0], names);
	}
	EXPECT_TRUE(cli_refuses(2, "contradict", "model " TWO_PAIRS " --search --no-search"));
}

TEST(an_order_puts_shared_fields_between_the_loops)
{
	const char *object = object_of("struct r { long a, p[20], b, q[20], both, s[20], c; };");
	json_auto_t *result = cli_json(
		"model %s:r --loop one,read=a+b+both,weight=2 --loop two,read=both+c --order random " MACHINE,
		object);
	g_autofree char *names = proposals(result);

	EXPECT_TRUE(g_str_has_suffix(names, "struct:a,b,both,c,*"))
	TH_LOG("%s", names);
}

/* The names of the fields start with the letter of their zone. */
static bool shares_a_line(const json_t *group)
{
	u64 block_bytes = number_at(group, "block_bytes");
	char zone_of_line[64] = {};
	json_t *field;
	size_t i;

	for (u64 block = 0; block < 2; block++) {
		json_array_foreach(tree_at(group, "fields"), i, field) {
			u64 offset = block * block_bytes + number_at(field, "offset");
			char zone = *string_at(field, "name");

			for (u64 byte = offset; byte < offset + number_at(field, "size"); byte++) {
				if (zone_of_line[byte / 64] && zone_of_line[byte / 64] != zone)
					return true;
				zone_of_line[byte / 64] = zone;
			}
		}
	}
	return false;
}

TEST(fields_on_separate_lines_stay_apart)
{
	static const char *const records[] = {
		"struct r { long a0, a1[20], a2; _Alignas(64) long b0; long b1; };",
		"struct r { long a0, a1[20], a2, a3; _Alignas(64) long b0; long b2[20], b1, b3; _Alignas(64) long c0; long c1; };",
	};

	for (u32 r = 0; r < ARRAY_SIZE(records); r++) {
		json_auto_t *result =
			cli_json("model %s:r --loop l,read=a0+a2+b1,order=random " MACHINE,
				 object_of(records[r]));
		u32 nr_structs = 0, nr_groupings = 0;
		json_t *layout, *group;
		size_t i, g;

		json_array_foreach(tree_at(result, "layouts"), i, layout) {
			if (!is_proposal(layout))
				continue;
			*(json_array_size(tree_at(layout, "groups")) > 1 ? &nr_groupings :
									   &nr_structs) += 1;
			json_array_foreach(tree_at(layout, "groups"), g, group)
				EXPECT_FALSE(shares_a_line(group))
			TH_LOG("%s", string_at(layout, "name"));
		}
		EXPECT_NE(NULL, strstr(string_at(result, "notes.0"), "false sharing"));
		EXPECT_EQ(1, nr_structs);
		EXPECT_LE(1, nr_groupings);
	}
}

TEST(the_widest_records_get_short_names)
{
	g_autoptr(GString) text = g_string_new("struct r {");
	g_autoptr(GString) many = g_string_new("f4000");
	json_auto_t *result = NULL;
	g_autofree char *names = NULL;

	for (u32 f = 0; f < 4096; f++)
		g_string_append_printf(text, f ? " int f%u;" : " char f%u[(1 << 20) - 4 * 4095];",
				       f);
	for (u32 f = 1000; f < 1500; f++)
		g_string_append_printf(many, "+f%u", f);
	result = cli_json(
		"model %s:r --loop a,read=%s --loop b,read=f7+f3000,weight=99 --order random -n 1e6",
		object_of(g_string_append(text, " };")->str), many->str);
	names = proposals(result);
	EXPECT_EQ(1 << 20, (int)number_at(result, "record.size"));
	EXPECT_EQ(501 * 4000000 / 64, (int)number_at(row_of(result, "a", "soa"), "model.lines"));
	EXPECT_NE(NULL, strstr(names, "f7,f3000/f1000..f1499,f4000/*"))
	TH_LOG("%s", names);
}

TEST(ranges_of_fields)
{
	json_auto_t *result = cli_json("model particle8 --loop move --layout 'vx..vz,x/y..mass/*'");

	EXPECT_EQ(16, (int)number_at(result, "layouts.1.groups.0.block_bytes"));
	EXPECT_EQ(12, (int)number_at(result, "layouts.1.groups.1.block_bytes"));
	EXPECT_STREQ("vy", string_at(result, "layouts.1.groups.0.fields.1.name"));
	EXPECT_TRUE(cli_refuses(2, "twice", "model particle8 --layout 'x,y/x..y/*'"));
	EXPECT_TRUE(cli_refuses(2, "backwards", "model particle8 --layout 'z..x/*'"));
	EXPECT_TRUE(cli_refuses(2, "twice", "model particle8 --layout 'x..z/y/*'"));
	EXPECT_TRUE(cli_refuses(2, "no field", "model particle8 --layout 'x../*'"));
}

TEST(a_bar_starts_a_line)
{
	json_auto_t *result = cli_json("model particle8 --loop move --layout 'struct:z|x..vx|*'");

	EXPECT_EQ(64, (int)number_at(result, "layouts.1.groups.0.fields.1.offset"));
	EXPECT_EQ(68, (int)number_at(result, "layouts.1.groups.0.fields.2.offset"));
	EXPECT_EQ(128, (int)number_at(result, "layouts.1.groups.0.fields.4.offset"));
	EXPECT_EQ(192, (int)number_at(result, "layouts.1.groups.0.block_bytes"));
	EXPECT_TRUE(cli_refuses(2, "one struct", "model particle8 --layout 'x|y/*'"));
}

TEST_HARNESS_MAIN
