// SPDX-License-Identifier: GPL-2.0
/*
 * A pragma inside a visit is copied with it. One on the loop over the records goes with that loop,
 * which the generator replaces, and one at file scope stays behind in the user's file.
 */
#include "build/cflags.h"
#include "source/c/array.h"
#include "source/c/chain.h"

#define KEYWORD "#pragma "

#define SIMD "omp.* simd\\b"
#define GCC_OPTIONS "GCC +(optimize|target)"
#define CLANG_ARITHMETIC "STDC|clang +fp|float_control"
#define GCC_INEXACT                                                                       \
	"GCC +optimize.*(Ofast|(?<!no-)(fast|unsafe|associative|reciprocal|finite)-math|" \
	"fp-contract=fast)"
#define CLANG_INEXACT "clang +fp.*\\( *(on|fast)|float_control *\\( *precise *, *off"
#define CLANG_VECTORISES "clang +loop.*(vectorize|interleave)(_width|_count| *\\( *(enable|assume))"

struct pragma {
	/* Its whole line. */
	const char *text;
	u32 start;
	CXSourceLocation location;
};

struct pragmas {
	LIST_OF(struct pragma);
};

/* Those from the offset @from to the end of @root, in the scratch pool. */
static struct pragmas find_pragmas(const struct unit *unit, const struct node *root, u32 from)
{
	const char *end = unit->plain + root->end;
	struct pragmas pragmas = {};

	for (const char *at = unit->plain + from;
	     (at = memmem(at, end - at, KEYWORD, strlen(KEYWORD))); at++) {
		const char *line = at;

		while (line > unit->plain && line[-1] == ' ')
			line--;
		if (line == unit->plain || line[-1] == '\n')
			list_add_new(pool_scratch(), pragmas,
				     phrase_take(g_strchomp(g_strndup(at, strcspn(at, "\n")))),
				     at - unit->plain, unit_location(unit, at - unit->plain));
	}
	return pragmas;
}

static bool says(const struct pragma *pragma, const char *pattern)
{
	return g_regex_match_simple(phrase("^" KEYWORD " *(%s)", pattern), pragma->text,
				    G_REGEX_RAW, 0);
}

static bool is_clang(struct compiler *compiler)
{
	return compiler_defines(compiler, "__clang__");
}

static bool needs_threads(struct compiler *compiler, const struct pragma *pragma)
{
	if (says(pragma, "acc\\b"))
		return compiler_defines(compiler, "_OPENACC");
	return says(pragma, "omp\\b") && !says(pragma, "omp +(declare +)?simd\\b") &&
	       compiler_defines(compiler, "_OPENMP");
}

static bool is_inexact(struct compiler *compiler, const struct pragma *pragma)
{
	if (says(pragma, SIMD))
		return says(pragma, ".*reduction") &&
		       (compiler_defines(compiler, "_OPENMP") ||
			cflags_have(compiler->settings, "-fopenmp-simd"));
	if (says(pragma, GCC_INEXACT))
		return !is_clang(compiler);
	return says(pragma, CLANG_INEXACT) && is_clang(compiler);
}

static bool is_on_loop(const struct unit *unit, const struct pragma *pragma,
		       const struct array_loop *array)
{
	const char *next = unit->plain + pragma->start;

	while (*next == '#') {
		next += strcspn(next, "\n");
		next += strspn(next, "\n\f ");
	}
	return next >= unit->plain + array->loop->start && pragma->start < array->body->start;
}

/* Whether it opens a block in a function whose loop was not found, perhaps for being in there. */
static bool hides_loop(const struct body *body, const struct definition *definition,
		       const struct pragma *pragma)
{
	const char *next = definition->root->text + pragma->start + strlen(pragma->text);

	return definition == body->function && is_refused(definition) && !definition->array &&
	       says(pragma, "(omp|acc) +(parallel|target|teams|kernels|data)\\b") &&
	       next[strspn(next, "\n\f ")] == '{';
}

