// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <math.h>
#include <sched.h>

#include "build/supervise.h"
#include "cmd/options.h"
#include "study/zones.h"

#define HELP_COLUMN 26
#define HELP_WIDTH 80
/* getopt_long() returns this plus the number of the row. */
#define FIRST_LONG 256

#define DEFAULTS                                                                 \
	{                                                                        \
		.seed = 1, .cpu = -1, .variant = LL_VARIANT_auto, .precision = 3 \
	}

struct options options = DEFAULTS;

static int bad_value(const struct option_row *row, const char *text, const char *wanted)
{
	if (!row->name)
		return bad_input("-%c '%s': expected %s", row->letter, text, wanted);
	return bad_input("--%s '%s': expected %s", row->name, text, wanted);
}

int option_flag(const struct option_row *row, const char *text)
{
	*(bool *)row->slot = true;
	return 0;
}

int option_text(const struct option_row *row, const char *text)
{
	*(const char **)row->slot = text;
	return *text ? 0 : bad_value(row, text, row->argument);
}

int option_list(const struct option_row *row, const char *text)
{
	char ***list = row->slot;
	u32 nr = *list ? g_strv_length(*list) : 0;

	*list = g_renew(char *, *list, nr + 2);
	(*list)[nr] = g_strdup(text);
	(*list)[nr + 1] = NULL;
	return 0;
}

int option_count(const struct option_row *row, const char *text)
{
	if (!parse_number(text, row->slot) || !*(u64 *)row->slot)
		return bad_value(row, text, "a whole number from 1, such as 2000000, 2M or 2e6");
	return 0;
}

int option_real(const struct option_row *row, const char *text)
{
	char *end;
	double value = g_ascii_strtod(text, &end);

	if ((*end && strcmp(end, "%")) || !isfinite(value) || value <= 0)
		return bad_value(row, text, "a number above 0");
	*(double *)row->slot = value;
	return 0;
}

int option_choice(const struct option_row *row, const char *text)
{
	g_auto(GStrv) choices = g_strsplit(row->argument, "|", 0);

	for (int i = 0; choices[i]; i++) {
		if (!strcmp(choices[i], text)) {
			*(int *)row->slot = i;
			return 0;
		}
	}
	return bad_value(row, text, row->argument);
}

/* A script may pass a "$CFLAGS" that is empty. */
static int option_cflags(const struct option_row *row, const char *text)
{
	options.cflags = *text ? text : NULL;
	return 0;
}

static int option_seed(const struct option_row *row, const char *text)
{
	/* JSON's integers are signed. */
	if (!parse_number(text, &options.seed) || options.seed > G_MAXINT64)
		return bad_value(row, text, "a whole number below 2^63");
	return 0;
}

static int option_cpu(const struct option_row *row, const char *text)
{
	u64 cpu;

	if (!parse_number(text, &cpu) || cpu > INT_MAX)
		return bad_value(row, text, "the number of a CPU");
	options.cpu = (int)cpu;
	return 0;
}

static int option_variant(const struct option_row *row, const char *text)
{
	struct ll_error error;

	if (ll_variant_parse(&options.variant, text, &error))
		return bad_input("--variant: %s", error.text);
	return 0;
}

const struct option_row record_options[] = {
	{ "add", 0, "BYTES", "append a cold field to the record; repeatable", option_list,
	  &options.add },
	{ "no-zones", 0, NULL, "one thread writes the records, so their padding guards nothing",
	  option_flag, &zones_ignored },
	{ "cc", 0, "COMPILER", "the C compiler (default cc)", option_text, &options.cc },
	{ "cflags", 0, "FLAGS", "more flags for it", option_cflags },
	{ NULL, 'I', "DIR", "where a C file's headers are", option_list, &options.includes },
	{ NULL, 'D', "NAME[=VALUE]", "a macro for a C file", option_list, &options.defines },
	{},
};

const struct option_row loop_options[] = {
	{ "loop", 0, "NAME[,KEY=VALUE]",
	  "a loop (default all); repeatable. Keys: weight=W, its passes in the mix; order=O; read=a+b and write=c describe a loop by its fields",
	  option_list, &options.loops },
	{ "layout", 0, "LAYOUT",
	  "aos, sorted, soa, soa-unstaggered, soa-elements, split, hybrid, aosoaN[-padded], pointers[-shuffled], a grouping such as 'x,y/*', a field order such as 'struct:y,x,*', or all; repeatable",
	  option_list, &options.layouts },
	{ "hot", 0, "FIELDS", "the hot fields of split and hybrid, as x,y", option_text,
	  &options.hot },
	{ "arg", 0, "NAME=VALUE", "a scalar parameter of a C file's loop (default 1)", option_list,
	  &options.args },
	{ "timeout", 0, "SECONDS", "give up on a call of your code after this long (default 10)",
	  option_real, &supervise_timeout },
	{},
};

const struct option_row pass_options[] = {
	{ "count", 'n', "N",
	  "records, as 2000000, 2M or 2e6 (default: aos takes twice the last-level cache, or fewer for a costly loop)",
	  option_count, &options.count },
	{ "order", 0, "ORDER", "sequential (default), stride:K, random, chase or file:PATH",
	  option_text, &options.order },
	{ "seed", 0, "S", "for the values and the random orders (default 1)", option_seed },
	{ "pages", 0, "base|huge", "the page size (default base)", option_choice,
	  &options.huge_pages },
	{},
};

