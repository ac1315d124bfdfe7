// SPDX-License-Identifier: GPL-2.0
/*
 * libclang knows which members a record has, but only the user's compiler knows where they lie. So
 * a constant with all the sizes, alignments and offsets is appended to the file, compiled, and read
 * back from the object. Nothing is run, so a cross compiler serves too. A bit-field has no offset
 * to ask for: the constant holds a sample of its struct, in which just its bits are set.
 */
#include "source/c/part.h"

/* Starts the constant, by which it is found in the object. */
#define MAGIC 0x9d3c6a51e7b4f208ULL
/* Bit-fields beyond this keep the place in their struct that libclang gave them. */
#define MAX_SAMPLE_BYTES (32U << 20)

struct probe {
	struct diagnostics *diagnostics;
	/* The parts of the source: typedefs, the constant's members, and their two kinds of value. */
	GString *types, *members, *numbers, *samples;
	u32 nr_types, nr_numbers;
	u64 sample_bytes;
	/* From a part to the position of its first number. */
	GHashTable *positions;
	/* The compiled constant, and the rest of the object after it. */
	const u8 *answer;
	size_t answer_bytes;
};

/* The numbers of a part, in sequence. A bit-field has the size and the offset of its sample. */
enum number {
	SIZE,
	ALIGN,
	OFFSET,
	MEMBER_ALIGN
};

static __printf(2, 3) void ask(struct probe *probe, const char *format, ...)
{
	g_string_append_printf(probe->numbers, "%s,\n", phrase_take(format_arguments(format)));
	probe->nr_numbers++;
}

static void ask_members(struct probe *probe, const struct part *part, u32 owner, u32 owner_bytes);

/* @object is an expression of the part's type. @owner numbers the type that it is a member of. */
static void ask_part(struct probe *probe, const struct part *part, const char *object, u32 owner)
{
	enum CXTypeKind kind = type_kind(part->declared);
	u32 id = probe->nr_types++;
	const char *type;

	g_hash_table_insert(probe->positions, (void *)part, GUINT_TO_POINTER(probe->nr_numbers));
	cursor_mark_line(probe->types, part->cursor);
	/* gcc refuses the address of a member in the other byte order, which no layout would keep. */
	type = phrase("__typeof__(*&%s)", object);
	/* gcc takes quadratic time over many typedefs of one type, and a number needs none. */
	if (!part->member || !type_is_number(part->declared)) {
		g_string_append_printf(probe->types, "__extension__ typedef %s ll_type%u;\n", type,
				       id);
		type = phrase("ll_type%u", id);
	}
	cursor_mark_line(probe->numbers, part->cursor);
	ask(probe, "sizeof(%s), __alignof__(%s)", type, type);
	probe->nr_numbers++;
	if (part->member) {
		ask(probe, "__builtin_offsetof(ll_type%u, %s)", owner, part->member->name);
		ask(probe, "__alignof__(%s)", object);
	}
	ask_members(probe, part, id, part->type.size);

	if (part->element && kind == CXType_Atomic)
		ask_part(probe, part->element,
			 phrase("(*(__typeof__((void)0, *(ll_type%u *)0) *)0)", id), id);
	else if (kind == CXType_ConstantArray)
		ask_part(probe, part->element, phrase("(*(ll_type%u *)0)[0]", id), id);
}

static void ask_bit_field(struct probe *probe, const struct part *part, u32 owner, u32 owner_bytes)
{
	u32 id = probe->nr_numbers;

	probe->sample_bytes += owner_bytes;
	if (probe->sample_bytes > MAX_SAMPLE_BYTES)
		return;
	g_hash_table_insert(probe->positions, (void *)part, GUINT_TO_POINTER(id));
	g_string_append_printf(probe->members, "\tll_type%u sample%u;\n", owner, id);
	cursor_mark_line(probe->samples, part->cursor);
	g_string_append_printf(probe->samples, "{ .%s = -1 },\n", part->member->name);
	ask(probe, "sizeof(ll_type%u)", owner);
	ask(probe, "__alignof__(ll_type%u)", owner);
	ask(probe, "__builtin_offsetof(struct ll_probe, sample%u)", id);
}

