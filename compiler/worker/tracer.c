/*
 * Preloaded into the worker by scripts/order-worker, on x86-64. It puts a breakpoint at each address in the file
 * FUNCTIONS, which is sorted, and appends each one that is reached to the file CALLS. The script defines both paths.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FUNCTIONS = 1 << 19, BREAKPOINT = 0xcc };

static uint8_t *functions[MAX_FUNCTIONS], *first_bytes;

static void note_call(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *next = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    uint8_t *function = (uint8_t *)--*next;
    *function = first_bytes[function - functions[0]];
    int calls = open(CALLS, O_WRONLY | O_APPEND); /* anew, since the worker closes what it inherits */
    if (write(calls, &function, sizeof function) != sizeof function)
        abort();
    close(calls);
}

__attribute__((constructor)) static void set_breakpoints(void)
{
    ssize_t size = read(open(FUNCTIONS, O_RDONLY), functions, sizeof functions);
    if (size <= 0)
        abort();
    size_t count = (size_t)size / sizeof *functions;
    uint8_t *start = functions[0] - (uintptr_t)functions[0] % (uintptr_t)getpagesize();
    size_t span = (size_t)(functions[count - 1] - start) + 1;
    first_bytes = malloc(span);
    if (!first_bytes || mprotect(start, span, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        abort();
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_call, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < count; i++) {
        first_bytes[functions[i] - functions[0]] = *functions[i];
        *functions[i] = BREAKPOINT;
    }
}

/* The worker would drop the pages that have the breakpoints. */
int madvise(void *address, size_t size, int advice)
{
    (void)address, (void)size, (void)advice;
    return 0;
}
