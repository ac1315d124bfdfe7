// SPDX-License-Identifier: GPL-2.0
/*
 * The longest series of members that keep their order stays where it is, with the blank lines and
 * the free-standing comments between them. The others move, each with the comment above it and the
 * one beside it. Neighbours that stay neighbours keep all that lies between them.
 */
#include "rewrite/members/work.h"

struct writer {
	struct members *members;
	const struct original *original;
	struct pieces pieces;
	/* By number. */
	bool *stays, *keeps_gap;
	/* The first whose gap may not have been written. */
	u32 next_gap;
	/* What was written last needs its line to end. */
	bool line_is_open;
};

static bool is_named(const struct movable *movable)
{
	return movable->names.nr;
}

bool members_parts_bits(const struct members *members, const struct movable *previous,
			const struct movable *next)
{
	u32 n = previous->number + 1;

	if (!previous->ends_with_bits || !next->starts_with_bits)
		return false;
	while (n < next->number && !is_named(members->all.at[n]))
		n++;
	return n != next->number;
}

/* Threads may write two runs of bit-fields at once, but not two parts of one. */
static void part_bits(const struct members *members, struct movables order)
{
	for (size_t i = 1; i < order.nr; i++)
		if (!order.at[i]->lines &&
		    members_parts_bits(members, order.at[i - 1], order.at[i]))
			order.at[i]->lines = "unsigned char : 0;";
}

/* Patience sorting. */
static void find_staying(struct writer *writer, struct movables order)
{
	g_autofree int *tops = g_new(int, order.nr + 1), *before = g_new(int, order.nr + 1);
	int nr = 0;

	for (int i = 0; i < order.nr; i++) {
		int low = 0;

		for (int high = nr; low < high;) {
			if (order.at[tops[(low + high) / 2]]->number < order.at[i]->number)
				low = (low + high) / 2 + 1;
			else
				high = (low + high) / 2;
		}
		before[i] = low ? tops[low - 1] : -1;
		tops[low] = i;
		nr = MAX(nr, low + 1);
	}
	for (int i = nr ? tops[nr - 1] : -1; i >= 0; i = before[i])
		writer->stays[order.at[i]->number] = true;
}

static void add_text(struct writer *writer, const char *text)
{
	if (text && *text)
		list_add_new(writer->members->pool, writer->pieces,
			     pool_printf(writer->members->pool, "%s", text));
}

static void add_old(struct writer *writer, u32 start, u32 end)
{
	if (start < end)
		list_add_new(writer->members->pool, writer->pieces, NULL, start, end);
}

/* With its indentation, if it starts a line. */
static u32 start_of(const struct movable *movable)
{
	const struct original *original = movable->first->original;
	u32 lead = original_lead(movable->first);

	return original_starts_line(original, lead) ? original_line_start(original, lead) : lead;
}

/* Whether the first member starts a line, and does not follow the brace. */
static bool has_own_lines(const struct writer *writer)
{
	return original_starts_line(writer->original, start_of(writer->members->all.at[0]));
}

static bool is_one_line(const struct members *members)
{
	return members->open->line == members->close->line;
}

static const char *member_indentation(const struct writer *writer)
{
	const struct members *members = writer->members;
	const struct movable *model = list_find(each, members->all,
						!each->first->opens_directive &&
							each->first->line > members->open->line);

	if (model)
		return original_indentation(writer->original, original_start(model->first));
	return phrase("%s%s", original_indentation(writer->original, original_start(members->open)),
		      writer->original->indent);
}

static void end_line(struct writer *writer)
{
	if (writer->pieces.nr && !is_one_line(writer->members))
		add_text(writer, original_styled(writer->original, "\n", "",
						 writer->members->open->in_directive));
	writer->line_is_open = false;
}

/* Starts a line for text that has no indentation of its own. */
static void indent(struct writer *writer)
{
	add_text(writer, is_one_line(writer->members) ? " " : member_indentation(writer));
}

static void add_lines(struct writer *writer, const char *lines)
{
	for_each(line, list_select(each, names_split(lines ?: "", "\n"), *each)) {
		end_line(writer);
		indent(writer);
		add_text(writer, line + (*line == '\t'));
		writer->line_is_open = true;
	}
}

/* Sets @start and @end to the text between number @n and the one before. */
static void find_gap(const struct members *members, u32 n, u32 *start, u32 *end)
{
	*end = start_of(members->all.at[n]);
	*start = n ? MIN(*end, original_trail(members->all.at[n - 1]->last)) : *end;
}

