// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* Puts a header together from the templates. A template's line "%% NAME" stands for that section. */
#include "base/embed.h"
#include "base/machine.h"
#include "emit/writer.h"

EMBED_FILE(header_template, "user/emit/templates/header.in");
EMBED_FILE(support_template, "user/emit/templates/support.in");
EMBED_FILE(vectors_template, "user/emit/templates/vectors.in");
EMBED_FILE(cursor_template, "user/emit/templates/cursor.in");
EMBED_FILE(memory_template, "user/emit/templates/memory.in");
EMBED_FILE(records_template, "user/emit/templates/records.in");
EMBED_FILE(rows_template, "user/emit/templates/rows.in");
EMBED_FILE(blocks_template, "user/emit/templates/blocks.in");
EMBED_FILE(convert_template, "user/emit/templates/convert.in");
EMBED_FILE(verbatim_template, "user/emit/templates/verbatim.in");
EMBED_FILE(loops_template, "user/emit/templates/loops.in");

#define SECTION_MARK "%% "
/* Inlining the copies of a record with more runs only slows the compiler. */
#define MAX_INLINED_RUNS 20

static void write_groups(struct writer *writer)
{
	const struct ll_layout *layout = writer->layout;
	g_autofree u32 *sizes = g_new0(u32, layout->nr_groups);

	for (u32 f = 0; f < writer->record->nr_fields; f++)
		sizes[layout->places[f].group]++;
	writer_printf(writer, "static const struct ll_shape @_shapes_[$_GROUPS_] = {\n");
	for (u32 g = 0; g < layout->nr_groups; g++) {
		const struct ll_group *group = &layout->groups[g];
		const char *first =
			names_identifier(writer->record->fields[group->first_field].name);

		writer_printf(writer, "\t{ %llu, %u, %d }, /* %s", group->block_bytes, group->start,
			      writer->plan.hot[g], first);
		if (sizes[g] > 1)
			writer_printf(writer, " and %u more", sizes[g] - 1);
		writer_printf(writer, " */\n");
	}
	writer_printf(writer, "};\n");
}

static void write_shape(struct writer *writer)
{
	const struct plan *plan = &writer->plan;
	const struct {
		const char *name;
		u64 value;
		const char *meaning;
	} constants[] = {
		{ "GROUPS", writer->layout->nr_groups, "arrays of blocks" },
		{ "LANES", writer->layout->lanes, "records in a block" },
		{ "BLOCK_BYTES", plan->block_bytes, "one block of every group" },
		{ "HOT_BYTES", plan->hot_bytes, "one block of every hot group" },
		{ "TILE", plan->tile, "records packed into the layout at a time" },
		{ "BATCH", plan->batch, "records unpacked from it at a time" },
		{ "REACH", plan->reach, "records beyond those that a copy may touch" },
		{ "CAN_STREAM", plan->streams, "whether those are few enough to be staged" },
	};

	/* Half of it, since the array and the container must share the cache. */
	writer_printf(writer,
		      "/* A conversion that writes more than this bypasses the caches. */\n"
		      "#ifndef $_STREAM_BYTES\n#define $_STREAM_BYTES %llu\n#endif\n\n",
		      experiment_machine(writer->experiment)->last_cache_bytes / 2);
	writer_printf(writer, "#define $_LAYOUT \"%s\"\n",
		      phrase_take(g_strescape(writer->layout->name, NULL)));
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		writer_printf(writer, "#define $_%s_ ((size_t)%llu) /* %s */\n", constants[i].name,
			      constants[i].value, constants[i].meaning);
	writer_printf(writer, "#define $_PART_ LL_%s\n",
		      plan->runs.nr > MAX_INLINED_RUNS ? "OUTLINE" : "INLINE");
	writer_printf(writer,
		      "#define $_MAX_ ((size_t)PTRDIFF_MAX / 2 / $_BLOCK_BYTES_ * $_LANES_)\n\n");
	write_groups(writer);
}

static const struct {
	const char *name;
	void (*write)(struct writer *writer);
} sections[] = {
	{ "record", record_write },
	{ "shape", write_shape },
	{ "accessors", fields_write_accessors },
	{ "cursor_members", fields_write_cursor_members },
	{ "cursor_enter", fields_write_cursor_enter },
	{ "cursor_advance", fields_write_cursor_advance },
	{ "read", copies_read },
	{ "write", copies_write },
	{ "copy", copies_copy },
	{ "lanes", copies_lanes },
	{ "pack", steps_pack },
	{ "pack_hot", steps_pack_hot },
	{ "unpack", steps_unpack },
	{ "loop_includes", loops_write_includes },
	{ "loop_functions", loops_write_functions },
};

