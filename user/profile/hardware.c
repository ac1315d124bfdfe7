// SPDX-License-Identifier: GPL-2.0
#include "profile/hardware.h"
#include "measure/counters.h"

int hardware_from_table(struct hardware *hardware, struct study *study,
			const struct cpu_events *table, const struct pmu *pmu,
			struct result *result)
{
	struct counters *counters;
	const char *remedy;
	u32 believed = 0;
	int err;

	*hardware = (struct hardware){};
	if (pmu && pmu->hybrid) {
		for (u32 i = 0; i < NR_QUANTITIES; i++)
			result_unavailable(
				result, quantity_keys[i],
				"this CPU has several kinds of core, which count differently; count the saved profile's loops with layoutlab run");
		return 0;
	}
	err = counters_from_table(&counters, study, table, pmu, NULL, false, result);
	if (err)
		return err;
	for (u32 i = 0; i < NR_QUANTITIES; i++)
		believed |= !counters_obstacle(counters, i, &remedy) << i;
	for (const struct event *event = table->events; event->name; event++) {
		struct hardware_event chosen = { pmu ? events_address(event, pmu) : *event };

		chosen.event.quantities &= believed;
		if (chosen.event.quantities)
			hardware->events[hardware->nr_events++] = chosen;
	}
	return 0;
}

int hardware_choose(struct hardware *hardware, struct study *study, struct result *result)
{
	const struct machine *machine = study_machine(study);
	struct pmu pmu;
	bool found = pmu_find(&pmu, PMU_DIRECTORY, machine->cpu_number);

	return hardware_from_table(hardware, study, events_for(&machine->id, &pmu),
				   found ? &pmu : NULL, result);
}

static double sum_events(const struct hardware *hardware, const double *shares,
			 enum quantity quantity)
{
	bool counted = false;
	double sum = 0;

	for (u32 i = 0; i < hardware->nr_events; i++) {
		if (hardware->events[i].event.quantities >> quantity & 1) {
			sum += hardware->events[i].total * (shares ? shares[i] : 1);
			counted = true;
		}
	}
	return counted ? round(sum) : NAN;
}

struct figures hardware_figures(const struct hardware *hardware, const double *shares,
				struct result *result)
{
	struct figures figures = {};

	for (u32 i = 0; i < NR_QUANTITIES; i++)
		list_add_new(&result->pool, figures, quantity_keys[i],
			     sum_events(hardware, shares, i));
	return figures;
}

struct figures hardware_totals(const struct hardware *hardware, struct result *result)
{
	for (u32 i = 0; i < hardware->nr_events; i++) {
		const struct hardware_event *event = &hardware->events[i];

		for (u32 q = 0; isnan(event->total) && q < NR_QUANTITIES; q++)
			if (event->event.quantities >> q & 1)
				result_unavailable(
					result, quantity_keys[q], "%s",
					event->err ?
						phrase("its event cannot be opened for the whole program: %s",
						       g_strerror(-event->err)) :
						"others held the counters; end other perf sessions");
	}
	return hardware_figures(hardware, NULL, result);
}
