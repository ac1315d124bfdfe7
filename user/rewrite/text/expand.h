/* SPDX-License-Identifier: GPL-2.0 */
/* Expands macros as the compiler did, and keeps track of where each token came from. */
#ifndef TEXT_EXPAND_H
#define TEXT_EXPAND_H

#include "rewrite/text/original.h"

/* The definition of a macro. */
struct macro {
	const struct token *name, *body, *end;
	bool takes_arguments, variadic;
	u32 nr_parameters;
	/* It is being expanded. */
	bool busy;
};

/* @name follows "#define". */
struct macro expand_read_macro(const struct token *name);
/* The number of the parameter that @token names, or -1. */
int expand_parameter(const struct macro *macro, const struct token *token);

/*
 * A frame is one occurrence of a piece of the user's text: of a file, of a macro's body or of an
 * argument. Those of files are odd. This one is for places where no edit could stand.
 */
#define NO_FRAME 0

/* A token of the result, or a place in the user's text that lies between two of them. */
struct expanded {
	enum {
		EXPANDED_TOKEN,
		EXPANDED_BEFORE,
		EXPANDED_AFTER
	} kind;
	u32 frame;
	const struct token *token;
	/* Of the places around a use of it. */
	struct macro *macro;
	/* The token names a macro, but is never to be expanded. */
	bool painted;
};

struct expander {
	/* The macro that @name is at present, or NULL. */
	struct macro *(*find)(void *context, const struct token *name);
	void *context;
	/* For the tokens that # and ## make, which have no original. */
	struct pool *pool;
	u32 nr_frames, depth;
	size_t work;
};

/* The tokens from @first up to @end, as an array of struct expanded. It stops at what it cannot do. */
GArray *expand_tokens(struct expander *expander, const struct token *first, const struct token *end,
		      u32 frame);

#endif
