// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * Copies the user's code token by token, and writes a replacement wherever the syntax tree has a node
 * that must change. The copy is for C and C++ alike, and people read it in an emitted header. So a
 * word that only C has is copied as one that both have, and the preprocessor's spacing as tabs.
 */
#include "source/c/record.h"
#include "source/c/splice.h"
#include "source/c/subscripts.h"

#define MAX_INDENT 8

#define SPACES " \t\n\v\f\r"
#define WORD_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

static const char *const shared_words[][2] = {
	{ "restrict", "__restrict" },  { "register", "" },	  { "typeof", "__typeof__" },
	{ "_Alignof", "__alignof__" }, { "((void *)0)", "NULL" }, { "((void*)0)", "NULL" },
};

static void append_break(GString *out, const char *gap, char next, u32 unit)
{
	const char *line = strrchr(out->str, '\n'), *last_break = strrchr(gap, '\n');
	bool by_pragma = next == '#' || (line && line[strspn(line, "\n\t")] == '#');
	bool marked = strchr(gap, '\f');
	u64 tabs = ll_div_up(strlen(last_break + 1), unit);

	/* The preprocessor breaks the line around each macro of a system header. */
	if (marked && !by_pragma && out->len && !strchr(";{}", out->str[out->len - 1])) {
		g_string_append_c(out, ' ');
		return;
	}
	g_string_append(out, marked || strchr(gap, '\n') == last_break ? "\n" : "\n\n");
	for (u32 i = 0; i < CLAMP(tabs, marked && next != '}', MAX_INDENT); i++)
		g_string_append_c(out, '\t');
}

/* A literal or a pragma counts as one token, so that nothing in it changes. */
static size_t token_length(const char *text)
{
	size_t len = 1;

	if (*text == '#')
		return strcspn(text, "\n");
	if (*text == '"' || *text == '\'') {
		while (text[len] && text[len] != *text)
			len += text[len] == '\\' && text[len + 1] ? 2 : 1;
		return len + !!text[len];
	}
	for (size_t i = 0; *text == '(' && i < ARRAY_SIZE(shared_words); i++)
		if (g_str_has_prefix(text, shared_words[i][0]))
			return strlen(shared_words[i][0]);
	return strspn(text, SPACES) ?: strspn(text, WORD_CHARACTERS) ?: 1;
}

/* The source indents by @unit spaces. */
static void copy_tokens(GString *out, const char *text, const char *end, const char *prefix,
			u32 unit)
{
	while (text < end) {
		size_t len = MIN(token_length(text), (size_t)(end - text));
		g_autofree char *token = g_strndup(text, len);
		const char *word = token;

		text += len;
		for (size_t i = 0; i < ARRAY_SIZE(shared_words); i++)
			if (!strcmp(token, shared_words[i][0]))
				word = shared_words[i][1];
		if (strchr(SPACES, *token) && strchr(token, '\n'))
			append_break(out, token, *text, unit);
		else if (!strcmp(token, "_Bool"))
			g_string_append_printf(out, "%s_view_bool", prefix);
		else
			g_string_append(out, word);
	}
}

char *splice_type_name(const struct splicer *splicer, const char *name)
{
	GString *out = g_string_new(NULL);

	copy_tokens(out, name, name + strlen(name), splicer->prefix, 1);
	return pool_keep(pool_scratch(), g_string_free(out, false));
}

static void copy_to(struct splicer *splicer, u32 offset)
{
	const char *text = splicer->program->unit.plain;

	copy_tokens(splicer->out, text + splicer->at, text + offset, splicer->prefix,
		    splicer->indent_unit);
	splicer->at = MAX(splicer->at, offset);
}

static __printf(4, 5) void replace(struct splicer *splicer, u32 start, u32 end, const char *format,
				   ...)
{
	copy_to(splicer, start);
	g_string_append(splicer->out, phrase_take(format_arguments(format)));
	splicer->at = MAX(splicer->at, end);
}

#define insert(splicer, at, ...) replace(splicer, at, at, __VA_ARGS__)

static u32 before_spaces(const char *text, u32 offset)
{
	while (offset && g_ascii_isspace(text[offset - 1]))
		offset--;
	return offset;
}

static void replace_type(struct splicer *splicer, const struct node *name)
{
	u32 start = name->start;

	if (node_declaration(name).kind == CXCursor_StructDecl)
		start = before_spaces(name->text, start) - strlen("struct");
	replace(splicer, start, name->end,
		record_is_type(splicer->program, name->type) ? "struct %s_view" :
							       "__typeof__(struct %s_view *)",
		splicer->prefix);
}

