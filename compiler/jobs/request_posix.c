#include "compiler/jobs/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/record.h"
#include "compiler/jobs/protocol.h"

#define REQUEST_FORMAT KILN_VERSION " request 4"

int kiln_request_write(const struct kiln_job *job)
{
    struct kiln_text text = {0};
    kiln_record_put_string(&text, REQUEST_FORMAT);
    kiln_record_put_number(&text, job->limits.seconds);
    kiln_record_put_number(&text, job->limits.memory);
    kiln_record_put_number(&text, job->preview);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        kiln_record_put_string(&text, job->programs[i] ? job->programs[i] : "");

    kiln_record_put_number(&text, job->output_count);
    for (size_t i = 0; i < job->output_count; i++)
        kiln_record_put_string(&text, job->outputs[i]);

    kiln_record_put_number(&text, job->step_count);
    for (size_t i = 0; i < job->step_count; i++) {
        const struct kiln_job_step *step = &job->steps[i];
        kiln_record_put_number(&text, step->tool);
        kiln_record_put_number(&text, step->arguments.count);
        for (size_t j = 0; j < step->arguments.count; j++)
            kiln_record_put_string(&text, step->arguments.items[j]);
    }

    kiln_record_put_number(&text, job->input_count);
    for (size_t i = 0; i < job->input_count; i++) {
        kiln_record_put_string(&text, job->inputs[i].name);
        kiln_record_put_bytes(&text, job->inputs[i].content);
    }

    int fd = text.failed ? -1 : kiln_memory_file(kiln_text_span(&text));
    int error = text.failed ? ENOMEM : errno;
    kiln_text_finish(&text);
    errno = error;
    return fd;
}

static size_t get_at_most(struct kiln_record_reader *reader, size_t most)
{
    uint64_t number = kiln_record_get_number(reader);
    reader->failed |= number > most;
    return reader->failed ? 0 : (size_t)number;
}

static bool decode(struct kiln_record_reader *reader, struct kiln_request *request)
{
    /* A package upgrade can replace the supervisor under an application that is running. */
    if (strcmp(kiln_record_get_string(reader), REQUEST_FORMAT) != 0)
        return false;

    struct kiln_job *job = &request->job;
    job->limits.seconds = kiln_record_get_number(reader);
    job->limits.memory = kiln_record_get_number(reader);
    job->preview = (enum kiln_job_preview)get_at_most(reader, KILN_PREVIEW_FUSABLE);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        job->programs[i] = kiln_record_get_string(reader);

    job->outputs = request->outputs;
    job->output_count = get_at_most(reader, KILN_JOB_MAX_OUTPUTS);
    for (size_t i = 0; i < job->output_count; i++)
        request->outputs[i] = kiln_record_get_string(reader);

    job->steps = request->steps;
    job->step_count = get_at_most(reader, KILN_JOB_MAX_STEPS);
    for (size_t i = 0; i < job->step_count; i++) {
        struct kiln_job_step *step = &request->steps[i];
        step->tool = (enum kiln_job_tool)get_at_most(reader, KILN_TOOL_COUNT - 1);
        for (size_t left = get_at_most(reader, reader->rest.size); left > 0; left--)
            kiln_strings_add(&step->arguments, kiln_record_get_string(reader));
        if (step->arguments.failed)
            return false;
    }

    job->input_count = get_at_most(reader, reader->rest.size);
    job->inputs = request->inputs = calloc(job->input_count + 1, sizeof *request->inputs);
    for (size_t i = 0; request->inputs && i < job->input_count; i++) {
        request->inputs[i].name = kiln_record_get_string(reader);
        request->inputs[i].content = kiln_record_get_bytes(reader);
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
    return decode(&(struct kiln_record_reader){.rest = {mapping, out_request->mapping_size}}, out_request);
}

void kiln_request_finish(struct kiln_request *request)
{
    for (size_t i = 0; i < KILN_JOB_MAX_STEPS; i++)
        kiln_strings_finish(&request->steps[i].arguments);
    free(request->inputs);
    if (request->mapping)
        munmap(request->mapping, request->mapping_size);
}
