/* SPDX-License-Identifier: GPL-2.0 */
/* Layouts in which no thread's writes take a line from a thread that needs other fields of it. */
#ifndef ADVISE_SEARCH_WRITERS_H
#define ADVISE_SEARCH_WRITERS_H

#include "base/list.h"
#include "core/record.h"

/*
 * A bit for each thread that uses a field of one record. Leave out what is too rare to matter: a
 * field that is written once, at the start, has no writers.
 */
struct field_use {
	u64 readers, writers;
};

/*
 * Names orders of one struct, from the least padded to the most; none if nothing needs parting.
 * @uses has an entry for each field. With @neighbours, different threads write adjacent records,
 * so each record gets lines of its own too. The names are in the scratch pool.
 */
struct names search_by_writers(const struct ll_record *record, const struct field_use *uses,
			       bool neighbours);

/* The same parts as an array each, which takes no padding; or NULL. */
const char *search_groups_by_writers(const struct ll_record *record, const struct field_use *uses);

#endif
