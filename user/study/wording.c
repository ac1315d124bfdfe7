// SPDX-License-Identifier: GPL-2.0
#include "base/phrase.h"
#include "study/wording.h"

#define MAX_NAMED_LOOPS 4

const char *wording_loops(const struct result *result)
{
	struct names names = {};

	for_each_group(rows, result->rows, loop)
		names_add(&names, rows->at[0]->loop);
	if (names.nr > MAX_NAMED_LOOPS)
		return phrase("the mix of %zu loops", names.nr);
	return phrase("%s%s", names.nr > 1 ? "the mix of " : "", phrase_list(names));
}

const char *wording_subject(const struct result *result)
{
	return phrase("%s over %s", wording_loops(result),
		      phrase_plural(result->rows.nr ? result->rows.at[0]->count : 0, "record"));
}

const char *wording_described(const struct result *result)
{
	return list_find(row, result->rows, row->described) ? " (memory cost only)" : "";
}

const char *wording_caches(struct caches caches)
{
	struct names words = {};

	for_each(cache, caches)
		names_add(&words, phrase("L%u %s", cache->level, phrase_bytes(cache->bytes)));
	return phrase_list(words);
}
