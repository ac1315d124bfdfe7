// SPDX-License-Identifier: GPL-2.0
/*
 * A layout's name is either a row of named_layouts, which says where the hot fields go and where
 * the cold ones, or a list of fields. A list is read word by word: a slash ends a group, a bar
 * starts a cache line and two start a pair of lines, and the fields that no word names go where the
 * star stood.
 */
#include "grouping.h"

#define NO_GROUP U32_MAX
#define NO_FIELD U32_MAX
#define STRUCT_PREFIX "struct:"

/* From the simplest to adopt to the hardest. */
enum rank {
	RANK_AOS,
	RANK_SORTED,
	RANK_STRUCT,
	RANK_SOA,
	RANK_UNSTAGGERED,
	RANK_SPLIT,
	RANK_HYBRID,
	RANK_GROUPING,
	RANK_AOSOA,
	RANK_PADDED,
	RANK_POINTERS,
	RANK_SHUFFLED,
};

/* Where the hot fields go, and where the cold ones. */
enum share {
	COMMON,
	TOGETHER,
	APART
};

static const struct named_layout {
	/* N stands for the number of lanes. */
	const char *name;
	enum rank rank;
	enum share hot, cold;
	enum ll_pointers pointers;
	struct ll_grouping grouping;
} named_layouts[] = {
	{ "aos", RANK_AOS, .grouping = { LL_AS_DECLARED } },
	{ "sorted", RANK_SORTED },
	{ "soa", RANK_SOA, APART, APART },
	{ "soa-unstaggered", RANK_UNSTAGGERED, APART, APART, .grouping = { .unstaggered = true } },
	{ "split", RANK_SPLIT, TOGETHER, COMMON },
	{ "hybrid", RANK_HYBRID, APART, COMMON },
	{ "aosoaN", RANK_AOSOA, .grouping = { LL_IN_SEQUENCE } },
	{ "aosoaN-padded", RANK_PADDED, .grouping = { LL_IN_SEQUENCE, .padded = true } },
	{ "pointers", RANK_POINTERS, .pointers = LL_POINTERS_ORDERED,
	  .grouping = { LL_AS_DECLARED } },
	{ "pointers-shuffled", RANK_SHUFFLED, .pointers = LL_POINTERS_SHUFFLED,
	  .grouping = { LL_AS_DECLARED } },
};

#define EVERY_WALK ((1U << LL_NR_WALKS) - 1)
/* Blocks of a power of two fall into few cache sets, which hurts when visits jump. */
#define JUMPING_WALKS (EVERY_WALK & ~(1U << LL_WALK_RANGE))

const struct ll_stock_layout ll_stock_layouts[] = {
	{ "aos", EVERY_WALK },
	{ "sorted", EVERY_WALK },
	{ "soa", EVERY_WALK },
	{ "soa-unstaggered" },
	{ "split", EVERY_WALK },
	{ "hybrid", EVERY_WALK },
	{ "aosoa8", EVERY_WALK },
	{ "aosoa8-padded" },
	{ "aosoa16", EVERY_WALK },
	{ "aosoa16-padded", JUMPING_WALKS },
	{ "pointers" },
	{ "pointers-shuffled" },
	{},
};

static bool name_matches(const char *pattern, const char *name, u64 *lanes)
{
	size_t head = strcspn(pattern, "N"), digits;

	*lanes = 1;
	if (!pattern[head])
		return !strcmp(pattern, name);
	if (strncmp(pattern, name, head))
		return false;
	digits = strspn(name + head, "0123456789");
	return !strcmp(pattern + head + 1, name + head + digits) &&
	       ll_parse_count(name + head, digits, LL_MAX_LANES, lanes);
}

/* Hot groups come first, so that they start where the same columns of soa do. */
static void assign_groups(struct ll_layout *layout, const struct ll_record *record,
			  const struct named_layout *named)
{
	u32 shared[APART] = { NO_GROUP, NO_GROUP };

	for (int hot = 1; hot >= 0; hot--) {
		enum share share = hot ? named->hot : named->cold;

		for (u32 f = 0; f < record->nr_fields; f++) {
			if (record->fields[f].hot != hot)
				continue;
			if (share != APART && shared[share] == NO_GROUP)
				shared[share] = layout->nr_groups++;
			layout->places[f].group = share == APART ? layout->nr_groups++ :
								   shared[share];
		}
	}
}

