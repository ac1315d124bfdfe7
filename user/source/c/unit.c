// SPDX-License-Identifier: GPL-2.0
#include "build/cflags.h"
#include "source/c/unit.h"

#define PARSED_NAME "layoutlab.c"
#define MAX_TEXT_BYTES (256U << 20)

static bool takes_obstacles(const struct definition *definition)
{
	return !definition->abandoned && definition->obstacles->entries.nr <= MAX_OBSTACLES;
}

void refuse_place(struct definition *definition, const char *place, const char *remedy,
		  const char *cause)
{
	if (takes_obstacles(definition))
		diagnose(definition->obstacles, DIAGNOSTIC_BAD_INPUT, cause, remedy, place);
}

void refuse(struct definition *definition, const struct node *where, const char *remedy,
	    const char *format, ...)
{
	size_t nr = definition->obstacles->entries.nr;

	if (!takes_obstacles(definition))
		return;
	for (size_t i = 0; i < nr; i++)
		if (where->start < definition->refused[i].end &&
		    definition->refused[i].start < where->end &&
		    !strcmp(node_place(where), definition->obstacles->entries.at[i]->place))
			return;
	refuse_place(definition, node_place(where), remedy, intern_take(format_arguments(format)));
	if (definition->obstacles->entries.nr > nr) {
		definition->refused[nr].start = where->start;
		definition->refused[nr].end = where->end;
	}
}

