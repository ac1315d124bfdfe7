// SPDX-License-Identifier: GPL-2.0
/*
 * From addresses to functions and lines. libdw's own search needs a table that clang does not write,
 * and reads a whole unit for each address. So the functions' ranges are sorted once, and only the
 * function that holds an address is searched for what was inlined there.
 */
#include <dwarf.h>
#include <gelf.h>

#include "profile/binary.h"

/* How far back to look for a line, where the compiler gave an instruction none. */
#define MAX_LINELESS_BYTES 256

struct code_range {
	u64 start, end;
	const char *name;
	/* Only for debug information. The unit is the one that has the line table. */
	Dwarf_Die unit, function;
	double plainness;
};

struct code_ranges {
	LIST_OF(struct code_range);
};

struct resolver {
	struct binary *binary;
	const struct project *project;
	struct pool pool;
	struct code_ranges symbols, functions;
	Dwarf_Die unit;
	/* From a file's name, as libdw holds it, to its path in the tree. */
	GHashTable *paths;
};

static void add_symbol(struct resolver *resolver, const GElf_Sym *symbol, const char *name)
{
	if (name && GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size)
		list_add_new(&resolver->pool, resolver->symbols, symbol->st_value,
			     symbol->st_value + symbol->st_size, name,
			     .plainness = (*name != '_') + 1.0 / (double)(1 + strlen(name)));
}

static void read_symbols(struct resolver *resolver)
{
	Elf *elf = resolver->binary->elf;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
			add_symbol(resolver, &symbol,
				   elf_strptr(elf, header.sh_link, symbol.st_name));
	}
	/* Of a function's names the last is found, which should be free and not cfree or __libc_free. */
	(void)list_sort(resolver->symbols, plainness);
	(void)list_sort(resolver->symbols, start);
}

static int add_function(Dwarf_Die *function, void *context)
{
	struct resolver *resolver = context;
	Dwarf_Addr base, start, end;

	/* The linker leaves a function that it has dropped at 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;)
		if (start)
			list_add_new(&resolver->pool, resolver->functions, start, end,
				     dwarf_diename(function), resolver->unit, *function);
	return DWARF_CB_OK;
}

static void read_functions(struct resolver *resolver, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die split;
	u8 type;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, &type, &resolver->unit, &split))
		dwarf_getfuncs(type == DW_UT_skeleton && split.addr ? &split : &resolver->unit,
			       add_function, resolver, 0);
	(void)list_sort(resolver->functions, start);
}

static struct code_range *range_at(struct code_ranges ranges, u64 value)
{
	size_t low = 0, high = ranges.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges.at[middle]->start <= value)
			low = middle + 1;
		else
			high = middle;
	}
	return low && value < ranges.at[low - 1]->end ? ranges.at[low - 1] : NULL;
}

static const char *path_of(struct resolver *resolver, Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *directory;
	void *path = NULL;

	if (!name || g_hash_table_lookup_extended(resolver->paths, name, NULL, &path))
		return path;
	directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	path = (void *)g_intern_string(project_path(resolver->project, directory ?: "/", name));
	g_hash_table_insert(resolver->paths, (void *)name, path);
	return path;
}

static Dwarf_Word number_of(Dwarf_Die *die, int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) ? 0 : number;
}

/* Moves @scope to the block or the inlined call in it that holds @value. */
static bool descend(Dwarf_Die *scope, u64 value)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_haspc(&child, value) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

/* Adds the frames from the innermost one out to that of @function, which @scope is in. */
static void add_frames(struct resolver *resolver, struct frames *frames, Dwarf_Die *unit,
		       Dwarf_Die scope, const char *function, u64 value)
{
	const char *file;
	Dwarf_Files *files;
	bool inlined = false;
	int line = 0;

	while (!inlined && descend(&scope, value))
		inlined = dwarf_tag(&scope) == DW_TAG_inlined_subroutine;
	if (inlined) {
		add_frames(resolver, frames, unit, scope, dwarf_diename(&scope), value);
		line = (int)number_of(&scope, DW_AT_call_line);
		file = dwarf_getsrcfiles(unit, &files, NULL) ?
			       NULL :
			       dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);
	} else {
		dwarf_lineno(dwarf_getsrc_die(unit, value), &line);
		file = dwarf_linesrc(dwarf_getsrc_die(unit, value), NULL, NULL);
	}
	list_add_new(resolver->binary->pool, *frames, g_intern_string(function),
		     path_of(resolver, unit, file), line);
}

static struct frames frames_at(struct resolver *resolver, struct code_range *range, u64 value)
{
	struct frames frames = {};
	int line = 0;

	for (u32 i = 0; i < MAX_LINELESS_BYTES && value > range->start; i++, value--)
		if (dwarf_lineno(dwarf_getsrc_die(&range->unit, value), &line) || line)
			break;
	add_frames(resolver, &frames, &range->unit, range->function, range->name, value);
	return frames;
}

static void resolve(void *key, void *value, void *context)
{
	struct resolver *resolver = context;
	struct address *address = value;
	struct code_range *function = range_at(resolver->functions, address->value);
	const struct code_range *named = function ?: range_at(resolver->symbols, address->value);

	address->function = named ? g_intern_string(named->name) : NULL;
	if (!function)
		return;
	address->frames = frames_at(resolver, function, address->value);
	resolver->binary->has_lines |= !!list_find(frame, address->frames, frame->path);
	if (address->value > function->start)
		address->before = frames_at(resolver, function, address->value - 1);
}

void symbols_resolve(struct binary *binary, const struct project *project)
{
	struct resolver resolver = { binary, project };
	Dwarf *dwarf;

	if (!binary->elf || !g_hash_table_size(binary->addresses))
		return;
	resolver.paths = pool_table(&resolver.pool, NULL, NULL);
	dwarf = binary->in_tree ? dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL) : NULL;
	read_symbols(&resolver);
	if (dwarf)
		read_functions(&resolver, dwarf);
	g_hash_table_foreach(binary->addresses, resolve, &resolver);
	dwarf_end(dwarf);
	pool_clear(&resolver.pool);
}
