// SPDX-License-Identifier: GPL-2.0
#include "source/debug/units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

/* .debug_sup has a version and a flag, and then a file's name and its checksum. */
#define SUP_NAME_OFFSET 3

static GHashTable *id_table_new(struct units *units)
{
	return pool_keep_table(&units->set.pool,
			       g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL));
}

static const char *beside(const char *path, const char *name)
{
	return g_path_is_absolute(name) ?
		       name :
		       phrase_take(
			       g_build_filename(phrase_take(g_path_get_dirname(path)), name, NULL));
}

/* The name in @elf's .debug_sup, or NULL. Sets @sum to the checksum that follows it. */
static const char *read_supplement(Elf *elf, GBytes **sum)
{
	const Elf_Data *data = image_find(elf, ".debug_sup");
	const char *name, *end;

	if (!data || data->d_size <= SUP_NAME_OFFSET)
		return NULL;
	name = (const char *)data->d_buf + SUP_NAME_OFFSET;
	end = memchr(name, 0, data->d_size - SUP_NAME_OFFSET);
	if (!end)
		return NULL;
	*sum = g_bytes_new_static(end, data->d_size - SUP_NAME_OFFSET - (end - name));
	return name;
}

/* libdw follows GNU's link to dwz's file, but not the standard's. Returns that file's name. */
static const char *link_supplement(struct units *units, Dwarf *dwarf)
{
	g_autoptr(GBytes) wanted = NULL, own = NULL;
	const char *name = read_supplement(dwarf_getelf(dwarf), &wanted);
	const void *id;
	Elf *elf;

	if (!name || !*name)
		return dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) > 0 ? name : NULL;
	elf = image_set_read(&units->set, beside(units->path, name));
	if (read_supplement(elf, &own) && g_bytes_equal(wanted, own))
		dwarf_setalt(dwarf, image_gather(&units->set, elf));
	return name;
}

/* Names and members' types may be in dwz's file, so without it no type can be trusted. */
static int add_with_supplement(struct diagnostics *diagnostics, struct units *units, Dwarf *dwarf)
{
	const char *name = link_supplement(units, dwarf);

	list_add(&units->set.pool, units->dwarfs, dwarf);
	if (!name)
		return 0;
	if (!dwarf_getalt(dwarf))
		return bad_input(
			diagnostics,
			phrase("dwz moved its types to %s, which is missing or from another build",
			       name),
			"Put that file back, or install the debug package that has it.",
			.place = units->path);
	list_add(&units->set.pool, units->dwarfs, dwarf_getalt(dwarf));
	return 0;
}

int units_open(struct diagnostics *diagnostics, struct units *units, Dwarf *dwarf, Elf *elf,
	       const char *path)
{
	const char *ident = elf_getident(elf, NULL);

	*units = (struct units){ path };
	units->followed = id_table_new(units);
	units->types = id_table_new(units);
	if (dwarf && ident && ident[EI_DATA] != ELFDATA2LSB)
		return bad_input(
			diagnostics,
			phrase("%s is for a big-endian machine, which layoutlab does not support",
			       path));
	if (image_find(elf, ".debug_cu_index")) {
		units->package = id_table_new(units);
		package_open(&units->set, elf, units->package);
		for (size_t i = 0; i < units->set.dwarfs.nr; i++)
			list_add(&units->set.pool, units->dwarfs, units->set.dwarfs.at[i]);
		return units->dwarfs.nr ? 0 : -ENODATA;
	}
	if (dwarf && image_is_scattered(elf))
		dwarf = image_gather(&units->set, elf);
	return dwarf ? add_with_supplement(diagnostics, units, dwarf) : -ENODATA;
}

const char *units_text(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* The .dwo file at @path, if it has the unit @id and type units that libdw would pass over. */
static Dwarf *gather_split(struct units *units, const char *path, u64 id)
{
	Elf *elf = image_set_read(&units->set, path);
	Dwarf *dwarf = image_is_scattered(elf) ? image_gather(&units->set, elf) : NULL;
	uint64_t own;

	for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, NULL, NULL);)
		if (!dwarf_cu_info(unit, NULL, NULL, NULL, NULL, &own, NULL, NULL) && own == id)
			return dwarf;
	return NULL;
}

static Dwarf *find_in_package(struct units *units, u64 id)
{
	if (!units->package) {
		units->package = id_table_new(units);
		package_open(&units->set,
			     image_set_read(&units->set, phrase("%s.dwp", units->path)),
			     units->package);
	}
	return g_hash_table_lookup(units->package, &id);
}

void units_follow(struct units *units, Dwarf_Die *skeleton, bool found)
{
	const char *name = units_text(skeleton, DW_AT_dwo_name)		    ?:
				   units_text(skeleton, DW_AT_GNU_dwo_name) ?:
									      "?";
	const char *folder = units_text(skeleton, DW_AT_comp_dir) ?: ".", *built;
	uint64_t id = 0;
	Dwarf *dwarf;

	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	if (!g_hash_table_add(units->followed, g_memdup2(&id, sizeof(id))))
		return;
	built = beside(units->path, g_path_is_absolute(name) ?
					    name :
					    phrase_take(g_build_filename(folder, name, NULL)));
	dwarf = gather_split(units, beside(units->path, name), id) ?:
								     gather_split(units, built, id);
	if (!dwarf && !found)
		dwarf = find_in_package(units, id);
	if (dwarf)
		list_add(&units->set.pool, units->dwarfs, dwarf);
	else if (!found && !units->unread)
		units->unread = phrase(
			"%s is missing or from another build, and no %s.dwp stands in for it",
			built, units->path);
}

Dwarf_Die *units_die(const struct units *units, const void *address, Dwarf_Die *die)
{
	if (dwarf_die_addr_die(units->dwarfs.at[0], (void *)address, die))
		return die;
	for (u32 i = 0; i < units->set.dwarfs.nr; i++)
		if (dwarf_die_addr_die(units->set.dwarfs.at[i], (void *)address, die))
			return die;
	return NULL;
}

const void *units_type(struct units *units, u64 signature)
{
	for (; units->nr_typed < units->set.dwarfs.nr; units->nr_typed++) {
		Dwarf *dwarf = units->set.dwarfs.at[units->nr_typed];
		Dwarf_CU *unit = NULL;
		Dwarf_Die type;
		uint8_t kind;
		uint64_t id;

		while (!dwarf_get_units(dwarf, unit, &unit, NULL, &kind, NULL, NULL))
			if ((kind == DW_UT_type || kind == DW_UT_split_type) &&
			    !dwarf_cu_info(unit, NULL, NULL, NULL, &type, &id, NULL, NULL))
				g_hash_table_insert(units->types, g_memdup2(&id, sizeof(id)),
						    type.addr);
	}
	return g_hash_table_lookup(units->types, &signature);
}
