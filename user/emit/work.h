/* SPDX-License-Identifier: GPL-2.0 */
/* How `ops` calls the code that it compiles. That code carries this text, so it includes nothing. */
#ifndef EMIT_WORK_H
#define EMIT_WORK_H

struct work {
	/* Two arrays of `count` structs: one to read, one to write. */
	const void *records;
	void *copies;
	unsigned long count;
	/* Where records are inserted and removed. */
	unsigned long middle;
	unsigned long repeats;
	/* Carried from call to call, so that no sample repeats the last one's choices. */
	unsigned long long random;
};

/* 0 or -ENOMEM. */
typedef int work_fn(struct work *work);

#endif
