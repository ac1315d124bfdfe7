// SPDX-License-Identifier: GPL-2.0
#include "base/number.h"
#include "base/suggest.h"
#include "build/compiler.h"
#include "experiments/builtin.h"
#include "source/choice.h"
#include "source/target.h"
#include "study/elements.h"
#include "study/zones.h"

static const struct source *const sources[] = { &builtin_source, &btf_source, &c_source,
						&dwarf_source };

const struct source *target_source(const char *target)
{
	for (u32 i = 0; i < ARRAY_SIZE(sources); i++)
		if (sources[i]->claims(target))
			return sources[i];
	return NULL;
}

static int unknown_target(struct diagnostics *diagnostics, const char *target)
{
	struct names names = {};

	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++)
		names_add(&names, builtin->record.name);
	return bad_input(
		diagnostics, phrase("unknown target '%s'.%s", target, suggest(target, names)),
		"Give a built-in (see layoutlab list), FILE.c[:STRUCT], ELF:TYPE, btf:TYPE or PROFILE.json:RECORD.");
}

/* As the compiler would append a number of that size, or an array of them. */
static int add_cold_field(struct experiment *experiment, const char *text)
{
	static const char *const types[] = { "unsigned char", "unsigned short", "unsigned int",
					     "unsigned long long" };
	struct ll_record *record = &experiment->record;
	const struct ll_field *last = &record->fields[record->nr_fields - 1];
	struct member member = { .added = true };
	struct ll_field field = {};
	u64 size;

	if (!number_parse(text, &size) || !size || size > LL_MAX_RECORD_BYTES)
		return bad_input(experiment->diagnostics,
				 phrase("--add '%s': expected a size from 1 to %u bytes", text,
					LL_MAX_RECORD_BYTES));
	field.name = pool_printf(&experiment->study->pool, "added%u",
				 record->nr_fields - experiment->nr_declared);
	field.size = size;
	field.align = ll_min(ll_lowest_bit(size), sizeof(u64));
	field.offset = ll_round_up(last->offset + ll_field_unit(last).size, field.align);
	member.type = types[__builtin_ctz(field.align)];
	if (size > field.align)
		member.type = pool_printf(&experiment->study->pool, "%s[%llu]", member.type,
					  size / field.align);
	experiment_add_field(experiment, &field, &member);
	record->align = MAX(record->align, field.align);
	record->size = ll_round_up(MAX(record->size, field.offset + field.size), record->align);
	return 0;
}

static int check_record(struct experiment *experiment)
{
	struct ll_error error;

	return diagnostics_core(experiment->diagnostics,
				ll_record_check(&experiment->record, &error), &error);
}

static int load_record(struct experiment *experiment, const char *target)
{
	int err = experiment->source->load(experiment, target) ?: check_record(experiment);

	experiment->nr_declared = experiment->record.nr_fields;
	experiment->declared_size = experiment->record.size;
	for (char **size = experiment->settings->add; size && *size && !err; size++)
		err = add_cold_field(experiment, *size) ?: check_record(experiment);
	return err;
}

static int choose_hot(struct experiment *experiment)
{
	struct ll_field *fields = (void *)experiment->field_array->data;
	u32 nr_fields = experiment->record.nr_fields;
	g_autofree u8 *hot = g_malloc0(nr_fields);
	int err = 0;

	if (experiment->settings->hot) {
		err = choice_mark_fields(experiment, experiment->settings->hot, ",+", 1, hot);
	} else {
		for (u32 f = 0; f < nr_fields; f++)
			if (fields[f].hot)
				return 0;
		/* A loop that touches every field says nothing about which are hot. */
		for (u32 i = 0; i < experiment->nr_loops; i++) {
			const u8 *access = experiment->loops[i].core.access;

			if (elements_cover_record(experiment, access))
				continue;
			for (u32 f = 0; f < nr_fields; f++)
				hot[f] |= access[f];
		}
	}
	for (u32 f = 0; f < nr_fields; f++)
		fields[f].hot = hot[f];
	return err;
}

int target_add_stock_layouts(struct experiment *experiment, u32 walks, bool all)
{
	int err = 0;

	for (const struct ll_stock_layout *stock = ll_stock_layouts; stock->name && !err; stock++)
		if (all || stock->default_walks & walks)
			err = experiment_add_layout(experiment, stock->name);
	if (!err && elements_exist(experiment))
		err = experiment_add_layout(experiment, ELEMENTS_LAYOUT);
	return err;
}

static int choose_layouts(struct experiment *experiment, bool has_loops)
{
	char **names = experiment->settings->layouts;
	int err = experiment_add_layout(experiment, "aos");
	u32 walks = 0;

	for (char **name = names; name && *name; name++) {
		if (!strcmp(*name, "all"))
			err = diagnostics_first(err, target_add_stock_layouts(experiment, 0, true));
		/* Whether an array can be split depends on the loops. */
		else if (has_loops || !elements_are_parted(*name))
			err = diagnostics_first(err, experiment_add_layout(experiment, *name));
	}
	if (err || names)
		return err;
	for (u32 i = 0; i < experiment->nr_loops; i++)
		walks |= 1U << ll_order_walk(&experiment->loops[i].order);
	return target_add_stock_layouts(experiment, walks, false);
}

static int choose(struct experiment *experiment)
{
	int loops_err = choice_select_loops(experiment);
	int err = diagnostics_first(loops_err, choose_hot(experiment));

	if (!experiment->source->built_in)
		zones_mark(experiment);
	return diagnostics_first(err, choose_layouts(experiment, !loops_err));
}

int target_load_from(struct study *study, const struct settings *settings,
		     const struct source *source, void *priv, const char *target,
		     struct experiment **experiment)
{
	if (settings->args && source != &c_source)
		return bad_input(
			&study->diagnostics,
			phrase("--arg %s: only the loops of a C file take arguments, and %s is not one",
			       settings->args[0], target),
			"Leave --arg out.");
	*experiment = experiment_new(study, settings, source, target);
	(*experiment)->priv = priv;
	(*experiment)->compiler = compiler_new(study, (*experiment)->settings);
	return load_record(*experiment, target) ?: choose(*experiment);
}

int target_load(struct study *study, const struct settings *settings, const char *target,
		struct experiment **experiment)
{
	const struct source *source = target_source(target);

	if (!source)
		return unknown_target(&study->diagnostics, target);
	return target_load_from(study, settings, source, NULL, target, experiment);
}