const struct option_row measure_options[] = {
	{ "backend", 0, "auto|kernel|user",
	  "where loops run; auto takes the module if it is loaded and has their code",
	  option_choice, &options.backend },
	{ "cpu", 0, "N", "the CPU to measure on (default: the current one)", option_cpu },
	{ "variant", 0, "VARIANT",
	  "scalar, sse2, avx2, avx512 or neon (default auto: each layout's fastest)",
	  option_variant },
	{ "irqs", 0, "on|off", "interrupts in the module's slices (default on)", option_choice,
	  &options.irqs_off },
	{ "time", 0, "SECONDS", "how long measuring may go on", option_real, &options.seconds },
	{ "precision", 0, "PERCENT", "stop when intervals are this tight (default 3)", option_real,
	  &options.precision },
	{},
};

const struct option_row output_options[] = {
	{ "format", 0, "FORMAT", "table, json, csv or html (default: from -o, else table)",
	  option_text, &options.format },
	{ "output", 'o', "FILE", "write to FILE, which only a complete result replaces",
	  option_text, &options.output },
	{},
};

static const struct option_row help_row = { "help", 'h', NULL, "show this help" };

static void print_row(const struct option_row *row)
{
	g_auto(GStrv) words = g_strsplit(row->help, " ", 0);
	int column = row->letter ? printf("  -%c%s", row->letter, row->name ? ", " : "") :
				   printf("  ");

	if (row->name)
		column += printf("--%s", row->name);
	if (row->argument)
		column += printf(" %s", row->argument);
	for (char **word = words; *word; word++) {
		if ((word == words && column >= HELP_COLUMN - 1) ||
		    column + 1 + strlen(*word) > HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%s", MAX(HELP_COLUMN - column, 1), "", *word);
	}
	putchar('\n');
}

static void print_help(const struct command *command, const GPtrArray *rows)
{
	printf("usage: layoutlab %s%s%s [OPTION]...\n\n%c%s.\n", command->name,
	       command->nr_operands ? " " : "", command->nr_operands ? command->operands : "",
	       g_ascii_toupper(command->summary[0]), command->summary + 1);
	if (command->nr_operands && strstr(command->operands, "TARGET"))
		puts("TARGET is a built-in's name, FILE.c[:STRUCT], ELF:TYPE or btf:TYPE.");
	putchar('\n');
	for (u32 i = 0; i < rows->len; i++)
		print_row(rows->pdata[i]);
	if (command->example)
		printf("\nExample:\n  %s\n", command->example);
}

static int refuse_option(const struct command *command, const GPtrArray *rows, int code,
			 const char *word)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
	g_autofree char *name = NULL, *hint = NULL;

	if (code == ':')
		return bad_input("%s needs a value", word);
	for (u32 i = 0; i < rows->len; i++) {
		const struct option_row *row = rows->pdata[i];

		if (row->name)
			g_ptr_array_add(names, g_strconcat("--", row->name, NULL));
	}
	name = optopt && optopt < FIRST_LONG ? g_strdup_printf("-%c", optopt) :
					       g_strndup(word, strcspn(word, "="));
	if (optopt >= FIRST_LONG)
		return bad_input("%s takes no value", name);
	hint = near_matches(name, (const char *const *)names->pdata);
	return bad_input("%s has no option %s.%s\n  See layoutlab %s --help.", command->name, name,
			 hint, command->name);
}

static int parse_rows(const struct command *command, const GPtrArray *rows, int argc, char **argv)
{
	g_autoptr(GArray) longs = g_array_new(true, true, sizeof(struct option));
	g_autoptr(GString) shorts = g_string_new(":");
	const struct option_row *by_letter[FIRST_LONG] = {};
	int code, err = 0;

	for (u32 i = 0; i < rows->len; i++) {
		const struct option_row *row = rows->pdata[i];
		struct option option = { row->name, row->argument != NULL, NULL,
					 FIRST_LONG + (int)i };

		if (row->name)
			g_array_append_val(longs, option);
		if (row->letter)
			g_string_append_printf(shorts, "%c%s", row->letter,
					       row->argument ? ":" : "");
		by_letter[(u8)row->letter] = row;
	}

	optind = 0;
	while (!err &&
	       (code = getopt_long(argc, argv, shorts->str, (void *)longs->data, NULL)) >= 0) {
		const struct option_row *row = code < FIRST_LONG ? by_letter[code] :
								   rows->pdata[code - FIRST_LONG];

		if (!row)
			return refuse_option(command, rows, code, argv[optind - 1]);
		if (row == &help_row) {
			print_help(command, rows);
			return 1;
		}
		err = row->parse(row, optarg);
	}
	return err;
}

int options_parse(const struct command *command, int argc, char **argv)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	int err;

	for (const struct option_row *const *table = command->tables; *table; table++)
		for (const struct option_row *row = *table; row->help; row++)
			g_ptr_array_add(rows, (void *)row);
	g_ptr_array_add(rows, (void *)&help_row);

	err = parse_rows(command, rows, argc, argv);
	if (err)
		return err;
	options.operands = argv + optind;
	if (argc - optind > command->nr_operands)
		return bad_input("%s: '%s' is one argument too many\n  See layoutlab %s --help.",
				 command->name, options.operands[command->nr_operands],
				 command->name);
	if (argc - optind < command->nr_operands)
		return bad_input("%s needs %s\n  See layoutlab %s --help.", command->name,
				 command->operands, command->name);
	return 0;
}

void options_reset(void)
{
	char **lists[] = { options.argv,  options.add,	   options.includes, options.defines,
			   options.loops, options.layouts, options.args };

	for (u32 i = 0; i < ARRAY_SIZE(lists); i++)
		g_strfreev(lists[i]);
	options = (struct options)DEFAULTS;
}
