// SPDX-License-Identifier: GPL-2.0
#include "source/debug/image.h"

#include <fcntl.h>
#include <unistd.h>

const char image_names[NR_IMAGE_SECTIONS][IMAGE_NAME_BYTES] = {
	[IMAGE_INFO] = ".debug_info",
	[IMAGE_TYPES] = ".debug_types",
	[IMAGE_ABBREV] = ".debug_abbrev",
	[IMAGE_LINE] = ".debug_line",
	[IMAGE_STR_OFFSETS] = ".debug_str_offsets",
	[IMAGE_STR] = ".debug_str",
	[IMAGE_LINE_STR] = ".debug_line_str",
};

/* An image starts here, and runs over the later ones' heads to the end of the data. */
struct head {
	Elf64_Ehdr file;
	Elf64_Shdr none, of_names, sections[NR_IMAGE_SECTIONS];
	char names[NR_IMAGE_SECTIONS][IMAGE_NAME_BYTES];
};

static void close_dwarf(void *dwarf)
{
	dwarf_end(dwarf);
}

static void close_elf(void *elf)
{
	elf_end(elf);
}

Elf *image_set_read(struct image_set *set, const char *path)
{
	int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	Elf *elf;

	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	elf_cntl(elf, ELF_C_FDREAD);
	close(fd);
	return pool_adopt(&set->pool, elf, close_elf);
}

const char *image_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t table;

	if (elf_getshdrstrndx(elf, &table) || !gelf_getshdr(section, header))
		return "";
	return elf_strptr(elf, table, header->sh_name) ?: "";
}

/* The next one after @section that is called @name or @name.dwo. */
static Elf_Scn *next_named(Elf *elf, Elf_Scn *section, const char *name, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section))) {
		const char *own = image_section_name(elf, section, header);

		if (g_str_has_prefix(own, name) &&
		    (!own[strlen(name)] || !strcmp(own + strlen(name), ".dwo")))
			break;
	}
	return section;
}

static const Elf_Data *bytes_of(Elf_Scn *section, const GElf_Shdr *header)
{
	const Elf_Data *data;

	if (!section || (header->sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return NULL;
	data = elf_getdata(section, NULL);
	return data && data->d_buf ? data : NULL;
}

const Elf_Data *image_find(Elf *elf, const char *name)
{
	GElf_Shdr header = {};

	return bytes_of(next_named(elf, NULL, name, &header), &header);
}

void image_add(struct image *image, enum image_section which, GString *data, const void *bytes,
	       size_t size)
{
	if (!image->sections[which].size)
		image->sections[which].offset = data->len;
	image->sections[which].size += size;
	g_string_append_len(data, bytes, (gssize)size);
}

/* The data starts @distance bytes after @head does. */
static void write_head(struct head *head, const struct image *image, u64 distance)
{
	*head = (struct head){
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				       EV_CURRENT },
			  .e_type = ET_EXEC,
			  .e_version = EV_CURRENT,
			  .e_shoff = offsetof(struct head, none),
			  .e_ehsize = sizeof(Elf64_Ehdr),
			  .e_shentsize = sizeof(Elf64_Shdr),
			  .e_shnum = 2 + NR_IMAGE_SECTIONS,
			  .e_shstrndx = 1 },
		.of_names = { .sh_name = IMAGE_NAME_BYTES - 1,
			      .sh_type = SHT_STRTAB,
			      .sh_offset = offsetof(struct head, names),
			      .sh_size = sizeof(image_names) },
	};
	memcpy(head->names, image_names, sizeof(image_names));
	for (u32 i = 0; i < NR_IMAGE_SECTIONS; i++)
		head->sections[i] = (Elf64_Shdr){
			.sh_name = i * IMAGE_NAME_BYTES,
			.sh_type = SHT_PROGBITS,
			.sh_offset = distance + image->sections[i].offset,
			.sh_size = image->sections[i].size,
		};
}

void image_open(struct image_set *set, const struct image *images, u32 nr, GString *data)
{
	size_t data_bytes = data->len;
	struct head *heads = g_realloc(g_string_free(data, false),
				       nr * sizeof(*heads) + data_bytes + 1);

	memmove(heads + nr, heads, data_bytes);
	pool_keep(&set->pool, heads);
	for (u32 i = 0; i < nr; i++) {
		u64 distance = (nr - i) * sizeof(*heads);
		Elf *elf;

		write_head(&heads[i], &images[i], distance);
		elf = pool_adopt(&set->pool, elf_memory((char *)&heads[i], distance + data_bytes),
				 close_elf);
		list_add(&set->pool, set->dwarfs,
			 elf ? pool_adopt(&set->pool, dwarf_begin_elf(elf, DWARF_C_READ, NULL),
					  close_dwarf) :
			       NULL);
	}
}

bool image_is_scattered(Elf *elf)
{
	for (u32 which = IMAGE_INFO; which <= IMAGE_TYPES; which++) {
		GElf_Shdr header;
		Elf_Scn *first = next_named(elf, NULL, image_names[which], &header);

		if (first && (header.sh_flags & SHF_GROUP ||
			      next_named(elf, first, image_names[which], &header)))
			return true;
	}
	return false;
}

Dwarf *image_gather(struct image_set *set, Elf *elf)
{
	GString *data = g_string_new(NULL);
	struct image image = {};
	/* With -gsplit-dwarf=single, an object holds its own .dwo beside the skeleton. */
	const char *suffix = image_find(elf, ".debug_info.dwo") ? ".dwo" : "";

	/* Offsets count from the section that is in no group, so that one goes first. */
	for (u32 turn = 0; turn < 2 * NR_IMAGE_SECTIONS; turn++) {
		Elf_Scn *section = NULL;
		GElf_Shdr header;

		while ((section = next_named(elf, section, image_names[turn / 2], &header))) {
			const Elf_Data *bytes = bytes_of(section, &header);

			if (bytes &&
			    g_str_has_suffix(image_section_name(elf, section, &header), suffix) &&
			    !(header.sh_flags & SHF_GROUP) == !(turn % 2))
				image_add(&image, turn / 2, data, bytes->d_buf, bytes->d_size);
		}
	}
	image_open(set, &image, 1, data);
	return set->dwarfs.at[set->dwarfs.nr - 1];
}
