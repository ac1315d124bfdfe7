// SPDX-License-Identifier: GPL-2.0
#include "report/format.h"

#define ONLY(kind) (1U << RESULT_##kind)
/* The kinds of result that time loops, that also model them, and that have rows at all. */
#define TIMED (ONLY(RUN) | ONLY(EXPLAIN) | ONLY(SWEEP))
#define MODELLED (TIMED | ONLY(MODEL))
#define ROWS (MODELLED | ONLY(OPS))
/* Those that are about a whole program, and not about one record. */
#define PROGRAMS (ONLY(PROFILE) | ONLY(TUNE))

static const char *const units[] = { "", "record", "call", NULL };
static const char *const changed_figures[] = { "size", "lines", "time", "yardstick", NULL };
static const char *const field_kinds[] = { "bytes", "integer", "float", NULL };
static const char *const keepings[] = { "",	 "little_time", "obstacles", "no_gain",
					"noise", "out_of_time", NULL };
static const char *const cause_findings[] = { "",	"accounts", "part",    "none",
					      "widens", "masked",   "unclear", NULL };
static const char *const note_kinds[] = { "",	       "noise",	   "background",
					  "left_out",  "argument", "made_up",
					  "chain",     "errno",	   "upper_bound",
					  "unwatched", "order",	   NULL };

/* clang-format off */
static const struct key member_keys[] = {
	KEY(field_member, name), KEY(field_member, type), {}
};

static const struct key field_keys[] = {
	KEY(result_field, name), KEY(result_field, offset), KEY(result_field, size),
	KEY(result_field, align), KEY(result_field, hot), KEY(result_field, type, NULLABLE),
	LIST("members", result_field, members, member_keys, .flags = OPTIONAL),
	KEY(result_field, declaration, OPTIONAL), {}
};

static const struct key record_keys[] = {
	KEY(result_record, name), KEY(result_record, size), KEY(result_record, align),
	KEY(result_record, padding), KEY(result_record, straddling_share),
	LIST("fields", result_record, fields, field_keys), {}
};

static const struct key place_keys[] = {
	KEY(result_place, name), KEY(result_place, offset), KEY(result_place, step),
	KEY(result_place, size), {}
};

static const struct key group_keys[] = {
	KEY(result_group, start), KEY(result_group, block_bytes),
	LIST("fields", result_group, fields, place_keys), {}
};

static const struct key layout_keys[] = {
	KEY(result_layout, name), KEY(result_layout, lanes), KEY(result_layout, pointers),
	KEY(result_layout, bytes_per_record), LIST("groups", result_layout, groups, group_keys),
	KEY(result_layout, ineligible, OPTIONAL), {}
};

static const struct key loop_keys[] = {
	KEY(result_loop, name), KEY(result_loop, weight), KEY(result_loop, order),
	KEY(result_loop, pair), KEY(result_loop, described), KEY(result_loop, reads),
	KEY(result_loop, writes), KEY(result_loop, atomics, OPTIONAL),
	KEY(result_loop, thread, WHOLE | OPTIONAL), {}
};

static const struct key cache_keys[] = {
	KEY(cache, level), KEY(cache, bytes), KEY(cache, line), KEY(cache, ways, NULLABLE), {}
};

const struct key format_machine_keys[] = {
	KEY(result_machine, cpu, OPTIONAL), KEY(result_machine, kernel, FOLLOWS),
	KEY(result_machine, emulated, FOLLOWS),
	LIST("caches", result_machine, caches, cache_keys, .flags = FOLLOWS),
	KEY(result_machine, compiler, OPTIONAL), KEY(result_machine, cflags, OPTIONAL), {}
};

static const struct key settings_keys[] = {
	KEY(result_settings, irqs, OPTIONAL), KEY(result_settings, variant, OPTIONAL), {}
};

static const struct key cpus_keys[] = {
	KEY(result_cpus, list, OPTIONAL), KEY(result_cpus, known, OPTIONAL),
	KEY(result_cpus, share_core, FOLLOWS), KEY(result_cpus, shared_cache, FOLLOWS | NULLABLE),
	KEY(result_cpus, share_node, FOLLOWS), {}
};

static const struct key note_keys[] = {
	KEY(note, text), KEY(note, kind, .words = note_kinds), KEY(note, loop, OPTIONAL), {}
};

