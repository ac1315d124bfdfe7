/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of the C source share. unit.c parses a file; record.c, loops.c and adapt.c find its
 * record and its loops. check.c, flow.c, array.c and reach.c decide what can be rewritten, and
 * view.c, splice.c and rewrite.c write it. driver.c wraps that text for compile.c, which builds it.
 * contents.c, fill.c, context.c and state.c give the loops their data.
 */
#ifndef C_PROGRAM_H
#define C_PROGRAM_H

#include "source/c/part.h"
#include "source/c/rewrite.h"

#define INIT_NAME "layoutlab_init"

#define MOVE_OUT "Move that out of the loop"
/* The ways out for a loop that visits each record in turn, and for one that does not. */
#define ONE_RECORD "Move what it does with one record into a function of (T *r)"
#define IN_LOGGED_ORDER \
	ONE_RECORD ", and give that the indices that your program visits: --order file:PATH"

/* One mention of a member of a record, such as p->pos.x. */
struct use {
	/* The innermost member access, p->pos, and the outermost that names a part. */
	struct node *first, *last;
	struct part *part;
	/* LL_READ and LL_WRITE; neither inside sizeof. */
	u8 access;
	/* Its address is taken, so the field must be there even if nothing is accessed. */
	bool addressed;
};

/* The one loop of a function that takes the whole array. */
struct array_loop {
	struct node *records, *count;
	struct node *loop, *body;
	/* The statement that declares a copy of the count, or the array's end, for the header; or NULL. */
	struct node *bound;
	/* The declaration of the index, or of the pointer that walks the array. */
	CXCursor counter;
	bool walks_pointer;
	/* Whether the body has a `continue` for it. */
	bool continues;
	/* It may skip records, or end early, and is refused for that. */
	bool skips;
	/* No visit depends on its position, on the count, or on a variable that another one set. */
	bool independent;
};

/* A parameter that is a struct of numbers, or points to one or to a number. */
struct context {
	struct node *parameter;
	CXType type;
	struct part *top;
	bool read, written;
};

/* How one pass of a loop may bear on the next, as far as its text tells. */
struct effects {
	/* It changes something, and its branches, addresses or calls depend on values. */
	bool may_change;
	/* A branch may decide more than a few operations: a loop, a call, or a long formula. */
	bool costly_branches;
	/* It may store through a pointer to something other than a record or a context. */
	bool writes_elsewhere;
	/* It calls another file's function, which may have variables of its own. */
	bool calls_out;
	/* It may allocate or free, so memory that it writes may be gone afterwards. */
	bool allocates;
	/* Part of the work that it may change is in a function that cannot be watched. */
	bool hides_work;
	/* The file and line of the likeliest such change. */
	const char *place;
};

/* A loop of the file. */
struct body {
	struct definition *function;
	/* Every function and variable that it may come to, itself last; callees before callers. */
	GPtrArray *reach;
	/* The number of its first parameter after the records. */
	int first_scalar;
	/* Of struct context: those of these parameters that are not plain numbers. */
	GArray *contexts;
	bool writes_context;
	struct ll_loop loop;
	/* Why there is nothing to measure, though it may serve as a helper; or NULL. */
	const char *idleness;
	/* For each field, whether the loop reads it for more than to test it. */
	bool *follows;
	struct effects effects;
	/* Why an array of which it uses a few elements was not split, with the way out; or NULL. */
	const char *whole_array;
};

/* A file-scope variable that a loop uses and that some function changes. */
struct variable {
	struct definition *definition;
	/* The first function that changes it. */
	struct definition *setter;
	bool set_by_init, set_by_loop;
	/* A loop steps it, as a cursor or a total. Each pass starts from its first value. */
	bool stepped;
};

struct program {
	struct experiment *experiment;
	struct unit unit;

	CXType record_type;
	const char *record_spelling;
	struct part *top;
	/* As declared: without the fields of --add. */
	struct ll_record record;
	/* The name of each declared field's pointer in the view. */
	const char **view_members;

