// SPDX-License-Identifier: GPL-2.0
/* DWARF that is in several parts, lacks one, or does not describe some member's type. */
#include "support/cli.h"

#include <kselftest_harness.h>

#define FIELDS "c@0+1 in.a@8+4 in.b@16+8 d@24+8 "

/* Two units share a type, and only the second has the record. */
static const char two_units[] =
	"namespace n { struct inner { int a; long b; };\n"
	"#if N == 1\nstruct first { char only; inner in; } one; }\nint main() {}\n"
	"#else\nstruct s { char c; inner in; double d; } two; }\n#endif\n";

#define OBJECTS(cc, flags) \
	cc " -xc++ " flags " -DN=1 -c in -o 1.o && " cc " -xc++ " flags " -DN=2 -c in -o 2.o"
#define PROGRAM(cc, flags) OBJECTS(cc, flags) " && gcc 1.o 2.o -o out"
#define PACKED(cc, flags, dwp) \
	PROGRAM(cc, "-gsplit-dwarf " flags) " && " dwp " 1.dwo 2.dwo -o out.dwp && rm *.dwo"
#define SHRUNK(flags) PROGRAM("gcc", "-g") " && cp out copy && dwz " flags " -m common out copy"

/* Runs @command in the scratch folder, where `in` holds @source. */
static void build(const char *source, const char *command)
{
	struct run run __run = {};

	scratch_file("in", source);
	run = shell("cd %s && rm -f out* *.dwo common && %s", scratch_path(""), command);
	if (run.status)
		g_error("%s: %s", command, run.err);
}

static bool shows(const char *target, const char *expected)
{
	json_auto_t *result = cli_json("show %s", scratch_path(target));
	g_autoptr(GString) got = g_string_new(NULL);
	const json_t *field;

	for_each_item(field, tree_at(result, "record.fields"))
		g_string_append_printf(got, "%s@%llu+%llu ", string_at(field, "name"),
				       size_at(field, "offset"), size_at(field, "size"));
	if (strcmp(got->str, expected))
		fprintf(stderr, "# %s gave %s\n", target, got->str);
	return !strcmp(got->str, expected);
}

TEST(every_part_is_found)
{
	static const char *const cases[][2] = {
		{ "2.o:n::s", OBJECTS("gcc", "-gdwarf-4 -fdebug-types-section") },
		{ "2.o:n::s", OBJECTS("gcc", "-gdwarf-5 -fdebug-types-section -gz") },
		{ "2.o:n::s", OBJECTS("clang", "-gdwarf-5 -fdebug-types-section") },
		{ "out:n::s", PROGRAM("gcc", "-gdwarf-4 -gsplit-dwarf -fdebug-types-section") },
		{ "out:n::s", PROGRAM("gcc", "-gdwarf-5 -gsplit-dwarf -fdebug-types-section") },
		{ "out:n::s", PROGRAM("clang", "-gdwarf-5 -gsplit-dwarf -fdebug-types-section") },
		{ "out:n::s", PROGRAM("gcc", "-g -gsplit-dwarf") " && rm 1.dwo" },
		{ "out:n::s", PACKED("gcc", "-gdwarf-4", "dwp") },
		{ "out:n::s", PACKED("gcc", "-gdwarf-4 -fdebug-types-section", "dwp") },
		{ "out:n::s", PACKED("clang", "-gdwarf-5 -fdebug-types-section", "llvm-dwp") },
		{ "out.dwp:n::s", PACKED("clang", "-gdwarf-5", "llvm-dwp") },
		{ "out:n::s", SHRUNK("") },
		{ "out:n::s", SHRUNK("--dwarf-5") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		build(two_units, cases[i][1]);
		EXPECT_TRUE(shows(cases[i][0], FIELDS)) TH_LOG("%s", cases[i][1]);
	}
}

TEST(a_missing_part_is_named)
{
	static const char *const cases[][2] = {
		{ "2.dwo is missing", PROGRAM("gcc", "-g -gsplit-dwarf") " && rm 2.dwo" },
		{ "2.dwo is missing or from another build",
		  PACKED("gcc", "-gdwarf-4", "dwp") " && " PROGRAM(
			  "gcc", "-gdwarf-4 -gsplit-dwarf -Dd=e") " && rm *.dwo" },
		{ "to common, which is missing", SHRUNK("") " && rm common" },
		{ "to common, which is missing", SHRUNK("--dwarf-5") " && rm common" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		build(two_units, cases[i][1]);
		EXPECT_TRUE(cli_refuses(2, cases[i][0], "show %s:s", scratch_path("out")));
	}
}

TEST(a_member_of_an_undescribed_type_is_one_field)
{
	static const char source[] =
		"#include <string>\n"
		"struct K { virtual void f(); long k; }; struct B { int b; }; struct V : virtual B { int v; };\n"
		"#if N == 1\nvoid K::f() {}\nnamespace other { struct K { char c[16]; } k; }\n#else\n"
		"struct S { char c; std::string name; int n; } s;\n"
		"struct P { char c; decltype(nullptr) null; } p;\n"
		"struct D : K { K two[2]; int d; } d;\n"
		"struct H { int a; V v; int z; } h;\n#endif\n";

	build(source, OBJECTS("clang", "-g"));
	EXPECT_TRUE(shows("2.o:S", "c@0+1 name@8+32 n@40+4 "));
	EXPECT_TRUE(shows("2.o:P", "c@0+1 null@8+8 "));
	build(source, OBJECTS("gcc", "-g") " && gcc -r 1.o 2.o -o out");
	EXPECT_TRUE(shows("2.o:P", "c@0+1 null@8+8 "));
	EXPECT_TRUE(shows("2.o:D", "bytes@0+16 two@16+32 d@48+4 "));
	EXPECT_TRUE(shows("out:D", "_vptr_K@0+8 k@8+8 two@16+32 d@48+4 "));
	EXPECT_TRUE(shows("2.o:H", "a@0+4 v@8+16 z@24+4 "));
	EXPECT_TRUE(cli_refuses(2, "virtual base", "show %s:V", scratch_path("2.o")));
}

TEST(a_fortran_modules_type)
{
	static const char fields[] = "x@0+8 v@8+24 name@32+5 w@40+64 m@104+40 z@144+8 ";

	build("module geo\ntype :: Particle\nreal(8) :: x, v(3)\ncharacter(len=5) :: name\n"
	      "real, allocatable :: w(:)\ninteger :: m(-2:2,2)\ncomplex :: z\nend type\n"
	      "type(Particle) :: p(10)\nend module\n",
	      "gfortran -x f95 -ffree-form -g -c in -o out");
	EXPECT_TRUE(shows("out:Particle", fields));
	EXPECT_TRUE(shows("out:geo::particle", fields));
}

TEST_HARNESS_MAIN
