#include "compiler/jobs/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define RIGHTS_SPACE CMSG_SPACE(sizeof(struct kiln_bundle))

bool kiln_bundle_send(int socket, const struct kiln_bundle *bundle)
{
    size_t size = bundle->count * sizeof(int);
    _Alignas(struct cmsghdr) char rights[RIGHTS_SPACE] = {0};
    struct iovec payload = {&(char){0}, 1};
    struct msghdr message = {
        .msg_iov = &payload, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = CMSG_SPACE(size)};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), bundle->fds, size);
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) == 1;
}

bool kiln_bundle_receive(int socket, struct kiln_bundle *out_bundle)
{
    _Alignas(struct cmsghdr) char rights[RIGHTS_SPACE];
    struct iovec payload = {&(char){0}, 1};
    struct msghdr message = {.msg_iov = &payload,
                             .msg_iovlen = 1,
                             .msg_control = rights,
                             .msg_controllen = CMSG_LEN(sizeof out_bundle->fds)};
    out_bundle->count = 0;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) <= 0)
        return false;

    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header) {
        out_bundle->count = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(out_bundle->fds, CMSG_DATA(header), out_bundle->count * sizeof(int));
    }
    if (message.msg_flags & MSG_CTRUNC || out_bundle->count < KILN_BUNDLE_OUTPUTS)
        kiln_bundle_close(out_bundle);
    return true;
}

void kiln_bundle_close(struct kiln_bundle *bundle)
{
    for (size_t i = 0; i < bundle->count; i++)
        if (bundle->fds[i] >= 0)
            close(bundle->fds[i]);
    bundle->count = 0;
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

/* A request is a series of numbers and of fields, each field being its size, its bytes and a NUL. */

static void put_number(struct kiln_text *text, uint64_t number)
{
    kiln_text_append(text, &number, sizeof number);
}

static void put_field(struct kiln_text *text, struct kiln_span field)
{
    put_number(text, field.size);
    kiln_text_append(text, field.data, field.size);
    kiln_text_append(text, "", 1);
}

static void put_string(struct kiln_text *text, const char *string)
{
    put_field(text, kiln_span_of(string ? string : ""));
}

int kiln_request_write(const struct kiln_job *job)
{
    struct kiln_text text = {0};
    put_string(&text, KILN_VERSION);
    put_number(&text, job->limits.seconds);
    put_number(&text, job->limits.memory);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        put_string(&text, job->programs[i]);

    put_number(&text, job->output_count);
    for (size_t i = 0; i < job->output_count; i++)
        put_string(&text, job->outputs[i]);

    put_number(&text, job->step_count);
    for (size_t i = 0; i < job->step_count; i++) {
        const struct kiln_job_step *step = &job->steps[i];
        put_number(&text, step->tool);
        put_number(&text, step->arguments.count);
        for (size_t j = 0; j < step->arguments.count; j++)
            put_string(&text, step->arguments.items[j]);
    }

    put_number(&text, job->input_count);
    for (size_t i = 0; i < job->input_count; i++) {
        put_string(&text, job->inputs[i].name);
        put_field(&text, job->inputs[i].content);
    }

    int fd = text.failed ? -1 : kiln_memory_file((struct kiln_span){text.data, text.size});
    int error = text.failed ? ENOMEM : errno;
    kiln_text_finish(&text);
    errno = error;
    return fd;
}

/* After a failure it gives zeros and empty fields, so a reader checks once, at the end. */
struct reader {
    const char *next;
    size_t left;
    bool failed;
};

static uint64_t take_number(struct reader *reader, uint64_t most)
{
    uint64_t number = 0;
    reader->failed = reader->failed || reader->left < sizeof number;
    if (reader->failed)
        return 0;
    memcpy(&number, reader->next, sizeof number);
    reader->next += sizeof number;
    reader->left -= sizeof number;
    reader->failed = number > most;
    return reader->failed ? 0 : number;
}

static struct kiln_span take_field(struct reader *reader)
{
    size_t size = take_number(reader, SIZE_MAX);
    reader->failed = reader->failed || size >= reader->left || reader->next[size] != '\0';
    if (reader->failed)
        return kiln_span_of("");
    struct kiln_span field = {reader->next, size};
    reader->next += size + 1;
    reader->left -= size + 1;
    return field;
}

static const char *take_string(struct reader *reader)
{
    return take_field(reader).data;
}

static bool decode(struct reader *reader, struct kiln_request *request)
{
    /* A package upgrade can replace the supervisor under an application that is running. */
    if (strcmp(take_string(reader), KILN_VERSION) != 0)
        return false;

    struct kiln_job *job = &request->job;
    job->limits.seconds = take_number(reader, UINT64_MAX);
    job->limits.memory = take_number(reader, UINT64_MAX);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        job->programs[i] = take_string(reader);

    job->outputs = request->outputs;
    job->output_count = take_number(reader, KILN_JOB_MAX_OUTPUTS);
    for (size_t i = 0; i < job->output_count; i++)
        request->outputs[i] = take_string(reader);

    job->steps = request->steps;
    job->step_count = take_number(reader, KILN_JOB_MAX_STEPS);
    for (size_t i = 0; i < job->step_count; i++) {
        struct kiln_job_step *step = &request->steps[i];
        step->tool = (enum kiln_job_tool)take_number(reader, KILN_TOOL_COUNT - 1);
        for (size_t left = take_number(reader, reader->left); left > 0; left--)
            kiln_strings_add(&step->arguments, take_string(reader));
        if (step->arguments.failed)
            return false;
    }

    job->input_count = take_number(reader, reader->left);
    job->inputs = request->inputs = calloc(job->input_count + 1, sizeof *request->inputs);
    for (size_t i = 0; request->inputs && i < job->input_count; i++) {
        request->inputs[i].name = take_string(reader);
        request->inputs[i].content = take_field(reader);
    }
    return request->inputs && !reader->failed;
}

bool kiln_request_read(int fd, struct kiln_request *out_request)
{
    *out_request = (struct kiln_request){0};
    struct stat file;
    void *mapping = fstat(fd, &file) == 0 ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return false;
    out_request->mapping = mapping;
    out_request->mapping_size = (size_t)file.st_size;
    return decode(&(struct reader){.next = mapping, .left = out_request->mapping_size}, out_request);
}

void kiln_request_finish(struct kiln_request *request)
{
    for (size_t i = 0; i < KILN_JOB_MAX_STEPS; i++)
        kiln_strings_finish(&request->steps[i].arguments);
    free(request->inputs);
    if (request->mapping)
        munmap(request->mapping, request->mapping_size);
}
