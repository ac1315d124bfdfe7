// SPDX-License-Identifier: GPL-2.0
/* Turns a reader's entries, which may be corrupt, into types that the rest can trust. */
#include "source/debug/type.h"

/* The largest object that compilers align for an atomic instruction. */
#define MAX_ATOMIC_BYTES 16

struct resolver {
	struct experiment *experiment;
	struct pool *pool;
	const struct type_reader *reader;
	/* From handle to type, so that the work grows with the entries and not with their uses. */
	GHashTable *known;
	u32 depth;
};

static const struct type *resolve(struct resolver *resolver, const void *handle);

static int refuse(const struct resolver *resolver, const struct type *type, const char *why)
{
	return bad_input(resolver->experiment->diagnostics, phrase("%s %s", type->spelling, why),
			 .place = resolver->reader->path);
}

static int refuse_nesting(const struct resolver *resolver, const struct type *type)
{
	return bad_input(
		resolver->experiment->diagnostics,
		phrase("%s is nested too deeply", type->spelling),
		phrase("The limits are %d structs, and %d types counting arrays and typedefs.",
		       MAX_NESTING, MAX_TYPE_DEPTH),
		.place = resolver->reader->path);
}

static int set_size(const struct resolver *resolver, struct type *type, u64 size)
{
	if (size > LL_MAX_RECORD_BYTES)
		return bad_input(resolver->experiment->diagnostics,
				 phrase("%s takes %llu bytes, and the limit for a record is %u",
					type->spelling, size, LL_MAX_RECORD_BYTES),
				 "Name the type of one of its parts.",
				 .place = resolver->reader->path);
	type->size = (u32)size;
	return 0;
}

static u32 usable_alignment(u64 align)
{
	return align ? (u32)ll_min(ll_lowest_bit(align), LL_MAX_ALIGN) : 0;
}

static int resolve_scalar(struct resolver *resolver, const struct type_entry *entry,
			  struct type *type)
{
	type->align = usable_alignment(entry->size) ?: 1;
	type->plain = type_spell_plainly(resolver->pool, entry, NULL);
	if (type->plain && (entry->kind == TYPE_SIGNED || entry->kind == TYPE_UNSIGNED))
		type->contents = LL_INTEGER;
	type->holds_floats = entry->kind == TYPE_FLOAT;
	if (type->plain && type->holds_floats)
		type->contents = LL_FLOAT;
	return set_size(resolver, type, entry->size);
}

/* An atomic object is loaded and stored whole, and aligned to its size where that allows it. */
static void make_atomic(const struct type_entry *entry, struct type *type)
{
	if (type->nr_members)
		*type = (struct type){ TYPE_OTHER, type->spelling, .size = type->size,
				       .align = type->align };
	if (!type->size || type->size > MAX_ATOMIC_BYTES)
		return;
	if (entry->padded)
		type->size = 1U << g_bit_storage(2 * type->size - 1) >> 1;
	if (type->size == ll_lowest_bit(type->size))
		type->align = type->size;
}

static int resolve_alias(struct resolver *resolver, const struct type_entry *entry,
			 struct type *type)
{
	const struct type *target = resolve(resolver, entry->target);
	const char *spelling = type->spelling;

	if (!target)
		return -EINVAL;
	*type = *target;
	type->spelling = spelling;
	if (entry->atomic)
		make_atomic(entry, type);
	return 0;
}

static int resolve_array(struct resolver *resolver, const struct type_entry *entry,
			 struct type *type)
{
	const struct type *element = resolve(resolver, entry->target);
	u64 size, padded;

	if (!element)
		return -EINVAL;
	size = element->size;
	for (u32 i = 0; i < entry->nr_dimensions; i++)
		size = ll_size_mul(size, entry->dimensions[i]);
	/* A vector of three takes the room of four. */
	padded = entry->vector ? ll_max(size, entry->size) : size;
	type->align = entry->vector && size ? usable_alignment(padded) : element->align;
	type->sizeless = element->sizeless && !(entry->nr_dimensions && !entry->dimensions[0]);
	type->undefined = element->undefined;
	type->single = entry->nr_dimensions && entry->dimensions[0] == 1;
	type->line_aligned = element->line_aligned;
	type->nesting = element->nesting;
	type->holds_floats = element->holds_floats;
	if (size == padded)
		type->plain = type_spell_plainly(resolver->pool, entry, element);
	return set_size(resolver, type, padded);
}

