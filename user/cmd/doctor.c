// SPDX-License-Identifier: GPL-2.0
/* layoutlab doctor: what this machine can measure, and how to get the rest. */
#include <unistd.h>

#include "cmd/options.h"
#include "cmd/output.h"
#include "measure/counters.h"
#include "report/report.h"
#include "report/terminal.h"
#include "study/describe.h"
#include "study/result.h"

#define NAME_COLUMNS 16
#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage"

struct check {
	const char *name, *detail;
	/* Set if the check failed. */
	const char *remedy;
	bool present;
};

struct checks {
	LIST_OF(struct check);
};

static void add_check(struct checks *checks, const char *name, const char *detail,
		      const char *remedy)
{
	list_add_new(pool_scratch(), *checks, name, phrase("%s", detail),
		     remedy ? phrase("%s", remedy) : NULL, !remedy);
}

static int check_machine(struct study *study, struct checks *checks)
{
	const struct machine *machine = study_machine(study);

	add_check(checks, "cpu", phrase("%s (CPU %d)", machine->cpu, machine->cpu_number), NULL);
	add_check(checks, "kernel", machine->kernel, NULL);
	add_check(checks, "memory", phrase("%s free", phrase_bytes((double)machine_free_bytes())),
		  NULL);
	if (machine->emulated)
		add_check(checks, "timing", "this is an emulator, so there are no verdicts",
			  "use real hardware, or: qemu -enable-kvm -cpu host");
	else
		add_check(checks, "timing", "not emulated", NULL);
	return 0;
}

static int check_caches(struct study *study, struct checks *checks)
{
	const struct machine *machine = study_machine(study);

	if (!machine->nr_caches)
		add_check(checks, "sizes", "the kernel does not list the caches",
			  "state them: layoutlab model --cache, and give --count");
	for (u32 i = 0; i < machine->nr_caches; i++) {
		const struct cache *cache = &machine->caches[i];

		add_check(checks, phrase("L%u", cache->level),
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

	add_check(checks, "base", phrase_bytes((double)sysconf(_SC_PAGESIZE)), NULL);
	if (!ll_host_map(&buffer, LL_HUGE_PAGE_BYTES, true) &&
	    buffer.page_size >= LL_HUGE_PAGE_BYTES)
		add_check(checks, "huge", phrase_bytes((double)buffer.page_size), NULL);
	else
		add_check(checks, "huge", "asked for one, and got base pages", huge_page_remedy());
	ll_host_unmap(&buffer);
	return 0;
}

static int check_variants(struct study *study, struct checks *checks)
{
#define NATIVE_VARIANT(name) LL_VARIANT_##name,
	static const enum ll_variant variants[] = { LL_NATIVE_VARIANTS(NATIVE_VARIANT) };

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		bool has = ll_host_has_variant(variants[i]);

		add_check(checks, ll_variant_name(variants[i]), has ? "" : "this CPU lacks it",
			  has ? NULL : "use a CPU that has it; in a guest: -cpu host");
	}
	return 0;
}

static int check_module(struct study *study, struct checks *checks)
{
	struct diagnostics obstacles __diagnostics = {};

	if (!kernel_backend_check(&obstacles))
		add_check(checks, "layoutlab.ko", "loaded: samples run with preemption off", NULL);
	for_each(obstacle, obstacles.entries)
		add_check(checks, "layoutlab.ko", obstacle->cause, obstacle->remedy);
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
	struct result result __result = {};
	struct counters *counters;
	int err = counters_new(&counters, study, NULL, &user_backend, &result);

	if (err)
		return err;
	for (enum quantity quantity = 0; quantity < NR_QUANTITIES; quantity++) {
		const char *key = quantity_keys[quantity], *remedy;
		const char *obstacle = counters_obstacle(counters, quantity, &remedy);
		const struct counted_events *figure = list_with(result.counting.figures, name, key);

		add_check(checks, key, obstacle ?: counter_detail(figure), remedy);
	}
	return 0;
}

static const struct check_group {
	const char *key, *heading;
	int (*check)(struct study *study, struct checks *checks);
} sections[] = {
	{ "system", "System", check_machine },	     { "caches", "Caches", check_caches },
	{ "pages", "Page sizes", check_pages },	     { "variants", "Variants", check_variants },
	{ "module", "Kernel module", check_module }, { "counters", "Counters", check_counters },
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
				 phrase("  NO   %s: %s", phrase_list(names), check->detail), 7);
		terminal_wrapped(page, NULL, phrase("       %s", check->remedy), 7);
		names = (struct names){};
	}
}

static void draw(GString *out, const struct checks *checks)
{
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		g_string_append_printf(out, "%s%s\n", i ? "\n" : "", sections[i].heading);
		draw_checks(&(struct page){ .out = out }, checks[i]);
	}
}

static void save(struct study *study, GString *out, const struct checks *checks)
{
	static const struct key check_keys[] = {
		KEY(check, name),
		KEY(check, present),
		KEY(check, detail),
		KEY(check, remedy, NULLABLE),
		{},
	};
	static const struct key section_keys[] = { { "", 0, KEY_LIST, .keys = check_keys }, {} };
	struct result_machine machine = {};
	json_auto_t *document = NULL;

	describe_machine(study, &machine, pool_scratch());
	document = json_pack("{si ss so}", "format", RESULT_FORMAT, "kind", "doctor", "machine",
			     keys_save(format_machine_keys, &machine, 0));
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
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

	for (size_t i = 0; i < ARRAY_SIZE(sections) && !err; i++)
		err = sections[i].check(study, &checks[i]);
	if (err)
		return err;
	if (!strcmp(output_format(study), "json"))
		save(study, out, checks);
	else
		draw(out, checks);
	return output_text(study, out->str, out->len);
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "what this machine can measure, and how to get the rest",
	.example = "layoutlab doctor --format json",
	.tables = { options_for_output },
	.check = check_format,
	.run = doctor,
};
