// SPDX-License-Identifier: GPL-2.0
/*
 * The preprocessor does not say which branches it skipped, but its line markers tell which lines gave
 * output. A branch counts as skipped if none of its lines did, in any compilation.
 */
#include "rewrite/text/token.h"
#include "rewrite/uses/text.h"

#define LOOKAHEAD 3
#define SOURCE_NAMES "\\.(c|h|inc|def|cc|cpp|cxx|hh|hpp|m)$"

struct word *text_split(struct pool *pool, const char *text, size_t len)
{
	GArray *words = g_array_new(true, true, sizeof(struct word));
	struct lexer lexer = { text };
	struct token token;

	while (token_next(&lexer, &token) && token.text < text + len) {
		struct word word = { intern_take(g_strndup(token.text, token.len)), token.line,
				     .starts = token.opens_directive,
				     .in_directive = token.in_directive };

		g_array_append_val(words, word);
	}
	/* Readers look a few words ahead. */
	g_array_set_size(words, words->len + LOOKAHEAD);
	return pool_keep(pool, g_array_free(words, false));
}

bool word_among(const struct word *token, const char *words)
{
	return token->text &&
	       token_among(&(struct token){ token->text, strlen(token->text) }, words);
}

const struct word *word_closing(const struct word *open)
{
	for (int depth = 0; open[1].text; open++) {
		depth += !!strchr("([{", *open->text) - !!strchr(")]}", *open->text);
		if (depth <= 0)
			break;
	}
	return open;
}

static struct text_file *file_named(const struct facts *facts, GHashTable *files, const char *path)
{
	struct text_file *file = g_hash_table_lookup(files, path);

	if (!file) {
		file = pool_object(facts->pool, struct text_file, intern(path),
				   .lines = pool_table(facts->pool, NULL, NULL));
		g_hash_table_insert(files, (void *)file->path, file);
	}
	return file;
}

static struct text_file *marked_file(const struct facts *facts, GHashTable *files,
				     GHashTable *known, const struct facts_file *compiled,
				     const char *marker, size_t len)
{
	const char *open = memchr(marker, '"', len), *close = memrchr(marker, '"', len), *path;
	char *name = open < close ? g_strndup(open + 1, close - open - 1) : g_strdup("<>");
	struct text_file *file = NULL;

	if (g_hash_table_lookup_extended(known, name, NULL, (void **)&file)) {
		g_free(name);
		return file;
	}
	path = *name == '<' ? NULL :
			      project_path(facts->project, compiled->compilation->directory,
					   phrase_take(g_strcompress(name)));
	if (path) {
		file = file_named(facts, files, path);
		file->compiled = true;
	}
	g_hash_table_insert(known, name, file);
	return file;
}

static void note_output(const struct facts *facts, GHashTable *files,
			const struct facts_file *compiled)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct text_file *file = NULL;
	u32 line = 0;
	size_t len;

	for (const char *at = compiled->unit.text; *at; at += len + !!at[len], line++) {
		len = strcspn(at, "\n");
		if (at[0] == '#' && at[1] == ' ' && g_ascii_isdigit(at[2])) {
			line = strtoul(at + 2, NULL, 10) - 1;
			file = marked_file(facts, files, known, compiled, at, len);
		} else if (file && strspn(at, " \t\r") < len &&
			   !g_hash_table_contains(file->lines, GUINT_TO_POINTER(line))) {
			g_hash_table_insert(file->lines, GUINT_TO_POINTER(line), (void *)at);
		}
	}
}

static const char *output_of(const struct text_file *file, u32 line)
{
	return g_hash_table_lookup(file->lines, GUINT_TO_POINTER(line));
}

static bool is_directive(const struct word *token, const char *start)
{
	return token->starts && token[1].text && g_str_has_prefix(token[1].text, start);
}

static struct word *end_of_directive(struct word *token)
{
	for (token++; token->text && token->in_directive && !token->starts;)
		token++;
	return token;
}

/* Marks the branch that starts at @token if it gave no output, and returns the directive that ends it. */
static struct word *mark_branch(const struct text_file *file, struct word *token, u32 depth,
				bool *output)
{
	struct word *first = token;
	bool has_code = false, has_output = false;

	while (token->text &&
	       !(depth && (is_directive(token, "el") || is_directive(token, "endif")))) {
		if (!is_directive(token, "if") || depth == MAX_SYNTAX_DEPTH) {
			has_code |= !token->in_directive;
			has_output |= output_of(file, token->line) != NULL;
			token++;
			continue;
		}
		while (token->text && !is_directive(token, "endif")) {
			struct word *body = end_of_directive(token);
			bool never = body - token == 3 && word_is(token + 2, "0");

			token = mark_branch(file, body, depth + 1, &has_output);
			/* No build compiles what follows #if 0. */
			for (; never && body < token; body++)
				*body = (struct word){ intern(";"), body->line };
		}
		token += !!token->text;
	}
	for (; has_code && !has_output && depth && first < token; first++)
		first->skipped = true;
	*output |= has_output;
	return token;
}

