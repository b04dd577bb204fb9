#include "compiler/jobs/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/layout.h"
#include "base/log.h"

enum { FAREWELL_MS = 2000 };

int kiln_fd_lift(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int lifted = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(fd);
    return lifted;
}

bool kiln_socket_pair(int type, int *out_ours, int *out_theirs)
{
    *out_ours = *out_theirs = -1;
    int ends[2];
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    int ours = kiln_fd_lift(ends[0]), theirs = kiln_fd_lift(ends[1]);
    if (ours >= 0 && theirs >= 0) {
        *out_ours = ours;
        *out_theirs = theirs;
    } else if (ours >= 0 || theirs >= 0) {
        close(KILN_MAX(ours, theirs));
    }
    return *out_ours >= 0;
}

/* The host's libraries are not the compiler's, and LLVM would trust a PWD that the host's chdir has left stale. */
static bool is_withheld(const char *variable)
{
    static const char *const withheld[] = {"LD_PRELOAD=", "LD_LIBRARY_PATH=", "LD_AUDIT=", "PWD="};
    for (size_t i = 0; i < KILN_COUNT(withheld); i++)
        if (kiln_starts_with(variable, withheld[i]))
            return true;
    return false;
}

static int spawn(char *program, int socket, pid_t *out_pid)
{
    struct kiln_strings environment = {0};
    /* Otherwise a crashing clang spends seconds on a stack trace that is of no use in a build log. */
    kiln_strings_add(&environment, "LLVM_DISABLE_SYMBOLIZATION=1");
    for (char **variable = environ; variable && *variable; variable++)
        if (!is_withheld(*variable))
            kiln_strings_add(&environment, *variable);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    /* In a session of its own, Ctrl-C reaches only the application, which may well choose to carry on. */
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    char *argv[] = {program, NULL};
    int error =
        environment.failed ? ENOMEM : posix_spawn(out_pid, program, &actions, &attributes, argv, environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    kiln_strings_finish(&environment);
    return error;
}

static ino_t inode_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 && S_ISSOCK(file.st_mode) ? file.st_ino : 0;
}

static bool start(struct kiln_connection *connection, char *program, struct kiln_reason *reason)
{
    int ours, theirs;
    if (!kiln_socket_pair(SOCK_SEQPACKET, &ours, &theirs))
        return kiln_refuse(reason, "no socket for %s: %s", connection->helper, strerror(errno));

    pid_t pid = 0;
    int error = spawn(program, theirs, &pid);
    close(theirs);
    if (error) {
        close(ours);
        return kiln_refuse(reason, "%s: %s", program, strerror(error));
    }

    kiln_log(KILN_LOG_COMPILER, "started %s", program);
    /* It forks and exits at once, leaving the host no child. The host may have reaped it first, which is fine. */
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    connection->open = true;
    connection->socket = ours;
    connection->inode = inode_of(ours);
    connection->owner = getpid();
    connection->user = geteuid();
    return true;
}

static bool is_ours(const struct kiln_connection *connection)
{
    return connection->open && inode_of(connection->socket) == connection->inode;
}

bool kiln_connection_send(struct kiln_connection *connection, const struct kiln_parcel *parcel,
                          struct kiln_reason *reason)
{
    if (is_ours(connection) && connection->owner == getpid() && connection->user == geteuid()) {
        if (kiln_parcel_send(connection->socket, parcel))
            return true;
        if (errno != EPIPE && errno != ECONNRESET)
            return kiln_refuse(reason, "cannot reach %s: %s", connection->helper, strerror(errno));
    }
    kiln_connection_close(connection);

    char *program = kiln_layout_helper(connection->helper);
    if (!program)
        return kiln_refuse(reason, "cannot find %s: Kiln was moved or replaced while it ran", connection->helper);
    bool started = start(connection, program, reason);
    free(program);
    return started && (kiln_parcel_send(connection->socket, parcel) ||
                       kiln_refuse(reason, "%s ended as soon as it started", connection->helper));
}

void kiln_connection_close(struct kiln_connection *connection)
{
    if (is_ours(connection)) {
        if (connection->owner == getpid() && shutdown(connection->socket, SHUT_WR) == 0)
            poll(&(struct pollfd){.fd = connection->socket, .events = POLLIN}, 1, FAREWELL_MS);
        close(connection->socket);
    }
    connection->open = false;
}