	/* Of struct body. */
	GPtrArray *bodies;
	struct definition *init;
	/* Of struct variable. */
	GArray *variables;
	/* A loop leaves something behind outside the records. */
	bool has_state;

	/* What is needed only to run the loops. */
	struct runtime *runtime;
};

/* A text that is freed with the experiment. */
#define program_printf(program, ...) pool_printf(&(program)->experiment->study->pool, __VA_ARGS__)

/* record.c: sets the record's type and name, and the init. @wanted may be NULL. */
int find_record(struct program *program, const char *wanted);

/* loops.c: what follows the function's name in --loop, such as ",order=random"; else NULL. */
const char *asked_keys(const struct settings *settings, const struct definition *function);
bool is_asked_for(const struct settings *settings, const struct definition *function);
/* A static function is a helper, unless --loop names it. */
bool may_be_loop(const struct settings *settings, const struct definition *function);
/* Whether @function, or anything that it may come to, mentions the record. */
bool reaches_record(struct program *program, struct definition *function);
/* Makes the bodies, and checks their signatures. */
int find_loops(struct program *program, const char *wanted);
/* Gives the experiment, as refused loops, the functions that --loop could name as well. */
void offer_other_loops(struct program *program);

/* adapt.c: the array or pointer of structs that a plain loop of @function goes through, or NULL. */
struct node *walked_table(struct definition *function);
/* Whether a loop of @function over the table @name could be adapted. */
bool names_table(const struct definition *function, struct node *name);
/* Whether @function would be a loop if it had a loop's parameters. */
bool needs_adapter(const struct program *program, struct definition *function);
/* The definition of the copy that has them, for g_free(); or NULL, and @function is refused. */
char *adapter_text(struct program *program, struct definition *function);

/* obstacle.c: refuses @function if a loop in it goes from one record to another. */
void refuse_other_loops(struct program *program, struct definition *function);
/* Refuses a function that neither takes its records nor has a plain loop over them. */
void refuse_without_loop(struct program *program, const struct body *body);
/* Whether a described loop with the fields of @body would make the same accesses. */
bool is_describable(struct program *program, const struct body *body);

/* check.c */
bool is_record(const struct program *program, CXType type);
bool is_record_pointer(const struct program *program, CXType type);
/* Whether it is the record, or leads to one through pointers and arrays. */
bool involves_record(const struct program *program, CXType type);
/* Finds the uses of fields, marks the nodes to rewrite, and refuses all else that names a record. */
void check_definition(struct program *program, struct definition *definition);

/* flow.c */
struct flow {
	u8 access;
	bool addressed;
	/* A pointer into it goes to a function whose code is not at hand. */
	bool opaque;
	/* Its address is compared with another; or it goes to code that is not in the file. */
	bool compared, exposed;
	/* The largest part of the object that the expression names before a pointer takes over. */
	struct node *extent;
	/* Why a pointer into the object cannot be followed, or NULL. */
	const char *escape;
};

/* What is done to the object that @lvalue names, directly and through pointers to it. */
struct flow flow_of(struct unit *unit, struct node *lvalue);
/* Each subscript, sum, step, `*` and library call that a pointer into @lvalue comes to. */
void flow_list_steps(struct unit *unit, struct node *lvalue, GPtrArray *steps);
/* As flow_of(), for the @size bytes that a parameter points to. */
struct flow flow_from(struct unit *unit, struct node *parameter, u64 size);
/* The same for whatever the pointer that @lvalue holds points to. */
struct flow flow_from_value(struct unit *unit, struct node *lvalue);

/* context.c: makes @parameter one of the contexts of @body, or refuses it. */
void add_context(struct program *program, struct body *body, struct node *parameter);
/* How the user can choose the value of such a parameter. */
const char *context_remedy(const struct body *body);

