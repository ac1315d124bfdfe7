/* SPDX-License-Identifier: GPL-2.0 */
/* What the reading of initialisers and their rewriting share. */
#ifndef ORDER_INITIALISERS_H
#define ORDER_INITIALISERS_H

#include "rewrite/order/order.h"

/* What one member is given: one item of the list, or several if its braces are left out. */
struct value {
	const struct bound_field *field;
	struct node *first, *last;
	bool designated, elided;
};

struct values {
	LIST_OF(struct value);
};

struct reader {
	struct reordering *reordering;
	const struct facts_file *file;
	/* The next item. */
	struct node *item;
	/* The items that still need braces around them, and how many pairs. */
	struct stretch bare;
	u32 nr_braces;
	int err;
};

static inline void refuse_item(struct reader *reader, const struct node *node, const char *reason)
{
	struct facts_place place = facts_place(reader->reordering->facts, reader->file,
					       node->start);

	reader->err = bad_input(reader->reordering->obstacles, reason,
				.place = phrase("%s:%u", place.path, place.line));
}

/* How many designators @item has. GNU C also has "name: value". */
static inline u32 count_designators(const struct node *item)
{
	u32 nr = 0;

	if (item->kind != CXCursor_UnexposedExpr || !item->first || item->first == item->last ||
	    (item->first->kind != CXCursor_MemberRef && item->text[item->start] != '['))
		return 0;
	for (const struct node *each = item->first; each != item->last; each = each->next)
		nr++;
	return nr;
}

static inline struct node *value_of(struct node *item)
{
	return count_designators(item) ? item->last : item;
}

static inline bool is_aggregate(CXType type)
{
	return type_is_array(type) || type_kind(type) == CXType_Record ||
	       type_kind(type) == CXType_Vector;
}

static inline bool is_padding(CXCursor field)
{
	return !*cursor_name(field) && clang.getFieldDeclBitWidth(field) >= 0;
}

static inline struct stretch stretch_between(const struct reader *reader, const struct node *first,
					     const struct node *last)
{
	return (struct stretch){ reader->file, first->start, last->end };
}

/* initialisers.c: the members of @type in the reader's file, if it is the record. */
struct bound_fields order_fields_of(const struct reader *reader, CXType type);
/* skipped.c */
void order_carry_skipped(struct reader *reader, const struct node *list);
/* values.c: @values are those of one record, whose members in this file are @fields. */
void order_rewrite_values(struct reader *reader, struct values values, struct bound_fields fields);

#endif
