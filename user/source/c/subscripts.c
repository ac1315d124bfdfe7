// SPDX-License-Identifier: GPL-2.0
/* Splits the arrays that the chosen loops index by constants only, as elements.h describes. */
#include "study/elements.h"
#include "source/c/subscripts.h"

/* More columns than this are no way to write a program, and take long to compile. */
#define MAX_ADDED_FIELDS 256

struct splitter {
	struct program *program;
	/* Of struct use: those of the chosen loops. */
	GPtrArray *uses;
	u32 nr_added;
	/* Why the first array that stays whole does so, as "file:line: cause"; or NULL. */
	char *obstacle;
};

/* libclang also folds `(i++, 2)`, but the rewriter drops the text of the index. */
static bool is_plain_constant(struct node *index, long long *value)
{
	for_each_node(node, index)
		if (node_is_assignment(node) || node->kind == CXCursor_CallExpr ||
		    node->kind == CXCursor_MemberRefExpr)
			return false;
	return node_is_constant(index, value);
}

struct node *subscript_of(struct node *array, u32 *index)
{
	struct node *decay = node_wrapped(array)->parent, *subscript = decay->parent;
	long long value;

	if (!node_is_implicit_cast(decay) || subscript->kind != CXCursor_ArraySubscriptExpr ||
	    subscript->first != decay || !is_plain_constant(subscript->last, &value) ||
	    (u64)value >= (u64)clang.getNumElements(clang.getCanonicalType(array->type)))
		return NULL;
	*index = value;
	return subscript;
}

/* Whether no pointer leads from the element at @node to its neighbours. */
static bool stays_inside(struct unit *unit, struct node *node)
{
	struct flow flow;

	if (node_wrapped(node)->parent->kind == CXCursor_MemberRefExpr)
		return true;
	/* A pointer into one row of a matrix is often walked through the next ones. */
	if (type_is_array(node->type))
		node = flow_of(unit, node).extent;
	flow = flow_of(unit, node);
	return !type_is_array(node->type) && !flow.escape && !flow.opaque;
}

static bool hinder(struct splitter *splitter, struct node *node, const char *what)
{
	g_autofree char *place = node_place(node), *text = node_text(node);

	if (!splitter->obstacle)
		splitter->obstacle = g_strdup_printf("%s: %s %s", place, text, what);
	return false;
}

static u64 nr_leaves(const struct part *part)
{
	u64 nr = 0;

	for (u32 i = 0; i < part->type.nr_members; i++)
		nr += nr_leaves(part_child(part, i));
	return nr ?: 1;
}

static bool claim_fields(struct splitter *splitter, const struct part *array)
{
	u64 added = array->type.size / array->element->type.size * nr_leaves(array->element) - 1;
	struct node *used = NULL;

	for (u32 i = 0; i < splitter->uses->len; i++) {
		const struct use *use = splitter->uses->pdata[i];
		struct node *element;
		u32 index;

		if (use->part != array)
			continue;
		used = use->last;
		element = subscript_of(used, &index);
		if (!element)
			return hinder(splitter, used, "is not indexed by a constant");
		if (!stays_inside(&splitter->program->unit, element))
			return hinder(splitter, element,
				      "gives a pointer that may reach the other elements");
	}
	if (!used)
		return false;
	if (clang.isVolatileQualifiedType(clang.getCanonicalType(array->declared)))
		return hinder(splitter, used, "is volatile");
	if (splitter->nr_added + added > MAX_ADDED_FIELDS ||
	    splitter->program->experiment->record.nr_fields > LL_MAX_FIELDS - MAX_ADDED_FIELDS)
		return hinder(splitter, used,
			      "would make more than " G_STRINGIFY(
				      MAX_ADDED_FIELDS) " further columns");
	splitter->nr_added += added;
	return true;
}

