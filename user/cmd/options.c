// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <math.h>
#include <sched.h>

#include "base/number.h"
#include "base/suggest.h"
#include "cmd/options.h"

#define HELP_COLUMN 26
#define HELP_WIDTH 80
/* getopt_long() returns this plus the number of the row. */
#define FIRST_LONG 256

static int bad_value(const struct option_use *use, const char *wanted)
{
	if (!use->row->name)
		return bad_input(use->diagnostics, phrase("-%c '%s': expected %s", use->row->letter,
							  use->text, wanted));
	return bad_input(use->diagnostics,
			 phrase("--%s '%s': expected %s", use->row->name, use->text, wanted));
}

int option_flag(const struct option_use *use)
{
	*(bool *)use->slot = true;
	return 0;
}

int option_text(const struct option_use *use)
{
	*(const char **)use->slot = use->text;
	return *use->text ? 0 : bad_value(use, use->row->argument);
}

int option_list(const struct option_use *use)
{
	char ***list = use->slot;
	u32 nr = *list ? g_strv_length(*list) : 0;
	char **longer = pool_array(use->pool, char *, nr + 2);

	for (u32 i = 0; i < nr; i++)
		longer[i] = (*list)[i];
	longer[nr] = pool_printf(use->pool, "%s", use->text);
	*list = longer;
	return 0;
}

int option_count(const struct option_use *use)
{
	if (!number_parse(use->text, use->slot) || !*(u64 *)use->slot)
		return bad_value(use, "a whole number from 1, such as 2000000, 2M or 2e6");
	return 0;
}

int option_real(const struct option_use *use)
{
	char *end;
	double value = g_ascii_strtod(use->text, &end);

	if ((*end && strcmp(end, "%")) || !isfinite(value) || value <= 0)
		return bad_value(use, "a number above 0");
	*(double *)use->slot = value;
	return 0;
}

int option_choice(const struct option_use *use)
{
	g_auto(GStrv) choices = g_strsplit(use->row->argument, "|", 0);

	for (int i = 0; choices[i]; i++) {
		if (!strcmp(choices[i], use->text)) {
			*(int *)use->slot = i;
			return 0;
		}
	}
	return bad_value(use, use->row->argument);
}

/* A script may pass a "$CFLAGS" that is empty. */
static int option_cflags(const struct option_use *use)
{
	*(const char **)use->slot = *use->text ? use->text : NULL;
	return 0;
}

static int option_seed(const struct option_use *use)
{
	/* JSON's integers are signed. */
	if (!number_parse(use->text, use->slot) || *(u64 *)use->slot > G_MAXINT64)
		return bad_value(use, "a whole number below 2^63");
	return 0;
}

static int option_cpu(const struct option_use *use)
{
	u64 cpu;

	if (!number_parse(use->text, &cpu) || cpu > INT_MAX)
		return bad_value(use, "the number of a CPU");
	*(int *)use->slot = (int)cpu;
	return 0;
}

static int option_cpus(const struct option_use *use)
{
	struct numbers *cpus = pool_array(use->pool, struct numbers, 1);

	*(const struct numbers **)use->slot = cpus;
	if (!number_parse_list(use->text, CPU_SETSIZE - 1, cpus))
		return bad_value(use, phrase("up to %u different CPUs, such as 0,2 or 0-3",
					     LL_MAX_THREADS));
	return 0;
}

static int option_threads(const struct option_use *use)
{
	u64 threads;

	if (!number_parse(use->text, &threads) || !threads || threads > LL_MAX_THREADS)
		return bad_value(use, phrase("a number from 1 to %u", LL_MAX_THREADS));
	*(u32 *)use->slot = threads;
	return 0;
}

int option_thread_list(const struct option_use *use)
{
	struct numbers *threads = use->slot;
	bool rises = number_parse_list(use->text, LL_MAX_THREADS, threads);

	for (u32 i = 0; rises && i < threads->nr; i++)
		rises = threads->at[i] > (i ? threads->at[i - 1] : 0);
	if (!rises)
		return bad_value(use, phrase("rising numbers from 1 to %u, such as 2, 1,2,4 or 1-8",
					     LL_MAX_THREADS));
	return 0;
}

static int option_variant(const struct option_use *use)
{
	struct ll_error error;

	if (ll_variant_parse(use->slot, use->text, &error))
		return bad_input(use->diagnostics, phrase("--variant: %s", error.text));
	return 0;
}

const struct option_row options_for_record[] = {
	{ "add", 0, "BYTES", "append a cold field to the record; repeatable", option_list,
	  SETTING(add) },
	{ "no-zones", 0, NULL, "one thread writes the records, so their padding guards nothing",
	  option_flag, SETTING(no_zones) },
	{ "singly", 0, NULL,
	  "each record is allocated by itself (default for a kernel's, and with -n 1)", option_flag,
	  SETTING(singly) },
	{ "cc", 0, "COMPILER", "the C compiler (default cc)", option_text, SETTING(cc) },
	{ "cflags", 0, "FLAGS", "more flags for it", option_cflags, SETTING(cflags) },
	{ NULL, 'I', "DIR", "where a C file's headers are", option_list, SETTING(includes) },
	{ NULL, 'D', "NAME[=VALUE]", "a macro for a C file", option_list, SETTING(defines) },
	{},
};