/* array.c: if @function indexes its first parameter, sets its `array` or refuses it. */
void check_array_loop(struct program *program, struct definition *function);
/* Whether @node is in the loop's header or in the declaration of its bound, which are replaced. */
bool in_loop_header(const struct array_loop *array, const struct node *node);

/* reach.c */
GPtrArray *reach_of(struct unit *unit, struct definition *root);
bool body_reaches(const struct body *body, const struct definition *definition);
/* The first definition in @body's reach that has a cause for refusal, or NULL. */
const struct definition *body_obstacle(const struct body *body);
/* The first call in @reach to code that is neither in the file nor a library's, or NULL. */
struct node *unseen_call(struct unit *unit, const GPtrArray *reach);
/* Whether a direct or indirect call may come back to @function. */
bool is_recursive(struct unit *unit, struct definition *function);
/* The declaration of a static variable in @function that is not const, or NULL. */
struct node *static_local(struct node *function);
/* Whether the loop may store the address of a string, a variable, a function or an allocation. */
bool makes_addresses(struct program *program, const struct body *body);
/* Whether the loop may return, store or call anything, so that the compiler has to keep it. */
bool has_effect(struct program *program, const struct body *body);
/* LL_READ and LL_WRITE, as the body may do either to any field. */
u8 field_accesses(const struct body *body);
/* The entry for @definition among the program's variables, or NULL. */
const struct variable *reach_variable(const struct program *program,
				      const struct definition *definition);
/* Sets the program's variables and has_state from the bodies that can run. */
void find_variables(struct program *program);

/* effects.c: needs the accesses of @body. */
struct effects effects_of(struct program *program, const struct body *body);

/*
 * statics.c: what takes a record must be copied. So are the file's own helpers and constant tables,
 * where a copy is as good as the original: a header that holds the loop may be used without the file.
 */
bool needs_copy(struct program *program, const struct body *body, struct definition *definition);

/* alias.c: sets the pointers and may_alias of @pass. */
void find_aliases(struct program *program, const struct body *body, struct c_pass *pass);

/* view.c */
void name_view_members(struct program *program);

/* rewrite.c: c_pass(), with LL_TRACE() and LL_TRACE_FIELD() around each access if @traced. */
struct c_pass rewrite_body(struct program *program, const struct body *body, const char *prefix,
			   bool traced);

/* arguments.c: the next parameter of @body after @last, or from the start, that is a number. */
const struct node *next_number(const struct body *body, const struct node *last);

#define for_each_number(each, body)                                   \
	for (const struct node *each = next_number(body, NULL); each; \
	     each = next_number(body, each))

/* The value of --arg for a scalar parameter, as a C expression, for g_free(). */
char *argument_value(const struct settings *settings, const struct node *parameter);
bool argument_is_given(const struct settings *settings, const struct node *parameter);
/* Refuses an --arg that no loop takes, or whose value its parameter cannot hold. */
int check_arguments(const struct program *program);

/* notes.c: the length of the array that an adapted @function goes through; else 0. */
u64 table_capacity(struct program *program, const struct definition *function);
/* These tell the reader what a loop was given, and what bears on its times. */
void note_inputs(struct program *program, const struct body *body);
/* The first array that the trace takes as accessed whole, since a pointer leads into it; or NULL. */
struct node *overcounted_array(const struct body *body);
void note_times(struct program *program, const struct body *body);

/* compile.c: the callbacks of c_source. */
int compile_loop(struct experiment *experiment, const struct loop *loop, struct ll_trial_spec *spec,
		 struct ll_code *code);
int compile_trace(struct experiment *experiment, const struct loop *loop, u64 count,
		  void (*report)(void *context, const struct access *accesses, size_t nr),
		  void *context);
int compile_cost(struct experiment *experiment, const struct loop *loop, u64 count,
		 struct cost *cost);
void compile_release(struct runtime *runtime);

#endif
