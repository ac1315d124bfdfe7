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

static const char *ending_of(const struct profile_run *run, const char *subject)
{
	switch (run->ending) {
	case ENDING_EXITED:
		return run->status ? phrase("%s ended with exit status %u", subject, run->status) :
				     NULL;
	case ENDING_KILLED:
		return phrase("%s was killed by signal %u (%s)", subject, run->status,
			      strsignal((int)ll_min(run->status, INT_MAX)));
	case ENDING_TIMED_OUT:
		return phrase("%s was stopped by --timeout", subject);
	case ENDING_INTERRUPTED:
		return phrase("%s was interrupted", subject);
	default:
		return NULL;
	}
}

const char *wording_ending(const struct profile *profile)
{
	const char *counted = ending_of(&profile->counted, "the run that counts accesses");

	if (profile->counted.ending > ENDING_EXITED && profile->timed.ending == ENDING_EXITED)
		return counted;
	return ending_of(&profile->timed, "the program") ?: counted;
}