void refuse_node(struct definition *definition, const struct node *node, const char *remedy,
		 const char *what)
{
	refuse(definition, node, remedy, "%s %s", node_text(node), what);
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
	const char *pending = NULL;
	bool in_system = false;
	size_t len;

	for (char *line = unit->text; *line; line += len + (line[len] == '\n')) {
		char *plain = unit->plain + (line - unit->text);

		len = strcspn(line, "\n");
		if (g_str_has_prefix(line, "#include") || g_str_has_prefix(line, "#import")) {
			pending = NULL;
			if (!in_system && g_str_has_prefix(line, "#include <"))
				pending = pool_printf(unit->keeper, "%.*s\n",
						      (int)strcspn(line, ">\n") + 1, line);
			memset(line, ' ', len);
			memset(plain, ' ', len);
		} else if (line[0] == '#' && line[1] == ' ' && g_ascii_isdigit(line[2])) {
			in_system = marker_has(line, len, '3');
			if (pending && in_system && marker_has(line, len, '1')) {
				list_add(unit->keeper, unit->includes, pending);
				pending = NULL;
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
		{ DIALECT_PRELUDE, dialect->prelude, strlen(dialect->prelude) },
	};

	return clang.parseTranslationUnit2(unit->index, files->Filename, dialect->flags.at,
					   (int)dialect->flags.nr, files, ARRAY_SIZE(files), 0,
					   &unit->parsed) ?
		       -EINVAL :
		       0;
}

/* The offsets of the prelude are not those of the text. */
static bool is_stand_in(CXSourceLocation location)
{
	return g_str_has_prefix(location_place(location), DIALECT_PRELUDE);
}

static void collect_errors(struct unit *unit)
{
	u32 nr = clang.getNumDiagnostics(unit->parsed);

	for (u32 i = 0; i < nr; i++) {
		CXDiagnostic diagnostic = clang.getDiagnostic(unit->parsed, i);
		CXSourceLocation location = clang.getDiagnosticLocation(diagnostic);

		if (clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
		    !is_stand_in(location))
			list_add_new(&unit->pool, unit->errors, location_offset(location),
				     location_place(location),
				     clang_take(clang.getDiagnosticSpelling(diagnostic)),
				     clang.Location_isInSystemHeader(location));
		clang.disposeDiagnostic(diagnostic);
	}
}

CXSourceLocation unit_location(const struct unit *unit, u32 offset)
{
	return clang.getLocationForOffset(unit->parsed, clang.getFile(unit->parsed, PARSED_NAME),
					  offset);
}

bool unit_in_main_file(const struct unit *unit, CXCursor cursor)
{
	CXString name;

	clang.getPresumedLocation(clang.getCursorLocation(cursor), &name, NULL, NULL);
	return !strcmp(clang_take(name), unit->path);
}

const struct parse_error *unit_error_in(const struct unit *unit, CXCursor cursor)
{
	CXSourceRange extent = clang.getCursorExtent(cursor);
	u32 start = location_offset(clang.getRangeStart(extent));
	u32 end = location_offset(clang.getRangeEnd(extent));

	return list_find(error, unit->errors,
			 error->offset >= start && error->offset < end &&
				 !is_stand_in(clang.getCursorLocation(cursor)));
}

/* Most of a system header is never needed, so a tree is built at the first use. */
static struct definition *with_tree(struct unit *unit, struct definition *definition)
{
	const struct parse_error *error;
	bool too_deep = false;
	struct node *root;

	if (!definition || definition->root)
		return definition;
	root = node_new(&unit->pool, definition->cursor, unit->plain, &too_deep);
	definition->root = root;
	definition->obstacles = diagnostics_new(&unit->pool);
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
	const char *symbol = cursor_name(cursor);
	struct definition *definition;

	if (g_hash_table_contains(unit->named, symbol))
		return;
	definition = pool_object(&unit->pool, struct definition, symbol, symbol, cursor);
	if (g_str_has_prefix(symbol, ADAPTER_PREFIX))
		definition->name += strlen(ADAPTER_PREFIX);
	g_hash_table_insert(unit->named, (void *)symbol, definition);
	definition->in_system_header = cursor_in_system_header(cursor);
	if (!definition->in_system_header) {
		definition->in_main_file = unit_in_main_file(unit, cursor);
		list_add(&unit->pool, unit->definitions, with_tree(unit, definition));
	}
}

int unit_parse(struct unit *unit)
{
	struct cursors all;
	int err;

	unit->plain = pool_keep(&unit->pool, g_strdup(unit->text));
	unit->named = pool_table(&unit->pool, g_str_hash, g_str_equal);
	scan_directives(unit);
	unit->index = clang.createIndex(0, 0);
	err = parse(unit);
	if (err)
		return err;
	collect_errors(unit);
	all = cursor_children(clang.getTranslationUnitCursor(unit->parsed));
	for_each(cursor, all) {
		if (cursor->kind == CXCursor_TypedefDecl ||
		    ((cursor->kind == CXCursor_StructDecl || cursor->kind == CXCursor_UnionDecl) &&
		     clang.isCursorDefinition(*cursor)))
			list_add(&unit->pool, unit->types, pool_copy(&unit->pool, *cursor));
		if (defines_something(*cursor))
			add_definition(unit, *cursor);
	}
	/* A loop may step a variable of a file that is linked in, just as it may one of its own. */
	if (cflags_have_inputs(unit->compiler->settings))
		for_each(cursor, all)
			if (cursor->kind == CXCursor_VarDecl &&
			    type_size(clang.getCursorType(*cursor)))
				add_definition(unit, *cursor);
	return 0;
}

static void unit_clear(void *pointer)
{
	struct unit *unit = pointer;

	pool_clear(&unit->pool);
	g_clear_pointer(&unit->parsed, clang.disposeTranslationUnit);
	g_clear_pointer(&unit->index, clang.disposeIndex);
	g_free(unit->text);
}

int unit_init(struct unit *unit, struct pool *keeper, struct compiler *compiler, const char *path,
	      char *text)
{
	*unit = (struct unit){ compiler, keeper, path, text };
	pool_adopt(keeper, unit, unit_clear);
	if (strlen(text) > MAX_TEXT_BYTES)
		return bad_input(compiler->diagnostics,
				 phrase("more than %u MiB once preprocessed", MAX_TEXT_BYTES >> 20),
				 "Move the record and its loops to a file of their own.",
				 .place = path);
	unit->dialect = dialect_of(compiler, keeper);
	return clang_load(compiler->diagnostics);
}

/* The user's compiler decides what is an error, and says it in the words that they know. */
static int parse_and_check(struct unit *unit)
{
	if (unit_parse(unit))
		return bad_input(unit->compiler->diagnostics, "libclang cannot read it",
				 "Check --cflags, or try --cc clang.", .place = unit->path);
	if (list_find(error, unit->errors, !error->in_system_header))
		return compiler_check_syntax(unit->compiler, unit->path);
	return 0;
}

int unit_read(struct unit *unit, struct pool *keeper, struct compiler *compiler, const char *path)
{
	/* The compiler would take such a name for an option, or for a file of options. */
	const char *name = pool_printf(keeper, "%s%s", strchr("-@", *path) ? "./" : "", path);
	char *text = NULL;
	int err = compiler_preprocess(compiler, name, &text);

	if (err) {
		g_free(text);
		return err;
	}
	return unit_init(unit, keeper, compiler, name, text) ?: parse_and_check(unit);
}

int unit_append(struct unit *unit, const char *text)
{
	char *longer = g_strconcat(unit->text, text, NULL);

	unit_clear(unit);
	unit->text = longer;
	unit->definitions = (struct definitions){};
	unit->types.any = (struct any_list){};
	unit->errors.any = (struct any_list){};
	return parse_and_check(unit);
}

struct definition *unit_find(struct unit *unit, const char *name)
{
	return with_tree(unit, g_hash_table_lookup(unit->named, name));
}

struct definition *unit_referenced(struct unit *unit, struct node *node)
{
	if (node->kind != CXCursor_DeclRefExpr || node->resolved)
		return node->referenced;
	node->resolved = true;
	if (clang.getCursorLinkage(node_declaration(node)) <= CXLinkage_NoLinkage)
		return NULL;
	node->referenced = unit_find(unit, node_name(node));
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
	while (node->parent)
		node = node->parent;
	return unit_find(unit, node_name(node));
}
