// SPDX-License-Identifier: GPL-2.0
/* Advice that can be followed: orders that a declaration can give, and zones that stay apart. */
#include "measure/verdict.h"
#include "support/cli.h"

#include "kselftest_harness.h"

#define MACHINE "--order random -n 64k --cache 32K:8 --cache 256K:16 --cache 1M:16 --tlb 1536:6"
#define RING \
	"struct r { long put; char pad0[56]; long get; char pad1[56]; char name[120]; long mask; };"
#define WRITERS "--loop push,read=b,write=a --loop pop,read=a,write=b"
#define RING_LOOPS "--loop push,read=get,write=put --loop pop,read=put,write=get " MACHINE

enum {
	FROM_C,
	FROM_DWARF,
	FROM_BTF,
	NR_SOURCES,
	FROM_CPP
};

/* The target for struct r among the @declarations. */
static const char *target_of(const char *declarations, int source)
{
	static const char *const builds[] = {
		[FROM_C] = "true",
		[FROM_DWARF] = "gcc -g -c r.c -o out",
		[FROM_BTF] = "gcc -g -c r.c && rm -f out && pahole --btf_encode_detached=out r.o",
		[FROM_CPP] = "g++ -xc++ -g -c r.c -o out",
	};
	g_autofree char *text = g_strdup_printf("%s\nstruct r variable;\n", declarations);
	struct run run __run = {};

	scratch_file("r.c", text);
	run = shell("cd %s && %s", scratch_path(""), builds[source]);
	if (run.status)
		g_error("%s", run.err);
	return scratch_path(source == FROM_C ? "r.c:r" : "out:r");
}

/* Such as "b@0 a@8 =16", for the last layout, which is one struct. */
static char *last_struct(const json_t *result)
{
	const json_t *layouts = tree_at(result, "layouts"), *field;
	const json_t *group = tree_at(json_array_get(layouts, json_array_size(layouts) - 1),
				      "groups.0");
	GString *text = g_string_new(NULL);

	for_each_item(field, tree_at(group, "fields"))
		g_string_append_printf(text, "%s@%llu ", string_at(field, "name"),
				       size_at(field, "offset"));
	g_string_append_printf(text, "=%llu", size_at(group, "block_bytes"));
	return g_string_free(text, false);
}

TEST(sorted_is_small_and_can_be_declared)
{
	static const char *const cases[][2] = {
		{ "struct r { _Alignas(32) int a; char s[28]; _Alignas(32) int b; char t[28]; };",
		  "=64" },
		{ "struct r { unsigned a:1; long p; unsigned b:1; long q; unsigned c:1; long r; unsigned d:1; };",
		  "p@0 q@8 r@16 a@24 b@25 c@26 d@27 =32" },
		{ "struct r { char a; short b; char c; unsigned f:9; short d; };", "=8" },
		{ "struct r { char a; int x; unsigned f:20; };", "x@0 f@4 a@7 =8" },
		{ "struct r { char c; struct { char x; long y; } in; char d; };",
		  "in.x@0 in.y@8 c@16 d@17 =24" },
		{ "struct r { struct { char x, y; } base; long p; int i; long q; };",
		  "base.x@0 base.y@1 i@4 p@8 q@16 =24" },
		{ "struct r { char c; int i; char d; long tail[1]; };", "i@0 c@4 d@5 tail@8 =16" },
		{ "struct r { char c; int i; char d; struct { long n; char text[]; } tail; };",
		  "i@0 c@4 d@5 tail@8 =16" },
		{ "struct r { char c; int i; char d; int j; long tail[0]; };",
		  "i@0 j@4 c@8 d@9 =16" },
		{ "struct r { char c; long put; char pad[48]; char d; long get; char end[48]; };",
		  "put@0 c@8 pad@9 d@64 get@72 end@80 =128" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases) * NR_SOURCES; i++) {
		const char *const *row = cases[i / NR_SOURCES];
		json_auto_t *result = cli_json("show %s --layout sorted",
					       target_of(row[0], i % NR_SOURCES));
		g_autofree char *got = last_struct(result);

		EXPECT_TRUE(g_str_has_suffix(got, row[1]))
		TH_LOG("source %u: %s gave %s", i % NR_SOURCES, row[0], got);
	}
}

TEST(only_a_declaration_packs_bit_fields)
{
	for (int source = 0; source < NR_SOURCES; source++) {
		json_auto_t *result = cli_json(
			"model %s --loop l,read=on -n 1M --layout soa --layout 'on,c/*' --layout 'struct:on,c,p'",
			target_of("struct r { char c; long p; int on:1; };", source));
		g_autofree char *got = last_struct(result);

		EXPECT_EQ(4, size_at(result, "record.fields.2.size"));
		EXPECT_EQ(62500, number_at(row_of(result, "l", "soa"), "model.lines"));
		EXPECT_EQ(4e6, number_at(row_of(result, "l", "soa"), "model.useful_bytes"));
		EXPECT_EQ(125000, number_at(row_of(result, "l", "on,c/*"), "model.lines"));
		EXPECT_STREQ("on@0 c@1 p@8 =16", got);
	}
}

