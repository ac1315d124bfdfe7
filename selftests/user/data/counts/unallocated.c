/* Records whose number only their addresses can tell. */
#include <stdlib.h>

#define COUNT 20000

struct link { struct link *next; };
struct task { char name[40]; struct link link; };
struct pushed { int a, b, c; };
struct few { int a; };
struct holder { char pad[100]; struct few few; };

static char *vector;
static size_t nr, room;

static void *push(size_t size)
{
	if (nr == room)
		vector = realloc(vector, (room = 2 * room + 8) * size);
	return vector + nr++ * size;
}

static struct link *cursors[2];

static void walk(struct link *first, int level)
{
	for (cursors[level] = first; cursors[level];)
		cursors[level] = cursors[level]->next;
}

int main(void)
{
	static struct task *tasks[COUNT];
	struct link *first = NULL;
	volatile long sum = 0;

	for (int i = 0; i < COUNT; i++)
		tasks[i] = calloc(1, sizeof(struct task));
	for (int i = 0; i < COUNT; i++) {
		struct link *link = &tasks[i * 7919 % COUNT]->link;

		link->next = first;
		first = link;
		((struct pushed *)push(sizeof(struct pushed)))->a = i;
	}
	for (int pass = 0; pass < 20; pass++) {
		for (struct link *link = first; link; link = link->next)
			sum++;
		for (int i = 0; i < COUNT; i++)
			sum += ((struct pushed *)vector)[i].a;
	}
	walk(first, 1);
	for (int i = 0; i < 5; i++) {
		struct few *few = &((struct holder *)calloc(1, sizeof(struct holder)))->few;

		few->a = i;
	}
	return 0;
}
