// SPDX-License-Identifier: GPL-2.0
#include "profile/samples.h"
#include "base/clock.h"

/* Past this many, new stacks lose their callers, so that there is at most one for an instruction. */
#define MAX_STACKS 200000
#define MAX_UNWOUND_FRAMES 64
#define WATCH_SECONDS 0.005

struct mapping {
	u64 start, bytes, offset;
	struct binary *binary;
};

struct process {
	/* A later one hides an earlier one. */
	GArray *mappings;
	/* It has ended, and is kept only until its last samples have been read. */
	bool gone;
};

static guint hash_stack(const void *key)
{
	const struct stack *stack = key;
	u64 hash = stack->event + (uintptr_t)stack->leaf;

	for (u32 i = 0; i < MAX_CALLERS; i++)
		hash = ll_mix(hash) + (uintptr_t)stack->callers[i];
	return hash;
}

static gboolean is_same_place(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct stack, weight));
}

static void free_process(void *object)
{
	struct process *process = object;

	g_array_unref(process->mappings);
	g_free(process);
}

void samples_init(struct samples *samples, const struct project *project)
{
	struct pool *pool = &samples->pool;

	*samples = (struct samples){ project };
	samples->by_place = pool_table(pool, hash_stack, is_same_place);
	samples->binaries = pool_table(pool, g_str_hash, g_str_equal);
	samples->processes = pool_keep_table(pool,
					     g_hash_table_new_full(NULL, NULL, NULL, free_process));
}

void samples_clear(struct samples *samples)
{
	pool_clear(&samples->pool);
}

static struct process *process_of(struct samples *samples, pid_t pid)
{
	struct process *process = g_hash_table_lookup(samples->processes, GINT_TO_POINTER(pid));

	if (!process) {
		process = g_new0(struct process, 1);
		process->mappings = g_array_new(false, false, sizeof(struct mapping));
		g_hash_table_insert(samples->processes, GINT_TO_POINTER(pid), process);
	}
	return process;
}

void samples_start_process(struct samples *samples, pid_t pid, pid_t parent)
{
	struct process *process = process_of(samples, pid);
	const GArray *inherited = parent ? process_of(samples, parent)->mappings : NULL;

	process->gone = false;
	g_array_set_size(process->mappings, 0);
	if (inherited)
		g_array_append_vals(process->mappings, inherited->data, inherited->len);
}

void samples_map(struct samples *samples, pid_t pid, u64 start, u64 bytes, u64 offset,
		 const char *path)
{
	GArray *mappings = process_of(samples, pid)->mappings;
	struct mapping mapping = { start, bytes, offset,
				   g_hash_table_lookup(samples->binaries, path) };

	if (!mapping.binary) {
		mapping.binary = binary_open(&samples->pool, samples->project, path);
		g_hash_table_insert(samples->binaries, (void *)mapping.binary->path,
				    mapping.binary);
	}
	for (guint i = mappings->len; i--;) {
		const struct mapping *old = &g_array_index(mappings, struct mapping, i);

		if (old->start >= start && old->start + old->bytes <= start + bytes)
			g_array_remove_index(mappings, i);
	}
	g_array_append_val(mappings, mapping);
}

static struct address *address_in(const struct process *process, u64 pc)
{
	for (guint i = process->mappings->len; i--;) {
		const struct mapping *mapping = &g_array_index(process->mappings, struct mapping,
							       i);

		if (pc - mapping->start < mapping->bytes)
			return binary_address(mapping->binary,
					      pc - mapping->start + mapping->offset);
	}
	return NULL;
}

static u64 hexadecimal(const GMatchInfo *match, int group)
{
	g_autofree char *digits = g_match_info_fetch(match, group);

	return g_ascii_strtoull(digits, NULL, 16);
}

void samples_read_maps(struct samples *samples, pid_t pid, u64 pc)
{
	g_autofree char *name = g_strdup_printf("/proc/%d/maps", pid);
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GRegex) code = NULL;
	g_autofree char *maps = NULL;

	if (address_in(process_of(samples, pid), pc) ||
	    !g_file_get_contents(name, &maps, NULL, NULL))
		return;
	code = g_regex_new("^(\\w+)-(\\w+) ..x. (\\w+) \\S+ \\d+ *(.*)$",
			   G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	for (g_regex_match(code, maps, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *path = g_match_info_fetch(match, 4);
		u64 start = hexadecimal(match, 1);

		samples_map(samples, pid, start, hexadecimal(match, 2) - start,
			    hexadecimal(match, 3), path);
	}
}

static void find_callers(struct stack *stack, const struct process *process,
			 struct snapshot *snapshot)
{
	struct address *address = stack->leaf;

	for (u32 i = 0, nr = 0; address && i < MAX_UNWOUND_FRAMES && nr < MAX_CALLERS; i++) {
		if (!binary_unwind(address, snapshot))
			break;
		address = address_in(process, snapshot->pc);
		/* A function that calls itself would crowd out the one that called it. */
		if (address && address->binary->in_tree &&
		    (!nr || stack->callers[nr - 1] != address))
			stack->callers[nr++] = address;
	}
}

void samples_add(struct samples *samples, pid_t pid, u32 event, double weight,
		 struct snapshot snapshot)
{
	const struct process *process = process_of(samples, pid);
	struct stack place = { event, address_in(process, snapshot.pc) }, *stack;

	if (event == EVENT_TIME) {
		samples->nr++;
		samples->ns += weight;
		find_callers(&place, process, &snapshot);
	}
	if (samples->stacks.nr >= MAX_STACKS && !g_hash_table_contains(samples->by_place, &place))
		memset(place.callers, 0, sizeof(place.callers));
	stack = g_hash_table_lookup(samples->by_place, &place);
	if (!stack) {
		stack = list_add(&samples->pool, samples->stacks, pool_copy(&samples->pool, place));
		g_hash_table_add(samples->by_place, stack);
	}
	stack->weight += weight;
}

/* A thread that only waits for a CPU is ready, so the load on the machine does not count. */
static bool has_ready_thread(const char *folder)
{
	g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
	const char *name;

	while (threads && (name = g_dir_read_name(threads))) {
		g_autofree char *path = g_build_filename(folder, name, "stat", NULL);
		g_autofree char *status = NULL;

		if (g_file_get_contents(path, &status, NULL, NULL) &&
		    g_str_has_prefix(strrchr(status, ')') ?: "", ") R"))
			return true;
	}
	return false;
}

/* Returns whether to forget the process. */
static gboolean watch_process(void *pid, void *value, void *context)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", GPOINTER_TO_INT(pid));
	struct process *process = value;
	bool *waiting = context;

	if (process->gone)
		return true;
	process->gone = !g_file_test(folder, G_FILE_TEST_EXISTS);
	*waiting = *waiting && !has_ready_thread(folder);
	return false;
}

void samples_watch(struct samples *samples)
{
	bool waiting = g_hash_table_size(samples->processes);
	double now = clock_seconds(), share;

	if (now - samples->last_look < WATCH_SECONDS)
		return;
	g_hash_table_foreach_remove(samples->processes, watch_process, &waiting);
	/* The time between two looks is taken to be half as the one found it, and half as the other. */
	share = (waiting + samples->was_waiting) / 2.0;
	if (samples->last_look)
		samples->waiting_seconds += share * (now - samples->last_look);
	samples->was_waiting = waiting;
	samples->last_look = now;
}

static void resolve_binary(void *path, void *binary, void *project)
{
	symbols_resolve(binary, project);
}

void samples_resolve(struct samples *samples)
{
	g_hash_table_foreach(samples->binaries, resolve_binary, (void *)samples->project);
}
