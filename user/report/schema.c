// SPDX-License-Identifier: GPL-2.0
/* Only the keywords that say what a reader may rely on. The schema bounds the recursion. */
#include "base/phrase.h"
#include "report/schema.h"

EMBED_FILE(result_schema, "docs/result.schema.json");

static bool is_of_type(const json_t *value, const char *type)
{
	static const char *const names[] = {
		[JSON_OBJECT] = "object",  [JSON_ARRAY] = "array", [JSON_STRING] = "string",
		[JSON_INTEGER] = "number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
		[JSON_FALSE] = "boolean",  [JSON_NULL] = "null",
	};

	if (!strcmp(type, "integer"))
		return number_of(value) == round(number_of(value));
	return !strcmp(type, names[json_typeof(value)]);
}

static bool is_among(const json_t *value, const json_t *choices, bool types)
{
	const json_t *choice;

	if (json_is_string(choices))
		return is_of_type(value, text_of(choices));
	for_each_item(choice, choices) {
		if (types ? is_of_type(value, text_of(choice)) :
			    json_equal(value, choice) || number_of(value) == number_of(choice))
			return true;
	}
	return !choices;
}

static const char *own_fault(const json_t *rule, const json_t *value)
{
	const json_t *key;

	if (!is_among(value, tree_at(rule, "type"), true))
		return " has the wrong type";
	if (!is_among(value, tree_at(rule, "enum"), false))
		return " has an unknown value";
	if (number_of(value) < number_at(rule, "minimum"))
		return " is too small";
	if (g_utf8_strlen(text_of(value), -1) > number_at(rule, "maxLength"))
		return " is too long";
	for_each_item(key, json_is_object(value) ? tree_at(rule, "required") : NULL) {
		if (!json_object_get(value, text_of(key)))
			return phrase(".%s is missing", text_of(key));
	}
	return NULL;
}

static const char *fault_in(const json_t *definitions, const json_t *rule, json_t *value)
{
	const char *reference = strrchr(text_at(rule, "$ref"), '/'), *fault, *key;
	json_t *item;

	if (!rule)
		return NULL;
	if (reference)
		rule = json_object_get(definitions, reference + 1);
	for_each_item(item, value) {
		fault = fault_in(definitions, tree_at(rule, "items"), item);
		if (fault)
			return phrase("[%zu]%s", item_index, fault);
	}
	json_object_foreach(value, key, item) {
		const json_t *known = json_object_get(tree_at(rule, "properties"), key);

		fault = fault_in(definitions, known ?: tree_at(rule, "additionalProperties"), item);
		if (fault)
			return phrase(".%s%s", key, fault);
	}
	return own_fault(rule, value);
}

const char *schema_fault(const json_t *result)
{
	json_auto_t *schema = json_loads(result_schema, 0, NULL);
	const char *fault = fault_in(tree_at(schema, "$defs"), schema, (json_t *)result);

	return fault ? fault + 1 : NULL;
}
