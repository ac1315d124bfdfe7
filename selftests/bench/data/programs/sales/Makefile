CFLAGS ?= -O2 -g -Wall

sales: sales.c
