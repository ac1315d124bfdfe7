// SPDX-License-Identifier: GPL-2.0
/*
 * The user's code cannot be forced down a branch, since the test may be all that keeps it from a null
 * pointer or a division by zero. So the two extremes are timed as described loops: one makes every
 * access that the loop may, and the other only those that no branch decides.
 */
#include "study/guard.h"
#include "measure/guarded.h"
#include "cmd/options.h"
#include "report/tree.h"
#include "study/result.h"

/* Of the measurement's own time, for each extreme. */
#define EXTREME_SHARE 0.4

static const struct extreme {
	const char *key, *phrase;
	bool least;
} extremes[] = {
	{ "all", "with every guarded access made" },
	{ "none", "with no guarded access made", true },
};

struct review {
	const struct measurement *measurement;
	/* One for each loop, and the first that is a guard. */
	struct guard *guards, *first;
	json_t *verdict;
};

static __printf(2, 3) void withhold(json_t *result, const char *format, ...)
{
	g_autofree char *reason = NULL;
	va_list args;

	va_start(args, format);
	reason = g_strdup_vprintf(format, args);
	va_end(args);
	json_object_set_new(result, "withheld", json_text(reason));
	json_object_set_new(result, "verdict", json_null());
	/* These two say more: that the times mean nothing at all. */
	if (!flag_at(result, "machine.emulated") && !measure_removal(result))
		result_unavailable(result, "verdict", "%s", reason);
}

static struct loop described_loop(const struct loop *loop, const u8 *access)
{
	struct loop described = { .weight = loop->weight,
				  .order = loop->order,
				  .order_name = loop->order_name };

	described.core = (struct ll_loop){ .name = loop->core.name,
					   .access = access,
					   .first_field = loop->core.first_field,
					   .pair = loop->core.pair,
					   .described = true };
	if (!access[described.core.first_field])
		described.core.first_field = 0;
	while (!access[described.core.first_field])
		described.core.first_field++;
	return described;
}

/* A winner has only to beat aos again, but aos has to stand against all. */
static void keep_contenders(struct experiment *experiment, const char *winner)
{
	for (u32 i = 1; i < experiment->nr_layouts; i++) {
		if (!strcmp(experiment->layouts[i]->name, winner)) {
			experiment->layouts[1] = experiment->layouts[i];
			experiment->nr_layouts = 2;
		}
	}
}

static int measure_extreme(const struct review *review, const struct extreme *extreme,
			   json_t **verdict)
{
	const struct measurement *real = review->measurement;
	struct experiment copy = *real->experiment;
	const struct measurement measurement = { .experiment = &copy,
						 .backend = real->backend,
						 .count = real->count,
						 .seconds = real->seconds * EXTREME_SHARE };
	g_autofree struct loop *loops = g_new(struct loop, copy.nr_loops);
	const char *winner = text_at(review->verdict, "layout");
	enum ll_variant variant = options.variant;
	json_auto_t *notes = json_array();
	json_auto_t *result = NULL;
	int err;

	for (u32 i = 0; i < copy.nr_loops; i++)
		loops[i] = described_loop(&copy.loops[i], extreme->least ?
								  review->guards[i].least :
								  copy.loops[i].core.access);
	copy.loops = loops;
	copy.notes = notes;
	keep_contenders(&copy, winner);
	result = result_new("run", &copy);
	/* A loop that branches may not vectorise, so a winner must not need that. */
	if (strcmp(winner, "aos"))
		options.variant = LL_VARIANT_scalar;
	err = measure(&measurement, result);
	options.variant = variant;
	*verdict = json_incref(tree_at(result, "verdict"));
	return err;
}

/* In a mix, the best layout for a guarded loop alone must hold both ways too. */
static void review_loops(const struct review *review, const json_t *other)
{
	json_t *own;

	for_each_item(own, tree_at(review->verdict, "loops")) {
		const json_t *again = json_array_get(tree_at(other, "loops"), own_index);

		if (review->guards[own_index].finding &&
		    strcmp(text_at(own, "layout"), text_at(again, "layout")))
			json_object_update_new(
				own,
				json_pack("{sn sn s[] so}", "layout", "speedup", "ties", "withheld",
					  json_text(review->guards[own_index].finding)));
	}
}

static int confirm(const struct review *review, json_t *result)
{
	const char *winner = text_at(review->verdict, "layout");
	const struct guard *guard = review->first;
	json_auto_t *figures = json_pack("{so so}", "finding", json_text(guard->finding), "remedy",
					 json_text(guard->remedy));

	for (size_t i = 0; i < ARRAY_SIZE(extremes); i++) {
		json_auto_t *other = NULL;
		int err = measure_extreme(review, &extremes[i], &other);

		if (err)
			return err;
		if (strcmp(winner, text_at(other, "layout"))) {
			withhold(result, "%s. On these values %s is best, but %s %s. %s",
				 guard->finding, winner,
				 json_is_object(other) ? "not" : "that is not certain",
				 extremes[i].phrase, guard->remedy);
			return 0;
		}
		json_object_set(figures, extremes[i].key, tree_at(other, "speedup"));
		review_loops(review, other);
	}
	json_object_set(review->verdict, "guard", figures);
	return 0;
}

int guarded_review(const struct measurement *measurement, json_t *result)
{
	struct experiment *experiment = measurement->experiment;
	g_autofree struct guard *guards = g_new(struct guard, experiment->nr_loops);
	struct review review = { measurement, guards, .verdict = tree_at(result, "verdict") };

	if (tree_at(result, "withheld"))
		return 0;
	for (u32 i = 0; i < experiment->nr_loops; i++) {
		int err = guard_of_loop(&guards[i], experiment, &experiment->loops[i],
					measurement->count);

		if (err)
			return err;
		if (guards[i].finding && (!review.first || guards[i].costly > review.first->costly))
			review.first = &guards[i];
	}
	if (!review.first || experiment->nr_layouts == 1)
		return 0;
	if (json_is_object(review.verdict) && !review.first->costly)
		return confirm(&review, result);
	withhold(result, "%s. %s", review.first->finding, review.first->remedy);
	return 0;
}
