#include "compiler/jobs/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define RIGHTS_SPACE CMSG_SPACE(sizeof(struct kiln_parcel))

bool kiln_parcel_send(int socket, const struct kiln_parcel *parcel)
{
    size_t size = parcel->count * sizeof(int);
    _Alignas(struct cmsghdr) char rights[RIGHTS_SPACE] = {0};
    struct iovec payload = {&(char){0}, 1};
    struct msghdr message = {
        .msg_iov = &payload, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = CMSG_SPACE(size)};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), parcel->fds, size);
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == 1;
}

bool kiln_parcel_receive(int socket, struct kiln_parcel *out_parcel)
{
    _Alignas(struct cmsghdr) char rights[RIGHTS_SPACE];
    struct iovec payload = {&(char){0}, 1};
    struct msghdr message = {.msg_iov = &payload,
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = CMSG_LEN(sizeof out_parcel->fds)};
    out_parcel->count = 0;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) <= 0)
        return false;

    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header) {
        out_parcel->count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(out_parcel->fds, CMSG_DATA(header), out_parcel->count * sizeof(int));
    }
    if (message.msg_flags & MSG_CTRUNC || out_parcel->count < KILN_PARCEL_OUTPUTS)
        kiln_parcel_close(out_parcel);
    return true;
}

void kiln_parcel_close(struct kiln_parcel *parcel)
{
    for (size_t i = 0; i < parcel->count; i++)
        if (parcel->fds[i] >= 0)
            close(parcel->fds[i]);
    parcel->count = 0;
}

void kiln_report_send(int socket, enum kiln_report_kind kind, int value, const char *text)
{
    struct kiln_report report = {.kind = kind, .value = value};
    snprintf(report.text, sizeof report.text, "%s", text);
    send(socket, &report, sizeof report, MSG_NOSIGNAL | MSG_DONTWAIT);
}

int kiln_memory_file(struct kiln_span content)
{
    /* The limit holds for a memfd too, and passing it raises a signal that would end the application. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }
    int fd = memfd_create("kiln-job", MFD_CLOEXEC);
    for (size_t done = 0; fd >= 0 && done < content.size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)content.data + done, content.size - done));
        if (written < 0) {
            close(fd);
            return -1;
        }
        done += (size_t)written;
    }
    return fd;
}
