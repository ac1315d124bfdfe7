// SPDX-License-Identifier: GPL-2.0
/*
 * The copy is compiled with the instrumentation that the kernel uses for KCOV and KASAN. That needs
 * no library: it only calls hooks, and the source ends with a jump from each hook to this file.
 * The hooks sum up a pass. Where a branch may decide much work, the sum is a hash of every branch
 * and address, so any difference counts. Where branches are cheap, as in a bounce or a clamp, the
 * work is the memory that is touched. The hooks then count the visits that touch each part of the
 * record, which may differ by a few percent, and hash only the addresses in tables and on the heap.
 */
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

#include "build/toolchain.h"
#include "source/c/watch.h"

#define WATCH_FLAGS                                               \
	"-fsanitize=kernel-address -fsanitize-coverage=trace-pc " \
	"-DLL_WATCHED -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"
/* These are gcc's defaults. Without them the code would consult a shadow memory. */
#define CLANG_FLAGS                                                                \
	" -mllvm -asan-instrumentation-with-call-threshold=0 -mllvm -asan-stack=0" \
	" -mllvm -asan-globals=0"

#ifdef __x86_64__
#define JUMP "movabs $%p, %%r11; jmp *%%r11"
#else
#define JUMP "ldr x16, =%p; br x16; .ltorg"
#endif

/*
 * gcc reports a load and a store of one address as the load alone. So every access is noted, and at
 * least this many accesses later it is seen whether the bytes have changed.
 */
#define PENDING 1024

/* Offsets in the record and places in the code are told apart modulo this. */
#define SLOTS 251
#define TOLERANCE_PERCENT 5
/* Zeros, infinities and NaNs take shorter ways through libm, and longer ones through the x87. */
#define DRIFT (FE_UNDERFLOW | FE_OVERFLOW | FE_INVALID)

static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP };

struct work {
	u64 hash;
	int raised;
	/* For each offset in the record: the words touched there, and the last address of one. */
	long words[SLOTS];
	uintptr_t last[SLOTS];
};

/* The compiler's hooks and a signal handler take no context, so each thread has one of these. */
static _Thread_local struct watcher {
	struct watch watch;
	struct work first, work;
	/* For each place in the code, the first address outside the records that it accessed. */
	uintptr_t variables[SLOTS];
	uintptr_t records, stack_top;
	/* The image also runs outside any pass, to list its variables. */
	bool in_pass, is_first;
	sigjmp_buf way_out;
	u32 nr_pending;
	struct old_bytes pending[2 * PENDING];
} watcher;

static void add_to_hash(uintptr_t word)
{
	u64 hash = watcher.work.hash;

	watcher.work.hash = ((hash << 5 | hash >> 59) ^ word) * 0x9e3779b97f4a7c15ULL;
}

static void keep_changes(u32 nr)
{
	for (const struct old_bytes *old = watcher.pending; old < watcher.pending + nr; old++)
		if (memcmp(old->address, old->bytes, old->size))
			state_keep(watcher.watch.state, old);
	watcher.nr_pending -= nr;
	memmove(watcher.pending, watcher.pending + nr,
		watcher.nr_pending * sizeof(watcher.pending[0]));
}

static void on_record(uintptr_t at, size_t size)
{
	u32 slot = (u32)((at - watcher.records) % watcher.watch.store->contents.record->size) %
		   SLOTS;

	if (watcher.work.last[slot] != at)
		watcher.work.words[slot] += (long)ll_div_up(size, sizeof(u64));
	watcher.work.last[slot] = at;
}

/* Code that always accesses one address has a variable there, which stays in the cache. */
static bool is_variable(uintptr_t at, const void *code)
{
	uintptr_t *known = &watcher.variables[(uintptr_t)code % SLOTS];

	*known = *known ?: at;
	return *known == at;
}

static void on_access(const void *address, size_t size, const void *code)
{
	uintptr_t at = (uintptr_t)address, stack = (uintptr_t)__builtin_frame_address(0);
	bool in_records;

	/* Where a local lies depends on who started the pass. */
	if (!watcher.in_pass || (at >= stack && at < watcher.stack_top))
		return;
	in_records = at - watcher.records < watcher.watch.store->buffers[0].bytes;
	if (watcher.watch.exact || !(in_records || is_variable(at, code)))
		add_to_hash(at + (size << 48));
	else if (in_records)
		on_record(at, size);
	/* A null pointer is left for the loop to fault on. */
	if (in_records || !watcher.watch.state || !address)
		return;
	for (size_t done = 0; done < size; done += sizeof(watcher.pending[0].bytes)) {
		struct old_bytes *old;

		if (watcher.nr_pending == ARRAY_SIZE(watcher.pending))
			keep_changes(PENDING);
		old = &watcher.pending[watcher.nr_pending];
		old->address = (char *)address + done;
		old->size = MIN(size - done, sizeof(old->bytes));
		memcpy(old->bytes, old->address, old->size);
		watcher.nr_pending++;
	}
}