/* The kernel marks the start of a group of lines with an empty member, whose alignment BTF loses. */
static bool marks_line(const struct type_member *member)
{
	if (member->bit_offset % (8ULL * LL_LINE_BYTES))
		return false;
	return member->starts_line || strstr(member->type->spelling, "cacheline_padding") ||
	       (member->name && g_str_has_prefix(member->name, "__cacheline_group_begin__"));
}

static int resolve_member(struct resolver *resolver, const struct member_entry *entry,
			  const struct type *owner, struct type_member *member)
{
	const struct type *type = resolve(resolver, entry->type);

	if (!type)
		return -EINVAL;
	*member = (struct type_member){
		.type = type,
		.bit_offset = entry->bit_offset,
		.bit_width = (u32)entry->bit_width,
		.align = usable_alignment(entry->align),
		.starts_line = entry->align >= LL_LINE_BYTES || type->line_aligned,
		.whole = type->atomic,
		.implicit = entry->implicit,
	};
	/* Such a base is smaller here than on its own. */
	if (entry->implicit && type->obstacle)
		return refuse(resolver, type, type->obstacle);
	if (entry->name)
		member->name = type_identifier(resolver->pool, entry->name);
	if (entry->bit_width > 8ULL * type->size || entry->bit_offset > 8ULL * owner->size ||
	    member_end_bit(member) > 8ULL * owner->size ||
	    (!entry->bit_width && entry->bit_offset % 8))
		return refuse(resolver, owner,
			      "has a member that does not fit in it: the file is corrupt");
	return 0;
}

/* The widest alignment that something of @size is likely to need. */
static u32 likely_alignment(u64 size)
{
	return (u32)ll_min(ll_lowest_bit(size), sizeof(u64));
}

/* Where the room for member @i of @type ends, in bytes. */
static u64 room_end(const struct type *type, u32 i)
{
	for (u32 next = i + 1; type->kind == TYPE_STRUCT && next < type->nr_members; next++)
		if (!type->members[next].type->empty ||
		    type->members[next].bit_offset > type->members[i].bit_offset)
			return type->members[next].bit_offset / 8;
	return type->size;
}

/* A member whose type has no size takes the room that it has. With none, it is an empty base. */
static void size_by_offsets(struct resolver *resolver, struct type *type)
{
	for (u32 i = 0; i < type->nr_members; i++) {
		struct type_member *member = &type->members[i];
		struct type *sized;

		if (member->type->undefined && 8 * room_end(type, i) > member->bit_offset)
			experiment_note(
				resolver->experiment,
				"%s is not defined in this file, so it is one field, with any padding that follows it. For its members, compile with -fstandalone-debug (clang) or -femit-class-debug-always (gcc).",
				member->type->undefined);
		if (!member->type->sizeless)
			continue;
		sized = pool_keep(resolver->pool, g_memdup2(member->type, sizeof(*sized)));
		sized->size = (u32)(room_end(type, i) - member->bit_offset / 8);
		sized->align = likely_alignment(sized->size);
		sized->sizeless = false;
		sized->empty = !sized->size;
		member->implicit |= sized->empty;
		if (sized->empty)
			sized->align = 1;
		member->type = sized;
	}
}

static void drop_member(struct type *type, const struct type_member *member)
{
	type->align = (u32)ll_max(type->align, ll_min(member->type->align,
						      ll_lowest_bit(member->bit_offset / 8)));
}

/* An empty base or [[no_unique_address]] member lies on top of others, whose bytes those are. */
static void drop_overlaid(struct type *type)
{
	u64 end_bit = 0;
	u32 nr_kept = 0;

	type->empty = true;
	for (u32 i = 0, next = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];

		while (next < type->nr_members && (next <= i || type->members[next].type->empty))
			next++;
		type->empty &= member->type->empty;
		if (member->type->empty &&
		    (member->implicit || member->bit_offset < end_bit ||
		     (next < type->nr_members &&
		      type->members[next].bit_offset < member_end_bit(member)))) {
			drop_member(type, member);
			continue;
		}
		end_bit = ll_max(end_bit, member_end_bit(member));
		type->members[nr_kept++] = *member;
	}
	type->nr_members = nr_kept;
}

static int resolve_members(struct resolver *resolver, struct member_entries entries,
			   struct type *type)
{
	u64 marked_bit = U64_MAX;

