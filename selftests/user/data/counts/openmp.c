/* As in forms.c, a field's name has its counts. */
struct body { int for_r1000w1000, collapsed_r1000w1000, simd_r1000w1000, inner_r1000w1000,
	      even_r50000w50000, unrolled_r1000w1000; };
struct sums { int atomic_r1000w1000, single_r1w1, section_r0w2; };

static struct body bodies[1000];
static struct sums sums;

static void step(struct body *body) { body->for_r1000w1000++; }

int main(void)
{
	int i, j;

#pragma omp parallel for default(none) shared(bodies, sums) num_threads(2)
	for (i = 0; i < 1000; i++) {
		step(&bodies[i]);
#pragma omp atomic
		sums.atomic_r1000w1000++;
	}
#pragma omp parallel num_threads(2)
	{
#pragma omp for collapse(2)
		for (i = 0; i < 10; i++)
			for (j = 0; j < 100; j++)
				bodies[100 * i + j].collapsed_r1000w1000++;
#pragma omp single
		sums.single_r1w1++;
#pragma omp for
		for (i = 0; i < 10; i++)
			for (int k = 0; k < 100; k++)
				bodies[100 * i + k].inner_r1000w1000++;
#pragma omp sections
		{
#pragma omp section
			sums.section_r0w2 = 1;
#pragma omp section
			for (int k = 0; k < 1; k++)
				sums.section_r0w2 = 1;
		}
	}
#pragma omp simd
	for (i = 0; i < 1000; i++)
		bodies[i].simd_r1000w1000++;
	for (j = 0; j < 100; j++) {
#pragma omp simd
		for (i = 0; i < 1000; i++) {
			if (i & 1)
				continue;
			bodies[i].even_r50000w50000++;
		}
	}
	for (j = 0; j < 1; j++)
#pragma GCC unroll 4
		for (i = 0; i < 1000; i++)
			bodies[i].unrolled_r1000w1000++;
	return 0;
}
