/* Heat spreads along the edges of a mesh whose vertices are numbered in no order. */
#include <stdio.h>
#include <stdlib.h>

#define SIDE 600
#define VERTICES (SIDE * SIDE)

struct vertex {
	double pos[3];
	double normal[3];
	float heat;
	float uv[2];
	int material;
	float flow;
};

struct edge {
	int from, to;
};

static struct vertex *vertices;
static struct edge edges[2 * VERTICES];
static int numbers[VERTICES];

static void build(void)
{
	for (int i = 0; i < VERTICES; i++) {
		int j = rand() % (i + 1);

		numbers[i] = numbers[j];
		numbers[j] = i;
	}
	for (int i = 0; i < VERTICES; i++) {
		int v = numbers[i];

		vertices[v].pos[0] = i % SIDE;
		vertices[v].pos[1] = i / SIDE;
		vertices[v].normal[2] = 1;
		vertices[v].heat = rand() % 100;
		edges[2 * i] = (struct edge){ v, numbers[(i + 1) % VERTICES] };
		edges[2 * i + 1] = (struct edge){ v, numbers[(i + SIDE) % VERTICES] };
	}
}

static void diffuse(void)
{
	for (int e = 0; e < 2 * VERTICES; e++) {
		int from = edges[e].from, to = edges[e].to;
		float difference = vertices[from].heat - vertices[to].heat;

		vertices[from].flow -= difference;
		vertices[to].flow += difference;
	}
	for (int v = 0; v < VERTICES; v++) {
		vertices[v].heat += 0.1f * vertices[v].flow;
		vertices[v].flow = 0;
	}
}

int main(void)
{
	int hottest = 0;

	vertices = calloc(VERTICES, sizeof(*vertices));
	if (!vertices)
		return 1;
	build();
	for (int step = 0; step < 80; step++)
		diffuse();
	for (int v = 0; v < VERTICES; v++)
		if (vertices[v].heat > vertices[hottest].heat)
			hottest = v;
	printf("%f at %g, %g\n", vertices[hottest].heat, vertices[hottest].pos[0],
	       vertices[hottest].pos[1]);
	free(vertices);
	return 0;
}
