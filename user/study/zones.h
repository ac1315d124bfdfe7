/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A zone is a stretch of the record that its author gave lines of its own, by alignment or with
 * filler, so that threads which write different zones do not share a line.
 */
#ifndef ZONES_H
#define ZONES_H

#include "study/experiment.h"

/* Whether a word of @name, as in "tx_pad0" or "cacheLinePad", says that it only takes room. */
bool zones_names_filler(const char *name);

/* Settles filler and starts_zone in the fields of the record, once the loops are chosen. */
void zones_mark(struct experiment *experiment);

/* Whether @layout has each field where an array of the records has it. */
bool zones_is_as_declared(const struct ll_record *record, const struct ll_layout *layout);
/* Why @layout does not keep zones, and records that have them, as far apart as declared; or NULL. */
const char *zones_breach(const struct ll_record *record, const struct ll_layout *layout);

/* Notes which of the experiment's layouts no verdict may name, and why. */
void zones_note(struct experiment *experiment);

#endif
