// SPDX-License-Identifier: GPL-2.0
/*
 * Publishing has two steps, so that a reader never sees half of a run and a failure changes
 * nothing. First each result is copied, unseen, into its directory, which is made if it is
 * missing. Then all the copies replace what was shown under one lock, and directories that got
 * none are removed.
 */
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/overflow.h>
#include <linux/sysfs.h>

#include "results.h"

struct copy {
	struct ll_result result;
	char layout[];
};

/* The directory of a loop, or of a layout inside one. */
struct directory {
	struct list_head node;
	struct kobject *kobj;
	/* A loop's directory holds a copy too, unseen, so that both kinds live by the same rule. */
	struct copy *shown, *staged;
};

/*
 * Guards the list and what is shown. It is never held while a directory is removed, since that waits
 * for the directory's readers, who take it too.
 */
static DEFINE_MUTEX(results_lock);
/* A loop comes after its layouts. */
static LIST_HEAD(directories);
static struct kobject *results_kobj, *last_kobj;
static struct ll_result last;

enum format {
	DECIMAL,
	HEX,
	VARIANT,
	NAME,
	LAYOUT,
	SAMPLED,
	SUMMARY
};

struct result_attribute {
	struct kobj_attribute attr;
	size_t offset;
	enum format format;
};

static const struct ll_result *shown_in(const struct kobject *kobj)
{
	struct directory *dir;

	if (kobj == last_kobj)
		return last.outcome.pass_ns ? &last : NULL;
	list_for_each_entry(dir, &directories, node)
		if (dir->kobj == kobj && dir->shown)
			return &dir->shown->result;
	return NULL;
}

static ssize_t emit(char *buf, const struct ll_result *result, const struct result_attribute *file)
{
	const void *value = (const char *)result + file->offset;

	switch (file->format) {
	case HEX:
		return sysfs_emit(buf, "%016llx\n", *(const u64 *)value);
	case VARIANT:
		return sysfs_emit(buf, "%s\n", ll_variant_name(result->outcome.variant));
	case NAME:
		return sysfs_emit(buf, "%s\n", (const char *)value);
	case LAYOUT:
		return sysfs_emit(buf, "%s\n", result->layout);
	case SAMPLED:
	case SUMMARY:
		if (file->format == SAMPLED ? !result->timing.records : !result->samples)
			return -ENODATA;
		fallthrough;
	default:
		return sysfs_emit(buf, "%llu\n", *(const u64 *)value);
	}
}

static ssize_t result_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct ll_result *result;
	ssize_t ret = -ENODATA;

	mutex_lock(&results_lock);
	result = shown_in(kobj);
	if (result)
		ret = emit(buf, result, container_of(attr, struct result_attribute, attr));
	mutex_unlock(&results_lock);
	return ret;
}

#define RESULT_ATTR(_name, _member, _format)                    \
	static struct result_attribute _name##_file = {         \
		.attr = __ATTR(_name, 0400, result_show, NULL), \
		.offset = offsetof(struct ll_result, _member),  \
		.format = (_format),                            \
	}

RESULT_ATTR(ps_per_record, ps_per_record, SUMMARY);
RESULT_ATTR(ps_per_record_min, ps_per_record_min, SUMMARY);
RESULT_ATTR(ps_per_record_max, ps_per_record_max, SUMMARY);
RESULT_ATTR(records, records, DECIMAL);
RESULT_ATTR(samples, samples, DECIMAL);
RESULT_ATTR(described, described, DECIMAL);
RESULT_ATTR(cpu, cpu, DECIMAL);
RESULT_ATTR(layout, layout, LAYOUT);
RESULT_ATTR(same_as, same_as, NAME);
RESULT_ATTR(variant, outcome.variant, VARIANT);
RESULT_ATTR(checksum, outcome.checksum, HEX);
RESULT_ATTR(page_size, outcome.page_size, DECIMAL);
RESULT_ATTR(max_slice_ns, outcome.max_slice_ns, DECIMAL);
RESULT_ATTR(threads, outcome.threads, DECIMAL);
RESULT_ATTR(pass_ns, outcome.pass_ns, DECIMAL);
RESULT_ATTR(layout_key, layout_key, HEX);
RESULT_ATTR(sample_ns, timing.ns, SAMPLED);
RESULT_ATTR(sample_records, timing.records, SAMPLED);
RESULT_ATTR(sample_slices, timing.slices, SAMPLED);
RESULT_ATTR(sample_max_slice_ns, timing.max_slice_ns, SAMPLED);
RESULT_ATTR(sample_absent_ns, timing.absent_ns, SAMPLED);

