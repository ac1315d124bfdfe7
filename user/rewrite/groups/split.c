// SPDX-License-Identifier: GPL-2.0
#include "rewrite/groups/split.h"

static void refuse_at(struct split *split, struct facts_place place, const char *reason)
{
	split->refused = true;
	diagnose(split->obstacles, DIAGNOSTIC_BAD_INPUT, reason, NULL,
		 phrase("%s:%u", place.path, place.line));
}

void split_refuse(struct split *split, u32 offset, const char *format, ...)
{
	refuse_at(split, facts_place(split->facts, split->file, offset),
		  phrase_take(format_arguments(format)));
}

void split_refuse_record(struct split *split, const char *reason)
{
	const struct facts_record *record = split->uses->record;

	refuse_at(split, (struct facts_place){ record->path, record->line }, reason);
}

void split_refuse_blocking(struct split *split, struct record_obstacles blocking)
{
	for_each(obstacle, blocking)
		refuse_at(split, obstacle->place, obstacle->reason);
}

bool split_is_record(const struct split *split, CXType type)
{
	return type_kind(type) == CXType_Record &&
	       facts_record_of(split->facts, split->file, type) == split->uses->record;
}

bool split_is_volatile(CXType type)
{
	return type_is_volatile(type) || type_is_volatile(type_element(type));
}

bool split_holds_records(const struct split *split, CXType type)
{
	return split_is_record(split, type_element(type));
}

u32 split_skip_space(const struct split *split, u32 offset)
{
	while (g_ascii_isspace(split->file->unit.plain[offset]))
		offset++;
	return offset;
}

struct node *split_callee(struct node *call)
{
	struct node *name = call->kind == CXCursor_CallExpr ? node_inner(call->first) : call;

	return name->kind == CXCursor_DeclRefExpr &&
			       node_declaration(name).kind == CXCursor_FunctionDecl ?
		       name :
		       NULL;
}

struct node *split_argument(struct node *call, int n)
{
	for_each_argument(argument, call)
		if (!n--)
			return argument;
	return NULL;
}

const char *split_free_name(struct split *split, const char *wanted)
{
	const char *name = wanted;

	for (u32 n = 2; split->edits && edits_name_is_taken(split->edits, name); n++)
		name = phrase("%s%u", wanted, n);
	return intern(name);
}

bool split_is_unary(const struct node *node, const char *spelling)
{
	return node->kind == CXCursor_UnaryOperator && node_is_operator(node, spelling);
}

bool split_has_attribute(CXCursor cursor)
{
	return list_find(child, cursor_children(cursor), clang.isAttribute(child->kind));
}

static void free_text(void *text)
{
	g_string_free(text, true);
}

GString *split_new_text(struct split *split)
{
	return pool_adopt(&split->pool, g_string_new(NULL), free_text);
}

void split_start_block(struct split *split, struct node *block, const char *lines)
{
	split_edit(split, ((struct stretch){ split->file, block->start, block->start + 1 }),
		   phrase("@0\n\t%s", lines));
}

struct node *split_root(struct node *node)
{
	while (node->parent)
		node = node->parent;
	return node;
}

static struct node *root_of(struct split *split, struct facts_file *file, CXCursor cursor)
{
	struct definition *definition = unit_find(&file->unit, cursor_name(cursor));
	bool too_deep = false;
	struct node *root;

	if (definition && definition->root && clang.equalCursors(definition->cursor, cursor))
		return definition->root;
	root = node_new(&split->pool, cursor, file->unit.plain, &too_deep);
	if (too_deep)
		split_refuse(split, root->start, "this declaration nests too deeply");
	return root;
}

void split_read_files(struct split *split)
{
	split->roots = pool_array(&split->pool, struct nodes, split->facts->files.nr);
	for_each(file, split->facts->files) {
		split->file = file;
		for_each(cursor, cursor_children(clang.getTranslationUnitCursor(file->unit.parsed)))
			if (!cursor_in_system_header(*cursor) &&
			    !g_str_has_prefix(cursor_place(*cursor), DIALECT_PRELUDE))
				list_add(&split->pool, split->roots[file->number],
					 root_of(split, file, *cursor));
	}
}
