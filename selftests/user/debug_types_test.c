// SPDX-License-Identifier: GPL-2.0
/* Records from DWARF and BTF. The expected offsets are those of the LP64 ABIs. */
#include "support/cli.h"

#include <kselftest_harness.h>

static const char program[] =
	"struct vec { float x, y; };\n"
	"typedef struct { int counter; } atomic;\n"
	"typedef struct item {\n"
	"	char tag;\n"
	"	struct vec pos, vel;\n"
	"	unsigned ready : 1; int level : 9;\n"
	"	char after;\n"
	"	union { short half; double whole; };\n"
	"	struct { const char *label; int (*act)(int); };\n"
	"	char marker[0];\n"
	"	union { struct { int hash, mark; }; struct { int hash, mark; } headers; };\n"
	"	struct { struct { long depth, width; } inner; } outer;\n"
	"	unsigned short grid[2][3];\n"
	"	atomic users;\n"
	"	long shared __attribute__((aligned(64)));\n"
	"	char tail[];\n"
	"} item_t;\n"
	"struct __attribute__((packed)) wire { char kind; int length; long a : 7, b : 60; short end; };\n"
	"typedef int number;\n"
	"struct hidden *hidden; item_t item; struct wire wire; number n;\n";

static const char item_fields[] =
	"tag@0+1 pos.x@4+4 pos.y@8+4 vel.x@12+4 vel.y@16+4 ready@20+2 after@22+1 whole@24+8 label@32+8 act@40+8 hash@48+4 mark@52+4 outer.inner.depth@56+8 outer.inner.width@64+8 grid@72+12 users@84+4 shared@128+8 ";

/* Runs @build in the scratch folder, where @source is in.c, and returns the path of its `out`. */
static const char *built(const char *source, const char *build)
{
	struct run run __run = {};

	scratch_file("in.c", source);
	run = shell("cd %s && %s", scratch_path(""), build);
	if (run.status)
		g_error("%s: %s", build, run.err);
	return scratch_path("out");
}

static bool has_fields(const struct experiment *experiment, const char *expected)
{
	g_autoptr(GString) got = g_string_new(NULL);

	for (u32 f = 0; f < experiment->record.nr_fields; f++) {
		const struct ll_field *field = &experiment->record.fields[f];

		g_string_append_printf(got, "%s@%u+%u ", field->name, field->offset, field->size);
	}
	if (!strcmp(got->str, expected))
		return true;
	fprintf(stderr, "# got %s\n", got->str);
	return false;
}

FIXTURE(file)
{
	const char *path;
};
FIXTURE_VARIANT(file)
{
	const char *build;
};

#define BUILD(name, command)            \
	FIXTURE_VARIANT_ADD(file, name) \
	{                               \
		command                 \
	}

BUILD(dwarf5, "gcc -gdwarf-5 -c in.c -o out");
BUILD(dwarf4, "gcc -gdwarf-4 -c in.c -o out");
BUILD(dwarf2, "gcc -gdwarf-2 -c in.c -o out");
BUILD(clang, "clang -g -c in.c -o out");
BUILD(type_units, "gcc -gdwarf-4 -fdebug-types-section -gz -shared in.c -o out");
BUILD(split, "gcc -g -gsplit-dwarf -shared in.c -o out");
BUILD(debug_link, "gcc -g -shared in.c -o out && objcopy --only-keep-debug out out.debug &&\n"
		  "objcopy -g --add-gnu-debuglink=out.debug out");
BUILD(compressed_object, "gcc -g -gz -c in.c -o out");
BUILD(compressed_link, "gcc -g -gz -shared in.c -o out && objcopy --only-keep-debug out dbg &&\n"
		       "objcopy -g --add-gnu-debuglink=dbg out");
BUILD(btf_only, "gcc -g -c in.c -o in.o && pahole --btf_encode_detached=raw in.o &&\n"
		"objcopy -g --add-section .BTF=raw in.o out");
BUILD(raw_btf, "gcc -g -c in.c -o in.o && pahole --btf_encode_detached=out in.o");

FIXTURE_SETUP(file)
{
	self->path = built(program, variant->build);
}

FIXTURE_TEARDOWN(file)
{
}

