/* Runs the checksum() of shared objects, each in a child process with bounded time.
 *
 * The arguments are libraries to load first. Each line of input is "PATH MILLISECONDS", and each
 * line of output a checksum, "failed" or "unloadable". One runner serves many mutants, since an
 * emulator takes far longer to start than to fork. */
#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome {
    enum { UNLOADABLE, STARTED, FINISHED } state;
    uint64_t checksum;
};

#define TWELVE(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define LOAD(n) long whole##n = source + n; double real##n = source + n;
#define USE(n) sum = sum * 31 + whole##n + (long)real##n;

/* Keeps every callee-saved register busy across the call, so that losing one shows. */
static __attribute__((noinline)) uint64_t call(uint64_t (*checksum)(void)) {
    static volatile long source = 1000;
    TWELVE(LOAD)
    uint64_t sum = checksum();
    TWELVE(USE)
    return sum;
}

static void run(const char *path, long milliseconds, struct outcome *outcome) {
    /* Processor time, so that a busy machine changes no result. A wild jump can leave an emulator
     * spinning with signals blocked, which only the hard limit ends. */
    struct rlimit hard_limit = {1 + milliseconds / 1000, 1 + milliseconds / 1000};
    struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
    for (int descriptor = 0; descriptor < 3; descriptor++) close(descriptor);
    setrlimit(RLIMIT_CPU, &hard_limit);
    void *library = dlopen(path, RTLD_NOW);
    void *checksum = library ? dlsym(library, "checksum") : NULL;
    if (!checksum) return;
    outcome->state = STARTED;
    setitimer(ITIMER_PROF, &limit, NULL);
    outcome->checksum = call((uint64_t (*)(void))checksum);
    outcome->state = FINISHED;
}

static volatile pid_t child;

/* A child that has deadlocked uses no processor time. */
static void end_child(int signal) {
    (void)signal;
    kill(child, SIGKILL);
}

int main(int count, char **arguments) {
    struct outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char path[256];
    long milliseconds;
    /* A library that is missing shows when a program that needs it is unloadable. */
    for (int i = 1; i < count; i++) dlopen(arguments[i], RTLD_LAZY | RTLD_GLOBAL);
    signal(SIGALRM, end_child);
    while (scanf("%255s %ld", path, &milliseconds) == 2) {
        outcome->state = UNLOADABLE;
        child = fork();
        if (child < 0) return 1;
        if (child == 0) {
            run(path, milliseconds, outcome);
            _exit(0);
        }
        alarm(1 + milliseconds / 100);
        waitpid(child, NULL, 0);
        alarm(0);
        if (outcome->state == FINISHED) printf("%" PRIx64 "\n", outcome->checksum);
        else puts(outcome->state == STARTED ? "failed" : "unloadable");
        fflush(stdout);
    }
    return 0;
}
