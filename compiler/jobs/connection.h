/* The application's line to one supervisor, which is started when first needed. The caller does the locking. */
#pragma once

#include <sys/types.h>

#include "compiler/jobs/protocol.h"

struct kiln_connection {
    const char *const helper; /* the program's name under libexec/; read without the lock */
    bool open;
    int socket;
    ino_t inode; /* tells the socket from a file that got its number after the host closed it */
    pid_t owner;
    uid_t user; /* whose rights the supervisor has */
};

/* Starts a supervisor if there is none, if the last one has died, or if the host has since become another user. */
bool kiln_connection_send(struct kiln_connection *connection, const struct kiln_parcel *parcel,
                          struct kiln_reason *reason);
/* Ends the supervisor and its jobs, and waits for that. A forked child only lets go of its parent's. */
void kiln_connection_close(struct kiln_connection *connection);

/* Moves a descriptor off 0, 1 and 2, which a host that has closed them may yet write to or replace. Passes -1 on. */
int kiln_fd_lift(int fd);
/* A lifted, close-on-exec pair of the given socket type. Both are -1 on failure, with errno set. */
bool kiln_socket_pair(int type, int *out_ours, int *out_theirs);
