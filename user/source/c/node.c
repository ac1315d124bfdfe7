// SPDX-License-Identifier: GPL-2.0
#include "source/c/node.h"

#define MAX_QUOTE 60

struct builder {
	struct pool *pool;
	struct node *parent;
	u32 depth;
	bool *too_deep;
};

u32 location_offset(CXSourceLocation location)
{
	unsigned int offset;

	clang.getExpansionLocation(location, NULL, NULL, NULL, &offset);
	return offset;
}

static struct node *leaf_new(struct pool *pool, CXCursor cursor, const char *text)
{
	CXSourceRange extent = clang.getCursorExtent(cursor);
	u32 start = location_offset(clang.getRangeStart(extent));

	return pool_object(pool, struct node, cursor, cursor.kind, clang.getCursorType(cursor),
			   .text = text, .start = start,
			   .end = MAX(start, location_offset(clang.getRangeEnd(extent))));
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor unused, CXClientData data)
{
	const struct builder *builder = data;
	struct node *parent = builder->parent,
		    *node = leaf_new(builder->pool, cursor, parent->text);
	struct builder below = { builder->pool, node, builder->depth + 1, builder->too_deep };

	node->parent = parent;
	*(parent->last ? &parent->last->next : &parent->first) = node;
	parent->last = node;
	if (below.depth < MAX_SYNTAX_DEPTH)
		clang.visitChildren(cursor, add_child, &below);
	else
		*builder->too_deep = true;
	return CXChildVisit_Continue;
}

struct node *node_new(struct pool *pool, CXCursor cursor, const char *text, bool *too_deep)
{
	struct builder builder = { pool, leaf_new(pool, cursor, text), 0, too_deep };

	clang.visitChildren(cursor, add_child, &builder);
	return builder.parent;
}

struct node *node_walk(const struct node *root, const struct node *node)
{
	if (node->first)
		return node->first;
	while (node != root && !node->next)
		node = node->parent;
	return node == root ? NULL : node->next;
}

const char *node_name(const struct node *node)
{
	const char *name = cursor_name(node->cursor);

	/* In C23 a parameter needs no name, but the code that passes it a value needs one. */
	if (*name || node->kind != CXCursor_ParmDecl)
		return name;
	return intern_take(g_strdup_printf("ll_unnamed_%d", 1 + node_argument_number(node)));
}

const char *node_text(const struct node *node)
{
	GString *text = g_string_new(NULL);

	for (u32 at = node->start; at < node->end && text->len < MAX_QUOTE; at++) {
		if (!g_ascii_isspace(node->text[at]))
			g_string_append_c(text, node->text[at]);
		else if (text->len && text->str[text->len - 1] != ' ')
			g_string_append_c(text, ' ');
	}
	if (text->len == MAX_QUOTE)
		g_string_append(text, "...");
	return intern_take(g_string_free(text, false));
}

const char *location_place(CXSourceLocation location)
{
	unsigned int line;
	CXString name;

	clang.getPresumedLocation(location, &name, &line, NULL);
	return intern_take(g_strdup_printf("%s:%u", clang_take(name), line));
}

void cursor_mark_line(GString *out, CXCursor cursor)
{
	const char *place = cursor_place(cursor), *colon = strrchr(place, ':');

	g_string_append_printf(out, "\n# %s \"%s\"\n", colon + 1,
			       intern_take(g_strescape(intern_take(g_strndup(place, colon - place)),
						       NULL)));
}

const char *cursor_place(CXCursor cursor)
{
	return location_place(clang.getCursorLocation(cursor));
}

bool cursor_in_system_header(CXCursor cursor)
{
	return clang.Location_isInSystemHeader(clang.getCursorLocation(cursor));
}

const char *node_place(const struct node *node)
{
	return cursor_place(node->cursor);
}

bool node_is_spelt_as(const struct node *node, const struct node *other)
{
	return !strcmp(node_text(node), node_text(other));
}

struct node *node_in_sizeof(const struct node *node)
{
	while (node->parent && node->parent->kind != CXCursor_UnaryExpr)
		node = node->parent;
	return node->parent;
}

bool node_within(const struct node *node, const struct node *ancestor)
{
	while (node && node != ancestor)
		node = node->parent;
	return node;
}

bool node_has_spelling(const struct node *node, const char *const *spellings)
{
	u32 from = node->start, to = node->end;

	if ((node->kind != CXCursor_UnaryOperator && node->kind != CXCursor_BinaryOperator &&
	     node->kind != CXCursor_CompoundAssignOperator) ||
	    !node->first)
		return false;
	/* Before version 17 libclang does not tell, so read what lies beside the operands. */
	if (node->last->start > node->start)
		to = node->last->start;
	if (node->first->start == node->start)
		from = node->first->end;
	while (from < to && g_ascii_isspace(node->text[from]))
		from++;
	while (from < to && g_ascii_isspace(node->text[to - 1]))
		to--;
	for (; *spellings; spellings++)
		if (to - from == strlen(*spellings) &&
		    !memcmp(node->text + from, *spellings, to - from))
			return true;
	return false;
}

bool node_is_assignment(const struct node *node)
{
	return node->kind == CXCursor_CompoundAssignOperator ||
	       node_is_operator(node, "=", "++", "--");
}

bool node_is_implicit_cast(const struct node *node)
{
	return node->kind == CXCursor_UnexposedExpr && node->first && node->first == node->last &&
	       node->first->start == node->start && node->first->end == node->end;
}

