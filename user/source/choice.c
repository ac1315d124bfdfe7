// SPDX-License-Identifier: GPL-2.0
#include "base/suggest.h"
#include "build/inputs.h"
#include "source/choice.h"
#include "source/indices.h"
#include "study/threads.h"

#define MAX_LOOPS 256
#define MAX_WEIGHT 1e12

static int no_such_field(struct diagnostics *diagnostics, const struct ll_record *record,
			 const char *name)
{
	struct names names = {};

	for (u32 f = 0; f < record->nr_fields; f++) {
		names_add(&names, record->fields[f].name);
		names_append(&names, names_split(record->fields[f].aliases ?: "", " "));
	}
	return bad_input(diagnostics,
			 phrase("%s has no field '%s'.%s", record->name, name,
				suggest(name, names)),
			 "layoutlab show lists its fields.");
}

int choice_mark_fields(const struct experiment *experiment, const char *names,
		       const char *separators, u8 how, u8 *access)
{
	const struct ll_record *record = &experiment->record;
	int err = 0;

	for_each(word, names_split(names, separators)) {
		size_t len = strlen(g_strstrip((char *)word));
		bool found = false;

		for (u32 f = 0; f < record->nr_fields; f++) {
			if (ll_field_matches(&record->fields[f], word, len)) {
				access[f] |= how;
				found = true;
			}
		}
		if (!found)
			err = no_such_field(experiment->diagnostics, record, word);
	}
	return err;
}

/* A file of indices may be long, so it is not read once something else has been @refused. */
static int set_order(struct experiment *experiment, struct loop *loop, const char *text,
		     bool refused)
{
	const char *path = strchr(text, ':');
	struct ll_error error;
	u32 *indices;
	int err = diagnostics_core(experiment->diagnostics,
				   ll_order_parse(&loop->order, text, &error), &error);

	loop->order_name = text;
	if (err || loop->order.kind != LL_FILE)
		return err;
	if (!path || !path[1])
		return bad_input(experiment->diagnostics, phrase("order '%s' names no file", text),
				 "Write file:PATH.");
	if (refused)
		return 0;

	/* A pipe can be read only once. */
	for (const struct loop *earlier = experiment->loops; earlier < loop; earlier++) {
		if (!strcmp(earlier->order_name, text)) {
			loop->order = earlier->order;
			return 0;
		}
	}
	err = inputs_spare(experiment->study, path + 1) ?:
		      indices_read(experiment->diagnostics, path + 1, experiment->settings->count,
				   &indices, &loop->order.nr_logged);
	if (!err)
		loop->order.logged = experiment_keep(experiment, indices);
	return err;
}

static int check_atomics(const struct experiment *experiment, const char *name, const u8 *access)
{
	int err = 0;

	for (u32 f = 0; f < experiment->record.nr_fields; f++) {
		const struct ll_field *field = &experiment->record.fields[f];

		if (access[f] & LL_ATOMIC && !choice_may_be_atomic(field))
			err = bad_input(
				experiment->diagnostics,
				phrase("loop %s: %s cannot be atomic, as it is not an aligned word of 1, 2, 4 or 8 bytes",
				       name, field->name),
				"Give it with write=, and the lock that guards it with atomic=.");
	}
	return err;
}

