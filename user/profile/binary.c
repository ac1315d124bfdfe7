// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is unwound while the program runs, so that its stack need not be kept. libdw reads the
 * call frame information once for each address. Compilers nearly always find a frame at an offset
 * from one of two registers, so only that rule is followed, and any other ends the unwinding.
 */
#include <dwarf.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "profile/binary.h"

#ifdef __aarch64__
#define FRAME_POINTER 29
#define STACK_POINTER 31
#else
#define FRAME_POINTER 6
#define STACK_POINTER 7
#endif

/* The bits above these may hold a signature. */
#define ADDRESS_MASK ((1ULL << 48) - 1)

static void close_binary(void *object)
{
	struct binary *binary = object;

	dwarf_cfi_end(binary->call_frames);
	elf_end(binary->elf);
}

struct binary *binary_open(struct pool *pool, const struct project *project, const char *path)
{
	struct binary *binary = pool_object(pool, struct binary, pool_printf(pool, "%s", path),
					    *path == '/' && project_path(project, "/", path),
					    .addresses = pool_table(pool, NULL, NULL),
					    .pool = pool);
	int fd = *path == '/' && g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
			 open(path, O_RDONLY | O_CLOEXEC) :
			 -1;

	if (fd < 0)
		return binary;
	elf_version(EV_CURRENT);
	binary->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	elf_cntl(binary->elf, ELF_C_FDREAD);
	close(fd);
	binary->call_frames = binary->elf ? dwarf_getcfi_elf(binary->elf) : NULL;
	return pool_adopt(pool, binary, close_binary);
}

static u64 value_at(Elf *elf, u64 offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return 0;
}

struct address *binary_address(struct binary *binary, u64 offset)
{
	/* Code that is made at run time has no end of addresses, and nothing is known of any. */
	void *key = GSIZE_TO_POINTER(binary->elf ? offset : 0);
	struct address *address = g_hash_table_lookup(binary->addresses, key);

	if (!address) {
		address = pool_object(binary->pool, struct address, value_at(binary->elf, offset),
				      binary);
		g_hash_table_insert(binary->addresses, key, address);
	}
	return address;
}

/* Sets @offset to where @frame has saved a register, or to 0 if it has not. */
static bool find_saved(Dwarf_Frame *frame, int number, long *offset)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	if (dwarf_frame_register(frame, number, room, &ops, &nr))
		return false;
	*offset = nr == 2 ? (long)ops[1].number : 0;
	return !nr ||
	       (nr == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst);
}

static bool read_rule(Dwarf_Frame *frame, struct unwind_rule *rule)
{
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(frame, &ops, &nr) || nr != 1 || ops->atom != DW_OP_bregx ||
	    (ops->number != FRAME_POINTER && ops->number != STACK_POINTER))
		return false;
	rule->from_frame_pointer = ops->number == FRAME_POINTER;
	rule->start = (long)ops->number2;
	return find_saved(frame, dwarf_frame_info(frame, NULL, NULL, NULL),
			  &rule->return_address) &&
	       find_saved(frame, FRAME_POINTER, &rule->frame_pointer);
}

static const struct unwind_rule *rule_at(struct address *address)
{
	struct unwind_rule *rule = &address->rule;
	Dwarf_Frame *frame;

	if (!rule->looked_up &&
	    !dwarf_cfi_addrframe(address->binary->call_frames, address->value, &frame)) {
		rule->found = read_rule(frame, rule);
		free(frame);
	}
	rule->looked_up = true;
	return rule->found ? rule : NULL;
}

static bool read_stack(const struct snapshot *snapshot, u64 at, u64 *word)
{
	u64 offset = at - snapshot->stack_start;

	if (offset > snapshot->stack_bytes || snapshot->stack_bytes - offset < sizeof(*word))
		return false;
	memcpy(word, snapshot->stack + offset, sizeof(*word));
	return true;
}

bool binary_unwind(struct address *address, struct snapshot *snapshot)
{
	const struct unwind_rule *rule = rule_at(address);
	u64 start, back = snapshot->link_register;

	if (!rule)
		return false;
	start = (rule->from_frame_pointer ? snapshot->frame_pointer : snapshot->stack_pointer) +
		rule->start;
	if (rule->return_address && !read_stack(snapshot, start + rule->return_address, &back))
		return false;
	/* After an epilogue has popped it, its slot is below the stack, and the register is right. */
	if (rule->frame_pointer)
		read_stack(snapshot, start + rule->frame_pointer, &snapshot->frame_pointer);
	snapshot->stack_pointer = start;
	snapshot->link_register = 0;
	/* The instruction that follows a call may belong to another line. */
	snapshot->pc = (back & ADDRESS_MASK) - 1;
	return back;
}
