// SPDX-License-Identifier: GPL-2.0
/* Reads types from DWARF. */
#include <dwarf.h>

#include "source/debug/reader.h"
#include "source/debug/units.h"

/* With more debug information than this, the first definition that turns up ends the scan. */
#define SMALL_FILE_BYTES (1 << 20)

struct debug_file {
	struct units *units;
	bool cut_short;
};

/* A handle is the address of a DIE. */
static Dwarf_Die *die_of(const struct type_reader *reader, const void *handle, Dwarf_Die *die)
{
	const struct debug_file *file = reader->priv;

	return units_die(file->units, handle, die);
}

static Dwarf_Die *follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr(die, name, &attribute), target);
}

/* The same as a handle. In a package, libdw does not see the type units of the other files. */
static const void *referent(const struct type_reader *reader, Dwarf_Die *die, unsigned int name)
{
	const struct debug_file *file = reader->priv;
	Dwarf_Attribute attribute;
	Dwarf_Die target;
	u64 signature;

	if (!dwarf_attr(die, name, &attribute))
		return NULL;
	if (attribute.form == DW_FORM_ref_sig8) {
		const void *type;

		memcpy(&signature, attribute.valp, sizeof(signature));
		type = units_type(file->units, signature);
		if (type)
			return type;
	}
	return dwarf_formref_die(&attribute, &target) ? target.addr : NULL;
}

static const void *type_of(const struct type_reader *reader, Dwarf_Die *die)
{
	const void *handle = referent(reader, die, DW_AT_type);
	Dwarf_Die type;

	if (!handle || !die_of(reader, handle, &type))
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

static void describe_base(Dwarf_Die *die, struct type_entry *entry)
{
	entry->kind = encoded_kind(die);
	if (number_of(die, DW_AT_encoding, 0) == DW_ATE_complex_float)
		entry->align = entry->size / 2;
}

static void describe_enum(Dwarf_Die *die, struct type_entry *entry)
{
	Dwarf_Die base;

	if (follow(die, DW_AT_type, &base) && !dwarf_peel_type(&base, &base) &&
	    encoded_kind(&base) == TYPE_SIGNED)
		entry->kind = TYPE_SIGNED;
}

static void describe_atomic(Dwarf_Die *die, struct type_entry *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die unit;

	entry->atomic = true;
	if (dwarf_diecu(die, &unit, NULL, NULL))
		entry->padded = strstr(
			dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?: "",
			"clang");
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

/* C++ leaves the type of nullptr unspecified, and an assembler any type. */
static void describe_unspecified(Dwarf_Die *die, struct type_entry *entry)
{
	if (!entry->name || !strstr(entry->name, "nullptr"))
		return;
	entry->kind = TYPE_POINTER;
	describe_pointer(die, entry);
}

static void describe_string(Dwarf_Die *die, struct type_entry *entry)
{
	entry->name = "character";
	entry->align = 1;
}

/* Fortran counts from 1. */
static u64 default_lower_bound(Dwarf_Die *die)
{
	Dwarf_Sword bound;
	Dwarf_Die unit;

	return dwarf_default_lower_bound(dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)),
					 &bound) ?
		       0 :
		       (u64)bound;
}

