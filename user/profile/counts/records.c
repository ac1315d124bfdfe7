// SPDX-License-Identifier: GPL-2.0
/* Adds the records that were accessed to a profile, with the counts of their fields. */
#include "base/interrupt.h"
#include "profile/counts/tally.h"
#include "study/experiment.h"

/* Notes the structs that are members of @type, at any depth, but not those of its tables. */
static void find_embedded(const struct facts *facts, const struct facts_file *file, CXType type,
			  bool *embedded)
{
	for_each(field, type_fields(type)) {
		CXType own = clang.getCursorType(*field), inner = type_element(own);
		const struct facts_record *record;

		if (type_kind(inner) != CXType_Record || sites_is_table(own))
			continue;
		record = facts_record_of(facts, file, inner);
		if (record)
			embedded[record->number] = true;
		else
			find_embedded(facts, file, inner, embedded);
	}
}

/* The structs of a union share their bytes. One that is inside a struct is found with that. */
static void find_overlaid(const struct facts *facts, const struct facts_file *file, bool *overlaid)
{
	for_each(type, file->unit.types)
		if (type->kind == CXCursor_UnionDecl && !cursor_in_system_header(*type))
			find_embedded(facts, file, clang.getCursorType(*type), overlaid);
}

static void add_words(GHashTable *words, const char *at, const char *end)
{
	for (const char *start = at; at <= end; at++) {
		if (at < end && (g_ascii_isalnum(*at) || *at == '_'))
			continue;
		if (at > start)
			g_hash_table_add(words, g_strndup(start, at - start));
		start = at + 1;
	}
}

/* The words of the functions that were not instrumented, any of which may name a field. */
static GHashTable *uncounted_words(const struct plan *plan)
{
	GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for_each(file, plan->facts->files)
		for_each(function, plan->unread[file->number])
			add_words(words, file->unit.plain + function->body->start,
				  file->unit.plain + function->body->end);
	return words;
}

static bool may_be_named(const struct profile_field *field, GHashTable *words)
{
	const char *names = phrase("%s %s", field->core.name, field->core.aliases ?: "");

	return list_find(name, names_split(names, ". "), g_hash_table_contains(words, name));
}

static bool has_several_threads(const struct tally *tally, const struct planned_record *planned)
{
	return list_select(counts, tally->threads,
			   list_find(counted, planned->counted, counts[counted->counter->number]))
		       .nr > 1;
}

/* Takes back the claim that the fields after @counted are never touched, if it may reach them. */
static void allow_for_overrun(struct profile_record *record, const struct counted_site *counted)
{
	enum overrun overrun = counted->site->overrun;

	for (u32 i = counted->end; overrun && i && i < record->fields.nr; i++) {
		const struct ll_field *last = &record->fields.at[i - 1]->core;
		struct profile_field *field = record->fields.at[i];

		if (overrun == OVERRUN_ALIKE &&
		    (field->core.kind != last->kind || field->core.size != last->size))
			break;
		field->untouched = false;
	}
}

static void count_fields(struct tallied *tallied, const struct part *top,
			 const struct ll_record *declared, GHashTable *words)
{
	struct profile_record *record = tallied->record;
	u32 first;

	for_each(counted, tallied->planned->counted) {
		double count = counted->counter->total;
		u8 how = counted->site->how;

		if (count)
			counted->end = site_fields(counted->site, top, declared, &counted->first);
		for (u32 i = counted->first; i < counted->end; i++) {
			struct profile_field *field = record->fields.at[i];

			field->reads += how & LL_READ ? count : 0;
			field->writes += how & LL_WRITE ? count : 0;
			field->passed += how & SITE_PASSED ? count : 0;
			tally_add_threads(tallied, &field->threads, counted, 1);
		}
	}
	for_each(field, record->fields) {
		(void)list_sort(field->threads, thread);
		record->accesses += field->reads + field->writes;
		field->untouched = !field->reads && !field->writes && !field->passed &&
				   !tallied->embedded && !tallied->overlaid &&
				   !tallied->tally->nr_lost_threads && !may_be_named(field, words);
	}
	for_each(counted, tallied->planned->counted)
		allow_for_overrun(record, counted);
	for_each(site, tallied->planned->uncounted)
		for (u32 end = site_fields(site, top, declared, &first); first < end; first++)
			record->fields.at[first]->untouched = false;
}

/* A struct that cannot be a record, for its size, say, is no reason to fail the profile. */
static bool load(const struct facts_record *source, struct experiment *experiment,
		 struct part **top, struct result *result)
{
	struct compiler *compiler = source->definitions.at[0]->file->unit.compiler;
	struct diagnostics own __diagnostics = {}, *usual = compiler->diagnostics;
	int err;

	compiler->diagnostics = &own;
	experiment->diagnostics = &own;
	err = facts_record_load(source, experiment, top);
	compiler->diagnostics = usual;
	experiment->diagnostics = usual;
	if (err && own.entries.nr)
		list_add_new(&result->pool, result->profile.not_profiled,
			     pool_printf(&result->pool, "%s", source->path),
			     pool_printf(&result->pool, "struct %s is left out: %s", source->name,
					 own.entries.at[0]->cause));
	return !err;
}

static void add_record(struct tallied *tallied, GHashTable *words)
{
	const struct facts_record *source = tallied->source;
	struct study study = { tallied->tally->plan->facts->project->study->settings };
	struct experiment *experiment = experiment_new(&study, study.settings, NULL, source->name);
	struct part *top;

	if (load(source, experiment, &top, tallied->result)) {
		tallied->record = profile_add_record(tallied->result, experiment, source->path,
						     source->line);
		tallied->threaded = has_several_threads(tallied->tally, tallied->planned);
		count_fields(tallied, top, &experiment->record, words);
		live_find_placement(tallied);
		homes_find_loops(tallied);
		live_estimate(tallied);
		sharing_find(tallied);
	}
	study_clear(&study);
	pool_clear(&tallied->pool);
}

int records_add(const struct tally *tally, struct result *result)
{
	const struct plan *plan = tally->plan;
	const struct facts *facts = plan->facts;
	g_autofree bool *embedded = g_new0(bool, facts->records.nr);
	g_autofree bool *overlaid = g_new0(bool, facts->records.nr);
	g_autoptr(GHashTable) words = uncounted_words(plan);

	for_each(file, facts->files)
		find_overlaid(facts, file, overlaid);
	for_each(record, facts->records)
		find_embedded(facts, record->definitions.at[0]->file,
			      record->definitions.at[0]->type, embedded);
	for_each(record, facts->records) {
		const struct planned_record *planned = &plan->records[record->number];

		if (list_find(counted, planned->counted, counted->counter->total))
			add_record(&(struct tallied){ tally, record, planned,
						      embedded[record->number],
						      overlaid[record->number], result },
				   words);
		if (interrupt_pending())
			return -EINTR;
	}
	return 0;
}
