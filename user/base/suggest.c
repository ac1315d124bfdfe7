// SPDX-License-Identifier: GPL-2.0
#include "base/phrase.h"
#include "base/suggest.h"

#define MAX_NEAR_MATCHES 4
/* Longer names are told apart by this many bytes. */
#define NEAR_MATCH_BYTES 64

/* Edits from @a to @b, where swapping two neighbours is one and case is free. */
static u32 edit_distance(const char *a, const char *b)
{
	size_t len_a = strnlen(a, NEAR_MATCH_BYTES), len_b = strnlen(b, NEAR_MATCH_BYTES);
	u8 edits[NEAR_MATCH_BYTES + 1][NEAR_MATCH_BYTES + 1];

	for (size_t i = 0; i <= len_a; i++) {
		for (size_t j = 0; j <= len_b; j++) {
			int best = (int)(i + j);

			if (i && j)
				best = MIN(MIN(edits[i - 1][j], edits[i][j - 1]) + 1,
					   edits[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) !=
								  g_ascii_tolower(b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, edits[i - 2][j - 2] + 1);
			edits[i][j] = best;
		}
	}
	return edits[len_a][len_b];
}

const char *suggest(const char *word, struct names names)
{
	u32 len = strlen(word), limit = MIN(1 + len / 4, 3), best = limit + 1;
	struct names near = {};

	/* Only the nearest are offered. A name that holds the word comes after all that are near. */
	for_each(name, names) {
		u32 distance = edit_distance(word, name);

		if (distance > limit)
			distance = len > 2 && strstr(name, word) ? limit + 1 : U32_MAX;
		if (distance < best) {
			best = distance;
			near = (struct names){};
		}
		if (distance == best && near.nr < MAX_NEAR_MATCHES && !names_have(near, name))
			names_add(&near, name);
	}
	return near.nr ? phrase(" Did you mean %s?", names_join(near, " or ")) : "";
}
