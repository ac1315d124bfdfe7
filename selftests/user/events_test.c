// SPDX-License-Identifier: GPL-2.0
/* The table of events against the kernel's own, and the choice of a row and a unit. */
#include <fnmatch.h>
#include <linux/perf_event.h>

#include "measure/events.h"
#include "support/cli.h"

#include "kselftest_harness.h"

#define NR_NEOVERSE_PARTS 4

static const u32 neoverse_parts[NR_NEOVERSE_PARTS] = { 0xd0c, 0xd40, 0xd49, 0xd4f };

/* A path in the kernel's tables, which scripts/kit.sh unpacks. */
static char *in_tables(const char *arch, const char *name)
{
	g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "layoutlab", NULL);

	return g_build_filename(g_getenv("CACHE") ?: usual, "kit/tools/perf/pmu-events/arch", arch,
				name, NULL);
}

/* The kernel's directory for the CPU called @id in @arch's map file, or NULL. */
static char *directory_for(const char *arch, const char *id)
{
	g_autofree char *path = in_tables(arch, "mapfile.csv");
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	if (!g_file_get_contents(path, &text, NULL, NULL))
		return NULL;
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) cells = g_strsplit(*line, ",", -1);
		g_autofree char *pattern = NULL;

		if (g_strv_length(cells) != 4 || **line == '#')
			continue;
		/* Most patterns leave the stepping out. */
		pattern = g_strdup_printf("^%s(-0)?$", cells[0]);
		if (g_regex_match_simple(pattern, id, 0, 0))
			return in_tables(arch, cells[2]);
	}
	return NULL;
}

static json_t *load_directory(const char *directory)
{
	g_autoptr(GDir) files = g_dir_open(directory, 0, NULL);
	json_t *entries = json_array();
	const char *name;

	while (files && (name = g_dir_read_name(files))) {
		g_autofree char *path = g_build_filename(directory, name, NULL);
		json_auto_t *file = strstr(name, "uncore") ? NULL : json_load_file(path, 0, NULL);

		json_array_extend(entries, file);
	}
	return entries;
}

static u64 hex_at(const json_t *entry, const char *key)
{
	return g_ascii_strtoull(text_at(entry, key), NULL, 0);
}

/* What the kernel makes of a name, or false if it has none such, or several event codes for it. */
static bool encode(const json_t *entries, const char *name, bool atom, struct event *event)
{
	const char *other_unit = atom ? "cpu_core" : "cpu_atom";
	u64 code = U64_MAX;
	const json_t *entry;

	*event = (struct event){};
	for_each_item(entry, entries) {
		if (fnmatch(name, text_at(entry, "EventName"), 0) ||
		    !strcmp(text_at(entry, "Unit"), other_unit))
			continue;
		if (code != U64_MAX && code != hex_at(entry, "EventCode"))
			return false;
		code = hex_at(entry, "EventCode");
		event->config |= (code & 0xff) | hex_at(entry, "UMask") << 8 | code >> 8 << 32;
		event->config1 |= hex_at(entry, "MSRValue");
	}
	return code != U64_MAX;
}

static void check_codes(struct __test_metadata *_metadata, const struct cpu_events *row,
			const json_t *entries, const char *directory)
{
	for (const struct event *event = row->events; event->name; event++) {
		struct event theirs;

		EXPECT_TRUE(encode(entries, event->name, row->atom, &theirs) &&
			    theirs.config == event->config && theirs.config1 == event->config1)
		TH_LOG("%s: %s is %#llx/%#llx in %s", row->name, event->name, theirs.config,
		       theirs.config1, directory);
	}
}

/* The map file's patterns for AMD are loose, so those rows go by their names. */
static char *x86_directory(const struct cpu_events *row, u32 model)
{
	g_autofree char *id = g_strdup_printf("%s-%u-%X-0", row->vendor, row->family, model);
	g_autofree char *zen = g_strconcat("amdzen", row->name + strlen("Zen "), NULL);

	return g_str_has_prefix(row->name, "Zen ") ? in_tables("x86", zen) :
						     directory_for("x86", id);
}

