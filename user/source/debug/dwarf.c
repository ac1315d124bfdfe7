// SPDX-License-Identifier: GPL-2.0
/* Reads types from DWARF. A handle is the address of a DIE, and `priv` is the struct units. */
#include <dwarf.h>

#include "source/debug/reader.h"
#include "source/debug/units.h"

/* With more debug information than this, the first definition that turns up ends the scan. */
#define SMALL_FILE_BYTES (1 << 20)

static Dwarf_Die *follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), target);
}

/* The same as a handle. In a package, libdw does not see the type units of the other files. */
static const void *referent(const struct type_reader *reader, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;
	u64 signature;

	if (!dwarf_attr(die, name, &attribute))
		return NULL;
	if (attribute.form == DW_FORM_ref_sig8) {
		const void *type;

		memcpy(&signature, attribute.valp, sizeof(signature));
		type = units_type(reader->priv, signature);
		if (type)
			return type;
	}
	return dwarf_formref_die(&attribute, &target) ? target.addr : NULL;
}

static const void *type_of(const struct type_reader *reader, Dwarf_Die *die)
{
	const void *handle = referent(reader, die, DW_AT_type);
	Dwarf_Die type;

	if (!handle || !units_die(reader->priv, handle, &type))
		return NULL;
	return referent(reader, &type, DW_AT_signature) ?: handle;
}

static u64 number_of(Dwarf_Die *die, unsigned int name, u64 otherwise)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	/* This looks at the abbreviation alone, which is much quicker when the answer is no. */
	if (!dwarf_hasattr(die, name))
		return otherwise;
	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? otherwise : value;
}

#define for_each_child(child, parent) \
	for (int end_ = dwarf_child(parent, child); !end_; end_ = dwarf_siblingof(child, child))

static enum type_kind encoded_kind(Dwarf_Die *die)
{
	switch (number_of(die, DW_AT_encoding, 0)) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return TYPE_SIGNED;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_UTF:
		return TYPE_UNSIGNED;
	case DW_ATE_boolean:
		return TYPE_BOOL;
	case DW_ATE_float:
		return TYPE_FLOAT;
	default:
		return TYPE_OTHER;
	}
}

static void describe_pointer(Dwarf_Die *die, struct type_entry *entry)
{
	uint8_t address_size = 0;
	Dwarf_Die unit, target;

	dwarf_diecu(die, &unit, &address_size, NULL);
	entry->size = entry->size ?: address_size;
	/* In the Itanium C++ ABI a pointer to a method comes with an adjustment of `this`. */
	if (dwarf_tag(die) == DW_TAG_ptr_to_member_type && follow(die, DW_AT_type, &target) &&
	    dwarf_tag(&target) == DW_TAG_subroutine_type) {
		entry->size = 2ULL * address_size;
		entry->align = address_size;
	}
}

static void describe_array(Dwarf_Die *die, struct type_entry *entry)
{
	Dwarf_Die range, unit;
	Dwarf_Sword first = 0;

	/* The elements are elsewhere, and the compiler does not describe what leads to them. */
	if (dwarf_hasattr(die, DW_AT_data_location)) {
		entry->kind = TYPE_INCOMPLETE;
		entry->name = "array descriptor";
		return;
	}
	entry->vector = dwarf_hasattr(die, DW_AT_GNU_vector);
	/* Fortran counts from 1. */
	dwarf_default_lower_bound(dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)), &first);
	for_each_child(&range, die) {
		u64 lower = number_of(&range, DW_AT_lower_bound, (u64)first);
		/* A flexible array has neither. */
		u64 length = number_of(&range, DW_AT_count,
				       number_of(&range, DW_AT_upper_bound, lower - 1) + 1 - lower);
		u64 *last = &entry->dimensions[MAX_DIMENSIONS - 1];

		if (dwarf_tag(&range) != DW_TAG_subrange_type)
			continue;
		if (entry->nr_dimensions < MAX_DIMENSIONS)
			entry->dimensions[entry->nr_dimensions++] = length;
		else
			*last = ll_size_mul(*last, length);
	}
}

