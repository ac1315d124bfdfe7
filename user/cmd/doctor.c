// SPDX-License-Identifier: GPL-2.0
/* layoutlab doctor: what this machine can measure, and how to get the rest. */
#include <unistd.h>

#include "measure/counters.h"
#include "cmd/output.h"
#include "report/report.h"
#include "report/terminal.h"
#include "study/result.h"

#define NAME_COLUMNS 16
#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage"

/* A check that has a @remedy is one that failed. */
static void add_check(json_t *checks, const char *name, const char *detail, const char *remedy)
{
	json_array_append_new(checks,
			      json_pack("{s:s, s:b, s:o, s:s?}", "name", name, "present", !remedy,
					"detail", json_text(detail), "remedy", remedy));
}

static int check_machine(json_t *checks)
{
	const struct machine *machine = machine_get();

	add_check(checks, "cpu", phrase("%s (CPU %d)", machine->cpu, machine->cpu_number), NULL);
	add_check(checks, "kernel", machine->kernel, NULL);
	add_check(checks, "memory", phrase("%s free", as_bytes((double)machine_free_bytes())),
		  NULL);
	if (machine->emulated)
		add_check(checks, "timing", "this is an emulator, so there are no verdicts",
			  "use real hardware, or: qemu -enable-kvm -cpu host");
	else
		add_check(checks, "timing", "not emulated", NULL);
	return 0;
}

static int check_caches(json_t *checks)
{
	const struct machine *machine = machine_get();

	if (!machine->nr_caches)
		add_check(checks, "sizes", "the kernel does not list the caches",
			  "state them: layoutlab model --cache, and give --count");
	for (u32 i = 0; i < machine->nr_caches; i++) {
		const struct cache *cache = &machine->caches[i];

		add_check(checks, phrase("L%u", cache->level),
			  phrase("%s, %u-byte lines%s", as_bytes((double)cache->bytes), cache->line,
				 cache->ways ? phrase(", %u ways", cache->ways) : ""),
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
static int check_pages(json_t *checks)
{
	struct ll_buffer buffer = {};

	add_check(checks, "base", as_bytes((double)sysconf(_SC_PAGESIZE)), NULL);
	if (!ll_host_map(&buffer, LL_HUGE_PAGE_BYTES, true) &&
	    buffer.page_size >= LL_HUGE_PAGE_BYTES)
		add_check(checks, "huge", as_bytes((double)buffer.page_size), NULL);
	else
		add_check(checks, "huge", "asked for one, and got base pages", huge_page_remedy());
	ll_host_unmap(&buffer);
	return 0;
}

static int check_variants(json_t *checks)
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

static int check_module(json_t *checks)
{
	g_autofree char *obstacle = kernel_backend_obstacle();
	g_auto(GStrv) lines = NULL;

	if (!obstacle) {
		add_check(checks, "layoutlab.ko", "loaded: samples run with preemption off", NULL);
		return 0;
	}
	lines = g_strsplit(obstacle, "\n  ", 2);
	add_check(checks, "layoutlab.ko", lines[0], lines[1] ?: "sudo modprobe layoutlab");
	return 0;
}

static const char *counter_detail(const json_t *figure)
{
	const char *caveat = text_at(figure, "caveat");

	return phrase("%s%s%s", as_list(tree_at(figure, "events")),
		      *caveat ? phrase("; %s", caveat) : "",
		      flag_at(figure, "omits_prefetches") ? "; leaves out prefetched lines" : "");
}

static int check_counters(json_t *checks)
{
	json_auto_t *result = json_pack("{s:{}}", "unavailable");
	struct counters *counters;
	int err = counters_new(&counters, &user_backend, result);

	if (err)
		return err;
	for (enum quantity quantity = 0; quantity < NR_QUANTITIES; quantity++) {
		const char *key = quantity_keys[quantity], *remedy;
		const char *obstacle = counters_obstacle(counters, quantity, &remedy);
		const json_t *figure = tree_at(tree_at(result, "counting.figures"), key);

		add_check(checks, key, obstacle ?: counter_detail(figure), remedy);
	}
	counters_delete(counters);
	return 0;
}

static const struct section {
	const char *key, *heading;
	int (*check)(json_t *checks);
} sections[] = {
	{ "system", "System", check_machine },	     { "caches", "Caches", check_caches },
	{ "pages", "Page sizes", check_pages },	     { "variants", "Variants", check_variants },
	{ "module", "Kernel module", check_module }, { "counters", "Counters", check_counters },
};

/* Neighbours that are missing for one reason share the lines that give it. */
static void draw_checks(struct page *page, const json_t *checks)
{
	json_auto_t *names = json_array();
	const json_t *check;

	for_each_item(check, checks) {
		const json_t *next = json_array_get(checks, check_index + 1);
		const char *detail = text_at(check, "detail");

		if (flag_at(check, "present")) {
			terminal_wrapped(page, NULL,
					 phrase("  yes  %-*s%s", *detail ? NAME_COLUMNS : 0,
						text_at(check, "name"), detail),
					 7 + NAME_COLUMNS);
			continue;
		}
		json_array_append(names, tree_at(check, "name"));
		if (!strcmp(detail, text_at(next, "detail")))
			continue;
		terminal_wrapped(page, NULL, phrase("  NO   %s: %s", as_list(names), detail), 7);
		terminal_wrapped(page, NULL, phrase("       %s", text_at(check, "remedy")), 7);
		json_array_clear(names);
	}
}

static void draw(GString *out, const json_t *findings)
{
	struct page page = { .out = out };

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		g_string_append_printf(out, "%s%s\n", i ? "\n" : "", sections[i].heading);
		draw_checks(&page, tree_at(findings, sections[i].key));
	}
}

static int check_format(bool *json)
{
	int err = output_check();

	if (err)
		return err;
	*json = !strcmp(output_format(), "json");
	if (!*json && strcmp(output_format(), "table") != 0)
		return bad_input("doctor has no %s output\n  Use --format table or --format json.",
				 output_format());
	return 0;
}

static int doctor(void)
{
	g_autoptr(GString) out = g_string_new(NULL);
	json_auto_t *findings = NULL;
	bool json;
	int err = check_format(&json) ?: machine_pin();

	if (err)
		return err;
	findings = json_pack("{s:i, s:s, s:o}", "format", RESULT_FORMAT, "kind", "doctor",
			     "machine", machine_json());
	for (size_t i = 0; i < ARRAY_SIZE(sections) && !err; i++) {
		json_object_set_new(findings, sections[i].key, json_array());
		err = sections[i].check(tree_at(findings, sections[i].key));
	}
	if (json)
		report_json(out, findings, false);
	else
		draw(out, findings);
	phrases_release();
	return err ?: output_text(out->str, out->len);
}

const struct command doctor_command = {
	.name = "doctor",
	.operands = "",
	.summary = "what this machine can measure, and how to get the rest",
	.example = "layoutlab doctor --format json",
	.tables = { output_options },
	.run = doctor,
};
