// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "build/cflags.h"
#include "source/c/adapt.h"
#include "source/c/arguments.h"
#include "source/c/branch.h"
#include "source/c/chain.h"
#include "source/c/context.h"
#include "source/c/math_errno.h"
#include "source/c/notes.h"
#include "source/c/reach.h"

#define CHAIN_ADDITIONS 20000
#define CHAIN_TRIES 5

#ifdef __x86_64__
#define ADD(sum, term) asm volatile("addsd %1, %0" : "+x"(sum) : "x"(term))
#else
#define ADD(sum, term) asm volatile("fadd %d0, %d0, %d1" : "+w"(sum) : "w"(term))
#endif

static bool branches_on_contents(const struct body *body)
{
	return node_find_in(node, list_select(each, body->reach, each->uses.nr),
			    branch_test(node) && node->kind != CXCursor_ForStmt);
}

/* The time from one floating-point addition to the next that needs its result. */
static double addition_ns(void)
{
	double best = G_MAXDOUBLE;

	for (int try = 0; try < CHAIN_TRIES; try++) {
		double start = clock_seconds(), sum = 0;

		for (int i = 0; i < CHAIN_ADDITIONS; i++)
			ADD(sum, 1.0);
		best = MIN(best, clock_seconds() - start);
	}
	return best * 1e9 / CHAIN_ADDITIONS;
}

static void note_chain(struct program *program, const struct body *body)
{
	struct chain chain = chain_find(program, body);

	if (!chain.name)
		return;
	experiment_note_as(
		program->experiment, NOTE_CHAIN, body->loop.name,
		"%s() keeps its source order, so each update of %s waits for the last: about %.1f ns here. %s",
		body->loop.name, node_name(chain.name), addition_ns(),
		chain.guarded ?
			"If most records take part, that chain bounds any layout that comes near this time." :
			"That chain, not memory, bounds any layout that comes near this time.");
}

static void note_unset_variables(struct program *program, const struct body *body)
{
	for_each(definition, body->reach) {
		const struct variable *variable = reach_variable(program, definition);

		if (variable && !variable->set_by_init && !variable->set_by_loop &&
		    variable->setter->body)
			experiment_note_as(
				program->experiment, NOTE_MADE_UP, body->loop.name,
				"%s keeps its initial value, since %s() does not run. To change that, set it in " INIT_NAME
				"().",
				variable->definition->name, variable->setter->name);
	}
}

void notes_on_times(struct program *program, const struct body *body)
{
	const char *warning = compiler_warning(program->experiment->compiler);

	if (warning)
		experiment_note(program->experiment, "%s", warning);
	math_errno_note(program->experiment);
	if (!cflags_reassociate(program->settings))
		note_chain(program, body);
}

u64 notes_table_capacity(struct program *program, const struct definition *function)
{
	struct node *table = is_adapter(function) ?
				     adapt_table(unit_find(&program->unit, function->name)) :
				     NULL;

	if (!table || !type_is_array(table->type))
		return 0;
	return type_size(table->type) / type_size(type_target(table->type));
}

/* The table sets the default count, but -n and a sweep may go beyond it. */
static void note_table_size(struct program *program, const struct definition *function)
{
	u64 room = notes_table_capacity(program, function);

	if (!room || (program->settings->count && program->settings->count <= room))
		return;
	experiment_note(program->experiment,
			"%s holds at most %s records, so a larger count says nothing about it.",
			node_text(adapt_table(unit_find(&program->unit, function->name))),
			phrase_count(room));
}

static void note_adapter(struct program *program, const struct definition *function)
{
	struct names parameters = {};
	const struct node *parameter;

	for (int n = 0; (parameter = node_parameter(function->root, n)); n++)
		names_add(&parameters, node_text(parameter));
	experiment_note_as(program->experiment, NOTE_BACKGROUND, function->name,
			   "%s() is measured as if it took (%s).", function->name,
			   names_join(parameters, ", "));
	note_table_size(program, function);
}

struct node *notes_overcounted_array(const struct body *body)
{
	return node_find_in(node, body->reach,
			    node->traced && node->traced->access && type_is_array(node->type));
}

static void note_overcount(struct program *program, const struct body *body)
{
	struct node *array = notes_overcounted_array(body);

	if (array)
		experiment_note_as(
			program->experiment, NOTE_UPPER_BOUND, body->loop.name,
			"%s: %s is used through a pointer, so the model counts all of it. Its figures for %s() are upper bounds.",
			node_place(array), node_text(array), body->loop.name);
}

void notes_on_inputs(struct program *program, const struct body *body)
{
	if (is_adapter(body->function))
		note_adapter(program, body->function);
	note_unset_variables(program, body);
	note_overcount(program, body);
	for_each(parameter, body->numbers)
		if (!arguments_is_given(program->settings, parameter))
			experiment_note_as(
				program->experiment, NOTE_ARGUMENT, body->loop.name,
				"%s() is called with %s = 1. To change that: --arg %s=VALUE",
				body->loop.name, node_name(parameter), node_name(parameter));
	for_each(context, body->contexts) {
		if (context->written && !context->read)
			continue;
		experiment_note_as(program->experiment, NOTE_MADE_UP, body->loop.name,
				   "%s() is given small random numbers for %s. %s, to choose them.",
				   body->loop.name, node_name(context->parameter),
				   context_remedy(body));
	}
	if (!program->init && branches_on_contents(body))
		experiment_note(
			program->experiment,
			"A loop branches, and the records hold small random numbers. For figures that reflect your data, fill them in " INIT_NAME
			"(%s *r, size_t i).",
			program->record_spelling);
}
