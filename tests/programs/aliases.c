/* Pointers that overlap, into the frame too, so that the order of loads and stores shows. */
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

struct cell { struct cell *next; long value; short tag; };

NOINLINE long exchange(long *a, long *b, long *c) {
    long x = *a, y = *b;
    *c = x + 1;
    *a = y ^ 5;
    x += *b;
    *b = *c * 3;
    return x - *a;
}

NOINLINE void smear(unsigned char *to, const unsigned char *from, uint32_t *whole, int count) {
    for (int i = 0; i < count; i++) {
        to[i] = from[i] + 7;
        *whole += i;
        to[i + 1] ^= from[i] >> 1;
    }
}

NOINLINE long splice(struct cell *a, struct cell *b) {
    struct cell *after = a->next;
    a->next = b;
    b->value += after->value;
    after->tag = a->next->tag + 1;
    a->value -= b->next->value;
    b->next = after;
    return a->next->next->tag + a->value;
}

/* The end of an array is the only address of it that is taken. */
NOINLINE long from_end(long first, const long *end) {
    long pair[2] = {first, 7};
    if (!end) end = pair + 2;
    first = end[-1];
    pair[1] = first * 3;
    return first + end[-1] + end[-2];
}

/* More values than there are registers live across the calls. */
NOINLINE long crowded(long *p) {
    long a = p[0], b = p[1], c = p[2], d = p[3], e = a * b, f = b * c, g = c * d, h = d * a;
    long i = a + f, j = b + g, k = c + h, l = d + e, m = e ^ g, n = f ^ h;
    a += exchange(p, p + 1, p);
    b -= exchange(p + 2, p + 2, p + 3);
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + (i ^ j) - (k | l) + m * n;
}

uint64_t checksum(void) {
    uint64_t sum = 0;
    long numbers[4] = {3, 14, 15, 92};
    uint32_t words[4] = {0x1020304, 77, 0x5060708, 9};
    struct cell cells[3] = {{cells + 1, 10, 1}, {cells + 2, 200, 2}, {cells, 3000, 3}};
    for (int i = 0; i < 27; i++) {
        unsigned char *bytes = (unsigned char *)words;
        sum = sum * 31 + exchange(numbers + i % 3, numbers + i / 3 % 3, numbers + i / 9);
        smear(bytes + i % 3, bytes + i / 3 % 3, words + i / 9, 9);
        sum = sum * 31 + splice(cells + i % 3, cells + i / 3 % 3);
        sum = sum * 31 + from_end(i, i % 2 ? numbers + 2 : 0);
        for (int j = 0; j < 4; j++) sum = sum * 31 + words[j] + (numbers[j] %= 1000);
        for (int j = 0; j < 3; j++) sum = sum * 31 + (cells[j].value %= 10000);
        sum = sum * 31 + crowded(numbers);
        for (int j = 0; j < 4; j++) numbers[j] %= 100;
    }
    return sum;
}
