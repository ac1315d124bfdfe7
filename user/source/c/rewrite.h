/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A user's loops, rewritten against a view: a struct with one pointer for each field. The same text
 * is measured and emitted. It follows the user's own declarations, is C11 and C++17, and each name
 * that it declares starts with the prefix. The strings last until the scratch pool is cleared.
 */
#ifndef C_REWRITE_H
#define C_REWRITE_H

#include "study/experiment.h"

/* The record's type as C spells it: "struct body" or "order_t". */
const char *c_record_type(const struct experiment *experiment);

/* Whether `&record->PATH` compiles: it is a full path, and not that of a bit-field. */
bool c_is_addressable(const struct experiment *experiment, const char *path);

/* An #include line for each system header that the user's files include. */
const char *c_system_includes(const struct experiment *experiment);

/*
 * Declares `struct PREFIX_view`, once for all loops. Its members are pointers, one for each of the
 * first nr_declared fields and in their order, each to a struct that wraps just that field. Those
 * of the fields that a loop does not access may be null.
 */
const char *c_view(struct experiment *experiment, const char *prefix);

/*
 * The parts of a pass. The caller's own names must start with "ll_", as the user's are in scope:
 *
 *	HELPERS
 *	RESULT name(the container PARAMETERS)
 *	{
 *		const size_t ll_n = the number of visits;	(used only if `whole`)
 *		BEFORE
 *		for each record, or pair {
 *			struct PREFIX_view ll_a = { ... };	(and ll_b for a pair)
 *			VISIT;
 *		}
 *		AFTER
 *	}
 */
struct c_pass {
	/* For file scope: static inline copies of the functions that the loop calls. */
	const char *helpers;
	/* For file scope too, after the last of this text: it gives back the macros that those set aside. */
	const char *closing;
	/* The type that the user's function returns; NULL for void. */
	const char *result;
	/* That is an integer or a floating type. */
	bool adds_up;
	/* Its other parameters, as ", float dt, const ray *r" and as ", dt, r"; or "". */
	const char *parameters;
	const char *arguments;
	/*
	 * The function takes the whole array. Then `visit` is a statement, which may be written more
	 * than once, and `before` and `after` return the result. Otherwise `visit` is a call, whose
	 * value is the result for one record, and the other two are "".
	 */
	bool whole;
	const char *before, *visit, *after;
	/* The parameters and globals that it follows, and that may point at the records. NULL ends them. */
	const char **pointers;
	/* It may come to the records by some other pointer too. */
	bool may_alias;
};

/* Refuses a loop whose copy could not share a static variable or an address with the original. */
int c_check_statics(struct experiment *experiment, const struct loop *loop);

/* @loop has a body and no obstacles. */
struct c_pass c_pass(struct experiment *experiment, const struct loop *loop, const char *prefix);

/* The functions above, for those who know only a struct source. */
struct rewriter {
	typeof(c_record_type) *record_type;
	typeof(c_is_addressable) *is_addressable;
	typeof(c_system_includes) *system_includes;
	typeof(c_view) *view;
	typeof(c_check_statics) *check_statics;
	typeof(c_pass) *pass;
};

struct body;
struct definition;
struct program;

void view_name_members(struct program *program);
/* Sets the pointers and may_alias of @pass. */
void alias_find(struct program *program, const struct body *body, struct c_pass *pass);
/*
 * What takes a record must be copied. So are the file's own helpers and constant tables,
 * where a copy is as good as the original: a header that holds the loop may be used without the file.
 */
bool statics_needs_copy(struct program *program, const struct body *body,
			struct definition *definition);

/* c_pass(), with LL_TRACE() and LL_TRACE_FIELD() around each access if @traced. */
struct c_pass rewrite_body(struct program *program, const struct body *body, const char *prefix,
			   bool traced);

#endif
