/* SPDX-License-Identifier: GPL-2.0 */
/* Where diagnostics become text. */
#ifndef CMD_MESSAGES_H
#define CMD_MESSAGES_H

#include "base/diagnostics.h"

/* A struct diagnostics.notify that prints on standard error. */
void messages_print(void *unused, const struct diagnostic *entry);

#endif
