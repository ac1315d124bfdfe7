// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "source/c/clang.h"

#define CLANG_SYMBOL(name) { "clang_" #name, &clang.name },

/* The library is loaded into the process, so one table serves every study. */
struct clang clang;

int clang_load(struct diagnostics *diagnostics)
{
	static const struct {
		const char *name;
		void *slot;
	} symbols[] = { CLANG_FUNCTIONS(CLANG_SYMBOL) };
	void *library = dlopen(LIBCLANG_SONAME, RTLD_LAZY);

	for (size_t i = 0; library && i < ARRAY_SIZE(symbols); i++) {
		void *address = dlsym(library, symbols[i].name);

		memcpy(symbols[i].slot, &address, sizeof(address));
		if (!address)
			library = NULL;
	}
	if (!library)
		return fail(diagnostics, dlerror(),
			    phrase("Reading C needs libclang: install the package that holds %s.",
				   LIBCLANG_SONAME));
	/* Its crash handlers would take the signals of the user's code. */
	setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
	return 0;
}

/* GLib's own table of this kind abandons its array whenever that grows. */
const char *intern(const char *text)
{
	static GStringChunk *texts;
	static GMutex lock;

	g_mutex_lock(&lock);
	texts = texts ?: g_string_chunk_new(BUFSIZ);
	text = text ? g_string_chunk_insert_const(texts, text) : NULL;
	g_mutex_unlock(&lock);
	return text;
}

const char *intern_take(char *text)
{
	const char *interned = intern(text);

	g_free(text);
	return interned;
}

const char *clang_take(CXString string)
{
	GString *copy = g_string_new(clang.getCString(string));

	clang.disposeString(string);
	g_string_replace(copy, STAND_IN_PREFIX, "", 0);
	return intern_take(g_string_free(copy, false));
}

const char *cursor_name(CXCursor cursor)
{
	const char *name = clang_take(clang.getCursorSpelling(cursor));

	/* Newer versions describe an anonymous member in words. */
	return strchr(name, ' ') ? "" : name;
}

static enum CXVisitorResult list_field(CXCursor cursor, CXClientData list)
{
	list_push(pool_scratch(), list, pool_copy(pool_scratch(), cursor));
	return CXVisit_Continue;
}

static enum CXChildVisitResult list_child(CXCursor cursor, CXCursor parent, CXClientData list)
{
	list_field(cursor, list);
	return CXChildVisit_Continue;
}

struct cursors cursor_children(CXCursor cursor)
{
	struct cursors children = {};

	clang.visitChildren(cursor, list_child, &children);
	return children;
}

struct cursors type_fields(CXType type)
{
	struct cursors fields = {};

	clang.Type_visitFields(clang.getCanonicalType(type), list_field, &fields);
	return fields;
}

const char *type_name(CXType type)
{
	return clang_take(clang.getTypeSpelling(type));
}

bool type_is_volatile(CXType type)
{
	return clang.isVolatileQualifiedType(clang.getCanonicalType(type));
}

enum CXTypeKind type_kind(CXType type)
{
	return clang.getCanonicalType(type).kind;
}

bool type_is_array(CXType type)
{
	enum CXTypeKind kind = type_kind(type);

	return kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
	       kind == CXType_VariableArray;
}

bool type_is_integer(CXType type)
{
	enum CXTypeKind kind = type_kind(type);

	return (kind >= CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum;
}

bool type_is_signed(CXType type)
{
	type = clang.getCanonicalType(type);
	if (type.kind == CXType_Enum)
		return type_is_signed(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type)));
	return type.kind >= CXType_Char_S && type.kind <= CXType_Int128;
}

bool type_is_float(CXType type)
{
	enum CXTypeKind kind = type_kind(type);

	return kind >= CXType_Float && kind <= CXType_LongDouble;
}

bool type_is_number(CXType type)
{
	return type_is_integer(type) || type_is_float(type);
}

bool type_is_struct(CXType type)
{
	return clang.getTypeDeclaration(clang.getCanonicalType(type)).kind == CXCursor_StructDecl;
}

bool type_is_const(CXType type)
{
	return clang.isConstQualifiedType(clang.getCanonicalType(type)) ||
	       (type_is_array(type) && type_is_const(type_target(type)));
}

CXType type_target(CXType type)
{
	type = clang.getCanonicalType(type);
	return type_is_array(type) ? clang.getArrayElementType(type) : clang.getPointeeType(type);
}

CXType type_element(CXType type)
{
	return type_is_array(type) ? type_element(type_target(type)) : type;
}

bool type_has_target(CXType type)
{
	return type_target(type).kind != CXType_Invalid;
}

/* libclang moves the qualifiers of an element to its array. */
bool type_target_is_volatile(CXType type)
{
	return clang.isVolatileQualifiedType(type_is_array(type) ? clang.getCanonicalType(type) :
								   type_target(type));
}

bool type_is_same_record(CXType a, CXType b)
{
	return type_kind(a) == CXType_Record &&
	       clang.equalCursors(clang.getTypeDeclaration(clang.getCanonicalType(a)),
				  clang.getTypeDeclaration(clang.getCanonicalType(b)));
}

u64 type_size(CXType type)
{
	long long size;

	if (type.kind == CXType_Invalid || type_kind(type) == CXType_Void)
		return 0;
	size = clang.Type_getSizeOf(type);
	return size > 0 ? size : 0;
}
