// SPDX-License-Identifier: GPL-2.0
/* Reads calls, and links their arguments and results to the functions that they may reach. */
#include "rewrite/uses/reader.h"

struct call *call_new(struct graph *graph, struct spot spot, const char *name, u32 nr,
		      struct shape *result)
{
	return pool_object(graph->pool, struct call, spot, name, .nr = nr,
			   .arguments = pool_array(graph->pool, struct value, nr + 1),
			   .nodes = pool_array(graph->pool, struct node *, nr + 1),
			   .result = { graph_vertex(graph), result });
}

/* A file's own definition wins, unless it may be overridden. */
static struct function *own_definition(struct graph *graph, struct facts_file *file,
				       const char *name)
{
	struct function *own = g_hash_table_lookup(graph->files[file->number].functions, name);
	const struct node *root = own ? own->spot.node : NULL;

	if (own && own->external &&
	    g_strstr_len(root->text + root->start, own->definition->body->start - root->start,
			 "weak"))
		return NULL;
	return own;
}

struct function *call_definition(struct graph *graph, struct facts_file *file, const char *name)
{
	struct function *external = g_hash_table_lookup(graph->functions, name);

	return own_definition(graph, file, name)       ?:
		       external && !external->namesake ? external :
							 NULL;
}

static bool has_integer(const struct call *call, int i)
{
	return i >= 0 && (u32)i < call->nr && shape_is_integer(call->arguments[i].shape);
}

static long long constant_of(const struct call *call, int i)
{
	long long value;

	if (i < 0)
		return 1;
	return call->nodes[i] && node_is_constant(call->nodes[i], &value) && value >= 0 &&
			       value < INT_MAX ?
		       value :
		       UNKNOWN_BYTES;
}

static struct node *unit_of(struct graph *graph, const struct call *call, int i,
			    struct shape **shape)
{
	struct reader reader = { graph, call->spot.file };

	return i >= 0 && call->nodes[i] ? reader_unit(&reader, call->nodes[i], shape) : NULL;
}

void call_measure(struct graph *graph, const struct call *call, int size, int count,
		  struct operation *operation)
{
	struct shape *other = NULL;
	long long bytes, factor;
	struct node *unit;

	operation->bytes = UNKNOWN_BYTES;
	if (!has_integer(call, size) || (count >= 0 && !has_integer(call, count)))
		return;
	/* Programs pass the two in either order. */
	if (constant_of(call, size) == 1 && count >= 0) {
		size = count;
		count = -1;
	} else if (unit_of(graph, call, count, &other) && shape_has_members(other)) {
		int swapped = size;

		size = count;
		count = swapped;
	}
	bytes = constant_of(call, size);
	factor = constant_of(call, count);
	if (bytes >= 0 && factor >= 0)
		operation->bytes = bytes * factor;
	unit = unit_of(graph, call, size, &operation->shape);
	operation->shape = operation->shape ?: other;
	operation->length = graph_vertex(graph);
	graph_edge(graph,
		   (struct edge){ factor == 1 ? EDGE_COPY : EDGE_MULTIPLY,
				  call->arguments[size].vertex, operation->length, call->spot });
	if (factor != 1)
		graph_edge(graph, (struct edge){ EDGE_MULTIPLY, call->arguments[count].vertex,
						 operation->length, call->spot });
	if (operation->site) {
		operation->site->size = call->nodes[size];
		operation->site->unit = unit;
	}
}

static bool is_size(struct graph *graph, const struct call *call, int i)
{
	return has_integer(call, i) && call->arguments[i].shape->size == graph->pointer_bytes;
}

static bool has_sizeof(const struct call *call, u32 i)
{
	return has_integer(call, i) && call->nodes[i] &&
	       node_find(node, call->nodes[i], node->kind == CXCursor_UnaryExpr);
}

int call_guess_length(struct graph *graph, const struct call *call, u32 pointer,
		      struct operation *operation)
{
	int size = -1, count = -1;

	for (int i = (int)call->nr - 1; i > (int)pointer; i--)
		if (has_sizeof(call, i) ||
		    (has_integer(call, i) && (size < 0 || !has_sizeof(call, size)) &&
		     (size < 0 || is_size(graph, call, i) || !is_size(graph, call, size))))
			size = i;
	if (size >= 0 && has_integer(call, size + 1) &&
	    call->arguments[size + 1].shape == call->arguments[size].shape)
		count = size + 1;
	else if (size > (int)pointer + 1 && is_size(graph, call, size - 1))
		count = size - 1;
	call_measure(graph, call, size, count, operation);
	return size;
}

static struct vertex *block_of(struct graph *graph, const struct call *call, int i)
{
	if (i < 0 || (u32)i >= call->nr)
		return NULL;
	return graph_convert(graph, call->spot, call->arguments[i], graph->untyped).vertex;
}

