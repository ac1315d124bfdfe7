/* Each function goes through its records in the order that it is named after. */
#include <stdlib.h>

#define N 20000

struct item { int x, y, z, pos[3], cold; };
struct node { struct node *next; long value; };
struct tree { struct tree *left, *right; };
struct fixed { int a, b; };
struct growing { long a; };

static struct item *items;
static struct fixed fixed[10 * N];
static int shuffled[N];
long sum;

static void sequential(void)
{
	for (int i = 0; i < N; i++)
		items[i].x += items[i].y;
}

static void stride(void)
{
	for (int i = 0; i < N; i += 4)
		items[i].z++;
}

static void scattered(void)
{
	for (int i = 0; i < N; i++)
		sum += items[shuffled[i]].y;
}

static void nested(void)
{
	for (int i = 0; i < N; i++)
		for (int k = 0; k < 3; k++)
			items[i].pos[k]++;
}

static void small_step(struct item *item);

static void inlined(void)
{
	for (int i = N - 1; i >= 0; i--)
		small_step(&items[i]);
}

__attribute__((noinline)) void late_step(struct item *item);

static void calls_in_sequence(void)
{
	for (int i = 0; i < N; i++)
		late_step(&items[i]);
}

static void calls_at_random(void)
{
	for (int i = 0; i < N; i++)
		late_step(&items[shuffled[i]]);
}

__attribute__((noinline)) void late_step(struct item *item)
{
	item->x++;
	for (int k = 0; k < 3; k++)
		item->pos[k]--;
}

static void chase(struct node *node)
{
	for (struct node *next; node; node = next) {
		next = node->next;
		sum += node->value;
	}
}

static int descend(struct tree *tree)
{
	return tree ? 1 + descend(tree->left) + descend(tree->right) : 0;
}

static void small_step(struct item *item) { item->y += item->z; }

static void *xmalloc(size_t bytes) { return calloc(1, bytes); }

int main(void)
{
	static struct node *nodes[N];
	static struct tree *trees[N];
	struct growing *growing = NULL;

	items = calloc(N, sizeof(*items));
	for (int i = 0; i < N; i++) {
		int j = rand() % (i + 1);

		shuffled[i] = shuffled[j];
		shuffled[j] = i;
		nodes[i] = xmalloc(sizeof(struct node));
		trees[i] = calloc(1, sizeof(struct tree));
		if (!(i & (i - 1)))
			growing = realloc(growing, (i ? 2 * i : 1) * sizeof(*growing));
		growing[i].a = i;
	}
	for (int i = 1; i < N; i++) {
		struct tree *parent = trees[shuffled[(i - 1) / 2]];

		nodes[shuffled[i - 1]]->next = nodes[shuffled[i]];
		*(i & 1 ? &parent->left : &parent->right) = trees[shuffled[i]];
	}
	for (int pass = 0; pass < 50; pass++) {
		sequential(), stride(), scattered(), nested(), inlined();
		calls_in_sequence(), calls_at_random();
		chase(nodes[shuffled[0]]);
		sum += descend(trees[shuffled[0]]);
		for (int i = 0; i < N; i++)
			fixed[i].a++, growing[i].a++;
	}
	/* These come and go, so there are never more than before. */
	for (int i = 0; i < 5 * N; i++) {
		int j = rand() % N;

		free(nodes[j]);
		nodes[j] = malloc(sizeof(*nodes[j]));
	}
	return 0;
}
