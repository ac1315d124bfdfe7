// SPDX-License-Identifier: GPL-2.0
#include "described.h"

/* Such as "ll_bits ^= *(name_u4 *)(ll_view.f3 + 8)", and the store of the complement. */
static void print_word(FILE *out, const char *name, u32 field, u32 bytes, const char *offset,
		       bool write)
{
	fprintf(out, "\t{ %s_u%u *ll_at = (%s_u%u *)(ll_view.f%u + %s); ll_bits ^= *ll_at;%s }\n",
		name, bytes, name, bytes, field, offset, write ? " *ll_at = ~*ll_at;" : "");
}

static void print_field(FILE *out, const char *name, u32 field, u32 size, bool write)
{
	u32 done = 0;
	char offset[16];

	if (size >= 2 * sizeof(u64)) {
		done = size - size % sizeof(u64);
		fprintf(out, "\tfor (unsigned long ll_w = 0; ll_w < %u; ll_w += 8)\n", done);
		print_word(out, name, field, sizeof(u64), "ll_w", write);
	}
	for (u32 bytes = sizeof(u64); bytes; bytes /= 2) {
		if (size - done < bytes)
			continue;
		snprintf(offset, sizeof(offset), "%u", done);
		print_word(out, name, field, bytes, offset, write);
		done += bytes;
	}
}

/* The narrowest that holds each load, since a vector holds more of a narrow one. */
static const char *result_of(const struct ll_record *record, const struct ll_loop *loop)
{
	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->access[f] && record->fields[f].size >= sizeof(u64))
			return "unsigned long long";
	return "unsigned int";
}

static void print_body(FILE *out, const char *name, const struct gen_loop *gen)
{
	static const char *const words[] = { "char", "short", "int", "long long" };
	const u8 *access = gen->loop->access;

	/* A field may be anywhere. */
	for (u32 i = 0; i < ARRAY_SIZE(words); i++)
		fprintf(out, "typedef unsigned %s __attribute__((__aligned__(1))) %s_u%u;\n",
			words[i], name, 1 << i);
	fprintf(out, "%s {\n", gen->view);
	for (u32 f = 0; f < gen->record->nr_fields; f++)
		if (access[f])
			fprintf(out, "\tchar *f%u;\n", f);
	fprintf(out, "};\n\nLL_INLINE %s %s_visit(%s ll_view)\n{\n\t%s ll_bits = 0;\n\n",
		gen->result, name, gen->view, gen->result);
	for (u32 f = 0; f < gen->record->nr_fields; f++) {
		u32 size = gen->record->fields[f].size;

		if (access[f] & LL_ATOMIC)
			fprintf(out,
				"\t__atomic_add_fetch((unsigned %s *)ll_view.f%u, 1, __ATOMIC_SEQ_CST);\n",
				words[__builtin_ctz(size)], f);
		else if (access[f])
			print_field(out, name, f, size, access[f] & LL_WRITE);
	}
	fputs("\treturn ll_bits;\n}\n", out);
}

void gen_described_function(FILE *out, const char *name, const struct ll_record *record,
			    const struct ll_loop *loop, u32 unit, const struct ll_layout *layout,
			    enum ll_walk walk)
{
	char view[128], visit[256], unfolded[128];
	const struct gen_loop gen = {
		.record = record,
		.loop = loop,
		.view = view,
		.nr_viewed = record->nr_fields,
		.sparse_view = true,
		.visit = visit,
		.result = result_of(record, loop),
		.xor_sums = true,
	};

	snprintf(view, sizeof(view), "struct %s_view", name);
	snprintf(unfolded, sizeof(unfolded), "%s_unfolded", name);
	if (loop->pair)
		snprintf(visit, sizeof(visit), "%s_visit(ll_a) ^ %s_visit(ll_b)", name, name);
	else
		snprintf(visit, sizeof(visit), "%s_visit(ll_a)", name);
	print_body(out, name, &gen);
	gen_function(out, unfolded, &gen, layout, walk);

	fprintf(out,
		"\nstatic unsigned long long %s(const struct ll_span *ll_span, unsigned long long ll_sink)\n"
		"{\n\tunsigned long long ll_bits = %s(ll_span, 0);\n\n",
		name, unfolded);
	for (u32 half = 32; half >= 8 * unit; half /= 2)
		fprintf(out, "\tll_bits = (ll_bits ^ ll_bits >> %u) & %#llx;\n", half,
			(1ULL << half) - 1);
	fputs("\treturn ll_sink ^ ll_bits;\n}\n", out);
}