/* A marked line that names no section, such as the licence, is the template's own comment. */
static void put_template(struct writer *writer, const char *template)
{
	const struct {
		const char *name, *text;
	} templates[] = {
		{ "support", support_template },
		{ "vectors", vectors_template },
		{ "cursor", cursor_template },
		{ "memory", memory_template },
		{ "records", records_template },
		{ "shifting", writer->layout->lanes > 1 ? blocks_template : rows_template },
		{ "convert", writer->plan.verbatim ? verbatim_template : convert_template },
		{ "loops", writer->loops.nr ? loops_template : "" },
	};

	for_each(line, names_split(template, "\n")) {
		const char *name = g_str_has_prefix(line, SECTION_MARK) ?
					   line + strlen(SECTION_MARK) :
					   NULL;

		/* The text ends with a newline, so the last part is no line. */
		if (!name && line_at[1])
			writer_puts(writer, phrase("%s\n", line));
		for (size_t i = 0; name && i < ARRAY_SIZE(sections); i++)
			if (!strcmp(sections[i].name, name))
				sections[i].write(writer);
		for (size_t i = 0; name && i < ARRAY_SIZE(templates); i++)
			if (!strcmp(templates[i].name, name))
				put_template(writer, templates[i].text);
	}
}

static void take_names_in(struct writer *writer, const char *template)
{
	for (const char *at = template; (at = strstr(at, "@_"));) {
		size_t len = strspn(at += 2, G_CSET_a_2_z "_");

		g_hash_table_add(writer->taken, pool_printf(pool_scratch(), "%.*s", (int)len, at));
	}
}

/* NULL unless the header builds on the user's own declarations. */
static const struct rewriter *rewriter_of(const struct header_spec *spec)
{
	return spec->standalone ? NULL : spec->experiment->source->rewriter;
}

static const char *record_type(const struct header_spec *spec)
{
	const char *tag = names_identifier(spec->experiment->record.name);

	if (rewriter_of(spec))
		return rewriter_of(spec)->record_type(spec->experiment);
	return phrase("struct %s%s", tag, names_is_reserved(tag) ? "_record" : "");
}

void header_write(GString *out, const struct header_spec *spec)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	struct writer writer = {
		.out = out,
		.experiment = spec->experiment,
		.record = &spec->experiment->record,
		.layout = spec->layout,
		.name = spec->name,
		.rewriter = rewriter_of(spec),
		.variants = spec->variants,
		.taken = taken,
		.upper_name = phrase_take(g_ascii_strup(spec->name, -1)),
		.type = record_type(spec),
	};

	plan_init(&writer.plan, writer.record, writer.layout);
	/* Of every template, so that a field's accessor has one name in all layouts. */
	for_each(template,
		 names_of(cursor_template, memory_template, records_template, rows_template,
			  blocks_template, convert_template, loops_template, spec->appendix))
		take_names_in(&writer, template);
	loops_name(&writer);
	fields_name(&writer);

	put_template(&writer, header_template);
	if (spec->appendix)
		put_template(&writer, spec->appendix);
}

const char *header_default_name(const struct ll_record *record, const struct ll_layout *layout)
{
	return names_identifier(
		phrase("%s_%s", record->name, layout->custom ? "array" : layout->name));
}

int header_check_layout(struct diagnostics *diagnostics, const struct ll_layout *layout)
{
	if (layout->pointers)
		return bad_input(
			diagnostics,
			phrase("layout %s has no container: its records are allocated one by one",
			       layout->name),
			"Choose a layout that holds the records itself, such as soa.");
	return 0;
}

int header_check(const struct header_spec *spec)
{
	const struct experiment *experiment = spec->experiment;
	const char *word = names_identifier(spec->name);
	const char *type = record_type(spec);
	const char *tag = strchr(type, ' ') ? strchr(type, ' ') + 1 : type;

	if (strcmp(word, spec->name) || names_is_reserved(word) ||
	    !g_ascii_strcasecmp(word, "ll") || !g_ascii_strncasecmp(word, "ll_", 3))
		return bad_input(
			experiment->diagnostics, phrase("'%s' cannot name a container", spec->name),
			"Give --name an identifier that is no keyword, and does not start with ll_.");
	if (!strcmp(tag, spec->name))
		return bad_input(experiment->diagnostics,
				 phrase("'%s' is the name of the record", spec->name),
				 phrase("Give the container another, such as --name %ss.",
					spec->name));
	if (rewriter_of(spec) && experiment->nr_declared < experiment->record.nr_fields)
		return bad_input(
			experiment->diagnostics,
			phrase("--add cannot change %s, which the header takes from your file",
			       type),
			"Add the field to the struct itself.");
	for (u32 i = 0; rewriter_of(spec) && i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];
		int err = loop->body ? rewriter_of(spec)->check_statics(spec->experiment, loop) : 0;

		if (err)
			return err;
	}
	return header_check_layout(experiment->diagnostics, spec->layout);
}
