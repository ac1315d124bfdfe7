// SPDX-License-Identifier: GPL-2.0
/*
 * A small record gets every grouping of its fields. For a larger one, each class of fields starts
 * as a group, and the two groups that gain most from sharing lines are merged, again and again. The
 * candidates are the groupings around the point of this path at which the total gain is highest.
 */
#include "advise/search_usage.h"

/* 52 groupings; one field more would make 203. */
#define MAX_EXHAUSTIVE_FIELDS 5
/* The path is offered from this many merges before its best point to as many after it. */
#define PATH_REACH 4
/* The share of a line's cost that a scan saves by following one stream less. */
#define STREAM_SAVING 0.01

/*
 * Names the grouping that puts field f in group @group_of[f], which is below nr_fields. The star
 * stands for the group that has the most unused fields.
 */
static void add_grouping(const struct usage *usage, const u32 *group_of, struct names *names)
{
	/* Records that have zones must not share lines in any group. */
	const char *bar = usage->record->fields->starts_zone ? "|" : "";
	u32 nr_fields = usage->record->nr_fields, rest = 0;
	g_autofree GArray **groups = g_new0(GArray *, nr_fields);
	g_autofree u32 *nr_unused = g_new0(u32, nr_fields);
	g_autofree bool *named = g_new0(bool, nr_fields);
	g_autoptr(GString) name = g_string_new(NULL);

	for (u32 f = 0; f < nr_fields; f++) {
		u32 g = group_of[f];

		groups[g] = groups[g] ?: g_array_new(false, false, sizeof(u32));
		g_array_append_val(groups[g], f);
		nr_unused[g] += !usage->classes[usage->class_of[f]].ever;
		if (!f || nr_unused[g] > nr_unused[rest] ||
		    (nr_unused[g] == nr_unused[rest] && groups[g]->len >= groups[rest]->len))
			rest = g;
	}
	/* The groups in use come first, so that each of the others is little more than a range. */
	for (int unused = 0; unused <= 1; unused++) {
		for (u32 f = 0; f < nr_fields; f++) {
			u32 g = group_of[f];

			if (named[f] || g == rest || (nr_unused[g] == groups[g]->len) != unused)
				continue;
			g_string_append(name, bar);
			search_name_fields(name, named, usage->record, (u32 *)groups[g]->data,
					   groups[g]->len);
			g_string_append_c(name, '/');
		}
	}
	for (u32 g = 0; g < nr_fields; g++)
		g_clear_pointer(&groups[g], g_array_unref);
	/* One group is one struct, which search_orders() knows how to declare. */
	if (name->len)
		search_add_name(names, phrase("%s%s*", name->str, bar));
}

/* Steps through the partitions: a field joins an earlier field's group, or opens the next one. */
static bool next_partition(u32 *group_of, u32 nr_fields)
{
	for (u32 f = nr_fields - 1; f > 0; f--) {
		for (u32 earlier = 0; earlier < f; earlier++) {
			if (group_of[f] <= group_of[earlier]) {
				group_of[f]++;
				return true;
			}
		}
		group_of[f] = 0;
	}
	return false;
}

/* Merging saves a line where a visit needs both, and costs the extra bytes where it needs one. */
static double merge_gain(const struct usage *usage, const struct field_class *a,
			 const struct field_class *b)
{
	/* These are masks because gcc 12.2 miscompiles a comparison of two shifted bits on x86-64. */
	u32 in_one = a->often ^ b->often, in_both = a->ever & b->ever;
	double gain = 0;

	for (u32 i = 0; i < usage->nr_probes; i++) {
		const struct cost_probe *probe = &usage->probes[i];
		bool in_a = a->often & 1U << i;
		double lines = 0;

		if (in_one & 1U << i)
			lines = -MIN(1, (double)(in_a ? b : a)->bytes / LL_LINE_BYTES);
		else if (in_both & 1U << i)
			lines = in_a && cost_is_scattered(probe) ? 1 : STREAM_SAVING;
		gain += lines * cost_of_line(probe);
	}
	return gain;
}

