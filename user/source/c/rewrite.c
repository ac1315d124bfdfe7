// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Writes the copies of a loop and of what it calls, and cuts a whole-array loop into its parts. */
#include "source/c/array.h"
#include "source/c/record.h"
#include "source/c/splice.h"

static const char *type_text(const struct splicer *splicer, CXType type)
{
	const char *name = type_name(type);

	if (record_is_pointer(splicer->program, type))
		return phrase("%sstruct %s_view *",
			      type_is_const(type_target(type)) ? "const " : "", splicer->prefix);
	return splice_type_name(splicer,
				strpbrk(name, "([") ? phrase("__typeof__(%s)", name) : name);
}

/* The parenthesis after the name. */
static u32 parameters_start(const struct definition *function)
{
	const char *text = function->root->text;

	return strchr(text + location_offset(clang.getCursorLocation(function->cursor)), '(') -
	       text;
}

static void print_copy(struct splicer *splicer, GString *out, struct definition *definition,
		       const char *name)
{
	struct node *root = definition->root;

	if (definition->body)
		g_string_append_printf(
			out, "\nstatic inline %s%s\n%s%s\n",
			definition->has_views ? "__attribute__((__always_inline__)) " : "",
			type_text(splicer, clang.getResultType(root->type)), name,
			splice_text(splicer, root, parameters_start(definition), root->end));
	else
		g_string_append_printf(out, "\nstatic %s %s = %s;\n",
				       type_text(splicer, root->type), name,
				       splice_text(splicer, root, root->last->start, root->end));
}

static void print_copies(struct splicer *splicer, GString *out, const struct body *body)
{
	for_each(definition, body->reach) {
		const char *loop = body->function->name, *name;

		if (definition->array || !statics_needs_copy(splicer->program, body, definition))
			continue;
		if (definition == body->function)
			name = phrase("%s_%s_visit", splicer->prefix, loop);
		else
			name = phrase("%s_%s_with_%s", splicer->prefix, loop, definition->name);
		print_copy(splicer, out, definition, name);
		g_hash_table_insert(splicer->copies, definition, (void *)name);
	}
}

static void read_scalars(struct splicer *splicer, const struct body *body, struct c_pass *pass)
{
	const struct node *parameter;

	pass->parameters = "";
	pass->arguments = "";
	for (int n = body->first_scalar; (parameter = node_parameter(body->function->root, n));
	     n++) {
		pass->parameters = phrase("%s, %s %s", pass->parameters,
					  type_text(splicer, parameter->type),
					  node_name(parameter));
		pass->arguments = phrase("%s, %s", pass->arguments, node_name(parameter));
	}
}

/* Whether the variable is still mentioned once the loop's header and records[i] are gone. */
static bool survives(const struct definition *function, CXCursor variable)
{
	const struct array_loop *array = function->array;

	return node_find(node, function->body,
			 node_refers_to(node, variable) && !node_user(node)->role &&
				 !array_in_header(array, node));
}

static void declare_parameters(struct splicer *splicer, const struct definition *function,
			       GString *before)
{
	const struct array_loop *array = function->array;

	/* All that is left to do with the array's address is to find that it is not null. */
	if (survives(function, array->records->cursor))
		g_string_append_printf(before, "\tconst void *%s = &ll_n;\n",
				       node_name(array->records));
	if (survives(function, array->count->cursor))
		g_string_append_printf(before, "\t%s %s = ll_n;\n",
				       type_text(splicer, array->count->type),
				       node_name(array->count));
}

/* A pragma just before the loop was meant for that loop. */
static char *text_before_loop(struct splicer *splicer, const struct definition *function)
{
	char *text = splice_text(splicer, function->root, function->body->start + 1,
				 function->array->loop->start);
	char *line;

	while ((line = strrchr(g_strchomp(text), '\n')) && line[strspn(line, "\n\t")] == '#')
		*line = '\0';
	return text;
}