struct listing {
	struct ll_layout *layout;
	const struct ll_record *record;
	u32 *sequence;
	u32 nr_listed;
	/* Where the star stood: in which group, and after how many fields. */
	u32 rest_group, rest_at;
	/* What the bars before the next word ask for, and what those before the star did. */
	u8 line_bytes, rest_line_bytes;
};

static int list_field(struct listing *list, u32 f, struct ll_error *error)
{
	struct ll_layout *layout = list->layout;

	if (layout->places[f].group != NO_GROUP)
		return ll_fail(error, -EINVAL, "layout '%.64s' names field %.64s twice",
			       layout->name, list->record->fields[f].name);
	layout->places[f].group = layout->nr_groups;
	list->sequence[list->nr_listed++] = f;
	layout->places[f].line_bytes = list->line_bytes;
	list->line_bytes = 0;
	return 0;
}

/* The first and the last of the fields that the @len bytes at @word stand for. */
static int find_fields(const struct listing *list, const char *word, size_t len, u32 *first,
		       u32 *last, struct ll_error *error)
{
	*first = NO_FIELD;
	*last = 0;
	for (u32 f = 0; f < list->record->nr_fields; f++) {
		if (ll_field_matches(&list->record->fields[f], word, len)) {
			*first = ll_min(*first, f);
			*last = f;
		}
	}
	if (*first == NO_FIELD)
		return ll_fail(error, -EINVAL, "layout '%.64s': %.64s has no field '%.*s'",
			       list->layout->name, list->record->name, (int)ll_min(len, 64), word);
	return 0;
}

/* "a..b", whose dots start at @dots, is the fields from a to b that have no place yet. */
static int list_range(struct listing *list, const char *word, size_t len, size_t dots,
		      struct ll_error *error)
{
	u32 before = list->nr_listed, first, last, unused;
	int err = find_fields(list, word, dots, &first, &unused, error);

	if (!err)
		err = find_fields(list, word + dots + 2, len - dots - 2, &unused, &last, error);
	if (!err && last < first)
		return ll_fail(error, -EINVAL, "layout '%.64s': '%.*s' runs backwards",
			       list->layout->name, (int)ll_min(len, 64), word);
	for (u32 f = first; !err && f <= last; f++)
		if (list->layout->places[f].group == NO_GROUP)
			err = list_field(list, f, error);
	if (!err && list->nr_listed == before)
		return ll_fail(error, -EINVAL, "layout '%.64s' names all of '%.*s' twice",
			       list->layout->name, (int)ll_min(len, 64), word);
	return err;
}

static int list_word(struct listing *list, const char *word, size_t len, struct ll_error *error)
{
	struct ll_layout *layout = list->layout;
	u32 first, last;
	int err;

	if (len == 1 && *word == '*') {
		if (list->rest_group != NO_GROUP)
			return ll_fail(error, -EINVAL, "layout '%.64s' has * twice", layout->name);
		list->rest_group = layout->nr_groups;
		list->rest_at = list->nr_listed;
		list->rest_line_bytes = list->line_bytes;
		return 0;
	}
	for (size_t dots = 0; dots + 1 < len; dots++)
		if (word[dots] == '.' && word[dots + 1] == '.')
			return list_range(list, word, len, dots, error);
	err = find_fields(list, word, len, &first, &last, error);
	for (u32 f = first; !err && f <= last; f++)
		if (ll_field_matches(&list->record->fields[f], word, len))
			err = list_field(list, f, error);
	return err;
}

