/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The variables of the user's file. Each compilation is an image with its own copy of them, yet
 * all must start from what layoutlab_init() left, and end as the reference ends.
 */
#ifndef C_STATE_H
#define C_STATE_H

#include "source/c/driver.h"

struct state;

struct state *state_new(const struct program *program);

/* The first image is the reference's, in which the init runs. */
void state_add_image(struct state *state, void *handle);

/* After the init has run: gives its variables to every image, as the values to go back to. */
void state_publish(struct state *state);

struct old_bytes {
	char *address;
	u32 size;
	char bytes[12];
};

/* Has each rewind put @old back, until the init runs again. The first value for an address stands. */
void state_keep(struct state *state, const struct old_bytes *old);

/* Undoes what loops have done since the last call, and returns a hash of the numbers that changed. */
u64 state_rewind(struct state *state);

#endif