/* Any integer may be the size that the program's own allocator is asked for. */
static void measure_own(struct graph *graph, const struct call *call, struct operation *origin)
{
	origin->bytes = UNKNOWN_BYTES;
	origin->length = graph_vertex(graph);
	for (u32 i = 0; i < call->nr; i++) {
		if (!has_integer(call, i))
			continue;
		graph_edge(graph, (struct edge){ EDGE_NARROW, call->arguments[i].vertex,
						 origin->length, call->spot });
		if (!origin->shape)
			unit_of(graph, call, i, &origin->shape);
	}
}

struct vertex *call_allocate(struct graph *graph, struct call *call,
			     const struct allocator *allocator, struct function *function)
{
	struct operation origin = { OPERATION_ALLOCATE, call->spot, call->name,
				    .function = function };
	struct value block = { NULL, graph->untyped };

	origin.in_wrapper = call->caller && call->caller->allocator;
	if (allocator && !call->indirect) {
		origin.allocator = allocator;
		origin.site = pool_object(graph->pool, struct record_site, SITE_ALLOCATION,
					  call->spot.file, call->spot.node, allocator);
	}
	if (allocator) {
		call_measure(graph, call, allocator->size, allocator->count, &origin);
		origin.pointer = block_of(graph, call, allocator->block);
		if (origin.site && origin.pointer)
			origin.site->pointer = call->nodes[allocator->block];
	} else {
		measure_own(graph, call, &origin);
	}
	block.vertex = graph_origin(graph, origin);
	/* The records in an old block are judged at the operation, but what it points to goes on. */
	graph_merge(graph, origin.pointer, block.vertex);
	graph_edge(graph, (struct edge){ EDGE_COPY, origin.pointer, block.vertex, call->spot });
	if (!allocator &&
	    (wrapper_name_has(call->name, RESIZING_WORDS) || (function && function->resizes)))
		for (u32 i = 0; i < call->nr; i++)
			if (shape_is_untyped(call->arguments[i].shape) && i + 1 < call->nr &&
			    !shape_is_untyped(call->arguments[i + 1].shape))
				graph_assign(graph, call->spot, block, call->arguments[i]);
	if (!allocator || allocator->result < 0)
		graph_assign(graph, call->spot, call->result, block);
	else if ((u32)allocator->result < call->nr)
		graph_assign(graph, call->spot,
			     graph_target(graph, call->arguments[allocator->result].vertex,
					  graph->untyped),
			     block);
	return block.vertex;
}

void call_free(struct graph *graph, struct call *call, const struct allocator *allocator,
	       struct spot name)
{
	struct spot spot = call->indirect ? name : call->spot;

	if ((u32)allocator->block >= call->nr)
		return;
	graph_operation(graph,
			(struct operation){
				OPERATION_FREE, call->spot, allocator->name,
				block_of(graph, call, allocator->block), .allocator = allocator,
				.site = pool_object(
					graph->pool, struct record_site, SITE_FREE, spot.file,
					spot.node, allocator,
					call->indirect ? NULL : call->nodes[allocator->block]) });
}

static void pass(struct graph *graph, struct call *call, struct function *function, u32 i)
{
	struct operation operation = { OPERATION_PASS, call->spot, call->name,
				       .function = function };
	struct value value = call->arguments[i], target = { function->rest, graph->untyped };
	int length;

	if (i < function->parameters.nr)
		target = (struct value){ function->parameters.at[i]->cell,
					 function->parameters.at[i]->shape };
	else if (shape_has_members(value.shape) || value.shape->kind == SHAPE_FLOAT)
		return;
	/* A pointer to a function may reach calls that it is never used for, so this is no cast. */
	if (call->indirect && value.shape != target.shape && value.shape->kind == SHAPE_POINTER) {
		struct value between = { graph_cell(graph, false), graph->untyped };

		graph_assign(graph, call->spot, between, value);
		value = between;
	}
	length = shape_is_untyped(target.shape) && value.vertex ?
			 call_guess_length(graph, call, i, &operation) :
			 -1;
	if (length >= 0 && (u32)length < function->parameters.nr) {
		operation.pointer = graph_vertex(graph);
		graph_assign(graph, call->spot, (struct value){ operation.pointer, target.shape },
			     value);
		value = (struct value){ operation.pointer, target.shape };
		operation.parameter = function->parameters.at[length]->cell;
		graph_operation(graph, operation);
	}
	/* Arrays of pointers do not mix their elements by being freed in one place. */
	if (i < function->parameters.nr && function->parameters.at[i]->only_freed &&
	    value.shape == target.shape)
		graph_edge(graph,
			   (struct edge){ EDGE_COPY, value.vertex, target.vertex, call->spot });
	else
		graph_assign(graph, call->spot, target, value);
}

static void take_result(struct graph *graph, struct call *call, struct function *function)
{
	struct vertex *block;

	if (function->returned >= 0 && (u32)function->returned < call->nr) {
		graph_assign(graph, call->spot, call->result, call->arguments[function->returned]);
		return;
	}
	if (!shape_is_untyped(function->result.shape)) {
		graph_assign(graph, call->spot, call->result, function->result);
		return;
	}
	for (u32 i = 0; i < call->nr; i++)
		function->given_size |= has_sizeof(call, i);
	block = call_allocate(graph, call, NULL, function);
	graph_edge(graph, (struct edge){ EDGE_RESULT, function->result.vertex, block, call->spot });
	if (!function->allocates)
		graph_merge(graph, function->result.vertex, block);
}

