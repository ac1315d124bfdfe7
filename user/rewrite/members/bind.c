// SPDX-License-Identifier: GPL-2.0
/* Matches the members that libclang sees in each file with the user's text of the struct. */
#include "rewrite/members/work.h"
#include "rewrite/text/work.h"

/* One definition, and the places in it where the user's tokens start. */
struct occurrence {
	const struct trace *trace;
	struct frame_edges edges;
};

static int refuse_record(const struct members *members, const char *reason)
{
	const struct struct_definition *definition = members->record->definitions.at[0];

	return edits_refuse(members->edits, definition->file,
			    stretch_of_cursor(definition->file, definition->cursor).start, reason);
}

/* The edge before the opening brace, and the closing one, in the text where both are spelt. */
static const struct edge *find_braces(const struct trace *trace,
				      const struct struct_definition *definition,
				      const struct token **close)
{
	struct stretch whole = stretch_of_cursor(definition->file, definition->cursor);
	u32 gap = trace_gap(trace, whole.start), end = trace_gap(trace, whole.end);

	while (gap < end && *trace_token(trace, gap).text != '{')
		gap++;
	while (gap < end && *trace_token(trace, end - 1).text != '}')
		end--;
	for_each_edge(edge, trace, gap) {
		const struct edge *last = trace_edge(trace, end, edge->frame, true);

		if (!edge->after && token_is(edge->token, "{") && last &&
		    token_is(last->token, "}")) {
			*close = last->token;
			return edge;
		}
	}
	return NULL;
}

static int find_occurrences(struct members *members, struct occurrence *occurrences)
{
	struct originals *originals = members->edits->originals;
	const struct facts_record *record = members->record;
	struct facts_files files = {};
	int err;

	for_each(definition, record->definitions)
		list_add(pool_scratch(), files, definition->file);
	err = originals_trace(originals, files);
	for (size_t i = 0; i < record->definitions.nr && !err; i++) {
		const struct struct_definition *definition = record->definitions.at[i];
		const struct trace *trace = originals->traces[definition->file->number];
		const struct edge *open = find_braces(trace, definition, &members->close);

		if (!open || (members->open && members->open != open->token))
			return refuse_record(
				members,
				"the struct's members are not written between its own braces");
		members->open = open->token;
		occurrences[i] = (struct occurrence){ trace,
						      trace_frame(trace, open, members->close) };
	}
	err = err   ?:
		      originals_trace(originals,
				      originals_users_of(originals, members->open->original->path));
	if (!err && members->open->uses[0] != record->definitions.nr)
		return refuse_record(members,
				     phrase("the struct's text, at %s, declares other structs too",
					    original_place(members->open)));
	return err;
}

static const char *ends_with(void *context, const struct token *token)
{
	const struct occurrence *occurrence = context;
	u32 gap = trace_frame_gap(occurrence->edges, original_end(token));
	struct token last = trace_token(occurrence->trace, gap - 1);
	const struct edge *edge = NULL;

	for_each_edge(each, occurrence->trace, gap)
		edge = each->token == token && each->after ? each : edge;
	return edge ? token_text(&last) : NULL;
}

/* From version 16, libclang describes an anonymous member in words. */
const char *members_name(CXCursor field)
{
	const char *name = cursor_name(field);

	return strchr(name, ' ') ? "" : name;
}

static void add_names(struct pool *pool, struct names *names, CXCursor field)
{
	if (*members_name(field))
		list_add(pool, *names, members_name(field));
	else if (clang.getFieldDeclBitWidth(field) < 0)
		for_each(inner, type_fields(clang.getCanonicalType(clang.getCursorType(field))))
			add_names(pool, names, *inner);
}

static const struct token *own_start(const struct movable *movable)
{
	return movable->declarator && movable->declarator != movable->specifiers_end ?
		       movable->declarator :
		       movable->first;
}

/* Sets each field's movable, which is the last to start at or before it. */
static void bind_fields(struct members *members, const struct occurrence *occurrence,
			struct bound_fields fields)
{
	struct movable **at = members->all.at;

	for_each(field, fields) {
		u32 gap = trace_gap(occurrence->trace,
				    location_offset(clang.getCursorLocation(field->cursor)));

		while (at[1] &&
		       trace_frame_gap(occurrence->edges, original_start(own_start(at[1]))) <= gap)
			at++;
		field->movable = *at;
	}
}

