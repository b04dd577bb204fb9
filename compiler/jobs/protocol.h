/*
 * How a job travels on POSIX systems. The application hands the supervisor a bundle of descriptors, and the supervisor
 * hands it on to the child that runs the job. Files are memfds, so nothing needs a disk and nothing is left behind.
 */
#pragma once

#include "base/reason.h"
#include "compiler/jobs/job.h"

#define KILN_MAX_RUNNERS 1024

enum kiln_bundle_slot {
    KILN_BUNDLE_REPORTS, /* a socket for kiln_report packets; the application cancels the job by hanging up */
    KILN_BUNDLE_REQUEST, /* a file with the encoded job */
    KILN_BUNDLE_FOLDER,
    KILN_BUNDLE_LOG,
    KILN_BUNDLE_OUTPUTS, /* the first of them */
};

struct kiln_bundle {
    int fds[KILN_BUNDLE_OUTPUTS + KILN_JOB_MAX_OUTPUTS];
    size_t count;
};

bool kiln_bundle_send(int socket, const struct kiln_bundle *bundle);
/* False once the peer has hung up. The bundle is empty if this process had no room for its descriptors. */
bool kiln_bundle_receive(int socket, struct kiln_bundle *out_bundle);
void kiln_bundle_close(struct kiln_bundle *bundle);

enum kiln_report_kind {
    KILN_REPORT_STEP,    /* step `value` begins; `text` is the folder of the runner's descriptors */
    KILN_REPORT_ENDED,   /* `value` is a wait status */
    KILN_REPORT_REFUSED, /* `text` says why the job cannot go on */
};

struct kiln_report {
    enum kiln_report_kind kind;
    int value;
    char text[sizeof(struct kiln_reason)];
};

void kiln_report_send(int socket, enum kiln_report_kind kind, int value, const char *text);

/* The runner keeps output N at this descriptor plus N, so the application knows its path when it meets it in a log. */
#define KILN_FIRST_OUTPUT_FD 100

/* A decoded job, with what it borrows. */
struct kiln_request {
    struct kiln_job job;
    struct kiln_job_step steps[KILN_JOB_MAX_STEPS];
    const char *outputs[KILN_JOB_MAX_OUTPUTS];
    struct kiln_job_input *inputs;
    void *mapping;
    size_t mapping_size;
};

/* Returns a new file that holds the job, or -1 with errno set. */
int kiln_request_write(const struct kiln_job *job);
/* The request needs finishing whatever the result. */
bool kiln_request_read(int fd, struct kiln_request *out_request);
void kiln_request_finish(struct kiln_request *request);

/* Returns a new memfd with this content, or -1 with errno set. */
int kiln_memory_file(struct kiln_span content);