static void ask_members(struct probe *probe, const struct part *part, u32 owner, u32 owner_bytes)
{
	for (u32 i = 0; i < part->type.nr_members; i++) {
		const struct part *child = part_child(part, i);

		if (!child->member->name)
			ask_members(probe, child, owner, owner_bytes);
		else if (part_width(child))
			ask_bit_field(probe, child, owner, owner_bytes);
		else
			ask_part(probe, child,
				 phrase("((ll_type%u *)0)->%s", owner, child->member->name), owner);
	}
}

/* The bodies of the user's functions would take most of the time, so they are left empty. */
static char *declarations_of(const struct unit *unit)
{
	char *text = g_strdup(unit->text);

	for_each(function, unit->definitions) {
		const struct node *body = function->body;

		if (!body || body->kind != CXCursor_CompoundStmt ||
		    unit_error_in(unit, function->cursor) ||
		    g_strstr_len(text + body->start, body->end - body->start, "#pragma pack"))
			continue;
		for (u32 at = body->start + 1; at + 1 < body->end; at++)
			if (unit->plain[at] != '\n' && unit->plain[at] != '\f')
				text[at] = ' ';
	}
	return text;
}

static u64 number_of(const struct probe *probe, const struct part *part, enum number which)
{
	size_t position = GPOINTER_TO_UINT(g_hash_table_lookup(probe->positions, part));
	u64 value;

	memcpy(&value, probe->answer + (1 + position + which) * sizeof(value), sizeof(value));
	return value;
}

static bool was_asked(const struct probe *probe, const struct part *part)
{
	return g_hash_table_contains(probe->positions, part);
}

static int refuse_part(struct diagnostics *diagnostics, const struct part *part,
		       const char *subject)
{
	return bad_input(diagnostics,
			 phrase("libclang and the compiler disagree on %s %s", subject,
				*part->path ? part->path : part->type.spelling),
			 PART_REMEDY, .place = cursor_place(part->cursor));
}

/* Sets the width of a bit-field, and *@bit to its place in the nearest struct that has a name. */
static int read_bit_field(const struct probe *probe, struct part *part, u64 *bit)
{
	u64 start = number_of(probe, part, OFFSET), size = number_of(probe, part, SIZE);
	const u8 *sample = probe->answer + start;
	u32 width = 0;

	for (u64 byte = start + size <= probe->answer_bytes ? size : 0; byte--;) {
		if (sample[byte])
			*bit = 8 * byte + __builtin_ctz(sample[byte]);
		width += __builtin_popcount(sample[byte]);
	}
	if (width != part_width(part))
		return refuse_part(probe->diagnostics, part, "the width of");
	part->member->align = MIN(part->member->align, number_of(probe, part, ALIGN));
	return 0;
}

static int read_part(const struct probe *probe, struct part *part);

/* What reading the members of a struct or a union finds. Bits count as in read_bit_field(). */
struct placing {
	/* Where the first member that has a name puts the start of an anonymous struct. */
	u64 start;
	bool started;
	/* The first member that is not where libclang has it in that struct, or of another size. */
	const struct part *moved;
	/* The first that cannot be asked about, for want of a name. */
	const struct part *unknown;
};

static int read_members(const struct probe *probe, struct part *part, struct placing *placing);

/* Only the members of an anonymous struct can be asked about, so they must bear libclang out. */
static int read_anonymous(const struct probe *probe, struct part *part, u64 *bit)
{
	struct placing placing = {};
	int err = read_members(probe, part, &placing);

	if (placing.started)
		*bit = placing.start;
	return err ?:
		       placing.moved ?
		       refuse_part(probe->diagnostics, placing.moved, "the place or the size of") :
		       0;
}

