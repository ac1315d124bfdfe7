/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a hand-written loop callable as layoutlab's own are, on the same memory. */
#define LANES 16

/* The first block of the group that holds field number @field. */
#define AT(field) ((void *)span->base[field])

/* Defines LOOP_LAYOUT, which makes @call once a pass. That sees `n` and `index`. */
#define KERNEL(name, sum_type, call)                                                     \
	__attribute__((visibility("default"))) unsigned long long name(                  \
		const struct ll_span *span, unsigned long long sink)                     \
	{                                                                                \
		const unsigned int *index = span->index;                                 \
		unsigned long n = span->last;                                            \
		sum_type sum = sink;                                                     \
                                                                                         \
		for (unsigned long pass = span->passes; pass; pass--) {                  \
			call;                                                            \
			__asm__ __volatile__("" : : "r"(index) : "memory");              \
		}                                                                        \
		return sum;                                                              \
	}

#define VOID_KERNEL(name, call) KERNEL(name, unsigned long long, call)

/* Runs @statement for lane `l` of block `b`, over `n` records. */
#define EACH_LANE(statement)                                 \
	do {                                                 \
		unsigned long b = 0;                         \
                                                             \
		for (; b < n / LANES; b++)                   \
			for (int l = 0; l < LANES; l++)      \
				statement;                   \
		for (unsigned long l = 0; l < n % LANES; l++) \
			statement;                           \
	} while (0)

/* Results are summed as layoutlab sums them: a floating-point sum would make a slower peer. */
static inline unsigned int float_bits(float value)
{
	unsigned int bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline unsigned long long double_bits(double value)
{
	unsigned long long bits;

	__builtin_memcpy(&bits, &value, sizeof(bits));
	return bits;
}
