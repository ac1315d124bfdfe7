// SPDX-License-Identifier: GPL-2.0
/*
 * A test and a call at each access would keep a compiler from vectorising a loop, and would triple the
 * time of a short one. So an innermost loop is written twice. One copy samples as all other code does,
 * and runs for about one iteration in thirty. The plain copy only steps local variables, which the
 * compiler can see through, and adds them to the counters when it ends. The small functions that the
 * loop calls are copied for it, so that they can step those variables too.
 */
#include "profile/counts/plan.h"
#include "source/c/for.h"

/* Of a loop, with the functions that it calls. */
#define MAX_TIGHT_BYTES 12000
#define MAX_CALL_DEPTH 4
/* A compiler unrolls a loop with so few iterations, so the one around it is still innermost. */
#define MAX_UNROLLED 8

#define UNRULY_CALLS                                                                            \
	"jmp|exit|Exit|abort|fork|exec|raise|kill|pause|sleep|wait|context|sort|search|"        \
	"^v?errx?$|^error|thread|thrd|once|^dl|ftw|walk|trap|unreachable|^(read|select|e?poll|" \
	"accept|recv\\w*)$"
#define QUICK_CALLS                                                                         \
	"^(__builtin_|__atomic_|__sync_|_mm|__assert_fail|__ctype_|l*abs$|rand|[dl]rand48|" \
	"mem|strn?(cmp|len|cpy|chr|casecmp)$|to(low|upp)er$)"
/* Other libraries may call the program back. */
#define QUICK_HEADERS "/(math|mathcalls[-a-z]*|cmathcalls|ctype|byteswap|\\w*intrin|arm_neon)\\.h:"
#define LIBC_HEADERS \
	"/(bits/[-\\w]+|sys/\\w+|std\\w+|strings?|unistd|fcntl|w?c?time|wchar|errno)\\.h:"

static enum call_kind classify(const char *name, const char *place)
{
	if (g_regex_match_simple(UNRULY_CALLS, name, G_REGEX_RAW, 0))
		return CALL_ANY;
	if (!strstr(name, "alloc") && (g_regex_match_simple(QUICK_CALLS, name, G_REGEX_RAW, 0) ||
				       g_regex_match_simple(QUICK_HEADERS, place, G_REGEX_RAW, 0)))
		return strcmp(name, "memalign") ? CALL_QUICK : CALL_RETURNS;
	return g_regex_match_simple(LIBC_HEADERS, place, G_REGEX_RAW, 0) ? CALL_RETURNS : CALL_ANY;
}

enum call_kind tight_call_kind(struct plan *plan, struct node *call)
{
	CXCursor callee = node_declaration(call);
	const char *name = cursor_name(callee);
	enum call_kind kind;

	if (callee.kind != CXCursor_FunctionDecl ||
	    (!cursor_in_system_header(callee) && !g_str_has_prefix(name, "__builtin_") &&
	     !g_str_has_prefix(name, "__atomic_") && !g_str_has_prefix(name, "__sync_")))
		return CALL_ANY;
	kind = GPOINTER_TO_INT(g_hash_table_lookup(plan->call_kinds, name));
	if (!kind) {
		kind = classify(name, cursor_place(callee));
		g_hash_table_insert(plan->call_kinds, (void *)name, GINT_TO_POINTER(kind));
	}
	return kind;
}

static bool is_unrolled(struct node *loop)
{
	struct for_header header;
	long long start, limit;

	return for_header_read(&header, loop) && node_is_constant(header.start, &start) &&
	       node_is_constant(header.limit, &limit) && limit - start <= MAX_UNROLLED;
}

static u32 name_offset(const struct definition *function)
{
	return location_offset(clang.getCursorLocation(function->cursor));
}

/* The offset after the parenthesis that follows the name at @at, or 0. */
static u32 after_parenthesis(const char *text, u32 at)
{
	while (g_ascii_isalnum(text[at]) || text[at] == '_')
		at++;
	while (g_ascii_isspace(text[at]))
		at++;
	return text[at] == '(' ? at + 1 : 0;
}

static bool is_exported(const struct definition *function)
{
	return clang.getCursorLinkage(function->cursor) != CXLinkage_Internal;
}

/* Whether it reads `TYPE NAME(PARAMETERS) {`, and is sure to be what a call of that name runs. */
static bool has_plain_head(struct walk *walk, const struct definition *callee)
{
	const struct node *root = callee->root;
	const char *head = plan_text(walk, "%.*s", callee->body->start - root->start,
				     root->text + root->start);
	const struct node *first = node_parameter(root, 0);

	if (is_exported(callee) && (names_have(walk->file->compilation->flags, "-fPIC") ||
				    names_have(walk->file->compilation->flags, "-fpic")))
		return false;
	if (node_find_child(each, root,
			    clang.isAttribute(each->kind) &&
				    !g_str_has_prefix(each->text + each->start +
							      strspn(each->text + each->start, "_"),
						      "always_inline")))
		return false;
	return !strpbrk(head, ";{#") && !strstr(head, "...") &&
	       after_parenthesis(root->text, name_offset(callee)) &&
	       (!first || first->start > name_offset(callee)) &&
	       !clang.Cursor_isVariadic(callee->cursor);
}

