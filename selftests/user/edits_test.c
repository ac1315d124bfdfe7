// SPDX-License-Identifier: GPL-2.0
/* Edits that are asked for in preprocessed text, and made in the user's. */
#include "rewrite/text/trace.h"
#include "support/program.h"

#include "kselftest_harness.h"

#define STRUCTS "struct a { int x, y; };\nstruct b { int y; };\nstruct a *Y(struct a *p);\n"

struct applied {
	struct new_files files;
	const char *obstacles;
};

/* Each p->y of a struct a becomes Y(p)->y, and each a[i].y becomes Y(a)[i].y. */
static void ask(struct edits *edits, const struct facts_file *file, struct node *node)
{
	struct node *base = node->first;

	if (node->kind != CXCursor_MemberRefExpr || strcmp(node_name(node), "y") ||
	    !strstr(type_name(base->type), "struct a"))
		return;
	if (base->kind == CXCursor_ArraySubscriptExpr)
		edits_replace(edits, stretch_of(file, base), "Y(@1)[@2]",
			      stretch_of(file, base->first), stretch_of(file, base->last));
	else
		edits_replace(edits, stretch_of(file, base), "Y(@0)");
}

static struct applied apply(const char *build,
			    void (*each)(struct edits *, const struct facts_file *, struct node *))
{
	struct project *project = program_open(build, NULL);
	struct pool *pool = &project->study->pool;
	struct diagnostics *obstacles = diagnostics_new(pool);
	struct applied applied = { .obstacles = "" };
	struct names notes = {};
	struct facts *facts;
	struct edits *edits;

	if (facts_read(project, &facts))
		abort();
	edits = edits_new(originals_new(facts, pool, (struct new_files){}), pool, obstacles);
	for_each(file, facts->files)
		for_each_node_of(node, file->unit.definitions)
			each(edits, file, node);
	if (edits_apply(edits, &applied.files, &notes))
		applied.files = (struct new_files){};
	for_each(entry, obstacles->entries)
		applied.obstacles = phrase("%s%s: %s\n", applied.obstacles, entry->place,
					   entry->cause);
	return applied;
}

static const char *text_of_file(struct applied applied, const char *path)
{
	const struct new_file *file = list_with(applied.files, path, path);

	return file ? file->text : applied.obstacles;
}

/* Lines before and after. */
static const char *const macro_cases[][2] = {
	{ "#define GET(q) ((q)->y)", "#define GET(q) (Y((q))->y)" },
	{ "#define ID(e) e" },
	{ "#define MAX(a, b) ((a) > (b) ? (a) : (b))" },
	{ "#define CURRENT all[0]" },
	{ "#define AT(i) rows[i].y", "#define AT(i) Y(rows)[i].y" },
	{ "#define ANY(q) ((q)->y + 1)" },
	{ "#define FIELD(q, f) q->f" },
	{ "#define SHOW(e) show(#e, e)" },
	{ "#define PASTE(n) p##n->y", "#define PASTE(n) Y(p##n)->y" },
	{ "#define LOG(f, ...) show(f, ##__VA_ARGS__)" },
	{ "#define NAMED(Y) Y->y" },
	{ "#define ALIAS GET" },
	{ "#define OUTER(q) (ANY(q) * 2)" },
	{ "void show(const char *, ...);" },
	{ "int f(struct a *p, struct a *p2, struct b *o, struct a **all, struct a *rows) {" },
	{ "int n = GET(p) + GET(p2) + ALIAS(p);" },
	{ "n += ID(p)->y + ID(p->y);", "n += Y(ID(p))->y + ID(Y(p)->y);" },
	{ "n += MAX(p->y, /* none */ 0);", "n += MAX(Y(p)->y, /* none */ 0);" },
	{ "n += CURRENT->y + CURRENT->x;", "n += Y(CURRENT)->y + CURRENT->x;" },
	{ "n += AT(1) + AT(p->y);", "n += AT(1) + AT(Y(p)->y);" },
	{ "n += rows[rows[__LINE__].y].y;", "n += Y(rows)[Y(rows)[__LINE__].y].y;" },
	{ "n += ANY(o) + ANY(ID(p));", "n += ANY(o) + (Y((ID(p)))->y + 1);" },
	{ "n += OUTER(o) + OUTER(p);", "n += OUTER(o) + ((Y((p))->y + 1) * 2);" },
	{ "n += FIELD(p, x) + FIELD(p, y);", "n += FIELD(p, x) + FIELD(Y(p), y);" },
	{ "SHOW(p->y  + 1);", "show(\"p->y + 1\", Y(p)->y  + 1);" },
	{ "assert(p->y);", "assert(Y(p)->y);" },
	{ "LOG(\"\"); LOG(\"\", 1,\n p->y);", "LOG(\"\"); LOG(\"\", 1,\n Y(p)->y);" },
	{ "n += PASTE(2) + NAMED(p);", "n += PASTE(2) + NAMED(Y(p));" },
	{ "#if 0\nit's p->y\n#endif" },
	{ "return(p)->y + n; }", "return Y((p))->y + n; }" },
};

static const char *joined_cases(int side)
{
	const char *text = "#include <assert.h>\n" STRUCTS;

	for (u32 i = 0; i < ARRAY_SIZE(macro_cases); i++)
		text = phrase("%s%s\n", text, macro_cases[i][side] ?: macro_cases[i][0]);
	return text;
}

