// SPDX-License-Identifier: GPL-2.0
#include "source/c/context.h"
#include "source/c/driver.h"
#include "source/c/fill.h"
#include "source/c/flow.h"

#define MAX_CONTEXT_BYTES 4096

const char *context_remedy(const struct body *body)
{
	/* No other loop may call one over a whole array. */
	return body->function->array ? "Use a file-scope variable, set in " INIT_NAME "()" :
				       "Call the loop from a function that passes your own";
}

/* The type of the object that @parameter stands for; an invalid one if its extent is unknown. */
static CXType object_type(const struct node *parameter)
{
	CXType type = clang.getCanonicalType(parameter->type), target = type_target(type);

	if (type.kind == CXType_ConstantArray && type_is_const(type))
		return type;
	if (type.kind != CXType_Pointer && !type_is_array(type))
		return type;
	/* A pointer to a byte is a string or a buffer. */
	if (type_is_array(type) || (type_size(target) == 1 && target.kind != CXType_Bool))
		return (CXType){ CXType_Invalid };
	return target;
}

/* What the user wrote for @parameter: an adapter's may stand for a member of the container. */
static const char *users_text(struct program *program, const struct body *body,
			      struct node *parameter)
{
	for_each_node(node, unit_find(&program->unit, body->function->name)->body) {
		g_autoptr(GString) joined =
			g_string_new(node->kind == CXCursor_MemberRefExpr ? node_text(node) : "");

		g_string_replace(joined, "->", ".", 0);
		if (!strcmp(g_strdelimit(joined->str, ".", '_'), node_name(parameter)))
			return node_text(node);
	}
	return node_text(parameter);
}

void context_add(struct program *program, struct body *body, struct node *parameter)
{
	struct context context = { parameter, object_type(parameter) };
	const char *text = users_text(program, body, parameter);
	u64 size = type_size(context.type);
	struct flow flow = {};

	if (!size || size > MAX_CONTEXT_BYTES ||
	    part_new(&context.top, program->experiment, &program->unit, context.type, NULL) ||
	    has_pointer(context.top)) {
		refuse(body->function, parameter, context_remedy(body),
		       "there is no value to pass for %s", text);
		return;
	}
	if (type_has_target(parameter->type))
		flow = flow_from(&program->unit, parameter, size);
	if (flow.escape)
		refuse(body->function, parameter, context_remedy(body),
		       "%s is indexed or kept, so there is no telling how much to pass", text);
	context.read = flow.access & LL_READ;
	context.written = flow.access & LL_WRITE;
	body->writes_context |= context.written;
	list_add(program->pool, body->contexts, pool_copy(program->pool, context));
}

static const char *context_name(const struct context *context)
{
	return phrase("ll_context_%u", context->parameter->start);
}

static void print_bytes(FILE *out, const char *name, const char *suffix, const u8 *bytes, u64 size)
{
	fprintf(out, "#define %s_%s {", name, suffix);
	for (u64 i = 0; i < size; i++)
		fprintf(out, " %u,", bytes[i]);
	fputs(" }\n", out);
}

static void print_context(FILE *out, struct program *program, const struct context *context,
			  u32 number, GString *hashes)
{
	const char *name = context_name(context);
	u64 size = context->top->type.size;
	g_autofree u8 *bytes = g_malloc0(size), *mask = g_malloc0(size);

	fill_records(fill_plan(program->experiment, context->top), (char *)bytes, size, number, 1,
		     ~program->settings->seed, NULL);
	mark_bits(context->top, NUMBER_BITS, mask);
	print_bytes(out, name, "start", bytes, size);
	print_bytes(out, name, "mask", mask, size);
	fprintf(out, "LL_DEFINE_CONTEXT(%s, %s);\n", name, type_name(context->type));
	if (context->written)
		g_string_append_printf(hashes, " + LL_HASH_CONTEXT(%s)", name);
}

void print_contexts(FILE *out, struct program *program)
{
	const struct experiment *experiment = program->experiment;
	g_autoptr(GString) hashes = g_string_new("0");

	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct body *body = experiment->loops[i].body;

		for (u32 k = 0; body && k < body->contexts.nr; k++)
			print_context(out, program, body->contexts.at[k], k, hashes);
	}
	fprintf(out, "LL_EXPORT unsigned long long ll_contexts(void)\n{\n\treturn %s;\n}\n",
		hashes->str);
}

void declare_contexts(GString *text, const struct body *body)
{
	for_each(context, body->contexts) {
		const char *name = context_name(context);

		if (context->written)
			g_string_append_printf(text, "\tLL_REWIND_CONTEXT(%s);\n", name);
		g_string_append_printf(
			text, "\t__auto_type %s = %s%s.value;\n", node_name(context->parameter),
			type_kind(context->parameter->type) == CXType_Pointer ? "&" : "", name);
	}
}
