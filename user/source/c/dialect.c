// SPDX-License-Identifier: GPL-2.0
#include "source/c/clang.h"
#include "source/c/dialect.h"

#define C17 201710
#define C23 202311
/* The first releases whose drafts of C23 have its keywords. */
#define KEYWORDS_GCC 13
#define KEYWORDS_CLANG 15
/* That of libclang 17, which takes [[attributes]] without a flag. Later ones refuse the flag. */
#define ATTRIBUTES_CINDEX CINDEX_VERSION_ENCODE(0, 64)

/* One integer that is declared constexpr, as its type or its value shows. Group 1 is from its name on. */
#define INTEGER_CONSTANT                                                                              \
	"\\b(?:static +)?constexpr +(?:(?:static|const|signed|unsigned|char|short|int|long|s?size_t|" \
	"u?int\\d+_t|(?!float|double)\\w+(?= +\\w+ *= *\\d+;)) +)+(\\w+ *=[^;,{.>\\n]+);"
/* typeof_unqual of a qualified type, in group 2, or of what is an expression, such as `*p` or `p->x`. */
#define UNQUALIFIED                                                                     \
	"\\b(?:typeof_unqual|__typeof_unqual__) *\\((?:((?: *(?:const|volatile)\\b)+)|" \
	"(?=[ (]*(?:\\*|\\w+ *(?:->|\\.))))"

/* The macros are for what gcc's headers expand to and clang lacks. */
static const char *const parser_flags[] = {
	"-xc",
	"-undef",
	"-w",
	"-Wno-implicit",
	"-Wno-int-conversion",
	"-Wno-incompatible-function-pointer-types",
	"-ferror-limit=0",
	"-fbracket-depth=1024",
	"-include",
	DIALECT_PRELUDE,
	"-D__malloc__(...)=__malloc__",
	"-D_Float32=float",
	"-D_Float32x=double",
	"-D_Float64=double",
	"-D_Float64x=long double",
	"-D__builtin_tgmath=__builtin_constant_p_",
	"-D__atomic_load=__atomic_load_",
	"-D__atomic_store=__atomic_store_",
	"-D__atomic_exchange=__atomic_exchange_",
	"-D__atomic_compare_exchange=__atomic_compare_exchange_",
	"-D__atomic_fetch_add=__atomic_fetch_add_",
	"-D__atomic_fetch_sub=__atomic_fetch_sub_",
	"-D__atomic_fetch_and=__atomic_fetch_and_",
	"-D__atomic_fetch_or=__atomic_fetch_or_",
	"-D__atomic_fetch_xor=__atomic_fetch_xor_",
	NULL,
};

/* The flags of --cflags that change the members of a struct or their places. */
static const char *const struct_flags[] = { "-fpack-struct",
					    "-fshort-enums",
					    "-fms-extensions",
					    "-mms-bitfields",
					    "-fshort-wchar",
					    "-malign-double",
					    NULL };

/* For a keyword that clang knows and refuses. */
#define STAND_IN(type, name) \
	"typedef " type " " STAND_IN_PREFIX name ";\n#define " name " " STAND_IN_PREFIX name "\n"

/* What follows from a macro that the compiler predefines. A typedef keeps the type's name. */
static const struct consequence {
	const char *macro, *flag, *prelude;
} consequences[] = {
	{ "__CHAR_UNSIGNED__", "-funsigned-char" },
	{ "__x86_64__", "--target=x86_64-linux-gnu" },
	{ "__i386__", "--target=i386-linux-gnu" },
	{ "__aarch64__", "--target=aarch64-linux-gnu", "typedef long double _Float128;\n" },
	/* Before version 15, clang has _Float16 on x86 only with the instructions for it. */
	{ "__SSE2__", "-mavx512fp16" },
	{ "__SIZEOF_FLOAT128__", NULL, "typedef __float128 _Float128;\n" },
	{ "__SIZEOF_FLOAT80__", NULL, "typedef long double __float80;\n" },
	{ "__DEC64_MAX__", NULL,
	  STAND_IN("float", "_Decimal32") STAND_IN("double", "_Decimal64")
		  STAND_IN("__attribute__((aligned(16))) long double", "_Decimal128") },
	{ "__BFLT16_MAX__", NULL, STAND_IN("unsigned short", "__bf16") },
};

static const char c23_keywords[] = "#define bool _Bool\n"
				   "#define true ((_Bool)1)\n"
				   "#define false ((_Bool)0)\n"
				   "#define nullptr ((void *)0)\n"
				   "#define typeof __typeof__\n"
				   "#define typeof_unqual __typeof__\n"
				   "#define alignas _Alignas\n"
				   "#define alignof _Alignof\n"
				   "#define static_assert _Static_assert\n"
				   "#define thread_local _Thread_local\n"
				   "#define constexpr const\n"
				   "#define auto __auto_type\n";

