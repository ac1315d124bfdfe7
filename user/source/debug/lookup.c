// SPDX-License-Identifier: GPL-2.0
/* Finds the type that a target names, or says what there is instead. */
#include "base/suggest.h"
#include "source/debug/type.h"

#define MAX_RIVALS 16

/* Copies of a definition are told from different definitions by these. */
struct candidate {
	const void *type;
	u64 size, members_hash;
};

struct lookup {
	const struct type_reader *reader;
	/* Without "struct ", scope and "#N". */
	const char *name, *scope;
	/* N, or 0 if it was not given. */
	u64 ordinal;

	LIST_OF(struct candidate) found;
	/* The name of a struct that it stands for, but which was only declared at that place. */
	const char *declared;
	/* Something of that name which is no struct or union. */
	const void *other;
	/* Collects all names during a thorough scan. */
	GHashTable *names;
	/* For lookup_definition(): the declaration and, once a scan has met it, its whole scope. */
	const void *declaration;
	const char *home;
};

static struct lookup lookup_of(const struct type_reader *reader, const char *wanted)
{
	const char *mark = strrchr(wanted, '#'), *colons;
	u64 ordinal = 0;

	for_each(keyword, names_of("struct ", "union ", "class "))
		if (g_str_has_prefix(wanted, keyword))
			wanted += strlen(keyword);
	if (!mark || !ll_parse_count(mark + 1, strlen(mark + 1), MAX_RIVALS, &ordinal))
		mark = wanted + strlen(wanted);
	colons = g_strrstr_len(wanted, (gssize)strcspn(wanted, "<#"), "::");
	colons = colons ? colons + 2 : wanted;
	return (struct lookup){ reader, phrase_take(g_strndup(colons, mark - colons)),
				phrase_take(g_strndup(wanted, colons - wanted)), ordinal };
}

static void add_candidate(struct lookup *lookup, const void *type, const void *definition, u64 size)
{
	struct pool pool __pool = {};
	struct member_entries members = { &pool };
	u64 hash = 0;

	lookup->reader->list_members(lookup->reader, definition, &members);
	for_each(member, members)
		hash = ll_mix(hash + member->bit_offset) + g_str_hash(member->name ?: "");
	if (lookup->found.nr < MAX_RIVALS &&
	    !list_find(rival, lookup->found, rival->size == size && rival->members_hash == hash))
		list_add_new(pool_scratch(), lookup->found, type, size, hash);
}

static bool in_scope(const char *scope, const char *wanted)
{
	size_t outer = strlen(scope) - strlen(wanted);

	return g_str_has_suffix(scope, wanted) && (!outer || scope[outer - 1] == ':');
}

void lookup_offer(struct lookup *lookup, const char *scope, const char *name, const void *type,
		  bool ignore_case)
{
	struct type_entry entry = { .kind = TYPE_ALIAS, .target = type };
	const void *definition = type;

	if (!name || !*name)
		return;
	if (lookup->names)
		g_hash_table_add(lookup->names, (void *)name);
	if ((ignore_case ? g_ascii_strcasecmp : strcmp)(name, lookup->name) != 0 ||
	    !in_scope(scope, lookup->scope))
		return;
	if (type == lookup->declaration && !lookup->home)
		lookup->home = phrase("%s", scope);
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
	return lookup->found.nr >= (lookup->ordinal ?: 1);
}

const void *lookup_definition(const struct type_reader *reader, const void *declaration,
			      const char *name)
{
	struct lookup lookup = { reader, name, "", .declaration = declaration };

	/* The first scan learns the scope, too late for a definition in an earlier unit. */
	reader->scan(reader, &lookup, true);
	if (!lookup.found.nr)
		reader->scan(reader, &lookup, true);
	return lookup.found.nr == 1 ? lookup.found.at[0]->type : NULL;
}

bool lookup_finds(const struct type_reader *reader, const char *wanted)
{
	struct lookup lookup = lookup_of(reader, wanted);

	reader->scan(reader, &lookup, false);
	return lookup.found.nr;
}

