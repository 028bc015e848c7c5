/* Prints the checksum() of a program. With -DBARE it needs no C library, so that a static program
 * stays small. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
uint64_t checksum(void);

#ifndef BARE
#include <stdio.h>

int main(void) { return printf("%llx\n", (unsigned long long)checksum()) < 0; }
#else
static long system_call(long number, long a, long b, long c) {
#if defined __x86_64__
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
#elif defined __i386__
    __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
    return number;
#else
#if defined __aarch64__
#define CALL "svc 0"
    register long n __asm__("x8") = number, x __asm__("x0") = a, y __asm__("x1") = b, z __asm__("x2") = c;
#elif defined __arm__
#define CALL "mov r3, r7; mov r7, %1; svc 0; mov r7, r3"
    register long n __asm__("r4") = number, x __asm__("r0") = a, y __asm__("r1") = b, z __asm__("r2") = c;
#else
#define CALL "ecall"
    register long n __asm__("a7") = number, x __asm__("a0") = a, y __asm__("a1") = b, z __asm__("a2") = c;
#endif
    __asm__ volatile(CALL : "+r"(x) : "r"(n), "r"(y), "r"(z) : "memory"
#ifdef __arm__
                     , "r3"
#endif
    );
    return x;
#endif
}

#if defined __x86_64__
enum { WRITE = 1, EXIT = 60 };
#elif defined __i386__ || defined __arm__
enum { WRITE = 4, EXIT = 1 };
#else
enum { WRITE = 64, EXIT = 93 };
#endif

void *memcpy(void *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *)to)[i] = byte;
    return to;
}

/* ARM's division calls it. */
int raise(int signal) { return system_call(EXIT, signal, 0, 0); }

extern void (*__init_array_start[])(void), (*__init_array_end[])(void);

#if defined __x86_64__ || defined __i386__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) {
    for (void (**each)(void) = __init_array_start; each != __init_array_end; each++) (*each)();
    uint64_t sum = checksum();
    system_call(WRITE, 1, (long)&sum, sizeof sum);
    system_call(EXIT, 0, 0, 0);
}
#endif
