CFLAGS ?= -O2 -g -Wall

small: small.c
