// SPDX-License-Identifier: GPL-2.0
/* From a tree of members to the record's fields, each with all the names that people know it by. */
#include "source/debug/type.h"

#include "study/zones.h"

/* Unions of unions can hold far more names than bytes. */
#define MAX_NAMES (16 * LL_MAX_FIELDS)

struct leaf {
	struct ll_field field;
	struct member member;
	/* The full paths that it answers to, its own first. */
	struct names paths;
	GArray *bit_fields;
	/* Of a run of bit-fields: where its last bit ends. Its storage unit may end later. */
	u64 end_bit;
	/* A member that overlaps it has become a part of it. */
	bool merged;
};

struct flattener {
	struct experiment *experiment;
	LIST_OF(struct leaf) leaves;
	/* How many members, at any depth, have each name. */
	GHashTable *uses;
	u32 nr_names;
};

/* Where a struct lies in the record. */
struct scope {
	/* "" or such as "pos."; and another, or NULL, for the same members of a struct_group(). */
	const char *prefix, *twin_prefix;
	u32 offset;
	/* Packing passes down to every leaf. */
	u32 max_align;
	/* 1 for the members of the record itself. */
	u32 depth;
};

static bool is_aggregate(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

static bool too_many(const struct flattener *flattener)
{
	return flattener->nr_names > MAX_NAMES || flattener->leaves.nr > LL_MAX_FIELDS;
}

static struct leaf *last_leaf(const struct flattener *flattener)
{
	return flattener->leaves.nr ? flattener->leaves.at[flattener->leaves.nr - 1] : NULL;
}

static void count_name(struct flattener *flattener, const char *name)
{
	flattener->nr_names++;
	if (name)
		g_hash_table_insert(flattener->uses, (void *)name,
				    GSIZE_TO_POINTER(1 +
						     g_hash_table_contains(flattener->uses, name)));
}

/* The same members twice, of which one set has no name: what struct_group() makes. */
static const struct type_member *named_twin(const struct type *type)
{
	const struct type_member *a = type->members, *b = a + 1;

	if (type->kind != TYPE_UNION || type->nr_members != 2 || a->name || !b->name ||
	    a->type->kind != TYPE_STRUCT || b->type->kind != TYPE_STRUCT ||
	    a->type->nr_members != b->type->nr_members)
		return NULL;
	for (u32 i = 0; i < a->type->nr_members; i++) {
		const struct type_member *x = &a->type->members[i], *y = &b->type->members[i];

		if (g_strcmp0(x->name, y->name) || x->bit_offset != y->bit_offset ||
		    member_end_bit(x) != member_end_bit(y))
			return NULL;
	}
	return b;
}

/* What a struct of one member, such as atomic_t, comes down to. */
static const struct type *unwrap(const struct type *type)
{
	while (is_aggregate(type) && type->nr_members == 1 && !type->members->bit_width &&
	       type->members->type->size == type->size)
		type = type->members->type;
	return type;
}

static bool splits(const struct type_member *member)
{
	const struct type *type = member->name ? unwrap(member->type) : member->type;

	if (member->whole || member->bit_width || !is_aggregate(type) || !type->nr_members)
		return false;
	return type->kind == TYPE_STRUCT || type->nr_members == 1 || named_twin(type);
}

static const char *extend(const char *prefix, const char *name)
{
	return prefix && name ? phrase("%s%s.", prefix, name) : prefix;
}

/* Gives the last leaf the paths of @member and of all that is inside it. */
static void add_paths(struct flattener *flattener, const struct type_member *member,
		      const char *prefix, bool counted)
{
	const char *inner = extend(prefix, member->name);

	count_name(flattener, counted ? member->name : NULL);
	if (member->name)
		names_add(&last_leaf(flattener)->paths, phrase("%s%s", prefix, member->name));
	for (u32 i = 0; i < member->type->nr_members && !too_many(flattener); i++)
		add_paths(flattener, &member->type->members[i], inner, counted);
}

/* Lists @member in the last leaf or, if it has no name, the members inside it. */
static void list_member(struct flattener *flattener, const struct type_member *member)
{
	struct pool *pool = &flattener->experiment->study->pool;

	if (member->name)
		list_add_new(pool, last_leaf(flattener)->member.members, member->name,
			     pool_printf(pool, "%s", type_member_spelling(member)));
	for (u32 i = 0; !member->name && i < member->type->nr_members; i++)
		list_member(flattener, &member->type->members[i]);
}

static void name_leaf(struct flattener *flattener, const struct type_member *member,
		      const struct scope *scope)
{
	add_paths(flattener, member, scope->prefix, true);
	if (scope->twin_prefix)
		add_paths(flattener, member, scope->twin_prefix, false);
}

static u32 end_of(const struct leaf *leaf)
{
	return leaf ? leaf->field.offset + leaf->field.size : 0;
}

/* NULL if its first byte belongs to the leaf before, which then grows to @end. */
static struct leaf *open_leaf(struct flattener *flattener, u32 offset, u32 end, u32 align)
{
	struct leaf *last = last_leaf(flattener);

	/* A member may start inside the storage unit of the bit-fields before it. */
	if (last && last->bit_fields && offset < end_of(last) && 8ULL * offset >= last->end_bit)
		last->field.size = offset - last->field.offset;
	if (last && offset < end_of(last)) {
		last->field.size = (u32)ll_max(end, end_of(last)) - last->field.offset;
		last->field.kind = LL_BYTES;
		last->member.type = NULL;
		last->merged = true;
		return NULL;
	}
	return list_add_new(pool_scratch(), flattener->leaves,
			    .field = { .offset = offset, .size = end - offset, .align = align });
}

static void add_whole(struct flattener *flattener, const struct type_member *member,
		      const struct scope *scope)
{
	const struct type *type = member->type;
	u32 offset = scope->offset + (u32)(member->bit_offset / 8);
	struct leaf *leaf = open_leaf(flattener, offset, offset + type->size,
				      (u32)ll_min(member->align, scope->max_align));

	if (leaf) {
		leaf->field.kind = unwrap(type)->contents;
		leaf->member.type = unwrap(type)->plain;
		leaf->member.is_array = unwrap(type)->kind == TYPE_ARRAY;
		leaf->member.holds_floats = unwrap(type)->holds_floats;
		if (g_strcmp0(type->spelling, leaf->member.type))
			leaf->member.spelling = type->spelling;
	}
	/* An anonymous union goes by a member that fills it, so that name and size agree if they can. */
	for (u32 i = 0; leaf && !member->name && !leaf->paths.nr && i < type->nr_members; i++) {
		const struct type_member *inner = &type->members[i];

		if (inner->name && !inner->bit_width && inner->type->size == type->size)
			names_add(&leaf->paths, phrase("%s%s", scope->prefix, inner->name));
	}
	name_leaf(flattener, member, scope);
	for (u32 i = 0; type->kind == TYPE_UNION && i < type->nr_members && !too_many(flattener);
	     i++)
		list_member(flattener, &type->members[i]);
}

/* A zero-width bit-field leaves no entry, but shows in a successor that would have fitted. */
static bool continues_run(const struct leaf *run, u64 bit, u32 width)
{
	return bit == run->end_bit || bit < 8ULL * end_of(run) ||
	       (bit == 8ULL * end_of(run) && run->end_bit + width > bit);
}

static void add_bits(struct flattener *flattener, const struct type_member *member,
		     const struct type *owner, const struct scope *scope)
{
	u64 bit = 8ULL * scope->offset + member->bit_offset;
	u32 align = (u32)ll_min(member->align, scope->max_align);
	u32 unit = scope->offset + (u32)(member->bit_offset / 8 / member->align * member->align);
	u32 end = scope->offset +
		  (u32)ll_min(ll_round_up(ll_div_up(member_end_bit(member), 8), member->align),
			      owner->size);
	struct leaf *run = last_leaf(flattener);
	struct bit_field bits = {
		.name = member->name,
		.type = member->type->plain ?: "unsigned long",
		.width = member->bit_width,
		.is_signed = member->type->kind == TYPE_SIGNED,
	};

	if (member == owner->members || !member[-1].bit_width ||
	    !continues_run(run, bit, bits.width))
		open_leaf(flattener, unit < end_of(run) ? (u32)(bit / 8) : unit, end, align);
	run = last_leaf(flattener);
	run->field.size = (u32)ll_max(end, end_of(run)) - run->field.offset;
	run->field.align = (u32)ll_max(run->field.align, align);
	run->end_bit = ll_max(run->end_bit, bit + bits.width);
	run->member.spelling = "bit-fields";
	run->bit_fields = run->bit_fields ?:
					    pool_keep_array(&flattener->experiment->study->pool,
							    g_array_new(false, false, sizeof(bits)));
	bits.offset = (u32)(bit - 8ULL * run->field.offset);
	if (bits.name && bit >= 8ULL * run->field.offset)
		g_array_append_val(run->bit_fields, bits);
	list_member(flattener, member);
	name_leaf(flattener, member, scope);
}

static void add_members(struct flattener *flattener, const struct type *type,
			const struct scope *scope);

static void add_nested(struct flattener *flattener, const struct type_member *member,
		       const struct scope *outer)
{
	const struct type_member *twin = named_twin(member->type);
	const char *prefix = extend(outer->prefix, member->name);
	const struct scope scope = {
		.prefix = prefix,
		.twin_prefix = twin ? extend(prefix, twin->name) :
				      extend(outer->twin_prefix, member->name),
		.offset = outer->offset + (u32)(member->bit_offset / 8),
		.max_align = (u32)ll_min(outer->max_align, member->align),
		.depth = outer->depth + 1,
	};

	count_name(flattener, member->name);
	if (twin)
		count_name(flattener, twin->name);
	add_members(flattener, twin ? member->type->members->type : member->type, &scope);
}

/* Whether more may follow it in memory than its size says. */
static bool ends_open(const struct type *type)
{
	bool open = type->open_ended || type->single;

	/* Any member of a union may be the one, but only the last of a struct. */
	for (u32 i = type->nr_members; i-- && !open && is_aggregate(type);) {
		open = ends_open(type->members[i].type);
		if (type->kind == TYPE_STRUCT)
			break;
	}
	return open;
}

/* C inherits by casting a pointer to a leading struct, which may be one of a union's. */
static bool may_be_base(const struct type *type)
{
	for (u32 i = 0; type->kind == TYPE_UNION && i < type->nr_members; i++)
		if (type->members[i].type->kind == TYPE_STRUCT)
			return true;
	return type->kind == TYPE_STRUCT;
}

/* Tells @field, the first of a member of @record, what a declaration can do with that member. */
static void constrain(struct ll_field *field, const struct type *record,
		      const struct type_member *member)
{
	bool last = member == &record->members[record->nr_members - 1];
	u32 offset = (u32)(member->bit_offset / 8), size = member->type->size;

	field->pinned = member->implicit ||
			(member == record->members && may_be_base(member->type)) ||
			(last && ends_open(member->type));
	/* C++ puts members in the padding at the end of a base. */
	if (!last)
		size = (u32)ll_min(size, member[1].bit_offset / 8 - offset);
	if (splits(member) && field->offset >= offset && field->offset - offset < size)
		field->nested = (struct ll_nested){
			offset, size, (u32)ll_min(member->align, ll_lowest_bit(offset))
		};
}

/* A run of bit-fields has several declarations. */
static void declare(struct flattener *flattener, struct leaf *leaf,
		    const struct type_member *member)
{
	const char **text = &leaf->member.declaration;

	*text = pool_printf(&flattener->experiment->study->pool, "%s%s%s", *text ?: "",
			    *text ? " " : "", type_member_declaration(member));
}

static void add_members(struct flattener *flattener, const struct type *type,
			const struct scope *scope)
{
	for (u32 i = 0; i < type->nr_members && !too_many(flattener); i++) {
		const struct type_member *member = &type->members[i];
		u32 first = flattener->leaves.nr;
		struct leaf *leaf;

		if (member->bit_width)
			add_bits(flattener, member, type, scope);
		else if (splits(member))
			add_nested(flattener, member, scope);
		else
			add_whole(flattener, member, scope);
		if (scope->depth == 1 && flattener->leaves.nr)
			declare(flattener,
				flattener->leaves.at[MIN(first, flattener->leaves.nr - 1)], member);
		if (first == flattener->leaves.nr || too_many(flattener))
			continue;
		leaf = flattener->leaves.at[first];
		leaf->member.starts_line |= member->starts_line;
		if (scope->depth == 1)
			constrain(&leaf->field, type, member);
	}
}

/* A name that only one member has needs no path: sk_rcvbuf for inet_conn.icsk_inet.sk.sk_rcvbuf. */
static void add_short_paths(const struct flattener *flattener, struct names *paths)
{
	for (u32 i = 0, nr = paths->nr; i < nr; i++) {
		for (const char *tail = paths->at[i]; (tail = strchr(tail, '.'));) {
			g_autofree char *name = g_strndup(tail + 1, strcspn(tail + 1, "."));

			tail++;
			if (GPOINTER_TO_SIZE(g_hash_table_lookup(flattener->uses, name)) == 1)
				names_add(paths, tail);
		}
	}
}

static char *join_aliases(struct names paths, const char *name)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	struct names aliases = list_select(
		path, paths, strcmp(path, name) && g_hash_table_add(seen, (void *)path));

	return aliases.nr ? g_strjoinv(" ", (char **)aliases.at) : NULL;
}

