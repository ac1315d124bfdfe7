// SPDX-License-Identifier: GPL-2.0
/* FILE.c[:STRUCT] and FILE.h[:STRUCT] as a target. */
#include <sys/stat.h>

#include "build/inputs.h"
#include "source/c/arguments.h"
#include "source/c/compile.h"
#include "source/c/loops.h"
#include "source/c/notes.h"
#include "source/c/obstacle.h"
#include "source/c/reach.h"
#include "source/c/record.h"
#include "source/c/subscripts.h"

#define WHOLE_PROGRAM_REMEDY \
	"To try layouts in the whole program as it is: layoutlab tune -- ./PROGRAM"

static bool has_c_suffix(const char *path)
{
	const char *suffix = strrchr(path, '.') ?: "";

	return !g_ascii_strcasecmp(suffix, ".c") || !g_ascii_strcasecmp(suffix, ".h");
}

/* The file's name; @wanted is the struct after it, or NULL. */
static const char *split_target(const char *target, const char **wanted)
{
	const char *colon = has_c_suffix(target) ? NULL : strrchr(target, ':');

	*wanted = colon && colon[1] ? colon + 1 : NULL;
	return colon ? phrase_take(g_strndup(target, colon - target)) : target;
}

static bool claims(const char *target)
{
	const char *wanted;

	return has_c_suffix(split_target(target, &wanted));
}

static void check_body(struct program *program, struct body *body)
{
	struct definition *function = body->function;

	for_each(definition, body->reach) {
		check_definition(program, definition);
		if (definition->array && definition != function)
			refuse(function, function->root, "Measure that loop itself",
			       "%s() calls %s(), which is a loop over a whole array",
			       function->name, definition->name);
	}
	if (reach_obstacle(body))
		return;
	if (!reach_accesses(body))
		body->idleness = "reads and writes no field";
	else if (!reach_has_effect(program, body))
		body->idleness =
			"returns nothing and changes nothing, so the compiler would remove it";
}

struct tally {
	const struct ll_record *record;
	u8 *access;
	bool *follows;
	/* The first field that is read, and the first that is accessed at all. */
	u32 read, accessed;
};

static void tally_use(struct tally *tally, const struct use *use)
{
	u32 first, end = part_fields(use->part, tally->record, &first);
	u8 access = use->access ?: use->addressed * LL_READ;

	for (u32 f = first; f < end; f++) {
		tally->access[f] |= access;
		tally->follows[f] |= access & LL_READ && !node_is_only_tested(use->last);
		if (access & LL_READ && tally->read == U32_MAX)
			tally->read = f;
		if (access && tally->accessed == U32_MAX)
			tally->accessed = f;
	}
}

static const char *fields_of(const struct tally *tally, const char *key, u8 how)
{
	struct names names = {};

	for (u32 f = 0; f < tally->record->nr_fields; f++)
		if (tally->access[f] & how)
			names_add(&names, tally->record->fields[f].name);
	return names.nr ? phrase(",%s=%s", key, names_join(names, "+")) : "";
}

/* How the first way out ends: with the option that describes the loop, if one can. */
static const char *description_of(struct program *program, const struct body *body,
				  const struct tally *tally)
{
	const struct loop_request *request = loops_request(program->settings, body->function);

	if (!obstacle_allows_description(program, body))
		return ".";
	return phrase(", or describe the loop: --loop %s%s%s%s%s%s", body->function->name,
		      fields_of(tally, "read", LL_READ), fields_of(tally, "write", LL_WRITE),
		      request && request->weight ? phrase(",weight=%s", request->weight) : "",
		      request && request->order ? phrase(",order=%s", request->order) : "",
		      request && request->thread ? phrase(",thread=%s", request->thread) : "");
}

static const struct diagnostics *list_obstacles(struct program *program, const struct body *body,
						const struct tally *tally)
{
	struct diagnostics *listed = diagnostics_new(program->pool);
	const struct definition *function = body->function;
	bool vague = is_refused(function) && (function->irregular || function->abandoned);
	struct diagnostics all __diagnostics = {};

	if (body->idleness)
		diagnose(listed, DIAGNOSTIC_BAD_INPUT,
			 phrase("%s() %s", function->name, body->idleness),
			 "Return what it computes from the fields, or choose another loop.",
			 node_place(function->root));
	diagnostics_add_all(&all, function->obstacles);
	/* The helpers of such a function may hold its loop, which has not been looked for there. */
	for (u32 i = 0; i < body->reach.nr && !vague; i++)
		diagnostics_add_all(&all, body->reach.at[i]->obstacles);
	for (size_t i = 0; i < MIN(all.entries.nr, MAX_OBSTACLES); i++) {
		struct diagnostic entry = *all.entries.at[i];

		entry.remedy = phrase("%s%s", entry.remedy,
				      i ? "." :
					  phrase("%s\n  " WHOLE_PROGRAM_REMEDY,
						 description_of(program, body, tally)));
		diagnostics_add(listed, &entry);
	}
	if (all.entries.nr > MAX_OBSTACLES)
		remark(listed, phrase("%s() has further obstacles; only the first %d are listed",
				      function->name, MAX_OBSTACLES));
	return listed;
}

