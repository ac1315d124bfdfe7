// SPDX-License-Identifier: GPL-2.0
/* layoutlab doctor: what this machine can measure, and how to get the rest. */
#include "cmd/doctor.h"
#include "cmd/options.h"
#include "cmd/output.h"
#include "measure/counters.h"
#include "report/report.h"
#include "report/terminal.h"
#include "study/describe.h"
#include "study/result.h"

#define NAME_COLUMNS 16
#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage"

struct check *doctor_add(struct checks *checks, const char *name, const char *detail,
			 const char *remedy)
{
	return list_add_new(pool_scratch(), *checks, name, phrase("%s", detail),
			    remedy ? phrase("%s", remedy) : NULL, !remedy);
}

static int check_machine(struct study *study, struct checks *checks)
{
	const struct machine *machine = study_machine(study);

	doctor_add(checks, "cpu", phrase("%s (CPU %d)", machine->cpu, machine->cpu_number), NULL);
	doctor_add(checks, "kernel", machine->kernel, NULL);
	doctor_add(checks, "memory", phrase("%s free", phrase_bytes((double)machine_free_bytes())),
		   NULL);
	if (machine->emulated)
		doctor_add(checks, "timing", "this is an emulator, so there are no verdicts",
			   "use real hardware, or: qemu -enable-kvm -cpu host");
	else
		doctor_add(checks, "timing", "not emulated", NULL);
	return 0;
}

static int check_caches(struct study *study, struct checks *checks)
{
	const struct machine *machine = study_machine(study);

	if (!machine->nr_caches)
		doctor_add(checks, "sizes", "the kernel does not list the caches",
			   "state them: layoutlab model --cache, and give --count");
	for (u32 i = 0; i < machine->nr_caches; i++) {
		const struct cache *cache = &machine->caches[i];

		doctor_add(checks, phrase("L%u", cache->level),
			   phrase("%s, %u-byte lines%s", phrase_bytes((double)cache->bytes),
				  cache->line, cache->ways ? phrase(", %u ways", cache->ways) : ""),
			   NULL);
	}
	return 0;
}

static const char *huge_page_remedy(void)
{
	g_autofree char *modes = NULL;

	if (!g_file_get_contents(THP_DIRECTORY "/enabled", &modes, NULL, NULL))
		return "boot a kernel with CONFIG_TRANSPARENT_HUGEPAGE=y";
	if (strstr(modes, "[never]"))
		return "echo madvise | sudo tee " THP_DIRECTORY "/enabled";
	return "echo 1 | sudo tee /proc/sys/vm/compact_memory";
}

/* The settings may promise what fragmented memory or a prctl withholds, so this asks for one. */
static int check_pages(struct study *study, struct checks *checks)
{
	struct ll_buffer buffer = {};

	doctor_add(checks, "base", phrase_bytes((double)machine_page_bytes(false)), NULL);
	if (!ll_host_map(&buffer, machine_page_bytes(true), true) &&
	    buffer.page_size >= LL_MIN_HUGE_PAGE_BYTES)
		doctor_add(checks, "huge", phrase_bytes((double)buffer.page_size), NULL);
	else
		doctor_add(checks, "huge", "asked for one, and got base pages", huge_page_remedy());
	ll_host_unmap(&buffer);
	return 0;
}

static int check_variants(struct study *study, struct checks *checks)
{
#define NATIVE_VARIANT(name) LL_VARIANT_##name,
	static const enum ll_variant variants[] = { LL_NATIVE_VARIANTS(NATIVE_VARIANT) };

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		bool has = ll_host_has_variant(variants[i]);

		doctor_add(checks, ll_variant_name(variants[i]), has ? "" : "this CPU lacks it",
			   has ? NULL : "use a CPU that has it; in a guest: -cpu host");
	}
	return 0;
}

static int check_module(struct study *study, struct checks *checks)
{
	struct diagnostics obstacles __diagnostics = {};

	if (!kernel_backend_check(&obstacles))
		doctor_add(checks, "layoutlab.ko", "loaded: samples run with preemption off", NULL);
	for_each(obstacle, obstacles.entries)
		doctor_add(checks, "layoutlab.ko", obstacle->cause, obstacle->remedy);
	return 0;
}

static const char *counter_detail(const struct counted_events *figure)
{
	return phrase("%s%s%s", phrase_list(figure->events),
		      figure->caveat ? phrase("; %s", figure->caveat) : "",
		      figure->omits_prefetches ? "; leaves out prefetched lines" : "");
}

