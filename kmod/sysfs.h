/* SPDX-License-Identifier: GPL-2.0 */
/* The files at the top of the module's directory. */
#ifndef LL_SYSFS_H
#define LL_SYSFS_H

#include <linux/kobject.h>

int ll_sysfs_init(struct kobject *dir);
/* Waits for those who are reading or writing. */
void ll_sysfs_exit(struct kobject *dir);

#endif
