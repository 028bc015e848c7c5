/* Calling conventions: registers, the stack, results, and values that outlive a call. */
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

struct range { long low, high; };
struct point { double x, y; };
struct box { long corner[5]; };

unsigned complaints;

__attribute__((cold, noinline)) void complain(int code, int detail) {
    complaints = complaints * 7 + code - detail;
}

NOINLINE long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
    if (EDIT == 1) c ^= h >> 2;
    return a - 2 * b + 3 * c - d * e + (f ^ g) - 5 * h + i * j;
}

NOINLINE double blend(double a, int n, float b, double c, long m, double d, float e) {
    return (a - c) * n + (b - e) * m + d / 3;
}

NOINLINE struct range widen(struct range r, long by) {
    return (struct range){r.low - by, r.high + 2 * by};
}

NOINLINE struct point turn(struct point p, double cosine, double sine) {
    return (struct point){p.x * cosine - p.y * sine, p.x * sine + p.y * cosine};
}

NOINLINE struct box make_box(long origin, long step) {
    struct box box;
    for (int i = 0; i < 5; i++) box.corner[i] = origin + i * step;
    return box;
}

NOINLINE double total(const char *kinds, ...) {
    va_list rest;
    double sum = 0;
    va_start(rest, kinds);
    for (; *kinds; kinds++) sum = 2 * sum + (*kinds == 'i' ? va_arg(rest, int) : va_arg(rest, double));
    va_end(rest);
    return sum;
}

/* gcc sees which registers these leave alone, and keeps values there across the calls. */
static NOINLINE unsigned scale(unsigned x) { return x * 37 + (x >> 3); }
static NOINLINE unsigned scale_twice(unsigned x, unsigned y) { return scale(x) - scale(y) * y; }

NOINLINE unsigned combine(unsigned a, unsigned b, unsigned c, unsigned d) {
    unsigned first = scale(a);
    if (EDIT == 2) d += first & b;
    unsigned second = scale_twice(b, first);
    return first * c + second * d + (a ^ b);
}

NOINLINE long difference(long a, long b) { return a - 3 * b; }
NOINLINE long reversed(long a, long b) { return difference(b, a + 1); }
NOINLINE long apply(long (*operation)(long, long), long a, long b) { return operation(a ^ 5, b); }

static int by_last_digit(const void *left, const void *right) {
    int a = *(const int *)left, b = *(const int *)right;
    return a % 10 != b % 10 ? a % 10 - b % 10 : a - b;
}

NOINLINE int median(const int *values, int count) {
    int sorted[count];
    for (int i = 0; i < count; i++) {
        sorted[i] = values[i];
        if (values[i] < 0) {
            complain(i, values[i]);
            sorted[i] = count - values[i];
        }
        if (EDIT == 3) sorted[i] += i * count;
    }
    qsort(sorted, count, sizeof *sorted, by_last_digit);
    if (sorted[0] < 0) abort();
    return sorted[count / 2] - sorted[0];
}

NOINLINE unsigned paths(unsigned across, unsigned down, unsigned toll) {
    if (across == 0 || down == 0) return toll + across;
    if (EDIT == 4) toll ^= down;
    return paths(across - 1, down, toll + 1) * 3 + paths(across, down - 1, toll * 2);
}

uint64_t checksum(void) {
    static const int values[] = {41, -7, 93, 12, 58, -30, 76, 25, 4};
    uint64_t sum = 0;
    for (int n = 1; n < 5; n++) {
        struct range range = widen((struct range){n, 9 * n}, n + 2);
        struct point point = turn((struct point){n, 2.5}, 0.6, 0.8);
        struct box box = make_box(range.low, range.high);
        sum = sum * 31 + weigh(n, 2, range.low, 4, n * n, 6, range.high, 8, 9 - n, 10);
        sum = sum * 31 + (int)(64 * blend(point.x, n, 1.5f, point.y, 7, n * 0.25, 4.0f));
        sum = sum * 31 + box.corner[n] + (int)total("idid", n, point.x, 3, point.y);
        sum = sum * 31 + combine(n, 11 * n, (unsigned)sum, 5) + paths(n, 3, 2);
        sum = sum * 31 + apply(n & 1 ? reversed : difference, n, 40) + median(values, 5 + n);
    }
    return sum + complaints;
}
