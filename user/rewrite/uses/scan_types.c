// SPDX-License-Identifier: GPL-2.0
/* Judges where text without a syntax tree names the record's type. */
#include "rewrite/uses/scan.h"

void scan_size(struct scan *scan, const struct word *token, const struct word *open)
{
	u32 argument;
	const struct word *call = scan_call_around(scan, open, &argument);

	if (call && wrapper_name_has(call[-1].text, "read write send recv cmp hash"))
		scan_refuse(scan, token, BLOCKS_BYTES, "is measured for its bytes");
	else if (call && wrapper_name_has(call[-1].text, ALLOCATING_WORDS " new"))
		scan_refuse(scan, token, BLOCKS_MEMORY, "is allocated");
	else if (call && word_among(call - 1, "memset memcpy memmove bzero qsort bsearch"))
		scan_refuse(scan, token, CHANGE_GROUPS, "is copied");
	else
		scan_refuse(scan, token, BLOCKS_SIZE, "is measured");
}

static bool is_positional(const struct word *open)
{
	const struct word *close = word_closing(open);

	for (const struct word *token = open; token < close; token++)
		if ((word_is(token, "{") || word_is(token, ",")) && !token[1].in_directive &&
		    !strchr(".[{}", *token[1].text) &&
		    !(word_is(token, "{") && word_is(token + 1, "0") && word_is(token + 2, "}")))
			return true;
	return false;
}

/* Whether the braces around @token belong to one of the @keywords. */
static bool is_in(const struct scan *scan, const struct word *token, const char *keywords)
{
	for (int depth = 0; token > scan->first && depth >= 0; token--)
		depth += word_is(token, "}") - word_is(token, "{");
	return word_among(token, keywords) || word_among(scan_before(scan, token), keywords);
}

/* C needs no cast for that, so one tells nothing. */
static bool is_void_pointer(const struct scan *scan, const struct word *token)
{
	while (word_is(token, "(") ||
	       (word_is_name(token) && (word_is(token + 1, "->") || word_is(token + 1, "."))))
		token += word_is(token, "(") ? 1 : 2;
	return token->text && g_hash_table_contains(scan->unseen->void_names, token->text) &&
	       !word_is(token + 1, "+") && !word_is(token + 1, "-") && !word_is(token, "mmap");
}

/* Reads the declarators after a type's name, and learns the names that they declare. */
static void judge_declaration(struct scan *scan, const struct word *type, bool is_pointer_type)
{
	bool pointer = is_pointer_type, is_typedef = false;
	u32 argument;
	bool is_parameter = scan_call_around(scan, type, &argument);

	for (const struct word *token = type; token > scan->first && word_is_name(token); token--)
		is_typedef |= word_is(token - 1, "typedef");
	for (const struct word *token = type + 1; token->text && !strchr(";){", *token->text);
	     token++) {
		pointer |= word_is(token, "*");
		if (word_is(token, ",") && is_parameter)
			return;
		if (word_is(token, ","))
			pointer = is_pointer_type;
		if (word_is_name(token) && !word_among(token, "const volatile restrict")) {
			scan_add_name(is_parameter || scan->braces > 0 ? scan->locals :
									 scan->in_file,
				      token->text,
				      !is_typedef ? NAME_OBJECT :
				      pointer	  ? NAME_POINTER_TYPE :
						    NAME_TYPE);
			if (scan->braces > 0 && is_in(scan, type, "struct union"))
				scan_add_name(scan->in_file, token->text, NAME_LINK);
			if (!pointer && !is_typedef)
				scan_refuse(scan, token,
					    scan->braces > 0 && is_in(scan, type, "union") ?
						    BLOCKS_BYTES :
						    CHANGE_GROUPS,
					    "is a record by value");
		}
		if (word_is(token, "=") && word_is(token + 1, "{") && !pointer &&
		    is_positional(token + 1))
			scan_refuse(scan, type, BLOCKS_BYTES, "is initialised by position");
		if (word_is(token, "="))
			while (token[1].text && !strchr(",;", *token[1].text))
				token = strchr("([{", *token[1].text) ? word_closing(token + 1) :
									token + 1;
		else if (strchr("([", *token->text))
			token = word_closing(token);
	}
}

void scan_type(struct scan *scan, const struct word *token, u32 meaning)
{
	const struct word *open = scan_before(scan, token), *close = token + 1;
	bool pointer = meaning & NAME_POINTER_TYPE;

	if (word_is(token + 1, "{"))
		return;
	while (word_among(open, "struct union const volatile"))
		open = scan_before(scan, open);
	for (; close->text && word_among(close, "* const"); close++)
		pointer |= word_is(close, "*");
	pointer |= word_is(close, "[") && word_is(close + 1, "]") && !word_is(close + 3, "{");
	if (word_is(close, "["))
		close = word_closing(close) + 1;
	if (!strchr("(,", *open->text) || !close->text || !strchr("),", *close->text)) {
		judge_declaration(scan, token, meaning & NAME_POINTER_TYPE);
	} else if (word_is(open, "(") && word_is(scan_before(scan, open), "sizeof")) {
		if (!pointer)
			scan_size(scan, token, open - 1);
	} else if (word_is(open, ",") || word_is(close, ",") ||
		   (word_is_name(scan_before(scan, open)) && !word_is(open - 1, "return"))) {
		u32 argument;

		open = scan_call_around(scan, token, &argument);
		if (!pointer &&
		    !(open && g_hash_table_contains(scan->unseen->macros, open[-1].text)))
			scan_refuse(scan, token,
				    open && wrapper_name_has(open[-1].text,
							     ALLOCATING_WORDS " new") ?
					    BLOCKS_MEMORY :
					    BLOCKS_ALL,
				    "is given to a macro");
	} else if (word_is(close + 1, "{")) {
		scan_refuse(scan, token, is_positional(close + 1) ? BLOCKS_BYTES : CHANGE_GROUPS,
			    "is initialised");
	} else if (close[1].text && wrapper_name_has(close[1].text, ALLOCATING_WORDS)) {
		scan_refuse(scan, token, BLOCKS_MEMORY, "is allocated");
	} else if (close[1].text && !word_among(close + 1, "0 NULL") &&
		   !scan_meaning(scan, close + 1) && !is_void_pointer(scan, close + 1)) {
		scan_refuse(scan, token, BLOCKS_ALL, "is cast to");
	}
}
