# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Two thousand balls settle in a box, as in the package's demos, which need a display.

kind='physics, CMake, static library'
build='cmake -B b -DCMAKE_BUILD_TYPE=Release -DBUILD_DEMOS=OFF -DBUILD_SHARED=OFF &&
	make -C b && cc -O2 -Iinclude -o b/balls balls.c b/src/libchipmunk.a -lm'
workload='b/balls'

prepare() {
	cat >balls.c <<-'END'
		#include <stdio.h>
		#include <chipmunk/chipmunk.h>

		int main(void)
		{
			cpVect corners[] = { { 0, 2000 }, { 0, 0 }, { 620, 0 }, { 620, 2000 } };
			cpSpace *space = cpSpaceNew();
			cpBody *walls = cpSpaceGetStaticBody(space), *ball = NULL;

			cpSpaceSetGravity(space, cpv(0, -100));
			for (int i = 0; i < 3; i++)
				cpSpaceAddShape(space, cpSegmentShapeNew(walls, corners[i], corners[i + 1], 1));
			for (int i = 0; i < 2000; i++) {
				ball = cpSpaceAddBody(space, cpBodyNew(1, cpMomentForCircle(1, 0, 5, cpvzero)));
				cpBodySetPosition(ball, cpv(10 + i % 50 * 12 + i % 7 * 0.3, 10 + i / 50 * 11));
				cpSpaceAddShape(space, cpCircleShapeNew(ball, 5, cpvzero));
			}
			for (int step = 0; step < 300; step++)
				cpSpaceStep(space, 1.0 / 60);
			printf("%d\n", cpBodyGetPosition(ball).y < 440);
		}
	END
}
