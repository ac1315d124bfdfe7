// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "advise/errno_gain.h"
#include "study/result.h"
#include "source/c/math_errno.h"
#include "source/target.h"

/* Only a large gain is worth another flag, and a large one shows quickly. */
#define WORTHWHILE_RATIO 1.25
#define SHARE_OF_TIME 0.25

/* The file is read again, as one more experiment of the study, since the flag changes its macros. */
static int measure_again(struct measurement *measurement)
{
	const struct experiment *first = measurement->experiment;
	struct settings settings = *first->settings;

	settings.cflags = pool_printf(&first->study->pool, "%s " MATH_ERRNO_FLAG,
				      settings.cflags ?: "");
	measurement->seconds *= SHARE_OF_TIME;
	return target_load(first->study, &settings, first->target, &measurement->experiment) ?:
		       measure_run(measurement, &measurement->experiment->result);
}

int errno_gain_measure(const struct measurement *done)
{
	struct result *result = &done->experiment->result;
	struct measurement again = *done;
	const struct verdict *verdict;
	int err;

	if (!math_errno_note(done->experiment) || !result->verdict.layout ||
	    done->experiment->nr_layouts == 1)
		return 0;
	err = measure_again(&again);
	verdict = &again.experiment->result.verdict;
	if (!err && verdict->layout &&
	    verdict->speedup.low > fmax(result->verdict.speedup.median, 1) * WORTHWHILE_RATIO)
		result->with_flag = (struct flag_verdict){ MATH_ERRNO_FLAG, verdict->layout,
							   verdict->speedup };
	if (!err || err == -EINTR)
		return err;
	remark(done->experiment->diagnostics,
	       "that was in a further measurement with " MATH_ERRNO_FLAG
	       ", which the result lacks");
	return 0;
}
