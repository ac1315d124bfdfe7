// SPDX-License-Identifier: GPL-2.0
/* The names of types and members. They reach terminals and generated C, whatever the file holds. */
#include "source/debug/type.h"

#define MAX_NAME_BYTES 255
#define MAX_SPELLING_STEPS 16
#define IDENTIFIER G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static const struct {
	enum type_kind kind;
	u32 size;
	const char *name;
} plain_types[] = {
	{ TYPE_SIGNED, 1, "signed char" },
	{ TYPE_SIGNED, 2, "short" },
	{ TYPE_SIGNED, 4, "int" },
	{ TYPE_SIGNED, 8, "long" },
	{ TYPE_UNSIGNED, 1, "unsigned char" },
	{ TYPE_UNSIGNED, 2, "unsigned short" },
	{ TYPE_UNSIGNED, 4, "unsigned int" },
	{ TYPE_UNSIGNED, 8, "unsigned long" },
	/* C11 and C++ have no name for it in common. */
	{ TYPE_BOOL, 1, "unsigned char" },
	{ TYPE_FLOAT, 4, "float" },
	{ TYPE_FLOAT, 8, "double" },
	{ TYPE_POINTER, 8, "void *" },
};

const char *type_identifier(struct pool *pool, const char *name)
{
	char *copy = pool_printf(pool, "%s%.*s", g_ascii_isdigit(*name) || !*name ? "_" : "",
				 MAX_NAME_BYTES, name);

	return g_strcanon(copy, IDENTIFIER, '_');
}

static void append_dimensions(GString *text, const struct type_entry *array)
{
	for (u32 i = 0; i < array->nr_dimensions; i++)
		g_string_append_printf(text, "[%llu]", array->dimensions[i]);
}

const char *type_spell_plainly(struct pool *pool, const struct type_entry *entry,
			       const struct type *element)
{
	if (element && element->plain) {
		const char *inner = strchrnul(element->plain, '[');
		GString *text = g_string_new_len(element->plain, inner - element->plain);

		append_dimensions(text, entry);
		return pool_keep(pool, g_string_free(g_string_append(text, inner), false));
	}
	if (entry->size == 1 && !g_strcmp0(entry->name, "char"))
		return "char";
	for (size_t i = 0; i < ARRAY_SIZE(plain_types); i++)
		if (plain_types[i].kind == entry->kind && plain_types[i].size == entry->size)
			return plain_types[i].name;
	return NULL;
}

/* Wraps a declarator in what @entry adds to it. False if it is a name, where a spelling ends. */
static bool derive(GString *declarator, const struct type_entry *entry)
{
	if (entry->kind == TYPE_POINTER) {
		g_string_prepend_c(declarator, '*');
		return true;
	}
	if (entry->kind != TYPE_ARRAY && entry->kind != TYPE_FUNCTION)
		return entry->kind == TYPE_ALIAS && !entry->name;
	if (declarator->str[0] == '*')
		g_string_append_c(g_string_prepend_c(declarator, '('), ')');
	if (entry->kind == TYPE_FUNCTION)
		g_string_append(declarator, "()");
	append_dimensions(declarator, entry);
	return true;
}

/* Qualifiers and parameters are left out: they take room and say nothing about the layout. */
const char *type_spell(struct pool *pool, const struct type_reader *reader, const void *handle)
{
	g_autoptr(GString) declarator = g_string_new(NULL);
	struct type_entry entry;
	u32 steps = 0;
	char *text;

	do {
		entry = (struct type_entry){ .name = handle ? NULL : "void" };
		if (handle)
			reader->describe(reader, handle, &entry);
		handle = entry.target;
	} while (derive(declarator, &entry) && ++steps < MAX_SPELLING_STEPS);
	text = pool_printf(pool, "%s%s%.*s%s%s", entry.keyword ?: "", entry.keyword ? " " : "",
			   MAX_NAME_BYTES, entry.name ?: "{...}",
			   declarator->len && declarator->str[0] != '[' ? " " : "",
			   declarator->str);
	return g_strcanon(text, IDENTIFIER " *&()[]{}<>,.:-=", '_');
}