static const struct key reason_keys[] = { KEY_AS("", reason, text), {} };
static const struct key figure_keys[] = { KEY_AS("", named_figure, value), {} };

#define MODELLED_KEY(name, figure) KEY_AS(name, prediction, figures[MODEL_##figure], WHOLE)
static const struct key prediction_keys[] = {
	KEY(prediction, traced), KEY(prediction, estimated, BITS, .words = result_modelled_names),
	MODELLED_KEY("useful_bytes", USEFUL_BYTES), MODELLED_KEY("touched_bytes", TOUCHED_BYTES),
	MODELLED_KEY("lines", LINES), MODELLED_KEY("pages", PAGES),
	MODELLED_KEY("page_size", PAGE_SIZE), MODELLED_KEY("straddles", STRADDLES),
	MODELLED_KEY("index_lines", INDEX_LINES), KEY(prediction, object_lines, OPTIONAL),
	KEY_AS("shared_lines", prediction, figures[MODEL_SHARED_LINES], WHOLE | OPTIONAL),
	KEY_AS("falsely_shared_lines", prediction, figures[MODEL_FALSELY_SHARED_LINES], WHOLE | FOLLOWS),
	KEY_AS("truly_shared_lines", prediction, figures[MODEL_TRULY_SHARED_LINES], WHOLE | FOLLOWS),
	KEY(prediction, falsely_shared, OPTIONAL), KEY(prediction, truly_shared, OPTIONAL),
	KEY(prediction, fits_in, NULLABLE, .words = result_level_names),
	MODELLED_KEY("l1_misses", L1_MISSES), MODELLED_KEY("l2_misses", L2_MISSES),
	MODELLED_KEY("l3_misses", L3_MISSES), MODELLED_KEY("tlb_walks", TLB_WALKS), {}
};

static const struct key yardstick_keys[] = {
	KEY(yardstick_times, core_ns), KEY(yardstick_times, memory_ns), {}
};

static const struct key thread_counts_keys[] = {
	KEY(thread_counts, thread), MAP("counters", thread_counts, counters, figure_keys), {}
};

static const struct key row_keys[] = {
	KEY(row, loop), KEY(row, layout), KEY(row, order), KEY(row, count),
	KEY(row, threads, OPTIONAL),
	KEY(row, visits, .kinds = MODELLED), KEY(row, described),
	KEY(row, per, OPTIONAL, .words = units),
	KEY(row, variant, NULLABLE, TIMED), KEY(row, page_size, NULLABLE, TIMED),
	KEY(row, checksum, NULLABLE, TIMED),
	KEY(row, ns_per_record, .kinds = TIMED | ONLY(OPS)), KEY(row, speedup, FOLLOWS),
	KEY(row, samples, FOLLOWS), KEY(row, same_as, FOLLOWS | NULLABLE),
	KEY(row, bytes_moved, WHOLE, ONLY(OPS)), KEY(row, streams, WHOLE | FOLLOWS),
	KEY(row, fresh_ns_per_record, OPTIONAL), KEY(row, index, WHOLE | OPTIONAL),
	OBJECT("yardstick", row, yardstick, yardstick_keys, .kinds = TIMED),
	KEY(row, max_slice_ns, OPTIONAL),
	MAP("counters", row, counters, figure_keys, .flags = OPTIONAL),
	LIST("thread_counters", row, thread_counters, thread_counts_keys, .flags = OPTIONAL),
	OBJECT("model", row, model, prediction_keys, .flags = OPTIONAL),
	MAP("counted_over_model", row, counted_over_model, figure_keys, .flags = OPTIONAL),
	KEY(row, prefetch_share, FOLLOWS), {}
};

static const struct key tlb_keys[] = {
	KEY(modelled_tlb, page_size), KEY(modelled_tlb, entries), KEY(modelled_tlb, ways), {}
};

static const struct key model_keys[] = {
	LIST("caches", modelled_machine, caches, cache_keys),
	LIST("tlbs", modelled_machine, tlbs, tlb_keys), KEY(modelled_machine, stated), {}
};

static const struct key events_keys[] = {
	KEY(counted_events, events), KEY(counted_events, caveat, NULLABLE),
	KEY(counted_events, omits_prefetches), {}
};

static const struct key counting_keys[] = {
	KEY(counting, table, NULLABLE), KEY(counting, core, OPTIONAL), KEY(counting, passes),
	MAP("figures", counting, figures, events_keys), KEY(counting, prefetch_level, OPTIONAL), {}
};