static bool fits(struct walk *walk, struct node *root, long *room, u32 depth);

/* The prototype by which @call knows its function. */
static CXType prototype_of(struct node *call)
{
	return clang.getCursorType(node_declaration(node_inner(call->first)));
}

/* A copy follows its original, so a call before that needs a prototype of the copy. */
static bool can_be_declared(const struct definition *callee, struct node *call)
{
	CXType prototype = prototype_of(call);
	const struct node *caller = call;

	while (caller->parent)
		caller = caller->parent;
	return callee->root->end <= call->start ||
	       (prototype.kind == CXType_FunctionProto &&
		node_declared_at(node_inner(call->first)) < caller->start &&
		!g_regex_match_simple("\\[[^]0-9]|unnamed|anonymous", type_name(prototype),
				      G_REGEX_RAW, 0));
}

static bool callee_fits(struct walk *walk, struct node *call, long *room, u32 depth)
{
	struct definition *callee = unit_callee(&walk->file->unit, call), *caller = walk->caller;

	/* An inline definition may not name what is static. */
	return callee && !callee->abandoned && depth < MAX_CALL_DEPTH &&
	       after_parenthesis(call->text, call->start) &&
	       !(is_exported(caller) && clang.Cursor_isFunctionInlined(caller->cursor)) &&
	       fits(walk, callee->body, room, depth + 1) && has_plain_head(walk, callee) &&
	       can_be_declared(callee, call);
}

static bool is_in_own_switch(const struct node *label, const struct node *root)
{
	while (label != root && label->kind != CXCursor_SwitchStmt)
		label = label->parent;
	return label != root;
}

static bool can_be_copied(struct walk *walk, struct node *node, struct node *root, long *room,
			  u32 depth)
{
	switch (node->kind) {
	case CXCursor_LabelStmt:
	case CXCursor_GCCAsmStmt:
		return false;
	case CXCursor_CaseStmt:
	case CXCursor_DefaultStmt:
		return is_in_own_switch(node, root);
	case CXCursor_VarDecl:
		return cursor_is_local(node->cursor);
	case CXCursor_CallExpr:
		return tight_call_kind(walk->plan, node) == CALL_QUICK ||
		       callee_fits(walk, node, room, depth);
	default:
		return node == root || !sites_is_loop(node) || is_unrolled(node);
	}
}

/* Whether @root, a loop or a callee's body, can be copied in *@room bytes. It takes them. */
static bool fits(struct walk *walk, struct node *root, long *room, u32 depth)
{
	*room -= root->end - root->start;
	if (*room < 0 || plan_has_text(root, "#pragma omp") ||
	    (depth && (plan_has_text(root, "__func__") || plan_has_text(root, "FUNCTION") ||
		       plan_has_text(root, "#pragma"))))
		return false;
	return !node_find(node, root, !can_be_copied(walk, node, root, room, depth));
}

static bool has_sites(struct walk *walk, struct node *root)
{
	struct definition *callee;

	return node_find(node, root,
			 g_hash_table_contains(walk->sites, node) ||
				 ((callee = unit_callee(&walk->file->unit, node)) &&
				  has_sites(walk, callee->body)));
}

bool tight_is_possible(struct walk *walk, struct node *loop)
{
	long room = MAX_TIGHT_BYTES;

	return fits(walk, loop, &room, 0) && has_sites(walk, loop);
}

static void write_copy(struct walk *walk, GString *out, const char *name, bool plain)
{
	const struct definition *callee = walk->function;
	const struct node *root = callee->root;
	g_autoptr(GRegex) specifiers = g_regex_new("\\b(static|extern|(__)?inline(__)?)\\b",
						   G_REGEX_RAW, 0, NULL);
	g_autofree char *type = g_regex_replace_literal(specifiers, root->text + root->start,
							name_offset(callee) - root->start, 0, "", 0,
							NULL);
	u32 parameters = after_parenthesis(root->text, name_offset(callee));

	g_string_append_printf(out, " static __inline__ %s%s%s(long long *const __ll_c%s", type,
			       name, plain ? "p" : "s", plain ? ",long long *const __ll_n" : "");
	if (node_parameter(root, 0))
		g_string_append_printf(out, ",%.*s", callee->body->start - parameters,
				       root->text + parameters);
	else
		g_string_append_c(out, ')');
	wraps_write(walk->wraps, out, callee->body->start, callee->body->end, plain);
}

