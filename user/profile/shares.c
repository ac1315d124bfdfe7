// SPDX-License-Identifier: GPL-2.0
/*
 * A record's share is meant as a bound on what its layout could gain. A load that misses holds up
 * the instructions around it, and a compiler mixes a loop's lines freely, so a sample counts for each
 * record that its innermost loop touches, inlined functions included. A sample in code that touches
 * none counts for the records that its caller handed to it, as to free() or qsort(). Two rules then
 * take off what no layout could change. An access costs at most a miss, so a loop cannot be charged
 * more than its accesses allow, and reading a line again costs nothing. And a record that stays in L1,
 * since there are few or since the loop stays on one, is charged only the time that no other is.
 */
#include "profile/shares.h"
#include "profile/regions.h"

/* More than a miss with its page walk takes, and than a hit. */
#define MISS_NS 1000
#define HIT_NS 10
#define RESIDENT_BYTES 4096
/* A loop that comes to each line so often in a pass finds it in L1 nearly always. */
#define MIN_REPEATS 100

/* The time of one record in one loop, by one kind of touch. */
struct account {
	struct profile_record *record;
	/* NULL where the counts have no such loop. */
	struct profile_loop *loop;
	enum touch_kind kind;
	double ns;
	/* See stays_in_l1(); and the most that its accesses could have taken. */
	bool in_l1;
	double most_ns;
};

/* The accounts that a stack counts for, at most one for each record. */
struct charge {
	const struct stack *stack;
	LIST_OF(struct account) accounts;
};

struct ledger {
	struct profile *profile;
	struct pool pool;
	struct regions *regions;
	/* From a name to its record; and from a loop, or else a record, to an account for each kind. */
	GHashTable *records, *accounts;
};

static bool is_shared(const struct profile_record *record)
{
	return record->false_sharing.nr || record->true_sharing.nr;
}

/* In one visit, if each field were on lines of its own. */
static double lines_used(const struct profile_record *record, const struct profile_loop *loop)
{
	double lines = 0;

	for_each(field, record->fields)
		if (names_have(loop->fields, field->core.name))
			lines += ceil((double)field->core.size / LL_LINE_BYTES);
	return lines;
}

static bool is_resident(const struct profile_record *record)
{
	double live = isnan(record->live) && record->placement == PLACEMENT_VARIABLES ?
			      1 :
			      record->live;

	return live * (double)record->size <= RESIDENT_BYTES && !is_shared(record);
}

static bool stays_in_l1(const struct account *account)
{
	const struct profile_loop *loop = account->loop;

	if (is_resident(account->record))
		return true;
	return loop && account->kind == TOUCH_ACCESS && !is_shared(account->record) &&
	       !loop->order && !loop->outside_loops &&
	       loop->accesses >= MIN_REPEATS * loop->passes * lines_used(account->record, loop);
}

static double most_ns(const struct profile_record *record, const struct profile_loop *loop)
{
	double each = is_resident(record) ? HIT_NS : MISS_NS, arrivals;

	if (!loop || is_shared(record))
		return each * (loop ? loop->accesses : record->accesses);
	/* Without a number of passes this is NAN, which fmin() passes over. */
	arrivals = loop->order ? loop->visits : loop->passes;
	return fmin(each * loop->accesses, each * arrivals * lines_used(record, loop) +
						   (loop->writes.nr ? HIT_NS * loop->accesses : 0));
}

static struct profile_loop *loop_around(const struct profile_record *record,
					const struct frame *frame)
{
	struct profile_loop *innermost = NULL;

	for_each(loop, record->loops) {
		if (frame->line < loop->line || frame->line > loop->last_line ||
		    g_strcmp0(loop->file, frame->path))
			continue;
		if (!innermost || innermost->outside_loops ||
		    (!loop->outside_loops && loop->line > innermost->line))
			innermost = loop;
	}
	return innermost;
}

/* Returns whether the search is over. A function's accesses are mostly counted in the loops that call it. */
static bool find_loop(const struct profile_record *record, struct frames frames,
		      struct profile_loop **found)
{
	for_each(frame, frames) {
		struct profile_loop *loop = loop_around(record, frame);

		if (loop && (!*found || loop->accesses > (*found)->accesses))
			*found = loop;
		if (loop && !loop->outside_loops)
			return true;
	}
	return false;
}

static struct account *account_of(struct ledger *ledger, const struct stack *stack,
				  struct profile_record *record, enum touch_kind kind)
{
	struct profile_loop *loop = NULL;
	bool over = find_loop(record, stack->leaf->frames, &loop);
	struct account *accounts;
	void *key;

	for (struct address *const *caller = stack->callers; *caller && !over; caller++)
		over = find_loop(record, (*caller)->frames, &loop);
	key = loop ? (void *)loop : record;
	accounts = g_hash_table_lookup(ledger->accounts, key);
	if (!accounts) {
		accounts = pool_array(&ledger->pool, struct account, NR_TOUCH_KINDS);
		for (u32 i = 0; i < NR_TOUCH_KINDS; i++) {
			accounts[i] = (struct account){ record, loop, i };
			accounts[i].in_l1 = stays_in_l1(&accounts[i]);
			accounts[i].most_ns = most_ns(record, loop);
		}
		g_hash_table_insert(ledger->accounts, key, accounts);
	}
	return &accounts[kind];
}

/* NULL if the profile has no such record, or if such a touch cannot cost it anything. */
static struct profile_record *record_of(const struct ledger *ledger, const struct touch *touch)
{
	struct profile_record *record = g_hash_table_lookup(ledger->records, touch->record->name);

	return record && (touch->kind == TOUCH_ACCESS || !is_resident(record)) ? record : NULL;
}

