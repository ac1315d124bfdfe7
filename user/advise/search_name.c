// SPDX-License-Identifier: GPL-2.0
/* Spells lists of fields briefly, with ranges and the names of nested structs. */
#include "advise/search_usage.h"

/* Fewer neighbours than this read better spelt out than as first..last. */
#define MIN_RANGE 7
#define LONG_PATH 20

/*
 * How many fields, from @first up and @most at most, make up the outermost nested struct that
 * starts there; 1 if there is none. Sets @len to the length of its name.
 */
static u32 nested_fields(const struct ll_record *record, u32 first, u32 most, size_t *len)
{
	const char *name = record->fields[first].name;

	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		u32 nr = 1;

		*len = dot - name;
		if (first && ll_field_matches(&record->fields[first - 1], name, *len))
			continue;
		while (nr <= most && first + nr < record->nr_fields &&
		       ll_field_matches(&record->fields[first + nr], name, *len))
			nr++;
		if (nr <= most)
			return nr;
	}
	*len = strlen(name);
	return 1;
}

/* A field's name, or the end of a long one if that stands for it alone. */
static const char *field_word(const struct ll_record *record, u32 field)
{
	const char *name = record->fields[field].name, *dot = strrchr(name, '.');

	if (!dot || strlen(name) <= LONG_PATH)
		return name;
	for (u32 f = 0; f < record->nr_fields; f++)
		if (ll_field_matches(&record->fields[f], dot + 1, strlen(dot + 1)) != (f == field))
			return name;
	return dot + 1;
}

/* How many of the @nr @fields, from the first on, follow each other but for those in @named. */
static u32 neighbours(const u32 *fields, u32 nr, const bool *named)
{
	u32 i = 1;

	for (u32 f = fields[0] + 1; i < nr && f <= fields[i]; f++) {
		if (f == fields[i])
			i++;
		else if (!named || !named[f])
			break;
	}
	return i;
}

/* Appends the word for the first of the @nr @fields, and returns how many it stands for. */
static u32 append_word(GString *name, const bool *named, const struct ll_record *record,
		       const u32 *fields, u32 nr)
{
	u32 in_range = neighbours(fields, nr, named), in_struct;
	size_t len;

	in_struct = nested_fields(record, fields[0], neighbours(fields, in_range, NULL), &len);
	if (in_range >= MIN_RANGE && in_range > in_struct) {
		g_string_append_printf(name, "%s..%s", field_word(record, fields[0]),
				       field_word(record, fields[in_range - 1]));
		return in_range;
	}
	if (in_struct > 1)
		g_string_append_len(name, record->fields[fields[0]].name, len);
	else
		g_string_append(name, field_word(record, fields[0]));
	return in_struct;
}

void search_name_fields(GString *name, bool *named, const struct ll_record *record,
			const u32 *fields, u32 nr)
{
	for (u32 i = 0; i < nr;) {
		if (i)
			g_string_append_c(name, ',');
		for (u32 n = append_word(name, named, record, fields + i, nr - i); n; n--)
			named[fields[i++]] = true;
	}
}

const char *search_name_struct(const struct ll_record *record, const u32 *fields, const u8 *bars,
			       const bool *used)
{
	u32 nr_fields = record->nr_fields, nr_listed = nr_fields, start = 0;
	g_autofree bool *named = g_new0(bool, nr_fields);
	GString *name = g_string_new("struct:");

	g_string_append(name, ll_bars(bars[0]));
	/* The star stands for the unused ones at the end, if they are in the declared order. */
	while (nr_listed && !used[fields[nr_listed - 1]] &&
	       (nr_listed == nr_fields ||
		(!bars[nr_listed] && fields[nr_listed - 1] < fields[nr_listed])))
		nr_listed--;
	for (u32 end = 1; end <= nr_listed; end++) {
		if (end < nr_listed && !bars[end])
			continue;
		search_name_fields(name, named, record, fields + start, end - start);
		if (end < nr_fields)
			g_string_append(name, bars[end] ? ll_bars(bars[end]) : ",");
		start = end;
	}
	if (nr_listed < nr_fields)
		g_string_append_c(name, '*');
	return phrase_take(g_string_free(name, false));
}
