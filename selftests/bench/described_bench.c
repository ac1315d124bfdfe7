// SPDX-License-Identifier: GPL-2.0
/*
 * Times described loops against compiled loops with the same accesses, over the same memory. Each
 * takes its best variant. Prints "record layout order size described/compiled ns ns" for each case.
 */
#include <dlfcn.h>

#include "cmd/output.h"
#include "core/described.h"
#include "core/pass.h"
#include "gen/gen.h"
#include "base/machine.h"
#include "build/toolchain.h"

#define MAX_FIELDS 200
#define ROUNDS 7
#define MIN_SAMPLE_SECONDS 0.002

static const struct shape {
	const char *name;
	u32 nr_fields;
	/* Each field's size, or 0 for a seeded mixture. */
	u32 size;
	/* The first few fields, or as many scattered ones. The first of those are written. */
	u32 accessed, written;
	bool scattered;
} shapes[] = {
	{ "1-of-3", 3, 8, 1, 0 },	    { "6-of-8", 8, 4, 6, 3 },
	{ "5-of-13", 13, 0, 5, 1, true },   { "17-of-17", 17, 0, 17, 0 },
	{ "10-of-41", 41, 0, 10, 3, true }, { "16-of-200", 200, 0, 16, 4, true },
};

static const char *const layout_names[] = { "aos", "soa", "aosoa16" };
static const char *const order_names[] = { "sequential", "random" };

struct subject {
	const struct shape *shape;
	struct ll_field fields[MAX_FIELDS];
	u8 access[MAX_FIELDS];
	struct ll_record record;
	struct ll_loop loop;
	struct ll_layout *layouts[ARRAY_SIZE(layout_names)];
	struct ll_order orders[ARRAY_SIZE(order_names)];
	void *handles[LL_NR_VARIANTS];
};

static const struct settings settings = { SETTINGS_DEFAULTS };
static struct study study = { &settings, { .notify = output_diagnostic } };
static struct ll_error error;

static void must(int err)
{
	if (diagnostics_core(&study.diagnostics, err, &error))
		exit(1);
}

static void describe(struct subject *subject)
{
	const struct shape *shape = subject->shape;
	struct ll_permutation picks;
	u32 end = 0;

	for (u32 f = 0; f < shape->nr_fields; f++) {
		u32 size = shape->size ?: MIN(1U << (ll_mix(shape->nr_fields << 8 | f) % 5), 8);

		subject->fields[f] = (struct ll_field){ .name = "f",
							.offset = ll_round_up(end, size),
							.size = size,
							.align = size,
							.kind = LL_INTEGER };
		end = subject->fields[f].offset + size;
	}
	subject->record = (struct ll_record){ "r", ll_round_up(end, 8), 8, shape->nr_fields,
					      subject->fields };
	subject->loop = (struct ll_loop){ .name = "l", .access = subject->access };
	ll_permutation_init(&picks, shape->nr_fields, 1);
	for (u32 i = 0; i < shape->accessed; i++) {
		subject->loop.first_field = shape->scattered ? ll_permute(&picks, i) : i;
		subject->access[subject->loop.first_field] = LL_READ |
							     (i < shape->written ? LL_WRITE : 0);
	}
	for (u32 i = 0; i < ARRAY_SIZE(layout_names); i++)
		must(ll_layout_new(&subject->layouts[i], &subject->record, layout_names[i],
				   &error));
	for (u32 i = 0; i < ARRAY_SIZE(order_names); i++)
		must(ll_order_parse(&subject->orders[i], order_names[i], &error));
}

static void write_body(FILE *out, const struct subject *subject, const char *result)
{
	fputs("struct view {\n", out);
	for (u32 f = 0; f < subject->record.nr_fields; f++)
		fprintf(out, "__UINT%u_TYPE__ *f%u;\n", 8 * subject->fields[f].size, f);
	fprintf(out,
		"};\nstatic inline __attribute__((always_inline)) %s body(struct view r)\n{\n%s sum = 0;\n",
		result, result);
	for (u32 f = 0; f < subject->record.nr_fields; f++) {
		if (subject->access[f])
			fprintf(out, "sum ^= *r.f%u;\n", f);
		if (subject->access[f] & LL_WRITE)
			fprintf(out, "*r.f%u = ~*r.f%u;\n", f, f);
	}
	fputs("return sum;\n}\n", out);
}

