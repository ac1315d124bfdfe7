// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "advise/errno_gain.h"
#include "cmd/options.h"
#include "report/tree.h"
#include "study/result.h"
#include "source/c/math_errno.h"

/* Only a large gain is worth another flag, and a large one shows quickly. */
#define WORTHWHILE_RATIO 1.25
#define SHARE_OF_TIME 0.25

static int measure_again(const struct measurement *done, json_t **result)
{
	struct experiment *experiment __experiment = NULL;
	struct measurement measurement = *done;
	int err = experiment_new(&experiment, done->experiment->target);

	if (err)
		return err;
	measurement.experiment = experiment;
	measurement.seconds *= SHARE_OF_TIME;
	*result = result_new("run", experiment);
	return measure(&measurement, *result);
}

int errno_gain_measure(const struct measurement *done, json_t *result)
{
	const char *given = options.cflags;
	g_autofree char *flags = g_strjoin(" ", given ?: "", MATH_ERRNO_FLAG, NULL);
	double gain = fmax(number_at(result, "verdict.speedup.median"), 1);
	json_auto_t *again = NULL;
	int err;

	if (!math_errno_note(done->experiment) || !json_is_object(tree_at(result, "verdict")) ||
	    done->experiment->nr_layouts == 1)
		return 0;
	options.cflags = flags;
	err = measure_again(done, &again);
	options.cflags = given;
	if (!err && interval_at(again, "verdict.speedup").low > gain * WORTHWHILE_RATIO)
		json_object_set_new(result, "with_flag",
				    json_pack("{ss sO sO}", "flag", MATH_ERRNO_FLAG, "layout",
					      tree_at(again, "verdict.layout"), "speedup",
					      tree_at(again, "verdict.speedup")));
	if (!err || err == -EINTR)
		return err;
	complain("that was in a further measurement with " MATH_ERRNO_FLAG
		 ", which the result lacks");
	return 0;
}
