// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Turns the names in a record into identifiers that C and C++ both take. */
#include "emit/writer.h"

static const char *const reserved_words[] = {
	" alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char ",
	" char8_t char16_t char32_t class co_await co_return co_yield compl concept const ",
	" const_cast consteval constexpr constinit continue decltype default delete do double ",
	" dynamic_cast else enum errno explicit export extern false float for friend goto if ",
	" inline int linux long mutable namespace new noexcept not not_eq NULL nullptr ",
	" operator or or_eq private protected public register reinterpret_cast requires ",
	" restrict return short signed size_t sizeof static static_assert static_cast struct ",
	" switch template this thread_local throw true try typedef typeid typename typeof ",
	" union unix unsigned using virtual void volatile wchar_t while xor xor_eq ",
};

const char *names_identifier(const char *text)
{
	char *word = g_strconcat(g_ascii_isdigit(*text) || !*text ? "_" : "", text, NULL);

	/* Both compilers take UTF-8 in identifiers, and users' own names must stay as they are. */
	for (char *c = word; *c; c++)
		if (!g_ascii_isalnum(*c) && !(*c & 0x80 && g_utf8_validate(text, -1, NULL)))
			*c = '_';
	return phrase_take(word);
}

bool names_is_reserved(const char *word)
{
	const char *spaced = phrase(" %s ", word);

	for (size_t i = 0; i < ARRAY_SIZE(reserved_words); i++)
		if (strstr(reserved_words[i], spaced))
			return true;
	return false;
}

const char *names_claim(GHashTable *taken, const char *wanted, const char *suffix)
{
	const char *name = names_identifier(wanted);

	while (g_hash_table_contains(taken, name))
		name = phrase("%s%s", name, suffix);
	g_hash_table_add(taken, (void *)name);
	return name;
}

const char *names_claim_member(GHashTable *taken, const char *wanted)
{
	return names_claim(taken, names_is_reserved(wanted) ? phrase("%s_field", wanted) : wanted,
			   "_field");
}