static const struct key tracking_keys[] = {
	KEY(tracking, loop), KEY(tracking, counter, NULLABLE),
	MAP("correlations", tracking, correlations, figure_keys), {}
};

static const struct key guard_keys[] = {
	KEY(guarded_verdict, finding, OPTIONAL), KEY(guarded_verdict, remedy, FOLLOWS),
	KEY(guarded_verdict, all, FOLLOWS), KEY(guarded_verdict, none, FOLLOWS), {}
};

static const struct key loop_verdict_keys[] = {
	KEY(verdict, loop), KEY(verdict, layout, NULLABLE), KEY(verdict, speedup),
	KEY(verdict, ties), KEY(verdict, withheld, OPTIONAL), {}
};

static const struct key verdict_keys[] = {
	KEY(verdict, layout, OPTIONAL), KEY(verdict, speedup, FOLLOWS), KEY(verdict, ties, FOLLOWS),
	LIST("loops", verdict, loops, loop_verdict_keys, .flags = FOLLOWS),
	OBJECT("guard", verdict, guard, guard_keys, .flags = OPTIONAL),
	KEY(verdict, count, OPTIONAL), KEY(verdict, threads, OPTIONAL), {}
};

static const struct key flag_keys[] = {
	KEY(flag_verdict, flag, OPTIONAL), KEY(flag_verdict, layout, FOLLOWS),
	KEY(flag_verdict, speedup, FOLLOWS), {}
};

static const struct key gap_keys[] = {
	KEY(gap, loop, OPTIONAL), KEY(gap, slower, FOLLOWS), KEY(gap, faster, FOLLOWS),
	KEY(gap, slower_streams, FOLLOWS), KEY(gap, faster_streams, FOLLOWS),
	KEY(gap, ratio, FOLLOWS), {}
};

static const struct key cause_keys[] = {
	KEY(tested_cause, name), KEY(tested_cause, subject), KEY(tested_cause, test),
	KEY(tested_cause, control_test, NULLABLE), KEY(tested_cause, reason, NULLABLE),
	KEY(tested_cause, ratio), KEY(tested_cause, control), KEY(tested_cause, slower_change),
	KEY(tested_cause, faster_change),
	KEY(tested_cause, finding, NULLABLE, .words = cause_findings), KEY(tested_cause, share), {}
};

static const struct key stream_keys[] = {
	KEY(stream_speed, streams), KEY(stream_speed, ns_per_line), KEY(stream_speed, speedup), {}
};

static const struct key point_keys[] = {
	KEY(sweep_point, count), KEY(sweep_point, threads, OPTIONAL),
	OBJECT("verdict", sweep_point, verdict, verdict_keys, .flags = NULLABLE),
	KEY(sweep_point, reason, OPTIONAL), KEY(sweep_point, withheld, OPTIONAL), {}
};

static const struct key range_keys[] = {
	KEY(range, loop, OPTIONAL), KEY(range, layout), KEY(range, first_count),
	KEY(range, last_count), KEY(range, least_speedup), KEY(range, most_speedup),
	KEY(range, tied), KEY(range, first_threads, OPTIONAL), KEY(range, last_threads, FOLLOWS), {}
};

static const struct key crossover_keys[] = {
	KEY(crossover, count), KEY(crossover, from), KEY(crossover, to),
	KEY(crossover, threads, OPTIONAL), {}
};

#define PAYBACK_KEYS(prefix, way)					\
	KEY_AS(prefix "passes", break_even, way.passes, WHOLE),		\
	KEY_AS(prefix "bounds", break_even, way.bounds, WHOLE),		\
	KEY_AS(prefix "reason", break_even, way.reason, NULLABLE)
static const struct key break_even_keys[] = {
	KEY(break_even, loop), KEY(break_even, layout), KEY(break_even, described),
	KEY(break_even, gain_ns_per_record), PAYBACK_KEYS("", converting),
	PAYBACK_KEYS("project_", projecting), {}
};

