/* SPDX-License-Identifier: GPL-2.0 */
/* The samples of one run, summed by where they fell. Memory follows the code, and not the time. */
#ifndef PROFILE_SAMPLES_H
#define PROFILE_SAMPLES_H

#include "profile/binary.h"

/* Enough to see through an allocator's wrappers. */
#define MAX_CALLERS 4

/* Event 0 is time. The others are those of struct hardware, from 1. */
#define EVENT_TIME 0

struct stack {
	u64 event;
	/* NULL if it is in no known mapping. */
	struct address *leaf;
	/* The nearest ones that are in binaries of the tree, and then NULL. */
	struct address *callers[MAX_CALLERS + 1];
	/* How much of the event the samples stand for; of time, in ns. */
	double weight;
};

struct samples {
	const struct project *project;
	struct pool pool;

	LIST_OF(struct stack) stacks;
	/* Of time: how many there are, and what they stand for in all and in the kernel. */
	u64 nr;
	double ns, kernel_ns;
	/* Those that there was no room for. */
	u64 nr_lost;
	/* How long no thread was ready to run. */
	double waiting_seconds;

	GHashTable *by_place, *binaries, *processes;
	double last_look;
	bool was_waiting;
};

void samples_init(struct samples *samples, const struct project *project);
void samples_clear(struct samples *samples);

#define __samples __attribute__((cleanup(samples_clear)))

/* A sampler calls these in the order in which things happened. A @parent of 0 stands for exec. */
void samples_start_process(struct samples *samples, pid_t pid, pid_t parent);
void samples_map(struct samples *samples, pid_t pid, u64 start, u64 bytes, u64 offset,
		 const char *path);
void samples_add(struct samples *samples, pid_t pid, u32 event, double weight,
		 struct snapshot snapshot);

/* For a sampler that is not told of mappings: reads them, unless @pc is in a known one. */
void samples_read_maps(struct samples *samples, pid_t pid, u64 pc);

/* Notes whether the program is waiting. Call it often, each time after adding all that is due. */
void samples_watch(struct samples *samples);
/* Gives the addresses their functions and lines. It must come before any binary is replaced. */
void samples_resolve(struct samples *samples);

#endif
