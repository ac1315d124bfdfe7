/* SPDX-License-Identifier: GPL-2.0 */
/* Estimates the misses of a long logged order, which may have phases and so is sampled all along. */
#ifndef MODEL_LOGGED_H
#define MODEL_LOGGED_H

#include "model/geometry.h"
#include "model/stream.h"

/* False if no sample would be both quick and close. */
bool logged_estimate(const struct stream *stream, const struct level *level, u64 *misses);

#endif
