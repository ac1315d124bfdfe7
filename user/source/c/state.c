// SPDX-License-Identifier: GPL-2.0
/*
 * The init runs in the first image. The variables that it sets are then copied to every other image,
 * and each image's writable data is saved whole. Rewinding copies that data back, for the images that
 * have run and for the user's shared libraries. What a loop changes on the heap lies outside all of
 * these, so the watched copy of the loop reports the old bytes, and they are put back one by one.
 */
#include <dlfcn.h>

#include "source/c/linked.h"
#include "source/c/reach.h"
#include "source/c/state.h"

struct image {
	int *ran;
	contexts_fn *contexts;
	struct variable_place *places;
	struct linked *linked;
};

struct state {
	const struct program *program;
	LIST_OF(struct image) images;
	/* The shared libraries, of which all images use one copy. */
	struct segments libraries;
	/* Of struct old_bytes: what loops change through pointers. And the set of their places. */
	GArray *kept;
	GHashTable *kept_places;
};

struct state *state_new(const struct program *program)
{
	return pool_object(program->pool, struct state, program,
			   .kept = pool_keep_array(program->pool,
						   g_array_new(false, false,
							       sizeof(struct old_bytes))),
			   .kept_places = pool_table(program->pool, NULL, NULL));
}

static void save(const struct state *state, struct segment *segment)
{
	if (!state->program->has_state)
		return;
	segment->saved = segment->saved ?:
					  pool_array(state->program->pool, char, segment->size + 1);
	memcpy(segment->saved, segment->data, segment->size);
}

static void publish_to(const struct state *state, struct image *image)
{
	const struct image *first = state->images.at[0];

	if (image != first)
		linked_copy(first->linked, image->linked);
	for (u32 i = 0; i < state->program->variables.nr; i++) {
		const struct variable_place *place = &image->places[i];

		if (image != first && state->program->variables.at[i]->set_by_init)
			memmove(place->address, first->places[i].address, place->size);
		if (place->start)
			memcpy(place->start, place->address, place->size);
	}
	save(state, &image->linked->segment);
}

void state_add_image(struct state *state, void *handle)
{
	const struct program *program = state->program;
	variables_fn *list = (variables_fn *)dlsym(handle, "ll_variables");
	struct image *image = pool_object(program->pool, struct image, dlsym(handle, "ll_ran"),
					  (contexts_fn *)dlsym(handle, "ll_contexts"),
					  pool_array(program->pool, struct variable_place,
						     program->variables.nr + 1),
					  linked_new(program->pool, program->settings, handle));

	state_rewind(state);
	list(image->places);
	if (!state->images.nr) {
		state->libraries = linked_libraries(program->pool, program->settings, handle);
		for_each(library, state->libraries)
			save(state, library);
	}
	publish_to(state, list_add(program->pool, state->images, image));
}

void state_keep(struct state *state, const struct old_bytes *old)
{
	if (g_hash_table_add(state->kept_places,
			     (void *)((uintptr_t)old->address << 4 | old->size)))
		g_array_append_vals(state->kept, old, 1);
}

void state_publish(struct state *state)
{
	for_each(library, state->libraries)
		save(state, library);
	g_array_set_size(state->kept, 0);
	g_hash_table_remove_all(state->kept_places);
	for_each(image, state->images)
		publish_to(state, image);
}

static u64 hash_bytes(const char *bytes, size_t size, u64 hash)
{
	for (size_t at = 0; at < size; at += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, bytes + at, MIN(size - at, sizeof(word)));
		hash = ll_mix(hash + word);
	}
	return hash;
}

/* Addresses differ from image to image, and padding from compilation to compilation. */
static bool holds_numbers(CXType type)
{
	return type_is_number(type_element(type)) && type_size(type_element(type)) <= sizeof(u64);
}

static u64 hash_changes(const struct state *state, const struct image *image)
{
	u64 sum = 0;

	for (u32 i = 0; i < state->program->variables.nr; i++) {
		const struct variable *variable = state->program->variables.at[i];
		const struct variable_place *place = &image->places[i];
		size_t offset = (uintptr_t)place->address - (uintptr_t)image->linked->segment.data;

		/* A thread-local variable lies elsewhere. */
		if (offset < image->linked->segment.size &&
		    holds_numbers(variable->definition->root->type))
			sum += hash_bytes(place->address, place->size, i + 1) -
			       hash_bytes(image->linked->segment.saved + offset, place->size,
					  i + 1);
	}
	return sum;
}

u64 state_rewind(struct state *state)
{
	u64 hash = 0;

	for (u32 i = 0; i < state->images.nr && state->program->has_state; i++) {
		struct image *image = state->images.at[i];

		/* A pointer that the init set may lead any image's loop into the first image. */
		if (i && !*image->ran)
			continue;
		hash += hash_changes(state, image) + image->contexts();
		memcpy(image->linked->segment.data, image->linked->segment.saved,
		       image->linked->segment.size);
		hash -= image->contexts();
	}
	for_each(library, state->libraries)
		if (library->saved)
			memcpy(library->data, library->saved, library->size);
	/* Where two overlap, the earlier is the older. */
	for (u32 i = state->kept->len; i--;) {
		const struct old_bytes *old = &g_array_index(state->kept, struct old_bytes, i);

		memcpy(old->address, old->bytes, old->size);
	}
	return hash;
}
