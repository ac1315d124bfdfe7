// SPDX-License-Identifier: GPL-2.0
#include "report/map.h"
#include "report/profile.h"

/* A field is seldom used if it has less than this share of the busiest one's accesses. */
#define MIN_OFTEN_SHARE 0.1
/* Unless it is used by a loop with this share of the record's time. */
#define MIN_HOT_LOOP_SHARE 0.25
/* It counts as written if this share of its own accesses are writes. */
#define MIN_WRITTEN_SHARE 0.25
#define MIN_LISTED_SHARE 0.01
#define MAX_LISTED_FIELDS 200
#define MAX_LISTED_PROPOSALS 10

/* How many of each thing a medium has room for. */
struct room {
	size_t loops, sharings, names;
};

static struct room room_of(const struct page *page)
{
	return page_shows_all(page) ? (struct room){ 20, 10, 200 } : (struct room){ 4, 2, 8 };
}

const char *profile_placement_words(enum placement placement)
{
	static const char *const words[] = {
		[PLACEMENT_ARRAYS] = "in arrays",	   [PLACEMENT_SINGLY] = "allocated singly",
		[PLACEMENT_EMBEDDED] = "in other structs", [PLACEMENT_VARIABLES] = "in variables",
		[PLACEMENT_MIXED] = "in several ways",
	};

	return words[placement];
}

const char *profile_layout_words(const char *name)
{
	if (!strcmp(name, "soa"))
		return "an array for each field";
	if (!strcmp(name, "pool"))
		return "one array in place of many allocations";
	if (!strcmp(name, "sorted"))
		return "the fields by falling alignment";
	if (g_str_has_prefix(name, "struct:"))
		return "another order of the fields";
	return "an array for each group of fields";
}

static const char *short_count(double count)
{
	const char *units = "kMGT";

	if (!(count >= 9999.5))
		return phrase_count(count);
	for (count /= 1000; count >= 999.5 && units[1]; count /= 1000)
		units++;
	return phrase("%s%c", phrase_figure(count), *units);
}

struct cell profile_cell_count(double count)
{
	return (struct cell){ COLUMN_NUMBER, short_count(count), phrase_count(count) };
}

struct cell profile_cell_estimate(double count)
{
	return cell_number(isfinite(count) ? phrase("~%s", short_count(count)) : NULL);
}

static double accesses_of(const struct profile_field *field)
{
	return field->reads + field->writes + fmax(field->passed, 0);
}

/* A few accesses that miss can cost more than many that hit. */
static bool is_in_hot_loop(const struct profile_record *record, const struct profile_field *field)
{
	return list_find(loop, record->loops,
			 loop->time_share > MIN_HOT_LOOP_SHARE * record->time_share &&
				 names_have(loop->fields, field->core.name));
}

static void draw_lines(struct page *page, const struct profile_record *record)
{
	g_autofree enum map_use *uses = g_new(enum map_use, record->fields.nr + 1);
	double most = 0;

	for_each(field, record->fields)
		most = fmax(most, accesses_of(field));
	for (size_t i = 0; i < record->fields.nr; i++) {
		const struct profile_field *field = record->fields.at[i];
		double accesses = accesses_of(field);

		if (!accesses ||
		    (accesses < MIN_OFTEN_SHARE * most && !is_in_hot_loop(record, field)))
			uses[i] = field->untouched ? USE_WASTED : USE_SELDOM;
		else
			uses[i] = field->writes < MIN_WRITTEN_SHARE * accesses ? USE_USED :
										 USE_WRITTEN;
	}
	map_draw_uses(page, record, uses);
}

static const char *writers_of(const struct profile_field *field)
{
	struct names threads = {};

	for_each(use, field->threads)
		if (use->writes > 0 && use->writes >= MIN_LISTED_SHARE * field->writes)
			names_add(&threads, phrase("%llu", use->thread));
	return phrase_some(threads, 3);
}

static void add_field(struct page *page, const struct profile_field *field)
{
	table_row(page, false);
	table_add(page, "field", cell_text(field->core.name));
	table_start_line(page, field->core.offset / LL_LINE_BYTES);
	table_add(page, "offset", cell_number(phrase("%u", field->core.offset)));
	table_add(page, "size", cell_number(phrase("%u", field->core.size)));
	table_add(page, "reads", profile_cell_count(field->reads));
	table_add(page, "writes", profile_cell_count(field->writes));
	table_add(page, "address taken", profile_cell_count(field->passed ?: NAN));
	table_add(page, "writing threads", cell_text(writers_of(field)));
}

static void say_untouched(struct page *page, const struct profile_record *record)
{
	struct names names = list_names(list_select(field, record->fields, field->untouched),
					core.name);

	if (names.nr)
		page_say(page, ROLE_DETAIL, "Never touched: %s.",
			 phrase_some(names, room_of(page).names));
}

/* Those of the hot loops and then the busiest, by offset. */
static void say_fields(struct page *page, const struct profile_record *record)
{
	struct ranked {
		double rank;
		u64 offset;
		const struct profile_field *field;
	};
	LIST_OF(struct ranked) used = {}, listed = {};
	struct names others = {};

	for_each(field, record->fields) {
		if (!field->untouched)
			list_add_new(pool_scratch(), used,
				     -accesses_of(field) -
					     (is_in_hot_loop(record, field) ? record->accesses : 0),
				     field->core.offset, field);
	}
	for_each(each, list_sort(used, rank)) {
		if (listed.nr < MAX_LISTED_FIELDS)
			list_add(pool_scratch(), listed, each);
		else
			names_add(&others, each->field->core.name);
	}
	for_each(each, list_sort(listed, offset))
		add_field(page, each->field);
	table_end(page);
	if (others.nr)
		page_say(page, ROLE_DETAIL, "Also used: %s.", phrase_some(others, 4));
	say_untouched(page, record);
}

