// SPDX-License-Identifier: GPL-2.0
#include "source/indices.h"
#include "support/cli.h"

#include <kselftest_harness.h>

#define MODEL "model point --loop sum_one "

TEST(files_as_people_save_them)
{
	static const u32 expected[] = { 7, 0, 4294967295, 7 };
	static const char *const texts[] = {
		"7\n0\n4294967295\n7\n",
		"7\n0\n4294967295\n7",
		"\ufeff7\r\n0\r\n4294967295\r\n7\r\n",
		"7\r0\r4294967295\r7\r",
		"\n\n  7\t\n\n0 \t\n4294967295\n007\n\n",
		"# a log\n7 # hit\n// miss\n0\n4294967295\n7\n",
		"2026 trace of the ring\n\nindex\n7\n0\n4294967295\n7\n",
		"\"index\"\n\"7\"\n0,\n,\n4294967295;\n7\n",
		"Ring trace, run 3\nExported 2026-01-02 10:30\n-----\nindex\n7\n0\n4294967295\n7\n",
		"0x7\n0\n0XffffFFFF\n7\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		g_autofree u32 *indices = NULL;
		u64 nr;

		ASSERT_EQ(0, indices_read(&test_study()->diagnostics,
					  scratch_file("a log.txt", texts[i]), 0, &indices, &nr));
		ASSERT_EQ(ARRAY_SIZE(expected), nr);
		EXPECT_EQ(0, memcmp(indices, expected, sizeof(expected)));
	}
}

TEST(a_long_file_loses_no_line)
{
	static const char *const endings[] = { "\n", "\r\n", "\r", " # seen\n", "\n\n" };
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree u32 *indices = NULL;
	u64 nr, wrong = 0;

	for (u32 i = 0; i < 100000; i++)
		g_string_append_printf(text, "%u%s", i * i,
				       endings[i / 3000 % ARRAY_SIZE(endings)]);
	ASSERT_EQ(0, indices_read(&test_study()->diagnostics, scratch_file("log", text->str), 0,
				  &indices, &nr));
	ASSERT_EQ(100000, nr);
	for (u32 i = 0; i < nr; i++)
		wrong += indices[i] != i * i;
	EXPECT_EQ(0, wrong);
	/* Six of the stretches of 3,000 have a blank line after each number. */
	g_string_append(text, "x\n");
	EXPECT_TRUE(cli_refuses(2, "log:118001: 'x'", MODEL "--order file:%s",
				scratch_file("log", text->str)));
}

TEST(a_bad_index_is_reported_with_its_line)
{
	static const struct {
		const char *text, *words;
	} cases[] = {
		{ "1\r\n\r\nten\r\n", "log:3: 'ten' is not an index" },
		{ "-1\n2\n", "log:1: '-1'" },
		{ "12x\n2\n", "log:1: '12x'" },
		{ "1.5\n2\n", "log:1: '1.5'" },
		{ "1 2\n3\n", "log:1: '1 2'" },
		{ "idx=5\nidx=9\nidx=700\n3\n", "log:1: 'idx=5' is not an index" },
		{ "title\nidx: 5\n3\n", "log:2: 'idx: 5'" },
		{ "hit 5\ncache miss at 9\n3\n", "log:1: 'hit 5'" },
		{ "title\n5 hit\n9 cache miss\n3\n", "log:2: '5 hit'" },
		{ "get(5) took 2 ms\nput(9) took 11 ms\n3\n", "log:1: 'get(5)" },
		{ "r5\nr9\n3\n", "log:1: 'r5'" },
		{ "[5]\n3\n", "log:1: '[5]'" },
		{ ";5\n3\n", "log:1: ';5'" },
		{ "a0\n10\n", "log:1: 'a0'" },
		{ "ff\nab\n10\n", "log:1: 'ff'" },
		{ "idx=5 t=1\n3\n", "log:1: 'idx=5 t=1'" },
		{ "NaN\n3\n", "log:1: 'NaN'" },
		{ "1\n#N/A\n3\n", "log:2: '#N/A'" },
		{ "g\nh\ni\nj\nk\nl\nm\nn\no\np\nq\n3\n", "log:1: 'g'" },
		{ "title\n1\n100\n", "log:3: index 100 is not below" },
		{ "1\n18446744073709551617\n", "log:2: index 18446744073709551617 is above" },
		{ "title\n# nothing\n", "holds no index" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_TRUE(cli_refuses(2, cases[i].words, MODEL "-n 100 --order file:%s",
					scratch_file("log", cases[i].text)));
}

TEST(what_is_no_text_file_is_refused)
{
	g_autofree char *line = g_strnfill(70000, '1');

	EXPECT_TRUE(cli_refuses(2, "NUL byte", MODEL "--order file:/dev/zero"));
	EXPECT_TRUE(cli_refuses(2, "cannot read", MODEL "--order file:/"));
	EXPECT_TRUE(cli_refuses(2, "cannot open", MODEL "--order file:%s", scratch_path("none")));
	EXPECT_TRUE(
		cli_refuses(2, "longer than", MODEL "--order file:%s", scratch_file("log", line)));
}

TEST_HARNESS_MAIN