	/* Only C promises the declared order. This sort is stable, which a union needs. */
	(void)list_sort(entries, bit_offset);
	type->members = pool_array(resolver->pool, struct type_member, entries.nr);
	for_each(entry, entries) {
		struct type_member *member = &type->members[type->nr_members];

		if (resolve_member(resolver, entry, type, member))
			return -EINVAL;
		type->nesting = (u32)ll_max(type->nesting, member->type->nesting);
		type->line_aligned |= member->starts_line;
		type->open_ended = member->type->open_ended ||
				   (member->type->kind == TYPE_ARRAY && !member->type->size &&
				    !g_str_has_prefix(member->name ?: "", "__"));
		member->starts_line |= member->bit_offset == marked_bit;
		if (member->type->size || member->type->sizeless)
			type->nr_members++;
		else if (marks_line(member))
			marked_bit = member->bit_offset;
		else
			drop_member(type, member);
	}
	size_by_offsets(resolver, type);
	drop_overlaid(type);
	return ++type->nesting > MAX_NESTING ? refuse_nesting(resolver, type) : 0;
}

static int resolve_aggregate(struct resolver *resolver, const void *handle,
			     const struct type_entry *entry, struct type *type)
{
	struct pool pool __pool = {};
	struct member_entries entries = { &pool };
	const char *why = resolver->reader->list_members(resolver->reader, handle, &entries);

	if (why) {
		type->kind = TYPE_OTHER;
		type->obstacle = why;
		type->align = likely_alignment(entry->size);
		return set_size(resolver, type, entry->size);
	}
	if (set_size(resolver, type, entry->size) || resolve_members(resolver, entries, type))
		return -EINVAL;
	type->atomic = g_str_has_prefix(entry->name ?: "", "atomic<");
	type_settle_alignment(type, resolver->reader->lacks_alignment);
	return 0;
}

/* A compiler may define a class in just one unit, which may even be in a library. */
static int resolve_incomplete(struct resolver *resolver, const void *handle,
			      const struct type_entry *entry, struct type *type)
{
	struct type_entry alias = {};

	if (entry->keyword && entry->name)
		alias.target = lookup_definition(resolver->reader, handle, entry->name);
	if (alias.target)
		return resolve_alias(resolver, &alias, type);
	type->kind = TYPE_OTHER;
	type->sizeless = !entry->size;
	type->align = entry->size ? likely_alignment(entry->size) : 1;
	type->undefined = entry->keyword ? type->spelling : NULL;
	return set_size(resolver, type, entry->size);
}

static int resolve_entry(struct resolver *resolver, const void *handle,
			 const struct type_entry *entry, struct type *type)
{
	if (++resolver->depth > MAX_TYPE_DEPTH)
		return refuse_nesting(resolver, type);
	if (!handle || entry->kind == TYPE_FUNCTION)
		return refuse(
			resolver, type,
			"is the type of a member: the file is corrupt, or a part of it is missing");
	switch (entry->kind) {
	case TYPE_INCOMPLETE:
		return resolve_incomplete(resolver, handle, entry, type);
	case TYPE_ALIAS:
		return resolve_alias(resolver, entry, type);
	case TYPE_ARRAY:
		return resolve_array(resolver, entry, type);
	case TYPE_STRUCT:
	case TYPE_UNION:
		return resolve_aggregate(resolver, handle, entry, type);
	default:
		return resolve_scalar(resolver, entry, type);
	}
}

static const struct type *resolve(struct resolver *resolver, const void *handle)
{
	struct type *type = g_hash_table_lookup(resolver->known, handle);
	struct type_entry entry = {};

	if (type)
		return type;
	if (handle)
		resolver->reader->describe(resolver->reader, handle, &entry);
	type = pool_object(resolver->pool, struct type, entry.kind,
			   type_spell(resolver->pool, resolver->reader, handle));
	if (resolve_entry(resolver, handle, &entry, type))
		return NULL;
	resolver->depth--;
	if (entry.align) {
		type->align = usable_alignment(entry.align);
		type->line_aligned |= entry.align >= LL_LINE_BYTES;
	}
	g_hash_table_insert(resolver->known, (void *)handle, type);
	return type;
}

const struct type *type_resolve(struct experiment *experiment, const struct type_reader *reader,
				const void *handle)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	struct resolver resolver = { experiment, &experiment->study->pool, reader, known };
	const struct type *type = resolve(&resolver, handle);

	return type && type->obstacle && refuse(&resolver, type, type->obstacle) ? NULL : type;
}
