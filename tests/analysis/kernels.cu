// Kernels whose branches differ in why they are uniform or divergent. They need no header.
#define KERNEL extern "C" __attribute__((global)) void
#define TID __nvvm_read_ptx_sreg_tid_x()
// A volatile store keeps a branch from becoming a selection.
#define MARK(n) (((volatile int *)out)[n] = n)

extern "C" __attribute__((device)) int elsewhere(int);

KERNEL by_parameter(int *out, int n) {
    if (n > 3) MARK(1);
    if (out[n] > 3) MARK(2);
}

KERNEL by_thread(int *out, int n) {
    if (TID > n) MARK(1);
    if (n > 7) MARK(2);
    if (out[TID] > 3) MARK(3);
    if (__nvvm_read_ptx_sreg_laneid() == 0) MARK(4);
}

KERNEL by_atomic_and_call(int *out, int n) {
    if (__nvvm_atom_add_gen_i(out, 1) > n) MARK(1);
    if (elsewhere(n) > 3) MARK(2);
}

KERNEL by_local_array(int *out, int n) {
    volatile int table[4] = {0, 0, 0, 0};
    table[TID & 3] = 1;
    if (table[n & 3]) MARK(1);
}

KERNEL merged(int *out, int n) {
    int v = n;
    if (TID > 3) { MARK(1); v = n * 3; }
    MARK(2);
    if (v > 9) MARK(3);
    if (n > 9) MARK(4);
}

KERNEL uniform_loop_in_divergent_branch(int *out, int n) {
    if (TID > 3)
        for (int i = 0; i < n; i++) MARK(i);
}

KERNEL divergent_branch_in_uniform_loop(int *out, int n) {
    for (int i = 0; i < n; i++) {
        if (TID > i) MARK(1);
        if (i & 4) MARK(2);
    }
}

KERNEL divergent_exit(int *out, int n) {
    int i = 0;
    do {
        i += n;
        if (i & 4) MARK(1);
    } while (i < TID);
    if (i > 40) MARK(2);
}

KERNEL nested(int *out, int n) {
    for (int i = 0; i < n; i++) {
        int j = 0;
        for (; j < n; j++) {
            if (out[j] == TID) break;
            if (out[i] == j) return;
            MARK(j);
        }
        if (j & 2) MARK(1);
        if (i & 2) MARK(2);
    }
}

KERNEL cases(int *out, int n) {
    int v;
    switch (TID + n) {
    case 0: MARK(1); v = 4; break;
    case 1: MARK(2); MARK(7);
    case 5: MARK(3); v = n; break;
    default: v = 0;
    }
    MARK(4);
    if (v > n / 2) MARK(5);
}
