#ifndef ACCOUNTS_H
#define ACCOUNTS_H

struct account {
	unsigned int number;
	char holder[48];
	char address[96];
	int year_opened;
	long balance;		/* cents */
	struct account *next;	/* in its bucket */
};

struct account *account_open(unsigned int number, const char *holder, long balance);
struct account *account_find(unsigned int number);
void accounts_report(void);
void accounts_close(void);

#endif
