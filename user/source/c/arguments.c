// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/number.h"
#include "base/suggest.h"
#include "source/c/arguments.h"
#include "source/c/reach.h"

static const char default_text[] = "1";

static const char *given_text(const struct settings *settings, const struct node *parameter)
{
	const char *start = phrase("%s=", node_name(parameter)), *text = default_text;

	for_each(argument, names_from((void *)settings->args))
		if (g_str_has_prefix(argument, start))
			text = argument + strlen(start);
	return text;
}

bool arguments_is_given(const struct settings *settings, const struct node *parameter)
{
	return given_text(settings, parameter) != default_text;
}

static const char *real_value(CXType type, const char *text)
{
	char *end;
	double value = g_ascii_strtod(text, &end);

	if (end == text || (*end && strcmp(end, "f")) || isnan(value) ||
	    fabs(value) > (type_size(type) == sizeof(float) ? G_MAXFLOAT : G_MAXDOUBLE))
		return NULL;
	return phrase("%a", value);
}

static bool read_magnitude(const char *text, u64 *value)
{
	guint64 hexadecimal;

	if (!strcmp(text, "true") || !strcmp(text, "false")) {
		*value = *text == 't';
		return true;
	}
	if (!g_str_has_prefix(text, "0x"))
		return number_parse(text, value);
	if (!g_ascii_string_to_unsigned(text + 2, 16, 0, G_MAXUINT64, &hexadecimal, NULL))
		return false;
	*value = hexadecimal;
	return true;
}

static const char *integer_value(CXType type, const char *text)
{
	bool negative = *text == '-', is_signed = type_is_signed(type);
	u32 bits = type.kind == CXType_Bool ? 1 : 8 * MIN(type_size(type), sizeof(u64)) - is_signed;
	u64 magnitude;

	if (type.kind == CXType_Enum &&
	    list_find(each, cursor_children(clang.getTypeDeclaration(type)),
		      !strcmp(cursor_name(*each), text)))
		return text;
	if (!read_magnitude(text + negative, &magnitude) || (negative && !is_signed) ||
	    magnitude > (U64_MAX >> (64 - bits)) + negative)
		return NULL;
	return phrase("%s%lluULL", negative ? "(long long)-" : "", magnitude);
}

const char *arguments_value(const struct settings *settings, const struct node *parameter)
{
	CXType type = clang.getCanonicalType(parameter->type);

	return type_is_float(type) ? real_value(type, given_text(settings, parameter)) :
				     integer_value(type, given_text(settings, parameter));
}

int arguments_check(const struct program *program)
{
	const struct settings *settings = program->settings;
	struct diagnostics *diagnostics = program->diagnostics;
	struct names names = {};
	int err = 0;

	for_each(body, list_select(each, program->bodies, !reach_obstacle(each))) {
		for_each(number, body->numbers) {
			names_add(&names, node_name(number));
			if (!arguments_value(settings, number))
				err = bad_input(
					diagnostics,
					phrase("--arg %s=%s: not a value for the `%s` of %s()",
					       node_name(number), given_text(settings, number),
					       node_text(number), body->function->name),
					"Give a number that the type can hold.");
		}
	}
	for_each(argument, names_from((void *)settings->args)) {
		const char *name = phrase_take(g_strndup(argument, strcspn(argument, "=")));

		if (!strchr(argument, '='))
			err = bad_input(diagnostics,
					phrase("--arg %s: there is no value", argument),
					"Write --arg NAME=VALUE.");
		else if (!names_have(names, name))
			err = bad_input(
				diagnostics,
				phrase("--arg %s: no loop in %s has a parameter called '%s'.%s",
				       argument, program->unit.path, name, suggest(name, names)),
				"It sets a number that a loop takes after its records.");
	}
	return err;
}
