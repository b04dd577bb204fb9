#include "os/job_server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAMED "fifo:"

/*
 * The address is "fifo:PATH", or "READ,WRITE" for an inherited pipe. That is opened anew, because O_NONBLOCK on its
 * descriptor would change it for make too.
 */
bool kiln_job_server_open(const char *address, struct kiln_job_server *out_server)
{
    char inherited[48];
    snprintf(inherited, sizeof inherited, "/proc/self/fd/%.*s", (int)strcspn(address, ","), address);
    const char *path = strncmp(address, NAMED, strlen(NAMED)) == 0 ? address + strlen(NAMED) : inherited;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return false;
    out_server->handle = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return out_server->handle >= 0;
}

void kiln_job_server_close(struct kiln_job_server *server)
{
    close((int)server->handle);
}

int kiln_job_server_take(const struct kiln_job_server *server, int milliseconds)
{
    struct pollfd pipe = {(int)server->handle, POLLIN, 0};
    unsigned char token;
    return poll(&pipe, 1, milliseconds) == 1 && read(pipe.fd, &token, 1) == 1 ? token : -1;
}

void kiln_job_server_give(const struct kiln_job_server *server, int token)
{
    while (write((int)server->handle, &(unsigned char){(unsigned char)token}, 1) < 0 && errno == EINTR)
        continue;
}
