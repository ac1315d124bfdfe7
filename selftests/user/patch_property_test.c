// SPDX-License-Identifier: GPL-2.0
/*
 * Random programs in random layouts: each patch is refused, or prints what the original does under
 * ASan and UBSan. PATCH_SEED is the first seed, and PATCH_SECONDS makes it go on for that long.
 */
#include "kselftest_harness.h"

#include "base/clock.h"
#include "support/program.h"
#include "support/random_program.h"

#define NR_PROGRAMS 6

/* The second macro takes a branch of #if that the build which is patched skips. */
#define BUILD_AND_RUN                                                                        \
	"make -s -B CC=%s CFLAGS='%s -DOTHER_BUILD -fsanitize=address,undefined "            \
	"-fno-sanitize-recover=all' >&2 && ASAN_OPTIONS=allocator_may_return_null=1 ./prog " \
	">output && od -c output"

struct tally {
	u32 programs, accepted, refused, wrong, ordinary_refused;
};

static struct names shuffled(GRand *random, struct names names)
{
	struct names copy = { .any = list_copy(names.any) };

	for (size_t n = copy.nr; n > 1; n--) {
		size_t other = g_rand_int_range(random, 0, (int)n);
		const char *last = copy.at[n - 1];

		copy.at[n - 1] = copy.at[other];
		copy.at[other] = last;
	}
	return copy;
}

/* The members in any order, with some of the commas replaced by @divider. */
static const char *divided(GRand *random, struct names members, const char *divider, int one_in)
{
	const char *text = NULL;

	for_each(name, shuffled(random, members))
		text = !text ? name :
			       phrase("%s%s%s", text,
				      g_rand_int_range(random, 0, one_in) ? "," : divider, name);
	return text;
}

static struct names choose_layouts(GRand *random, struct names members)
{
	const char *groups = divided(random, members, "/", 4);

	return names_of(phrase("struct:%s", divided(random, members, "|", 16)),
			g_rand_boolean(random) ? "sorted" : "pool", "soa",
			strchr(groups, '/') ? groups : "key,next/*");
}

static void try_program(u32 seed, const char *pieces, struct tally *tally)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	const char *build, *title;
	struct random_program program;
	struct run original __run = {};

	program = random_program_write(random, pieces, seed);
	title = phrase("seed %u (%s)", seed, names_join(program.pieces, " "));
	build = phrase("rm -rf ../copy && cp -r . ../copy && cd ../copy && %%s && " BUILD_AND_RUN,
		       seed % 4 ? "gcc" : "clang", seed % 5 ? "-O0" : "-O2");
	original = shell(build, "true");
	tally->programs++;
	/* Some risks are undefined for some structs, such as an initialiser that has no next member. */
	if (original.status) {
		fprintf(stderr, "# %s fails by itself: %.300s\n", title, original.err);
		tally->wrong += !program.risky;
		return;
	}
	for_each(layout, choose_layouts(random, program.members)) {
		struct run patch __run = shell("layoutlab patch rec --layout '%s' -o ../diff",
					       layout);
		struct run patched __run = {};

		if (patch.status == 2) {
			tally->refused++;
			/* A layout may change nothing, and a pool needs single allocations. */
			if (program.risky || strstr(patch.err, "already") ||
			    strstr(patch.err, "does not allocate just one record"))
				continue;
			tally->ordinary_refused++;
			fprintf(stderr, "# %s is refused as %s:\n%s", title, layout, patch.err);
			continue;
		}
		patched = shell(build, "patch -s -p1 <../diff");
		tally->accepted++;
		if (!patch.status && !patched.status && !strcmp(original.out, patched.out))
			continue;
		tally->wrong++;
		fprintf(stderr, "# %s is WRONG as %s:\n%.900s%.900s\n", title, layout,
			patch.status ? patch.err : "", patched.err);
	}
}

FIXTURE(generated){};
FIXTURE_SETUP(generated)
{
}

FIXTURE_TEARDOWN(generated)
{
}

TEST_F_TIMEOUT(generated, a_patch_is_refused_or_changes_nothing, 86400)
{
	double end = clock_seconds() + atof(getenv("PATCH_SECONDS") ?: "0");
	u32 seed = atoi(getenv("PATCH_SEED") ?: "1");
	const char *pieces = program_read("selftests/user/data/patch-uses.txt");
	struct tally tally = {};

	program_write(NULL);
	do {
		try_program(seed++, pieces, &tally);
	} while (getenv("PATCH_SECONDS") ? clock_seconds() < end : tally.programs < NR_PROGRAMS);
	TH_LOG("%u programs: %u patches, %u refusals", tally.programs, tally.accepted,
	       tally.refused);
	EXPECT_EQ(0, tally.wrong);
	EXPECT_EQ(0, tally.ordinary_refused);
	EXPECT_GT(tally.accepted, 0);
}

TEST_HARNESS_MAIN
