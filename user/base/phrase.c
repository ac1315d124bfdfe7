// SPDX-License-Identifier: GPL-2.0
#include "base/phrase.h"

const char *phrase_exact(double value)
{
	return isfinite(value) ? phrase("%.15g", value) : "";
}

const char *phrase_exact_interval(struct interval value)
{
	if (!isfinite(value.low) || !isfinite(value.high))
		return phrase_exact(value.median);
	return phrase("%.6g (95%% interval: %.6g to %.6g)", value.median, value.low, value.high);
}

const char *phrase_count(double value)
{
	GString *digits;

	if (!(fabs(value) < 1e18))
		return isfinite(value) ? phrase("%.3g", value) : "";
	digits = g_string_new(phrase("%.0f", value));
	for (gssize at = (gssize)digits->len - 3; at > (value < 0); at -= 3)
		g_string_insert_c(digits, at, ',');
	return phrase_take(g_string_free(digits, false));
}

const char *phrase_figure(double value)
{
	double size = fabs(value);

	if (!(size < 99.95) || size == 0)
		return phrase_count(value);
	if (size < 0.0005)
		return value > 0 ? "<0.001" : "-0.000";
	return phrase("%.*f", size < 0.9995 ? 3 : size < 9.995 ? 2 : 1, value);
}

const char *phrase_bytes(double value)
{
	static const char *const units[] = { " B", " KiB", " MiB", " GiB", " TiB" };
	size_t unit = 0;

	if (!isfinite(value))
		return "";
	for (; unit < 4 && value >= 999.5; unit++)
		value /= 1024;
	return phrase("%.*g%s", value < 9.95 ? 2 : 3, value < 9.95 ? value : round(value),
		      units[unit]);
}

const char *phrase_percent(double share)
{
	if (!isfinite(share * 100))
		return "";
	/* Rounding must not turn some into none. */
	return share > 0 && share < 0.005 ? "<1%" : phrase("%s%%", phrase_count(share * 100));
}

static const char *ratio_digits(double value, double like)
{
	if (!(fabs(value) < 99.95) || like < 0.1)
		return phrase_figure(value);
	return phrase("%.*f", like < 1.995 ? 2 : 1, value);
}

const char *phrase_ratio(double value)
{
	return isfinite(value) ? phrase("%sx", ratio_digits(value, value)) : "";
}

static const char *bounds_after(const char *lead, struct interval ratio)
{
	if (!isfinite(ratio.low) || !isfinite(ratio.high))
		return "";
	return phrase(" (%s%s to %s)", lead, ratio_digits(ratio.low, ratio.median),
		      ratio_digits(ratio.high, ratio.median));
}

const char *phrase_bounds(struct interval ratio)
{
	return bounds_after("", ratio);
}

const char *phrase_interval(struct interval ratio)
{
	return bounds_after("95% interval ", ratio);
}

const char *phrase_bounded_ratio(struct interval ratio)
{
	return phrase("%s%s", phrase_ratio(ratio.median), phrase_bounds(ratio));
}

const char *phrase_plural(double count, const char *noun)
{
	if (count == 1)
		return phrase("1 %s", noun);
	return phrase("%s %s%s", phrase_count(count), noun,
		      g_str_has_suffix(noun, "s") ? "es" : "s");
}

const char *phrase_list(struct names words)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < words.nr; i++) {
		if (i)
			g_string_append(list, i + 1 < words.nr ? ", " : " and ");
		g_string_append(list, words.at[i]);
	}
	return phrase_take(g_string_free(list, false));
}

const char *phrase_some(struct names words, size_t most)
{
	struct names some = {};

	if (words.nr <= most + 1)
		return phrase_list(words);
	for (size_t i = 0; i < most; i++)
		names_add(&some, words.at[i]);
	names_add(&some, phrase("%s more", phrase_count((double)(words.nr - most))));
	return phrase_list(some);
}

/* The bytes of the printable character at @text, or 0. */
static size_t printable_bytes(const char *text)
{
	gunichar c;

	if (g_ascii_isprint(*text))
		return 1;
	c = g_utf8_get_char_validated(text, -1);
	if (!g_unichar_validate(c) || !g_unichar_isgraph(c) || g_unichar_isspace(c))
		return 0;
	return g_utf8_next_char(text) - text;
}

/* Also escapes the characters of @special. */
static const char *escaped(const char *text, const char *special)
{
	GString *out = g_string_new(NULL);

	while (*text) {
		size_t len = strchr(special, *text) ? 0 : printable_bytes(text);

		if (len)
			g_string_append_len(out, text, len);
		else
			g_string_append_printf(out, "\\x%02x", (u8)*text);
		text += len ?: 1;
	}
	return phrase_take(g_string_free(out, false));
}

static bool is_printable(const char *text)
{
	size_t len;

	while ((len = printable_bytes(text)))
		text += len;
	return !*text;
}

const char *phrase_printable(const char *text)
{
	return is_printable(text) ? text : escaped(text, "");
}

const char *phrase_shell_word(const char *text)
{
	if (*text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_")])
		return text;
	if (is_printable(text))
		return phrase_take(g_shell_quote(text));
	return phrase("$'%s'", escaped(text, "\\'"));
}

static size_t char_width(const char *text)
{
	gunichar c = g_utf8_get_char(text);

	return c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
}

size_t phrase_width(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text))
		width += char_width(text);
	return width;
}

const char *phrase_fit(const char *text, size_t width)
{
	for (; *text && char_width(text) <= width; text = g_utf8_next_char(text))
		width -= char_width(text);
	return text;
}
