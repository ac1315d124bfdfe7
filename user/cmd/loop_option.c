// SPDX-License-Identifier: GPL-2.0
/* The argument of --loop: a name, and then KEY=VALUE after each comma. */
#include "cmd/options.h"

/* The member that the key at the start of @text sets, or NULL. */
static const char **member_at(struct loop_request *request, const char *text)
{
	return g_str_has_prefix(text, "weight=") ? &request->weight :
	       g_str_has_prefix(text, "order=")	 ? &request->order :
	       g_str_has_prefix(text, "thread=") ? &request->thread :
	       g_str_has_prefix(text, "read=")	 ? &request->reads :
	       g_str_has_prefix(text, "write=")	 ? &request->writes :
	       g_str_has_prefix(text, "atomic=") ? &request->atomics :
						   NULL;
}

/* Cuts the name, which is a copy of @text, at its keys. Only a path may hold a comma. */
static int split(struct diagnostics *diagnostics, struct loop_request *request, const char *text)
{
	bool in_path = false;

	for (char *comma = strchr(request->name, ','); comma; comma = strchr(comma + 1, ',')) {
		const char *key = comma + 1, **member = member_at(request, key);
		int key_len = (int)strcspn(key, "=") + 1;

		if (!member && in_path)
			continue;
		if (!member)
			return bad_input(
				diagnostics,
				phrase("--loop '%s': '%.*s' is none of weight=, order=, thread=, read=, write= and atomic=",
				       text, (int)strcspn(key, ","), key),
				"Join fields with +, as in read=a+b.");
		if (*member)
			return bad_input(diagnostics,
					 phrase("--loop '%s' has %.*s twice", text, key_len, key));
		*comma = '\0';
		*member = key + key_len;
		in_path = g_str_has_prefix(key, "order=file:");
	}
	if (!*request->name || member_at(request, request->name))
		return bad_input(diagnostics, phrase("--loop '%s' has no name", text),
				 "Start with one, as in scan,read=x.");
	return 0;
}

int option_loop(const struct option_use *use)
{
	struct loop_requests *requests = use->slot;

	return split(use->diagnostics,
		     list_add_new(use->pool, *requests, pool_printf(use->pool, "%s", use->text)),
		     use->text);
}
