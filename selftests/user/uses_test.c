// SPDX-License-Identifier: GPL-2.0
/*
 * The obstacles and sites of small programs. Each line of data/uses/ says in a comment what is expected
 * of it, and all other lines must have nothing. A line of dashes starts another program.
 */
#include "kselftest_harness.h"

#include "rewrite/uses/uses.h"
#include "support/program.h"

#define PRELUDE                                                                               \
	"#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n" \
	"#include <string.h>\n"
#define RECORD "struct r { int a; int b; double c; struct r *next; };\n"
#define BUILD "cc -w -c p*.c"

/* Such as "OG" for what it blocks, or "first(a,b)". */
static const char *describe_obstacle(const struct record_obstacle *obstacle)
{
	static const char *const ties[] = { NULL, "first", "last", "adjacent", "stay" };
	const char *text = "";

	if (obstacle->tie)
		return phrase("%s(%s)", ties[obstacle->tie], names_join(obstacle->members, ","));
	for (u32 i = 0; i < strlen("OSAPG"); i++)
		if (obstacle->blocks >> i & 1)
			text = phrase("%s%c", text, "OSAPG"[i]);
	return text;
}

static const char *describe_site(const struct record_site *site)
{
	static const char *const kinds[] = { "allocation", "free",    "copy",	 "fill",
					     "sort",	   "search",  "sizeof",	 "alignof",
					     "offsetof",   "braces",  "literal", "value",
					     "variable",   "address", "member" };
	const struct allocator *allocator = site->allocator;

	return phrase("%s%s%s%s%s%s%s%s", kinds[site->kind], site->single ? "-single" : "",
		      site->shared ? "-shared" : "", site->addressed ? "-addressed" : "",
		      site->positional ? "-positional" : "",
		      allocator && allocator->zeroes ? "-zeroes" : "",
		      allocator && allocator->never_fails ? "-exits" : "",
		      allocator && !allocator->plain ? "-busy" : "");
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* What @uses has at a line, each word once. */
static const char *found_at(const struct facts *facts, const struct record_uses *uses, u32 line,
			    bool sites)
{
	struct names words = {};

	for_each(obstacle, uses->obstacles)
		if (obstacle->place.line == line && !names_have(words, describe_obstacle(obstacle)))
			names_add(&words, describe_obstacle(obstacle));
	for_each(site, uses->sites)
		if (sites && facts_place(facts, site->file, site->node->start).line == line &&
		    !names_have(words, describe_site(site)))
			names_add(&words, describe_site(site));
	if (words.nr)
		qsort(words.at, words.nr, sizeof(*words.at), compare_words);
	return names_join(words, " ");
}

static struct uses *analyse(const char *build, struct facts **facts)
{
	struct uses *uses;

	if (facts_read(program_open(build, NULL), facts) || uses_read(*facts, &uses))
		g_error("the program cannot be read");
	return uses;
}

static u32 count_wrong(const struct facts *facts, struct uses *uses, const char *path, bool sites)
{
	const struct facts_record *record = list_find(
		each, facts->records, !strcmp(each->path, path) && !strcmp(each->tag, "r"));
	u32 line = 0, wrong = 0;

	for_each(text, names_split(program_read(path), "\n")) {
		const char *found = found_at(facts, uses_of(uses, record), ++line, sites);
		const char *comment = strstr(text, "// ");

		if (!strcmp(found, comment ? comment + strlen("// ") : ""))
			continue;
		printf("# %s:%u: found '%s' at: %s\n", path, line, found, text);
		for_each(obstacle, uses_of(uses, record)->obstacles)
			if (obstacle->place.line == line)
				printf("#   %s\n", obstacle->reason);
		wrong++;
	}
	return wrong;
}

/* Each program has a struct r of its own, and they are all one build. */
static u32 check_programs(const char *name, bool sites)
{
	g_auto(GStrv) programs =
		g_strsplit(program_read(phrase("selftests/user/data/uses/%s", name)), "----\n", -1);
	struct facts *facts;
	struct uses *uses;
	u32 wrong = 0;

	program_write("prelude.h", PRELUDE);
	for (u32 i = 0; programs[i]; i++)
		program_add(phrase("p%u.c", i),
			    phrase("#include \"prelude.h\"\n%s%s",
				   strstr(programs[i], "struct r {") ? "" : RECORD, programs[i]));
	uses = analyse(BUILD, &facts);
	for (u32 i = 0; programs[i]; i++)
		wrong += count_wrong(facts, uses, phrase("p%u.c", i), sites);
	return wrong;
}

TEST(obstacles_are_found_at_their_lines)
{
	EXPECT_EQ(0, check_programs("obstacles.txt", false));
}

TEST(ordinary_c_has_sites_and_no_obstacles)
{
	EXPECT_EQ(0, check_programs("sites.txt", true));
}

/* Such as "a.c:3 OG, b.c:1 P". */
static const char *obstacles_of(struct facts *facts, struct uses *uses, const char *name)
{
	struct facts_record *record;
	struct names all = {};

	if (facts_record_named(facts, name, &record))
		g_error("no record %s", name);
	for_each(obstacle, uses_of(uses, record)->obstacles)
		names_add(&all, phrase("%s:%u %s", obstacle->place.path, obstacle->place.line,
				       describe_obstacle(obstacle)));
	return names_join(all, ", ");
}

TEST(other_files_count_if_they_can_see_the_record)
{
	struct facts *facts;
	struct uses *uses;

	program_write("r.h",
		      RECORD "struct quiet { int x, y; };\n"
			     "struct varies { int x;\n#ifdef WIDE\nlong y;\n#endif\n};\n",
		      "a.c",
		      "#include \"r.h\"\nvoid put(void *p); struct twin { int x, y; };\n"
		      "void take(struct twin *t);\n"
		      "void f(struct r *p, struct twin *t) { put(p); take(t); }\n",
		      "b.c",
		      "#define WIDE\n#include <stdio.h>\n#include \"r.h\"\n"
		      "void put(void *p) { fwrite(p, 4, 1, stdout); }\n"
		      "struct twin { int x, y; }; void take(struct twin *t) { t->y = 0; }\n",
		      "unused.c",
		      "#include \"r.h\"\nint g(struct r *p) { return p->b; }\n"
		      "struct r one = { 1, 2 };\n",
		      "unrelated.c", "struct quiet { long z; } q = { 1 };\n");
	uses = analyse("cc -c a.c b.c", &facts);
	EXPECT_STREQ("b.c:4 first(a), unused.c:2 stay(b), unused.c:3 OSG",
		     obstacles_of(facts, uses, "r"));
	EXPECT_STREQ("", obstacles_of(facts, uses, "quiet"));
	EXPECT_STREQ("r.h:3 OSAPG, r.h:5 G", obstacles_of(facts, uses, "varies"));
	EXPECT_STREQ("a.c:4 OSG", obstacles_of(facts, uses, "twin@b.c:5"));
}

TEST(generated_and_foreign_files_are_obstacles)
{
	struct facts *facts;
	struct uses *uses;

	program_write("r.h", RECORD, "made.in", "struct made { int x, y; };\n", "a.c",
		      "#include \"r.h\"\n#include \"made.h\"\nstruct r table[4]; struct made m;\n",
		      "b.S", "\t.data\n\t.quad table + 4\n");
	uses = analyse("cp made.in made.h && cc -c a.c && cc -c b.S", &facts);
	EXPECT_STREQ("b.S:2 OSAPG", obstacles_of(facts, uses, "r"));
	EXPECT_STREQ("made.h:1 OSAPG", obstacles_of(facts, uses, "made"));
}

TEST(a_layout_that_keeps_a_tie_avoids_its_obstacle)
{
	static const struct {
		enum tie tie;
		const char *tied, *members;
		u32 groups[3];
		bool blocked;
	} cases[] = {
		{ TIE_FIRST, "a", "a,c,b", { 0, 0, 1 } },
		{ TIE_FIRST, "a", "b,a,c", {}, true },
		{ TIE_FIRST, "a", "b,a,c", { 0, 1, 1 }, true },
		{ TIE_ADJACENT, "a,b", "c,a,b", { 0, 1, 1 } },
		{ TIE_ADJACENT, "a,b", "b,a,c", {}, true },
		{ TIE_ADJACENT, "a,b", "c,a,b", { 0, 0, 1 }, true },
		{ TIE_LAST, "a", "b,a,c", { 0, 0, 1 } },
		{ TIE_LAST, "a", "b,a,c", {}, true },
		{ TIE_STAY, "a", "b,a,c", { 0, 0, 1 } },
		{ TIE_STAY, "a", "b,a,c", { 0, 1, 1 }, true },
		{ TIE_NONE, "", "a,b,c", {}, true },
	};
	static const u64 bits[] = { 0, 32, 64 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct record_uses uses = {};
		struct layout_change change = { CHANGE_GROUPS, names_split(cases[i].members, ","),
						cases[i].groups, bits };

		list_add_new(pool_scratch(), uses.obstacles, .blocks = CHANGE_GROUPS,
			     .tie = cases[i].tie, .members = names_split(cases[i].tied, ","),
			     .bits = bits);
		EXPECT_EQ(cases[i].blocked, uses_blocking(&uses, &change).nr);
		change.changes = CHANGE_POOL;
		EXPECT_EQ(0, uses_blocking(&uses, &change).nr);
	}
}

TEST_HARNESS_MAIN