static void bind_definition(struct graph *graph, struct call *call, struct function *function)
{
	const struct allocator *allocator;

	wrapper_examine(graph, function);
	allocator = function->allocator;
	function->called = true;
	for_each(parameter, function->parameters)
		parameter->cell->for_allocator = function->allocates;
	if (allocator && allocator->size < 0 && call->indirect)
		allocator = NULL;
	for (int i = 0; i < (int)call->nr; i++)
		if (!allocator ||
		    (i != allocator->block &&
		     (!allocator->plain || (i != allocator->size && i != allocator->count))))
			pass(graph, call, function, i);
	if (!allocator)
		take_result(graph, call, function);
	else if (allocator->size < 0)
		call_free(graph, call, allocator, call->spot);
	else
		call_allocate(graph, call, allocator, NULL);
}

bool call_bind(struct graph *graph, struct call *call, struct function *function)
{
	if (list_find(target, call->targets, target == function))
		return false;
	list_add(graph->pool, call->targets, function);
	if (function->definition)
		bind_definition(graph, call, function);
	else
		library_call(graph, call, function);
	return true;
}

void call_through(struct graph *graph, struct call *call, struct vertex *pointer)
{
	call->indirect = true;
	list_add(graph->pool, graph->indirect_calls, call);
	graph_operation(graph, (struct operation){ OPERATION_CALL, call->spot, call->name, pointer,
						   .call = call });
}

static bool fits(const struct call *call, const struct function *function)
{
	if (function->parameters.nr > call->nr || function->result.shape != call->result.shape)
		return false;
	for (u32 i = 0; i < function->parameters.nr; i++)
		if (function->parameters.at[i]->shape != call->arguments[i].shape)
			return false;
	return true;
}

/* Where several programs define the name, the types tell which are meant. */
void call_by_name(struct graph *graph, struct call *call, bool declared_outside)
{
	struct function *own = own_definition(graph, call->spot.file, call->name);
	struct function *first = own ? NULL : g_hash_table_lookup(graph->functions, call->name);
	bool any_fits = false;

	for (struct function *each = first; each; each = each->namesake)
		any_fits |= fits(call, each);
	/* One program's definition of a library's function does not tell what another calls. */
	if (!own && (!first || declared_outside))
		library_call(graph, call, &(struct function){ call->name, call->spot });
	call->indirect |= first && first->namesake && shape_is_untyped(call->result.shape);
	for (struct function *each = first; each; each = each->namesake)
		if (!any_fits || fits(call, each))
			call_bind(graph, call, each);
	if (own)
		call_bind(graph, call, own);
}

struct value reader_call(struct reader *reader, struct node *node)
{
	struct graph *graph = reader->graph;
	struct node *callee = node_inner(node->first);
	struct call *call;
	u32 nr = 0;

	for_each_argument(argument, node)
		nr++;
	while (callee->kind == CXCursor_UnaryOperator && node_is_operator(callee, "*"))
		callee = node_inner(callee->first);
	call = call_new(graph, reader_spot(reader, node), cursor_name(callee->cursor), nr,
			reader_shape(reader, node));
	call->caller = reader->function;
	nr = 0;
	for_each_argument(argument, node) {
		call->nodes[nr] = argument;
		call->arguments[nr++] = reader_value(reader, argument);
	}
	if (!reader->unevaluated)
		graph_site(graph, call->result.shape, SITE_VALUE, call->spot);
	if (callee->kind == CXCursor_DeclRefExpr &&
	    node_declaration(callee).kind == CXCursor_FunctionDecl)
		call_by_name(graph, call,
			     cursor_in_system_header(
				     clang.getCanonicalCursor(node_declaration(callee))) ||
				     library_allocator(call->name));
	else
		call_through(graph, call, reader_value(reader, node->first).vertex);
	return call->result;
}

static void add_address(struct graph *graph, struct function *function, struct vertex *value)
{
	if (!function->address) {
		function->address = graph_vertex(graph);
		list_add(graph->pool, graph->addressed, function);
	}
	graph_edge(graph, (struct edge){ EDGE_COPY, function->address, value });
}

/* A library's function is a new one wherever it is named, so that a site can tell which. */
struct value reader_function(struct reader *reader, struct node *node)
{
	struct graph *graph = reader->graph;
	const char *name = cursor_name(node->cursor);
	struct function *own = own_definition(graph, reader->file, name);
	struct function *first = own ? NULL : g_hash_table_lookup(graph->functions, name);
	struct value value = { graph_vertex(graph), reader_shape(reader, node) };

	for (struct function *each = first; each; each = each->namesake)
		add_address(graph, each, value.vertex);
	if (!first)
		add_address(graph,
			    own	  ?:
				    pool_object(graph->pool, struct function, name,
						reader_spot(reader, node)),
			    value.vertex);
	return value;
}
