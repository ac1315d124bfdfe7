/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a header's writer share. */
#ifndef EMIT_WRITER_H
#define EMIT_WRITER_H

#include "emit/header.h"
#include "source/c/rewrite.h"

/* A wider one gets no accessors. */
#define MAX_BIT_FIELD_WIDTH 64

#define VECTOR_BYTES 16

/* Fields that lie side by side in the record and in their group, so that one copy takes all. */
struct run {
	u32 first_field, last_field;
	u32 offset, size;
	u32 group;
	/*
	 * The bytes that a conversion copies for it, of which any excess is overwritten later; or 0
	 * if it is transposed with a window.
	 */
	u32 packed_bytes, unpacked_bytes;
};

/* Sixteen bytes of the record, whose narrow columns are transposed together. */
struct window {
	u32 offset;
	/* The size of the narrowest column. It takes 16 / unit records to fill a vector of that. */
	u32 unit;
	/* The column that starts at each byte, or NULL. */
	const struct run *at[VECTOR_BYTES];
};

/* How records are copied between an array of structs and a layout. */
struct plan {
	/* The layout is that of the array. */
	bool verbatim;
	LIST_OF(struct run) runs;
	LIST_OF(struct window) windows;
	/* How many records go into the layout at a time, and how many come out. */
	u32 tile, batch;
	/* How many records beyond those a copy may touch. */
	u32 reach;
	/* A tile and a batch are small enough to be staged, so a conversion can bypass the caches. */
	bool streams;
	/* For each group, whether `project` copies it. */
	bool *hot;
	/* One block of every group, and of the hot ones. */
	u64 block_bytes, hot_bytes;
};

struct writer {
	GString *out;
	struct experiment *experiment;
	const struct ll_record *record;
	const struct ll_layout *layout;
	const char *name, *upper_name;
	const char *type;
	/* Set if that type is the user's own, which the header does not declare. */
	const struct rewriter *rewriter;
	struct plan plan;
	/* The functions' names so far, without the prefix. */
	GHashTable *taken;
	LIST_OF(struct accessor) accessors;
	LIST_OF(struct named_loop) loops;
	/* The assertions that follow the declaration of the record. */
	struct names checks;
	const enum ll_variant *variants;
};

/* writer.c */

/* In @format, "@" is the container's name, "$" the same in capitals, and "@T" the record's type. */
void writer_printf(struct writer *writer, const char *format, ...) __printf(2, 3);
/* The same for text that is no format. */
void writer_puts(struct writer *writer, const char *text);
/* The address of @field in the slot given by the expression @slot, with the groups in @groups. */
const char *writer_address(struct writer *writer, const char *groups, u32 field, const char *slot);

/* plan.c */

/* Its lists are in the scratch pool. */
void plan_init(struct plan *plan, const struct ll_record *record, const struct ll_layout *layout);

/* names.c */

/* @text with an underscore for each character that an identifier cannot have. */
const char *names_identifier(const char *text);
/* A keyword of C or C++, or a macro of the compiler or libc. */
bool names_is_reserved(const char *word);
/* Takes the name @wanted in @taken, after appending @suffix as often as needed. */
const char *names_claim(GHashTable *taken, const char *wanted, const char *suffix);
/* The same for a member of a struct, which no keyword can name. */
const char *names_claim_member(GHashTable *taken, const char *wanted);

/* record.c */

/* The type of @field, fit to stand before a declarator. */
const char *record_field_type(struct writer *writer, u32 field);
/* The most alignment that the compiler may assume for that type. */
u32 record_field_type_align(const struct writer *writer, u32 field);
/* The same for the type of a bit-field. */
const char *record_bit_field_type(struct writer *writer, const struct bit_field *bits);
void record_write(struct writer *writer);

/* fields.c */

void fields_name(struct writer *writer);
void fields_write_accessors(struct writer *writer);
void fields_write_cursor_members(struct writer *writer);
void fields_write_cursor_enter(struct writer *writer);
void fields_write_cursor_advance(struct writer *writer);

/* loops.c */

void loops_name(struct writer *writer);
void loops_write_includes(struct writer *writer);
void loops_write_functions(struct writer *writer);

/* copies.c */

/* Names the fields of @run, for a comment. */
const char *copies_label(struct writer *writer, const struct run *run);
void copies_read(struct writer *writer);
void copies_write(struct writer *writer);
void copies_copy(struct writer *writer);
void copies_lanes(struct writer *writer);

/* steps.c */

void steps_pack(struct writer *writer);
void steps_pack_hot(struct writer *writer);
void steps_unpack(struct writer *writer);

#endif
