// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* In a grouping, calls that allocate, free, copy or sort records go to the header's functions. */
#include "rewrite/groups/split.h"

/* That of the header's range. */
#define MAX_ALIGNMENT (1 << 21)

static const struct {
	const char *pattern, *part;
} libc_functions[] = {
	{ "malloc", "malloc" },
	{ "calloc", "calloc" },
	{ "realloc", "realloc" },
	{ "reallocarray", "reallocarray" },
	{ "aligned_alloc|memalign", "aligned_alloc" },
	{ "posix_memalign", "posix_memalign" },
	{ "free", "free" },
	{ "memcpy|memmove", "memmove" },
	{ "memset", "memset" },
	{ "qsort", "qsort" },
};

static bool sees_header(struct split *split, const struct node *node)
{
	if (list_find(each, split->uses->record->definitions,
		      each->file == split->file &&
			      stretch_of_cursor(each->file, each->cursor).end <= node->start))
		return true;
	split_refuse(split, node->start, "%s gets records here, where the struct is not defined",
		     node_text(node));
	return false;
}

static bool is_alignment(struct node *node)
{
	long long value;

	return node && node_is_constant(node, &value) && value >= (long long)sizeof(void *) &&
	       value <= MAX_ALIGNMENT && !(value & (value - 1));
}

static const char *argument_name(int n)
{
	return phrase("@_%c_", 'a' + n);
}

static const char *allocation_text(const struct allocator *allocator)
{
	if (allocator->block >= 0)
		return phrase("@_realloc(%s, @_bytes_)", argument_name(allocator->block));
	if (allocator->alignment >= 0)
		return phrase("@_aligned_alloc(%s, @_bytes_)", argument_name(allocator->alignment));
	return allocator->zeroes ? "@_calloc(1, @_bytes_)" : "@_malloc(@_bytes_)";
}

/* A macro with the arguments of the program's own @allocator, which allocates records. */
static const char *wrapper_text(const struct allocator *allocator, CXType type, const char *name)
{
	const char *old = allocator->block < 0 ? "NULL" : argument_name(allocator->block);
	const char *bytes = argument_name(allocator->size), *variables = "";
	struct names parameters = {}, arguments = {};

	for (int n = 0; n < clang.getNumArgTypes(type); n++) {
		names_add(&parameters, phrase("%c", 'a' + n));
		names_add(&arguments, n == allocator->block ?
					      phrase("@_stand_in(%s, @_bytes_)", old) :
					      argument_name(n));
		variables = phrase("%s\t__typeof__(%s) %s = (%c); \\\n", variables,
				   type_name(clang.getCanonicalType(clang.getArgType(type, n))),
				   argument_name(n), 'a' + n);
	}
	if (allocator->count >= 0)
		bytes = phrase("@_product(%s, %s)", argument_name(allocator->count), bytes);
	return phrase("#define %s(%s) __extension__({ \\\n%s\tsize_t @_bytes_ = %s; \\\n"
		      "\tvoid *@_new_ = @_bytes_ ? %s : NULL; \\\n"
		      "\t(%s)(@_new_ ? @_new_ : @_as_wrapper(%s(%s), %s, @_bytes_)); })\n\n",
		      name, names_join(parameters, ", "), variables, bytes,
		      allocation_text(allocator),
		      type_name(clang.getCanonicalType(clang.getResultType(type))), allocator->name,
		      names_join(arguments, ", "), old);
}

static bool wrapper_is_simple(const struct allocator *allocator, struct node *call, CXType type)
{
	bool aligns = !names_have(names_of("malloc", "calloc", "realloc", "reallocarray"),
				  allocator->base);
	int nr = clang.getNumArgTypes(type);

	return call->kind == CXCursor_CallExpr && allocator->size >= 0 && allocator->result < 0 &&
	       aligns == (allocator->alignment >= 0) &&
	       !(allocator->zeroes && (allocator->block >= 0 || aligns)) && nr > allocator->size &&
	       nr < 'z' - 'a' && split_argument(call, nr - 1) && !split_argument(call, nr);
}

static const char *wrapper_for(struct split *split, const struct record_site *site,
			       struct node *name)
{
	const struct allocator *allocator = site->allocator;
	CXType type = clang.getCursorType(node_declaration(name));
	const char *macro, *text;

