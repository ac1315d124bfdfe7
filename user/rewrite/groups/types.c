// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The structs of the groups, and the parts of the header that name members. */
#include "rewrite/groups/split.h"
#include "rewrite/members.h"

/* A single record that is free holds a pointer. */
#define MIN_SINGLE_BYTES 8

static const char *group_type(const struct split_group *group)
{
	return group->name ? phrase("struct %s", group->name) : "@T";
}

static bool is_anonymous(CXCursor field)
{
	return !*cursor_name(field) || strchr(cursor_name(field), ' ');
}

static const char *bit_field_type(CXType type)
{
	CXType plain = clang.getCanonicalType(type);

	/* An enum may have no name. */
	if (plain.kind == CXType_Enum && strchr(type_name(type), '('))
		return type_name(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(plain)));
	return type_name(type);
}

/* The value's members take their types from the groups, so that each is written once. */
static void declare_member(GString *out, const struct split_group *group, CXCursor field,
			   const char *indent)
{
	CXType type = clang.getCursorType(field);
	const char *name = is_anonymous(field) ? "" : cursor_name(field);
	int width = clang.getFieldDeclBitWidth(field);

	if (width >= 0) {
		g_string_append_printf(out, "%s%s %s : %d;\n", indent, bit_field_type(type), name,
				       width);
	} else if (*name) {
		const char *member = phrase("((%s *)0)->%s", group_type(group), name);

		g_string_append_printf(
			out, "%s__typeof__(%s) %s%s;\n", indent, member, name,
			split_has_attribute(field) ?
				phrase(" __attribute__((__aligned__(__alignof__(%s))))", member) :
				"");
	} else {
		g_string_append_printf(out, "%s__extension__ %s {\n", indent,
				       type_is_struct(type) ? "struct" : "union");
		for_each(inner, type_fields(type))
			declare_member(out, group, *inner, phrase("%s\t", indent));
		g_string_append_printf(out, "%s};\n", indent);
	}
}

static const struct split_group *widest_group(const struct split *split, size_t *number)
{
	*number = 0;
	for (size_t g = 1; g < split->groups.nr; g++)
		if (split->groups.at[g]->size > split->groups.at[*number]->size)
			*number = g;
	return split->groups.at[*number];
}

static const char *value_text(const struct split *split, size_t widest)
{
	GString *out = g_string_new("@V {\n");

	for_each(member, split->members)
		declare_member(out, member->group, member->cursor, "\t");
	g_string_append_printf(out, "}%s;\n\nstatic const size_t @_sizes[] = {\n",
			       split_has_attribute(split->definition->cursor) ?
				       " __attribute__((__aligned__(__alignof__(@T))))" :
				       "");
	for_each(group, split->groups)
		g_string_append_printf(out, "\tsizeof(%s),\n", group_type(group));
	g_string_append_printf(out, "};\n#define $_WIDEST %zu\n", widest);
	return phrase_take(g_string_free(out, false));
}

static const char *accessor_text(const struct split *split)
{
	const char *text = "";

	for (size_t g = 1; g < split->groups.nr; g++)
		text = phrase("%s$_GROUP(%zu, %s)\n", text, g, split->groups.at[g]->name);
	return phrase("%s\n", text);
}

/* A member that was never set may hold what is no value of a _Bool, and a union may hold anything. */
static void copy_member(GString *out, const char *to, const char *from, CXCursor field,
			bool overlaps)
{
	CXType type = clang.getCursorType(field);
	const char *name = cursor_name(field);

	if (is_anonymous(field)) {
		for_each(inner, type_fields(type))
			copy_member(out, to, from, *inner, overlaps || !type_is_struct(type));
	} else if (clang.getFieldDeclBitWidth(field) < 0 &&
		   (overlaps || type_is_array(type) || type_is_const(type) ||
		    type_kind(type) == CXType_Bool)) {
		g_string_append_printf(
			out, "\t__builtin_memcpy((void *)&%s%s, &%s%s, sizeof(value.%s));\n", to,
			name, from, name, name);
	} else {
		g_string_append_printf(out, "\t%s%s = %s%s;\n", to, name, from, name);
	}
}

static const char *copy_text(const struct split *split, bool gathers)
{
	GString *out = g_string_new(NULL);

	for_each(group, split->groups) {
		const char *part = group->name ? phrase("%s(p)->", group->name) : "p->";

		for_each(member, group->members)
			copy_member(out, gathers ? "value." : part, gathers ? part : "value.",
				    member->cursor, false);
	}
	return phrase_take(g_string_free(out, false));
}

static struct names names_in_group(const struct split_group *group)
{
	struct names names = {};

	for_each(member, group->members)
		names_add(&names, member->names.at[0]);
	return names;
}

static void add_after(struct split *split, struct stretch definition, const char *lines)
{
	struct stretch brace = { definition.file, definition.end - 1, definition.end };

	if (split->after_definition)
		edits_replace(split->edits, brace,
			      phrase("};\n\n%s\n%s", names_join(names_split(lines, "@"), "@@"),
				     split->after_definition));
	else
		edits_add_after(split->edits, definition, lines);
}

static int rewrite_definition(struct split *split)
{
	const char *text = "", *lines;
	struct members *members;
	int err = members_read(split->edits, split->uses->record, &members);

	for (size_t g = 1; !err && g < split->groups.nr; g++) {
		err = members_text(members, names_in_group(split->groups.at[g]), &lines);
		if (!err)
			text = phrase("%sstruct %s {\n%s};\n\n", text, split->groups.at[g]->name,
				      lines);
	}
	err = err ?: members_keep(members, names_in_group(split->groups.at[0]), NULL);
	if (err)
		return err;
	text = phrase(
		"/* The other groups of %s: %s(p) is a part of the record at p. */\n%s#include \"%s.h\"\n",
		split->type, split->groups.at[1]->name, text, split->prefix);
	for_each(definition, split->uses->record->definitions)
		add_after(split, stretch_of_cursor(definition->file, definition->cursor), text);
	return 0;
}

void split_declare(struct split *split)
{
	size_t widest;

	if (!split->edits || split->refused)
		return;
	if (rewrite_definition(split)) {
		split->refused = true;
		return;
	}
	if (widest_group(split, &widest)->size < MIN_SINGLE_BYTES) {
		split->has_singles = false;
		split->has_arrays = true;
	}
	split_add_header(split,
			 stretch_of_cursor(split->definition->file, split->definition->cursor),
			 names_of(value_text(split, widest), accessor_text(split),
				  copy_text(split, true), copy_text(split, false),
				  split->wrappers ? split->wrappers->str : ""));
}
