/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the files that compilers, libraries and the user's code read, so that -o replaces none. */
#ifndef BUILD_INPUTS_H
#define BUILD_INPUTS_H

#include "build/project.h"
#include "study/experiment.h"

/* Refuses an output that would replace @input. Whoever reads a user's file calls this first. */
int inputs_spare(struct study *study, const char *input);
/* What --cc and --cflags name, and the headers and libraries that those lead to. */
int inputs_spare_flags(struct study *study);
/* The C file @path and its headers. */
int inputs_spare_source(const struct experiment *experiment, const char *path);
/* What this process has mapped at present: debug files that libdw found, and shared libraries. */
int inputs_spare_mapped(struct study *study);

/*
 * These refuse a @path to write, which may be NULL, that is part of the user's program: a makefile or
 * a file that their commands name; and a source or a header of @project.
 */
int inputs_spare_commands(struct study *study, const char *path);
int inputs_spare_project(const struct project *project, const char *path);

/* These bracket the user's code that may load data. The first returns the handle for the second. */
int inputs_watch(struct study *study);
int inputs_spare_watched(struct study *study, int watch, const char *reader);

#endif
