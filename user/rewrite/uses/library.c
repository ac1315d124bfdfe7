// SPDX-License-Identifier: GPL-2.0
/* What the functions of libc and pthreads, and the compilers' built-in ones, do with pointers. */
#include "rewrite/uses/reader.h"

#define ALLOCATOR(name, ...)                           \
	{                                              \
		name, name, __VA_ARGS__, .plain = true \
	}

static const struct allocator allocators[] = {
	ALLOCATOR("malloc", 0, -1, -1, -1, -1),	      ALLOCATOR("calloc", 1, 0, -1, -1, -1, true),
	ALLOCATOR("realloc", 1, -1, -1, 0, -1),	      ALLOCATOR("reallocarray", 2, 1, -1, 0, -1),
	ALLOCATOR("aligned_alloc", 1, -1, 0, -1, -1), ALLOCATOR("memalign", 1, -1, 0, -1, -1),
	ALLOCATOR("posix_memalign", 2, -1, 1, -1, 0), ALLOCATOR("free", -1, -1, -1, 0, -1),
};

struct entry {
	void (*read)(struct graph *graph, struct call *call, const struct entry *entry);
	enum operation_kind kind;
	/*
	 * A letter for each argument: p is the pointer, o another, n the length, c a count that
	 * multiplies it, f a callback, and a an argument for that. After a space, r means that the
	 * result is p, and m that it is somewhere after p.
	 */
	const char *roles;
	/* One that ends with * stands for all that start so. */
	const char *names;
};

static int role(const struct call *call, const struct entry *entry, char letter)
{
	const char *at = strchr(entry->roles, letter);

	return at && at - entry->roles < call->nr ? (int)(at - entry->roles) : -1;
}

static struct value argument(struct graph *graph, const struct call *call,
			     const struct entry *entry, char letter)
{
	int i = role(call, entry, letter);

	return i < 0 ? (struct value){ NULL, graph->untyped } :
		       graph_convert(graph, call->spot, call->arguments[i], graph->untyped);
}

static struct node *node_of(const struct call *call, const struct entry *entry, char letter)
{
	return role(call, entry, letter) < 0 ? NULL : call->nodes[role(call, entry, letter)];
}

static void return_pointer(struct graph *graph, struct call *call, const struct entry *entry,
			   struct value pointer)
{
	if (strchr(entry->roles, 'm') && pointer.vertex) {
		struct edge *edge = graph_edge(
			graph,
			(struct edge){ EDGE_ADD, pointer.vertex, graph_vertex(graph), call->spot,
				       graph->number, graph->byte, .bytes = UNKNOWN_BYTES });

		graph_merge(graph, edge->from, edge->to);
		pointer.vertex = edge->to;
	}
	if (strpbrk(entry->roles, "rm"))
		graph_assign(graph, call->spot, call->result, pointer);
	else if (shape_is_integer(call->result.shape) || shape_is_untyped(call->result.shape))
		unknown_give(graph, (struct operation){ .spot = call->spot, .name = call->name },
			     call->result);
}

static void observe_others(struct graph *graph, const struct call *call, const struct entry *entry)
{
	for (int i = 0; i < (int)call->nr; i++)
		if (i != role(call, entry, 'n') && i != role(call, entry, 'c'))
			graph_observe(graph, call->spot, call->arguments[i]);
}

static void call_back(struct graph *graph, struct call *call, const struct entry *entry,
		      struct value first, struct value second)
{
	struct call *inner = call_new(graph, call->spot, call->name, 3, graph->untyped);
	int callback = role(call, entry, 'f');

	inner->arguments[0] = first;
	inner->arguments[1] = second;
	inner->arguments[2] = argument(graph, call, entry, 'a');
	if (entry->kind == OPERATION_CALL)
		inner->result.vertex = graph->kept;
	else
		inner->result.shape = graph->nothing;
	if (callback >= 0)
		call_through(graph, inner, call->arguments[callback].vertex);
}

static bool is_to_pointer(struct node *argument)
{
	return argument && type_kind(type_target(reader_uncast(argument)->type)) == CXType_Pointer;
}

/* Threads send each other pointers. */
static void pass_through_pipe(struct graph *graph, struct call *call, struct value buffer)
{
	struct value held = graph_target(graph, buffer.vertex, graph->untyped);
	struct value sent = { graph->sent, graph->untyped };

	if (wrapper_name_has(call->name, "write send"))
		graph_assign(graph, call->spot, sent, held);
	else if (wrapper_name_has(call->name, "read recv"))
		graph_assign(graph, call->spot, held, sent);
}

