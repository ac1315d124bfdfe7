// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/*
 * Writes the added header from the templates. In them "@" is the prefix and "$" the same in capitals,
 * and "@" with a capital or a digit is one of the texts in expand(). Lines that start with "%%" are
 * directives: "include FILE", "if FLAG" up to "end", and "part NAME". A part is written only if an
 * edit or a later part uses @_NAME or $_NAME.
 */
#include "base/embed.h"
#include "rewrite/groups/split.h"

EMBED_FILE(range_template, "user/rewrite/groups/templates/range.in");
EMBED_FILE(start_template, "user/rewrite/groups/templates/start.in");
EMBED_FILE(pool_template, "user/rewrite/groups/templates/pool.in");
EMBED_FILE(singles_template, "user/rewrite/groups/templates/singles.in");
EMBED_FILE(groups_template, "user/rewrite/groups/templates/groups.in");
EMBED_FILE(arrays_template, "user/rewrite/groups/templates/arrays.in");
EMBED_FILE(functions_template, "user/rewrite/groups/templates/functions.in");

static const struct {
	const char *name, *text;
} templates[] = {
	{ "range", range_template },	     { "start", start_template },
	{ "pool", pool_template },	     { "singles", singles_template },
	{ "groups", groups_template },	     { "arrays", arrays_template },
	{ "functions", functions_template },
};

#define WORD G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

struct header_part {
	/* "" if it is always written. */
	const char *name;
	GString *text;
};

struct header {
	struct split *split;
	struct names texts;

	LIST_OF(struct header_part) parts;
};

/* The names that @text has from the header, without the prefix. */
static struct names names_in(const char *text)
{
	struct names names = {};

	while ((text = strpbrk(text, "@$")))
		if (*++text == '_')
			names_add(&names, phrase("%.*s", (int)strspn(text + 1, WORD), text + 1));
	return names;
}

static const char *full_name(const struct split *split, const char *part)
{
	return phrase("%s_%s", g_ascii_isupper(*part) ? split->upper_prefix : split->prefix, part);
}

static bool prefix_is_taken(struct split *split)
{
	for (size_t i = 0; split->edits && i < ARRAY_SIZE(templates); i++)
		for_each(name, names_in(templates[i].text))
			if (edits_name_is_taken(split->edits, full_name(split, name)))
				return true;
	return false;
}

void split_name_header(struct split *split, const char *suffix)
{
	u32 n = 0;

	do {
		n++;
		split->prefix = intern(
			phrase("%s_%s%s", split->name, suffix, n > 1 ? phrase("%u", n) : ""));
		split->upper_prefix = intern_take(g_ascii_strup(split->prefix, -1));
	} while (prefix_is_taken(split));
}

void split_use_state(struct split *split)
{
	if (!list_find(file, split->files, file == split->file))
		list_add(&split->pool, split->files, split->file);
}

const char *split_want(struct split *split, const char *part)
{
	split_use_state(split);
	g_hash_table_add(split->wanted, (void *)intern(part));
	return full_name(split, part);
}

static bool flag_holds(const struct split *split, const char *flag)
{
	if (*flag == '!')
		return !flag_holds(split, flag + 1);
	if (!strcmp(flag, "singles"))
		return split->has_singles;
	if (!strcmp(flag, "arrays"))
		return split->has_arrays;
	return split->is_pool == !strcmp(flag, "pool");
}

static void begin_part(struct header *header, const char *name)
{
	list_add_new(&header->split->pool, header->parts, name, split_new_text(header->split));
}

static void add_line(struct header *header, const char *line)
{
	GString *text = header->parts.at[header->parts.nr - 1]->text;

	if (line[0] == '@' && g_ascii_isdigit(line[1]))
		g_string_append(text, header->texts.at[line[1] - '1']);
	else
		g_string_append_printf(text, "%s\n", line);
}

static void read_template(struct header *header, const char *name)
{
	struct names lines = {};
	u32 skipping = 0;

	for (size_t i = 0; i < ARRAY_SIZE(templates); i++)
		if (!strcmp(templates[i].name, name))
			lines = names_split(templates[i].text, "\n");
	for_each(line, lines) {
		const char *operand = strrchr(line, ' ') ? strrchr(line, ' ') + 1 : "";

		if (g_str_has_prefix(line, "%% if "))
			skipping += skipping || !flag_holds(header->split, operand);
		else if (!strcmp(line, "%% end"))
			skipping -= !!skipping;
		else if (skipping || !line_at[1])
			continue;
		else if (g_str_has_prefix(line, "%% include "))
			read_template(header, operand);
		else if (g_str_has_prefix(line, "%% part"))
			begin_part(header, strcmp(line, "%% part") ? operand : "");
		else if (!g_str_has_prefix(line, "%%"))
			add_line(header, line);
	}
}

/* Two libraries may each patch a `struct node`, and their states must not become one. */
static u32 identity(const struct header *header)
{
	const struct split *split = header->split;
	u32 hash = g_str_hash(split->uses->record->path) + type_size(split->definition->type);

	for_each(field, type_fields(split->definition->type))
		hash = hash * 33 + g_str_hash(cursor_name(*field));
	return hash + g_str_hash(names_join(header->texts, "")) + 2 * split->has_singles +
	       split->has_arrays;
}

/* An odd number of pages, and the lines that spread the groups evenly over a page. */
static u32 stagger(const struct split *split)
{
	u32 lines = 4096 / 64 / split->groups.nr;

	return 17 * 4096 + 64 * (lines > 1 ? (lines - 1) | 1 : 1);
}

static const char *text_for(const struct header *header, char letter)
{
	const struct split *split = header->split;

	switch (letter) {
	case 'T':
		return split->type;
	case 'V':
		return phrase("struct %s", split->value_tag);
	case 'G':
		return split->groups.at[split->groups.nr - 1]->name;
	case 'D':
		return phrase("%u", stagger(split));
	case 'H':
		return phrase("%08x", identity(header));
	default:
		return NULL;
	}
}

static void expand(const struct header *header, GString *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '@' && text_for(header, text[1]))
			g_string_append(out, text_for(header, *++text));
		else if (*text == '@')
			g_string_append(out, header->split->prefix);
		else if (*text == '$' && text[1] == '_')
			g_string_append(out, header->split->upper_prefix);
		else
			g_string_append_c(out, *text);
	}
}

void split_add_header(struct split *split, struct stretch beside, struct names texts)
{
	struct header header = { split, texts };
	g_autoptr(GString) out = g_string_new(NULL);

	begin_part(&header, "");
	read_template(&header, "range");
	for (size_t i = header.parts.nr; i--;) {
		struct header_part *part = header.parts.at[i];

		if (*part->name && !g_hash_table_contains(split->wanted, part->name))
			g_string_truncate(part->text, 0);
		for_each(name, names_in(part->text->str))
			g_hash_table_add(split->wanted, (void *)name);
	}
	for_each(part, header.parts)
		expand(&header, out, part->text->str);
	edits_add_file(split->edits, beside, phrase("%s.h", split->prefix), out->str);
}
