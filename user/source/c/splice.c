// SPDX-License-Identifier: GPL-2.0 OR MIT-0
#include "source/c/splice.h"
#include "source/c/subscripts.h"

#define MAX_INDENT 8

/* Literals and pragmas, which stay as they are; line breaks; and what may need another word. */
#define TIDY_PATTERN                                                             \
	"\"(?:[^\"\\\\]|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)*+'|#[^\\n]*|\\s*\\n\\s*|" \
	"\\(\\(void ?\\*\\) ?0\\)|\\b(?:_Bool|restrict|register|typeof|_Alignof)\\b"

static const char *const shared_words[][2] = {
	{ "restrict", "__restrict" },  { "register", "" },	  { "typeof", "__typeof__" },
	{ "_Alignof", "__alignof__" }, { "((void *)0)", "NULL" }, { "((void*)0)", "NULL" },
};

struct style {
	const char *prefix;
	u32 unit;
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

static gboolean tidy_match(const GMatchInfo *match, GString *out, gpointer data)
{
	g_autofree char *found = g_match_info_fetch(match, 0);
	const struct style *style = data;
	const char *word = found;
	int end;

	g_match_info_fetch_pos(match, 0, NULL, &end);
	for (size_t i = 0; i < ARRAY_SIZE(shared_words); i++)
		if (!strcmp(found, shared_words[i][0]))
			word = shared_words[i][1];
	if (g_ascii_isspace(*found))
		append_break(out, found, g_match_info_get_string(match)[end], style->unit);
	else if (!strcmp(found, "_Bool"))
		g_string_append_printf(out, "%s_view_bool", style->prefix);
	else
		g_string_append(out, word);
	return false;
}

char *tidy(const char *text, const char *prefix, u32 unit)
{
	g_autoptr(GRegex) regex = g_regex_new(TIDY_PATTERN, G_REGEX_RAW, 0, NULL);
	struct style style = { prefix, unit };

	return g_regex_replace_eval(regex, text, -1, 0, 0, tidy_match, &style, NULL);
}

static void copy_to(struct splicer *splicer, u32 offset)
{
	if (offset <= splicer->at)
		return;
	g_string_append_len(splicer->out, splicer->program->unit.plain + splicer->at,
			    offset - splicer->at);
	splicer->at = offset;
}

static __printf(4, 5) void replace(struct splicer *splicer, u32 start, u32 end, const char *format,
				   ...)
{
	va_list arguments;

	copy_to(splicer, start);
	va_start(arguments, format);
	g_string_append_vprintf(splicer->out, format, arguments);
	va_end(arguments);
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
		is_record(splicer->program, name->type) ? "struct %s_view" :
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
		g_autofree char *name = node->kind == CXCursor_MemberRefExpr ? node_name(node) :
									       NULL;
		u32 start = location_offset(clang.getCursorLocation(node->cursor));

		if (node->kind == CXCursor_ArraySubscriptExpr) {
			u32 index = 0;

			subscript_of(node_inner(node->first), &index);
			name = g_strdup_printf("%u", index);
		}
		if (!name || !*name)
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
	g_autoptr(GString) out = g_string_new(NULL);

	splicer->out = out;
	splicer->at = start;
	splicer->end = end;
	splice_node(splicer, root);
	copy_to(splicer, end);
	splicer->out = NULL;
	return tidy(out->str, splicer->prefix, indent_unit(root));
}
