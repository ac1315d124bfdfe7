/* SPDX-License-Identifier: GPL-2.0 */
/* The directories results/ and last/. Only one task at a time may change them. */
#ifndef LL_RESULTS_H
#define LL_RESULTS_H

#include <linux/kobject.h>

#include "core/trial.h"

/* A layout whose name is longer is called "customN", as a grouping is. */
#define LL_DIR_NAME_BYTES 32

/* What one loop did in one layout. */
struct ll_result {
	const char *loop;
	/* As it was written to `layouts`, and as its directory is called. */
	const char *layout;
	char name[LL_DIR_NAME_BYTES];
	/* The directory whose measurement this repeats, or empty. */
	char same_as[LL_DIR_NAME_BYTES];
	struct ll_outcome outcome;
	/* The last sample; zeroed if there was none. */
	struct ll_timing timing;
	u64 ps_per_record, ps_per_record_min, ps_per_record_max;
	u64 records;
	u64 samples;
	u64 described;
	u64 cpu;
	u64 layout_key;
};

/* A release may be put off, and the name must be free at once. */
static inline void ll_remove_kobject(struct kobject *kobj)
{
	kobject_del(kobj);
	kobject_put(kobj);
}

int ll_results_init(struct kobject *parent);
void ll_results_exit(void);

/* Replaces all of results/ with copies of @results, or on failure leaves it as it was. */
int ll_results_publish(const struct ll_result *results, u32 nr, struct ll_error *error);
/* Replaces last/, which shows no names. */
void ll_results_publish_last(const struct ll_result *result);
void ll_results_clear(void);

#endif
