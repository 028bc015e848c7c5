/* Data that is told apart only by where it lies: neighbours, shared string tails, tables of
 * pointers, and the order of constructors. */
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

static int north[5] = {3, 1, 4, 1, 5}, south[5] = {9, 2, 6, 5, 3}, east[5] = {5, 8, 9, 7, 9};
static int opened, closed;
int offered = 27, refused = 18;

__attribute__((constructor)) static void open_up(void) { opened = 2 * closed + 7; }
__attribute__((constructor)) static void close_down(void) { closed = 3 * opened + 5; }

NOINLINE int *quarter(int which) { return which == 0 ? north : which == 1 ? south : east; }
NOINLINE int before(long i) { return north[i - 1] - 2 * south[i - 1] + east[i + 1]; }
NOINLINE int balance(void) { return offered * 3 - refused + opened - 2 * closed; }

NOINLINE uint64_t spell(const char *text) {
    uint64_t sum = 0;
    while (*text) sum = sum * 31 + *text++;
    return sum;
}

NOINLINE uint64_t verdicts(void) {
    uint64_t whole = spell("gate open") - 3 * spell("gate shut");
    return whole + 5 * spell("open") - 7 * spell("shut");
}

static NOINLINE long rise(long low, long high) { return high - low + 11; }
static NOINLINE long fall(long low, long high) { return low - 2 * high; }
long (*slopes[3])(long, long) = {rise, fall, rise};

NOINLINE long mix(long a, long b, long c, long d) { return a * 7 - b * 5 + (c ^ d); }

/* The same lines three times, for a compiler that outlines them. */
NOINLINE long thrice(long left, long right) {
    long sum = mix(left, right, 7, 9);
    sum += rise(sum, left) + mix(left, right, 7, 9);
    sum -= fall(right, sum) + mix(left, right, 7, 9);
    return sum + mix(right, left, 7, 9);
}

NOINLINE double drift(double x, float y) { return x * 0.37 - y * 2.9f + 1.25; }

uint64_t checksum(void) {
    uint64_t sum = verdicts() + balance();
    for (int i = 1; i < 4; i++) {
        quarter(i - 1)[i] += offered++;
        sum = sum * 13 + before(i) + slopes[i - 1](i, refused) + thrice(i, sum & 15);
    }
    return sum + (int)(drift(offered, refused) * 64);
}
