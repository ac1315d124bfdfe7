/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and variables that a loop may come to. */
#ifndef C_REACH_H
#define C_REACH_H

#include "source/c/program.h"

/* A file-scope variable that a loop uses and that some function changes. */
struct variable {
	struct definition *definition;
	/* The first function that changes it. */
	struct definition *setter;
	bool set_by_init, set_by_loop;
	/* A loop steps it, as a cursor or a total. Each pass starts from its first value. */
	bool stepped;
};

struct definitions reach_of(struct unit *unit, struct definition *root);
/* Adds the reach of @root to the set @seen. */
void reach_mark(struct unit *unit, struct definition *root, GHashTable *seen);
bool reach_includes(const struct body *body, const struct definition *definition);
/* The first definition in @body's reach that has a cause for refusal, or NULL. */
const struct definition *reach_obstacle(const struct body *body);
/* The first call in @reach to code that is neither in the file nor a library's, or NULL. */
struct node *reach_unseen_call(struct unit *unit, struct definitions reach);
/* Whether a direct or indirect call may come back to @function. */
bool reach_is_recursive(struct unit *unit, struct definition *function);
/* The declaration of a static variable in @function that is not const, or NULL. */
struct node *reach_static_local(struct node *function);
/* Whether the loop may store the address of a string, a variable, a function or an allocation. */
bool reach_makes_addresses(struct program *program, const struct body *body);
/* Whether the loop may return, store or call anything, so that the compiler has to keep it. */
bool reach_has_effect(struct program *program, const struct body *body);
/* LL_READ and LL_WRITE, as the body may do either to any field. */
u8 reach_accesses(const struct body *body);
/* The entry for @definition among the program's variables, or NULL. */
const struct variable *reach_variable(const struct program *program,
				      const struct definition *definition);
/* Sets the program's variables and has_state from the bodies that can run. */
void reach_find_variables(struct program *program);
/* Whether @function, or anything that it may come to, mentions the record. */
bool reach_has_record(struct program *program, struct definition *function);

#endif
