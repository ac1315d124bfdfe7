// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <math.h>

#include "base/number.h"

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
