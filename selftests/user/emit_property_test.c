// SPDX-License-Identifier: GPL-2.0
/*
 * Emits containers for random records and layouts, and runs random operations on them against a plain
 * array. Many go into each program, since compiling is what takes the time. EMIT_SEED picks others.
 */
#include "base/embed.h"
#include "emit/header.h"
#include "support/cli.h"

#include "kselftest_harness.h"

EMBED_FILE(exercise_text, "selftests/user/emit/exercise.in");

#define MAX_FIELDS 70
#define SANITIZED "-fsanitize=address,undefined -fno-sanitize-recover=all"

static const struct type {
	const char *name;
	u32 size, align;
} types[] = {
	/* A record draws from the first few alone, or from all. */
	{ "float", 4, 4 },	   { "double", 8, 8 },	  { "unsigned char", 1, 1 },
	{ "short", 2, 2 },	   { "int", 4, 4 },	  { "void *", 8, 8 },
	{ "char[2]", 2, 1 },	   { "char[7]", 7, 1 },	  { "float[3]", 12, 4 },
	{ "long double", 16, 16 }, { "char[72]", 72, 1 }, { NULL, 12, 4 },
	{ "short[2][2]", 8, 2 },   { "int", 4, 32 },
};

/* Each field's name, and that of its accessor. */
static const char *const names[][2] = {
	{ "x", "x" },
	{ "len", "len" },
	{ "pos.x", "pos_x" },
	{ "pos.q.y", "pos_q_y" },
	{ "pos.z", "pos_z" },
	{ "pos_x", "pos_x_field" },
	{ "v", "v" },
	{ "i", "i" },
	{ "p", "p" },
	{ "a.k", "a_k" },
	{ "b.k", "b_k" },
	{ "group", "group" },
	{ "capacity", "capacity" },
	{ "tail", "tail" },
};

static const char *name_of(u32 field, bool accessor)
{
	g_autofree char *numbered = g_strdup_printf("f%u", field);

	return field < ARRAY_SIZE(names) ? names[field][accessor] : g_intern_string(numbered);
}

/* NULL stands for a random grouping, and N for a random number. */
static const char *const layouts[] = {
	"soa",	  "aosoa16", NULL,     "hybrid", "aosoaN-padded",   "soa", "split",
	"aosoa8", "aos",     "sorted", "aosoaN", "soa-unstaggered", NULL,  "aosoa4",
};

/* The containers of one program. */
struct recipe {
	u32 first, nr;
	/* Optional: every record has so many fields, of the first so many types. */
	u32 nr_fields, nr_types;
};

static void random_record(GRand *rand, struct ll_record *record, struct ll_field *fields,
			  struct member *members, const struct recipe *recipe)
{
	static const u32 choices[] = { 1, 2, 5, 5, ARRAY_SIZE(types), ARRAY_SIZE(types) };
	u32 nr_types = recipe->nr_types ?: choices[g_rand_int_range(rand, 0, ARRAY_SIZE(choices))];
	bool packed = !g_rand_int_range(rand, 0, 6);

	record->fields = fields;
	record->nr_fields = recipe->nr_fields ?: g_rand_int_range(rand, 1, ARRAY_SIZE(names) + 1);
	record->align = 1;
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct type *type = &types[g_rand_int_range(rand, 0, nr_types)];
		u32 align = packed ? 1 : type->align;
		u32 hole = g_rand_int_range(rand, 0, 12) ? 0 : g_rand_int_range(rand, 0, 9);

		fields[f] = (struct ll_field){ .name = name_of(f, false),
					       .offset = ll_round_up(record->size + hole, align),
					       .size = type->size,
					       .align = align,
					       .hot = g_rand_boolean(rand) };
		members[f] = (struct member){ .type = type->name };
		record->size = fields[f].offset + type->size;
		record->align = ll_max(record->align, align);
	}
	record->size = ll_round_up(record->size, record->align);
}

static char *random_layout(GRand *rand, const struct ll_record *record, const char *pattern)
{
	GString *name = g_string_new(pattern);
	g_autofree char *lanes = g_strdup_printf("%d", g_rand_int_range(rand, 1, 70));

	g_string_replace(name, "N", lanes, 1);
	for (u32 f = record->nr_fields; !pattern && f--;)
		if (g_rand_int_range(rand, 0, 4))
			g_string_append_printf(name, "%s%c", record->fields[f].name,
					       g_rand_boolean(rand) ? ',' : '/');
	if (!pattern)
		g_string_append(name, "*");
	return g_string_free(name, false);
}

static void add_places(GString *program, u32 number, const struct ll_record *record,
		       const struct ll_layout *layout)
{
	g_string_append_printf(program, "static const struct place c%u_places[] = {\n", number);
	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];
		const struct ll_place *place = &layout->places[f];
		const struct ll_group *group = &layout->groups[place->group];

		g_string_append_printf(program, "\t{ %u, %u, %d, %u, %llu, %llu, %u },\n",
				       field->offset, field->size, field->hot, group->start,
				       group->block_bytes, place->offset, place->step);
	}
	g_string_append_printf(program, "};\n#define C%u_EACH(X, v_)", number);
	for (u32 f = 0; f < record->nr_fields; f++)
		g_string_append_printf(program, " X(v_, %s)", name_of(f, true));
	g_string_append_printf(program, "\nSUBJECT(c%u, struct r%u, C%u)\n", number, number,
			       number);
}