TEST(a_packed_run_leaves_its_neighbour_alone)
{
	json_auto_t *result =
		cli_json("run %s -n 1000 --layout sorted --layout soa --time 0.02 --backend user",
			 target_of("struct r { char a; int x; unsigned f:20; };\n"
				   "void step(struct r *r) { r->a += r->f; r->f += r->a; r->a++; }",
				   FROM_C));

	EXPECT_STREQ(string_at(row_of(result, "step", "aos"), "checksum"),
		     string_at(row_of(result, "step", "sorted"), "checksum"));
}

TEST(the_header_for_sorted_holds_every_value)
{
	static const char record[] =
		"struct r { _Alignas(32) int a; unsigned f:1; long p; int g:9; struct { char x; long y; } in;\n"
		"_Alignas(32) int b; unsigned h:2; char s[21]; };";
	const char *program = scratch_file(
		"main.c",
		"#include \"r.c\"\n#include \"v.h\"\n#include <string.h>\n"
		"int main(void) { struct v v = { 0 }; int bad = 0;\n"
		"for (int i = 0; i < 99; i++) {\n"
		"struct r r = { i, i & 1, -i, -i, { i, 3 * i }, 5 * i, i & 3, \"twenty letters of it\" };\n"
		"bad |= v_push(&v, &r); }\n"
		"for (int i = 0; i < 99; i++) { v_set_f(&v, i, !v_get_f(&v, i)); struct r r = v_get(&v, i);\n"
		"bad |= r.a != i || r.f == (i & 1) || r.p != -i || r.g != -i || r.in.x != i ||\n"
		"*v_in_y(&v, i) != 3 * i || r.b != 5 * i || r.h != (i & 3) ||\n"
		"strcmp(r.s, \"twenty letters of it\") || (size_t)v_b(&v, i) % 32; }\n"
		"bad |= (char *)v_a(&v, 1) - (char *)v_a(&v, 0) != 64;\n"
		"v_free(&v); return bad; }\n");

	for (int source = FROM_C; source <= FROM_DWARF; source++) {
		struct run run __run = shell(
			"layoutlab emit %s --layout sorted --name v -o %s && gcc -O2 -DLL_DECLARED_r %s -o %s && %s",
			target_of(record, source), scratch_path("v.h"), program,
			scratch_path("main"), scratch_path("main"));

		EXPECT_EQ(0, run.status) TH_LOG("%s", run.err);
	}
}

TEST(a_proposed_order_can_be_declared)
{
	json_auto_t *result = NULL;
	g_autofree char *got = NULL;

	result = cli_json(
		"model %s --loop rx,read=port+win,write=bytes " MACHINE,
		target_of(
			"struct Base { long refs, gen; }; struct Window { long start; int len; long end; };\n"
			"struct r : Base { virtual ~r() {} long log[15]; int bytes; long note[15];\n"
			"Window win; long more[15]; long port; };",
			FROM_CPP));
	got = last_struct(result);
	EXPECT_STREQ(
		"_vptr_r@0 refs@8 gen@16 win.start@64 win.len@72 win.end@80 port@88 bytes@96 log@104 note@224 more@344 =512",
		got);
}

TEST(a_struct_that_is_used_in_part_moves_whole)
{
	for (int source = 0; source < NR_SOURCES; source++) {
		json_auto_t *result = cli_json(
			"model %s --loop l,read=a+in.z+b+tail " MACHINE,
			target_of(
				"struct r { struct { long x, y; } base; long a, one[20];\n"
				"struct { long cold[15], z; } in; long two[25], b, three[15], tail[1]; };",
				source));
		g_autofree char *got = last_struct(result);

		EXPECT_STREQ(
			"base.x@0 base.y@8 in.cold@16 in.z@136 a@144 b@152 one@160 two@320 three@520 tail@640 =648",
			got);
	}
}