	if (site->kind == SITE_FREE)
		return site->shared || (site->node != name && split_argument(site->node, 1)) ?
			       NULL :
			       split_want(split, "free");
	if (type.kind == CXType_FunctionNoProto && allocator->definition)
		type = clang.getCursorType(allocator->definition->cursor);
	if (!wrapper_is_simple(allocator, site->node, type))
		return NULL;
	macro = split_free_name(split, phrase("%s_%s", split->name, allocator->name));
	text = wrapper_text(allocator, type, macro);
	if (!split->wrappers)
		split->wrappers = split_new_text(split);
	if (!strstr(split->wrappers->str, text))
		g_string_append(split->wrappers, text);
	split_want(split, "wrappers");
	return macro;
}

static const char *replacement_for(struct split *split, const struct record_site *site,
				   struct node *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(libc_functions); i++)
		if (node_is_named(name, libc_functions[i].pattern))
			return split_want(split, libc_functions[i].part);
	return site->allocator ? wrapper_for(split, site, name) : NULL;
}

static bool check_allocator(struct split *split, const struct record_site *site)
{
	const struct allocator *allocator = site->allocator;
	struct node *call = site->node;

	if (allocator->definition && !allocator->plain)
		split_refuse(split, call->start, "%s() does more than call %s()", allocator->name,
			     allocator->base);
	else if (allocator->alignment >= 0 &&
		 !is_alignment(split_argument(call, allocator->alignment)))
		split_refuse(split, call->start,
			     "the alignment is not a constant power of two, from 8 bytes to 2 MiB");
	else
		return true;
	return false;
}

/* bsearch() only steps through the first group. */
static void rewrite_search(struct split *split, struct node *call)
{
	struct node *size = split_argument(call, 3);

	split_edit(split, split_stretch(split, size), phrase("sizeof(%s)", split->type));
}

static void rewrite_call(struct split *split, const struct record_site *site)
{
	struct node *call = site->node, *name = split_callee(call);
	bool sorts = site->kind == SITE_SORT || site->kind == SITE_SEARCH;
	const char *replacement = NULL;

	if (site->shared && site->kind != SITE_FREE) {
		split_refuse(split, call->start, "%s is for other things as well as these records",
			     node_text(call));
		return;
	}
	if (sorts && (call->kind != CXCursor_CallExpr || !split_argument(call, 3) ||
		      !node_is_constant_of(split_argument(call, 2 + (site->kind == SITE_SEARCH)),
					   type_size(split->definition->type)))) {
		split_refuse(split, call->start,
			     "the size of the elements is not that of one record");
		return;
	}
	if (!sees_header(split, call) || (site->allocator && !check_allocator(split, site)))
		return;
	/* Another record's edit may need the call to stay. */
	if (site->shared && site->pointer && call->kind == CXCursor_CallExpr) {
		split_edit(split, split_stretch(split, site->pointer),
			   phrase("%s(@0)", split_want(split, "other")));
		return;
	}
	if (name && node_is_named(name, "bsearch")) {
		rewrite_search(split, call);
		return;
	}
	if (call->kind == CXCursor_CallExpr && name && node_is_named(name, "bzero")) {
		split_edit(split, split_stretch(split, call),
			   phrase("%s(@1, 0, @2)", split_want(split, "memset")),
			   split_stretch(split, split_argument(call, 0)),
			   split_stretch(split, split_argument(call, 1)));
		return;
	}
	replacement = name ? replacement_for(split, site, name) : NULL;
	if (replacement)
		split_edit(split, split_stretch(split, name), replacement);
	else
		split_refuse(split, call->start, "%s has no counterpart for a record in groups",
			     node_text(name ?: call));
}

/* An offset is one in the first group, where its member must stay. It cannot be mixed with sizes. */
static void check_offset(struct split *split, struct node *offset)
{
	struct node *user = node_user(offset);

	while (user->kind == CXCursor_CStyleCastExpr)
		user = node_user(user);
	if (!node_is_operator(user, "+", "-") || type_kind(user->type) != CXType_Pointer)
		split_refuse(split, offset->start, "this offset is not just added to a pointer");
}

void split_calls(struct split *split)
{
	for_each(site, split->uses->sites) {
		split->file = site->file;
		switch (site->kind) {
		case SITE_ALLOCATION:
			split->has_singles |= site->single;
			split->has_arrays |= !site->single || site->allocator->block >= 0 ||
					     site->allocator->alignment >= 0;
			rewrite_call(split, site);
			break;
		case SITE_FREE:
		case SITE_COPY:
		case SITE_FILL:
		case SITE_SORT:
		case SITE_SEARCH:
			rewrite_call(split, site);
			break;
		case SITE_OFFSETOF:
			check_offset(split, site->node);
			break;
		default:
			break;
		}
	}
}
