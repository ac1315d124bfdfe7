// SPDX-License-Identifier: GPL-2.0
/* Measures which memory layout suits a record's loops. docs/module.md is the introduction. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "control.h"
#include "results.h"
#include "sysfs.h"

static char *autorun;
module_param(autorun, charp, 0444);
MODULE_PARM_DESC(autorun, "A built-in experiment to measure while loading, such as particle8");

static char *count;
module_param(count, charp, 0444);
MODULE_PARM_DESC(count, "The number of records, as the sysfs file of that name");

static struct kobject *dir;

static int __init set(enum ll_setting id, const char *text)
{
	return text ? ll_control_set(id, text, strlen(text)) : 0;
}

static int __init obey_parameters(void)
{
	int ret = set(LL_SET_COUNT, count) ?: set(LL_SET_EXPERIMENT, autorun);
	struct ll_error reason;

	if (!ret && autorun)
		ret = ll_control_command("run", strlen("run"));
	if (ret) {
		/* The load fails, so there will be no `error` to read. */
		ll_control_reason(&reason);
		pr_notice("%s\n", reason.text);
	}
	return ret;
}

static void remove_state(void)
{
	ll_control_exit();
	ll_results_exit();
}

static int __init layoutlab_init(void)
{
	int ret;

	dir = kobject_create_and_add(KBUILD_MODNAME, kernel_kobj);
	if (!dir)
		return -ENOMEM;
	ret = ll_results_init(dir);
	if (ret)
		goto out_dir;
	ret = obey_parameters() ?: ll_sysfs_init(dir);
	if (ret)
		goto out_state;
	return 0;

out_state:
	remove_state();
out_dir:
	ll_remove_kobject(dir);
	return ret;
}
module_init(layoutlab_init);

static void __exit layoutlab_exit(void)
{
	ll_sysfs_exit(dir);
	remove_state();
	ll_remove_kobject(dir);
}
module_exit(layoutlab_exit);

MODULE_DESCRIPTION("Times a record's loops in several memory layouts");
MODULE_LICENSE("GPL");
