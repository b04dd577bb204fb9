#include "os/console.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char **kiln_console_start(int *argc, char **argv)
{
    (void)argc;
    return argv;
}

bool kiln_console_is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

FILE *kiln_stream_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

static sigset_t mask_before_hold;

void kiln_interrupts_hold(void)
{
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    sigaddset(&interrupts, SIGQUIT);
    sigaddset(&interrupts, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &interrupts, &mask_before_hold);
}

void kiln_interrupts_release(void)
{
    pthread_sigmask(SIG_SETMASK, &mask_before_hold, NULL);
}
