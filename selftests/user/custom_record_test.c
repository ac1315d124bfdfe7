// SPDX-License-Identifier: GPL-2.0
/* The module, given what the kernel backend writes to it, lays a record out as the CLI does. */
#include "support/cli.h"

/* Both sides' spelling is their own, so it is taken from the source. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "custom.c"
#include "measure/kernel.c"
#include "words.c"
/* NOLINTEND(bugprone-suspicious-include) */

#include "kselftest_harness.h"

static const char declaration[] =
	"struct r { struct { char x, y; } base; char c; long put; char pad[48];\n"
	"int i; struct { char p; long q; char end; } in; unsigned f:1; long get; char d; long tail[1]; };\n";

static int type_in(struct ll_custom *custom, const struct ll_record *record)
{
	g_autofree char *size = g_strdup_printf("%u:%u", record->size, record->align);
	g_autoptr(GString) fields = g_string_new(NULL);
	struct ll_error error;

	for (u32 f = 0; f < record->nr_fields; f++) {
		g_autofree char *word = field_word(&record->fields[f]);

		g_string_append_printf(fields, "%s%s", f ? " " : "", word);
	}
	return ll_custom_fields(custom, fields->str, &error) ?:
		       ll_custom_record_size(custom, size, &error);
}

TEST(nested_structs_pins_zones_and_bars_reach_the_module)
{
	struct experiment *experiment __experiment = experiment_of(
		"%s --layout sorted --layout soa --layout 'struct:|base,put,c,pad|get,in,*' --layout 'struct:in.p|in.q,*' --layout 'c,put/|d,get/|*'",
		scratch_file("r.c", declaration));
	const struct ll_record *record = &experiment->record;
	struct ll_custom custom = {};

	ASSERT_EQ(0, type_in(&custom, record));
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *ours = experiment->layouts[i];
		g_autofree char *name = ours->custom ? grouping_by_index(ours, record->nr_fields) :
						       g_strdup(ours->name);
		struct ll_layout *theirs;
		struct ll_error error;

		ASSERT_EQ(0, ll_layout_new(&theirs, &custom.record, name, &error));
		EXPECT_EQ(ll_layout_bytes(ours, 1), ll_layout_bytes(theirs, 1)) TH_LOG("%s", name);
		for (u32 f = 0; f < record->nr_fields; f++)
			EXPECT_EQ(ours->places[f].offset, theirs->places[f].offset)
		TH_LOG("%s", name);
		ll_layout_delete(theirs);
	}
	ll_custom_release(&custom);
}

TEST(a_nested_struct_must_hold_its_field)
{
	static const char *const bad[] = { "8(8:8@8)", "8 8(16:8@0)", "8@8(8:8@0)", "8@4(16:8@4)",
					   "8(8:3@0)", "8(8:8@0",     "8|!" };

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		g_autofree char *text = g_strdup(bad[i]);
		struct ll_custom custom = {};
		struct ll_error error;

		EXPECT_EQ(-EINVAL, ll_custom_fields(&custom, text, &error)) TH_LOG("%s", bad[i]);
		ll_custom_release(&custom);
	}
}

TEST_HARNESS_MAIN
