// SPDX-License-Identifier: GPL-2.0
/*
 * The copy is compiled with the instrumentation that the kernel uses for KCOV and KASAN. That needs
 * no library: it only calls hooks, and the source ends with a jump from each hook to this file.
 */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>

#include "build/compiler.h"
#include "build/toolchain.h"
#include "source/c/watch.h"

#define WATCH_FLAGS                                               \
	"-fsanitize=kernel-address -fsanitize-coverage=trace-pc " \
	"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset"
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

static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP };

/* The compiler's hooks and a signal handler take no context, so each thread has one of these. */
static _Thread_local struct watcher {
	/* Between the two calls of watch_forgive(). */
	bool forgiving;
	struct sigaction before[ARRAY_SIZE(faults)];
	sigjmp_buf way_out;
	u64 hash;
	struct state *state;
	uintptr_t records, record_bytes, stack_top;
	u32 nr_pending;
	struct old_bytes pending[2 * PENDING];
} watcher;

static void add_to_hash(uintptr_t word)
{
	watcher.hash = ((watcher.hash << 5 | watcher.hash >> 59) ^ word) * 0x9e3779b97f4a7c15ULL;
}

static void keep_changes(u32 nr)
{
	for (const struct old_bytes *old = watcher.pending; old < watcher.pending + nr; old++)
		if (memcmp(old->address, old->bytes, old->size))
			state_keep(watcher.state, old);
	watcher.nr_pending -= nr;
	memmove(watcher.pending, watcher.pending + nr,
		watcher.nr_pending * sizeof(watcher.pending[0]));
}

static void on_access(const void *address, size_t size)
{
	uintptr_t at = (uintptr_t)address, stack = (uintptr_t)__builtin_frame_address(0);

	/* Where a local lies depends on who started the pass. */
	if (at >= stack && at < watcher.stack_top)
		return;
	add_to_hash(at + (size << 48));
	if (!watcher.state || at - watcher.records < watcher.record_bytes)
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

#define DEFINE_HOOK(size)                                    \
	static void on_access_of_##size(const void *address) \
	{                                                    \
		on_access(address, size);                    \
	}
DEFINE_HOOK(1)
DEFINE_HOOK(2)
DEFINE_HOOK(4)
DEFINE_HOOK(8)
DEFINE_HOOK(16)

static void on_branch(void)
{
	add_to_hash((uintptr_t)__builtin_return_address(0));
}

/* Such as a failed assertion, or a call of exit(). */
static void on_no_return(void)
{
	if (watcher.forgiving)
		siglongjmp(watcher.way_out, 1);
}

static void on_fault(int number)
{
	siglongjmp(watcher.way_out, 1);
}

static void *on_copy(void *to, const void *from, size_t size)
{
	on_access(from, size);
	on_access(to, size);
	return memmove(to, from, size);
}

static void *on_set(void *to, int byte, size_t size)
{
	on_access(to, size);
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
	ACCESS_HOOKS(N, on_access),
	{ "__asan_handle_no_return", on_no_return },
	{ "__sanitizer_cov_trace_pc", on_branch },
	{ "__wrap_memcpy", on_copy },
	{ "__wrap_memmove", on_copy },
	{ "__wrap_memset", on_set },
};

int watch_build(struct program *program, struct state *state, const struct loop *loop,
		ll_loop_fn **code)
{
	const struct request request = { loop, program->experiment->layouts[0], LL_WALK_INDEX };
	g_autoptr(GString) source = g_string_new(NULL);
	g_autofree char *loops = driver_variants(program, &request, 1);
	bool is_clang = strstr(program->experiment->compiler->version, "clang");
	void *handle;
	int err;

	g_string_append(source, loops);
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

u64 watch_pass(const struct ll_pass *pass, const u32 *index, struct state *state)
{
	struct ll_span span = ll_pass_span(pass);

	span.index = index;
	span.last = pass->route->entries;
	span.passes = 1;
	watcher.hash = 0;
	watcher.state = state;
	watcher.records = (uintptr_t)pass->store->buffers[0].memory;
	watcher.record_bytes = pass->store->buffers[0].bytes;
	watcher.stack_top = (uintptr_t)__builtin_frame_address(0);
	if (sigsetjmp(watcher.way_out, false))
		add_to_hash(1);
	else
		pass->code(&span, 0);
	keep_changes(watcher.nr_pending);
	watcher.state = NULL;
	return watcher.hash;
}

void watch_forgive(bool on)
{
	const struct sigaction action = { .sa_handler = on_fault, .sa_flags = SA_NODEFER };

	watcher.forgiving = on;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], on ? &action : &watcher.before[i],
			  on ? &watcher.before[i] : NULL);
}
