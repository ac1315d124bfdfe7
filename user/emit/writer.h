/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a header's writer share. */
#ifndef EMIT_WRITER_H
#define EMIT_WRITER_H

#include "emit/header.h"
#include "source/c/rewrite.h"

/* A wider one gets no accessors. */
#define MAX_BIT_FIELD_WIDTH 64

/* Fields that lie side by side in the record and in their group, so that one copy takes all. */
struct run {
	u32 first_field, last_field;
	u32 offset, size;
	/* Its group is one that `project` copies. */
	bool hot;
	/*
	 * The bytes that a step copies for it, of which any excess is overwritten later; or 0 if it
	 * goes with a window.
	 */
	u32 packed_bytes, unpacked_bytes;
};

/* Sixteen bytes of the record, whose narrow columns are transposed together. */
struct window {
	u32 offset;
	/* The size of the narrowest column. It takes 16 / unit records at a time. */
	u32 unit;
	/* The run that starts at each byte, or NULL. */
	const struct run *at[16];
	/* It has too few columns to be worth unpacking, among other runs. */
	bool sparse;
};

/* How records are copied between an array of structs and the layout. */
struct copy_plan {
	/* The layout is that of the array. */
	bool verbatim;
	/* The record is three columns of 4 bytes, so that four records fill three vectors. */
	bool triples;
	GArray *runs, *windows;
	/* In records: converted at a time; touched beyond those; streamed in at a time, or 0. */
	u32 step, reach, tile;
	/* For streaming out, the records that are prefetched at a time, and those that are staged. */
	u32 fetch, batch;
	/* Small records in few groups stream out faster by short batches, with no pumping. */
	bool abreast;
	/* The sizes, as bits, of the columns that are whole vectors. */
	u32 narrow;
	/* The record has so many runs that its copies are functions, not inlined. */
	bool wide;
	/* For each group. */
	bool *hot;
	/* One block of every group, and of the hot ones. */
	u64 block_bytes, hot_bytes;
};

#define run_at(plan, r) (&g_array_index((plan)->runs, struct run, r))
#define window_at(plan, w) (&g_array_index((plan)->windows, struct window, w))

struct writer {
	GString *out;
	struct experiment *experiment;
	const struct ll_record *record;
	const struct ll_layout *layout;
	const char *name, *upper_name;
	/* The record's type, and whether it is the user's own, which the header does not declare. */
	const char *type;
	bool users_type;
	struct copy_plan plan;
	/* The functions' names so far, without the prefix. */
	GHashTable *taken;
	GArray *accessors, *loops;
	const enum ll_variant *variants;
	/* Strings that are freed with the writer. */
	GPtrArray *kept;
};

/* writer.c */

/* In @format, "@" is the container's name, "$" the same in capitals, and "@T" the record's type. */
void put(struct writer *writer, const char *format, ...) __printf(2, 3);
/* The same for text that is no format. */
void put_text(struct writer *writer, const char *text);
/* A string that lives as long as the writer. */
const char *keep(struct writer *writer, char *text);
#define keep_printf(writer, ...) keep(writer, g_strdup_printf(__VA_ARGS__))
/* The address of @field in the slot given by the expression @slot, with the groups in @groups. */
const char *address(struct writer *writer, const char *groups, u32 field, const char *slot);

static inline u64 lowest_bit(u64 value)
{
	return value & -value;
}

/* names.c */

/* @text with an underscore for each character that an identifier cannot have. */
char *identifier(const char *text);
/* A keyword of C or C++, or a macro of the compiler or libc. */
bool is_reserved_word(const char *word);
/* Takes the name @wanted in @taken, after appending @suffix as often as needed. */
const char *claim_name(struct writer *writer, GHashTable *taken, const char *wanted,
		       const char *suffix);

/* record.c */

/* The type of @field, fit to stand before a declarator. */
const char *field_type(struct writer *writer, u32 field);
/* The most alignment that the compiler may assume for that type. */
u32 field_type_align(const struct writer *writer, u32 field);
/* The same for the type of a bit-field. */
const char *bit_field_type(struct writer *writer, const struct bit_field *bits);
void write_record(struct writer *writer);

/* fields.c */

void name_accessors(struct writer *writer);
void write_accessors(struct writer *writer);
void write_cursor_members(struct writer *writer);
void write_cursor_enter(struct writer *writer);
void write_cursor_advance(struct writer *writer);

/* loops.c */

void name_loops(struct writer *writer);
void write_loop_includes(struct writer *writer);
void write_loop_functions(struct writer *writer);

/* plan.c */

void copy_plan_init(struct copy_plan *plan, const struct ll_record *record,
		    const struct ll_layout *layout);
void copy_plan_release(struct copy_plan *plan);

/* copies.c */

/* Names the fields of @run, for a comment. */
const char *run_label(struct writer *writer, const struct run *run);
void write_read(struct writer *writer);
void write_write(struct writer *writer);
void write_copy(struct writer *writer);
void write_lanes(struct writer *writer);

/* steps.c */

void write_pack(struct writer *writer);
void write_pack_hot(struct writer *writer);
void write_unpack(struct writer *writer);

#endif