TEST(x86_codes_are_the_kernels)
{
	u32 checked = 0;

	for (const struct cpu_events *row = cpu_events; row->vendor; row++) {
		g_autofree char *last = NULL;

		for (const struct model_range *range = row->models;
		     range->last && strcmp(row->vendor, "arm64") != 0; range++) {
			g_autofree char *directory = x86_directory(row, range->last);
			json_auto_t *entries = NULL;

			ASSERT_NE(NULL, directory);
			if (!g_strcmp0(directory, last))
				continue;
			entries = load_directory(directory);
			check_codes(_metadata, row, entries, directory);
			g_free(last);
			last = g_steal_pointer(&directory);
			checked++;
		}
	}
	EXPECT_GE(checked, 15);
}

TEST(arm_codes_are_the_kernels)
{
	g_autofree char *path = in_tables("arm64", "common-and-microarch.json");
	json_auto_t *common = json_load_file(path, 0, NULL);

	for (u32 i = 0; i < NR_NEOVERSE_PARTS; i++) {
		const struct cpu_id id = { "arm64", 0x41, neoverse_parts[i] };
		const struct cpu_events *row = events_for(&id, &(struct pmu){});
		g_autofree char *midr = g_strdup_printf("0x00000000410f%x0", id.model);
		g_autofree char *directory = directory_for("arm64", midr);
		json_auto_t *entries = NULL;

		ASSERT_NE(NULL, directory);
		ASSERT_NE(NULL, row->vendor);
		entries = load_directory(directory);
		check_codes(_metadata, row, common, directory);
		for (const struct event *event = row->events; event->name; event++)
			EXPECT_NE(NULL, item_with(entries, "ArchStdEvent", event->name));
	}
}

TEST(each_cpu_gets_its_row)
{
	static const struct {
		struct cpu_id id;
		bool atom;
		const char *row;
	} cases[] = {
		{ { "GenuineIntel", 6, 0x55 }, false, "Skylake" },
		{ { "GenuineIntel", 6, 0x97 }, false, "Golden Cove" },
		{ { "GenuineIntel", 6, 0x97 }, true, "Gracemont" },
		{ { "GenuineIntel", 6, 0xaa }, false, "generic" },
		{ { "GenuineIntel", 6, 0x3c }, false, "generic" },
		{ { "AuthenticAMD", 0x17, 0x01 }, false, "generic" },
		{ { "AuthenticAMD", 0x19, 0x00 }, false, "Zen 3" },
		{ { "AuthenticAMD", 0x19, 0x11 }, false, "Zen 4" },
		{ { "AuthenticAMD", 6, 0x55 }, false, "generic" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(
			cases[i].row,
			events_for(&cases[i].id, &(struct pmu){ .atom = cases[i].atom })->name);
}

static void write_file(const char *top, const char *unit, const char *name, const char *text)
{
	g_autofree char *directory = g_build_filename(top, unit, NULL);
	g_autofree char *path = g_build_filename(directory, name, NULL);

	g_mkdir_with_parents(directory, 0700);
	g_file_set_contents(path, text, -1, NULL);
}

TEST(a_hybrid_cpu_counts_on_the_unit_of_its_core)
{
	const struct event raw = { .type = PERF_TYPE_RAW, .config = 0x3c };
	const struct event generic = { .type = PERF_TYPE_HARDWARE, .config = 1 };
	const char *top = scratch_path("units");
	struct pmu pmu;

	write_file(top, "uncore_imc", "cpumask", "0\n");
	write_file(top, "uncore_imc", "type", "12\n");
	EXPECT_FALSE(pmu_find(&pmu, top, 0));

	write_file(top, "cpu_core", "cpus", "0-11\n");
	write_file(top, "cpu_core", "type", "4\n");
	write_file(top, "cpu_atom", "cpus", "12-15,18\n");
	write_file(top, "cpu_atom", "type", "10\n");
	EXPECT_TRUE(pmu_find(&pmu, top, 11));
	EXPECT_FALSE(pmu.atom);
	EXPECT_EQ(4, events_address(&raw, &pmu).type);
	EXPECT_TRUE(pmu_find(&pmu, top, 18));
	EXPECT_TRUE(pmu.atom);
	EXPECT_EQ(10, events_address(&raw, &pmu).type);
	EXPECT_EQ(10ULL << 32 | 1, events_address(&generic, &pmu).config);
	EXPECT_FALSE(pmu_find(&pmu, top, 16));
}

TEST_HARNESS_MAIN
