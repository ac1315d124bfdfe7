// SPDX-License-Identifier: GPL-2.0
/* A member as C declares it, for people to read. */
#include "source/debug/type.h"

/* Beyond this, what an anonymous struct or union holds is left out. */
#define MAX_DECLARATION_BYTES 240

const char *type_member_spelling(const struct type_member *member)
{
	return member->bit_width ? phrase("%s:%u", member->type->spelling, member->bit_width) :
				   member->type->spelling;
}

static void append_declaration(GString *text, const struct type_member *member)
{
	const struct type *type = member->type;
	const char *spelling = type->spelling, *pointer = strstr(spelling, "(*");
	int before = pointer ? (int)(pointer - spelling + strspn(pointer, "(*")) :
			       (int)strcspn(spelling, "[");

	if (!member->name && type->nr_members) {
		g_string_append(text, type->kind == TYPE_UNION ? "union { " : "struct { ");
		for (u32 i = 0; i < type->nr_members; i++) {
			if (text->len > MAX_DECLARATION_BYTES) {
				g_string_append(text, "... ");
				break;
			}
			append_declaration(text, &type->members[i]);
			g_string_append_c(text, ' ');
		}
		g_string_append(text, "};");
		return;
	}
	g_string_append_printf(text, "%.*s%s%s%s", before, spelling,
			       before && strchr("* ", spelling[before - 1]) ? "" : " ",
			       member->name ?: "", spelling + before);
	if (member->bit_width)
		g_string_append_printf(text, ":%u", member->bit_width);
	g_string_append_c(text, ';');
}

const char *type_member_declaration(const struct type_member *member)
{
	GString *text = g_string_new(NULL);

	append_declaration(text, member);
	return phrase_take(g_string_free(text, false));
}
