/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The members of a struct as the user wrote them, with their comments. A member is called by its
 * name, and an anonymous one by any name inside it. Some can only move together: those of one #if
 * block, of one macro, of one run of bit-fields, and those that share the definition of their type.
 */
#ifndef REWRITE_MEMBERS_H
#define REWRITE_MEMBERS_H

#include "rewrite/edits.h"

struct members;

/* "" for an anonymous one. */
const char *members_name(CXCursor field);

/* These add what stands in their way to the obstacles of @edits, and then return -EINVAL. */
int members_read(struct edits *edits, const struct facts_record *record, struct members **result);

/* Leaves just the members with these @names in the struct, in this order, and then @lines, or NULL. */
int members_keep(struct members *members, struct names names, const char *lines);

/* Sets @lines to their declarations, each after one tab, for another struct in edits_add_after(). */
int members_text(struct members *members, struct names names, const char **lines);

#endif
