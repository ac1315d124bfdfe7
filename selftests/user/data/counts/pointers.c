/* Accesses through pointers to members. The names give the counts, as in forms.c. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct one { int v_r1w1, w_r0w1; };

struct body {
	struct one nested;
	int other_file_r2w2, twice_removed_r1w1, local_r1w1;
	double vector_r3w3[3];
	int sometimes_r0w0;
	char gap_never;
	int after_return_r0w0;
	char hole_never;
	float x_r1w0, y_r0w0, z_r0w0;
	int id_never, scanned_r0w1, next_never;
	char text_r1w0[4];
	long stepped_r0w0, stepped_to_r0w0;
	int in_size_r1w0, last_never;
};

void bump(int *n);

static void bump_one(struct one *one) { one->v_r1w1++, one->w_r0w1 = 0; }
static void hand_on(int *n) { bump(n); }
static void scale(double v[3]) { for (int k = 0; k < 3; k++) v[k] *= 2; }
static void maybe(int *n, int really) { if (really) *n = 1; }
static void unless(int *n, int leave) { if (leave) return; *n = 1; }
static float sum(const float *v) { return v[0] + v[1] + v[2]; }
static long second(long *p) { p++; return *p; }
static int sized(int *p) { return sizeof(*p) + *p; }

struct tail { int before_never, from_r0w1; char rest_r0w0; };
struct raw { int read_r1w0, filled_r0w0; };
struct base { int kind_r0w1; };
struct derived { int kind_r0w0, own_r0w1; };
union either { struct base base; struct derived derived; };

int main(int argc, char **argv)
{
	struct body *b = calloc(1, sizeof(*b));
	struct tail *tail = calloc(1, sizeof(*tail));
	union either *either = calloc(1, sizeof(*either));
	void *bytes = malloc(64);
	int *local = &b->local_r1w1;

	*(volatile int *)local += 1;
	bump_one(&b->nested);
	bump(&b->other_file_r2w2);
	bump(argc ? &b->other_file_r2w2 : &b->id_never);
	hand_on(&b->twice_removed_r1w1);
	scale(b->vector_r3w3);
	maybe(&b->sometimes_r0w0, 0);
	unless(&b->after_return_r0w0, 1);
	sscanf("1", "%d", &b->scanned_r0w1);
	printf("%s", b->text_r1w0);
	memset(&tail->from_r0w1, 0, 5 * argc);
	memset(bytes, 0, 2 * sizeof(struct raw));
	either->base.kind_r0w1 = 1;
	either->derived.own_r0w1 = 1;
	return sum(&b->x_r1w0) + second(&b->stepped_r0w0) + sized(&b->in_size_r1w0) - sizeof(int) +
	       ((struct raw *)bytes)->read_r1w0;
}
