// SPDX-License-Identifier: GPL-2.0
#include "build/cflags.h"

#define REASSOCIATING                                                      \
	"-Ofast|-f(fast-math|unsafe-math-optimizations|associative-math)|" \
	"-ffp-model=(fast|aggressive)"
#define IN_ORDER "-fno-(fast-math|unsafe-math-optimizations|associative-math)"
#define INEXACT                                                                            \
	REASSOCIATING "|-f(reciprocal-math|finite-math-only|approx-func|cx-limited-range)" \
		      "|-fno-(signed-zeros|honor-nans|honor-infinities)"                   \
		      "|-ffp-contract=(on|fast.*)|-ffp-model=precise|-fveclib=.*|-mrecip.*"
#define SOURCE "[^-].*\\.(c|C|i|cc|cpp|cxx|s|S)"
#define INPUT SOURCE "|[^-].*\\.(o|a|so[.0-9]*)"
/* The word after one of these is its value, whatever it looks like. */
#define TAKES_VALUE "-(include|imacros|isystem|iquote|Xlinker|[DUILlo])"

static bool matches(const char *pattern, const char *word)
{
	return g_regex_match_simple(phrase("^(%s)$", pattern), word, G_REGEX_RAW | G_REGEX_DOTALL,
				    0);
}

struct names cflags_words(const char *text)
{
	char **words = NULL;

	g_shell_parse_argv(text ?: "", NULL, &words, NULL);
	return names_from(pool_adopt(pool_scratch(), words, (GDestroyNotify)g_strfreev));
}

bool cflags_is_inexact(const char *flag)
{
	return matches(INEXACT, flag);
}

static bool is_file(struct names words, u32 i, const char *pattern)
{
	return matches(pattern, words.at[i]) && !(i && matches(TAKES_VALUE, words.at[i - 1]));
}

bool cflags_is_source(struct names words, u32 i)
{
	return is_file(words, i, SOURCE);
}

bool cflags_is_input(struct names words, u32 i)
{
	return is_file(words, i, INPUT);
}

const char *cflags_last(const struct settings *settings, const char *pattern)
{
	struct names words =
		cflags_words(phrase("%s %s", settings->cc ?: "cc", settings->cflags ?: ""));

	for (size_t i = words.nr; i-- > 1;)
		if (matches(pattern, words.at[i]))
			return words.at[i];
	return NULL;
}

bool cflags_have(const struct settings *settings, const char *pattern)
{
	return cflags_last(settings, pattern);
}

bool cflags_have_inexact(const struct settings *settings)
{
	return cflags_have(settings, INEXACT);
}

bool cflags_reassociate(const struct settings *settings)
{
	const char *flag = cflags_last(settings, REASSOCIATING "|" IN_ORDER);

	/* gcc and clang ignore this one unless the sign of zero may change too. */
	if (!g_strcmp0(flag, "-fassociative-math"))
		return cflags_have(settings, "-fno-signed-zeros");
	return flag && !matches(IN_ORDER, flag);
}

bool cflags_have_inputs(const struct settings *settings)
{
	return cflags_have(settings, INPUT "|-l(?!m$).*");
}
