// SPDX-License-Identifier: GPL-2.0
/* Which loops are told that a chain of additions bounds them. */
#include "kselftest_harness.h"
#include "source/c/chain.h"
#include "support/cli.h"

TEST(a_chain_runs_from_visit_to_visit)
{
	struct experiment *experiment __experiment =
		experiment_of("selftests/user/data/c/chains.c:unit");

	EXPECT_EQ(12, experiment->nr_loops);
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];

		EXPECT_EQ(g_str_has_prefix(loop->core.name, "chain"),
			  !!chain_find(experiment->priv, loop->body).name)
		TH_LOG("%s", loop->core.name);
	}
}

TEST_HARNESS_MAIN
