/* SPDX-License-Identifier: GPL-2.0 */
/* Which records a line of the program touches, or hands to a function that it calls. */
#ifndef PROFILE_REGIONS_H
#define PROFILE_REGIONS_H

#include "profile/binary.h"
#include "source/facts/facts.h"

/* A loop without the loops inside it, or a function without its loops. */
struct region {
	const char *path;
	u32 line, last_line;
	bool is_loop;
	const struct node *node;
};

enum touch_kind {
	/* A read or a write; or a call of a function that makes one outside its loops. */
	TOUCH_ACCESS,
	/* A use of a pointer to a member. */
	TOUCH_POINTER,
	/* A call that gets such a pointer. */
	TOUCH_LENT_MEMBER,
	/* A call that gets or returns a pointer to the record, or gets its size. */
	TOUCH_LENT_RECORD,
	NR_TOUCH_KINDS
};

struct touch {
	const struct facts_record *record;
	enum touch_kind kind;
	const struct region *region;
	const char *path;
	u32 line, last_line;
};

struct function_regions {
	/* The function, and then its loops, each before those inside it. */
	LIST_OF(struct region) regions;
	LIST_OF(struct touch) touches;
};

/* Takes a region or a touch. */
#define frame_is_within(frame, lines)                                             \
	((lines)->line <= (frame)->line && (frame)->line <= (lines)->last_line && \
	 !g_strcmp0((lines)->path, (frame)->path))

struct regions;

struct regions *regions_new(struct pool *pool, struct facts *facts);
/* The function that @frame is in, which is read when first asked for; or NULL. */
const struct function_regions *regions_of(struct regions *regions, const struct frame *frame);
/* The innermost one that @frame is in. */
const struct region *regions_at(const struct function_regions *function, const struct frame *frame);

#endif
