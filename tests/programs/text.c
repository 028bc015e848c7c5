/* Strings, block copies, and calls to the C library. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

struct setting { char name[24]; long value; int history[70]; };

static int is_letter(char c) { return (c >= 'a' && c <= 'z') || c == '_'; }

/* Reads "name = value;" and returns what follows it, or NULL. */
NOINLINE const char *parse(const char *text, struct setting *setting) {
    size_t length = 0;
    char *end;
    memset(setting, 0, sizeof *setting);
    text += strspn(text, " \t\n");
    while (is_letter(text[length]) && length < sizeof setting->name - 1) length++;
    memcpy(setting->name, text, length);
    if (!length || !(text = strchr(text, '='))) return NULL;
    setting->value = strtol(text + 1, &end, 0);
    if (EDIT == 1) if (*end == 'k') setting->value <<= 10, end++;
    if (strcmp(setting->name, "timeout") == 0) setting->value *= 1000;
    return *end == ';' ? end + 1 : NULL;
}

NOINLINE void remember(struct setting *kept, const struct setting *fresh, int slot) {
    long before = kept->value;
    *kept = *fresh;
    kept->history[slot] = before;
}

NOINLINE int describe(char *out, size_t room, const struct setting *setting, int slot) {
    if (setting->value < 0) return snprintf(out, room, "%s is \"off\"", setting->name);
    if (EDIT == 2) if (slot == 3) return snprintf(out, room, "hidden");
    return snprintf(out, room, "%d: %-10s %ld (was %d, %.2f%%)", slot, setting->name, setting->value,
                    setting->history[slot], setting->value / 7.0);
}

NOINLINE int edit_distance(const char *a, const char *b) {
    int row[32], columns = strlen(b);
    for (int j = 0; j <= columns; j++) row[j] = j;
    for (int i = 0; a[i]; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < columns; j++) {
            int best = diagonal + (a[i] != b[j]);
            if (EDIT == 3) best -= a[i] == '_';
            diagonal = row[j + 1];
            if (diagonal + 1 < best) best = diagonal + 1;
            row[j + 1] = row[j] + 1 < best ? row[j] + 1 : best;
        }
    }
    return row[columns];
}

NOINLINE char *escape(const char *text) {
    char *copy = malloc(3 * strlen(text) + 1), *out = copy;
    if (!copy) abort();
    for (unsigned char c; (c = *text++);) {
        if (EDIT == 4) if (c == ' ') c = '+';
        if (is_letter(c)) *out++ = c;
        else *out++ = '%', *out++ = "0123456789abcdef"[c >> 4], *out++ = "0123456789ABCDEF"[c & 15];
    }
    *out = 0;
    return copy;
}

uint64_t checksum(void) {
    const char *text = "timeout = 30; retry_limit=0x10;\n verbose = -1; time_zone = 7; broken";
    struct setting kept = {"none", 5, {0}}, fresh;
    uint64_t sum = 0;
    char line[80];
    for (int slot = 0; (text = parse(text, &fresh)); slot++) {
        sum = sum * 31 + edit_distance(kept.name, fresh.name);
        remember(&kept, &fresh, slot);
        sum = sum * 31 + describe(line, sizeof line, &kept, slot);
        char *escaped = escape(line);
        for (char *c = escaped; *c; c++) sum = sum * 31 + *c;
        free(escaped);
    }
    return sum;
}
