// SPDX-License-Identifier: GPL-2.0
/* The loops' helpers come with the headers: only the declaration is needed here. */
#include "awkward.h"

#include "as.h"
#include "bs.h"

#define CHECK(v)                                                                          \
	do {                                                                              \
		static struct v it;                                                       \
		static struct awkward r;                                                  \
                                                                                          \
		r.len = 300000001;                                                        \
		r.pos.x = 2;                                                              \
		r.on = true;                                                              \
		for (int i = 0; i < 70; i++)                                              \
			assert(!v##_push(&it, &r));                                       \
		*v##_get_field(&it, 4) = true;                                            \
		*v##_free_field(&it, 4) = 6;                                              \
		*v##_index(&it, 4) = 7;                                                   \
		*v##_scale_field(&it, 4) = 8;                                             \
		*v##_pos_x_field(&it, 4) = 9;                                             \
		strcpy(*v##_text(&it, 4), "ten");                                         \
		*v##_real(&it, 5) = 11;                                                   \
		v##_set_wide(&it, 4, ~0ULL);                                              \
		v##_scale(&it, 3, 1);                                                     \
		r = v##_get(&it, 4);                                                      \
		assert(r.get && r.free == 6 && r.index == 7 && r.scale == 8);             \
		assert(r.pos_x == 9 && r.pos.x == 7 && !strcmp(r.text, "ten"));           \
		assert(r.wide == (1ULL << 50) - 1 && r.low == -2 && r.on);                \
		assert(v##_get(&it, 5).real == 11 && *v##_len(&it, 5) == r.len);          \
		assert(v##_get_low(&it, 4) == -2 && v##_get_on(&it, 4));                  \
		assert(v##_push_loop(&it) == 70LL * 5 * r.len);                           \
		v##_for_each(&it, p)                                                      \
			assert(*p.index_field == (p.index == 4 ? 7 : 0) && !*p.call);     \
		v##_free(&it);                                                            \
	} while (0)

int main(void)
{
	CHECK(as);
	CHECK(bs);
	return 0;
}
