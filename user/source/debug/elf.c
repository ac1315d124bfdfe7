// SPDX-License-Identifier: GPL-2.0
/* The target ELF:TYPE: finds the debug information of a program, library, object or module. */
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <unistd.h>

#include "build/inputs.h"
#include "source/debug/reader.h"
#include "source/debug/units.h"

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

/* The table of sections comes last, and libelf takes a file that has lost it as having none. */
static bool is_whole(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) && (!header.e_shoff || elf_nextscn(elf, NULL));
}

/* The file that a build ID or a debug link leads to, as a module of its own; else @module. */
static Dwfl_Module *separate_debug_file(Dwfl *session, Dwfl_Module *module, Elf *elf,
					const char *path)
{
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(elf, &crc);
	g_autofree char *found = NULL;
	int fd = dwfl_standard_find_debuginfo(module, NULL, path, 0, path, link, crc, &found);
	Dwfl_Module *separate = fd < 0 ? NULL : dwfl_report_offline(session, "", found ?: path, fd);

	if (fd >= 0 && !separate)
		close(fd);
	return separate ?: module;
}

/* The module that holds the DWARF, if any does. */
static Dwfl_Module *debug_module(Dwfl *session, const char *path)
{
	Dwfl_Module *module = dwfl_report_offline(session, path, path, -1);
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);

	return elf && !has_dwarf(elf) ? separate_debug_file(session, module, elf, path) : module;
}

static int explain_no_types(struct diagnostics *diagnostics, Elf *elf, const char *path,
			    const char *wanted)
{
	if (!is_whole(elf))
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

/* libdwfl relocates objects and unpacks compressed modules. */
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
	units_close(&units);
	/* The fault may lie in a separate debug file. */
	dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, &path, NULL);
	if (err == -ENODATA)
		err = explain_no_types(experiment->diagnostics, elf, path, wanted);
	err = err ?: inputs_spare_mapped(experiment->study);
	dwfl_end(session);
	return err;
}

/* Both a path and a C++ name may hold colons: the file is the longest start that exists. */
static char *file_in(const char *target)
{
	for (size_t len = strlen(target); len; len--) {
		char *path = !target[len] || target[len] == ':' ? g_strndup(target, len) : NULL;

		if (path && g_file_test(path, G_FILE_TEST_EXISTS))
			return path;
		g_free(path);
	}
	return g_strndup(target, strcspn(target, ":"));
}

static int load(struct experiment *experiment, const char *target)
{
	g_autofree char *path = file_in(target);
	const char *wanted = target + strlen(path);

	if (access(path, R_OK))
		return bad_input(experiment->diagnostics,
				 phrase("cannot open %s: %s", path, g_strerror(errno)));
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return bad_input(experiment->diagnostics, phrase("%s is not a regular file", path));
	if (strlen(wanted) < 2)
		return bad_input(experiment->diagnostics, phrase("'%s' names no type", target),
				 phrase("Name a struct after the file: %s:TYPE", path));
	return inputs_spare(experiment->study, path) ?: load_file(experiment, path, wanted + 1);
}

static bool claims(const char *target)
{
	return strchr(target, ':') || g_file_test(target, G_FILE_TEST_IS_REGULAR);
}

const struct source dwarf_source = { .claims = claims, .load = load };
