// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The outer loop around a body, for each walk. */
#include <stdarg.h>

#include "address.h"
#include "gen.h"

/* Up to this many lanes, the last, partial block is not worth vector code. */
#define SHORT_BLOCK_LANES 32

/*
 * A scan of one field is one stream, which leaves too few lines on their way to keep memory busy.
 * Past what any L2 holds, it asks for them this far ahead: whichever is further.
 */
#define SCAN_AHEAD_BYTES 512
#define SCAN_AHEAD_RECORDS 32
#define SCAN_CACHED_BYTES (4 << 20)
/* Without partial sums to set its size, a tile of a scan is about this many lines. */
#define SCAN_TILE_LINES 4

struct nest {
	FILE *out;
	const struct gen_loop *gen;
	const struct ll_layout *layout;
	/* Records that a visit takes. */
	u32 width;
	/* How many loops are open. */
	u32 depth;
};

/* Starts a line of the function's body. */
static __attribute__((format(printf, 2, 3))) void start_line(const struct nest *nest,
							     const char *format, ...)
{
	va_list arguments;

	for (u32 tab = 0; tab <= nest->depth; tab++)
		fputc('\t', nest->out);
	va_start(arguments, format);
	vfprintf(nest->out, format, arguments);
	va_end(arguments);
}

/* Ends the line of a loop's header. */
static void open_loop(struct nest *nest)
{
	fputs(" {\n", nest->out);
	nest->depth++;
}

static void close_loop(struct nest *nest)
{
	nest->depth--;
	start_line(nest, "}\n");
}

static u32 leader(const struct nest *nest, u32 group)
{
	return ll_group_leader(nest->gen->record, nest->layout, nest->gen->loop, group);
}

/* Prints the number of each group's first accessed field, between @before and @after. */
static void print_groups(const struct nest *nest, const char *before, const char *after)
{
	for (u32 f = 0; f < nest->gen->record->nr_fields; f++)
		if (nest->gen->loop->access[f] && leader(nest, nest->layout->places[f].group) == f)
			fprintf(nest->out, "%s%u%s", before, f, after);
}

/* The first accessed field that lies at a fixed distance from @f, whatever the lane. */
static u32 origin_field(const struct nest *nest, u32 f)
{
	const struct ll_place *places = nest->layout->places;
	u32 first = 0;

	while (!nest->gen->loop->access[first] || places[first].group != places[f].group ||
	       (nest->layout->lanes > 1 && places[first].step != places[f].step))
		first++;
	return first;
}

/*
 * Declares NAME_blockF for a group's leader, and NAME_F for an origin. Given whole addresses, gcc
 * would fold each field's offset into the index, and compute every one of them anew.
 */
static void print_origin(const struct nest *nest, const char *name, u32 f,
			 const struct gen_slot *slot)
{
	const struct ll_layout *layout = nest->layout;
	const struct gen_address address = gen_address(layout, f, slot);
	u32 base = leader(nest, layout->places[f].group);

	if (f == base && layout->pointers)
		start_line(nest, "char *const %s_block%u = ((char **)ll_g%u)[%s];\n", name, f, f,
			   slot->block);
	else if (f == base)
		start_line(nest, "char *const %s_block%u = ll_g%u%s;\n", name, f, f,
			   address.to_block);
	start_line(nest, "char *const %s_%u = %s_block%u%s;\n", name, f, name, base,
		   address.to_lane);
}

static void print_view(const struct nest *nest, const char *name, struct gen_slot slot)
{
	const struct gen_loop *gen = nest->gen;

	for (u32 f = 0; f < gen->nr_viewed; f++)
		if (gen->loop->access[f] && origin_field(nest, f) == f)
			print_origin(nest, name, f, &slot);
	start_line(nest, "%s %s = {", gen->view, name);
	for (u32 f = 0; f < gen->nr_viewed; f++) {
		if (gen->loop->access[f]) {
			fputc('\n', nest->out);
			start_line(nest, "\t%s(%s_%u + %llu),", gen->cast ?: "(void *)", name,
				   origin_field(nest, f), nest->layout->places[f].offset);
		} else if (!gen->sparse_view) {
			fputs(" 0,", nest->out);
		}
	}
	fputs(" };\n", nest->out);
}

static char sum_operator(const struct gen_loop *gen)
{
	return gen->xor_sums ? '^' : '+';
}

static void print_visit(const struct nest *nest, const char *sum)
{
	const struct gen_loop *gen = nest->gen;

	if (gen->result)
		start_line(nest, "%s %c= LL_BITS(%s, %s);\n", sum, sum_operator(gen), gen->result,
			   gen->visit);
	else
		start_line(nest, "%s;\n", gen->visit);
}