TEST_F(file, gives_the_compilers_layout)
{
	struct experiment *item __experiment = experiment_of("%s:item_t", self->path);
	struct run pahole __run = shell("pahole --version");
	const struct member *members = item->members;
	bool joined;

	ASSERT_TRUE(has_fields(item, item_fields));
	EXPECT_EQ(192, item->record.size);
	EXPECT_EQ(64, item->record.align);
	for (u32 f = 0; f < item->record.nr_fields; f++)
		EXPECT_EQ(f == 16, members[f].starts_line);
	EXPECT_EQ(LL_FLOAT, item->record.fields[1].kind);
	EXPECT_STREQ("void *", members[9].type);
	EXPECT_STREQ("int (*)()", members[9].spelling);
	/* Before version 1.32, pahole joins an array's dimensions when it writes BTF. */
	joined = strstr(variant->build, "btf") && strverscmp(pahole.out, "v1.32") < 0;
	EXPECT_STREQ(joined ? "unsigned short[6]" : "unsigned short[2][3]", members[14].type);
	EXPECT_STREQ("int", members[15].type);
	ASSERT_EQ(2, members[5].nr_bit_fields);
	EXPECT_EQ(1, members[5].bit_fields[1].offset);
	EXPECT_EQ(9, members[5].bit_fields[1].width);
	EXPECT_TRUE(members[5].bit_fields[1].is_signed);
}

TEST_F(file, finds_packing)
{
	struct experiment *wire __experiment = experiment_of("'%s:struct wire'", self->path);

	ASSERT_TRUE(has_fields(wire, "kind@0+1 length@1+4 a@5+9 end@14+2 "));
	EXPECT_EQ(1, wire->record.align);
	EXPECT_EQ(7, wire->members[2].bit_fields[1].offset);
}

TEST(members_go_by_the_names_that_people_know)
{
	static const char *const cases[][2] = {
		{ "level", "ready" },
		{ "half", "whole" },
		{ "pos", "pos.x pos.y" },
		{ "mark", "mark" },
		{ "headers.mark", "mark" },
		{ "headers", "hash mark" },
		{ "width", "outer.inner.width" },
		{ "inner", "outer.inner.depth outer.inner.width" },
		{ "users.counter", "users" },
	};
	const char *path = built(program, "gcc -g -c in.c -o out");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct experiment *item __experiment = experiment_of("%s:item --loop l,read=%s",
								     path, cases[i][0]);
		g_autoptr(GString) read = g_string_new(NULL);

		for (u32 f = 0; f < item->record.nr_fields; f++)
			if (item->loops->core.access[f])
				g_string_append_printf(read, " %s", item->record.fields[f].name);
		EXPECT_STREQ(cases[i][1], read->str + 1);
	}
	/* Both pos and vel have one. */
	EXPECT_TRUE(cli_refuses(2, "'x'", "show %s:item --loop l,read=x", path));
}

TEST(bad_targets_are_explained)
{
	const char *path = built(
		program,
		"gcc -g -c in.c -o out && gcc -c in.c -o out.bare && head -c 900 out >out.cut");

	EXPECT_TRUE(cli_refuses(2, "Did you mean item", "show %s:itme", path));
	EXPECT_TRUE(cli_refuses(2, "number is int", "show %s:number", path));
	EXPECT_TRUE(cli_refuses(2, "does not define", "show %s:hidden", path));
	EXPECT_TRUE(cli_refuses(2, "names no type", "show %s", path));
	EXPECT_TRUE(cli_refuses(2, "Compile with -g", "show %s.bare:item", path));
	EXPECT_TRUE(cli_refuses(2, "out.cut is not a whole ELF", "show %s.cut:item", path));
	EXPECT_TRUE(cli_refuses(2, "cannot open", "show %s.none:item", path));
}

