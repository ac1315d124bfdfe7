/* SPDX-License-Identifier: GPL-2.0 */
/* Follows the user's code in each source that driver.c writes. It includes nothing. */
#define NULL ((void *)0)
#define LL_EXPORT __attribute__((__visibility__("default")))
#define LL_ASSERT(fact) \
	__extension__ _Static_assert(fact, "the compiler and libclang disagree on the layout")

struct ll_variable {
	void *address, *start;
	unsigned long size;
};

#define LL_PLACE(i, name) (ll_places[i] = (struct ll_variable){ (void *)&(name), 0, sizeof(name) })

/*
 * Exported, so that the compiler neither knows its value nor drops what is stored there. It has
 * lines of its own, which another thread's loop does not need.
 */
#define LL_DEFINE_CONTEXT(name, type)                        \
	LL_EXPORT union __attribute__((__aligned__(128))) {  \
		unsigned char bytes[sizeof(type)];           \
		__typeof__(type) value;                      \
	} name = { name##_start }
#define LL_REWIND_CONTEXT(name) \
	__builtin_memcpy(name.bytes, (const unsigned char[])name##_start, sizeof(name.bytes))
#define LL_HASH_CONTEXT(name) \
	ll_hash(name.bytes, (const unsigned char[])name##_mask, sizeof(name.bytes))

static __inline__ unsigned long long ll_hash(const unsigned char *bytes, const unsigned char *mask,
					     unsigned long size)
{
	unsigned long long hash = 0;

	while (size--)
		hash = (hash + (bytes[size] & mask[size])) * 0x9e3779b97f4a7c15ULL;
	return hash;
}

/* Threads would contend for a store in each pass. In the watched copy, a test would be a change. */
#ifdef LL_WATCHED
#define LL_SET_RAN() (ll_ran = 1)
#else
#define LL_SET_RAN() (ll_ran ? 1 : (ll_ran = 1))
#endif

LL_EXPORT int ll_ran;
LL_EXPORT void (*ll_trace)(void *, const volatile void *, unsigned long, unsigned, unsigned);
LL_EXPORT void *ll_tracer;

#define LL_TRACE_FIELD(pointer, field, access)                           \
	(__extension__({                                                 \
		__auto_type ll_t = (pointer);                            \
		ll_trace(ll_tracer, ll_t, sizeof(*ll_t), field, access); \
		ll_t;                                                    \
	}))
#define LL_TRACE(object, field, access) (*LL_TRACE_FIELD(&(object), field, access))

/* An address differs from layout to layout, so it is kept live, and only its nullness is checked. */
#define LL_POINTER_BITS(pointer)                           \
	__extension__({                                    \
		__asm__ __volatile__("" : : "r"(pointer)); \
		(pointer) != NULL;                         \
	})

#define LL_DEFINE_INIT                                                                      \
	LL_EXPORT void ll_init(char *ll_records, unsigned long ll_i, unsigned long ll_last) \
	{                                                                                   \
		for (; ll_i < ll_last; ll_i++)                                              \
			layoutlab_init((ll_record *)ll_records + ll_i, ll_i);               \
	}

/* The user's file may or may not declare these under their own names. */
void *ll_allocate(unsigned long align, unsigned long size) __asm__("aligned_alloc");
void ll_release(void *memory) __asm__("free");

/* The record at entry @k of the order. With --add, records are further apart than their size. */
static __inline__ ll_record *ll_entry(const struct ll_span *span, unsigned long k)
{
	return (ll_record *)(span->base[0] +
			     (span->index ? span->index[k] : k * span->stride) * LL_RECORD_BYTES);
}

/* One pass of the user's own function, as @call with ll_a, and with ll_b or ll_n. */
#define LL_EACH(width, call)                                                               \
	for (unsigned long ll_k = ll_span->first; ll_k < ll_span->last; ll_k += (width)) { \
		ll_record *ll_a = ll_entry(ll_span, ll_k);                                 \
		ll_record *ll_b = ll_entry(ll_span, ll_k + (width)-1);                     \
		call;                                                                      \
	}

#define LL_SINGLY(width, call)  \
	unsigned long ll_n = 1; \
	LL_EACH(1, call)

/* In any other order or spacing, the function is given a copy of the records that it is to visit. */
#define LL_GATHERED(width, call)                                                                      \
	unsigned long ll_n = ll_span->last;                                                           \
	int ll_apart = ll_span->index || ll_span->stride * LL_RECORD_BYTES != sizeof(ll_record);      \
	ll_record *ll_a = ll_apart ?                                                                  \
		ll_allocate(__alignof__(ll_record), ll_n * sizeof(ll_record)) : ll_entry(ll_span, 0); \
	for (unsigned long ll_k = 0; ll_apart && ll_k < ll_n; ll_k++)                                 \
		__builtin_memcpy(ll_a + ll_k, ll_entry(ll_span, ll_k), sizeof(ll_record));            \
	call;                                                                                         \
	for (unsigned long ll_k = 0; ll_apart && ll_k < ll_n; ll_k++)                                 \
		__builtin_memcpy(ll_entry(ll_span, ll_k), ll_a + ll_k, sizeof(ll_record));            \
	if (ll_apart)                                                                                 \
		ll_release(ll_a)
