/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields are used together, and how often: what the search builds its candidates from. */
#ifndef ADVISE_SEARCH_USAGE_H
#define ADVISE_SEARCH_USAGE_H

#include "model/cost.h"

/* The search looks at this many loops at most, the costliest. */
#define MAX_SEARCH_LOOPS 16

/* Fields that the loops use alike, and that the author has not kept apart. */
struct field_class {
	u32 zone;
	/* A bit for each loop that accesses them, and for each that does so in most visits. */
	u32 ever, often;
	u64 bytes;
};

struct usage {
	const struct ll_record *record;
	/* Holds all that the search allocates. */
	struct pool pool;
	/* One for each loop, by falling cost. */
	u32 nr_probes;
	struct cost_probe *probes;
	/* For each field. A zone starts at each field that the author put on a line of its own. */
	u32 *zone_of, *class_of;
	/* The classes are in the order of their first fields, and so of their zones. */
	u32 nr_classes;
	struct field_class *classes;
};

/* Clear usage->pool afterwards, even if this fails. */
int search_usage_init(struct usage *usage, struct experiment *experiment, u64 count);

/* These name the candidates. */
struct names search_groupings(const struct usage *usage);
struct names search_orders(const struct usage *usage);

static inline void search_add_name(struct names *names, const char *name)
{
	if (!names_have(*names, name))
		names_add(names, name);
}

/*
 * Appends the @nr @fields as a layout's name lists them, in that order and in few words. @named
 * tells for each field whether @name has it already, and is brought up to date.
 */
void search_name_fields(GString *name, bool *named, const struct ll_record *record,
			const u32 *fields, u32 nr);
/*
 * Names one struct that has all the @fields in that order. @bars has the line_bytes of each place in
 * it. @used tells for each field whether its place matters.
 */
const char *search_name_struct(const struct ll_record *record, const u32 *fields, const u8 *bars,
			       const bool *used);

/* Whether no other member may pass @member. */
static inline bool search_member_stays(const struct ll_record *record,
				       const struct ll_member *member)
{
	const struct ll_field *field = &record->fields[member->first];

	/* Anywhere but first, a member that is aligned to a line would leave a hole. */
	return field->pinned || member->spans_zones ||
	       (member->align >= LL_LINE_BYTES && (!member->first || field->starts_zone));
}

#endif
