// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>

#include "build/cflags.h"
#include "build/loader.h"
#include "build/toolchain.h"
#include "source/c/linked.h"

struct symbol {
	char *address;
	size_t size;
	/* Its first value, until it is seen to have changed; then NULL. */
	char *first;
};

struct search {
	const struct link_map *map;
	struct segment found;
};

static int find_segment(struct dl_phdr_info *info, size_t unused, void *context)
{
	struct search *search = context;
	uintptr_t start = 0, end = 0, read_only_end = 0;
	char *known = (char *)search->map->l_ld;

	if (info->dlpi_addr != search->map->l_addr)
		return 0;
	for (const ElfW(Phdr) *header = info->dlpi_phdr;
	     header < info->dlpi_phdr + info->dlpi_phnum; header++) {
		if (header->p_type == PT_GNU_RELRO)
			read_only_end = header->p_vaddr + header->p_memsz;
		if (header->p_type == PT_LOAD && header->p_flags & PF_W) {
			start = header->p_vaddr;
			end = start + header->p_memsz;
		}
	}
	start = CLAMP(read_only_end, start, end);
	search->found.data = known + (ptrdiff_t)(info->dlpi_addr + start - (uintptr_t)known);
	search->found.size = end - start;
	return 1;
}

static const struct link_map *map_of(void *handle)
{
	struct link_map *map;

	dlinfo(handle, RTLD_DI_LINKMAP, &map);
	return map;
}

static struct segment segment_of(const struct link_map *map)
{
	struct search search = { map };

	dl_iterate_phdr(find_segment, &search);
	return search.found;
}

struct segments linked_libraries(struct pool *pool, const struct settings *settings, void *handle)
{
	struct segments segments = {};
	struct names folders = loader_library_folders(settings);

	for (const struct link_map *map = map_of(handle)->l_next; map; map = map->l_next) {
		g_autofree char *path = g_canonicalize_filename(map->l_name, NULL);
		g_autofree char *folder = g_path_get_dirname(path);
		struct segment segment = segment_of(map);

		if (segment.size && names_have(folders, folder))
			list_add_new(pool, segments, segment.data, segment.size);
	}
	return segments;
}

static void add_symbol(struct linked *linked, const char *file, const char *name, uintptr_t address,
		       size_t size)
{
	size_t offset = address - (uintptr_t)linked->segment.data;
	char *key, *data;

	/* The loops' own statics have another form in each compilation, and state.c copies them. */
	if (!size || offset >= linked->segment.size || !strcmp(file, TOOLCHAIN_SOURCE) ||
	    g_str_has_prefix(name, "ll_"))
		return;
	key = pool_printf(linked->pool, "%s/%s", file, name);
	/* Files in two folders may have one name. They come in the same sequence in every image. */
	while (g_hash_table_contains(linked->symbols, key))
		key = pool_printf(linked->pool, "%s/", key);
	data = linked->segment.data + offset;
	g_hash_table_insert(linked->symbols, key,
			    pool_object(linked->pool, struct symbol, data, size,
					pool_keep(linked->pool, g_memdup2(data, size))));
}

/* A file's static variables follow a symbol that has the file's name. */
static void read_table(struct linked *linked, Elf *elf, Elf_Scn *section, size_t strings,
		       uintptr_t base)
{
	Elf_Data *table = elf_getdata(section, NULL);
	const char *file = "";
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table, i, &entry); i++) {
		const char *name = elf_strptr(elf, strings, entry.st_name) ?: "";
		bool is_static = GELF_ST_BIND(entry.st_info) == STB_LOCAL &&
				 GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;

		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			file = name;
		else if (GELF_ST_TYPE(entry.st_info) == STT_OBJECT)
			add_symbol(linked, is_static ? file : "", name, base + entry.st_value,
				   entry.st_size);
	}
}

struct linked *linked_new(struct pool *pool, const struct settings *settings, void *handle)
{
	const struct link_map *map = map_of(handle);
	struct linked *linked = pool_object(pool, struct linked, pool,
					    pool_table(pool, g_str_hash, g_str_equal),
					    segment_of(map));
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	Elf *elf;
	int fd;

	if (!cflags_have_inputs(settings))
		return linked;
	elf_version(EV_CURRENT);
	fd = open(map->l_name, O_RDONLY | O_CLOEXEC);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB)
			read_table(linked, elf, section, header.sh_link, map->l_addr);
	elf_end(elf);
	close(fd);
	return linked;
}

void linked_copy(struct linked *from, const struct linked *to)
{
	GHashTableIter iterator;
	void *key, *value;

	g_hash_table_iter_init(&iterator, from->symbols);
	while (g_hash_table_iter_next(&iterator, &key, &value)) {
		const struct symbol *namesake = g_hash_table_lookup(to->symbols, key);
		struct symbol *symbol = value;

		if (symbol->first && memcmp(symbol->first, symbol->address, symbol->size))
			symbol->first = NULL;
		if (!symbol->first && namesake && namesake->size == symbol->size)
			memcpy(namesake->address, symbol->address, symbol->size);
	}
}