/* Visits the record at @position: a lane of block ll_block or, with one lane, a record's number. */
static void print_row_visit(const struct nest *nest, const char *position, const char *sum)
{
	bool blocked = nest->layout->lanes > 1;

	start_line(nest, "const unsigned long ll_p = %s;\n", position);
	start_line(nest, "__attribute__((__unused__)) const unsigned long ll_i = ");
	if (blocked)
		fprintf(nest->out, "ll_block * %u + ", nest->layout->lanes);
	fputs("ll_p;\n", nest->out);
	print_view(nest, "ll_a",
		   blocked ? (struct gen_slot){ "ll_block", "ll_p" } :
			     gen_slot(nest->layout, "ll_p"));
	if (nest->width > 1)
		print_view(nest, "ll_b",
			   blocked ? (struct gen_slot){ "ll_block", "(ll_p + 1)" } :
				     gen_slot(nest->layout, "(ll_p + 1)"));
	print_visit(nest, sum);
}

/* Visits the positions from ll_at up to @end, one by one. */
static void print_plain_row(struct nest *nest, const char *end, bool remainder)
{
	u32 lanes = nest->layout->lanes;
	const char *unroll = lanes > 1 && lanes <= SHORT_BLOCK_LANES ? "LL_UNROLL_BLOCK " :
								       "LL_UNROLL ";

	start_line(nest, "%sfor (; ll_at < %s; ll_at += %u)", remainder ? "" : unroll, end,
		   nest->width);
	open_loop(nest);
	if (remainder)
		start_line(nest, "LL_ONE_BY_ONE();\n");
	print_row_visit(nest, "ll_at",
			nest->gen->real_sums && lanes > 1 ? "ll_sums[ll_at % ll_tile]" : "ll_sum");
	close_loop(nest);
}

/* The pragma for a loop over the partial sums. */
static const char *sums_pragma(const struct nest *nest)
{
	if (nest->gen->real_sums)
		return "LL_UNROLL";
	return nest->width > 1 ? "LL_UNROLL_PAIR_SUMS" : "LL_UNROLL_SUMS";
}

/* Whether the loop accesses just one field, at equal distances, and carries no state. */
static bool is_scan(const struct nest *nest)
{
	const struct ll_record *record = nest->gen->record;
	const struct ll_layout *layout = nest->layout;
	const struct ll_loop *loop = nest->gen->loop;
	u32 field = loop->first_field;

	for (u32 f = 0; f < record->nr_fields; f++)
		if (f == field ? !loop->access[f] : loop->access[f])
			return false;
	if (loop->pair || nest->gen->after || layout->lanes > 1 || layout->pointers)
		return false;
	/* An update gains only in a column. Among other fields it is level, or slower. */
	return !(loop->access[field] & LL_WRITE) ||
	       layout->groups[layout->places[field].group].block_bytes ==
		       record->fields[field].size;
}

/* Opens a loop that takes the positions from ll_at on, @nr at a time while they last. */
static void open_tiles(struct nest *nest, const char *end, const char *nr)
{
	start_line(nest, "for (; ll_at + %s * %u <= %s; ll_at += %s * %u)", nr, nest->width, end,
		   nr, nest->width);
	open_loop(nest);
}

/* Closes it with the visits, each into a sum of its own. */
static void close_tiles(struct nest *nest, const char *nr, const char *pragma)
{
	char position[32];

	snprintf(position, sizeof(position), "ll_at + ll_s * %u", nest->width);
	start_line(nest, "%s for (unsigned long ll_s = 0; ll_s < %s; ll_s++)", pragma, nr);
	open_loop(nest);
	print_row_visit(nest, position, "ll_sums[ll_s]");
	close_loop(nest);
	close_loop(nest);
}

static void print_tiles(struct nest *nest, const char *end, const char *nr, const char *pragma)
{
	open_tiles(nest, end, nr);
	close_tiles(nest, nr, pragma);
}

