/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libdw reads one section of each name, whole. An object has a section for each type unit, and a
 * package holds many files' sections end to end, so libdw is given ELF images of the parts instead.
 */
#ifndef DEBUG_IMAGE_H
#define DEBUG_IMAGE_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "base/list.h"

/* Those that types need. */
enum image_section {
	IMAGE_INFO,
	IMAGE_TYPES,
	IMAGE_ABBREV,
	IMAGE_LINE,
	IMAGE_STR_OFFSETS,
	IMAGE_STR,
	IMAGE_LINE_STR,
	NR_IMAGE_SECTIONS
};

#define IMAGE_NAME_BYTES 24

extern const char image_names[NR_IMAGE_SECTIONS][IMAGE_NAME_BYTES];

/* Where its sections lie in some data, which several images may share. */
struct image {
	struct {
		u64 offset, size;
	} sections[NR_IMAGE_SECTIONS];
};

/* All that has been opened, and is closed together. */
struct image_set {
	struct pool pool;
	/* An item is NULL if libdw refused that image. */
	LIST_OF(Dwarf) dwarfs;
};

/* The file at @path, or NULL. It is closed with @set. */
Elf *image_set_read(struct image_set *set, const char *path);

/* Also fills @header, unless the name is "". */
const char *image_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);
/* The inflated bytes of the first section called @name or @name.dwo, or NULL. */
const Elf_Data *image_find(Elf *elf, const char *name);

/* A section's parts must be added one after the other. */
void image_add(struct image *image, enum image_section which, GString *data, const void *bytes,
	       size_t size);
/* Takes @data, and appends to the set's dwarfs one for each image. */
void image_open(struct image_set *set, const struct image *images, u32 nr, GString *data);

/* Whether @elf has units in sections that libdw would pass over. */
bool image_is_scattered(Elf *elf);
/* All of @elf's units, or NULL. */
Dwarf *image_gather(struct image_set *set, Elf *elf);

/* Enters each .dwo file that the package @elf holds in @by_id, from its 64-bit ID to its Dwarf. */
void package_open(struct image_set *set, Elf *elf, GHashTable *by_id);

#endif
