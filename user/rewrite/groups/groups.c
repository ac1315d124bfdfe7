// SPDX-License-Identifier: GPL-2.0
/*
 * In a grouping the record's struct keeps the first group, so that pointers, their arithmetic and all
 * signatures stay as they are. Every sizeof keeps its value, and the header's functions take bytes of
 * whole records, so no computation of a size needs to be understood.
 */
#include "rewrite/groups/split.h"

/* These would name something else, or be called by the allocator in the middle of its work. */
#define NEEDED_FROM_LIBC                                                                           \
	"mmap", "munmap", "madvise", "sched_yield", "malloc", "realloc", "free", "pthread_atfork", \
		"pthread_key_create", "pthread_key_delete", "pthread_setspecific"

static void check_libc(struct split *split)
{
	for_each(file, split->facts->files) {
		split->file = file;
		for_each(name, names_of(NEEDED_FROM_LIBC)) {
			struct definition *own = unit_find(&file->unit, name);

			if (own && !own->in_system_header)
				split_refuse(split, own->root->start,
					     "the program defines its own %s", name);
		}
	}
}

/* The header's constructors have the priorities up to 103. */
static void check_constructors(struct split *split)
{
	for_each(file, split->facts->files) {
		split->file = file;
		for (const char *at = file->unit.plain; (at = strstr(at, "constructor")); at++)
			if (g_regex_match_simple("^constructor_*\\s*\\([\\s(]*(10[0-3]|\\d\\d?)\\b",
						 phrase("%.40s", at), G_REGEX_RAW, 0))
				split_refuse(
					split, at - file->unit.plain,
					"this constructor would run before the groups have their addresses");
	}
}

static bool is_compared(struct node *node, const char *function)
{
	struct node *user;

	if (node->kind != CXCursor_DeclRefExpr || strcmp(node_name(node), function))
		return false;
	user = node_user(node);
	while (user->kind == CXCursor_CStyleCastExpr || split_is_unary(user, "&"))
		user = node_user(user);
	return node_is_operator(user, "==", "!=");
}

/* Where free() is passed on as a callback, it becomes another function. */
static void check_compared(struct split *split)
{
	for_each(site, uses_sites(split->uses, SITE_FREE)) {
		for_each(file, list_select(each, split->facts->files,
					   site->node->kind == CXCursor_DeclRefExpr)) {
			split->file = file;
			for_each(root, split->roots[file->number])
				for_each_node(node, root)
					if (is_compared(node, node_name(site->node)))
						split_refuse(
							split, node->start,
							"a callback is compared with %s(), which the patch replaces",
							node_name(node));
		}
	}
}

/* Without a tag, the header's macros and the edits name the type by its typedef. */
static void check_hidden(struct split *split)
{
	for_each(file, split->facts->files) {
		split->file = file;
		for_each(root,
			 list_select(each, split->roots[file->number],
				     each->last && each->last->kind == CXCursor_CompoundStmt)) {
			struct node *other =
				node_find(node, root,
					  (node->kind == CXCursor_VarDecl ||
					   node->kind == CXCursor_ParmDecl) &&
						  !strcmp(node_name(node), split->type));

			if (other && list_find(site, split->uses->sites,
					       site->kind != SITE_MEMBER && site->file == file &&
						       split_root(site->node) == root))
				split_refuse(split, other->start,
					     "this hides the type %s, so the struct needs a tag",
					     split->type);
		}
	}
}

static void begin(struct split *split)
{
	const struct facts_record *record = split->uses->record;
	const char *name = *record->tag ? record->tag : list_first(record->typedefs);

	split->definition = record->definitions.at[0];
	split->wanted = pool_table(&split->pool, g_str_hash, g_str_equal);
	if (!name) {
		split_refuse_record(split, "the struct has neither a tag nor a typedef");
		return;
	}
	split->type = *record->tag ? intern(phrase("struct %s", name)) : name;
	/* Names that start with an underscore are reserved. */
	split->name = g_ascii_isalpha(name[strspn(name, "_")]) ? name + strspn(name, "_") : name;
	if (list_find(other, record->definitions,
		      type_size(other->type) != type_size(split->definition->type) ||
			      type_fields(other->type).nr !=
				      type_fields(split->definition->type).nr))
		split_refuse_record(split, "the struct is not the same in all files");
	check_libc(split);
	split_read_files(split);
	check_compared(split);
	if (!*record->tag)
		check_hidden(split);
}

static void make_groups(struct split *split, const struct ll_record *record,
			const struct ll_layout *layout, struct names *notes)
{
	split_name_header(split, layout && !strcmp(layout->name, "soa") ? "soa" : "split");
	split->value_tag = split_free_name(split, phrase("%s_value", split->name));
	split_divide(split, record, layout, notes);
	check_constructors(split);
	split_find_variables(split);
	split_calls(split);
	for_each(file, split->facts->files) {
		split->file = file;
		split_declarations(split);
		split_expressions(split);
	}
	if (!split->has_singles && !split->has_arrays && !split->refused)
		split_refuse_record(split, "the program has no array of it, and allocates none");
	split_declare(split);
}

static int run(struct split *split, const struct ll_record *record, const struct ll_layout *layout,
	       struct names *notes)
{
	begin(split);
	if (split->type && split->is_pool)
		split_pool(split);
	else if (split->type)
		make_groups(split, record, layout, notes);
	split_check_linking(split);
	pool_clear(&split->pool);
	return split->refused ? -EINVAL : 0;
}

int groups_rewrite(struct edits *edits, const struct facts *facts, const struct record_uses *uses,
		   const struct experiment *experiment, const struct ll_layout *layout,
		   struct diagnostics *obstacles, struct names *notes)
{
	struct split split = { {}, facts, uses, edits, obstacles, .is_pool = !layout };

	return run(&split, layout ? &experiment->record : NULL, layout, notes);
}

void groups_obstacles(const struct facts *facts, const struct record_uses *uses, bool pool,
		      struct diagnostics *obstacles)
{
	struct split split = { {}, facts, uses, NULL, obstacles, pool };

	run(&split, NULL, NULL, NULL);
}
