/* SPDX-License-Identifier: GPL-2.0 */
/* The phrases that say what a result is about, for advice and reports alike. */
#ifndef STUDY_WORDING_H
#define STUDY_WORDING_H

#include "study/result.h"

/* "drift", or "the mix of a and b". */
const char *wording_loops(const struct result *result);
/* "drift over 2,000,000 records". */
const char *wording_subject(const struct result *result);
/* The end of that, from "over" on. */
const char *wording_extent(const struct result *result);
/* " on 2 threads" if every row has those, and more than one; else "". */
const char *wording_threads(const struct result *result);
/* " (memory cost only)" if a loop is described, else "". */
const char *wording_described(const struct result *result);
/* "L1 32 KiB and L2 1 MiB". */
const char *wording_caches(struct caches caches);
/* "the program was killed by signal 11 (Segmentation fault)"; NULL if its runs ended well. */
const char *wording_ending(const struct profile *profile);
/* "separate cores that share an L3 cache and a NUMA node". */
const char *wording_cpus(const struct result_cpus *cpus);

#endif