static bool follows_blank_line(const struct writer *writer, u32 n)
{
	u32 start, end;

	find_gap(writer->members, n, &start, &end);
	return original_has_blank_line(writer->original, start, end);
}

/* Writes the free-standing comments up to number @n. Returns whether a blank line is still due. */
static bool add_gaps(struct writer *writer, u32 n)
{
	const char *text = writer->original->text;
	bool blank = false;

	for (; writer->next_gap <= n; writer->next_gap++) {
		u32 start, end;

		if (writer->keeps_gap[writer->next_gap])
			continue;
		find_gap(writer->members, writer->next_gap, &start, &end);
		blank |= follows_blank_line(writer, writer->next_gap);
		if (start + strspn(text + start, " \t\r\n\f\\") >= end)
			continue;
		while (!writer->pieces.nr && strchr("\r\n", text[start]))
			start++;
		while (g_ascii_isspace(text[end - 1]))
			end--;
		add_old(writer, start, end);
		writer->line_is_open = true;
	}
	return blank;
}

static bool has_paragraph(const struct writer *writer, const struct movable *movable)
{
	u32 lead = original_lead(movable->first), n = MAX(movable->number, 1);

	return lead < original_start(movable->first) && n < writer->members->all.nr &&
	       follows_blank_line(writer, n);
}

static void add_separator(struct writer *writer, const struct movable *movable)
{
	bool own_lines = original_starts_line(writer->original,
					      start_of(writer->members->all.at[0]));
	u32 start, end;
	bool blank;

	if (writer->keeps_gap[movable->number]) {
		find_gap(writer->members, movable->number, &start, &end);
		add_old(writer, start, end);
		return;
	}
	blank = writer->stays[movable->number] && add_gaps(writer, movable->number);
	add_lines(writer, movable->lines);
	if (blank || has_paragraph(writer, movable))
		end_line(writer);
	/* A directive cannot follow the brace on its line. */
	if (!writer->pieces.nr && movable->first->opens_directive && !own_lines)
		add_text(writer, writer->original->newline);
	else
		end_line(writer);
	if ((writer->pieces.nr || own_lines) &&
	    !original_starts_line(writer->original, start_of(movable)))
		indent(writer);
}

/* The first member may follow the brace on its line, and then needs no indentation. */
static void add_lead(struct writer *writer, const struct movable *movable)
{
	bool after_brace = !writer->pieces.nr && !has_own_lines(writer);

	add_old(writer, after_brace ? original_lead(movable->first) : start_of(movable),
		original_start(movable->first));
}

static void add_whole(struct writer *writer, const struct movable *movable)
{
	add_lead(writer, movable);
	add_text(writer, movable->prefix);
	add_old(writer, original_start(movable->first), original_start(movable->last));
	add_text(writer, movable->suffix);
	add_old(writer, original_start(movable->last), original_trail(movable->last));
}

static bool has_comment(const struct token *token)
{
	return original_trail(token) > original_end(token);
}

/* A comment after a comma is that declarator's. One after a single line is the first's. */
static const struct token *comment_owner(const struct movable *movable)
{
	if (movable->first->line != movable->last->line || movable->declarator_end != movable->last)
		if (has_comment(movable->declarator_end))
			return movable->declarator_end;
	if (movable->first->line == movable->last->line &&
	    movable->declarator == movable->specifiers_end && has_comment(movable->last))
		return movable->last;
	return NULL;
}

static bool has_own_comment(const struct movable *movable)
{
	return movable->declarator != movable->specifiers_end &&
	       original_lead(movable->declarator) < original_start(movable->declarator);
}

/* How many from @at on can share a declaration, and whether they are all of it as it was. */
static size_t count_sharing(struct movable **at, bool *whole)
{
	size_t nr = 1;

	*whole = !at[0]->declarator || at[0]->declarator == at[0]->specifiers_end;
	for (; at[nr] && at[nr]->first == at[0]->first && !at[nr]->lines && !at[nr]->prefix &&
	       !at[nr]->suffix && !at[0]->prefix && !at[0]->suffix;
	     nr++)
		*whole &= at[nr]->number == at[0]->number + nr;
	*whole &= !at[0]->declarator || at[nr - 1]->declarator_end == at[0]->last;
	for (size_t i = 1; i < nr && !*whole; i++)
		if (at[0]->first->line != at[0]->last->line &&
		    (comment_owner(at[i - 1]) ||
		     at[i]->declarator->line != at[0]->declarator->line))
			return i;
	return nr;
}

