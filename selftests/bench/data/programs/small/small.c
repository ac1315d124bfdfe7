/*
 * Nothing to gain, though nearly all the time goes to a record with cold fields: the records fit
 * in L1, and each division waits for the last.
 */
#include <stdio.h>
#include <stdlib.h>

#define STAGES 64

struct stage {
	double gain;
	char label[40];
	double offset;
};

int main(void)
{
	struct stage *stages = calloc(STAGES, sizeof(*stages));
	double signal = 1;

	if (!stages)
		return 1;
	for (int i = 0; i < STAGES; i++) {
		stages[i].gain = 2 + i;
		stages[i].offset = 1 + i % 3;
		stages[i].label[0] = 'a' + i % 26;
	}
	for (int pass = 0; pass < 150000; pass++)
		for (int i = 0; i < STAGES; i++)
			signal = stages[i].gain / (signal + stages[i].offset);
	printf("%s %f\n", stages[STAGES - 1].label, signal);
	free(stages);
	return 0;
}
