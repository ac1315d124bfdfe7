// SPDX-License-Identifier: GPL-2.0
/*
 * Members fall into classes. Those that nobody writes make one, and the others go by the threads that
 * write them and, in the finer of two attempts, by those that read them too: a thread's private field
 * would otherwise take the line from the readers of one that it publishes. Each class starts a line,
 * or a pair of lines. Unused members fill the room that a class leaves, so that little is padding.
 * As in search_order.c, a nested struct moves whole, and nothing passes a member that must stay.
 */
#include "advise/search_usage.h"
#include "advise/search_writers.h"

#define UNUSED U32_MAX

/* What the members of a class have in common. Both are 0 for those that are only read. */
struct class_key {
	u64 writers, users;
};

struct classed_member {
	struct ll_member member;
	struct field_use use;
	u32 class;
	bool placed;
};

struct classing {
	const struct ll_record *record;
	/* Of struct classed_member, as declared; and of struct class_key. */
	GArray *members, *keys;
};

static void classing_clear(struct classing *classing)
{
	g_array_unref(classing->members);
	g_array_unref(classing->keys);
}

#define __classing __attribute__((cleanup(classing_clear)))
#define member_at(classing, i) (&g_array_index((classing)->members, struct classed_member, i))

static u32 find_class(const struct classing *classing, struct class_key key)
{
	for (u32 k = 0; k < classing->keys->len; k++)
		if (!memcmp(&g_array_index(classing->keys, struct class_key, k), &key, sizeof(key)))
			return k;
	return UNUSED;
}

static u32 add_class(struct classing *classing, struct class_key key)
{
	if (find_class(classing, key) == UNUSED)
		g_array_append_val(classing->keys, key);
	return find_class(classing, key);
}

/* The class of what the one thread that reads @member writes for itself, or UNUSED. */
static u32 private_class(const struct classing *classing, const struct classed_member *member)
{
	u64 readers = member->use.readers;

	return readers & (readers - 1) ?
		       UNUSED :
		       find_class(classing, (struct class_key){ readers, readers });
}

/* What is only read needs no line of its own if each thread reads beside its own writes. */
static void class_read_members(struct classing *classing)
{
	bool together = false;

	for (u32 i = 0; i < classing->members->len; i++) {
		const struct classed_member *member = member_at(classing, i);

		if (member->use.readers && !member->use.writers)
			together |= private_class(classing, member) == UNUSED;
	}
	for (u32 i = 0; i < classing->members->len; i++) {
		struct classed_member *member = member_at(classing, i);

		if (member->use.readers && !member->use.writers)
			member->class = together ? add_class(classing, (struct class_key){}) :
						   private_class(classing, member);
	}
}

static struct classing classing_of(const struct ll_record *record, const struct field_use *uses,
				   bool by_readers)
{
	struct classing classing = { record,
				     g_array_new(false, false, sizeof(struct classed_member)),
				     g_array_new(false, false, sizeof(struct class_key)) };

	for (u32 f = 0; f < record->nr_fields;) {
		struct classed_member member = { ll_record_member(record, f), .class = UNUSED };
		struct field_use *use = &member.use;

		for (; f < member.member.end; f++) {
			use->readers |= uses[f].readers;
			use->writers |= uses[f].writers;
		}
		if (use->writers)
			member.class =
				add_class(&classing,
					  (struct class_key){
						  use->writers,
						  use->writers | (by_readers ? use->readers : 0) });
		g_array_append_val(classing.members, member);
	}
	class_read_members(&classing);
	return classing;
}

/* A struct, as far as it has been laid out. */
struct draft {
	struct classing *classing;
	u32 line_bytes;
	/* Unused members may go before a bar. */
	bool fills;
	/* As search_name_struct() takes them. */
	u32 *fields, nr;
	u8 *bars;
	bool *used;
	u64 end;
	/* The class that has the current line, or UNUSED. */
	u32 class;
	/* The members from which the next one is taken. */
	u32 first, last;
};

static u64 end_with(const struct draft *draft, const struct ll_member *member)
{
	return ll_round_up(draft->end, member->align) + member->size;
}

static void append(struct draft *draft, struct classed_member *member)
{
	draft->end = end_with(draft, &member->member);
	for (u32 f = member->member.first; f < member->member.end; f++) {
		draft->used[f] = member->class != UNUSED;
		draft->fields[draft->nr++] = f;
	}
	member->placed = true;
}

/* The unused member that saves the most padding if it goes before the next bar, or NULL. */
static struct classed_member *best_filler(const struct draft *draft)
{
	u64 least = ll_round_up(draft->end, draft->line_bytes) - draft->end;
	struct classed_member *best = NULL;

	for (u32 i = draft->first; i < draft->last; i++) {
		struct classed_member *member = member_at(draft->classing, i);
		u64 padding = ll_round_up(end_with(draft, &member->member), draft->line_bytes) -
			      draft->end - member->member.size;

		if (!member->placed && member->class == UNUSED && padding < least) {
			least = padding;
			best = member;
		}
	}
	return best;
}

