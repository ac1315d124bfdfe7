// SPDX-License-Identifier: GPL-2.0
/*
 * handwritten_bench EXAMPLE.c KERNELS.c COUNT...
 *
 * Times the code that layoutlab makes from a C file against hand-written loops, built by gcc and by
 * clang in every variant. All take turns on the same memory, and must give the same checksum.
 * Prints: loop, layout, count, then ns a record for layoutlab, for gcc's best and for clang's best.
 */
#include <dlfcn.h>

#include "base/number.h"
#include "cmd/output.h"
#include "core/check.h"
#include "base/machine.h"
#include "measure/backend.h"
#include "base/stats.h"
#include "build/toolchain.h"
#include "source/target.h"

#define ROUNDS 15
#define RECORDS_PER_SAMPLE 200000

enum author {
	LAYOUTLAB,
	GCC,
	CLANG,
	NR_AUTHORS
};

static const struct settings peer_settings[NR_AUTHORS] = {
	[GCC] = { SETTINGS_DEFAULTS, .cc = "gcc" },
	[CLANG] = { SETTINGS_DEFAULTS, .cc = "clang" },
};

static void *peers[NR_AUTHORS][LL_NR_VARIANTS];
static struct ll_error error;

static void must(int err)
{
	if (err) {
		fprintf(stderr, "%s\n", error.text);
		exit(EXIT_FAILURE);
	}
}

static void build_peers(const struct experiment *experiment, const char *kernels)
{
	g_autofree char *folder = g_path_get_dirname(kernels);
	g_autofree char *source =
		g_strdup_printf("%s#include \"%s\"\n#include \"%s/kernel.h\"\n#include \"%s\"\n",
				toolchain_prelude(), experiment->target, folder, kernels);

	for (enum author author = GCC; author < NR_AUTHORS; author++)
		must(toolchain_build(compiler_new(experiment->study, &peer_settings[author]),
				     STEP_BUILD, source, toolchain_variants(experiment),
				     peers[author]));
}

static void check(struct ll_pass *pass, const struct ll_code *code)
{
	u64 expected = 0;

	for (u32 author = 0; author < NR_AUTHORS; author++) {
		for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
			pass->code = code[author].variants[variant];
			if (!pass->code)
				continue;
			must(ll_store_fill(pass->store, LL_WRITE, &error));
			must(expected ? ll_check_pass(pass, variant, expected, &error) :
					ll_checksum(pass, &expected, &error));
		}
	}
}

static void race(struct ll_pass *pass, const struct ll_code *code)
{
	u64 records = ll_round_up(RECORDS_PER_SAMPLE, pass->route->entries);
	double times[NR_AUTHORS][LL_NR_VARIANTS][ROUNDS];

	for (u32 round = 0; round < ROUNDS; round++) {
		for (u32 entrant = 0; entrant < NR_AUTHORS * LL_NR_VARIANTS; entrant++) {
			u32 author = (entrant + round) % NR_AUTHORS, variant = entrant / NR_AUTHORS;
			struct ll_timing timing;

			pass->code = code[author].variants[variant];
			timing.ns = U32_MAX;
			if (pass->code)
				must(ll_pass_run(pass, records, &timing, &error));
			times[author][variant][round] = (double)timing.ns;
		}
	}
	for (u32 author = 0; author < NR_AUTHORS; author++) {
		double best = G_MAXDOUBLE;

		for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
			best = MIN(
				best,
				interval_of_median(times[author][variant], ROUNDS, ALPHA).median);
		printf(" %.4f", best / (double)records);
	}
}

static void compare(struct experiment *experiment, const struct loop *loop, u32 layout, u64 count)
{
	const struct ll_layout *const *layouts = &experiment->layouts[layout];
	g_autofree char *name = g_strconcat(loop->core.name, "_", (*layouts)->name, NULL);
	struct ll_trial_spec spec = experiment_spec(experiment, loop, layouts, 1, count);
	struct ll_code code[NR_AUTHORS] = {};
	struct ll_route route;
	struct ll_pass pass = { &spec, &route };

	must(experiment->source->compile(experiment, loop, &spec, &code[LAYOUTLAB]));
	for (u32 author = GCC; author < NR_AUTHORS; author++)
		for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
			if (peers[author][variant])
				code[author].variants[variant] =
					(ll_loop_fn *)dlsym(peers[author][variant], name);
	must(ll_route_init(&route, &spec.order, &spec.contents, loop->core.pair, &error));
	must(ll_store_new(&pass.store, &spec.contents, *layouts, loop->core.access, &error));
	must(ll_store_fill(pass.store, LL_READ | LL_WRITE, &error));

	check(&pass, code);
	printf("%s %s %llu", loop->core.name, (*layouts)->name, count);
	race(&pass, code);
	putchar('\n');
	ll_store_delete(pass.store);
	ll_route_release(&route);
}

int main(int argc, char **argv)
{
	const struct settings settings = { SETTINGS_DEFAULTS, .cc = getenv("BENCH_CC"),
					   .layouts = (char *[]){ "soa", "aosoa16", "split",
								  NULL } };
	struct study study
		__attribute__((cleanup(study_clear))) = { &settings,
							  { .notify = output_diagnostic } };
	struct experiment *experiment;
	u64 count;

	if (argc < 4)
		return EXIT_FAILURE;
	must(target_load(&study, &settings, argv[1], &experiment));
	build_peers(experiment, argv[2]);
	must(study_pin(&study));
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		struct loop *loop = &experiment->loops[i];

		if (loop->core.pair)
			loop->order.kind = LL_RANDOM;
		for (int k = 3; k < argc && number_parse(argv[k], &count); k++)
			for (u32 layout = 0; layout < experiment->nr_layouts; layout++)
				compare(experiment, loop, layout, count);
	}
	return 0;
}