static void print_scan(struct nest *nest)
{
	u32 f = nest->gen->loop->first_field;
	const struct ll_place *place = &nest->layout->places[f];
	u64 step = nest->layout->groups[place->group].block_bytes;
	u64 cached = SCAN_CACHED_BYTES / ll_min(step, LL_LINE_BYTES);
	u64 pitch = ll_max(step, LL_LINE_BYTES);
	bool sums = nest->gen->result;

	start_line(nest, "const unsigned long ll_near = ll_last < %llu ? ll_last : %llu;\n", cached,
		   cached);
	if (sums) {
		print_tiles(nest, "ll_near", "ll_tile", sums_pragma(nest));
	} else {
		print_plain_row(nest, "ll_near", false);
		start_line(nest, "enum { ll_tile = %llu };\n", SCAN_TILE_LINES * pitch / step);
	}
	open_tiles(nest, "ll_last", "ll_tile");
	start_line(nest, "for (unsigned long ll_s = 0; ll_s < ll_tile * %lluUL; ll_s += %llu)\n",
		   step, pitch);
	start_line(nest, "\t__builtin_prefetch(ll_g%u + ll_at * %llu + ll_s + %llu);\n", f, step,
		   place->offset + ll_max(SCAN_AHEAD_BYTES, SCAN_AHEAD_RECORDS * step));
	close_tiles(nest, "ll_tile", sums ? sums_pragma(nest) : "LL_UNROLL");
}

/* The same as print_plain_row(), for a loop that carries most of the work. */
static void print_row(struct nest *nest, const char *end)
{
	bool scan = is_scan(nest);

	if (scan)
		print_scan(nest);
	else if (nest->gen->result)
		print_tiles(nest, end, "ll_tile", sums_pragma(nest));
	/* Real sums fill eight vectors, which would leave too many records to go one by one. */
	if (nest->gen->real_sums && nest->layout->lanes == 1)
		print_tiles(nest, end, "((ll_tile + 7) / 8)", "LL_NO_UNROLL");
	print_plain_row(nest, end, scan || nest->gen->result);
}

/* Blocks and lanes are nested loops, since the compiler cannot vectorise i / lanes, i % lanes. */
static void print_blocks(struct nest *nest)
{
	u32 lanes = nest->layout->lanes;
	char end[32];

	start_line(nest, "unsigned long ll_block = ll_first / %u;\n", lanes);
	start_line(nest, "for (; ll_block < ll_last / %u; ll_block++)", lanes);
	open_loop(nest);
	start_line(nest, "ll_at = 0;\n");
	snprintf(end, sizeof(end), "%u", lanes);
	print_row(nest, end);
	close_loop(nest);
	start_line(nest, "ll_at = 0;\n");
	snprintf(end, sizeof(end), "ll_last %% %u", lanes);
	if (lanes > SHORT_BLOCK_LANES)
		print_row(nest, end);
	else
		print_plain_row(nest, end, true);
}

static bool is_wide(const struct gen_loop *gen)
{
	u32 accessed = 0;

	for (u32 f = 0; f < gen->record->nr_fields; f++)
		accessed += !!gen->loop->access[f];
	return accessed > 4 && !gen->real_sums;
}

static void print_sums(const struct nest *nest, const char *result)
{
	u32 visits = nest->layout->lanes > 1 ? nest->layout->lanes / nest->width : LL_MAX_LANES;
	const char *sums = is_wide(nest->gen) ? "LL_WIDE_SUMS" : "LL_SUMS";

	start_line(nest, "enum { ll_tile = %s(%s) < %u ? %s(%s) : %u };\n", sums, result, visits,
		   sums, result, visits);
	if (nest->gen->real_sums || nest->width > 1)
		start_line(nest, "LL_SUM(%s) ll_sums[ll_tile];\n", result);
	else
		start_line(nest, "LL_DECLARE_SUMS(%s);\n", result);
	/* A zero that the compiler can see would become a memset(), which is slow to start. */
	start_line(nest,
		   "%s for (unsigned long ll_s = 0; ll_s < ll_tile; ll_s++)\n"
		   "\t\tll_sums[ll_s] = ll_zero;\n",
		   sums_pragma(nest));
}

static void print_range(struct nest *nest)
{
	const char *result = nest->gen->result;

	if (result)
		print_sums(nest, result);
	start_line(nest, "unsigned long ll_at = ll_first;\n");
	if (nest->layout->lanes > 1)
		print_blocks(nest);
	else
		print_row(nest, "ll_last");
	if (nest->gen->real_sums)
		start_line(nest, "LL_ADD_UP(ll_sum, ll_sums, ll_tile);\n");
	else if (result)
		start_line(nest,
			   "%s for (unsigned long ll_s = 0; ll_s < ll_tile; ll_s++)\n"
			   "\t\tll_sum %c= ll_sums[ll_s];\n",
			   sums_pragma(nest), sum_operator(nest->gen));
}