TEST(filler_marks_a_zone)
{
	/* The fields that start one. The first does if the records are kept apart. */
	static const char *const cases[][3] = {
		{ RING, "put get name " },
		{ "struct r { long a, p1, p2, p3, p4, p5, p6, p7, b; };", "a b " },
		{ "struct r { int a; char txPadding[124]; int b; };", "a b " },
		{ "struct r { long a, reserved[7], b; };", "a b " },
		{ "struct r { long a; char x[56]; long b; char y[56]; };", "a b ", WRITERS },
		{ "struct r { void *a; long c; char x[48]; void *b; };", "a b ", WRITERS },
		{ "struct r { long x[6], a, pad, b; };", "x b ", WRITERS },
		{ "struct r { long x[6], a, pad, b; };", "" },
		{ "struct r { long a; char x[56]; long b; };", "", "--loop l,write=a+b" },
		{ "struct r { int a; char name[60]; int b; char city[60]; };", "",
		  "--loop l,read=b" },
		{ "struct r { long a; float padding[14]; long b; };", "", WRITERS },
		{ "struct r { long a; char pad[56]; long b; };", "", "--loop l,read=pad" },
		{ "typedef char cacheline_pad_t[56]; struct r { long a; cacheline_pad_t x; long b; };",
		  "a b " },
		{ "struct r { long a; char pad[63]; long b; };", "a b " },
		{ "struct r { long key; char pad[56]; };", "", "--loop l,read=key" },
		{ "struct r { float x, y, z; char pad[52]; };", "", "--loop l,write=x" },
		{ "struct r { _Alignas(64) float x; float y, z; };", "" },
		{ "struct r { long a; char _pad[64]; long b; };", "a b " },
		{ "struct r { struct { long v; char pad[56]; } a, b; };", "a.v b.v " },
		{ "struct r { union { long v; char pad[64]; } a; long b; };", "a b " },
		{ "struct r { long a, :64, :64, :64, :64, :64, :64, :64, b, c[7]; };", "a b " },
		{ "struct r { long hits; char pad[56]; };", "hits " },
		{ "struct r { long id; char name[56]; long b; };", "" },
		{ "struct r { float x; char keypad[60]; float y; char fill_colour[60]; };", "" },
		{ "struct r { char a[61], pad[3]; long b; };", "" },
		{ "struct r { long a; char pad[100]; int b; };", "" },
	};

	for (u32 i = 0; i < ARRAY_SIZE(cases) * NR_SOURCES; i++) {
		const char *const *row = cases[i / NR_SOURCES];
		struct experiment *experiment __experiment =
			experiment_of("%s %s", target_of(row[0], i % NR_SOURCES), row[2] ?: "");
		g_autoptr(GString) got = g_string_new(NULL);

		for (u32 f = 0; f < experiment->record.nr_fields; f++)
			if (experiment->record.fields[f].starts_zone)
				g_string_append_printf(got, "%s ",
						       experiment->record.fields[f].name);
		EXPECT_STREQ(row[1], got->str)
		TH_LOG("source %u: %s gave %s", i % NR_SOURCES, row[0], got->str);
	}
}

TEST(what_the_file_uses_is_no_filler)
{
	struct experiment *experiment __experiment = experiment_of(
		"%s " WRITERS,
		target_of("struct r { long a; int padding[14]; long b; };\n"
			  "int left(int k, struct r **r) { return r[k]->padding[0]; }",
			  FROM_C));

	EXPECT_FALSE(experiment->record.fields[2].starts_zone);
}

static const char *breach_in(const json_t *result, const char *layout)
{
	return text_at(item_with(tree_at(result, "layouts"), "name", layout), "ineligible");
}

TEST(the_model_names_no_layout_that_merges_zones)
{
	const char *target = target_of(RING, FROM_DWARF);
	json_auto_t *result = cli_json("model %s " RING_LOOPS, target);
	struct run zoned __run = shell("layoutlab model %s " RING_LOOPS, target);
	struct run alone __run = shell("layoutlab model %s --no-zones " RING_LOOPS, target);

	EXPECT_STREQ("put and get would share a line", breach_in(result, "split"));
	EXPECT_STREQ("neighbouring records would share a line", breach_in(result, "soa"));
	EXPECT_STREQ("", breach_in(result, "aos"));
	EXPECT_TRUE(g_str_has_prefix(zoned.out, "aos touches")) TH_LOG("%s", zoned.out);
	EXPECT_NE(NULL, strstr(zoned.out, "Not eligible"));
	EXPECT_NE(NULL, strstr(zoned.out, "pad1."));
	EXPECT_FALSE(g_str_has_prefix(alone.out, "aos touches"));
	EXPECT_EQ(NULL, strstr(alone.out, "Not eligible"));
}

static int sample(void *times, u32 candidate, double *ns)
{
	*ns = ((double *)times)[candidate];
	return 0;
}

TEST(a_verdict_names_no_layout_that_merges_zones)
{
	struct experiment *experiment __experiment = experiment_of(
		"%s --loop push,read=get,write=put --layout split --layout soa --layout '|put/|get/|name,mask/*'",
		target_of(RING, FROM_DWARF));
	double times[] = { 8, 1, 2, 4 };
	const struct sampling sampling = {
		.nr_candidates = 4, .sample = sample, .context = times, .precision = 3
	};
	struct loop_times measured = { samples_new(pool_scratch(), 4), { 0, 1, 2, 3 } };
	struct verdict verdict = {};

	ASSERT_EQ(0, sampling_run(&sampling, measured.samples));
	ASSERT_EQ(NULL, verdict_find(&verdict, experiment, &measured, 1000, pool_scratch()));
	EXPECT_STREQ("|put/|get/|name,mask/*", verdict.layout);
	EXPECT_EQ(0, verdict.ties.nr);
}

TEST_HARNESS_MAIN
