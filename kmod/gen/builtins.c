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

static void print_plain_view(FILE *out, const struct ll_record *record, u32 record_bytes,
			     const char *name, const char *entry)
{
	fprintf(out,
		"\t\tunsigned long %s_number = span->index ? span->index[%s] : (%s) * span->stride;\n"
		"\t\tstruct %s *%s = (void *)(span->base[0] + %s_number * %u);\n"
		"\t\tstruct %s_view %s_view = {",
		name, entry, entry, record->name, name, name, record_bytes, record->name, name);
	for (u32 f = 0; f < record->nr_fields; f++)
		fprintf(out, " &%s->%s,", name, record->fields[f].name);
	fputs(" };\n", out);
}

/* The reference owes nothing to the layout rule: the compiler lays out its struct. */
void gen_builtin_reference(FILE *out, const char *name, const struct ll_builtin *builtin,
			   const struct ll_builtin_loop *loop, u32 record_bytes)
{
	const struct ll_record *record = &builtin->record;
	const char *arguments = loop->loop.pair ? "a_view, b_view" : "a_view";

	fprintf(out,
		"\n#if !LL_VECTOR_BYTES\n"
		"static unsigned long long %s(const struct ll_span *span, unsigned long long sink)\n{\n"
		"\tfor (unsigned long pass = 0; pass < span->passes; pass++)\n"
		"\tfor (unsigned long k = span->first; k < span->last; k += %u) {\n",
		name, loop->loop.pair ? 2 : 1);
	print_plain_view(out, record, record_bytes, "a", "k");
	if (loop->loop.pair)
		print_plain_view(out, record, record_bytes, "b", "k + 1");
	if (loop->result)
		fprintf(out, "\t\tsink = (LL_SUM(%s))(sink + LL_BITS(%s, %s_%s(%s)));\n",
			loop->result, loop->result, record->name, loop->loop.name, arguments);
	else
		fprintf(out, "\t\t%s_%s(%s);\n", record->name, loop->loop.name, arguments);
	fputs("\t}\n\treturn sink;\n}\n#endif\n", out);
}
