// SPDX-License-Identifier: GPL-2.0
/* Compiles runtime/timer.c, preloads it into the command, and reads what it writes. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "build/compiler.h"
#include "profile/runtime/timer.h"
#include "profile/sampler.h"

EMBED_FILE(timer_source, "user/profile/runtime/timer.c");
EMBED_FILE(timer_header, "user/profile/runtime/timer.h");

struct timer_sampler {
	struct samples *samples;
	struct timer_ring *ring;
};

static int build_library(const struct project *project, const char *library)
{
	struct diagnostics *diagnostics = &project->study->diagnostics;
	const struct compilation *first = list_first(project->compilations);
	const char *source = phrase("%s/timer.c", project->scratch), *messages = NULL;
	g_autoptr(GString) text = g_string_new(timer_source);
	int err;

	g_string_replace(text, "#include \"profile/runtime/timer.h\"", timer_header, 1);
	err = file_write(diagnostics, source, text->str, -1);
	if (err)
		return err;
	if (compiler_run(names_of(first ? first->compiler : "cc", "-O1", "-D_GNU_SOURCE", "-shared",
				  "-fPIC", "-pthread", "-o", library, source, "-ldl", "-lrt"),
			 NULL, &messages, NULL) &&
	    !messages)
		return 0;
	if (interrupt_pending())
		return -EINTR;
	return fail(diagnostics,
		    phrase("cannot compile the library that samples time: %s",
			   messages ?: "the compiler does not start"),
		    "It is not needed after: sudo sysctl kernel.perf_event_paranoid=2");
}

static int map_ring(struct diagnostics *diagnostics, const char *path, struct timer_ring **ring)
{
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	/* A write to a hole would kill the program if the disk were full. */
	int code = fd < 0 ? errno : posix_fallocate(fd, 0, sizeof(**ring));

	*ring = code ? MAP_FAILED :
		       mmap(NULL, sizeof(**ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (*ring == MAP_FAILED)
		code = code ?: errno;
	if (fd >= 0)
		close(fd);
	return code ? fail(diagnostics, phrase("cannot create %s: %s", path, g_strerror(code))) : 0;
}

static void read_slot(struct samples *samples, const struct timer_slot *slot)
{
	const struct snapshot snapshot = { slot->pc,
					   slot->stack_pointer,
					   slot->frame_pointer,
					   slot->link_register,
					   slot->stack,
					   slot->stack_pointer,
					   MIN(slot->stack_bytes, TIMER_STACK_BYTES) };

	if (!slot->periods)
		samples_start_process(samples, slot->pid, 0);
	samples_read_maps(samples, slot->pid, slot->periods ? slot->pc : 0);
	if (slot->periods)
		samples_add(samples, slot->pid, EVENT_TIME, (double)slot->periods * TIMER_PERIOD_NS,
			    snapshot);
}

/* It looks at every slot, the oldest first, since a process may die while it holds one. */
static void read_ring(void *context)
{
	struct timer_sampler *sampler = context;
	u64 oldest = __atomic_load_n(&sampler->ring->nr_taken, __ATOMIC_RELAXED);

	for (u32 i = 0; i < TIMER_SLOTS; i++) {
		struct timer_slot *slot = &sampler->ring->slots[(oldest + i) % TIMER_SLOTS];

		if (__atomic_load_n(&slot->state, __ATOMIC_ACQUIRE) != TIMER_FULL)
			continue;
		read_slot(sampler->samples, slot);
		__atomic_store_n(&slot->state, TIMER_FREE, __ATOMIC_RELEASE);
	}
	samples_watch(sampler->samples);
}

/* "@name=@value", after whatever the user has in that variable. */
static const char *appended(const char *name, const char *value)
{
	const char *own = g_getenv(name) ?: "";

	return phrase("%s=%s%s%s", name, own, *own ? ":" : "", value);
}

int sampler_run_timer(struct project *project, struct samples *samples, struct outcome *outcome)
{
	const char *library = phrase("%s/timer.so", project->scratch);
	const char *path = phrase("%s/samples", project->scratch);
	struct timer_sampler sampler = { samples };
	const struct launch launch = {
		.environment = names_of(appended("LD_PRELOAD", library),
					appended("ASAN_OPTIONS", "verify_asan_link_order=0"),
					phrase("%s=%s", TIMER_VARIABLE, path)),
		.poll = read_ring,
		.context = &sampler,
	};
	int err = build_library(project, library) ?:
			  map_ring(&project->study->diagnostics, path, &sampler.ring);

	if (err)
		return err;
	err = project_run(project, project->original, &launch, outcome);
	read_ring(&sampler);
	samples->nr_lost = sampler.ring->nr_lost;
	munmap(sampler.ring, sizeof(*sampler.ring));
	return err;
}