#define DEFINE_HOOK(size)                                              \
	static void on_access_of_##size(const void *address)           \
	{                                                              \
		on_access(address, size, __builtin_return_address(0)); \
	}
DEFINE_HOOK(1)
DEFINE_HOOK(2)
DEFINE_HOOK(4)
DEFINE_HOOK(8)
DEFINE_HOOK(16)

static void on_access_of_n(const void *address, size_t size)
{
	on_access(address, size, __builtin_return_address(0));
}

static void on_branch(void)
{
	if (watcher.watch.exact)
		add_to_hash((uintptr_t)__builtin_return_address(0));
}

/* Such as a failed assertion, or a call of exit(). */
static void on_no_return(void)
{
	if (watcher.in_pass && !watcher.is_first)
		siglongjmp(watcher.way_out, 1);
}

static void on_fault(int number)
{
	siglongjmp(watcher.way_out, 1);
}

static void *on_copy(void *to, const void *from, size_t size)
{
	on_access_of_n(from, size);
	on_access_of_n(to, size);
	return memmove(to, from, size);
}

static void *on_set(void *to, int byte, size_t size)
{
	on_access_of_n(to, size);
	return memset(to, byte, size);
}

#define ACCESS_HOOKS(size, hook)                      \
	{ "__asan_load" #size "_noabort", hook },     \
	{                                             \
		"__asan_store" #size "_noabort", hook \
	}

static const struct {
	const char *name;
	void *function;
} hooks[] = {
	ACCESS_HOOKS(1, on_access_of_1),
	ACCESS_HOOKS(2, on_access_of_2),
	ACCESS_HOOKS(4, on_access_of_4),
	ACCESS_HOOKS(8, on_access_of_8),
	ACCESS_HOOKS(16, on_access_of_16),
	ACCESS_HOOKS(N, on_access_of_n),
	{ "__asan_handle_no_return", on_no_return },
	{ "__sanitizer_cov_trace_pc", on_branch },
	{ "__wrap_memcpy", on_copy },
	{ "__wrap_memmove", on_copy },
	{ "__wrap_memset", on_set },
};

int watch_build(struct program *program, struct state *state, const struct loop *loop,
		ll_loop_fn **code)
{
	struct request request = { loop, program->experiment->layouts[0], LL_WALK_INDEX };
	g_autofree char *loops = driver_variants(
		program,
		(struct requests){ .at = (struct request *[]){ &request, NULL }, .nr = 1 });
	g_autoptr(GString) source = g_string_new(loops);
	bool is_clang = strstr(program->experiment->compiler->version, "clang");
	void *handle;
	int err;

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		g_string_append_printf(
			source,
			"__asm__(\".pushsection .text; .balign 4; .globl %s; .hidden %s; %s: " JUMP
			"; .popsection\");\n",
			hooks[i].name, hooks[i].name, hooks[i].name, hooks[i].function);
	err = toolchain_build_checked(program->experiment->compiler, source->str,
				      is_clang ? WATCH_FLAGS CLANG_FLAGS : WATCH_FLAGS, &handle);
	if (err)
		return err;
	state_add_image(state, handle);
	*code = driver_find_loop(handle, "loop", "0");
	return 0;
}

static void run_pass(bool is_first)
{
	u64 saved = ll_host_slice_begin(watcher.watch.store->contents.host, false);

	watcher.in_pass = true;
	watcher.is_first = is_first;
	watcher.work = (struct work){};
	watcher.stack_top = (uintptr_t)__builtin_frame_address(0);
	feclearexcept(DRIFT);
	if (sigsetjmp(watcher.way_out, false))
		add_to_hash(1);
	else
		watcher.watch.code(&watcher.watch.span, 0);
	watcher.work.raised = fetestexcept(DRIFT);
	watcher.in_pass = false;
	ll_host_slice_end(saved);
	keep_changes(watcher.nr_pending);
}

void watch_first(const struct watch *watch)
{
	watcher.watch = *watch;
	watcher.records = (uintptr_t)watch->store->buffers[0].memory;
	memset(watcher.variables, 0, sizeof(watcher.variables));
	run_pass(true);
	watcher.first = watcher.work;
}

bool watch_repeats(void)
{
	const struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_NODEFER };
	struct sigaction before[ARRAY_SIZE(faults)];
	long words = 0, difference = 0;

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], &action, &before[i]);
	run_pass(false);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], &before[i], NULL);

	for (u32 slot = 0; slot < SLOTS; slot++) {
		words += watcher.first.words[slot];
		difference += llabs(watcher.work.words[slot] - watcher.first.words[slot]);
	}
	return watcher.work.hash == watcher.first.hash &&
	       !(watcher.work.raised & ~watcher.first.raised) &&
	       100 * difference <= TOLERANCE_PERCENT * words;
}
