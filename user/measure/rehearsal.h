/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Filling the records anew would leave other lines in the caches than a pass does. So only the fields
 * that a loop both reads and writes are put back, from a compact copy. A rehearsal then touches the
 * lines that a pass does, in its order. A timed pass follows that as it would follow another pass.
 */
#ifndef REHEARSAL_H
#define REHEARSAL_H

#include "study/experiment.h"

struct rehearsal;

/*
 * Traces @loop, and has @contents restored in this way until the rehearsal is deleted. The caller
 * deletes it even if this fails.
 */
int rehearsal_new(struct rehearsal **rehearsal, struct experiment *experiment,
		  const struct loop *loop, struct ll_contents *contents);
/* Takes NULL too. */
void rehearsal_delete(struct rehearsal *rehearsal);

#endif
