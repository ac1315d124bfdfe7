// SPDX-License-Identifier: GPL-2.0
/* Looks events up by name, in a file of its own because libpfm4 has its own copy of the perf ABI. */
#include <perfmon/pfmlib_perf_event.h>

#include "base/suggest.h"
#include "measure/events.h"

#define ARM_COMMON_EVENTS 0x40

static void add_names(struct names *names, pfm_pmu_t unit)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	if (pfm_get_pmu_info(unit, &pmu) != PFM_SUCCESS || !pmu.is_present)
		return;
	for (int i = pmu.first_event; i >= 0; i = pfm_get_event_next(i)) {
		pfm_event_info_t info = { .size = sizeof(info) };

		if (pfm_get_event_info(i, PFM_OS_NONE, &info) == PFM_SUCCESS)
			names_add(names, phrase_take(g_ascii_strdown(info.name, -1)));
	}
}

static int refuse_name(struct diagnostics *diagnostics, const char *name, int code)
{
	g_autofree char *lower = g_ascii_strdown(name, (gssize)strcspn(name, ":."));
	struct names names = {};

	for (int unit = PFM_PMU_NONE; code == PFM_ERR_NOTFOUND && unit < PFM_PMU_MAX; unit++)
		add_names(&names, unit);
	return bad_input(diagnostics,
			 phrase("--event %s: %s.%s", name, pfm_strerror(code),
				suggest(lower, names)),
			 "Give libpfm4's name for it on this CPU, or a raw code such as r0151.");
}

/* Sets @of_core if the code is from the tables of some kind of core, and so only for that kind. */
static int encode(struct event *event, const char *name, bool *of_core)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	pfm_event_info_t info = { .size = sizeof(info) };
	pfm_pmu_info_t unit = { .size = sizeof(unit) };
	int code = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
					     &encoding);

	*of_core = code == PFM_SUCCESS &&
		   pfm_get_event_info(encoding.idx, PFM_OS_NONE, &info) == PFM_SUCCESS &&
		   pfm_get_pmu_info(info.pmu, &unit) == PFM_SUCCESS &&
		   unit.type == PFM_PMU_TYPE_CORE;
	*event =
		(struct event){ .type = attr.type, .config = attr.config, .config1 = attr.config1 };
	return code;
}

/* libpfm4 gives a core's event the type of that core's unit. Arm's common codes suit every core. */
static bool suits(const struct event *event, const struct pmu *pmu)
{
#ifdef __aarch64__
	if (event->type == PERF_TYPE_RAW && event->config < ARM_COMMON_EVENTS)
		return true;
#endif
	return event->type == pmu->type;
}

/* Left to itself, libpfm4 takes the first kind of core that has the name, which is the big one. */
static bool encode_for(struct event *event, const char *name, const struct pmu *pmu)
{
	for (int number = PFM_PMU_NONE; number < PFM_PMU_MAX; number++) {
		pfm_pmu_info_t unit = { .size = sizeof(unit) };
		bool of_core;

		if (pfm_get_pmu_info(number, &unit) == PFM_SUCCESS && unit.is_present &&
		    encode(event, phrase("%s::%s", unit.name, name), &of_core) == PFM_SUCCESS &&
		    of_core && suits(event, pmu))
			return true;
	}
	return false;
}

int events_look_up(struct diagnostics *diagnostics, struct event *event, const char *name,
		   const struct pmu *pmu)
{
	bool hybrid = pmu && pmu->hybrid, of_core;
	int code = pfm_initialize();

	if (code != PFM_SUCCESS)
		return fail(diagnostics, phrase("--event %s: libpfm4 cannot start: %s", name,
						pfm_strerror(code)));
	/* libpfm4 would take the first of a list, and drop the rest in silence. */
	if (strchr(name, ','))
		return bad_input(diagnostics, phrase("--event %s: more than one name", name),
				 "Give --event for each.");
	if (!hybrid || !encode_for(event, name, pmu)) {
		code = encode(event, name, &of_core);
		if (code != PFM_SUCCESS)
			return refuse_name(diagnostics, name, code);
		if (hybrid && of_core && !suits(event, pmu))
			return bad_input(
				diagnostics,
				phrase("--event %s: libpfm4 has its code for another kind of core than %s",
				       name, pmu->name),
				"Choose another core with --cpu, or give a raw code such as r0151.");
	}
	event->name = name;
	return 0;
}
