#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"

enum { STREAMS = 2, READ_END = 0, WRITE_END = 1 };

static size_t count_items(const char *const *items)
{
    size_t count = 0;
    while (items && items[count])
        count++;
    return count;
}

static bool is_overridden(const char *item, const char *const *additions)
{
    size_t through_equals = strcspn(item, "=") + 1;
    for (; additions && *additions; additions++)
        if (strncmp(item, *additions, through_equals) == 0)
            return true;
    return false;
}

static const char **extend_environment(const char *const *additions)
{
    size_t inherited = count_items((const char *const *)environ), added = count_items(additions), count = 0;
    const char **items = calloc(inherited + added + 1, sizeof *items);
    if (!items)
        return NULL;
    for (size_t i = 0; i < inherited; i++)
        if (!is_overridden(environ[i], additions))
            items[count++] = environ[i];
    for (size_t i = 0; i < added; i++)
        items[count++] = additions[i];
    return items;
}

static int start(const struct kiln_process *process, int pipes[STREAMS][2], pid_t *out_pid)
{
    const char **environment = extend_environment(process->environment);
    if (!environment)
        return ENOMEM;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipes[0][WRITE_END], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pipes[1][WRITE_END], STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (process->folder)
        posix_spawn_file_actions_addchdir_np(&actions, process->folder);

    /* A group of its own lets the time limit reach the descendants too. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, process->time_limit ? POSIX_SPAWN_SETPGROUP : 0);

    int error = posix_spawnp(out_pid, process->argv[0], &actions, &attributes, (char *const *)process->argv,
                             (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return error;
}

/* Returns false at the end of the stream. */
static bool drain(int fd, char **data, size_t *size)
{
    char chunk[65536];
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
    if (got <= 0)
        return false;
    char *grown = *size < KILN_PROCESS_OUTPUT_LIMIT ? realloc(*data, *size + (size_t)got + 1) : NULL;
    if (grown) {
        memcpy(grown + *size, chunk, (size_t)got);
        *size += (size_t)got;
        grown[*size] = '\0';
        *data = grown;
    }
    return true;
}

static void collect(pid_t pid, int pipes[STREAMS][2], uint64_t deadline, struct kiln_process_result *result)
{
    /* A descendant may hold the pipes open after the program has ended, so its end is polled for as well. */
    enum { CHECK_MS = 50, CHECK_WITHOUT_PIPES_MS = 1 };
    struct pollfd streams[STREAMS] = {{pipes[0][READ_END], POLLIN, 0}, {pipes[1][READ_END], POLLIN, 0}};
    int status = 0;
    for (bool ended = false;;) {
        bool listening = streams[0].fd >= 0 || streams[1].fd >= 0;
        bool only_its_end_is_left = !listening && !deadline;
        int pause = listening ? CHECK_MS : CHECK_WITHOUT_PIPES_MS;
        int ready = poll(streams, STREAMS, ended || only_its_end_is_left ? 0 : pause);
        if (ready > 0 && streams[0].revents && !drain(streams[0].fd, &result->output, &result->output_size))
            streams[0].fd = -1;
        if (ready > 0 && streams[1].revents && !drain(streams[1].fd, &result->errors, &result->errors_size))
            streams[1].fd = -1;
        if (ended && ready == 0)
            break;
        if (deadline && !result->timed_out && kiln_clock_now() > deadline) {
            result->timed_out = true;
            kill(-pid, SIGKILL);
        }
        if (!ended)
            ended = TEMP_FAILURE_RETRY(waitpid(pid, &status, only_its_end_is_left ? 0 : WNOHANG)) != 0;
    }
    result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void close_ends(int pipes[STREAMS][2], int end)
{
    for (int i = 0; i < STREAMS; i++)
        if (pipes[i][end] >= 0)
            close(pipes[i][end]);
}

int kiln_process_run(const struct kiln_process *process, struct kiln_process_result *out_result)
{
    /* A parent that ignores SIGCHLD passes that on, and the exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);

    *out_result = (struct kiln_process_result){.exit_code = -1, .output = calloc(1, 1), .errors = calloc(1, 1)};
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    int error = out_result->output && out_result->errors ? 0 : ENOMEM;
    for (int i = 0; i < STREAMS && !error; i++)
        error = pipe2(pipes[i], O_CLOEXEC) == 0 ? 0 : errno;

    pid_t pid = 0;
    if (!error)
        error = start(process, pipes, &pid);
    close_ends(pipes, WRITE_END);
    if (error)
        kiln_process_result_finish(out_result);
    else
        collect(pid, pipes, process->time_limit ? kiln_clock_now() + process->time_limit : 0, out_result);
    close_ends(pipes, READ_END);
    return error;
}

void kiln_process_end_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Passes the blocked `signals` on until the child has ended, and gives its wait status. */
static int attend(pid_t child, const sigset_t *signals)
{
    for (int status;;) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);
        if (number == SIGCHLD && waitpid(child, &status, WNOHANG) == child)
            return status;
        if (number < 0 || number == SIGCHLD)
            continue;
        /* A terminal signals the whole group, child included, but tells only the session's leader of a hang-up. */
        bool is_from_terminal = info.si_code == SI_KERNEL && number != SIGALRM;
        if (is_from_terminal ? number == SIGHUP && getsid(0) == getpid() : info.si_pid != child)
            kill(child, number);
    }
}

static _Noreturn void die_of(int number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the child's is the one that is wanted */
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number); /* a container's first process does not die of its own signals */
}

/* Returns 0 in a child, which has the signals as they were; or an errno value. The parent ends as the child does. */
static int fork_and_follow(bool (*conclude)(void))
{
    /* Job control must stop this process too, since it is the one that the shell watches. */
    sigset_t signals, blocked_before;
    sigfillset(&signals);
    sigdelset(&signals, SIGTSTP);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    sigprocmask(SIG_BLOCK, &signals, &blocked_before);
    sighandler_t on_child_before = signal(SIGCHLD, SIG_DFL);

    pid_t child = fork();
    if (child <= 0) {
        int error = child < 0 ? errno : 0;
        if (!error)
            kiln_process_end_with_parent();
        signal(SIGCHLD, on_child_before);
        sigprocmask(SIG_SETMASK, &blocked_before, NULL);
        return error;
    }
    int status = attend(child, &signals);
    bool has_passed = conclude();
    if (WIFSIGNALED(status))
        die_of(WTERMSIG(status));
    exit(WEXITSTATUS(status) || has_passed ? WEXITSTATUS(status) : EXIT_FAILURE);
}

int kiln_process_become(const char *const *argv, bool (*conclude)(void))
{
    int error = conclude ? fork_and_follow(conclude) : 0;
    if (error)
        return error;
    execvp(argv[0], (char *const *)argv);
    return errno;
}
