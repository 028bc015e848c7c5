// Exceptions: landing pads read what the throwing call left in callee-saved registers.
#include <stdint.h>

#ifndef EDIT
#define EDIT 0
#endif
#define NOINLINE __attribute__((noinline))

struct Refused { int code; };
struct Overdrawn : Refused { long missing; };
struct Frozen { double days; };

static uint64_t journal;

class Entry {
public:
    explicit Entry(unsigned id) : id(id) { journal = journal * 5 + id; }
    ~Entry() { journal = journal * 7 - id; }

private:
    unsigned id;
};

NOINLINE long withdraw(long balance, long amount) {
    if (amount % 7 == 0) throw Frozen{amount * 0.5};
    if (amount > balance) throw Overdrawn{{2}, amount - balance};
    if (EDIT == 1) if (amount == 13) throw Refused{9};
    if (amount % 5 == 0) throw Refused{int(amount)};
    if (amount % 11 == 0) throw int(balance);
    return balance - amount;
}

NOINLINE long transfer(long balance, long amount, long fee) {
    Entry outer(amount);
    balance = withdraw(balance, fee);
    Entry inner(balance ^ fee);
    if (EDIT == 2) amount += balance >> 6;
    return withdraw(balance, amount) + fee / 2;
}

NOINLINE long settle(long balance, long amount, long fee, double rate) {
    long attempts = amount ^ 3, credit = balance * fee;
    try {
        balance = transfer(balance, amount, fee);
        attempts += balance;
        return transfer(balance, amount + 1, fee) - attempts;
    } catch (const Overdrawn &error) {
        if (EDIT == 3) credit -= error.code;
        return credit - error.missing * attempts;
    } catch (const Refused &error) {
        if (error.code > 40) throw;
        return error.code + fee - attempts;
    } catch (Frozen error) {
        return long(error.days * rate) + balance;
    }
}

NOINLINE long settle_quietly(long balance, long amount) noexcept {
    try {
        Entry entry(balance);
        return settle(balance, amount, 1 + amount % 3, 1.25 * amount);
    } catch (int lost) {
        return lost - amount;
    } catch (...) {
        return -balance * amount;
    }
}

extern "C" uint64_t checksum() {
    uint64_t sum = 0;
    static const long amounts[] = {2, 6, 10, 22, 45, 58, 200};
    for (long amount : amounts) sum = sum * 31 + settle_quietly(100, amount);
    return sum + journal;
}
