// SPDX-License-Identifier: GPL-2.0
#include "measure/compiler.h"
#include "options.h"
#include "source/c/unit.h"

#define MAX_TEXT_BYTES (256U << 20)
#define VALUE_PREFIX "ll_value_"

struct parse_error {
	u32 offset;
	char *message;
};

/* What gcc's headers expand to and clang lacks. The stand-ins are parsed, never compiled. */
static const char *const parser_flags[] = {
	"-xc",
	"-undef",
	"-w",
	"-Wno-implicit",
	"-Wno-int-conversion",
	"-Wno-incompatible-function-pointer-types",
	"-ferror-limit=0",
	"-fbracket-depth=1024",
	"-D__malloc__(...)=__malloc__",
	"-D_Float32=float",
	"-D_Float32x=double",
	"-D_Float64=double",
	"-D_Float64x=long double",
	"-D_Float128=long double",
	"-D__builtin_tgmath=__builtin_constant_p_",
	"-D__atomic_load=__atomic_load_",
	"-D__atomic_store=__atomic_store_",
	"-D__atomic_exchange=__atomic_exchange_",
	"-D__atomic_compare_exchange=__atomic_compare_exchange_",
	"-D__atomic_fetch_add=__atomic_fetch_add_",
	"-D__atomic_fetch_sub=__atomic_fetch_sub_",
	"-D__atomic_fetch_and=__atomic_fetch_and_",
	"-D__atomic_fetch_or=__atomic_fetch_or_",
	"-D__atomic_fetch_xor=__atomic_fetch_xor_",
};

/* The flags of --cflags that change the dialect or the layout of a struct. */
static const char *const dialect_flags[] = {
	"-std=",	 "-fpack-struct",   "-fshort-enums",  "-funsigned-char",
	"-fsigned-char", "-fms-extensions", "-mms-bitfields", "-fshort-wchar",
};

static void definition_delete(void *pointer)
{
	struct definition *definition = pointer;

	if (definition->uses)
		g_ptr_array_unref(definition->uses);
	node_delete(definition->root);
	g_free(definition->array);
	g_free(definition->cause);
	g_free(definition->symbol);
	g_free(definition);
}

void refuse(struct definition *definition, const struct node *where, const char *remedy,
	    const char *format, ...)
{
	g_autofree char *place = NULL, *cause = NULL;
	va_list arguments;

	if (definition->cause)
		return;
	va_start(arguments, format);
	cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	place = node_place(where);
	definition->cause = g_strdup_printf("%s: %s", place, cause);
	definition->remedy = remedy;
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

static int parse(const struct unit *unit, const char *text, CXTranslationUnit *parsed)
{
	struct CXUnsavedFile file = { "layoutlab.c", text, strlen(text) };
	g_autoptr(GPtrArray) flags = g_ptr_array_new();
	g_auto(GStrv) given = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parser_flags); i++)
		g_ptr_array_add(flags, (void *)parser_flags[i]);
	g_shell_parse_argv(options.cflags ?: "", NULL, &given, NULL);
	for (char **flag = given; flag && *flag; flag++)
		for (size_t i = 0; i < ARRAY_SIZE(dialect_flags); i++)
			if (g_str_has_prefix(*flag, dialect_flags[i]))
				g_ptr_array_add(flags, *flag);
	if (clang.parseTranslationUnit2(unit->index, file.Filename,
					(const char *const *)flags->pdata, (int)flags->len, &file,
					1, 0, parsed))
		return bad_input(
			"%s: libclang cannot read it\n  Check --cflags, or try --cc clang.",
			unit->path);
	return 0;
}

/* Returns whether any is outside the system headers. */
static bool collect_errors(struct unit *unit)
{
	u32 nr = clang.getNumDiagnostics(unit->parsed);
	bool in_user_code = false;

	for (u32 i = 0; i < nr; i++) {
		CXDiagnostic diagnostic = clang.getDiagnostic(unit->parsed, i);
		CXSourceLocation location = clang.getDiagnosticLocation(diagnostic);

		if (clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
			struct parse_error error = {
				location_offset(location),
				clang_take(clang.getDiagnosticSpelling(diagnostic)),
			};

			g_array_append_val(unit->errors, error);
			in_user_code |= !clang.Location_isInSystemHeader(location);
		}
		clang.disposeDiagnostic(diagnostic);
	}
	return in_user_code;
}

bool unit_in_main_file(const struct unit *unit, CXCursor cursor)
{
	g_autofree char *file = NULL;
	CXString name;

	clang.getPresumedLocation(clang.getCursorLocation(cursor), &name, NULL, NULL);
	file = clang_take(name);
	return !strcmp(file, unit->path);
}