static void refine(Dwarf_Die *die, struct type_entry *entry)
{
	Dwarf_Die other;

	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		entry->kind = encoded_kind(die);
		if (number_of(die, DW_AT_encoding, 0) == DW_ATE_complex_float)
			entry->align = entry->size / 2;
		break;
	case DW_TAG_enumeration_type:
		if (follow(die, DW_AT_type, &other) && !dwarf_peel_type(&other, &other) &&
		    encoded_kind(&other) == TYPE_SIGNED)
			entry->kind = TYPE_SIGNED;
		break;
	case DW_TAG_unspecified_type:
		/* C++ leaves the type of nullptr unspecified, and an assembler any type. */
		if (entry->name && strstr(entry->name, "nullptr"))
			entry->kind = TYPE_POINTER;
		break;
	case DW_TAG_string_type:
		entry->name = "character";
		entry->align = 1;
		break;
	case DW_TAG_atomic_type:
		entry->atomic = true;
		entry->padded = dwarf_diecu(die, &other, NULL, NULL) &&
				strstr(units_text(&other, DW_AT_producer) ?: "", "clang");
	}
	if (entry->kind == TYPE_POINTER)
		describe_pointer(die, entry);
	else if (entry->kind == TYPE_ARRAY)
		describe_array(die, entry);
}

static const struct {
	enum type_kind kind;
	const char *keyword;
} tags[] = {
	[DW_TAG_enumeration_type] = { TYPE_UNSIGNED, "enum" },
	[DW_TAG_pointer_type] = { TYPE_POINTER },
	[DW_TAG_reference_type] = { TYPE_POINTER },
	[DW_TAG_rvalue_reference_type] = { TYPE_POINTER },
	[DW_TAG_ptr_to_member_type] = { TYPE_POINTER },
	[DW_TAG_string_type] = { TYPE_OTHER },
	[DW_TAG_array_type] = { TYPE_ARRAY },
	[DW_TAG_structure_type] = { TYPE_STRUCT, "struct" },
	[DW_TAG_class_type] = { TYPE_STRUCT, "class" },
	[DW_TAG_union_type] = { TYPE_UNION, "union" },
	[DW_TAG_subroutine_type] = { TYPE_FUNCTION },
	[DW_TAG_typedef] = { TYPE_ALIAS },
	[DW_TAG_const_type] = { TYPE_ALIAS },
	[DW_TAG_volatile_type] = { TYPE_ALIAS },
	[DW_TAG_restrict_type] = { TYPE_ALIAS },
	[DW_TAG_atomic_type] = { TYPE_ALIAS },
};

static void describe(const struct type_reader *reader, const void *handle, struct type_entry *entry)
{
	Dwarf_Die die;

	if (!units_die(reader->priv, handle, &die))
		return;
	entry->name = dwarf_diename(&die);
	entry->size = number_of(&die, DW_AT_byte_size, 0);
	entry->align = number_of(&die, DW_AT_alignment, 0);
	entry->target = type_of(reader, &die);
	if ((size_t)dwarf_tag(&die) < ARRAY_SIZE(tags)) {
		entry->kind = tags[dwarf_tag(&die)].kind;
		entry->keyword = tags[dwarf_tag(&die)].keyword;
	}
	refine(&die, entry);
	if (dwarf_hasattr(&die, DW_AT_declaration) &&
	    (!entry->size || entry->kind == TYPE_STRUCT || entry->kind == TYPE_UNION))
		entry->kind = TYPE_INCOMPLETE;
}

/* False if only the running program can tell. */
static bool locate_member(Dwarf_Die *die, struct member_entry *member)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;
	Dwarf_Op *steps;
	size_t nr_steps;

	member->bit_offset = number_of(die, DW_AT_data_bit_offset, 0);
	if (dwarf_attr(die, DW_AT_data_member_location, &attribute)) {
		/* libdw gives a constant as this same step. */
		if (dwarf_getlocation(&attribute, &steps, &nr_steps) || nr_steps != 1 ||
		    steps->atom != DW_OP_plus_uconst)
			return false;
		member->bit_offset = ll_size_mul(steps->number, 8);
	}
	/* Before DWARF 5, bits count down from the top of a storage unit; below 0 if packed. */
	if (!dwarf_formsdata(dwarf_attr(die, DW_AT_bit_offset, &attribute), &from_top))
		member->bit_offset += 8 * number_of(die, DW_AT_byte_size, 0) - member->bit_width -
				      (u64)from_top;
	return true;
}

static const char *list_members(const struct type_reader *reader, const void *handle,
				struct member_entries *members)
{
	Dwarf_Die type, die;

	for_each_child(&die, units_die(reader->priv, handle, &type)) {
		struct member_entry *member;
		int tag = dwarf_tag(&die);

		/* A static member of a class is a declaration. */
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		member = list_add_new(members->pool, *members, dwarf_diename(&die),
				      type_of(reader, &die),
				      .bit_width = number_of(&die, DW_AT_bit_size, 0),
				      .align = number_of(&die, DW_AT_alignment, 0),
				      .implicit = tag == DW_TAG_inheritance ||
						  dwarf_hasattr(&die, DW_AT_artificial));
		if (!locate_member(&die, member))
			return "has a virtual base or another member with no fixed place";
	}
	return NULL;
}

