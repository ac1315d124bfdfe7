// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <signal.h>

#include "base/progress.h"
#include "base/util.h"

#define MAX_NEAR_MATCHES 4
/* Longer names are told apart by this many bytes. */
#define NEAR_MATCH_BYTES 64

void complain(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	/* Messages quote the user's input, which must not drive the terminal. */
	for (char *c = text; *c; c++)
		if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
			*c = '?';
	progress_clear();
	fprintf(stderr, "layoutlab: %s\n", text);
}

int core_status(int code, const struct ll_error *error)
{
	if (code && code != -EINTR)
		complain("%s", error->text);
	return code;
}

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

char *near_matches(const char *word, const char *const *names)
{
	u32 len = strlen(word), limit = MIN(1 + len / 4, 3), nr = 0;
	const char *near[MAX_NEAR_MATCHES + 1] = {};
	g_autofree char *list = NULL;

	/* Only the nearest are offered. A name that holds the word comes after all that are near. */
	for (u32 best = limit + 1; *names; names++) {
		u32 distance = edit_distance(word, *names);

		if (distance > limit)
			distance = len > 2 && strstr(*names, word) ? limit + 1 : U32_MAX;
		if (distance < best) {
			best = distance;
			memset(near, 0, sizeof(near));
			nr = 0;
		}
		if (distance == best && nr < MAX_NEAR_MATCHES && !g_strv_contains(near, *names))
			near[nr++] = *names;
	}
	list = g_strjoinv(" or ", (char **)near);
	return nr ? g_strdup_printf(" Did you mean %s?", list) : g_strdup("");
}

bool parse_number(const char *text, u64 *value)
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

double now_seconds(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static volatile sig_atomic_t got_interrupt;

static void on_interrupt(int number)
{
	got_interrupt = 1;
}

void catch_interrupt(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], on_interrupt) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

bool interrupted(void)
{
	return got_interrupt;
}
