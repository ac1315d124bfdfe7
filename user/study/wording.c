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
	return phrase("%s %s", wording_loops(result), wording_extent(result));
}

const char *wording_extent(const struct result *result)
{
	return phrase("over %s%s",
		      phrase_plural(result->rows.nr ? result->rows.at[0]->count : 0, "record"),
		      wording_threads(result));
}

const char *wording_threads(const struct result *result)
{
	const struct row *first = list_first(result->rows);

	if (!first || first->threads < 2 ||
	    list_find(row, result->rows, row->threads != first->threads))
		return "";
	return phrase(" on %s", phrase_plural(first->threads, "thread"));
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

const char *wording_cpus(const struct result_cpus *cpus)
{
	const char *cache = cpus->shared_cache ? phrase("an L%u cache", cpus->shared_cache) : NULL;
	const char *node = cpus->share_node ? "a NUMA node" : NULL;

	if (!cpus->known)
		return "CPUs of which it is not known what they share";
	return phrase("%s that share %s",
		      cpus->share_core ? "CPUs, some on the same core," : "separate cores",
		      cache && node ? phrase("%s and %s", cache, node) :
		      cache	    ? phrase("%s but no NUMA node", cache) :
		      node	    ? phrase("%s but no cache", node) :
				      "neither a cache nor a NUMA node");
}
