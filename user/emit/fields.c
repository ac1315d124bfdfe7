// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The ways to one field: its accessor, and its member of the cursor. */
#include "emit/writer.h"

struct accessor {
	u32 field;
	/* The function's name, without the prefix; for a bit-field, what follows get_ and set_. */
	const char *name;
	const struct bit_field *bits;
	/* The rest is for those that give a pointer. */
	const char *member;
	const char *type;
	/* Added to the field's address, for a member of a union. */
	const char *inside;
};

static bool is_bit_field(const struct member *member, const char *name)
{
	for (u32 b = 0; b < member->nr_bit_fields; b++)
		if (!strcmp(member->bit_fields[b].name, name))
			return true;
	return false;
}

static void add_pointer(struct writer *writer, GHashTable *members, u32 f, const char *name,
			const char *type, const char *inside)
{
	list_add_new(pool_scratch(), writer->accessors, f,
		     names_claim(writer->taken, name, "_field"),
		     .member = names_claim_member(members, name), .type = type, .inside = inside);
}

/* Only the user's compiler knows the types and places of an anonymous union's members. */
static void add_union(struct writer *writer, GHashTable *members, u32 f)
{
	const struct ll_field *field = &writer->record->fields[f];

	for_each(name, names_split(phrase("%s %s", field->name, field->aliases ?: ""), " "))
		if (*name && writer->rewriter->is_addressable(writer->experiment, name))
			add_pointer(writer, members, f, name,
				    phrase("__typeof__(((%s *)0)->%s)", writer->type, name),
				    phrase(" + (offsetof(%s, %s) - %u)", writer->type, name,
					   field->offset));
}

static void add_bit_field(struct writer *writer, u32 f, const struct bit_field *bits)
{
	const char *name = names_identifier(bits->name);

	while (g_hash_table_contains(writer->taken, phrase("get_%s", name)) ||
	       g_hash_table_contains(writer->taken, phrase("set_%s", name)))
		name = phrase("%s_field", name);
	names_claim(writer->taken, phrase("get_%s", name), "_field");
	names_claim(writer->taken, phrase("set_%s", name), "_field");
	list_add_new(pool_scratch(), writer->accessors, f, name, bits);
}

void fields_name(struct writer *writer)
{
	g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);

	for_each(own, names_of("index", "ll_end", "ll_len", "ll_group"))
		g_hash_table_add(members, (void *)own);

	for (u32 f = 0; f < writer->record->nr_fields; f++) {
		const struct member *member = &writer->experiment->members[f];
		const char *name = writer->record->fields[f].name;

		if (writer->rewriter && !member->type)
			add_union(writer, members, f);
		else if (!is_bit_field(member, name))
			add_pointer(writer, members, f, name, record_field_type(writer, f), "");
		for (u32 b = 0; b < member->nr_bit_fields; b++)
			if (member->bit_fields[b].width <= MAX_BIT_FIELD_WIDTH)
				add_bit_field(writer, f, &member->bit_fields[b]);
	}
}

/* What the layout guarantees of the field's address, in every slot. */
static u64 placed_align(const struct ll_layout *layout, u32 f)
{
	const struct ll_place *place = &layout->places[f];
	const struct ll_group *group = &layout->groups[place->group];

	return ll_lowest_bit(group->start | group->block_bytes | place->offset |
			     (layout->lanes > 1 ? place->step : 0));
}

/* "float *" or "void **" */
static const char *pointer_to(const char *type)
{
	return phrase("%s%s*", type, g_str_has_suffix(type, "*") ? "" : " ");
}

static void write_pointer(struct writer *writer, struct accessor *accessor)
{
	u64 align = placed_align(writer->layout, accessor->field);
	const char *pointer;

	/* A member of a packed struct stays misaligned, and its pointer's type must say so. */
	if (align < record_field_type_align(writer, accessor->field)) {
		const char *name = names_claim(writer->taken, phrase("%s_t", accessor->name), "_");

		writer_printf(writer, "typedef %s @_%s __attribute__((aligned(%u)));\n",
			      accessor->type, name, writer->record->fields[accessor->field].align);
		accessor->type = phrase("%s_%s", writer->name, name);
	}
	pointer = pointer_to(accessor->type);
	writer_printf(
		writer,
		"LL_FUNCTION %s@_%s(struct @ *v, size_t i)\n{\n\treturn (%s)(void *)(%s%s);\n}\n\n",
		pointer, accessor->name, pointer,
		writer_address(writer, "v->group_", accessor->field, "i"), accessor->inside);
}

static void write_bit_field(struct writer *writer, const struct accessor *accessor)
{
	const struct bit_field *bits = accessor->bits;
	const char *type = record_bit_field_type(writer, bits);
	const char *place = phrase("%s + %u, %u, %u",
				   writer_address(writer, "v->group_", accessor->field, "i"),
				   bits->offset / 8, bits->offset % 8, bits->width);

	writer_printf(writer,
		      "LL_FUNCTION %s @_get_%s(const struct @ *v, size_t i)\n{\n"
		      "\treturn (%s)ll_get_bits(%s, %d);\n}\n\n",
		      type, accessor->name, type, place, bits->is_signed);
	writer_printf(writer,
		      "LL_FUNCTION void @_set_%s(struct @ *v, size_t i, %s value)\n{\n"
		      "\tll_set_bits(%s, (uint64_t)value);\n}\n\n",
		      accessor->name, type, place);
}

void fields_write_accessors(struct writer *writer)
{
	for_each(accessor, writer->accessors)
		if (accessor->bits)
			write_bit_field(writer, accessor);
		else
			write_pointer(writer, accessor);
}

void fields_write_cursor_members(struct writer *writer)
{
	for_each(accessor, writer->accessors)
		if (!accessor->bits)
			writer_printf(writer, "\t%s%s;\n", pointer_to(accessor->type),
				      accessor->member);
}

void fields_write_cursor_enter(struct writer *writer)
{
	for_each(accessor, writer->accessors)
		if (!accessor->bits)
			writer_printf(writer, "\tp->%s = (%s)(void *)(%s%s);\n", accessor->member,
				      pointer_to(accessor->type),
				      writer_address(writer, "p->ll_group", accessor->field, "i"),
				      accessor->inside);
}

void fields_write_cursor_advance(struct writer *writer)
{
	const struct ll_layout *layout = writer->layout;

	for_each(accessor, writer->accessors) {
		const struct ll_place *place = &layout->places[accessor->field];

		if (!accessor->bits)
			writer_printf(writer, "\tp->%s = (%s)(void *)((char *)p->%s + %llu);\n",
				      accessor->member, pointer_to(accessor->type),
				      accessor->member,
				      layout->lanes > 1 ? place->step :
							  layout->groups[place->group].block_bytes);
	}
}
