// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * The address of a variable that moves is no constant, and is not known in its own initialiser. An
 * initialiser that needs it, as that of a list's sentinel does, becomes an assignment.
 */
#include "rewrite/groups/split.h"

bool split_is_set_later(const struct split *split, struct node *node)
{
	struct node *initialiser = node_initialiser(node);

	return initialiser && node_find(name, initialiser,
					name->kind == CXCursor_DeclRefExpr &&
						split_moved(split, name) && !node_in_sizeof(name) &&
						(!cursor_is_local(node->cursor) ||
						 node_refers_to(name, node->cursor)));
}

/* The word in `static T *const name`, which can go since no other file declares that. */
static struct stretch spare_const(const struct split *split, const struct node *declaration)
{
	u32 end = location_offset(clang.getCursorLocation(declaration->cursor));
	u32 len = strlen("const");

	while (g_ascii_isspace(declaration->text[end - 1]))
		end--;
	if (type_kind(declaration->type) != CXType_Pointer ||
	    clang.getCursorLinkage(declaration->cursor) == CXLinkage_External ||
	    !g_regex_match_simple("\\*\\s*const$",
				  phrase("%.*s", (int)(end - declaration->start),
					 declaration->text + declaration->start),
				  G_REGEX_RAW, 0))
		return (struct stretch){};
	return (struct stretch){ split->file, end - len, end };
}

static const char *why_not_later(struct split *split, struct node *declaration, u32 end)
{
	if (type_is_array(declaration->type))
		return "it is an array";
	if (type_is_const(declaration->type) && !split_moved(split, declaration) &&
	    !spare_const(split, declaration).file)
		return "it is const";
	if (declaration->text[end] != ';')
		return "another variable follows in its declaration";
	if (node_find(node, declaration, node->kind == CXCursor_CompoundLiteralExpr))
		return "its initialiser has a compound literal";
	return split_why_not_set(split, declaration);
}

/* With @2 for the initialiser. */
static const char *setting_of(struct split *split, struct node *declaration)
{
	const char *name = node_name(declaration);
	bool braced = declaration->last->kind == CXCursor_InitListExpr;

	if (split_moved(split, declaration))
		return phrase("%s((%s *)%s, %s@2)", split_want(split, "scatter"), split->type, name,
			      braced ? phrase("__extension__ (struct %s)", split->value_tag) : "");
	return braced ? phrase("(%s = __extension__ (__typeof__(%s))@2)", name, name) :
			phrase("%s = @2", name);
}

void split_set_later(struct split *split, struct node *declaration)
{
	u32 name = location_offset(clang.getCursorLocation(declaration->cursor));
	u32 end = split_skip_space(split, declaration->end), sign = declaration->last->start;
	const char *why = why_not_later(split, declaration, end), *when = "NOW", *pointer = "";

	if (why) {
		split_refuse(split, name,
			     "%s is initialised with the address of a record that moves, and %s",
			     node_name(declaration), why);
		return;
	}
	if (spare_const(split, declaration).file)
		split_edit(split, spare_const(split, declaration), "");
	while (declaration->text[sign] != '=')
		sign--;
	if (!cursor_is_local(declaration->cursor))
		when = declaration->parent ? "ONCE" : "LATER";
	if (split_moved(split, declaration))
		pointer = phrase("%s\n", split_pointer_lines(split, declaration));
	split_edit(split, ((struct stretch){ split->file, name, end + 1 }),
		   phrase("@1;\n%s%s(%s, %s);", pointer, split_want(split, when),
			  node_name(declaration), setting_of(split, declaration)),
		   (struct stretch){ split->file, name, sign },
		   split_stretch(split, declaration->last));
}