/* A base class may repeat a name, and a struct of padding alone has none. */
static char *distinct_name(const struct leaf *leaf, GHashTable *taken)
{
	const char *name = list_first(leaf->paths) ?: "bytes";
	char *chosen = g_strdup(name);

	for (u32 suffix = leaf->field.offset; g_hash_table_contains(taken, chosen); suffix++) {
		g_free(chosen);
		chosen = g_strdup_printf("%s_%u", name, suffix);
	}
	g_hash_table_add(taken, chosen);
	return chosen;
}

/* Whether it is called filler. A union of filler and a value has its lines to itself instead. */
static void find_filler(struct leaf *leaf, struct leaf *next)
{
	const char *type = leaf->member.spelling ?: leaf->member.type;
	size_t nr = list_select(path, leaf->paths, zones_names_filler(path)).nr;

	leaf->field.filler = nr == leaf->paths.nr || (type && zones_names_filler(type));
	if (!nr || nr == leaf->paths.nr || (leaf->field.offset | leaf->field.size) % LL_LINE_BYTES)
		return;
	leaf->member.starts_line = true;
	if (next)
		next->member.starts_line = true;
}

/* No power of two that is aligned to itself straddles two storage units, as no bit-field may. */
static void trim_run(struct ll_field *run, u64 end_bit)
{
	run->unit = (struct ll_unit){ run->size, run->align };
	run->size = (u32)ll_min(run->size, ll_div_up(end_bit, 8) - run->offset);
	run->align = (u32)ll_min(run->align, 1U << g_bit_storage(2 * run->size - 1) >> 1);
}

