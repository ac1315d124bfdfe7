// SPDX-License-Identifier: GPL-2.0
#include <float.h>

#include "source/c/fill.h"

/* Integers go from 1, so that they can divide, to this, so that they can index a short table. */
#define MAX_INTEGER 7
/* Of the x87 format, whose other bytes are padding. */
#define LONG_DOUBLE_BYTES (LDBL_MANT_DIG == 64 ? 10 : sizeof(long double))

/*
 * A flag is nearly always set, as an integer is never 0. If it were a coin toss, a loop that tests it
 * would spend its time on mispredicted branches that layoutlab made up.
 */
static const u64 flag_values[] = { 0, [1 ... 31] = 1 };

enum filler {
	FILL_INTEGER,
	FILL_BITS,
	FILL_FLOAT,
	FILL_DOUBLE,
	FILL_LONG_DOUBLE,
	FILL_TEXT
};

struct cell {
	enum filler filler;
	u32 offset;
	/* FILL_BITS: the first bit in that byte, and how many there are. Else the size in bytes. */
	u32 shift, width;
	/* An integer is one of `range` values: those of an enum, or else those from `low` up. */
	u32 range, low;
	const u64 *values;
};

struct planner {
	struct pool *pool;
	GArray *cells;
};

bool has_pointer(const struct part *part)
{
	bool found = part->type.kind == TYPE_POINTER ||
		     (part->element && has_pointer(part->element));

	for (u32 i = 0; i < part->type.nr_members && !found; i++)
		found = has_pointer(part_child(part, i));
	return found;
}

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData values)
{
	if (cursor.kind == CXCursor_EnumConstantDecl) {
		u64 value = clang.getEnumConstantDeclValue(cursor);

		/* By custom such a name counts the others, and would index past their tables. */
		if (!((GArray *)values)->len ||
		    !g_regex_match_simple("(^|_)(count|max|num|nr|last|end)(_|$)|^n_|count$",
					  cursor_name(cursor), G_REGEX_CASELESS | G_REGEX_RAW, 0))
			g_array_append_val(values, value);
	}
	return CXChildVisit_Continue;
}

static void plan_integer(struct planner *planner, const struct part *part, struct cell *cell)
{
	CXType type = clang.getCanonicalType(part->declared);
	u32 value_bits = (part_width(part) ?: 8) - (part->type.kind == TYPE_SIGNED);

	cell->filler = part_width(part) ? FILL_BITS : FILL_INTEGER;
	cell->width = part_width(part) ?: MIN(part->type.size, sizeof(u64));
	if (type.kind == CXType_Enum) {
		GArray *values = g_array_new(false, false, sizeof(u64));

		clang.visitChildren(clang.getTypeDeclaration(type), add_enumerator, values);
		cell->range = values->len;
		cell->values = pool_keep(planner->pool, g_array_free(values, false));
	} else if (part->type.kind == TYPE_BOOL || value_bits < 2) {
		cell->range = ARRAY_SIZE(flag_values);
		cell->values = flag_values;
	} else {
		cell->low = 1;
		cell->range = MIN((1U << MIN(value_bits, 8)) - 1, MAX_INTEGER);
	}
}

static void plan_part(struct planner *planner, const struct part *part, u64 base);

static void plan_array(struct planner *planner, const struct part *part, u64 offset)
{
	enum CXTypeKind kind = type_kind(part->element->declared);
	u32 first = planner->cells->len, step = part->element->type.size, nr;

	if (kind == CXType_Char_S || kind == CXType_Char_U) {
		struct cell text = { FILL_TEXT, offset, .width = part->type.size };

		g_array_append_val(planner->cells, text);
		return;
	}
	plan_part(planner, part->element, offset);
	nr = planner->cells->len - first;
	for (u32 at = step; step && at < part->type.size; at += step) {
		for (u32 i = 0; i < nr; i++) {
			struct cell cell = g_array_index(planner->cells, struct cell, first + i);

			cell.offset += at;
			g_array_append_val(planner->cells, cell);
		}
	}
}