static int describe(struct experiment *experiment, struct loop *loop,
		    const struct loop_request *request)
{
	const char *const lists[] = { request->reads, request->writes, request->atomics };
	static const u8 ways[] = { LL_READ, LL_WRITE, LL_READ | LL_WRITE | LL_ATOMIC };
	const struct ll_record *record = &experiment->record;
	u8 *access = experiment_keep(experiment, g_malloc0(record->nr_fields));
	const char *name = request->name, *first = "";
	size_t len;
	int err = 0;

	for (u32 i = 0; i < ARRAY_SIZE(lists); i++) {
		err = diagnostics_first(err, choice_mark_fields(experiment, lists[i] ?: "", "+",
								ways[i], access));
		first = *first ? first : lists[i] ?: "";
	}
	len = strcspn(first, "+");
	err = diagnostics_first(err, check_atomics(experiment, name, access));
	if (err)
		return err;
	if (!*first)
		return bad_input(experiment->diagnostics,
				 phrase("loop %s reads and writes no field", name),
				 "Name some: read=a+b,write=c.");
	loop->core = (struct ll_loop){ .name = name, .access = access, .described = true };
	for (u32 f = record->nr_fields; f--;)
		if (access[f] && (!access[loop->core.first_field] ||
				  ll_field_matches(&record->fields[f], first, len)))
			loop->core.first_field = f;
	return 0;
}

static int find_loop(const struct experiment *experiment, struct loop *loop, const char *name)
{
	const struct loop *found = list_with(experiment->source_loops, core.name, name);
	struct names names = list_names(experiment->source_loops, core.name);

	if (found) {
		*loop = *found;
		return loop->obstacles ?
			       diagnostics_add_all(experiment->diagnostics, loop->obstacles) :
			       0;
	}
	return bad_input(
		experiment->diagnostics,
		phrase("%s has no loop '%s'.%s", experiment->record.name, name,
		       suggest(name, names)),
		phrase("%sDescribe one, in the order of your program's visits: --loop %s,read=a+b,write=c,order=ORDER",
		       names.nr ? phrase("It has %s. ", names_join(names, ", ")) : "", name));
}

/* Completes the loop that follows the chosen ones, and counts it in unless something is @refused. */
static int accept_loop(struct experiment *experiment, const char *name, const char *weight,
		       const char *order, bool refused)
{
	struct loop *loop = &experiment->loops[experiment->nr_loops];
	int err = 0;
	char *end;

	for (const struct loop *earlier = experiment->loops; earlier < loop; earlier++)
		if (!strcmp(earlier->core.name, name))
			return bad_input(experiment->diagnostics,
					 phrase("loop %s is chosen twice", name),
					 "Give it once, with a weight.");
	if (!order)
		order = experiment->settings->order ?: loop->order_name ?: "sequential";
	loop->weight = g_ascii_strtod(weight ?: phrase_exact(loop->weight ?: 1), &end);
	if (*end || !(loop->weight >= 1 / MAX_WEIGHT && loop->weight <= MAX_WEIGHT))
		err = bad_input(experiment->diagnostics,
				phrase("loop %s: weight '%s' is not a number from %g to %g", name,
				       weight, 1 / MAX_WEIGHT, MAX_WEIGHT));
	err = diagnostics_first(err, set_order(experiment, loop, order, refused || err));
	experiment->nr_loops += !err && !refused;
	return err;
}

/* Those of @names, which are joined by "+", that the record has. The rest go to @missing. */
static const char *known_fields(const struct ll_record *record, const char *names,
				struct names *missing)
{
	struct names known = {};

	for_each(name, names_split(names ?: "", "+")) {
		u32 f = 0;

		while (f < record->nr_fields &&
		       !ll_field_matches(&record->fields[f], name, strlen(name)))
			f++;
		if (f < record->nr_fields)
			names_add(&known, name);
		else if (!names_have(*missing, name))
			names_add(missing, name);
	}
	return names_join(known, "+");
}

/* Those of @names that are structs of more than a line. */
static struct names wide_structs(const struct ll_record *record, struct names names)
{
	struct names wide = {};

	for_each(name, names) {
		u64 bytes = 0;

		for (u32 f = 0; f < record->nr_fields; f++)
			if (g_str_has_prefix(record->fields[f].name, name) &&
			    record->fields[f].name[strlen(name)] == '.')
				bytes += record->fields[f].size;
		if (bytes > LL_LINE_BYTES && !names_have(wide, name))
			names_add(&wide, name);
	}
	return wide;
}

