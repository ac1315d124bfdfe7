// SPDX-License-Identifier: GPL-2.0
/* The loops of docs/examples/particles.c, written by hand for each layout. */
struct hot {
	struct vec3 pos, vel;
	float mass;
};

struct block {
	float x[LANES], y[LANES], z[LANES], vx[LANES], vy[LANES], vz[LANES];
	float mass[LANES], charge[LANES];
	char name[LANES][24];
	unsigned long id[LANES];
};

#define STRUCT_LOOPS(type)                                                  \
	static void drift_##type(struct type *p, unsigned long n)           \
	{                                                                   \
		for (unsigned long i = 0; i < n; i++) {                     \
			p[i].pos.x += p[i].vel.x * DT;                      \
			p[i].pos.y += p[i].vel.y * DT;                      \
			p[i].pos.z += p[i].vel.z * DT;                      \
		}                                                           \
	}                                                                   \
	static unsigned int mass_##type(const struct type *p, unsigned long n) \
	{                                                                   \
		unsigned int sum = 0;                                       \
                                                                            \
		for (unsigned long i = 0; i < n; i++)                       \
			sum += float_bits(p[i].mass);                       \
		return sum;                                                 \
	}

STRUCT_LOOPS(particle)
STRUCT_LOOPS(hot)

static void drift_columns(float *restrict x, float *restrict y, float *restrict z,
			  const float *restrict vx, const float *restrict vy,
			  const float *restrict vz, unsigned long n)
{
	for (unsigned long i = 0; i < n; i++) {
		x[i] += vx[i] * DT;
		y[i] += vy[i] * DT;
		z[i] += vz[i] * DT;
	}
}

static void drift_blocks(struct block *p, unsigned long n)
{
	EACH_LANE((p[b].x[l] += p[b].vx[l] * DT, p[b].y[l] += p[b].vy[l] * DT,
		   p[b].z[l] += p[b].vz[l] * DT));
}

static unsigned int mass_column(const float *mass, unsigned long n)
{
	unsigned int sum = 0;

	for (unsigned long i = 0; i < n; i++)
		sum += float_bits(mass[i]);
	return sum;
}

static unsigned int mass_blocks(const struct block *p, unsigned long n)
{
	unsigned int sum = 0;

	EACH_LANE(sum += float_bits(p[b].mass[l]));
	return sum;
}

VOID_KERNEL(drift_aos, drift_particle(AT(0), n))
VOID_KERNEL(drift_split, drift_hot(AT(0), n))
VOID_KERNEL(drift_soa, drift_columns(AT(0), AT(1), AT(2), AT(3), AT(4), AT(5), n))
VOID_KERNEL(drift_aosoa16, drift_blocks(AT(0), n))
KERNEL(total_mass_aos, unsigned int, sum += mass_particle(AT(6), n))
KERNEL(total_mass_split, unsigned int, sum += mass_hot(AT(6), n))
KERNEL(total_mass_soa, unsigned int, sum += mass_column(AT(6), n))
KERNEL(total_mass_aosoa16, unsigned int, sum += mass_blocks(AT(6), n))