static int explain_absence(struct diagnostics *diagnostics, const struct lookup *lookup)
{
	const char *path = lookup->reader->path;
	const char *unread = lookup->reader->unread ? *lookup->reader->unread : NULL;
	g_autofree const char **names = NULL;
	const char *hint;

	if (unread)
		return bad_input(diagnostics,
				 phrase("%s is not in the part of the DWARF that can be read: %s",
					lookup->name, unread),
				 "Put that file back, or build again without -gsplit-dwarf.",
				 .place = path);
	if (lookup->found.nr)
		return bad_input(diagnostics,
				 phrase("%s has no definition number %llu of %s", path,
					lookup->ordinal, lookup->name),
				 phrase("The last is %s#%zu.", lookup->name, lookup->found.nr));
	if (lookup->declared)
		return bad_input(diagnostics,
				 phrase("%s declares %s, but does not define it", path,
					lookup->name),
				 "Name a file that uses its members.");
	if (lookup->other)
		return bad_input(diagnostics,
				 phrase("%s is %s", lookup->name,
					type_spell(pool_scratch(), lookup->reader, lookup->other)),
				 "Name a struct or a union.", .place = path);
	names = (const char **)g_hash_table_get_keys_as_array(lookup->names, NULL);
	hint = suggest(lookup->name, names_from(names));
	return bad_input(diagnostics,
			 phrase("%s has no struct or union called '%s%s'", path, lookup->scope,
				lookup->name),
			 *hint ? hint + 1 :
				 "A compiler describes only the types that the code uses.");
}

static void note_rivals(struct experiment *experiment, const struct lookup *lookup, u32 chosen)
{
	const struct type_reader *reader = lookup->reader;
	const char *origin = reader->origin ?
				     reader->origin(reader, lookup->found.at[chosen]->type) :
				     NULL;
	struct names others = {};

	for (u32 i = 0; i < lookup->found.nr; i++)
		if (i != chosen)
			names_add(&others, phrase("%s#%u (%llu bytes)", lookup->name, i + 1,
						  lookup->found.at[i]->size));
	if (others.nr)
		experiment_note(experiment, "Other definitions have this name: %s.",
				names_join(others, ", "));
	if (origin)
		experiment_note(experiment,
				"This is the definition at %s. If there is another, it is %s#%zu.",
				origin, lookup->name, lookup->found.nr + 1);
}

int lookup_load(struct experiment *experiment, const struct type_reader *reader, const char *wanted)
{
	struct lookup lookup = lookup_of(reader, wanted);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	const struct type *type;
	u32 chosen;

	reader->scan(reader, &lookup, false);
	/* An opaque typedef's struct is defined in some other unit. */
	if (!lookup.found.nr && lookup.declared && strcmp(lookup.declared, lookup.name) != 0) {
		lookup.name = lookup.declared;
		reader->scan(reader, &lookup, false);
	}
	if (!lookup_satisfied(&lookup)) {
		lookup.names = names;
		reader->scan(reader, &lookup, true);
	}
	if (!lookup_satisfied(&lookup))
		return explain_absence(experiment->diagnostics, &lookup);
	chosen = lookup.ordinal ? (u32)lookup.ordinal - 1 : 0;
	note_rivals(experiment, &lookup, chosen);
	type = type_resolve(experiment, reader, lookup.found.at[chosen]->type);
	if (!type)
		return -EINVAL;
	if (!type->size)
		return bad_input(experiment->diagnostics,
				 phrase("%s takes no room, so it has no layout", type->spelling),
				 .place = reader->path);
	experiment->record.name = type_identifier(&experiment->study->pool, lookup.name);
	if (reader->lacks_alignment && type->line_aligned)
		experiment_note(
			experiment,
			"BTF has no alignment attributes: they are inferred from the holes.");
	return type_flatten(experiment, type);
}
