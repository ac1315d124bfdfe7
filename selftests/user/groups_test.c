// SPDX-License-Identifier: GPL-2.0
/* Patches to a pool or to groups: the patched program does what the original does. */
#include "base/embed.h"
#include "kselftest_harness.h"
#include "rewrite/rewrite.h"
#include "support/program.h"

EMBED_FILE(uses_program, "selftests/user/data/groups/uses.c");
EMBED_FILE(heap_program, "selftests/user/data/groups/heap.c");

#define BUILD "cc -o prog *.c"
#define STRICT "-pedantic -Wall -Wextra -Wshadow -Wcast-align -Werror"
#define SANITISED "-fsanitize=address,undefined -fno-sanitize-recover=all"
#define INCLUDES "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
#define NODE "struct node { int key; double weight; struct node *next; };\n"

/* What @command prints, and how it ends. */
static const char *outcome_of(const char *command)
{
	struct run run __run = shell("%s", command);

	return phrase("%s%sstatus %d\n", run.out, run.err, run.status);
}

static bool gives(const char *command, const char *expected)
{
	const char *got = outcome_of(command);

	if (strcmp(got, expected))
		fprintf(stderr, "# %s gave:\n%s# and not:\n%s", command, got, expected);
	return !strcmp(got, expected);
}

static bool patches(const char *record, const char *layout, const char *build)
{
	struct run run __run = shell(
		"layoutlab patch %s --layout '%s' --build '%s' -o p.diff && patch -p1 <p.diff",
		record, layout, build);

	if (run.status)
		fprintf(stderr, "# %s", run.err);
	return !run.status;
}

static void check_uses(struct __test_metadata *_metadata, const char *layout, const char *compile)
{
	const char *plain, *failing;

	program_write("prog.c", uses_program);
	plain = outcome_of(BUILD " && ./prog");
	failing = outcome_of("HUGE=1 ./prog");
	ASSERT_TRUE(g_str_has_suffix(plain, "status 0\n") && strstr(failing, "no room"));
	ASSERT_TRUE(patches("item", layout, BUILD));
	EXPECT_TRUE(gives(phrase("%s " STRICT " -o prog prog.c && ./prog", compile), plain));
	EXPECT_TRUE(gives("HUGE=1 ./prog", failing));
	EXPECT_TRUE(gives("cc " SANITISED " -o prog prog.c && ./prog", plain));
	EXPECT_TRUE(gives("grep -c 'comes first\\|has ties' prog.c", "2\nstatus 0\n"));
}

TEST(a_grouping_carries_ordinary_c)
{
	check_uses(_metadata, "x,mass/*", "gcc -O2 -std=gnu11");
}

TEST(soa_carries_ordinary_c)
{
	check_uses(_metadata, "soa", "clang -O1 -std=c99");
}

TEST(a_pool_carries_ordinary_c)
{
	check_uses(_metadata, "pool", "gcc -O2 -std=c89");
}

static void check_heap(struct __test_metadata *_metadata, const char *layout)
{
	program_write("prog.c", heap_program);
	ASSERT_TRUE(patches("cell", layout, BUILD));
	EXPECT_TRUE(gives("cc -O1 -o prog prog.c && FORK=1 MEMORY=1 ./prog",
			  "bounded 1\ngiven back 1\ndone\nstatus 0\n"));
	EXPECT_TRUE(gives("ulimit -v 500000 && LIMITED=1 ./prog", "refused 1\ndone\nstatus 0\n"));
	EXPECT_TRUE(gives("cc " SANITISED " -o prog prog.c && ./prog", "done\nstatus 0\n"));
}

TEST(groups_are_reused_across_threads_and_work_under_a_limit)
{
	check_heap(_metadata, "weight/mark/*");
}

TEST(a_pool_is_reused_across_threads_and_works_under_a_limit)
{
	check_heap(_metadata, "pool");
}

TEST(the_address_sanitiser_sees_a_freed_record_and_no_false_leak)
{
	program_write("prog.c", INCLUDES
		      "struct node { long key; char *text; } *kept;\n"
		      "int main(int argc, char **argv)\n{\n\tkept = malloc(sizeof *kept);\n"
		      "\tkept->text = malloc(5);\n\tkept->key = 0;\n"
		      "\tif (argc > 1)\n\t\tfree(kept);\n\treturn kept->key;\n}\n");
	ASSERT_TRUE(patches("node", "soa", BUILD));
	EXPECT_TRUE(gives("cc " SANITISED " -o prog prog.c && ./prog", "status 0\n"));
	EXPECT_NE(NULL, strstr(outcome_of("./prog free"), "use-after-poison"));
}