/* @base is the offset of the record or element that @part is in. */
static void plan_part(struct planner *planner, const struct part *part, u64 base)
{
	struct cell cell = { .offset = base + part->bit / 8, .shift = part->bit % 8 };
	enum type_kind kind = part->type.kind;

	if (kind == TYPE_STRUCT || (kind == TYPE_UNION && !has_pointer(part))) {
		/* A union's first member is filled last, so that it at least is valid. */
		for (u32 i = part->type.nr_members; i--;)
			if (part->type.members[i].name || !part->type.members[i].bit_width)
				plan_part(planner, part_child(part, i), base);
	} else if (kind == TYPE_ARRAY) {
		plan_array(planner, part, cell.offset);
	} else if (kind == TYPE_FLOAT) {
		cell.filler = part->type.size == sizeof(float)	? FILL_FLOAT :
			      part->type.size == sizeof(double) ? FILL_DOUBLE :
								  FILL_LONG_DOUBLE;
		g_array_append_val(planner->cells, cell);
	} else if (kind == TYPE_BOOL || kind == TYPE_SIGNED || kind == TYPE_UNSIGNED) {
		plan_integer(planner, part, &cell);
		g_array_append_val(planner->cells, cell);
	}
}

GArray *fill_plan(struct experiment *experiment, const struct part *top)
{
	struct planner planner = { &experiment->study->pool,
				   g_array_new(false, false, sizeof(struct cell)) };

	plan_part(&planner, top, 0);
	return pool_keep_array(planner.pool, planner.cells);
}

static void set_bits(u8 *bytes, u64 shift, u64 width, u64 value)
{
	for (u64 bit = shift; bit < shift + width; bit++, value >>= 1)
		bytes[bit / 8] = (bytes[bit / 8] & ~(1 << bit % 8)) | (value & 1) << bit % 8;
}

/* Letters, then a terminator. */
static void fill_text(char *text, u32 size, u64 random)
{
	u64 letters = (random & 0x0f0f0f0f0f0f0f0fULL) + 0x6161616161616161ULL;
	u32 at = 0;

	for (; at + sizeof(letters) <= size; at += sizeof(letters)) {
		memcpy(text + at, &letters, sizeof(letters));
		letters = letters << 8 | letters >> 56;
	}
	for (; at < size; at++, letters >>= 8)
		text[at] = (char)letters;
	text[size - 1] = '\0';
}

static void fill_cell(const struct cell *cell, char *at, u64 random)
{
	u64 choice = (random >> 32) * cell->range >> 32;
	u64 integer = cell->values ? cell->values[choice] : cell->low + choice;
	/* From 1 to 16, with every bit of the mantissa in use. */
	u32 single = 0x3f800000 + (random >> 39);
	u64 wide = 0x3ff0000000000000 + (random >> 10);

	switch (cell->filler) {
	case FILL_INTEGER:
		for (u32 i = 0; i < cell->width; i++, integer >>= 8)
			at[i] = (char)integer;
		break;
	case FILL_BITS:
		set_bits((u8 *)at, cell->shift, cell->width, integer);
		break;
	case FILL_FLOAT:
		memcpy(at, &single, sizeof(single));
		break;
	case FILL_DOUBLE:
		memcpy(at, &wide, sizeof(wide));
		break;
	case FILL_LONG_DOUBLE:
		memcpy(at, &(long double){ 1 + (random >> 32) / 0x1p28L }, LONG_DOUBLE_BYTES);
		break;
	case FILL_TEXT:
		fill_text(at, cell->width, random);
		break;
	}
}

void fill_records(const GArray *plan, char *records, u64 size, u64 first, u64 nr, u64 seed,
		  const u8 *wanted)
{
	for (u32 i = 0; i < plan->len; i++) {
		const struct cell cell = g_array_index(plan, struct cell, i);
		u64 salt = ll_mix(ll_mix(seed) + i + 1);

		if (wanted &&
		    !memchr(wanted + cell.offset, true, cell.filler == FILL_TEXT ? cell.width : 1))
			continue;
		for (u64 k = 0; k < nr; k++)
			fill_cell(&cell, records + k * size + cell.offset,
				  ll_mix(salt + first + k));
	}
}

void mark_bits(const struct part *part, enum bits_wanted wanted, u8 *mask)
{
	const struct type *type = &part->type;
	u8 *at = mask + part->bit / 8;

	for (u32 i = 0; i < type->nr_members; i++)
		mark_bits(part_child(part, i), wanted, mask);
	for (u32 done = 0; part->element && done < type->size; done += part->element->type.size)
		mark_bits(part->element, wanted, at + done);
	if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION || part->element ||
	    !(wanted & (type->kind == TYPE_POINTER ? POINTER_BITS : NUMBER_BITS)))
		return;
	if (!part_width(part))
		memset(at, 0xff,
		       type->kind == TYPE_FLOAT ? MIN(type->size, LONG_DOUBLE_BYTES) : type->size);
	else if (part->member->name)
		set_bits(at, part->bit % 8, part_width(part), U64_MAX);
}