static void add_loop(struct page *page, const struct profile_loop *loop)
{
	bool all = page->medium->roomy;

	table_row(page, false);
	/* On a narrow page, this column wraps. */
	table_add(page, "loop",
		  cell_text(all ? phrase("%s:%u in %s", loop->file, loop->line, loop->function) :
				  phrase("%s:%u", phrase_take(g_path_get_basename(loop->file)),
					 loop->line)));
	table_add(page, "function", cell_text(all ? NULL : loop->function));
	table_add(page, "time", cell_percent(loop->time_share));
	table_add(page, "visits",
		  profile_cell_estimate(all || isnan(loop->time_share) ? loop->visits : NAN));
	table_add(page, "order", cell_text(loop->order ? phrase("~%s", loop->order) : NULL));
	table_add(page, "fields", (struct cell){ COLUMN_ASIDE, names_join(loop->fields, " ") });
}

static void say_loops(struct page *page, const struct profile_record *record)
{
	for (size_t i = 0; i < MIN(record->loops.nr, room_of(page).loops); i++)
		if (!i || page_shows_all(page) ||
		    !(record->loops.at[i]->time_share < MIN_LISTED_SHARE))
			add_loop(page, record->loops.at[i]);
	table_end(page);
	if (record->library_share >= MIN_LISTED_SHARE * 5)
		page_say(page, ROLE_DETAIL,
			 "Functions that are handed it, such as free(), take %s of the time.",
			 phrase_percent(record->library_share));
}

void profile_say_sharing(struct page *page, const struct profile_record *record)
{
	struct room room = room_of(page);

	for (size_t i = 0; i < MIN(record->false_sharing.nr, room.sharings); i++) {
		const struct sharing *sharing = record->false_sharing.at[i];

		page_say(
			page, i ? ROLE_DETAIL : ROLE_TEXT,
			"False sharing in %s: different threads use %s%s on one line, and write %s.",
			record->name, phrase_some(sharing->fields, room.names),
			sharing->neighbours ? " of neighbouring records" : "",
			phrase_some(sharing->written, room.names));
	}
	for (size_t i = 0; i < MIN(record->true_sharing.nr, room.sharings); i++)
		page_say(
			page, i || record->false_sharing.nr ? ROLE_DETAIL : ROLE_TEXT,
			"True sharing in %s, which no layout ends: one thread writes %s, and another uses the same bytes.",
			record->name, phrase_some(record->true_sharing.at[i]->fields, room.names));
}

/* What it does that the gain leaves out. */
static const char *remark_on(const struct proposal *proposal)
{
	if (proposal->parts_writers)
		return "ends false sharing";
	if (!strcmp(proposal->layout, "soa"))
		return "may allow vector code";
	return strcmp(proposal->layout, "pool") ? NULL : "also spares malloc()";
}

static void say_proposals(struct page *page, const struct profile_record *record)
{
	for (size_t i = 0; i < MIN(record->proposals.nr, MAX_LISTED_PROPOSALS); i++) {
		const struct proposal *proposal = record->proposals.at[i];

		table_row(page, false);
		table_add(page, "proposed layout", cell_layout(page, proposal->layout));
		table_add(page, "lines/visit",
			  cell_text(phrase("%s to %s", phrase_figure(proposal->lines_before),
					   phrase_figure(proposal->lines_after))));
		table_add(page, "modelled gain",
			  cell_number(proposal->parts_writers ? NULL :
								phrase_ratio(proposal->gain)));
		table_add(page, "", (struct cell){ COLUMN_ASIDE, remark_on(proposal) });
	}
	table_end(page);
	if (list_find(proposal, record->proposals, !proposal->parts_writers))
		page_say(
			page, ROLE_DETAIL,
			"These are modelled, for memory cost alone. Only a run can tell the real gain.");
	else if (record->no_proposal)
		page_say(page, ROLE_DETAIL, "No layout is proposed: %s.", record->no_proposal);
}

/* A short report has the figures of the proposal in its headline only. */
static void say_best_proposal(struct page *page, const struct profile_record *record)
{
	const struct proposal *best = list_first(record->proposals);
	const char *remark = best ? remark_on(best) : NULL;

	if (best && !best->parts_writers)
		page_say(
			page, ROLE_TEXT,
			"Modelled, for memory cost alone: the proposal takes a visit from %s to %s lines, and gains %s%s%s. Only a run can tell the real gain.",
			phrase_figure(best->lines_before), phrase_figure(best->lines_after),
			phrase_ratio(best->gain), remark ? "; it " : "", remark ?: "");
}

static void say_heading(struct page *page, const struct profile_record *record)
{
	const char *placement = profile_placement_words(record->placement);

	page_say(page, ROLE_HEADING, "%s (%s:%u): %s%s%s%s", record->name, record->file ?: "",
		 record->line, phrase_plural((double)record->size, "byte"),
		 isnan(record->live) ?
			 "" :
			 phrase(", %s live", profile_cell_estimate(record->live).text),
		 placement ? ", " : "", placement ?: "");
}

void profile_say_uses(struct page *page, const struct profile_record *record)
{
	say_heading(page, record);
	draw_lines(page, record);
	say_loops(page, record);
}

void profile_say_record(struct page *page, const struct profile_record *record)
{
	if (!page_shows_all(page)) {
		profile_say_uses(page, record);
		say_untouched(page, record);
		profile_say_sharing(page, record);
		say_best_proposal(page, record);
		return;
	}
	say_heading(page, record);
	draw_lines(page, record);
	say_fields(page, record);
	say_loops(page, record);
	profile_say_sharing(page, record);
	say_proposals(page, record);
}
