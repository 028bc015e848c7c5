/* Inline assembly: numeric labels, several statements on a line, and implicit operands. */
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

/* n + (n - 1) + ... + 1, added to `sum`. */
NOINLINE unsigned triangle(unsigned sum, unsigned n) {
    if (EDIT == 1) sum ^= n << 4;
#if defined __x86_64__ || defined __i386__
    __asm__("test %1, %1; jz 2f\n1:\tadd %1, %0; dec %1; jnz 1b\n2:" : "+r"(sum), "+r"(n) : : "cc");
#elif defined __aarch64__
    __asm__("cbz %w1, 2f\n1:\tadd %w0, %w0, %w1; subs %w1, %w1, #1; b.ne 1b\n2:" : "+r"(sum), "+r"(n) : : "cc");
#elif defined __arm__
    __asm__("cmp %1, #0; beq 2f\n1:\tadd %0, %0, %1; subs %1, %1, #1; bne 1b\n2:" : "+r"(sum), "+r"(n) : : "cc");
#elif defined __riscv
    __asm__("beqz %1, 2f\n1:\taddw %0, %0, %1; addiw %1, %1, -1; bnez %1, 1b\n2:" : "+r"(sum), "+r"(n));
#else
    while (n) sum += n--;
#endif
    return sum;
}

/* Instructions that read their destination, or registers that they do not name. */
NOINLINE uint32_t scramble(uint32_t a, uint32_t b, uint32_t c, uint32_t *pair) {
    uint32_t low = a + c, high = b ^ c;
#if defined __x86_64__ || defined __i386__
    __asm__("mull %2" : "+a"(low), "=d"(high) : "r"(b | 1) : "cc");
    __asm__("shldl %%cl, %1, %0" : "+r"(high) : "r"(a), "c"(c) : "cc");
    __asm__("xaddl %0, %1; bswap %0; btcl %1, %0" : "+r"(low), "+r"(high) : : "cc");
    __asm__("cmpxchgl %2, %1; xchgb %%ah, %%al" : "+a"(low), "+m"(pair[0]) : "r"(b) : "cc");
    __asm__("cmpl %2, %0; lahf; cwtl; cltd" : "+a"(low), "=&d"(c) : "m"(pair[1]) : "cc");
#elif defined __aarch64__
    __asm__("bfi %w0, %w1, #4, #9; movk %w1, #77, lsl #16" : "+r"(low), "+r"(high));
    __asm__("cmp %w0, %w1; ccmp %w2, #9, #2, hi; csinc %w0, %w0, %w1, lo" : "+r"(low) : "r"(high), "r"(c) : "cc");
    __asm__("ldp %w0, %w1, [%2]; bfxil %w0, %w1, #3, #7" : "=&r"(a), "=&r"(b) : "r"(pair) : "memory");
#elif defined __arm__
    __asm__("umlal %0, %1, %2, %3; umaal %0, %1, %3, %2" : "+&r"(low), "+&r"(high) : "r"(a), "r"(b));
    __asm__("cmp %1, %2; ite hi; movhi %0, %1; addls %0, %0, %2" : "+r"(c) : "r"(low), "r"(high) : "cc");
    __asm__("bfi %0, %1, #4, #9; movt %1, #77" : "+r"(low), "+r"(high));
#elif defined __riscv
    __asm__("amoadd.w %0, %2, %1" : "=r"(low), "+A"(pair[0]) : "r"(high));
    __asm__("mulw %0, %0, %1; sraiw %1, %0, 7" : "+r"(low), "+r"(high));
#endif
    if (EDIT == 2) high += a >> 5;
    pair[1] += high;
    return low - 3 * high + (a ^ b) + c;
}

NOINLINE unsigned copy_and_find(char *to, const char *from, unsigned long count, char wanted) {
    unsigned long left = count;
#if defined __x86_64__ || defined __i386__
    char *cursor = to;
    __asm__ volatile("rep movsb" : "+D"(cursor), "+S"(from), "+c"(left) : : "memory");
    cursor = to, left = count;
    __asm__ volatile("repne scasb" : "+D"(cursor), "+c"(left) : "a"(wanted) : "memory", "cc");
#else
    for (unsigned long i = 0; i < count; i++) to[i] = from[i];
    while (left && to[count - left--] != wanted) __asm__ volatile("" : "+r"(left));
#endif
    return left * 5 + to[1];
}

uint64_t checksum(void) {
    uint64_t sum = 0;
    uint32_t pair[2] = {7, 0x1234567};
    char copy[16];
    for (unsigned n = 0; n < 6; n++) {
        sum = sum * 31 + triangle(sum, 3 * n);
        sum = sum * 31 + scramble(sum, 0x9e3779b9 * n, n + 3, pair);
        sum = sum * 31 + copy_and_find(copy, "canonical assembly" + n, 9 + n, "alsmcy"[n]);
    }
    return sum + pair[0] + pair[1];
}
