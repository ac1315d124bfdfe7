// SPDX-License-Identifier: GPL-2.0
/*
 * Compilers say at most where a token is spelt, and an edit needs more: where each use of a macro and
 * each argument begins and ends. So the expansion is done again here, with the compiler's own
 * definitions. The input is a stack. A use of a macro is replaced by its body, between two marks for
 * the places before and after the use, and each parameter by its argument, between two more. Marks
 * travel with the tokens. Nothing depends on this being right: trace.c compares the result with the
 * compiler's, and verify.c the effect of the edits.
 */
#include "rewrite/text/expand.h"

#define MAX_DEPTH 256
#define MAX_WORK (1U << 26)

#define item_at(items, i) (&g_array_index(items, struct expanded, i))

struct call {
	struct macro *macro;
	struct expanded name, close;
	/* Arrays of struct expanded: as given, and once expanded where that was needed. */
	GPtrArray *arguments, *expanded;
	u32 frame;
};

struct macro expand_read_macro(const struct token *name)
{
	struct macro macro = { name, name + 1, original_run_end(name) };

	if (macro.body == macro.end || !token_is(macro.body, "(") ||
	    macro.body->text != name->text + name->len)
		return macro;
	macro.takes_arguments = true;
	for (macro.body++; macro.body < macro.end && !token_is(macro.body - 1, ")"); macro.body++) {
		macro.variadic |= token_is(macro.body, "...");
		macro.nr_parameters += token_among(macro.body, ", )") && macro.body > name + 2;
	}
	return macro;
}

int expand_parameter(const struct macro *macro, const struct token *token)
{
	if (macro->variadic && token_is(token, "__VA_ARGS__"))
		return macro->nr_parameters - 1;
	for (u32 i = 0; i < macro->nr_parameters && token_is_word(token); i++)
		if (token_equals(macro->name + 2 + 2 * i, token))
			return i;
	return -1;
}

static GArray *new_items(void)
{
	return g_array_new(false, false, sizeof(struct expanded));
}

static void free_items(void *items)
{
	if (items)
		g_array_unref(items);
}

static void add(GArray *items, struct expanded item)
{
	g_array_append_val(items, item);
}

static void add_mark(GArray *items, int kind, const struct token *token, u32 frame)
{
	add(items, (struct expanded){ kind, frame, token });
}

/* The item occurs here, but an edit beside it would change the result in some other way. */
static void add_barred(GArray *items, const struct expanded *item)
{
	if (item->kind != EXPANDED_AFTER)
		add_mark(items, EXPANDED_BEFORE, item->token, NO_FRAME);
	if (item->kind != EXPANDED_BEFORE)
		add_mark(items, EXPANDED_AFTER, item->token, NO_FRAME);
}

static void push_all(GArray *stack, GArray *items)
{
	for (u32 i = items->len; i--;)
		add(stack, *item_at(items, i));
}

/* Sets @macro to the one that the item may start a use of. */
static struct expanded pop(struct expander *expander, GArray *stack, struct macro **macro)
{
	struct expanded item = *item_at(stack, --stack->len);

	expander->work++;
	*macro = NULL;
	if (item.kind == EXPANDED_AFTER && item.macro && !item.painted) {
		item.macro->busy = false;
		item.painted = true;
	}
	if (item.kind == EXPANDED_TOKEN && !item.painted && token_is_word(item.token))
		*macro = expander->find(expander->context, item.token);
	if (*macro && (*macro)->busy) {
		item.painted = true;
		*macro = NULL;
	}
	return item;
}

static bool has_tokens(GArray *items)
{
	for (u32 i = 0; i < items->len; i++)
		if (item_at(items, i)->kind == EXPANDED_TOKEN)
			return true;
	return false;
}

static bool opens_arguments(GArray *stack)
{
	for (u32 i = stack->len; i--;)
		if (item_at(stack, i)->kind == EXPANDED_TOKEN)
			return token_is(item_at(stack, i)->token, "(");
	return false;
}

