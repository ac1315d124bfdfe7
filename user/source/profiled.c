// SPDX-License-Identifier: GPL-2.0
/*
 * A described loop makes whole passes over the live records. A program's loop may stop early or come
 * to a record twice, so its weight is set to give the same number of visits.
 */
#include "source/profiled.h"
#include "base/suggest.h"
#include "source/choice.h"
#include "source/target.h"

#define MAX_LOOPS 8
/* A loop with less of the record's time, or of its accesses, is left out. */
#define MIN_LOOP_SHARE 0.02
/* --loop takes no weight beyond this, or below its inverse. */
#define MAX_WEIGHT 1e12

/* A saved profile is untrusted, and these reach generated C. */
#define NAME_PATTERN "^[\\w$.\\x80-\\xff]+\\z"
#define ALIASES_PATTERN "^[\\w$. \\x80-\\xff]*\\z"
#define TYPE_PATTERN \
	"^(char|short|int|long|signed|unsigned|float|double|void|_Bool|[ *])+(\\[\\d+\\])*\\z"

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static int check_name(struct experiment *experiment, const char *name, const char *pattern)
{
	if (matches(pattern, name))
		return 0;
	return bad_input(experiment->diagnostics,
			 phrase("%s: '%s' is no name in C", experiment->target,
				phrase_printable(name)),
			 "Profile the program again.");
}

static int add_field(struct experiment *experiment, const struct profile_field *field)
{
	/* Any other type would need the program's declarations. */
	const struct member member = {
		.type = field->type && matches(TYPE_PATTERN, field->type) ? field->type : NULL,
		.spelling = field->spelling ?: field->type,
		.starts_line = field->starts_line,
		.is_array = field->is_array,
		.holds_floats = field->holds_floats,
		.mentioned = field->reads + field->writes + field->passed > 0,
	};

	experiment_add_field(experiment, &field->core, &member);
	return check_name(experiment, field->core.name, NAME_PATTERN) ?:
		       check_name(experiment, field->core.aliases ?: "", ALIASES_PATTERN);
}

static bool is_costly(const struct profile_record *record, const struct profile_loop *loop)
{
	if (!loop->reads.nr && !loop->writes.nr)
		return false;
	if (list_find(timed, record->loops, timed->time_share > 0))
		return loop->time_share >= MIN_LOOP_SHARE * record->time_share;
	return !(loop->accesses < MIN_LOOP_SHARE * record->accesses);
}

/* A loop with no order stays on one record. Passes over them all would misrepresent it. */
static bool is_taken(const struct profile_record *record, const struct profile_loop *loop)
{
	return is_costly(record, loop) &&
	       (loop->order || record->false_sharing.nr ||
		!list_find(other, record->loops, other->order && is_costly(record, other)));
}

/* One that the records are too few for, or that was not found, is taken to be random. */
static const char *order_of(struct experiment *experiment, const struct profile_loop *loop,
			    struct ll_order *order)
{
	u64 count = experiment->usual_count ?: LL_MAX_INDEXED_COUNT;
	const char *assumed = count > 1 && count <= LL_MAX_INDEXED_COUNT ? "random" : "sequential";
	struct ll_error error;

	if (loop->order && !ll_order_parse(order, loop->order, &error) && order->kind != LL_FILE &&
	    !ll_order_check(order, count, false, &error))
		return loop->order;
	if (count > 1)
		experiment_note_as(experiment, NOTE_ORDER, loop->name,
				   "The order of loop %s is not known, so %s is assumed.",
				   loop->name, assumed);
	ll_order_parse(order, assumed, &error);
	return assumed;
}

static int add_loop(struct experiment *experiment, const struct profile_loop *profiled)
{
	g_autofree u8 *access = g_malloc0(experiment->record.nr_fields + 1);
	struct loop loop = { { profiled->name, access, .described = true } };
	int err = check_name(experiment, profiled->name, NAME_PATTERN);
	u64 entries;

	err = err   ?:
		      choice_mark_fields(experiment, names_join(profiled->reads, "+"), "+", LL_READ,
					 access);
	err = err   ?:
		      choice_mark_fields(experiment, names_join(profiled->writes, "+"), "+",
					 LL_WRITE, access);
	if (err)
		return err;
	/* A wider field, such as an array of counters, is left to plain accesses. */
	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		if (access[f] & LL_WRITE && choice_may_be_atomic(&experiment->record.fields[f]) &&
		    names_have(profiled->atomics, experiment->record.fields[f].name))
			access[f] |= LL_READ | LL_ATOMIC;
	for (u32 f = experiment->record.nr_fields; f--;)
		if (access[f] & LL_READ || (access[f] && !profiled->reads.nr))
			loop.core.first_field = f;
	loop.order_name = order_of(experiment, profiled, &loop.order);
	entries = ll_order_entries(&loop.order, experiment->usual_count ?: 1, false);
	if (profiled->visits > 0)
		loop.weight = CLAMP(
			g_ascii_strtod(phrase("%.3g", profiled->visits / (double)entries), NULL),
			1 / MAX_WEIGHT, MAX_WEIGHT);
	experiment_add_loop(experiment, &loop);
	return 0;
}

static int load(struct experiment *experiment, const char *target)
{
	const struct profile_record *record = experiment->priv;
	int err;

	/* A place follows the name of a struct that shares its tag with another. */
	experiment->record = (struct ll_record){
		pool_printf(&experiment->study->pool, "%.*s", (int)strcspn(record->name, "@"),
			    record->name),
		ll_min(record->size, U32_MAX),
		ll_min(record->align, U32_MAX),
	};
	if (record->live >= 1)
		experiment->usual_count = (u64)fmin(round(record->live), LL_MAX_COUNT);
	err = check_name(experiment, experiment->record.name, NAME_PATTERN);
	for_each(field, record->fields)
		err = err ?: add_field(experiment, field);
	for_each(loop, record->loops)
		if (!err && experiment->source_loops.nr < MAX_LOOPS && is_taken(record, loop))
			err = add_loop(experiment, loop);
	experiment->singly = record->placement == PLACEMENT_SINGLY;
	if (experiment->singly)
		experiment_note(
			experiment,
			"The program allocates each %s singly. Here aos is an array of them, as the layout pool would make it.",
			experiment->record.name);
	return err;
}

static const struct source profiled_source = { .load = load };

int profiled_load(struct study *study, const struct settings *settings, const char *target,
		  const struct profile_record *record, struct experiment **experiment)
{
	return target_load_from(study, settings, &profiled_source, (void *)record, target,
				experiment);
}

int profiled_find(struct diagnostics *diagnostics, const struct profile *profile, const char *path,
		  const char *name, const struct profile_record **record)
{
	struct names names = list_names(profile->records, name);

	if (name && g_str_has_prefix(name, "struct "))
		name += strlen("struct ");
	*record = name ? list_with(profile->records, name, name) : list_first(profile->records);
	if (*record)
		return 0;
	if (!names.nr)
		return bad_input(diagnostics, phrase("%s has no records", path),
				 phrase("layoutlab report %s says why.", phrase_shell_word(path)));
	return bad_input(diagnostics,
			 phrase("%s has no record '%s'.%s", path, name, suggest(name, names)),
			 phrase("Its costliest is %s.", names.at[0]));
}