static const struct key change_keys[] = {
	KEY(change, figure, .words = changed_figures), KEY(change, loop, OPTIONAL),
	KEY(change, layout, OPTIONAL), KEY(change, order, FOLLOWS), KEY(change, count, FOLLOWS),
	KEY(change, described, FOLLOWS), KEY(change, per, OPTIONAL, .words = units),
	KEY(change, threads, OPTIONAL),
	KEY(change, old), KEY(change, new), KEY(change, limit, OPTIONAL),
	KEY(change, finding, .words = result_change_findings), {}
};

static const struct key thread_keys[] = {
	KEY(thread_use, thread), KEY(thread_use, reads, WHOLE), KEY(thread_use, writes, WHOLE), {}
};

static const struct key nested_keys[] = {
	KEY(ll_nested, offset), KEY(ll_nested, size), KEY(ll_nested, align), {}
};

static const struct key unit_keys[] = { KEY(ll_unit, size), KEY(ll_unit, align), {} };

#define CORE_KEY(member, ...) KEY_AS(#member, profile_field, core.member, __VA_ARGS__)
static const struct key profile_field_keys[] = {
	CORE_KEY(name), CORE_KEY(offset), CORE_KEY(size), KEY(profile_field, reads, WHOLE),
	KEY(profile_field, writes, WHOLE), KEY(profile_field, passed, WHOLE),
	KEY(profile_field, untouched),
	LIST("threads", profile_field, threads, thread_keys, .flags = OPTIONAL),
	CORE_KEY(align), CORE_KEY(kind, .words = field_kinds), KEY(profile_field, type, NULLABLE),
	KEY(profile_field, spelling, OPTIONAL), CORE_KEY(aliases, OPTIONAL),
	OBJECT("nested", profile_field, core.nested, nested_keys, .flags = OPTIONAL),
	OBJECT("unit", profile_field, core.unit, unit_keys, .flags = OPTIONAL),
	CORE_KEY(pinned, OPTIONAL), CORE_KEY(filler, OPTIONAL),
	KEY(profile_field, starts_line, OPTIONAL), KEY(profile_field, is_array, OPTIONAL),
	KEY(profile_field, holds_floats, OPTIONAL), {}
};

static const struct key profile_loop_keys[] = {
	KEY(profile_loop, name), KEY(profile_loop, file), KEY(profile_loop, line),
	KEY(profile_loop, last_line), KEY(profile_loop, function), KEY(profile_loop, outside_loops),
	KEY(profile_loop, time_share), KEY(profile_loop, order, NULLABLE), KEY(profile_loop, fields),
	KEY(profile_loop, reads), KEY(profile_loop, writes), KEY(profile_loop, atomics, OPTIONAL),
	KEY(profile_loop, accesses, WHOLE), KEY(profile_loop, visits, WHOLE),
	KEY(profile_loop, passes, WHOLE),
	LIST("threads", profile_loop, threads, thread_keys, .flags = OPTIONAL), {}
};

static const struct key sharing_keys[] = {
	KEY(sharing, fields), KEY(sharing, written), KEY(sharing, neighbours), KEY(sharing, threads),
	KEY(sharing, accesses, WHOLE), {}
};

static const struct key proposal_keys[] = {
	KEY(proposal, layout), KEY_AS("modelled_gain", proposal, gain),
	KEY(proposal, lines_before), KEY(proposal, lines_after), KEY(proposal, parts_writers), {}
};

static const struct key profile_record_keys[] = {
	KEY(profile_record, name), KEY(profile_record, file, NULLABLE), KEY(profile_record, line),
	KEY(profile_record, size), KEY(profile_record, align), KEY(profile_record, time_share),
	KEY(profile_record, library_share), KEY(profile_record, accesses, WHOLE),
	KEY(profile_record, live, WHOLE),
	KEY(profile_record, placement, NULLABLE, .words = profile_placements),
	LIST("fields", profile_record, fields, profile_field_keys),
	LIST("loops", profile_record, loops, profile_loop_keys),
	LIST("false_sharing", profile_record, false_sharing, sharing_keys),
	LIST("true_sharing", profile_record, true_sharing, sharing_keys),
	LIST("proposals", profile_record, proposals, proposal_keys),
	KEY(profile_record, no_proposal, OPTIONAL), {}
};

static const struct key function_keys[] = {
	KEY(profile_function, name, NULLABLE), KEY(profile_function, file),
	KEY(profile_function, time_share),
	MAP("counters", profile_function, counters, figure_keys, .flags = OPTIONAL), {}
};

