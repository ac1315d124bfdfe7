// SPDX-License-Identifier: GPL-2.0
/* The target ELF:TYPE: finds the debug information of a program, library, object or module. */
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "build/inputs.h"
#include "source/debug/reader.h"
#include "source/debug/units.h"

/* A kernel allocates nearly all its structs singly. */
#define KERNEL_FILE "(^|/)vmlinux[^/]*$|\\.ko(\\.\\w+)?$"

/* Without one of these, libdw finds no type and does not say why. */
static const char *const needed_sections[] = { ".debug_abbrev", ".debug_info", ".debug_str", NULL };

static bool has_dwarf(Elf *elf)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (g_str_has_suffix(image_section_name(elf, section, &header), "debug_info"))
			return true;
	return false;
}

/* The name of a needed section that libdw could not inflate, or NULL. */
static const char *still_compressed(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = image_section_name(elf, section, &header);

		if (g_strv_contains(needed_sections, name) && header.sh_flags & SHF_COMPRESSED)
			return name;
	}
	return NULL;
}

/* The module for @path or, if that has no DWARF, for what its build ID or debug link leads to. */
static Dwfl_Module *debug_module(Dwfl *session, const char *path)
{
	Dwfl_Module *module = dwfl_report_offline(session, path, path, -1), *separate;
	g_autofree char *found = NULL;
	GElf_Word crc = 0;
	const char *link;
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	int fd;

	if (!elf || has_dwarf(elf))
		return module;
	link = dwelf_elf_gnu_debuglink(elf, &crc);
	fd = dwfl_standard_find_debuginfo(module, NULL, path, 0, path, link, crc, &found);
	separate = fd < 0 ? NULL : dwfl_report_offline(session, "", found ?: path, fd);
	if (fd >= 0 && !separate)
		close(fd);
	return separate ?: module;
}

static int explain_no_types(struct diagnostics *diagnostics, Elf *elf, const char *path,
			    const char *wanted)
{
	GElf_Ehdr header;

	/* The table of sections comes last, and libelf takes a file that has lost it as having none. */
	if (!gelf_getehdr(elf, &header) || (header.e_shoff && !elf_nextscn(elf, NULL)))
		return bad_input(
			diagnostics, phrase("%s is not a whole ELF or BTF file", path),
			"Name a program, library, object or module; a C file must end in .c or .h.");
	if (still_compressed(elf))
		return bad_input(
			diagnostics,
			phrase("%s is damaged, or compressed in a way that this libdw does not read",
			       still_compressed(elf)),
			"Try a copy from objcopy --decompress-debug-sections, or build it again.",
			.place = path);
	return bad_input(
		diagnostics, phrase("%s has no DWARF, and no BTF that stands alone", path),
		phrase("Compile with -g, or install its debug package. For a loaded module, use btf:%s",
		       wanted));
}

/* libdwfl relocates objects, and unpacks compressed modules. */
static int load_file(struct experiment *experiment, const char *path, const char *wanted)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_standard_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = debug_module(session, path);
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	Elf *elf = dwfl_module_getelf(module, &bias);
	struct units units;
	int err = units_open(experiment->diagnostics, &units, still_compressed(elf) ? NULL : dwarf,
			     elf, path);

	if (!err)
		err = dwarf_load(experiment, &units, wanted);
	else if (err == -ENODATA)
		err = btf_load_file(experiment, path, wanted);
	pool_clear(&units.set.pool);
	/* The fault may lie in a separate debug file. */
	dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, &path, NULL);
	if (err == -ENODATA)
		err = explain_no_types(experiment->diagnostics, elf, path, wanted);
	err = err ?: inputs_spare_mapped(experiment->study);
	dwfl_end(session);
	return err;
}

/* Both a path and a C++ name may hold colons: the file is the longest start that exists. */
static const char *file_in(const char *target)
{
	for (int len = (int)strlen(target); len; len--)
		if ((!target[len] || target[len] == ':') &&
		    !access(phrase("%.*s", len, target), F_OK))
			return phrase("%.*s", len, target);
	return phrase("%.*s", (int)strcspn(target, ":"), target);
}

static int load(struct experiment *experiment, const char *target)
{
	const char *path = file_in(target);
	const char *wanted = target + strlen(path);
	int err;

	if (access(path, R_OK))
		return bad_input(experiment->diagnostics,
				 phrase("cannot open %s: %s", path, g_strerror(errno)));
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return bad_input(experiment->diagnostics, phrase("%s is not a regular file", path));
	if (strlen(wanted) < 2)
		return bad_input(experiment->diagnostics, phrase("'%s' names no type", target),
				 phrase("Name a struct after the file: %s:TYPE", path));
	experiment->singly = g_regex_match_simple(KERNEL_FILE, path, G_REGEX_RAW, 0);
	err = inputs_spare(experiment->study, path) ?: vmlinuz_load(experiment, path, wanted + 1);
	return err == -ENODATA ? load_file(experiment, path, wanted + 1) : err;
}

static bool claims(const char *target)
{
	return strchr(target, ':') || g_file_test(target, G_FILE_TEST_IS_REGULAR);
}

const struct source dwarf_source = { .claims = claims, .load = load };
