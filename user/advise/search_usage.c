// SPDX-License-Identifier: GPL-2.0
/*
 * Sorts the fields into classes by the loops that access them, so that the search handles few
 * items.
 */
#include "advise/search_usage.h"

/* With more classes than this in use, the cheapest loops no longer tell fields apart. */
#define MAX_USED_CLASSES 64

static int by_falling_cost(const void *a, const void *b, void *unused)
{
	double left = cost_of_line(a), right = cost_of_line(b);

	return (left < right) - (left > right);
}

static int take_probes(struct usage *usage, struct experiment *experiment, u64 count)
{
	usage->probes = pool_array(&usage->pool, struct cost_probe, experiment->nr_loops);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		int err = cost_probe_init(&usage->probes[i], &usage->pool, experiment,
					  &experiment->loops[i], count);

		if (err)
			return err;
	}
	g_qsort_with_data(usage->probes, (int)experiment->nr_loops, sizeof(struct cost_probe),
			  by_falling_cost, NULL);
	usage->nr_probes = ll_min(experiment->nr_loops, MAX_SEARCH_LOOPS);
	return 0;
}

/* Each field as a class of its own. */
static struct field_class *field_classes(const struct usage *usage)
{
	const struct ll_record *record = usage->record;
	struct field_class *classes = g_new(struct field_class, record->nr_fields);

	for (u32 f = 0; f < record->nr_fields; f++)
		classes[f] = (struct field_class){ .zone = usage->zone_of[f],
						   .bytes = record->fields[f].size };
	for (u32 i = 0; i < usage->nr_probes; i++) {
		g_autofree double *shares = cost_field_shares(&usage->probes[i]);

		for (u32 f = 0; f < record->nr_fields; f++) {
			classes[f].ever |= (shares[f] > 0) << i;
			classes[f].often |= (shares[f] > 0.5) << i;
		}
	}
	return classes;
}

/* Joins the fields that the loops in @mask use alike. False if that leaves too many classes. */
static bool join_fields(struct usage *usage, const struct field_class *fields, u32 mask)
{
	u32 zone_start = 0, nr_used = 0;

	usage->nr_classes = 0;
	for (u32 f = 0; f < usage->record->nr_fields; f++) {
		struct field_class class = { fields[f].zone, fields[f].ever & mask,
					     fields[f].often & mask };
		u32 k;

		if (f && class.zone != fields[f - 1].zone)
			zone_start = usage->nr_classes;
		for (k = zone_start; k < usage->nr_classes; k++)
			if (usage->classes[k].ever == class.ever &&
			    usage->classes[k].often == class.often)
				break;
		if (k == usage->nr_classes) {
			if (class.ever && ++nr_used > MAX_USED_CLASSES)
				return false;
			usage->classes[usage->nr_classes++] = class;
		}
		usage->classes[k].bytes += fields[f].bytes;
		usage->class_of[f] = k;
	}
	return true;
}

int search_usage_init(struct usage *usage, struct experiment *experiment, u64 count)
{
	u32 nr_fields = experiment->record.nr_fields, mask;
	g_autofree struct field_class *fields = NULL;
	int err;

	*usage = (struct usage){ &experiment->record };
	err = take_probes(usage, experiment, count);
	if (err)
		return err;
	usage->zone_of = pool_array(&usage->pool, u32, nr_fields);
	usage->class_of = pool_array(&usage->pool, u32, nr_fields);
	usage->classes = pool_array(&usage->pool, struct field_class, nr_fields);
	for (u32 f = 1; f < nr_fields; f++)
		usage->zone_of[f] = usage->zone_of[f - 1] +
				    experiment->record.fields[f].starts_zone;
	fields = field_classes(usage);
	mask = (1U << usage->nr_probes) - 1;
	while (!join_fields(usage, fields, mask))
		mask >>= 1;
	return 0;
}
