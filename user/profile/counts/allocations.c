// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the calls that allocate records. For the C library's allocators, the record is the one that
 * the result is converted to a pointer to, or else the one whose size is asked for. A function of the
 * program's own is an allocator if it returns a pointer, has such a name, and is given such a size.
 */
#include "profile/counts/plan.h"

/* The arguments whose product is the size, from 0; and the one that gets the address, or -1. */
static const struct allocator {
	const char *name;
	int size, factor, result;
} allocators[] = {
	{ "malloc", 0, -1, -1 },   { "valloc", 0, -1, -1 },	 { "calloc", 1, 0, -1 },
	{ "realloc", 1, -1, -1 },  { "reallocarray", 2, 1, -1 }, { "aligned_alloc", 1, -1, -1 },
	{ "memalign", 1, -1, -1 }, { "mmap", 1, -1, -1 },	 { "posix_memalign", 2, -1, 0 },
};

static const char *const freeing[] = { "free", "realloc", "reallocarray", "munmap", NULL };
static const char *const allocating[] = { "alloc", "new", "resize", "grow", "mem_get", "getmem" };

struct allocation {
	struct facts_record *record;
	struct node *size, *factor, *result;
};

bool allocations_hold_one(CXType type)
{
	struct cursors fields = type_fields(type);
	CXType last;

	if (!fields.nr || !type_size(type))
		return true;
	last = clang.getCursorType(*fields.at[fields.nr - 1]);
	return type_is_array(last) && type_size(last) <= type_size(type_target(last));
}

static struct node *argument_at(struct node *call, int position)
{
	return position < 0 ? NULL :
			      node_find_child(each, call, node_argument_number(each) == position);
}

static struct facts_record *sized_record(struct walk *walk, struct node *root)
{
	return sites_sized_record(walk->plan->facts, walk->file, root);
}

static struct facts_record *converted_record(struct walk *walk, struct node *call)
{
	struct node *top = node_outer(call);

	if (top->parent->kind == CXCursor_CStyleCastExpr)
		top = top->parent;
	return facts_record_of(walk->plan->facts, walk->file, type_element(type_target(top->type)));
}

static struct allocation library_allocation(struct walk *walk, struct node *call, const char *name)
{
	for (const struct allocator *each = allocators; each < allocators + ARRAY_SIZE(allocators);
	     each++)
		if (!strcmp(each->name, name))
			return (struct allocation){ converted_record(walk, call) ?:
							    sized_record(walk, call),
						    argument_at(call, each->size),
						    argument_at(call, each->factor),
						    argument_at(call, each->result) };
	return (struct allocation){};
}

static bool is_count(const struct node *argument)
{
	return argument && argument != argument->parent->first && type_is_integer(argument->type);
}

/* Of an old and a new size, the new one comes last. A bare sizeof has a count beside it, or none. */
static struct allocation own_allocation(struct walk *walk, struct node *call, const char *name)
{
	struct allocation found = {};
	struct node *before = NULL, *previous = NULL;
	bool named = false;

	for (size_t i = 0; i < ARRAY_SIZE(allocating); i++)
		named |= !!strcasestr(name, allocating[i]);
	if (!named || !type_has_target(call->type))
		return found;
	for_each_argument(argument, call) {
		if (is_count(argument) && sized_record(walk, argument)) {
			found = (struct allocation){ sized_record(walk, argument), argument };
			before = previous;
		}
		previous = argument;
	}
	if (found.size && node_inner(found.size)->kind == CXCursor_UnaryExpr &&
	    (strcasestr(name, "calloc") || strcasestr(name, "array") ||
	     g_str_has_suffix(name, "_n")))
		found.factor = is_count(before)		  ? before :
			       is_count(found.size->next) ? found.size->next :
							    NULL;
	return found;
}

/* Such as sizeof(struct node) + length. */
static bool has_tail(struct node *size)
{
	size = node_inner(size);
	while (node_is_operator(size, "+", "-")) {
		if (node_inner(size->last)->kind == CXCursor_UnaryExpr ||
		    node_inner(size->first)->kind == CXCursor_UnaryExpr)
			return true;
		size = node_inner(size->first);
	}
	return false;
}

static void keep_argument(struct walk *walk, const struct node *argument, const char *variable)
{
	if (argument)
		wraps_add(walk->wraps, argument->start, argument->end,
			  plan_text(walk, "(%s=(", variable), "))");
}

static void hook(struct walk *walk, struct node *call, const struct allocation *allocation)
{
	CXType type = allocation->record->definitions.at[0]->type;
	const char *id = plan_text(walk, "__ll_a%u", call->start), *count = "1";

	if (!allocations_hold_one(type) && !has_tail(allocation->size)) {
		count = plan_text(walk, "%ss*%sf/%llu", id, id, type_size(type));
		keep_argument(walk, allocation->size, plan_text(walk, "%ss", id));
		keep_argument(walk, allocation->factor, plan_text(walk, "%sf", id));
	}
	keep_argument(walk, allocation->result, plan_text(walk, "%sr", id));
	wraps_add(walk->wraps, call->start, call->end,
		  plan_text(walk, "({unsigned long %ss=0,%sf=1;void **%sr=0;__auto_type %s=", id,
			    id, id, id),
		  plan_text(walk, ";__ll_allocated(%u,%s,%s);%s;})", allocation->record->number,
			    allocation->result ? plan_text(walk, "%s?0:*%sr", id, id) : id, count,
			    id));
}

void allocations_hook(struct walk *walk, struct node *call)
{
	const char *name = cursor_name(node_declaration(call));
	struct node *first = argument_at(call, 0);
	struct allocation allocation = {};

	if (!first)
		return;
	if (g_strv_contains(freeing, name))
		wraps_add(walk->wraps, first->start, first->end, "({void *__ll_f=(void *)(",
			  ");__ll_freed(__ll_f);__ll_f;})");
	if (cursor_in_system_header(node_declaration(call)))
		allocation = library_allocation(walk, call, name);
	if (!allocation.record && !g_str_has_suffix(name, "alloca"))
		allocation = own_allocation(walk, call, name);
	if (!allocation.record || !allocation.size ||
	    node_find(node, call, node->kind == CXCursor_CompoundLiteralExpr))
		return;
	walk->plan->records[allocation.record->number].grown |= strcasestr(name, "realloc") ||
								strcasestr(name, "resize");
	hook(walk, call, &allocation);
}
