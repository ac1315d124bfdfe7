// SPDX-License-Identifier: GPL-2.0 OR MIT-0
/* The record's declaration, the assertions about it, and the types of its fields. */
#include "study/elements.h"
#include "emit/writer.h"

#define MAX_SCALAR_ALIGN 16
#define CHANGED "\"the record has changed\""

/* Made of the language's own words, so it means the same wherever it is written. */
static bool is_basic(const char *type)
{
	return type &&
	       g_regex_match_simple(
		       "^(char|short|int|long|signed|unsigned|float|double|void|_Bool|[ *])+(\\[\\d+\\])*$",
		       type, 0, 0);
}

static const char *portable(const char *type)
{
	GString *text = g_string_new(type);

	g_string_replace(text, "_Bool", "ll_bool", 0);
	return phrase_take(g_string_free(text, false));
}

/* NULL where the header can only give the field as bytes. */
static const char *known_type(const struct writer *writer, u32 field)
{
	const char *type = writer->experiment->members[field].type;

	/* Without the user's declarations, a C file's other types mean nothing. */
	return writer->rewriter || !writer->experiment->source->rewriter || is_basic(type) ? type :
											     NULL;
}

static const char *declared_type(struct writer *writer, u32 field)
{
	const char *type = known_type(writer, field);

	if (!type)
		return phrase("unsigned char[%u]", writer->record->fields[field].size);
	return portable(type);
}

const char *record_field_type(struct writer *writer, u32 field)
{
	const char *type = declared_type(writer, field);

	/* C++ scopes nested tags differently, so the member itself is the safest name of its type. */
	if (writer->rewriter && !is_basic(known_type(writer, field)))
		return phrase("__typeof__(((%s *)0)->%s)", writer->type,
			      elements_designator(writer->record->fields[field].name));
	return strpbrk(type, "[(") ? phrase("__typeof__(%s)", type) : type;
}

u32 record_field_type_align(const struct writer *writer, u32 field)
{
	const char *type = known_type(writer, field);
	u32 size = writer->record->fields[field].size;

	if (!type && !writer->rewriter)
		return 1;
	if (type && !strchr(type, '('))
		for (const char *bound = strchr(type, '['); bound; bound = strchr(bound + 1, '['))
			size /= ll_max(1, strtoull(bound + 1, NULL, 10));
	if (type && strstr(type, "_Complex"))
		size /= 2;
	return ll_min(ll_lowest_bit(ll_max(size, 1)), MAX_SCALAR_ALIGN);
}

const char *record_bit_field_type(struct writer *writer, const struct bit_field *bits)
{
	if (is_basic(bits->type) || (bits->type && writer->rewriter))
		return portable(bits->type);
	return bits->is_signed ? "long long" : "unsigned long long";
}

/* A struct that is being declared: the record, or one nested in it. */
struct scope {
	/* How much of its fields' names is the path to it, and how that path is spelt in C. */
	size_t prefix_len;
	const char *path;
	const char *indent;
	/* The most alignment that a member may ask for, and the most that one has. */
	u32 max_align, align;
	/* Where the members so far end, in the record. */
	u64 end;
	GHashTable *names;
};

/* Makes the next member, whose type has @align, land at @offset. */
static void pad_to(struct writer *writer, struct scope *scope, u64 offset, u32 align)
{
	if (ll_round_up(scope->end, align) != offset)
		writer_printf(writer, "%sunsigned char ll_padding_%llu[%llu];\n", scope->indent,
			      scope->end, offset - scope->end);
	scope->end = offset;
	scope->align = ll_max(scope->align, align);
}

static void declare_plain(struct writer *writer, struct scope *scope, u32 f)
{
	const struct ll_field *field = &writer->record->fields[f];
	const char *leaf = field->name + scope->prefix_len, *type = declared_type(writer, f);
	const char *name = names_claim_member(scope->names, leaf);
	u32 align = record_field_type_align(writer, f);
	bool packed = align > scope->max_align || field->offset % align;
	int base;

	if (strchr(type, '('))
		type = record_field_type(writer, f);
	base = strchr(type, '(') ? strlen(type) : strcspn(type, "[");
	pad_to(writer, scope, field->offset, packed ? 1 : align);
	writer_printf(writer, "%s%.*s%s%s%s%s;\n", scope->indent, base, type,
		      type[base - 1] == '*' ? "" : " ", name, type + base,
		      packed ? " __attribute__((packed))" : "");
	scope->end += field->size;
	names_add(&writer->checks, phrase("LL_ASSERT(offsetof(%s, %s%s) == %u, " CHANGED ");\n",
					  writer->type, scope->path, name, field->offset));
}

/* At the very next bit. Compilers disagree on packing one-byte types, so those are never packed. */
static void declare_bit_field(struct writer *writer, struct scope *scope,
			      const struct bit_field *bits)
{
	const char *dot = strrchr(bits->name, '.'), *leaf = dot ? dot + 1 : bits->name;
	const char *type = record_bit_field_type(writer, bits);
	bool narrow = strstr(type, "char") || strstr(type, "bool");

	if (narrow && bits->offset % 8 + bits->width > 8) {
		type = bits->is_signed ? "int" : "unsigned int";
		narrow = false;
	}
	writer_printf(writer, "%s%s %s : %u%s;\n", scope->indent, type,
		      names_claim_member(scope->names, leaf), bits->width,
		      narrow ? "" : " __attribute__((packed))");
}

