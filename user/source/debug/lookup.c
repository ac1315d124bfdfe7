// SPDX-License-Identifier: GPL-2.0
/* Finds the type that a target names, or says what there is instead. */
#include "base/suggest.h"
#include "source/debug/type.h"

#define MAX_RIVALS 16

/* Copies of a definition are told from different definitions by these. */
struct candidate {
	const void *type;
	u64 size;
	u32 members_hash;
};

struct lookup {
	const struct type_reader *reader;
	/* Without "struct ", scope and "#N". */
	char *name;
	char *scope;
	/* N, or 0 if it was not given. */
	u64 ordinal;

	struct candidate found[MAX_RIVALS];
	u32 nr_found;
	/* The name of a struct that it stands for, but which was only declared at that place. */
	const char *declared;
	/* Something of that name which is no struct or union. */
	const void *other;
	/* Collects all names during a thorough scan. */
	GHashTable *names;
	bool ignores_case;
	/* For lookup_definition(): the declaration and, once a scan has met it, its whole scope. */
	const void *declaration;
	char *home;
};

static void lookup_init(struct lookup *lookup, const struct type_reader *reader, const char *wanted)
{
	static const char *const keywords[] = { "struct ", "union ", "class " };
	const char *mark = strrchr(wanted, '#'), *colons;

	*lookup = (struct lookup){ .reader = reader };
	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (g_str_has_prefix(wanted, keywords[i]))
			wanted += strlen(keywords[i]);
	if (!mark || !ll_parse_count(mark + 1, strlen(mark + 1), MAX_RIVALS, &lookup->ordinal))
		mark = wanted + strlen(wanted);
	colons = g_strrstr_len(wanted, (gssize)strcspn(wanted, "<#"), "::");
	colons = colons ? colons + 2 : wanted;
	lookup->scope = g_strndup(wanted, colons - wanted);
	lookup->name = g_strndup(colons, mark - colons);
}

static void lookup_clear(struct lookup *lookup)
{
	g_free(lookup->name);
	g_free(lookup->scope);
	g_free(lookup->home);
	if (lookup->names)
		g_hash_table_unref(lookup->names);
}

static u32 hash_members(const struct type_reader *reader, const void *type)
{
	g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct member_entry));
	u64 hash = 0;

	reader->list_members(reader, type, members);
	for (u32 i = 0; i < members->len; i++) {
		const struct member_entry *member = &g_array_index(members, struct member_entry, i);

		hash = ll_mix(hash + member->bit_offset) + g_str_hash(member->name ?: "");
	}
	return (u32)hash;
}

static void add_candidate(struct lookup *lookup, const void *type, const void *definition, u64 size)
{
	struct candidate candidate = { type, size, hash_members(lookup->reader, definition) };

	for (u32 i = 0; i < lookup->nr_found; i++)
		if (lookup->found[i].size == size &&
		    lookup->found[i].members_hash == candidate.members_hash)
			return;
	if (lookup->nr_found < MAX_RIVALS)
		lookup->found[lookup->nr_found++] = candidate;
}

static bool in_scope(const char *scope, const char *wanted)
{
	size_t outer = strlen(scope) - strlen(wanted);

	return g_str_has_suffix(scope, wanted) && (!outer || scope[outer - 1] == ':');
}

void lookup_offer(struct lookup *lookup, const char *scope, const char *name, const void *type)
{
	struct type_entry entry = { .kind = TYPE_ALIAS, .target = type };
	const void *definition = type;

	if (!name || !*name)
		return;
	if (lookup->names)
		g_hash_table_add(lookup->names, (void *)name);
	if ((lookup->ignores_case ? g_ascii_strcasecmp : strcmp)(name, lookup->name) != 0 ||
	    !in_scope(scope, lookup->scope))
		return;
	if (type == lookup->declaration && !lookup->home)
		lookup->home = g_strdup(scope);
	if (lookup->declaration && g_strcmp0(scope, lookup->home) != 0)
		return;
	for (u32 depth = 0; entry.kind == TYPE_ALIAS && entry.target && depth < MAX_TYPE_DEPTH;
	     depth++) {
		definition = entry.target;
		entry = (struct type_entry){};
		lookup->reader->describe(lookup->reader, definition, &entry);
	}
	if (entry.kind == TYPE_STRUCT || entry.kind == TYPE_UNION)
		add_candidate(lookup, type, definition, entry.size);
	else if (entry.kind == TYPE_INCOMPLETE && entry.name)
		lookup->declared = entry.name;
	else
		lookup->other = entry.kind == TYPE_ALIAS ? NULL : definition;
}

bool lookup_satisfied(const struct lookup *lookup)
{
	return lookup->nr_found >= (lookup->ordinal ?: 1);
}

void lookup_ignore_case(struct lookup *lookup, bool ignore)
{
	lookup->ignores_case = ignore;
}

