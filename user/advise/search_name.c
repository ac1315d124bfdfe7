// SPDX-License-Identifier: GPL-2.0
#include "advise/search_usage.h"

/* Fewer neighbours than this read better spelt out than as first..last. */
#define MIN_RANGE 5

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

static void name_neighbours(GString *name, const struct ll_record *record, u32 first, u32 nr)
{
	size_t start = name->len, len;
	u32 nr_words = 0;

	for (u32 f = first; f < first + nr; nr_words++) {
		const char *word = record->fields[f].name;

		f += nested_fields(record, f, first + nr - f, &len);
		g_string_append_printf(name, "%s%.*s", nr_words ? "," : "", (int)len, word);
	}
	if (nr_words < MIN_RANGE)
		return;
	g_string_truncate(name, start);
	g_string_append_printf(name, "%s..%s", record->fields[first].name,
			       record->fields[first + nr - 1].name);
}

void name_fields(GString *name, const struct ll_record *record, const u32 *fields, u32 nr)
{
	for (u32 i = 0, end; i < nr; i = end) {
		for (end = i + 1; end < nr && fields[end] == fields[end - 1] + 1;)
			end++;
		if (i)
			g_string_append_c(name, ',');
		name_neighbours(name, record, fields[i], end - i);
	}
}
