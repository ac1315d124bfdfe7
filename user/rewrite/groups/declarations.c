// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Where the record's type is named for a value, and not for what a pointer points to, it changes. */
#include "rewrite/groups/split.h"

bool split_is_declarator(const struct node *node)
{
	switch (node->kind) {
	case CXCursor_VarDecl:
	case CXCursor_ParmDecl:
	case CXCursor_FieldDecl:
	case CXCursor_FunctionDecl:
	case CXCursor_TypedefDecl:
	case CXCursor_CStyleCastExpr:
	case CXCursor_CompoundLiteralExpr:
		return true;
	default:
		return false;
	}
}

bool split_declares_value(const struct split *split, const struct node *declaration)
{
	CXType type = clang.getCanonicalType(declaration->type);
	bool value = declaration->kind != CXCursor_TypedefDecl &&
		     !(declaration->kind == CXCursor_ParmDecl && type_is_array(type));

	for (;;) {
		if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto) {
			type = clang.getResultType(type);
			value = true;
		} else if (type_has_target(type)) {
			value &= type_is_array(type);
			type = type_target(type);
		} else {
			return value && split_is_record(split, type);
		}
		type = clang.getCanonicalType(type);
	}
}

static bool is_definition(const struct node *reference)
{
	return reference->kind == CXCursor_StructDecl &&
	       clang.isCursorDefinition(reference->cursor);
}

static bool names_tag(const struct node *reference)
{
	return node_declaration(reference).kind == CXCursor_StructDecl;
}

static void make_value(struct split *split, struct node *reference)
{
	const struct struct_definition *seen = list_find(
		each, split->uses->record->definitions,
		each->file == split->file &&
			stretch_of_cursor(each->file, each->cursor).end <= reference->start);

	if (!seen && split->edits)
		edits_add_before(split->edits, split_stretch(split, reference),
				 phrase("struct %s;\n", split->value_tag));
	split_edit(split, split_stretch(split, reference),
		   phrase("%s%s", names_tag(reference) ? "" : "struct ", split->value_tag));
}

/* The character that follows a type's name and its qualifiers. */
static char after_type(const struct split *split, const struct node *reference)
{
	const char *text = split->file->unit.plain;
	u32 at = reference->end;

	for (;;) {
		at = split_skip_space(split, at);
		if (!g_ascii_isalpha(text[at]) && text[at] != '_')
			return text[at];
		while (g_ascii_isalnum(text[at]) || text[at] == '_')
			at++;
	}
}

/* A type outside a declaration. libclang does not tell all of it, so this reads the text. */
static void rewrite_type_name(struct split *split, struct node *reference)
{
	const char *user = node_text(reference->parent);
	char next = after_type(split, reference);

	if (next == '*' || g_str_has_prefix(user, "__builtin_offsetof"))
		return;
	if (strchr(")[,", next) && split_is_record(split, reference->type) &&
	    !strstr(user, "typeof") &&
	    (reference->parent->kind == CXCursor_UnaryExpr ||
	     g_str_has_prefix(user, "__builtin_va_arg")))
		make_value(split, reference);
	else
		split_refuse(split, reference->start, "the record's type cannot be changed in %s",
			     user);
}

/* The storage class and qualifiers with which a declaration that is cut in two goes on. */
static const char *specifiers_for(struct split *split, struct node *first, struct node *reference,
				  bool value)
{
	u32 end = reference->start;
	const char *words = phrase("%.*s", (int)(end - first->start), first->text + first->start);
	struct names kept = {};
	bool plain =
		!g_regex_match_simple("^\\s*(const|volatile|static|extern|__attribute(__)?)\\b",
				      phrase("%.32s", first->text + reference->end), G_REGEX_RAW,
				      0);

	for_each(word, names_split(words, " \t\r\n\f")) {
		if (names_have(names_of("static", "extern", "const", "register", "typedef"), word))
			names_add(&kept, word);
		else
			plain &= !*word || !strcmp(word, "struct");
	}
	if (!plain || (first->parent && (first->parent->kind == CXCursor_FunctionDecl ||
					 (first->parent->parent &&
					  first->parent->parent->kind == CXCursor_ForStmt))))
		split_refuse(split, first->start, "this declaration cannot be cut in two");
	names_add(&kept, value		      ? phrase("struct %s", split->value_tag) :
			 names_tag(reference) ? split->type :
						node_text(reference));
	return names_join(kept, " ");
}

static void move_parameter(struct split *split, struct node *parameter)
{
	struct node *body = parameter->parent->last;

	if (body->kind == CXCursor_CompoundStmt)
		split_start_block(split, body, split_pointer_lines(split, parameter));
}

/* The groups come between the definition and the variables that are declared with it. */
static void part_from_definition(struct split *split, struct node *definition, struct node *first)
{
	if (first->parent || first->kind != CXCursor_VarDecl)
		split_refuse(split, first->start, "%s needs a declaration apart from the struct's",
			     node_name(first));
	split->after_definition = specifiers_for(split, first, definition,
						 split_declares_value(split, first));
	if (first->start < definition->start)
		split_edit(split,
			   ((struct stretch){ split->file, first->start,
					      definition->start + strlen("struct") }),
			   "struct");
}

