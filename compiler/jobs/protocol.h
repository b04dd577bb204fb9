/*
 * How a job travels on POSIX systems. The application hands the supervisor a parcel of descriptors, and the supervisor
 * hands it on to the child that runs the job. Files are memfds, so nothing needs a disk and nothing is left behind.
 */
#pragma once

#include "base/reason.h"
#include "compiler/jobs/job.h"

#define KILN_MAX_RUNNERS 1024

enum kiln_parcel_slot {
    KILN_PARCEL_REPORTS, /* a socket for kiln_report packets; the application cancels the job by hanging up */
    KILN_PARCEL_REQUEST, /* a file with the job, as request.h encodes it */
    KILN_PARCEL_FOLDER,
    KILN_PARCEL_LOG,
    KILN_PARCEL_OUTPUTS, /* the first of them */
};

struct kiln_parcel {
    int fds[KILN_PARCEL_OUTPUTS + KILN_JOB_MAX_OUTPUTS];
    size_t count;
};

bool kiln_parcel_send(int socket, const struct kiln_parcel *parcel);
/* False once the peer has hung up. The parcel is empty if this process had no room for its descriptors. */
bool kiln_parcel_receive(int socket, struct kiln_parcel *out_parcel);
void kiln_parcel_close(struct kiln_parcel *parcel);

enum kiln_report_kind {
    KILN_REPORT_STEP,    /* step `value` begins; `text` is the folder of the runner's descriptors */
    KILN_REPORT_PREVIEW, /* of stage `value`, by a step of its own; the runner waits for a verdict */
    KILN_REPORT_PAUSE,   /* the same in the midst of a step, so that nothing will repeat the log so far */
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

/* Returns a new memfd with this content, or -1 with errno set. */
int kiln_memory_file(struct kiln_span content);