/* The marks before the parenthesis go to @out. */
static bool read_arguments(struct expander *expander, struct call *call, GArray *stack, GArray *out)
{
	const struct macro *macro = call->macro;
	GPtrArray *arguments = call->arguments;
	struct macro *unused;
	int depth = 0;

	while (stack->len) {
		struct expanded item = pop(expander, stack, &unused);
		char c = item.kind == EXPANDED_TOKEN ? *item.token->text : 0;
		bool in_rest = macro->variadic && arguments->len == macro->nr_parameters;

		depth += (c == '(') - (c == ')');
		if (!depth && c) {
			call->close = item;
			break;
		}
		if (!depth)
			add_barred(out, &item);
		else if (depth == 1 && (c == '(' || (c == ',' && !in_rest)))
			g_ptr_array_add(arguments, new_items());
		else
			add(arguments->pdata[arguments->len - 1], item);
	}
	while (arguments->len < macro->nr_parameters)
		g_ptr_array_add(arguments, new_items());
	g_ptr_array_set_size(call->expanded, arguments->len);
	return !depth;
}

static GArray *expand_items(struct expander *expander, GArray *items);

static u32 new_frame(struct expander *expander)
{
	return 2 * ++expander->nr_frames;
}

/* Each use of an argument has frames of its own, which a hash tells apart. */
static void add_argument(struct expander *expander, struct call *call,
			 const struct token *parameter, bool raw, GArray *out)
{
	int n = expand_parameter(call->macro, parameter);
	u64 use = new_frame(expander);
	GArray *items = call->arguments->pdata[n];

	if (!raw && !call->expanded->pdata[n])
		call->expanded->pdata[n] = expand_items(expander, items);
	items = raw ? items : call->expanded->pdata[n];
	add_mark(out, EXPANDED_BEFORE, parameter, call->frame);
	for (u32 i = 0; i < items->len; i++) {
		struct expanded item = *item_at(items, i);

		if (item.frame != NO_FRAME)
			item.frame = ((use << 32 | item.frame) * 0x9e3779b97f4a7c15 >> 32 & ~1) |
				     1U << 31;
		add(out, item);
	}
	add_mark(out, EXPANDED_AFTER, parameter, call->frame);
	expander->work += items->len;
}

/* The text of a failed assertion may change with the code. That of other macros may not. */
static void add_string(const struct call *call, const struct token *hash, GArray *out)
{
	static const struct token string = { "\"\"", 2 };
	GArray *items = call->arguments->pdata[expand_parameter(call->macro, hash + 1)];

	for (u32 i = 0; i < items->len && !token_is(call->macro->name, "assert"); i++)
		add_barred(out, item_at(items, i));
	add_mark(out, EXPANDED_BEFORE, hash, call->frame);
	add_mark(out, EXPANDED_TOKEN, &string, NO_FRAME);
	add_mark(out, EXPANDED_AFTER, hash + 1, call->frame);
}

/* Joins the last token of @out, if that is at or after @left, with the first of @right. */
static void paste(struct expander *expander, GArray *out, u32 left, GArray *right)
{
	u32 l = out->len, r = 0;
	struct expanded *first, *second;
	char *text;

	while (l > left && item_at(out, l - 1)->kind != EXPANDED_TOKEN)
		l--;
	while (r < right->len && item_at(right, r)->kind != EXPANDED_TOKEN)
		r++;
	if (l == left || r == right->len) {
		g_array_append_vals(out, right->data, right->len);
		return;
	}
	first = item_at(out, l - 1);
	second = item_at(right, r);
	text = pool_printf(expander->pool, "%.*s%.*s", first->token->len, first->token->text,
			   second->token->len, second->token->text);
	first->kind = EXPANDED_BEFORE;
	second->kind = EXPANDED_AFTER;
	for (; l < out->len; l++)
		item_at(out, l)->frame = NO_FRAME;
	for (u32 i = 0; i < r; i++)
		add_barred(out, item_at(right, i));
	add_mark(out, EXPANDED_TOKEN, pool_object(expander->pool, struct token, text, strlen(text)),
		 NO_FRAME);
	g_array_append_vals(out, second, right->len - r);
}

