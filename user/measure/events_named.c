// SPDX-License-Identifier: GPL-2.0
/* Looks events up by name, in a file of its own because libpfm4 has its own copy of the perf ABI. */
#include <perfmon/pfmlib_perf_event.h>

#include "base/suggest.h"
#include "measure/events.h"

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

int events_look_up(struct diagnostics *diagnostics, struct event *event, const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof(encoding) };
	int code = pfm_initialize();

	if (code != PFM_SUCCESS)
		return fail(diagnostics, phrase("--event %s: libpfm4 cannot start: %s", name,
						pfm_strerror(code)));
	/* libpfm4 would take the first of a list, and drop the rest in silence. */
	if (strchr(name, ','))
		return bad_input(diagnostics, phrase("--event %s: more than one name", name),
				 "Give --event for each.");
	code = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding);
	if (code != PFM_SUCCESS)
		return refuse_name(diagnostics, name, code);
	*event = (struct event){
		.name = name,
		.type = attr.type,
		.config = attr.config,
		.config1 = attr.config1,
	};
	return 0;
}
