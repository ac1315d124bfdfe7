// SPDX-License-Identifier: GPL-2.0
/* Builds the graph of a whole program, and finds what holds for all its records. */
#include "base/interrupt.h"
#include "rewrite/uses/reader.h"
#include "rewrite/uses/search.h"

static void declare_function(struct reader *reader, struct definition *definition)
{
	struct graph *graph = reader->graph;
	CXCursor cursor = definition->cursor;
	struct function *function = list_add_new(graph->pool, graph->defined, definition->name,
						 reader_spot(reader, definition->root), definition);

	function->result = (struct value){ graph_cell(graph, false),
					   shape_of(graph, reader->file,
						    clang.getResultType(definition->root->type)) };
	function->rest = graph_cell(graph, true);
	function->returned = -1;
	for (int i = 0; i < clang.Cursor_getNumArguments(cursor); i++) {
		struct variable *parameter = reader_variable(reader,
							     clang.Cursor_getArgument(cursor, i));

		list_add(graph->pool, function->parameters, parameter);
		parameter->cell->recycled = shape_is_untyped(parameter->shape) &&
					    wrapper_name_has(function->name,
							     FREEING_WORDS " realloc");
	}
	graph_label(graph, function->result.shape, (struct label){ function->name });
	g_hash_table_insert(graph->files[reader->file->number].functions, (void *)function->name,
			    function);
	function->external = clang.getCursorLinkage(cursor) == CXLinkage_External;
	if (function->external) {
		function->namesake = g_hash_table_lookup(graph->functions, function->name);
		g_hash_table_insert(graph->functions, (void *)function->name, function);
	}
}

static void read_function(struct reader *reader, struct function *function)
{
	struct operation use = { .spot = function->spot,
				 .name = intern(phrase("%s(), of which libclang reads only a part,",
						       function->name)),
				 .bytes = UNKNOWN_BYTES };

	reader->function = function;
	wrapper_examine(reader->graph, function);
	reader_type(reader, function->spot.node, function->definition->body);
	if (function->definition->body != function->spot.node)
		reader_statement(reader, function->definition->body);
	reader->function = NULL;
	if (!function->definition->abandoned)
		return;
	/* Typed pointers are judged by the names in the text. */
	for_each(parameter, function->parameters)
		if (shape_is_untyped(parameter->shape))
			unknown_take(reader->graph, use,
				     (struct value){ parameter->cell, parameter->shape });
	if (shape_is_untyped(function->result.shape))
		unknown_give(reader->graph, use, function->result);
}

static enum CXChildVisitResult read_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
	struct reader *reader = data;
	struct unit *unit = &reader->file->unit;
	struct definition *definition = NULL;
	bool too_deep = false;

	if (cursor_in_system_header(cursor))
		return CXChildVisit_Continue;
	if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl)
		definition = g_hash_table_lookup(unit->named, cursor_name(cursor));
	if (!definition || !definition->root || !clang.equalCursors(definition->cursor, cursor))
		reader_statement(reader, node_new(&unit->pool, cursor, unit->plain, &too_deep));
	else if (!definition->body)
		reader_statement(reader, definition->root);
	else
		read_function(reader, g_hash_table_lookup(
					      reader->graph->files[reader->file->number].functions,
					      definition->name));
	return CXChildVisit_Continue;
}

/* A declaration whose type no definition has is a cast in disguise, or has no source. */
static void link_variables(struct graph *graph, struct variable *first)
{
	struct reader reader = { graph };

	for (struct variable *each = first; each; each = each->namesake) {
		struct value address = { NULL, shape_pointer(graph, shape_element(each->shape)) };
		bool found = false;

		if (each->defined || !each->used)
			continue;
		address.vertex = reader_variable_address(&reader, each);
		for (struct variable *other = first; other; other = other->namesake) {
			found |= other->defined;
			if (other->defined)
				graph_assign(graph, each->spot, address,
					     (struct value){
						     reader_variable_address(&reader, other),
						     shape_pointer(graph,
								   shape_element(other->shape)) });
		}
		if (!found)
			unknown_take(graph,
				     (struct operation){
					     .spot = each->spot,
					     .name = intern(
						     phrase("whatever defines %s", each->name)),
					     .bytes = UNKNOWN_BYTES },
				     address);
	}
}

static void finish_variables(struct graph *graph, GHashTable *variables)
{
	struct variable *variable;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, variables);
	while (g_hash_table_iter_next(&iterator, NULL, (void **)&variable)) {
		if (variables == graph->variables) {
			link_variables(graph, variable);
		} else if (variable->address) {
			variable->address->origin->filled = variable->filled || !variable->defined;
			variable->address->origin->spot = variable->spot;
		}
	}
}

static bool keeps_value(const struct edge *edge)
{
	return edge->kind == EDGE_COPY || edge->kind == EDGE_CONVERT || edge->kind == EDGE_RESULT;
}

/* Data and functions share untyped containers, but one is not called as the other. */
static bool carries_function(const struct edge *edge)
{
	return keeps_value(edge) && (edge->kind != EDGE_CONVERT || !shape_has_members(edge->after));
}

