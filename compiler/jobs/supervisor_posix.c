#include "compiler/jobs/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/jobs/request.h"

enum { APPLICATION = STDIN_FILENO, STACK_SIZE = 64 << 20 };

struct runner {
    pid_t pid;
    int socket; /* for the spare, where its job is to be sent; for the others, the job's reports. -1 once hung up. */
};

struct supervisor {
    const struct kiln_step_engine *engine;
    int signals;
    /* Forked ahead of the next job, which then need not wait for it. Its pid is 0 if there is none. */
    struct runner spare;
    struct runner busy[KILN_MAX_RUNNERS];
    size_t busy_count;
};

static void end_own_group(int signal)
{
    (void)signal;
    kill(0, SIGKILL);
}

static _Noreturn void become_runner(const struct kiln_step_engine *engine, pid_t supervisor, int socket)
{
    /* Should the supervisor be killed, the runner takes along whatever it has started. */
    setpgid(0, 0);
    signal(SIGHUP, end_own_group);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    if (getppid() != supervisor)
        _exit(EXIT_FAILURE);

    dup2(socket, STDIN_FILENO);
    closefrom(STDERR_FILENO + 1);
    kiln_runner_main(STDIN_FILENO, engine);
}

static bool ensure_spare(struct supervisor *self)
{
    if (self->spare.pid)
        return true;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t supervisor = getpid(), pid = fork();
    if (pid == 0)
        become_runner(self->engine, supervisor, ends[1]);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    setpgid(pid, pid);
    self->spare = (struct runner){pid, ends[0]};
    return true;
}

/* It exits when its socket closes. */
static void dismiss_spare(struct supervisor *self)
{
    if (self->spare.pid)
        close(self->spare.socket);
    self->spare.pid = 0;
}

static bool prepare(const struct kiln_step_engine *engine, const struct kiln_parcel *parcel)
{
    if (!engine->prepare)
        return false;
    struct kiln_request request;
    bool loaded = kiln_request_read(parcel->fds[KILN_PARCEL_REQUEST], &request) && engine->prepare(&request.job);
    kiln_request_finish(&request);
    return loaded;
}

static void start_job(struct supervisor *self, struct kiln_parcel *parcel)
{
    int *reports = &parcel->fds[KILN_PARCEL_REPORTS];
    if (prepare(self->engine, parcel))
        dismiss_spare(self);

    if (self->busy_count == KILN_MAX_RUNNERS) {
        kiln_report_send(*reports, KILN_REPORT_REFUSED, 0, "too many builds are running at once");
    } else if (ensure_spare(self) && kiln_parcel_send(self->spare.socket, parcel)) {
        self->busy[self->busy_count++] = (struct runner){self->spare.pid, *reports};
        *reports = -1;
    } else {
        kiln_report_send(*reports, KILN_REPORT_REFUSED, 0, strerror(errno));
    }
    dismiss_spare(self);
    kiln_parcel_close(parcel);
    ensure_spare(self);
}

static void hang_up(struct runner *runner)
{
    if (runner->socket >= 0)
        close(runner->socket);
    runner->socket = -1;
    kill(-runner->pid, SIGKILL);
}

static void reap(struct supervisor *self)
{
    /* A child is left unreaped until its group has been killed, so that the number cannot have passed to another. */
    siginfo_t child;
    while (child.si_pid = 0, waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid) {
        if (child.si_pid == self->spare.pid)
            dismiss_spare(self);
        for (struct runner *runner = self->busy; runner < self->busy + self->busy_count; runner++) {
            if (runner->pid != child.si_pid)
                continue;
            int status = child.si_code == CLD_EXITED ? W_EXITCODE(child.si_status, 0) : W_EXITCODE(0, child.si_status);
            kiln_report_send(runner->socket, KILN_REPORT_ENDED, status, "");
            hang_up(runner);
            *runner = self->busy[--self->busy_count];
            break;
        }
        waitpid(child.si_pid, NULL, 0);
    }
}

/* Waits for something to happen and deals with it. Returns false when it is time to end. */
static bool serve(struct supervisor *self)
{
    enum { JOBS, SIGNALS, RUNNERS };
    struct pollfd watched[RUNNERS + KILN_MAX_RUNNERS];
    watched[JOBS] = (struct pollfd){APPLICATION, POLLIN | POLLRDHUP, 0};
    watched[SIGNALS] = (struct pollfd){self->signals, POLLIN, 0};
    for (size_t i = 0; i < self->busy_count; i++)
        watched[RUNNERS + i] = (struct pollfd){self->busy[i].socket, POLLRDHUP, 0};
    if (poll(watched, RUNNERS + self->busy_count, -1) < 0)
        return errno == EINTR;

    for (size_t i = 0; i < self->busy_count; i++)
        if (watched[RUNNERS + i].revents)
            hang_up(&self->busy[i]);
    if (watched[SIGNALS].revents) {
        struct signalfd_siginfo signal;
        if (read(self->signals, &signal, sizeof signal) != sizeof signal || signal.ssi_signo != SIGCHLD)
            return false;
        reap(self);
    }
    if (watched[JOBS].revents) {
        struct kiln_parcel parcel;
        if (watched[JOBS].revents != POLLIN || !kiln_parcel_receive(APPLICATION, &parcel))
            return false;
        if (parcel.count)
            start_job(self, &parcel);
    }
    return true;
}

static void wait_for_group(pid_t leader)
{
    while (waitpid(-leader, NULL, 0) > 0)
        continue;
}

static void end_runners(struct supervisor *self)
{
    if (self->spare.pid)
        hang_up(&self->spare);
    for (size_t i = 0; i < self->busy_count; i++)
        hang_up(&self->busy[i]);

    if (self->spare.pid)
        wait_for_group(self->spare.pid);
    for (size_t i = 0; i < self->busy_count; i++)
        wait_for_group(self->busy[i].pid);
}

static int listen_for_signals(void)
{
    static const int wanted[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < KILN_COUNT(wanted); i++)
        sigaddset(&signals, wanted[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static void set_soft_limit(unsigned resource, rlim_t wanted)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){KILN_MIN(wanted, limit.rlim_max), limit.rlim_max});
}

static void set_inherited_limits(void)
{
    set_soft_limit(RLIMIT_CORE, 0);
    /* Each of a job's inputs takes a descriptor. */
    set_soft_limit(RLIMIT_NOFILE, RLIM_INFINITY);
    /* Clang recurses as deep as a program nests, and the limit on memory does not count the stack. */
    set_soft_limit(RLIMIT_STACK, STACK_SIZE);
}

int kiln_supervise(const struct kiln_step_engine *engine)
{
    int type = 0;
    if (getsockopt(APPLICATION, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 || type != SOCK_SEQPACKET) {
        static const char usage[] = "Kiln starts this program when it needs it. To compile a kernel, run `kiln`.\n";
        return write(STDERR_FILENO, usage, sizeof usage - 1) < 0 ? EXIT_FAILURE : 2;
    }

    /* Hold on to nothing of the application's: not its descriptors, its folder or its attention as a parent. */
    closefrom(STDERR_FILENO + 1);
    pid_t detached = chdir("/") == 0 ? fork() : -1;
    if (detached != 0)
        _exit(detached < 0 ? EXIT_FAILURE : EXIT_SUCCESS);

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    set_inherited_limits();
    struct supervisor self = {.engine = engine, .signals = listen_for_signals()};
    while (self.signals >= 0 && serve(&self))
        continue;
    end_runners(&self);
    return EXIT_SUCCESS;
}