static void start_line(struct draft *draft, u32 bytes)
{
	draft->bars[draft->nr] = bytes;
	draft->end = ll_round_up(draft->end, bytes);
	draft->class = UNUSED;
}

/* Gives the line to @class, after starting a new one if another class has it. */
static void enter_class(struct draft *draft, u32 class)
{
	struct classed_member *filler;

	if (draft->class != UNUSED && draft->class != class) {
		while (draft->fills && (filler = best_filler(draft)))
			append(draft, filler);
		start_line(draft, draft->line_bytes);
	}
	draft->class = class;
}

/* By falling alignment, which leaves no holes. */
static void append_class(struct draft *draft, u32 class)
{
	for (u32 align = LL_MAX_ALIGN; align; align /= 2) {
		for (u32 i = draft->first; i < draft->last; i++) {
			struct classed_member *member = member_at(draft->classing, i);

			if (member->class != class || member->member.align != align)
				continue;
			enter_class(draft, class);
			append(draft, member);
		}
	}
}

/* Appends the members that may pass each other, first those that can share the current line. */
static void append_stretch(struct draft *draft)
{
	if (draft->class != UNUSED)
		append_class(draft, draft->class);
	for (u32 i = draft->first; i < draft->last; i++) {
		const struct classed_member *member = member_at(draft->classing, i);

		if (!member->placed && member->class != UNUSED)
			append_class(draft, member->class);
	}
	for (u32 i = draft->first; i < draft->last; i++)
		if (!member_at(draft->classing, i)->placed)
			append(draft, member_at(draft->classing, i));
}

static void append_members(struct draft *draft)
{
	const struct classing *classing = draft->classing;
	const struct ll_record *record = classing->record;

	for (u32 i = 0; i < classing->members->len; i++) {
		struct classed_member *member = member_at(classing, i);
		bool starts_zone = i && record->fields[member->member.first].starts_zone;
		bool stays = search_member_stays(record, &member->member);

		member->placed = false;
		if (!stays && !starts_zone)
			continue;
		draft->last = i;
		append_stretch(draft);
		if (starts_zone)
			start_line(draft, draft->line_bytes);
		draft->first = i;
		draft->last = i + 1;
		if (stays) {
			append_stretch(draft);
			draft->first++;
		}
	}
	draft->last = classing->members->len;
	append_stretch(draft);
}

struct sized_name {
	const char *name;
	u64 bytes;
};

static struct sized_name draft_struct(struct classing *classing, u32 line_bytes, bool fills)
{
	const struct ll_record *record = classing->record;
	g_autofree u32 *fields = g_new0(u32, record->nr_fields);
	g_autofree u8 *bars = g_new0(u8, record->nr_fields);
	g_autofree bool *used = g_new0(bool, record->nr_fields);
	struct draft draft = {
		classing, line_bytes, fills, fields, 0, bars, used, .class = UNUSED
	};

	append_members(&draft);
	/* Any other bar aligns the struct as well. */
	if (!memchr(bars, (int)line_bytes, record->nr_fields))
		bars[0] = line_bytes;
	return (struct sized_name){ search_name_struct(record, fields, bars, used),
				    ll_round_up(draft.end, line_bytes) };
}

/* What is unused here may be used elsewhere, so it is moved only if that saves room. */
static struct sized_name smaller_draft(struct classing *classing, u32 line_bytes)
{
	struct sized_name plain = draft_struct(classing, line_bytes, false);
	struct sized_name filled = draft_struct(classing, line_bytes, true);

	return filled.bytes < plain.bytes ? filled : plain;
}

struct names search_by_writers(const struct ll_record *record, const struct field_use *uses,
			       bool neighbours)
{
	LIST_OF(struct sized_name) drafts = {};
	struct names names = {};

	for (u32 bytes = LL_LINE_BYTES; bytes <= LL_LINE_PAIR_BYTES; bytes *= 2) {
		for (int by_readers = 0; by_readers <= 1; by_readers++) {
			struct classing classing __classing = classing_of(record, uses, by_readers);

			if (classing.keys->len > 1 || neighbours)
				*list_add_new(pool_scratch(), drafts) = smaller_draft(&classing,
										      bytes);
		}
	}
	for_each(draft, list_sort(drafts, bytes))
		search_add_name(&names, draft->name);
	return names;
}

const char *search_groups_by_writers(const struct ll_record *record, const struct field_use *uses)
{
	struct classing classing __classing = classing_of(record, uses, true);
	g_autofree u32 *fields = g_new(u32, record->nr_fields);
	g_autofree bool *named = g_new0(bool, record->nr_fields);
	g_autoptr(GString) name = g_string_new(NULL);

	for (u32 k = 0; k < classing.keys->len; k++) {
		u32 nr = 0;

		for (u32 i = 0; i < classing.members->len; i++) {
			const struct classed_member *member = member_at(&classing, i);

			for (u32 f = member->member.first;
			     member->class == k && f < member->member.end; f++)
				fields[nr++] = f;
		}
		search_name_fields(name, named, record, fields, nr);
		g_string_append_c(name, '/');
	}
	return classing.keys->len > 1 ? phrase("%s*", name->str) : NULL;
}
