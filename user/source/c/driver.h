/* SPDX-License-Identifier: GPL-2.0 */
/* The C that is compiled: the user's preprocessed file, then what layoutlab calls it through. */
#ifndef C_DRIVER_H
#define C_DRIVER_H

#include "source/c/program.h"

/* Both kinds of source export `int ll_ran`, which a loop sets, and ll_variables(). */
struct variable_place {
	void *address;
	/* Where a stepped variable's first value is kept; else NULL. */
	void *start;
	unsigned long size;
};

typedef void variables_fn(struct variable_place *places);
typedef u64 contexts_fn(void);
typedef void init_fn(char *records, unsigned long first, unsigned long last);
typedef void trace_fn(void *tracer, const volatile void *address, unsigned long size, u32 field,
		      u32 access);

/*
 * Exports ll_init if the file has one, the pointers `trace_fn *ll_trace` and `void *ll_tracer` and,
 * for each chosen loop, ll_reference_LOOP, which calls the user's own function, and ll_traced_LOOP,
 * for aos and an index.
 */
char *driver_reference(struct program *program);

/* context.c: defines the chosen loops' contexts, and ll_contexts(), which hashes the written ones. */
void print_contexts(FILE *out, struct program *program);
/* Appends the declarations of the parameters that stand for them in a pass. */
void declare_contexts(GString *text, const struct body *body);

struct request {
	const struct loop *loop;
	const struct ll_layout *layout;
	enum ll_walk walk;
};

struct requests {
	LIST_OF(struct request);
};

/* Exports ll_loop_N for each of the @requests, of which those for one loop come together. */
char *driver_variants(struct program *program, struct requests requests);

/* Fresh records in aos, and a span that lists a whole pass, as the traced and watched loops take it. */
struct driver_pass {
	struct ll_store *store;
	u32 *index;
	struct ll_span span;
};

/* @spec's first layout is aos. The caller clears @pass, which starts zeroed, even if this fails. */
int driver_pass_init(struct driver_pass *pass, struct diagnostics *diagnostics,
		     const struct ll_trial_spec *spec);
void driver_pass_clear(struct driver_pass *pass);

/* The loop ll_KIND_NAME of a compiled source. */
ll_loop_fn *driver_find_loop(void *handle, const char *kind, const char *name);

#endif