/* The record at entry ll_k + @next, for each walk that goes entry by entry. */
static void print_number(const struct nest *nest, enum ll_walk walk, const char *name, u32 next)
{
	static const char *const lookups[][2] = {
		[LL_WALK_RANGE] = { "", "" },
		[LL_WALK_STRIDE] = { "(", ") * ll_stride" },
		[LL_WALK_INDEX] = { "ll_index[", "]" },
		[LL_WALK_CHASE] = { "ll_index[", "] + ll_wait" },
	};

	start_line(nest, "const unsigned long %s = %sll_k + %u%s;\n", name, lookups[walk][0], next,
		   lookups[walk][1]);
}

static void print_entries(struct nest *nest, enum ll_walk walk)
{
	u32 awaited = nest->gen->loop->first_field;

	if (walk == LL_WALK_CHASE)
		start_line(nest, "unsigned long ll_wait = 0;\n");
	start_line(nest, "for (unsigned long ll_k = ll_first; ll_k < ll_last; ll_k += %u)",
		   nest->width);
	open_loop(nest);
	start_line(nest, "LL_ONE_BY_ONE();\n");
	print_number(nest, walk, "ll_i", 0);
	print_view(nest, "ll_a", gen_slot(nest->layout, "ll_i"));
	if (nest->width > 1) {
		print_number(nest, walk, "ll_j", 1);
		print_view(nest, "ll_b", gen_slot(nest->layout, "ll_j"));
	}
	if (walk == LL_WALK_CHASE)
		start_line(nest, "ll_wait = ll_zero & (unsigned char)ll_a_%u[%llu];\n",
			   origin_field(nest, awaited), nest->layout->places[awaited].offset);
	print_visit(nest, "ll_sum");
	close_loop(nest);
}

static void print_pass(struct nest *nest, const char *name, enum ll_walk walk)
{
	const struct gen_loop *gen = nest->gen;
	const char *result = gen->result ?: "long long";
	u32 lanes = nest->layout->lanes;
	FILE *out = nest->out;

	if (gen->after)
		fprintf(out, "\nLL_INLINE %s %s_pass(", gen->returns ?: "void", name);
	else
		fprintf(out, "\nLL_INLINE LL_SUM(%s) %s_pass(", result, name);
	/* One restrict parameter for each group tells the vectoriser that columns do not overlap. */
	print_groups(nest, gen->may_alias ? "char *ll_g" : "char *__restrict ll_g", ", ");
	fprintf(out,
		"const unsigned int *%sll_index, unsigned long ll_first, unsigned long ll_last, unsigned long ll_stride, unsigned long ll_zero",
		gen->may_alias ? "" : "__restrict ");
	fprintf(out, "%s)\n{\n", gen->parameters ?: "");
	if (gen->after)
		fputs("\tconst unsigned long ll_n = ll_last - ll_first;\n", out);
	else
		fprintf(out, "\tLL_SUM(%s) ll_sum = 0;\n", result);
	fputs(gen->before ?: "", out);
	/* With an odd number of lanes, some pairs lie across two blocks. */
	if (walk == LL_WALK_RANGE && (lanes == 1 || lanes % nest->width == 0))
		print_range(nest);
	else
		print_entries(nest, walk);
	fprintf(out, "%s}\n", gen->after ?: "\treturn ll_sum;\n");
}

void gen_pass(FILE *out, const char *name, const struct gen_loop *gen,
	      const struct ll_layout *layout, enum ll_walk walk)
{
	struct nest nest = { out, gen, layout, gen->loop->pair ? 2 : 1 };

	print_pass(&nest, name, walk);
}

void gen_function(FILE *out, const char *name, const struct gen_loop *gen,
		  const struct ll_layout *layout, enum ll_walk walk)
{
	struct nest nest = { out, gen, layout, gen->loop->pair ? 2 : 1 };
	char add[16];

	print_pass(&nest, name, walk);
	snprintf(add, sizeof(add), "ll_sum %c= ", sum_operator(gen));
	/* Left to its own limits, gcc would inline the user's helpers in some layouts only. */
	fprintf(out,
		"\nstatic __attribute__((__flatten__)) unsigned long long %s(const struct ll_span *ll_given, unsigned long long ll_sink)\n"
		"{\n\tconst struct ll_span ll_span = *ll_given;\n\tLL_SUM(%s) ll_sum = ll_sink;\n\n"
		"\tfor (unsigned long ll_n = ll_span.passes; ll_n; ll_n--) {\n\t\t%s%s(%s_pass(",
		name, gen->result ?: "long long", gen->after && !gen->returns ? "" : add,
		gen->returns ? gen->fold : "", name);
	print_groups(&nest, "ll_span.base[", "], ");
	fputs("ll_span.index, ll_span.first, ll_span.last, ll_span.stride, ll_span.zero));\n"
	      "\t\tLL_END_PASS();\n\t}\n\treturn ll_sum;\n}\n",
	      out);
}
