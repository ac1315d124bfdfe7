// SPDX-License-Identifier: GPL-2.0
#include "builtins.h"

static void print_struct(FILE *out, const struct ll_builtin *builtin, const char *suffix,
			 const char *pointer)
{
	fprintf(out, "\nstruct %s%s {\n", builtin->record.name, suffix);
	for (u32 f = 0; f < builtin->record.nr_fields; f++)
		fprintf(out, "\t__typeof__(%s) %s%s;\n", builtin->types[f], pointer,
			builtin->record.fields[f].name);
	fputs("};\n", out);
}

void gen_builtin_types(FILE *out)
{
	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++) {
		print_struct(out, builtin, "", "");
		print_struct(out, builtin, "_view", "*");
	}
}

void gen_builtin_function(FILE *out, const char *name, const struct ll_builtin *builtin,
			  const struct ll_builtin_loop *loop, const struct ll_layout *layout,
			  enum ll_walk walk)
{
	char view[64], visit[128];
	const struct gen_loop gen = {
		.record = &builtin->record,
		.loop = &loop->loop,
		.view = view,
		.nr_viewed = builtin->record.nr_fields,
		.visit = visit,
		.result = loop->result,
	};

	snprintf(view, sizeof(view), "struct %s_view", builtin->record.name);
	snprintf(visit, sizeof(visit), "%s_%s(%s)", builtin->record.name, loop->loop.name,
		 loop->loop.pair ? "ll_a, ll_b" : "ll_a");
	gen_function(out, name, &gen, layout, walk);
}
