/* SPDX-License-Identifier: GPL-2.0 */
/* The generator's input and output for the built-in experiments. */
#ifndef LL_GEN_BUILTINS_H
#define LL_GEN_BUILTINS_H

#include "experiments/builtin.h"
#include "gen.h"

/* Declares every built-in record and its view, as experiments/bodies.h needs them. */
void gen_builtin_types(FILE *out);

/* gen_function() for a built-in's loop. */
void gen_builtin_function(FILE *out, const char *name, const struct ll_builtin *builtin,
			  const struct ll_builtin_loop *loop, const struct ll_layout *layout,
			  enum ll_walk walk);

/* The same loop in plain C, over structs @record_bytes apart; for the scalar variant alone. */
void gen_builtin_reference(FILE *out, const char *name, const struct ll_builtin *builtin,
			   const struct ll_builtin_loop *loop, u32 record_bytes);

#endif
