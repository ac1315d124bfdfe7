// SPDX-License-Identifier: GPL-2.0
/* The table of events against the kernel's own, and the choice of a row and a unit. */
#include <fnmatch.h>
#include <linux/perf_event.h>

#include "measure/events.h"
#include "support/cli.h"

#include "kselftest_harness.h"

/* A path in the kernel's tables, which scripts/pmu-events.sh unpacks. */
static char *in_tables(const char *arch, const char *name)
{
	g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "layoutlab", NULL);

	return g_build_filename(g_getenv("CACHE") ?: usual, "pmu-events", arch, name, NULL);
}

struct known_cpu {
	GRegex *id;
	const char *directory;
};

struct known_cpus {
	LIST_OF(struct known_cpu);
};

static struct known_cpus read_map(const char *arch)
{
	struct known_cpus cpus = {};
	char *text = NULL;

	g_file_get_contents(phrase_take(in_tables(arch, "mapfile.csv")), &text, NULL, NULL);
	for_each(line, names_split(phrase_take(text) ?: "", "\n")) {
		struct names cells = names_split(line, ",");

		/* Most patterns leave the stepping out. */
		if (cells.nr == 4 && *line != '#' && strcmp(cells.at[3], "core") == 0)
			list_add_new(pool_scratch(), cpus,
				     g_regex_new(phrase("^%s(-[05])?$", cells.at[0]), 0, 0, NULL),
				     cells.at[2]);
	}
	return cpus;
}

