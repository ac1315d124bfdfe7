// SPDX-License-Identifier: GPL-2.0
/* What the C library and the atomic builtins do with the memory that they are given. */
#include "source/facts/sites.h"

/*
 * A letter for each argument. The memory is read (r), written (w), updated atomically (a) or left
 * alone (o); or the argument is a factor of the number of bytes (n). A star repeats the letter before
 * it. A string (s) is read if it is one. The first match holds.
 */
static const struct library_call {
	const char *pattern, *arguments;
} library_calls[] = {
	{ "memcpy", "wrn" },
	{ "memmove", "wrn" },
	{ "mempcpy", "wrn" },
	{ "__mem*_chk", "wrn" },
	{ "bcopy", "rwn" },
	{ "memset", "w-n" },
	{ "*bzero", "wn" },
	{ "memcmp", "rrn" },
	{ "fread*", "wnn" },
	{ "fwrite*", "rnn" },
	{ "read", "-wn" },
	{ "pread*", "-wn" },
	{ "recv", "-wn" },
	{ "write", "-rn" },
	{ "pwrite*", "-rn" },
	{ "send", "-rn" },
	{ "st*cpy", "wr" },
	{ "str*cat", "wr" },
	{ "sprintf", "ws*" },
	{ "snprintf", "ws*" },
	{ "printf", "s*" },
	{ "?printf", "-s*" },
	{ "scanf", "rw*" },
	{ "sscanf", "rrw*" },
	{ "fscanf", "-rw*" },
	{ "fgets", "w" },
	{ "free", "o" },
	{ "realloc*", "o" },
	{ "munmap", "o" },
	{ "madvise", "o" },
	{ "prefetch", "o" },
	{ "assume_aligned", "o" },
	{ "pthread_create", "w--o" },
	{ "thrd_create", "w-o" },
	{ "pthread_setspecific", "-o" },
	{ "pthread_*lock", "a" },
	{ "pthread_cond_*wait", "aa" },
	{ "mtx_*lock", "a" },
	{ "sem_*wait", "a" },
	{ "sem_post", "a" },
	{ "omp_*set_lock", "a" },
	{ "__*atomic_load*", "r" },
	{ "__*atomic_store*", "w" },
	{ "__c11_atomic_init", "w" },
	{ "__atomic_clear", "w" },
	{ "__sync_lock_release", "w" },
	{ "__*atomic_*lock_free", "oo" },
	{ "__*atomic_*", "a" },
	{ "__sync_*", "a" },
};

const char *sites_callee_name(const struct node *call)
{
	const char *start = call->text + call->start, *end;

	if (g_str_has_prefix(start, "__builtin_"))
		start += strlen("__builtin_");
	for (end = start; g_ascii_isalnum(*end) || *end == '_';)
		end++;
	return intern_take(g_strndup(start, end - start));
}

static const char *arguments_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(library_calls); i++)
		if (g_pattern_match_simple(library_calls[i].pattern, name))
			return library_calls[i].arguments;
	return "";
}

static char letter_at(const char *arguments, int position)
{
	int nr = strcspn(arguments, "*");

	if (position >= nr && arguments[nr])
		return arguments[nr - 1];
	return position >= 0 && position < nr ? arguments[position] : '-';
}

static struct pointer_use use_of_letter(const char *arguments, int position)
{
	char letter = letter_at(arguments, position);

	return (struct pointer_use){
		.how = (strchr("ras", letter) ? LL_READ : 0) |
		       (strchr("wa", letter) ? LL_WRITE : 0),
		.is_unknown = letter == '-',
		.atomic = letter == 'a',
		.opaque = letter == 'o',
	};
}

static void find_length(struct pointer_use *use, struct node *call, const char *arguments)
{
	long long value;

	use->unit_bytes = 1;
	for_each_argument(argument, call) {
		if (!*arguments || *arguments++ != 'n')
			continue;
		if (node_is_constant(argument, &value))
			use->unit_bytes *= value;
		else if (use->length)
			use->unit_bytes = 0;
		else
			use->length = argument;
	}
}

struct pointer_use sites_pointer_use(struct node *pointer)
{
	struct node *user = pointer->parent;
	int position = node_argument_number(pointer);
	struct pointer_use use = { .is_unknown = true };
	const char *arguments;

	/* gcc's <stdatomic.h> first puts the address in a variable, such as __atomic_load_ptr. */
	if (user->kind == CXCursor_VarDecl && g_str_has_prefix(node_name(user), "__atomic_"))
		return use_of_letter(arguments_of(node_name(user)), 0);
	/* To libclang, most atomic builtins are no calls. */
	if (user->kind == CXCursor_UnexposedExpr && user->start < pointer->start &&
	    g_str_has_prefix(user->text + user->start, "__"))
		return use_of_letter(arguments_of(sites_callee_name(user)), position + 1);
	if (user->kind != CXCursor_CallExpr || !cursor_is_library(node_declaration(user)))
		return use;
	arguments = arguments_of(sites_callee_name(user));
	if (letter_at(arguments, position) == 's' && type_size(type_target(pointer->type)) != 1)
		return use;
	use = use_of_letter(arguments, position);
	if (use.how && strchr(arguments, 'n'))
		find_length(&use, user, arguments);
	if (!use.how && type_is_const(type_target(pointer->type)) &&
	    position < clang.getNumArgTypes(clang.getCursorType(node_declaration(user))))
		use.how = use.opaque ? 0 : LL_READ;
	return use;
}

/* libclang gives the operand of sizeof(T *) as T, so the value must bear the type out. */
static struct facts_record *measured_by(const struct facts *facts, const struct facts_file *file,
					struct node *size)
{
	CXType type = type_element(size->first->type);
	long long value;

	if (!type_is_struct(type) || !type_size(type) ||
	    (!clang.isExpression(size->first->kind) &&
	     memchr(size->text + size->start, '*', size->end - size->start)) ||
	    !node_is_constant(size, &value) || value % type_size(type))
		return NULL;
	return facts_record_of(facts, file, type);
}

struct facts_record *sites_sized_record(const struct facts *facts, const struct facts_file *file,
					struct node *root)
{
	struct node *size = node_find(each, root,
				      each->kind == CXCursor_UnaryExpr && each->first &&
					      measured_by(facts, file, each));

	return size ? measured_by(facts, file, size) : NULL;
}