TEST(an_installed_kernel_is_unpacked)
{
	/* Each header has its magic and the place of the payload, which is followed by its size. */
	const char *path = built(
		"struct task_struct { int pid; long state; } task;\n",
		"gcc -g -c in.c && pahole --btf_encode_detached btf in.o &&\n"
		"{ zstd <btf; printf size; head -c 4096 /dev/zero; } | head -c 4096 >payload &&\n"
		"put() { printf \"$3\" | dd of=$1 bs=1 seek=$(($2)) conv=notrunc; } &&\n"
		"{ head -c 1024 /dev/zero; cat payload; } | tee out >out.efi &&\n"
		"put out 0x1f1 '\\1' && put out 0x202 HdrS && put out 0x24d '\\20' &&\n"
		"put out.efi 0 'MZ\\0\\0zimg\\0\\4\\0\\0\\0\\20' &&\n"
		"gzip <btf >out.vmlinuz && head -c 2000 out >out.cut");

	for_each(ending, names_of("", ".efi", ".vmlinuz")) {
		json_auto_t *result = cli_json("show %s%s:task_struct", path, ending);

		EXPECT_STREQ("state", text_at(result, "record.fields.1.name"));
	}
	EXPECT_TRUE(cli_refuses(2, "is damaged", "show %s.cut:task_struct", path));
}

TEST(a_section_that_does_not_inflate_is_named)
{
	const char *path = built(
		program,
		"gcc -g -gz -shared in.c -o out &&\n"
		"at=$(readelf -SW out | sed -n 's/.*debug_info *PROGBITS *[^ ]* \\([^ ]*\\).*/\\1/p') &&\n"
		"printf damage | dd of=out bs=1 seek=$((0x$at + 40)) conv=notrunc");

	EXPECT_TRUE(cli_refuses(2, ".debug_info is damaged", "show %s:item", path));
}

TEST(paths_and_cpp_names_may_hold_colons)
{
	const char *path = built("namespace a { struct base { virtual void f() {} int id; };\n"
				 "class shape : base { static int all; int id; } s; }\n"
				 "namespace b { struct shape { char c; } s; }\n",
				 "clang -xc++ -g -fstandalone-debug -c in.c -o 'out a:b'");
	struct experiment *a __experiment = experiment_of("'%s a:b:a::shape'", path);
	struct experiment *b __experiment = experiment_of("'%s a:b:b::shape'", path);

	EXPECT_TRUE(has_fields(a, "_vptr_base@0+8 id@8+4 id_12@12+4 "));
	EXPECT_TRUE(has_fields(b, "c@0+1 "));
}

TEST(what_is_empty_takes_no_field)
{
	static const char source[] =
		"#include <memory>\n#include <vector>\n"
		"struct Tag {}; struct Tags : Tag {}; struct Other { [[no_unique_address]] Tag t; };\n"
		"struct A : Tag { double x; char c; } a;\n"
		"struct B : Tags { [[no_unique_address]] Other o; double x; char c; } b;\n"
		"struct C { double x; [[no_unique_address]] Tag t; char c; Tag own; } c;\n"
		"struct U { char tag; std::unique_ptr<int> owner; std::vector<int> v; } u;\n";
	static const char *const builds[] = { "g++ -xc++ -std=c++20 -g -c in.c -o out",
					      "clang -xc++ -std=c++20 -g -c in.c -o out" };

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		const char *path = built(source, builds[i]);
		struct experiment *a __experiment = experiment_of("%s:A", path);
		struct experiment *b __experiment = experiment_of("%s:B", path);
		struct experiment *c __experiment = experiment_of("%s:C", path);
		struct experiment *u __experiment = experiment_of("%s:U", path);
		json_auto_t *model = cli_json(
			"model %s:U --loop l,read=tag+owner --layout 'tag,owner/*' -n 1000000",
			path);

		EXPECT_TRUE(has_fields(a, "x@0+8 c@8+1 "));
		EXPECT_STREQ("double", a->members->type);
		EXPECT_TRUE(has_fields(b, "x@0+8 c@8+1 "));
		EXPECT_STREQ("double", b->members->type);
		EXPECT_TRUE(has_fields(c, "x@0+8 c@8+1 own@9+1 "));
		ASSERT_EQ(5, u->record.nr_fields);
		for (u32 f = 1; f < 5; f++)
			EXPECT_EQ(8, u->record.fields[f].align);
		EXPECT_EQ(250000, number_at(row_of(model, "l", "tag,owner/*"), "model.lines"));
	}
}

