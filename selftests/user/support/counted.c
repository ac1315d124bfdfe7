// SPDX-License-Identifier: GPL-2.0
#include "counted.h"
#include "profile/counts.h"

const char *counted_source(const char *name)
{
	/* The first call comes before the test leaves the top of the tree. */
	static char *top;

	top = top ?: g_get_current_dir();
	return program_read(phrase("%s/selftests/user/data/counts/%s", top, name));
}

struct profile *counted_profile(const char *build, const char *command)
{
	struct result *result = pool_array(pool_scratch(), struct result, 1);
	struct project *project = program_open(build, command);
	struct facts *facts;

	if (facts_read(project, &facts) || counts_gather(facts, result))
		g_error("the program's accesses cannot be counted");
	study_clear(project->study);
	return &result->profile;
}

struct profile_record *counted_record(const struct profile *profile, const char *name)
{
	struct profile_record *record = list_with(profile->records, name, name);

	if (!record)
		g_error("the profile has no record called %s", name);
	return record;
}
