// SPDX-License-Identifier: GPL-2.0
#include "abi.h"
#include "settings.h"
#include "words.h"

/* Fills in the new text of @id in @staged, which the caller frees whatever the outcome. */
static int stage_text(struct ll_settings *staged, enum ll_setting id, const char *bytes, size_t len,
		      struct ll_error *error)
{
	bool appends = ll_setting_rows[id].list && len && bytes[0] == '+';
	const char *old = appends ? ll_setting_text(staged->texts, id) : "";
	size_t kept = strlen(old);
	char *text = ll_calloc(kept + len + 1, 1);
	int ret;

	staged->texts[id] = text;
	if (!text)
		return ll_no_memory(error);
	if (!appends)
		return ll_words_copy(text, bytes, len, error);

	if (kept + len > LL_MAX_LIST_BYTES)
		return ll_fail(error, -EINVAL, "a list takes at most %d bytes", LL_MAX_LIST_BYTES);
	memcpy(text, old, kept);
	ret = ll_words_copy(text + kept, bytes, len, error);
	if (ret)
		return ret;
	/* The plus becomes the space between the old words and the new, if there are both. */
	if (text[kept + 1] == ' ')
		memmove(text + kept, text + kept + 1, strlen(text + kept));
	text[kept] = text[kept + 1] ? ' ' : '\0';
	if (*text == ' ')
		memmove(text, text + 1, strlen(text));
	return 0;
}

/* Drops the settings after @id that no longer apply. */
static int make_consistent(struct ll_settings *staged, enum ll_setting id, struct ll_error *error)
{
	u32 nr = LL_NR_SETTINGS;
	enum ll_setting culprit;
	struct ll_job *job;
	int ret;

	/* Initial values go with anything. */
	while (!staged->texts[nr - 1])
		nr--;
	while ((ret = ll_job_new(&job, staged->texts, nr, &culprit, error))) {
		if (ret != -EINVAL || culprit <= id || !staged->texts[culprit])
			return ret;
		staged->texts[culprit] = NULL;
	}
	staged->timeout = job->timeout;
	ll_job_delete(job);
	return 0;
}

int ll_settings_set(struct ll_settings *settings, enum ll_setting id, const char *bytes, size_t len,
		    struct ll_error *error)
{
	struct ll_settings staged = *settings;
	int ret;

	ret = stage_text(&staged, id, bytes, len, error);
	if (!ret)
		ret = make_consistent(&staged, id, error);
	if (ret) {
		ll_free(staged.texts[id]);
		return ret;
	}

	for (u32 i = 0; i < LL_NR_SETTINGS; i++)
		if (settings->texts[i] != staged.texts[i])
			ll_free(settings->texts[i]);
	*settings = staged;
	return 0;
}

void ll_settings_reset(struct ll_settings *settings)
{
	for (u32 i = 0; i < LL_NR_SETTINGS; i++)
		ll_free(settings->texts[i]);
	*settings = (struct ll_settings){};
}