static struct attribute *layout_attrs[] = {
	&ps_per_record_file.attr.attr,
	&ps_per_record_min_file.attr.attr,
	&ps_per_record_max_file.attr.attr,
	&records_file.attr.attr,
	&samples_file.attr.attr,
	&described_file.attr.attr,
	&cpu_file.attr.attr,
	&layout_file.attr.attr,
	&same_as_file.attr.attr,
	&variant_file.attr.attr,
	&checksum_file.attr.attr,
	&page_size_file.attr.attr,
	&max_slice_ns_file.attr.attr,
	&threads_file.attr.attr,
	NULL,
};

static struct attribute *last_attrs[] = {
	&variant_file.attr.attr,
	&checksum_file.attr.attr,
	&page_size_file.attr.attr,
	&max_slice_ns_file.attr.attr,
	&threads_file.attr.attr,
	&pass_ns_file.attr.attr,
	&layout_key_file.attr.attr,
	&sample_ns_file.attr.attr,
	&sample_records_file.attr.attr,
	&sample_slices_file.attr.attr,
	&sample_max_slice_ns_file.attr.attr,
	&sample_absent_ns_file.attr.attr,
	NULL,
};

static const struct attribute_group layout_group = { .attrs = layout_attrs };
static const struct attribute_group last_group = { .attrs = last_attrs };

static struct kobject *add_kobject(struct kobject *parent, const char *name,
				   const struct attribute_group *group)
{
	struct kobject *kobj = kobject_create_and_add(name, parent);

	if (kobj && group && sysfs_create_group(kobj, group)) {
		ll_remove_kobject(kobj);
		return NULL;
	}
	return kobj;
}

static struct directory *get_directory(struct kobject *parent, const char *name)
{
	struct directory *dir;

	list_for_each_entry(dir, &directories, node)
		if (dir->kobj->parent == parent && !strcmp(kobject_name(dir->kobj), name))
			return dir;

	dir = ll_calloc(1, sizeof(*dir));
	if (!dir)
		return NULL;
	dir->kobj = add_kobject(parent, name, parent == results_kobj ? NULL : &layout_group);
	if (!dir->kobj) {
		ll_free(dir);
		return NULL;
	}
	mutex_lock(&results_lock);
	list_add(&dir->node, &directories);
	mutex_unlock(&results_lock);
	return dir;
}

/* Of several results for one directory, the first counts. */
static struct kobject *stage(struct kobject *parent, const char *name,
			     const struct ll_result *result)
{
	struct directory *dir = get_directory(parent, name);
	size_t size = strlen(result->layout) + 1;

	if (!dir)
		return NULL;
	if (!dir->staged) {
		dir->staged = ll_calloc(1, struct_size(dir->staged, layout, size));
		if (!dir->staged)
			return NULL;
		dir->staged->result = *result;
		dir->staged->result.layout = memcpy(dir->staged->layout, result->layout, size);
	}
	return dir->kobj;
}

/* Shows what was staged, or drops it. Then removes the directories that have nothing to show. */
static void finish_staging(bool commit)
{
	struct directory *dir, *next;
	LIST_HEAD(empty);

	mutex_lock(&results_lock);
	list_for_each_entry_safe(dir, next, &directories, node) {
		if (commit)
			swap(dir->shown, dir->staged);
		ll_free(dir->staged);
		dir->staged = NULL;
		if (!dir->shown)
			list_move_tail(&dir->node, &empty);
	}
	mutex_unlock(&results_lock);

	list_for_each_entry_safe(dir, next, &empty, node) {
		ll_remove_kobject(dir->kobj);
		ll_free(dir);
	}
}

int ll_results_publish(const struct ll_result *results, u32 nr, struct ll_error *error)
{
	for (const struct ll_result *result = results; result < results + nr; result++) {
		struct kobject *loop = stage(results_kobj, result->loop, result);

		if (!loop || !stage(loop, result->name, result)) {
			finish_staging(false);
			return ll_no_memory(error);
		}
	}
	finish_staging(true);
	return 0;
}

void ll_results_publish_last(const struct ll_result *result)
{
	mutex_lock(&results_lock);
	last = *result;
	mutex_unlock(&results_lock);
}

void ll_results_clear(void)
{
	finish_staging(true);
	ll_results_publish_last(&(struct ll_result){});
}

int ll_results_init(struct kobject *parent)
{
	results_kobj = add_kobject(parent, "results", NULL);
	if (!results_kobj)
		return -ENOMEM;
	last_kobj = add_kobject(parent, "last", &last_group);
	if (!last_kobj) {
		ll_remove_kobject(results_kobj);
		return -ENOMEM;
	}
	return 0;
}

void ll_results_exit(void)
{
	ll_results_clear();
	ll_remove_kobject(last_kobj);
	ll_remove_kobject(results_kobj);
}