/* A table is written for one version of a struct, but one that is mostly unknown is another struct's. */
static int describe_from_table(struct experiment *experiment, struct loop *loop,
			       const struct loop_request *request)
{
	struct names missing = {};
	const char *reads = known_fields(&experiment->record, request->reads, &missing);
	const char *writes = known_fields(&experiment->record, request->writes, &missing);
	struct names wide = wide_structs(&experiment->record,
					 names_split(phrase("%s+%s", reads, writes), "+"));

	if (missing.nr > MAX(names_split(reads, "+").nr, names_split(writes, "+").nr))
		return bad_input(experiment->diagnostics,
				 phrase("%s lacks most of the members of %s, such as %s",
					experiment->record.name, request->name, missing.at[0]),
				 "Give the table of that struct.", .place = request->file);
	if (missing.nr)
		experiment_note(
			experiment,
			"Loop %s is without %s, which this %s lacks, or has only as a macro.",
			request->name, phrase_list(missing), experiment->record.name);
	if (wide.nr)
		experiment_note(
			experiment,
			"The table does not say which members of %s loop %s uses, so all count, and its lines are an upper bound.",
			phrase_list(wide), request->name);
	return describe(experiment, loop,
			&(struct loop_request){ request->name, .reads = reads, .writes = writes });
}

static int set_thread(struct experiment *experiment, struct loop *loop,
		      const struct loop_request *request)
{
	guint64 thread;

	if (!request->thread)
		return 0;
	if (!g_ascii_string_to_unsigned(request->thread, 10, 0, LL_MAX_THREADS - 1, &thread, NULL))
		return bad_input(experiment->diagnostics,
				 phrase("loop %s: thread '%s' is not a number from 0 to %u",
					request->name, request->thread, LL_MAX_THREADS - 1));
	loop->named_thread = thread;
	experiment->concurrent = true;
	return 0;
}

static int choose_one(struct experiment *experiment, const struct loop_request *request,
		      bool refused)
{
	struct loop *loop = &experiment->loops[experiment->nr_loops];
	int err = request->from_table		  ? describe_from_table(experiment, loop, request) :
		  loop_request_describes(request) ? describe(experiment, loop, request) :
						    find_loop(experiment, loop, request->name);

	err = diagnostics_first(err, set_thread(experiment, loop, request));
	return diagnostics_first(err, accept_loop(experiment, request->name, request->weight,
						  request->order, refused || err));
}

static int choose_all(struct experiment *experiment)
{
	int err = 0;

	for_each(loop, experiment->source_loops) {
		if (loop->obstacles) {
			const struct diagnostic *first = loop->obstacles->entries.at[0];

			experiment_note_as(experiment, NOTE_LEFT_OUT, loop->core.name,
					   "Loop %s is left out: %s: %s", loop->core.name,
					   first->place, first->cause);
			continue;
		}
		experiment->loops[experiment->nr_loops] = *loop;
		err = accept_loop(experiment, loop->core.name, NULL, NULL, false);
		if (err)
			break;
	}
	return err;
}

int choice_select_loops(struct experiment *experiment)
{
	struct loop_requests requests = experiment->settings->loops;
	u32 nr = requests.nr ?: experiment->source_loops.nr;
	int err = 0;

	if (nr > MAX_LOOPS)
		return bad_input(experiment->diagnostics,
				 phrase("there are %u loops; the limit is %u", nr, MAX_LOOPS),
				 "Choose some with --loop.");
	experiment->loops = experiment_keep(experiment, g_new0(struct loop, nr + 1));
	if (!requests.nr)
		err = choose_all(experiment);
	for_each(request, list_select(each, requests, each->file))
		err = err ?: inputs_spare(experiment->study, request->file);
	for_each(request, requests)
		err = diagnostics_first(err, choose_one(experiment, request, err));
	return err ?: threads_settle(experiment);
}
