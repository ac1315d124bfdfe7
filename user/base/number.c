// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <math.h>

#include "base/number.h"
#include "base/phrase.h"

bool number_parse(const char *text, u64 *value)
{
	static const char prefixes[] = "KMGT";
	g_autofree char *digits = g_strdup(text);
	char *end, *to = digits;
	const char *prefix;
	long double number;

	if (!g_ascii_isdigit(*text))
		return false;
	for (; *text; text++)
		if (*text != '_')
			*to++ = *text;
	*to = '\0';

	/* A long double holds every 64-bit integer. */
	number = strtold(digits, &end);
	prefix = *end ? strchr(prefixes, g_ascii_toupper(*end)) : NULL;
	if (prefix) {
		bool binary = *++end == 'i';

		end += binary;
		number *= powl(binary ? 1024 : 1000, (int)(prefix - prefixes) + 1);
	}
	if (*end || !(number <= (long double)U64_MAX) || fabsl(number - roundl(number)) > 1e-6L)
		return false;
	*value = (u64)roundl(number);
	return true;
}

static bool add_number(struct numbers *numbers, u32 number)
{
	for (u32 i = 0; i < numbers->nr; i++)
		if (numbers->at[i] == number)
			return false;
	if (numbers->nr == ARRAY_SIZE(numbers->at))
		return false;
	numbers->at[numbers->nr++] = number;
	return true;
}

bool number_parse_list(const char *text, u32 most, struct numbers *numbers)
{
	numbers->nr = 0;
	for_each(item, names_split(text, ",")) {
		g_auto(GStrv) ends = g_strsplit(item, "-", 2);
		guint64 first, last;

		if (!*ends || !g_ascii_string_to_unsigned(ends[0], 10, 0, most, &first, NULL) ||
		    !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, first, most, &last, NULL))
			return false;
		while (first <= last)
			if (!add_number(numbers, first++))
				return false;
	}
	return numbers->nr;
}

const char *number_list_text(const struct numbers *numbers)
{
	struct names items = {};

	for (u32 i = 0, last; i < numbers->nr; i = last + 1) {
		for (last = i;
		     last + 1 < numbers->nr && numbers->at[last + 1] == numbers->at[last] + 1;)
			last++;
		names_add(&items, last > i ? phrase("%u-%u", numbers->at[i], numbers->at[last]) :
					     phrase("%u", numbers->at[i]));
	}
	return names_join(items, ",");
}
