// SPDX-License-Identifier: GPL-2.0
#include "program.h"
#include "random_program.h"

#define MAX_USES 4

struct random_member {
	const char *name, *declaration, *type;
	/* Its numbers, as paths from the record. */
	struct names leaves;
	bool is_scalar, is_bits;
};

struct writer {
	GRand *random;
	const char *spelling;

	LIST_OF(struct random_member) members;
	/* What the placeholders stand for in the current piece. */
	const struct random_member *a, *b, *x;
	u32 number;
	bool wrapped;
};

#define pick(writer, list) (list).at[g_rand_int_range((writer)->random, 0, (int)(list).nr)]
#define one_in(writer, n) (!g_rand_int_range((writer)->random, 0, n))

static void add_member(struct writer *writer, struct random_member member)
{
	size_t other = g_rand_int_range(writer->random, 0, (int)writer->members.nr + 1);
	struct random_member *added = list_add(pool_scratch(), writer->members,
					       pool_copy(pool_scratch(), member));

	writer->members.at[writer->members.nr - 1] = writer->members.at[other];
	writer->members.at[other] = added;
}

static void choose_members(struct writer *writer)
{
	struct names types = names_of("signed char", "short", "int", "long", "float", "double");
	bool tagged = one_in(writer, 2);

	writer->spelling = tagged ? "struct rec" : "rec_t";
	add_member(writer, (struct random_member){ "key", "int key", "int", names_of("key") });
	add_member(writer, (struct random_member){ "next", "struct rec *next" });
	add_member(writer, (struct random_member){ "v", "short v[3]", NULL,
						   names_of("v[0]", "v[1]", "v[2]") });
	add_member(writer, (struct random_member){ "pos", "struct vec pos", NULL,
						   names_of("pos.x", "pos.y") });
	for (int n = g_rand_int_range(writer->random, 2, 7); n--;) {
		const char *name = phrase("f%d", n), *type = pick(writer, types);

		add_member(writer, (struct random_member){ name, phrase("%s %s", type, name), type,
							   names_of(name), true });
	}
	/* The pieces take the first member's address, so this comes last. */
	if (one_in(writer, 3))
		list_add_new(pool_scratch(), writer->members, "low", "unsigned low : 6, high : 9",
			     NULL, names_of("low", "high"), false, true);
}

static const char *initialiser(struct writer *writer, bool braces)
{
	struct names values = {};

	for_each(member, writer->members) {
		struct names numbers = {};

		while (numbers.nr < member->leaves.nr)
			names_add(&numbers, phrase("%d", g_rand_int_range(writer->random, 1, 50)));
		if (!numbers.nr)
			names_add(&values, "NULL");
		else if (braces && numbers.nr > 1 && !member->is_bits)
			names_add(&values, phrase("{ %s }", names_join(numbers, ", ")));
		else
			names_append(&values, numbers);
	}
	return phrase(braces ? "{ %s }" : "%s", names_join(values, ", "));
}

static const char *allocation(struct writer *writer, const char *count)
{
	const char *size = phrase("sizeof(%s)", writer->spelling);
	struct names plain =
		names_of(phrase("malloc(%s * %s)", count, size),
			 phrase("(%s *)malloc(%s * %s)", writer->spelling, size, count),
			 phrase("calloc(%s, %s)", count, size));

	return writer->wrapped ? phrase("xmalloc(%s * %s)", count, size) : pick(writer, plain);
}