static bool has_rest(const struct call *call)
{
	return has_tokens(call->arguments->pdata[call->macro->nr_parameters - 1]);
}

static void substitute(struct expander *expander, struct call *call, const struct token *first,
		       const struct token *end, GArray *out);

/* Adds what the body's text at @token stands for, and returns the last token of that text. */
static const struct token *add_operand(struct expander *expander, struct call *call,
				       const struct token *token, GArray *out)
{
	const struct macro *macro = call->macro;
	const struct token *last = token;
	bool more = token + 1 < macro->end;

	if (more && token_is(token, "#") && expand_parameter(macro, token + 1) >= 0) {
		add_string(call, last++, out);
	} else if (more && macro->variadic && token_is(token, "__VA_OPT__")) {
		last = token_closing(token + 1, macro->end - 1);
		if (has_rest(call))
			substitute(expander, call, token + 2, last, out);
	} else if (macro->variadic && token + 2 < macro->end && token_is(token, ",") &&
		   token_is(token + 1, "##") &&
		   expand_parameter(macro, token + 2) == macro->nr_parameters - 1) {
		if (has_rest(call))
			add_mark(out, EXPANDED_TOKEN, token, call->frame);
		last += 2;
		add_argument(expander, call, last, true, out);
	} else if (expand_parameter(macro, token) >= 0) {
		add_argument(expander, call, token,
			     token_is(token - 1, "##") || (more && token_is(token + 1, "##")), out);
	} else {
		add_mark(out, EXPANDED_TOKEN, token, call->frame);
	}
	return last;
}

static void substitute(struct expander *expander, struct call *call, const struct token *first,
		       const struct token *end, GArray *out)
{
	u32 left = out->len;

	for (const struct token *token = first; token < end; token++) {
		if (token_is(token, "##") && token + 1 < end) {
			g_autoptr(GArray) right = new_items();

			token = add_operand(expander, call, token + 1, right);
			paste(expander, out, left, right);
		} else {
			left = out->len;
			token = add_operand(expander, call, token, out);
		}
	}
}

static bool expand_use(struct expander *expander, struct macro *macro, struct expanded name,
		       GArray *stack, GArray *out)
{
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(free_items);
	g_autoptr(GPtrArray) expanded = g_ptr_array_new_with_free_func(free_items);
	struct call call = { macro, name, name, arguments, expanded, new_frame(expander) };
	g_autoptr(GArray) body = new_items();

	add(out, (struct expanded){ EXPANDED_BEFORE, name.frame, name.token, macro });
	if (macro->takes_arguments && !read_arguments(expander, &call, stack, out))
		return false;
	substitute(expander, &call, macro->body, macro->end, body);
	add(body, (struct expanded){ EXPANDED_AFTER, call.close.frame, call.close.token, macro });
	push_all(stack, body);
	macro->busy = true;
	return true;
}

static GArray *expand_items(struct expander *expander, GArray *items)
{
	g_autoptr(GArray) stack = new_items();
	bool going = ++expander->depth < MAX_DEPTH;
	GArray *out = new_items();

	push_all(stack, items);
	while (stack->len) {
		struct macro *macro;
		struct expanded item = pop(expander, stack, &macro);

		going &= expander->work < MAX_WORK;
		if (going && macro && (!macro->takes_arguments || opens_arguments(stack)))
			going = expand_use(expander, macro, item, stack, out);
		else if (going)
			add(out, item);
	}
	expander->depth--;
	return out;
}

GArray *expand_tokens(struct expander *expander, const struct token *first, const struct token *end,
		      u32 frame)
{
	g_autoptr(GArray) items = new_items();

	for (const struct token *token = first; token < end; token++)
		add_mark(items, EXPANDED_TOKEN, token, frame);
	expander->work = 0;
	return expand_items(expander, items);
}
