// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * The view. Each field is wrapped in a struct of its own, so that the compiler still knows that
 * a->x and b->y never overlap, and so that bit-fields and unions keep their members.
 */
#include "source/c/program.h"

#define MAX_PAD_BITS 64

struct slots {
	LIST_OF(const struct part);
};

struct wrapper {
	GString *out;
	const char *prefix;
	const struct ll_field *field;
	bool may_alias;
};

const char *c_record_type(const struct experiment *experiment)
{
	return ((const struct program *)experiment->priv)->record_spelling;
}

bool c_is_addressable(const struct experiment *experiment, const char *path)
{
	const struct part *part = ((const struct program *)experiment->priv)->top;
	g_auto(GStrv) names = g_strsplit(path, ".", 0);

	for (char **name = names; *name && part; name++)
		part = part_find(part, *name);
	return *path && part && !part_width(part);
}

const char *c_system_includes(const struct experiment *experiment)
{
	return names_join(((const struct program *)experiment->priv)->unit.includes, "");
}

/* No member has a field's own name, so an access that was not rewritten cannot compile. */
void view_name_members(struct program *program)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	struct experiment *experiment = program->experiment;
	const struct ll_record *record = &program->record;

	program->view_members = experiment_keep(experiment, g_new(char *, record->nr_fields + 1));
	for (u32 f = 0; f < record->nr_fields; f++)
		g_hash_table_add(taken, (void *)record->fields[f].name);
	for (u32 f = 0; f < record->nr_fields; f++) {
		GString *name = g_string_new(record->fields[f].name);

		g_strdelimit(name->str, ".", '_');
		do
			g_string_append_c(name, '_');
		while (g_hash_table_contains(taken, name->str));
		program->view_members[f] = experiment_keep(experiment, g_string_free(name, false));
		g_hash_table_add(taken, (void *)program->view_members[f]);
	}
}

static void list_slots(const struct part *part, const struct ll_record *record, struct slots *slots)
{
	u32 field;

	if (part_is_slot(part, record)) {
		part_fields(part, record, &field);
		list_add(pool_scratch(), slots[field], part);
		return;
	}
	for (u32 i = 0; i < part->type.nr_members; i++)
		list_slots(part_child(part, i), record, slots);
}

static bool is_pointed_to(const struct program *program, CXType type)
{
	return list_find(body, program->bodies,
			 node_find_in(node, body->reach,
				      type_is_same_record(type_target(node->type), type)));
}

/* A pointer to a nested struct may lead to its leaves, though their wrappers are of other types. */
static bool is_shared(const struct program *program, const struct part *part, u32 field)
{
	for (u32 i = 0, first; i < part->type.nr_members; i++) {
		const struct part *child = part_child(part, i);

		if (field < part_fields(child, &program->record, &first) && field >= first &&
		    !part_is_slot(child, &program->record))
			return is_pointed_to(program, child->declared) ||
			       is_shared(program, child, field);
	}
	return false;
}

static u64 bit_in_field(const struct wrapper *wrapper, const struct part *slot)
{
	return slot->bit - 8ULL * wrapper->field->offset;
}

static void print_member(const struct wrapper *wrapper, const struct part *slot)
{
	const char *type = slot->type.plain, *name = part_slot_name(slot);
	GString *out = wrapper->out;

	if (part_width(slot) && slot->type.kind == TYPE_BOOL)
		g_string_append_printf(out, " %s_view_bool %s", wrapper->prefix, name);
	else if (strchr(type, '['))
		g_string_append_printf(out, " __typeof__(%s) %s", type, name);
	else
		g_string_append_printf(out, " %s %s", type, name);
	if (part_width(slot))
		g_string_append_printf(out, " : %u", part_width(slot));
	g_string_append_c(out, ';');
}

static void print_pad_bits(GString *out, u64 bits)
{
	for (; bits; bits -= MIN(bits, MAX_PAD_BITS))
		g_string_append_printf(out, " unsigned long long : %llu;", MIN(bits, MAX_PAD_BITS));
}

static bool is_run(struct slots slots)
{
	u64 end = 0;

	for_each(slot, slots) {
		if (!part_width(slot) || slot->bit < end)
			return false;
		end = slot->bit + part_width(slot);
	}
	return slots.nr;
}

static void print_run(const struct wrapper *wrapper, struct slots slots)
{
	u64 end = 0;

	for_each(slot, slots) {
		print_pad_bits(wrapper->out, bit_in_field(wrapper, slot) - end);
		print_member(wrapper, slot);
		end = bit_in_field(wrapper, slot) + part_width(slot);
	}
}

static void print_union(const struct wrapper *wrapper, struct slots slots)
{
	GString *out = wrapper->out;

	g_string_append(out, " __extension__ union {");
	for (u32 i = 0; i < slots.nr; i++) {
		const struct part *slot = slots.at[i];
		u64 bit = bit_in_field(wrapper, slot);
		bool packed = part_width(slot) || bit / 8 % slot->type.align;

		if (bit || packed)
			g_string_append_printf(out, " struct%s {",
					       packed ? " __attribute__((__packed__))" : "");
		if (bit / 8)
			g_string_append_printf(out, " char ll_pad%u[%llu];", i, bit / 8);
		print_pad_bits(out, bit % 8);
		print_member(wrapper, slot);
		if (bit || packed)
			g_string_append(out, " };");
	}
	g_string_append(out, " };");
}

static void print_wrapper(const struct wrapper *wrapper, const char *name, struct slots slots)
{
	const struct part *only = slots.nr == 1 ? slots.at[0] : NULL;
	bool run = is_run(slots);
	bool packed = run || list_find(slot, slots, slot->type.align > wrapper->field->align);
	GString *out = wrapper->out;

	g_string_append(out, "struct ");
	if (packed)
		g_string_append_printf(out, "__attribute__((__packed__, __aligned__(%u))) ",
				       wrapper->field->align);
	if (run || wrapper->may_alias)
		g_string_append(out, "__attribute__((__may_alias__)) ");
	g_string_append_printf(out, "%s_view_%s {", wrapper->prefix, name);
	if (run)
		print_run(wrapper, slots);
	else if (only && !bit_in_field(wrapper, only))
		print_member(wrapper, only);
	else if (slots.nr)
		print_union(wrapper, slots);
	else
		g_string_append(out, " char ll_pad;");
	g_string_append(out, " };\n");
}

const char *c_view(struct experiment *experiment, const char *prefix)
{
	const struct program *program = experiment->priv;
	const struct ll_record *record = &program->record;
	g_autofree struct slots *slots = g_new0(struct slots, record->nr_fields);
	struct wrapper wrapper = { g_string_new(NULL), prefix };
	GString *out = wrapper.out;

	g_string_append_printf(out,
			       "#ifdef __cplusplus\ntypedef bool %s_view_bool;\n"
			       "#else\ntypedef _Bool %s_view_bool;\n#endif\n\n",
			       prefix, prefix);
	list_slots(program->top, record, slots);
	for (u32 f = 0; f < record->nr_fields; f++) {
		wrapper.field = &record->fields[f];
		wrapper.may_alias = is_shared(program, program->top, f);
		print_wrapper(&wrapper, program->view_members[f], slots[f]);
	}

	g_string_append_printf(out, "\nstruct %s_view {\n", prefix);
	for (u32 f = 0; f < record->nr_fields; f++)
		g_string_append_printf(out, "\tstruct %s_view_%s *%s;\n", prefix,
				       program->view_members[f], program->view_members[f]);
	g_string_append(out, "};\n");
	return experiment_keep(experiment, g_string_free(out, false));
}
