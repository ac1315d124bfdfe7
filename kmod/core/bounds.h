/* SPDX-License-Identifier: GPL-2.0 */
/* Sizes and limits, for the module and the CLI alike. */
#ifndef LL_BOUNDS_H
#define LL_BOUNDS_H

#define LL_VERSION "0.1.0"

#define LL_LINE_BYTES 64
/* Some CPUs fetch lines in aligned pairs. */
#define LL_LINE_PAIR_BYTES 128
/* The smallest base and huge pages of any machine. ll_host_page_bytes() has this machine's. */
#define LL_PAGE_BYTES 4096
#define LL_MIN_HUGE_PAGE_BYTES (2UL << 20)

#define LL_MAX_FIELDS 16384
#define LL_MAX_RECORD_BYTES (16U << 20)
#define LL_MAX_ALIGN LL_PAGE_BYTES
#define LL_MAX_LANES 65536
#define LL_MAX_LAYOUTS 64
#define LL_MAX_THREADS 256
/* Of those that run at the same time. */
#define LL_MAX_CONCURRENT_LOOPS 64
#define LL_MAX_COUNT (1ULL << 38)
/* Index lists hold 32-bit entries. */
#define LL_MAX_INDEXED_COUNT (1ULL << 32)

#endif