static const struct key profile_run_keys[] = {
	KEY(profile_run, ending, OPTIONAL, .words = profile_endings),
	KEY(profile_run, status, FOLLOWS), KEY(profile_run, wall_seconds, FOLLOWS),
	KEY(profile_run, cpu_seconds, FOLLOWS), KEY(profile_run, peak_bytes, FOLLOWS | NULLABLE), {}
};

static const struct key unprofiled_keys[] = { KEY(unprofiled, file), KEY(unprofiled, reason), {} };

static const struct key tuned_keys[] = { KEY(tuned_record, record), KEY(tuned_record, layout), {} };

static const struct key candidate_keys[] = {
	KEY(tuning_candidate, record, OPTIONAL), KEY(tuning_candidate, layout, OPTIONAL),
	KEY(tuning_candidate, speedup, FOLLOWS), KEY(tuning_candidate, reason, FOLLOWS | NULLABLE),
	LIST("changes", tuning_candidate, changes, tuned_keys, .flags = FOLLOWS),
	KEY(tuning_candidate, vectorised, FOLLOWS), KEY(tuning_candidate, runs, FOLLOWS),
	KEY(tuning_candidate, confirmed, FOLLOWS), KEY(tuning_candidate, faulty, OPTIONAL), {}
};

static const struct key patch_keys[] = {
	KEY(tuning_patch, file, OPTIONAL), KEY(tuning_patch, folder, OPTIONAL),
	KEY(tuning_patch, text, OPTIONAL), {}
};

static const struct key effect_keys[] = {
	KEY(tuning_effect, name), KEY(tuning_effect, record, OPTIONAL),
	KEY(tuning_effect, modelled), KEY(tuning_effect, before), KEY(tuning_effect, after), {}
};

