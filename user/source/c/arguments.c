// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "base/number.h"
#include "base/suggest.h"
#include "source/c/arguments.h"
#include "source/c/reach.h"

static const char default_text[] = "1";

const struct node *arguments_next(const struct body *body, const struct node *last)
{
	const struct node *node = last ? last->next :
					 node_parameter(body->function->root, body->first_scalar);

	while (node && (node->kind != CXCursor_ParmDecl || !type_is_number(node->type)))
		node = node->next;
	return node;
}

static bool is_for(const char *argument, const char *name)
{
	return g_str_has_prefix(argument, name) && argument[strlen(name)] == '=';
}

static const char *given_text(const struct settings *settings, const struct node *parameter)
{
	g_autofree char *name = node_name(parameter);
	const char *text = default_text;

	for (char **argument = settings->args; argument && *argument; argument++)
		if (is_for(*argument, name))
			text = *argument + strlen(name) + 1;
	return text;
}

bool arguments_is_given(const struct settings *settings, const struct node *parameter)
{
	return given_text(settings, parameter) != default_text;
}

static char *real_value(CXType type, const char *text)
{
	char *end;
	double value = g_ascii_strtod(text, &end);

	if (end == text || (*end && strcmp(end, "f")) || isnan(value) ||
	    fabs(value) > (type_size(type) == sizeof(float) ? G_MAXFLOAT : G_MAXDOUBLE))
		return NULL;
	return g_strdup_printf("%a", value);
}

static enum CXChildVisitResult match_enumerator(CXCursor cursor, CXCursor parent, CXClientData name)
{
	g_autofree char *own = cursor_name(cursor);

	return strcmp(own, name) ? CXChildVisit_Continue : CXChildVisit_Break;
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

static char *integer_value(CXType type, const char *text)
{
	bool negative = *text == '-', is_signed = type_is_signed(type);
	u32 bits = type.kind == CXType_Bool ? 1 : 8 * MIN(type_size(type), sizeof(u64)) - is_signed;
	u64 magnitude;

	if (type.kind == CXType_Enum &&
	    clang.visitChildren(clang.getTypeDeclaration(type), match_enumerator, (void *)text))
		return g_strdup(text);
	if (!read_magnitude(text + negative, &magnitude) || (negative && !is_signed) ||
	    magnitude > (U64_MAX >> (64 - bits)) + negative)
		return NULL;
	return g_strdup_printf("%s%lluULL", negative ? "(long long)-" : "", magnitude);
}

char *arguments_value(const struct settings *settings, const struct node *parameter)
{
	CXType type = clang.getCanonicalType(parameter->type);

	return type_is_float(type) ? real_value(type, given_text(settings, parameter)) :
				     integer_value(type, given_text(settings, parameter));
}

static int check_parameters(struct diagnostics *diagnostics, const struct settings *settings,
			    const struct body *body, struct names *names)
{
	int err = 0;

	for_each_number(parameter, body) {
		g_autofree char *value = arguments_value(settings, parameter),
				*text = node_text(parameter);

		names_add(names, phrase_take(node_name(parameter)));
		if (!value)
			err = bad_input(diagnostics,
					phrase("--arg %s=%s: not a value for the `%s` of %s()",
					       names->at[names->nr - 1],
					       given_text(settings, parameter), text,
					       body->function->name),
					"Give a number that the type can hold.");
	}
	return err;
}

int arguments_check(const struct program *program)
{
	struct names names = {};
	int err = 0;

	for (u32 i = 0; i < program->bodies->len; i++)
		if (!reach_obstacle(program->bodies->pdata[i]))
			err = diagnostics_first(
				err, check_parameters(program->experiment->diagnostics,
						      program->experiment->settings,
						      program->bodies->pdata[i], &names));
	for (char **argument = program->experiment->settings->args; argument && *argument;
	     argument++) {
		g_autofree char *name = g_strndup(*argument, strcspn(*argument, "="));
		const char *near = suggest(name, names);

		if (!strchr(*argument, '='))
			err = bad_input(program->experiment->diagnostics,
					phrase("--arg %s: there is no value", *argument),
					"Write --arg NAME=VALUE.");
		else if (!names_have(names, name))
			err = bad_input(
				program->experiment->diagnostics,
				phrase("--arg %s: no loop in %s has a parameter called '%s'.%s",
				       *argument, program->unit.path, name, near),
				"It sets a number that a loop takes after its records.");
	}
	return err;
}
