// SPDX-License-Identifier: GPL-2.0
/*
 * The running kernel's structs against pahole's account of them. It takes some well-known ones and
 * a sample of the rest; with ALL_STRUCTS=1 in the environment it takes every one, in some minutes.
 */
#include <unistd.h>

#include "support/cli.h"

#include <kselftest_harness.h>

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define SAMPLE_ONE_IN 200

/* A member of the struct itself, not of a struct or union inside it. */
#define MEMBER                                                                                                                         \
	"^\t(?:\\S.*?)?\?(?:\\(\\*+(\\w+)(?:\\[\\d*\\])*\\).*|[ *](\\w+)(?:\\[\\d*\\])*(?::(\\d+))?|[} ])(?: __attribute__\\(.*\\))?;" \
	" +/\\* +(\\d+)(?:: *(\\d+))? +(\\d+) \\*/$"

static u64 group_number(const GMatchInfo *match, int group)
{
	g_autofree char *text = g_match_info_fetch(match, group);

	return g_ascii_strtoull(text ?: "", NULL, 10);
}

static bool has_bit_field(const struct experiment *experiment, const char *name, u64 bit, u64 width)
{
	for (u32 f = 0; f < experiment->record.nr_fields; f++) {
		for (u32 i = 0; i < experiment->members[f].nr_bit_fields; i++) {
			const struct bit_field *bits = &experiment->members[f].bit_fields[i];

			if (!strcmp(bits->name, name) && bits->width == width &&
			    8ULL * experiment->record.fields[f].offset + bits->offset == bit)
				return true;
		}
	}
	return false;
}

/* The fields that answer to @name lie in the member. Unless it is a struct, one is all of it. */
static bool has_member(const struct ll_record *record, const char *name, u64 offset, u64 size)
{
	u32 found = 0;

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (!ll_field_matches(field, name, strlen(name)))
			continue;
		if (field->offset < offset || field->offset + field->size > offset + size)
			return false;
		if (!strcmp(field->name, name) && (field->offset != offset || field->size != size))
			return false;
		found++;
	}
	return found;
}

/* Clears the bytes that the matched member takes. */
static bool check_member(const struct experiment *experiment, const GMatchInfo *match, u8 *holes)
{
	g_autofree char *function = g_match_info_fetch(match, 1);
	g_autofree char *plain = g_match_info_fetch(match, 2);
	const char *name = *function ? function : plain;
	u64 width = group_number(match, 3), offset = group_number(match, 4),
	    size = group_number(match, 6);
	u64 bit = 8 * offset + group_number(match, 5);

	if (offset >= experiment->record.size)
		return !size;
	memset(holes + offset, 0,
	       MIN(MAX(size, ll_div_up(bit + width, 8) - offset),
		   experiment->record.size - offset));
	if (width)
		return has_bit_field(experiment, name, bit, width);
	return !*name || !size || has_member(&experiment->record, name, offset, size);
}

/* @text is pahole's, from "NAME {" on. */
static bool agrees(const GRegex *member, const char *name, const char *text)
{
	struct experiment *experiment __experiment = experiment_of("btf:%s", name);
	const struct ll_record *record = &experiment->record;
	g_autofree char *size = g_strdup_printf("\n\t/* size: %u,", record->size);
	g_autofree u8 *holes = memset(g_malloc(record->size), 1, record->size);
	g_autoptr(GMatchInfo) match = NULL;
	bool agreed = strstr(text, size);

	for (g_regex_match(member, text, 0, &match); agreed && g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		agreed = check_member(experiment, match, holes);
	/* A struct of unnamed bit-fields has no members, and is given one field. */
	for (u32 f = 0; f < record->nr_fields && !strstr(text, " members: 0 "); f++)
		agreed &= !memchr(holes + record->fields[f].offset, 1, record->fields[f].size);
	return agreed;
}

static bool is_taken(const char *name)
{
	static const char *const always[] = { "task_struct", "tcp_sock", "sk_buff", "page", NULL };

	return getenv("ALL_STRUCTS") || g_strv_contains(always, name) ||
	       !(g_str_hash(name) % SAMPLE_ONE_IN);
}

FIXTURE(kernel){};

FIXTURE_SETUP(kernel)
{
	if (access(KERNEL_BTF, R_OK))
		SKIP(return, "this kernel has no BTF");
}

FIXTURE_TEARDOWN(kernel)
{
}

TEST_F_TIMEOUT(kernel, offsets_sizes_and_holes, 900)
{
	g_autoptr(GRegex) member = g_regex_new(MEMBER, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct run run __run = {};
	g_auto(GStrv) structs = NULL;
	u32 nr_checked = 0;

	run = shell("pahole " KERNEL_BTF " 2>/dev/null");
	structs = g_regex_split_simple("^(struct|union) ", run.out, G_REGEX_MULTILINE | G_REGEX_RAW,
				       0);
	ASSERT_NE(NULL, structs[0]);
	/* Each keyword, then what follows it. */
	for (char **pair = structs + 1; *pair; pair += 2) {
		const char *text = pair[1];
		char *name = g_strndup(text, strcspn(text, " "));

		/* Of several definitions, both programs give the first one first. */
		if (!g_hash_table_add(seen, name) || !strcmp(pair[0], "union") || !is_taken(name) ||
		    strstr(text, "\n\t/* size: 0,"))
			continue;
		EXPECT_TRUE(agrees(member, name, text))
		TH_LOG("struct %s", name);
		nr_checked++;
	}
	TH_LOG("%u structs", nr_checked);
	EXPECT_GT(nr_checked, 4);
}

TEST_F(kernel, a_fast_path_in_tcp_sock)
{
	json_auto_t *result = NULL;

	result = cli_json(
		"model btf:tcp_sock --loop ack,read=snd_una+rcv_nxt,write=sk_rcvbuf -n 1024 --layout split");
	EXPECT_EQ(1024 * 12 / 64, number_at(row_of(result, "ack", "split"), "model.lines"));
	EXPECT_TRUE(cli_refuses(2, "tcp_sock", "show btf:tcp_sok"));
}

TEST_HARNESS_MAIN