static bool bind_calls_of(struct graph *graph, struct function *function)
{
	struct search search __search = {};
	struct operations calls = {};
	bool changed = false;
	struct step step;

	search_start(&search, function->address);
	while (search_next(&search, &step)) {
		for_each(operation, step.vertex->operations)
			if (operation->kind == OPERATION_CALL &&
			    operation->call->nr >= function->parameters.nr)
				list_add(pool_scratch(), calls, operation);
		for_each_out(edge, step.vertex)
			if (carries_function(edge))
				search_start(&search, edge->to);
	}
	for_each(operation, calls)
		changed |= call_bind(graph, operation->call, function);
	return changed;
}

/* Whether @origin is text or an array of scalars, and so no struct. */
static bool is_plain_data(const struct operation *origin)
{
	return origin->kind == OPERATION_STRING ||
	       (origin->kind == OPERATION_OBJECT && origin->shape->kind == SHAPE_ARRAY &&
		shape_is_integer(shape_element(origin->shape)));
}

/*
 * A cell that is seen with two types seems to yield pointers of both. Returns whether all that is put
 * in @cell is known to be no pointer to @shape: one to a struct for a scalar, or the reverse.
 */
static bool has_only_others(struct vertex *cell, const struct shape *shape)
{
	struct search search __search = {};
	bool others = false;
	struct step step;

	search_start(&search, cell);
	while (search_next(&search, &step)) {
		const struct operation *origin = step.vertex->origin;

		if (origin && shape_has_members(shape) && is_plain_data(origin))
			others = true;
		else if (origin || !step.vertex->in || step.vertex->from_outside)
			return false;
		for_each_in(edge, step.vertex) {
			bool from_struct = edge->kind == EDGE_CONVERT && edge->before != shape &&
					   shape_has_members(edge->before);

			if (from_struct && shape_has_members(shape))
				return false;
			if (!from_struct)
				search_start(&search, edge->from);
			others |= from_struct;
		}
	}
	return others;
}

static void extend_reach(struct search *search, struct shape *shape, struct vertex *start)
{
	struct step step;

	search_start(search, start);
	while (search_next(search, &step)) {
		bitset_add(shape->reach, step.vertex->number);
		for_each(operation, step.vertex->operations)
			shape->bytes_leave |= operation->kind <= OPERATION_COPY;
		for_each_out(edge, step.vertex) {
			shape->bytes_leave |= edge->kind == EDGE_ADD && edge->before != shape;
			if (keeps_value(edge) && edge->after != shape)
				search_start(search, edge->to);
		}
	}
}

/* If so, it makes no difference what @vertex holds, and a search for that is saved. */
static bool leads_into_reach(const struct shape *shape, const struct vertex *vertex)
{
	for_each_out(edge, vertex)
		if (!vertices_have(shape->reach, edge->to))
			return false;
	return vertex->out;
}

static void find_reach(struct graph *graph, struct shape *shape)
{
	struct search search __search = {};

	shape->reach = pool_adopt(graph->pool, pool_array(graph->pool, struct bitset, 1),
				  (void (*)(void *))bitset_clear);
	if (shape->members.nr)
		extend_reach(&search, shape, shape->members.at[0]->address);
	for_each(edge, shape->leaving)
		if (!edge->from->anonymous)
			extend_reach(&search, shape, edge->to);
	for_each(edge, shape->leaving)
		if (edge->from->anonymous &&
		    (leads_into_reach(shape, edge->to) || !has_only_others(edge->from, shape)))
			extend_reach(&search, shape, edge->to);
}

bool graph_holds(struct graph *graph, const struct vertex *vertex, struct shape *shape)
{
	if (!shape->reach)
		find_reach(graph, shape);
	return vertices_have(shape->reach, vertex);
}

bool graph_bytes_leave(struct graph *graph, struct shape *shape)
{
	graph_holds(graph, NULL, shape);
	return shape->bytes_leave || shape->exposed || shape->kind == SHAPE_UNION ||
	       list_find(member, shape->embeddings, graph_bytes_leave(graph, member->owner));
}

/* A struct of which there are no objects is a view of those whose pointers reach it. */
static void overlay_view(struct graph *graph, struct shape *view)
{
	struct search search __search = {};
	struct step step;

	LIST_OF(struct edge) found = {};

	for_each(edge, view->arriving)
		search_start(&search, edge->from);
	while (search_next(&search, &step)) {
		for_each_in(edge, step.vertex) {
			if (edge->kind == EDGE_CONVERT && shape_has_members(edge->before))
				list_add(pool_scratch(), found, edge);
			else if (keeps_value(edge))
				search_start(&search, edge->from);
		}
	}
	for_each(edge, found)
		graph_overlay(graph, edge->spot, edge->before, view);
}

static void overlay_structs(struct graph *graph)
{
	for (size_t i = 0; i < graph->structs.nr; i++) {
		struct shape *shape = graph->structs.at[i];

		if (!shape->instantiated && shape->kind == SHAPE_STRUCT)
			overlay_view(graph, shape);
		if (shape->kind != SHAPE_UNION || shape->outside)
			continue;
		for (size_t j = 1; j < shape->members.nr; j++)
			graph_overlay(graph, shape->spot, shape->members.at[0]->shape,
				      shape->members.at[j]->shape);
	}
}

