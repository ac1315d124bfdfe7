// SPDX-License-Identifier: GPL-2.0
#include "source/target.h"
#include "source/c/math_errno.h"
#include "source/c/program.h"

#define SETS_ERRNO "^(__builtin_)?(sqrt|l?lrint)f?$"
#define READS_ERRNO "^__errno_location$"

static struct node *find_function(const struct body *body, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

	return node_find_in(node, body->reach,
			    node->kind == CXCursor_DeclRefExpr &&
				    node_declaration(node).kind == CXCursor_FunctionDecl &&
				    g_regex_match(regex, node_name(node), 0, NULL));
}

static struct node *hindering_call(const struct experiment *experiment, const struct loop *loop)
{
	const struct body *body = experiment->source == &c_source ? loop->body : NULL;
	struct node *call = body ? find_function(body, SETS_ERRNO) : NULL;

	if (!call || find_function(body, READS_ERRNO) ||
	    compiler_defines(experiment->compiler, "__NO_MATH_ERRNO__"))
		return NULL;
	return call;
}

bool math_errno_hinders(const struct experiment *experiment, const struct loop *loop)
{
	return hindering_call(experiment, loop);
}

bool math_errno_note(struct experiment *experiment)
{
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		struct node *call = hindering_call(experiment, &experiment->loops[i]);

		if (!call)
			continue;
		experiment_note_as(
			experiment, NOTE_ERRNO, experiment->loops[i].core.name,
			"%s: %s() may set errno, which can keep %s() from being vectorised. If your program does not read that errno, build it with " MATH_ERRNO_FLAG
			" and give --cflags the same.",
			node_place(call), node_name(call), experiment->loops[i].core.name);
		return true;
	}
	return false;
}
