/* SPDX-License-Identifier: GPL-2.0 */
/* A command line of gcc or clang, taken apart. All of it is in the scratch pool. */
#ifndef PROJECT_COMMAND_H
#define PROJECT_COMMAND_H

#include "base/phrase.h"

enum operand_kind {
	OPERAND_C,
	/* Source in another language. */
	OPERAND_FOREIGN,
	OPERAND_HEADER,
	OPERAND_LINKED,
};

struct operand {
	const char *name;
	enum operand_kind kind;
	/* Its place among the words, and the -x that is in force there. */
	u32 index;
	const char *language;
};

struct driver_command {
	const char *directory, *compiler;
	/* Its arguments, with those of response files in their place. */
	struct names words;
	LIST_OF(struct operand) operands;
	/* As in struct compilation. */
	struct names flags;
	struct names library_folders, libraries;
	/* What follows -o and -MF, or NULL. */
	const char *output, *dependency_file;
	bool lists_dependencies;
	/* Whether it makes code at all; and if so, whether that is a program or a shared library. */
	bool makes_code, links;
	/* The suffix of the file that it makes of each source if it does not link. */
	const char *suffix;
};

struct driver_command *command_parse(const char *directory, const char *compiler,
				     struct names arguments);
/* The absolute name of the file that it makes of @operand. */
const char *command_output(const struct driver_command *command, const struct operand *operand);
/* The same for its list of dependencies; NULL if it makes none. */
const char *command_dependencies(const struct driver_command *command,
				 const struct operand *operand);
/* Whether it is a test by which configure, CMake or Meson learns about the compiler. */
bool command_is_probe(const struct driver_command *command);
/* Its words, changed so that the code is the same and has debug information that names the copy. */
struct names command_with_debug_information(struct names words);
/* @name without its folders, and with @suffix in place of its own. */
const char *command_renamed(const char *name, const char *suffix);

#endif