static void charge_touch(struct ledger *ledger, struct charge *charge, const struct touch *touch)
{
	struct profile_record *record = record_of(ledger, touch);

	for_each(earlier, charge->accounts) {
		if (earlier->record != record)
			continue;
		/* What goes through a pointer is not counted, so the counts no longer bound the time. */
		if (touch->kind == TOUCH_POINTER && earlier->kind == TOUCH_ACCESS)
			*earlier_at = account_of(ledger, charge->stack, record, touch->kind);
		return;
	}
	if (record)
		list_add(&ledger->pool, charge->accounts,
			 account_of(ledger, charge->stack, record, touch->kind));
}

/* Goes out through the inlined functions, as far as the first loop. */
static void charge_frames(struct ledger *ledger, struct charge *charge, struct frames frames)
{
	for_each(frame, frames) {
		const struct function_regions *function = regions_of(ledger->regions, frame);
		const struct region *region = function ? regions_at(function, frame) : NULL;

		if (!region)
			continue;
		for_each(touch, function->touches)
			if (touch->kind <= TOUCH_POINTER &&
			    (touch->region == region || frame_is_within(frame, touch)))
				charge_touch(ledger, charge, touch);
		if (region->is_loop)
			break;
	}
}

/*
 * Charges what the call at @frame hands on, of the kinds up to @last. Returns whether to ask its
 * caller too, since it knows no record, and so may be a wrapper.
 */
static bool charge_call(struct ledger *ledger, struct charge *charge, const struct frame *frame,
			enum touch_kind last)
{
	const struct function_regions *function = regions_of(ledger->regions, frame);

	if (!function)
		return true;
	for_each(touch, function->touches)
		if (touch->kind >= TOUCH_LENT_MEMBER && touch->kind <= last &&
		    frame_is_within(frame, touch))
			charge_touch(ledger, charge, touch);
	return !list_find(touch, function->touches,
			  record_of(ledger, touch) && !is_resident(record_of(ledger, touch)));
}

/*
 * The program's own functions show their accesses, unless they get a pointer to a member. What a
 * library does with a whole record cannot be seen.
 */
static void charge_callers(struct ledger *ledger, struct charge *charge, const struct stack *stack)
{
	const struct frame *leaf = list_first(stack->leaf->frames);
	enum touch_kind last = leaf && regions_of(ledger->regions, leaf) ? TOUCH_LENT_MEMBER :
									   TOUCH_LENT_RECORD;

	for (size_t i = 1; i < stack->leaf->frames.nr; i++)
		if (!charge_call(ledger, charge, stack->leaf->frames.at[i], last))
			return;
	for (struct address *const *caller = stack->callers; *caller; caller++)
		for_each(frame, (*caller)->frames)
			if (!charge_call(ledger, charge, frame, last))
				return;
}

static bool charges_more_than_l1(const struct charge *charge)
{
	return list_find(account, charge->accounts, !account->in_l1);
}

static struct charge *charge_stack(struct ledger *ledger, const struct stack *stack)
{
	struct charge *charge = pool_object(&ledger->pool, struct charge, stack);

	charge_frames(ledger, charge, stack->leaf->frames);
	/* An interrupt comes after the instruction that was held up. */
	if (!charges_more_than_l1(charge))
		charge_frames(ledger, charge, stack->leaf->before);
	if (!charges_more_than_l1(charge))
		charge_callers(ledger, charge, stack);
	for_each(account, charge->accounts)
		account->ns += stack->weight;
	return charge;
}

/* The part of its time that its accesses could have taken. */
static double plausible_part(const struct ledger *ledger, const struct account *account)
{
	enum ending ending = ledger->profile->counted.ending;

	/* A run that was stopped has counted less than the timed one did. */
	if (account->kind != TOUCH_ACCESS || ending == ENDING_TIMED_OUT ||
	    ending == ENDING_INTERRUPTED)
		return 1;
	return fmin(account->most_ns / account->ns, 1);
}

static void settle(struct ledger *ledger, const struct charge *charge, double share)
{
	double of_larger = 0, of_any = 0;

	for_each(account, charge->accounts)
		if (!account->in_l1)
			of_larger = fmax(of_larger, plausible_part(ledger, account));
	for_each(account, charge->accounts) {
		double part = plausible_part(ledger, account);

		if (account->in_l1)
			part = fmin(part, 1 - of_larger);
		of_any = fmax(of_any, part);
		account->record->time_share += part * share;
		if (account->kind >= TOUCH_LENT_MEMBER)
			account->record->library_share += part * share;
		if (account->loop)
			account->loop->time_share += part * share;
	}
	ledger->profile->records_share += of_any * share;
}

void shares_assign(struct profile *profile, struct facts *facts, const struct samples *samples,
		   double whole)
{
	struct ledger ledger = { profile };
	LIST_OF(struct charge) charges = {};

	ledger.regions = regions_new(&ledger.pool, facts);
	ledger.records = pool_table(&ledger.pool, g_str_hash, g_str_equal);
	ledger.accounts = pool_table(&ledger.pool, NULL, NULL);
	profile->records_share = 0;
	for_each(record, profile->records) {
		g_hash_table_insert(ledger.records, (void *)record->name, record);
		record->time_share = record->library_share = 0;
		for_each(loop, record->loops)
			loop->time_share = 0;
	}
	for_each(stack, samples->stacks)
		if (stack->event == EVENT_TIME && stack->leaf)
			list_add(&ledger.pool, charges, charge_stack(&ledger, stack));
	for_each(charge, charges)
		settle(&ledger, charge, whole * charge->stack->weight / samples->ns);
	/* Rounding must not take a sum past the whole. */
	profile->records_share = fmin(profile->records_share, whole);
	for_each(record, profile->records)
		record->time_share = fmin(record->time_share, whole);
	pool_clear(&ledger.pool);
}