static void add_loop(struct program *program, struct body *body)
{
	struct experiment *experiment = program->experiment;
	u8 *access = pool_array(program->pool, u8, program->record.nr_fields + 1);
	bool *follows = pool_array(program->pool, bool, program->record.nr_fields + 1);
	struct tally tally = { &program->record, access, follows, U32_MAX, U32_MAX };
	struct loop loop = { .body = body };

	/* Its own uses come first, as they are likely to run first. */
	for (u32 i = body->reach.nr; i--;)
		for_each(use, body->reach.at[i]->uses)
			tally_use(&tally, use);
	body->follows = follows;
	body->loop.name = body->function->name;
	body->loop.access = access;
	body->loop.first_field = tally.read != U32_MAX ? tally.read : tally.accessed;
	body->carries_state = body->writes_context ||
			      list_find(variable, program->variables,
					variable->stepped &&
						reach_includes(body, variable->definition));
	body->loop.indivisible = body->function->array || body->carries_state;
	body->effects = effects_of(program, body);
	program->has_state |= body->effects.writes_elsewhere || body->effects.calls_out;
	loop.core = body->loop;
	loop.overcounted = notes_overcounted_array(body);
	loop.capacity = notes_table_capacity(program, body->function);
	if (body->idleness || reach_obstacle(body))
		loop.obstacles = list_obstacles(program, body, &tally);
	experiment_add_loop(experiment, &loop);
}

/* Marks the fields under @part that @member declares. To name a nested struct uses none of them. */
static void mark_mentioned(struct experiment *experiment, const struct part *part, CXCursor member)
{
	u32 f;

	for (u32 i = 0; i < part->type.nr_members; i++)
		mark_mentioned(experiment, part_child(part, i), member);
	if (clang.equalCursors(part->cursor, member) && !type_is_struct(part->declared))
		for (u32 end = part_fields(part, &experiment->record, &f); f < end; f++)
			experiment->members[f].mentioned = true;
}

/* A nested struct is split into its leaves, unless a loop that can run uses it whole. */
static int add_fields(struct program *program)
{
	struct experiment *experiment = program->experiment;
	const struct ll_record *record = &experiment->record;
	int err;

	for_each(body, list_select(each, program->bodies, !reach_obstacle(each)))
		for_each(definition, body->reach)
			for_each(use, definition->uses)
				use->part->member->whole = true;
	err = type_flatten(experiment, &program->top->type) ?: subscripts_split(program);
	if (err)
		return err;
	/* The experiment's fields move when --add appends to them. */
	program->record = *record;
	program->record.fields = experiment_keep(
		experiment, g_memdup2(record->fields, record->nr_fields * sizeof(*record->fields)));
	view_name_members(program);
	for_each_node_of(node, program->unit.definitions)
		if (node->kind == CXCursor_MemberRefExpr)
			mark_mentioned(experiment, program->top, node_declaration(node));
	return 0;
}

static int check_file(struct diagnostics *diagnostics, const char *path)
{
	struct stat info;

	if (stat(path, &info) || access(path, R_OK))
		return bad_input(diagnostics, strerror(errno),
				 "Give the path of a C file, or see `layoutlab list`.",
				 .place = path);
	if (!S_ISREG(info.st_mode))
		return bad_input(diagnostics, "not a regular file", "Give the path of a C file.",
				 .place = path);
	return 0;
}

static int load(struct experiment *experiment, const char *target)
{
	const char *wanted;
	const char *path = split_target(target, &wanted);
	struct pool *pool = &experiment->study->pool;
	struct program *program;
	int err = check_file(experiment->diagnostics, path) ?:
							      inputs_spare_source(experiment, path);

	if (err)
		return err;
	program = pool_object(pool, struct program, experiment, pool, experiment->settings,
			      experiment->diagnostics);
	experiment->priv = program;
	err = unit_read(&program->unit, pool, experiment->compiler, path) ?:
		      record_find(program, wanted)			  ?:
		      loops_find(program, wanted);
	if (!err)
		err = part_new(&program->top, experiment, &program->unit, program->record_type,
			       program->record_spelling);
	if (err)
		return err;

	for_each(body, program->bodies)
		check_body(program, body);
	reach_find_variables(program);
	err = arguments_check(program) ?: add_fields(program);
	if (err)
		return err;
	for_each(body, program->bodies)
		add_loop(program, body);
	loops_offer_others(program);
	return 0;
}

static const struct rewriter rewriter = {
	.record_type = c_record_type,
	.is_addressable = c_is_addressable,
	.system_includes = c_system_includes,
	.view = c_view,
	.check_statics = c_check_statics,
	.pass = c_pass,
};

const struct source c_source = {
	.claims = claims,
	.untrusted = true,
	.load = load,
	.compile = compile_loop,
	.trace = compile_trace,
	.cost = compile_cost,
	.guard = guards_find,
	.rewriter = &rewriter,
};
