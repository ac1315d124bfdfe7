// SPDX-License-Identifier: GPL-2.0
/*
 * The loops, as this kernel's compiler built them. The module checks each layout and variant against
 * a plain loop, and fails a run in which one differs.
 */
#include "fixture.h"

#include <fcntl.h>
#include <sys/syscall.h>

#ifdef __aarch64__
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

#define QUICK "count=203;samples=1"
#define FEW_LAYOUTS "aos soa aosoa8"

/* Whether there are @nr_results results, and each loop has one checksum in all its layouts. */
static bool checksums_agree(int nr_results)
{
	char *output = shell("cd " SYSFS "/results; set -- */*; [ $# = %d ] && set -- * && %s",
			     nr_results,
			     "[ $(cat */*/checksum | uniq | grep -c '^[0-9a-f]\\{16\\}$') = $# ]");

	free(output);
	return output;
}

MODULE_TEST(every_named_layout_gives_one_checksum)
{
	ASSERT_EQ(
		0,
		configure(
			QUICK ";experiment=point;loop=dot_pair;layouts=default %s;command=run",
			"soa-unstaggered aosoa8-padded aosoa16-padded pointers pointers-shuffled"));
	EXPECT_TRUE(checksums_agree(12));
	EXPECT_STREQ("0", get("results/dot_pair/pointers/described"));
	EXPECT_EQ(202, get_number("results/dot_pair/soa/records"));
}

MODULE_TEST(every_builtin_runs_in_an_order_of_its_own)
{
	static const struct {
		const char *experiment, *loop, *order;
		int records;
	} cases[] = {
		{ "particle8", "move", "sequential", 203 },
		{ "particle6", "update_xy", "stride:7", 29 },
		{ "counters", "bump", "random", 203 },
		{ "order", "sum_if", "chase", 203 },
	};

	ASSERT_EQ(0, configure(QUICK ";layouts=" FEW_LAYOUTS));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, configure("experiment=%s;loop=%s;order=%s;command=run",
				       cases[i].experiment, cases[i].loop, cases[i].order));
		EXPECT_TRUE(checksums_agree(3));
		EXPECT_EQ(cases[i].records, get_number("results/%s/soa/records", cases[i].loop));
	}
}

MODULE_TEST(a_packed_custom_record_runs_in_every_order)
{
	static const char *const orders[] = { "sequential", "stride:2", "random", "chase" };

	ASSERT_EQ(0, configure(QUICK
			       ";experiment=custom;fields=1i 8f:1 3 72:1 4i@100;record_size=112:16;"
			       "reads=0-1,4;writes=1 3;first_field=4;layouts=" FEW_LAYOUTS));
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		ASSERT_EQ(0, configure("order=%s;pair=%zu;command=run", orders[i], i % 2));
		EXPECT_TRUE(checksums_agree(3));
	}
}

static bool cpu_has(const char *variant)
{
#ifdef __aarch64__
	return !strcmp(variant, "neon") && (getauxval(AT_HWCAP) & HWCAP_ASIMD);
#else
	return !strcmp(variant, "sse2") ||
	       (!strcmp(variant, "avx2") && __builtin_cpu_supports("avx2")) ||
	       (!strcmp(variant, "avx512") && __builtin_cpu_supports("avx512vl"));
#endif
}

MODULE_TEST(each_variant_of_this_cpu_gives_the_scalar_checksum)
{
	static const char *const variants[] = { "sse2", "avx2", "avx512", "neon" };
	char scalar[32];

	ASSERT_EQ(0, configure(QUICK ";loop=move;layouts=soa;irqs=off;variant=scalar;command=run"));
	snprintf(scalar, sizeof(scalar), "%.20s", get("results/move/soa/checksum"));
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		EXPECT_EQ(cpu_has(variants[i]) ? 0 : EOPNOTSUPP, put("variant", "%s", variants[i]));
		if (!cpu_has(variants[i]))
			continue;
		ASSERT_EQ(0, configure("command=run"));
		EXPECT_STREQ(variants[i], get("results/move/soa/variant"));
		EXPECT_STREQ(scalar, get("results/move/soa/checksum"));
	}
	ASSERT_EQ(0, configure("seed=2;command=run"));
	EXPECT_STRNE(scalar, get("results/move/soa/checksum"));
}

struct registers {
	unsigned char bytes[512];
};

/* A write system call, with nothing between it and the loads and stores of the vector registers. */
#ifdef __aarch64__
#define LOW "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define HIGH "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define EACH(instruction) ".irp n," LOW "," HIGH "\n" instruction "\n.endr\n"

static long write_amid(struct registers *registers, int fd, const char *text, size_t len)
{
	register long result asm("x0") = fd;
	register const char *buffer asm("x1") = text;
	register size_t count asm("x2") = len;
	register long number asm("x8") = SYS_write;

	asm volatile(EACH("ldr q\\n, [%4, 16 * \\n]") "svc 0\n" EACH("str q\\n, [%4, 16 * \\n]")
		     : "+r"(result)
		     : "r"(buffer), "r"(count), "r"(number), "r"(registers)
		     : "memory", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10",
		       "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21",
		       "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
	return result;
}
#else
#define EACH(instruction) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction "\n.endr\n"
#define VECTORS                                                                                  \
	"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
		"xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#define WRITE_AMID(move, name)                                                            \
	asm volatile(EACH(move " 32*\\n(%4), %%" name                                     \
			       "\\n") "syscall\n" EACH(move " %%" name "\\n, 32*\\n(%4)") \
		     : "+a"(result)                                                       \
		     : "D"((long)fd), "S"(text), "d"(len), "b"(registers)                 \
		     : "memory", "rcx", "r11", VECTORS)

static long write_amid(struct registers *registers, int fd, const char *text, size_t len)
{
	long result = SYS_write;

	if (__builtin_cpu_supports("avx"))
		WRITE_AMID("vmovdqu", "ymm");
	else
		WRITE_AMID("movdqu", "xmm");
	return result;
}
#endif

MODULE_TEST(a_sample_leaves_the_vector_registers_intact)
{
	static const char command[] = "sample 0 100";
	struct registers before, after;
	int fd = open(SYSFS "/command", O_WRONLY);

	for (size_t i = 0; i < sizeof(before.bytes); i++)
		before.bytes[i] = i * 7 + i / 256 + 1;
	after = before;
	ASSERT_EQ(0, configure(QUICK ";loop=move;layouts=soa;command=prepare;command=warm"));
	EXPECT_EQ(strlen(command), write_amid(&after, fd, command, strlen(command)));
	EXPECT_EQ(100 * 203, get_number("last/sample_records"));
	EXPECT_EQ(0, memcmp(&before, &after, sizeof(before)));
	close(fd);
}

TEST_HARNESS_MAIN