static int list_rest(struct listing *list, struct ll_error *error)
{
	struct ll_layout *layout = list->layout;
	u32 nr_fields = list->record->nr_fields, *at = list->sequence + list->rest_at;
	bool used = false;

	memmove(at + nr_fields - list->nr_listed, at,
		(list->nr_listed - list->rest_at) * sizeof(*at));
	for (u32 f = 0; f < nr_fields; f++) {
		if (layout->places[f].group == NO_GROUP) {
			if (list->rest_group == NO_GROUP)
				return ll_fail(
					error, -EINVAL,
					"layout '%.64s' leaves out %.64s; * stands for the rest",
					layout->name, list->record->fields[f].name);
			layout->places[f].group = list->rest_group;
			layout->places[f].line_bytes = list->rest_line_bytes;
			list->rest_line_bytes = 0;
			*at++ = f;
		}
		used |= layout->places[f].group == list->rest_group;
	}
	if (used || list->rest_group == NO_GROUP)
		return 0;

	/* The star had a group to itself, and nothing was left for it. */
	layout->nr_groups--;
	for (u32 f = 0; f < nr_fields; f++)
		layout->places[f].group -= layout->places[f].group > list->rest_group;
	return 0;
}

static int parse_list(struct ll_grouping *grouping, struct ll_layout *layout,
		      const struct ll_record *record, struct ll_error *error)
{
	struct listing list = { layout, record, grouping->sequence, .rest_group = NO_GROUP };
	const char *word = layout->name;
	char separator = '/';

	layout->custom = true;
	layout->rank = RANK_GROUPING;
	if (!strncmp(word, STRUCT_PREFIX, strlen(STRUCT_PREFIX))) {
		if (strchr(word, '/'))
			return ll_fail(error, -EINVAL, "layout '%.64s': one struct has no /", word);
		word += strlen(STRUCT_PREFIX);
		layout->rank = RANK_STRUCT;
		grouping->packing = LL_IN_SEQUENCE;
	}
	for (u32 f = 0; f < record->nr_fields; f++)
		layout->places[f].group = NO_GROUP;

	do {
		size_t len;
		int err;

		if (separator == '|' && layout->rank != RANK_STRUCT)
			return ll_fail(
				error, -EINVAL,
				"layout '%.64s': | belongs in one struct, as in struct:a|b,*, or at the start of a group",
				layout->name);
		if (separator == '/' && *word == '|') {
			list.line_bytes = LL_LINE_BYTES;
			word++;
		}
		if (list.line_bytes && *word == '|') {
			list.line_bytes = LL_LINE_PAIR_BYTES;
			word++;
		}
		len = strcspn(word, ",/|");
		err = list_word(&list, word, len, error);
		if (err)
			return err;
		separator = word[len];
		layout->nr_groups += separator == '/' || !separator;
		list.line_bytes = separator == '|' ? LL_LINE_BYTES : 0;
		word += len + 1;
	} while (separator);
	return list_rest(&list, error);
}

int ll_grouping_parse(struct ll_grouping *grouping, struct ll_layout *layout,
		      const struct ll_record *record, struct ll_error *error)
{
	u64 lanes;

	layout->lanes = 1;
	if (strpbrk(layout->name, ",/:*|"))
		return parse_list(grouping, layout, record, error);

	for (u32 i = 0; i < ARRAY_SIZE(named_layouts); i++) {
		const struct named_layout *named = &named_layouts[i];

		if (!name_matches(named->name, layout->name, &lanes))
			continue;
		grouping->packing = named->grouping.packing;
		grouping->padded = named->grouping.padded;
		grouping->unstaggered = named->grouping.unstaggered;
		for (u32 f = 0; f < record->nr_fields; f++)
			grouping->sequence[f] = f;
		layout->rank = named->rank;
		layout->lanes = lanes;
		layout->pointers = named->pointers;
		assign_groups(layout, record, named);
		return 0;
	}
	return ll_fail(
		error, -EINVAL,
		"unknown layout '%.32s'; there are aos, sorted, soa, soa-unstaggered, split, hybrid, aosoaN and aosoaN-padded (N up to %u), pointers, pointers-shuffled, and groupings such as x,y/*",
		layout->name, LL_MAX_LANES);
}
