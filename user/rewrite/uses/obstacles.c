// SPDX-License-Identifier: GPL-2.0
/* Turns what the searches find into obstacles, and tells which of them a layout meets. */
#include "rewrite/uses/inquiry.h"

void inquiry_refuse_at(struct inquiry *inquiry, struct record_obstacle obstacle)
{
	struct pool *pool = inquiry->graph->pool;
	char *key = g_strdup_printf("%s:%u %s %d %s", obstacle.place.path, obstacle.place.line,
				    obstacle.cause, obstacle.tie,
				    names_join(obstacle.members, ","));
	struct record_obstacle *earlier = g_hash_table_lookup(inquiry->reported, key);

	if (earlier) {
		earlier->blocks |= obstacle.blocks;
		g_free(key);
		return;
	}
	obstacle.reason = intern(obstacle.reason);
	g_hash_table_insert(inquiry->reported, key,
			    list_add(pool, inquiry->uses->obstacles, pool_copy(pool, obstacle)));
}

static struct facts_place place_of(const struct inquiry *inquiry, struct spot spot)
{
	if (!spot.node)
		spot = inquiry->record->spot;
	return facts_place(inquiry->graph->facts, spot.file, spot.node->start);
}

static void add(struct inquiry *inquiry, struct finding finding, struct record_obstacle obstacle)
{
	const struct step *step = finding.start;

	obstacle.place = place_of(inquiry, finding.spot);
	obstacle.cause = finding.cause;
	obstacle.reason = finding.reason;
	if (step && step->start && step->way & WAY_INDIRECT) {
		struct facts_place start = place_of(inquiry, *step->start);

		if (start.path != obstacle.place.path || start.line != obstacle.place.line)
			obstacle.reason = phrase("%s (see also %s:%u)", finding.reason, start.path,
						 start.line);
	}
	inquiry_refuse_at(inquiry, obstacle);
}

void inquiry_refuse(struct inquiry *inquiry, struct finding finding, u32 blocks)
{
	add(inquiry, finding, (struct record_obstacle){ .blocks = blocks & BLOCKS_ALL });
}

struct record_obstacle inquiry_tied(struct inquiry *inquiry, enum tie tie, u32 first, u32 last)
{
	struct pool *pool = inquiry->graph->pool;
	u64 *bits = pool_array(pool, u64, last - first + 1);
	struct record_obstacle obstacle = { .blocks = CHANGE_GROUPS, .tie = tie, .bits = bits };

	obstacle.blocks |= tie == TIE_STAY ? 0 : CHANGE_ORDER;
	for (u32 i = first; i <= last; i++) {
		list_add(pool, obstacle.members, inquiry->record->members.at[i]->name);
		bits[i - first] = inquiry->record->members.at[i]->bit;
	}
	return obstacle;
}

void inquiry_tie(struct inquiry *inquiry, struct finding finding, enum tie tie, u32 first, u32 last)
{
	if (last < inquiry->record->members.nr && (tie != TIE_ADJACENT || first < last))
		add(inquiry, finding, inquiry_tied(inquiry, tie, first, last));
}

bool inquiry_contains(const struct inquiry *inquiry, const struct shape *shape)
{
	return list_find(holder, inquiry->holders, holder == shape_element(shape));
}

static void depend_on_holder(struct inquiry *inquiry, struct finding finding,
			     const struct shape *shape, u64 from, u64 to, bool anchored)
{
	for_each(member, shape->members) {
		u64 end = member->bits ? member->bit + member->bits : U64_MAX;

		if (member->bit >= to || !inquiry_contains(inquiry, member->shape))
			continue;
		if (end <= from && anchored)
			inquiry_refuse(inquiry, finding, BLOCKS_SIZE);
		else if (end > from && member->shape->kind == SHAPE_ARRAY)
			inquiry_refuse(inquiry, finding, BLOCKS_BYTES);
		else if (end > from)
			inquiry_depend(inquiry, finding, member->shape,
				       from - MIN(from, member->bit), to - member->bit, true);
	}
}

void inquiry_depend(struct inquiry *inquiry, struct finding finding, const struct shape *shape,
		    u64 from, u64 to, bool anchored)
{
	const struct shape_members members = shape->members;
	u32 first = 0, last;

	if (from >= to || !members.nr)
		return;
	if (shape != inquiry->record) {
		depend_on_holder(inquiry, finding, shape, from, to, anchored);
		return;
	}
	while (!anchored && first + 1 < members.nr && members.at[first + 1]->bit <= from)
		first++;
	/* Where the bits end in padding, no other member may move into that. */
	for (last = first; last + 1 < members.nr;) {
		if (members.at[last]->bit + members.at[last]->bits >= to)
			break;
		last++;
	}
	if (!first && last + 1 == members.nr) {
		inquiry_refuse(inquiry, finding, BLOCKS_BYTES);
	} else if (members.at[last]->bit + members.at[last]->bits < to) {
		inquiry_tie(inquiry, finding, TIE_LAST, first, last);
		if (first < last)
			inquiry_refuse(inquiry, finding, BLOCKS_SIZE);
	} else {
		inquiry_tie(inquiry, finding, anchored ? TIE_FIRST : TIE_ADJACENT, first, last);
	}
}

struct record_site *inquiry_add_site(struct inquiry *inquiry, const struct record_site *model)
{
	char *key = g_strdup_printf("%u %u %u %d", model->file->number, model->node->start,
				    model->node->end, model->kind);
	struct record_site *site = g_hash_table_lookup(inquiry->listed, key);

	if (site) {
		site->shared |= model->shared;
		g_free(key);
		return site;
	}
	site = list_add(inquiry->graph->pool, inquiry->uses->sites,
			pool_copy(inquiry->graph->pool, *model));
	g_hash_table_insert(inquiry->listed, key, site);
	return site;
}

/* Whether the tied members are those from @at on, at their old distances and in one group. */
static bool lie_at(const struct record_obstacle *obstacle, const struct layout_change *change,
		   size_t at)
{
	for (size_t i = 0; i < obstacle->members.nr; i++)
		if (at + i >= change->members.nr ||
		    strcmp(change->members.at[at + i], obstacle->members.at[i]) ||
		    change->groups[at + i] != change->groups[at] ||
		    change->bits[at + i] - change->bits[at] !=
			    obstacle->bits[i] - obstacle->bits[0] ||
		    change->bits[at] % 8 != obstacle->bits[0] % 8)
			return false;
	return true;
}

static bool is_avoided(const struct record_obstacle *obstacle, const struct layout_change *change)
{
	size_t nr = change->members.nr, tied = obstacle->members.nr;

	for (size_t at = 0; at < nr; at++) {
		bool in_first = !change->groups[at];

		if (obstacle->tie == TIE_STAY && !in_first &&
		    names_have(obstacle->members, change->members.at[at]))
			return false;
		if (obstacle->tie == TIE_NONE || obstacle->tie == TIE_STAY ||
		    !lie_at(obstacle, change, at))
			continue;
		if (obstacle->tie == TIE_ADJACENT ||
		    (in_first && obstacle->tie == TIE_FIRST &&
		     change->bits[at] == obstacle->bits[0]) ||
		    (in_first && obstacle->tie == TIE_LAST &&
		     (at + tied == nr || change->groups[at + tied])))
			return true;
	}
	return obstacle->tie == TIE_STAY && nr;
}

struct record_obstacles uses_blocking(const struct record_uses *uses,
				      const struct layout_change *change)
{
	return list_select(obstacle, uses->obstacles,
			   obstacle->blocks & change->changes && !is_avoided(obstacle, change));
}
