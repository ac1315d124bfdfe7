// SPDX-License-Identifier: GPL-2.0
/*
 * A loop may use up its own work, as one does that clears a dirty flag. So a watched copy makes pass
 * after pass, until one differs from the first. An excerpt of the records is followed for thousands
 * of passes, and then all of them for at least two, since any record may be the one with the work.
 * The core never makes more passes than were seen to be alike before it restores the contents.
 */
#include "source/c/contents.h"
#include "source/c/watch.h"

#define EXCERPT_RECORDS 256
/* Watching the excerpt, or all records, stops after this long; later if it has made few passes. */
#define WATCH_NS 10000000
#define LONG_WATCH_NS 60000000
#define FEW_PASSES 48
/* Only the excerpt was followed for long, so many records are restored after this many visits. */
#define MOST_VISITS (64ULL << 20)

/* Lowers @lasting to the passes before a change, or without one raises it to those that were made. */
static int watch_passes(struct program *program, const struct loop *loop,
			const struct ll_trial_spec *spec, struct watch watch,
			struct ll_lasting *lasting)
{
	const struct effects *effects = &((const struct body *)loop->body)->effects;
	struct driver_pass pass __attribute__((cleanup(driver_pass_clear))) = {};
	int err = driver_pass_init(&pass, program->diagnostics, spec);
	u64 start = ll_host_clock_ns(), alike = 1;
	bool changes = effects->hides_work;
	struct ll_error error;

	if (err)
		return err;
	watch.store = pass.store;
	watch.span = pass.span;
	watch_first(&watch);
	while (!changes &&
	       (alike == 1 ||
		ll_host_clock_ns() - start < (alike < FEW_PASSES ? LONG_WATCH_NS : WATCH_NS))) {
		changes = !watch_repeats();
		alike += !changes;
	}
	if (changes)
		lasting->passes = lasting->changes ? MIN(lasting->passes, alike) : alike;
	else if (!lasting->changes)
		lasting->passes = MAX(lasting->passes, alike);
	lasting->changes |= changes;

	if (!changes)
		return 0;
	err = ll_store_restore(pass.store, LL_WRITE, &error);
	if (!err && !watch_repeats())
		experiment_withhold(
			program->experiment,
			"%s: %s() changes its own next pass, through state that cannot be put back; keep that state in the record or in a variable of this file",
			effects->place, loop->core.name);
	return diagnostics_core(program->diagnostics, err, &error);
}

int repeat_find(struct program *program, struct state *state, const struct loop *loop,
		const struct ll_trial_spec *spec)
{
	const struct effects *effects = &((const struct body *)loop->body)->effects;
	struct repeat *repeat = &((struct body *)loop->body)->repeat;
	struct ll_lasting *lasting = &repeat->lasting;
	struct ll_trial_spec all = *spec, excerpt;
	struct watch watch = { .exact = effects->costly_branches };
	u64 count = spec->contents.count;
	int err = repeat->code ? 0 : watch_build(program, state, loop, &repeat->code);

	if (err || (repeat->count == count && repeat->order == spec->order.kind))
		return err;
	*repeat = (struct repeat){
		repeat->code, count, spec->order.kind, { .place = effects->place }
	};
	watch.code = repeat->code;
	if (effects->writes_elsewhere && !effects->allocates)
		watch.state = state;
	all.layouts = program->experiment->layouts;
	all.contents.huge = false;
	excerpt = contents_excerpt(&all, EXCERPT_RECORDS);
	if (count > EXCERPT_RECORDS)
		err = watch_passes(program, loop, &excerpt, watch, lasting);
	/* No fewer passes can be alike, but each record may lead to other memory that must be undone. */
	if (!err && (program->has_state || !lasting->changes || lasting->passes > 1))
		err = watch_passes(program, loop, &all, watch, lasting);
	lasting->passes = MIN(lasting->passes, MAX(MOST_VISITS / count, FEW_PASSES));
	return err;
}
