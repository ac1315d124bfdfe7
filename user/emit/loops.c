// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The user's loops as functions of the container: the generator's nest, and a choice of variant. */
#include "gen/gen.h"
#include "build/cflags.h"
#include "emit/writer.h"

static const struct variant {
	/* For those that need more than every x86-64 has: the target, and how to test for it. */
	const char *target, *test;
	/* Of partial sums. A real addition waits longer than the sink's, so it takes more of them. */
	u32 sum_bytes;
} variants[LL_NR_VARIANTS] = {
	[LL_VARIANT_scalar] = { .sum_bytes = 32 },
	[LL_VARIANT_sse2] = { .sum_bytes = 8 * 16 },
	[LL_VARIANT_avx2] = { "avx2", "__builtin_cpu_supports(\"avx2\")", 8 * 32 },
	/* Every CPU that has these two has the others as well. */
	[LL_VARIANT_avx512] = { "avx512f,avx512vl,avx512bw,avx512dq",
				"__builtin_cpu_supports(\"avx512vl\") && __builtin_cpu_supports(\"avx512bw\")",
				8 * 64 },
	[LL_VARIANT_neon] = { .sum_bytes = 8 * 16 },
};

/* The names of a loop's functions, without the prefix. */
struct named_loop {
	const struct loop *loop;
	const char *name;
	/* NULL unless it also comes in a form that takes indices. */
	const char *indexed;
	enum ll_variant variant;
};

struct function {
	const char *name;
	const char *returns;
	/* As declared, and as passed on. */
	const char *parameters, *arguments;
	/* The call of the nest. */
	const char *call;
	/* Where a pointer may lead into the container: the test for that, and the call to make then. */
	const char *aliased, *aliased_call;
	enum ll_variant variant;
};

/* One function may have been chosen twice, in two orders. */
static struct named_loop *find_or_name(struct writer *writer, const struct loop *loop)
{
	return list_find(named, writer->loops, named->loop->body == loop->body) ?:
		       list_add_new(pool_scratch(), writer->loops, loop,
				    names_claim(writer->taken, loop->core.name, "_loop"));
}

void loops_name(struct writer *writer)
{
	for (u32 i = 0; writer->rewriter && i < writer->experiment->nr_loops; i++) {
		const struct loop *loop = &writer->experiment->loops[i];
		struct named_loop *named = loop->body ? find_or_name(writer, loop) : NULL;

		if (named && (named->loop == loop || loop->order.kind == LL_SEQUENTIAL))
			named->variant = writer->variants[i];
		/* A loop over pairs is of little use in any order but the user's own. */
		if (named && (loop->core.pair || loop->order.kind != LL_SEQUENTIAL) &&
		    !named->indexed)
			named->indexed = names_claim(writer->taken,
						     phrase("%s_indexed", named->name), "_loop");
	}
}

void loops_write_includes(struct writer *writer)
{
	writer_printf(writer, "%s", writer->rewriter->system_includes(writer->experiment));
}

static void put_variant(struct writer *writer, const struct function *function,
			const char *attribute, const char *suffix, const char *call)
{
	writer_printf(writer,
		      "LL_OUTLINE __attribute__((flatten%s)) %s\nll_@_%s_%s(%s)\n{\n\t%s%s;\n}\n",
		      attribute, function->returns ?: "void", function->name, suffix,
		      function->parameters, function->returns ? "return " : "", call);
}

static void put_function(struct writer *writer, const struct function *function)
{
	const struct variant *variant = &variants[function->variant];
	const char *give = function->returns ? "return " : "";
	const char *suffix = ll_variant_name(function->variant);

	put_variant(writer, function, "", "baseline", function->call);
	if (function->aliased) {
		writer_printf(writer, "\n");
		put_variant(writer, function, "", "aliased", function->aliased_call);
	}
	if (variant->target) {
		writer_printf(writer, "\n#ifdef __x86_64__\n");
		put_variant(writer, function, phrase(", target(\"%s\")", variant->target), suffix,
			    function->call);
		writer_printf(writer, "#endif\n");
	}
	writer_printf(writer, "\nLL_FUNCTION %s @_%s(%s)\n{\n", function->returns ?: "void",
		      function->name, function->parameters);
	if (function->aliased)
		writer_printf(writer, "\tif (%s) {\n\t\t%sll_@_%s_aliased(%s);\n%s\t}\n",
			      function->aliased, give, function->name, function->arguments,
			      *give ? "" : "\t\treturn;\n");
	if (variant->target)
		writer_printf(
			writer,
			"#ifdef __x86_64__\n\tif (%s)\n\t\t%sll_@_%s_%s(%s);\n\telse\n#endif\n\t",
			variant->test, give, function->name, suffix, function->arguments);
	writer_printf(writer, "\t%sll_@_%s_baseline(%s);\n}\n", give, function->name,
		      function->arguments);
}

static const char *call_of(struct writer *writer, const struct loop *loop, const char *name,
			   bool indexed, const struct c_pass *pass)
{
	struct names groups = {};

	for (u32 f = 0; f < writer->record->nr_fields; f++) {
		u32 group = writer->layout->places[f].group;

		if (loop->core.access[f] &&
		    ll_group_leader(writer->record, writer->layout, &loop->core, group) == f)
			names_add(&groups, phrase("ll_v->group_[%u], ", group));
	}
	return phrase("%s_pass(%s%s,\n\t\tll_hidden_zero(), %s%s, 1, ll_hidden_zero()%s)", name,
		      names_join(groups, ""), indexed ? "ll_index" : "NULL",
		      indexed ? "ll_count" : "ll_v->len", loop->core.pair ? " / 2 * 2" : "",
		      pass->arguments);
}

