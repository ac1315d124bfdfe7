// SPDX-License-Identifier: GPL-2.0
/*
 * Divides the record's own members into groups, and chooses the one that pointers point to. From that
 * group's address, another's takes just a multiplication if its size has at least as many factors of
 * two. Otherwise it takes a shift too, and compilers no longer see a stride in a loop over pointers.
 */
#include "rewrite/groups/split.h"

#define MAX_ALIGNMENT 64
#define MAX_GROUPS 128

static void collect_names(struct names *names, CXCursor field)
{
	if (*cursor_name(field) && !strchr(cursor_name(field), ' '))
		names_add(names, cursor_name(field));
	else if (clang.getFieldDeclBitWidth(field) < 0)
		for_each(inner, type_fields(clang.getCursorType(field)))
			collect_names(names, *inner);
}

struct split_member *split_member_named(const struct split *split, const char *name)
{
	return list_find(member, split->members, names_have(member->names, name));
}

/* Places @members one after another as C does, and returns the size. */
static u64 lay_out(struct split_members members)
{
	u64 bit = 0, most = 8;

	for_each(member, members) {
		CXType type = clang.getCursorType(member->cursor);
		u64 align = 8 * MAX(clang.Type_getAlignOf(type), 1);
		int width = clang.getFieldDeclBitWidth(member->cursor);

		if (width <= 0 || bit / align != (bit + width - 1) / align)
			bit = (bit + align - 1) / align * align;
		member->bit = bit;
		bit += width < 0 ? 8 * type_size(type) : width;
		if (member->names.nr)
			most = MAX(most, align);
	}
	return (bit + most - 1) / most * most / 8;
}

static void read_members(struct split *split)
{
	CXType type = split->definition->type;
	bool aligned = split_has_attribute(split->definition->cursor);
	u64 size;

	for_each(field, type_fields(type)) {
		collect_names(&list_add_new(&split->pool, split->members, *field)->names, *field);
		aligned |= split_has_attribute(*field);
		if (!type_size(clang.getCursorType(*field)))
			split_refuse_record(split, "the struct has a member of no size");
	}
	size = lay_out(split->members);
	if (size > type_size(type) || (size < type_size(type) && !aligned) ||
	    list_find(member, split->members,
		      member->bit > clang.Cursor_getOffsetOfField(member->cursor) ||
			      clang.Type_getAlignOf(clang.getCursorType(member->cursor)) >
				      clang.Type_getAlignOf(type)))
		split_refuse_record(split, "the struct is packed");
	if (clang.Type_getAlignOf(type) > MAX_ALIGNMENT)
		split_refuse_record(split, "the struct is aligned to more than a cache line");
	if (clang.getCursorSemanticParent(split->definition->cursor).kind == CXCursor_FunctionDecl)
		split_refuse_record(split, "the struct is defined inside a function");
}

/* Where the layout puts @member; NULL if it only pads. If it would divide it, @whole gets its name. */
static const struct ll_place *place_of(struct split *split, const struct split_member *member,
				       const struct ll_record *record,
				       const struct ll_layout *layout, struct names *whole)
{
	const struct ll_place *place = NULL;

	for (u32 f = 0; f < record->nr_fields; f++) {
		if (!list_find(name, member->names,
			       ll_field_matches(&record->fields[f], name, strlen(name))))
			continue;
		if (place && place->group != layout->places[f].group) {
			if (layout->custom)
				split_refuse_record(
					split,
					phrase("the layout divides the member %s, which a patch keeps whole",
					       member->names.at[0]));
			else
				names_add(whole, member->names.at[0]);
			break;
		}
		place = place ?: &layout->places[f];
	}
	return place;
}

static void assign(struct split *split, const struct ll_record *record,
		   const struct ll_layout *layout, struct names *notes)
{
	struct split_group *groups = pool_array(&split->pool, struct split_group,
						layout->nr_groups);
	struct names whole = {};

	for_each(member, split->members) {
		const struct ll_place *place = place_of(split, member, record, layout, &whole);

		if (!place && member->names.nr)
			split_refuse_record(split,
					    phrase("the layout has no place for the member %s",
						   member->names.at[0]));
		if (!place)
			continue;
		member->group = &groups[place->group];
		member->rank = place->offset + 1;
		list_add(&split->pool, member->group->members, member);
	}
	if (whole.nr)
		names_add(notes,
			  intern(phrase("A member that is a struct stays whole, in one column: %s.",
					phrase_list(whole))));
	groups[layout->nr_groups - 1].is_last = true;
	if (split->keeps_null)
		split->members.at[0]->rank = 0;
	for (u32 g = 0; g < layout->nr_groups; g++)
		if (groups[g].members.nr)
			list_add(&split->pool, split->groups, &groups[g])->size =
				lay_out(list_sort(groups[g].members, rank));
}

static struct record_obstacles blocking(struct split *split)
{
	u32 *groups = pool_array(&split->pool, u32, split->members.nr);
	u64 *bits = pool_array(&split->pool, u64, split->members.nr);
	struct layout_change change = { CHANGE_GROUPS | CHANGE_ORDER, {}, groups, bits };