static gboolean substitute(const GMatchInfo *match, GString *out, void *context)
{
	struct writer *writer = context;
	const char *word = phrase_take(g_match_info_fetch(match, 1));
	const char *const plain[][2] = {
		{ "T", writer->spelling },
		{ "N", phrase("%u", writer->number) },
		{ "a", writer->a->name },
		{ "b", writer->b->name },
		{ "x", writer->x->name },
		{ "ta", writer->a->type },
		{ "first", writer->members.at[0]->name },
		{ "free", writer->wrapped ? "xfree" : "free" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		if (!strcmp(word, plain[i][0]))
			g_string_append(out, plain[i][1]);
	if (!strcmp(word, "init") || !strcmp(word, "flat"))
		g_string_append(out, initialiser(writer, *word == 'i'));
	if (g_str_has_prefix(word, "new"))
		g_string_append(out, allocation(writer, phrase_take(g_match_info_fetch(match, 2))));
	return false;
}

static const char *expand(struct writer *writer, const char *text)
{
	g_autoptr(GRegex) placeholder = g_regex_new(
		"\\$(first|free|init|flat|new\\((\\w+)\\)|ta|[TNabx])", G_REGEX_RAW, 0, NULL);
	typeof(writer->members) scalars = list_select(each, writer->members, each->is_scalar);

	writer->number++;
	writer->wrapped = one_in(writer, 3);
	writer->a = pick(writer, scalars);
	scalars = list_select(each, scalars, each != writer->a);
	writer->b = pick(writer, scalars);
	writer->x = list_find(each, writer->members, each->is_bits) ?: writer->b;
	return phrase_take(
		g_regex_replace_eval(placeholder, text, -1, 0, 0, substitute, writer, NULL));
}

static void write_header(struct writer *writer, GString *out)
{
	g_string_append(out, "#ifndef REC_H\n#define REC_H\n");
	for_each(name, names_of("assert", "errno", "pthread", "setjmp", "stdarg", "stddef",
				"stdint", "stdio", "stdlib", "string", "sys/wait", "unistd"))
		g_string_append_printf(out, "#include <%s.h>\n", name);
	g_string_append(out, "\nstruct vec { float x, y; };\n\n");
	g_string_append_printf(out, "%sstruct rec {\n", *writer->spelling == 's' ? "" : "typedef ");
	for_each(member, writer->members)
		g_string_append_printf(out, "\t%s;%s\n", member->declaration,
				       one_in(writer, 4) ? " /* a comment */" : "");
	g_string_append(out, *writer->spelling == 's' ? "};\n\n" : "} rec_t;\n\n");
	g_string_append(out,
			expand(writer,
			       "extern _Atomic int made_count;\nvoid out(double value);\n"
			       "void *xmalloc(size_t bytes), *xrealloc(void *p, size_t bytes);\n"
			       "void xfree(void *p);\nvoid fill($T *r, int seed);\n"
			       "void show(const $T *r);\nvoid showv($T r);\n"
			       "void show_all(const $T *r, size_t n);\n"
			       "$T *made(size_t n);\n$T *blank(size_t n);\n#endif\n"));
}

static void write_library(struct writer *writer, GString *out)
{
	g_autoptr(GString) fill = g_string_new(NULL), show = g_string_new(NULL);
	g_autoptr(GString) showv = g_string_new(NULL);
	int factor = 1;

	for_each(member, writer->members)
		for_each(leaf, member->leaves) {
			g_string_append_printf(fill, "\tr->%s = (seed + 3) * %d %% 53;\n", leaf,
					       factor += 3);
			g_string_append_printf(show, "\tout(r->%s);\n", leaf);
			g_string_append_printf(showv, "\tout(r.%s);\n", leaf);
		}
	g_string_append(
		out,
		expand(writer,
		       phrase("#include \"rec.h\"\n\n_Atomic int made_count;\n"
			      "void out(double value) { printf(\"%%g \", value); }\n"
			      "void *xmalloc(size_t bytes)\n{\n\tvoid *p = malloc(bytes);\n\n"
			      "\tif (!p)\n\t\texit(3);\n\treturn p;\n}\n"
			      "void *xrealloc(void *p, size_t bytes)\n{\n\tp = realloc(p, bytes);\n"
			      "\tif (!p)\n\t\texit(3);\n\treturn p;\n}\n"
			      "void xfree(void *p) { if (p) free(p); }\n"
			      "void fill($T *r, int seed)\n{\n%s\tr->next = NULL;\n}\n"
			      "void show(const $T *r)\n{\n%s}\nvoid showv($T r)\n{\n%s}\n"
			      "void show_all(const $T *r, size_t n) { while (n--) show(r++); }\n"
			      "static $T *filled($T *r, size_t n)\n{\n\twhile (n--)\n"
			      "\t\tfill(r + n, (int)n);\n\tmade_count++;\n\treturn r;\n}\n"
			      "$T *made(size_t n) { return filled($new(n), n); }\n"
			      "/* Its padding is zero. */\n"
			      "$T *blank(size_t n) { return filled(calloc(n, sizeof($T)), n); }\n",
			      fill->str, show->str, showv->str)));
}

/* Moves what comes before @mark in *@text to @out. */
static void take_part(const char **text, const char *mark, GString *out)
{
	const char *end = strstr(*text, mark);

	if (!end)
		return;
	g_string_append_len(out, *text, end + 1 - *text);
	*text = end + strlen(mark);
}

static struct names pieces_of(const char *text, const char *kind)
{
	g_auto(GStrv) all = g_strsplit(text, "\n== ", -1);
	struct names pieces = {};

	for (char **piece = all + 1; *piece; piece++)
		if (g_str_has_prefix(*piece, kind))
			names_add(&pieces, phrase("%s\n", *piece + strlen(kind)));
	return pieces;
}

struct random_program random_program_write(GRand *random, const char *pieces, u32 turn)
{
	g_autoptr(GString) header = g_string_new(NULL), library = g_string_new(NULL);
	g_autoptr(GString) top = g_string_new("#include \"rec.h\"\n\n"), calls = g_string_new(NULL);
	struct names uses = pieces_of(pieces, "use "), risks = pieces_of(pieces, "risk ");
	struct writer writer = { random };
	struct random_program program = { .risky = !one_in(&writer, 4) };

	choose_members(&writer);
	program.members = list_names(writer.members, name);
	write_header(&writer, header);
	write_library(&writer, library);
	/* A risk has little company, so that a refusal of something else seldom hides it. */
	for (int n = program.risky ? 2 : MAX_USES; n--;) {
		const char *text = expand(&writer, program.risky && !n ? risks.at[turn % risks.nr] :
									 pick(&writer, uses));

		names_add(&program.pieces, phrase("%.*s", (int)strcspn(text, "\n"), text));
		text = strchr(text, '\n') + 1;
		take_part(&text, "\n++\n", library);
		take_part(&text, "\n--\n", top);
		g_string_append_printf(top, "static void piece%d(void)\n{\n%s}\n\n", n, text);
		g_string_append_printf(calls, "\tpiece%d();\n\tputs(\"\");\n", n);
	}
	program_add("rec.h", header->str);
	program_add("lib.c", library->str);
	program_add("main.c",
		    phrase("%sint main(void)\n{\n%s\treturn 0;\n}\n", top->str, calls->str));
	program_add("Makefile",
		    "prog: main.c lib.c\n\t$(CC) -w -pthread $(CFLAGS) -o $@ main.c lib.c\n");
	return program;
}