static void publish(struct flattener *flattener, struct leaf *leaf, GHashTable *taken)
{
	struct experiment *experiment = flattener->experiment;
	struct ll_field *field = &leaf->field;

	add_short_paths(flattener, &leaf->paths);
	field->name = experiment_keep(experiment, distinct_name(leaf, taken));
	field->aliases = experiment_keep(experiment, join_aliases(leaf->paths, field->name));
	field->align = (u32)ll_min(field->align, ll_lowest_bit(field->offset));
	if (leaf->bit_fields) {
		field->align = (u32)ll_min(field->align, ll_lowest_bit(field->size));
		if (!leaf->merged)
			trim_run(field, leaf->end_bit);
		leaf->member.bit_fields = (void *)leaf->bit_fields->data;
		leaf->member.nr_bit_fields = leaf->bit_fields->len;
	}
	experiment_add_field(experiment, field, &leaf->member);
}

int type_flatten(struct experiment *experiment, const struct type *type)
{
	g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	struct flattener flattener = { .experiment = experiment, .uses = uses };
	u32 align = (u32)ll_min(type->align, ll_lowest_bit(type->size));
	struct type_member whole = { .type = type, .align = align };
	const struct type holder = { .size = type->size, .nr_members = 1, .members = &whole };

	add_members(&flattener, &holder, &(struct scope){ .prefix = "", .max_align = align });
	if (too_many(&flattener))
		return bad_input(
			experiment->diagnostics,
			phrase("%s has more than %d fields, or more than %d members at all depths",
			       type->spelling, LL_MAX_FIELDS, MAX_NAMES),
			"Name the type of one of its parts.");
	if (type->open_ended)
		experiment_note(experiment,
				"The flexible array at the end of the record is not counted.");
	experiment->record.size = type->size;
	experiment->record.align = align;
	for_each(leaf, flattener.leaves) {
		find_filler(leaf, leaf_at[1]);
		publish(&flattener, leaf, taken);
	}
	return 0;
}
