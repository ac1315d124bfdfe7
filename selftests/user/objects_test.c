// SPDX-License-Identifier: GPL-2.0
/* A struct that is allocated singly: its lines, its best order, and loops from a file. */
#include "kselftest_harness.h"
#include "support/cli.h"

static const char *connection(void)
{
	return scratch_file("conn.c", "struct conn {\n\tint seq;\n\tchar name[124];\n"
				      "\tunion { long ack; void (*done[2])(void); };\n"
				      "\tchar peer[112];\n\tunsigned up : 1, write_ok : 2;\n};\n");
}

/* "name reads writes weight;" for each loop of the file that holds @text. */
static const char *loops_in(const char *text)
{
	json_auto_t *result = cli_json("model %s -n 1 --loops '%s'", connection(),
				       scratch_file("my loops", text));
	const json_t *loop;
	const char *all = "";

	for_each_item(loop, tree_at(result, "loops"))
		all = phrase("%s%s %zu %zu %g;", all, text_at(loop, "name"),
			     json_array_size(tree_at(loop, "reads")),
			     json_array_size(tree_at(loop, "writes")), number_at(loop, "weight"));
	return all;
}

TEST(one_object_gets_its_lines_and_an_order)
{
	struct run run __run = shell(
		"layoutlab model %s -n 1 --loop rx,read=seq+ack+up | tr '\\n' ' '", connection());

	EXPECT_NE(NULL,
		  strstr(run.out, "conn: 3 for rx. In the best order that was found: 1 for rx."));
	EXPECT_NE(NULL, strstr(run.out, "union { long ack; void (*done[2])(void); };"));
	EXPECT_NE(NULL, strstr(run.out, "unsigned int up:1; unsigned int write_ok:2;"));
	EXPECT_NE(NULL, strstr(run.out, "2 more members"));
}

TEST(records_in_an_array_have_no_such_figure)
{
	json_auto_t *array = cli_json("model %s -n 1000 --loop rx,read=seq+up", connection());
	json_auto_t *singly = cli_json("model %s -n 1000 --loop rx,read=seq+up --singly",
				       connection());

	EXPECT_EQ(NULL, tree_at(row_of(array, "rx", "aos"), "model.object_lines"));
	EXPECT_EQ(2, number_at(row_of(singly, "rx", "aos"), "model.object_lines"));
	EXPECT_EQ(NULL, tree_at(row_of(singly, "rx", "soa"), "model.object_lines"));
}

TEST(show_lists_the_members_of_unions_and_bit_fields)
{
	struct run run __run = shell("layoutlab show %s", connection());

	EXPECT_NE(NULL, strstr(run.out, "- done "));
	EXPECT_TRUE(g_regex_match_simple("- write_ok +unsigned int:2", run.out, 0, 0));
}

TEST(a_file_of_loops_may_be_saved_in_any_way)
{
	static const char expected[] = "rx 2 1 1;tx 1 0 3;";

	EXPECT_STREQ(expected, loops_in("rx,read=seq+ack,write=up\ntx,read=peer,weight=3"));
	EXPECT_STREQ(expected,
		     loops_in("\xef\xbb\xbf# Paths\r\n\r\nrx,read=seq+\r\n  ack, # more\r\n"
			      "\twrite=up \r\n\r\ntx,read=peer,weight=3\r\n"));
	EXPECT_TRUE(cli_refuses(2, "has no loop", "model %s --loops %s", connection(),
				scratch_file("empty", "# nothing\n")));
	EXPECT_TRUE(cli_refuses(2, "no field 'sq'", "model %s --loops %s", connection(),
				scratch_file("typo", "rx,read=sq\n")));
	EXPECT_TRUE(cli_refuses(2, "typo", "model %s --loops %s -o %s", connection(),
				scratch_file("typo", "rx,read=seq\n"), scratch_path("typo")));
}

TEST(a_table_has_a_loop_for_each_column)
{
	EXPECT_STREQ(
		"tx 2 1 1;rx 2 1 1;",
		loops_in(
			"Type            Name      fastpath_tx_access fastpath_rx_access Comments\n"
			"=============== ========= ================== ================== ========\n"
			"int             seq       read_write                            send()\n"
			"char            name[124] -                  read_mostly\n"
			"unsigned long   ack                          write_mostly       read_it()\n"
			"unsigned int:2  write_ok  read_mostly        read_mostly\n"
			"int             newer     read_mostly\n"
			"char            peer\n"));
}

TEST(a_whole_struct_in_a_table_makes_an_upper_bound)
{
	json_auto_t *result = cli_json(
		"model %s:outer -n 1 --loops %s",
		scratch_file("outer.c",
			     "struct outer { struct { char a[64], b[64]; } sk; int n; };\n"),
		scratch_file("table", "Type Name fastpath_tx_access\nsock sk   read_mostly\n"));

	EXPECT_NE(NULL, strstr(text_at(result, "notes.0"), "which members of sk loop tx uses"));
}

TEST_HARNESS_MAIN