struct merge {
	u32 into, from;
	double gain;
};

/* A cluster without loops is unused, or has been merged into another. */
static bool best_merge(const struct usage *usage, const struct field_class *clusters,
		       struct merge *best)
{
	bool found = false;

	for (u32 a = 0; a < usage->nr_classes; a++) {
		for (u32 b = a + 1; clusters[a].ever && b < usage->nr_classes; b++) {
			double gain;

			if (!clusters[b].ever || clusters[b].zone != clusters[a].zone)
				continue;
			gain = merge_gain(usage, &clusters[a], &clusters[b]);
			if (!found || gain > best->gain)
				*best = (struct merge){ a, b, gain };
			found = true;
		}
	}
	return found;
}

static void apply_merge(struct field_class *clusters, const struct merge *merge)
{
	struct field_class *into = &clusters[merge->into], *from = &clusters[merge->from];

	into->ever |= from->ever;
	into->often |= from->often;
	into->bytes += from->bytes;
	*from = (struct field_class){};
}

/* Adds the grouping after the first @nr merges, and the same with columns for what is only scanned. */
static void add_path_point(const struct usage *usage, const struct merge *path, u32 nr,
			   struct names *names)
{
	u32 nr_fields = usage->record->nr_fields, scattered = 0;
	g_autofree struct field_class *clusters = g_memdup2(usage->classes,
							    usage->nr_classes * sizeof(*clusters));
	g_autofree u32 *cluster_of = g_new(u32, usage->nr_classes);
	g_autofree u32 *leader = g_new(u32, usage->nr_classes);
	g_autofree u32 *group_of = g_new(u32, nr_fields);

	for (u32 k = 0; k < usage->nr_classes; k++)
		cluster_of[k] = k;
	for (u32 i = 0; i < nr; i++) {
		apply_merge(clusters, &path[i]);
		cluster_of[path[i].from] = path[i].into;
	}
	/* A merge goes into the lower number, so one pass finds where each class ended up. */
	for (u32 k = 0; k < usage->nr_classes; k++)
		cluster_of[k] = cluster_of[cluster_of[k]];
	for (u32 f = 0; f < nr_fields; f++)
		leader[cluster_of[usage->class_of[f]]] = f;
	for (u32 f = 0; f < nr_fields; f++)
		group_of[f] = leader[cluster_of[usage->class_of[f]]];
	add_grouping(usage, group_of, names);

	for (u32 i = 0; i < usage->nr_probes; i++)
		scattered |= cost_is_scattered(&usage->probes[i]) << i;
	for (u32 f = 0; f < nr_fields; f++) {
		const struct field_class *cluster = &clusters[cluster_of[usage->class_of[f]]];

		if (cluster->often && !(cluster->often & scattered))
			group_of[f] = f;
	}
	add_grouping(usage, group_of, names);
}

static void greedy_groupings(const struct usage *usage, struct names *names)
{
	g_autofree struct field_class *clusters = g_memdup2(usage->classes,
							    usage->nr_classes * sizeof(*clusters));
	g_autofree struct merge *path = g_new0(struct merge, usage->nr_classes);
	double gain = 0, best_gain = 0;
	u32 nr = 0, best = 0;

	while (best_merge(usage, clusters, &path[nr])) {
		apply_merge(clusters, &path[nr]);
		gain += path[nr++].gain;
		if (gain > best_gain) {
			best_gain = gain;
			best = nr;
		}
	}
	for (u32 i = best - ll_min(best, PATH_REACH); i <= ll_min(best + PATH_REACH, nr); i++)
		add_path_point(usage, path, i, names);
}

struct names search_groupings(const struct usage *usage)
{
	u32 group_of[MAX_EXHAUSTIVE_FIELDS] = {};
	struct names names = {};

	if (usage->record->nr_fields > MAX_EXHAUSTIVE_FIELDS)
		greedy_groupings(usage, &names);
	else
		while (next_partition(group_of, usage->record->nr_fields))
			add_grouping(usage, group_of, &names);
	return names;
}