const struct option_row options_for_loop[] = {
	{ "loop", 0, "NAME[,KEY=VALUE]",
	  "a loop (default all); repeatable. Keys: weight=W, its passes in the mix; order=O; thread=T runs it beside the loops of other threads; read=a+b, write=c and atomic=d describe a loop by its fields",
	  option_loop, SETTING(loops) },
	{ "loops", 0, "FILE",
	  "such loops, one on each line; or a table from the kernel's Documentation/networking/net_cachelines",
	  option_loop_file, SETTING(loops) },
	{ "layout", 0, "LAYOUT",
	  "aos, sorted, soa, soa-unstaggered, soa-elements, split, hybrid, aosoaN[-padded], pointers[-shuffled], a grouping such as 'x,y/*', a field order such as 'struct:y,x,*', or all; repeatable",
	  option_list, SETTING(layouts) },
	{ "hot", 0, "FIELDS", "the hot fields of split and hybrid, as x,y", option_text,
	  SETTING(hot) },
	{ "arg", 0, "NAME=VALUE", "a scalar parameter of a C file's loop (default 1)", option_list,
	  SETTING(args) },
	{ "timeout", 0, "SECONDS", "give up on a call of your code after this long (default 10)",
	  option_real, SETTING(timeout) },
	{},
};

const struct option_row options_for_pass[] = {
	{ "count", 'n', "N",
	  "records, as 2000000, 2M or 2e6 (default: aos takes twice the last-level cache, or fewer for a costly loop)",
	  option_count, SETTING(count) },
	{ "order", 0, "ORDER", "sequential (default), stride:K, random, chase or file:PATH",
	  option_text, SETTING(order) },
	{ "seed", 0, "S", "for the values and the random orders (default 1)", option_seed,
	  SETTING(seed) },
	{ "pages", 0, "base|huge", "the page size (default base)", option_choice,
	  SETTING(huge_pages) },
	{},
};

const struct option_row options_for_threads[] = {
	{ "threads", 0, "N", "divide each pass between N pinned threads", option_threads,
	  SETTING(threads) },
	{},
};

const struct option_row options_for_measure[] = {
	{ "backend", 0, "auto|kernel|user",
	  "where loops run; auto takes the module if it is loaded and has their code",
	  option_choice, SETTING(backend) },
	{ "cpu", 0, "N", "the CPU to measure on (default: the current one)", option_cpu,
	  SETTING(cpu) },
	{ "cpus", 0, "LIST",
	  "a CPU for each thread, as 0,2 or 0-3 (default: separate cores, the nearest first)",
	  option_cpus, SETTING(cpus) },
	{ "variant", 0, "VARIANT",
	  "scalar, sse2, avx2, avx512 or neon (default auto: each layout's fastest)",
	  option_variant, SETTING(variant) },
	{ "irqs", 0, "on|off", "interrupts in the module's slices (default on)", option_choice,
	  SETTING(irqs_off) },
	{ "time", 0, "SECONDS", "how long measuring may go on", option_real, SETTING(seconds) },
	{ "precision", 0, "PERCENT", "stop when intervals are this tight (default 3)", option_real,
	  SETTING(precision) },
	{},
};

const struct option_row options_for_search[] = {
	{ "search", 0, NULL,
	  "propose further layouts even beside --layout, or for a built-in's own loops",
	  option_flag, SETTING(search) },
	{ "no-search", 0, NULL, "propose no layouts beyond the named ones", option_flag,
	  SETTING(no_search) },
	{},
};

const struct option_row options_for_counter[] = {
	{ "event", 0, "NAME", "count one more event, by libpfm4's name; repeatable", option_list,
	  SETTING(events) },
	{},
};

const struct option_row options_for_model[] = {
	{ "cache", 0, "SIZE[:WAYS[:LINE]]", "model this cache, such as 48K:12; repeat from L1 up",
	  option_list, SETTING(caches) },
	{ "tlb", 0, "ENTRIES[:WAYS]", "model this last-level TLB, such as 2048:16", option_text,
	  SETTING(tlb) },
	{ "exact", 0, NULL, "model whole passes, however long, and estimate nothing", option_flag,
	  SETTING(exact) },
	{},
};

const struct option_row options_for_program[] = {
	{ "build", 0, "COMMAND", "the shell command that builds the program (default make)",
	  option_text, SETTING(build) },
	{ "root", 0, "DIR", "copy this wider tree, for a build that reaches into ..", option_text,
	  SETTING(root) },
	{ "timeout", 0, "SECONDS",
	  "stop a run of the program after this long (default " G_STRINGIFY(
		  SETTINGS_PROGRAM_TIMEOUT) ")",
	  option_real, SETTING(timeout) },
	{},
};

