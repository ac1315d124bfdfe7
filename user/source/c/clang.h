/* SPDX-License-Identifier: GPL-2.0 */
/* libclang, loaded on demand: linking it would slow every command's start by a tenth of a second. */
#ifndef C_CLANG_H
#define C_CLANG_H

#include <clang-c/Index.h>
#include <stdint.h>

#include "base/diagnostics.h"

/* clang-format off */
#define CLANG_FUNCTIONS(X)									\
	X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit)	\
	X(getTranslationUnitCursor) X(visitChildren) X(getCString) X(disposeString)		\
	X(getNumDiagnostics) X(getDiagnostic) X(disposeDiagnostic) X(getDiagnosticSeverity)	\
	X(getDiagnosticLocation) X(getDiagnosticSpelling) X(getExpansionLocation)		\
	X(getPresumedLocation) X(Location_isInSystemHeader) X(getRangeStart) X(getRangeEnd)	\
	X(getCursorExtent) X(getCursorLocation) X(getCursorSpelling) X(getCursorType)		\
	X(getCursorReferenced) X(getCursorDefinition) X(getCursorLinkage) X(isCursorDefinition)	\
	X(getCanonicalCursor) X(equalCursors) X(isExpression) X(isAttribute) X(Cursor_isNull)	\
	X(Cursor_hasVarDeclGlobalStorage) X(Cursor_getStorageClass) X(Cursor_isVariadic)	\
	X(Cursor_getOffsetOfField) X(getFieldDeclBitWidth) X(getEnumConstantDeclValue)		\
	X(getEnumDeclIntegerType) X(getCanonicalType) X(getTypeDeclaration) X(getTypeSpelling)	\
	X(getPointeeType) X(getArrayElementType) X(getElementType) X(getResultType)		\
	X(getArgType) X(getNumArgTypes) X(isConstQualifiedType) X(Type_getSizeOf)		\
	X(isVolatileQualifiedType) X(Cursor_isFunctionInlined) X(getCursorSemanticParent)	\
	X(Type_getAlignOf) X(Type_getValueType) X(Type_visitFields) X(Cursor_Evaluate)		\
	X(EvalResult_getKind) X(EvalResult_getAsLongLong) X(EvalResult_dispose)		\
	X(isInvalidDeclaration) X(getNumElements) X(getFile) X(getLocationForOffset)	\
	X(getCursorUSR) X(equalTypes) X(getArraySize) X(isFunctionTypeVariadic) X(hashCursor)	\
	X(Cursor_getNumArguments) X(Cursor_getArgument)
/* clang-format on */

#define CLANG_POINTER(name) __typeof__(clang_##name) *(name);

extern struct clang {
	CLANG_FUNCTIONS(CLANG_POINTER)
} clang;

int clang_load(struct diagnostics *diagnostics);

/* Goes before a keyword that libclang refuses, to name a typedef that stands in for it. */
#define STAND_IN_PREFIX "ll_stand_in"

/*
 * Disposes of @string, and returns its text without that prefix. Names, spellings and places are
 * interned, so they are never freed, and asking again takes no more memory.
 */
const char *clang_take(CXString string);
/* These intern any @text. The second frees it. */
const char *intern(const char *text);
const char *intern_take(char *text);

/* "" if it has none. */
const char *cursor_name(CXCursor cursor);
const char *type_name(CXType type);

struct cursors {
	LIST_OF(CXCursor);
};

/* Both are in the scratch pool. */
struct cursors cursor_children(CXCursor cursor);
struct cursors type_fields(CXType type);

/* These look through typedefs. */
enum CXTypeKind type_kind(CXType type);
bool type_is_array(CXType type);
bool type_is_volatile(CXType type);
bool type_is_integer(CXType type);
bool type_is_signed(CXType type);
bool type_is_float(CXType type);
bool type_is_number(CXType type);
bool type_is_struct(CXType type);
/* Of the elements too. */
bool type_is_const(CXType type);
/* What a pointer points to, or an array's element; else an invalid type. */
CXType type_target(CXType type);
/* Without any of its dimensions. */
CXType type_element(CXType type);
bool type_has_target(CXType type);
bool type_target_is_volatile(CXType type);
/* Whether both are the same struct or union. */
bool type_is_same_record(CXType a, CXType b);
/* 0 if it has none. */
u64 type_size(CXType type);

#endif
