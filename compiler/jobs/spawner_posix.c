/* kiln-supervisor: runs each step by starting clang or lld. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/jobs/supervisor.h"

static _Noreturn void become(char *const *argv, uint64_t memory, pid_t runner, int errors)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == runner) {
        kiln_limit_memory(memory);
        execv(argv[0], argv);
    }
    int error = errno;
    _exit(write(errors, &error, sizeof error) < 0 ? 126 : 127);
}

/* posix_spawn can set neither a limit nor a signal for the parent's death. */
static int spawn_step(enum kiln_job_tool tool, const struct kiln_strings *argv, uint64_t memory)
{
    (void)tool;
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return -1;
    pid_t runner = getpid(), pid = fork();
    if (pid < 0)
        return -1;
    if (pid == 0)
        become(argv->items, memory, runner, errors[1]);

    close(errors[1]);
    int error = 0, status = 0;
    bool started = read(errors[0], &error, sizeof error) == 0;
    close(errors[0]);
    if (waitpid(pid, &status, 0) < 0)
        return -1;
    errno = error;
    return started ? status : -1;
}

int main(void)
{
    return kiln_supervise(&(struct kiln_step_engine){.run = spawn_step});
}