static int read_members(const struct probe *probe, struct part *part, struct placing *placing)
{
	int err = 0;

	for (u32 i = 0; i < part->type.nr_members && !err; i++) {
		struct part *child = part_child(part, i);
		struct type_member *member = child->member;
		u64 bit = U64_MAX, size = child->type.size;

		if (!was_asked(probe, child)) {
			err = read_anonymous(probe, child, &bit);
		} else if (part_width(child)) {
			err = read_bit_field(probe, child, &bit);
		} else {
			bit = 8 * number_of(probe, child, OFFSET);
			member->align = MIN(number_of(probe, child, MEMBER_ALIGN), LL_MAX_ALIGN);
			member->starts_line = member->align >= LL_LINE_BYTES;
			err = read_part(probe, child);
		}
		if (bit == U64_MAX) {
			placing->unknown = placing->unknown ?: child;
			continue;
		}
		if (!placing->started)
			placing->start = bit - member->bit_offset;
		placing->started = true;
		if (bit - placing->start != member->bit_offset || size != child->type.size)
			placing->moved = placing->moved ?: child;
		member->bit_offset = bit - placing->start;
	}
	return err;
}

/* A gap that no alignment explains may hold a member that libclang did not see. */
static bool has_unexplained_gap(const struct type *type)
{
	u64 end = 0;

	for (u32 i = 0; i < type->nr_members; i++) {
		const struct type_member *member = &type->members[i];

		if (member->bit_offset > ll_round_up(end, 8ULL * member->align))
			return true;
		end = MAX(end, member_end_bit(member));
	}
	return 8ULL * type->size > ll_round_up(end, 8ULL * type->align);
}

static int read_part(const struct probe *probe, struct part *part)
{
	u64 size = number_of(probe, part, SIZE), old_size = part->type.size;
	CXType type = clang.getCanonicalType(part->declared);
	struct placing placing = { .started = true };
	struct part *element = part->element;
	/* As libclang has it, with the spare element of a vector of three. */
	u64 length = element ? old_size / element->type.size : 0;
	int err;

	if (!size || size > LL_MAX_RECORD_BYTES)
		return refuse_part(probe->diagnostics, part, "the size of");
	part->type.size = size;
	part->type.align = number_of(probe, part, ALIGN);
	err = read_members(probe, part, &placing);
	if (!err && element && was_asked(probe, element))
		err = read_part(probe, element);
	if (err)
		return err;

	if (element && type.kind == CXType_Atomic)
		element->type.size = size;
	else if (element && size / element->type.size != length)
		return refuse_part(probe->diagnostics, part, "the length of");
	if (placing.moved && placing.unknown)
		return refuse_part(probe->diagnostics, placing.moved, "the place or the size of");
	if (part->type.nr_members && (placing.moved || size != old_size) &&
	    has_unexplained_gap(&part->type))
		return refuse_part(probe->diagnostics, part, "the members of");
	return 0;
}

static void place_members(struct part *part)
{
	for (u32 i = 0; i < part->type.nr_members; i++) {
		part_child(part, i)->bit = part->bit + part->type.members[i].bit_offset;
		place_members(part_child(part, i));
	}
	if (part->element)
		place_members(part->element);
}

int probe_record(struct part *top, const struct unit *unit, const char *spelling)
{
	g_autoptr(GString) types = g_string_new(NULL), members = g_string_new(NULL);
	g_autoptr(GString) numbers = g_string_new(NULL), samples = g_string_new(NULL);
	g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
	struct probe probe = { unit->compiler->diagnostics, types, members, numbers, samples,
			       .positions = positions };
	g_autofree char *text = declarations_of(unit), *source = NULL, *object = NULL;
	const u64 magic = MAGIC;
	size_t len;
	int err;

	ask_part(&probe, top, phrase("(*(%s *)0)", spelling), 0);
	source = g_strdup_printf(
		"%s\n%s__extension__ const struct ll_probe {\n\tunsigned long long numbers[%u];\n"
		"%s} ll_probe = { { %#llx,\n%s},\n%s};\n",
		text, types->str, 1 + probe.nr_numbers, members->str, MAGIC, numbers->str,
		samples->str);
	err = compiler_make_data(unit->compiler, unit->path, source, &object, &len);
	if (err)
		return err;
	probe.answer = memmem(object, len, &magic, sizeof(magic));
	probe.answer_bytes = probe.answer ? (const u8 *)object + len - probe.answer : 0;
	if (probe.answer_bytes < (1 + probe.nr_numbers) * sizeof(u64))
		return bad_input(probe.diagnostics,
				 "the compiler made no little-endian object of it",
				 "Check --cc and --cflags.", .place = unit->path);
	err = read_part(&probe, top);
	place_members(top);
	return err;
}
