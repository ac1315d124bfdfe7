// SPDX-License-Identifier: GPL-2.0
#include "abi.h"
#include "words.h"

int ll_words_copy(char *text, const char *bytes, size_t len, struct ll_error *error)
{
	char *end = text;

	if (len > LL_MAX_WRITE_BYTES)
		return ll_fail(error, -EINVAL, "one write takes at most %d bytes",
			       LL_MAX_WRITE_BYTES);

	for (size_t i = 0; i < len; i++) {
		u8 byte = bytes[i];

		if (byte > ' ' && byte <= '~')
			*end++ = bytes[i];
		else if (!byte || !strchr(" \t\r\n", byte))
			return ll_fail(error, -EINVAL, "byte 0x%02x is not ASCII text", byte);
		else if (end > text && end[-1] != ' ')
			*end++ = ' ';
	}
	if (end > text && end[-1] == ' ')
		end--;
	*end = '\0';
	return 0;
}

char *ll_next_word(char **text)
{
	char *word = *text;

	if (!*word)
		return NULL;
	*text += strcspn(word, " ");
	if (**text)
		*(*text)++ = '\0';
	return word;
}

bool ll_scan_number(const char **text, u64 min, u64 max, u64 *value)
{
	const char *at = *text;
	u64 number = 0;

	for (; *at >= '0' && *at <= '9'; at++)
		if (__builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *at - '0', &number))
			return false;
	if (at == *text || number < min || number > max)
		return false;
	*text = at;
	*value = number;
	return true;
}

bool ll_scan_range(const char **text, u64 max, u64 *first, u64 *last)
{
	if (!ll_scan_number(text, 0, max, first))
		return false;
	*last = *first;
	if (**text == '-') {
		++*text;
		if (!ll_scan_number(text, *first, max, last))
			return false;
	}
	*text += strspn(*text, ", ");
	return true;
}

int ll_parse_number(const char *text, u64 min, u64 max, u64 *value, struct ll_error *error)
{
	const char *at = text;

	if (ll_scan_number(&at, min, max, value) && !*at)
		return 0;
	return ll_fail(error, -EINVAL, "'%.40s' is not a number from %llu to %llu", text, min, max);
}

int ll_parse_either(const char *text, const char *no, const char *yes, bool *value,
		    struct ll_error *error)
{
	*value = !strcmp(text, yes);
	if (*value || !strcmp(text, no))
		return 0;
	return ll_fail(error, -EINVAL, "'%.40s' is neither %s nor %s", text, no, yes);
}

void ll_error_append(struct ll_error *error, const char *word)
{
	size_t len = strlen(error->text);

	snprintf(error->text + len, sizeof(error->text) - len, " %s", word);
}