#define TUNING_KEY(member, flags, ...) \
	KEY_AS(#member, result, tuning.member, flags, ONLY(TUNE), __VA_ARGS__)
#define PROFILE_KEY(member, flags) KEY_AS(#member, result, profile.member, FOLLOWS | (flags))
static const struct key result_keys[] = {
	KEY(result, kind, .words = result_kinds), KEY(result, command),
	KEY(result, target, OPTIONAL),
	OBJECT("record", result, record, record_keys, .kinds = ~PROGRAMS),
	KEY(result, notes), LIST("note_kinds", result, note_kinds, note_keys, .flags = OPTIONAL),
	KEY(result, cut_short, OPTIONAL),
	MAP("unavailable", result, unavailable, reason_keys, .kinds = ROWS | ONLY(SHOW) | PROGRAMS),
	LIST("layouts", result, layouts, layout_keys, .kinds = ROWS | ONLY(SHOW)),
	KEY(result, seed, EXACT, ROWS),
	OBJECT("machine", result, machine, format_machine_keys, .flags = OPTIONAL),
	LIST("loops", result, loops, loop_keys, .kinds = ROWS),
	LIST("results", result, rows, row_keys, .kinds = ROWS),
	OBJECT("counting", result, counting, counting_keys, .flags = OPTIONAL),
	KEY(result, backend, OPTIONAL),
	OBJECT("settings", result, settings, settings_keys, .flags = OPTIONAL),
	OBJECT("cpus", result, cpus, cpus_keys, .flags = OPTIONAL),
	OBJECT("verdict", result, verdict, verdict_keys, .flags = NULLABLE,
	       .kinds = TIMED | ONLY(OPS)),
	OBJECT("with_flag", result, with_flag, flag_keys, .flags = OPTIONAL),
	KEY(result, withheld, OPTIONAL), KEY(result, distorted, OPTIONAL),
	OBJECT("model", result, model, model_keys, .kinds = MODELLED),
	LIST("tracks_time", result, tracks_time, tracking_keys, .flags = OPTIONAL),

	OBJECT("gap", result, explanation.gap, gap_keys, .flags = OPTIONAL),
	LIST("causes", result, explanation.causes, cause_keys, .kinds = ONLY(EXPLAIN)),
	LIST("streams", result, explanation.streams, stream_keys, .flags = FOLLOWS),
	KEY_AS("explanation", result, explanation.sentences, FOLLOWS),
	KEY_AS("remarks", result, explanation.remarks, OPTIONAL),

	LIST("points", result, sweep.points, point_keys, .kinds = ONLY(SWEEP)),
	LIST("crossovers", result, sweep.crossovers, crossover_keys, .flags = FOLLOWS),
	LIST("ranges", result, sweep.ranges, range_keys, .flags = FOLLOWS),
	LIST("loop_ranges", result, sweep.loop_ranges, range_keys, .flags = FOLLOWS),

	LIST("break_even", result, break_even, break_even_keys, .kinds = ONLY(OPS)),

	KEY_AS("threshold", result, comparison.threshold, .kinds = ONLY(COMPARE)),
	LIST("changes", result, comparison.changes, change_keys, .flags = FOLLOWS),
	KEY_AS("matched", result, comparison.matched, FOLLOWS),
	KEY_AS("regression", result, comparison.regression, FOLLOWS),

	LIST("records", result, profile.records, profile_record_keys, .kinds = PROGRAMS),
	LIST("functions", result, profile.functions, function_keys, .flags = FOLLOWS),
	LIST("not_profiled", result, profile.not_profiled, unprofiled_keys, .flags = FOLLOWS),
	PROFILE_KEY(program, 0), PROFILE_KEY(build, NULLABLE), PROFILE_KEY(sampler, NULLABLE),
	PROFILE_KEY(samples, 0), PROFILE_KEY(threads, NULLABLE), PROFILE_KEY(records_share, 0),
	PROFILE_KEY(kernel_share, 0), PROFILE_KEY(waiting_share, 0),
	OBJECT("timed_run", result, profile.timed, profile_run_keys, .flags = FOLLOWS | NULLABLE),
	OBJECT("counted_run", result, profile.counted, profile_run_keys, .flags = FOLLOWS | NULLABLE),
	MAP("totals", result, profile.counters, figure_keys, .flags = FOLLOWS),

	LIST("candidates", result, tuning.candidates, candidate_keys, .kinds = ONLY(TUNE)),
	OBJECT("verdict", result, tuning.verdict, candidate_keys, .flags = FOLLOWS | NULLABLE),
	OBJECT("patch", result, tuning.patch, patch_keys, .flags = FOLLOWS | NULLABLE),
	LIST("effects", result, tuning.effects, effect_keys, .flags = FOLLOWS),
	TUNING_KEY(keeping, NULLABLE, .words = keepings), TUNING_KEY(compiler_part, OPTIONAL),
	TUNING_KEY(layout_part, OPTIONAL), TUNING_KEY(check, OPTIONAL), TUNING_KEY(masked, 0),
	TUNING_KEY(runs, 0),
	/* The winner's costliest record, before and after. */
	LIST("layouts", result, layouts, layout_keys, .flags = OPTIONAL, .kinds = ONLY(TUNE)),
	OBJECT("record", result, record, record_keys, .flags = FOLLOWS), {}
};
/* clang-format on */

json_t *format_save(const struct result *result)
{
	json_t *document = json_pack("{si}", "format", RESULT_FORMAT);

	json_object_update_new(document, keys_save(result_keys, result, result->kind));
	return document;
}

/* A script that filters a result may keep only the keys that it knows. */
static enum result_kind kind_by_keys(const json_t *document)
{
	static const struct {
		const char *key;
		enum result_kind kind;
	} marks[] = {
		{ "candidates", RESULT_TUNE }, { "crossovers", RESULT_SWEEP },
		{ "causes", RESULT_EXPLAIN },  { "break_even", RESULT_OPS },
		{ "verdict", RESULT_RUN },     { "results", RESULT_MODEL },
		{ "records", RESULT_PROFILE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (json_object_get(document, marks[i].key))
			return marks[i].kind;
	return RESULT_SHOW;
}

/* Format 1 has no key for this. It defines the reason's first word instead. */
static void load_never(struct payback *payback, const char *default_reason)
{
	payback->never = isnan(payback->passes) &&
			 g_str_has_prefix(payback->reason ?: default_reason, "never");
}

void format_load(struct result *result, const json_t *document)
{
	keys_load(result_keys, result, document, &result->pool);
	if (!json_object_get(document, "kind"))
		result->kind = kind_by_keys(document);
	/* A row says so too, unless a script has filtered that out. */
	for_each(loop, result->loops)
		for_each(row, result->rows)
			row->described |= loop->described && !strcmp(row->loop, loop->name);
	for_each(entry, result->break_even) {
		load_never(&entry->converting, "never");
		load_never(&entry->projecting, "");
	}
}