/* Takes a use of an array on to its element, and to the members that are named after that. */
static void follow_subscript(struct use *use)
{
	u32 index = 0;

	use->last = subscript_of(use->last, &index);
	use->part = part_child(use->part, index);
	for (struct node *node = node_wrapped(use->last)->parent;
	     node->kind == CXCursor_MemberRefExpr && !use->part->member->whole;
	     node = node_wrapped(node)->parent) {
		g_autofree char *name = node_name(node);
		struct part *member = part_find(use->part, name);

		if (!member)
			break;
		use->last = node;
		use->part = member;
	}
	use->part->member->whole = true;
}

static void split_arrays(struct splitter *splitter, struct part *part)
{
	struct program *program = splitter->program;

	if (part->element && type_is_array(part->declared) &&
	    part->type.size > part->element->type.size && claim_fields(splitter, part)) {
		part_split(part, program->experiment, program->record_spelling);
		for (u32 i = 0; i < splitter->uses->len; i++)
			if (((struct use *)splitter->uses->pdata[i])->part == part)
				follow_subscript(splitter->uses->pdata[i]);
	}
	for (u32 i = 0; (!part->member || !part->member->whole) && i < part->type.nr_members; i++)
		split_arrays(splitter, part_child(part, i));
}

/* Lists none if a loop is described, since then none is compiled. */
static void list_uses(struct splitter *splitter)
{
	const GPtrArray *bodies = splitter->program->bodies;
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (char **loop = splitter->program->experiment->settings->loops; loop && *loop; loop++)
		if (strstr(*loop, ",read=") || strstr(*loop, ",write="))
			return;
	for (u32 i = 0; i < bodies->len; i++) {
		const struct body *body = bodies->pdata[i];

		if (body_obstacle(body) ||
		    (splitter->program->experiment->settings->loops &&
		     strcmp(splitter->program->experiment->settings->loops[0], "all") &&
		     !is_asked_for(splitter->program->experiment->settings, body->function)))
			continue;
		for (u32 k = 0; k < body->reach->len; k++) {
			const struct definition *definition = body->reach->pdata[k];

			if (g_hash_table_add(seen, (void *)definition))
				g_ptr_array_extend(splitter->uses, definition->uses, NULL, NULL);
		}
	}
}

/* Makes the fields again. An element is to be no more a base, filler or a zone than its array is. */
static int flatten_again(struct program *program)
{
	struct experiment *experiment = program->experiment;
	const struct ll_field *whole =
		experiment_keep(experiment, g_array_steal(experiment->field_array, NULL));
	g_autofree struct member *members = g_array_steal(experiment->member_array, NULL);
	int err = type_flatten(experiment, &program->top->type);

	for (u32 f = 0, w = 0; f < experiment->field_array->len && !err; f++) {
		struct ll_field *field = &g_array_index(experiment->field_array, struct ll_field,
							f);
		bool first;

		w += field->offset >= whole[w].offset + whole[w].size;
		first = field->offset == whole[w].offset;
		field->aliases = whole[w].aliases;
		field->filler = whole[w].filler;
		field->pinned = first && whole[w].pinned;
		field->starts_zone = first && whole[w].starts_zone;
		experiment->members[f].starts_line = first && members[w].starts_line;
		if (field->size != whole[w].size)
			experiment->members[f].whole = &whole[w];
	}
	return err;
}

int subscripts_split(struct program *program)
{
	g_autoptr(GPtrArray) uses = g_ptr_array_new();
	struct splitter splitter = { program, uses };
	g_autofree char *obstacle = NULL;

	if (!elements_are_wanted(program->experiment->settings))
		return 0;
	list_uses(&splitter);
	split_arrays(&splitter, program->top);
	obstacle = splitter.obstacle;
	if (splitter.nr_added)
		return flatten_again(program);
	for (char **name = program->experiment->settings->layouts; obstacle && name && *name;
	     name++)
		if (elements_are_parted(*name))
			return bad_input(
				program->experiment->diagnostics,
				phrase("%s, so layout '%s' cannot split the array", obstacle,
				       *name),
				"Choose the other loops with --loop, or take --layout soa.");
	return 0;
}