	for_each(group, split->groups) {
		for_each(member, group->members) {
			groups[change.members.nr] = group_at - split->groups.at;
			bits[change.members.nr] = member->bit;
			names_add(&change.members,
				  member->names.at[0] == cursor_name(member->cursor) ?
					  member->names.at[0] :
					  "");
		}
	}
	return uses_blocking(split->uses, &change);
}

static bool has_link(const struct split *split, const struct split_group *group)
{
	return list_find(member, group->members,
			 split_is_record(split, type_target(type_element(
							clang.getCursorType(member->cursor)))));
}

/* Lower is better. A walk along links waits for each address, so theirs should take no arithmetic. */
static u64 cost_as_first(const struct split *split, const struct split_group *group)
{
	return !split->uses->indexed && has_link(split, group) ? 0 : group->size & -group->size;
}

static void move_to_front(struct split *split, size_t g)
{
	struct split_group *group = split->groups.at[g];

	memmove(split->groups.at + 1, split->groups.at, g * sizeof(group));
	split->groups.at[0] = group;
}

/* Puts the first group in front that no obstacle rules out there, if there is one. */
static bool find_unblocked(struct split *split)
{
	size_t nr = split->groups.nr;
	g_autofree void *order = g_memdup2(split->groups.at, nr * sizeof(void *));

	for (size_t g = 0; g < nr; g++) {
		move_to_front(split, g);
		if (!blocking(split).nr)
			return true;
		memcpy(split->groups.at, order, nr * sizeof(void *));
	}
	return false;
}

static void choose_first(struct split *split, const struct ll_layout *layout)
{
	/* Except in soa, the last group is the one that is seldom used. */
	size_t nr = split->groups.nr - !!strcmp(layout->name, "soa"), best = 0;

	for (size_t g = 1; g < nr; g++)
		if (cost_as_first(split, split->groups.at[g]) <
		    cost_as_first(split, split->groups.at[best]))
			best = g;
	move_to_front(split, best);
	/* Some uses tie members to the first group, or to their order. */
	if (find_unblocked(split))
		return;
	for_each(member, split->members)
		member->rank = member_at - split->members.at;
	for_each(group, split->groups)
		group->size = lay_out(list_sort(group->members, rank));
	find_unblocked(split);
}

static void name_groups(struct split *split)
{
	for (size_t g = 1; g < split->groups.nr; g++) {
		struct split_group *group = split->groups.at[g];
		const char *word = group->members.at[0]->names.at[0], *name;

		if (group->is_last && group->members.nr > 1)
			word = "cold";
		name = phrase("%s_%s", split->name, word);
		if (g_str_has_prefix(name, split->prefix))
			name = phrase("%s_of_%s", word, split->name);
		do {
			group->name = split_free_name(split, name);
			name = phrase("%s_group", name);
		} while (group->name == split->value_tag ||
			 list_find(other, split->groups,
				   other != group && other->name == group->name));
	}
}

bool split_may_be_null(const struct split *split, struct node *node)
{
	struct node *record = node_inner(node->first), *user;
	long long index;

	if (record->kind == CXCursor_ArraySubscriptExpr && split_is_record(split, record->type) &&
	    !node_is_constant(record->last, &index))
		return false;
	for (;; node = user) {
		user = node_user(node);
		if (node_is_operator(user, "&") && user->first == user->last)
			break;
		if (type_is_array(node->type) && user->kind != CXCursor_ArraySubscriptExpr) {
			user = node;
			break;
		}
		if (!type_is_array(node->type) && (user->kind != CXCursor_MemberRefExpr ||
						   type_kind(node->type) != CXType_Record))
			return false;
	}
	user = node_user(user);
	return !node_in_sizeof(node) &&
	       !(user->kind == CXCursor_CallExpr && split_callee(user) &&
		 node_is_named(user, "str.*|mem.*|.*scanf|.*printf|f?puts"));
}

void split_divide(struct split *split, const struct ll_record *record,
		  const struct ll_layout *layout, struct names *notes)
{
	split->file = split->definition->file;
	read_members(split);
	for_each(site, uses_sites(split->uses, SITE_MEMBER)) {
		split->file = site->file;
		split->keeps_null |= split_member_named(split, node_name(site->node)) ==
					     split->members.at[0] &&
				     split_may_be_null(split, site->node);
	}
	split->file = split->definition->file;
	if (!layout) {
		split_refuse_blocking(split,
				      list_select(each, split->uses->obstacles,
						  each->blocks & (CHANGE_GROUPS | CHANGE_ORDER) &&
							  each->tie == TIE_NONE));
		return;
	}
	assign(split, record, layout, notes);
	if (split->groups.nr < 2 || split->groups.nr > MAX_GROUPS) {
		split_refuse_record(split,
				    phrase("a grouping needs from 2 to %d groups of whole members",
					   MAX_GROUPS));
		return;
	}
	choose_first(split, layout);
	split_refuse_blocking(split, blocking(split));
	name_groups(split);
}