/* A copy between pointers of different types is a cast, though both arguments are untyped. */
static void copy_pointers(struct graph *graph, struct call *call, const struct entry *entry)
{
	struct node *target = node_of(call, entry, 'p'), *source = node_of(call, entry, 'o');
	struct reader reader = { graph, call->spot.file };
	struct value to, from;

	if (!target || !source)
		return;
	to = reader_uncast_target(&reader, target, call->arguments[role(call, entry, 'p')].vertex);
	from = reader_uncast_target(&reader, source,
				    call->arguments[role(call, entry, 'o')].vertex);
	if (graph_is_pun(graph, to.shape, from.shape))
		graph_assign(graph, call->spot, to, from);
}

static void read_memory(struct graph *graph, struct call *call, const struct entry *entry)
{
	static const enum site_kind kinds[] = {
		[OPERATION_COPY] = SITE_COPY,
		[OPERATION_FILL] = SITE_FILL,
		[OPERATION_SORT] = SITE_SORT,
		[OPERATION_SEARCH] = SITE_SEARCH,
	};
	struct value pointer = argument(graph, call, entry, 'p');
	struct value other = argument(graph, call, entry, 'o');
	struct operation operation = { entry->kind, call->spot, intern(phrase("%s()", call->name)),
				       pointer.vertex,
				       entry->kind == OPERATION_SEARCH ? NULL : other.vertex };

	if (entry->kind != OPERATION_BYTES && !call->indirect)
		operation.site = pool_object(graph->pool, struct record_site, kinds[entry->kind],
					     call->spot.file, call->spot.node,
					     .pointer = node_of(call, entry, 'p'),
					     .source = node_of(call, entry, 'o'));
	call_measure(graph, call, role(call, entry, 'n'), role(call, entry, 'c'), &operation);
	if (operation.pointer || operation.other)
		list_add(graph->pool, graph->library_calls, graph_operation(graph, operation));
	if (entry->kind == OPERATION_COPY) {
		graph_merge(graph, pointer.vertex, other.vertex);
		copy_pointers(graph, call, entry);
	}
	if (entry->kind == OPERATION_BYTES && is_to_pointer(node_of(call, entry, 'p')))
		pass_through_pipe(graph, call, pointer);
	if (strchr(entry->roles, 'f'))
		call_back(graph, call, entry, strchr(entry->roles, 'o') ? other : pointer, pointer);
	observe_others(graph, call, entry);
	return_pointer(graph, call, entry, pointer);
}

/* As scanf() does with a pointer to a number. */
static void access_number(struct graph *graph, struct operation operation, struct shape *shape)
{
	if (!shape || (shape->kind != SHAPE_INTEGER && shape->kind != SHAPE_FLOAT))
		return;
	operation.kind = OPERATION_ACCESS;
	operation.bytes = (long long)shape->size;
	operation.shape = shape;
	graph_operation(graph, operation);
}

/* Pointers to characters are strings. The others stay within their objects, or are only printed. */
static void read_text(struct graph *graph, struct call *call, const struct entry *entry)
{
	for (u32 i = 0; i < call->nr; i++) {
		struct operation operation = { OPERATION_TEXT, call->spot,
					       intern(phrase("%s()", call->name)),
					       .bytes = UNKNOWN_BYTES };
		struct value value = call->arguments[i];

		/* qsort() may be given strcmp() itself. */
		if (call->indirect && i < 2 && value.shape == graph->untyped)
			value = graph_convert(graph, call->spot, value,
					      shape_pointer(graph, graph->character));
		operation.pointer = value.vertex;
		access_number(graph, operation, shape_pointee(value.shape));
		if (!shape_points_to(value.shape, SHAPE_BYTE) || !operation.pointer)
			continue;
		if (role(call, entry, 'n') >= 0 && i < 2)
			call_measure(graph, call, role(call, entry, 'n'), -1, &operation);
		list_add(graph->pool, graph->library_calls, graph_operation(graph, operation));
	}
	observe_others(graph, call, entry);
	return_pointer(graph, call, entry,
		       role(call, entry, 'p') < 0 ? call->result :
						    call->arguments[role(call, entry, 'p')]);
}

static void read_harmless(struct graph *graph, struct call *call, const struct entry *entry)
{
	if (role(call, entry, 'p') >= 0)
		graph_assign(graph, call->spot, call->result,
			     call->arguments[role(call, entry, 'p')]);
}

/* libc keeps argument o, and gives such pointers back as its result or through argument p. */
static void read_kept(struct graph *graph, struct call *call, const struct entry *entry)
{
	struct value kept = { graph->kept, graph->untyped };
	struct value given = argument(graph, call, entry, 'o');

	if (entry->kind == OPERATION_CALL) {
		call_back(graph, call, entry, strchr(entry->roles, 'o') ? given : kept, kept);
		return;
	}
	graph_assign(graph, call->spot, kept, given);
	graph_assign(graph, call->spot,
		     graph_target(graph, argument(graph, call, entry, 'p').vertex, graph->untyped),
		     kept);
	if (call->result.shape == graph->untyped)
		graph_assign(graph, call->spot, call->result, kept);
}

