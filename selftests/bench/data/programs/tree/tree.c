/* A search tree of documents by number, whose nodes lie between the texts on the heap. */
#include <stdio.h>
#include <stdlib.h>

#define DOCUMENTS 100000

struct node {
	int key;
	int hits;
	struct node *left, *right;
	char *text;
};

static struct node **place_of(struct node **link, int key)
{
	while (*link && (*link)->key != key)
		link = key < (*link)->key ? &(*link)->left : &(*link)->right;
	return link;
}

static struct node *node_new(int key)
{
	struct node *n = malloc(sizeof(*n));
	size_t size = 40 + key % 400;

	if (!n || !(n->text = malloc(size)))
		exit(1);
	n->key = key;
	n->hits = 0;
	n->left = n->right = NULL;
	snprintf(n->text, size, "document %d", key);
	return n;
}

static void drop(struct node *n)
{
	if (!n)
		return;
	drop(n->left);
	if (n->hits > 22)
		printf("%s: %d\n", n->text, n->hits);
	drop(n->right);
	free(n->text);
	free(n);
}

int main(void)
{
	struct node *root = NULL;

	for (int i = 0; i < 10 * DOCUMENTS; i++) {
		int key = rand() % DOCUMENTS;
		struct node **link = place_of(&root, key);

		if (!*link)
			*link = node_new(key);
		(*link)->hits++;
	}
	drop(root);
	return 0;
}
