/* Thread-local storage and atomics. One thread runs it, so the result is fixed. */
#include <stdatomic.h>
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

_Thread_local unsigned last_ticket = 3;
static _Thread_local unsigned recent[8];
static _Thread_local unsigned recorded;

static atomic_uint next_ticket = 10, flags;
static atomic_int busy;
static _Atomic uint64_t peak;

NOINLINE unsigned record(unsigned event, unsigned weight, unsigned bias) {
    unsigned oldest = recent[recorded & 7];
    recent[recorded++ & 7] = event * weight + last_ticket;
    if (EDIT == 1) recent[0] ^= bias;
    return oldest - bias * event + weight;
}

NOINLINE unsigned take_ticket(unsigned count) {
    unsigned previous = last_ticket;
    last_ticket = atomic_fetch_add(&next_ticket, count);
    if (EDIT == 2) atomic_fetch_or(&flags, previous);
    return last_ticket * count - previous;
}

NOINLINE uint64_t raise_peak(uint64_t level) {
    uint64_t seen = atomic_load_explicit(&peak, memory_order_acquire);
    while (seen < level && !atomic_compare_exchange_weak(&peak, &seen, level)) {}
    return seen;
}

NOINLINE unsigned replace(atomic_uint *cell, unsigned expected, unsigned wanted) {
    return atomic_compare_exchange_strong(cell, &expected, wanted) ? wanted + 1 : expected * 3;
}

NOINLINE unsigned toggle_locked(unsigned mask, unsigned *shadow) {
    while (atomic_exchange_explicit(&busy, 1, memory_order_acquire)) {}
    unsigned before = atomic_fetch_xor(&flags, mask);
    *shadow += before & ~mask;
    if (EDIT == 3) *shadow ^= mask << 3;
    atomic_store_explicit(&busy, 0, memory_order_release);
    return before;
}

uint64_t checksum(void) {
    uint64_t sum = 0;
    unsigned shadow = 1;
    atomic_uint cell = 2;
    for (unsigned n = 1; n < 12; n++) {
        sum = sum * 31 + take_ticket(n);
        sum = sum * 31 + record(n, shadow, 5 + n);
        sum = sum * 31 + raise_peak(sum << 20) + replace(&cell, n & 3, n % 5);
        sum = sum * 31 + toggle_locked(n * 37, &shadow);
    }
    return sum + shadow + cell;
}
