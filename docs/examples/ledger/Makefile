CFLAGS ?= -O2 -g -Wall

ledger: main.o accounts.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

main.o accounts.o: accounts.h

clean:
	rm -f ledger *.o
