/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace leads from the tokens of a preprocessed file back to the user's text. Gap n lies before
 * token n. An edge is a place in an original that lies in a gap: one gap has several where macros
 * begin or end.
 */
#ifndef TEXT_TRACE_H
#define TEXT_TRACE_H

#include "rewrite/edits.h"
#include "rewrite/text/expand.h"

struct edge {
	const struct token *token;
	u32 frame;
	u32 gap : 31;
	/* It is after the token, and not before it. */
	u32 after : 1;
};

/* A use of a macro that is not itself in a macro's body. */
struct macro_use {
	const struct token *first, *last;
	/* Its name in its definition; NULL if that cannot be changed. */
	const struct token *definition;
	u32 start_gap, end_gap;
};

struct trace {
	const struct facts_file *file;
	/* The tokens alone, each followed by a space. */
	GString *flat;
	/* Of u32: where each token starts in `flat`, and in the file's preprocessed text; then the end. */
	GArray *starts, *offsets;
	/* Of struct edge, in order; and of struct macro_use. */
	GArray *edges, *macro_uses;
};

/* All that the program's files are made from. It is read and traced as it is needed. */
struct originals {
	struct facts *facts;
	struct pool *pool;
	/* What is read in place of the user's files. */
	struct new_files changed;
	/* By path, and whether each word is in a preprocessed text. */
	GHashTable *by_path, *words;
	/* For each of the facts' files. */
	struct trace **traces;
};

struct facts_files {
	LIST_OF(struct facts_file);
};

/* originals.c */
struct originals *originals_new(struct facts *facts, struct pool *pool, struct new_files changed);
/* NULL for a @path that is NULL, or whose file is generated or lies outside the tree. */
const struct original *originals_get(struct originals *originals, const char *path);
/* The files that include any of the @wanted, which is a set of paths; or the one at @path. */
struct facts_files originals_users(struct originals *originals, GHashTable *wanted);
struct facts_files originals_users_of(struct originals *originals, const char *path);
/* Whether any preprocessed text has the identifier @word. */
bool originals_have_word(struct originals *originals, const char *word);
/* Runs the compiler on each of the @files. @take sees each run, and may stop the rest. */
int originals_compile(struct originals *originals, struct facts_files files,
		      struct new_files changes, struct names flags,
		      int (*take)(void *context, const struct facts_file *file,
				  const struct compiler_run *run),
		      void *context);
/* Makes the traces that are missing. */
int originals_trace(struct originals *originals, struct facts_files files);

/* A line marker of -E. */
struct marker {
	const char *name;
	u32 line;
	bool enters, leaves;
};

/* Reads the one that starts at @hash, if it is one. */
bool trace_read_marker(const char *hash, struct marker *marker);
/* With these, -E prints the same tokens wherever in a file, and whenever, they are written. */
struct names trace_flags(void);
/* @text is what -E -dD and those flags make of @file. */
struct trace *trace_new(struct originals *originals, const struct facts_file *file,
			const char *text);

/* The gap before the first token that starts at or after @offset of the preprocessed text. */
u32 trace_gap(const struct trace *trace, u32 offset);
/* Token @n. */
struct token trace_token(const struct trace *trace, u32 n);
/* The first edge at or after @gap, and the end of all. */
const struct edge *trace_edges(const struct trace *trace, u32 gap);
#define trace_end(trace) (&g_array_index((trace)->edges, struct edge, (trace)->edges->len))
/* The place in @frame that is nearest to the token after @gap or, with @after, to the one before it. */
const struct edge *trace_edge(const struct trace *trace, u32 gap, u32 frame, bool after);

#define for_each_edge(each, trace, wanted)                         \
	for (const struct edge *each = trace_edges(trace, wanted); \
	     each < trace_end(trace) && each->gap == (wanted); each++)

/* The edges before the tokens of @from's frame, from @from up to that before @last. */
struct frame_edges {
	LIST_OF(const struct edge);
};

struct frame_edges trace_frame(const struct trace *trace, const struct edge *from,
			       const struct token *last);
/* The gap in which @offset of their original lies. */
u32 trace_frame_gap(struct frame_edges edges, u32 offset);

#endif
