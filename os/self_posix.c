#include "os/self.h"

#include <stdlib.h>
#include <unistd.h>

static bool (*judge)(void);

uint64_t kiln_self_id(void)
{
    return (uint64_t)getpid();
}

/* In glibc a second exit runs the handlers that are left, and its status is the one that counts. */
static void conclude(int status, void *unused)
{
    (void)unused;
    if (!judge() && status == EXIT_SUCCESS)
        exit(EXIT_FAILURE);
}

void kiln_self_judge_exit(bool (*has_passed)(void))
{
    judge = has_passed;
    on_exit(conclude, NULL);
}
