/* SPDX-License-Identifier: GPL-2.0 */
/* A syntax tree with parents, which libclang's cursors lack. */
#ifndef C_NODE_H
#define C_NODE_H

#include "source/c/clang.h"

/* What the rewriter does to a node. */
enum role {
	ROLE_NONE,
	/* Names the record's type, or a pointer to it. */
	ROLE_TYPE,
	/* In a whole-array loop: records[i], and records + i. */
	ROLE_ELEMENT,
	ROLE_ELEMENT_ADDRESS,
	/* Declares that loop's bound, and is left out. */
	ROLE_BOUND,
};

struct node {
	CXCursor cursor;
	enum CXCursorKind kind;
	CXType type;
	struct node *parent, *first, *last, *next;
	/* The preprocessed file, without its line markers, and this node's place in it. */
	const char *text;
	u32 start, end;
	/* What unit_referenced() found. */
	bool resolved;
	struct definition *referenced;
	enum role role;
	/* A pointer to a record, compared with another. */
	bool compared;
	/* The access to a field that starts here, and the one that is traced here. */
	struct use *use, *traced;
};

struct nodes {
	LIST_OF(struct node);
};

/* Expressions nest this deep at the most; deeper ones are left out, and set @too_deep. */
#define MAX_SYNTAX_DEPTH 4096

struct node *node_new(struct pool *pool, CXCursor cursor, const char *text, bool *too_deep);

/* The next node under @root, parents first. */
struct node *node_walk(const struct node *root, const struct node *node);

#define for_each_node(each, root) \
	for (struct node *each = (root); each; each = node_walk(root, each))
#define for_each_argument(each, call) \
	for (struct node *each = (call)->first->next; each; each = each->next)
#define for_each_child(each, parent) \
	for (struct node *each = (parent)->first; each; each = each->next)

/* The first node under @root, or the first child of @parent, for which @condition holds; or NULL. */
#define node_find(each, root, condition) node_search(for_each_node, each, root, condition)
#define node_find_child(each, parent, condition) \
	node_search(for_each_child, each, parent, condition)
/* clang-format off */
#define node_search(walk, each, start, condition)      \
	({                                             \
		__label__ done;                        \
		struct node *each##_found = NULL;      \
		walk(each, start) {                    \
			if (condition) {               \
				each##_found = each;   \
				goto done;             \
			}                              \
		}                                      \
done:                                                  \
		each##_found;                          \
	})
/* clang-format on */

u32 location_offset(CXSourceLocation location);
/* "file:line" */
const char *location_place(CXSourceLocation location);
const char *cursor_place(CXCursor cursor);
bool cursor_in_system_header(CXCursor cursor);

/* Appends a line marker, so that messages about the generated text after it give @cursor's place. */
void cursor_mark_line(GString *out, CXCursor cursor);

/* The text is on one line; the place is "file:line". */
const char *node_name(const struct node *node);
const char *node_text(const struct node *node);
const char *node_place(const struct node *node);

bool node_is_spelt_as(const struct node *node, const struct node *other);
/* The sizeof or _Alignof that it is inside, or NULL. */
struct node *node_in_sizeof(const struct node *node);
bool node_within(const struct node *node, const struct node *ancestor);
/* Whether it is a unary, binary or assignment operator with one of the spellings that follow. */
#define node_is_operator(node, ...) \
	node_has_spelling(node, (const char *const[]){ __VA_ARGS__, NULL })
bool node_has_spelling(const struct node *node, const char *const *spellings);
/* Whether it is =, +=, ++ or the like, which change their first operand. */
bool node_is_assignment(const struct node *node);
bool node_is_implicit_cast(const struct node *node);
/* Whether it is __func__, under any of its names. */
bool node_is_function_name(const struct node *node);
/* Parentheses, or __extension__. */
bool node_is_wrapper(const struct node *node);
/* Go down, or up, through wrappers and implicit casts. */
struct node *node_inner(struct node *node);
struct node *node_outer(struct node *node);
/* The expression or statement that takes its value: the parent of node_outer(). */
struct node *node_user(struct node *node);
/* Goes up through wrappers alone. */
struct node *node_wrapped(struct node *node);

bool node_is_constant(const struct node *node, long long *value);
bool node_is_constant_of(const struct node *node, long long wanted);
bool node_is_null(struct node *node);
/* Whether it is a name, or a call by one, that without "__builtin_" matches @pattern. */
bool node_is_named(const struct node *node, const char *pattern);
/* Whether it is the function of a call. */
bool node_is_called(struct node *node);
/* Whether the expression only decides a branch, is compared with null, or is thrown away. */
bool node_is_only_tested(struct node *node);
/* Whether it is a use of the name that @declaration declares. */
bool node_refers_to(struct node *node, CXCursor declaration);
/* The same for any node under @root. */
bool node_mentions(struct node *root, CXCursor declaration);
/* Whether both name one variable or one member, through any of its declarations. */
bool node_names_same(const struct node *node, const struct node *other);
/* The declaration that it names; its own if it is one. */
CXCursor node_declaration(const struct node *node);
/* Where the first such declaration is. It identifies a variable or a function. */
u32 node_declared_at(const struct node *node);
bool node_is_declared_in(const struct node *node, const struct node *scope);
/* Whether it names or declares a parameter or an automatic variable. */
bool node_is_local(struct node *node);
/* Whether it declares a parameter or an automatic variable. */
bool cursor_is_local(CXCursor cursor);
/* Whether a system header or the compiler declares it. */
bool cursor_is_library(CXCursor cursor);

/* The innermost expression of a variable's initialiser, or NULL. */
struct node *node_initialiser(const struct node *declaration);
bool node_has_attribute(const struct node *declaration);
/* Parameter number @n of a function, or NULL. */
struct node *node_parameter(const struct node *function, int n);
/* Which argument of its parent, a call, @node is; -1 for the function. */
int node_argument_number(const struct node *node);

#endif
