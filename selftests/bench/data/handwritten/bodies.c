// SPDX-License-Identifier: GPL-2.0
/* The loops of docs/examples/bodies.c, written by hand for each layout. */
struct hot {
	vec2 position, velocity;
	float spin, inverse_mass;
};

struct block {
	float x[LANES], y[LANES];
	char label[LANES][40];
	vec2 velocity[LANES];
	void *owner[LANES];
	float force[2][LANES];
	double times[2][LANES];
	float spin[LANES];
	int counts[2][LANES];
	float extent[LANES][4];
	float inverse_mass[LANES];
};

/* Each of X, VELOCITY, SPIN and MASS names that field of a record, by its number. */
#define COLLIDE(X, VELOCITY, SPIN, MASS)                                                  \
	for (unsigned long k = 0; k < n; k += 2) {                                        \
		unsigned long a = index[k], b = index[k + 1];                             \
		vec2 before = VELOCITY(a);                                                \
		float turn = SPIN(a) + (X(a) - X(b)) * MASS(a) * MASS(b) * 1e-6f;         \
		float other = SPIN(b);                                                    \
                                                                                          \
		VELOCITY(a) = mix(before, VELOCITY(b), 0.25f);                            \
		SPIN(a) += (other - SPIN(a)) * 0.25f;                                     \
		VELOCITY(b) = mix(VELOCITY(b), before, 0.25f);                            \
		SPIN(b) += (turn - SPIN(b)) * 0.25f;                                      \
	}

#define S_X(i) p[i].position.x
#define S_VELOCITY(i) p[i].velocity
#define S_SPIN(i) p[i].spin
#define S_MASS(i) p[i].inverse_mass

#define STRUCT_LOOPS(type)                                                                     \
	static void integrate_##type(struct type *p, unsigned long n)                          \
	{                                                                                      \
		for (unsigned long i = 0; i < n; i++) {                                        \
			p[i].position.x += p[i].velocity.x * 0.01f;                            \
			p[i].position.y += p[i].velocity.y * 0.01f;                            \
		}                                                                              \
	}                                                                                      \
	static void collide_##type(struct type *p, const unsigned int *index, unsigned long n) \
	{                                                                                      \
		COLLIDE(S_X, S_VELOCITY, S_SPIN, S_MASS)                                       \
	}

STRUCT_LOOPS(body)
STRUCT_LOOPS(hot)

static void integrate_columns(float *restrict x, float *restrict y, const vec2 *restrict velocity,
			      unsigned long n)
{
	for (unsigned long i = 0; i < n; i++) {
		x[i] += velocity[i].x * 0.01f;
		y[i] += velocity[i].y * 0.01f;
	}
}

static void integrate_blocks(struct block *p, unsigned long n)
{
	EACH_LANE((p[b].x[l] += p[b].velocity[l].x * 0.01f, p[b].y[l] += p[b].velocity[l].y * 0.01f));
}

#define C_X(i) x[i]
#define C_VELOCITY(i) velocity[i]
#define C_SPIN(i) spin[i]
#define C_MASS(i) mass[i]

static void collide_columns(const float *restrict x, vec2 *restrict velocity, float *restrict spin,
			    const float *restrict mass, const unsigned int *index, unsigned long n)
{
	COLLIDE(C_X, C_VELOCITY, C_SPIN, C_MASS)
}

#define B_X(i) p[(i) / LANES].x[(i) % LANES]
#define B_VELOCITY(i) p[(i) / LANES].velocity[(i) % LANES]
#define B_SPIN(i) p[(i) / LANES].spin[(i) % LANES]
#define B_MASS(i) p[(i) / LANES].inverse_mass[(i) % LANES]

static void collide_blocks(struct block *p, const unsigned int *index, unsigned long n)
{
	COLLIDE(B_X, B_VELOCITY, B_SPIN, B_MASS)
}

VOID_KERNEL(integrate_aos, integrate_body(AT(0), n))
VOID_KERNEL(integrate_split, integrate_hot(AT(0), n))
VOID_KERNEL(integrate_soa, integrate_columns(AT(0), AT(1), AT(3), n))
VOID_KERNEL(integrate_aosoa16, integrate_blocks(AT(0), n))
VOID_KERNEL(collide_aos, collide_body(AT(0), index, n))
VOID_KERNEL(collide_split, collide_hot(AT(0), index, n))
VOID_KERNEL(collide_soa, collide_columns(AT(0), AT(3), AT(9), AT(13), index, n))
VOID_KERNEL(collide_aosoa16, collide_blocks(AT(0), index, n))
