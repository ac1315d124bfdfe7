/* SPDX-License-Identifier: GPL-2.0 */
/* Holds a result to the types and required keys of the published schema. */
#ifndef REPORT_SCHEMA_H
#define REPORT_SCHEMA_H

#include "report/keys.h"

/* The first fault, as a phrase such as "results[3].count has the wrong type"; or NULL. */
const char *schema_fault(const json_t *result);

#endif
