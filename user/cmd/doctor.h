/* SPDX-License-Identifier: GPL-2.0 */
/* The findings of layoutlab doctor. They are in the scratch pool. */
#ifndef CMD_DOCTOR_H
#define CMD_DOCTOR_H

#include "study/study.h"

struct check {
	const char *name, *detail;
	/* Set if the check failed. */
	const char *remedy;
	bool present;
	/* The machine has the thing, and it gave a wrong answer. */
	bool wrong;
};

struct checks {
	LIST_OF(struct check);
};

struct check *doctor_add(struct checks *checks, const char *name, const char *detail,
			 const char *remedy);

/* doctor_check.c: the sections that --check adds. */
int doctor_identify(struct study *study, struct checks *checks);
int doctor_run_variants(struct study *study, struct checks *checks);
int doctor_calibrate(struct study *study, struct checks *checks);
int doctor_compare_with_model(struct study *study, struct checks *checks);

#endif