/* The kernel's directory for the CPU called @id, or NULL. */
static const char *directory_for(struct known_cpus cpus, const char *id)
{
	const struct known_cpu *cpu = list_find(each, cpus, g_regex_match(each->id, id, 0, NULL));

	return cpu ? cpu->directory : NULL;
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
	const char *own_unit = atom ? "cpu_atom" : "cpu_core";
	u64 code = U64_MAX;
	const json_t *entry;

	*event = (struct event){};
	for_each_item(entry, entries) {
		if (fnmatch(name, text_at(entry, "EventName"), 0) ||
		    (*text_at(entry, "Unit") && strcmp(text_at(entry, "Unit"), own_unit) != 0))
			continue;
		if (code != U64_MAX && code != hex_at(entry, "EventCode"))
			return false;
		code = hex_at(entry, "EventCode");
		/* x86 keeps the high bits of a code apart. */
		event->config |= tree_at(entry, "UMask") ? (code & 0xff) | code >> 8 << 32 : code;
		event->config |= hex_at(entry, "UMask") << 8 | hex_at(entry, "UMaskExt") << 40;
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

/* The CPUs from before Skylake and Zen 2, and the small cores of their time. */
#define OLD_X86 \
	"bonnell|broadwell|goldmont|haswell|ivy|jaketown|knights|nehalem|sandy|silvermont|westmere|zen1"

static bool has_small_cores(const json_t *entries)
{
	return item_with(entries, "Unit", "cpu_atom");
}

/* The map file's patterns for AMD are loose, so those rows' codes are checked by their names. */
static void check_x86(struct __test_metadata *_metadata, const struct cpu_id *id, const char *name,
		      GHashTable *checked)
{
	const struct cpu_events *row = events_for(id, &(struct pmu){});
	const struct cpu_events *small = events_for(id, &(struct pmu){ .atom = true });
	json_auto_t *entries = NULL;

	if (g_str_has_prefix(row->name, "Zen "))
		name = phrase("amdzen%s", row->name + strlen("Zen "));
	if (!g_hash_table_add(checked, (void *)phrase("%s %p %p", name, row, small)))
		return;
	entries = load_directory(phrase_take(in_tables("x86", name)));
	for (int atom = 0; atom <= has_small_cores(entries); atom++) {
		row = events_for(id, &(struct pmu){ .atom = atom });
		EXPECT_NE(NULL, row->vendor)
		TH_LOG("no row for %s's %s cores, model %#x", name, atom ? "small" : "big",
		       id->model);
		if (row->vendor)
			check_codes(_metadata, row, entries, name);
	}
}

TEST(every_x86_cpu_has_a_row_with_the_kernels_codes)
{
	g_autoptr(GHashTable) checked = g_hash_table_new(g_str_hash, g_str_equal);
	struct known_cpus cpus = read_map("x86");
	struct names seen = {};

	for (u32 n = 0; n < 2 * 32 * 256; n++) {
		struct cpu_id id = { .family = n / 256 % 32, .model = n % 256 };
		const char *name;

		g_strlcpy(id.vendor, n < 32 * 256 ? "GenuineIntel" : "AuthenticAMD",
			  sizeof(id.vendor));
		for (u32 stepping = 0; stepping <= 5; stepping += 5) {
			name = directory_for(cpus, phrase("%s-%u-%X-%u", id.vendor, id.family,
							  id.model, stepping));
			if (name && !names_have(seen, name))
				names_add(&seen, name);
			if (name && !g_regex_match_simple(OLD_X86, name, 0, 0))
				check_x86(_metadata, &id, name, checked);
		}
	}
	for_each(cpu, cpus) {
		EXPECT_TRUE(names_have(seen, cpu->directory))
		TH_LOG("no vendor, family and model that is tried here is %s", cpu->directory);
	}
	EXPECT_GE(g_hash_table_size(checked), 25);
}

TEST(every_arm_cpu_has_a_row_with_the_kernels_codes)
{
	g_autofree char *path = in_tables("arm64", "common-and-microarch.json");
	json_auto_t *common = json_load_file(path, 0, NULL);
	struct known_cpus cpus = read_map("arm64");

	ASSERT_GE(cpus.nr, 30);
	for_each(cpu, cpus) {
		u64 midr = g_ascii_strtoull(g_regex_get_pattern(cpu->id) + 1, NULL, 16);
		const struct cpu_id id = { "arm64", midr >> 24, midr >> 4 & 0xfff };
		const struct cpu_events *row = events_for(&id, &(struct pmu){});
		json_auto_t *entries =
			load_directory(phrase_take(in_tables("arm64", cpu->directory)));
		bool has_prefetches = item_with(entries, "ArchStdEvent", "L1D_CACHE_REFILL_HWPRF");
		bool counts_prefetches = false;

		ASSERT_NE(NULL, row->vendor) TH_LOG("no row for %s", cpu->directory);
		check_codes(_metadata, row, common, cpu->directory);
		for (const struct event *event = row->events; event->name; event++) {
			counts_prefetches |= event->quantities >> Q_PREFETCHES & 1;
			if (strstr(cpu->directory, "neoverse"))
				EXPECT_NE(NULL, item_with(entries, "ArchStdEvent", event->name));
		}
		EXPECT_EQ(has_prefetches, counts_prefetches) TH_LOG("in %s", cpu->directory);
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
		{ { "GenuineIntel", 6, 0xaa }, false, "Redwood Cove" },
		{ { "arm64", 0x6d, 0xd49 }, false, "Arm" },
		{ { "arm64", 0xc0, 0xac3 }, false, "Arm" },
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
	EXPECT_STREQ("cpu_atom", pmu.name);
	EXPECT_EQ(10, events_address(&raw, &pmu).type);
	EXPECT_EQ(10ULL << 32 | 1, events_address(&generic, &pmu).config);
	EXPECT_FALSE(pmu_find(&pmu, top, 16));
}

/* libpfm4 is made to know one kind of core, whose events have the type of the big cores' unit. */
TEST(a_named_event_is_never_another_cores)
{
	const struct pmu big = { PERF_TYPE_RAW, false, true, "cpu_core" };
	const struct pmu small = { 10, true, true, "cpu_atom" };
	struct diagnostics diagnostics __diagnostics = {};
	struct event event;

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	ASSERT_EQ(0, events_look_up(&diagnostics, &event, "L2_RQSTS:MISS", &big));
	EXPECT_EQ(0x3f24, event.config & 0xffff);
	ASSERT_EQ(-EINVAL, events_look_up(&diagnostics, &event, "L2_RQSTS:MISS", &small));
	EXPECT_NE(NULL,
		  strstr(diagnostics.entries.at[0]->cause, "another kind of core than cpu_atom"));
	EXPECT_EQ(-EINVAL, events_look_up(&diagnostics, &event, "skl::L2_RQSTS:MISS", &small));
}

TEST(a_raw_code_is_for_the_core_in_use)
{
	const struct pmu small = { 10, true, true, "cpu_atom" };
	struct diagnostics diagnostics __diagnostics = {};
	struct event event;

	ASSERT_EQ(0, events_look_up(&diagnostics, &event, "r0124", &small));
	EXPECT_EQ(10, events_address(&event, &small).type);
	EXPECT_EQ(0x124, event.config);
}

TEST_HARNESS_MAIN