static void pad_bits(struct writer *writer, const struct scope *scope, u32 at, u32 end)
{
	for (u32 gap; (gap = ll_min(end - at, 8 - at % 8)); at += gap)
		writer_printf(writer, "%sunsigned char : %u;\n", scope->indent, gap);
}

static void declare_bits(struct writer *writer, struct scope *scope, u32 f)
{
	const struct member *member = &writer->experiment->members[f];
	u32 at = 0;

	pad_to(writer, scope, writer->record->fields[f].offset, 1);
	for (u32 b = 0; b < member->nr_bit_fields; b++) {
		const struct bit_field *bits = &member->bit_fields[b];

		/* In a union, bit-fields overlap. */
		if (bits->offset < at || bits->width > MAX_BIT_FIELD_WIDTH)
			continue;
		pad_bits(writer, scope, at, bits->offset);
		declare_bit_field(writer, scope, bits);
		at = bits->offset + bits->width;
	}
	pad_bits(writer, scope, at, ll_round_up(at, 8));
	scope->end += ll_div_up(at, 8);
}

static void declare_members(struct writer *writer, struct scope *scope, u32 first, u32 last,
			    u64 limit);

/* Declares the fields from @first to before @last as one member, which must end by @limit. */
static void declare_nested(struct writer *writer, struct scope *outer, u32 first, u32 last,
			   u64 limit)
{
	const struct ll_field *fields = writer->record->fields;
	const char *word = fields[first].name + outer->prefix_len;
	const char *name = names_claim_member(outer->names,
					      phrase("%.*s", (int)strcspn(word, "."), word));
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) body = g_string_new(NULL);
	u64 start = fields[first].offset, end = fields[last - 1].offset + fields[last - 1].size;
	struct scope inner = {
		.prefix_len = outer->prefix_len + strcspn(word, ".") + 1,
		.path = phrase("%s%s.", outer->path, name),
		.indent = phrase("%s\t", outer->indent),
		.max_align = ll_lowest_bit(start | outer->max_align),
		.align = 1,
		.end = start,
		.names = names,
	};
	GString *out = writer->out;

	while (ll_round_up(end, inner.max_align) > limit)
		inner.max_align /= 2;
	/* The padding ahead of it depends on its alignment, which only its members tell. */
	writer->out = body;
	declare_members(writer, &inner, first, last, limit);
	writer->out = out;
	pad_to(writer, outer, start, inner.align);
	writer_printf(writer, "%sstruct {\n%s%s} %s;\n", outer->indent, body->str, outer->indent,
		      name);
	outer->end = ll_round_up(inner.end, inner.align);
}

static void declare_members(struct writer *writer, struct scope *scope, u32 first, u32 last,
			    u64 limit)
{
	const struct ll_field *fields = writer->record->fields;

	for (u32 f = first, next; f < last; f = next) {
		const char *dot = strchr(fields[f].name + scope->prefix_len, '.');

		next = f + 1;
		while (dot && next < last &&
		       !strncmp(fields[next].name, fields[f].name, dot + 1 - fields[f].name))
			next++;
		if (dot)
			declare_nested(writer, scope, f, next,
				       next < last ? fields[next].offset : limit);
		else if (writer->experiment->members[f].nr_bit_fields)
			declare_bits(writer, scope, f);
		else
			declare_plain(writer, scope, f);
	}
}

static void declare(struct writer *writer)
{
	const struct ll_record *record = writer->record;
	const char *tag = writer->type + strlen("struct ");
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	struct scope scope = { 0, "", "\t", record->align, 1, 0, names };

	writer_printf(writer,
		      "/* Define this macro first to use a declaration of your own. */\n"
		      "#ifndef LL_DECLARED_%s\n#define LL_DECLARED_%s\n@T {\n",
		      tag, tag);
	declare_members(writer, &scope, 0, record->nr_fields, record->size);
	if (ll_round_up(scope.end, record->align) != record->size)
		pad_to(writer, &scope, record->size, 1);
	if (scope.align < record->align)
		writer_printf(writer, "} __attribute__((aligned(%u)));\n#endif\n", record->align);
	else
		writer_printf(writer, "};\n#endif\n");
}

static void check_users_fields(struct writer *writer)
{
	for (u32 f = 0; f < writer->record->nr_fields; f++) {
		const struct ll_field *field = &writer->record->fields[f];

		/* Bit-fields have no offset to ask for, and an anonymous union has no name. */
		if (!writer->experiment->members[f].type)
			continue;
		names_add(
			&writer->checks,
			phrase("LL_ASSERT(offsetof(%s, %s) == %u && sizeof(((%s *)0)->%s) == %u,\n\t  " CHANGED
			       ");\n",
			       writer->type, elements_designator(field->name), field->offset,
			       writer->type, elements_designator(field->name), field->size));
	}
}

void record_write(struct writer *writer)
{
	if (writer->rewriter) {
		writer_printf(
			writer,
			"/* Your declaration of @T must come first. If it changes, emit again. */\n");
		check_users_fields(writer);
	} else {
		declare(writer);
	}
	writer_printf(writer, "LL_ASSERT(sizeof(@T) == %u, " CHANGED ");\n%s", writer->record->size,
		      names_join(writer->checks, ""));
}
