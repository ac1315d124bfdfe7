// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "build/project/command.h"

/* A response file may name itself. */
#define MAX_RESPONSE_FILES 256

/* These lists are of shell patterns. */
#define TAKE_A_VALUE                                                                          \
	"-[oxIDULlBTuzeAF] -M[FTQJ] -include -imacros -include-pch -isystem -iquote "         \
	"-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib --sysroot " \
	"-Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target -arch --param -aux-info " \
	"-dumpbase -dumpbase-ext -dumpdir -specs -wrapper -rpath --serialize-diagnostics --output"
#define MAKE_NO_CODE \
	"-E -M -MM -fsyntax-only -### --version --help* -dump[vmsf]* -print-* --print-*"
#define NOT_FLAGS                                                                              \
	"-[cSsrPC] -CC -[oxlLTz]* -[ue] --output* -M* -Wp,-M* -Wl,* -Xlinker -rpath -shared* " \
	"-static* -rdynamic -pie -no-pie -save-temps* -fpch-* --serialize-diagnostics -v"
#define FOREIGN_SOURCES \
	"*.cc *.cp *.cxx *.cpp *.CPP *.c++ *.C *.[sSmMi] *.sx *.mm *.ii *.[fF] *.[fF][0-9][0-9] *.cu"
#define PROBES                                                             \
	"*/conftest* */CMakeFiles/CMakeScratch/* */CMakeFiles/CMakeTmp/* " \
	"*/CMakeFiles/[0-9]*/CompilerId* */CMakeFiles/_CMakeLTOTest* */meson-private/*"
#define STRIPS "-s -Wl,-[sS] -Wl,--strip-all -Wl,--strip-debug"

static bool is_one_of(const char *word, const char *patterns)
{
	g_auto(GStrv) each = g_strsplit(patterns, " ", 0);

	for (char **pattern = each; *pattern; pattern++)
		if (!fnmatch(*pattern, word, 0))
			return true;
	return false;
}

static void expand(struct driver_command *command, struct names arguments, u32 *nr_files)
{
	for_each(word, arguments) {
		g_autofree char *path = NULL, *text = NULL;
		g_auto(GStrv) words = NULL;

		if (*word == '@' && ++*nr_files <= MAX_RESPONSE_FILES)
			path = g_canonicalize_filename(word + 1, command->directory);
		if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    g_file_get_contents(path, &text, NULL, NULL) &&
		    g_shell_parse_argv(text, NULL, &words, NULL))
			expand(command, names_from((const char *const *)words), nr_files);
		else
			names_add(&command->words, phrase("%s", word));
	}
}

static enum operand_kind kind_of(const char *compiler, const char *name, const char *language)
{
	if (strcmp(language, "none"))
		return !strcmp(language, "c")	  ? OPERAND_C :
		       strstr(language, "header") ? OPERAND_HEADER :
						    OPERAND_FOREIGN;
	if (g_str_has_suffix(name, ".c"))
		return strstr(basename(compiler), "++") ? OPERAND_FOREIGN : OPERAND_C;
	if (is_one_of(name, "*.h *.hh *.hpp *.hxx"))
		return OPERAND_HEADER;
	return is_one_of(name, FOREIGN_SOURCES) ? OPERAND_FOREIGN : OPERAND_LINKED;
}

/* @value is the next word, if the option takes that. */
static void read_option(struct driver_command *command, const char *word, const char *value)
{
	if (g_str_has_prefix(word, "-o") || !strcmp(word, "--output"))
		command->output = value ?: word + 2;
	else if (g_str_has_prefix(word, "-L"))
		names_add(&command->library_folders, value ?: word + 2);
	else if (g_str_has_prefix(word, "-l"))
		names_add(&command->libraries, value ?: word + 2);
	else if (g_str_has_prefix(word, "-MF"))
		command->dependency_file = value ?: word + 3;
	else if (is_one_of(word, "-Wp,-MD,* -Wp,-MMD,*"))
		command->dependency_file = names_split(word, ",").at[2];
	else if (is_one_of(word, "-[cSr]"))
		command->links = false;
	else if (is_one_of(word, MAKE_NO_CODE))
		command->makes_code = false;
	if (!strcmp(word, "-S"))
		command->suffix = ".s";
	command->lists_dependencies |= is_one_of(word, "-MD -MMD -Wp,-MD,* -Wp,-MMD,*");
	if (!is_one_of(word, NOT_FLAGS))
		names_append(&command->flags, names_of(word, value));
}

struct driver_command *command_parse(const char *directory, const char *compiler,
				     struct names arguments)
{
	struct pool *pool = pool_scratch();
	struct driver_command *command = pool_object(pool, struct driver_command, directory,
						     compiler, .makes_code = true, .links = true,
						     .suffix = ".o");
	const char *language = "none";

	expand(command, arguments, &(u32){ 0 });
	for (u32 i = 0; i < command->words.nr; i++) {
		const char *word = command->words.at[i], *value = NULL;

		if (*word != '-' || !word[1]) {
			list_add_new(pool, command->operands, word,
				     kind_of(compiler, word, language), i, language);
			continue;
		}
		if (is_one_of(word, TAKE_A_VALUE) && i + 1 < command->words.nr)
			value = command->words.at[++i];
		if (g_str_has_prefix(word, "-x"))
			language = value ?: word + 2;
		read_option(command, word, value);
	}
	command->makes_code &= !!list_find(each, command->operands, each->kind != OPERAND_HEADER);
	command->links &= command->makes_code;
	return command;
}

const char *command_renamed(const char *name, const char *suffix)
{
	const char *base = basename(name), *dot = strrchr(base, '.') ?: strchr(base, 0);

	return phrase("%.*s%s", (int)(dot - base), base, suffix);
}

const char *command_output(const struct driver_command *command, const struct operand *operand)
{
	const char *name = command->links ? "a.out" :
					    command_renamed(operand->name, command->suffix);

	return phrase_take(g_canonicalize_filename(command->output ?: name, command->directory));
}

const char *command_dependencies(const struct driver_command *command,
				 const struct operand *operand)
{
	const char *output = command_output(command, operand);
	const char *beside = phrase("%s/%s", phrase_take(g_path_get_dirname(output)),
				    command_renamed(output, ".d"));

	if (!command->lists_dependencies)
		return NULL;
	return phrase_take(
		g_canonicalize_filename(command->dependency_file ?: beside, command->directory));
}

bool command_is_probe(const struct driver_command *command)
{
	return is_one_of(command_output(command, command->operands.at[0]), PROBES " /dev/*") ||
	       list_find(each, command->operands,
			 is_one_of(phrase("/%s", each->name), "*/conftest.*"));
}

struct names command_with_debug_information(struct names words)
{
	struct names changed = {};

	for (u32 i = 0; i < words.nr; i++) {
		const char *word = words.at[i];

		if (is_one_of(word, TAKE_A_VALUE) && i + 1 < words.nr)
			names_append(&changed, names_of(word, words.at[++i]));
		else if (g_str_has_prefix(word, "-ffile-prefix-map="))
			names_add(&changed, phrase("-fmacro-prefix-map%s", strchr(word, '=')));
		else if (!is_one_of(word, STRIPS " -fdebug-prefix-map=* -gsplit-dwarf"))
			names_add(&changed, word);
	}
	names_add(&changed, "-g");
	return changed;
}