const struct option_row options_for_output[] = {
	{ "format", 0, "FORMAT", "table, json, csv or html (default: from -o, else table)",
	  option_text, SETTING(format) },
	{ "output", 'o', "FILE", "write to FILE, which only a complete result replaces",
	  option_text, SETTING(output) },
	{ "verbose", 0, NULL, "give every table and note", option_flag, SETTING(verbose) },
	{},
};

struct option_rows {
	LIST_OF(const struct option_row);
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

static int count_operands(const struct command *command)
{
	g_auto(GStrv) words = g_strsplit(command->operands ?: "", " ", 0);

	return (int)g_strv_length(words);
}

static void print_help(const struct command *command, struct option_rows rows)
{
	printf("usage: layoutlab %s%s%s [OPTION]...%s\n\n%c%s.\n", command->name,
	       count_operands(command) ? " " : "", command->operands ?: "",
	       command->runs_program ? " -- COMMAND..." : "", g_ascii_toupper(command->summary[0]),
	       command->summary + 1);
	if (command->run_on_target)
		puts("TARGET is a built-in's name, FILE.c[:STRUCT], ELF:TYPE, btf:TYPE or\nPROFILE.json[:RECORD].");
	putchar('\n');
	for_each(row, rows)
		print_row(row);
	if (command->example)
		printf("\nExample:\n  %s\n", command->example);
}

static int refuse_usage(struct diagnostics *diagnostics, const struct command *command,
			const char *cause)
{
	return bad_input(diagnostics, cause, phrase("See layoutlab %s --help.", command->name));
}

static int refuse_option(struct diagnostics *diagnostics, const struct command *command,
			 struct option_rows rows, int code, const char *word)
{
	const char *name = optopt && optopt < FIRST_LONG ?
				   phrase("-%c", optopt) :
				   phrase("%.*s", (int)strcspn(word, "="), word);
	struct names names = {};

	if (code == ':')
		return bad_input(diagnostics, phrase("%s needs a value", word));
	if (optopt >= FIRST_LONG)
		return bad_input(diagnostics, phrase("%s takes no value", name));
	for_each(row, rows)
		if (row->name)
			names_add(&names, phrase("--%s", row->name));
	return refuse_usage(diagnostics, command,
			    phrase("%s has no option %s.%s", command->name, name,
				   suggest(name, names)));
}

static int parse_rows(struct diagnostics *diagnostics, struct options *options,
		      const struct command *command, struct option_rows rows, int argc, char **argv)
{
	g_autoptr(GArray) longs = g_array_new(true, true, sizeof(struct option));
	g_autoptr(GString) shorts = g_string_new(":");
	const struct option_row *by_letter[FIRST_LONG] = {};
	int code, err = 0;

	for (u32 i = 0; i < rows.nr; i++) {
		const struct option_row *row = rows.at[i];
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
								   rows.at[code - FIRST_LONG];

		if (!row)
			return refuse_option(diagnostics, command, rows, code, argv[optind - 1]);
		if (row == &help_row) {
			print_help(command, rows);
			return 1;
		}
		err = row->parse(&(struct option_use){ row, optarg, (char *)options + row->offset,
						       &options->pool, diagnostics });
	}
	return err;
}

/* Takes "--" and what follows it off the command line. Returns how many words are left. */
static int split_program(struct settings *settings, int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--")) {
			settings->command = argv[i + 1] ? argv + i + 1 : NULL;
			return i;
		}
	}
	return argc;
}

int options_parse(struct diagnostics *diagnostics, struct options *options,
		  const struct command *command, int argc, char **argv)
{
	int nr_operands = count_operands(command);
	struct option_rows rows = {};
	struct loop_requests *loops = &options->settings.loops;
	int err;

	for (const struct option_row *const *table = command->tables; *table; table++) {
		if (*table == options_for_program)
			options->settings.timeout = SETTINGS_PROGRAM_TIMEOUT;
		for (const struct option_row *row = *table; row->help; row++)
			list_add(pool_scratch(), rows, row);
	}
	list_add(pool_scratch(), rows, &help_row);

	if (command->runs_program)
		argc = split_program(&options->settings, argc, argv);
	err = parse_rows(diagnostics, options, command, rows, argc, argv);
	if (err)
		return err;
	if (command->runs_program && !options->settings.command)
		return bad_input(diagnostics,
				 phrase("%s needs the command that runs your program, after --",
					command->name),
				 phrase("For example: layoutlab %s -- ./sim input.dat",
					command->name));
	if (loops->nr == 1 && !strcmp(loops->at[0]->name, "all") && !loops->at[0]->weight &&
	    !loops->at[0]->order && !loops->at[0]->thread && !loop_request_describes(loops->at[0]))
		*loops = (struct loop_requests){};
	options->operands = argv + optind;
	if (argc - optind > nr_operands)
		return refuse_usage(diagnostics, command,
				    phrase("%s: '%s' is one argument too many", command->name,
					   options->operands[nr_operands]));
	if (argc - optind < nr_operands)
		return refuse_usage(diagnostics, command,
				    phrase("%s needs %s", command->name, command->operands));
	return 0;
}
