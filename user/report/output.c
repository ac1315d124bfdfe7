// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "report/destination.h"
#include "report/output.h"

int output_check(void)
{
	return destination_check(options.output);
}

int output_text(const char *text, size_t len)
{
	return destination_write(options.output, text, len);
}

int output_result(const json_t *result)
{
	g_autofree char *json = json_dumps(result, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	g_autofree char *text = g_strconcat(json, "\n", NULL);

	return output_text(text, strlen(text));
}
