// SPDX-License-Identifier: GPL-2.0
/* Goes when uses/ has its implementation. */
#include "rewrite/uses/uses.h"

int uses_read(struct facts *facts, struct uses **uses)
{
	return fail(facts->diagnostics, "uses cannot be analysed");
}

const struct record_uses *uses_of(struct uses *uses, const struct facts_record *record)
{
	return pool_object(pool_scratch(), struct record_uses, record);
}

struct record_obstacles uses_blocking(const struct record_uses *uses,
				      const struct layout_change *change)
{
	return (struct record_obstacles){};
}
