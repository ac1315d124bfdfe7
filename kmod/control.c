// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/workqueue.h>

#include "abi.h"
#include "command.h"
#include "control.h"
#include "kthreads.h"

static void expire(struct work_struct *work);

/* Only ever tried, never waited for: a run may take hours. */
static DEFINE_MUTEX(writer_lock);
static struct ll_state state = { .settings_lock = __MUTEX_INITIALIZER(state.settings_lock) };
static DECLARE_DELAYED_WORK(expiry, expire);
static unsigned long deadline;

static DEFINE_MUTEX(reason_lock);
static struct ll_error last_reason;

/* Without a @file it forgets the last reason. */
static void keep_reason(const char *file, const struct ll_error *error)
{
	mutex_lock(&reason_lock);
	if (file)
		snprintf(last_reason.text, sizeof(last_reason.text), "%.16s: %.236s", file,
			 error->text);
	else
		last_reason.text[0] = '\0';
	mutex_unlock(&reason_lock);
}

void ll_control_reason(struct ll_error *reason)
{
	mutex_lock(&reason_lock);
	*reason = last_reason;
	mutex_unlock(&reason_lock);
}

static void expire(struct work_struct *work)
{
	if (!mutex_trylock(&writer_lock)) {
		queue_delayed_work(system_long_wq, &expiry, HZ);
		return;
	}
	if (time_is_after_jiffies(deadline))
		queue_delayed_work(system_long_wq, &expiry, HZ);
	else if (state.settings.timeout.resets)
		ll_reset(&state);
	else
		ll_release(&state);
	mutex_unlock(&writer_lock);
}

/* The reference makes rmmod fail at once, where it would wait for the write, unkillably. */
static int begin_write(const char *file)
{
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	if (!mutex_trylock(&writer_lock)) {
		keep_reason(file, &(struct ll_error){ "another write is still in progress" });
		module_put(THIS_MODULE);
		return -EBUSY;
	}
	keep_reason(NULL, NULL);
	return 0;
}

static int end_write(const char *file, int ret, const struct ll_error *error)
{
	unsigned long delay = (state.settings.timeout.seconds ?: LL_DEFAULT_TIMEOUT_SECONDS) * HZ;

	if (ret)
		keep_reason(file, error);
	deadline = jiffies + delay;
	if (state.runner || state.settings.timeout.resets)
		mod_delayed_work(system_long_wq, &expiry, delay);
	else
		cancel_delayed_work(&expiry);
	mutex_unlock(&writer_lock);
	module_put(THIS_MODULE);
	return ret;
}

int ll_control_set(enum ll_setting id, const char *bytes, size_t len)
{
	const char *file = ll_setting_rows[id].name;
	int ret = begin_write(file);
	struct ll_error error;

	if (ret)
		return ret;
	mutex_lock(&state.settings_lock);
	ret = ll_settings_set(&state.settings, id, bytes, len, &error);
	mutex_unlock(&state.settings_lock);
	return end_write(file, ret, &error);
}

int ll_control_command(const char *bytes, size_t len)
{
	int ret = begin_write("command");
	struct ll_error error;

	return ret ?: end_write("command", ll_command(&state, bytes, len, &error), &error);
}

int ll_control_indices(const char *bytes, u64 offset, size_t len)
{
	int ret = begin_write("indices");
	struct ll_error error;

	if (ret)
		return ret;
	if (state.runner)
		ret = ll_fail(&error, -EBUSY,
			      "what is prepared may be using them: release it first");
	else
		ret = ll_indices_write(&state.indices, bytes, offset, len, &error);
	return end_write("indices", ret, &error);
}

ssize_t ll_control_show(enum ll_setting id, char *page)
{
	ssize_t ret = mutex_lock_interruptible(&state.settings_lock);
	const char *text;

	if (ret)
		return ret;
	text = ll_setting_text(state.settings.texts, id);
	/* Part of a list would pass for all of it. */
	ret = strlen(text) < PAGE_SIZE - 1 ? sysfs_emit(page, "%s\n", text) : -EFBIG;
	mutex_unlock(&state.settings_lock);
	return ret;
}

ssize_t ll_control_show_pids(char *page)
{
	ssize_t ret = mutex_lock_interruptible(&state.settings_lock);

	if (ret)
		return ret;
	ret = ll_kthreads_show_pids(state.host.kthreads, page);
	mutex_unlock(&state.settings_lock);
	return ret;
}

void ll_control_exit(void)
{
	cancel_delayed_work_sync(&expiry);
	ll_reset(&state);
}