static void add_declarators(struct writer *writer, struct movable **at, size_t nr)
{
	const struct token *first = at[0]->first;
	const char *indentation = "";

	if (original_starts_line(writer->original, start_of(at[0])) &&
	    (writer->pieces.nr || has_own_lines(writer)))
		indentation = original_indentation(writer->original, original_start(first));
	for (size_t i = 0; i < nr; i++) {
		if (at[i]->declarator == at[i]->specifiers_end) {
			add_lead(writer, at[i]);
			indentation = "";
		}
	}
	add_text(writer, indentation);
	add_text(writer, at[0]->prefix);
	add_old(writer, original_start(first), original_end(at[0]->specifiers_end - 1));
	if (at[0]->specifiers_end->line == at[0]->specifiers_end[-1].line)
		add_old(writer, original_end(at[0]->specifiers_end - 1),
			original_start(at[0]->specifiers_end));
	else
		add_text(writer, " ");
	for (size_t i = 0; i < nr; i++) {
		add_text(writer, i ? ", " : "");
		add_old(writer,
			has_own_comment(at[i]) ? original_lead(at[i]->declarator) :
						 original_start(at[i]->declarator),
			original_start(at[i]->declarator_end));
	}
	add_text(writer, phrase("%s;", at[0]->suffix ?: ""));
	for (size_t i = 0; i < nr; i++)
		if (comment_owner(at[i]))
			add_old(writer, original_end(comment_owner(at[i])),
				original_trail(comment_owner(at[i])));
}

static void add_all(struct writer *writer, struct movables order)
{
	writer->keeps_gap = pool_array(pool_scratch(), bool, writer->members->all.nr);
	for (size_t i = 1; i < order.nr; i++)
		writer->keeps_gap[order.at[i]->number] =
			order.at[i]->number == order.at[i - 1]->number + 1 &&
			order.at[i]->first != order.at[i - 1]->first && !order.at[i]->lines;
	for (size_t i = 0, nr; i < order.nr; i += nr) {
		struct movable **at = order.at + i;
		bool whole;

		nr = count_sharing(at, &whole);
		add_separator(writer, at[0]);
		if (whole)
			add_whole(writer, at[0]);
		else
			add_declarators(writer, at, nr);
		writer->line_is_open = at[0]->last->in_directive || has_comment(at[0]->last) ||
				       !whole;
	}
}

int members_write(struct members *members, struct movables order, const char *lines,
		  struct replacement *replacement)
{
	struct movables all = members->all;
	g_autofree bool *stays = g_new0(bool, all.nr);
	struct writer writer = { members, members->open->original, .stays = stays };
	const struct token *last = all.at[all.nr - 1]->last;
	int err;

	find_staying(&writer, order);
	part_bits(members, order);
	err = members_add_unnamed(members, &order, stays);
	if (err)
		return err;
	add_all(&writer, order);
	add_gaps(&writer, all.nr - 1);
	add_lines(&writer, lines);
	if (writer.line_is_open && last->line == members->close->line)
		end_line(&writer);
	*replacement = (struct replacement){ start_of(all.at[0]), original_trail(last),
					     writer.pieces };
	return 0;
}

const char *members_copy(struct members *members, struct movables order)
{
	g_autofree bool *stays = g_new0(bool, members->all.nr);
	struct writer writer = { members, members->open->original, .stays = stays };
	const char *indentation = member_indentation(&writer);
	struct names texts = {}, lines = {};

	part_bits(members, order);
	add_all(&writer, order);
	for_each(each, order)
		each->lines = NULL;
	for_each(piece, writer.pieces)
		names_add(&texts, piece->text ?:
						phrase("%.*s", piece->end - piece->start,
						       writer.original->text + piece->start));
	for_each(line, names_split(names_join(texts, ""), "\n")) {
		const char *rest = line +
				   (g_str_has_prefix(line, indentation) ? strlen(indentation) : 0);

		rest = phrase_take(g_strchomp(g_strdup(rest)));
		names_add(&lines, phrase("%s%s\n", *rest && *rest != '#' ? "\t" : "", rest));
	}
	return names_join(lines, "");
}