static bool has_word(const char *text, const char *end, const char *name)
{
	for (size_t len = strlen(name); (text = memmem(text, end - text, name, len)); text++)
		if (!g_ascii_isalnum(text[-1]) && text[-1] != '_' && !g_ascii_isalnum(text[len]) &&
		    text[len] != '_')
			return true;
	return false;
}

static bool is_in_output(const struct text_file *file, const char *name, u32 first, u32 last,
			 bool whole)
{
	for (u32 line = first; line <= last; line++) {
		const char *text = output_of(file, line);

		/* A system header's macro is spread over several lines of output. */
		for (const char *end = text ? strchrnul(text, '\n') : NULL; text;) {
			if (whole ? has_word(text, end, name) :
				    !!memmem(text, end - text, name, strlen(name)))
				return true;
			if (!g_str_has_prefix(end, "\n# ") || strtoul(end + 3, NULL, 10) != line)
				break;
			text = strchrnul(end + 1, '\n');
			end = *text ? strchrnul(text + 1, '\n') : text;
		}
	}
	return false;
}

bool text_expands_to(const struct text_file *file, const struct word *use, const char *name)
{
	return is_in_output(file, name, use->line,
			    word_is(use + 1, "(") ? word_closing(use + 1)->line : use->line, true);
}

/* A macro such as assert() may drop its arguments. Neither it nor they are in the output then. */
static void mark_dropped(const struct text_file *file)
{
	for (struct word *token = file->tokens; token->text; token++) {
		struct word *close, *name;

		if (token->skipped || token->in_directive || !word_is_name(token) ||
		    !word_is(token + 1, "("))
			continue;
		close = (struct word *)word_closing(token + 1);
		if (is_in_output(file, token->text, token->line, token->line, false))
			continue;
		for (name = token + 2; name < close; name++)
			if (word_is_name(name) &&
			    is_in_output(file, name->text, token->line, close->line, false))
				break;
		for (; name >= close && token < close; token++)
			token->skipped = true;
	}
}

static void find_files(const struct facts *facts, GHashTable *files, const GRegex *wanted,
		       const char *folder)
{
	const char *root = facts->project->root, *name;
	g_autoptr(GDir) entries = g_dir_open(phrase("%s/%s", root, folder), 0, NULL);

	while (entries && (name = g_dir_read_name(entries))) {
		const char *path = phrase("%s%s", folder, name),
			   *full = phrase("%s/%s", root, path);

		if (*name == '.' || g_file_test(full, G_FILE_TEST_IS_SYMLINK))
			continue;
		if (g_file_test(full, G_FILE_TEST_IS_DIR))
			find_files(facts, files, wanted, phrase("%s/", path));
		else if (g_regex_match(wanted, name, 0, NULL))
			file_named(facts, files, path);
	}
}

static const char *included_name(struct word *directive)
{
	g_autoptr(GString) name = g_string_new(NULL);

	for (struct word *word = directive + 2; word < end_of_directive(directive); word++)
		g_string_append(name, word->text);
	return intern_take(g_path_get_basename(g_strstrip(g_strdelimit(name->str, "<>\"", ' '))));
}

static bool load(const struct facts *facts, struct text_file *file)
{
	const char *path = phrase("%s/%s", facts->project->root, file->path);
	g_autofree char *text = NULL;
	bool output = false;
	size_t len;

	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(path, &text, &len, NULL))
		return false;
	file->tokens = text_split(facts->pool, text, len);
	mark_branch(file, file->tokens, 0, &output);
	for (struct word *token = file->tokens; token->text; token++) {
		token->skipped |= !file->compiled;
		if (is_directive(token, "include"))
			list_add(facts->pool, file->includes, included_name(token));
	}
	mark_dropped(file);
	return true;
}

struct text_files text_read(const struct facts *facts)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GRegex) wanted = g_regex_new(SOURCE_NAMES, G_REGEX_RAW, 0, NULL);
	g_autoptr(GList) paths = NULL;
	struct text_files all = {};

	for_each(file, facts->files) {
		note_output(facts, files, file);
		for_each(path, file->compilation->reads)
			file_named(facts, files, path)->compiled = true;
	}
	for_each(path, facts->project->foreign)
		file_named(facts, files, path);
	find_files(facts, files, wanted, "");
	paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
	for (GList *path = paths; path; path = path->next) {
		struct text_file *file = g_hash_table_lookup(files, path->data);

		if (!project_generates(facts->project, file->path) && load(facts, file))
			list_add(facts->pool, all, file);
	}
	return all;
}