static void add_subject(GString *program, GRand *rand, u32 number, const struct recipe *recipe)
{
	g_autofree char *name = g_strdup_printf("c%u", number);
	g_autofree char *tag = g_strdup_printf("r%u", number);
	struct ll_field fields[MAX_FIELDS];
	struct member members[MAX_FIELDS];
	struct experiment experiment = { .study = test_study(),
					 .settings = test_study()->settings,
					 .source = target_source("point"),
					 .record.name = tag,
					 .members = members };
	struct header_spec spec = { .experiment = &experiment, .name = name };
	g_autofree char *layout_name = NULL;
	struct ll_layout *layout;
	struct ll_error error;

	random_record(rand, &experiment.record, fields, members, recipe);
	layout_name = random_layout(rand, &experiment.record,
				    layouts[number % ARRAY_SIZE(layouts)]);
	if (ll_layout_new(&layout, &experiment.record, layout_name, &error))
		g_error("%s", error.text);
	spec.layout = layout;

	g_string_append_printf(program,
			       "#define C%u_REALLOC test_realloc\n#define C%u_FREE test_free\n"
			       "#define C%u_STREAM_BYTES 0\n",
			       number, number, number);
	header_write(program, &spec);
	add_places(program, number, &experiment.record, layout);
	ll_layout_delete(layout);
}

static char *random_program(const struct recipe *recipe)
{
	u32 first = recipe->first, nr = recipe->nr;
	u32 seed = g_ascii_strtoull(g_getenv("EMIT_SEED") ?: "1", NULL, 10) * 1000 + first;
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	GString *program = g_string_new(NULL);

	g_string_printf(program, "#define _DEFAULT_SOURCE\n#define MAX_FIELDS %d\n%s", MAX_FIELDS,
			exercise_text);
	for (u32 number = first; number < first + nr; number++)
		add_subject(program, rand, number, recipe);
	g_string_append(program, "int main(void)\n{\n");
	for (u32 number = first; number < first + nr; number++)
		g_string_append_printf(program, "\texercise(&c%u_subject, %u);\n", number,
				       g_rand_int(rand));
	g_string_append(program, "\tputs(\"passed\");\n\treturn 0;\n}\n");
	return g_string_free(program, false);
}

/* Whether the containers pass, built by @compiler without a warning and run by @runner. */
static bool passes(const char *compiler, const char *runner, const struct recipe *recipe)
{
	g_autofree char *program = random_program(recipe);
	const char *source = scratch_file("program.c", program), *binary = scratch_path("program");
	struct run run __run = shell("%s -Wall -Wextra -Werror '%s' -o '%s' && %s '%s'", compiler,
				     source, binary, runner, binary);

	if (!run.status && !strcmp(run.out, "passed\n"))
		return true;
	fprintf(stderr, "%s: %.2000s%.2000s\n", compiler, run.out, run.err);
	return false;
}

FIXTURE(containers){};

FIXTURE_SETUP(containers)
{
}

FIXTURE_TEARDOWN(containers)
{
}

FIXTURE_VARIANT(containers)
{
	const char *compiler, *runner;
	struct recipe recipe;
};

#define CLANG_SANITIZED "clang -std=c11 -O0 " SANITIZED

FIXTURE_VARIANT_ADD(containers, clang_sanitized){ CLANG_SANITIZED, "", { 0, 14 } };

FIXTURE_VARIANT_ADD(containers, three_floats){ CLANG_SANITIZED, "", { 0, 2, 3, 1 } };

FIXTURE_VARIANT_ADD(containers, odd_sizes){ CLANG_SANITIZED, "", { 5, 3, 14, 9 } };

FIXTURE_VARIANT_ADD(containers, wide){ CLANG_SANITIZED, "", { 0, 1, MAX_FIELDS, 9 } };

FIXTURE_VARIANT_ADD(containers, gcc_sanitized){ "gcc -std=c11 -O1 " SANITIZED, "", { 14, 1 } };

FIXTURE_VARIANT_ADD(containers, gcc_cxx){ "g++ -x c++ -std=c++17 -O2", "", { 12, 2 } };

FIXTURE_VARIANT_ADD(containers, clang_cxx){ "clang++ -x c++ -std=c++17 -O2", "", { 14, 2 } };

FIXTURE_VARIANT_ADD(containers,
		    arm64_gcc_cxx){ "aarch64-linux-gnu-g++ -static -x c++ -std=c++17 -O2",
				    "qemu-aarch64",
				    { 28, 1, 14, 5 } };

FIXTURE_VARIANT_ADD(containers,
		    arm64_clang){ "clang --target=aarch64-linux-gnu -static -std=c11 -O2",
				  "qemu-aarch64",
				  { 35, 1, 14, 5 } };

TEST_F_TIMEOUT(containers, behave_as_plain_arrays, 300)
{
	EXPECT_TRUE(passes(variant->compiler, variant->runner, &variant->recipe));
}

TEST_HARNESS_MAIN
