// SPDX-License-Identifier: GPL-2.0
/* Judges the text that a build skips in the functions that allocate and free records. */
#include "rewrite/uses/reader.h"
#include "rewrite/uses/scan.h"

/* Another definition of the function @name; or, with a NULL one, a call that may free. */
static bool is_rival(const struct word *token, const char *name)
{
	if (!word_is_name(token) || !word_is(token + 1, "("))
		return false;
	return name ? word_is(token, name) && word_is(word_closing(token + 1) + 1, "{") :
		      wrapper_name_has(token->text, FREEING_WORDS);
}

/*
 * A patch takes the place of a wrapper, or goes into a function that frees for many types. Another build
 * of these may do something else, whether or not their file can see the record.
 */
static void scan_allocator(struct scan *scan, struct facts_file *file, struct node *function,
			   const char *wrapper)
{
	const struct facts *facts = scan->inquiry->graph->facts;
	struct facts_place start = facts_place(facts, file, function->start);
	u32 end = facts_place(facts, file, function->end - 1).line;
	const struct text_file *text = list_with(scan->unseen->files, path, start.path);

	for (const struct word *token = text ? text->tokens : NULL; token && token->text; token++) {
		bool inside = token->line >= start.line && token->line <= end;

		if (word_is(token, "assert") && word_is(token + 1, "("))
			token = word_closing(token + 1);
		else if (token->skipped && !token->in_directive &&
			 (wrapper ? (inside && word_is_name(token)) || is_rival(token, wrapper) :
				    inside && is_rival(token, NULL))) {
			inquiry_refuse_at(
				scan->inquiry,
				(struct record_obstacle){
					{ start.path, token->line },
					"skipped text",
					phrase("in another build, %s() allocates or frees in another way",
					       node_name(function)),
					CHANGE_POOL | CHANGE_GROUPS });
			return;
		}
	}
}

static void scan_wrapper(struct scan *scan, const struct allocator *allocator, GHashTable *seen)
{
	if (!allocator || !allocator->definition || !allocator->plain ||
	    !g_hash_table_add(seen, allocator->definition))
		return;
	scan_allocator(scan, allocator->file, allocator->definition->root, allocator->name);
	for_each_node(node, allocator->definition->body) {
		const struct function *callee = node->kind == CXCursor_CallExpr ?
							call_definition(scan->inquiry->graph,
									allocator->file,
									node_name(node)) :
							NULL;

		scan_wrapper(scan, callee ? callee->allocator : NULL, seen);
	}
}

void scan_allocators(struct scan *scan)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for_each(site, scan->inquiry->uses->sites) {
		struct node *function = site->node;

		scan_wrapper(scan, site->allocator, seen);
		if (site->kind != SITE_FREE || !site->shared || !site->pointer ||
		    type_kind(type_target(reader_uncast(site->pointer)->type)) == CXType_Record)
			continue;
		while (function->parent)
			function = function->parent;
		if (g_hash_table_add(seen, function))
			scan_allocator(scan, site->file, function, NULL);
	}
}
