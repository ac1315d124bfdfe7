/* SPDX-License-Identifier: GPL-2.0 */
/* A program for tune. Its makefile tells it which of its records have been patched. */
#ifndef SUPPORT_TUNED_H
#define SUPPORT_TUNED_H

#include "program.h"

#define TYPES \
	"struct item { char a; double x; char b; };\nstruct other { char a; long n; char b; };\n"
#define MAKEFILE                                                                                   \
	"sim: main.c\n\tcc -O1 -o $@ main.c -DITEM=$$(grep -c 'item { char a; double x' types.h) " \
	"-DOTHER=$$(grep -c 'other { char a; long n' types.h)\n"

/* In @statements, ITEM and OTHER are 1 while those records are unchanged, and 0 once they are not. */
static inline void write_program(const char *statements)
{
	program_write("types.h", TYPES, "Makefile", MAKEFILE, "main.c",
		      phrase("#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n"
			     "#include <sys/syscall.h>\n#include <unistd.h>\n#include \"types.h\"\n"
			     "static struct item items[1000];\nstatic struct other others[1000];\n"
			     "int main(void)\n{\n\tdouble sum = 0;\n"
			     "\tfor (int i = 0; i < 1000; i++)\n"
			     "\t\tsum += (items[i].x += i) + (double)others[i].n++;\n"
			     "\tprintf(\"%%g\\n\", sum);\n\t%s\n\treturn 0;\n}\n",
			     statements));
}

/* For a test that is linked with --wrap=project_run. */
int __real_project_run(struct project *project, struct version *version,
		       const struct launch *launch, struct outcome *outcome);

#endif
