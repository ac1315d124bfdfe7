/* SPDX-License-Identifier: GPL-2.0 */
/* What the module and its clients agree on. docs/ABI/ describes each file. */
#ifndef LL_ABI_H
#define LL_ABI_H

#define LL_SYSFS_DIR "/sys/kernel/layoutlab"

/* Of the experiment that is typed in, and of its loop. */
#define LL_CUSTOM_NAME "custom"

/* Rises when a file changes its meaning. */
#define LL_ABI_VERSION 1

/* Of one write. Sysfs cuts a longer one off at a page, without a word. */
#define LL_MAX_WRITE_BYTES 4095
/* Of a list that several writes build up. */
#define LL_MAX_LIST_BYTES (256 << 10)

/*
 * A slice holds at least one visit. These two keep a visit that misses on every field far below a
 * millisecond, and a grouping that names every field within one write.
 */
#define LL_MAX_CUSTOM_FIELDS 1024
#define LL_MAX_CUSTOM_BYTES (64 << 10)

#define LL_MAX_INDICES (1U << 26)
#define LL_MAX_SAMPLES 1000
#define LL_DEFAULT_TIMEOUT_SECONDS 30
#define LL_MAX_TIMEOUT_SECONDS 86400

#endif
