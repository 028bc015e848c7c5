/* Each NAME.before and NAME.after here is this file, compiled with -O2 -S, without and with -DEDIT. */
void report(int clamped, long total);

long clamp_all(int *values, int count, int limit) {
    long total = 0;
    int clamped = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] > limit) {
            values[i] = limit;
            clamped++;
        }
#ifdef EDIT
        total += values[i] ^ i;
#else
        total += values[i];
#endif
    }
    report(clamped, total);
    return total;
}
