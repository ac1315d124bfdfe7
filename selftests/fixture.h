/* SPDX-License-Identifier: GPL-2.0 */
/* The harness, and a fixture that gives each test the module as a plain insmod leaves it. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "kselftest_harness.h"
#include "module.h"

FIXTURE(module)
{
	bool unused;
};

FIXTURE_SETUP(module)
{
	const char *obstacle = module_obstacle();

	if (obstacle)
		SKIP(return, "%s", obstacle);
	ASSERT_EQ(0, module_fresh());
}

/* Whatever a test did to it, the module holds no memory afterwards and still measures. */
FIXTURE_TEARDOWN(module)
{
	EXPECT_TRUE(module_works());
	EXPECT_EQ(0, put("command", "reset"));
}

#define MODULE_TEST(name) TEST_F_TIMEOUT(module, name, PATIENCE)

#define EXPECT_CONTAINS(text, part)                             \
	do {                                                    \
		const char *_text = (text);                     \
		EXPECT_NE(NULL, strstr(_text, part))            \
		TH_LOG("'%s' is not in '%.300s'", part, _text); \
	} while (0)

#endif