static void describe_array(Dwarf_Die *die, struct type_entry *entry)
{
	Dwarf_Die range;

	/* The elements are elsewhere, and the compiler does not describe what leads to them. */
	if (dwarf_hasattr(die, DW_AT_data_location)) {
		entry->kind = TYPE_INCOMPLETE;
		entry->name = "array descriptor";
		return;
	}
	entry->vector = dwarf_hasattr(die, DW_AT_GNU_vector);
	for_each_child(&range, die) {
		u64 lower = number_of(&range, DW_AT_lower_bound, default_lower_bound(die));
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

static const struct {
	int tag;
	enum type_kind kind;
	const char *keyword;
	void (*refine)(Dwarf_Die *die, struct type_entry *entry);
} tags[] = {
	{ DW_TAG_base_type, TYPE_OTHER, NULL, describe_base },
	{ DW_TAG_enumeration_type, TYPE_UNSIGNED, "enum", describe_enum },
	{ DW_TAG_pointer_type, TYPE_POINTER, NULL, describe_pointer },
	{ DW_TAG_reference_type, TYPE_POINTER, NULL, describe_pointer },
	{ DW_TAG_rvalue_reference_type, TYPE_POINTER, NULL, describe_pointer },
	{ DW_TAG_ptr_to_member_type, TYPE_POINTER, NULL, describe_pointer },
	{ DW_TAG_unspecified_type, TYPE_INCOMPLETE, NULL, describe_unspecified },
	{ DW_TAG_string_type, TYPE_OTHER, NULL, describe_string },
	{ DW_TAG_array_type, TYPE_ARRAY, NULL, describe_array },
	{ DW_TAG_structure_type, TYPE_STRUCT, "struct" },
	{ DW_TAG_class_type, TYPE_STRUCT, "class" },
	{ DW_TAG_union_type, TYPE_UNION, "union" },
	{ DW_TAG_subroutine_type, TYPE_FUNCTION },
	{ DW_TAG_typedef, TYPE_ALIAS },
	{ DW_TAG_const_type, TYPE_ALIAS },
	{ DW_TAG_volatile_type, TYPE_ALIAS },
	{ DW_TAG_restrict_type, TYPE_ALIAS },
	{ DW_TAG_atomic_type, TYPE_ALIAS, NULL, describe_atomic },
};

static void describe(const struct type_reader *reader, const void *handle, struct type_entry *entry)
{
	Dwarf_Die die;

	if (!die_of(reader, handle, &die))
		return;
	entry->name = dwarf_diename(&die);
	entry->size = number_of(&die, DW_AT_byte_size, 0);
	entry->align = number_of(&die, DW_AT_alignment, 0);
	entry->target = type_of(reader, &die);
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++) {
		if (tags[i].tag != dwarf_tag(&die))
			continue;
		entry->kind = tags[i].kind;
		entry->keyword = tags[i].keyword;
		if (tags[i].refine)
			tags[i].refine(&die, entry);
	}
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
				GArray *members)
{
	Dwarf_Die type, die;

	for_each_child(&die, die_of(reader, handle, &type)) {
		struct member_entry member = {};
		int tag = dwarf_tag(&die);

		/* A static member of a class is a declaration. */
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		member.name = dwarf_diename(&die);
		member.type = type_of(reader, &die);
		member.bit_width = number_of(&die, DW_AT_bit_size, 0);
		member.align = number_of(&die, DW_AT_alignment, 0);
		member.implicit = tag == DW_TAG_inheritance ||
				  dwarf_hasattr(&die, DW_AT_artificial);
		if (!locate_member(&die, &member))
			return "has a virtual base or another member with no fixed place";
		g_array_append_val(members, member);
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
	bool in_type_unit;
};

static void offer(struct scanner *scanner, Dwarf_Die *die)
{
	const char *scope = NULL;

	if (scanner->in_type_unit && dwarf_hasattr(die, DW_AT_declaration))
		g_hash_table_insert(scanner->scopes, die->addr, g_strdup(scanner->scope->str));
	else if (scanner->in_type_unit)
		scope = g_hash_table_lookup(scanner->scopes,
					    referent(scanner->reader, die, DW_AT_specification));
	lookup_offer(scanner->lookup, scope ?: scanner->scope->str, dwarf_diename(die), die->addr);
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
	const struct debug_file *file = scanner->reader->priv;
	Dwarf_CU *unit = NULL;
	Dwarf_Die top, inner;
	uint8_t kind;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &kind, &top, &inner)) {
		if (scanner->hasty && lookup_satisfied(scanner->lookup))
			return false;
		if (kind == DW_UT_skeleton && !split) {
			units_follow(file->units, &top, inner.addr);
			if (inner.addr && !scan_units(scanner, dwarf_cu_getdwarf(inner.cu), true))
				return false;
		}
		scanner->in_type_unit = kind == DW_UT_type || kind == DW_UT_split_type;
		lookup_ignore_case(scanner->lookup,
				   number_of(&top, DW_AT_identifier_case, DW_ID_case_sensitive) !=
					   DW_ID_case_sensitive);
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
	struct debug_file *file = reader->priv;
	g_autoptr(GHashTable) scopes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const GPtrArray *dwarfs = file->units->dwarfs;
	struct scanner scanner = { reader,   lookup,
				   thorough, !thorough && is_large(dwarfs->pdata[0]),
				   scope,    scopes };
	bool whole = true;

	for (u32 i = 0; i < dwarfs->len && whole; i++)
		whole = scan_units(&scanner, dwarfs->pdata[i], false);
	file->cut_short = !whole;
}

static const char *unread(const struct type_reader *reader)
{
	return ((const struct debug_file *)reader->priv)->units->unread;
}

static char *origin(const struct type_reader *reader, const void *handle)
{
	const struct debug_file *file = reader->priv;
	const char *path;
	Dwarf_Die die;

	if (!file->cut_short || !die_of(reader, handle, &die))
		return NULL;
	path = dwarf_decl_file(&die);
	return g_strdup_printf("%s:%llu", path ?: "?", number_of(&die, DW_AT_decl_line, 0));
}

int dwarf_load(struct experiment *experiment, struct units *units, const char *wanted)
{
	struct debug_file file = { .units = units };
	const struct type_reader reader = {
		.path = units->path,
		.priv = &file,
		.describe = describe,
		.list_members = list_members,
		.scan = scan,
		.origin = origin,
		.unread = unread,
	};

	return lookup_load(experiment, &reader, wanted);
}