static int check_counters(struct study *study, struct checks *checks)
{
	struct result result __cleared = {};
	struct counters *counters;
	int err = counters_new(&counters, study, NULL, &user_backend, &result);

	if (err)
		return err;
	for (enum quantity quantity = 0; quantity < NR_QUANTITIES; quantity++) {
		const char *key = quantity_keys[quantity], *remedy;
		const char *obstacle = counters_obstacle(counters, quantity, &remedy);
		const struct counted_events *figure = list_with(result.counting.figures, name, key);

		doctor_add(checks, key, obstacle ?: counter_detail(figure), remedy);
	}
	return 0;
}

static const struct check_group {
	const char *key, *heading;
	int (*check)(struct study *study, struct checks *checks);
	/* Only --check has it. */
	bool thorough;
} sections[] = {
	{ "system", "System", check_machine },
	{ "caches", "Caches", check_caches },
	{ "pages", "Page sizes", check_pages },
	{ "variants", "Variants", check_variants },
	{ "module", "Kernel module", check_module },
	{ "counters", "Counters", check_counters },
	{ "identity", "For a bug report", doctor_identify, true },
	{ "variant_runs", "The built-in loops, in each backend and variant", doctor_run_variants,
	  true },
	{ "calibration", "Counters against known answers", doctor_calibrate, true },
	{ "against_model", "Counters against the model, in a random order",
	  doctor_compare_with_model, true },
};

/* Neighbours that are missing for one reason share the lines that give it. */
static void draw_checks(struct page *page, struct checks checks)
{
	struct names names = {};

	for_each(check, checks) {
		if (check->present) {
			terminal_wrapped(page, NULL,
					 phrase("  yes  %-*s%s", *check->detail ? NAME_COLUMNS : 0,
						check->name, check->detail),
					 7 + NAME_COLUMNS);
			continue;
		}
		names_add(&names, check->name);
		if (check_at[1] && !strcmp(check->detail, check_at[1]->detail))
			continue;
		terminal_wrapped(page, NULL,
				 phrase("  %-4s %s: %s", check->wrong ? "FAIL" : "NO",
					phrase_list(names), check->detail),
				 7);
		terminal_wrapped(page, NULL, phrase("       %s", check->remedy), 7);
		names = (struct names){};
	}
}

static void draw(GString *out, const struct checks *checks)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections) && checks[i].nr; i++) {
		g_string_append_printf(out, "%s%s\n", i ? "\n" : "", sections[i].heading);
		draw_checks(&(struct page){ .out = out }, checks[i]);
	}
}

static void save(struct study *study, GString *out, const struct checks *checks)
{
	static const struct key check_keys[] = {
		KEY(check, name),   KEY(check, present),
		KEY(check, detail), KEY(check, remedy, NULLABLE),
		KEY(check, wrong),  {},
	};
	static const struct key section_keys[] = { { "", 0, KEY_LIST, .keys = check_keys }, {} };
	struct result_machine machine = {};
	json_auto_t *document = NULL;

	describe_machine(study, &machine, pool_scratch());
	document = json_pack("{si ss so}", "format", RESULT_FORMAT, "kind", "doctor", "machine",
			     keys_save(format_machine_keys, &machine, 0));
	for (size_t i = 0; i < ARRAY_SIZE(sections) && checks[i].nr; i++)
		json_object_set_new(document, sections[i].key,
				    keys_save(section_keys, &checks[i], 0));
	report_json(out, document);
}

static int check_format(struct study *study)
{
	if (names_have(names_of("table", "json"), output_format(study)))
		return 0;
	return bad_input(&study->diagnostics,
			 phrase("doctor has no %s output", output_format(study)),
			 "Use --format table or --format json.");
}

static int doctor(struct study *study, const struct options *options)
{
	g_autoptr(GString) out = g_string_new(NULL);
	struct checks checks[ARRAY_SIZE(sections)] = {};
	int err = study_pin(study);
	size_t nr_wrong = 0;

	for (size_t i = 0; i < ARRAY_SIZE(sections) && !err; i++) {
		if (!sections[i].thorough || options->doctor.check)
			err = sections[i].check(study, &checks[i]);
		nr_wrong += list_select(each, checks[i], each->wrong).nr;
	}
	if (err)
		return err;
	if (!strcmp(output_format(study), "json"))
		save(study, out, checks);
	else
		draw(out, checks);
	err = output_text(study, out->str, out->len);
	if (err || !nr_wrong)
		return err;
	return fail(&study->diagnostics, phrase("%s failed", phrase_plural(nr_wrong, "check")));
}

static const struct option_row doctor_options[] = {
	{ "check", 0, NULL, "also run every variant, and test each counter against known answers",
	  option_flag, OPTION(doctor.check) },
	{},
};

const struct command doctor_command = {
	.name = "doctor",
	.summary = "what this machine can measure, and how to get the rest",
	.example = "layoutlab doctor --format json",
	.tables = { doctor_options, options_for_output },
	.check = check_format,
	.run = doctor,
};
