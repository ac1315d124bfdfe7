/* SPDX-License-Identifier: GPL-2.0 */
/* A record with every kind of member. */
#include <stdbool.h>
#include <stdint.h>

typedef struct {
	float x, y, z;
} vec3;

enum kind { ROCK = 2, ICE = 5, GAS = 9, NR_KINDS };

/* Has padding, and is used whole. */
struct stamp {
	char source;
	double when;
};

typedef struct thing {
	char tag;
	/* These share their storage unit with the tag. */
	unsigned int level : 3, awake : 1;
	int tilt : 5;
	vec3 pos;
	struct {
		vec3 low, high;
	} box;
	bool alive;
	enum kind kind;
	struct stamp stamp;
	char name[12];
	short grid[2][3];
	union {
		uint32_t rgba;
		struct {
			uint8_t r, g, b;
			bool lit : 1;
		};
	};
	union {
		float real;
		int32_t bits;
	} pun;
	struct __attribute__((packed)) {
		char pad;
		uint32_t odd;
	} wire;
	long double fine;
	struct thing *next;
	const char *label;
	_Alignas(64) long own_line;
	vec3 corners[2];
} thing_t, *thing_ptr;
