/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and libraries that a run has mapped, and what is known of addresses in them. */
#ifndef PROFILE_BINARY_H
#define PROFILE_BINARY_H

#include <elfutils/libdw.h>

#include "build/project.h"

/* A line of a function. The path is from the top of the tree, and NULL for a file outside it. */
struct frame {
	const char *function, *path;
	u32 line;
};

/* Each was inlined into the next. */
struct frames {
	LIST_OF(struct frame);
};

/* How to get from an instruction to its caller. Registers have their numbers in DWARF. */
struct unwind_rule {
	bool looked_up, found;
	/* The frame starts at an offset from the stack pointer, or else from the frame pointer. */
	bool from_frame_pointer;
	long start;
	/* Where these were saved, from the frame's start; 0 if they are still in their registers. */
	long return_address, frame_pointer;
};

/* There is one for each place in a binary that has been seen. */
struct address {
	/* As the file's own tables count. */
	u64 value;
	struct binary *binary;
	struct unwind_rule rule;

	/* Set by symbols_resolve(). The function is NULL if it has no symbol. */
	const char *function;
	/* There are none without debug information. */
	struct frames frames;
	/* Those of the instruction before, if that is in the same function. */
	struct frames before;
};

struct binary {
	const char *path;
	bool in_tree;
	/* symbols_resolve() has found a line of the tree's sources in it. */
	bool has_lines;
	/* Each is NULL if it cannot be read. */
	Elf *elf;
	Dwarf_CFI *call_frames;
	/* From an offset in the file to its struct address. */
	GHashTable *addresses;
	struct pool *pool;
};

struct binary *binary_open(struct pool *pool, const struct project *project, const char *path);
struct address *binary_address(struct binary *binary, u64 offset);

/* A thread's state when it was sampled. */
struct snapshot {
	u64 pc, stack_pointer, frame_pointer;
	/* Only on arm64. */
	u64 link_register;
	/* A copy of the stack, which starts where the stack pointer first was. */
	const void *stack;
	u64 stack_start, stack_bytes;
};

/* Takes @snapshot, whose pc is at @address, to its caller. False if that cannot be found. */
bool binary_unwind(struct address *address, struct snapshot *snapshot);

/* symbols.c: gives each address of @binary its function and its frames. */
void symbols_resolve(struct binary *binary, const struct project *project);

#endif
