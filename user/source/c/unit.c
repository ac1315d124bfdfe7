// SPDX-License-Identifier: GPL-2.0
#include "build/cflags.h"
#include "build/compiler.h"
#include "source/c/unit.h"

#define PARSED_NAME "layoutlab.c"
#define MAX_TEXT_BYTES (256U << 20)

static void definition_delete(void *pointer)
{
	struct definition *definition = pointer;

	if (definition->uses)
		g_ptr_array_unref(definition->uses);
	node_delete(definition->root);
	g_free(definition->array);
	diagnostics_clear(&definition->obstacles);
	g_free(definition->symbol);
	g_free(definition);
}

static bool takes_obstacles(const struct definition *definition)
{
	return !definition->abandoned && definition->obstacles.entries.nr <= MAX_OBSTACLES;
}

void refuse_place(struct definition *definition, const char *place, const char *remedy,
		  const char *cause)
{
	if (takes_obstacles(definition))
		diagnose(&definition->obstacles, DIAGNOSTIC_BAD_INPUT, cause, remedy, place);
}

void refuse(struct definition *definition, const struct node *where, const char *remedy,
	    const char *format, ...)
{
	g_autofree char *place = NULL, *cause = NULL;
	size_t nr = definition->obstacles.entries.nr;

	if (!takes_obstacles(definition))
		return;
	place = node_place(where);
	for (size_t i = 0; i < nr; i++)
		if (where->start < definition->refused[i].end &&
		    definition->refused[i].start < where->end &&
		    !strcmp(place, definition->obstacles.entries.at[i]->place))
			return;
	cause = format_arguments(format);
	refuse_place(definition, place, remedy, cause);
	if (definition->obstacles.entries.nr > nr) {
		definition->refused[nr].start = where->start;
		definition->refused[nr].end = where->end;
	}
}

void refuse_node(struct definition *definition, const struct node *node, const char *remedy,
		 const char *what)
{
	g_autofree char *text = node_text(node);

	refuse(definition, node, remedy, "%s %s", text, what);
}

/* The flags after a line marker's file name: 1 enters a file, and 3 is a system header. */
static bool marker_has(const char *line, size_t len, char flag)
{
	const char *flags = memrchr(line, '"', len);

	return flags && memchr(flags, flag, line + len - flags);
}

/* Collects and removes the #include lines that the preprocessor was asked to leave. */
static void scan_directives(struct unit *unit)
{
	g_autofree char *pending = NULL;
	bool in_system = false;
	size_t len;

	for (char *line = unit->text; *line; line += len + (line[len] == '\n')) {
		char *plain = unit->plain + (line - unit->text);

		len = strcspn(line, "\n");
		if (g_str_has_prefix(line, "#include") || g_str_has_prefix(line, "#import")) {
			g_clear_pointer(&pending, g_free);
			if (!in_system && g_str_has_prefix(line, "#include <"))
				pending = g_strndup(line, strcspn(line, ">\n") + 1);
			memset(line, ' ', len);
			memset(plain, ' ', len);
		} else if (line[0] == '#' && line[1] == ' ' && g_ascii_isdigit(line[2])) {
			in_system = marker_has(line, len, '3');
			if (pending && in_system && marker_has(line, len, '1')) {
				g_string_append_printf(unit->includes, "%s\n", pending);
				g_clear_pointer(&pending, g_free);
			}
			memset(plain, '\f', len);
		}
	}
}

static int parse(struct unit *unit)
{
	const struct dialect *dialect = &unit->dialect;
	g_autofree char *text = dialect_text(unit->text);
	struct CXUnsavedFile files[] = {
		{ PARSED_NAME, text, strlen(text) },
		{ DIALECT_PRELUDE, dialect->prelude->str, dialect->prelude->len },
	};

	if (clang.parseTranslationUnit2(unit->index, files->Filename,
					(const char *const *)dialect->flags->pdata,
					(int)dialect->flags->len, files, ARRAY_SIZE(files), 0,
					&unit->parsed))
		return bad_input(unit->compiler->diagnostics, "libclang cannot read it",
				 "Check --cflags, or try --cc clang.", .place = unit->path);
	return 0;
}

/* The offsets of the prelude are not those of the text. */
static bool is_stand_in(CXSourceLocation location)
{
	g_autofree char *place = location_place(location);

	return g_str_has_prefix(place, DIALECT_PRELUDE);
}