TEST(records_lie_side_by_side_and_a_null_one_has_a_null_first_member)
{
	program_write("prog.c",
		      INCLUDES "struct node { char name[8]; int key; };\n"
			       "const char *name_of(struct node *p) { return p->name; }\n"
			       "int main(void)\n{\n\tstruct node *a = calloc(9, sizeof *a);\n"
			       "\treturn !!name_of(NULL) + !name_of(a) + a[8].key;\n}\n");
	ASSERT_TRUE(patches("node", "key/*", BUILD));
	EXPECT_TRUE(gives(BUILD " && ./prog", "status 0\n"));
	program_add("probe.h", "#define main unused\n#include \"prog.c\"\n#undef main\n"
			       "int main(void)\n{\n\tstruct node *a = node_split_malloc(99);\n"
			       "\treturn 10 * ((char *)&a[1].key - (char *)&a[0].key) +\n"
			       "\t       (node_name(a + 1)->name - node_name(a)->name);\n}\n");
	EXPECT_TRUE(gives("cc -xc -o probe probe.h && ./probe", "status 48\n"));
}

TEST(variables_of_the_definition_and_embedded_records_are_carried)
{
	const char *expected;

	program_write(
		"prog.c", INCLUDES
		"static struct node {\n\tstruct link { struct link *next; } link;\n"
		"\tunion { int key; float share; };\n\tlong weight;\n} all[3], *best;\n"
		"struct holder { char tag; struct node inner; } holder;\n"
		"long weigh(struct link *link) { return ((struct node *)link)->weight; }\n"
		"int main(void)\n{\n\tstruct node local = { .key = 5, .weight = 7 };\n\n"
		"\tbest = &all[1];\n\t*best = local;\n\tall[2].share = 2;\n"
		"\tprintf(\"%ld %ld %d %zu\", weigh(&local.link), weigh(&best->link), all[2].key,\n"
		"\t       sizeof holder);\n}\n");
	expected = outcome_of(BUILD " && ./prog");
	ASSERT_TRUE(patches("node", "key/weight/*", BUILD));
	EXPECT_TRUE(gives(BUILD " && ./prog", expected));
}

#define LIBRARY                                                                                  \
	"lib/node.h", NODE "__attribute__((visibility(\"default\"))) struct node *make(int);\n", \
		"lib/node.c",                                                                    \
		INCLUDES "#include \"node.h\"\nstruct node *make(int key)\n{\n"                  \
			 "\tstruct node *p = malloc(sizeof *p);\n\n"                             \
			 "\tp->weight = p->key = key;\n\treturn p;\n}\n",                        \
		"app/main.c",                                                                    \
		INCLUDES "#include \"../lib/node.h\"\nint main(void)\n{\n"                       \
			 "\tstruct node *p = make(4);\n\tint sum = p->key + p->weight;\n\n"      \
			 "\tfree(p);\n\treturn sum;\n}\n"
#define LINK(flags)                                                                   \
	"cc -shared -fPIC -fvisibility=hidden " flags " -o libnode.so lib/node.c && " \
	"cc -o prog app/main.c -L. -lnode"

TEST(a_library_and_its_program_share_the_allocator)
{
	for_each(layout, names_of("pool", "weight/*")) {
		program_write(LIBRARY);
		EXPECT_TRUE(cli_refuses(2, "could not share one allocator",
					"patch node --layout '%s' --build '%s'", layout,
					LINK("-Wl,-Bsymbolic")));
		ASSERT_TRUE(patches("node", layout, LINK("")));
		EXPECT_TRUE(gives(LINK("") " && LD_LIBRARY_PATH=. ./prog", "status 8\n"));
	}
}

TEST(several_records_share_one_call_of_free)
{
	struct rewrite_request request = {};
	struct rewriting *rewriting;
	struct facts_record *record;
	struct facts *facts;
	struct patch patch;

	program_write(
		"prog.c", INCLUDES
		"struct a { long x, y; };\nstruct b { long x, y, z; };\nstruct c { long x, y; };\n"
		"static void drop(void *p)\n{\n\tfree(p);\n}\n"
		"int main(void)\n{\n\tstruct a *a = malloc(sizeof *a);\n"
		"\tstruct b *b = malloc(sizeof *b);\n\tstruct c *c = calloc(4, sizeof *c);\n"
		"\tvoid *all[] = { a, b, c, malloc(1) };\n\tint sum = c[3].y + 5;\n\n"
		"\tfor (int i = 0; i < 4; i++)\n\t\tdrop(all[i]);\n\treturn sum;\n}\n");
	ASSERT_EQ(0, facts_read(program_open(BUILD, NULL), &facts));
	ASSERT_EQ(0, rewrite_open(facts, &rewriting));
	for_each(name, names_of("a", "b", "c")) {
		ASSERT_EQ(0, facts_record_named(facts, name, &record));
		list_add_new(pool_scratch(), request.changes, record,
			     *name == 'c' ? "soa" : "pool");
	}
	ASSERT_EQ(0, rewrite_patch(rewriting, &request, &patch));
	for_each(file, patch.files)
		program_add(file->path, file->text);
	EXPECT_EQ(4, patch.files.nr);
	EXPECT_TRUE(gives("cc " SANITISED " -o prog prog.c && ./prog", "status 5\n"));
}