TEST(two_definitions_are_told_apart)
{
	const char *path = built(
		"#if N == 1\ntypedef struct other handle; handle *h;\n#else\nstruct other { int z; } o __attribute__((weak));\n#endif\n"
		"static struct s { char a[N]; } v __attribute__((used));\n",
		"gcc -g -c -DN=1 in.c -o 1.o && gcc -g -c -DN=2 in.c -o 2.o && gcc -r 1.o 2.o 2.o -o out");
	struct experiment *first __experiment = experiment_of("%s:s", path);
	struct experiment *second __experiment = experiment_of("'%s:s#2'", path);
	struct experiment *opaque __experiment = experiment_of("%s:handle", path);

	EXPECT_EQ(1, first->record.size);
	EXPECT_STREQ("Other definitions have this name: s#2 (2 bytes).", first->result.notes.at[0]);
	EXPECT_EQ(2, second->record.size);
	EXPECT_TRUE(has_fields(opaque, "z@0+4 "));
}

TEST(limits)
{
	g_autoptr(GString) source = g_string_new("#define FIELDS");
	json_auto_t *model = NULL;
	const char *path;

	for (u32 f = 0; f < LL_MAX_FIELDS; f++)
		g_string_append_printf(source, " char f%u[1024];", f);
	g_string_append(
		source,
		"\nstruct widest { FIELDS } *widest;\n"
		"struct large { char a[16 << 20], b; } *large;\n"
		"struct n1 { char a, b; }; struct d0 { char a, b; }; union u0 { char a, b; };\n");
	for (u32 i = 1; i <= 64; i++)
		g_string_append_printf(
			source,
			"struct n%u { char a; struct n%u b; } *n%u; union u%u { union u%u a, b; } *u%u;\n",
			i + 1, i, i + 1, i, i - 1, i);
	for (u32 i = 1; i <= 14; i++)
		g_string_append_printf(source, "struct d%u { struct d%u a, b; } *d%u;\n", i, i - 1,
				       i);
	path = built(source->str, "gcc -g -c in.c -o out");

	model = cli_json("model %s:widest --loop l,read=f16383 -n 4 --layout soa", path);
	EXPECT_EQ(LL_MAX_FIELDS, json_array_size(tree_at(model, "record.fields")));
	EXPECT_EQ(LL_MAX_RECORD_BYTES, number_at(model, "record.size"));
	EXPECT_EQ(4 * 16, number_at(row_of(model, "l", "aos"), "model.lines"));
	json_decref(cli_json("show %s:n64", path));
	EXPECT_TRUE(cli_refuses(2, "nested too deeply", "show %s:n65", path));
	EXPECT_TRUE(cli_refuses(2, "the limit for a record", "show %s:large", path));
	EXPECT_TRUE(cli_refuses(2, "more than 16384 fields", "show %s:d14", path));
	EXPECT_TRUE(cli_refuses(2, "members at all depths", "show %s:u60", path));
}

TEST(a_std_atomic_is_one_field)
{
	struct experiment *experiment __experiment =
		experiment_of("%s:s", built("#include <atomic>\nstruct two { int idx, gen; };\n"
					    "struct s { char k; std::atomic<two> head; } s;\n",
					    "g++ -xc++ -g -c in.c -o out"));

	ASSERT_TRUE(has_fields(experiment, "k@0+1 head@8+8 "));
	EXPECT_EQ(8, experiment->record.fields[1].align);
}

TEST(a_vector_of_three_takes_the_room_of_four)
{
	const char *object = built("typedef float float3 __attribute__((ext_vector_type(3)));\n"
				   "struct s { char k; float3 pos; } s;\n",
				   "clang -g -c in.c -o out");

	for (int i = 0; i < 2; i++) {
		struct experiment *experiment __experiment = experiment_of(
			i ? "%s:s --cc clang" : "%s:s", i ? scratch_path("in.c") : object);

		EXPECT_TRUE(has_fields(experiment, "k@0+1 pos@16+16 "));
		EXPECT_EQ(16, experiment->record.align);
	}
}

TEST(an_object_may_hold_its_own_split_dwarf)
{
	static const char *const builds[] = {
		"clang -g -gsplit-dwarf=single -c in.c -o out",
		"clang -g -gsplit-dwarf=single -c in.c && clang in.o -o out",
	};

	for (size_t i = 0; i < ARRAY_SIZE(builds); i++) {
		struct experiment *experiment __experiment = experiment_of(
			"%s:s",
			built("struct s { char k; int h; } s; int main(void) { return s.h; }\n",
			      builds[i]));

		EXPECT_TRUE(has_fields(experiment, "k@0+1 h@4+4 "));
	}
}

TEST_HARNESS_MAIN