static void compile(struct subject *subject)
{
	const struct gen_loop gen = {
		.record = &subject->record,
		.loop = &subject->loop,
		.view = "struct view",
		.nr_viewed = subject->record.nr_fields,
		.visit = "body(ll_a)",
		.result = subject->shape->size == 4 ? "unsigned int" : "unsigned long",
	};
	const struct experiment experiment = { &study, &settings, compiler_new(&study, &settings) };
	g_autofree char *text = NULL;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	fputs(toolchain_prelude(), out);
	write_body(out, subject, gen.result);
	for (u32 l = 0; l < ARRAY_SIZE(layout_names); l++) {
		for (u32 o = 0; o < ARRAY_SIZE(order_names); o++) {
			g_autofree char *name = g_strdup_printf("loop%u_%u", l, o);

			gen_function(out, name, &gen, subject->layouts[l],
				     ll_order_walk(&subject->orders[o]));
			fprintf(out, "ll_loop_fn *const entry%u_%u = %s;\n", l, o, name);
		}
	}
	fclose(out);
	if (toolchain_build(experiment.compiler, STEP_BUILD, text, toolchain_variants(&experiment),
			    subject->handles))
		exit(1);
}

static double ns_per_record(ll_loop_fn *code, const struct ll_span *span)
{
	u64 start = ll_host_clock_ns();

	code(span, 0);
	return (double)(ll_host_clock_ns() - start) / (double)(span->passes * span->last);
}

/* Each side's least time. Variants take turns, and the slow ones drop out. */
static void race(ll_loop_fn *code[2][LL_NR_VARIANTS], struct ll_span *span, double best[2])
{
	double least[2][LL_NR_VARIANTS] = {};

	ns_per_record(code[0][LL_VARIANT_scalar], span);
	span->passes += (u64)(MIN_SAMPLE_SECONDS * 1e9 / (double)span->last /
			      ns_per_record(code[0][LL_VARIANT_scalar], span));
	best[0] = best[1] = G_MAXDOUBLE;
	for (u32 round = 0; round < ROUNDS; round++) {
		for (u32 turn = 0; turn < 2 * LL_NR_VARIANTS; turn++) {
			u32 side = turn % 2, variant = turn / 2;
			double *own = &least[side][variant], ns;

			if (!code[side][variant] || (round > 1 && *own > best[side]))
				continue;
			ns = ns_per_record(code[side][variant], span);
			*own = round ? MIN(*own, ns) : ns;
			best[side] = MIN(best[side], ns);
		}
	}
}

static void compare(const struct subject *subject, struct ll_store *store, u32 l, u32 o,
		    const char *level)
{
	g_autofree char *symbol = g_strdup_printf("entry%u_%u", l, o);
	struct ll_route route = {};
	struct ll_pass pass = { .route = &route, .store = store };
	ll_loop_fn *code[2][LL_NR_VARIANTS] = {};
	struct ll_span span;
	double best[2];

	must(ll_route_init(&route, &subject->orders[o], &store->contents, false, &error));
	pass.plan = ll_plan_new(store, &subject->loop, false);
	span = ll_pass_span(&pass);
	span.last = route.entries;
	span.passes = 1;
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++) {
		if (!subject->handles[variant])
			continue;
		code[0][variant] = ll_described_code(variant, ll_order_walk(&subject->orders[o]));
		code[1][variant] = *(ll_loop_fn **)dlsym(subject->handles[variant], symbol);
	}
	race(code, &span, best);
	printf("%s %s %s %s %.3f %.2f %.2f\n", subject->shape->name, layout_names[l],
	       order_names[o], level, best[0] / best[1], best[0], best[1]);
	fflush(stdout);
	ll_plan_delete(pass.plan);
	ll_route_release(&route);
}

/* The count is chosen so that the accessed fields alone take @bytes, as far as memory allows. */
static void compare_at(const struct subject *subject, u64 bytes, const char *level)
{
	struct ll_contents contents = { .record = &subject->record, .seed = 1 };
	u64 useful = 0;

	for (u32 f = 0; f < subject->record.nr_fields; f++)
		useful += subject->access[f] ? subject->fields[f].size : 0;
	contents.count = ll_min(bytes / useful, (256 << 20) / subject->record.size) | 1;
	for (u32 l = 0; l < ARRAY_SIZE(layout_names); l++) {
		struct ll_store *store;

		must(ll_store_new(&store, &contents, subject->layouts[l], subject->access, &error));
		must(ll_store_fill(store, LL_READ, &error));
		for (u32 o = 0; o < ARRAY_SIZE(order_names); o++)
			compare(subject, store, l, o, level);
		ll_store_delete(store);
	}
}

/* The arguments, if any, name the records to take. */
int main(int argc, char **argv)
{
	const struct machine *machine = study_machine(&study);
	u64 l2_bytes = machine->nr_caches > 1 ? machine->caches[1].bytes : 1 << 20;

	for (u32 i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct subject subject = { .shape = &shapes[i] };

		if (argc > 1 && !g_strv_contains((const char *const *)argv, shapes[i].name))
			continue;
		describe(&subject);
		compile(&subject);
		compare_at(&subject, 2 * l2_bytes, "2xL2");
		compare_at(&subject, ll_min(2 * machine->last_cache_bytes, 64 << 20), "large");
	}
	return 0;
}