static u32 field_of(const struct splicer *splicer, const struct use *use)
{
	u32 field;

	part_fields(use->part, &splicer->program->record, &field);
	return field;
}

static bool is_traced(const struct splicer *splicer, const struct node *node)
{
	return splicer->traced && node->traced && node->traced->access;
}

static void close_trace(struct splicer *splicer, const struct node *node)
{
	insert(splicer, node->end, "), %u, %u)", field_of(splicer, node->traced),
	       node->traced->access);
}

/* p->pos.x becomes p->pos_x_->x: the field's pointer, then the member of its wrapper. */
static void replace_use(struct splicer *splicer, const struct use *use)
{
	const struct program *program = splicer->program;
	const struct part *part = program->top;

	for (struct node *node = use->first;; node = node->parent) {
		const char *name = node->kind == CXCursor_MemberRefExpr ? node_name(node) : "";
		u32 start = location_offset(clang.getCursorLocation(node->cursor));

		if (node->kind == CXCursor_ArraySubscriptExpr) {
			u32 index = 0;

			subscript_of(node_inner(node->first), &index);
			name = phrase("%u", index);
		}
		if (!*name)
			continue;
		if (node->kind == CXCursor_ArraySubscriptExpr)
			replace(splicer, node->first->end, node->end, "%s", "");
		else if (node == use->first)
			replace(splicer, start, node->end, "%s",
				program->view_members[field_of(splicer, use)]);
		else
			replace(splicer, before_spaces(node->text, start) - 1, node->end, "%s", "");
		if (node == use->first && part_width(use->part) && is_traced(splicer, node))
			close_trace(splicer, node);
		part = part_find(part, name);
		if (part_is_slot(part, &program->record) || node == use->last) {
			insert(splicer, node->end, "->%s", part_slot_name(part));
			return;
		}
	}
}

/* A function's address stays that of the original, which is what others compare it with. */
static void replace_name(struct splicer *splicer, struct node *name)
{
	struct definition *definition = unit_referenced(&splicer->program->unit, name);
	const char *copy = g_hash_table_lookup(splicer->copies, definition);

	if (copy && (!definition->body || node_is_called(name)))
		replace(splicer, name->start, name->end, "%s", copy);
}

static void splice_node(struct splicer *splicer, struct node *node)
{
	bool traced = is_traced(splicer, node), bits = traced && part_width(node->traced->part);

	/* libclang shows some nodes twice, such as the type of `T *a, *b`. */
	if (node->end <= splicer->at || node->start >= splicer->end)
		return;
	if (node->compared)
		insert(splicer, node->start, "%s(", splicer->identity);
	if (traced)
		insert(splicer, node->start, bits ? "LL_TRACE_FIELD((" : "LL_TRACE((");

	if (node->role == ROLE_TYPE)
		replace_type(splicer, node);
	else if (node->role == ROLE_BOUND)
		replace(splicer, node->start, node->end, "%s", "");
	else if (node->role)
		replace(splicer, node->start, node->end,
			node->role == ROLE_ELEMENT ? "ll_a" : "(&ll_a)");
	else if (node->kind == CXCursor_DeclRefExpr)
		replace_name(splicer, node);
	else if (node_is_function_name(node))
		replace(splicer, node->start, node->end, "\"%s\"",
			unit_owner(&splicer->program->unit, node)->name);
	else
		for_each_child(child, node)
			splice_node(splicer, child);

	if (node->use)
		replace_use(splicer, node->use);
	if (traced && !bits)
		close_trace(splicer, node);
	if (node->compared)
		insert(splicer, node->end, ")");
	splicer->compares |= node->compared;
}

/* The preprocessor turns each tab into one space, and leaves spaces as they were. */
static u32 indent_unit(const struct node *root)
{
	const struct node *first = root->last ? root->last->first : NULL;
	u32 spaces = 0;

	while (first && spaces < first->start && root->text[first->start - spaces - 1] == ' ')
		spaces++;
	return CLAMP(spaces, 1, MAX_INDENT);
}

char *splice_text(struct splicer *splicer, struct node *root, u32 start, u32 end)
{
	splicer->out = g_string_new(NULL);
	splicer->indent_unit = indent_unit(root);
	splicer->at = start;
	splicer->end = end;
	splice_node(splicer, root);
	copy_to(splicer, end);
	return pool_keep(pool_scratch(), g_string_free(g_steal_pointer(&splicer->out), false));
}
