/* Loops that compilers vectorise at -O3. */
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

enum { SIZE = 83 };

NOINLINE void scale_add(float *restrict y, const float *restrict x, float a, float b, int count) {
    for (int i = 0; i < count; i++) {
        y[i] = a * x[i] + b * y[i];
        if (EDIT == 1) y[i] -= x[i] * x[i];
    }
}

NOINLINE int dot(const int16_t *a, const int16_t *b, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

NOINLINE void to_grey(uint8_t *restrict grey, const uint8_t *restrict rgb) {
    for (int i = 0; i < 32; i++) {
        grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
        if (EDIT == 2) grey[i] ^= rgb[3 * i];
    }
}

NOINLINE void keep_above(int *restrict out, const int *restrict in, int limit, int count) {
    for (int i = 0; i < count; i++)
        if (in[i] > limit) out[i] = in[i] - limit;
}

NOINLINE void look_up(int *restrict out, const int *restrict table, const int *restrict index) {
    for (int i = 0; i < 32; i++) out[i] += table[index[i] & 63];
}

NOINLINE int spread(const int *values) {
    int low = values[0], high = values[0];
    for (int i = 0; i < 64; i++) {
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
        if (EDIT == 3) high |= i & 1;
    }
    return high - 2 * low;
}

uint64_t checksum(void) {
    static float x[SIZE], y[SIZE];
    static int16_t a[SIZE], b[SIZE];
    static int in[SIZE], out[SIZE];
    static uint8_t rgb[3 * SIZE], grey[SIZE];
    uint32_t state = 12345;
    for (int i = 0; i < 3 * SIZE; i++) {
        int at = i % SIZE;
        state = state * 1664525 + 1013904223;
        x[at] = (int)(state >> 24), y[at] = at, a[at] = state >> 22, b[at] = at - 40;
        in[at] = (int)state >> 18, rgb[i] = state >> 13;
    }
    uint64_t sum = spread(in);
    for (int count = 3; count <= SIZE; count += 20) {
        scale_add(y, x, 1.5f, -0.25f, count);
        keep_above(out, in, 100 * count - 4000, count);
        sum = sum * 31 + dot(a, b, count);
    }
    to_grey(grey, rgb);
    look_up(out, in, in + 9);
    for (int i = 0; i < SIZE; i++) sum = sum * 31 + (int)(16 * y[i]) + out[i] + grey[i];
    return sum;
}