static void declare_copies(struct walk *walk, struct node *call, const char *name)
{
	CXType prototype = prototype_of(call);
	const char *head = plan_text(walk, "static __inline__ __typeof__(%s) %s",
				     type_name(clang.getResultType(prototype)), name);
	const char *parameters = "";

	for (int i = 0; i < clang.getNumArgTypes(prototype); i++)
		parameters = plan_text(walk, "%s,__typeof__(%s)", parameters,
				       type_name(clang.getArgType(prototype, i)));
	wraps_add(walk->file_wraps, walk->function->root->start, walk->function->root->end,
		  plan_text(walk, "%ss(long long *%s);%sp(long long *,long long *%s);", head,
			    parameters, head, parameters));
}

void tight_copy_callee(struct walk *walk, struct node *call)
{
	struct definition *callee = unit_callee(&walk->file->unit, call);
	struct wraps wraps = { walk->wraps->pool, walk->wraps->text };
	const char *comma = call->first->next ? "," : "", *name;
	struct walk copy = *walk;
	struct wrap *after;
	GString *out;

	if (!has_sites(walk, callee->body))
		return;
	copy.function = callee;
	copy.wraps = &wraps;
	copy.counters = "__ll_c";
	copy.has_pragmas = false;
	copy.marks_loops = false;
	copy.segment = NULL;
	segments_walk(&copy, callee->body);
	walk->nr_assignments = copy.nr_assignments;
	segments_forget_bases(walk);

	name = plan_text(walk, "__ll_%s_%zu", callee->name, walk->file_wraps->all.nr);
	if (call->start < callee->root->end)
		declare_copies(walk, call, name);
	out = g_string_new(NULL);
	write_copy(&copy, out, name, false);
	write_copy(&copy, out, name, true);
	after = wraps_add(walk->file_wraps, callee->root->start, callee->root->end);
	after->after = pool_keep(wraps.pool, g_string_free(out, false));
	wraps_add(walk->wraps, call->start, after_parenthesis(call->text, call->start),
		  plan_text(walk, "%ss(%s%s", name, walk->counters, comma), NULL,
		  plan_text(walk, "%sp(%s,__ll_n%s", name, walk->counters, comma),
		  .replaces = true);
}

/*
 * The iterations of a loop under `omp simd` may share no variable but those of a reduction. So each
 * has its own __ll_n, and adds that to those. Returns their declaration.
 */
static const char *reduce_counts(struct walk *walk, struct wrap *loop, struct wrap *body)
{
	const char *text = walk->wraps->text, *names = "", *zeros = "", *sums = "";
	u32 line_end = loop->start + strcspn(text + loop->start, "\n");

	for_each(counter, walk->tight->counters) {
		const char *name = plan_text(walk, "%s__ll_r%u", *names ? "," : "", counter->local);

		names = plan_text(walk, "%s%s", names, name);
		zeros = plan_text(walk, "%s%s=0", zeros, name);
		sums = plan_text(walk, "%s__ll_r%u+=__ll_n[%u];", sums, counter->local,
				 counter->local);
	}
	wraps_add(walk->wraps, line_end, line_end,
		  .plain_before = plan_text(walk, " reduction(+:%s)", names));
	body->plain_before = plan_text(walk, "{long long __ll_n[%zu]={0};do{",
				       walk->tight->counters.nr);
	body->plain_after = plan_text(walk, "}while(0);%s}", sums);
	return zeros;
}

static const char *local_name(struct walk *walk, const struct counter *counter, bool reduced)
{
	return plan_text(walk, reduced ? "__ll_r%u" : "__ll_n[%u]", counter->local);
}

void tight_double(struct walk *walk, struct wrap *loop, struct wrap *simd_body, u32 credit,
		  struct counter *iterations)
{
	g_autoptr(GString) hand_in = g_string_new(NULL);
	const char *counters = walk->counters;

	for_each(counter, walk->tight->counters)
		g_string_append_printf(hand_in, "%s[%u]-=%s;", counters, counter->number + 1,
				       local_name(walk, counter, simd_body));
	g_string_append_printf(hand_in, "%s[%u]-=%s+1;", counters, credit,
			       local_name(walk, iterations, simd_body));
	loop->before =
		plan_text(walk,
			  "{if(__builtin_expect(%s[%u]<=0,0)&&!(%s[%u]=__ll_pace(%u,%u,%u))){",
			  counters, credit, counters, credit, credit, iterations->number,
			  walk->plan->counters->len);
	loop->between =
		plan_text(walk, "}else{long long %s;",
			  simd_body ? reduce_counts(walk, loop, simd_body) :
				      plan_text(walk, "__ll_n[%zu]={0}", walk->tight->counters.nr));
	loop->after = plan_text(walk, "%s}}", hand_in->str);
	for_each(jump, walk->tight->exits) {
		jump->plain_before = plan_text(walk, "{%s", hand_in->str);
		jump->plain_after = "}";
	}
}
