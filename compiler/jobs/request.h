/* A job as a file, which the application writes and the supervisor and the runner read. */
#pragma once

#include "compiler/jobs/job.h"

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