bool node_is_function_name(const struct node *node)
{
	static const char *const names[] = { "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__",
					     "__builtin_FUNCTION()", NULL };

	return node->kind == CXCursor_UnexposedExpr && g_strv_contains(names, node_text(node));
}

bool node_is_wrapper(const struct node *node)
{
	return (node->kind == CXCursor_ParenExpr && node->first) ||
	       node_is_operator(node, "__extension__");
}

struct node *node_inner(struct node *node)
{
	while (node_is_wrapper(node) || node_is_implicit_cast(node))
		node = node->first;
	return node;
}

struct node *node_outer(struct node *node)
{
	while (node->parent &&
	       (node_is_wrapper(node->parent) || node_is_implicit_cast(node->parent)))
		node = node->parent;
	return node;
}

struct node *node_user(struct node *node)
{
	return node_outer(node)->parent;
}

struct node *node_wrapped(struct node *node)
{
	while (node_is_wrapper(node->parent))
		node = node->parent;
	return node;
}

bool node_is_constant(const struct node *node, long long *value)
{
	CXEvalResult result = clang.Cursor_Evaluate(node->cursor);
	bool constant = result && clang.EvalResult_getKind(result) == CXEval_Int;

	if (constant)
		*value = clang.EvalResult_getAsLongLong(result);
	if (result)
		clang.EvalResult_dispose(result);
	return constant;
}

bool node_is_constant_of(const struct node *node, long long wanted)
{
	long long value;

	return node_is_constant(node, &value) && value == wanted;
}

bool node_is_null(struct node *node)
{
	node = node_inner(node);
	if (node->kind == CXCursor_CStyleCastExpr)
		return node_is_null(node->last);
	return node->kind == CXCursor_IntegerLiteral && node_is_constant_of(node, 0);
}

bool node_is_named(const struct node *node, const char *pattern)
{
	g_autofree char *whole = NULL;

	if (node->kind != CXCursor_CallExpr && node->kind != CXCursor_DeclRefExpr)
		return false;
	whole = g_strdup_printf("^(__builtin_)?(%s)$", pattern);
	return g_regex_match_simple(
		whole, node_name(node->kind == CXCursor_CallExpr ? node_inner(node->first) : node),
		G_REGEX_RAW, 0);
}

bool node_is_called(struct node *node)
{
	node = node_outer(node);
	return node->parent->kind == CXCursor_CallExpr && node == node->parent->first;
}

bool node_is_only_tested(struct node *node)
{
	struct node *parent;

	node = node_outer(node);
	parent = node->parent;
	if (node->type.kind == CXType_Bool)
		return true;
	if (node_is_operator(parent, "==", "!="))
		return node_is_null(node == parent->first ? parent->last : parent->first);
	switch (parent->kind) {
	case CXCursor_ConditionalOperator:
		return node == parent->first;
	case CXCursor_CStyleCastExpr:
		return parent->type.kind == CXType_Void || parent->type.kind == CXType_Bool;
	case CXCursor_CompoundStmt:
		return node->next || parent->parent->kind != CXCursor_StmtExpr;
	case CXCursor_IfStmt:
	case CXCursor_WhileStmt:
	case CXCursor_DoStmt:
	case CXCursor_ForStmt:
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
	case CXCursor_LabelStmt:
		return true;
	default:
		return node_is_operator(parent, "!", "&&", "||") ||
		       (node_is_operator(parent, ",") && node == parent->first);
	}
}

CXCursor node_declaration(const struct node *node)
{
	return clang.getCursorReferenced(node->cursor);
}

u32 node_declared_at(const struct node *node)
{
	CXCursor first = clang.getCanonicalCursor(node_declaration(node));

	return location_offset(clang.getCursorLocation(first));
}

bool node_is_declared_in(const struct node *node, const struct node *scope)
{
	u32 at = node_declared_at(node);

	return at >= scope->start && at < scope->end;
}

bool node_is_local(struct node *node)
{
	return cursor_is_local(node_declaration(node_inner(node)));
}

bool node_refers_to(struct node *node, CXCursor declaration)
{
	return node->kind == CXCursor_DeclRefExpr &&
	       clang.equalCursors(node_declaration(node), declaration);
}

bool node_mentions(struct node *root, CXCursor declaration)
{
	return node_find(node, root, node_refers_to(node, declaration));
}

bool node_names_same(const struct node *node, const struct node *other)
{
	return node->kind == other->kind &&
	       clang.equalCursors(clang.getCanonicalCursor(node_declaration(node)),
				  clang.getCanonicalCursor(node_declaration(other)));
}

bool cursor_is_local(CXCursor cursor)
{
	return cursor.kind == CXCursor_ParmDecl ||
	       (cursor.kind == CXCursor_VarDecl && !clang.Cursor_hasVarDeclGlobalStorage(cursor));
}

bool cursor_is_library(CXCursor cursor)
{
	return g_str_has_prefix(cursor_name(cursor), "__") || cursor_in_system_header(cursor);
}

struct node *node_initialiser(const struct node *declaration)
{
	struct node *last = declaration->last;

	if (declaration->kind != CXCursor_VarDecl || !last || !clang.isExpression(last->kind) ||
	    last->end != declaration->end)
		return NULL;
	return node_inner(last);
}

bool node_has_attribute(const struct node *declaration)
{
	return node_find_child(child, declaration, clang.isAttribute(child->kind));
}

struct node *node_parameter(const struct node *function, int n)
{
	return node_find_child(child, function, child->kind == CXCursor_ParmDecl && !n--);
}

int node_argument_number(const struct node *node)
{
	int n = -1;

	for (const struct node *child = node->parent->first; child != node; child = child->next)
		n++;
	return n;
}