/* What libclang knows replaces what was guessed. What no file compiles has no names. */
static void learn_names(struct members *members)
{
	g_autoptr(GHashTable) learnt = g_hash_table_new(NULL, NULL);

	for_each(movable, members->all)
		movable->names = movable->inner_names = (struct names){};
	for (size_t i = 0; i < members->record->definitions.nr; i++) {
		g_autoptr(GHashTable) here = g_hash_table_new(NULL, NULL);

		for_each(field, members->fields[i]) {
			struct movable *movable = field->movable;
			CXType type = clang.getCursorType(field->cursor);
			bool bits = clang.getFieldDeclBitWidth(field->cursor) >= 0;

			if (g_hash_table_contains(learnt, movable) &&
			    !g_hash_table_contains(here, movable))
				continue;
			if (g_hash_table_add(here, movable))
				movable->starts_with_bits |= bits;
			g_hash_table_add(learnt, movable);
			movable->ends_with_bits |= bits && movable->kind != MOVABLE_SEVERAL;
			movable->open_ended = type_is_array(type) && !type_size(type);
			add_names(members->pool, &movable->names, field->cursor);
			if (!movable->names.nr)
				list_add(members->pool, movable->names, "");
		}
	}
}

static void bind_all(struct members *members, const struct occurrence *occurrences)
{
	for (size_t i = 0; i < members->record->definitions.nr; i++)
		bind_fields(members, &occurrences[i], members->fields[i]);
}

int members_read(struct edits *edits, const struct facts_record *record, struct members **result)
{
	size_t nr = record->definitions.nr;
	struct members *members = pool_object(edits->pool, struct members, edits->pool,
					      edits->obstacles, edits, record,
					      pool_array(edits->pool, struct bound_fields, nr));
	g_autofree struct occurrence *occurrences = g_new0(struct occurrence, nr);
	const struct token *include;
	int err = find_occurrences(members, occurrences) ?:
							   members_parse(members,
									 &(struct members_oracle){ ends_with, occurrences });

	if (err)
		return err;
	include = members->open;
	while (include < members->close && !original_is_directive(include, "include"))
		include++;
	if (include < members->close)
		return bad_input(edits->obstacles, "members that come from an #include cannot move",
				 .place = original_place(include));
	if (!members->all.nr)
		return refuse_record(members, "the struct has no members");
	for (size_t i = 0; i < nr; i++)
		for_each(field, type_fields(record->definitions.at[i]->type))
			list_add_new(edits->pool, members->fields[i], *field);
	bind_all(members, occurrences);
	learn_names(members);
	members_join(members);
	bind_all(members, occurrences);
	*result = members;
	return 0;
}

int members_replace(struct members *members, struct movables order, const char *lines)
{
	struct edits *edits = members->edits;
	struct replacement replacement;
	int err = members_write(members, order, lines, &replacement);

	if (err)
		return err;
	replacement.number = ++edits->nr_numbers;
	list_add_new(edits->pool, edits->text_edits, members->open->original->path,
		     original_start(members->open), original_start(members->close), replacement);
	return 0;
}

/* An anonymous member needs only one of its names. */
static bool is_listed(const struct bound_field *field, struct names names)
{
	struct names own = {};

	add_names(pool_scratch(), &own, field->cursor);
	return !own.nr || list_find(name, own, names_have(names, name));
}

static int find_named(struct members *members, struct names names, struct movables *order)
{
	g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
	int err = 0;

	*order = (struct movables){};
	for_each(name, names) {
		struct movable *movable = list_find(each, members->all,
						    names_have(each->names, name));

		if (movable && g_hash_table_add(chosen, movable))
			list_add(pool_scratch(), *order, movable);
	}
	for_each(field, members->fields[0])
		if (g_hash_table_contains(chosen, field->movable) && !is_listed(field, names))
			err = bad_input(members->obstacles,
					phrase("%s %s, so they must be in one group",
					       phrase_list(field->movable->names),
					       field->movable->tie),
					.place = original_place(field->movable->first));
	return err;
}

int members_keep(struct members *members, struct names names, const char *lines)
{
	struct movables order;

	/* What a grouping adds after the struct would be in one branch only. */
	if (members->ending)
		return bad_input(members->obstacles, "this #if does not end inside the struct",
				 .place = original_place(members->ending));
	return find_named(members, names, &order) ?: members_replace(members, order, lines);
}

int members_text(struct members *members, struct names names, const char **lines)
{
	struct movables order;
	int err = find_named(members, names, &order);

	if (err)
		return err;
	for_each(field, members->fields[0])
		if (list_find(each, order, each == field->movable))
			list_add_new(members->pool, members->edits->copies,
				     stretch_of_cursor(members->record->definitions.at[0]->file,
						       field->cursor),
				     field->movable->first, field->movable->last);
	*lines = members_copy(members, order);
	return 0;
}
