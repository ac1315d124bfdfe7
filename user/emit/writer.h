/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a header's writer share. */
#ifndef EMIT_WRITER_H
#define EMIT_WRITER_H

#include "emit/plan.h"
#include "source/c/rewrite.h"

/* A wider one gets no accessors. */
#define MAX_BIT_FIELD_WIDTH 64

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
	GArray *accessors, *loops;
	const enum ll_variant *variants;
	/* Strings that are freed with the writer. */
	GPtrArray *kept;
};

/* writer.c */

/* In @format, "@" is the container's name, "$" the same in capitals, and "@T" the record's type. */
void writer_printf(struct writer *writer, const char *format, ...) __printf(2, 3);
/* The same for text that is no format. */
void writer_puts(struct writer *writer, const char *text);
/* A string that lives as long as the writer. */
const char *writer_keep(struct writer *writer, char *text);
#define writer_format(writer, ...) writer_keep(writer, g_strdup_printf(__VA_ARGS__))
/* The address of @field in the slot given by the expression @slot, with the groups in @groups. */
const char *writer_address(struct writer *writer, const char *groups, u32 field, const char *slot);

/* names.c */

/* @text with an underscore for each character that an identifier cannot have. */
char *names_identifier(const char *text);
/* A keyword of C or C++, or a macro of the compiler or libc. */
bool names_is_reserved(const char *word);
/* Takes the name @wanted in @taken, after appending @suffix as often as needed. */
const char *names_claim(struct writer *writer, GHashTable *taken, const char *wanted,
			const char *suffix);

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