static void read_mapping(struct graph *graph, struct call *call, const struct entry *entry)
{
	int file = role(call, entry, 'o');

	if (file < 0 || (call->nodes[file] && node_is_constant_of(call->nodes[file], -1)))
		call_allocate(graph, call, NULL, NULL);
	else
		unknown_give(graph, (struct operation){ .spot = call->spot, .name = "mmap()" },
			     call->result);
}

static void read_pages(struct graph *graph, struct call *call, const struct entry *entry)
{
	graph_operation(graph, (struct operation){ entry->kind, call->spot,
						   intern(phrase("%s()", call->name)),
						   argument(graph, call, entry, 'p').vertex });
}

/* A va_list stands for all the arguments that are in it. */
static void read_va_list(struct graph *graph, struct call *call, const struct entry *entry)
{
	if (role(call, entry, 'o') >= 0)
		graph_assign(graph, call->spot, call->arguments[0], call->arguments[1]);
	else if (call->caller && call->nr)
		graph_assign(graph, call->spot, call->arguments[0],
			     (struct value){ call->caller->rest, graph->untyped });
}

/* Any of the operands may be stored in the object, or be where its value is loaded to. */
void library_atomic(struct graph *graph, struct call *call)
{
	struct shape *shape = call->nr ? shape_pointee(call->arguments[0].shape) : NULL;
	struct value cell;

	if (!shape)
		return;
	if (shape_has_members(shape))
		shape->atomic = true;
	cell = graph_target(graph, call->arguments[0].vertex, shape);
	graph_operation(graph,
			(struct operation){ OPERATION_ACCESS, call->spot,
					    .pointer = call->arguments[0].vertex,
					    .bytes = (long long)shape->size, .shape = shape });
	for (u32 i = 1; i < call->nr; i++) {
		struct value value = call->arguments[i];

		if (value.shape == call->arguments[0].shape)
			graph_alias(graph, call->spot, cell,
				    graph_target(graph, value.vertex, shape));
		else if (value.shape->kind == SHAPE_POINTER)
			graph_assign(graph, call->spot, cell, value);
		else
			graph_observe(graph, call->spot, value);
		if (value.shape->kind == SHAPE_INTEGER && shape->kind == SHAPE_INTEGER)
			graph_assign(graph, call->spot, cell, value);
	}
	if (call->result.shape->kind == shape->kind)
		graph_assign(graph, call->spot, call->result, cell);
}

static void read_atomic(struct graph *graph, struct call *call, const struct entry *entry)
{
	library_atomic(graph, call);
}

