/* SPDX-License-Identifier: GPL-2.0 */
/* All the places that hold a file's units of DWARF: itself, .dwo files, a package, dwz's file. */
#ifndef DEBUG_UNITS_H
#define DEBUG_UNITS_H

#include "base/diagnostics.h"
#include "source/debug/image.h"

struct units {
	const char *path;
	/* The Dwarfs to search, the file's own first. units_follow() appends to them. */
	LIST_OF(Dwarf) dwarfs;
	/* A sentence on the first part that could not be read, or NULL. */
	const char *unread;
	/* The last scan stopped before their end. */
	bool cut_short;

	struct image_set set;
	/* By 64-bit ID: the skeletons that were followed, the package's files, type units' types. */
	GHashTable *followed, *package, *types;
	u32 nr_typed;
};

/*
 * @dwarf is libdw's reading of @elf, or NULL. -ENODATA, silently, if there are no units.
 * The caller clears the pool of `set` in any case.
 */
int units_open(struct diagnostics *diagnostics, struct units *units, Dwarf *dwarf, Elf *elf,
	       const char *path);
/* The string attribute @name of @die, or NULL. */
const char *units_text(Dwarf_Die *die, unsigned int name);

/* Finds what @skeleton stands for, if libdw has not @found it or cannot read all of it. */
void units_follow(struct units *units, Dwarf_Die *skeleton, bool found);

/* The DIE at @address, or NULL. */
Dwarf_Die *units_die(const struct units *units, const void *address, Dwarf_Die *die);
/* The address of the type that has @signature, among the units that libdw did not open; or NULL. */
const void *units_type(struct units *units, u64 signature);

#endif