/* @declarators all take their type from @reference. */
static void rewrite_declaration(struct split *split, struct node *reference,
				struct nodes declarators)
{
	if (!list_find(each, declarators, split_declares_value(split, each)))
		return;
	if (is_definition(reference))
		part_from_definition(split, reference, declarators.at[0]);
	else if (split_declares_value(split, declarators.at[0]))
		make_value(split, reference);
	for_each(declarator, declarators) {
		const struct split_variable *moved = split_moved(split, declarator);
		u32 name = location_offset(clang.getCursorLocation(declarator->cursor));
		u32 end = split_skip_space(split, declarator->end);
		struct node *next = declarator_at[1];
		const char *text = ";";

		if (moved)
			split_edit(split,
				   ((struct stretch){ split->file, name,
						      name + strlen(node_name(declarator)) }),
				   moved->initial);
		if (moved && declarator->kind == CXCursor_ParmDecl) {
			move_parameter(split, declarator);
			moved = NULL;
		}
		if (split_is_set_later(split, declarator))
			continue;
		if (!moved && (!next || split_declares_value(split, next) ==
						split_declares_value(split, declarator)))
			continue;
		if (declarator->text[end] != (next ? ',' : ';'))
			split_refuse(split, end, "this declaration cannot be cut in two");
		if (moved)
			text = phrase(";\n%s", split_pointer_lines(split, declarator));
		if (next)
			text = phrase("%s\n%s%s", text,
				      specifiers_for(split, declarators.at[0], reference,
						     split_declares_value(split, next)),
				      g_ascii_isspace(declarator->text[end + 1]) ? "" : " ");
		split_edit(split, ((struct stretch){ split->file, end, end + 1 }), text);
	}
}

static struct node *reference_in(const struct split *split, const struct node *declarator)
{
	return node_find_child(child, declarator,
			       (child->kind == CXCursor_TypeRef || is_definition(child)) &&
				       split_is_record(split, child->type));
}

/* A value whose type is not named takes it from an expression, which expressions.c sees to. */
static void check_unnamed(struct split *split, struct node *declarator)
{
	if (!split_holds_records(split, declarator->type) ||
	    !split_declares_value(split, declarator))
		return;
	if (split_moved(split, declarator) ||
	    node_find_child(child, declarator,
			    child->kind == CXCursor_StructDecl || child->kind == CXCursor_TypeRef))
		split_refuse(split, declarator->start,
			     "%s needs a declaration of its own, with the type %s",
			     *node_name(declarator) ? node_name(declarator) : "this", split->type);
}

/* A record in another struct is a value, so no pointer to that struct may lead to it. */
static void check_embedded(struct split *split, struct node *node)
{
	if ((node->kind != CXCursor_FieldDecl && node->kind != CXCursor_MemberRef) ||
	    !split_holds_records(split, clang.getCursorType(node_declaration(node))))
		return;
	if (node->kind == CXCursor_MemberRef ? !!strstr(node_text(node->parent), "offsetof") :
					       !clang.Cursor_getOffsetOfField(node->cursor))
		split_refuse(split, node->start,
			     "the record %s may be reached by a cast of the struct that holds it",
			     node_name(node));
}

struct declaration {
	struct node *reference;
	struct nodes declarators;
};

struct declarations {
	LIST_OF(struct declaration);
	/* By the offset of the reference. */
	GHashTable *known;
};

static void add_declarator(struct split *split, struct declarations *all, struct node *declarator)
{
	struct node *reference = reference_in(split, declarator);
	struct declaration *declaration;

	if (!reference) {
		check_unnamed(split, declarator);
		return;
	}
	declaration = g_hash_table_lookup(all->known, GUINT_TO_POINTER(reference->start));
	if (!declaration) {
		declaration = list_add_new(&split->pool, *all, reference);
		g_hash_table_insert(all->known, GUINT_TO_POINTER(reference->start), declaration);
	}
	/* A struct's members are visited again under each declaration that its definition is in. */
	if (!list_find(other, declaration->declarators, other->end == declarator->end))
		list_add(&split->pool, declaration->declarators, declarator);
}

void split_declarations(struct split *split)
{
	struct declarations all = { .known = pool_table(&split->pool, NULL, NULL) };

	for_each(root, split->roots[split->file->number]) {
		for_each_node(node, root) {
			check_embedded(split, node);
			if (split_is_set_later(split, node))
				split_set_later(split, node);
			if (split_is_declarator(node))
				add_declarator(split, &all, node);
			else if (node->kind == CXCursor_TypeRef &&
				 !split_is_declarator(node->parent) &&
				 split_holds_records(split, node->type))
				rewrite_type_name(split, node);
		}
	}
	for_each(declaration, all)
		rewrite_declaration(split, declaration->reference, declaration->declarators);
}
