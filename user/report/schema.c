// SPDX-License-Identifier: GPL-2.0
/*
 * This checks only those keywords of JSON Schema on which a reader relies: type, enum, minimum,
 * maxLength and required. It descends only where the schema does, so a deeply nested file cannot
 * exhaust the stack.
 */
#include "base/embed.h"
#include "base/phrase.h"
#include "report/schema.h"

EMBED_FILE(result_schema, "docs/result.schema.json");

static const char *text_of(const json_t *value)
{
	return json_string_value(value) ?: "";
}

static bool is_of_type(const json_t *value, const char *type)
{
	static const char *const names[] = {
		[JSON_OBJECT] = "object",  [JSON_ARRAY] = "array", [JSON_STRING] = "string",
		[JSON_INTEGER] = "number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
		[JSON_FALSE] = "boolean",  [JSON_NULL] = "null",
	};

	if (!strcmp(type, "integer"))
		return keys_figure(value) == round(keys_figure(value));
	return !strcmp(type, names[json_typeof(value)]);
}

static bool is_among(const json_t *value, const json_t *choices, bool types)
{
	const json_t *choice;
	size_t i;

	if (json_is_string(choices))
		return is_of_type(value, text_of(choices));
	json_array_foreach(choices, i, choice) {
		if (types ? is_of_type(value, text_of(choice)) :
			    json_equal(value, choice) || keys_figure(value) == keys_figure(choice))
			return true;
	}
	return !choices;
}

static const char *own_fault(const json_t *rule, const json_t *value)
{
	const json_t *key;
	size_t i;

	if (!is_among(value, json_object_get(rule, "type"), true))
		return " has the wrong type";
	if (!is_among(value, json_object_get(rule, "enum"), false))
		return " has an unknown value";
	if (keys_figure(value) < keys_figure(json_object_get(rule, "minimum")))
		return " is too small";
	if (g_utf8_strlen(text_of(value), -1) > keys_figure(json_object_get(rule, "maxLength")))
		return " is too long";
	json_array_foreach(json_is_object(value) ? json_object_get(rule, "required") : NULL, i,
			   key) {
		if (!json_object_get(value, text_of(key)))
			return phrase(".%s is missing", text_of(key));
	}
	return NULL;
}

static const char *fault_in(const json_t *definitions, const json_t *rule, json_t *value)
{
	const char *reference = strrchr(text_of(json_object_get(rule, "$ref")), '/'), *fault, *key;
	json_t *item;
	size_t i;

	if (!rule)
		return NULL;
	if (reference)
		rule = json_object_get(definitions, reference + 1);
	json_array_foreach(value, i, item) {
		fault = fault_in(definitions, json_object_get(rule, "items"), item);
		if (fault)
			return phrase("[%zu]%s", i, fault);
	}
	json_object_foreach(value, key, item) {
		const json_t *known = json_object_get(json_object_get(rule, "properties"), key);

		fault = fault_in(definitions,
				 known ?: json_object_get(rule, "additionalProperties"), item);
		if (fault)
			return phrase(".%s%s", key, fault);
	}
	return own_fault(rule, value);
}

const char *schema_fault(const json_t *result)
{
	json_auto_t *schema = json_loads(result_schema, 0, NULL);
	const char *fault = fault_in(json_object_get(schema, "$defs"), schema, (json_t *)result);

	return fault ? fault + 1 : NULL;
}
