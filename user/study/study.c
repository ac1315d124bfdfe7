// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "study/experiment.h"

#define MIN_KEEP_SECONDS 0.1
/* The time between two copies, as a multiple of the time that one takes. */
#define KEEP_RATIO 50

void study_clear(struct study *study)
{
	for_each(experiment, study->experiments)
		experiment_clear(experiment);
	pool_clear(&study->pool);
	diagnostics_clear(&study->diagnostics);
	*study = (struct study){ study->settings, study->diagnostics };
}

const struct machine *study_machine(struct study *study)
{
	if (!study->machine) {
		const struct settings *settings = study->settings;

		study->machine = pool_array(&study->pool, struct machine, 1);
		machine_find(study->machine,
			     settings->cpus ? (int)settings->cpus->at[0] : settings->cpu);
	}
	return study->machine;
}

int study_pin(struct study *study)
{
	return machine_pin(&study->diagnostics, study_machine(study)->cpu_number);
}

void study_keep(struct study *study, const struct result *result, const char *format, ...)
{
	g_autofree char *stage = format_arguments(format);
	double start = clock_seconds();

	if (study->keep)
		study->keep(study->keep_context, result, stage);
	study->keep_due = start + fmax(MIN_KEEP_SECONDS, KEEP_RATIO * (clock_seconds() - start));
}
