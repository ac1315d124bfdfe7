// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"
#include "experiments/builtin.h"
#include "report/format.h"

static const struct option_row list_options[] = {
	{ "format", 0, "table|json", "the form of the list (default table)", option_choice,
	  OPTION(list.as_json) },
	{},
};

static json_t *builtin_json(const struct ll_builtin *builtin)
{
	json_t *loops = json_array();

	for (u32 i = 0; i < builtin->nr_loops; i++)
		json_array_append_new(loops, json_string(builtin->loops[i].loop.name));
	return json_pack("{ss ss si so}", "name", builtin->record.name, "summary", builtin->summary,
			 "size", (int)builtin->record.size, "loops", loops);
}

static void print_builtin(const struct ll_builtin *builtin)
{
	printf("%-10s %3u bytes  %s\n%22sloops:", builtin->record.name, builtin->record.size,
	       builtin->summary, "");
	for (u32 i = 0; i < builtin->nr_loops; i++)
		printf("%s %s", i ? "," : "", builtin->loops[i].loop.name);
	putchar('\n');
}

static int list(struct study *study, const struct options *options)
{
	json_auto_t *all = json_pack("{si ss s[]}", "format", RESULT_FORMAT, "kind", "list",
				     "experiments");

	for (const struct ll_builtin *builtin = ll_builtins; builtin->record.name; builtin++) {
		if (options->list.as_json)
			json_array_append_new(json_object_get(all, "experiments"),
					      builtin_json(builtin));
		else
			print_builtin(builtin);
	}
	if (options->list.as_json) {
		json_dumpf(all, stdout, JSON_INDENT(2));
		putchar('\n');
	}
	return 0;
}

const struct command list_command = {
	.name = "list",
	.summary = "name the built-in experiments and their loops",
	.tables = { list_options },
	.run = list,
};