/* What such a function is given, and what it returns, belongs to a program that is not here. */
static void open_uncalled(struct graph *graph, struct function *function)
{
	graph_observe(graph, function->spot, function->result);
	for_each(parameter, function->parameters) {
		struct operation origin = { OPERATION_CALLER, function->spot, function->name };

		if (!shape_is_untyped(parameter->shape))
			continue;
		origin.filled = shape_points_to(parameter->shape, SHAPE_BYTE) ||
				(parameter_at[1] && shape_is_integer(parameter_at[1]->shape));
		graph_edge(graph, (struct edge){ EDGE_COPY, graph_origin(graph, origin),
						 parameter->cell });
	}
}

/* A library's user supplies the function. It can use the bytes of what it gets with a length. */
static void open_callback(struct graph *graph, struct call *call)
{
	if (call->result.shape == graph->untyped)
		call_allocate(graph, call, NULL, NULL);
	if (wrapper_name_has(call->name, ALLOCATING_WORDS " " FREEING_WORDS " " RESIZING_WORDS) ||
	    (call->result.shape == graph->nothing && wrapper_name_has(call->name, "delete")))
		return;
	for (u32 i = 0; i + 1 < call->nr; i++)
		if (shape_is_untyped(call->arguments[i].shape) &&
		    shape_is_integer(call->arguments[i + 1].shape))
			graph_operation(graph,
					(struct operation){ OPERATION_BYTES, call->spot,
							    "a callback", call->arguments[i].vertex,
							    .bytes = UNKNOWN_BYTES });
}

static void mark_backwards(struct graph *graph, bool text)
{
	struct search search __search = {};
	struct step step;

	for_each(operation, graph->library_calls)
		if (text == (operation->kind == OPERATION_TEXT))
			search_start(&search, text ? operation->pointer : operation->length);
	while (search_next(&search, &step)) {
		if (step.vertex->stored)
			continue;
		*(text ? &step.vertex->is_text : &step.vertex->is_length) = true;
		for_each_in(edge, step.vertex)
			if (!text || edge->kind != EDGE_CONVERT)
				search_start(&search, edge->from);
	}
}

static struct graph *new_graph(struct facts *facts)
{
	struct pool *pool = facts->pool;
	struct graph *graph = pool_object(pool, struct graph, facts, pool,
					  pool_array(pool, struct graph_file, facts->files.nr + 1),
					  sizeof(void *));

	graph->shapes = pool_table(pool, g_str_hash, g_str_equal);
	graph->functions = pool_table(pool, g_str_hash, g_str_equal);
	graph->variables = pool_table(pool, g_str_hash, g_str_equal);
	graph->overlaid = pool_table(pool, NULL, NULL);
	for_each(file, facts->files) {
		graph->files[file->number] =
			(struct graph_file){ pool_table(pool, NULL, NULL),
					     pool_table(pool, NULL, NULL),
					     pool_table(pool, g_str_hash, g_str_equal) };
		if (compiler_defines(file->unit.compiler, "__ILP32__"))
			graph->pointer_bytes = 4;
	}
	graph->nothing = shape_basic(graph, SHAPE_VOID, "void", 0);
	graph->character = shape_basic(graph, SHAPE_BYTE, "char", 1);
	graph->byte = shape_basic(graph, SHAPE_BYTE, "unsigned char", 1);
	graph->address = shape_basic(graph, SHAPE_INTEGER, "address", graph->pointer_bytes);
	graph->untyped = shape_pointer(graph, graph->nothing);
	graph->number = graph_vertex(graph);
	graph->integers = graph_vertex(graph);
	graph->kept = graph_cell(graph, true);
	graph->sent = graph_cell(graph, true);
	graph->unknown = list_add_new(pool, graph->addressed, "", .address = graph_vertex(graph));
	return graph;
}

struct graph *graph_read(struct facts *facts)
{
	struct graph *graph = new_graph(facts);
	bool changed = true;

	for_each(file, facts->files)
		for_each(definition, file->unit.definitions)
			if (definition->body)
				declare_function(&(struct reader){ graph, file }, definition);
	for_each(file, facts->files)
		if (!interrupt_pending())
			clang.visitChildren(clang.getTranslationUnitCursor(file->unit.parsed),
					    read_declaration, &(struct reader){ graph, file });
	finish_variables(graph, graph->variables);
	overlay_structs(graph);
	while (changed && !interrupt_pending()) {
		changed = false;
		for_each(function, graph->addressed)
			changed |= bind_calls_of(graph, function);
	}
	for_each(file, facts->files)
		finish_variables(graph, graph->files[file->number].variables);
	for_each(function, list_select(each, graph->defined, !each->called)) {
		for_each(parameter, function->parameters)
			parameter->cell->from_outside = true;
		if (function->external)
			open_uncalled(graph, function);
	}
	for_each(call, list_select(each, graph->indirect_calls, !each->targets.nr))
		open_callback(graph, call);
	mark_backwards(graph, true);
	mark_backwards(graph, false);
	return graph;
}