TEST(what_cannot_move_is_refused_with_its_line)
{
	struct run run __run;

	program_write(
		"prog.c", INCLUDES NODE
		"struct node ring[] = { { 0, 0, ring } }, *all;\n"
		"__thread struct node own;\n"
		"int n; int use(struct node *p) { return p->key; }\n"
		"struct node *grow(void) { all = realloc(all, ++n * sizeof *all); return all; }\n"
		"int main(int argc, char **argv) {\n"
		"\tswitch (argc) {\n"
		"\tstruct node skipped;\n"
		"default:\tall[0] = *grow();\n"
		"\treturn use(&own) + use(&skipped) +\n"
		"\t       use(&(struct node[]){ { 1 } }[0]); }\n}\n"
		"struct derived { struct node base; int more; };\n"
		"__attribute__((constructor(101))) void early(void) {}\n"
		"double poll_on(volatile struct node *p) { return p->weight + p->key; }\n"
		"#include <signal.h>\n"
		"void handle(int number) { struct node here = { number }; use(&here); }\n"
		"struct sigaction action = { .sa_handler = handle };\n"
		"void install(void) { sigaction(SIGINT, &action, NULL); }\n"
		"int drop(void (*how)(void *)) { how(all); return how == free; }\n"
		"int finish(void) { return drop(free); }\n");
	run = shell("layoutlab patch node --layout soa --build '" BUILD "'");
	EXPECT_EQ(2, run.status);
	for_each(words,
		 names_of("prog.c:5: ring is initialised with", "prog.c:6: the address of own",
			  "prog.c:11: the address of skipped", "prog.c:12: it matters which side",
			  "prog.c:14: the address of", "prog.c:16: the record base",
			  "prog.c:17: this constructor", "prog.c:18: p->",
			  "prog.c:20: the address of here", "prog.c:23: a callback is compared"))
		EXPECT_STREQ(words, strstr(run.err, words) ? words : run.err);
}

TEST(literals_jumps_and_restricted_pointers_are_carried)
{
	const char *build = "clang -O2 -Wall -Wextra -pedantic -Werror -o prog prog.c && ./prog";

	program_write(
		"prog.c", INCLUDES
		"struct node { long key; const int *list; };\n"
		"static struct node all[3];\nstatic struct node *const end = all + 3;\n"
		"__attribute__((noinline)) long wipe(struct node *restrict p)\n{\n"
		"\tp->key = 1;\n\tmemset(p, 0, sizeof *p);\n\treturn p->key;\n}\n"
		"long key_of(const struct node *p) { return p->key + !p->list; }\n"
		"int main(int argc, char **argv)\n{\n\tif (!argv)\n\t\tgoto out;\n"
		"\tstruct node late = { 10, NULL };\n"
		"\tall[2] = (struct node){ 0, (int[]){ argc, 7 } };\n"
		"\tprintf(\"%ld %ld %ld %ld %d\\n\", wipe(all), key_of(&late),\n"
		"\t       key_of(&(struct node){ 20, NULL }),\n"
		"\t       key_of((struct node[]){ { 1, NULL }, { 30, NULL } } + 1), end[-1].list[1]);\n"
		"out:\n\treturn 0;\n}\n");
	ASSERT_TRUE(patches("node", "soa", BUILD));
	EXPECT_TRUE(gives(build, "0 11 21 31 7\nstatus 0\n"));
	EXPECT_TRUE(gives("cc " SANITISED " -o prog prog.c && ./prog", "0 11 21 31 7\nstatus 0\n"));
}

TEST(a_variable_that_hides_the_only_name_of_the_type_is_refused)
{
	program_write("prog.c", INCLUDES
		      "typedef struct { long key, more; } node;\n"
		      "int main(void) { node *node = malloc(sizeof *node); return !node; }\n");
	EXPECT_TRUE(cli_refuses(2, "prog.c:5: this hides the type node",
				"patch node --layout pool --build '" BUILD "'"));
}

TEST_HARNESS_MAIN
