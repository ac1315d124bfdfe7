// SPDX-License-Identifier: GPL-2.0
#include "rewrite/vectorise.h"

#include "base/embed.h"
#include "rewrite/text/token.h"

EMBED_FILE(vectorise_text, "user/rewrite/templates/vectorise.h.in");

#define FIRST_GCC 12

/* The macros that the file's own compiler and flags define, each on a line. */
static int list_macros(const struct facts *facts, const struct facts_file *file,
		       const char **macros)
{
	struct compiler_run run = { file->compilation };
	int err = project_run_compiler(facts->project, (struct new_files){}, names_of("-E", "-dM"),
				       &run, 1);

	*macros = phrase_take(run.out) ?: "";
	g_free(run.err);
	return err;
}

static bool defines(const char *macros, const char *name)
{
	return strstr(macros, phrase("#define %s ", name));
}

/* Why the macro would be empty, or NULL. */
static const char *why_not(const char *macros)
{
	const char *version = strstr(macros, "#define __GNUC__ ");

	if (defines(macros, "__FAST_MATH__") || defines(macros, "__ASSOCIATIVE_MATH__"))
		return "with -ffast-math, vector code could round differently";
	if (defines(macros, "__FP_FAST_FMA"))
		return "with these flags, vector code could fuse other multiplications and additions";
	if (defines(macros, "__clang__") || !version ||
	    strtol(version + strlen("#define __GNUC__ "), NULL, 10) < FIRST_GCC)
		return "that needs gcc " G_STRINGIFY(FIRST_GCC) " or later";
	if (!defines(macros, "__x86_64__") || !defines(macros, "__gnu_linux__") ||
	    !defines(macros, "__SSE2_MATH__"))
		return "that needs x86-64 and glibc";
	if (!defines(macros, "__OPTIMIZE__") || defines(macros, "__SANITIZE_ADDRESS__") ||
	    defines(macros, "__SANITIZE_THREAD__"))
		return "that needs an optimised build without sanitisers";
	return NULL;
}

static bool is_loop(const struct node *node)
{
	return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
	       (node->kind == CXCursor_DoStmt && !node_is_constant_of(node->last, 0));
}

/* Neither an inline definition nor a function with its own target or labels' addresses has clones. */
static bool can_be_cloned(const struct definition *function)
{
	const struct node *root = function->root;
	const char *head = phrase("%.*s", function->body->start - root->start,
				  root->text + root->start);

	/* A static program calls main() before the clone has been chosen. */
	if (!strcmp(function->name, "main"))
		return false;
	if (clang.Cursor_isFunctionInlined(function->cursor) &&
	    clang.Cursor_getStorageClass(function->cursor) != CX_SC_Static)
		return false;
	return !g_regex_match_simple(
		       "\\b(__)?(always_inline|target|target_clones|optimize|weak|constructor|destructor)(__)?\\b",
		       head, G_REGEX_RAW, 0) &&
	       !node_find(each, function->body,
			  each->kind == CXCursor_AddrLabelExpr ||
				  (each->kind == CXCursor_CallExpr &&
				   node_is_named(each, "_*(sig)?setjmp")));
}

static const char *choose_name(struct edits *edits)
{
	const char *name = "VECTORISED";

	for (u32 n = 2; edits_name_is_taken(edits, name); n++)
		name = phrase("VECTORISED_%u", n);
	return name;
}

/* Without the first line, which would be taken for the licence of the whole file. */
static const char *definition_of(const char *name)
{
	g_autoptr(GString) text = g_string_new(strchr(vectorise_text, '\n') + 1);

	g_string_replace(text, "@NAME@", name, 0);
	return phrase("%s", text->str);
}

int vectorise_functions(struct edits *edits, const struct facts *facts, struct names names,
			struct diagnostics *obstacles, struct names *notes)
{
	const char *macro = choose_name(edits);
	struct names done = {};

	for_each(file, facts->files) {
		struct definitions chosen = list_select(
			each, file->unit.definitions,
			each->body && names_have(names, each->name) && !is_refused(each) &&
				node_find(node, each->body, is_loop(node)) && can_be_cloned(each));
		const char *macros = NULL, *path = NULL;
		int err = chosen.nr ? list_macros(facts, file, &macros) : 0;

		if (err)
			return err;
		for_each(function, chosen) {
			struct stretch whole = stretch_of(file, function->root);
			struct facts_place place = facts_place(facts, file, whole.start);

			if (why_not(macros))
				return bad_input(obstacles,
						 phrase("%s() cannot be vectorised: %s",
							function->name, why_not(macros)),
						 .place = phrase("%s:%u", place.path, place.line));
			if (place.path != path)
				edits_add_before(edits, whole, definition_of(macro));
			path = edits_is_conditional(edits, whole) && place.path != path ?
				       NULL :
				       place.path;
			edits_replace(edits, whole, phrase("%s\n@0", macro));
			if (!names_have(done, phrase("%s()", function->name)))
				names_add(&done, phrase("%s()", function->name));
		}
	}
	if (!done.nr)
		return bad_input(obstacles,
				 phrase("no function with a loop can be vectorised among %s",
					phrase_list(names)));
	names_add(notes, phrase("The macro %s turns vector code on for %s. Results stay the same.",
				macro, phrase_list(done)));
	return 0;
}