/* The test of whether any pointer that the loop follows leads into the container; or NULL. */
static const char *alias_test(struct writer *writer, const struct c_pass *pass, bool indices)
{
	const char *test = indices ? phrase("%s_holds_(ll_v, ll_index)", writer->name) : NULL;

	for (const char **pointer = pass->pointers; *pointer; pointer++)
		test = phrase("%s%s%s_holds_(ll_v, %s)", test ?: "", test ? " || " : "",
			      writer->name, *pointer);
	return pass->may_alias ? NULL : test;
}

static void put_nest(struct writer *writer, const char *name, const struct gen_loop *gen,
		     bool indexed)
{
	g_autofree char *code = NULL;
	size_t len;
	FILE *out = open_memstream(&code, &len);

	gen_pass(out, name, gen, writer->layout, indexed ? LL_WALK_INDEX : LL_WALK_RANGE);
	fclose(out);
	g_string_append(writer->out, code);
}

static void put_loop(struct writer *writer, const struct named_loop *named,
		     const struct c_pass *pass, bool indexed)
{
	const struct loop *loop = named->loop;
	const char *name = indexed ? named->indexed : named->name;
	const char *nest = phrase("ll_%s_%s", writer->name, name);
	const char *aliased_nest = phrase("%s_aliased", nest);
	bool writes = ll_loop_accesses(writer->record, &loop->core, LL_WRITE);
	struct gen_loop gen = {
		.record = writer->record,
		.loop = &loop->core,
		.view = phrase("struct ll_%s_view", writer->name),
		.nr_viewed = writer->record->nr_fields,
		.visit = pass->visit,
		.may_alias = pass->may_alias,
		.result = !pass->whole && pass->adds_up ? pass->result : NULL,
		.parameters = pass->parameters,
		.real_sums = !pass->whole && pass->adds_up,
		.cast = "LL_ANY",
		.before = pass->before,
		.after = pass->whole ? pass->after : NULL,
		.returns = pass->whole ? pass->result : NULL,
	};
	const struct function function = {
		.name = name,
		.variant = named->variant,
		.returns = gen.result ? phrase("LL_SUM(%s)", gen.result) : gen.returns,
		.parameters = phrase("%sstruct %s *ll_v%s%s", writes ? "" : "const ", writer->name,
				     indexed ? ", const uint32_t *ll_index, size_t ll_count" : "",
				     pass->parameters),
		.arguments = phrase("ll_v%s%s", indexed ? ", ll_index, ll_count" : "",
				    pass->arguments),
		.call = call_of(writer, loop, nest, indexed, pass),
		.aliased = alias_test(writer, pass, indexed && writes),
		.aliased_call = call_of(writer, loop, aliased_nest, indexed, pass),
	};

	put_nest(writer, nest, &gen, indexed);
	gen.may_alias = true;
	if (function.aliased)
		put_nest(writer, aliased_nest, &gen, indexed);
	put_function(writer, &function);
}

/* The user's text must neither end the comment nor start another. */
static void put_flags(struct writer *writer)
{
	g_autoptr(GString) flags = g_string_new(writer->experiment->settings->cflags);

	g_string_replace(flags, "*", "_", 0);
	g_string_replace(flags, "??", "__", 0);
	if (flags->len)
		writer_printf(writer, "/* For the measured speed, build with: %s */\n", flags->str);
}

void loops_write_functions(struct writer *writer)
{
	const char *prefix = phrase("ll_%s", writer->name);

	put_flags(writer);
	writer_printf(writer, "%s", writer->rewriter->view(writer->experiment, prefix));
	for_each(named, writer->loops) {
		struct c_pass pass = writer->rewriter->pass(writer->experiment, named->loop,
							    prefix);
		bool sums = pass.adds_up && !pass.whole,
		     scalar = named->variant == LL_VARIANT_scalar;

		writer_printf(writer, "\n/* @_%s(), as %s. */\n", named->name,
			      ll_variant_name(named->variant));
		/* A level that the user named was measured in place of -O3. */
		writer_printf(writer,
			      cflags_have(writer->experiment->settings, "-O.*") ?
				      "LL_BEGIN(LL_AS_%s)\n" :
				      "LL_BEGIN_%s\n",
			      scalar ? "SCALAR" : "VECTOR");
		writer_printf(writer, "#define LL_UNROLL LL_UNROLL_%s(%d)\n",
			      scalar ? "SCALAR" : "VECTOR", sums ? 8 : 4);
		writer_printf(writer, "#define LL_UNROLL_BLOCK%s\n", scalar ? "" : " LL_UNROLL");
		if (sums)
			writer_printf(writer, "#define LL_SUMS(type) (%u / sizeof(LL_SUM(type)))\n",
				      variants[named->variant].sum_bytes);
		writer_printf(writer, "%s", pass.helpers);
		put_loop(writer, named, &pass, false);
		if (named->indexed)
			put_loop(writer, named, &pass, true);
		writer_printf(writer, "%s%s#undef LL_UNROLL_BLOCK\n#undef LL_UNROLL\nLL_END_LOOP\n",
			      pass.closing, sums ? "#undef LL_SUMS\n" : "");
	}
}