/* The first that matches counts. */
static const struct entry entries[] = {
	{ read_memory, OPERATION_COPY, "pon r", "memcpy memmove" },
	{ read_memory, OPERATION_COPY, "pon m", "mempcpy" },
	{ read_memory, OPERATION_COPY, "opn", "bcopy" },
	{ read_memory, OPERATION_FILL, "p-n r", "memset memset_explicit" },
	{ read_memory, OPERATION_FILL, "pn", "bzero explicit_bzero" },
	{ read_memory, OPERATION_SORT, "p-nfa", "qsort qsort_r" },
	{ read_memory, OPERATION_SEARCH, "op-nf r", "bsearch lfind" },
	{ read_memory, OPERATION_BYTES, "pnc", "fread fwrite" },
	{ read_memory, OPERATION_BYTES, "-pn",
	  "read write pread pwrite pread64 pwrite64 send recv sendto recvfrom" },
	{ read_memory, OPERATION_BYTES, "pn", "getrandom getentropy arc4random_buf" },
	{ read_memory, OPERATION_BYTES, "pon", "memcmp bcmp" },
	{ read_memory, OPERATION_BYTES, "p-n m", "memchr memrchr" },
	{ read_memory, OPERATION_BYTES, "p m", "rawmemchr" },
	{ read_memory, OPERATION_BYTES, "---pn", "setsockopt" },
	{ read_text, .roles = "p-n r", "strncpy strncat" },
	{ read_text, .roles = "p r", "strcpy strcat fgets" },
	{ read_text, .roles = "p m",
	  "strchr strrchr strchrnul strstr strcasestr strpbrk stpcpy stpncpy index rindex" },
	{ read_text, .roles = "",
	  "str* wcs* mb* printf fprintf sprintf snprintf dprintf asprintf vprintf vfprintf" },
	{ read_text, .roles = "",
	  "vsprintf vsnprintf vdprintf vasprintf scanf fscanf sscanf puts fputs perror syslog" },
	{ read_text, .roles = "",
	  "vsyslog err errx warn warnx error assert_fail getline getdelim getcwd readlink open" },
	{ read_text, .roles = "",
	  "open64 openat access mkdir chmod setlocale setenv dcgettext dcngettext gethostname" },
	{ read_text, .roles = "",
	  "setvbuf time gettimeofday clock_gettime localtime* gmtime* mktime stat* lstat* fstat*" },
	{ read_text, .roles = "",
	  "frexp* modf* sincos* wait waitpid rand_r regcomp regexec regerror getopt* iconv" },
	{ read_kept, OPERATION_CALL, "--fo", "pthread_create" },
	{ read_kept, OPERATION_CALL, "-fo", "thrd_create" },
	{ read_kept, OPERATION_CALL, "-f", "pthread_key_create tss_create" },
	{ read_kept, .roles = "-o", "pthread_setspecific tss_set" },
	{ read_kept, .roles = "o", "pthread_exit" },
	{ read_kept, .roles = "-p", "pthread_join pthread_tryjoin_np pthread_timedjoin_np" },
	{ read_kept, .roles = "", "pthread_getspecific tss_get" },
	{ read_mapping, .roles = "----o", "mmap mmap64" },
	{ read_mapping, .roles = "", "alloca sbrk valloc" },
	{ read_pages, OPERATION_FREE, "p", "munmap malloc_usable_size" },
	{ read_pages, OPERATION_PAGES, "p", "madvise posix_madvise mlock munlock" },
	{ read_va_list, .roles = "p", "va_start c23_va_start" },
	{ read_va_list, .roles = "po", "va_copy" },
	{ read_atomic, .roles = "", "atomic_* sync_* c11_atomic_*" },
	{ read_harmless, .roles = "p", "expect expect_with_probability assume_aligned" },
	{ read_harmless, .roles = "",
	  "pthread_* sem_* mtx_* cnd_* epoll_ctl epoll_wait epoll_pwait prefetch mm_prefetch" },
	{ read_harmless, .roles = "",
	  "object_size dynamic_object_size constant_p classify_type va_end setjmp sigsetjmp" },
};

const char *library_name(const char *name)
{
	static const char *const prefixes[] = { "__builtin_", "__isoc99_", "__isoc23_", "__", "_" };
	static const char *const suffixes[] = { "_chk", "_unlocked" };
	size_t len;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (g_str_has_prefix(name, prefixes[i]))
			name += strlen(prefixes[i]);
	len = strlen(name);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (g_str_has_suffix(name, suffixes[i]))
			return intern_take(g_strndup(name, len - strlen(suffixes[i])));
	return name;
}

const struct allocator *library_allocator(const char *name)
{
	name = library_name(name);
	for (size_t i = 0; i < ARRAY_SIZE(allocators); i++)
		if (!strcmp(name, allocators[i].name))
			return &allocators[i];
	return NULL;
}

static bool lists(const char *names, const char *name, bool patterns)
{
	for (size_t len; *names; names += len + !!names[len]) {
		len = strcspn(names, " ");
		if (names[len - 1] == '*' ? patterns && !strncmp(names, name, len - 1) :
					    !strncmp(names, name, len) && !name[len])
			return true;
	}
	return false;
}

/* A name such as stream_write() starts like one of libc's, but it is not declared like one. */
static bool is_declared_by_system(const struct function *function)
{
	struct node *node = function->spot.node;

	if (node && node->kind == CXCursor_CallExpr)
		node = node_inner(node->first);
	return node && node->kind == CXCursor_DeclRefExpr &&
	       cursor_is_library(node_declaration(node));
}

static bool takes_void_pointer(const struct function *function)
{
	struct node *node = function->spot.node;
	CXType type = clang.getCursorType(node_declaration(node));

	for (int i = 0; i < clang.getNumArgTypes(type); i++)
		if (type_kind(type_target(clang.getArgType(type, i))) == CXType_Void)
			return true;
	return false;
}

void library_call(struct graph *graph, struct call *call, const struct function *function)
{
	const struct allocator *allocator = library_allocator(function->name);
	const char *name = library_name(function->name);
	bool system = is_declared_by_system(function);

	if (allocator && allocator->size < 0) {
		call_free(graph, call, allocator, function->spot);
		return;
	}
	if (allocator) {
		call_allocate(graph, call, allocator, NULL);
		return;
	}
	for (const struct entry *entry = entries; entry < entries + ARRAY_SIZE(entries); entry++) {
		if (lists(entry->names, name, false) ||
		    (system && lists(entry->names, name, true) &&
		     (entry->read != read_text || !takes_void_pointer(function)))) {
			entry->read(graph, call, entry);
			return;
		}
	}
	unknown_call(graph, call, function->name);
}
