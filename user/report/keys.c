// SPDX-License-Identifier: GPL-2.0
#include "report/keys.h"

/* A loaded size is at most this, so that sums of them cannot overflow. */
#define MAX_SIZE 0x1p44

#define member_of(type, object, key) G_STRUCT_MEMBER(type, object, (key)->offset)

static bool is_missing(const struct key *key, const void *object)
{
	switch (key->type) {
	case KEY_BOOL:
		return !member_of(bool, object, key);
	case KEY_U32:
		return !member_of(u32, object, key);
	case KEY_U64:
		return !member_of(u64, object, key);
	case KEY_TEXT:
		return !member_of(const char *, object, key);
	case KEY_FIGURE:
	case KEY_INTERVAL:
	case KEY_PAIR:
		return !isfinite(member_of(double, object, key));
	case KEY_OBJECT:
		for (const struct key *inner = key->keys; inner->name; inner++)
			if (!(inner->flags & FOLLOWS) && !is_missing(inner, object + key->offset))
				return false;
		return true;
	default:
		return !member_of(struct any_list, object, key).nr;
	}
}

/* Names come from users' files, so they may not be UTF-8. */
static json_t *text_json(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

static json_t *figure_json(double value, u32 flags)
{
	if (!isfinite(value))
		return json_null();
	return flags & WHOLE ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *words_json(const struct key *key, u32 value)
{
	json_t *words;

	if (!(key->flags & BITS))
		return json_string(key->words[value]);
	words = json_array();
	for (u32 bit = 0; key->words[bit]; bit++)
		if (value >> bit & 1)
			json_array_append_new(words, json_string(key->words[bit]));
	return words;
}

static json_t *items_json(const struct key *key, struct any_list list, u32 kind)
{
	json_t *items = key->type == KEY_MAP ? json_object() : json_array();

	for_each(item, list) {
		json_t *value = key->keys ? keys_save(key->keys, item, kind) : text_json(item);

		if (key->type == KEY_MAP)
			json_object_set_new(items, *(const char **)item, value);
		else
			json_array_append_new(items, value);
	}
	return items;
}

static json_t *value_json(const struct key *key, const void *object, u32 kind)
{
	const double *figures = object + key->offset;

	if ((key->flags & NULLABLE || key->type == KEY_INTERVAL || key->type == KEY_PAIR) &&
	    is_missing(key, object))
		return json_null();
	switch (key->type) {
	case KEY_BOOL:
		return json_boolean(member_of(bool, object, key));
	case KEY_U32:
		return key->words ? words_json(key, member_of(u32, object, key)) :
				    json_integer(member_of(u32, object, key));
	case KEY_U64:
		return json_integer((json_int_t)member_of(u64, object, key));
	case KEY_FIGURE:
		return figure_json(*figures, key->flags);
	case KEY_TEXT:
		return text_json(member_of(const char *, object, key));
	case KEY_INTERVAL:
		return json_pack("{sf so so}", "median", figures[0], "low",
				 figure_json(figures[1], 0), "high", figure_json(figures[2], 0));
	case KEY_PAIR:
		return json_pack("[oo]", figure_json(figures[0], key->flags),
				 figure_json(figures[1], key->flags));
	case KEY_OBJECT:
		return keys_save(key->keys, object + key->offset, kind);
	default:
		return items_json(key, member_of(struct any_list, object, key), kind);
	}
}

json_t *keys_save(const struct key *keys, const void *object, u32 kind)
{
	bool written = true;
	json_t *saved;

	if (!*keys->name)
		return value_json(keys, object, kind);
	saved = json_object();
	for (const struct key *key = keys; key->name; key++) {
		if (!(key->flags & FOLLOWS))
			written = (!key->kinds || key->kinds >> kind & 1) &&
				  !(key->flags & OPTIONAL && is_missing(key, object));
		if (written)
			json_object_set_new(saved, key->name, value_json(key, object, kind));
	}
	return saved;
}

double keys_figure(const json_t *value)
{
	return json_is_number(value) ? json_number_value(value) : NAN;
}

static u64 size_of(const json_t *value)
{
	return keys_figure(value) > 0 ? (u64)fmin(keys_figure(value), MAX_SIZE) : 0;
}

/* A word that this version does not know counts as missing. */
static u32 words_of(const struct key *key, const json_t *value)
{
	const json_t *word;
	u32 found = 0;
	size_t i;

	for (u32 n = 0; key->words[n]; n++) {
		if (!g_strcmp0(json_string_value(value), key->words[n]) && !(key->flags & BITS))
			return n;
		json_array_foreach(key->flags &BITS ? value : NULL, i, word)
			found |= !g_strcmp0(json_string_value(word), key->words[n]) << n;
	}
	return found;
}

static void *item_of(const struct key *key, const json_t *value, struct pool *pool)
{
	void *item;

	if (!key->keys)
		return (void *)(json_string_value(value) ?: "");
	item = pool_keep(pool, g_malloc0(key->item_size));
	keys_load(key->keys, item, value, pool);
	return item;
}

static struct any_list items_of(const struct key *key, const json_t *value, struct pool *pool)
{
	struct any_list list = {};
	const char *name;
	json_t *item;
	size_t i;

	json_array_foreach(key->type == KEY_MAP ? NULL : value, i, item)
		list_push(pool, &list, item_of(key, item, pool));
	if (key->type == KEY_MAP) {
		json_object_foreach((json_t *)value, name, item)
			*(const char **)list_push(pool, &list, item_of(key, item, pool)) = name;
	}
	return list;
}

static void load_value(const struct key *key, void *object, const json_t *value, struct pool *pool)
{
	const char *text = json_string_value(value) ?: "";
	double *figures = object + key->offset;

	switch (key->type) {
	case KEY_BOOL:
		member_of(bool, object, key) = json_is_true(value);
		break;
	case KEY_U32:
		member_of(u32, object, key) = key->words ? words_of(key, value) :
							   ll_min(size_of(value), U32_MAX);
		break;
	case KEY_U64:
		member_of(u64, object, key) = key->flags & EXACT ? json_integer_value(value) :
								   size_of(value);
		break;
	case KEY_FIGURE:
		*figures = keys_figure(value);
		break;
	case KEY_TEXT:
		member_of(const char *, object,
			  key) = *text || !(key->flags & (OPTIONAL | NULLABLE)) ? text : NULL;
		break;
	case KEY_INTERVAL:
		figures[0] = keys_figure(json_object_get(value, "median"));
		figures[1] = keys_figure(json_object_get(value, "low"));
		figures[2] = keys_figure(json_object_get(value, "high"));
		break;
	case KEY_PAIR:
		figures[0] = keys_figure(json_array_get(value, 0));
		figures[1] = keys_figure(json_array_get(value, 1));
		break;
	case KEY_OBJECT:
		keys_load(key->keys, object + key->offset, value, pool);
		break;
	default:
		member_of(struct any_list, object, key) = items_of(key, value, pool);
	}
}

void keys_load(const struct key *keys, void *object, const json_t *value, struct pool *pool)
{
	for (const struct key *key = keys; key->name; key++)
		load_value(key, object, *key->name ? json_object_get(value, key->name) : value,
			   pool);
}
