CFLAGS ?= -O2 -g -Wall

sim: main.o world.o motion.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

main.o world.o motion.o: world.h

clean:
	rm -f sim *.o