/* gcc builds these in, and its <arm_neon.h> only gives them their usual names. */
static const struct neon_element {
	const char *name, *type;
	u32 bits;
} neon_elements[] = {
	{ "Int", "signed char", 8 },
	{ "Int", "short", 16 },
	{ "Int", "int", 32 },
	{ "Int", "long", 64 },
	{ "Uint", "unsigned char", 8 },
	{ "Uint", "unsigned short", 16 },
	{ "Uint", "unsigned int", 32 },
	{ "Uint", "unsigned long", 64 },
	{ "Poly", "unsigned char", 8 },
	{ "Poly", "unsigned short", 16 },
	{ "Poly", "unsigned long", 64 },
	{ "Float", "__fp16", 16 },
	{ "Float", "float", 32 },
	{ "Float", "double", 64 },
};

static void add_neon_types(GString *prelude)
{
	for (const struct neon_element *element = neon_elements;
	     element < neon_elements + ARRAY_SIZE(neon_elements); element++) {
		g_autofree char *lower = g_ascii_strdown(element->name, -1);

		for (u32 bits = 64; bits <= 128; bits *= 2) {
			const char *shape = phrase("%ux%u", element->bits, bits / element->bits);

			g_string_append_printf(
				prelude, "typedef %s __%s%s_t __attribute__((vector_size(%u)));\n",
				element->type, element->name, shape, bits / 8);
			for (u32 nr = 2; nr <= 4; nr++)
				g_string_append_printf(
					prelude,
					"typedef struct { __%s%s_t val[%u]; } %s%sx%u_t;\n",
					element->name, shape, nr, lower, shape, nr);
		}
	}
}

static void add_language(struct compiler *compiler, struct names *flags, GString *prelude)
{
	long version = compiler_value(compiler, "__STDC_VERSION__");
	bool strict = compiler_defines(compiler, "__STRICT_ANSI__");
	const char *year = version > C17 ? "2x" : version > 199901 ? "17" : version ? "99" : "89";

	names_add(flags, phrase("-std=%s%s", strict ? "c" : "gnu", year));
	if (version >= C23 ||
	    (version > C17 && (compiler_value(compiler, "__GNUC__") >= KEYWORDS_GCC ||
			       compiler_value(compiler, "__clang_major__") >= KEYWORDS_CLANG)))
		g_string_append(prelude, c23_keywords);
	/* gcc takes [[attributes]] in every dialect, and newer compilers this spelling too. */
	if (CINDEX_VERSION < ATTRIBUTES_CINDEX)
		names_add(flags, "-fdouble-square-bracket-attributes");
	names_add(flags, "-D__typeof_unqual__=__typeof__");
}

static void add_target(struct compiler *compiler, struct names *flags, GString *prelude)
{
	names_add(flags, "-fsigned-char");
	for (const struct consequence *each = consequences;
	     each < consequences + ARRAY_SIZE(consequences); each++) {
		if (!compiler_defines(compiler, each->macro))
			continue;
		if (each->flag)
			names_add(flags, each->flag);
		g_string_append(prelude, each->prelude ?: "");
	}
	if (compiler_defines(compiler, "__aarch64__") && !compiler_defines(compiler, "__clang__"))
		add_neon_types(prelude);
}

struct dialect dialect_of(struct compiler *compiler, struct pool *pool)
{
	GString *prelude = g_string_new("#pragma GCC system_header\n");
	struct names flags = names_from(parser_flags);
	struct dialect dialect = {};
	g_auto(GStrv) given = NULL;

	add_language(compiler, &flags, prelude);
	add_target(compiler, &flags, prelude);
	g_shell_parse_argv(compiler->settings->cflags ?: "", NULL, &given, NULL);
	for_each(flag, names_from((void *)given))
		if (list_find(start, names_from(struct_flags), g_str_has_prefix(flag, start)))
			names_add(&flags, flag);
	for_each(flag, flags)
		list_add(pool, dialect.flags, intern(flag));
	dialect.prelude = pool_keep(pool, g_string_free(prelude, false));
	return dialect;
}

/*
 * An enumerator is the one named constant that older C has, and the comma operator is its way to
 * drop qualifiers. A macro with arguments would do neither without losing their places in the text.
 */
static gboolean reword(const GMatchInfo *match, GString *out, gpointer unused)
{
	const char *constant = phrase_take(g_match_info_fetch(match, 1)) ?: "";
	const char *qualifiers = phrase_take(g_match_info_fetch(match, 2)) ?: "";
	int start, end;

	g_match_info_fetch_pos(match, 0, &start, &end);
	g_string_append_printf(out, "%-*s", end - start,
			       *constant ? phrase("enum { %s};", constant) :
					   phrase("__typeof__(%s", *qualifiers ? "" : "0,"));
	return false;
}

char *dialect_text(const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(INTEGER_CONSTANT "|" UNQUALIFIED,
					      G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);

	return g_regex_replace_eval(regex, text, -1, 0, 0, reword, NULL, NULL);
}
