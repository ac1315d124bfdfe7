/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a file of the tree into the program. */
#ifndef BASE_EMBED_H
#define BASE_EMBED_H

/* Declares the text of @path, relative to the top of the tree, as a string called @symbol. */
#define EMBED_FILE(symbol, path)                                                  \
	asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n" \
	    ".popsection");                                                       \
	extern const char symbol[] __attribute__((visibility("hidden")))

/* For a file that the build makes, which may hold any bytes. They end at @symbol with "_end". */
#define EMBED_BYTES(symbol, path)                                                          \
	asm(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n" #symbol "_end:\n" \
	    ".popsection");                                                                \
	extern const char symbol[] __attribute__((visibility("hidden")));                  \
	extern const char symbol##_end[] __attribute__((visibility("hidden")))

#endif
