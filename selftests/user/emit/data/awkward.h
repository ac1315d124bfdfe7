/* SPDX-License-Identifier: GPL-2.0 */
#include <stdbool.h>

struct __attribute__((packed)) awkward {
	bool get;
	int len, free;
	short index;
	int low : 3;
	unsigned int : 2;
	unsigned long long wide : 50;
	bool on : 1;
	union {
		double real;
		char text[11];
	};
	struct {
		float x, y;
	} pos;
	float pos_x;
	unsigned char scale;
	void (*call)(int);
};
