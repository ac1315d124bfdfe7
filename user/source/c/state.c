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
	struct segment segment;
	struct linked *linked;
};

struct state {
	const struct program *program;
	GArray *images;
	/* Of struct segment: the shared libraries, of which all images use one copy. */
	GArray *libraries;
	/* Of struct old_bytes: what loops change through pointers. And the set of their places. */
	GArray *kept;
	GHashTable *kept_places;
};

static void image_clear(void *element)
{
	struct image *image = element;

	g_free(image->places);
	g_free(image->segment.saved);
	linked_delete(image->linked);
}

struct state *state_new(const struct program *program)
{
	struct state *state = g_new0(struct state, 1);

	state->program = program;
	state->images = g_array_new(false, false, sizeof(struct image));
	g_array_set_clear_func(state->images, image_clear);
	state->kept = g_array_new(false, false, sizeof(struct old_bytes));
	state->kept_places = g_hash_table_new(NULL, NULL);
	return state;
}

void state_delete(struct state *state)
{
	g_array_unref(state->images);
	g_clear_pointer(&state->libraries, g_array_unref);
	g_array_unref(state->kept);
	g_hash_table_unref(state->kept_places);
	g_free(state);
}

static void save(const struct state *state, struct segment *segment)
{
	if (!state->program->has_state)
		return;
	g_free(segment->saved);
	segment->saved = g_memdup2(segment->data, segment->size);
}

static void save_libraries(const struct state *state)
{
	for (u32 i = 0; i < state->libraries->len; i++)
		save(state, &g_array_index(state->libraries, struct segment, i));
}

static void publish_to(const struct state *state, struct image *image)
{
	const struct image *first = &g_array_index(state->images, struct image, 0);
	const GArray *variables = state->program->variables;

	if (image != first)
		linked_copy(first->linked, image->linked);
	for (u32 i = 0; i < variables->len; i++) {
		const struct variable_place *place = &image->places[i];

		if (image != first && g_array_index(variables, struct variable, i).set_by_init)
			memmove(place->address, first->places[i].address, place->size);
		if (place->start)
			memcpy(place->start, place->address, place->size);
	}
	save(state, &image->segment);
}

void state_add_image(struct state *state, void *handle)
{
	variables_fn *list = (variables_fn *)dlsym(handle, "ll_variables");
	struct image image = {
		.ran = dlsym(handle, "ll_ran"),
		.contexts = (contexts_fn *)dlsym(handle, "ll_contexts"),
		.segment = linked_segment(handle),
		.linked = linked_new(state->program->experiment->settings, handle),
		.places = g_new0(struct variable_place, state->program->variables->len + 1),
	};

	state_rewind(state);
	list(image.places);
	if (!state->libraries) {
		state->libraries = linked_libraries(state->program->experiment->settings, handle);
		save_libraries(state);
	}
	g_array_append_val(state->images, image);
	publish_to(state, &g_array_index(state->images, struct image, state->images->len - 1));
}

void state_keep(struct state *state, const struct old_bytes *old)
{
	if (g_hash_table_add(state->kept_places,
			     (void *)((uintptr_t)old->address << 4 | old->size)))
		g_array_append_vals(state->kept, old, 1);
}

void state_publish(struct state *state)
{
	save_libraries(state);
	g_array_set_size(state->kept, 0);
	g_hash_table_remove_all(state->kept_places);
	for (u32 i = 0; i < state->images->len; i++)
		publish_to(state, &g_array_index(state->images, struct image, i));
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
	while (type_is_array(type))
		type = type_target(type);
	return type_is_number(type) && type_size(type) <= sizeof(u64);
}

static u64 hash_changes(const struct state *state, const struct image *image)
{
	const GArray *variables = state->program->variables;
	u64 sum = 0;

	for (u32 i = 0; i < variables->len; i++) {
		const struct variable *variable = &g_array_index(variables, struct variable, i);
		const struct variable_place *place = &image->places[i];
		size_t offset = (uintptr_t)place->address - (uintptr_t)image->segment.data;

		/* A thread-local variable lies elsewhere. */
		if (offset < image->segment.size && holds_numbers(variable->definition->root->type))
			sum += hash_bytes(place->address, place->size, i + 1) -
			       hash_bytes(image->segment.saved + offset, place->size, i + 1);
	}
	return sum;
}

u64 state_rewind(struct state *state)
{
	u64 hash = 0;

	for (u32 i = 0; i < state->images->len && state->program->has_state; i++) {
		struct image *image = &g_array_index(state->images, struct image, i);

		/* A pointer that the init set may lead any image's loop into the first image. */
		if (i && !*image->ran)
			continue;
		hash += hash_changes(state, image) + image->contexts();
		memcpy(image->segment.data, image->segment.saved, image->segment.size);
		hash -= image->contexts();
	}
	for (u32 i = 0; state->libraries && i < state->libraries->len; i++) {
		const struct segment *library = &g_array_index(state->libraries, struct segment, i);

		if (library->saved)
			memcpy(library->data, library->saved, library->size);
	}
	/* Where two overlap, the earlier is the older. */
	for (u32 i = state->kept->len; i--;) {
		const struct old_bytes *old = &g_array_index(state->kept, struct old_bytes, i);

		memcpy(old->address, old->bytes, old->size);
	}
	return hash;
}