static void cut_array_loop(struct splicer *splicer, const struct definition *function,
			   struct c_pass *pass)
{
	const struct array_loop *array = function->array;
	struct node *root = function->root, *init = array->loop->first;
	bool declared = init->kind == CXCursor_DeclStmt;
	const char *head = text_before_loop(splicer, function);
	const char *start = splice_text(splicer, root, init->start,
					(declared ? init->first : init)->end);
	/* The extent of an expression statement stops short of its semicolon. */
	u32 end = array->loop->end + strspn(root->text + array->loop->end, "\n\f ");
	bool open = root->text[array->loop->end - 1] != ';' && root->text[end] == ';';
	const char *body = splice_text(splicer, root, array->body->start,
				       open ? end + 1 : array->loop->end);
	char *tail = splice_text(splicer, root, open ? end + 1 : array->loop->end,
				 function->body->end - 1);
	g_autoptr(GString) before = g_string_new(NULL), visit = g_string_new("do { ");
	bool counts = !array->walks_pointer && (!declared || survives(function, array->counter));

	declare_parameters(splicer, function, before);
	g_string_append_printf(before, "%s\n", head + strspn(head, "\n"));
	if (counts)
		g_string_append_printf(before, "\t{\n\t%s;\n", start);
	if (array->walks_pointer)
		g_string_append_printf(visit, "%.*s= &ll_a; ", (int)strcspn(start, "="), start);
	g_string_append_printf(visit, counts && array->continues ? "do %s while (0);" : "%s", body);
	if (counts)
		g_string_append_printf(visit, " %s++;", cursor_name(array->counter));

	pass->whole = true;
	pass->before = phrase("%s", before->str);
	pass->visit = phrase("%s } while (0)", visit->str);
	pass->after = phrase("%s%s\n", counts ? "\t}\n" : "",
			     g_strchomp(tail) + strspn(tail, "\n"));
}

/* Two views of one record are two objects, but they point to the same fields. */
static const char *identity_function(const struct splicer *splicer, const struct body *body)
{
	return phrase("\nstatic inline __attribute__((__always_inline__)) const void *\n"
		      "%s(const struct %s_view *record)\n"
		      "{\n\treturn record ? record->%s : NULL;\n}\n",
		      splicer->identity, splicer->prefix,
		      splicer->program->view_members[body->loop.first_field]);
}

struct c_pass rewrite_body(struct program *program, const struct body *body, const char *prefix,
			   bool traced)
{
	g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
	struct splicer splicer = { program, prefix, copies,
				   phrase("%s_%s_identity", prefix, body->function->name),
				   .traced = traced };
	CXType result = clang.getResultType(body->function->root->type);
	g_autoptr(GString) helpers = g_string_new(NULL);
	struct c_pass pass = { .before = "", .after = "" };

	print_copies(&splicer, helpers, body);
	read_scalars(&splicer, body, &pass);
	alias_find(program, body, &pass);
	pass.adds_up = type_is_number(result);
	if (type_size(result))
		pass.result = type_text(&splicer, result);
	if (body->function->array)
		cut_array_loop(&splicer, body->function, &pass);
	else
		pass.visit = phrase("%s(&ll_a%s%s)",
				    (char *)g_hash_table_lookup(copies, body->function),
				    body->loop.pair ? ", &ll_b" : "", pass.arguments);
	pass.helpers = phrase("%s%s", splicer.compares ? identity_function(&splicer, body) : "",
			      helpers->str);
	return pass;
}

/* The copy is preprocessed already, so a name in it that is a macro by now must not expand again. */
static void set_macros_aside(struct program *program, const struct body *body, struct c_pass *pass)
{
	g_autofree char *macros = NULL;

	pass->closing = "";
	if (compiler_list_macros(program->experiment->compiler, program->unit.path, &macros))
		return;
	for_each_node_of(node, body->reach) {
		const char *name = node_name(node);
		const char *pop = phrase("#pragma pop_macro(\"%s\")\n", name);

		if ((node->kind != CXCursor_DeclRefExpr && node->kind != CXCursor_MemberRefExpr) ||
		    strstr(pass->closing, pop) ||
		    !(strstr(macros, phrase("#define %s ", name)) ||
		      strstr(macros, phrase("#define %s(", name))))
			continue;
		pass->helpers = phrase("#pragma push_macro(\"%s\")\n#undef %s\n%s", name, name,
				       pass->helpers);
		pass->closing = phrase("%s%s", pass->closing, pop);
	}
}

struct c_pass c_pass(struct experiment *experiment, const struct loop *loop, const char *prefix)
{
	struct c_pass pass = rewrite_body(experiment->priv, loop->body, prefix, false);

	set_macros_aside(experiment->priv, loop->body, &pass);
	return pass;
}