/* Most of a system header is never needed, so a tree is built at the first use. */
static struct definition *with_tree(struct unit *unit, struct definition *definition)
{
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
	for (u32 i = 0; i < unit->errors->len; i++) {
		const struct parse_error *error = &g_array_index(unit->errors, struct parse_error,
								 i);

		if (error->offset >= root->start && error->offset < root->end)
			refuse(definition, root, "Write it in C that clang takes too",
			       "libclang cannot read %s: %s", definition->name, error->message);
	}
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

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct definition *definition;
	struct unit *unit = data;

	if (cursor.kind == CXCursor_TypedefDecl ||
	    (cursor.kind == CXCursor_StructDecl && clang.isCursorDefinition(cursor)))
		g_array_append_val(unit->types, cursor);
	if (!defines_something(cursor))
		return CXChildVisit_Continue;

	definition = g_new0(struct definition, 1);
	definition->symbol = cursor_name(cursor);
	definition->name = definition->symbol;
	if (g_str_has_prefix(definition->symbol, ADAPTER_PREFIX))
		definition->name += strlen(ADAPTER_PREFIX);
	definition->cursor = cursor;
	if (g_hash_table_contains(unit->named, definition->symbol)) {
		definition_delete(definition);
		return CXChildVisit_Continue;
	}
	g_hash_table_insert(unit->named, definition->symbol, definition);
	definition->in_system_header =
		clang.Location_isInSystemHeader(clang.getCursorLocation(cursor));
	if (!definition->in_system_header) {
		definition->in_main_file = unit_in_main_file(unit, cursor);
		g_ptr_array_add(unit->definitions, with_tree(unit, definition));
	}
	return CXChildVisit_Continue;
}

static int parse_text(struct unit *unit)
{
	int err;

	unit->plain = g_strdup(unit->text);
	scan_directives(unit);
	err = parse(unit, unit->text, &unit->parsed);
	/* The user's compiler decides what is an error, and says it in the words that they know. */
	if (!err && collect_errors(unit))
		err = compiler_check_syntax(unit->path);
	if (!err)
		clang.visitChildren(clang.getTranslationUnitCursor(unit->parsed), add_declaration,
				    unit);
	return err;
}

static void forget_parse(struct unit *unit)
{
	for (u32 i = 0; i < unit->errors->len; i++)
		g_free(g_array_index(unit->errors, struct parse_error, i).message);
	g_array_set_size(unit->errors, 0);
	g_array_set_size(unit->types, 0);
	g_ptr_array_set_size(unit->definitions, 0);
	g_hash_table_remove_all(unit->named);
	g_clear_pointer(&unit->parsed, clang.disposeTranslationUnit);
	g_clear_pointer(&unit->plain, g_free);
}

int unit_read(struct unit *unit, const char *path)
{
	int err;

	/* The compiler would take such a name for an option, or for a file of options. */
	unit->path = g_strconcat(strchr("-@", *path) ? "./" : "", path, NULL);
	unit->includes = g_string_new(NULL);
	unit->definitions = g_ptr_array_new();
	unit->types = g_array_new(false, false, sizeof(CXCursor));
	unit->errors = g_array_new(false, false, sizeof(struct parse_error));
	unit->named = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, definition_delete);

	err = compiler_preprocess(unit->path, &unit->text) ?: clang_load();
	if (err)
		return err;
	if (strlen(unit->text) > MAX_TEXT_BYTES)
		return bad_input("%s: more than %u MiB once preprocessed\n"
				 "  Move the record and its loops to a file of their own.",
				 path, MAX_TEXT_BYTES >> 20);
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

struct definition *unit_owner(struct unit *unit, const struct node *node)
{
	g_autofree char *name = NULL;

	while (node->parent)
		node = node->parent;
	name = node_name(node);
	return unit_find(unit, name);
}

static enum CXChildVisitResult read_value(CXCursor cursor, CXCursor parent, CXClientData data)
{
	g_autofree char *name = NULL;
	u64 *values = data;

	if (cursor.kind == CXCursor_EnumDecl)
		return CXChildVisit_Recurse;
	if (cursor.kind != CXCursor_EnumConstantDecl)
		return CXChildVisit_Continue;
	name = cursor_name(cursor);
	if (g_str_has_prefix(name, VALUE_PREFIX) && g_ascii_isdigit(name[strlen(VALUE_PREFIX)]))
		values[strtoul(name + strlen(VALUE_PREFIX), NULL, 10)] =
			clang.getEnumConstantDeclValue(cursor);
	return CXChildVisit_Continue;
}

int unit_evaluate(const struct unit *unit, char *const *expressions, u32 nr, u64 *values)
{
	g_autoptr(GString) text = g_string_new(unit->text);
	CXTranslationUnit parsed;
	int err;

	for (u32 i = 0; i < nr; i++)
		g_string_append_printf(text, "\nenum { " VALUE_PREFIX "%u = %s };", i,
				       expressions[i]);
	err = parse(unit, text->str, &parsed);
	if (err)
		return err;
	clang.visitChildren(clang.getTranslationUnitCursor(parsed), read_value, values);
	clang.disposeTranslationUnit(parsed);
	return 0;
}