/* Returns whether any is outside the system headers. */
static bool collect_errors(struct unit *unit)
{
	u32 nr = clang.getNumDiagnostics(unit->parsed);
	bool in_user_code = false;

	for (u32 i = 0; i < nr; i++) {
		CXDiagnostic diagnostic = clang.getDiagnostic(unit->parsed, i);
		CXSourceLocation location = clang.getDiagnosticLocation(diagnostic);

		if (clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
		    !is_stand_in(location)) {
			struct parse_error error = {
				location_offset(location),
				location_place(location),
				clang_take(clang.getDiagnosticSpelling(diagnostic)),
			};

			g_array_append_val(unit->errors, error);
			in_user_code |= !clang.Location_isInSystemHeader(location);
		}
		clang.disposeDiagnostic(diagnostic);
	}
	return in_user_code;
}

CXSourceLocation unit_location(const struct unit *unit, u32 offset)
{
	return clang.getLocationForOffset(unit->parsed, clang.getFile(unit->parsed, PARSED_NAME),
					  offset);
}

bool unit_in_main_file(const struct unit *unit, CXCursor cursor)
{
	g_autofree char *file = NULL;
	CXString name;

	clang.getPresumedLocation(clang.getCursorLocation(cursor), &name, NULL, NULL);
	file = clang_take(name);
	return !strcmp(file, unit->path);
}

const struct parse_error *unit_error_in(const struct unit *unit, CXCursor cursor)
{
	CXSourceRange extent = clang.getCursorExtent(cursor);
	u32 start = location_offset(clang.getRangeStart(extent));
	u32 end = location_offset(clang.getRangeEnd(extent));

	for (u32 i = 0; i < unit->errors->len && !is_stand_in(clang.getCursorLocation(cursor));
	     i++) {
		const struct parse_error *error = &g_array_index(unit->errors, struct parse_error,
								 i);

		if (error->offset >= start && error->offset < end)
			return error;
	}
	return NULL;
}

/* Most of a system header is never needed, so a tree is built at the first use. */
static struct definition *with_tree(struct unit *unit, struct definition *definition)
{
	const struct parse_error *error;
	bool too_deep = false;
	struct node *root;

	if (!definition || definition->root)
		return definition;
	root = node_new(definition->cursor, unit->plain, &too_deep);
	definition->root = root;
	if (root->kind == CXCursor_FunctionDecl)
		definition->body = root->last ?: root;
	if (too_deep)
		refuse(definition, root, "Split the expression", "%s() nests more than %d deep",
		       definition->name, MAX_SYNTAX_DEPTH);
	error = unit_error_in(unit, definition->cursor);
	if (error && !too_deep)
		refuse_place(definition, error->place, "Write it in C that clang takes too",
			     phrase("libclang cannot read %s: %s", definition->name,
				    error->message));
	definition->abandoned = is_refused(definition);
	return definition;
}

static bool defines_something(CXCursor cursor)
{
	if (cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl)
		return false;
	/* To libclang a variable without an initialiser is not a definition. */
	return clang.isCursorDefinition(cursor) ||
	       (cursor.kind == CXCursor_VarDecl &&
		clang.Cursor_getStorageClass(cursor) != CX_SC_Extern &&
		clang.Cursor_isNull(clang.getCursorDefinition(cursor)));
}

static void add_definition(struct unit *unit, CXCursor cursor)
{
	struct definition *definition;

	definition = g_new0(struct definition, 1);
	definition->symbol = cursor_name(cursor);
	definition->name = definition->symbol;
	if (g_str_has_prefix(definition->symbol, ADAPTER_PREFIX))
		definition->name += strlen(ADAPTER_PREFIX);
	definition->cursor = cursor;
	if (g_hash_table_contains(unit->named, definition->symbol)) {
		definition_delete(definition);
		return;
	}
	g_hash_table_insert(unit->named, definition->symbol, definition);
	definition->in_system_header =
		clang.Location_isInSystemHeader(clang.getCursorLocation(cursor));
	if (!definition->in_system_header) {
		definition->in_main_file = unit_in_main_file(unit, cursor);
		g_ptr_array_add(unit->definitions, with_tree(unit, definition));
	}
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct unit *unit = data;

	if (cursor.kind == CXCursor_TypedefDecl ||
	    ((cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_UnionDecl) &&
	     clang.isCursorDefinition(cursor)))
		g_array_append_val(unit->types, cursor);
	if (defines_something(cursor))
		add_definition(unit, cursor);
	return CXChildVisit_Continue;
}

/* A loop may step a variable of a file that is linked in, just as it may one of its own. */
static enum CXChildVisitResult add_extern(CXCursor cursor, CXCursor parent, CXClientData unit)
{
	if (cursor.kind == CXCursor_VarDecl && type_size(clang.getCursorType(cursor)))
		add_definition(unit, cursor);
	return CXChildVisit_Continue;
}

