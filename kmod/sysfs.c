// SPDX-License-Identifier: GPL-2.0
#include "abi.h"
#include "compat.h"
#include "control.h"
#include "sysfs.h"

/* Filled from the table of settings. */
static struct kobj_attribute setting_attrs[LL_NR_SETTINGS];

static ssize_t setting_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return ll_control_show(attr - setting_attrs, buf);
}

static ssize_t setting_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			     size_t count)
{
	return ll_control_set(attr - setting_attrs, buf, count) ?: count;
}

static ssize_t command_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			     size_t count)
{
	return ll_control_command(buf, count) ?: count;
}

static ssize_t error_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	struct ll_error reason;

	ll_control_reason(&reason);
	return reason.text[0] ? sysfs_emit(buf, "%s\n", reason.text) : 0;
}

static ssize_t memory_limit_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", ll_host_memory_limit());
}

static ssize_t pids_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return ll_control_show_pids(buf);
}

static ssize_t version_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", LL_ABI_VERSION);
}

static ssize_t indices_write(struct file *file, struct kobject *kobj, LL_BIN_ATTRIBUTE *attr,
			     char *buf, loff_t offset, size_t count)
{
	return ll_control_indices(buf, offset, count) ?: count;
}

static struct kobj_attribute command_attr = __ATTR_WO(command);
static struct kobj_attribute error_attr = __ATTR_RO_MODE(error, 0400);
static struct kobj_attribute memory_limit_attr = __ATTR_RO(memory_limit);
static struct kobj_attribute pids_attr = __ATTR_RO_MODE(pids, 0400);
static struct kobj_attribute version_attr = __ATTR_RO(version);
static BIN_ATTR_WO(indices, 0);

static struct attribute *attrs[] = {
	[LL_NR_SETTINGS] = &command_attr.attr,
	&error_attr.attr,
	&memory_limit_attr.attr,
	&pids_attr.attr,
	&version_attr.attr,
	NULL,
};

static const struct attribute_group group = { .attrs = attrs };

int ll_sysfs_init(struct kobject *dir)
{
	int ret;

	for (u32 id = 0; id < LL_NR_SETTINGS; id++) {
		setting_attrs[id] = (struct kobj_attribute){
			.attr = { .name = ll_setting_rows[id].name, .mode = 0644 },
			.show = setting_show,
			.store = setting_store,
		};
		attrs[id] = &setting_attrs[id].attr;
	}

	ret = sysfs_create_group(dir, &group);
	if (ret)
		return ret;
	ret = sysfs_create_bin_file(dir, &bin_attr_indices);
	if (ret)
		sysfs_remove_group(dir, &group);
	return ret;
}

void ll_sysfs_exit(struct kobject *dir)
{
	sysfs_remove_bin_file(dir, &bin_attr_indices);
	sysfs_remove_group(dir, &group);
}
