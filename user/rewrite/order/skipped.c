// SPDX-License-Identifier: GPL-2.0
/*
 * Values in a branch of #if that this build skips name neither the record nor a member, and in
 * another build would go to the wrong member. No compiler has read them, so only the plainest are
 * carried: whole rows of a table, with one value for each member.
 */
#include "rewrite/order/initialisers.h"

/* Whether each value from @token up to @end has a designator or, if @nested, braces that hold such. */
static bool all_designated(const struct token *token, const struct token *end, bool nested)
{
	for (bool starts = true; token < end; token++) {
		if (starts && !token_among(token, nested ? ". } [ {" : ". }"))
			return false;
		starts = token_is(token, ",") || (starts && token_is(token, "{"));
		if (token_among(token, "( [") || (!nested && token_is(token, "{")))
			token = token_closing(token, end);
		else if (token_is(token, "{"))
			starts = true;
	}
	return true;
}

static bool suits(const struct token *value, const struct bound_field *field)
{
	return *members_name(field->cursor) && !token_is(value, ".") &&
	       (token_is(value, "{") || *value->text == '"' ||
		!is_aggregate(clang.getCursorType(field->cursor)));
}

/* Adds the first token of each value of the rows from @token up to @end, if all are such rows. */
static bool read_rows(struct token_list *values, struct bound_fields fields,
		      const struct token *token, const struct token *end)
{
	while (token < end) {
		const struct token *close = token_closing(token, end);

		if (!token_is(token, "{") || close == end)
			return false;
		for_each(field, fields) {
			if (++token >= close || !suits(token, field))
				return false;
			list_add(pool_scratch(), *values, token);
			token = members_find_outside(token, close, ",");
		}
		if (token + 1 < close)
			return false;
		token = close + 1 + token_is(close + 1, ",");
	}
	return true;
}

/* The members, if @list is an array of records that have the same members in every build. */
static struct bound_fields row_fields(const struct reader *reader, const struct node *list)
{
	const struct members *members = reader->reordering->members;

	if (!type_is_array(list->type) || members->open->run != members->close->run ||
	    list_find(each, members->all, each->kind == MOVABLE_MACRO) ||
	    !compiler_value(reader->file->unit.compiler, "__STDC_VERSION__"))
		return (struct bound_fields){};
	return order_fields_of(reader, type_target(list->type));
}

/* Whether @token lies between the rows of a table, and not inside one. */
static bool is_between_rows(const struct token *token)
{
	int depth = 0;

	while (depth <= 0 && token > token->original->tokens + 4) {
		token--;
		depth += token->in_directive ? 0 : token_nesting(token);
	}
	if (depth <= 0 || !token_is(token, "{") || !token_is(token - 1, "=") ||
	    !token_is(token - 2, "]"))
		return false;
	/* A name stands before the brackets of a table, and none before those of a designator. */
	while (token > token->original->tokens + 2 && !token_is(token, "["))
		token--;
	return token_is_word(token - 1) && !token[-1].in_directive && !token_is(token - 2, ".");
}

void order_carry_skipped(struct reader *reader, const struct node *list)
{
	struct reordering *reordering = reader->reordering;
	bool nested = !order_fields_of(reader, list->type).nr;
	struct bound_fields fields = row_fields(reader, list);

	for_each(token, edits_skipped(reordering->edits, stretch_of(reader->file, list))) {
		const struct token *end = original_run_end(token);
		struct token_list values = {};

		if (all_designated(token, end, nested))
			continue;
		if (!fields.nr || list->parent->kind != CXCursor_VarDecl ||
		    !is_between_rows(token) || !read_rows(&values, fields, token, end)) {
			reader->err = bad_input(
				reordering->obstacles,
				"this build skips these values, which go to members by their position",
				.place = original_place(token));
			continue;
		}
		for (size_t i = 0; i < values.nr; i++)
			edits_insert_skipped(
				reordering->edits, values.at[i],
				phrase(".%s = ", members_name(fields.at[i % fields.nr]->cursor)));
	}
}
