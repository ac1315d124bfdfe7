CFLAGS ?= -O2 -g -Wall

mesh: mesh.c