static int parse_text(struct unit *unit)
{
	int err;

	unit->plain = g_strdup(unit->text);
	scan_directives(unit);
	err = parse(unit);
	/* The user's compiler decides what is an error, and says it in the words that they know. */
	if (!err && collect_errors(unit))
		err = compiler_check_syntax(unit->compiler, unit->path);
	if (!err)
		clang.visitChildren(clang.getTranslationUnitCursor(unit->parsed), add_declaration,
				    unit);
	if (!err && cflags_have_inputs(unit->compiler->settings))
		clang.visitChildren(clang.getTranslationUnitCursor(unit->parsed), add_extern, unit);
	return err;
}

static void forget_parse(struct unit *unit)
{
	for (u32 i = 0; i < unit->errors->len; i++) {
		g_free(g_array_index(unit->errors, struct parse_error, i).place);
		g_free(g_array_index(unit->errors, struct parse_error, i).message);
	}
	g_array_set_size(unit->errors, 0);
	g_array_set_size(unit->types, 0);
	g_ptr_array_set_size(unit->definitions, 0);
	g_hash_table_remove_all(unit->named);
	g_clear_pointer(&unit->parsed, clang.disposeTranslationUnit);
	g_clear_pointer(&unit->plain, g_free);
}

int unit_read(struct unit *unit, struct compiler *compiler, const char *path)
{
	int err;

	/* The compiler would take such a name for an option, or for a file of options. */
	unit->path = g_strconcat(strchr("-@", *path) ? "./" : "", path, NULL);
	unit->compiler = compiler;
	unit->includes = g_string_new(NULL);
	unit->definitions = g_ptr_array_new();
	unit->types = g_array_new(false, false, sizeof(CXCursor));
	unit->errors = g_array_new(false, false, sizeof(struct parse_error));
	unit->named = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, definition_delete);

	err = compiler_preprocess(compiler, unit->path, &unit->text) ?:
		      clang_load(compiler->diagnostics);
	if (err)
		return err;
	if (strlen(unit->text) > MAX_TEXT_BYTES)
		return bad_input(compiler->diagnostics,
				 phrase("more than %u MiB once preprocessed", MAX_TEXT_BYTES >> 20),
				 "Move the record and its loops to a file of their own.",
				 .place = path);
	dialect_init(compiler, &unit->dialect);
	unit->index = clang.createIndex(0, 0);
	return parse_text(unit);
}

int unit_append(struct unit *unit, const char *text)
{
	g_autofree char *before = unit->text;

	forget_parse(unit);
	unit->text = g_strconcat(before, text, NULL);
	return parse_text(unit);
}

void unit_clear(struct unit *unit)
{
	forget_parse(unit);
	g_array_unref(unit->errors);
	g_array_unref(unit->types);
	g_ptr_array_unref(unit->definitions);
	g_hash_table_unref(unit->named);
	g_string_free(unit->includes, true);
	g_clear_pointer(&unit->index, clang.disposeIndex);
	dialect_clear(&unit->dialect);
	g_free(unit->text);
	g_free(unit->path);
}

struct definition *unit_find(struct unit *unit, const char *name)
{
	return with_tree(unit, g_hash_table_lookup(unit->named, name));
}

struct definition *unit_referenced(struct unit *unit, struct node *node)
{
	g_autofree char *name = NULL;

	if (node->kind != CXCursor_DeclRefExpr || node->resolved)
		return node->referenced;
	node->resolved = true;
	if (clang.getCursorLinkage(node_declaration(node)) <= CXLinkage_NoLinkage)
		return NULL;
	name = node_name(node);
	node->referenced = unit_find(unit, name);
	return node->referenced;
}

struct definition *unit_callee(struct unit *unit, struct node *node)
{
	struct definition *callee = NULL;

	if (node->kind == CXCursor_CallExpr)
		callee = unit_referenced(unit, node_inner(node->first));
	return callee && callee->body && !callee->in_system_header ? callee : NULL;
}

struct node *unit_parameter_for(struct unit *unit, struct node *node)
{
	struct definition *callee = node->parent ? unit_callee(unit, node->parent) : NULL;

	return callee ? node_parameter(callee->root, node_argument_number(node)) : NULL;
}

struct definition *unit_owner(struct unit *unit, const struct node *node)
{
	g_autofree char *name = NULL;

	while (node->parent)
		node = node->parent;
	name = node_name(node);
	return unit_find(unit, name);
}