struct scanner {
	const struct type_reader *reader;
	struct lookup *lookup;
	bool thorough, hasty;
	GString *scope;
	/* In a type unit gcc defines the type outside its scope. This has each declaration's scope. */
	GHashTable *scopes;
	bool in_type_unit, ignores_case;
};

static void offer(struct scanner *scanner, Dwarf_Die *die)
{
	const char *scope = NULL;

	if (scanner->in_type_unit && dwarf_hasattr(die, DW_AT_declaration))
		g_hash_table_insert(scanner->scopes, die->addr, g_strdup(scanner->scope->str));
	else if (scanner->in_type_unit)
		scope = g_hash_table_lookup(scanner->scopes,
					    referent(scanner->reader, die, DW_AT_specification));
	lookup_offer(scanner->lookup, scope ?: scanner->scope->str, dwarf_diename(die), die->addr,
		     scanner->ignores_case);
}

static void scan_children(struct scanner *scanner, Dwarf_Die *parent, u32 depth)
{
	size_t scope_len = scanner->scope->len;
	Dwarf_Die die;

	for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);
		bool aggregate = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
				 tag == DW_TAG_union_type;
		bool local = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
		bool space = tag == DW_TAG_namespace || tag == DW_TAG_module;

		if (aggregate || tag == DW_TAG_typedef)
			offer(scanner, &die);
		if (depth == MAX_NESTING ||
		    (!space && !(scanner->thorough && (aggregate || local))))
			continue;
		if (!local && dwarf_diename(&die))
			g_string_append(g_string_append(scanner->scope, dwarf_diename(&die)), "::");
		scan_children(scanner, &die, depth + 1);
		g_string_truncate(scanner->scope, scope_len);
	}
}

/* False if it stopped early. A .dwo file, which is @split, leads to no further one. */
static bool scan_units(struct scanner *scanner, Dwarf *dwarf, bool split)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die top, inner;
	uint8_t kind;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &kind, &top, &inner)) {
		if (scanner->hasty && lookup_satisfied(scanner->lookup))
			return false;
		if (kind == DW_UT_skeleton && !split) {
			units_follow(scanner->reader->priv, &top, inner.addr);
			if (inner.addr && !scan_units(scanner, dwarf_cu_getdwarf(inner.cu), true))
				return false;
		}
		scanner->in_type_unit = kind == DW_UT_type || kind == DW_UT_split_type;
		scanner->ignores_case = number_of(&top, DW_AT_identifier_case,
						  DW_ID_case_sensitive) != DW_ID_case_sensitive;
		scan_children(scanner, &top, 0);
	}
	return true;
}

static bool is_large(Dwarf *dwarf)
{
	Dwarf_Off offset = 0;
	size_t header_size;

	while (offset <= SMALL_FILE_BYTES)
		if (dwarf_nextcu(dwarf, offset, &offset, &header_size, NULL, NULL, NULL))
			return false;
	return true;
}

static void scan(const struct type_reader *reader, struct lookup *lookup, bool thorough)
{
	g_autoptr(GString) scope = g_string_new(NULL);
	struct units *units = reader->priv;
	g_autoptr(GHashTable) scopes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct scanner scanner = { reader,   lookup,
				   thorough, !thorough && is_large(units->dwarfs.at[0]),
				   scope,    scopes };

	units->cut_short = false;
	for (size_t i = 0; i < units->dwarfs.nr && !units->cut_short; i++)
		units->cut_short = !scan_units(&scanner, units->dwarfs.at[i], false);
}

static const char *origin(const struct type_reader *reader, const void *handle)
{
	const struct units *units = reader->priv;
	Dwarf_Die die;

	if (!units->cut_short || !units_die(units, handle, &die))
		return NULL;
	return phrase("%s:%llu", dwarf_decl_file(&die) ?: "?", number_of(&die, DW_AT_decl_line, 0));
}

int dwarf_load(struct experiment *experiment, struct units *units, const char *wanted)
{
	const struct type_reader reader = {
		.path = units->path,
		.priv = units,
		.describe = describe,
		.list_members = list_members,
		.scan = scan,
		.origin = origin,
		.unread = &units->unread,
	};

	return lookup_load(experiment, &reader, wanted);
}
