/* Integer arithmetic, where instructions have operands that the text does not spell. */
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

struct header {
    unsigned version : 3, kind : 5, length : 12;
    signed offset : 12;
};

static uint64_t rotate(uint64_t x, unsigned by) { return x << (by & 63) | x >> (-by & 63); }

NOINLINE uint64_t hash_words(const uint32_t *words, int count, uint64_t seed) {
    uint64_t a = seed, b = ~seed, c = 0x9e3779b97f4a7c15u;
    for (int i = 0; i < count; i++) {
        a += words[i] * c;
        b = rotate(b ^ a, 23) + c;
        if (EDIT == 1) a ^= b >> 11;
        c = rotate(c, words[i]) - b;
    }
    return a ^ b ^ c;
}

NOINLINE uint64_t fold_product(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    unsigned __int128 product = (unsigned __int128)a * b + a;
    return (uint64_t)(product >> 64) - (uint64_t)(product >> (b & 31));
#else
    return (uint64_t)(uint32_t)a * (uint32_t)b - (int64_t)(int32_t)(a >> 32) * (int32_t)(b >> 32);
#endif
}

NOINLINE uint64_t power_mod(uint64_t base, unsigned exponent, uint32_t modulus) {
    uint64_t result = 1;
    for (base %= modulus; exponent; exponent >>= 1) {
        if (exponent & 1) result = result * base % modulus;
        if (EDIT == 2) result += exponent & 4;
        base = base * base % modulus;
    }
    return result;
}

NOINLINE int inverse(int value, int modulus, int *steps) {
    int previous = 0, current = 1;
    while (value > 1) {
        int quotient = modulus / value, remainder = modulus % value;
        int next = previous - quotient * current;
        if (EDIT == 3) next += remainder >> 4;
        previous = current, current = next, modulus = value, value = remainder;
        ++*steps;
    }
    return current;
}

NOINLINE unsigned split_bytes(uint16_t pair, uint8_t divisor, int8_t bias) {
    uint8_t low = pair, high = pair >> 8;
    return (uint8_t)(low / divisor) << 16 | (uint8_t)(high % divisor) << 8 | (uint8_t)(high + bias);
}

NOINLINE struct header advance(struct header header, unsigned length, int offset) {
    header.length += length;
    header.offset = offset - header.offset;
    if (EDIT == 4) header.version = length >> 2;
    header.kind ^= header.version;
    return header;
}

NOINLINE int describe_bits(uint64_t x, uint32_t y) {
    int ends = __builtin_clzll(x | 1) * 64 + __builtin_ctz(y | 256);
    return ends + __builtin_popcount(y) * (x < y) - (int)(__builtin_bswap32(y) >> 20);
}

NOINLINE unsigned add_long(uint64_t *sum, const uint64_t *addend, int limbs) {
    unsigned carry = 0;
    for (int i = 0; i < limbs; i++) {
        unsigned first = __builtin_add_overflow(sum[i], addend[i], &sum[i]);
        carry = first | __builtin_add_overflow(sum[i], carry, &sum[i]);
    }
    return carry;
}

NOINLINE int64_t clamp(int64_t x, int32_t low, int32_t high) {
    if (EDIT == 5) x -= low / 3;
    return x < low ? low : x > high ? high + x / 1000 : x;
}

uint64_t checksum(void) {
    static const uint32_t words[] = {0x80000001, 77, 0xdeadbeef, 4096, 0x12345678, 3, 0xfffffff0};
    struct header header = {5, 9, 100, -20};
    uint64_t sum = 1, limbs[3] = {~0ull, 5, 1ull << 63};
    int steps = 0;
    for (int n = 1; n < 7; n++) {
        uint64_t hash = hash_words(words, n, sum), addend[3] = {hash, sum, ~hash};
        header = advance(header, hash & 255, n * 9);
        sum = sum * 31 + fold_product(hash, sum) + power_mod(hash, 20 + n, 1000003);
        sum = sum * 31 + inverse(17 * n + 2, 1009, &steps) + split_bytes(hash, n + 2, -n);
        sum = sum * 31 + describe_bits(hash >> 11 * (n - 1), words[n]) + add_long(limbs, addend, 3);
        sum = sum * 31 + clamp((int64_t)hash >> (40 + 3 * n), -500, 9000) + header.length;
    }
    return sum + steps + header.offset + header.kind + (limbs[0] ^ limbs[1] ^ limbs[2]);
}