static void refuse_pragma(const struct body *body, const struct pragma *pragma, const char *cause,
			  const char *remedy)
{
	refuse_place(body->function, location_place(pragma->location), remedy,
		     phrase("`%s` %s", pragma->text, cause));
}

static void note_pragma(struct names *notes, const struct pragma *pragma, const char *what)
{
	names_add(notes,
		  phrase("%s: `%s` %s", location_place(pragma->location), pragma->text, what));
}

static void refuse_inexact(const struct body *body, const struct pragma *pragma)
{
	refuse_pragma(body, pragma,
		      "lets results vary between compilations, so none can be checked",
		      "Leave it out and measure with --cflags -ffast-math, which allows as much");
}

static void check_inside(struct program *program, const struct body *body,
			 const struct definition *definition, struct names *notes)
{
	const struct unit *unit = &program->unit;
	const struct array_loop *array = definition == body->function ? definition->array : NULL;
	struct pragmas pragmas = find_pragmas(unit, definition->root, definition->root->start);

	for_each(pragma, pragmas) {
		bool on_loop = array && is_on_loop(unit, pragma, array);

		if (hides_loop(body, definition, pragma)) {
			diagnostics_clear(body->function->obstacles);
			body->function->abandoned = false;
			refuse_pragma(
				body, pragma,
				"makes a block for several threads, and layoutlab measures one",
				"Take the loop out of the block, and leave -fopenmp or -fopenacc out of --cflags");
			body->function->abandoned = true;
		}
		if (needs_threads(unit->compiler, pragma))
			refuse_pragma(
				body, pragma, "is for several threads, and layoutlab measures one",
				"Leave -fopenmp or -fopenacc out of --cflags for a verdict on one thread");
		else if (is_inexact(unit->compiler, pragma) ||
			 (on_loop && says(pragma, CLANG_VECTORISES) && is_clang(unit->compiler) &&
			  chain_find(program, body).name))
			refuse_inexact(body, pragma);
		else if (array && pragma->start < array->loop->start &&
			 says(pragma, CLANG_ARITHMETIC) && is_clang(unit->compiler))
			refuse_pragma(body, pragma, "covers a loop that has to be replaced",
				      "Move it to the start of the loop's body");
		else if (on_loop)
			note_pragma(
				notes, pragma,
				phrase("is left out of %s(), whose loop layoutlab writes itself, for one thread.",
				       definition->name));
	}
}

static bool is_in_function(const struct unit *unit, const struct pragma *pragma)
{
	return list_find(definition, unit->definitions,
			 pragma->start > definition->root->start &&
				 pragma->start < definition->root->end);
}

/* Goes back from the function, past what has been pushed and popped again. */
static void check_before(struct program *program, const struct body *body, struct names *notes)
{
	const struct node *root = body->function->root;
	struct pragmas pragmas = find_pragmas(&program->unit, root, 0);
	u32 depth = 0;

	for (u32 i = pragmas.nr; i--;) {
		const struct pragma *pragma = pragmas.at[i];

		if (clang.Location_isInSystemHeader(pragma->location) ||
		    pragma->start >= root->start)
			continue;
		if (says(pragma, "GCC +pop_options|float_control *\\( *pop"))
			depth++;
		else if (says(pragma, "GCC +push_options|float_control.*push"))
			depth -= depth > 0;
		else if (depth || !says(pragma, GCC_OPTIONS "|" CLANG_ARITHMETIC) ||
			 is_in_function(&program->unit, pragma))
			continue;
		else if (is_inexact(program->experiment->compiler, pragma))
			refuse_inexact(body, pragma);
		else
			note_pragma(
				notes, pragma,
				"is not part of an emitted header. Include the header where it holds.");
	}
}

void pragma_check(struct program *program, const struct body *body, bool chosen)
{
	struct names notes = {};

	for_each(definition, body->reach)
		check_inside(program, body, definition, &notes);
	check_before(program, body, &notes);
	for_each(note, notes)
		if (chosen && !is_refused(body->function))
			experiment_note(program->experiment, "%s", note);
}
