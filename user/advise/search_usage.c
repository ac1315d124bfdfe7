// SPDX-License-Identifier: GPL-2.0
#include "advise/search_usage.h"

/* With more kins than this in use, the cheapest loops no longer tell fields apart. */
#define MAX_USED_KINS 64

static int by_falling_cost(gconstpointer a, gconstpointer b)
{
	double left = probe_line_cost(a), right = probe_line_cost(b);

	return (left < right) - (left > right);
}

static int take_probes(struct usage *usage, struct experiment *experiment, u64 count)
{
	g_autoptr(GArray) probes = g_array_new(false, false, sizeof(struct probe));
	int err = 0;

	for (u32 i = 0; !err && i < experiment->nr_loops; i++) {
		struct probe probe;

		err = probe_init(&probe, experiment, &experiment->loops[i], count);
		if (!err)
			g_array_append_val(probes, probe);
	}
	g_array_sort(probes, by_falling_cost);
	for (u32 i = 0; i < probes->len; i++) {
		if (!err && i < MAX_SEARCH_LOOPS)
			usage->probes[usage->nr_probes++] = g_array_index(probes, struct probe, i);
		else
			probe_clear(&g_array_index(probes, struct probe, i));
	}
	return err;
}

/* Each field as a kin of its own. */
static struct kin *field_kins(const struct usage *usage)
{
	const struct ll_record *record = usage->record;
	struct kin *kins = g_new(struct kin, record->nr_fields);

	for (u32 f = 0; f < record->nr_fields; f++)
		kins[f] = (struct kin){ .zone = usage->zone_of[f],
					.bytes = record->fields[f].size };
	for (u32 i = 0; i < usage->nr_probes; i++) {
		g_autofree double *shares = probe_field_shares(&usage->probes[i]);

		for (u32 f = 0; f < record->nr_fields; f++) {
			kins[f].ever |= (shares[f] > 0) << i;
			kins[f].often |= (shares[f] > 0.5) << i;
		}
	}
	return kins;
}

/* Joins the fields that the loops in @mask use alike. False if that leaves too many kins. */
static bool join_fields(struct usage *usage, const struct kin *fields, u32 mask)
{
	u32 zone_start = 0, nr_used = 0;

	usage->nr_kins = 0;
	for (u32 f = 0; f < usage->record->nr_fields; f++) {
		struct kin kin = { fields[f].zone, fields[f].ever & mask, fields[f].often & mask };
		u32 k;

		if (f && kin.zone != fields[f - 1].zone)
			zone_start = usage->nr_kins;
		for (k = zone_start; k < usage->nr_kins; k++)
			if (usage->kins[k].ever == kin.ever && usage->kins[k].often == kin.often)
				break;
		if (k == usage->nr_kins) {
			if (kin.ever && ++nr_used > MAX_USED_KINS)
				return false;
			usage->kins[usage->nr_kins++] = kin;
		}
		usage->kins[k].bytes += fields[f].bytes;
		usage->kin_of[f] = k;
	}
	return true;
}

int usage_init(struct usage *usage, struct experiment *experiment, u64 count)
{
	u32 nr_fields = experiment->record.nr_fields, mask;
	g_autofree struct kin *fields = NULL;
	int err;

	*usage = (struct usage){ &experiment->record };
	err = take_probes(usage, experiment, count);
	if (err)
		return err;
	usage->zone_of = g_new0(u32, nr_fields);
	usage->kin_of = g_new(u32, nr_fields);
	usage->kins = g_new(struct kin, nr_fields);
	for (u32 f = 1; f < nr_fields; f++)
		usage->zone_of[f] = usage->zone_of[f - 1] +
				    experiment->record.fields[f].starts_zone;
	fields = field_kins(usage);
	mask = (1U << usage->nr_probes) - 1;
	while (!join_fields(usage, fields, mask))
		mask >>= 1;
	return 0;
}

void usage_clear(struct usage *usage)
{
	for (u32 i = 0; i < usage->nr_probes; i++)
		probe_clear(&usage->probes[i]);
	g_free(usage->zone_of);
	g_free(usage->kin_of);
	g_free(usage->kins);
}
