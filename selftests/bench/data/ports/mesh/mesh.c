/* Heat spreads along the edges of a mesh whose vertices are numbered in no order. */
#include <stdio.h>
#include <stdlib.h>

#define SIDE 600
#define VERTICES (SIDE * SIDE)

struct vertex {
	double pos[3];
	double normal[3];
	float uv[2];
	int material;
};

struct state {
	float heat;
	float flow;
};

struct edge {
	int from, to;
};

static struct vertex *vertices;
static struct state *states;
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
		states[v].heat = rand() % 100;
		edges[2 * i] = (struct edge){ v, numbers[(i + 1) % VERTICES] };
		edges[2 * i + 1] = (struct edge){ v, numbers[(i + SIDE) % VERTICES] };
	}
}

static void diffuse(void)
{
	for (int e = 0; e < 2 * VERTICES; e++) {
		int from = edges[e].from, to = edges[e].to;
		float difference = states[from].heat - states[to].heat;

		states[from].flow -= difference;
		states[to].flow += difference;
	}
	for (int v = 0; v < VERTICES; v++) {
		states[v].heat += 0.1f * states[v].flow;
		states[v].flow = 0;
	}
}

int main(void)
{
	int hottest = 0;

	vertices = calloc(VERTICES, sizeof(*vertices));
	states = calloc(VERTICES, sizeof(*states));
	if (!vertices || !states)
		return 1;
	build();
	for (int step = 0; step < 80; step++)
		diffuse();
	for (int v = 0; v < VERTICES; v++)
		if (states[v].heat > states[hottest].heat)
			hottest = v;
	printf("%f at %g, %g\n", states[hottest].heat, vertices[hottest].pos[0],
	       vertices[hottest].pos[1]);
	free(states);
	free(vertices);
	return 0;
}
