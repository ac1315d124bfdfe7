// SPDX-License-Identifier: GPL-2.0
/* Tells the search by writers which threads use each field, as a profile found it. */
#include "advise/proposals.h"
#include "advise/search_writers.h"

#define MAX_ORDERS 2
/* Fewer of a thread's accesses than this are those of setting up, or of reading the outcome. */
#define MIN_USE_SHARE 0.001

static struct field_use use_of(const struct profile_record *record,
			       const struct profile_field *field)
{
	double least = MIN_USE_SHARE * record->accesses / (double)ll_max(field->threads.nr, 1);
	struct field_use use = {};

	for_each(thread, field->threads) {
		use.readers |= (u64)(thread->reads > least) << thread->thread % 64;
		use.writers |= (u64)(thread->writes > least) << thread->thread % 64;
	}
	return use;
}

struct names proposals_against_sharing(const struct profile_record *record,
				       const struct ll_record *declared)
{
	g_autofree struct field_use *uses = g_new0(struct field_use, declared->nr_fields);
	bool neighbours = list_find(sharing, record->false_sharing, sharing->neighbours);
	struct names orders, names = {};

	if (!record->false_sharing.nr)
		return names;
	for (u32 f = 0; f < declared->nr_fields; f++)
		uses[f] = use_of(record, record->fields.at[f]);
	orders = search_by_writers(declared, uses, neighbours);
	for (size_t i = 0; i < MIN(orders.nr, MAX_ORDERS); i++)
		names_add(&names, orders.at[i]);
	return names;
}
