/* A stack machine, dispatched once by a switch and once by computed goto. */
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

enum { PUSH, ADD, SUBTRACT, MULTIPLY, SWAP, COPY, LOAD, STORE, LOOP, HALT };

NOINLINE unsigned run_switch(const uint8_t *code, unsigned *memory, int fuel) {
    static unsigned runs;
    unsigned stack[16], *top = stack, held = ++runs;
    for (const uint8_t *next = code; fuel > 0; fuel--) {
        switch (*next++) {
        case PUSH: *top++ = held; held = *next++; break;
        case ADD: held += *--top; break;
        case SUBTRACT: held = *--top - held; break;
        case MULTIPLY:
            held *= *--top;
            if (EDIT == 1) held ^= held >> 15;
            break;
        case SWAP: { unsigned below = top[-1]; top[-1] = held; held = below; break; }
        case COPY: *top++ = held; break;
        case LOAD: *top++ = held; held = memory[*next++]; break;
        case STORE:
            if (EDIT == 2) if (held > 1000) memory[3] += fuel;
            memory[*next++] = held;
            held = *--top;
            break;
        case LOOP: next = --memory[0] ? code + *next : next + 1; break;
        default: return held + fuel;
        }
    }
    return 0;
}

NOINLINE unsigned run_threaded(const uint8_t *code, unsigned *memory) {
    static const void *const handlers[] = {
        &&push, &&add, &&subtract, &&multiply, &&swap, &&copy, &&load, &&store, &&loop, &&halt,
    };
    static unsigned runs = 100;
    unsigned stack[16], depth = 0, held = runs--, loops = 0, other;
    const uint8_t *next = code;
#define DISPATCH goto *handlers[*next++]
    DISPATCH;
push: stack[depth++] = held; held = *next++; DISPATCH;
add: held += stack[--depth]; DISPATCH;
subtract:
    held = stack[--depth] - held;
    if (EDIT == 3) loops += held & 3;
    DISPATCH;
multiply: held *= stack[--depth]; DISPATCH;
swap: other = stack[depth - 1]; stack[depth - 1] = held; held = other; DISPATCH;
copy: stack[depth++] = held; DISPATCH;
load: stack[depth++] = held; held = memory[*next++]; DISPATCH;
store: memory[*next++] = held; held = stack[--depth]; DISPATCH;
loop: loops++; next = --memory[0] ? code + *next : next + 1; DISPATCH;
halt: return held * loops;
}

NOINLINE int cycles(int operation) {
    switch (operation) {
    case PUSH: return 2;
    case ADD: return 3;
    case SUBTRACT: return 5;
    case MULTIPLY: return 11;
    case SWAP: return 4;
    case COPY: return 1;
    case LOAD: return 17;
    case STORE: return 19;
    default: return 40;
    }
}

NOINLINE const char *mnemonic(int operation) {
    switch (operation) {
    case PUSH: return "push";
    case ADD: return "add %rax, .L3 # not; code // at @ all";
    case SUBTRACT: return "subtract";
    case MULTIPLY: return "multiply";
    case LOAD: return "load";
    case STORE: return "store";
    default: return "other";
    }
}

NOINLINE unsigned estimate(const uint8_t *code) {
    unsigned cost = 0;
    for (; *code != HALT; code++) {
        cost = cost * 3 + cycles(*code) + mnemonic(*code)[2];
        if (EDIT == 4) if (*code == LOOP) cost += cycles(code[1]);
        if (*code == PUSH || *code >= LOAD) code++;
    }
    return cost;
}

uint64_t checksum(void) {
    static const uint8_t code[] = {
        PUSH, 3, LOAD, 1, COPY, MULTIPLY, PUSH, 7, SWAP, SUBTRACT, LOAD, 2, ADD, COPY, STORE, 1,
        ADD, LOOP, 2, HALT,
    };
    uint64_t sum = estimate(code);
    for (unsigned n = 1; n < 4; n++) {
        unsigned memory[4] = {n + 1, 5, 9 * n, 0};
        sum = sum * 31 + run_switch(code, memory, 200);
        memory[0] = n + 2;
        sum = sum * 31 + run_threaded(code, memory);
        sum = sum * 31 + memory[1] + memory[3];
    }
    return sum;
}
