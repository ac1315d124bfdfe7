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
	g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);

	return g_regex_match_simple(whole, word, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

int cflags_split(struct diagnostics *diagnostics, const char *option, const char *text,
		 char ***words)
{
	g_autoptr(GError) error = NULL;

	if (g_shell_parse_argv(text, NULL, words, &error))
		return 0;
	if (error->code == G_SHELL_ERROR_EMPTY_STRING) {
		*words = g_new0(char *, 1);
		return 0;
	}
	return bad_input(diagnostics, phrase("%s '%s': %s", option, text, error->message),
			 "Quote it as you would for a shell.");
}

bool cflags_is_inexact(const char *flag)
{
	return matches(INEXACT, flag);
}

static bool is_file(char *const *words, u32 i, const char *pattern)
{
	return matches(pattern, words[i]) && !(i && matches(TAKES_VALUE, words[i - 1]));
}

bool cflags_is_source(char *const *words, u32 i)
{
	return is_file(words, i, SOURCE);
}

bool cflags_is_input(char *const *words, u32 i)
{
	return is_file(words, i, INPUT);
}

char *cflags_last(const struct settings *settings, const char *pattern)
{
	g_autofree char *text = g_strjoin(" ", settings->cc ?: "cc", settings->cflags, NULL);
	g_auto(GStrv) words = NULL;
	const char *last = NULL;

	g_shell_parse_argv(text, NULL, &words, NULL);
	for (u32 i = 1; words && words[i]; i++)
		if (matches(pattern, words[i]))
			last = words[i];
	return g_strdup(last);
}

bool cflags_have(const struct settings *settings, const char *pattern)
{
	g_autofree char *flag = cflags_last(settings, pattern);

	return flag;
}

bool cflags_have_inexact(const struct settings *settings)
{
	return cflags_have(settings, INEXACT);
}

bool cflags_reassociate(const struct settings *settings)
{
	g_autofree char *flag = cflags_last(settings, REASSOCIATING "|" IN_ORDER);

	/* gcc and clang ignore this one unless the sign of zero may change too. */
	if (!g_strcmp0(flag, "-fassociative-math"))
		return cflags_have(settings, "-fno-signed-zeros");
	return flag && !matches(IN_ORDER, flag);
}

bool cflags_have_inputs(const struct settings *settings)
{
	return cflags_have(settings, INPUT "|-l(?!m$).*");
}