const void *lookup_definition(const struct type_reader *reader, const void *declaration,
			      const char *name)
{
	__attribute__((cleanup(lookup_clear))) struct lookup lookup = {
		reader, g_strdup(name), g_strdup(""), .declaration = declaration
	};

	/* The first scan learns the scope, too late for a definition in an earlier unit. */
	reader->scan(reader, &lookup, true);
	if (!lookup.nr_found)
		reader->scan(reader, &lookup, true);
	return lookup.nr_found == 1 ? lookup.found->type : NULL;
}

bool lookup_finds(const struct type_reader *reader, const char *wanted)
{
	__attribute__((cleanup(lookup_clear))) struct lookup lookup;

	lookup_init(&lookup, reader, wanted);
	reader->scan(reader, &lookup, false);
	return lookup.nr_found;
}

static void search(struct lookup *lookup)
{
	const struct type_reader *reader = lookup->reader;

	reader->scan(reader, lookup, false);
	/* An opaque typedef's struct is defined in some other unit. */
	if (!lookup->nr_found && lookup->declared && strcmp(lookup->declared, lookup->name) != 0) {
		g_free(lookup->name);
		lookup->name = g_strdup(lookup->declared);
		reader->scan(reader, lookup, false);
	}
	if (!lookup_satisfied(lookup)) {
		lookup->names = g_hash_table_new(g_str_hash, g_str_equal);
		reader->scan(reader, lookup, true);
	}
}

static int explain_absence(struct diagnostics *diagnostics, const struct lookup *lookup)
{
	const char *path = lookup->reader->path;
	const char *unread = lookup->reader->unread ? lookup->reader->unread(lookup->reader) : NULL;
	g_autofree const char **names = NULL;
	g_autofree char *text = NULL;

	if (unread)
		return bad_input(diagnostics,
				 phrase("%s is not in the part of the DWARF that can be read: %s",
					lookup->name, unread),
				 "Put that file back, or build again without -gsplit-dwarf.",
				 .place = path);
	if (lookup->nr_found)
		return bad_input(diagnostics,
				 phrase("%s has no definition number %llu of %s", path,
					lookup->ordinal, lookup->name),
				 phrase("The last is %s#%u.", lookup->name, lookup->nr_found));
	if (lookup->declared)
		return bad_input(diagnostics,
				 phrase("%s declares %s, but does not define it", path,
					lookup->name),
				 "Name a file that uses its members.");
	if (lookup->other) {
		text = type_spell(lookup->reader, lookup->other);
		return bad_input(diagnostics, phrase("%s is %s", lookup->name, text),
				 "Name a struct or a union.", .place = path);
	}
	names = (const char **)g_hash_table_get_keys_as_array(lookup->names, NULL);
	text = g_strdup(suggest(lookup->name, names_from(names)));
	return bad_input(diagnostics,
			 phrase("%s has no struct or union called '%s%s'", path, lookup->scope,
				lookup->name),
			 *text ? g_strchug(text) :
				 "A compiler describes only the types that the code uses.");
}

static void note_rivals(struct experiment *experiment, const struct lookup *lookup, u32 chosen)
{
	const struct type_reader *reader = lookup->reader;
	g_autofree char *origin = reader->origin ?
					  reader->origin(reader, lookup->found[chosen].type) :
					  NULL;
	g_autoptr(GString) others = g_string_new(NULL);

	for (u32 i = 0; i < lookup->nr_found; i++)
		if (i != chosen)
			g_string_append_printf(others, "%s%s#%u (%llu bytes)",
					       others->len ? ", " : "", lookup->name, i + 1,
					       lookup->found[i].size);
	if (others->len)
		experiment_note(experiment, "Other definitions have this name: %s.", others->str);
	if (origin)
		experiment_note(experiment,
				"This is the definition at %s. If there is another, it is %s#%u.",
				origin, lookup->name, lookup->nr_found + 1);
}

int lookup_load(struct experiment *experiment, const struct type_reader *reader, const char *wanted)
{
	__attribute__((cleanup(lookup_clear))) struct lookup lookup;
	const struct type *type;
	u32 chosen;

	lookup_init(&lookup, reader, wanted);
	search(&lookup);
	if (!lookup_satisfied(&lookup))
		return explain_absence(experiment->diagnostics, &lookup);
	chosen = lookup.ordinal ? (u32)lookup.ordinal - 1 : 0;
	note_rivals(experiment, &lookup, chosen);
	type = type_resolve(experiment, reader, lookup.found[chosen].type);
	if (!type)
		return -EINVAL;
	if (!type->size)
		return bad_input(experiment->diagnostics,
				 phrase("%s takes no room, so it has no layout", type->spelling),
				 .place = reader->path);
	experiment->record.name = experiment_keep(experiment, type_identifier(lookup.name));
	if (reader->lacks_alignment && type->line_aligned)
		experiment_note(
			experiment,
			"BTF has no alignment attributes: they are inferred from the holes.");
	return type_flatten(experiment, type);
}
