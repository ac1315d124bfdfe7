CFLAGS ?= -O2 -g -Wall
LDLIBS = -pthread

churn: churn.c
