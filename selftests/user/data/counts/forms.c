/*
 * Each field's name ends with the reads and writes that it must get, as in r2w1. One that ends with
 * "never" must be reported as untouched, and no other.
 */
#include <errno.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ONCE(x) (*(volatile __typeof__(x) *)&(x))
#define CHECK(condition) do { if (!(condition)) exit(__LINE__); } while (0)

struct point { int x_r2w1, y_r1w0; };

struct plain {
	int step_r3w3, choice_r1w0, skipped_never, size_never, once_r1w1, generic_r1w0;
	int other_arm_never, elvis_r1w0, length_r1w1, block_r1w0, passed_r0w0, index_r1w0;
	int array_r3w2[4];
	char text_r1w1[8];
	struct point pos;
	union { int whole_r1w2; char part; };
	unsigned bits_r2w2 : 3, more_bits : 5;
	struct plain *next_r1w1;
};

static void take(int *pointer) { (void)pointer; }

static int expressions(struct plain *p)
{
	static const size_t offset = (size_t)&((struct plain *)0)->size_never;
	__typeof__(p->size_never) sum = sizeof(p->size_never) + offset + __builtin_constant_p(p->size_never);

	p->step_r3w3++, --p->step_r3w3, (*p).step_r3w3 += 2;
	sum += p->choice_r1w0 && p->skipped_never;
	ONCE(p->once_r1w1) = ONCE(p->once_r1w1) + 1;
	sum += _Generic(p->size_never, int: p->generic_r1w0 + 0, default: p->other_arm_never + 0);
	sum += p->elvis_r1w0 ?: 2;
	p->length_r1w1 = 2;
	{
		int variable[p->length_r1w1];

		sum += sizeof(variable) + ({ int inner = p->block_r1w0; inner; });
	}
	take(&p->passed_r0w0);
	p->array_r3w2[p->index_r1w0] = *p->array_r3w2 + *(p->array_r3w2 + 1);
	p->array_r3w2[2]++;
	strcpy(p->text_r1w1, "a");
	sum += strlen(p->text_r1w1);
	(&p->pos)->x_r2w1++;
	{
		struct point copy = p->pos;

		(void)&copy;
	}
	p->part = 1, p->whole_r1w2 |= 2;
	p->bits_r2w2 = 1, p->more_bits++;
	CHECK(p->bits_r2w2 - 2 < 0);
	p->next_r1w1 = p;
	return sum + (p->next_r1w1 == p);
}

struct copied { int a_r5w14, b_r5w13; };

static void copies(struct copied *a, size_t n)
{
	memset(a, 0, n * sizeof(*a));
	memcpy(a, a + 4, 4 * sizeof(*a));
	a[0] = a[1];
	memset(a, 0, sizeof(int));
}

struct value { int a_r3w3, b_r2w1; };

static struct value make(void)
{
	register struct value made = { 0, 0 };

	made.a_r3w3 = 1;
	return made;
}

static int values(void)
{
	struct value v;

	v = make();
	return make().a_r3w3;
}

struct shared { atomic_int c11_r3w3; int builtin_r3w2; };

static void atomics(struct shared *s)
{
	atomic_store(&s->c11_r3w3, 1);
	atomic_fetch_add(&s->c11_r3w3, 1);
	s->c11_r3w3++;
	CHECK(atomic_load(&s->c11_r3w3) == 3);
	__sync_fetch_and_add(&s->builtin_r3w2, 1);
	__atomic_add_fetch(&s->builtin_r3w2, 1, __ATOMIC_RELAXED);
	CHECK(__atomic_load_n(&s->builtin_r3w2, __ATOMIC_RELAXED) == 2);
}

struct element { int key_r100w100, cold_never; };
struct table { int nr_r101w1; struct element elements_r0w0[1000]; };
struct __attribute__((packed)) tail { char tag_r0w1; int odd_r1w1; char text[]; };
struct hashed { int seen_r0w1, bytes_r0w0; };

static int tables(struct table *t, struct tail *tail, struct hashed *h)
{
	int i;

	t->nr_r101w1 = 100;
	for (i = 0; i < t->nr_r101w1; i++)
		t->elements_r0w0[i].key_r100w100++;
	tail->tag_r0w1 = tail->text[0];
	tail->odd_r1w1++;
	h->seen_r0w1 = 1;
	return ((unsigned char *)h)[5];
}

struct flow {
	int before_r10w10, after_r5w5, duff_r7w7, label_r3w3, test_r4w0, found_r300000w0;
	int old_r1w0, inline_r1w0, named_r9w9;
};

static jmp_buf back;

static void leave(int i) { if (i & 1) longjmp(back, 1); }

int old_style(f) struct flow *f; { return f->old_r1w0; }

inline int external(struct flow *f) { return f->inline_r1w0; }
extern int external(struct flow *f);

static inline __attribute__((always_inline)) int is_last(const struct flow *f, int i)
{
	return f->found_r300000w0 + i == 2;
}

static int search(struct flow *f)
{
	for (int i = 0;; i++)
		if (is_last(f, i))
			return i;
}

static const char *named(struct flow *f)
{
	f->named_r9w9++;
	return __func__;
}

static void jumps(struct flow *f)
{
	static int i;
	int n = 4;

	for (i = 0; i < 10; i++) {
		if (setjmp(back))
			continue;
		f->before_r10w10++;
		leave(i);
		f->after_r5w5++;
	}
	switch (n & 4) {
		do {
			f->duff_r7w7++;
	case 4:
			f->duff_r7w7++;
		} while (--n);
	}
again:
	if (++f->label_r3w3 < 3)
		goto again;
	for (n = 0; n < 3 + f->test_r4w0; n++)
		;
	for (n = 0; n < 100000; n++)
		CHECK(search(f) == 2);
	for (n = 0; n < 9; n++)
		CHECK(*named(f) == 'n');
	CHECK(old_style(f) == external(f));
}

int main(void)
{
	errno = 77;
	expressions(calloc(1, sizeof(struct plain)));
	copies(calloc(8, sizeof(struct copied)), 8);
	values();
	atomics(calloc(1, sizeof(struct shared)));
	tables(calloc(1, sizeof(struct table)), calloc(1, 20), calloc(1, sizeof(struct hashed)));
	jumps(calloc(1, sizeof(struct flow)));
	CHECK(errno == 77);
	return 0;
}