TEST(an_edit_goes_where_it_is_right_for_every_use_of_a_macro)
{
	for_each(cc, names_of("gcc", "clang")) {
		program_write("a.c", joined_cases(0));
		EXPECT_STREQ(joined_cases(1),
			     text_of_file(apply(phrase("%s -c a.c", cc), ask), "a.c"));
	}
}

TEST(a_file_that_needs_no_edit_keeps_a_shared_macro_as_it_is)
{
	struct applied applied;

	program_write("a.h", STRUCTS "#define GET(q) (q->y)\n", "a.c",
		      "#include \"a.h\"\nint f(struct a *p) { return GET(p); }\n", "b.c",
		      "#include \"a.h\"\nint g(struct b *p) { return GET(p); }\n");
	applied = apply("cc -c a.c b.c", ask);
	EXPECT_STREQ("#include \"a.h\"\nint f(struct a *p) { return GET(Y(p)); }\n",
		     text_of_file(applied, "a.c"));
	EXPECT_EQ(1, applied.files.nr);
}

TEST(what_cannot_be_changed_is_refused_by_its_line)
{
	program_write("body.h", "int NAME(struct TYPE *p)\n{\n\treturn p->y;\n}\n", "made.in",
		      "int h(struct a *p) { return p->y; }\n", "a.c",
		      STRUCTS "#define NAME f\n#define TYPE a\n#include \"body.h\"\n#undef NAME\n"
			      "#undef TYPE\n#define NAME g\n#define TYPE b\n#include \"body.h\"\n"
			      "#include \"made.h\"\n");
	EXPECT_STREQ(
		"body.h:3: this text is compiled in several ways, which need different changes\n"
		"made.h:1: this would have to change, but the build generates the file\n",
		apply("cp made.in made.h && cc -c a.c", ask).obstacles);
}

/* The comma parts the macro's argument in two, which only preprocessing shows. */
static void ask_for_a_comma(struct edits *edits, const struct facts_file *file, struct node *node)
{
	if (node->kind == CXCursor_IntegerLiteral && node_is_constant_of(node, 7))
		edits_replace(edits, stretch_of(file, node), "8, 9");
}

TEST(the_patched_text_must_give_the_tokens_that_were_meant)
{
	program_write("a.c", "#define FIRST(a, ...) a\n\nint v[] = { FIRST(1 + 7, 1) };\n");
	EXPECT_STREQ("a.c:3: a macro here would not expand as the change needs\n",
		     apply("cc -c a.c", ask_for_a_comma).obstacles);
}

static void ask_twice(struct edits *edits, const struct facts_file *file, struct node *node)
{
	if (node->kind != CXCursor_IntegerLiteral)
		return;
	edits_replace(edits, stretch_of(file, node), "8");
	edits_replace(edits, stretch_of(file, node), "9");
}

TEST(no_edit_is_lost_under_another)
{
	program_write("a.c", "int v = 7;\n");
	EXPECT_STREQ("a.c:1: two changes that this needs overlap\n",
		     apply("cc -c a.c", ask_twice).obstacles);
}

TEST(a_new_warning_is_refused_and_an_old_one_is_not)
{
	program_write("a.c", STRUCTS "int f(struct a *p) { int idle; return p->y; }\n");
	EXPECT_EQ(1, apply("cc -Wall -c a.c", ask).files.nr);
	program_write("a.c", STRUCTS "int f(const struct a *p) { int idle; return p->y; }\n");
	EXPECT_TRUE(g_str_has_prefix(apply("cc -Wall -c a.c", ask).obstacles,
				     "a.c:4: the patched file would have a new warning"));
}

static void ask_for_additions(struct edits *edits, const struct facts_file *file, struct node *node)
{
	if (!node_is_named(node, "free") || node->kind != CXCursor_DeclRefExpr ||
	    strcmp(file->compilation->path, "src/a.c"))
		return;
	edits_replace_everywhere(edits, stretch_of(file, node), "release");
	edits_add_before(edits, stretch_of(file, node), "#include \"new.h\"\n");
	edits_add_after(edits, stretch_of(file, node), "struct more {\n\tint m;\n};\n");
	edits_add_file(edits, stretch_of(file, node), "new.h", "#define NEW 1\n");
}

TEST(new_lines_take_on_the_style_of_the_file)
{
	struct applied applied;

	program_write("a.h", "void free(void *), release(void *);\n#define FREE(p) free(p)\n",
		      "b.c", "#include \"a.h\"\nvoid g(void *p) { FREE(p); }\n", "src/a.c",
		      "\xef\xbb\xbf#include \"../a.h\"\r\n#define API\r\n\r\n// Frees.\r\nAPI\r\n"
		      "void f(void *p)\r\n{\r\n  FREE(p);\r\n} // f");
	applied = apply("cc -c src/a.c b.c", ask_for_additions);
	EXPECT_STREQ(
		"\xef\xbb\xbf#include \"../a.h\"\r\n#define API\r\n\r\n#include \"new.h\"\r\n\r\n"
		"// Frees.\r\nAPI\r\nvoid f(void *p)\r\n{\r\n  FREE(p);\r\n} // f\r\n\r\n"
		"struct more {\r\n  int m;\r\n};",
		text_of_file(applied, "src/a.c"));
	EXPECT_STREQ("#define NEW 1\r\n", text_of_file(applied, "src/new.h"));
	EXPECT_STREQ("void free(void *), release(void *);\n#define FREE(p) release(p)\n",
		     text_of_file(applied, "a.h"));
}

TEST_HARNESS_MAIN
