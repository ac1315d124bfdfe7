CFLAGS ?= -O2 -g -Wall

tree: tree.c
