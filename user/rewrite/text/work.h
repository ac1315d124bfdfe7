/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of struct edits. */
#ifndef TEXT_WORK_H
#define TEXT_WORK_H

#include "rewrite/text/replace.h"
#include "rewrite/text/trace.h"

#define OVERLAP "two changes that this needs overlap"

/* One way to make a request: in one frame. */
struct edit_placement {
	const struct token *first, *last;
	struct replacement replacement;
	/* Equal for the placements that are the same change to the same text. */
	const char *key;
};

/* New text, or one of a request's parts, or what lies between that part and the next. */
struct term {
	const char *text;
	u32 part;
	bool between;
};

/* One call of edits_replace(). */
struct request {
	const struct facts_file *file;
	const char *text;
	LIST_OF(struct term) terms;
	/* The start and the end of each part: offsets at first, and gaps once `traced`. */
	u32 (*parts)[2];
	u32 nr_parts;
	int number;
	bool traced, everywhere;

	/* The best first. */
	LIST_OF(struct edit_placement) placements;
	u32 chosen;
};

struct requests {
	LIST_OF(struct request);
};

struct addition {
	struct stretch inside;
	const char *lines;
	bool after;
	/* Of the new file that the lines are for, if they are. */
	const char *name;
};

/* A replacement that is asked for in the user's text, between the tokens at `open` and `close`. */
struct text_edit {
	const char *path;
	u32 open, close;
	struct replacement replacement;
};

struct copied {
	struct stretch stretch;
	const struct token *first, *last;
};

struct changed_file {
	const struct original *original;
	/* All, and those without the additions. */
	struct replacements replacements, verified;
};

struct edits {
	/* The user's files; and those, once some uses of macros are written out. */
	struct originals *originals, *current;
	struct pool *pool;
	struct diagnostics *obstacles;

	struct requests requests;
	LIST_OF(struct addition) additions, checks;
	LIST_OF(struct text_edit) text_edits;
	/* Members whose text is repeated elsewhere as it is, so that an edit in them would be lost. */
	LIST_OF(struct copied) copies;
	int nr_numbers;

	/* What edits_apply() makes of them. */
	LIST_OF(struct changed_file) changed;
	struct new_files added;
	struct names written_out;
};

/* edits.c */
struct request *edits_new_request(struct edits *edits, const char *text, u32 nr_parts,
				  const struct facts_file *file);
struct request *edits_request_for(struct edits *edits, const char *text,
				  const struct stretch *parts, u32 nr_parts);
struct changed_file *edits_changed(struct edits *edits, const struct original *original);
/* The pieces of @request, given where each of its parts starts and ends. */
struct pieces edits_pieces(struct edits *edits, const struct request *request, u32 parts[][2]);
/* Says why the text at @offset of @file's preprocessed text cannot be changed. */
int edits_refuse(struct edits *edits, const struct facts_file *file, u32 offset,
		 const char *reason);

/* placement.c: sets @unplaced to the requests for which no placement is right. */
int placement_choose(struct edits *edits, struct requests *unplaced);
void placement_find(struct edits *edits, struct request *request);

/* write_out.c: writes out a use of a macro for each of the @unplaced, or else refuses it. */
int write_out_macros(struct edits *edits, struct requests unplaced, bool last_chance);

/* addition.c */
int addition_place(struct edits *edits, const struct addition *addition);

/* verify.c */
int verify_tokens(struct edits *edits, struct facts_files users);
int verify_compiles(struct edits *edits, struct facts_files users, struct new_files files);

#endif
